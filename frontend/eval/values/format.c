/* Objects as text. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/eval/values/big_int.h"

size_t count_characters(Bytes text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += (text.data[i] & 0xC0) != 0x80;
    return count;
}

static bool is_plain_real(const Object *object) {
    return object->kind == OBJECT_BIG_INT || is_index(object) ||
           (object->kind == OBJECT_NUMBER && object->as.number.type == type_float64);
}

Object *to_text(Evaluator *ev, Object *object, bool as_repr, Span span) {
    if (is_unknown(object)) return object;
    if (!as_repr && object->kind == OBJECT_STRING && !object->instance) return object;
    if (!object->instance && is_plain_real(object) && !(as_repr && is_numpy_scalar(object)))
        return format_object(ev, object, bytes_of(""), span);
    Object *text = as_repr ? NULL : call_special(ev, "__str__", OBJECTS(object), span);
    if (!text) text = call_special(ev, "__repr__", OBJECTS(object), span);
    if (text && (is_unknown(text) || text->kind == OBJECT_STRING)) return text;
    return not_computed(ev, span, "the text of", object);
}

/* [[fill]align][sign][#][0][width][grouping][.precision][type]; what is absent is 0 or -1. */
typedef struct {
    char fill, align, sign, grouping, type;
    bool alternate;
    long width, precision;
} Spec;

static char take(const char **at, const char *choices) {
    return **at && strchr(choices, **at) ? *(*at)++ : 0;
}

static long take_count(const char **at) {
    return isdigit((unsigned char)**at) ? strtol(*at, (char **)at, 10) : -1;
}

static bool parse_spec(const char *at, bool is_number, Spec *spec) {
    *spec = (Spec){0};
    if (at[0] && at[1] && strchr("<>=^", at[1])) spec->fill = *at++;
    spec->align = take(&at, "<>=^");
    spec->sign = take(&at, "+- ");
    spec->alternate = take(&at, "#");
    bool zeros = take(&at, "0");
    if (!spec->fill) spec->fill = zeros ? '0' : ' ';
    if (!spec->align) spec->align = !is_number ? '<' : zeros ? '=' : '>';
    spec->width = take_count(&at);
    spec->grouping = take(&at, ",_");
    spec->precision = take(&at, ".") ? take_count(&at) : -1;
    spec->type = take(&at, is_number ? "bdoxXeEfFgG%" : "s");
    return !*at && spec->width < 4096 && spec->precision < 4096 &&
           !(spec->grouping && spec->fill == '0' && spec->align == '=');
}

static Object *padded(Evaluator *ev, Spec spec, const char *prefix, Bytes body) {
    long room = spec.width - (long)(strlen(prefix) + count_characters(body));
    long before = spec.align == '<' ? 0 : spec.align == '^' ? room / 2 : room;
    Text text = {.arena = ev->arena};
    if (spec.align == '=') text_add(&text, prefix);
    for (long i = 0; i < before; i++) text_add_char(&text, spec.fill);
    if (spec.align != '=') text_add(&text, prefix);
    text_add_bytes(&text, body.data, body.size);
    for (long i = before; i < room; i++) text_add_char(&text, spec.fill);
    return object_string(ev->arena, text_bytes(&text));
}

/* The digits of a non-negative float; NULL for a form that we do not follow. */
static const char *float_digits(Evaluator *ev, Spec spec, double x) {
    int precision = spec.precision < 0 ? 6 : (int)spec.precision;
    if (spec.alternate) return NULL;
    ev->steps += spec.type ? 16 : 256; /* the shortest digits are found by trial */
    if (isnormal(x)) ev->steps += (size_t)abs(ilogb(x)) / 4; /* printf works on the exact value */
    switch (tolower(spec.type)) {
    case 'e': return arena_printf(ev->arena, "%.*e", precision, x);
    case 'f': return arena_printf(ev->arena, "%.*f", precision, x);
    case 'g': return arena_printf(ev->arena, "%.*g", precision, x);
    case '%': return arena_printf(ev->arena, "%.*f%%", precision, x * 100);
    case 0: break;
    default: return NULL;
    }
    Text text = {.arena = ev->arena};
    if (spec.precision < 0)
        text_add_float(&text, x);
    else
        text_addf(&text, "%.*g", precision, x);
    const char *digits = text_string(&text);
    if (strpbrk(digits, ".en")) return digits;
    return (int)text.size < precision ? arena_printf(ev->arena, "%s.0", digits) : NULL;
}

