/* Decides which calls are operations on whole arrays. */
#include <string.h>

#include "compiler/base/process.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/builtins/ufunc_loops.h"
#include "typeinfer/dialects/python_classes.h"
#include "typeinfer/overload.h"

// clang-format off
#define UPDATING(operator, in_place, ufunc) {"operator." operator, "operator." in_place, "numpy." ufunc}
#define PLAIN(name, ufunc) {name, "", "numpy." ufunc}

static const struct {
    const char *name, *in_place, *ufunc;
} operators[] = {
    UPDATING("add", "iadd", "add"), UPDATING("sub", "isub", "subtract"), UPDATING("mul", "imul", "multiply"),
    UPDATING("truediv", "itruediv", "divide"), UPDATING("floordiv", "ifloordiv", "floor_divide"),
    UPDATING("mod", "imod", "remainder"), UPDATING("pow", "ipow", "power"), UPDATING("matmul", "imatmul", "matmul"),
    UPDATING("lshift", "ilshift", "left_shift"), UPDATING("rshift", "irshift", "right_shift"),
    UPDATING("and_", "iand", "bitwise_and"), UPDATING("or_", "ior", "bitwise_or"), UPDATING("xor", "ixor", "bitwise_xor"),
    PLAIN("operator.neg", "negative"), PLAIN("operator.pos", "positive"), PLAIN("operator.invert", "invert"),
    PLAIN("operator.eq", "equal"), PLAIN("operator.ne", "not_equal"), PLAIN("operator.lt", "less"),
    PLAIN("operator.le", "less_equal"), PLAIN("operator.gt", "greater"), PLAIN("operator.ge", "greater_equal"),
    PLAIN("builtins.abs", "absolute"), PLAIN("builtins.pow", "power"), PLAIN("builtins.divmod", "divmod"),
};
// clang-format on

const char *ufunc_of_operator(const char *name) {
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (string_equal(name, operators[i].name) || string_equal(name, operators[i].in_place))
            return operators[i].ufunc;
    return NULL;
}

bool updates_in_place(const char *name, const char *spelling) {
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (string_equal(name, operators[i].name))
            return *operators[i].in_place && spelling && ends_with(spelling, "=");
        if (string_equal(name, operators[i].in_place)) return true;
    }
    return false;
}

bool has_array(Operands args) {
    VEC_EACH (arg, args)
        if (is_array(arg->type)) return true;
    return false;
}

static bool has_computed(Typer *t, Operands args) {
    VEC_EACH (arg, args)
        if (is_computed(t, *arg)) return true;
    return false;
}

/* NumPy computes a float array to the Python powers 2, 0.5 and -1 without `pow`. */
static const char *power_shortcut(Operand base, Operand exponent) {
    const Type *type = is_array(base.type) ? base.type->element : base.type;
    int64_t count;
    if (is_array(base.type) && is_bool(type) && (exponent.type->marks & MARK_WEAK) &&
        constant_integer(exponent, &count) && count == 2)
        return "numpy.square";
    if (!is_float(type) || !(exponent.type->marks & MARK_WEAK) || !is_real(exponent.type) ||
        !ir_is_constant(exponent.leaves[0]))
        return NULL;
    const IrNode *constant = exponent.leaves[0];
    double value = is_float(constant->type) ? constant->as.real : (double)constant->as.integer;
    if (value == 2) return "numpy.square";
    return !is_array(base.type) ? NULL
           : value == 0.5       ? "numpy.sqrt"
           : value == -1        ? "numpy.reciprocal"
                                : NULL;
}

static Call as_ufunc_call(const char *ufunc, const Call *call) {
    const char *shortcut = string_equal(ufunc, "numpy.power") && call->args.count == 2
                               ? power_shortcut(call->args.items[0], call->args.items[1])
                               : NULL;
    Call renamed = *call;
    renamed.node = NULL;
    renamed.name = shortcut ? shortcut : ufunc;
    renamed.args.count -= shortcut != NULL;
    return renamed;
}

Operand apply_operator_ufunc(Typer *t, const char *ufunc, const Call *call) {
    Call renamed = as_ufunc_call(ufunc, call);
    return call_builtin(t, &renamed);
}

/* What gets this far under Numba's rules is refused by Numba, or is the same in NumPy. */
static Operand map_as_numpy(Typer *t, Operand callee, const Call *call, Operand like) {
    Mode callers = switch_rules(t, RULES_PYTHON);
    Operand result = map_elements(t, callee, call, like);
    t->mode = callers;
    return result;
}

