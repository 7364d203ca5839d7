/* Values from module scope, as device code sees them: constants. */
#include <math.h>

#include "frontend/eval/instance_types.h"
#include "frontend/eval/tables/array.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/python_classes.h"
#include "typeinfer/dialects/results.h"
#include "typeinfer/host/host.h"
#include "typeinfer/unknowns.h"

static Operand too_large(Typer *t, const char *name) {
    return fail(t, "write it as a float if it need not be exact", "%s does not fit in 64 bits",
                name ? arena_printf(t->arena, "`%s`", name) : "this integer");
}

static Operand from_number(Typer *t, Number number, const char *name) {
    const Type *type = number.type;
    unsigned marks = MARK_LITERAL | (number.is_numpy ? 0 : MARK_WEAK);
    if (is_complex(type))
        return operand_of(t, type_with_marks(t->c, type, marks),
                          IR_LIST(ir_float(&t->b, type->element, number.real),
                                  ir_float(&t->b, type->element, number.imag)));
    bool is_pythons = t->mode.dialect == RULES_PYTHON && !number.is_numpy;
    if (is_pythons && is_float(type) &&
        (isinf(number.real) ||
         (fabs(number.real) <= INT8_MAX && number.real == trunc(number.real))))
        marks |= MARK_TINY;
    if (is_pythons && is_float(type) && is_modest(number.real)) marks |= MARK_MODEST;
    if (is_float(type))
        return operand_of(t, type_with_marks(t->c, type, marks),
                          IR_LIST(ir_float(&t->b, type, number.real)));
    if (!number.is_numpy && number.integer > INT64_MAX) type = type_uint64;
    if (number.integer != integer_wrap(type, number.integer)) return too_large(t, name);
    if (is_signed(type) && number.integer >= 0) marks |= MARK_UNSIGNED;
    if (is_pythons && is_integer(type) && number.integer == integer_wrap(type_int8, number.integer))
        marks |= MARK_TINY;
    return operand_of(t, type_with_marks(t->c, type, marks),
                      IR_LIST(ir_integer(&t->b, type, number.integer)));
}

/* What a stencil, a generator or a `WrapperAddressProtocol` is to device code; any other object
 * itself. */
static Object *unwrap_native(Typer *t, Object *object) {
    static const char property[] = "_pyk_function";
    Evaluator *ev = t->inference->ev;
    const Object *found =
        object->instance ? class_member(ev, object_class(object), property) : NULL;
    return found && !is_unknown(found)
               ? object_attribute(ev, object, intern(t->c, property), t->b.span)
               : object;
}

static Operand convert_object(Typer *t, Object *object, const char *name, size_t depth);

/* A tuple, list, set, range or slice. Stops at the first error, since a list may hold itself. */
static Operand from_items(Typer *t, Type description, Objects items, const char *name,
                          size_t depth) {
    if (depth > LIMIT_NESTING)
        return fail(t, "use an array instead", "this value is nested too deeply");
    Operands parts = {0};
    VEC_EACH (item, items) {
        VEC_PUSH(t->arena, parts, convert_object(t, *item, name, depth + 1));
        if (is_error(VEC_LAST(parts).type)) break;
    }
    return composite(t, description, parts);
}

static Operand from_tuple(Typer *t, const Object *tuple, const char *name, size_t depth) {
    Operand plain = from_items(t, (Type){.kind = TYPE_TUPLE}, tuple->as.items, name, depth);
    if (!object_class(tuple) || is_error(plain.type)) return plain;
    return (Operand){named_tuple_type(t->c, object_class(tuple), plain.type->members),
                     plain.leaves};
}

/* A list of numbers that is too long for a tuple becomes a table; for others this declines. */
static Operand from_long_list(Typer *t, const Object *list, const char *name) {
    Objects items = list->as.items;
    if (items.count <= LIMIT_TUPLE_LEAVES) return DECLINED;
    Operands values = {0};
    VEC_EACH (item, items) {
        if ((*item)->kind != OBJECT_NUMBER) return DECLINED;
        VEC_PUSH(t->arena, values, from_number(t, (*item)->as.number, name));
    }
    return has_error(values) ? error_operand() : table_of(t, list, values);
}

