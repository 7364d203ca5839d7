#!/bin/sh
# Prints a C file that holds the named files, as compiler/base/embedded.h declares them.
set -eu
echo '#include "compiler/base/embedded.h"'
number=0
for file in "$@"; do
    echo "static const unsigned char file$number[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
    number=$((number + 1))
done
echo 'const EmbeddedFile embedded_files[] = {'
number=0
for file in "$@"; do
    echo "    {\"$file\", {(const char *)file$number, sizeof file$number - 1}},"
    number=$((number + 1))
done
echo '    {0}};'