bool is_listed(const Type *type) {
    return is_tuple(type) || is_growing_list(type) || is_bundle(type, "range");
}

static Operand call_array_operator(Typer *t, const char *ufunc, const Call *call) {
    VEC_EACH (arg, call->args)
        if (!is_array(arg->type) && !is_number(arg->type) && !is_listed(arg->type)) return DECLINED;
    Operand first = call->args.items[0];
    Call renamed = as_ufunc_call(ufunc, call);
    bool is_in_place = updates_in_place(call->name, call->spelling) && is_array(first.type);
    Operand result = ends_with(ufunc, "matmul")
                         ? call_builtin(t, &renamed)
                         : map_as_numpy(t, library_function(t, renamed.name), &renamed,
                                        is_in_place ? first : constant_operand(type_none));
    return is_in_place
               ? store_result(t, first, result, call->spelling ? call->spelling : call->name)
               : result;
}

Operand take_keyword(Typer *t, Call *call, const char *name) {
    size_t index = symbols_find(call->keywords, intern(t->c, name));
    if (index == call->keywords.count) return constant_operand(type_none);
    size_t position = call->args.count - call->keywords.count + index;
    Call rest = {.name = call->name};
    for (size_t i = 0; i < call->args.count; i++)
        if (i != position) VEC_PUSH(t->arena, rest.args, call->args.items[i]);
    for (size_t i = 0; i < call->keywords.count; i++)
        if (i != index) VEC_PUSH(t->arena, rest.keywords, call->keywords.items[i]);
    Operand value = call->args.items[position];
    *call = rest;
    return value;
}

Operand take_output(Typer *t, Call *call, size_t inputs) {
    if (call->keywords.count || call->args.count != inputs + 1) return take_keyword(t, call, "out");
    return call->args.items[--call->args.count];
}

/* A ufunc's `dtype=` is the type that it computes in. */
static void convert_inputs(Typer *t, Call *call) {
    Operand dtype = take_keyword(t, call, "dtype");
    VEC_EACH (arg, call->args)
        if (dtype.type != type_none)
            *arg = apply(t, is_number(arg->type) ? "number.astype" : "numpy.asarray",
                         OPERANDS(*arg, dtype));
}

/* Without an output, what `where` leaves out may hold anything. */
static Operand map_into(Typer *t, Operand callee, Call *inputs, Operand out, Operand where) {
    convert_inputs(t, inputs);
    if (has_error(inputs->args)) return error_operand();
    Operand result = map_as_numpy(t, callee, inputs, out);
    if (out.type == type_none || is_error(result.type)) return result;
    const Type *element = is_array(result.type) ? result.type->element : result.type;
    if (where.type != type_none && is_number(element) && can_store_result(element, out.type))
        result = call_prelude(t, "expressions/selecting.blended", OPERANDS(out, result, where));
    return store_result(t, out, result, inputs->name ? display_name(inputs->name) : "this");
}

bool is_ufunc(const Type *type) {
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    return object && object->kind == OBJECT_JIT && object->as.jit->kind == JIT_VECTORIZE &&
           object->as.jit->function;
}

bool is_ufunc_of_arrays(Operand callee, const Call *call) {
    return is_ufunc(callee.type) && has_array(call->args);
}

Operand call_for_elements(Typer *t, Operand callee, const Call *call) {
    Call inputs = *call;
    size_t count = object_function(callee.type->object)->defaults.count;
    Operand where = take_keyword(t, &inputs, "where"), out = take_output(t, &inputs, count);
    return map_into(t, callee, &inputs, out, where);
}

static bool is_in_table(const Builtin *table, const Builtin *row) {
    while (table->name && table != row) table++;
    return table->name;
}

size_t ufunc_inputs(Typer *t, const Builtin *ufunc) {
    return split_list(t->arena, ufunc->parameters, ' ').count - 1;
}

bool fills_in_one_thread(Typer *t, const Call *call) {
    return !spreads_arrays(t) && !has_computed(t, call->args);
}

enum { NO_OUTPUT = 100 };

size_t elementwise_inputs(Typer *t, const char *name) {
    Rows rows = builtin_rows(t->inference, name);
    if (!rows.count) return 0;
    const Builtin *row = rows.items[0];
    if (row->typer == type_ufunc) return ufunc_inputs(t, row);
    if (string_equal(name, "numpy.clip")) return 3;
    if (string_equal(name, "numpy.round") || string_equal(name, "numpy.around")) return 2;
    return is_in_table(numpy_scalar_rows, row) ? NO_OUTPUT : 0;
}

