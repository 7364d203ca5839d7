/* Python's builtins and `math`, at compile time. A native returns NULL for arguments that it does
 * not handle, which makes the result unknown. */
#include <math.h>

#include "frontend/eval/number.h"
#include "frontend/eval/values.h"

static bool all_numbers(const Arguments *arguments, size_t count) {
    bool fits = arguments->values.count == count && !arguments->keywords.count;
    VEC_EACH (value, arguments->values)
        fits &= (*value)->kind == OBJECT_NUMBER && is_real((*value)->as.number.type);
    return fits;
}

static Object *to_python_number(Evaluator *ev, Number number, const Type *type, Span span) {
    NumberResult result = number_convert(number, type, false);
    return result.error ? raise_exception(ev, span, result.error, "the number cannot be converted")
                        : object_number(ev->arena, result.value);
}

static Object *convert(Evaluator *ev, const Arguments *arguments, const Type *type) {
    return all_numbers(arguments, 1)
               ? to_python_number(ev, arguments->values.items[0]->as.number, type, arguments->span)
               : NULL;
}

static Object *native_int(Evaluator *ev, const Arguments *arguments) {
    return convert(ev, arguments, type_int64);
}

static Object *native_float(Evaluator *ev, const Arguments *arguments) {
    return convert(ev, arguments, type_float64);
}

static Object *native_len(Evaluator *ev, const Arguments *arguments) {
    Object *object = argument(arguments, 0, NULL);
    return object && is_sequence(object) ? object_int(ev->arena, (Wide)object->as.items.count)
                                         : NULL;
}

static Object *native_range(Evaluator *ev, const Arguments *arguments) {
    Objects given = arguments->values;
    if (given.count < 1 || given.count > 3) return NULL;
    VEC_EACH (value, given)
        if (!is_index(*value) ||
            (*value)->as.number.integer != integer_wrap(type_int64, (*value)->as.number.integer))
            return NULL;
    Object *start = given.count > 1 ? given.items[0] : object_int(ev->arena, 0);
    Object *step = given.count > 2 ? given.items[2] : object_int(ev->arena, 1);
    if (!object_is_true(step))
        return raise_exception(ev, arguments->span, "ValueError", "the step is zero");
    return object_sequence(ev->arena, OBJECT_RANGE,
                           OBJECTS(start, given.items[given.count > 1], step));
}

static Object *extreme(const Arguments *arguments, Operator beats) {
    if (arguments->values.count < 2 || !all_numbers(arguments, arguments->values.count))
        return NULL;
    Object *best = arguments->values.items[0];
    VEC_EACH (value, arguments->values)
        if (number_compare(beats, (*value)->as.number, best->as.number)) best = *value;
    return best;
}

static Object *native_min(Evaluator *ev, const Arguments *arguments) {
    (void)ev;
    return extreme(arguments, OP_LT);
}

static Object *native_max(Evaluator *ev, const Arguments *arguments) {
    (void)ev;
    return extreme(arguments, OP_GT);
}

Object *call_math(Evaluator *ev, const char *function, const Arguments *arguments) {
    static const struct {
        const char *name;
        double (*compute)(double);
        bool gives_int;
    } unary[] = {
        {"sqrt", sqrt, false}, {"exp", exp, false},     {"log", log, false},
        {"log2", log2, false}, {"log10", log10, false}, {"sin", sin, false},
        {"cos", cos, false},   {"tan", tan, false},     {"asin", asin, false},
        {"acos", acos, false}, {"atan", atan, false},   {"tanh", tanh, false},
        {"fabs", fabs, false}, {"floor", floor, true},  {"ceil", ceil, true},
    };
    for (size_t i = 0; i < COUNT_OF(unary) && all_numbers(arguments, 1); i++) {
        if (!string_equal(function, unary[i].name)) continue;
        Number x = arguments->values.items[0]->as.number;
        if (!unary[i].gives_int || is_float(x.type))
            x = (Number){.type = type_float64, .real = unary[i].compute(number_real(x))};
        return to_python_number(ev, x, unary[i].gives_int ? type_int64 : type_float64,
                                arguments->span);
    }
    return NULL;
}

const NativeRow python_natives[] = {
    {"builtins.int", native_int},
    {"builtins.float", native_float},
    {"builtins.len", native_len},
    {"builtins.range", native_range},
    {"builtins.min", native_min},
    {"builtins.max", native_max},
    {0},
};
