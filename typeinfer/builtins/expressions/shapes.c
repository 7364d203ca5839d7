/* Shapes and axes: reading them from arguments, and broadcasting them when the code runs. */
#include <string.h>

#include "typeinfer/builtins/expressions/nests.h"

enum { DEEPEST_SEARCH = 8 }; /* among the broadcasts behind an extent */

static void add_shape(Typer *t, Text *text, IrNodes *values, IrNodes shape) {
    text_add_char(text, '(');
    for (size_t axis = 0; axis < shape.count; axis++) {
        IrNode *extent = shape.items[axis];
        if (ir_is_constant(extent)) {
            text_add_wide(text, extent->as.integer);
        } else {
            text_add(text, "%d");
            VEC_PUSH(t->arena, *values, extent);
        }
        if (axis + 1 < shape.count || !axis) text_add_char(text, ',');
    }
    text_add_char(text, ')');
}

/* To tell one, the stub would have to wait for it. */
static bool has_count_of_mask(const Typer *t, IrNodes values) {
    for (const Selection *known = t->last_selection; known; known = known->earlier)
        VEC_EACH (value, values)
            if (*value == known->count) return true;
    return false;
}

/* Each `%s` of `format` stands for the next of `shapes`. `brief` is the message where an exception
 * cannot carry so many integers. */
static void raise_about_shapes(Typer *t, IrNode *condition, const char *exception,
                               const char *format, Shapes shapes, const char *brief) {
    Text text = {.arena = t->arena};
    IrNodes values = {0};
    VEC_EACH (shape, shapes) {
        const char *mark = strstr(format, "%s");
        text_add_bytes(&text, format, (size_t)(mark - format));
        add_shape(t, &text, &values, *shape);
        format = mark + 2;
    }
    text_add(&text, format);
    bool fits = values.count <= LIMIT_RAISED_VALUES && !has_count_of_mask(t, values);
    ir_raise_if(&t->b, condition, exception, fits ? text_string(&text) : brief,
                fits ? values : (IrNodes){0});
}

static IrNode *differs(Typer *t, IrNode *x, IrNode *y) {
    return ir_binary(&t->b, IR_NE, x, y);
}

/* Whether `extent` can be neither kept nor repeated to give `wanted`. */
static IrNode *misfits(Typer *t, IrNode *extent, IrNode *wanted) {
    if (ir_same(extent, wanted) || ir_is_integer(extent, 1)) return ir_bool(&t->b, false);
    IrNode *is_other = differs(t, extent, wanted);
    return ir_binary(&t->b, IR_AND, is_other, differs(t, extent, ir_int64(&t->b, 1)));
}

/* Whether `extent` was chosen from `other` and something else by an earlier broadcast. */
static bool was_broadcast_with(const IrNode *extent, const IrNode *other, size_t depth) {
    if (ir_same(extent, other)) return true;
    if (extent->op != IR_SELECT || !depth) return false;
    const IrNode *test = extent->args.items[0];
    return test->op == IR_EQ && test->args.items[0] == extent->args.items[2] &&
           ir_is_integer(test->args.items[1], 1) &&
           (was_broadcast_with(extent->args.items[1], other, depth - 1) ||
            was_broadcast_with(extent->args.items[2], other, depth - 1));
}

static IrNode *common_extent(Typer *t, IrNode *x, IrNode *y) {

    if (ir_is_integer(y, 1) || was_broadcast_with(x, y, DEEPEST_SEARCH)) return x;
    if (ir_is_constant(y) || was_broadcast_with(y, x, DEEPEST_SEARCH)) return y;
    return ir_select(&t->b, ir_binary(&t->b, IR_EQ, x, ir_int64(&t->b, 1)), y, x);
}

IrNode *broadcast_index(Typer *t, IrNode *extent, IrNode *wanted, IrNode *index) {
    IrNode *zero = ir_int64(&t->b, 0);
    if (ir_same(extent, wanted)) return index;
    if (ir_is_constant(extent)) return ir_is_integer(extent, 1) ? zero : index;
    return ir_select(&t->b, ir_binary(&t->b, IR_EQ, extent, wanted), index, zero);
}

bool grew_from(const IrNode *extent, const IrNode *operands) {
    return was_broadcast_with(extent, operands, DEEPEST_SEARCH);
}

IrNode *operand_index(Typer *t, IrNode *extent, const IrNode *operands, IrNode *index) {
    while (!ir_same(extent, operands)) {
        IrNode *earlier = extent->args.items[grew_from(extent->args.items[2], operands) ? 2 : 1];
        index = broadcast_index(t, earlier, extent, index);
        extent = earlier;
    }
    return index;
}

static IrNode *shape_misfits(Typer *t, IrNodes from, IrNodes to) {
    IrNode *any = ir_bool(&t->b, false);
    for (size_t back = 1; back <= from.count; back++) {
        IrNode *wanted = back <= to.count ? to.items[to.count - back] : ir_int64(&t->b, 1);
        any = ir_binary(&t->b, IR_OR, any, misfits(t, from.items[from.count - back], wanted));
    }
    return any;
}

