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
    if (!object) return;
    if (is_unknown(object))
        VEC_EACH (each, object->as.unknown.referents)
            if (can_change(*each)) VEC_PUSH(skip->ev->arena, *found, *each);
    Object *owner = namespace_owner(skip->ev, object);
    if (can_change(object)) VEC_PUSH(skip->ev->arena, *found, owner ? owner : object);
}

Symbol written_string(Evaluator *ev, const Ast *node) {
    return node && node->kind == AST_CONSTANT && node->as.literal.kind == LITERAL_STRING
               ? intern_bytes(ev->c, node->as.literal.text)
               : NULL;
}

Object *enclosing_class(Evaluator *ev, const Scope *scope) {
    while (scope && scope->kind != SCOPE_CLASS) scope = scope->outer;
    return scope ? map_get(&value_state(ev)->classes, scope) : NULL;
}

static Objects just(const Skip *skip, Object *object) {
    Objects found = {0};
    add_referent(skip, &found, object);
    return found;
}

/* Stands for the view that `array[key]` may be: only its storage and rank count. NULL if that is a
 * number. */
static Object *view_of(const Skip *skip, Object *array, const Ast *key) {
    Asts parts = key && key->kind == AST_TUPLE ? key->as.items : (Asts){(Ast **)&key, 1, 0};
    VEC_EACH (part, parts)
        if (*part && ((*part)->kind == AST_SLICE ||
                      ((*part)->kind == AST_CONSTANT && (*part)->as.literal.kind != LITERAL_INT)))
            return array;
    if (!is_number(array->as.array->element)) return array;
    if (parts.count >= array->as.array->ndim) return NULL;
    Object *view = arena_copy(skip->ev->arena, array, sizeof *view);
    view->as.array = arena_copy(skip->ev->arena, array->as.array, sizeof(HostArray));
    view->as.array->ndim -= parts.count;
    return view;
}

Objects item_referents(const Skip *skip, Objects containers, const Ast *key) {
    Objects found = {0};
    VEC_EACH (container, containers) {
        if ((*container)->kind == OBJECT_ARRAY)
            add_referent(skip, &found, view_of(skip, *container, key));
        Symbol name = written_string(skip->ev, key);
        if (name) add_referent(skip, &found, peek_attribute(skip->ev, *container, name));
        Objects members = members_of(*container);
        VEC_EACH (member, members) add_referent(skip, &found, *member);
    }
    return found;
}

Objects holder_of(const Skip *skip, Objects items) {
    return just(skip, items.count ? object_sequence(skip->ev->arena, OBJECT_TUPLE, items) : NULL);
}

static Objects all_referents(const Skip *skip, Asts nodes) {
    Objects found = {0};
    VEC_EACH (node, nodes) {
        Objects each = referents(skip, *node);
        VEC_EACH (object, each) add_referent(skip, &found, *object);
    }
    return found;
}

static void unset_if_bound(void *context, Symbol name, Span span) {
    (void)span;
    Symbol *sought = context;
    if (*sought == name) *sought = NULL;
}

static bool is_rebound(const Skip *skip, const Function *function, Symbol name) {
    Asts body = function_body(function->tree);
    VEC_EACH (statement, body)
        ast_each_binding(skip->ev->c, *statement, unset_if_bound, (void *)&name);
    return !name;
}

/* Follows getters: functions that end by returning a name, or a part of one. */
static Objects returned_by(const Skip *skip, const Function *function, const Ast *call) {
    Asts body = function_body(function->tree);
    const Ast *value = VEC_LAST(body)->kind == AST_RETURN ? VEC_LAST(body)->as.value : NULL;
    const Ast *root = value;
    while (root && (root->kind == AST_SUBSCRIPT || root->kind == AST_ATTRIBUTE))
        root = root->kind == AST_SUBSCRIPT ? root->as.pair.first : root->as.attribute.value;
    if (!root || root->kind != AST_NAME || !span_is_users(root->span)) return (Objects){0};
    Skip inside = {.ev = skip->ev,
                   .scope = unrun_scope(skip->ev, function->scope, function->tree),
                   .aliases = parameter_aliases(skip, function,
                                                is_rebound(skip, function, root->as.name)
                                                    ? (PassedList){0}
                                                    : passed_by(skip, call))};
    return referents(&inside, value);
}

/* The module that `sys.modules[name]` or `import_module(name)` gives. */
static Objects named_module(const Skip *skip, const Ast *name) {
    const Object *known =
        name->kind == AST_NAME ? scope_peek(skip->ev, skip->scope, name->as.name) : NULL;
    const char *text = known && known->kind == OBJECT_STRING ? known->as.string.data
                                                             : written_string(skip->ev, name);
    return just(skip, text ? loaded_module(skip->ev, text) : NULL);
}

static Objects library_call_referents(const Skip *skip, Symbol name, Asts args) {
    if (has_word(" builtins.enumerate builtins.zip ", name))
        return holder_of(skip,
                         holder_of(skip, item_referents(skip, all_referents(skip, args), NULL)));
    if (has_word(" numpy.split numpy.array_split numpy.hsplit numpy.vsplit numpy.nditer ", name))
        return holder_of(skip, all_referents(skip, args));
    if (args.count &&
        has_word(" builtins.reversed builtins.vars numpy.asarray numpy.asanyarray"
                 " numpy.ascontiguousarray numpy.atleast_1d numpy.atleast_2d numpy.flip numpy.ravel"
                 " numpy.reshape numpy.squeeze numpy.swapaxes numpy.transpose"
                 " numpy.lib.stride_tricks.as_strided ",
                 name))
        return referents(skip, args.items[0]);
    if (string_equal(name, "builtins.type"))
        return just(skip, enclosing_class(skip->ev, skip->scope));
    bool is_global =
        string_equal(name, "builtins.globals") ||
        (skip->scope->kind == SCOPE_MODULE && has_word(" builtins.locals builtins.vars ", name));
    return just(skip, is_global ? skip->scope->module->object : NULL);
}

