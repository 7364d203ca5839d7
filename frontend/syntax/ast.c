#include "frontend/syntax/ast.h"

#include <string.h>

#include "frontend/syntax/ast_schema.h"

const char *operator_spelling(Operator op) {
#define X(tag, class, spelling, function) spelling,
    static const char *const spellings[] = {AST_OPERATORS(X)};
#undef X
    return spellings[op];
}

const char *operator_function(Operator op) {
#define X(tag, class, spelling, function) #function,
    static const char *const functions[] = {AST_OPERATORS(X)};
#undef X
    return functions[op];
}

void ast_each_child(const Ast *node, AstVisitor *visit, void *context) {
    for (const AstField *field = ast_schemas[node->kind].fields; field->name; field++) {
        if (field->kind == FIELD_NODE) {
            const Ast *child = *(Ast *const *)ast_field(node, field);
            if (child) visit(context, child);
        } else if (field->kind == FIELD_NODES) {
            VEC_EACH (child, *(const Asts *)ast_field(node, field))
                if (*child) visit(context, *child);
        }
    }
}

Ast *ast_copy(Arena *arena, const Ast *node, AstReplacer *replace, void *context) {
    Ast *copy = node ? replace(context, node) : NULL;
    if (copy || !node) return copy;
    copy = arena_copy(arena, node, sizeof *node);
    const AstSchema *schema = &ast_schemas[node->kind];
    if (schema->boxed_size) copy->as.def = arena_copy(arena, node->as.def, schema->boxed_size);
    for (const AstField *field = schema->fields; field->name; field++) {
        void *place = (void *)ast_field(copy, field);
        if (field->kind == FIELD_NODE)
            *(Ast **)place = ast_copy(arena, *(Ast **)place, replace, context);
        if (field->kind != FIELD_NODES) continue;
        Asts children = {0};
        VEC_EACH (child, *(Asts *)place)
            VEC_PUSH(arena, children, ast_copy(arena, *child, replace, context));
        *(Asts *)place = children;
    }
    return copy;
}

typedef struct {
    Compiler *c;
    AstBinder *bind;
    void *context;
} BindingSearch;

static void bind_target(BindingSearch *search, const Ast *target) {
    if (!target) return;
    if (target->kind == AST_NAME) search->bind(search->context, target->as.name, target->span);
    if (target->kind == AST_STARRED) bind_target(search, target->as.value);
    if (target->kind == AST_TUPLE || target->kind == AST_LIST)
        VEC_EACH (item, target->as.items) bind_target(search, *item);
}

Symbol ast_imported_name(Compiler *c, const Ast *alias) {
    Symbol name = alias->as.alias.name;
    if (alias->as.alias.as) return alias->as.alias.as;
    return name[0] == '*' ? NULL : intern_bytes(c, (Bytes){name, strcspn(name, ".")});
}

static void find_bindings(void *context, const Ast *node) {
    BindingSearch *search = context;
    Symbol name = NULL;
    switch (node->kind) {
    case AST_FUNCTION:
    case AST_ASYNC_FUNCTION:
    case AST_CLASS:
        search->bind(search->context, node->as.def->name, node->as.def->name_span);
        return;
    case AST_LAMBDA: return;
    case AST_ASSIGN:
        VEC_EACH (target, node->as.assign.targets) bind_target(search, *target);
        break;
    case AST_DELETE:
        VEC_EACH (target, node->as.items) bind_target(search, *target);
        break;
    case AST_AUG_ASSIGN:
    case AST_ANN_ASSIGN:
    case AST_NAMED:
        if (node->as.update.value) bind_target(search, node->as.update.target);
        break;
    case AST_FOR:
    case AST_ASYNC_FOR: bind_target(search, node->as.flow.target); break;
    case AST_WITH_ITEM: bind_target(search, node->as.pair.second); break;
    case AST_TYPE_ALIAS: bind_target(search, node->as.type_alias.name); break;
    case AST_ALIAS: name = ast_imported_name(search->c, node); break;
    case AST_HANDLER: name = node->as.clause.name; break;
    case AST_MATCH_MAPPING: name = node->as.mapping.rest; break;
    case AST_MATCH_STAR:
    case AST_MATCH_AS: name = node->as.named.name; break;
    default: break;
    }
    if (name) search->bind(search->context, name, node->span);
    ast_each_child(node, find_bindings, search);
}

void ast_each_binding(Compiler *c, const Ast *node, AstBinder *bind, void *context) {
    find_bindings(&(BindingSearch){c, bind, context}, node);
}

typedef struct {
    Symbol name;
    size_t count;
} BindingCount;

static void count_binding(void *context, Symbol name, Span span) {
    (void)span;
    BindingCount *counted = context;
    counted->count += counted->name == name;
}

size_t ast_binding_count(Compiler *c, const Ast *node, Symbol name) {
    BindingCount counted = {name, 0};
    ast_each_binding(c, node, count_binding, &counted);
    return counted.count;
}

