/* Types branches and loops. A loop is typed again until the types that it carries stop growing;
 * each attempt but the last is thrown away, with its messages. */
#include "compiler/ir/rewrite.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/live_views.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/captures.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/host/host.h"

Checkpoint checkpoint(const Typer *t) {
    return (Checkpoint){t->b.block->nodes.count, t->edges.count, t->diags->list.count,
                        t->locals.count};
}

void roll_back(Typer *t, Checkpoint to) {
    t->b.block->nodes.count = to.nodes;
    t->edges.count = to.edges;
    t->diags->list.count = to.diags;
    t->locals.count = to.locals;
}

static const Type *without_literals(Typer *t, const Type *type) {
    return type_keeping_marks(t->c, type, ~(unsigned)MARK_LITERAL);
}

static void add_leaves(Typer *t, IrNodes *leaves, Operand value) {
    VEC_EACH (leaf, leaves_of(value)) VEC_PUSH(t->arena, *leaves, *leaf);
}

static Operands split_leaves(Typer *t, IrNodes leaves, Types types) {
    Operands values = {0};
    VEC_EACH (type, types) {
        VEC_PUSH(t->arena, values, (Operand){*type, leaves.items});
        leaves = ir_slice(leaves, (*type)->leaves.count);
    }
    return values;
}

/* Turns the edges to `target` into jumps to `typed`, and forgets them. Returns the constants that
 * they agree on. */
static IrNodes finish_edges(Typer *t, const IrNode *target, size_t first_edge, IrNode *typed,
                            Types types) {
    IrBuilder outer = t->b;
    IrNodes agreed = {0};
    size_t kept = first_edge;
    for (size_t i = first_edge; i < t->edges.count; i++) {
        Edge edge = t->edges.items[i];
        if (edge.target != target) {
            t->edges.items[kept++] = edge;
            continue;
        }
        reopen_edge(t, &edge);
        IrNodes leaves = {0};
        for (size_t index = 0; index < types.count; index++) {
            Operand value = edge_value(t, &edge, index, types.items[index]);
            if (is_error(value.type)) value = zero_operand(t, types.items[index]);
            add_leaves(t, &leaves, value);
        }
        agree_on_constants(t, &edge, leaves, &agreed);
        ir_jump(&t->b, typed, leaves);
    }
    t->edges.count = kept;
    t->b = outer;
    return agreed;
}

static void type_inside(Typer *t, IrBlock *typed, const IrBlock *untyped) {
    IrBuilder outer = t->b;
    t->b.block = typed;
    type_block(t, untyped);
    t->b = outer;
}

static void add_results(Typer *t, IrNode *typed, Types types) {
    VEC_EACH (type, types)
        VEC_EACH (leaf, (*type)->leaves) ir_add_result(&t->b, typed, *leaf);
}

/* `values` as operands of those types, which stay literals only if they are still constants. */
static Operands joined_operands(Typer *t, IrNodes values, Types types) {
    Operands joined = split_leaves(t, values, types);
    VEC_EACH (value, joined) {
        bool is_constant = true;
        VEC_EACH (leaf, leaves_of(*value)) is_constant &= ir_is_constant(*leaf);
        if (!is_constant) value->type = without_literals(t, value->type);
    }
    return joined;
}

/* Joins the `count` values of the edges to `target` into the results of an `if` or `scope`. */
static Operands close_join(Typer *t, const IrNode *target, size_t first_edge, IrNode *typed,
                           size_t count) {
    Types types = {0};
    while (types.count < count)
        VEC_PUSH(t->arena, types, join_edges(t, target, first_edge, types.count, type_unbound));
    IrNodes constants = finish_edges(t, target, first_edge, typed, types);
    add_results(t, typed, types);
    IrNodes values = {0}, results = conclude_structure(&t->b, typed);
    for (size_t i = 0; i < results.count; i++)
        VEC_PUSH(t->arena, values,
                 constants.count && constants.items[i] ? constants.items[i] : results.items[i]);
    bool dissolved = typed->op == IR_SCOPE && !typed->jumps.count;
    for (size_t i = first_edge; dissolved && i < t->edges.count; i++)
        if (t->edges.items[i].block == typed->blocks[0]) t->edges.items[i].block = t->b.block;
    return joined_operands(t, values, types);
}

static void define(Typer *t, IrNodes untyped, Operands values) {
    for (size_t i = 0; i < untyped.count; i++) t->values[untyped.items[i]->id] = values.items[i];
}

