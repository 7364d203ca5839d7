/* Which existing objects the expressions in skipped code may stand for. */
#include "frontend/eval/flow/skip.h"

static Objects members_of(const Object *object) {
    if (is_sequence(object)) return object->as.items;
    return object->kind == OBJECT_DICT ? object->as.dict->values : (Objects){0};
}

static bool can_change(const Object *object) {
    return is_mutable(object) || object->kind == OBJECT_TUPLE || object->kind == OBJECT_MODULE ||
           object->kind == OBJECT_CLASS;
}

void add_referent(const Skip *skip, Objects *found, Object *object) {
    if (object && can_change(object)) VEC_PUSH(skip->ev->arena, *found, object);
}

static bool gives_view(const Object *array, const Ast *key) {
    Asts parts = key && key->kind == AST_TUPLE ? key->as.items : (Asts){(Ast **)&key, 1, 0};
    VEC_EACH (part, parts)
        if (*part && ((*part)->kind == AST_SLICE ||
                      ((*part)->kind == AST_CONSTANT && (*part)->as.literal.kind != LITERAL_INT)))
            return true;
    return parts.count < array->as.array->ndim || !is_number(array->as.array->element);
}

Objects item_referents(const Skip *skip, Objects containers, const Ast *key) {
    Objects found = {0};
    VEC_EACH (container, containers) {
        if ((*container)->kind == OBJECT_ARRAY && gives_view(*container, key))
            add_referent(skip, &found, *container);
        Objects members = members_of(*container);
        VEC_EACH (member, members) add_referent(skip, &found, *member);
    }
    return found;
}

/* A new tuple that holds `items`. */
static Objects holder_of(const Skip *skip, Objects items) {
    Objects found = {0};
    if (items.count)
        add_referent(skip, &found, object_sequence(skip->ev->arena, OBJECT_TUPLE, items));
    return found;
}

static Objects all_referents(const Skip *skip, Asts nodes) {
    Objects found = {0};
    VEC_EACH (node, nodes) {
        Objects each = referents(skip, *node);
        VEC_EACH (object, each) add_referent(skip, &found, *object);
    }
    return found;
}

/* Follows getters: functions that end by returning a name, or a part of one. */
static Objects returned_by(const Skip *skip, const Function *function) {
    Asts body = function_body(function->tree);
    const Ast *value = VEC_LAST(body)->kind == AST_RETURN ? VEC_LAST(body)->as.value : NULL;
    const Ast *root = value;
    while (root && (root->kind == AST_SUBSCRIPT || root->kind == AST_ATTRIBUTE))
        root = root->kind == AST_SUBSCRIPT ? root->as.pair.first : root->as.attribute.value;
    if (!root || root->kind != AST_NAME || !span_is_users(root->span)) return (Objects){0};
    Skip inside = {.ev = skip->ev,
                   .scope = unrun_scope(skip->ev, function->scope, function->tree),
                   .aliases = ARENA_NEW(skip->ev->arena, Map)};
    return referents(&inside, value);
}

static Objects call_referents(const Skip *skip, const Ast *node) {
    const Ast *callee = node->as.call.callee;
    const Object *known = peek_value(skip->ev, skip->scope, callee);
    if (known && known->kind == OBJECT_FUNCTION) return returned_by(skip, known->as.function);
    if (known && known->kind == OBJECT_LIBRARY) {
        if (has_word(" builtins.enumerate builtins.zip ", known->as.library))
            return holder_of(
                skip, holder_of(skip, item_referents(skip, all_referents(skip, node->as.call.args),
                                                     NULL)));
        if (has_word(" builtins.reversed numpy.asarray numpy.ravel numpy.reshape ",
                     known->as.library))
            return all_referents(skip, node->as.call.args);
        Objects found = {0};
        if (is_library(known, "builtins.globals"))
            add_referent(skip, &found, skip->scope->module->object);
        return found;
    }
    if (callee->kind != AST_ATTRIBUTE) return (Objects){0};
    Symbol method = callee->as.attribute.name;
    if (has_word(" reshape ravel view transpose squeeze swapaxes values ", method))
        return referents(skip, callee->as.attribute.value);
    if (!has_word(" get setdefault items ", method)) return (Objects){0};
    Objects items = item_referents(skip, referents(skip, callee->as.attribute.value), NULL);
    return string_equal(method, "items") ? holder_of(skip, holder_of(skip, items)) : items;
}

static Objects attribute_referents(const Skip *skip, const Ast *node) {
    Objects owners = referents(skip, node->as.attribute.value), found = {0};
    bool is_view = has_word(" T flat real imag ", node->as.attribute.name);
    VEC_EACH (owner, owners)
        add_referent(skip, &found,
                     (*owner)->kind == OBJECT_ARRAY && is_view
                         ? *owner
                         : peek_attribute(skip->ev, *owner, node->as.attribute.name));
    return found;
}

static Objects name_referents(const Skip *skip, Symbol name) {
    Objects found = {0};
    const Objects *aliased = map_get(skip->aliases, name);
    if (aliased)
        VEC_EACH (object, *aliased) add_referent(skip, &found, *object);
    add_referent(skip, &found, scope_peek(skip->ev, skip->scope, name));
    return found;
}

Objects referents(const Skip *skip, const Ast *node) {
    switch (node->kind) {
    case AST_NAME: return name_referents(skip, node->as.name);
    case AST_ATTRIBUTE: return attribute_referents(skip, node);
    case AST_SUBSCRIPT:
        return item_referents(skip, referents(skip, node->as.pair.first), node->as.pair.second);
    case AST_CALL: return call_referents(skip, node);
    case AST_TUPLE:
    case AST_LIST: return holder_of(skip, all_referents(skip, node->as.items));
    case AST_BOOL_OP: return all_referents(skip, node->as.bool_op.values);
    case AST_IF_EXP:
        return all_referents(skip,
                             LIST_OF(Asts, Ast *, node->as.choice.body, node->as.choice.orelse));
    default: return (Objects){0};
    }
}

void add_aliases(const Skip *skip, Symbol name, Objects objects) {
    if (!objects.count) return;
    Objects *known = map_get(skip->aliases, name);
    if (!known)
        map_put(skip->ev->arena, skip->aliases, name, known = ARENA_NEW(skip->ev->arena, Objects));
    VEC_EACH (object, objects) {
        bool is_new = true;
        VEC_EACH (old, *known) is_new &= *old != *object;
        if (is_new && known->count < 1024) VEC_PUSH(skip->ev->arena, *known, *object);
    }
}
