/* A *selection* is the elements that a mask picks. The typer counts them, and makes arrays of that
 * many elements from their places. Where those arrays are only used element for element, nothing
 * need be moved: each operation over the count is *predicated*, and goes over the whole mask
 * instead.
 *
 *     map j < count: t[j] = x[selected(mask, j)]        map i < n: t[i] = mask[i] ? x[i] : 0
 *     reduce j < count: t[j]                      ->    reduce i < n: mask[i] ? t[i] : identity
 *
 * That fuses like any other code, and the stub need not wait for the count. Any other selection is
 * *compacted*: a scan lists the places. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/index.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/arrays/reductions.h"
#include "compiler/passes/arrays/sort.h"
#include "compiler/passes/passes.h"

typedef struct {
    const IrNode *mask; /* its allocation */
    const IrNode *count;
    bool is_compacted;
    Map sources;    /* the other extents of the arrays that are picked from */
    IrNode *places; /* in the copy, if it is compacted */
} Selection;

typedef struct {
    Arena *arena;
    Map selections; /* by count */
    IrNodes around; /* the loops and parallel operations at this place */
} Survey;

/* The selection whose count is one of these extents, and which that is. Two would cost n * n. */
static Selection *counted_by(const Survey *s, IrNodes extents, size_t *axis) {
    Selection *found = NULL;
    for (size_t i = 0; i < extents.count; i++) {
        Selection *own = map_get(&s->selections, extents.items[i]);
        if (own && found) own->is_compacted = found->is_compacted = true;
        if (!own) continue;
        found = own;
        *axis = i;
    }
    return found;
}

static Selection *selection_of_index(const Survey *s, const IrNode *value) {
    const IrNode *op = value->op == IR_PARAMETER ? value->as.place.owner : NULL;
    return op && op->op == IR_PARALLEL
               ? map_get(&s->selections, op->args.items[value->as.place.index])
               : NULL;
}

/* Of an allocation's address or one of its strides, or an address in it. */
static Selection *selection_of_array(const Survey *s, const IrNode *value, size_t *axis) {
    const IrNode *root = value->type == type_address ? root_of(value) : value;
    const IrNode *owner = root->op == IR_RESULT ? root->as.place.owner : NULL;
    return owner && owner->op == IR_ALLOCATE ? counted_by(s, owner->args, axis) : NULL;
}

static void note_selection(void *context, IrNode *node) {
    Survey *s = context;
    if (!is_marker(node, &selected_marker) || map_get(&s->selections, node->args.items[1])) return;
    Selection selection = {allocation_of(node->args.items[0]), node->args.items[1], .places = NULL};
    map_put(s->arena, &s->selections, selection.count,
            arena_copy(s->arena, &selection, sizeof selection));
}

/* Whether it has, along the counted axis, just the index of an operation over the count. */
static bool is_element_for_element(const Survey *s, const Selection *selection, IrNode *address,
                                   size_t axis) {
    Place place = locate(s->arena, address);
    const IrNode *stride = allocation_of(place.root)->results.items[1 + axis];
    size_t matches = 0;
    VEC_EACH (term, place.terms) {
        bool is_counted = selection_of_index(s, term->index) == selection;
        if (is_counted != (term->stride == stride)) return false;
        matches += is_counted;
    }
    return matches == 1;
}

static void check_operand(const Survey *s, const IrNode *node, size_t place) {
    IrNode *operand = node->args.items[place];
    size_t axis;
    Selection *indexed = selection_of_index(s, operand),
              *array = selection_of_array(s, operand, &axis);
    bool is_element = node->op == IR_ELEMENT;
    if (indexed)
        indexed->is_compacted |= is_element ? selection_of_array(s, node, &axis) != indexed
                                            : !is_marker(node, &selected_marker) ||
                                                  node->args.items[1] != indexed->count;
    if (!array) return;
    if (is_element)
        array->is_compacted |= selection_of_array(s, node, &axis) != array;
    else
        array->is_compacted |= (node->op != IR_LOAD && node->op != IR_STORE) || place ||
                               !is_element_for_element(s, array, operand, axis);
}