Asts ast_parameter_list(Arena *arena, const Ast *function) {
    const Ast *node = function->as.def->parameters;
    Asts list = {0};
    VEC_EACH (parameter, node->as.parameters->positional_only) VEC_PUSH(arena, list, *parameter);
    VEC_EACH (parameter, node->as.parameters->positional) VEC_PUSH(arena, list, *parameter);
    if (node->as.parameters->star) VEC_PUSH(arena, list, node->as.parameters->star);
    VEC_EACH (parameter, node->as.parameters->keyword_only) VEC_PUSH(arena, list, *parameter);
    if (node->as.parameters->star_star) VEC_PUSH(arena, list, node->as.parameters->star_star);
    return list;
}

Bytes ast_docstring(const Ast *definition) {
    Asts body = definition->as.def->body;
    if (!body.count || body.items[0]->kind != AST_EXPRESSION) return (Bytes){0};
    const Ast *value = body.items[0]->as.value;
    bool is_string = value->kind == AST_CONSTANT && value->as.literal.kind == LITERAL_STRING;
    return is_string ? value->as.literal.text : (Bytes){0};
}

const char *ast_dotted_name(Arena *arena, const Ast *node) {
    if (node->kind == AST_NAME) return node->as.name;
    if (node->kind != AST_ATTRIBUTE) return NULL;
    const char *owner = ast_dotted_name(arena, node->as.attribute.value);
    return owner ? arena_printf(arena, "%s.%s", owner, node->as.attribute.name) : NULL;
}

typedef struct {
    bool found, in_loop, needs_value;
} ExitSearch;

static void find_exits(void *context, const Ast *node) {
    ExitSearch *search = context;
    if (search->found || ast_is_definition(node)) return;
    const Ast *value = node->kind == AST_RETURN ? node->as.value : NULL;
    if (search->needs_value)
        search->found =
            value && (value->kind != AST_CONSTANT || value->as.literal.kind != LITERAL_NONE);
    else
        search->found =
            node->kind == AST_RETURN || node->kind == AST_YIELD || node->kind == AST_YIELD_FROM ||
            ((node->kind == AST_BREAK || node->kind == AST_CONTINUE) && !search->in_loop);
    bool was_in_loop = search->in_loop, is_loop = node->kind == AST_FOR || node->kind == AST_WHILE;
    search->in_loop |= is_loop;
    ast_each_child(node, find_exits, search);
    search->in_loop = was_in_loop;
    if (is_loop)
        VEC_EACH (statement, node->as.flow.orelse) find_exits(search, *statement);
}

bool ast_may_leave(Asts code) {
    ExitSearch search = {0};
    VEC_EACH (node, code) find_exits(&search, *node);
    return search.found;
}

bool ast_returns_value(const Ast *function) {
    ExitSearch search = {.found = function->kind == AST_LAMBDA, .needs_value = true};
    VEC_EACH (statement, function->as.def->body) find_exits(&search, *statement);
    return search.found;
}

bool ast_ends_in_raise(Asts block) {
    const Ast *last = block.count ? VEC_LAST(block) : NULL;
    if (!last || last->kind != AST_EXPRESSION || last->as.value->kind != AST_CALL)
        return last && last->kind == AST_RAISE;
    Bytes callee = span_text(last->as.value->as.call.callee->span);
    return bytes_equal(callee, bytes_of("sys.exit")) || bytes_equal(callee, bytes_of("exit")) ||
           bytes_equal(callee, bytes_of("quit"));
}

static void find_main(void *context, const Ast *node) {
    if (node->kind == AST_CONSTANT && node->as.literal.kind == LITERAL_STRING)
        *(bool *)context |= bytes_equal(node->as.literal.text, bytes_of("__main__"));
    ast_each_child(node, find_main, context);
}

bool ast_is_main_block(const Ast *node) {
    bool found = false;
    if (node->kind == AST_IF) find_main(&found, node->as.flow.test);
    return found;
}

typedef struct {
    AstTest *test, *enters;
    bool found;
} Search;

static void search_node(void *context, const Ast *node) {
    Search *search = context;
    search->found = search->found || search->test(node);
    if (!search->found && (!search->enters || search->enters(node)))
        ast_each_child(node, search_node, search);
}

bool ast_contains(const Ast *node, AstTest *test, AstTest *enters) {
    Search search = {test, enters, false};
    ast_each_child(node, search_node, &search);
    return search.found;
}

Asts function_body(const Ast *tree) {
    return tree->kind == AST_LAMBDA ? (Asts){&tree->as.def->value, 1, 0} : tree->as.def->body;
}

const Ast *ast_launched(const Ast *node) {
    const Ast *configured = node->kind == AST_CALL ? node->as.call.callee : node;
    if (configured == node) return NULL;
    if (configured->kind == AST_SUBSCRIPT) return configured->as.pair.first;
    const Ast *method = configured->kind == AST_CALL ? configured->as.call.callee : configured;
    return method->kind == AST_ATTRIBUTE && string_equal(method->as.attribute.name, "forall")
               ? method->as.attribute.value
               : NULL;
}

bool ast_is_launch(const Ast *node) {
    return ast_launched(node);
}
