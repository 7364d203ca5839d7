/* Items and attributes of arrays. */
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/table.h"

static View receiver(const Call *call) {
    return view_of(call->args.items[0]);
}

static bool has_ellipsis(const Type *key) {
    VEC_EACH (part, key->members)
        if (*part == type_ellipsis) return true;
    return key == type_ellipsis;
}

/* In NumPy, but not in Numba, `a[i, ...]` is a view even if it has no axes. */
static Operand get_item(Typer *t, const Call *call) {
    Operand key = call->args.items[1];
    View view = index_view(t, call->args.items[0], key);
    bool is_view = view.shape.count || (t->mode.rules == RULES_PYTHON && has_ellipsis(key.type));
    return is_view || !view.element ? view_operand(t, view)
                                    : load_value(t, view.element, view.address);
}

static bool picks_many(const Type *key) {
    return is_array(key) && key->ndim && is_integral(key->element);
}

/* `a[before..., picks, after...] = value`, where `picks` is an array of indices or a mask. */
static Operand set_picked(Typer *t, Operand array, Operands keys, size_t at, Operand value) {
    if (is_array(value.type) || is_tuple(value.type))
        return fail(t, "write a loop over the indices",
                    "only a scalar can be stored at an array of indices");
    Operand picks = keys.items[at], before = tuple_of(t, (Operands){keys.items, at, 0});
    Operand after = tuple_of(t, (Operands){keys.items + at + 1, keys.count - at - 1, 0});
    VEC_EACH (key, after.type->members)
        if (picks_many(*key))
            return fail(t, "write a loop over the indices", "only one index can be an array");
    return call_prelude(t,
                        is_bool(picks.type->element) ? "arrays.fill_masked" : "arrays.fill_picked",
                        OPERANDS(array, before, picks, after, value));
}

static Operand set_item(Typer *t, const Call *call) {
    Operand whole = call->args.items[0], key = call->args.items[1], value = call->args.items[2];
    Operands keys =
        is_tuple(key.type) && !is_list(key.type) ? members(t, key) : (Operands){&key, 1, 0};
    for (size_t i = 0; is_array(whole.type) && i < keys.count; i++)
        if (picks_many(keys.items[i].type)) return set_picked(t, whole, keys, i, value);
    return assign_view(t, index_view(t, whole, key), value);
}

static bool only_adds_axes(const Type *key) {
    VEC_EACH (part, key->members)
        if (*part != type_ellipsis && *part != type_none) return false;
    return is_tuple(key) ? !is_list(key) : key == type_ellipsis || key == type_none;
}

/* NumPy's numbers, unlike Python's and Numba's, can be indexed as arrays with no axes. */
static Operand index_scalar(Typer *t, const Call *call) {
    if (t->mode.rules == RULES_PYTHON && call->args.count == 2 &&
        !(call->args.items[0].type->marks & MARK_WEAK) && only_adds_axes(call->args.items[1].type))
        return call_prelude(t, "arrays.index_number", call->args);
    const IrNode *source = call->sources.count ? call->sources.items[0] : NULL;
    bool is_item = source && source->op == IR_PY_OPERATOR;
    return fail(t,
                is_item ? "there are too many indices: check the array's rank in the signature"
                        : "if it should be an array, write `[:]` after its type in the signature",
                "`%s` is a scalar and cannot be indexed", name_of(t, call->args.items[0].type));
}

/* One with a float or complex part is an *interval*, which only `np.mgrid` and its kin take. */
static Operand make_slice(Typer *t, const Call *call) {
    if (call->args.count < 1 || call->args.count > 3) return DECLINED;
    Operand none = constant_operand(type_none), parts[] = {none, none, none};
    const char *name = "slice";
    for (size_t i = 0; i < call->args.count; i++) {
        Operand *part = &parts[call->args.count == 1 ? 1 : i];
        *part = call->args.items[i];
        if (is_float(part->type) || is_complex(part->type)) {
            name = "interval";
        } else if (part->type != type_none) {
            IrNode *bound = as_int64(t, *part, "a bound of a slice");
            if (!bound) return error_operand();
            *part = scalar(t, bound);
        }
    }
    return bundle(t, name, (Operands){parts, 3, 0});
}

static Operand slice_indices(Typer *t, const Call *call) {
    SliceBounds bounds = slice_bounds(t, call->args.items[0], call->args.items[1].leaves[0]);
    return tuple_of_scalars(t, IR_LIST(bounds.start, bounds.stop, bounds.step));
}

static Operand bundle_member(Typer *t, const Call *call) {
    (void)t;
    return member(call->args.items[0], (size_t)call->row->lowering.code);
}

static Operand shape(Typer *t, const Call *call) {
    return tuple_of_scalars(t, receiver(call).shape);
}

static Operand times(Typer *t, IrNode *count, size_t bytes) {
    return scalar(t, ir_binary(&t->b, IR_MUL, count, ir_int64(&t->b, (int64_t)bytes)));
}

