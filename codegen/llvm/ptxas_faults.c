/* Rewrites the lines of PTX that ptxas 13.0 is known to get wrong. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/llvm/emitter.h"

/* LLVM keeps integers and floats in the same untyped registers, and stores the low bytes of one
 * with a plain `st.b8`. If a float instruction wrote that register, ptxas stores the float's
 * *value*, converted. Moving it to an unsigned register first costs nothing in the SASS.
 *
 * Appends the mended form of `\tst.SPACE.bN \t[ADDRESS], %REGISTER;`. False for any other line. */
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

static Bytes line_at(const char *at, const char *end) {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return (Bytes){at, (size_t)((newline ? newline : end) - at)};
}

static bool is_named(const void *entry, const void *key) {
    return bytes_equal(*(const Bytes *)entry, *(const Bytes *)key);
}

/* The registers that bitwise operations read, in the function whose body starts at `at`. */
static Table logic_operands(Arena *arena, const char *at, const char *end) {
    Table names = {0};
    for (Bytes line; at < end && *at != '}'; at += line.size + 1) {
        line = line_at(at, end);
        if (!starts_with(at, "\tand.b") && !starts_with(at, "\tor.b") &&
            !starts_with(at, "\txor.b"))
            continue;
        for (const char *comma = at;
             (comma = memchr(comma + 1, ',', (size_t)(at + line.size - comma - 1)));) {
            Bytes name = {comma + 2, strcspn(comma + 2, ",;")};
            if (!table_find(&names, hash_bytes(name), is_named, &name))
                table_add(arena, &names, hash_bytes(name), arena_copy(arena, &name, sizeof name));
        }
    }
    return names;
}

/* ptxas turns `x & (p ? y : 0)` into `x & y & mask`. In a loop that it has unrolled, it may then
 * use the mask on a path that never made it. Given the mask, it makes no such mistake.
 *
 * Appends the mended form of such a `selp`. False for any other line. */
static bool mend_selection(Text *out, Bytes line, const Table *logic) {
    char bits[3], result[24], sides[2][24], condition[24];
    if (!starts_with(line.data, "\tselp.b") ||
        sscanf(arena_string(out->arena, line.data, line.size),
               " selp.b%2[0-9] %23[^,], %23[^,], %23[^,], %23[^;]", bits, result, sides[0],
               sides[1], condition) != 5)
        return false;
    bool is_first = *sides[0] == '%';
    const char *value = sides[!is_first], *constant = sides[is_first];
    bool clears = string_equal(constant, "0");
    Bytes name = bytes_of(result);
    if (*value != '%' || !(clears || string_equal(constant, "-1")) ||
        !table_find(logic, hash_bytes(name), is_named, &name))
        return false;
    text_addf(out,
              "\t{ .reg .b%1$s mask; selp.b%1$s mask, %2$s, %3$s; %4$s.b%1$s %5$s, %6$s, mask; }",
              bits, is_first == clears ? "-1, 0" : "0, -1", condition, clears ? "and" : "or",
              result, value);
    return true;
}

/* ptxas may turn a 64-bit shift by 31 into a product with the int32 `1 << 31`, which is negative.
 * It leaves alone the two 32-bit shifts that the machine needs anyway.
 *
 * Appends the mended form of such a `shl`. False for any other line. */
static bool mend_shift(Text *out, Bytes line) {
    char result[24], value[24], count[24];
    if (!starts_with(line.data, "\tshl.b64") ||
        sscanf(arena_string(out->arena, line.data, line.size), " shl.b64 %23[^,], %23[^,], %23[^;]",
               result, value, count) != 3 ||
        !string_equal(count, "31"))
        return false;
    text_addf(
        out,
        "\t{ .reg .b32 low, high; mov.b64 {low, high}, %s; shf.l.clamp.b32 high, low, high, 31; "
        "shl.b32 low, low, 31; mov.b64 %s, {low, high}; }",
        value, result);
    return true;
}

/* ptxas ends a string at `\"`, so the quotes in a `.file` go in octal. False for any other line. */
static bool mend_file_name(Text *out, Bytes line) {
    if (!starts_with(line.data, "\t.file")) return false;
    for (size_t i = 0; i < line.size; i++) {
        text_add_char(out, line.data[i]);
        if (line.data[i] != '\\') continue;
        if (line.data[++i] == '"')
            text_add(out, "042");
        else
            text_add_char(out, line.data[i]);
    }
    return true;
}

Bytes avoid_ptxas_faults(Arena *arena, Bytes ptx) {
    Text out = {.arena = arena};
    Table logic = {0};
    for (const char *at = ptx.data, *end = at + ptx.size; at < end;) {
        Bytes line = line_at(at, end);
        if (*at == '{') logic = logic_operands(arena, at, end);
        if (!mend_store(&out, line) && !mend_selection(&out, line, &logic) &&
            !mend_shift(&out, line) && !mend_file_name(&out, line))
            text_add_bytes(&out, line.data, line.size);
        text_add_char(&out, '\n');
        at += line.size + 1;
    }
    return text_bytes(&out);
}
