/* Types the untyped operations one by one. */
#include <string.h>

#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/live_views.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/captures.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/extensions.h"
#include "typeinfer/host/host.h"
#include "typeinfer/misfit.h"
#include "typeinfer/sharing.h"

Operands operands_of(Typer *t, IrNodes values) {
    Operands operands = {0};
    VEC_EACH (value, values) VEC_PUSH(t->arena, operands, t->values[(*value)->id]);
    return operands;
}

static Operand type_global(Typer *t, Symbol name) {
    Object *object = function_global(t->inference->ev, t->function->owner, name);
    for (size_t i = 0; i < t->outer_numbers.count; i++) {
        OuterNumber outer = t->inference->outer_numbers.items[i];
        if (outer.name == name && outer.unknown == object) return t->outer_numbers.items[i];
    }
    if (object) return operand_from_object(t, object, name);
    Suggestion meant = {.word = name};
    enum { MANY_MESSAGES = 200 }; /* searching all globals for each of thousands is quadratic */
    if (t->c->diags.list.count < MANY_MESSAGES) suggest_globals(t->function->owner, &meant);
    VEC_EACH (variable, t->function->variables) suggestion_offer(&meant, *variable);
    Diag *diag = report(t, "`%s` is not defined", name);
    const char *qualified = strlen(name) > 2 ? builtin_elsewhere(t, name) : NULL;
    if (qualified || meant.best)
        diag_help(diag, "did you mean `%s`?", qualified ? qualified : meant.best);
    else
        diag_help(diag, "define or import it, or supply it with `-D %s=VALUE`",
                  supplying_name(t->inference->ev, t->function->owner, name));
    return error_operand();
}

/* Numba accepts a use that no assignment reaches if one comes earlier in the source. */
static Operand read_unassigned(Typer *t, Symbol name, const IrNode *earlier) {
    static const char help[] = "assign it on some path that leads here";
    const Type *type = earlier ? t->values[earlier->id].type : NULL;
    if (!type || is_interpreted(t) || type == type_unbound || type->kind == TYPE_CONFLICT ||
        is_error(type))
        return fail(t, help, "`%s` is used before it has a value", name);
    Diag *diag = diag_warning(t->diags, "unassigned", t->b.span,
                              "`%s` never has a value here, so it reads as zero", name);
    diag_note(diag, earlier->span, "no path leads from this value to that use");
    diag->help = help;
    return zero_operand(t, type->plain);
}

/* Numba reads such a variable as zero, but Python raises. */
static Operand before_assignment(Typer *t) {
    if (!is_interpreted(t)) return constant_operand(type_unbound);
    return zero_operand(t, type_wrapping(t->c, TYPE_PERHAPS_BOUND, type_unbound));
}

static Operand require_bound(Typer *t, Symbol name, Operand value) {
    bool is_early = is_too_early(value.type);
    const char *cause =
        is_early ? "a loop has given it its final dtype and rank" : "it has a value";
    ir_check(&t->b, ir_unary(&t->b, IR_NOT, value.leaves[0]),
             is_early ? "TypeError" : "UnboundLocalError",
             arena_printf(t->arena, "`%s` is read before %s", name, cause), (IrNodes){0});
    return (Operand){value.type->element, value.leaves + 1};
}

static Operand type_read(Typer *t, const IrNode *node, Operand value) {
    Symbol name = node->as.py.name;
    if (value.type->kind == TYPE_PERHAPS_BOUND) value = require_bound(t, name, value);
    if (value.type == type_unbound) return read_unassigned(t, name, node->as.py.detail);
    if (value.type->kind == TYPE_CONFLICT) {
        report_conflict(t, value.type, arena_printf(t->arena, "`%s`", name));
        return error_operand();
    }
    const Type *declared = t->mode.locals ? map_get(t->mode.locals, name) : NULL;
    if (declared) return convert(t, value, declared);
    if (!(value.type->marks & MARK_MIXED)) return value;
    Diag *diag =
        diag_warning(t->diags, "mixed-sign", t->b.span,
                     "`%s` is uint64 on one path and signed on another, so it is int64 here", name);
    diag_help(diag, "convert with `uint64(...)` or `int64(...)` where it is assigned; Numba would "
                    "make it float64");
    return (Operand){type_int64, value.leaves};
}

/* False after reporting, like the next. */
static bool add_keyword(Typer *t, Call *call, Symbol name, Operand value, IrNode *source) {
    if (symbols_contain(call->keywords, name)) {
        fail(t, "remove one of them", "this call gives two values for `%s`", name);
        return false;
    }
    VEC_PUSH(t->arena, call->keywords, name);
    VEC_PUSH(t->arena, call->args, value);
    VEC_PUSH(t->arena, call->sources, source);
    return true;
}

