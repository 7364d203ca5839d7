/* Indexing by arrays of integers, and storing through masks. */
#include "compiler/ir/atomics.h"
#include "typeinfer/builtins/expressions/nests.h"

/* An array whose leading axes are picked by `indices`, after the other keys have been applied. */
typedef struct {
    View view;
    Operands indices; /* arrays or integers */
    IrNodes picks;    /* the shape that they broadcast to */
    size_t place;     /* of those axes in the result */
    IrNodes shape;    /* of the result */
} Picking;

static bool is_index_array(const Type *key) {
    return is_tuple(key) || (is_array(key) && key->ndim);
}

static Operands keys_of(Typer *t, const Operand *key) {
    return is_tuple(key->type) && !is_list(key->type) ? members(t, *key)
                                                      : (Operands){(Operand *)key, 1, 0};
}

bool has_array_index(Operand key) {
    if (!is_tuple(key.type) || is_list(key.type)) return is_index_array(key.type);
    VEC_EACH (part, key.type->members)
        if (is_index_array(*part)) return true;
    return false;
}

static bool is_mask(const Type *key) {
    return is_array(key) && is_bool(key->element);
}

static Operand refuse_mask(Typer *t) {
    return fail(t,
                "keep the shape with `np.where(mask, a, 0)`, and count with `mask.sum()`; "
                "`a[mask] = SCALAR` and `a[mask] *= SCALAR` work too",
                "the shape of what a boolean mask picks depends on the data");
}

static bool takes_an_axis(const Type *key) {
    return key != type_none && key != type_ellipsis;
}

static bool is_basic(const Type *key) {
    return !takes_an_axis(key) || is_bundle(key, "slice");
}

/* Applies the basic keys, and gives a bit for each axis of the result that another key picks. */
static uint64_t apply_basic_keys(Typer *t, Picking *p, Operand array, Operands keys) {
    Operand whole = apply(t, "builtins.slice", OPERANDS(constant_operand(type_none)));
    size_t used = 0, axis = 0;
    VEC_EACH (key, keys) used += takes_an_axis(key->type);
    uint64_t picked = 0;
    Operands basic = {0};
    VEC_EACH (key, keys) {
        VEC_PUSH(t->arena, basic, is_basic(key->type) ? *key : whole);
        if (!is_basic(key->type)) VEC_PUSH(t->arena, p->indices, listed_array(t, *key));
        if (!is_basic(key->type) && axis < LIMIT_DIMENSIONS) picked |= UINT64_C(1) << axis;
        axis += key->type == type_ellipsis ? array.type->ndim - used : 1;
    }
    p->view = index_view(t, array, tuple_of(t, basic));
    return picked;
}

/* As in NumPy, the picked axes keep their place only if their keys stand side by side. */
static size_t place_of_picks(Operands keys, uint64_t picked) {
    size_t runs = 0;
    for (size_t i = 0; i < keys.count; i++)
        runs += !is_basic(keys.items[i].type) && (!i || is_basic(keys.items[i - 1].type));
    return runs == 1 ? (size_t)__builtin_ctzll(picked) : 0;
}

static View picked_axes_first(Typer *t, View view, uint64_t picked) {
    View result = {view.element, LAYOUT_ANY, view.readonly, view.address, {0}, {0}};
    for (int wanted = 1; wanted >= 0; wanted--) {
        for (size_t axis = 0; axis < view.shape.count; axis++) {
            if ((int)(picked >> axis & 1) != wanted) continue;
            VEC_PUSH(t->arena, result.shape, view.shape.items[axis]);
            VEC_PUSH(t->arena, result.strides, view.strides.items[axis]);
        }
    }
    return result;
}

static bool read_indices(Typer *t, Picking *p) {
    Shapes shapes = {0};
    VEC_EACH (index, p->indices) {
        const Type *type = is_array(index->type) ? index->type->element : index->type;
        if (is_mask(index->type))
            refuse_mask(t);
        else if (!is_integer(value_type_of(type)))
            fail(t, "convert it with `.astype(np.int64)`", "indices must be integers, not `%s`",
                 name_of(t, type));
        if (!is_integer(value_type_of(type))) return false;
        if (is_array(index->type)) VEC_PUSH(t->arena, shapes, view_of(*index).shape);
    }
    p->picks = broadcast_shapes(t, shapes);
    return true;
}

/* What the index arrays hold at `at`, counted from the start of their axes. */
static IrNodes picked_indices(Typer *t, const Picking *p, IrNodes at) {
    IrNodes indices = {0};
    for (size_t axis = 0; axis < p->indices.count; axis++)
        VEC_PUSH(t->arena, indices,
                 wrapped_index(t, broadcast_element(t, p->indices.items[axis], p->picks, at),
                               p->view.shape.items[axis]));
    return indices;
}

