/* Walks statements that are not run. */
#include "frontend/eval/skip/walk.h"
#include "frontend/syntax/binding.h"

enum { MOST_ROUNDS = 8 }; /* of a loop, each of which carries a referent one assignment further */

static void walk_block(const Skip *skip, Asts block) {
    VEC_EACH (statement, block) walk_statement(skip, *statement);
}

static void walk_child(void *context, const Ast *node) {
    walk_statement(context, node);
}

/* After `x = x.copy()` on a function's main path, `x` no longer stands for what it did. */
static void walk_main_path(const Skip *skip, const Ast *node) {
    const Ast *target = node->kind == AST_ASSIGN && node->as.assign.targets.count == 1
                            ? node->as.assign.targets.items[0]
                            : NULL;
    Objects *known = target && target->kind == AST_NAME && skip->scope->is_unrun
                         ? map_get(&stored_in_scope(skip, skip->scope)->named, target->as.name)
                         : NULL;
    if (!known) {
        walk_statement(skip, node);
        return;
    }
    *known = walk_expression(skip, node->as.assign.value);
    skip->walk->growth++;
}

void walk_body(const Skip *skip, Asts body) {
    VEC_EACH (statement, body)
        if (ast_is_expression(*statement))
            add_referents(skip, skip->results, walk_expression(skip, *statement)); /* a lambda's */
        else
            walk_main_path(skip, *statement);
}

static Object *function_at(const Skip *skip, const Ast *node) {
    Arena *arena = skip->ev->arena;
    Object **made = made_for(skip, node, skip->home);
    if (!*made) {
        *made = standin_new(skip, OBJECT_FUNCTION);
        (*made)->as.function = ARENA_NEW(arena, Function);
    }
    Function function = {.tree = node, .dotted_name = node->as.def->name, .scope = skip->scope};
    Asts defaults = parameter_defaults(arena, node);
    VEC_EACH (each, defaults)
        VEC_PUSH(arena, function.defaults,
                 *each
                     ? standing_for(skip->ev, anything(skip).items[0], walk_expression(skip, *each))
                     : NULL);
    *(*made)->as.function = function;
    return *made;
}

/* The stand-in has what the body binds. The instances are not followed. */
static Objects walk_class(const Skip *skip, const Ast *node) {
    Skip inside = *skip;
    inside.home = inside.scope = scope_new(skip->ev, SCOPE_CLASS, skip->scope, NULL);
    inside.scope->is_unrun = true;
    walk_block(skip, node->as.def->bases);
    walk_block(&inside, node->as.def->body);
    Objects class = container_at(skip, node, OBJECT_LIST, NOTHING);
    MAP_EACH (entry, stored_in_scope(skip, inside.scope)->named)
        if (!named_in(stored_in(skip, class.items[0]), (*entry)->key).count)
            add_stored(skip, stored_in(skip, class.items[0]), (*entry)->key,
                       *(Objects *)(*entry)->value, false);
    return joined(skip, anything(skip), class);
}

/* A function that is defined may be called, with anything. So may the methods of a class. */
Objects walk_definition(const Skip *skip, const Ast *node) {
    Objects value;
    if (node->kind == AST_CLASS) {
        value = walk_class(skip, node);
    } else {
        value = referents_of(skip, function_at(skip, node));
        walk_function(skip, value.items[0]->as.function, (PassedList){0});
    }
    for (size_t i = node->as.def->decorators.count; i-- > 0;) {
        const Ast *decorator = node->as.def->decorators.items[i];
        Objects callees = walk_expression(skip, decorator);
        value = joined(
            skip, value,
            call_all(skip, callees, PASSED({.referents = value}), decorator, decorator->span));
    }
    return value;
}

static bool is_library_import(const Ast *from) {
    Symbol module = from->as.import_from.module;
    return !from->as.import_from.level &&
           (is_library_package(module) || is_standard_module(module));
}

/* Nothing is loaded for skipped code, but it can reach the modules that already are. */
static void walk_import(const Skip *skip, const Ast *node) {
    Asts aliases = node->kind == AST_IMPORT ? node->as.items : node->as.import_from.names;
    VEC_EACH (alias, aliases) {
        Symbol name, full = (*alias)->as.alias.name;
        Object *value = peek_import(skip->ev, skip->scope, node, *alias, &name);
        if (node->kind == AST_IMPORT && is_library_package(full))
            value = library_object(skip->ev, (*alias)->as.alias.as ? full : name);
        if (name[0] != '*')
            store_name(skip, name, value ? referents_of(skip, value) : anything(skip),
                       (*alias)->span);
        else if (skip->walk->who && !is_library_import(node))
            note_change(skip, (Change){CHANGES_ANY_NAME, .scope = &skip->scope->module->scope,
                                       .span = node->span});
    }
}