static Operands type_as_scope(Typer *t, const IrNode *target, const IrBlock *block, size_t count) {
    size_t first_edge = t->edges.count;
    IrNode *typed = ir_emit_structure(&t->b, IR_SCOPE, (IrNodes){0});
    type_inside(t, typed->blocks[0], block);
    return close_join(t, target, first_edge, typed, count);
}

static Operands type_try(Typer *t, const IrNode *node) {
    if (!is_host_code(t))
        fail(t, "test for the condition with `if` instead", "`try` cannot be used in device code");
    if (string_equal(node->as.py.name, "finally")) note_cleanup(t);
    size_t first_edge = t->edges.count;
    IrNode *typed = ir_emit_structure(&t->b, IR_SCOPE, (IrNodes){0});
    type_inside(t, typed->blocks[0], node->blocks[0]);
    t->b.span = node->span;
    if (string_equal(node->as.py.name, "except") &&
        (ir_total_effects(t->arena, typed->blocks[0]) & EFFECT_RAISES))
        fail(t,
             "test for the condition with `if`; or remove the `try`, and the caller gets the "
             "exception as a status",
             "compiled code cannot catch the exceptions that this `try` may meet");
    return close_join(t, node, first_edge, typed, node->results.count);
}

/* Numba prunes only tests on literals. Under any other constant test the dead branch still counts
 * where types join, so it does here too, unless it cannot be typed. */
static void type_dead_branch(Typer *t, IrBlock *typed, const IrBlock *untyped) {
    Checkpoint start = checkpoint(t);
    type_inside(t, typed, untyped);
    for (size_t i = start.edges; i < t->edges.count; i++) t->edges.items[i].is_dead = true;
    if (!diags_first_error(t->diags, start.diags)) return;
    roll_back(t, start);
    typed->nodes.count = 0;
    type_inside(t, typed, &(IrBlock){0});
}

static Operands type_if(Typer *t, const IrNode *node) {
    Operand test = t->values[node->args.items[0]->id];
    IrNode *condition = is_error(test.type) ? ir_bool(&t->b, true) : test.leaves[0];
    bool is_decided = !is_error(test.type) && ir_is_constant(condition);
    size_t first_edge = t->edges.count, live = is_decided && !condition->as.integer;
    if (is_decided && ((test.type->marks & MARK_LITERAL) || t->mode.rules == RULES_PYTHON))
        return type_as_scope(t, node, node->blocks[live], node->results.count);
    IrNode *typed = ir_emit_structure(&t->b, IR_IF, IR_LIST(condition));
    for (size_t i = 0; i < 2; i++)
        (is_decided && i != live ? type_dead_branch : type_inside)(t, typed->blocks[i],
                                                                   node->blocks[i]);
    return close_join(t, node, first_edge, typed, node->results.count);
}

/* A `prange` regroups its float sums, so one that starts from `0.0` has NumPy's type throughout. */
static Operands as_regrouped(Operands carried, Operands initial) {
    for (size_t i = 0; i < carried.count; i++) {
        Operand common = in_common_type(carried.items[i]);
        if (is_number(common.type) && !is_integral(common.type) &&
            (initial.items[i].type->marks & MARK_TINY))
            carried.items[i] = common;
    }
    return carried;
}

static Reservations reservations_of(const IrNode *loop) {
    return loop->op == IR_PY_ITERATE ? ((const LoopShape *)loop->as.py.detail)->reservations
                                     : (Reservations){0};
}

/* The iterable of an untyped loop, once that has come to those values. */
static Operand iterable_at(Typer *t, const IrNode *loop, Operand iterable, Operands carried) {
    const LoopShape *shape = loop->as.py.detail;
    return with_current_values(t, iterable, shape->carried, carried);
}

static void define_item(Typer *t, const IrNode *loop, Iteration iteration, Operands carried,
                        IrNode *counter) {
    iteration.iterable = iterable_at(t, loop, iteration.iterable, carried);
    t->values[loop->blocks[0]->parameters.items[0]->id] = iteration_item(t, &iteration, counter);
}

/* The leaves that a loop starts from, with room in each list for all that it will append. */
static IrNodes starting_leaves(Typer *t, const IrNode *node, IrNodes bounds, Operands initial,
                               Types types) {
    Operands values = {0};
    for (size_t i = 0; i < types.count; i++)
        VEC_PUSH(t->arena, values, convert_joined(t, initial.items[i], types.items[i]));
    VEC_EACH (reservation, reservations_of(node)) {
        Operand *list = &values.items[reservation->carried];
        if (!is_growing_list(list->type)) continue;
        IrNode *iterations =
            ir_binary(&t->b, IR_MAX, ir_count_iterations(&t->b, bounds.items), ir_int64(&t->b, 0));
        *list = with_room_for(
            t, *list, ir_binary(&t->b, IR_MUL, iterations, ir_int64(&t->b, reservation->items)));
        map_put(t->arena, &t->reservations, reservation->token, reservation->token);
    }
    IrNodes leaves = {0};
    for (size_t i = 0; i < types.count; i++)
        add_leaves(t, &leaves,
                   is_error(values.items[i].type) ? zero_operand(t, types.items[i])
                                                  : values.items[i]);
    return leaves;
}

