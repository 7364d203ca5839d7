#include "typeinfer/sharing.h"

#include <string.h>

#include "compiler/ir/origins.h"
#include "frontend/ssa/pending_changes.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/classes/boxes.h"

/* How many lists and dicts it has inside each other. A box hides its own. */
static unsigned container_depth(const Type *type) {
    if (type->kind == TYPE_OPTIONAL) return container_depth(type->element);
    unsigned depth = is_growing_list(type) ? container_depth(type->element) : 0;
    VEC_EACH (part, type->members) {
        unsigned inner = container_depth(*part);
        if (inner > depth) depth = inner;
    }
    return depth + is_container(type);
}

/* It has one inside it. */
static bool nests_containers(const Type *type) {
    if (type->kind == TYPE_OPTIONAL) return nests_containers(type->element);
    return container_depth(type) > is_container(type);
}

static Operand refuse_second_name(Typer *t) {
    return fail(t, "use a copy here, as from `list(x)` or `dict(x)`",
                "this list or dict gets a second name, and is then changed");
}

/* A value in a branch that is pruned has no type. */
static bool is_typed_container(const Typer *t, const IrNode *value) {
    const Type *type = t->values[value->id].type;
    return type && container_depth(type);
}

/* The values that this is another name for. */
static IrNodes sources_of(Typer *t, const IrNode *value) {
    const IrNode *owner = ir_definer(value);
    if (owner->op == IR_PY_UNPACK) {
        const IrNode *whole = owner->args.items[0];
        bool is_after_change = is_operator(whole, " _pyk.after ") && value->as.place.index == 0;
        return (IrNodes){whole->args.items, is_after_change, 0};
    }
    bool is_passed_on = value->op == IR_PY_READ || value->op == IR_PY_RECAPTURE ||
                        is_operator(value, " _pyk.unshared ");
    return is_passed_on ? (IrNodes){value->args.items, 1, 0} : incoming_values(t->arena, value);
}

/* `value`, and each container that flows into it. */
static IrNodes history_of(Typer *t, IrNode *value) {
    IrNodes found = {0};
    Map seen = {0};
    VEC_PUSH(t->arena, found, unpacked_from(value));
    for (size_t i = 0; i < found.count; i++) {
        IrNodes sources = sources_of(t, found.items[i]);
        VEC_EACH (source, sources) {
            if (map_get(&seen, *source) || !is_typed_container(t, *source)) continue;
            map_put(t->arena, &seen, *source, *source);
            VEC_PUSH(t->arena, found, unpacked_from(*source));
        }
    }
    return found;
}

static bool makes_container(const IrNode *value) {
    return makes_object(value) || value->op == IR_PY_CONSTANT;
}

/* `t->borrowed` has the calls that gave such a container, and the values that a field has kept. */
static bool is_borrowed(Typer *t, IrNode *value) {
    IrNodes history = history_of(t, value);
    VEC_EACH (each, history)
        if (map_get(&t->borrowed, *each) || !(makes_container(*each) || sources_of(t, *each).count))
            return true;
    return false;
}

bool has_a_name(Typer *t, IrNode *value) {
    IrNodes history = history_of(t, value);
    VEC_EACH (each, history)
        if ((*each)->op == IR_PY_READ || map_get(&t->function->chained, *each)) return true;
    return is_borrowed(t, value);
}

void note_return(Typer *t, IrNode *value) {
    if (is_typed_container(t, value)) t->inference->borrowing.returns_one |= is_borrowed(t, value);
}

void note_kept(Typer *t, const Type *type) {
    t->inference->borrowing.keeps_one |= container_depth(type) > 0;
}

void note_items_kept(Typer *t, const Type *container) {
    t->inference->borrowing.keeps_one |= nests_containers(container);
}

/* The last part of the name of the builtin that it calls; NULL for any other callee. */
static const char *called_builtin(const Typer *t, const IrNode *call) {
    const Type *callee = t->values[call->args.items[0]->id].type;
    if ((callee->kind != TYPE_LIBRARY && callee->kind != TYPE_METHOD) || !callee->name) return NULL;
    const char *dot = strrchr(callee->name, '.');
    return dot ? dot + 1 : callee->name;
}

/* The prelude may return an argument for a copy, so only a builtin's name tells. */
static bool returns_borrowed(const Typer *t, const IrNode *call) {
    const char *builtin = called_builtin(t, call);
    return builtin
               ? has_word(" choice get getattr getitem max min next reduce setdefault ", builtin)
               : t->inference->borrowing.returns_one;
}

/* Whether only the items of the operand at `index` can get into `value`, or, with `is_copied`,
 * into its items. */
static bool takes_items(const Typer *t, const IrNode *value, size_t index, bool is_copied) {
    if (value->op == IR_PY_TUPLE) return false;
    if (ir_definer(value)->op == IR_PY_UNPACK || is_loop_item(value)) return true;
    if (value->op == IR_PY_OPERATOR)
        return is_copied || !has_word(" _pyk.read_once _pyk.stored _pyk.unshared _pyk.view "
                                      "builtins.map ",
                                      value->as.py.name);
    if (value->op != IR_PY_CALL) return is_copied;
    const IrNode *callee = value->args.items[0];
    if (callee->op == IR_PY_CLOSURE)
        return ((const SsaFunction *)callee->as.py.detail)->is_comprehension;
    const char *builtin = called_builtin(t, value);
    const CallShape *shape = value->as.py.detail;
    return builtin && index < value->args.count - shape->keywords.count &&
           (is_copied || has_word(" copy dict list sorted tuple ", builtin));
}

