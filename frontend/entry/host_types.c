#include "frontend/entry/host_types.h"

#include <string.h>

#include "compiler/types/number.h"
#include "frontend/eval/reading.h"
#include "frontend/eval/tables/array.h"

static const HostType unknown = {HOST_UNKNOWN};

HostType host_number(const Type *type, bool is_python) {
    return (HostType){HOST_NUMBER, type, .is_python = is_python};
}

static HostType array_of(const Type *element, int rank, Layout layout) {
    if (rank > LIMIT_DIMENSIONS) rank = RANK_UNKNOWN;
    return (HostType){HOST_ARRAY, element, .rank = rank, .layout = layout};
}

HostType host_type_of(const EntrySearch *s, const Object *object) {
    if (!object || is_unknown(object)) return unknown;
    if (object->instance) return (HostType){HOST_OBJECT, .object = object};
    HostType tuple = {.kind = object->kind == OBJECT_TUPLE ? HOST_TUPLE : HOST_LIST};
    switch (object->kind) {
    case OBJECT_NUMBER: return host_number(object->as.number.type, !object->as.number.is_numpy);
    case OBJECT_ARRAY:
        return array_of(object->as.array->element, (int)object->as.array->ndim, LAYOUT_ANY);
    case OBJECT_TYPE: return (HostType){HOST_TYPE, .element = object->as.type.type};
    case OBJECT_LIBRARY: return (HostType){HOST_LIBRARY, .name = object->as.library};
    case OBJECT_TUPLE:
        VEC_EACH (item, object->as.items)
            VEC_PUSH(s->c->arena, tuple.items, host_type_of(s, *item));
        return tuple;
    default: break;
    }
    if (object->kind == OBJECT_MODULE && string_equal(object->as.module->name, "cupy"))
        return (HostType){HOST_LIBRARY, .name = "numpy"};
    return (HostType){HOST_OBJECT, .object = object};
}

HostType host_join(HostType a, HostType b) {
    if (a.kind != b.kind || a.object != b.object || a.tree != b.tree ||
        a.items.count != b.items.count)
        return unknown;
    if (a.kind == HOST_LIBRARY && !string_equal(a.name, b.name)) return unknown;
    for (size_t i = 0; i < a.items.count; i++) {
        HostType item = host_join(a.items.items[i], b.items.items[i]);
        if (!item.kind || item.element != a.items.items[i].element ||
            item.rank != a.items.items[i].rank)
            return unknown;
    }
    if (a.rank != b.rank) return unknown;
    if (a.element != b.element) a.element = NULL;
    if (a.layout != b.layout) a.layout = LAYOUT_ANY;
    return a;
}

/* NumPy 2's rule, in which a Python number counts only by its kind. */
static const Type *common_type(HostType a, HostType b) {
    if (!a.element || !b.element || !is_number(a.element) || !is_number(b.element)) return NULL;
    if (a.is_python && !b.is_python) return common_type(b, a);
    return (b.is_python && !a.is_python ? promote_weak : promote_types)(a.element, b.element);
}

static bool is_numeric(HostType type) {
    return type.kind == HOST_NUMBER || type.kind == HOST_ARRAY;
}

HostType host_binary(Operator op, HostType a, HostType b) {
    if (a.kind == HOST_LIST && op == OP_MUL) return a;
    if (!is_numeric(a) || !is_numeric(b) || op == OP_MATMUL) return unknown;
    const Type *type = common_type(a, b);
    if (type && op == OP_DIV && is_integral(type)) type = type_float64;
    if (type == type_boolean && a.is_python && b.is_python && op <= OP_RSHIFT) type = type_int64;
    if (op >= OP_EQ && op <= OP_GE) type = type_boolean;
    if (a.kind == HOST_NUMBER && b.kind == HOST_NUMBER)
        return host_number(type, a.is_python && b.is_python);
    int rank = a.rank == RANK_UNKNOWN || b.rank == RANK_UNKNOWN ? RANK_UNKNOWN
               : a.rank > b.rank                                ? a.rank
                                                                : b.rank;
    bool is_dense =
        rank == 1 || ((!a.rank || a.layout == LAYOUT_C) && (!b.rank || b.layout == LAYOUT_C));
    return array_of(type, rank, is_dense ? LAYOUT_C : LAYOUT_ANY);
}

HostType host_item(HostType container) {
    if (container.kind == HOST_ARRAY && container.rank > 0)
        return container.rank == 1 ? host_number(container.element, false)
                                   : array_of(container.element, container.rank - 1,
                                              container.layout == LAYOUT_C ? LAYOUT_C : LAYOUT_ANY);
    HostType item = container.items.count ? container.items.items[0] : unknown;
    VEC_EACH (each, container.items) item = host_join(item, *each);
    return item;
}

