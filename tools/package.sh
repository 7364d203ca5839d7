#!/bin/sh
# Lays out an installation, or packs one. `make install`, `dist`, `deb` and `wheel` run it.
#
#     package.sh install PYK2CUBIN FOLDER     FOLDER gets bin/, share/ and perhaps lib/
#     package.sh toolkit PYK2CUBIN FOLDER     also NVIDIA's tools, if only this checkout has them
#     package.sh uninstall PYK2CUBIN FOLDER
#     package.sh dist|deb PYK2CUBIN FOLDER    FOLDER gets the tarball or the .deb
set -eu
umask 022
action=$1 compiler=$2 folder=$3
source=$(dirname "$0")/..
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$source" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

manual=share/man/man1/pyk2cubin.1
bash=share/bash-completion/completions/pyk2cubin
zsh=share/zsh/site-functions/_pyk2cubin
fish=share/fish/vendor_completions.d/pyk2cubin.fish

version() {
    "$compiler" --version | sed -n '1s/^pyk2cubin //p'
}

# generate FILE OPTION...
generate() {
    file=$1
    shift
    mkdir -p "$(dirname "$file")"
    "$compiler" "$@" >"$file"
}

# With the notices of all that is linked in, from whichever toolchain built the compiler.
add_libraries() {
    notices=$1/share/doc/pyk2cubin/licenses
    if grep -q 'ORIGIN/\.\./lib/pyk2cubin' "$compiler"; then
        for library in "$(dirname "$compiler")"/../lib/pyk2cubin/*.so.*; do
            install -D -s -m 644 -t "$1/lib/pyk2cubin" "$library"
        done
        cp -R --no-preserve=mode "$source/.deps/conda/notices" "$notices"
        return
    fi
    for package in llvm-22 libpolly-22 libffi libutf8proc zlib1g libzstd nlohmann-json3 libtomlplusplus; do
        notice=/usr/share/doc/$package-dev/copyright
        [ ! -f $notice ] || install -D -m 644 $notice "$notices/$package"
    done
}

lay_out() {
    install -D -s "$compiler" "$1/bin/pyk2cubin"
    install -D -m 644 -t "$1/share/pyk2cubin/cmake" "$source"/runtime/cmake/*
    install -D -m 644 -t "$1/share/pyk2cubin/make" "$source"/runtime/make/*
    install -D -m 644 -t "$1/share/doc/pyk2cubin/docs" "$source"/docs/*.*
    install -D -m 644 -t "$1/share/pyk2cubin/python/pyk2cubin" "$source"/runtime/python/pyk2cubin/*.py
    install -m 644 "$source/README.md" "$source/CHANGELOG.md" "$source/LICENSE" "$1/share/doc/pyk2cubin"
    add_libraries "$1"
    tar -C "$source" --exclude=build --exclude=__pycache__ -c examples |
        tar -C "$1/share/doc/pyk2cubin" -x --no-same-owner --no-same-permissions
    generate "$1/$manual" --man
    generate "$1/$bash" --completion bash
    generate "$1/$zsh" --completion zsh
    generate "$1/$fish" --completion fish
}

copy_toolkit() {
    "$compiler" --version | grep -q '^ptxas: .*/\.deps/cuda/' || return 0
    mkdir -p "$folder/lib/pyk2cubin/cuda/nvvm"
    cp -RL "$source/.deps/cuda/bin" "$folder/lib/pyk2cubin/cuda"
    cp -RL "$source/.deps/cuda/nvvm/libdevice" "$folder/lib/pyk2cubin/cuda/nvvm"
}

uninstall() {
    for path in bin/pyk2cubin lib/pyk2cubin share/pyk2cubin share/doc/pyk2cubin $manual $bash $zsh $fish; do
        rm -rf "${folder:?}/$path"
    done
}

pack_tarball() {
    name=pyk2cubin-$(version)-linux-$(uname -m)
    lay_out "$stage/$name"
    tar -C "$stage" --sort=name --owner=0 --group=0 --mtime="@$SOURCE_DATE_EPOCH" -cf "$stage/tar" "$name"
    gzip -n <"$stage/tar" >"$folder/$name.tar.gz"
    echo "$folder/$name.tar.gz"
}

pack_deb() {
    root=$stage/root
    lay_out "$root/usr"
    gzip -9n "$root/usr/$manual"
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    docs=$root/usr/share/doc/pyk2cubin
    mv "$docs/LICENSE" "$docs/copyright"
    gzip -9n <"$docs/CHANGELOG.md" >"$docs/changelog.gz"
    mkdir -p "$root/usr/share/lintian/overrides"
    printf '%s\n' "# LLVM's compression is linked in, so that one binary serves every system." \
        'pyk2cubin: embedded-library' >"$root/usr/share/lintian/overrides/pyk2cubin"
    glibc=$(objdump -T "$compiler" | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -1)
    mkdir "$root/DEBIAN"
    cat >"$root/DEBIAN/control" <<END
Package: pyk2cubin
Version: $(version)
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-pyk2cubin} <${DEBEMAIL:-maintainers@pyk2cubin.invalid}>
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: libc6 (>= $glibc)
Suggests: gcc | c-compiler, make, cmake
Section: devel
Priority: optional
Description: ahead-of-time compiler for Numba CUDA kernels
 Turns a Python file into a cubin, a C stub and a header. It needs ptxas and
 libdevice from NVIDIA's CUDA Toolkit or wheels, but no Python, nvcc or GPU.
END
    deb=$folder/pyk2cubin_$(version)_$(dpkg --print-architecture).deb
    dpkg-deb --root-owner-group -Zgzip --build "$root" "$deb" >/dev/null
    echo "$deb"
}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
case $action in
install) lay_out "$folder" ;;
toolkit) copy_toolkit ;;
uninstall) uninstall ;;
dist) mkdir -p "$folder" && pack_tarball ;;
deb) mkdir -p "$folder" && pack_deb ;;
*) echo "package.sh: unknown action $action" >&2 && exit 2 ;;
esac
