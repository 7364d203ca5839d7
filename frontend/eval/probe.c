/* Finds things by dotted name. */
#include <string.h>

#include "frontend/eval/values.h"

Object *evaluate_alone(Evaluator *ev, Scope *scope, const Ast *node) {
    ev->steps = 0;
    Object *value = evaluate(ev, scope, node);
    ev->raised = NULL;
    return value;
}

Object *find_by_name(Evaluator *ev, Module *module, const char *name) {
    Object *object = NULL;
    for (const char *at = name;; at += strcspn(at, ".") + 1) {
        Symbol part = intern_bytes(ev->c, (Bytes){at, strcspn(at, ".")});
        object = object ? object_attribute(ev, object, part, (Span){0})
                        : scope_lookup(ev, &module->scope, part);
        if (!object || !strchr(at, '.')) return object;
    }
}
