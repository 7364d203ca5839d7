/* Lists and dicts are values, so a change to one rebinds the variable that holds it:
 *
 *     xs.append(x)     ->     xs, _ = _pyk.after(xs, _pyk.owned(xs).append(x))
 *
 * That is Python's meaning as long as nothing else refers to the same list. So wherever one could
 * get a second name and still be changed, `_pyk.unshared` has the typer refuse it. All three do
 * nothing to other types, so a variable may hold a list first and an array later. Where it takes
 * types to tell, typeinfer/sharing.h does. */
#include "compiler/ir/origins.h"
#include "frontend/ssa/builder.h"

static bool is_list_method(Symbol name) {
    return has_word(" append extend insert pop reverse clear remove update setdefault ", name);
}

typedef enum { CHANGES_NOTHING, APPENDS, SETS_ITEM, RESHAPES, CHANGES_OTHERWISE } ChangeKind;

typedef struct {
    ChangeKind kind;
    const Ast *object;
    bool is_telling; /* no array could be changed so */
} Change;

static Change change_by_call(const Ast *node) {
    const Ast *callee = node->as.call.callee;
    Symbol method = callee->kind == AST_ATTRIBUTE ? callee->as.attribute.name : "";
    if (!is_list_method(method) && !string_equal(method, "sort")) return (Change){0};
    return (Change){string_equal(method, "append") ? APPENDS : CHANGES_OTHERWISE,
                    callee->as.attribute.value, is_list_method(method)};
}

static Change change_by_target(const Ast *target) {
    if (target->kind == AST_ATTRIBUTE && string_equal(target->as.attribute.name, "shape"))
        return (Change){RESHAPES, target->as.attribute.value, false};
    if (target->kind != AST_SUBSCRIPT) return (Change){0};
    return (Change){target->as.pair.second->kind == AST_SLICE ? CHANGES_OTHERWISE : SETS_ITEM,
                    target->as.pair.first, false};
}

const Ast *changed_object(const Ast *node) {
    Change change = node->kind == AST_CALL ? change_by_call(node) : change_by_target(node);
    return change.kind == RESHAPES ? NULL : change.object;
}

typedef struct Search Search;
struct Search {
    Builder *s;
    void (*visit)(Search *search, Variable *variable, Change change);
    Asts loops; /* around this place, the outermost first */
    void *context;
};

static void visit_change(Search *search, Change change) {
    Variable *variable = change.kind && change.object->kind == AST_NAME
                             ? find_variable(search->s, change.object->as.name)
                             : NULL;
    if (variable && variable->owner == search->s->function) search->visit(search, variable, change);
}

static void visit_target(Search *search, const Ast *target) {
    if (target->kind == AST_TUPLE || target->kind == AST_LIST)
        VEC_EACH (item, target->as.items) visit_target(search, *item);
    visit_change(search, change_by_target(target));
}

static bool may_extend_list(const Ast *update) {
    return update->as.update.target->kind == AST_NAME &&
           (update->as.update.op == OP_ADD || update->as.update.op == OP_MUL);
}

static void find_changes(void *context, const Ast *node) {
    Search *search = context;
    if (node->kind == AST_CALL) visit_change(search, change_by_call(node));
    if (node->kind == AST_AUG_ASSIGN) visit_target(search, node->as.update.target);
    if (node->kind == AST_AUG_ASSIGN && may_extend_list(node))
        visit_change(search, (Change){CHANGES_OTHERWISE, node->as.update.target, false});
    if (node->kind == AST_ASSIGN || node->kind == AST_DELETE)
        VEC_EACH (target, node->kind == AST_ASSIGN ? node->as.assign.targets : node->as.items)
            visit_target(search, *target);
    if (ast_is_definition(node)) return;
    bool is_loop = node->kind == AST_FOR || node->kind == AST_WHILE;
    if (is_loop) VEC_PUSH(search->s->arena, search->loops, (Ast *)node);
    ast_each_child(node, find_changes, search);
    search->loops.count -= is_loop;
}

static void search_in(Search search, Asts code) {
    VEC_EACH (node, code) find_changes(&search, *node);
}

static bool is_container_maker(const char *name) {
    return name && has_word(" list sorted dict tolist ", name);
}

