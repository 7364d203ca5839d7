/* frontend/syntax/decode.h: turns a file as people save it into source text. */
#pragma once

#include "compiler/compiler.h"

/* Applies the byte-order mark or coding line, and makes every line end "\n".
 * Returns NULL after reporting why `raw` is no Python source. */
const Source *decode_source(Compiler *c, const char *path, Bytes raw);