/* And not also in C order, as a single row is. */
static bool is_in_fortran_order(const HostArray *array) {
    int64_t stride = (int64_t)array->element->size, long_axes = 0;
    for (size_t axis = 0; axis < array->ndim; stride *= array->shape[axis++]) {
        if (array->shape[axis] != 1 && array->strides[axis] != stride) return false;
        long_axes += array->shape[axis] > 1;
    }
    return stride && long_axes > 1;
}

static HostArray transposed(Typer *t, HostArray array) {
    const HostArray given = array;
    array.shape = ARENA_ARRAY(t->arena, int64_t, array.ndim);
    array.strides = ARENA_ARRAY(t->arena, int64_t, array.ndim);
    for (size_t axis = 0; axis < array.ndim; axis++) {
        array.shape[axis] = given.shape[array.ndim - 1 - axis];
        array.strides[axis] = given.strides[array.ndim - 1 - axis];
    }
    return array;
}

/* It keeps Fortran order, as in Numba; any other is stored in C order. */
static Operand from_array(Typer *t, const HostArray *array, const char *name) {
    if (array->storage->on_device && !is_host_code(t))
        return fail(t, "pass it to the kernel as an argument",
                    "`%s` is in device memory, whose address is not known at compile time", name);
    bool is_fortran = is_in_fortran_order(array);
    HostArray stored = is_fortran ? transposed(t, *array) : *array;
    const IrStorage *table = map_get(&t->inference->tables, array);
    if (!table) {
        Bytes bytes;
        const Object *unknown = array_bytes(t->inference->ev, &stored, &bytes);
        if (unknown) return report_unknown(t, unknown, name);
        table = constant_table(t, bytes);
        map_put(t->arena, &t->inference->tables, array, table);
    }
    IrNodes shape = {0};
    for (size_t axis = 0; axis < array->ndim; axis++)
        VEC_PUSH(t->arena, shape, ir_int64(&t->b, stored.shape[axis]));
    View view = dense_view(t, array->element, ir_storage(&t->b, table), shape);
    if (is_fortran) view = reversed_axes(t, view);
    view.readonly = true;
    unsigned kind = array->storage->on_device ? MARK_DEVICE : MARKS_OF_NUMPY;
    return array->ndim ? placed(t, view_operand(t, view), kind)
                       : load_value(t, view.element, view.address);
}

/* Where the values of an enum are not numbers, a member is held as its position in the class. */
static Operand from_enum_member(Typer *t, const Object *object, const char *name) {
    const Object *class = object_class(object);
    const Type *type = enum_type(t->c, class);
    if (type) {
        Operand value = from_number(t, enum_value(object)->as.number, name);
        return is_error(value.type) ? value
                                    : (Operand){type, convert(t, value, type->element).leaves};
    }
    Objects known = class->as.class->members;
    size_t position = 0;
    while (position < known.count && enum_value(known.items[position]) != enum_value(object))
        position++;
    type = type_intern(t->c, (Type){.kind = TYPE_ENUM,
                                    .element = type_int64,
                                    .name = class->as.class->name,
                                    .object = class});
    return operand_of(t, type, IR_LIST(ir_int64(&t->b, (int64_t)position)));
}

/* Some names, such as `cuda.laneid`, are values and not functions. */
static Operand from_library(Typer *t, const Object *object) {
    Symbol name = object->as.library;
    Rows rows = builtin_rows(t->inference, name);
    if (rows.count && (rows.items[0]->flags & BUILTIN_VALUE)) return apply(t, name, (Operands){0});
    static const unsigned marks[] = {[MADE_BY_CUPY] = MARKS_OF_CUPY, [MADE_BY_EITHER] = MARK_CUPY};
    return placed(t, constant_operand(type_named(t->c, TYPE_LIBRARY, name)), marks[object->maker]);
}

