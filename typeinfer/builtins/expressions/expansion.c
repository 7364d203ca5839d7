/* How the Python in runtime/prelude/expressions/ is typed, and the primitives that it uses. */
#include <string.h>

#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/unions.h"

bool is_expanded(const SsaFunction *function) {
    const Source *source = function->tree->span.source;
    return source->kind == SOURCE_PRELUDE &&
           starts_with(source->path, "runtime/prelude/expressions/");
}

Operand expand_function(Typer *t, const SsaFunction *function, Operands args) {
    if (t->inference->depth > LIMIT_CALL_DEPTH)
        return fail(t, "do it in several steps", "this operation has too many parts");
    Mode callers = switch_rules(t, RULES_PYTHON);
    t->inference->depth++;
    Operand result = type_at_call(t, function, args);
    t->inference->depth--;
    t->mode = callers;
    return result;
}

bool iterates_call_of(const Typer *t, const IrNode *loop, const char *name) {
    const IrNode *iterable = loop->args.items[0];
    if (iterable->op != IR_PY_CALL) return false;
    const Type *callee = t->values[iterable->args.items[0]->id].type;
    return callee->kind == TYPE_LIBRARY && string_equal(callee->name, name);
}

/* `_pyk.dtype(x)`: the number type that `x` names. */
static Operand number_type(Typer *t, const Call *call) {
    Operand given = call->args.items[0];
    const Type *type = named_type_of(t, given);
    if (type && is_number(type)) return constant_operand(type_wrapping(t->c, TYPE_CLASS, type));
    return fail(t, "give a number type, as in `dtype=np.float32`; a shape goes in one tuple",
                "`%s` is not a dtype that a new array can have",
                name_of(t, type ? type : given.type));
}

/* `_pyk.empty(shape, dtype)` */
static Operand allocate(Typer *t, const Call *call) {
    IrNodes shape = {0};
    return read_shape(t, call->args.items[0], &shape)
               ? view_operand(t, new_array(t, call->args.items[1].type->element, shape))
               : error_operand();
}

/* `_pyk.workspace(shape, dtype)`: the same, but that a kernel can have a small one of any shape. */
static Operand allocate_workspace(Typer *t, const Call *call) {
    enum { ELEMENTS_IN_KERNEL = 256 };
    const Type *element = call->args.items[1].type->element;
    View wanted = {0};
    if (!read_shape(t, call->args.items[0], &wanted.shape)) return error_operand();
    IrNode *size = view_size(t, wanted),
           *room = ir_is_constant(size) ? size : ir_int64(&t->b, ELEMENTS_IN_KERNEL);
    if (t->mode.in_array_function) return view_operand(t, new_array(t, element, wanted.shape));
    ir_raise_if(&t->b, ir_binary(&t->b, IR_LT, room, size), "MemoryError",
                "this needs an array of %d elements, and one thread has room for %d",
                IR_LIST(size, room));
    return view_operand(t, dense_view(t, element->plain,
                                      new_array(t, element, IR_LIST(room)).address, wanted.shape));
}

static Operand call_without_arguments(Typer *t, const void *function, IrNodes unused) {
    (void)unused;
    return call_operand(t, *(const Operand *)function, &(Call){0});
}

/* `_pyk.like_result(function)`: zeros of the type of `function()`, which is not run. */
static Operand like_result(Typer *t, const Call *call) {
    const Type *type = element_type(t, 0, call_without_arguments, &call->args.items[0]);
    return is_error(type) ? error_operand() : zero_operand(t, type_without_unions(t, type));
}

/* `_pyk.name(function)`: the last part of a library function's name, and "" for any other. */
static Operand short_name(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    return string_operand(t, type->kind == TYPE_LIBRARY ? strrchr(type->name, '.') + 1 : "");
}

