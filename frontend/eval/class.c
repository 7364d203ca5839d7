/* Classes. */
#include "frontend/eval/values.h"

Object *make_class(Evaluator *ev, Scope *scope, const Ast *node) {
    Class *class = ARENA_NEW(ev->arena, Class);
    class->name = node->as.def->name;
    class->dotted_name = arena_printf(ev->arena, "%s%s", scope->prefix, class->name);
    VEC_EACH (base, node->as.def->bases)
        VEC_PUSH(ev->arena, class->bases, evaluate(ev, scope, *base));
    class->scope = scope_new(ev, SCOPE_CLASS, scope, class->dotted_name);
    execute_block(ev, class->scope, node->as.def->body);
    Object *object = object_new(ev->arena, OBJECT_CLASS);
    object->as.class = class;
    return object;
}
