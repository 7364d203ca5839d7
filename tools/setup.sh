#!/bin/sh
# Installs what is missing, and nothing else: system packages (on Debian and its relatives), then
# Python packages and, where there is no CUDA Toolkit, NVIDIA's assembler, both under .deps/.
#
#     setup.sh [GOAL...]      also what these goals of the Makefile need
set -eu
cd "$(dirname "$0")/.."

packages="gcc g++ llvm-22-dev libpolly-22-dev lld-22 libffi-dev libunistring-dev libzstd-dev zlib1g-dev
          nlohmann-json3-dev libtomlplusplus-dev libcmocka-dev python3 python3-venv"
wheels="numpy>=2,<2.5"
for goal in "$@"; do
    case $goal in
    test* | fuzz* | sanitized)
        packages="$packages clang-22 libclang-rt-22-dev cmake ninja-build git gdb"
        wheels="$wheels numba==0.68.* scipy==1.17.*"
        ;;
    *)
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
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "as root, run: $*"
    fi
}

install_debian_packages() {
    missing=
    for package in $packages; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "  APT $missing"
    # One unreachable source among several fails the update, though ours may be there.
    as_root apt-get update -qq || true
    apt-cache show llvm-22-dev >/dev/null 2>&1 ||
        fail "apt has no llvm-22-dev. Add LLVM 22 from https://apt.llvm.org, then run this again."
    # shellcheck disable=SC2086
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing \
        >/dev/null
}

check_other_system() {
    command -v "${LLVM_CONFIG:-llvm-config-22}" >/dev/null && command -v python3 >/dev/null ||
        fail "this system has no apt. Install these with its own package manager:" \
            "  a C and C++ compiler, LLVM 22 with lld and Polly, CMocka, Python 3.11 or later," \
            "  the headers of nlohmann/json and toml++," \
            "  and static libraries of LLVM, libffi, libunistring, zstd and zlib." \
            "Then run: make setup LLVM_CONFIG=/path/to/llvm-config"
}

install_wheels() {
    [ -x $venv/bin/pip ] || python3 -m venv --clear $venv
    # shellcheck disable=SC2086
    if ! $venv/bin/pip install --quiet --no-index $wheels 2>/dev/null; then
        echo "  PIP  $wheels"
        $venv/bin/pip install --quiet $wheels
    fi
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
if command -v apt-get >/dev/null && [ "${LLVM_CONFIG:-llvm-config-22}" = llvm-config-22 ]; then
    install_debian_packages
else
    check_other_system
fi
install_wheels
has_toolkit || install_toolkit_wheels