/* `_pyk.strided(a, shape, strides)`: a read-only view. The strides are in bytes. */
static Operand with_strides(Typer *t, const Call *call) {
    View from = view_of(call->args.items[0]),
         to = {from.element, LAYOUT_ANY, true, from.address, {0}, {0}};
    if (!read_shape(t, call->args.items[1], &to.shape)) return error_operand();
    VEC_EACH (bytes, leaves_of(call->args.items[2]))
        VEC_PUSH(t->arena, to.strides,
                 ir_binary(&t->b, IR_FLOORDIV, ir_cast(&t->b, type_int64, *bytes),
                           ir_int64(&t->b, (int64_t)from.element->size)));
    note_use_of_layout(t, from);
    return view_operand(t, to);
}

/* `_pyk.windows(a, axis, length)`: a read-only view with a last axis that also goes along `axis`.
 */
static Operand with_windows(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]);
    size_t axis = (size_t)call->args.items[1].leaves[0]->as.integer;
    IrNode *length = call->args.items[2].leaves[0];
    view.shape = ir_concatenate(t->arena, view.shape, IR_LIST(length));
    view.strides = ir_concatenate(t->arena, view.strides, IR_LIST(view.strides.items[axis]));
    view.shape.items[axis] =
        ir_binary(&t->b, IR_ADD, ir_binary(&t->b, IR_SUB, view.shape.items[axis], length),
                  ir_int64(&t->b, 1));
    view.layout = LAYOUT_ANY;
    view.readonly = true;
    return view_operand(t, view);
}

static Operand call_with_indices(Typer *t, const void *function, IrNodes indices) {
    Operands args = members(t, python_number(t, tuple_of_scalars(t, indices)));
    return call_operand(t, *(const Operand *)function, &(Call){.args = args});
}

/* `_pyk.tabulate(shape, function)`: the array of `function(*indices)`. */
static Operand tabulate_function(Typer *t, const Call *call) {
    IrNodes shape = {0};
    return read_shape(t, call->args.items[0], &shape)
               ? tabulate(t, shape, call_with_indices, &call->args.items[1])
               : error_operand();
}

/* `_pyk.at(a, indices)`: `a[indices]` where none is negative. */
static Operand element_at(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]);
    return load_value(t, view.element, address_at(t, view, leaves_of(call->args.items[1])));
}

/* `_pyk.put(a, indices, x)`: `a[indices] = x`, likewise. */
static Operand put_element(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]);
    return store_value(t, view.element, address_at(t, view, leaves_of(call->args.items[1])),
                       call->args.items[2]);
}

/* `_pyk.copy(a, dtype)` */
static Operand copy(Typer *t, const Call *call) {
    return copy_as(t, call->args.items[0], call->args.items[1].type->element);
}

/* `_pyk.array(x)`: `x` as an array of numbers, with no dimensions if it is one. */
static Operand to_array(Typer *t, const Call *call) {
    Operand x = listed_array(t, call->args.items[0]);
    if (is_error(x.type) || (is_array(x.type) && is_number(value_type_of(x.type->element))))
        return x;
    if (!is_number(x.type))
        return fail(t, "give it an array of numbers", "this needs an array of numbers, not `%s`",
                    name_of(t, x.type));
    View view = new_array(t, x.type, (IrNodes){0});
    store_value(t, view.element, view.address, x);
    return view_operand(t, view);
}

/* `_pyk.values(x)`: the same, for a caller that goes on to a dtype of its own. */
static Operand to_values(Typer *t, const Call *call) {
    return apply(t, "_pyk.array", OPERANDS(listed_values(t, call->args.items[0])));
}

/* `_pyk.axis(axis, ndim)`: a constant axis, counted from the front. */
static Operand constant_axis(Typer *t, const Call *call) {
    Operand axis = call->args.items[0];
    uint64_t chosen;
    if (!is_integer(axis.type))
        return fail(t, "name one axis", "this axis must be an integer, not `%s`",
                    name_of(t, axis.type));
    return read_axes(t, axis, (size_t)call->args.items[1].leaves[0]->as.integer, &chosen)
               ? literal_int(t, __builtin_ctzll(chosen))
               : error_operand();
}