bool makes_container(const Ast *value) {
    if (value->kind == AST_BINARY)
        return makes_container(value->as.binary.left) || makes_container(value->as.binary.right);
    if (value->kind == AST_CALL) return is_container_maker(ast_last_name(value->as.call.callee));
    return value->kind == AST_LIST || value->kind == AST_LIST_COMP || value->kind == AST_DICT ||
           value->kind == AST_DICT_COMP;
}

static void note_container(Builder *s, const Ast *target, const Ast *value) {
    if (target->kind == AST_TUPLE && value->kind == AST_TUPLE &&
        target->as.items.count == value->as.items.count)
        for (size_t i = 0; i < target->as.items.count; i++)
            note_container(s, target->as.items.items[i], value->as.items.items[i]);
    Variable *variable = target->kind == AST_NAME ? find_variable(s, target->as.name) : NULL;
    if (variable && variable->owner == s->function && makes_container(value))
        variable->is_container = true;
}

static void find_containers(void *builder, const Ast *node) {
    if (node->kind == AST_ASSIGN)
        VEC_EACH (target, node->as.assign.targets)
            note_container(builder, *target, node->as.assign.value);
    if (node->kind == AST_ANN_ASSIGN && node->as.update.value)
        note_container(builder, node->as.update.target, node->as.update.value);
    if (!ast_is_definition(node) && !ast_is_expression(node))
        ast_each_child(node, find_containers, builder);
}

/* A loop repeats the change on the same list, unless it also makes a new one. */
static void note_change(Search *search, Variable *variable, Change change) {
    uint32_t until = change.object->span.end;
    for (size_t i = search->loops.count; i--;) {
        if (ast_binding_count(search->s->c, search->loops.items[i], variable->name)) break;
        until = search->loops.items[i]->span.end;
    }
    if (until > variable->changes_until) variable->changes_until = until;
    variable->is_container |= change.is_telling;
    search->s->function->has_changes |= variable->is_container || change.kind == RESHAPES;
}

void declare_containers(Builder *s) {
    Asts body = s->function->body;
    const Ast *collector = ast_keyword_collector(s->function->ssa.tree);
    Variable *keywords = collector ? find_variable(s, collector->as.named.name) : NULL;
    if (keywords) keywords->is_container = keywords->is_own_object = true;
    VEC_EACH (statement, body) find_containers(s, *statement);
    search_in((Search){s, note_change, {0}, NULL}, body);
    VEC_EACH (each, s->function->own) {
        Variable *variable = *each;
        variable->is_container &= variable->changes_until > 0;
        if (variable->is_container && variable->changes_until > variable->last_bound)
            variable->last_bound = variable->changes_until;
    }
}

static void add_changed(Search *search, Variable *variable, Change change) {
    if (change.kind == RESHAPES || variable->is_container)
        VEC_PUSH(search->s->arena, *(Variables *)search->context, variable);
}

Variables changed_variables(Builder *s, Asts code) {
    Variables changed = {0};
    search_in((Search){s, add_changed, {0}, &changed}, code);
    return changed;
}

IrNode *unpacked_from(IrNode *value) {
    const IrNode *unpack = value->op == IR_RESULT ? value->as.place.owner : NULL;
    const IrNode *tuple = unpack && unpack->op == IR_PY_UNPACK ? unpack->args.items[0] : NULL;
    bool matches = tuple && tuple->op == IR_PY_TUPLE && tuple->args.count == unpack->results.count;
    return matches ? tuple->args.items[value->as.place.index] : value;
}

bool is_loop_item(const IrNode *value) {
    const IrNode *loop = value->op == IR_PARAMETER ? value->as.place.owner : NULL;
    return loop && loop->op == IR_PY_ITERATE && value == ir_counter(loop);
}

IrNodes expression_parts(Arena *arena, IrNode *value) {
    if (is_loop_item(value)) return (IrNodes){value->as.place.owner->args.items, 1, 0};
    const IrNode *owner = ir_definer(value);
    if (owner->op == IR_IF) return incoming_values(arena, value);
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
} Reads;

/* Finds where the expression `value` reads a variable for which the test holds. */
static void find_reads(const Builder *s, IrNode *value, Reads *reads) {
    value = unpacked_from(value);
    if (value->op == IR_PY_READ && reads->test(find_variable(s, value->as.py.name), reads->context))
        VEC_PUSH(s->arena, reads->found, value);
    IrNodes parts = expression_parts(s->arena, value);
    VEC_EACH (part, parts) find_reads(s, *part, reads);
}

