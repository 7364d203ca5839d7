#include "frontend/syntax/private_names.h"

#include <string.h>

Symbol mangled(Compiler *c, const char *class, Symbol name) {
    class += strspn(class, "_");
    return *class && starts_with(name, "__") && !ends_with(name, "__")
               ? intern(c, arena_printf(c->arena, "_%s%s", class, name))
               : name;
}

const char *unmangled(const char *class, const char *name) {
    class += strspn(class, "_");
    bool is_mangled =
        *name == '_' && starts_with(name + 1, class) && starts_with(name + 1 + strlen(class), "__");
    return is_mangled ? name + 1 + strlen(class) : name;
}

typedef struct {
    Compiler *c;
    const char *class; /* the innermost around this place, or "" */
    bool is_in_class_body;
} Place;

static void mangle_node(void *context, const Ast *visited);

static void mangle_all(Place place, Asts nodes) {
    VEC_EACH (node, nodes) mangle_node(&place, *node);
}

/* Its decorators and defaults belong to the place around it. */
static void mangle_definition(Place *place, Ast *node) {
    Asts body = node->as.def->body;
    bool is_class = node->kind == AST_CLASS;
    mangle_all((Place){place->c, is_class ? node->as.def->name : place->class, is_class}, body);
    node->as.def->body = (Asts){0};
    ast_each_child(node, mangle_node, place);
    node->as.def->body = body;
    if (place->is_in_class_body)
        node->as.def->name = mangled(place->c, place->class, node->as.def->name);
}

static void mangle_node(void *context, const Ast *visited) {
    Place *place = context;
    Ast *node = (Ast *)visited;
    if (node->kind == AST_NAME && place->is_in_class_body)
        node->as.name = mangled(place->c, place->class, node->as.name);
    if (node->kind == AST_ATTRIBUTE)
        node->as.attribute.name = mangled(place->c, place->class, node->as.attribute.name);
    if (ast_is_definition(node) && node->kind != AST_LAMBDA)
        mangle_definition(place, node);
    else
        ast_each_child(node, mangle_node, place);
}

void mangle_private_names(Compiler *c, Ast *module) {
    mangle_node(&(Place){c, "", false}, module);
}
