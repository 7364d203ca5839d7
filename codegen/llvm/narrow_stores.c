/* LLVM keeps integers and floats in the same untyped registers, and stores the low bytes of one
 * with a plain `st.b8`. If a float instruction wrote that register, ptxas (seen in 13.0) stores the
 * float's *value*, converted. Moving it to an unsigned register first costs nothing in the SASS. */
#include <stdlib.h>
#include <string.h>

#include "codegen/llvm/emitter.h"

/* Appends the mended form of `\tst.SPACE.bN \t[ADDRESS], %REGISTER;`. False for any other line. */
static bool mend_store(Text *out, Bytes line) {
    const char *end = line.data + line.size;
    if (!starts_with(line.data, "\tst.")) return false;
    const char *operands = memchr(line.data, ' ', line.size),
               *source = memmem(line.data, line.size, "], %r", 5);
    if (!operands || !source) return false;
    const char *type = memrchr(line.data, '.', (size_t)(operands - line.data)),
               *semicolon = memchr(source, ';', (size_t)(end - source));
    source += strlen("], ");
    int held = source[2] == 'd' ? 64 : source[2] == 's' ? 16 : 32;
    if (!semicolon || type[1] != 'b' || strtol(type + 2, NULL, 10) >= held) return false;
    text_addf(out, "\t{ .reg .u%1$d bits; mov.b%1$d bits, %3$.*2$s;", held,
              (int)(semicolon - source), source);
    text_addf(out, " %.*sbits; }", (int)(source - line.data - 1), line.data + 1);
    return true;
}

Bytes mend_narrow_stores(Arena *arena, Bytes ptx) {
    Text out = {.arena = arena};
    for (const char *at = ptx.data, *end = at + ptx.size; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        Bytes line = {at, (size_t)((newline ? newline : end) - at)};
        if (!mend_store(&out, line)) text_add_bytes(&out, line.data, line.size);
        text_add_char(&out, '\n');
        at += line.size + 1;
    }
    return text_bytes(&out);
}