static IrNodes reads_in(const Builder *s, IrNode *value, VariableTest *test, const void *context) {
    Reads reads = {test, context, {0}};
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
    return variable->is_container && variable->changes_until > ((const Span *)span)->end;
}

void watch_arguments(Builder *s, IrNode *call) {
    IrNodes reads = reads_in(s, call, changes_after, &call->span);
    if (reads.count) watch(s, call, reads);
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
    return has_variable(*(const Variables *)variables, variable);
}

IrNode *checked_for_iterating(Builder *s, IrNode *iterable, Asts body) {
    Variables changed = changed_variables(s, body);
    return kept_apart(s, iterable, is_among, &changed);
}

static void note_resizing(Search *search, Variable *variable, Change change) {
    if (change.kind != SETS_ITEM) add_changed(search, variable, change);
}

/* If a dict changes its size, Python raises, as we do. It would go on with a list. */
void follow_changes(Builder *s, const Ast *name, bool is_dict, Asts body) {
    Variable *variable = container_named(s, name);
    if (!variable || !has_variable(changed_variables(s, body), variable)) return;
    Variables resized = {0};
    if (!is_dict) search_in((Search){s, note_resizing, {0}, &resized}, body);
    VEC_EACH (statement, body)
        if (ast_binding_count(s->c, *statement, variable->name)) return;
    if (!has_variable(resized, variable)) map_put(s->arena, &s->followed, name, variable);
}

const Ast *viewed_dict(const Ast *node) {
    const Ast *callee = node->kind == AST_CALL ? node->as.call.callee : node;
    bool is_view = callee != node && callee->kind == AST_ATTRIBUTE &&
                   has_word(" keys values items ", callee->as.attribute.name) &&
                   !node->as.call.args.count && !node->as.call.keywords.count;
    return is_view ? callee->as.attribute.value : NULL;
}

IrNode *build_view(Builder *s, const Ast *node) {
    const Ast *dict = viewed_dict(node), *name = dict ? dict : node;
    Variable *followed = map_get(&s->followed, name);
    if (!followed && !(dict && container_named(s, dict))) return NULL;
    Object *part = dict ? object_string(s->arena, bytes_of(ast_last_name(node->as.call.callee)))
                        : object_new(s->arena, OBJECT_NONE);
    IrNodes args = IR_LIST(build_name(s, name, false), emit_constant(s, node->span, part));
    if (!followed) return emit_builtin_call(s, node->span, "_pyk.view", args);
    return emit(s, IR_PY_FOLLOW, node->span, NULL, as_late(s, followed), args);
}

static bool is_new(IrNode *value) {
    value = unpacked_from(value);
    if (value->op == IR_PY_OPERATOR && string_equal(value->as.py.name, "operator.getitem"))
        return value->args.items[1]->op == IR_PY_OPERATOR &&
               string_equal(value->args.items[1]->as.py.name, "builtins.slice");
    return value->op == IR_PY_TUPLE || value->op == IR_PY_CALL || value->op == IR_PY_OPERATOR ||
           value->op == IR_PY_UNBOUND;
}

IrNode *checked_for_binding(Builder *s, Variable *variable, IrNode *value, Span span) {
    const IrNode *source = unpacked_from(value);
    if (source->op == IR_PY_READ)
        variable->is_shared = find_variable(s, source->as.py.name)->is_shared = true;
    variable->is_own_object |= is_new(value) && s->b.block == s->b.fn->body;
    if (!changes_after(variable, &span)) return checked_for_sharing(s, value);
    if (source->op == IR_PY_CALL) ((CallShape *)source->as.py.detail)->is_changed = true;
    return is_new(value) ? checked_for_sharing(s, value) : unshared(s, value, span);
}

/* A parameter is the caller's object until the function's own body has replaced it. */
static bool is_callers(const Variable *variable) {
    return variable->is_parameter && !variable->is_own_object;
}

Variable *container_named(const Builder *s, const Ast *node) {
    Variable *variable = node->kind == AST_NAME ? find_variable(s, node->as.name) : NULL;
    return variable && variable->is_container && variable->owner == s->function &&
                   !is_callers(variable)
               ? variable
               : NULL;
}

