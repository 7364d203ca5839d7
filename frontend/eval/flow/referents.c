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

Objects referents(const Skip *skip, const Ast *node) {
    Objects found = {0};
    if (node->kind == AST_NAME) {
        const Objects *aliased = map_get(skip->aliases, node->as.name);
        if (aliased)
            VEC_EACH (object, *aliased) add_referent(skip, &found, *object);
        add_referent(skip, &found, scope_peek(skip->ev, skip->scope, node->as.name));
    } else if (node->kind == AST_SUBSCRIPT) {
        return item_referents(skip, referents(skip, node->as.pair.first), node->as.pair.second);
    } else if (node->kind == AST_CALL && node->as.call.callee->kind == AST_ATTRIBUTE) {
        const Ast *method = node->as.call.callee;
        if (has_word(" reshape ravel view transpose squeeze swapaxes ", method->as.attribute.name))
            return referents(skip, method->as.attribute.value);
        if (has_word(" get setdefault values ", method->as.attribute.name))
            return item_referents(skip, referents(skip, method->as.attribute.value), NULL);
    } else if (node->kind == AST_ATTRIBUTE) {
        Objects owners = referents(skip, node->as.attribute.value);
        bool is_view = has_word(" T flat real imag ", node->as.attribute.name);
        VEC_EACH (owner, owners)
            add_referent(skip, &found,
                         (*owner)->kind == OBJECT_ARRAY && is_view
                             ? *owner
                             : peek_attribute(skip->ev, *owner, node->as.attribute.name));
    }
    return found;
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