/* With `copy=False` it works in place. */
static Operand output_of_nan_to_num(Typer *t, const Call *call) {
    Call rest = *call;
    Operand copy = call->args.count - call->keywords.count > 1 ? call->args.items[1]
                                                               : take_keyword(t, &rest, "copy");
    int64_t copies = true;
    if (copy.type != type_none && !constant_integer(copy, &copies))
        return fail(t, "write it as a constant", "`copy` must be known at compile time");
    return copies ? constant_operand(type_none) : call->args.items[0];
}

/* Numba gives an array of integers back as it is, where NumPy copies it. */
static bool leaves_integers_alone(const Typer *t, const Call *call) {
    const Type *first = call->args.items[0].type;
    return t->mode.dialect == RULES_NUMBA_CPU && string_equal(call->name, "numpy.nan_to_num") &&
           is_array(first) && is_integer(first->element);
}

static Operand call_elementwise(Typer *t, const Call *call, size_t count) {
    if (string_equal(call->name, "numpy.where") && call->args.count == 1)
        return apply(t, "numpy.nonzero", call->args);
    if (leaves_integers_alone(t, call)) return call->args.items[0];
    Call inputs = *call;
    Operand where = take_keyword(t, &inputs, "where"), out = take_output(t, &inputs, count);
    if (string_equal(call->name, "numpy.nan_to_num")) out = output_of_nan_to_num(t, call);
    if (is_error(out.type)) return out;
    if (out.type != type_none && count != NO_OUTPUT && where.type == type_none &&
        fills_in_one_thread(t, call))
        return DECLINED;
    return map_into(t, library_function(t, call->name), &inputs, out, where);
}

static Operand call_on_arrays(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    const char *ufunc = ufunc_of_operator(call->name);
    if (ufunc) return call_array_operator(t, ufunc, call);
    bool is_indexed = is_array(args[0].type) && !call->keywords.count;
    if (is_indexed && has_word(" operator.getitem operator.setitem ", call->name) &&
        call->args.count > 1 && !require_list_or_tuple(t, args[1].type))
        return error_operand();
    if (is_indexed && string_equal(call->name, "operator.getitem") && call->args.count == 2)
        return has_array_index(args[1]) ? load_picked(t, call) : DECLINED;
    if (is_indexed && string_equal(call->name, "operator.setitem") && call->args.count == 3)
        return set_items(t, call);
    if (string_equal(call->name, "dtype.__call__") && call->args.count == 2 && args[1].type->ndim)
        return apply(t, "numpy.asarray", OPERANDS(args[1], args[0]));
    size_t inputs = elementwise_inputs(t, call->name);
    return inputs ? call_elementwise(t, call, inputs) : DECLINED;
}

/* As in `np.add(a[0], 1, dtype=float)`. */
static Operand call_with_dtype(Typer *t, const Call *call) {
    bool has_dtype = call->keywords.count == 1 && string_equal(call->keywords.items[0], "dtype");
    if (!has_dtype || !elementwise_inputs(t, call->name)) return DECLINED;
    Call inputs = *call;
    convert_inputs(t, &inputs);
    return call_builtin(t, &inputs);
}

static bool has_listed(Operands args) {
    VEC_EACH (arg, args)
        if (is_listed(arg->type)) return true;
    return false;
}

Operand call_as_numpy(Typer *t, const Call *call) {
    if (has_array(call->args)) return call_on_arrays(t, call);
    size_t inputs =
        has_listed(call->args) && spreads_arrays(t) ? elementwise_inputs(t, call->name) : 0;
    return inputs ? call_elementwise(t, call, inputs) : call_with_dtype(t, call);
}

Operand call_ufunc_method(Typer *t, const Call *call) {
    const char *dot = strrchr(call->name, '.');
    if (!dot) return DECLINED;
    const char *owner = arena_string(t->arena, call->name, (size_t)(dot - call->name));
    Rows rows = builtin_rows(t->inference, owner);
    Call method = {arena_printf(t->arena, "ufunc%s", dot), .keywords = call->keywords};
    if (!rows.count || rows.items[0]->typer != type_ufunc ||
        !builtin_rows(t->inference, method.name).count)
        return DECLINED;
    VEC_PUSH(t->arena, method.args, library_function(t, owner));
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, method.args, *arg);
    return call_builtin(t, &method);
}