static Operand strides(Typer *t, const Call *call) {
    View view = receiver(call);
    Operands bytes = {0};
    note_use_of_layout(t, view);
    VEC_EACH (stride, view.strides)
        VEC_PUSH(t->arena, bytes, times(t, *stride, view.element->size));
    return tuple_of(t, bytes);
}

static Operand size(Typer *t, const Call *call) {
    return scalar(t, view_size(t, receiver(call)));
}

static Operand byte_count(Typer *t, const Call *call) {
    return times(t, view_size(t, receiver(call)), value_type_of(receiver(call).element)->size);
}

static Operand rank(Typer *t, const Call *call) {
    return literal_int(t, (int64_t)call->args.items[0].type->ndim);
}

static Operand item_size(Typer *t, const Call *call) {
    return literal_int(t, (int64_t)value_type_of(receiver(call).element)->size);
}

static Operand dtype(Typer *t, const Call *call) {
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, value_type_of(receiver(call).element)));
}

static Operand wrap_in_bundle(Typer *t, const Call *call) {
    return bundle(t, call->row->name + sizeof "array", call->args);
}

static Operand data_address(Typer *t, const Call *call) {
    return scalar(t, ir_bitcast(&t->b, type_uint64, call->args.items[0].leaves[0]));
}

static Operand fill(Typer *t, const Call *call) {
    return assign_view(t, receiver(call), call->args.items[1]);
}

static Operand only_item(Typer *t, const Call *call) {
    View view = receiver(call);
    IrNode *count = view_size(t, view);
    ir_raise_if(&t->b, ir_binary(&t->b, IR_NE, count, ir_int64(&t->b, 1)), "ValueError",
                "item() needs an array of size 1, not %d", IR_LIST(count));
    return load_value(t, view.element, view.address);
}

// clang-format off
#define ATTRIBUTE(name, typer, text) {"array." name, "array -> ?", typer, .flags = BUILTIN_VALUE, .doc = (text)}
#define PART(name, index) {name, "any -> ?", TYPER_WITH(bundle_member, index), .flags = BUILTIN_VALUE}

const Builtin array_rows[] = {
    {"operator.getitem", "array any -> ?; pointer any -> ?", TYPER(get_item),
     .doc = "`a[i, j:k, ...]`: an element or a view. A negative index counts from the end. A kernel does not check bounds."},
    {"operator.getitem", "number any -> ?", TYPER(index_scalar)},
    {"operator.setitem", "array any any -> ?; pointer any any -> ?", TYPER(set_item),
     .doc = "`a[key] = value` narrows to the element type. A slice takes a scalar, a tuple or an array, as do `a[indices]` and `a[mask]`."},
    {"operator.setitem", "number any any -> ?", TYPER(index_scalar)},
    PART("flags.c_contiguous", 0), PART("flags.f_contiguous", 1),
    {"builtins.slice", NULL, TYPER(make_slice), .doc = "`slice(start, stop, step)`, as an index."},
    {"slice.indices", "any i64 -> ?", TYPER(slice_indices), .doc = "`s.indices(n)`: the start, stop and step among n positions."},
    PART("slice.start", 0), PART("slice.stop", 1), PART("slice.step", 2),
    PART("interval.start", 0), PART("interval.stop", 1), PART("interval.step", 2),
    PART("range.start", 0), PART("range.stop", 1), PART("range.step", 2),
    ATTRIBUTE("shape", TYPER(shape), "The extents, as a tuple of int64."),
    ATTRIBUTE("strides", TYPER(strides), "The steps along each axis, in bytes."),
    ATTRIBUTE("size", TYPER(size), "The number of elements."),
    ATTRIBUTE("ndim", TYPER(rank), "The number of dimensions, a constant."),
    ATTRIBUTE("dtype", TYPER(dtype), "The element type."),
    ATTRIBUTE("itemsize", TYPER(item_size), "The bytes of one element."),
    ATTRIBUTE("nbytes", TYPER(byte_count), "The bytes of all elements."),
    ATTRIBUTE("flat", TYPER(wrap_in_bundle), "The elements in C order, to index or iterate."),
    ATTRIBUTE("ctypes", TYPER(wrap_in_bundle), "`a.ctypes.data` is the address, as a uint64."),
    {"ctypes.data", "any -> ?", TYPER(data_address), .flags = BUILTIN_VALUE},
    {"array.fill", "array any -> ?", TYPER(fill), .doc = "`a.fill(x)` sets every element."},
    {"array.item", "array -> ?", TYPER(only_item), .doc = "`a.item()`: the element of an array that has just one."},
    {"numpy.shape", "array -> ?", TYPER(shape), .doc = "`np.shape(a)` is `a.shape`."},
    {"numpy.size", "array -> ?", TYPER(size), .doc = "`np.size(a)` is `a.size`."},
    {"numpy.ndim", "array -> ?", TYPER(rank), .doc = "`np.ndim(a)` is `a.ndim`."},
    {0},
};
// clang-format on