static bool spread_keywords(Typer *t, Call *call, Operand table, IrNode *source) {
    table = apply(t, "builtins.dict", OPERANDS(table));
    if (is_error(table.type)) return false;
    Operands values = members(t, member(table, 1));
    for (size_t i = 0; i < values.count; i++) {
        const Type *key = table.type->members.items[0]->members.items[i];
        if (key->kind != TYPE_STRING) {
            fail(t, "give the dict strings as keys", "a `%s` cannot name an argument",
                 name_of(t, key));
            return false;
        }
        if (!add_keyword(t, call, intern(t->c, key->name), values.items[i], source)) return false;
    }
    return true;
}

static Operand type_call(Typer *t, const IrNode *node, Operands operands) {
    const CallShape *shape = node->as.py.detail;
    Call call = {.node = node};
    size_t first_named = operands.count - shape->keywords.count;
    for (size_t i = 1; i < first_named; i++) {
        Operand arg = operands.items[i];
        bool spreads = shape->starred[i - 1];
        if (spreads && is_error((arg = spread_to_tuple(t, opened(t, arg))).type)) return arg;
        Operands parts = spreads ? members(t, arg) : (Operands){&arg, 1, 0};
        VEC_EACH (part, parts) {
            VEC_PUSH(t->arena, call.args, *part);
            VEC_PUSH(t->arena, call.sources, node->args.items[i]);
        }
    }
    for (size_t i = first_named; i < operands.count; i++) {
        Symbol name = shape->keywords.items[i - first_named];
        if (!(name ? add_keyword(t, &call, name, operands.items[i], node->args.items[i])
                   : spread_keywords(t, &call, operands.items[i], node->args.items[i])))
            return error_operand();
    }
    Operand result = call_operand(t, operands.items[0], &call);
    return shape->is_stored ? keeping_its_place(t, result, shape->is_reread) : result;
}

static Operand type_operator(Typer *t, const IrNode *node, Operands operands) {
    Call call = {node->as.py.name, node->as.py.detail, operands, .sources = node->args,
                 .node = node};
    if (is_changing_operator(&call)) ask_for_box(t, node->args.items[0]);
    Operand extended = call_operator_extension(t, &call);
    return extended.type ? extended : call_builtin(t, &call);
}

static void type_unpack(Typer *t, const IrNode *node, Operand value) {
    const IrNode *starred = node->as.py.detail;
    Operands parts = is_error(value.type) ? (Operands){0}
                                          : unpack(t, opened(t, value), node->results.count,
                                                   starred ? starred->as.place.index : SIZE_MAX);
    for (size_t i = 0; i < node->results.count; i++)
        t->values[node->results.items[i]->id] = parts.count ? parts.items[i] : error_operand();
}

/* Any attribute of a library name is another, so a misspelt `cuda.threadidx.x` would show late. */
static Operand type_attribute(Typer *t, const IrNode *node, Operand owner) {
    const char *name = node->as.py.name;
    if (is_container(owner.type) && changes_container(t, name)) ask_for_box(t, node->args.items[0]);
    Operand value = get_attribute(t, owner, name);
    bool is_misspelt = owner.type->kind == TYPE_LIBRARY && value.type->kind == TYPE_LIBRARY &&
                       is_misspelt_namespace(t, owner.type->name);
    return is_misspelt ? report_unsupported(t, owner.type->name) : value;
}

static Operand type_assignment(Typer *t, const IrNode *node, Operand owner, Operand value) {
    value = boxed_for_field(t, node, owner, keeping_its_place(t, value, true));
    return is_error(value.type) ? value : set_attribute_of(t, owner, node->as.py.name, value);
}

static Operand type_value(Typer *t, const IrNode *node, Operands operands) {
    const char *name = node->as.py.name;
    switch (node->op) {
    case IR_PY_CONSTANT: return operand_from_object(t, (Object *)node->as.py.detail, NULL);
    case IR_PY_GLOBAL: return type_global(t, name);
    case IR_PY_UNBOUND: return before_assignment(t);
    case IR_PY_READ: return type_read(t, node, operands.items[0]);
    case IR_PY_OPERATOR: return type_operator(t, node, operands);
    case IR_PY_ATTRIBUTE: return type_attribute(t, node, operands.items[0]);
    case IR_PY_SET_ATTRIBUTE: return type_assignment(t, node, operands.items[0], operands.items[1]);
    case IR_PY_CALL: return type_call(t, node, operands);
    case IR_PY_TUPLE:
        operands = with_inner_lists_boxed(t, node, operands);
        return name ? composite(t, list_description(t), operands) : tuple_of(t, operands);
    case IR_PY_CLOSURE:
        return composite(t, (Type){.kind = TYPE_CLOSURE, .object = node->as.py.detail}, operands);
    case IR_PY_FOLLOW:
        return live_view(t, operands.items[0], operands.items[1], node->as.py.detail);
    case IR_PY_RAISE: type_raise(t, operands); return error_operand();
    case IR_PY_REFUSE: diags_add_copy(t->diags, node->as.py.detail); return error_operand();
    default: UNREACHABLE();
    }
}

