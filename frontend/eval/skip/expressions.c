/* Walks expressions that are not run. Each gives its referents. */
#include "frontend/eval/skip/walk.h"

static const char truth_methods[] = " __bool__ __len__ ";

static Objects walk_test(const Skip *skip, const Ast *node) {
    Objects value = walk_expression(skip, node);
    call_methods(skip, value, truth_methods, (PassedList){0}, node->span);
    return value;
}

static bool has_instance(Objects objects) {
    VEC_EACH (object, objects)
        if ((*object)->instance) return true;
    return false;
}

/* Joining or repeating containers makes one with the same items. */
Objects walk_operator(const Skip *skip, const void *site, Operator op, Objects a, Objects b,
                      Span span) {
    Objects both = joined(skip, a, b), results = {0}, items = {0};
    if (has_instance(both)) {
        const char *function = operator_function(op), *end = ends_with(function, "_") ? "_" : "__";
        const char *names =
            arena_printf(skip->ev->arena, " __%s%s __r%s%s ", function, end, function, end);
        if (op >= OP_EQ) names = " __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __contains__ ";
        results = call_methods(skip, both, names, PASSED({.referents = both}), span);
    }
    if (op == OP_IN || op == OP_NOT_IN) items_of(skip, b, NULL, span);
    if (op != OP_ADD && op != OP_MUL && op != OP_BIT_OR) return results;
    bool joins = false;
    VEC_EACH (each, both) {
        if (!is_sequence(*each) && (*each)->kind != OBJECT_DICT) continue;
        add_referents(skip, &items, contents_of(skip, *each, NULL));
        joins = true;
    }
    if (first_unknown(both)) add_referent(skip, &results, first_unknown(both));
    return joins ? joined(skip, results, container_at(skip, site, OBJECT_LIST, items)) : results;
}

static Objects walk_binary(const Skip *skip, const Ast *node) {
    Objects left = node->kind == AST_BINARY ? walk_expression(skip, node->as.binary.left) : NOTHING;
    if (node->as.binary.op == OP_NOT) {
        walk_test(skip, node->as.binary.right);
        return NOTHING;
    }
    return walk_operator(skip, node, node->as.binary.op, left,
                         walk_expression(skip, node->as.binary.right), node->span);
}

static Objects walk_comparison(const Skip *skip, const Ast *node) {
    Objects left = walk_expression(skip, node->as.compare.left);
    for (size_t i = 0; i < node->as.compare.ops.count; i++) {
        Operator op = node->as.compare.ops.items[i];
        Objects right = walk_expression(skip, node->as.compare.rights.items[i]);
        if (op != OP_IS && op != OP_IS_NOT) walk_operator(skip, node, op, left, right, node->span);
        left = right;
    }
    return NOTHING;
}

static Objects walk_alternatives(const Skip *skip, Asts nodes) {
    Objects found = {0};
    VEC_EACH (node, nodes) add_referents(skip, &found, walk_test(skip, *node));
    return found;
}

/* The items of a tuple are told apart by position, and those of a dict by constant key. */

static Objects walk_display(const Skip *skip, const Ast *node) {
    bool is_shared = *made_for(skip, node, NULL) != NULL, is_fixed = node->kind == AST_TUPLE;
    bool is_dict = node->kind == AST_DICT;
    Objects made = container_at(skip, node, is_fixed ? OBJECT_TUPLE : OBJECT_LIST, NOTHING);
    Asts items = is_dict ? node->as.mapping.values : node->as.items;
    for (size_t i = 0; i < items.count; i++) {
        const Ast *key = is_dict ? node->as.mapping.keys.items[i] : NULL;
        if (key) walk_expression(skip, key);
        Objects value = walk_expression(skip, items.items[i]);
        if (is_dict && !key) value = items_of(skip, value, NULL, node->span);
        is_fixed &= items.items[i]->kind != AST_STARRED;
        if (!value.count) continue;
        Symbol name = is_fixed ? position_key(skip->ev, i) : constant_key(skip->ev, key);
        add_stored(skip, stored_in(skip, made.items[0]), name, value, is_shared);
    }
    return made;
}

static void bind_own_name(void *context, Symbol name, Span span) {
    (void)span;
    const Skip *skip = context;
    map_put(skip->ev->arena, &skip->scope->names, name, skip->ev->none);
}

/* Gives the elements. */
Objects walk_comprehension(const Skip *skip, const Ast *node, Objects first) {
    Skip inside = *skip;
    inside.scope = scope_new(skip->ev, SCOPE_FUNCTION, skip->scope, NULL);
    inside.scope->is_unrun = true;
    VEC_EACH (clause, node->as.comp.generators) {
        const Ast *iterable = (*clause)->as.generator.iterable;
        Objects source =
            clause == node->as.comp.generators.items ? first : walk_expression(&inside, iterable);
        Ast loop = {.kind = AST_FOR,
                    .as.flow = {(*clause)->as.generator.target, (*clause)->as.generator.target}};
        ast_each_binding(skip->ev->c, &loop, bind_own_name, &inside);
        store_target(&inside, (*clause)->as.generator.target,
                     items_of(&inside, source, NULL, node->span));
        walk_alternatives(&inside, (*clause)->as.generator.conditions);
    }
    if (node->kind == AST_DICT_COMP) walk_expression(&inside, node->as.comp.key);
    return walk_expression(&inside, node->as.comp.value);
}

