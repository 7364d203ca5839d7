/* Where values meet. A jump or return cannot convert its values until all those that go to the same
 * place are known, so it waits as an Edge. */
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/strings.h"

void add_edge(Typer *t, const IrNode *source, Operands values) {
    VEC_PUSH(t->arena, t->edges,
             (Edge){source->op == IR_JUMP ? source->as.target : NULL, t->b.block, values, source,
                    false});
    ir_emit(&t->b, IR_UNREACHABLE, NULL, (IrNodes){0});
}

void reopen_edge(Typer *t, const Edge *edge) {
    t->b.block = edge->block;
    t->b.block->nodes.count--;
    t->b.span = edge->source->span;
}

const Type *join_values(Typer *t, const Type *a, const Type *b) {
    return a != b && is_text(a) && is_text(b) ? run_time_text_type(t) : join_types(t, a, b);
}

Operand convert_joined(Typer *t, Operand value, const Type *type) {
    bool becomes_text = value.type->kind == TYPE_STRING && type == run_time_text_type(t);
    return becomes_text ? run_time_text(t, value) : convert(t, value, type);
}

static const Type *join_some_edges(Typer *t, const IrNode *target, size_t first, size_t index,
                                   const Type *type, bool counts_dead) {
    Span earlier = target && ir_is_loop(target)
                       ? target->args.items[ir_control_operands(target) + index]->span
                       : (Span){0};
    for (size_t i = first; i < t->edges.count; i++) {
        const Edge *edge = &t->edges.items[i];
        if (edge->target != target || (edge->is_dead && !counts_dead)) continue;
        const Type *given = edge->values.items[index].type, *joined = join_values(t, type, given);
        Span spans[] = {earlier, edge->source->args.items[index]->span};
        if (joined->kind == TYPE_CONFLICT && joined != type && joined != given)
            map_put(t->arena, &t->conflicts, joined, arena_copy(t->arena, spans, sizeof spans));
        if (joined != type) earlier = spans[1];
        type = joined;
    }
    return type;
}

/* Dead edges count, as they do in Numba, except where Numba would find no type. */
const Type *join_edges(Typer *t, const IrNode *target, size_t first, size_t index,
                       const Type *start) {
    const Type *type = join_some_edges(t, target, first, index, start, true);
    return type->kind == TYPE_CONFLICT ? join_some_edges(t, target, first, index, start, false)
                                       : type;
}

Operand edge_value(Typer *t, const Edge *edge, size_t index, const Type *type) {
    return edge->is_dead ? zero_operand(t, type)
                         : convert_joined(t, edge->values.items[index], type);
}

void agree_on_constants(Typer *t, const Edge *edge, IrNodes leaves, IrNodes *agreed) {
    bool is_first = !agreed->count;
    for (size_t i = 0; !edge->is_dead && i < leaves.count; i++) {
        IrNode *leaf = leaves.items[i];
        if (is_first) VEC_PUSH(t->arena, *agreed, ir_is_constant(leaf) ? leaf : NULL);
        if (agreed->items[i] && !ir_same(agreed->items[i], leaf)) agreed->items[i] = NULL;
    }
}

void report_conflict(Typer *t, const Type *conflict, const char *subject) {
    Diag *diag = report(t, "%s has no single type here", subject);
    const Span *spans = map_get(&t->conflicts, conflict);
    for (size_t i = 0; i < 2; i++)
        diag_note(diag, spans ? spans[i] : (Span){0}, "it is `%s` on this path",
                  name_of(t, conflict->members.items[i]));
    const Type *first = conflict->members.items[0], *second = conflict->members.items[1];
    bool grows = spreads_arrays(t) && is_array(second) && (is_number(first) || is_array(first));
    diag_help(
        diag,
        is_list(first) && is_list(second) && !t->mode.in_array_function
            ? "a list in a kernel must keep its length: use `cuda.local.array(n, dtype)`"
        : is_any_list(first) && is_any_list(second)
            ? "a list whose length varies holds only numbers, arrays of one dtype and rank, or "
              "tuples of those: keep one list for each value, or give it a constant length"
        : grows
            ? "start from an array of the final dtype and rank, as with `np.zeros(shape, dtype)`"
            : "give it compatible types on all paths, or use two variables");
}
