#include "typeinfer/builtins/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"

void add_to_format(Text *format, const char *text) {
    for (; *text; text++) text_add_bytes(format, *text == '%' ? "%%" : text, 1 + (*text == '%'));
}

/* The sign of a NaN differs between processors, and printf would show it. */
IrNode *as_shown_double(Typer *t, IrNode *real) {
    IrNode *x = ir_cast(&t->b, type_float64, real), *is_nan = ir_binary(&t->b, IR_NE, x, x);
    return ir_select(&t->b, is_nan, ir_float(&t->b, type_float64, NAN), x);
}

const char *dtype_name(Typer *t, const Type *number) {
    return is_bool(number) ? "bool" : name_of(t, number);
}

/* Of numbers, and not the class of its scalars. */
static bool is_plain_dtype(Typer *t, const Type *type) {
    return type->kind == TYPE_CLASS && !type->marks && is_number(type->element) &&
           is_interpreted(t);
}

/* A string, if all its parts are strings, dtypes or constant integers. */
static Operand message_of(Typer *t, Operands parts) {
    Text text = {.arena = t->arena};
    VEC_EACH (part, parts) {
        if (part->type->kind == TYPE_STRING)
            text_add(&text, part->type->name);
        else if (is_plain_dtype(t, part->type))
            text_add(&text, dtype_name(t, part->type->element));
        else if (is_integer(part->type) && ir_is_constant(part->leaves[0]))
            text_add_wide(&text, part->leaves[0]->as.integer);
        else
            return bundle(t, "message", parts);
    }
    return string_operand(t, text_string(&text));
}

static Operand message(Typer *t, const Call *call) {
    return message_of(t, call->args);
}

bool is_message(const Type *type) {
    return is_bundle(type, "message") || is_bundle(type, "formatted");
}

static Operand join_messages(Typer *t, const Call *call) {
    bool has_message = false;
    VEC_EACH (arg, call->args) {
        if (!is_message(arg->type) && arg->type->kind != TYPE_STRING) return DECLINED;
        has_message |= is_message(arg->type);
    }
    return has_message ? message_of(t, call->args) : DECLINED;
}

typedef struct {
    Text flags;  /* printf's: all that stands between `%` and the letter */
    char letter; /* or 0 */
    bool is_malformed;
    bool pads_text_on_the_right; /* with no flag to say so, as `format` does and `%` does not */
} Conversion;

static const char *take_span(Conversion *c, const char *at, const char *allowed) {
    size_t count = strspn(at, allowed);
    text_add_bytes(&c->flags, at, count);
    return at + count;
}

static const char *take_sizes(Conversion *c, const char *at) {
    at = take_span(c, at, "0123456789");
    if (*at != '.') return at;
    text_add_char(&c->flags, '.');
    return take_span(c, at + 1, "0123456789");
}

static Conversion read_specification(Typer *t, const char *at) {
    Conversion c = {.flags.arena = t->arena, .pads_text_on_the_right = *at != '<' && *at != '>'};
    if (*at == '<') text_add_char(&c.flags, '-');
    at += *at == '<' || *at == '>';
    at = take_sizes(&c, take_span(&c, at + (*at == '-'), "+ "));
    c.letter = *at;
    c.is_malformed = *at && at[1];
    return c;
}

/* `flags` are printf's, and at most a `-` and a width. */
static Operand padded(Typer *t, const char *text, const char *flags) {
    int room = (int)labs(strtol(flags, NULL, 10));
    for (const char *at = text; *at && room; at++) room -= (*at & 0xC0) != 0x80;
    return string_operand(t, *flags == '-' ? arena_printf(t->arena, "%s%*s", text, room, "")
                                           : arena_printf(t->arena, "%*s%s", room, "", text));
}

static bool is_only_a_width(const char *flags) {
    flags += *flags == '-';
    return *flags != '0' && strlen(flags) <= 3 && !flags[strspn(flags, "0123456789")];
}

static Operand formatted(Typer *t, Operand value, Conversion c) {
    value = in_common_type(unwrap(t, value));
    const char *flags = text_string(&c.flags), *suffix = c.letter == '%' ? "%" : "";
    if (!c.is_malformed && !*flags && (!c.letter || c.letter == 's')) return value;
    if (value.type->kind == TYPE_STRING && !c.is_malformed && (!c.letter || c.letter == 's') &&
        is_only_a_width(flags))
        return padded(t, value.type->name,
                      c.pads_text_on_the_right ? arena_printf(t->arena, "-%s", flags) : flags);
    if (!c.letter && is_integer(value.type)) c.letter = 'd';
    bool is_whole = c.letter == 'd' && is_integer(value.type) && !strchr(flags, '.');
    if (c.is_malformed || !is_real(value.type) || !c.letter ||
        !(is_whole || strchr("fFeEgG%", c.letter)))
        return fail(t, "a number takes a sign, a width, a precision and one of `d f e g %`",
                    "this format cannot be applied to `%s` in device code", name_of(t, value.type));
    const char *letters = !is_whole               ? (char[]){*suffix ? 'f' : c.letter, 0}
                          : is_signed(value.type) ? "lld"
                                                  : "llu";
    IrNode *number = ir_cast(
        &t->b, is_whole ? type_integer(8, is_signed(value.type)) : type_float64, value.leaves[0]);
    if (*suffix) number = ir_binary(&t->b, IR_MUL, number, ir_float(&t->b, type_float64, 100));
    return bundle(t, "formatted",
                  OPERANDS(scalar(t, number),
                           string_operand(t, arena_printf(t->arena, "%%%s%s", flags, letters)),
                           string_operand(t, suffix)));
}

