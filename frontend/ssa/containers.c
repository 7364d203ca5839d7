/* Lists and dicts are values, so a change to one rebinds the variable that holds it:
 *
 *     xs.append(x)     ->     xs, _ = _pyk.after(xs, _pyk.owned(xs).append(x))
 *
 * That is Python's meaning as long as nothing else refers to the same list, which second_names.c
 * sees to. Both builtins do nothing to other types, so a variable may hold a list first and an
 * array later. */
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

static bool may_change_container(const Ast *update) {
    Operator op = update->as.update.op;
    return update->as.update.target->kind == AST_NAME &&
           (op == OP_ADD || op == OP_MUL || op == OP_BIT_OR);
}

static void find_changes(void *context, const Ast *node) {
    Search *search = context;
    if (node->kind == AST_CALL) visit_change(search, change_by_call(node));
    if (node->kind == AST_AUG_ASSIGN) visit_target(search, node->as.update.target);
    if (node->kind == AST_AUG_ASSIGN && may_change_container(node))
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
    if (target->kind == AST_TUPLE || target->kind == AST_LIST)
        VEC_EACH (item, target->as.items)
            if ((*item)->kind == AST_STARRED)
                note_container(s, (*item)->as.value, &(Ast){.kind = AST_LIST});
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

static void note_change(Search *search, Variable *variable, Change change) {
    uint32_t until = (search->loops.count ? search->loops.items[0] : change.object)->span.end;
    if (until > variable->changes_until) variable->changes_until = until;
    variable->is_container |= change.is_telling;
    search->s->function->has_changes |= variable->is_container || change.kind == RESHAPES;
}

/* The variables of a tuple of the function's own names; none if it has anything else. */
static Variables named_variables(const Builder *s, const Ast *tuple) {
    Variables found = {0};
    for (size_t i = 0; tuple->kind == AST_TUPLE && i < tuple->as.items.count; i++) {
        const Ast *item = tuple->as.items.items[i];
        Variable *variable = item->kind == AST_NAME ? find_variable(s, item->as.name) : NULL;
        if (!variable || variable->owner != s->function || variable->is_parameter ||
            has_variable(found, variable))
            return (Variables){0};
        VEC_PUSH(s->arena, found, variable);
    }
    return found;
}

/* The targets of a statement such as `old, new = new, old`; none for any other. */
static Variables swapped_variables(const Builder *s, const Ast *node) {
    if (node->kind != AST_ASSIGN || node->as.assign.targets.count != 1) return (Variables){0};
    Variables targets = named_variables(s, node->as.assign.targets.items[0]),
              sources = named_variables(s, node->as.assign.value);
    VEC_EACH (source, sources)
        if (!has_variable(targets, *source)) return (Variables){0};
    return sources.count == targets.count ? targets : (Variables){0};
}

/* A change through one of them may be to what any of them holds now. */
static void share_changes_of_swap(void *builder, const Ast *node) {
    Variables swapped = swapped_variables(builder, node);
    VEC_EACH (changed, swapped)
        VEC_EACH (other, swapped) {
            if (!(*changed)->is_container || !(*changed)->changes_until) continue;
            (*other)->is_container = true;
            if ((*other)->changes_until < (*changed)->changes_until)
                (*other)->changes_until = (*changed)->changes_until;
        }
    if (!ast_is_definition(node) && !ast_is_expression(node))
        ast_each_child(node, share_changes_of_swap, builder);
}

bool build_swap(Builder *s, const Ast *node) {
    Variables targets = s->function->has_changes ? swapped_variables(s, node) : (Variables){0};
    VEC_EACH (target, targets)
        if (!(*target)->is_container || (*target)->changes_until != targets.items[0]->changes_until)
            return false;
    if (!targets.count) return false;
    build_expression(s, node->as.assign.value); /* which fails if one is unbound */
    IrNodes values = current_values(s, NULL, named_variables(s, node->as.assign.value));
    for (size_t i = 0; i < targets.count; i++)
        show_variable(s, targets.items[i], values.items[i], node->span, (IrVariable){0});
    return true;
}

void declare_containers(Builder *s) {
    Asts body = s->function->body;
    const Ast *collector = ast_keyword_collector(s->function->ssa.tree);
    Variable *keywords = collector ? find_variable(s, collector->as.named.name) : NULL;
    if (keywords) keywords->is_container = keywords->is_own_object = true;
    VEC_EACH (statement, body) find_containers(s, *statement);
    search_in((Search){s, note_change, {0}, NULL}, body);
    if (s->function->has_changes)
        VEC_EACH (statement, body) share_changes_of_swap(s, *statement);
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
    if (may_change_container(update) && !container_named(s, update->as.update.target) &&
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
