/* Indexing by arrays of integers, and by masks. */
#include "compiler/ir/atomics.h"
#include "typeinfer/builtins/expressions/nests.h"

/* What picks along one axis. A mask stands for one of these on each of its own. */
typedef struct {
    Operand key; /* an array or an integer */
    size_t axis_of_mask;
    const Selection *selection; /* if it is a mask */
} Index;

/* An array whose leading axes are picked by `indices`, after the other keys have been applied. */
typedef struct {
    View view;
    VEC(Index) indices;
    IrNodes picks; /* the shape that they broadcast to */
    size_t place;  /* of those axes in the result */
    IrNodes shape; /* of the result */
} Picking;

static bool is_index_array(const Type *key) {
    return is_listed(key) || (is_array(key) && key->ndim);
}

static Operands keys_of(Typer *t, Operand key) {
    Operands keys = is_tuple(key.type) && !is_list(key.type) ? members(t, key) : (Operands){0};
    if (!keys.count) VEC_PUSH(t->arena, keys, key);
    VEC_EACH (each, keys) *each = listed_array(t, *each);
    return keys;
}

bool has_array_index(Operand key) {
    if (!is_tuple(key.type) || is_list(key.type)) return is_index_array(key.type);
    VEC_EACH (part, key.type->members)
        if (is_index_array(*part)) return true;
    return false;
}

static bool is_mask(const Type *key) {
    return is_array(key) && key->ndim && is_bool(key->element);
}

static bool takes_an_axis(const Type *key) {
    return key != type_none && key != type_ellipsis;
}

static bool is_basic(const Type *key) {
    return !takes_an_axis(key) || is_bundle(key, "slice");
}

static size_t axes_taken(const Type *key) {
    return is_mask(key) ? key->ndim : takes_an_axis(key);
}