/* One attempt, with the carried values held as `types`. Returns the typed loop. */
static IrNode *type_loop_once(Typer *t, const IrNode *node, Iteration iteration, Operands initial,
                              Types types) {
    bool iterates = node->op == IR_PY_ITERATE;
    IrNodes carried = starting_leaves(t, node, iteration.bounds, initial, types);
    IrNodes args = ir_concatenate(t->arena, iteration.bounds, (IrNodes){0});
    VEC_EACH (leaf, carried) VEC_PUSH(t->arena, args, *leaf);
    IrNode *typed = ir_emit_structure(&t->b, iterates ? IR_FOR : IR_LOOP, args);
    if (!span_is_users(node->span)) typed->proved = PROVED_LOCK_FREE;
    if (iterates && iterates_call_of(t, node, "_pyk.steps")) typed->proved |= HINT_SERIAL;
    IrBuilder outer = t->b;
    Mode mode = t->mode;
    if (iterates && iterates_call_of(t, node, "numba.prange") &&
        (mode.trusts_prange || !span_is_users(node->span))) {
        typed->proved |= ASKED_PARALLEL | (span_is_users(node->span) ? 0 : PROVED_INDEPENDENT);
        t->mode = prange_body_mode(&t->c->settings, mode);
    }
    t->b.block = typed->blocks[0];
    IrNode *counter = iterates ? ir_add_parameter(&t->b, typed, args.items[0]->type) : NULL;
    VEC_EACH (leaf, carried) ir_add_parameter(&t->b, typed, (*leaf)->type);
    if (iterates) skip_if_used_up(t, &iteration, typed);
    Operands values = split_leaves(t, ir_jump_destinations(typed), types);
    if (iterates) define_item(t, node, iteration, values, counter);
    define(t, ir_jump_destinations(node),
           typed->proved & ASKED_PARALLEL ? as_regrouped(values, initial) : values);
    type_block(t, node->blocks[0]);
    t->b = outer;
    t->mode = mode;
    VEC_EACH (reservation, reservations_of(node))
        map_put(t->arena, &t->reservations, reservation->token, NULL);
    return typed;
}

/* Starting from where an inner loop settled last time keeps a nest of loops from being exponential.
 */
static Types starting_types(Typer *t, const IrNode *node, Operands initial) {
    const Types *settled = map_get(&t->loop_types, node);
    Types types = {0};
    for (size_t i = 0; i < initial.count; i++)
        VEC_PUSH(t->arena, types,
                 without_literals(t, join_values(t, initial.items[i].type,
                                                 settled ? settled->items[i] : type_unbound)));
    return types;
}

static Operands type_loop(Typer *t, const IrNode *node, Iteration iteration, Operands initial) {
    Checkpoint start = checkpoint(t);
    Types types = starting_types(t, node, initial);
    for (;; roll_back(t, start)) {
        IrNode *typed = type_loop_once(t, node, iteration, initial, types);
        Types grown = {0};
        for (size_t i = 0; i < types.count; i++)
            VEC_PUSH(t->arena, grown,
                     without_literals(t, join_edges(t, node, start.edges, i, types.items[i])));
        bool settled = types_equal(grown, types);
        types = grown;
        if (!settled) continue;
        map_put(t->arena, &t->loop_types, node, arena_copy(t->arena, &types, sizeof types));
        finish_edges(t, node, start.edges, typed, types);
        if (typed->op == IR_FOR) add_results(t, typed, types);
        return split_leaves(t, conclude_structure(&t->b, typed), types);
    }
}

/* In `total = 0; for row in a: total = total + row`, a variable *widens* to an array, or to one of
 * another dtype. Its first value can have no place in the loop's type for it. */
static bool widens(const Type *initial, const Type *carried) {
    return carried->kind == TYPE_CONFLICT && is_array(carried->members.items[1]) &&
           (is_number_or_union(initial) || is_array(initial));
}