static Operand format(Typer *t, const Call *call) {
    return formatted(t, call->args.items[0], read_specification(t, call->args.items[1].type->name));
}

static void add_text(Typer *t, Operands *parts, const char *text, size_t size) {
    VEC_PUSH(t->arena, *parts, string_operand(t, arena_string(t->arena, text, size)));
}

static Operand refuse_count(Typer *t) {
    return fail(t, "give one value for each field", "this format does not match its values");
}

/* Python's `%d` truncates a float. */
static Operand with_percent(Typer *t, const Call *call) {
    Operand given = call->args.items[1];
    Operands values =
        is_tuple(given.type) && !is_list(given.type) ? members(t, given) : OPERANDS(given);
    Operands parts = {0};
    size_t used = 0;
    const char *at = call->args.items[0].type->name;
    for (const char *field; (field = strchr(at, '%')); at += *at != 0) {
        add_text(t, &parts, at, (size_t)(field - at) + (field[1] == '%'));
        Conversion c = {.flags.arena = t->arena};
        at = take_sizes(&c, take_span(&c, field + 1, "-+ "));
        if (field[1] == '%') continue;
        if (used == values.count) return refuse_count(t);
        Operand value = values.items[used++];
        c.letter = *at == 'i' ? 'd' : *at;
        c.is_malformed = !*at || *at == '%';
        if (c.letter == 'd' && is_real(value.type))
            value = apply(t, "builtins.int", OPERANDS(value));
        VEC_PUSH(t->arena, parts, is_error(value.type) ? value : formatted(t, value, c));
    }
    add_text(t, &parts, at, strlen(at));
    return used == values.count ? message_of(t, parts) : refuse_count(t);
}

/* The place among the call's arguments of the one that a field names; their count if there is none.
 */
static size_t argument_named(Typer *t, const Call *call, Bytes name, size_t *next) {
    size_t positional = call->args.count - call->keywords.count;
    if (name.size > 1 || (name.size && !strchr("0123456789", name.data[0])))
        return positional + symbols_find(call->keywords, intern_bytes(t->c, name));
    size_t place = 1 + (name.size ? (size_t)(name.data[0] - '0') : (*next)++);
    return place < positional ? place : call->args.count;
}

static Operand with_braces(Typer *t, const Call *call) {
    Operands parts = {0};
    size_t next = 0;
    const char *at = call->args.items[0].type->name;
    for (const char *field; *(field = at + strcspn(at, "{}")); at++) {
        bool is_doubled = field[1] == field[0];
        add_text(t, &parts, at, (size_t)(field - at) + is_doubled);
        at = is_doubled ? field + 1 : strchr(field, '}');
        if (is_doubled) continue;
        size_t length = strcspn(field + 1, ":}");
        size_t place = argument_named(t, call, (Bytes){field + 1, length}, &next);
        if (!at || at == field || place >= call->args.count) return refuse_count(t);
        const char *start = field + 1 + length + (field[1 + length] == ':');
        Conversion c = read_specification(t, arena_string(t->arena, start, (size_t)(at - start)));
        VEC_PUSH(t->arena, parts, formatted(t, call->args.items[place], c));
    }
    add_text(t, &parts, at, strlen(at));
    return message_of(t, parts);
}

// clang-format off
const Builtin format_rows[] = {
    {"_pyk.message", NULL, TYPER(message)},
    {"builtins.str", "any -> ?", TYPER(message), .doc = "`str(x)`, for `print`."},
    {"operator.add", NULL, TYPER(join_messages)},
    {"builtins.format", "any string -> ?", TYPER(format),
     .doc = "`format(x, \".3f\")` and f-strings, for `print`: with a sign, a width, a precision and one of `d f e g %`."},
    {"operator.mod", "string any -> ?", TYPER(with_percent), .doc = "`\"%.3f\" % x`, likewise."},
    {"str.format", NULL, TYPER(with_braces), .flags = BUILTIN_KEYWORDS, .doc = "`\"{:.3f}\".format(x)`, likewise."},
    {0},
};
// clang-format on