static IrNodes broadcast_or_raise(Typer *t, Shapes shapes, const char *exception,
                                  const char *brief) {
    size_t ndim = 0;
    VEC_EACH (shape, shapes)
        if (shape->count > ndim) ndim = shape->count;
    IrNodes result = {ARENA_ARRAY(t->arena, IrNode *, ndim), ndim, 0};
    VEC_EACH (shape, shapes) {
        for (size_t axis = 0; axis < shape->count; axis++) {
            IrNode **extent = &result.items[ndim - shape->count + axis];
            *extent = *extent ? common_extent(t, *extent, shape->items[axis]) : shape->items[axis];
        }
    }
    Text format = {.arena = t->arena};
    text_addf(&format, "%s with shapes", brief);
    IrNode *any = ir_bool(&t->b, false);
    VEC_EACH (shape, shapes) {
        text_add(&format, " %s");
        any = ir_binary(&t->b, IR_OR, any, shape_misfits(t, *shape, result));
    }
    raise_about_shapes(t, any, exception, text_string(&format), shapes, brief);
    return result;
}

IrNodes broadcast_shapes(Typer *t, Shapes shapes) {
    return broadcast_or_raise(t, shapes, "ValueError", "operands could not be broadcast together");
}

IrNodes broadcast_index_shapes(Typer *t, Shapes shapes) {
    return broadcast_or_raise(t, shapes, "IndexError",
                              "shape mismatch: indexing arrays could not be broadcast together");
}

void require_broadcast(Typer *t, IrNodes from, IrNodes to) {
    raise_about_shapes(t, shape_misfits(t, from, to), "ValueError",
                       "could not broadcast input array from shape %s into shape %s",
                       LIST_OF(Shapes, IrNodes, from, to),
                       "could not broadcast input array into the shape of its destination");
}

bool read_shape(Typer *t, Operand shape, IrNodes *extents) {
    Operands given = is_tuple(shape.type) ? members(t, shape) : (Operands){&shape, 1, 0};
    if (given.count > LIMIT_DIMENSIONS) {
        fail(t, "use fewer axes", "an array has at most %d dimensions", LIMIT_DIMENSIONS);
        return false;
    }
    IrNode *is_negative = ir_bool(&t->b, false);
    VEC_EACH (each, given) {
        IrNode *extent = as_int64(t, *each, "an extent");
        if (!extent) return false;
        if (ir_is_constant(extent) && extent->as.integer < 0) {
            fail(t, "give each axis a length of zero or more",
                 "negative dimensions are not allowed");
            return false;
        }
        VEC_PUSH(t->arena, *extents, extent);
        is_negative = ir_binary(&t->b, IR_OR, is_negative,
                                ir_binary(&t->b, IR_LT, extent, ir_int64(&t->b, 0)));
    }
    ir_raise_if(&t->b, is_negative, "ValueError", "negative dimensions are not allowed",
                (IrNodes){0});
    return true;
}

static bool read_axis(Typer *t, Operand given, size_t ndim, uint64_t *chosen) {
    int64_t axis, count = (int64_t)ndim;
    if (!is_integer(given.type) || !constant_integer(given, &axis)) {
        fail(t, "write the axis as a number, or branch on it and write one in each branch",
             "an axis must be an integer that is known at compile time");
        return false;
    }
    if (axis < -count || axis >= count) {
        fail(t, "check the array's rank in the signature",
             "axis %lld is out of bounds for an array of dimension %zu", (long long)axis, ndim);
        return false;
    }
    uint64_t bit = UINT64_C(1) << (axis < 0 ? axis + count : axis);
    bool is_new = !(*chosen & bit);
    if (!is_new) fail(t, "name each axis once", "axis %lld is repeated", (long long)axis);
    *chosen |= bit;
    return is_new;
}

bool read_axes(Typer *t, Operand axes, size_t ndim, uint64_t *chosen) {
    *chosen = axes.type == type_none ? (UINT64_C(1) << ndim) - 1 : 0;
    if (axes.type == type_none) return true;
    Operands given = is_tuple(axes.type) ? members(t, axes) : (Operands){&axes, 1, 0};
    VEC_EACH (axis, given)
        if (!read_axis(t, *axis, ndim, chosen)) return false;
    return true;
}

void require_same_shape(Typer *t, IrNodes mask, IrNodes covered, size_t first_axis) {
    for (size_t axis = 0; axis < mask.count; axis++)
        ir_raise_if(&t->b, differs(t, mask.items[axis], covered.items[axis]), "IndexError",
                    "boolean index did not match indexed array along axis %d; size of axis is %d "
                    "but size of "
                    "corresponding boolean axis is %d",
                    IR_LIST(ir_int64(&t->b, (int64_t)(first_axis + axis)), covered.items[axis],
                            mask.items[axis]));
}

IrNode *flat_position(Typer *t, IrNodes shape, IrNodes indices) {
    IrNode *position = ir_int64(&t->b, 0);
    for (size_t axis = 0; axis < indices.count; axis++)
        position = ir_binary(&t->b, IR_ADD, ir_binary(&t->b, IR_MUL, position, shape.items[axis]),
                             indices.items[axis]);
    return position;
}