static Operands without_early_values(Typer *t, Operands values, Operands widened) {
    Type early = {TYPE_PERHAPS_BOUND, .element = type_unbound, .name = intern(t->c, "early")};
    Operands rest = {0};
    for (size_t i = 0; i < values.count; i++) {
        bool is_early = widens(values.items[i].type,
                               join_values(t, values.items[i].type, widened.items[i].type));
        VEC_PUSH(t->arena, rest,
                 is_early ? zero_operand(t, type_intern(t->c, early)) : values.items[i]);
    }
    return rest;
}

/* Types the first iteration by itself, and the loop from the second on. */
static Operands type_peeled(Typer *t, const IrNode *node, Iteration iteration, Operands initial) {
    bool iterates = node->op == IR_PY_ITERATE;
    IrNode **bounds = iteration.bounds.items;
    IrBlock *outer = t->b.block;
    size_t first_edge = t->edges.count;
    IrNode *runs = ir_emit_structure(
        &t->b, IR_IF, IR_LIST(iterates ? ir_has_iterations(&t->b, bounds) : ir_bool(&t->b, true)));
    t->b.block = runs->blocks[0];
    if (iterates) {
        define_item(t, node, iteration, initial, bounds[0]);
        bounds[0] = ir_binary(&t->b, IR_ADD, bounds[0], bounds[2]);
    }
    define(t, ir_jump_destinations(node), initial);
    Operands widened = type_as_scope(t, node, node->blocks[0], initial.count);
    for (size_t i = first_edge; i < t->edges.count; i++)
        if (t->edges.items[i].target)
            t->edges.items[i].values = without_early_values(t, t->edges.items[i].values, widened);
    t->loop_types = (Map){0};
    Operands results = type_loop(t, node, iteration, widened);
    if (!ir_is_terminated(t->b.block)) add_edge(t, node->jumps.items[0], results);
    t->b.block = runs->blocks[1];
    add_edge(t, node->jumps.items[0], without_early_values(t, initial, widened));
    t->b.block = outer;
    return close_join(t, node, first_edge, runs, initial.count);
}

/* A first value that the loop does not read is just dropped. */
static Operands type_widening_loop(Typer *t, const IrNode *node, Operand iterable,
                                   Operands initial) {
    Iteration iteration = node->op == IR_PY_ITERATE ? begin_iteration(t, iterable) : (Iteration){0};
    Checkpoint start = checkpoint(t);
    Operands results = type_loop(t, node, iteration, initial), widened = {0};
    bool any_widens = false;
    for (size_t i = 0; i < initial.count; i++) {
        const Type *type = results.items[i].type;
        any_widens |= widens(initial.items[i].type, type);
        VEC_PUSH(t->arena, widened,
                 constant_operand(widens(initial.items[i].type, type) ? type->members.items[1]
                                                                      : initial.items[i].type));
    }
    if (!any_widens || !spreads_arrays(t)) return results;
    bool is_read = diags_first_error(t->diags, start.diags);
    roll_back(t, start);
    t->loop_types = (Map){0};
    return is_read ? type_peeled(t, node, iteration, initial)
                   : type_loop(t, node, iteration, without_early_values(t, initial, widened));
}

/* Copies of copies multiply, so each checks that the function has room; this reports if not. */
static bool has_room_for_copy(Typer *t, Span span) {
    if (t->b.fn->node_count < LIMIT_OPERATIONS) return true;
    t->b.span = span;
    if (!diags_first_error(t->diags, 0))
        fail(t, "give the members of looped tuples one type, and use `inline=True` less",
             "`%s` grows too large when this is expanded", t->b.fn->name);
    return false;
}

/* The members of a mixed tuple differ in type, so the body is typed once for each. */
static Operands type_unrolled(Typer *t, const IrNode *node, Operand iterable, int64_t count,
                              Operands carried) {
    for (int64_t n = 0; n < count; n++) {
        if (ir_is_terminated(t->b.block) || !has_room_for_copy(t, node->span)) break;
        t->b.span = node->span;
        Operand now = iterable_at(t, node, iterable, carried);
        t->values[node->blocks[0]->parameters.items[0]->id] =
            is_error(now.type) ? now : sequence_item(t, now, ir_int64(&t->b, n));
        t->loop_types = (Map){0};
        define(t, ir_jump_destinations(node), carried);
        size_t first_message = t->diags->list.count;
        carried = type_as_scope(t, node, node->blocks[0], carried.count);
        if (diags_first_error(t->diags, first_message)) break;
    }
    return carried;
}