typedef struct {
    Bytes text;
    bool found;
} Mention;

static void find_mention(void *context, const Ast *node) {
    Mention *mention = context;
    mention->found |= ast_is_expression(node) && bytes_equal(span_text(node->span), mention->text);
    ast_each_child(node, find_mention, mention);
}

void check_addition(Builder *s, const Ast *container, const Ast *items) {
    Symbol callee = items->kind == AST_CALL ? ast_last_name(items->as.call.callee) : NULL;
    if (items->kind != AST_GENERATOR && !(callee && has_word(" filter map ", callee))) return;
    Mention mention = {span_text(container->span), false};
    find_mention(&mention, items);
    if (mention.found && span_is_users(items->span))
        refuse(s, items->span, "a generator that reads what its items are added to",
               "write a `for` loop that adds one item at a time");
}

void check_update(Builder *s, const Ast *update, IrNode *old) {
    check_addition(s, update->as.update.target, update->as.update.value);
    if (may_extend_list(update) && !container_named(s, update->as.update.target) &&
        span_is_users(update->span))
        unshared(s, old, update->span);
}

Variable *container_changed_by(const Builder *s, const Ast *call) {
    Change change = change_by_call(call);
    return change.kind ? container_named(s, change.object) : NULL;
}

IrNode *build_owned(Builder *s, const Ast *name) {
    Object *token = object_new(s->arena, OBJECT_NONE);
    VEC_EACH (reservation, s->loop.reservations)
        if (s->loop.repeat->variables.items[reservation->carried] == container_named(s, name))
            token = reservation->token;
    IrNode *value = build_expression(s, name);
    return emit_builtin_call(s, name->span, "_pyk.owned",
                             IR_LIST(value, emit_constant(s, name->span, token)));
}

IrNode *take_change(Builder *s, Variable *container, IrNode *outcome) {
    IrNode *both = emit_builtin_call(s, outcome->span, "_pyk.after",
                                     IR_LIST(map_get(&s->values, container), outcome));
    IrNode *unpack = emit(s, IR_PY_UNPACK, outcome->span, NULL, NULL, IR_LIST(both));
    show_variable(s, container, ir_add_result(&s->b, unpack, NULL), outcome->span, (IrVariable){0});
    return ir_add_result(&s->b, unpack, NULL);
}

bool build_reshaping(Builder *s, const Ast *target, IrNode *shape) {
    Change change = change_by_target(target);
    Variable *variable = change.kind == RESHAPES && change.object->kind == AST_NAME
                             ? find_variable(s, change.object->as.name)
                             : NULL;
    if (!variable || variable->owner != s->function || variable->is_shared || is_callers(variable))
        return false;
    IrNodes args = IR_LIST(build_expression(s, change.object), shape);
    show_variable(s, variable, emit_builtin_call(s, target->span, "_pyk.set_shape", args),
                  target->span, (IrVariable){0});
    return true;
}

typedef struct {
    const Variable *variable;
    unsigned appends;
    bool is_unbounded;
} Growth;

static void note_growth(Search *search, Variable *variable, Change change) {
    Growth *growth = search->context;
    if (variable != growth->variable || change.kind == SETS_ITEM) return;
    growth->appends++;
    growth->is_unbounded |= change.kind != APPENDS || search->loops.count;
}

static bool ends_early(const Ast *node) {
    return node->kind == AST_BREAK || node->kind == AST_RETURN;
}

/* One that may end early often has a huge range, for which no room should be made. */
Reservations find_reservations(Builder *s, const Ast *loop, Variables carried) {
    Reservations found = {0};
    for (size_t i = 0; i < carried.count; i++) {
        Growth growth = {carried.items[i], 0, false};
        if (growth.variable->is_container)
            search_in((Search){s, note_growth, {0}, &growth}, loop->as.flow.body);
        if (!growth.appends || growth.is_unbounded || ast_contains(loop, ends_early, NULL) ||
            ast_binding_count(s->c, loop, growth.variable->name))
            continue;
        Object *token = object_new(s->arena, OBJECT_OPAQUE);
        token->as.opaque.description = "a reservation";
        VEC_PUSH(s->arena, found, (Reservation){i, growth.appends, token});
    }
    return found;
}