static HostType real_part(HostType value) {
    if (value.element && is_complex(value.element)) value.element = value.element->element;
    return value;
}

HostType host_attribute(const EntrySearch *s, HostType owner, Symbol name) {
    if (owner.kind == HOST_LIBRARY)
        return host_type_of(
            s, library_object(s->ev, arena_printf(s->c->arena, "%s.%s", owner.name, name)));
    if (owner.kind == HOST_OBJECT)
        return host_type_of(s, peek_attribute(s->ev, owner.object, name));
    if (has_word(" size ndim nbytes itemsize ", name) && owner.kind == HOST_ARRAY)
        return host_number(type_int64, true);
    if (string_equal(name, "shape")) { /* of unknown length, it is like a list */
        bool has_rank = owner.kind == HOST_ARRAY && owner.rank != RANK_UNKNOWN;
        HostType shape = {.kind = has_rank ? HOST_TUPLE : HOST_LIST,
                          .rank = has_rank ? 0 : RANK_UNKNOWN};
        for (int axis = 0; axis < (has_rank ? owner.rank : 1); axis++)
            VEC_PUSH(s->c->arena, shape.items, host_number(type_int64, true));
        return shape;
    }
    if (owner.kind != HOST_ARRAY) return unknown;
    if (string_equal(name, "dtype")) return (HostType){HOST_TYPE, .element = owner.element};
    if (has_word(" real imag ", name))
        return real_part(array_of(owner.element, owner.rank, LAYOUT_ANY));
    return string_equal(name, "T")
               ? array_of(owner.element, owner.rank, owner.rank == 1 ? owner.layout : LAYOUT_ANY)
               : unknown;
}

static const HostType *given(const HostArguments *arguments, size_t position, const char *name) {
    size_t positional = arguments->values.count - arguments->keywords.count;
    if (position < positional) return &arguments->values.items[position];
    for (size_t i = 0; i < arguments->keywords.count; i++)
        if (string_equal(arguments->keywords.items[i], name))
            return &arguments->values.items[positional + i];
    return NULL;
}

static const Type *dtype_of(const EntrySearch *s, const HostType *dtype, const Type *otherwise) {
    if (!dtype || (dtype->kind == HOST_OBJECT && dtype->object->kind == OBJECT_NONE))
        return otherwise;
    if (dtype->kind == HOST_LIBRARY)
        return object_as_type(s->ev, library_object(s->ev, dtype->name));
    if (dtype->kind == HOST_OBJECT) return object_as_type(s->ev, dtype->object);
    return dtype->kind == HOST_TYPE ? dtype->element : NULL;
}

static int rank_of_shape(const HostType *shape) {
    if (!shape || shape->rank == RANK_UNKNOWN) return RANK_UNKNOWN;
    if (shape->kind == HOST_NUMBER) return 1;
    return shape->kind == HOST_TUPLE || shape->kind == HOST_LIST ? (int)shape->items.count
                                                                 : RANK_UNKNOWN;
}

/* What `np.array(value)` is. */
static HostType as_array(HostType value) {
    if (is_numeric(value)) return array_of(value.element, value.rank, value.layout);
    if (!value.items.count) return array_of(NULL, RANK_UNKNOWN, LAYOUT_ANY);
    HostType all = as_array(value.items.items[0]);
    VEC_EACH (item, value.items) all = host_binary(OP_ADD, all, as_array(*item));
    return array_of(all.element, all.rank == RANK_UNKNOWN ? RANK_UNKNOWN : all.rank + 1, LAYOUT_C);
}

/* Functions that make an array from a shape. Positions count from 0. */
typedef struct {
    const char *names, *shape_keyword;
    size_t shape_at, dtype_at;
    TypeKind element;
} Maker;

static const Maker makers[] = {
    {" zeros ones empty ndarray device_array pinned_array mapped_array managed_array ", "shape", 0,
     1, TYPE_FLOAT64},
    {" full ", "shape", 0, 2, TYPE_FLOAT64},
    {" random random_sample ranf standard_normal ", "size", 0, 1, TYPE_FLOAT64},
    {" exponential ", "size", 1, 9, TYPE_FLOAT64},
    {" uniform normal ", "size", 2, 9, TYPE_FLOAT64},
    {" randint integers ", "size", 2, 3, TYPE_INT64},
};

