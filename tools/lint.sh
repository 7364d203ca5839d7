#!/bin/sh
# Checks format and style. `make lint` supplies the arguments.
#
#     lint.sh PYK2CUBIN SCRATCH_FOLDER 'C FLAGS' FILE...
set -eu
compiler=$(realpath "$1") scratch=$(realpath -m "$2") flags=$3
shift 3
python=${PYTHON:-python3}
c_files=$(printf '%s\n' "$@" | grep -E '\.(c|h|cpp|hpp)$' || true)
python_files=$(printf '%s\n' "$@" | grep '\.py$' || true)
cuda_headers=${CUDA_HOME:-/usr/local/cuda}/include
status=0

tidy() {
    # shellcheck disable=SC2086
    xargs -r -P "$(nproc)" -I FILE clang-tidy-22 --quiet --config-file=.clang-tidy FILE -- \
        -x c $flags "$@" || status=1
}

# A host program includes the header made from the kernel file beside it, with any options.txt.
generate_headers() {
    for source in "$@"; do
        [ -f "$source" ] || continue
        (
            cd "$(dirname "$source")"
            name=$(basename "$source" .py) options=
            [ ! -f options.txt ] || options=@options.txt
            "$compiler" -w "$name.py" $options -o "$scratch/$name.cubin"
        )
    done
}

if [ -n "$c_files" ]; then
    mkdir -p "$scratch"
    # shellcheck disable=SC2086
    clang-format-22 --dry-run --Werror $c_files || status=1
    # Headers are checked through the files that include them; these three include the whole runtime.
    tidy <<END
$(echo "$c_files" | grep -E '\.c$|^runtime/stub/(cuda|cpu_sanitizer|timer)\.h$' | grep -vE '^(examples|bench|tests/hosts)/')
END
    for program in $(echo "$c_files" | grep -E '^(examples|bench|tests/hosts)/.*\.c$'); do
        if grep -q '<cuda.h>' "$program" && [ ! -f "$cuda_headers/cuda.h" ]; then continue; fi
        generate_headers "$(dirname "$program")"/kernel.py "$(dirname "$program")"/kernels.py
        tidy -isystem "$scratch" -isystem "$cuda_headers" <<END
$program
END
    done
fi

if [ -n "$python_files" ]; then
    # shellcheck disable=SC2086
    "$python" -m ruff format --quiet --check --force-exclude $python_files || status=1
    # shellcheck disable=SC2086
    "$python" -m ruff check --quiet --force-exclude $python_files || status=1
    "$python" -m mypy --no-error-summary --cache-dir "$scratch/mypy" || status=1
fi
exit $status