/* It is walked where it is read, and also here, since unknown code may read it. */
static Objects walk_generator(const Skip *skip, const Ast *node, Objects first) {
    Object **made = made_for(skip, node, skip->home);
    if (!*made) {
        *made = standin_new(skip, OBJECT_ITERATOR);
        (*made)->as.iterator = ARENA_NEW(skip->ev->arena, Iterator);
    }
    Iterator *iterator = (*made)->as.iterator;
    first = joined(skip, first, referents_of(skip, iterator->source));
    *iterator = (Iterator){.source = standing_for(skip->ev, anything(skip).items[0], first),
                           .code = node,
                           .scope = skip->scope};
    walk_comprehension(skip, node, first);
    return (Objects){made, 1, 0};
}

static Objects walk_repetition(const Skip *skip, const Ast *node) {
    Objects first = walk_expression(skip, node->as.comp.generators.items[0]->as.generator.iterable);
    if (node->kind == AST_GENERATOR) return walk_generator(skip, node, first);
    return container_at(skip, node, OBJECT_LIST, walk_comprehension(skip, node, first));
}

/* The module that `sys.modules[name]` or `import_module(name)` gives. */
static Objects named_module(const Skip *skip, const Ast *function, const char *ending,
                            const Ast *name) {
    const char *dotted =
        function->kind == AST_NAME ||
                (function->kind == AST_ATTRIBUTE && function->as.attribute.value->kind == AST_NAME)
            ? ast_dotted_name(skip->ev->arena, function)
            : NULL;
    if (!dotted || !ends_with(dotted, ending)) return NOTHING;
    const Object *known =
        name->kind == AST_NAME ? scope_peek(skip->ev, skip->scope, name->as.name) : NULL;
    const char *text = known && known->kind == OBJECT_STRING ? known->as.string.data
                                                             : constant_key(skip->ev, name);
    return referents_of(skip, text ? loaded_module(skip->ev, text) : NULL);
}

static Objects walk_subscript(const Skip *skip, const Ast *node) {
    const Ast *key = node->as.pair.second;
    Objects containers = walk_expression(skip, node->as.pair.first);
    walk_expression(skip, key);
    return joined(skip, items_of(skip, containers, key, node->span),
                  named_module(skip, node->as.pair.first, "sys.modules", key));
}

static Objects walk_named(const Skip *skip, const Ast *node) {
    Objects value = walk_expression(skip, node->as.update.value);
    Skip outside = *skip;
    outside.scope = skip->home;
    store_target(&outside, node->as.update.target, value);
    return value;
}

static Objects walk_yield(const Skip *skip, const Ast *node) {
    Objects value = node->as.value ? walk_expression(skip, node->as.value) : NOTHING;
    add_referents(skip, skip->results,
                  node->kind == AST_YIELD ? value : items_of(skip, value, NULL, node->span));
    return NOTHING;
}

/* A function that is only mentioned may be called, with anything. */
static Objects walk_name(const Skip *skip, const Ast *node) {
    Objects found = name_referents(skip, node->as.name);
    VEC_EACH (each, found)
        if ((*each)->kind == OBJECT_FUNCTION && !(*each)->is_standin)
            walk_function(skip, (*each)->as.function, (PassedList){0});
    return found;
}

static void walk_part(void *context, const Ast *node) {
    const Skip *skip = context;
    call_methods(skip, walk_expression(skip, node), " __format__ __str__ __repr__ __index__ ",
                 (PassedList){0}, node->span);
}

static Objects walk_new(const Skip *skip, const Ast *node) {
    switch (node->kind) {
    case AST_CONSTANT: return NOTHING;
    case AST_NAME: return walk_name(skip, node);
    case AST_NAMED: return walk_named(skip, node);
    case AST_UNARY:
    case AST_BINARY: return walk_binary(skip, node);
    case AST_COMPARE: return walk_comparison(skip, node);
    case AST_BOOL_OP: return walk_alternatives(skip, node->as.bool_op.values);
    case AST_IF_EXP:
        walk_test(skip, node->as.choice.test);
        return joined(skip, walk_expression(skip, node->as.choice.body),
                      walk_expression(skip, node->as.choice.orelse));
    case AST_TUPLE:
    case AST_LIST:
    case AST_SET:
    case AST_DICT: return walk_display(skip, node);
    case AST_STARRED:
        return items_of(skip, walk_expression(skip, node->as.value), NULL, node->span);
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR: return walk_repetition(skip, node);
    case AST_LAMBDA: return walk_definition(skip, node);
    case AST_ATTRIBUTE:
        return attribute_at(skip, node, walk_expression(skip, node->as.attribute.value));
    case AST_SUBSCRIPT: return walk_subscript(skip, node);
    case AST_CALL:
        return joined(skip, walk_call(skip, node),
                      node->as.call.args.count
                          ? named_module(skip, node->as.call.callee, "import_module",
                                         node->as.call.args.items[0])
                          : NOTHING);
    case AST_AWAIT: return walk_expression(skip, node->as.value);
    case AST_YIELD:
    case AST_YIELD_FROM: return walk_yield(skip, node);
    default: ast_each_child(node, walk_part, (void *)skip); return NOTHING;
    }
}

Objects walk_expression(const Skip *skip, const Ast *node) {
    const Evaluated *done = &skip->walk->done;
    skip->walk->work++;
    for (size_t i = 0; !skip->depth && i < done->nodes.count; i++)
        if (done->nodes.items[i] == node) return referents_of(skip, done->values.items[i]);
    return walk_new(skip, node);
}