static HostType make_array(const EntrySearch *s, const Maker *maker,
                           const HostArguments *arguments) {
    const HostType *shape = given(arguments, maker->shape_at, maker->shape_keyword);
    const Type *element = type_of_kind(maker->element);
    if (!shape) return host_number(element, true);
    if (has_word(maker->names, "full")) {
        const HostType *fill = given(arguments, 1, "fill_value");
        element = fill && fill->kind == HOST_NUMBER ? fill->element : NULL;
    }
    bool may_be_reordered = given(arguments, maker->dtype_at + 1, "order") != NULL;
    return array_of(dtype_of(s, given(arguments, maker->dtype_at, "dtype"), element),
                    rank_of_shape(shape), may_be_reordered ? LAYOUT_ANY : LAYOUT_C);
}

static HostType make_sequence(const EntrySearch *s, const char *name,
                              const HostArguments *arguments) {
    size_t positional = arguments->values.count - arguments->keywords.count;
    const HostType *dtype = given(arguments, string_equal(name, "arange") ? 3 : 9, "dtype");
    if (has_word(" rand randn ", name))
        return positional ? array_of(dtype_of(s, dtype, type_float64), (int)positional, LAYOUT_C)
                          : host_number(type_float64, true);
    HostType bounds = host_number(string_equal(name, "arange") ? type_int64 : type_float64, false);
    for (size_t i = 0; string_equal(name, "arange") && i < positional && i < 3; i++)
        bounds = host_binary(OP_ADD, bounds, arguments->values.items[i]);
    return array_of(dtype_of(s, dtype, bounds.element), has_word(" eye identity ", name) ? 2 : 1,
                    LAYOUT_C);
}

/* What a ufunc of one operand gives: never a Python number, and perhaps a float. */
static HostType elementwise(HostType value, bool is_inexact) {
    if (is_inexact && value.element && is_integral(value.element) && value.element->size < 4)
        return unknown;
    HostType result =
        host_binary(OP_MUL, value, host_number(is_inexact ? type_float64 : type_boolean, true));
    result.is_python = false;
    return result;
}

static HostType grids_of(const EntrySearch *s, const HostArguments *arguments) {
    HostType grids = {.kind = HOST_TUPLE};
    size_t count = arguments->values.count - arguments->keywords.count;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(s->c->arena, grids.items,
                 array_of(as_array(arguments->values.items[i]).element, (int)count, LAYOUT_ANY));
    return grids;
}

static HostType combine_arrays(const EntrySearch *s, const char *name,
                               const HostArguments *arguments) {
    const HostType *x = arguments->values.items;
    if (string_equal(name, "meshgrid")) return grids_of(s, arguments);
    if (string_equal(name, "where")) {
        if (arguments->values.count != 3) return unknown;
        HostType chosen = host_binary(OP_BIT_OR, x[1], x[2]);
        return array_of(chosen.element, as_array(host_binary(OP_EQ, x[0], chosen)).rank,
                        LAYOUT_ANY);
    }
    HostType all = as_array(x[0]);
    int rank = all.rank;
    if (rank > 0 && string_equal(name, "concatenate")) rank--;
    if (rank > 2 && has_word(" vstack column_stack ", name)) rank--;
    if (rank == 1 && has_word(" vstack column_stack ", name)) rank = 2;
    return array_of(dtype_of(s, given(arguments, 9, "dtype"), all.element), rank,
                    rank == 1 ? LAYOUT_C : LAYOUT_ANY);
}

static HostType call_on_array(const EntrySearch *s, const char *name,
                              const HostArguments *arguments) {
    HostType array = as_array(arguments->values.items[0]);
    if (has_word(" to_device as_cuda_array asnumpy copy sort ", name)) return array;
    if (has_word(" sin cos tan exp log log2 log10 sqrt tanh deg2rad radians ", name))
        return elementwise(arguments->values.items[0], true);
    if (string_equal(name, "abs")) return real_part(elementwise(arguments->values.items[0], false));
    if (has_word(" where meshgrid concatenate stack vstack column_stack pad ", name))
        return combine_arrays(s, name, arguments);
    if (!ends_with(name, "_like") &&
        !has_word(" array asarray ascontiguousarray asfortranarray ", name))
        return unknown;
    array.element = dtype_of(s, given(arguments, string_equal(name, "full_like") ? 2 : 1, "dtype"),
                             array.element);
    if (given(arguments, 9, "shape") || given(arguments, 9, "ndmin")) array.rank = RANK_UNKNOWN;
    if (given(arguments, 9, "order") || string_equal(name, "asfortranarray"))
        array.layout = LAYOUT_ANY;
    if (string_equal(name, "ascontiguousarray") ||
        (array.rank == 1 && !string_equal(name, "asarray")))
        array.layout = LAYOUT_C;
    return array;
}

