/* A list or dict that changes must have one name (containers.c). Wherever one could get a second,
 * a `_pyk.unshared` has the typer look at the value, as typeinfer/sharing.h describes. Checks are
 * made wherever a change comes later in the source. Once the function is built, they keep only what
 * a change can really follow. */
#include "compiler/ir/origins.h"
#include "frontend/ssa/builder.h"
#include "frontend/ssa/pending_changes.h"

IrNode *unpacked_from(IrNode *value) {
    const IrNode *unpack = value->op == IR_RESULT ? value->as.place.owner : NULL;
    const IrNode *tuple = unpack && unpack->op == IR_PY_UNPACK ? unpack->args.items[0] : NULL;
    bool matches = tuple && !unpack->as.py.detail && tuple->op == IR_PY_TUPLE &&
                   tuple->args.count == unpack->results.count;
    return matches ? tuple->args.items[value->as.place.index] : value;
}

bool is_operator(const IrNode *value, const char *names) {
    return value->op == IR_PY_OPERATOR && has_word(names, value->as.py.name);
}

bool makes_object(const IrNode *value) {
    if (value->op == IR_RESULT) /* a starred target */
        return value->as.place.owner->op == IR_PY_UNPACK &&
               value->as.place.owner->as.py.detail == value;
    if (is_operator(value, " operator.getitem "))
        return is_operator(value->args.items[1], " builtins.slice ");
    return value->op == IR_PY_TUPLE || value->op == IR_PY_CALL || value->op == IR_PY_OPERATOR;
}

bool is_loop_item(const IrNode *value) {
    const IrNode *loop = value->op == IR_PARAMETER ? value->as.place.owner : NULL;
    return loop && loop->op == IR_PY_ITERATE && value == ir_counter(loop);
}

IrNodes expression_parts(Arena *arena, IrNode *value) {
    if (is_loop_item(value)) return (IrNodes){value->as.place.owner->args.items, 1, 0};
    const IrNode *owner = ir_definer(value);
    if (owner->op == IR_IF) return incoming_values(arena, value);
    /* Its first operand is the variable's earlier value, which no part of this expression made. */
    if (is_operator(owner, " _pyk.after ")) return ir_slice(owner->args, 1);
    bool is_operation = owner->op == IR_PY_TUPLE || owner->op == IR_PY_ATTRIBUTE ||
                        owner->op == IR_PY_OPERATOR || owner->op == IR_PY_CALL ||
                        owner->op == IR_PY_UNPACK;
    return is_operation ? owner->args : (IrNodes){0};
}

typedef bool VariableTest(const Variable *variable, const void *context);

typedef struct {
    VariableTest *test;
    const void *context;
    IrNodes found;
    Map seen; /* `a < b < c` uses `b` twice */
} Reads;

/* Finds where the expression `value` reads a variable for which the test holds. */
static void find_reads(const Builder *s, IrNode *value, Reads *reads) {
    value = unpacked_from(value);
    if (map_get(&reads->seen, value)) return;
    map_put(s->arena, &reads->seen, value, value);
    const Variable *variable = value->op == IR_PY_READ ? find_variable(s, value->as.py.name) : NULL;
    if (variable && reads->test(variable, reads->context)) VEC_PUSH(s->arena, reads->found, value);
    IrNodes parts = expression_parts(s->arena, value);
    VEC_EACH (part, parts) find_reads(s, *part, reads);
}

static IrNodes reads_in(const Builder *s, IrNode *value, VariableTest *test, const void *context) {
    Reads reads = {.test = test, .context = context};
    if (s->function->has_changes || s->function->captures.count) find_reads(s, value, &reads);
    return reads.found;
}

static void watch(Builder *s, const IrNode *node, IrNodes reads) {
    map_put(s->arena, &s->function->ssa.watched, node, arena_copy(s->arena, &reads, sizeof reads));
}

IrNode *unshared(Builder *s, IrNode *value, Span span) {
    return emit_builtin_call(s, span, "_pyk.unshared", IR_LIST(value));
}

static IrNode *kept_apart(Builder *s, IrNode *value, VariableTest *test, const void *context) {
    IrNodes reads = reads_in(s, value, test, context);
    if (!reads.count) return value;
    IrNode *check = unshared(s, value, value->span);
    watch(s, check, reads);
    return check;
}

static bool changes_after(const Variable *variable, const void *span) {
    return variable->is_container && variable->changes_until >= ((const Span *)span)->end;
}

void watch_read(Builder *s, const Variable *variable, IrNode *read) {
    if (changes_after(variable, &read->span))
        VEC_PUSH(s->arena, s->function->ssa.changing_reads, read);
}

IrNode *checked_for_sharing(Builder *s, IrNode *value) {
    return kept_apart(s, value, changes_after, &value->span);
}

static bool changes_outside(const Variable *variable, const void *function) {
    const Definition *inner = function;
    return variable->owner != inner && changes_after(variable, &inner->ssa.tree->span);
}

IrNode *checked_for_returning(Builder *s, IrNode *value) {
    return kept_apart(s, value, changes_outside, s->function);
}

static bool is_among(const Variable *variable, const void *variables) {
    return variable->is_container && has_variable(*(const Variables *)variables, variable);
}

IrNode *checked_for_iterating(Builder *s, IrNode *value, Asts body) {
    Variables rebound = assigned_variables(s, body); /* by a change, or by a swap before one */
    return kept_apart(s, value, is_among, &rebound);
}

static bool is_new(IrNode *value) {
    return makes_object(unpacked_from(value)) || unpacked_from(value)->op == IR_PY_UNBOUND;
}

IrNode *checked_for_binding(Builder *s, Variable *variable, IrNode *value, Span span) {
    IrNode *source = unpacked_from(value), *bound = checked_for_sharing(s, value);
    if (source->op == IR_PY_READ)
        variable->is_shared = find_variable(s, source->as.py.name)->is_shared = true;
    variable->is_own_object |= is_new(value) && s->b.block == s->b.fn->body;
    if (!changes_after(variable, &span)) return bound;
    if (!is_new(value)) bound = unshared(s, bound, span);
    VEC_PUSH(s->arena, s->bindings, (ContainerBinding){source, bound});
    return bound;
}

/* Only the function that owns a variable knows the order of its changes. */
static void keep_changing_reads(Builder *s, const PendingChanges *pending, IrNodes *reads) {
    size_t kept = 0;
    VEC_EACH (read, *reads)
        if (find_variable(s, (*read)->as.py.name)->owner != s->function ||
            map_get(&pending->values, *read))
            reads->items[kept++] = *read;
    reads->count = kept;
}

void settle_second_names(Builder *s) {
    if (!s->function->has_changes) return;
    PendingChanges pending = find_pending_changes(s->arena, s->b.fn);
    keep_changing_reads(s, &pending, &s->function->ssa.changing_reads);
    MAP_EACH (entry, s->function->ssa.watched)
        keep_changing_reads(s, &pending, (IrNodes *)(*entry)->value);
    VEC_EACH (binding, s->bindings) {
        bool is_changed = map_get(&pending.values, binding->bound);
        if (!is_changed && !is_new(binding->source)) watch(s, binding->bound, (IrNodes){0});
        if (is_changed && binding->source->op == IR_PY_CALL)
            ((CallShape *)binding->source->as.py.detail)->is_changed = true;
    }
    VEC_EACH (read, pending.overtaken) watch(s, *read, (IrNodes){0});
}