/* A mask may pick very few, so nothing is predicated that repeats, or that is wider than its
 * source.
 */
static void check_operation(const Survey *s, const IrNode *op) {
    size_t axis;
    Selection *selection = counted_by(s, ir_extents(op), &axis);
    if (!selection) return;
    selection->is_compacted |= op->as.parallel.is_ordered || ir_is_parallel(op, PARALLEL_SCAN);
    VEC_EACH (outer, s->around) {
        if ((*outer)->op != IR_PARALLEL)
            selection->is_compacted |= ir_precedes(selection->count, *outer);
        else if (counted_by(s, ir_extents(*outer), &axis))
            selection->is_compacted = true;
    }
}

static void check_allocation(const Survey *s, const IrNode *allocation) {
    size_t axis;
    Selection *selection = counted_by(s, allocation->args, &axis);
    if (!selection) return;
    bool is_source = allocation->proved & HINT_PICKED;
    VEC_EACH (extent, allocation->args) {
        if (is_source) map_put(s->arena, &selection->sources, *extent, *extent);
        selection->is_compacted |= *extent != selection->count && !ir_is_constant(*extent) &&
                                   !map_get(&selection->sources, *extent);
    }
}

static void check_block(Survey *s, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        for (size_t place = 0; place < node->args.count; place++) check_operand(s, node, place);
        if (is_marker(node, &selected_marker)) {
            Selection *selection = map_get(&s->selections, node->args.items[1]);
            selection->is_compacted |= selection_of_index(s, node->args.items[2]) != selection;
        }
        if (node->op == IR_PARALLEL) check_operation(s, node);
        if (node->op == IR_ALLOCATE) check_allocation(s, node);
        if (ir_repeats(node)) VEC_PUSH(s->arena, s->around, node);
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            check_block(s, node->blocks[side]);
        s->around.count -= ir_repeats(node);
    }
}

static IrNode *load_mask(IrRewriter *rw, const Selection *selection, IrNode *index) {
    IrNodes made = rewritten_list(rw, selection->mask->results);
    return ir_load(&rw->b, type_boolean,
                   ir_element(&rw->b, made.items[0], 1, IR_LIST(index, made.items[1])), 1);
}

static IrNode *list_places(IrRewriter *rw, const Selection *selection) {
    IrBuilder *b = &rw->b;
    IrNode *places = allocate_list(b, type_int64, rewritten(rw, selection->count));
    IrNodes zero = IR_LIST(ir_int64(b, 0));
    IrParallel how = {PARALLEL_SCAN, false,
                      make_combiner(b->arena, &(Reduction){.op = IR_ADD}, zero, b->span)};
    IrOpenParallel scan =
        ir_begin_parallel(b, how, rewritten_list(rw, selection->mask->args), zero);
    IrNode *index = scan.indices.items[0], *is_set = load_mask(rw, selection, index);
    IrNode *so_far = ir_prefix(b, IR_LIST(ir_cast(b, type_int64, is_set))).items[0];
    IrOpenIf picked = ir_begin_if(b, is_set);
    store_in_list(b, places, ir_binary(b, IR_SUB, so_far, ir_int64(b, 1)), index);
    ir_end_if(b, picked);
    ir_end_parallel(b, scan, (IrNodes){0});
    return places;
}

/* Its stores at the top of a map, if all it writes is arrays of the selection. Those stay outside
 * the guard, where fusion finds them. */
static IrNodes own_stores(const Survey *s, const IrNode *op) {
    IrNodes stores = {0};
    size_t axis;
    VEC_EACH (node, ir_parallel_body(op)) {
        if (!(ir_block_effects(IR_BLOCK_OF(*node)) & EFFECT_WRITES)) continue;
        if ((*node)->op != IR_STORE || !selection_of_array(s, (*node)->args.items[0], &axis))
            return (IrNodes){0};
        VEC_PUSH(s->arena, stores, *node);
    }
    return stores;
}