static HostType choice_of(const HostArguments *arguments) {
    HostType choices = as_array(arguments->values.items[0]);
    const HostType *size = given(arguments, 1, "size");
    if (choices.rank != 0 && choices.rank != 1) return unknown;
    const Type *element = choices.rank ? choices.element : type_int64;
    return size ? array_of(element, rank_of_shape(size), LAYOUT_C) : host_number(element, false);
}

static HostType call_builtin(const EntrySearch *s, const char *name,
                             const HostArguments *arguments) {
    HostType result = arguments->values.count ? arguments->values.items[0] : unknown;
    if (has_word(" builtins.int builtins.len math.ceil math.floor ", name))
        return host_number(type_int64, true);
    if (has_word(" builtins.float math.sqrt math.exp math.log math.sin math.cos math.pow ", name))
        return host_number(type_float64, true);
    if (string_equal(name, "builtins.bool")) return host_number(type_boolean, true);
    if (string_equal(name, "builtins.complex")) return host_number(type_complex128, true);
    if (string_equal(name, "builtins.range")) {
        HostType list = {.kind = HOST_LIST};
        VEC_PUSH(s->c->arena, list.items, host_number(type_int64, true));
        return list;
    }
    if (!has_word(" builtins.min builtins.max ", name)) return unknown;
    VEC_EACH (each, arguments->values) result = host_join(result, *each);
    return result.kind == HOST_NUMBER ? result : unknown;
}

HostType host_call(const EntrySearch *s, HostType callee, const HostArguments *arguments) {
    if (callee.kind == HOST_TYPE && arguments->values.count == 1) {
        HostType value = arguments->values.items[0];
        if (value.kind == HOST_NUMBER || value.kind == HOST_UNKNOWN)
            return host_number(callee.element, false);
        return array_of(callee.element, as_array(value).rank, as_array(value).layout);
    }
    if (callee.kind != HOST_LIBRARY) return unknown;
    if (!starts_with(callee.name, "numpy.") && !starts_with(callee.name, "numba."))
        return call_builtin(s, callee.name, arguments);
    const char *name = strrchr(callee.name, '.') + 1;
    if (has_word(" default_rng RandomState ", name))
        return (HostType){HOST_LIBRARY, .name = "numpy.random"};
    if (string_equal(name, "create_xoroshiro128p_states"))
        return array_of(random_state_type(s->c), 1, LAYOUT_C);
    if (string_equal(name, "choice") && arguments->values.count) return choice_of(arguments);
    if (string_equal(name, "dtype"))
        return (HostType){HOST_TYPE, .element = dtype_of(s, given(arguments, 0, "dtype"), NULL)};
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (has_word(makers[i].names, name)) return make_array(s, &makers[i], arguments);
    if (has_word(" rand randn arange linspace logspace eye identity ", name))
        return make_sequence(s, name, arguments);
    return arguments->values.count ? call_on_array(s, name, arguments) : unknown;
}

HostType host_method_call(const EntrySearch *s, HostType array, Symbol name,
                          const HostArguments *arguments) {
    size_t positional = arguments->values.count - arguments->keywords.count;
    if (string_equal(name, "astype")) {
        array = as_array(array);
        return array_of(dtype_of(s, given(arguments, 0, "dtype"), NULL), array.rank,
                        array.rank == 1 ? LAYOUT_C : array.layout);
    }
    if (array.kind != HOST_ARRAY) return unknown;
    if (has_word(" copy_to_host get ", name)) return array;
    Layout layout = arguments->keywords.count ? LAYOUT_ANY : LAYOUT_C;
    if (string_equal(name, "copy"))
        return array_of(array.element, array.rank, positional ? LAYOUT_ANY : layout);
    if (has_word(" ravel flatten ", name)) return array_of(array.element, 1, LAYOUT_C);
    if (has_word(" transpose swapaxes ", name))
        return array_of(array.element, array.rank, LAYOUT_ANY);
    if (has_word(" min max ", name) && !arguments->values.count)
        return host_number(array.element, false);
    if (!string_equal(name, "reshape")) return unknown;
    return array_of(array.element,
                    positional == 1 ? rank_of_shape(arguments->values.items) : (int)positional,
                    array.layout == LAYOUT_C ? layout : LAYOUT_ANY);
}