static bool is_spelled(const Skip *skip, const Ast *node, const char *ending) {
    const char *dotted = ast_dotted_name(skip->ev->arena, node);
    return dotted && ends_with(dotted, ending);
}

static Objects call_referents(const Skip *skip, const Ast *node) {
    const Ast *callee = node->as.call.callee;
    const Object *known = peek_value(skip->ev, skip->scope, callee);
    if (known && known->kind == OBJECT_FUNCTION) return returned_by(skip, known->as.function, node);
    if (known && known->kind == OBJECT_LIBRARY)
        return library_call_referents(skip, known->as.library, node->as.call.args);
    if (node->as.call.args.count && is_spelled(skip, callee, "import_module"))
        return named_module(skip, node->as.call.args.items[0]);
    if (callee->kind != AST_ATTRIBUTE) return (Objects){0};
    Symbol method = callee->as.attribute.name;
    if (has_word(" reshape ravel view transpose squeeze swapaxes values ", method))
        return referents(skip, callee->as.attribute.value);
    if (!has_word(" get setdefault items ", method)) return (Objects){0};
    Objects items = item_referents(skip, referents(skip, callee->as.attribute.value), NULL);
    return string_equal(method, "items") ? holder_of(skip, holder_of(skip, items)) : items;
}

/* The instances that skipped code makes do not exist, so what it stores in attributes is kept by
 * their name, and again by class and name for reads through `self`. */
static Symbol attribute_key(const Skip *skip, const Object *class, Symbol name) {
    if (!class) return name;
    return intern(skip->ev->c, arena_printf(skip->ev->arena, "%s.%s", class->as.class->name, name));
}

void note_stored_attribute(const Skip *skip, Symbol name, Objects values) {
    Map *stored = &skip->ev->program->stored_attributes;
    add_aliases(skip, stored, name, values);
    add_aliases(skip, stored, attribute_key(skip, enclosing_class(skip->ev, skip->scope), name),
                values);
}

static void add_stored_attributes(const Skip *skip, Objects *found, const Ast *attribute) {
    const Map *stored = &skip->ev->program->stored_attributes;
    Symbol name = attribute->as.attribute.name;
    if (!map_get(stored, name)) return;
    const Ast *owner = attribute->as.attribute.value;
    bool is_self = owner->kind == AST_NAME && string_equal(owner->as.name, "self");
    const Object *class = is_self ? enclosing_class(skip->ev, skip->scope) : NULL;
    Objects classes = class ? class->as.class->ancestors : OBJECTS(NULL);
    VEC_EACH (each, classes) {
        const Objects *values = *each && (*each)->kind != OBJECT_CLASS
                                    ? NULL
                                    : map_get(stored, attribute_key(skip, *each, name));
        if (values)
            VEC_EACH (object, *values) add_referent(skip, found, *object);
    }
}

static Objects attribute_referents(const Skip *skip, const Ast *node) {
    Objects owners = referents(skip, node->as.attribute.value), found = {0};
    Symbol name = node->as.attribute.name;
    if (string_equal(name, "__dict__")) return owners;
    if (string_equal(name, "__class__")) return just(skip, enclosing_class(skip->ev, skip->scope));
    add_stored_attributes(skip, &found, node);
    bool is_view = has_word(" T flat real imag ", name);
    VEC_EACH (owner, owners)
        add_referent(skip, &found,
                     (*owner)->kind == OBJECT_ARRAY && is_view
                         ? *owner
                         : peek_attribute(skip->ev, *owner, name));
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
        if (is_spelled(skip, node->as.pair.first, "sys.modules"))
            return named_module(skip, node->as.pair.second);
        return item_referents(skip, referents(skip, node->as.pair.first), node->as.pair.second);
    case AST_CALL: return call_referents(skip, node);
    case AST_TUPLE:
    case AST_LIST: return holder_of(skip, all_referents(skip, node->as.items));
    case AST_DICT: return holder_of(skip, all_referents(skip, node->as.mapping.values));
    case AST_BOOL_OP: return all_referents(skip, node->as.bool_op.values);
    case AST_IF_EXP:
        return all_referents(skip,
                             LIST_OF(Asts, Ast *, node->as.choice.body, node->as.choice.orelse));
    default: return (Objects){0};
    }
}

void add_aliases(const Skip *skip, Map *aliases, Symbol name, Objects objects) {
    if (!objects.count) return;
    Objects *known = map_get(aliases, name);
    if (!known)
        map_put(skip->ev->arena, aliases, name, known = ARENA_NEW(skip->ev->arena, Objects));
    VEC_EACH (object, objects) {
        bool is_new = true;
        VEC_EACH (old, *known) is_new &= *old != *object;
        if (is_new && known->count < 1024) VEC_PUSH(skip->ev->arena, *known, *object);
    }
}