static Bytes grouped(Evaluator *ev, Spec spec, const char *digits, uint32_t base) {
    size_t whole = base == 10 ? strspn(digits, "0123456789") : strlen(digits);
    Text text = {.arena = ev->arena};
    for (size_t i = 0; digits[i]; i++) {
        if (spec.grouping && i && i < whole && (whole - i) % (base == 10 ? 3 : 4) == 0)
            text_add_char(&text, spec.grouping);
        text_add_char(&text, isupper(spec.type) ? (char)toupper(digits[i]) : digits[i]);
    }
    return text_bytes(&text);
}

static Object *format_number(Evaluator *ev, const Object *number, Spec spec) {
    bool is_integer = number->kind == OBJECT_BIG_INT || is_index(number);
    double x = is_integer ? big_to_float(ev, number) : number->as.number.real;
    char type = (char)tolower(spec.type);
    uint32_t base = type == 'x' ? 16 : type == 'o' ? 8 : type == 'b' ? 2 : 10;
    const char *digits = is_integer && strchr("bdox", type) ? big_digits(ev, number, base)
                                                            : float_digits(ev, spec, fabs(x));
    if (!digits) return NULL;
    Text prefix = {.arena = ev->arena};
    if (signbit(x) && !isnan(x))
        text_add_char(&prefix, '-');
    else if (spec.sign && spec.sign != '-')
        text_add_char(&prefix, spec.sign);
    if (spec.alternate && base != 10) text_addf(&prefix, "0%c", spec.type);
    return padded(ev, spec, text_string(&prefix), grouped(ev, spec, digits, base));
}

static Object *format_builtin(Evaluator *ev, Object *object, Bytes text, Span span) {
    Spec spec;
    if (!parse_spec(text.data, object->kind != OBJECT_STRING, &spec)) return NULL;
    if (object->kind != OBJECT_STRING) {
        if (!text.size && is_index(object) && is_bool(object->as.number.type))
            return string_of(ev, object_is_true(object) ? "True" : "False");
        return format_number(ev, object, spec);
    }
    const char *start = object->as.string.data, *end = start,
               *limit = start + object->as.string.size;
    Object *unknown = spend_on(ev, span, limit - start, 16);
    if (unknown) return unknown;
    for (long i = 0; end < limit && i != spec.precision; i++) utf8_next(&end, limit);
    return padded(ev, spec, "", (Bytes){start, (size_t)(end - start)});
}

Object *format_object(Evaluator *ev, Object *object, Bytes spec, Span span) {
    if (is_unknown(object)) return object;
    Object *text = NULL;
    if (object->instance)
        text =
            call_special(ev, "__format__", OBJECTS(object, object_string(ev->arena, spec)), span);
    if (text) return is_unknown(text) ? text : to_text(ev, text, false, span);
    bool is_real_number =
        is_plain_real(object) || (object->kind == OBJECT_NUMBER && is_real(object->as.number.type));
    if (!is_real_number && object->kind != OBJECT_STRING)
        text = spec.size ? NULL : to_text(ev, object, false, span);
    else if (spec.size || is_plain_real(object) || object->kind == OBJECT_STRING)
        text = format_builtin(ev, object, spec, span);
    if (!text) return not_computed(ev, span, "this format of", object);
    Object *unknown = is_unknown(text) ? text : spend_on(ev, span, (Wide)text->as.string.size, 4);
    return unknown ? unknown : text;
}
