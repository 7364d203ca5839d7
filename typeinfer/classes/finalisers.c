/* Compiled code never calls a `__del__`, so it accepts only one whose work could not show. */
#include "frontend/eval/instance_types.h"
#include "typeinfer/classes/classes.h"

typedef struct {
    Evaluator *ev;
    const Object *class;
    Symbol self;
    size_t depth;
    bool may_show;
} Finaliser;

static bool is_self(const Finaliser *f, const Ast *node) {
    return node->kind == AST_NAME && node->as.name == f->self;
}

/* Variables other than `self`, and fields of the instance that is going. */
static bool are_own_targets(const Finaliser *f, Asts targets) {
    VEC_EACH (each, targets) {
        const Ast *target = *each;
        bool is_own = target->kind == AST_TUPLE ? are_own_targets(f, target->as.items)
                      : target->kind == AST_ATTRIBUTE
                          ? is_self(f, target->as.attribute.value)
                          : target->kind == AST_NAME && !is_self(f, target);
        if (!is_own) return false;
    }
    return true;
}

static bool frees_memory(const Ast *call) {
    Symbol callee = ast_last_name(call->as.call.callee);
    return callee && has_word(" collect current_context free_all_blocks getattr hasattr "
                              "get_default_memory_pool synchronize ",
                              callee);
}

static bool runs_own_code(const Finaliser *f, const Ast *attribute) {
    const Object *found = class_member(f->ev, f->class, attribute->as.attribute.name);
    return found && is_self(f, attribute->as.attribute.value) &&
           (object_function(found) || (found->instance && !cached_property(f->ev, found)));
}

/* Leaving its children aside. */
static bool is_harmless(const Finaliser *f, const Ast *node) {
    switch (node->kind) {
    case AST_ASSIGN: return are_own_targets(f, node->as.assign.targets);
    case AST_DELETE: return are_own_targets(f, node->as.items);
    case AST_FOR: return are_own_targets(f, LIST_OF(Asts, Ast *, node->as.flow.target));
    case AST_CALL: return frees_memory(node);
    case AST_ATTRIBUTE: return !runs_own_code(f, node);
    case AST_ALIAS:
    case AST_BOOL_OP:
    case AST_COMPARE:
    case AST_CONSTANT:
    case AST_EXPRESSION:
    case AST_HANDLER:
    case AST_IF:
    case AST_IMPORT:
    case AST_IMPORT_FROM:
    case AST_LIST:
    case AST_NAME:
    case AST_PASS:
    case AST_RETURN:
    case AST_TRY:
    case AST_TUPLE:
    case AST_UNARY: return true;
    default: return false;
    }
}

static bool method_may_show(Finaliser caller, const Object *method);

/* The method of `self.name()`; NULL for any other node. */
static const Object *own_method_called(const Finaliser *f, const Ast *node) {
    if (node->kind != AST_CALL || node->as.call.args.count || node->as.call.keywords.count)
        return NULL;
    const Ast *callee = node->as.call.callee;
    if (callee->kind != AST_ATTRIBUTE || !is_self(f, callee->as.attribute.value)) return NULL;
    const Object *method = class_member(f->ev, f->class, callee->as.attribute.name);
    return is_users_function(method) && method->binding == BINDS_SELF ? method : NULL;
}

static void inspect(void *context, const Ast *node) {
    Finaliser *f = context;
    const Object *method = own_method_called(f, node);
    if (method) {
        f->may_show = f->may_show || method_may_show(*f, method);
        return;
    }
    f->may_show |= !is_harmless(f, node);
    ast_each_child(node, inspect, f);
}

static bool method_may_show(Finaliser caller, const Object *method) {
    enum { DEEPEST = 3 };
    const Ast *tree = object_function(method)->tree;
    Asts parameters = tree->as.def->parameters->as.parameters->positional;
    if (tree->kind != AST_FUNCTION || parameters.count != 1 || caller.depth == DEEPEST) return true;
    Finaliser f = {caller.ev, caller.class, parameters.items[0]->as.named.name, caller.depth + 1,
                   false};
    VEC_EACH (statement, tree->as.def->body) inspect(&f, *statement);
    return f.may_show;
}

bool finaliser_may_show(Typer *t, const Object *class) {
    const Object *method = class_member(t->inference->ev, class, "__del__");
    return is_users_function(method) &&
           method_may_show((Finaliser){.ev = t->inference->ev, .class = class}, method);
}