/* All are checked first, so that the picking itself can be fused, and a store is whole or absent.
 */
static void check_indices(Typer *t, const Picking *p) {
    for (size_t axis = 0; axis < p->indices.count; axis++) {
        Operand index = p->indices.items[axis];
        IrNodes shape = is_array(index.type) && index.type->ndim ? p->picks : (IrNodes){0};
        IrOpenParallel map = ir_begin_map(&t->b, shape);
        check_index(t, broadcast_element(t, index, shape, map.indices), p->view.shape.items[axis],
                    p->place + axis);
        ir_end_map(&t->b, map);
    }
}

/* False after reporting. */
static bool plan_picking(Typer *t, Picking *p, Operand array, Operands keys) {
    uint64_t picked = apply_basic_keys(t, p, array, keys);
    if (!p->view.element || has_error(p->indices) || !read_indices(t, p)) return false;
    p->view = picked_axes_first(t, p->view, picked);
    p->place = place_of_picks(keys, picked);
    IrNodes rest = ir_slice(p->view.shape, p->indices.count);
    for (size_t axis = 0; axis <= rest.count; axis++) {
        VEC_EACH (extent, p->picks)
            if (axis == p->place) VEC_PUSH(t->arena, p->shape, *extent);
        if (axis < rest.count) VEC_PUSH(t->arena, p->shape, rest.items[axis]);
    }
    if (checks_indices(t)) check_indices(t, p);
    return true;
}

static IrNodes among_picks(const Picking *p, IrNodes indices) {
    return (IrNodes){indices.items + p->place, p->picks.count, 0};
}

static IrNode *picked_address(Typer *t, const Picking *p, IrNodes at) {
    IrNodes indices = picked_indices(t, p, among_picks(p, at));
    for (size_t axis = 0; axis < at.count; axis++)
        if (axis < p->place || axis >= p->place + p->picks.count)
            VEC_PUSH(t->arena, indices, at.items[axis]);
    return address_at(t, p->view, indices);
}

static Operand picked_element(Typer *t, const void *context, IrNodes at) {
    const Picking *p = context;
    return load_value(t, p->view.element, picked_address(t, p, at));
}

static Operand nobody(Typer *t, const void *context, IrNodes at) {
    (void)context;
    (void)at;
    return scalar(t, ir_int64(&t->b, -1));
}

/* Where an index is repeated, NumPy keeps the last value. This finds which pick that is. */
static View last_picks(Typer *t, const Picking *p) {
    View last =
        view_of(tabulate(t, (IrNodes){p->view.shape.items, p->indices.count, 0}, nobody, p));
    IrOpenParallel map =
        ir_begin_parallel(&t->b, (IrParallel){.kind = PARALLEL_SCATTER}, p->picks, (IrNodes){0});
    IrNode *address = address_at(t, last, picked_indices(t, p, map.indices));
    IrNode *position = flat_position(t, p->picks, map.indices);
    ir_atomic(&t->b, ATOMIC_MAX, address, position);
    ir_end_map(&t->b, map);
    return last;
}

static IrNode *is_last_pick(Typer *t, const Picking *p, View last, IrNodes at) {
    Operand winner = load_value(t, type_int64, address_at(t, last, picked_indices(t, p, at)));
    return ir_binary(&t->b, IR_EQ, winner.leaves[0], flat_position(t, p->picks, at));
}

static Operand scatter(Typer *t, const Picking *p, Operand value) {
    bool differs = is_array(value.type), is_one_thread = !spreads_arrays(t);
    if (differs) require_broadcast(t, view_of(value).shape, p->shape);
    View last = differs && !is_one_thread ? last_picks(t, p) : (View){0};
    IrOpenParallel map = ir_begin_parallel(&t->b, (IrParallel){PARALLEL_MAP, is_one_thread, NULL},
                                           p->shape, (IrNodes){0});
    IrOpenIf wins =
        ir_begin_if(&t->b, last.element ? is_last_pick(t, p, last, among_picks(p, map.indices))
                                        : ir_bool(&t->b, true));
    Operand element = broadcast_element(t, value, p->shape, map.indices);
    Operand done = store_value(t, p->view.element, picked_address(t, p, map.indices), element);
    ir_end_if(&t->b, wins);
    ir_end_map(&t->b, map);
    return done;
}

/* `a[before..., mask, after...]`, with the mask's axes left whole. They start at `first`. */
typedef struct {
    View view;
    Operand mask;
    size_t first;
} Masked;

static size_t place_of_mask(Operands keys) {
    size_t at = 0;
    while (at < keys.count && !is_mask(keys.items[at].type)) at++;
    return at;
}

