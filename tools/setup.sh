#!/bin/sh
# Installs what is missing, and nothing else. Compilers and libraries come from apt where that has
# them and we may use it, and otherwise from conda-forge. Those, Python packages and, where there is
# no CUDA Toolkit, NVIDIA's assembler go under .deps/.
#
#     setup.sh [GOAL...]      also what these goals of the Makefile need
#
# With OWN_LLVM set, the caller has seen to the compilers and libraries.
set -eu
cd "$(dirname "$0")/.."

packages="gcc g++ llvm-22-dev libpolly-22-dev lld-22 libffi-dev libutf8proc-dev libzstd-dev zlib1g-dev
          nlohmann-json3-dev libtomlplusplus-dev libcmocka-dev python3 python3-venv"
from_conda=cmocka
wheels="numpy>=2,<2.5"
for goal in "$@"; do
    case $goal in
    test* | fuzz* | sanitized)
        packages="$packages clang-22 libclang-rt-22-dev libc++-22-dev cmake ninja-build git gdb"
        [ "$(uname -m)" != x86_64 ] || packages="$packages gcc-mingw-w64-x86-64-win32 wine wine64
            gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user"
        from_conda="$from_conda cmake ninja"
        wheels="$wheels numba==0.68.* scipy==1.17.* mypy==1.18.*"
        ;;
    lint | format)
        packages="$packages clang-format-22 clang-tidy-22"
        wheels="$wheels ruff==0.14.* mypy==1.18.*"
        ;;
    esac
done
venv=.deps/venv

fail() {
    printf 'setup: %s\n' "$@" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else command -v sudo >/dev/null && sudo "$@"; fi
}

# Fails where there is no apt, no way to be root, or no LLVM 22 in its lists.
install_debian_packages() {
    command -v apt-get >/dev/null || return 1
    missing=
    for package in $packages; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root true || return 1
    # One unreachable source among several fails the update, though ours may be there.
    as_root apt-get update -qq || true
    apt-cache show llvm-22-dev >/dev/null 2>&1 || return 1
    echo "  APT $missing"
    # shellcheck disable=SC2086
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing \
        >/dev/null || fail "apt could not install$missing"
}

# Debian's Python has no `ensurepip` without a package that needs root; its pip can do the same.
make_venv() {
    [ ! -x $venv/bin/pip ] || return 0
    python3 -m venv --clear $venv >/dev/null 2>&1 && return 0
    python3 -m venv --clear --without-pip $venv && python3 -m pip --python $venv install --quiet pip ||
        fail "this needs Python 3.11 or later, with venv or pip"
}

install_wheels() {
    make_venv
    if ! $venv/bin/pip install --quiet --no-index "$@" 2>/dev/null; then
        echo "  PIP  $*"
        $venv/bin/pip install --quiet "$@"
    fi
}

install_from_conda_forge() {
    install_wheels 'py-rattler>=0.30,<1' tomli
    $venv/bin/python tools/packaging/toolchain.py "$@"
}

# The places are those that codegen/toolkit.c searches.
has_toolkit() (
    set +f
    ptxas=$(command -v ptxas) && ptxas=$(readlink -f "$ptxas")
    set -- "${PYK2CUBIN_CUDA_PATH:-}" "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${ptxas%/bin/ptxas}" \
        "${CONDA_PREFIX:-}" /usr/local/cuda /opt/cuda .deps/cuda /usr
    for prefix in "${VIRTUAL_ENV:-}" "${CONDA_PREFIX:-}" "${HOME:+$HOME/.local}" /usr/local; do
        [ -z "$prefix" ] || set -- "$@" "$prefix"/lib/python3*/*-packages/nvidia/cu[1-9][0-9] \
            "$prefix"/lib/python3*/*-packages/nvidia/cuda_nvcc
    done
    for root in "$@"; do
        for folder in nvvm lib/nvidia-cuda-toolkit; do
            [ -x "$root/bin/ptxas" ] && [ -f "$root/$folder/libdevice/libdevice.10.bc" ] && return 0
        done
    done
    return 1
)

install_toolkit_wheels() {
    echo "  PIP  ptxas and libdevice, from NVIDIA's wheels"
    $venv/bin/pip install --quiet --upgrade --no-deps --target .deps/nvidia \
        'nvidia-cuda-nvcc==13.0.*' 'nvidia-nvvm==13.0.*'
    ln -sfn nvidia/nvidia/cu13 .deps/cuda
    has_toolkit || fail "NVIDIA's wheels did not hold ptxas and libdevice"
}

export PIP_DISABLE_PIP_VERSION_CHECK=1
set -f # the version patterns are not file names
if [ "$*" = portable ]; then
    install_from_conda_forge
    exit
fi
# shellcheck disable=SC2086
if [ -z "${OWN_LLVM:-}" ] && { [ -e .deps/conda/default ] || ! install_debian_packages; }; then
    install_from_conda_forge $from_conda
    touch .deps/conda/default
fi
# shellcheck disable=SC2086
install_wheels $wheels
has_toolkit || install_toolkit_wheels