/* Whether the expression `value` may be or hold the container that `read` gives; with `is_copied`,
 * whether it may hold it. */
static bool leads_to(Typer *t, IrNode *value, const IrNode *read, bool is_copied) {
    value = unpacked_from(value);
    if (value == read) return !is_copied;
    if (!is_typed_container(t, value)) return false;
    const Type *type = t->values[value->id].type;
    if (container_depth(type) < container_depth(t->values[read->id].type)) return false;
    bool is_new = makes_container(value) && !map_get(&t->borrowed, value) &&
                  !is_operator(value, " _pyk.unshared ");
    if ((is_copied || is_new) && !nests_containers(type)) return false;
    IrNodes parts = expression_parts(t->arena, value);
    for (size_t i = 0; i < parts.count; i++)
        if (leads_to(t, parts.items[i], read, takes_items(t, value, i, is_copied))) return true;
    return false;
}

static bool refers_to_any(Typer *t, IrNode *value, IrNodes reads, bool is_copied) {
    VEC_EACH (read, reads)
        if (is_typed_container(t, *read) && leads_to(t, value, *read, is_copied)) return true;
    return false;
}

Operand require_unshared(Typer *t, const Call *call) {
    Operand value = call->args.items[0];
    const IrNodes *reads = map_get(&t->function->watched, call->node);
    bool is_shared = reads ? refers_to_any(t, call->node->args.items[0], *reads, false)
                           : container_depth(value.type) > 0;
    return is_shared ? refuse_second_name(t) : value;
}

/* Notes that a field keeps some of `values`. One that the function has made is no caller's. */
static void keep(Typer *t, IrNodes values) {
    bool is_callers = false;
    VEC_EACH (value, values) {
        if (!is_typed_container(t, *value)) continue;
        is_callers |= nests_containers(t->values[(*value)->id].type) || is_borrowed(t, *value);
        IrNodes history = history_of(t, *value);
        VEC_EACH (each, history)
            if (makes_container(*each)) map_put(t->arena, &t->borrowed, *each, *each);
    }
    t->inference->borrowing.keeps_one = is_callers;
}

/* For an operation that keeps its operands, or the items of the first `copied` of them. */
static bool may_keep_operands(Typer *t, const IrNode *node, size_t copied) {
    for (size_t i = 0; i < node->args.count; i++) {
        if (!refers_to_any(t, node->args.items[i], t->function->changing_reads, i < copied))
            continue;
        t->b.span = node->args.items[i]->span;
        refuse_second_name(t);
        return false;
    }
    return true;
}

static Operand end_call(Typer *t, const IrNode *call, Operand result) {
    const CallShape *shape = call->as.py.detail;
    const char *builtin = called_builtin(t, call);
    if (builtin && has_word(" extend update ", builtin) &&
        !may_keep_operands(t, call, call->args.count - shape->keywords.count))
        return error_operand();
    if (!container_depth(result.type) || !returns_borrowed(t, call)) return result;
    map_put(t->arena, &t->borrowed, call, call);
    return shape->is_changed ? refuse_second_name(t) : result;
}

/* We would give the place a new container, where Python changes the one that is there. */
static bool changes_what_is_not_owned(const Typer *t, const IrNode *node) {
    if (node->op != IR_PY_OPERATOR || !is_in_place_spelling(node->as.py.detail)) return false;
    const IrNode *place = node->args.items[0];
    const Type *type = t->values[place->id].type;
    if (is_box(type)) return string_equal(node->as.py.detail, "*=");
    return span_is_users(node->span) &&
           (is_module_dict(type) || (is_container(type) && place->op != IR_PY_READ));
}

static Operand checked_result(Typer *t, const IrNode *node, Operand result) {
    if (node->op == IR_PY_READ && map_get(&t->function->watched, node) && is_container(result.type))
        return fail(t, "make the change in a statement of its own",
                    "`%s` is read here, and changed before that value is used", node->as.py.name);
    if (changes_what_is_not_owned(t, node))
        return fail(t, "assign a new one, as in `x = x + y` or `x = x | y`",
                    "`%s` cannot change this list or dict in place",
                    (const char *)node->as.py.detail);
    if (node->op == IR_PY_SET_ATTRIBUTE) {
        keep(t, ir_slice(node->args, 1));
    } else if (t->inference->borrowing.keeps_one) {
        if (!may_keep_operands(t, node, 0)) return error_operand();
        keep(t, node->args);
    }
    return node->op == IR_PY_CALL ? end_call(t, node, result) : result;
}

Borrowing begin_operation(Typer *t) {
    Borrowing outer = t->inference->borrowing;
    t->inference->borrowing = (Borrowing){0};
    return outer;
}

Operand end_operation(Typer *t, const IrNode *node, Borrowing outer, Operand result) {
    /* In a loop it is typed again, and makes another container. */
    if (map_get(&t->borrowed, node)) map_put(t->arena, &t->borrowed, node, NULL);
    if (!is_error(result.type)) result = checked_result(t, node, result);
    outer.keeps_one |= t->inference->borrowing.keeps_one;
    t->inference->borrowing = outer;
    return result;
}
