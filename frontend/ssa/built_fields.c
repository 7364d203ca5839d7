/* A field has one type, so a list that grows there has a length that varies, and holds only copies.
 * A variable's list keeps a constant length, and holds anything. So while nothing else can see it,
 * a method's new container is kept in a variable:
 *
 *     self.grids = []                       .grids = []
 *                                           if hasattr(self, "grids"): del self.grids
 *     for n in (64, 32):              ->    for n in (64, 32):
 *         self.grids.append(Grid(n))            .grids.append(Grid(n))
 *                                           self.grids = .grids.copy()
 */
#include "frontend/ssa/builder.h"

typedef struct {
    Compiler *c;
    Symbol self, field;
    const Scope *class;
    bool is_used, is_exposed;
} Building;

static bool is_self(const Building *b, const Ast *node) {
    return node->kind == AST_NAME && node->as.name == b->self;
}

/* The name in `self.name`, or NULL. */
static Symbol field_in(const Building *b, const Ast *node) {
    return node && node->kind == AST_ATTRIBUTE && is_self(b, node->as.attribute.value)
               ? node->as.attribute.name
               : NULL;
}

static const Ast *only_target(const Ast *statement) {
    if (statement->kind == AST_ANN_ASSIGN && statement->as.update.value)
        return statement->as.update.target;
    return statement->kind == AST_ASSIGN && statement->as.assign.targets.count == 1
               ? statement->as.assign.targets.items[0]
               : NULL;
}

static const Ast *assigned_value(const Ast *statement) {
    return statement->kind == AST_ASSIGN ? statement->as.assign.value : statement->as.update.value;
}

/* The first argument, if it calls the builtin of that name. */
static const Ast *argument_of(const Ast *node, const char *builtin) {
    return ast_calls(node, builtin) && node->as.call.args.count ? node->as.call.args.items[0]
                                                                : NULL;
}

static bool asks_for_another_field(const Building *b, const Ast *node) {
    const Ast *name = argument_of(node, "hasattr") ? VEC_LAST(node->as.call.args) : NULL;
    return name && name->kind == AST_CONSTANT &&
           !bytes_equal(name->as.literal.text, bytes_of(b->field));
}

static void survey(void *building, const Ast *node) {
    Building *b = building;
    Symbol field = field_in(b, node);
    if (field_in(b, argument_of(node, "len")) == b->field || asks_for_another_field(b, node))
        return;
    if (field_in(b, changed_object(node)) == b->field) {
        b->is_used = true;
        if (node->kind == AST_SUBSCRIPT) survey(b, node->as.pair.second);
        if (node->kind != AST_CALL) return;
        VEC_EACH (arg, node->as.call.args) survey(b, *arg);
        VEC_EACH (keyword, node->as.call.keywords) survey(b, *keyword);
    } else if (field) {
        b->is_exposed |= field == b->field || map_get(&b->class->names, field); /* a property */
    } else {
        b->is_exposed |= node->kind == AST_RETURN || ast_is_definition(node) || is_self(b, node) ||
                         (node->kind == AST_CALL && field_in(b, node->as.call.callee)) ||
                         (node->kind == AST_NAME && string_equal(node->as.name, "super"));
        ast_each_child(node, survey, b);
    }
}

/* The last statement that uses the container before anything else could see it. */
static size_t end_of_building(Building b, Asts body, size_t first) {
    size_t last = first;
    for (size_t i = first + 1; i < body.count; i++) {
        b.is_used = false;
        survey(&b, body.items[i]);
        if (b.is_exposed) break;
        if (b.is_used) last = i;
    }
    return last;
}

static Ast *node_at(const Building *b, Span span, Ast model) {
    model.span = span;
    return arena_copy(b->c->arena, &model, sizeof model);
}

static Ast *variable_for(void *building, const Ast *node) {
    const Building *b = building;
    if (field_in(b, node) != b->field) return NULL;
    Symbol name = intern(b->c, arena_printf(b->c->arena, "%s.%s", b->self, b->field));
    return node_at(b, node->span, (Ast){AST_NAME, .as.name = name});
}

/* It stands at the end of `last`, where the variable has had its last change. */
static Ast *handing_over(Building *b, const Ast *field, const Ast *last) {
    Span span = {last->span.source, last->span.end - 1, last->span.end};
    Ast *variable = variable_for(b, field);
    variable->span = span;
    Ast *method =
        node_at(b, span, (Ast){AST_ATTRIBUTE, .as.attribute = {variable, intern(b->c, "copy")}});
    Ast *statement = node_at(b, span, (Ast){.kind = AST_ASSIGN});
    VEC_PUSH(b->c->arena, statement->as.assign.targets, (Ast *)field);
    statement->as.assign.value = node_at(b, span, (Ast){AST_CALL, .as.call.callee = method});
    return statement;
}

/* Code that we overlook, such as a subclass's property, must not find the field's old value. */
static Ast *unsetting(const Building *b, const Ast *field) {
    Arena *arena = b->c->arena;
    Span span = field->span;
    Ast *callee = node_at(b, span, (Ast){AST_NAME, .as.name = intern(b->c, "hasattr")}),
        *name = node_at(b, span,
                        (Ast){AST_CONSTANT,
                              .as.literal = {.kind = LITERAL_STRING, .text = bytes_of(b->field)}}),
        *test = node_at(b, span, (Ast){AST_CALL, .as.call.callee = callee}),
        *deletion = node_at(b, span, (Ast){.kind = AST_DELETE}),
        *statement = node_at(b, span, (Ast){AST_IF, .as.flow.test = test});
    VEC_PUSH(arena, test->as.call.args, field->as.attribute.value);
    VEC_PUSH(arena, test->as.call.args, name);
    VEC_PUSH(arena, deletion->as.items, (Ast *)field);
    VEC_PUSH(arena, statement->as.flow.body, deletion);
    return statement;
}

static Asts with_variable(Building *b, Asts body, size_t first, size_t last) {
    Arena *arena = b->c->arena;
    Asts changed = {0};
    for (size_t i = 0; i < body.count; i++) {
        bool is_inside = i >= first && i <= last;
        VEC_PUSH(arena, changed,
                 is_inside ? ast_copy(arena, body.items[i], variable_for, b) : body.items[i]);
        if (i == first) VEC_PUSH(arena, changed, unsetting(b, only_target(body.items[i])));
        if (i == last)
            VEC_PUSH(arena, changed,
                     handing_over(b, only_target(body.items[first]), body.items[i]));
    }
    return changed;
}

/* After that, something else may refer to the instance. */
static void note_leak(void *building, const Ast *node) {
    Building *b = building;
    b->is_exposed |= is_self(b, node) || ast_is_definition(node);
    if (!field_in(b, node) && !argument_of(node, "hasattr")) ast_each_child(node, note_leak, b);
}

Asts with_local_containers(Compiler *c, const Function *function) {
    Asts body = function_body(function->tree),
         parameters = ast_parameter_list(c->arena, function->tree);
    if (function->scope->kind != SCOPE_CLASS || !parameters.count) return body;
    Building b = {c, .self = parameters.items[0]->as.named.name, .class = function->scope};
    for (size_t i = 0; i < body.count && !b.is_exposed; i++) {
        note_leak(&b, body.items[i]);
        b.field = field_in(&b, only_target(body.items[i]));
        if (!b.field || map_get(&b.class->names, b.field) ||
            !makes_container(assigned_value(body.items[i])))
            continue;
        size_t last = end_of_building(b, body, i);
        if (last > i) body = with_variable(&b, body, i, last);
    }
    return body;
}