/* False after reporting. */
static bool plan_masking(Typer *t, Masked *m, Operand array, Operands keys) {
    size_t at = place_of_mask(keys);
    Operand whole = apply(t, "builtins.slice", OPERANDS(constant_operand(type_none)));
    Operands widened = {0};
    m->mask = keys.items[at];
    for (size_t i = 0; i < keys.count; i++) {
        if (i != at && is_index_array(keys.items[i].type)) return !is_error(refuse_mask(t).type);
        for (size_t n = i == at ? m->mask.type->ndim : 1; n; n--)
            VEC_PUSH(t->arena, widened, i == at ? whole : keys.items[i]);
    }
    m->view = index_view(t, array, tuple_of(t, widened));
    size_t spanned = m->view.shape.count;
    VEC_EACH (key, widened) spanned -= key->type == type_none || is_bundle(key->type, "slice");
    for (size_t i = 0; i < at; i++)
        m->first += keys.items[i].type == type_ellipsis ? spanned : is_basic(keys.items[i].type);
    return m->view.element != NULL;
}

/* `value` is a scalar, or has an element for each one that the mask could pick. */
static Operand fill_masked(Typer *t, Operand array, Operands keys, Operand value) {
    Masked m = {0};
    if (!plan_masking(t, &m, array, keys)) return error_operand();
    IrNodes covered = {m.view.shape.items + m.first, m.mask.type->ndim, 0};
    require_same_shape(t, view_of(m.mask).shape, covered);
    View mask = view_of(safe_from(t, m.view, m.mask));
    IrOpenParallel map = ir_begin_map(&t->b, m.view.shape);
    IrNodes indices = {map.indices.items + m.first, covered.count, 0};
    IrOpenIf is_set =
        ir_begin_if(&t->b, load_value(t, type_boolean, address_at(t, mask, indices)).leaves[0]);
    Operand element = broadcast_element(t, value, m.view.shape, map.indices);
    Operand done = store_value(t, m.view.element, address_at(t, m.view, map.indices), element);
    ir_end_if(&t->b, is_set);
    ir_end_map(&t->b, map);
    return done;
}

typedef struct {
    IrNodes sources;
    const IrNode *operation;
} UpdateSearch;

/* Only in `a[key] += x` do a read and a store share their untyped array and key. */
static void note_update(void *context, IrNode *node) {
    UpdateSearch *s = context;
    if (node->op != IR_PY_OPERATOR || !updates_in_place(node->as.py.name, node->as.py.detail))
        return;
    const IrNode *read = node->args.items[0];
    if (read->op == IR_PY_OPERATOR && string_equal(read->as.py.name, "operator.getitem") &&
        read->args.items[0] == s->sources.items[0] && read->args.items[1] == s->sources.items[1])
        s->operation = node;
}

/* The `+=` or the like, if this call is its read or its store. */
static const IrNode *update_around(Typer *t, const Call *call) {
    UpdateSearch search = {call->sources, NULL};
    if (call->sources.count >= 2) ir_walk(t->function->body->body, note_update, &search);
    return search.operation;
}

/* `a[mask] *= 2` updates a copy of all the elements, and stores those that the mask picks. */
Operand load_picked(Typer *t, const Call *call) {
    Operand array = call->args.items[0];
    Operands keys = keys_of(t, &call->args.items[1]);
    Masked m = {0};
    Picking p = {0};
    if (place_of_mask(keys) < keys.count && update_around(t, call))
        return plan_masking(t, &m, array, keys)
                   ? copy_as(t, view_operand(t, m.view), value_type_of(m.view.element))
                   : error_operand();
    return plan_picking(t, &p, array, keys) ? tabulate(t, p.shape, picked_element, &p)
                                            : error_operand();
}

static Operand store_masked(Typer *t, const Call *call, Operands keys, Operand value) {
    const IrNode *update = update_around(t, call);
    const Type *given = update ? t->values[update->args.items[1]->id].type : value.type;
    return is_tuple(given) || (is_array(given) && given->ndim)
               ? refuse_mask(t)
               : fill_masked(t, call->args.items[0], keys, value);
}

Operand store_picked(Typer *t, const Call *call) {
    Operand array = call->args.items[0], key = call->args.items[1], value = call->args.items[2];
    Operands keys = keys_of(t, &key);
    if (!require_writable(t, view_of(array))) return error_operand();
    value = safe_from(t, view_of(array), listed_array(t, value));
    if (is_error(value.type)) return value;
    if (place_of_mask(keys) < keys.count) return store_masked(t, call, keys, value);
    Picking p = {0};
    if (!plan_picking(t, &p, array, keys)) return error_operand();
    VEC_EACH (index, p.indices)
        if (is_array(index->type) && index->type->element == array.type->element)
            *index = safe_from(t, p.view, *index);
    return scatter(t, &p, value);
}