/* A list whose length varies holds only copies, all of one shape, of arrays and numbers. */
static bool is_better_fixed(const Type *before, const Type *after) {
    return is_list(before) && (after->kind == TYPE_CONFLICT ||
                               (is_growing_list(after) && (after->element->marks & MARK_DEVICE)));
}

/* In host code, a short loop is unrolled if it needs its item to be a constant, or if it builds a
 * list of device arrays or instances, so that the list is fixed. */
static Operands type_host_loop(Typer *t, const IrNode *node, Operand iterable, Operands initial) {
    enum { MOST_ITEMS = 32 };
    Checkpoint start = checkpoint(t);
    size_t wishes = t->inference->wishes;
    bool was_sound = !diags_first_error(t->diags, 0);
    Operands results = type_widening_loop(t, node, iterable, initial);
    if (!is_host_code(t) || !span_is_users(node->span) || !is_iterable(iterable.type) ||
        ir_is_terminated(t->b.block))
        return results;
    bool gains = t->inference->wishes != wishes || (was_sound && diags_first_error(t->diags, 0));
    for (size_t i = 0; i < initial.count; i++)
        gains |= is_better_fixed(initial.items[i].type, results.items[i].type);
    int64_t count;
    if (!gains || !has_constant_length(t, iterable, &count) || count > MOST_ITEMS) return results;
    roll_back(t, start);
    t->inference->wishes = wishes;
    return type_unrolled(t, node, iterable, count, initial);
}

static Operands type_iteration(Typer *t, const IrNode *node) {
    Operands initial = operands_of(t, ir_slice(node->args, ir_control_operands(node)));
    if (node->op != IR_PY_ITERATE) return type_widening_loop(t, node, error_operand(), initial);
    Operand iterable = for_iterating(t, as_items(t, t->values[node->args.items[0]->id]));
    if (span_is_users(node->span) && !t->function->is_comprehension)
        iterable = for_reading_later(t, iterable);
    IrNode *rounds = rounds_of_lossy_zip(t, iterable);
    int64_t count;
    Operands results = has_mixed_tuple(iterable.type) && has_constant_length(t, iterable, &count)
                           ? type_unrolled(t, node, iterable, count, initial)
                           : type_host_loop(t, node, iterable, initial);
    t->b.span = node->span;
    if (ir_is_terminated(t->b.block)) return results;
    iterable = iterable_at(t, node, iterable, results);
    require_same_lengths(t, iterable);
    if (rounds && !is_error(iterable.type)) take_surplus(t, iterable, rounds);
    return results;
}

void type_structure(Typer *t, const IrNode *node) {
    t->unrounded = (Map){0};
    Operands results = node->op == IR_IF      ? type_if(t, node)
                       : node->op != IR_SCOPE ? type_iteration(t, node)
                       : node->as.py.name
                           ? type_try(t, node)
                           : type_as_scope(t, node, node->blocks[0], node->results.count);
    define(t, node->results, results);
}

Operand type_in_place(Typer *t, const SsaFunction *function, Operands args) {
    if (!has_room_for_copy(t, t->b.span)) return error_operand();
    Typer inner = *t;
    inner.function = function;
    inner.first_message = t->diags->list.count;
    inner.values = ARENA_ARRAY(t->arena, Operand, function->body->node_count);
    inner.edges.items = NULL;
    inner.edges.count = inner.edges.capacity = 0;
    inner.loop_types = inner.borrowed = (Map){0};
    IrInlining inlining = {function->body->name, function->body->span, t->b.span, t->b.inlined};
    if (span_is_users(inlining.definition))
        inner.b.inlined = arena_copy(t->arena, &inlining, sizeof inlining);
    define(&inner, function->body->body->parameters, args);
    Operand result = type_as_scope(&inner, NULL, function->body->body, 1).items[0];
    t->locals = inner.locals;
    t->conflicts = inner.conflicts;
    return result;
}

static void place_at_call(void *span, IrNode *node) {
    if (!span_is_users(node->span)) node->span = *(const Span *)span;
}

Operand type_at_call(Typer *t, const SsaFunction *function, Operands args) {
    size_t first_node = t->b.block->nodes.count, first_message = t->diags->list.count;
    Operand result = type_in_place(t, function, args);
    if (span_is_users(t->b.span)) {
        ir_walk(&(IrBlock){.nodes = ir_slice(t->b.block->nodes, first_node)}, place_at_call,
                &t->b.span);
        for (size_t i = first_message; i < t->diags->list.count; i++)
            if (!span_is_users(t->diags->list.items[i]->span))
                t->diags->list.items[i]->span = t->b.span;
    }
    return diags_first_error(t->diags, first_message) ? error_operand() : result;
}