/* Applies the basic keys, and gives a bit for each axis of the result that another key picks. */
static uint64_t apply_basic_keys(Typer *t, Picking *p, Operand array, Operands keys) {
    Operand whole = apply(t, "builtins.slice", OPERANDS(constant_operand(type_none)));
    size_t used = 0, axis = 0;
    VEC_EACH (key, keys) used += axes_taken(key->type);
    uint64_t picked = 0;
    Operands basic = {0};
    VEC_EACH (key, keys) {
        if (is_basic(key->type)) {
            VEC_PUSH(t->arena, basic, *key);
            axis += key->type == type_ellipsis ? array.type->ndim - used : 1;
            continue;
        }
        for (size_t own = 0; own < axes_taken(key->type); own++, axis++) {
            VEC_PUSH(t->arena, basic, whole);
            VEC_PUSH(t->arena, p->indices, (Index){*key, own, NULL});
            if (axis < LIMIT_DIMENSIONS) picked |= UINT64_C(1) << axis;
        }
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

static size_t nth_picked_axis(uint64_t picked, size_t n) {
    while (n--) picked &= picked - 1;
    return (size_t)__builtin_ctzll(picked);
}

static bool read_indices(Typer *t, Picking *p, uint64_t picked) {
    Shapes shapes = {0};
    for (size_t axis = 0; axis < p->indices.count; axis++) {
        Index *index = &p->indices.items[axis];
        const Type *key = index->key.type, *type = is_array(key) ? key->element : key;
        if (is_mask(key) && index->axis_of_mask) {
            index->selection = index[-1].selection;
        } else if (is_mask(key)) {
            require_same_shape(t, view_of(index->key).shape, ir_slice(p->view.shape, axis),
                               nth_picked_axis(picked, axis));
            index->selection = select_by(t, index->key);
            VEC_PUSH(t->arena, shapes,
                     ir_concatenate(t->arena, IR_LIST(index->selection->count), (IrNodes){0}));
        } else if (!is_integer(value_type_of(type))) {
            fail(t, "convert it with `.astype(np.int64)`", "indices must be integers, not `%s`",
                 name_of(t, type));
            return false;
        } else if (is_array(key)) {
            VEC_PUSH(t->arena, shapes, view_of(index->key).shape);
        }
    }
    p->picks = broadcast_index_shapes(t, shapes);
    return true;
}

/* What the index arrays hold at `at`, counted from the start of their axes. */
static IrNodes picked_indices(Typer *t, const Picking *p, IrNodes at) {
    IrNodes indices = {0};
    VEC_EACH (index, p->indices) {
        if (!index->selection) {
            VEC_PUSH(t->arena, indices,
                     wrapped_index(t, broadcast_element(t, index->key, p->picks, at),
                                   p->view.shape.items[indices.count]));
        } else if (!index->axis_of_mask) {
            IrNode *n =
                broadcast_index(t, index->selection->count, VEC_LAST(p->picks), VEC_LAST(at));
            indices = ir_concatenate(t->arena, indices,
                                     unravelled(t, view_of(index->key).shape,
                                                selected_position(t, index->selection, n)));
        }
    }
    return indices;
}

/* Whether a mask alone says what is picked, so that nothing is picked twice. */
static bool follows_mask(const Picking *p) {
    VEC_EACH (index, p->indices)
        if (index->selection && p->picks.count == 1 && p->picks.items[0] == index->selection->count)
            return true;
    return false;
}

/* All are checked first, so that the picking itself can be fused, and a store is whole or absent.
 */
static void check_indices(Typer *t, const Picking *p, uint64_t picked) {
    for (size_t axis = 0; axis < p->indices.count; axis++) {
        Operand index = p->indices.items[axis].key;
        if (is_mask(index.type)) continue;
        IrNodes shape = is_array(index.type) && index.type->ndim ? p->picks : (IrNodes){0};
        IrOpenParallel map = ir_begin_map(&t->b, shape);
        check_index(t, broadcast_element(t, index, shape, map.indices), p->view.shape.items[axis],
                    nth_picked_axis(picked, axis));
        ir_end_map(&t->b, map);
    }
}

/* False after reporting. */
static bool plan_picking(Typer *t, Picking *p, Operand array, Operands keys) {
    if (has_error(keys)) return false;
    uint64_t picked = apply_basic_keys(t, p, array, keys);
    if (!p->view.element) return false;
    p->view = picked_axes_first(t, p->view, picked);
    if (!read_indices(t, p, picked)) return false;
    p->place = place_of_picks(keys, picked);
    IrNodes rest = ir_slice(p->view.shape, p->indices.count);
    for (size_t axis = 0; axis <= rest.count; axis++) {
        VEC_EACH (extent, p->picks)
            if (axis == p->place) VEC_PUSH(t->arena, p->shape, *extent);
        if (axis < rest.count) VEC_PUSH(t->arena, p->shape, rest.items[axis]);
    }
    if (checks_indices(t)) check_indices(t, p, picked);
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

static void require_fit(Typer *t, const Picking *p, IrNodes given) {
    if (follows_mask(p) && p->shape.count == 1 && given.count == 1 &&
        given.items[0] != p->shape.items[0])
        ir_raise_if(
            &t->b,
            ir_binary(&t->b, IR_AND, ir_binary(&t->b, IR_NE, given.items[0], p->shape.items[0]),
                      ir_binary(&t->b, IR_NE, given.items[0], ir_int64(&t->b, 1))),
            "ValueError",
            "NumPy boolean array indexing assignment cannot assign %d input values to the %d "
            "output values where the mask is true",
            IR_LIST(given.items[0], p->shape.items[0]));
    require_broadcast(t, given, p->shape);
}

static Operand scatter(Typer *t, const Picking *p, Operand value) {
    bool differs = is_array(value.type), is_one_thread = !spreads_arrays(t) && !follows_mask(p);
    if (differs) require_fit(t, p, view_of(value).shape);
    View last = differs && !is_one_thread && !follows_mask(p) ? last_picks(t, p) : (View){0};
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

Operand load_picked(Typer *t, const Call *call) {
    Picking p = {0};
    if (!plan_picking(t, &p, call->args.items[0], keys_of(t, call->args.items[1])))
        return error_operand();
    Operand picked = tabulate(t, p.shape, picked_element, &p);
    if (is_array(picked.type)) picked.leaves[0]->as.place.owner->proved |= HINT_PICKED;
    return picked;
}

/* The only key that is neither basic nor an integer, if it is a mask. */
static const Operand *lone_mask(Operands keys) {
    const Operand *found = NULL;
    VEC_EACH (key, keys) {
        if (!is_index_array(key->type)) continue;
        if (found || !is_mask(key->type)) return NULL;
        found = key;
    }
    return found;
}

/* `a[before..., mask, after...] = x` needs no count. */
static Operand fill_through(Typer *t, Operand array, Operands keys, const Operand *mask,
                            Operand x) {
    Operand whole = apply(t, "builtins.slice", OPERANDS(constant_operand(type_none)));
    Operands widened = {0};
    VEC_EACH (key, keys)
        for (size_t n = key == mask ? mask->type->ndim : 1; n; n--)
            VEC_PUSH(t->arena, widened, key == mask ? whole : *key);
    View view = index_view(t, array, tuple_of(t, widened));
    size_t spanned = view.shape.count, first = 0;
    VEC_EACH (key, widened) spanned -= key->type == type_none || is_bundle(key->type, "slice");
    for (const Operand *key = keys.items; key != mask; key++)
        first += key->type == type_ellipsis ? spanned : is_basic(key->type);
    return view.element ? fill_masked(t, view, *mask, first, x) : error_operand();
}

Operand store_picked(Typer *t, const Call *call) {
    Operand array = call->args.items[0];
    Operands keys = keys_of(t, call->args.items[1]);
    if (!require_writable(t, view_of(array))) return error_operand();
    Operand value = safe_from(t, view_of(array), listed_values(t, call->args.items[2]));
    if (is_error(value.type)) return value;
    if (lone_mask(keys) && !is_array(value.type))
        return fill_through(t, array, keys, lone_mask(keys), value);
    Picking p = {0};
    if (!plan_picking(t, &p, array, keys)) return error_operand();
    VEC_EACH (index, p.indices)
        if (is_array(index->key.type) && !index->selection &&
            index->key.type->element == array.type->element)
            index->key = safe_from(t, p.view, index->key);
    return scatter(t, &p, value);
}