/* `_pyk.constant(x, name)`: `x`, which must be a constant number. */
static Operand require_constant(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    if (is_real(x.type) && ir_is_constant(x.leaves[0])) return python_number(t, x);
    return fail(t, "write it as a constant", "`%s` must be known at compile time",
                call->args.items[1].type->name);
}

/* `_pyk.is_known(x)`: whether a number is a constant. */
static Operand is_known(Typer *t, const Call *call) {
    return literal_bool(t, ir_is_constant(call->args.items[0].leaves[0]));
}

/* `_pyk.same_extent(a, axis, n)`: `a`, whose extent along `axis` has been checked to equal `n`. */
static Operand with_extent(Typer *t, const Call *call) {
    Operand array = operand_of(t, call->args.items[0].type, leaves_of(call->args.items[0]));
    view_of(array).shape.items[call->args.items[1].leaves[0]->as.integer] =
        call->args.items[2].leaves[0];
    return array;
}

/* `_pyk.store(out, value)`: what `out=` does. */
static Operand store_output(Typer *t, const Call *call) {
    Operand out = call->args.items[0], value = call->args.items[1];
    return out.type == type_none ? value : store_result(t, out, value, "this");
}

/* `_pyk.index(i, n, axis)`: an index of the user's, checked against `n`. */
static Operand users_index(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    if (checks_indices(t) && is_integer(args[0].type))
        check_index(t, args[0], args[1].leaves[0], (size_t)args[2].leaves[0]->as.integer);
    return args[0];
}

// clang-format off
const Builtin expression_primitive_rows[] = {
    {"_pyk.dtype", "any -> ?", TYPER(number_type)},
    {"_pyk.empty", "any dtype -> ?", TYPER(allocate)},
    {"_pyk.workspace", "any dtype -> ?", TYPER(allocate_workspace)},
    {"_pyk.like_result", "any -> ?", TYPER(like_result)},
    {"_pyk.name", "any -> ?", TYPER(short_name)},
    {"_pyk.strided", "array tuple tuple -> ?", TYPER(with_strides)},
    {"_pyk.windows", "array i64 i64 -> ?", TYPER(with_windows)},
    {"_pyk.selected", "array -> ?", TYPER(selected_positions)},
    {"_pyk.aligned", "string tuple -> ?", TYPER(align_by_subscripts)},
    {"_pyk.vectorized", "any ... -> ?", PRELUDE("expressions/mapping.vectorized")},
    {"_pyk.set_shape", "array any -> ?", PRELUDE("expressions/arranging.with_shape")},
    {"_pyk.tabulate", "any any -> ?", TYPER(tabulate_function)},
    {"_pyk.at", "array tuple -> ?", TYPER(element_at)},
    {"_pyk.put", "array tuple number -> ?", TYPER(put_element)},
    {"_pyk.copy", "array dtype -> ?", TYPER(copy)},
    {"_pyk.array", "any -> ?", TYPER(to_array)},
    {"_pyk.values", "any -> ?", TYPER(to_values)},
    {"_pyk.axis", "any i64 -> ?", TYPER(constant_axis)},
    {"_pyk.constant", "any string -> ?", TYPER(require_constant)},
    {"_pyk.is_known", "number -> ?", TYPER(is_known)},
    {"_pyk.same_extent", "array i64 i64 -> ?", TYPER(with_extent)},
    {"_pyk.store", "any any -> ?", TYPER(store_output)},
    {"_pyk.index", "any i64 i64 -> ?", TYPER(users_index)},
    {"_pyk.reduce", "array any any any any -> ?", TYPER(reduce_axes)},
    {"_pyk.fold", "array any any any number any -> ?", TYPER(fold_axes)},
    {"_pyk.identity", "any -> ?", TYPER(ufunc_identity)},
    {"_pyk.widens", "any -> ?", TYPER(ufunc_widens)},
    {"_pyk.scan", "array i64 any number -> ?", TYPER(scan_axis)},
    {"_pyk.count", "array any -> ?", TYPER(count_along_axes)},
    {0},
};
// clang-format on
