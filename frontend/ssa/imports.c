/* Imports inside a function. Each name that one binds is a constant. */
#include "frontend/eval/reading.h"
#include "frontend/eval/scope.h"
#include "frontend/eval/values.h"
#include "frontend/ssa/builder.h"

static bool is_modelled(Symbol package) {
    return is_library_package(package) || has_word(" cupy gc time timeit ", package);
}

/* NULL unless it comes from a package that we model. */
static IrNode *build_from_library(Builder *s, const Ast *node, const Ast *alias) {
    Symbol name = alias->as.alias.name;
    if (node->kind == AST_IMPORT) {
        if (!is_modelled(name)) return NULL;
        if (!alias->as.alias.as) name = ast_imported_name(s->c, alias);
    } else {
        if (node->as.import_from.level || !is_modelled(node->as.import_from.module)) return NULL;
        name = arena_printf(s->arena, "%s.%s", node->as.import_from.module, name);
    }
    return emit_constant(s, alias->span, library_object(s->ev, name));
}

static bool may_fail_to_load(const Object *object) {
    const Module *module = object && object->kind == OBJECT_MODULE ? object->as.module : NULL;
    return module && (module->is_missing || module->obstacle);
}

static IrNode *build_from_module(Builder *s, const Ast *node, const Ast *alias) {
    Object *module = function_import(s->ev, s->function->ssa.owner, node, alias);
    if (s->attempts && (may_fail_to_load(module) ||
                        may_fail_to_load(peek_attribute(s->ev, module, alias->as.alias.name))))
        return refuse(
            s, alias->span, "a `try` whose import may fail",
            "add any missing module's folder with `-I DIR`, or move the `try` to the top level");
    IrNode *value = emit_constant(s, alias->span, module);
    if (node->kind == AST_IMPORT) return value;
    return emit(s, IR_PY_ATTRIBUTE, alias->span, alias->as.alias.name, NULL, IR_LIST(value));
}

void build_import(Builder *s, const Ast *node) {
    VEC_EACH (alias, node->kind == AST_IMPORT ? node->as.items : node->as.import_from.names) {
        Symbol name = ast_imported_name(s->c, *alias);
        if (!name) {
            refuse(s, node->span, "`import *`", "move it to the top of the file");
            return;
        }
        IrNode *value = build_from_library(s, node, *alias);
        assign_name(s, name, (*alias)->span, value ? value : build_from_module(s, node, *alias));
    }
}