static Operand from_other(Typer *t, const Object *object) {
    const char *description = object_description(object);
    Symbol kind = intern(t->c, description + (starts_with(description, "an ")  ? sizeof "an"
                                              : starts_with(description, "a ") ? sizeof "a"
                                                                               : 0));
    return constant_operand(
        type_intern(t->c, (Type){.kind = TYPE_OBJECT, .name = kind, .object = object}));
}

static Operand from_builtin_call(Typer *t, const char *builtin, Objects items, const char *name) {
    Operand parts = from_items(t, (Type){.kind = TYPE_TUPLE}, items, name, 0);
    return is_error(parts.type) ? parts : apply(t, builtin, members(t, parts));
}

static Operand with_identity(Typer *t, const Object *object, Operand number) {
    if (t->mode.dialect == RULES_PYTHON && is_float(number.type) && isnan(object->as.number.real) &&
        object == library_object(t->inference->ev, "numpy.nan"))
        number.type = type_with_marks(t->c, number.type, number.type->marks | MARK_NAN);
    return number;
}

static Operand convert_object(Typer *t, Object *object, const char *name, size_t depth) {
    object = unwrap_native(t, object);
    Operand special = enum_value(object)            ? from_enum_member(t, object, name)
                      : object->kind == OBJECT_LIST ? from_long_list(t, object, name)
                                                    : DECLINED;
    if (special.type) return special;
    switch (object->kind) {
    case OBJECT_UNKNOWN: return report_unknown(t, object, name);
    case OBJECT_NONE: return constant_operand(type_none);
    case OBJECT_ELLIPSIS: return constant_operand(type_ellipsis);
    case OBJECT_NUMBER: return with_identity(t, object, from_number(t, object->as.number, name));
    case OBJECT_BIG_INT: return too_large(t, name);
    case OBJECT_STRING: return string_operand(t, object->as.string.data);
    case OBJECT_TUPLE: return from_tuple(t, object, name, depth);
    case OBJECT_LIST: return from_items(t, list_description(t), object->as.items, name, depth);
    case OBJECT_RANGE: return from_builtin_call(t, "builtins.range", object->as.items, name);
    case OBJECT_SLICE: return from_builtin_call(t, "builtins.slice", object->as.items, name);
    case OBJECT_ARRAY: return from_array(t, object->as.array, name);
    case OBJECT_LIBRARY: return from_library(t, object);
    case OBJECT_TYPE:
        return scalar_class(t, object->as.type.type,
                            object->as.type.is_numpy && !object->as.type.is_dtype ? MARK_NUMPY : 0);
    default: return from_other(t, object);
    }
}

Operand operand_from_object(Typer *t, Object *object, const char *name) {
    return convert_object(t, object, name, 0);
}

/* Of a dtype that is written out, as `[("x", "f4"), ("v", np.float32, 3)]`. */
static Object *description_of(Typer *t, Operand operand) {
    const Type *type = operand.type;
    int64_t extent;
    if (constant_integer(operand, &extent)) return object_int(t->arena, extent);
    if (type->kind == TYPE_STRING) return object_string(t->arena, bytes_of(type->name));
    if (type->kind == TYPE_LIBRARY) return library_object(t->inference->ev, type->name);
    if (type->kind == TYPE_CLASS) return object_dtype(t->arena, type->element);
    if (!is_tuple(type)) return object_new(t->arena, OBJECT_NONE);
    Operands parts = members(t, operand);
    Objects items = {0};
    VEC_EACH (part, parts) VEC_PUSH(t->arena, items, description_of(t, *part));
    return object_sequence(t->arena, is_list(type) ? OBJECT_LIST : OBJECT_TUPLE, items);
}

const Type *named_type_of(Typer *t, Operand operand) {
    const Type *type = operand.type;
    if (type->kind == TYPE_CLASS) return type->element;
    bool describes = type->kind == TYPE_STRING || type->kind == TYPE_LIBRARY || is_list(type);
    return describes ? object_as_type(t->inference->ev, description_of(t, operand)) : NULL;
}