static void walk_loop(const Skip *skip, const Ast *node) {
    size_t before = SIZE_MAX;
    for (size_t i = 0;
         i < MOST_ROUNDS && before != skip->walk->growth && may_go_on(skip, node->span); i++) {
        Objects test = walk_expression(skip, node->as.flow.test);
        if (node->kind == AST_WHILE)
            call_methods(skip, test, " __bool__ __len__ ", (PassedList){0}, node->span);
        else
            store_target(skip, node->as.flow.target, items_of(skip, test, NULL, node->span));
        before = skip->walk->growth;
        walk_block(skip, node->as.flow.body);
    }
    walk_block(skip, node->as.flow.orelse);
}

/* A manager that is not a class of the program's may give anything that it was made from. */
static void walk_manager(const Skip *skip, const Ast *item) {
    Objects manager = walk_expression(skip, item->as.pair.first), others = {0};
    Objects value =
        call_methods(skip, manager, " __enter__ __exit__ ", (PassedList){0}, item->span);
    VEC_EACH (each, manager)
        if (!(*each)->instance) add_referent(skip, &others, *each);
    add_referents(skip, &value, items_of(skip, others, NULL, item->span));
    if (item->as.pair.second) store_target(skip, item->as.pair.second, value);
}

typedef struct {
    const Skip *skip;
    Objects subject;
} Matching;

static void walk_pattern(void *context, const Ast *node) {
    const Matching *m = context;
    const Skip *skip = m->skip;
    if (ast_is_expression(node)) return;
    Matching inner = *m;
    if (node->kind != AST_MATCH_AS && node->kind != AST_MATCH_OR && node->kind != AST_MATCH_STAR)
        inner.subject = items_of(skip, m->subject, NULL, node->span);
    if (node->kind == AST_MATCH_CLASS) {
        add_referents(skip, &inner.subject, m->subject);
        VEC_EACH (name, node->as.match_class->keywords)
            add_referents(skip, &inner.subject, attribute_of(skip, m->subject, *name, node->span));
    }
    if (node->kind == AST_MATCH_MAPPING && node->as.mapping.rest)
        store_name(skip, node->as.mapping.rest,
                   container_at(skip, node, OBJECT_LIST, inner.subject), node->span);
    if ((node->kind == AST_MATCH_AS || node->kind == AST_MATCH_STAR) && node->as.named.name)
        store_name(skip, node->as.named.name,
                   node->kind == AST_MATCH_AS ? m->subject
                                              : container_at(skip, node, OBJECT_LIST, m->subject),
                   node->span);
    ast_each_child(node, walk_pattern, &inner);
}

static void walk_match(const Skip *skip, const Ast *node) {
    Matching matching = {skip, walk_expression(skip, node->as.match.subject)};
    VEC_EACH (each, node->as.match.cases) {
        walk_pattern(&matching, (*each)->as.clause.test);
        if ((*each)->as.clause.guard) walk_expression(skip, (*each)->as.clause.guard);
        walk_block(skip, (*each)->as.clause.body);
    }
}

static void walk_update(const Skip *skip, const Ast *node) {
    const Ast *target = node->as.update.target;
    Objects old = walk_expression(skip, target),
            value = walk_expression(skip, node->as.update.value);
    store_target(skip, target, update_in_place(skip, node->as.update.op, old, value, target->span));
}

static void walk_assignment(const Skip *skip, Asts targets, const Ast *node) {
    Objects value = node ? walk_expression(skip, node) : NOTHING;
    VEC_EACH (target, targets) store_target(skip, *target, value);
}

void walk_statement(const Skip *skip, const Ast *node) {
    skip->walk->work++;
    switch (node->kind) {
    case AST_ASSIGN: walk_assignment(skip, node->as.assign.targets, node->as.assign.value); break;
    case AST_DELETE: walk_assignment(skip, node->as.items, NULL); break;
    case AST_ANN_ASSIGN:
        if (node->as.update.value)
            walk_assignment(skip, ONE_STATEMENT(node->as.update.target), node->as.update.value);
        break;
    case AST_AUG_ASSIGN: walk_update(skip, node); break;
    case AST_FUNCTION:
    case AST_ASYNC_FUNCTION:
    case AST_CLASS:
        store_name(skip, node->as.def->name, walk_definition(skip, node), node->as.def->name_span);
        break;
    case AST_RETURN:
        if (node->as.value)
            add_referents(skip, skip->results, walk_expression(skip, node->as.value));
        break;
    case AST_FOR:
    case AST_ASYNC_FOR:
    case AST_WHILE: walk_loop(skip, node); break;
    case AST_MATCH: walk_match(skip, node); break;
    case AST_WITH_ITEM: walk_manager(skip, node); break;
    case AST_IMPORT:
    case AST_IMPORT_FROM: walk_import(skip, node); break;
    case AST_GLOBAL:
    case AST_NONLOCAL: scope_declare(skip->ev, skip->scope, node); break;
    case AST_TYPE_ALIAS: store_target(skip, node->as.type_alias.name, NOTHING); break;
    default:
        if (node->kind == AST_HANDLER && node->as.clause.name)
            store_name(skip, node->as.clause.name, NOTHING, node->span);
        if (ast_is_expression(node))
            call_methods(skip, walk_expression(skip, node), " __bool__ __len__ ", (PassedList){0},
                         node->span);
        else
            ast_each_child(node, walk_child, (void *)skip);
    }
}