static Operand type_operation(Typer *t, const IrNode *node, Operands operands) {
    Borrowing outer = begin_operation(t);
    return end_operation(t, node, outer, type_value(t, node, operands));
}

/* A conflict that no variable holds comes from `a if c else b`, `and` or `or`. */
static void reject_conflicts(Typer *t, const IrNode *node, Operands operands) {
    if (node->op == IR_PY_READ || node->op == IR_PY_CLOSURE || node->op == IR_PY_RECAPTURE) return;
    for (size_t i = 0; i < operands.count; i++) {
        if (operands.items[i].type->kind != TYPE_CONFLICT) continue;
        report_conflict(t, operands.items[i].type, "this value");
        operands.items[i] = error_operand();
    }
}

/* An instance that is held by reference must not have its address taken. */
static bool can_be_shown(const Type *type) {
    bool can = type->kind != TYPE_CONFLICT && !is_reference(type) && !is_plain_instance(type) &&
               type->kind != TYPE_CLOSURE && type->kind != TYPE_UNION;
    if (type->kind == TYPE_OPTIONAL) can = can_be_shown(type->element);
    VEC_EACH (part, type->members) can &= can_be_shown(*part);
    return can;
}

static void show_variable(Typer *t, const IrVariable *untyped, Operand value) {
    if (!t->mode.shows_variables || !value.type->leaves.count || !can_be_shown(value.type)) return;
    IrVariable *variable = arena_copy(t->arena, untyped, sizeof *untyped);
    variable->type = value.type->plain;
    ir_emit(&t->b, IR_VARIABLE, NULL, leaves_of(value))->as.variable = variable;
}

/* The prelude's array code checks its arguments and then relies on them, so it must not go on. */
static bool has_refused(const Typer *t) {
    return is_expanded(t->function) && diags_first_error(t->diags, t->first_message);
}

/* No earlier mistake can have made a global such as `random.gauss` unknown. */
static void keep_errors_of_global(Typer *t, const IrNode *callee) {
    const IrNode *root = callee;
    while (root->op == IR_PY_ATTRIBUTE) root = root->args.items[0];
    if (root->op != IR_PY_GLOBAL) return;
    enum { RECENT = 64 }; /* only the arguments' messages came since */
    for (size_t i = t->diags->list.count, left = RECENT; i-- && left--;) {
        Diag *diag = t->diags->list.items[i];
        diag->stands_alone |= diag->severity == SEVERITY_ERROR &&
                              diag->span.source == root->span.source &&
                              diag->span.begin == root->span.begin;
    }
}

/* A function that device code lacks is worth reporting, whatever went wrong with its arguments. */
static Operand skip_operation(Typer *t, const IrNode *node, Operands operands) {
    if (node->op != IR_PY_CALL || !span_is_users(node->span)) return error_operand();
    const Type *callee = operands.items[0].type;
    if (is_error(callee)) keep_errors_of_global(t, node->args.items[0]);
    bool is_missing = callee->kind == TYPE_LIBRARY && !is_builtin(callee->name) &&
                      !has_extension(t, callee->name) && !(is_host_code(t) && is_decorator(callee));
    return is_missing ? report_unsupported(t, callee->name) : error_operand();
}

static void type_node(Typer *t, const IrNode *node) {
    if (node->blocks[0]) {
        type_structure(t, node);
        return;
    }
    Operands operands = operands_of(t, node->args);
    if (node->op != IR_JUMP && node->op != IR_PY_ASSIGN) reject_conflicts(t, node, operands);
    if (node->op == IR_RETURN) note_return(t, node->args.items[0]);
    if (node->op == IR_JUMP || node->op == IR_RETURN)
        add_edge(t, node, operands);
    else if (node->op == IR_PY_ASSIGN)
        show_variable(t, node->as.py.detail, operands.items[0]);
    else if (node->op == IR_PY_RECAPTURE)
        t->values[node->id] =
            with_current_values(t, operands.items[0], t->function->late,
                                (Operands){operands.items + 1, operands.count - 1, 0});
    else if (node->op == IR_PY_UNPACK)
        type_unpack(t, node, operands.items[0]);
    else
        t->values[node->id] = has_error(operands) || has_refused(t)
                                  ? skip_operation(t, node, operands)
                                  : type_operation(t, node, operands);
}

void type_block(Typer *t, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        if (ir_is_terminated(t->b.block)) return;
        t->b.span = (*node)->span;
        fatal_set_place(t->b.span);
        type_node(t, *node);
    }
    ir_emit(&t->b, IR_UNREACHABLE, NULL, (IrNodes){0});
}