static void copy_producer(IrRewriter *rw, const IrNode *op, IrNode *is_set, IrNodes stores) {
    IrBuilder *b = &rw->b;
    IrNodes rest = {0}, values = {0}, zeros = {0};
    VEC_EACH (node, ir_parallel_body(op))
        if ((*node)->op != IR_STORE) VEC_PUSH(b->arena, rest, *node);
    VEC_EACH (store, stores) {
        VEC_PUSH(b->arena, values, (*store)->args.items[1]);
        VEC_PUSH(b->arena, zeros, ir_zero(b, VEC_LAST(values)->type));
    }
    bool is_harmless = !ir_block_effects(&(IrBlock){.nodes = rest});
    IrOpenIf guard = ir_begin_if(b, is_harmless ? ir_bool(b, true) : is_set);
    rewrite_nodes(rw, rest);
    ir_else_with(b, guard, ir_is_terminated(b->block) ? zeros : rewritten_list(rw, values));
    values = ir_end_if_with(b, guard, zeros);
    for (size_t i = 0; i < stores.count; i++) {
        IrNode *address = stores.items[i]->args.items[0];
        rewrite_nodes(rw, slice_of(b->arena, op, IR_LIST(address)));
        ir_emit_like(b, stores.items[i], IR_LIST(rewritten(rw, address), values.items[i]));
    }
}

static IrNodes whole_extents(IrRewriter *rw, const Selection *selection, IrNodes extents,
                             size_t axis) {
    extents = rewritten_list(rw, extents);
    extents.items[axis] = rewritten(rw, selection->mask->args.items[0]);
    return extents;
}

static void predicate(IrRewriter *rw, const IrNode *op, const Selection *selection, size_t axis) {
    IrBuilder *b = &rw->b;
    IrNodes identities = rewritten_list(rw, ir_identities(op)), contribution = {0};
    IrOpenParallel copy = ir_begin_parallel(
        b, op->as.parallel, whole_extents(rw, selection, ir_extents(op), axis), identities);
    IrNode *is_set = load_mask(rw, selection, copy.indices.items[axis]);
    IrNodes stores = identities.count ? (IrNodes){0} : own_stores(rw->context, op);
    if (stores.count) {
        rewrite_set_list(rw, ir_indices(op), copy.indices);
        copy_producer(rw, op, is_set, stores);
    } else {
        IrOpenIf guard = ir_begin_if(b, is_set);
        contribution = rewrite_point(rw, op, copy.indices);
        ir_else_with(b, guard, ir_is_terminated(b->block) ? identities : contribution);
        contribution = ir_end_if_with(b, guard, identities);
    }
    rewrite_set_list(rw, op->results, ir_end_parallel(b, copy, contribution));
}

static bool settle_node(IrRewriter *rw, const IrNode *node) {
    const Survey *s = rw->context;
    Selection *selection = map_get(&s->selections, node);
    size_t axis;
    if (selection && selection->is_compacted) {
        rewrite_copy(rw, node);
        selection->places = list_places(rw, selection);
        return true;
    }
    if (is_marker(node, &selected_marker)) {
        selection = map_get(&s->selections, node->args.items[1]);
        IrNode *index = rewritten(rw, node->args.items[2]);
        if (selection->is_compacted)
            index = ir_assume(&rw->b, load_from_list(&rw->b, type_int64, selection->places, index),
                              0, INT64_MAX >> 2);
        rewrite_set(rw, node, index);
        return true;
    }
    if (node->op != IR_PARALLEL && node->op != IR_ALLOCATE) return false;
    selection = counted_by(s, node->op == IR_PARALLEL ? ir_extents(node) : node->args, &axis);
    if (!selection || selection->is_compacted) return false;
    if (node->op == IR_PARALLEL)
        predicate(rw, node, selection, axis);
    else
        rewrite_set_list(
            rw, node->results,
            ir_allocate(&rw->b, node->as.element, whole_extents(rw, selection, node->args, axis)));
    return true;
}

IrFunc *settle_selections(Arena *arena, IrFunc *fn) {
    Survey s = {.arena = arena};
    ir_walk(fn->body, note_selection, &s);
    if (!s.selections.entries.count) return fn;
    check_block(&s, fn->body);
    return simplify(arena, rewrite_function(arena, fn, settle_node, &s));
}
