/* A kernel that is defined in a function may read that function's numbers, as `rows` after
 * `rows, columns = x.shape`. Compiled alone, it takes each that is not known as a parameter. */
#include "frontend/entry/search.h"

static const Type *joined(const Type *a, const Type *b) {
    return a == b ? a : NULL;
}

static bool is_attribute(const Ast *node, const char *names) {
    return node->kind == AST_ATTRIBUTE && has_word(names, node->as.attribute.name);
}

static bool is_extents(const Ast *node) {
    bool is_slice = node->kind == AST_SUBSCRIPT && node->as.pair.second->kind == AST_SLICE;
    return is_attribute(is_slice ? node->as.pair.first : node, " shape ");
}

typedef struct {
    const EntrySearch *s;
    const Function *function; /* the one around the kernel */
} Around;

static const Type *type_of_name(Around *around, Symbol name, size_t depth);

static const Type *type_of_call(Around *around, const Ast *call) {
    const char *name = ast_dotted_name(around->s->c->arena, call->as.call.callee);
    if (!name) return NULL;
    if (has_word(" len int math.ceil math.floor ", name)) return type_int64;
    if (has_word(" float math.sqrt math.exp math.log math.sin math.cos ", name))
        return type_float64;
    return annotated_type(around->s->ev, around->function, call->as.call.callee);
}

static const Type *type_of_arithmetic(const Ast *node, const Type *left, const Type *right) {
    bool are_pythons = (left == type_int64 || left == type_float64) &&
                       (right == type_int64 || right == type_float64);
    if (!are_pythons || node->as.binary.op == OP_POW) return NULL;
    return left == right && node->as.binary.op != OP_DIV ? left : type_float64;
}

/* NULL unless the source alone shows it. */
static const Type *type_of_expression(Around *around, const Ast *node, size_t depth) {
    if (depth++ > LIMIT_NESTING) return NULL;
    switch (node->kind) {
    case AST_NAME: return type_of_name(around, node->as.name, depth);
    case AST_CALL: return type_of_call(around, node);
    case AST_ATTRIBUTE:
        return is_attribute(node, " size ndim itemsize nbytes ") ? type_int64 : NULL;
    case AST_SUBSCRIPT:
        return is_extents(node->as.pair.first) && !is_extents(node) ? type_int64 : NULL;
    case AST_BINARY:
        return type_of_arithmetic(node, type_of_expression(around, node->as.binary.left, depth),
                                  type_of_expression(around, node->as.binary.right, depth));
    case AST_CONSTANT: {
        const Object *value = evaluate_literals(around->s->ev, node);
        return value->kind == OBJECT_NUMBER ? value->as.number.type : NULL;
    }
    default: return NULL;
    }
}

typedef struct {
    Around *around;
    Symbol name;
    size_t depth, bindings, understood;
    const Type *type;
} Search;

static void note_type(Search *search, const Type *type) {
    search->type = search->understood++ ? joined(search->type, type) : type;
}

static void note_assignment(Search *search, const Ast *target, const Ast *value) {
    if (target->kind == AST_NAME && target->as.name == search->name)
        note_type(search,
                  value ? type_of_expression(search->around, value, search->depth) : type_int64);
    if (target->kind != AST_TUPLE || !value) return;
    bool is_parallel = value->kind == AST_TUPLE && value->as.items.count == target->as.items.count;
    for (size_t i = 0; (is_parallel || is_extents(value)) && i < target->as.items.count; i++)
        note_assignment(search, target->as.items.items[i],
                        is_parallel ? value->as.items.items[i] : NULL);
}

static void find_assignments(void *context, const Ast *node) {
    if (node->kind == AST_ASSIGN)
        VEC_EACH (target, node->as.assign.targets)
            note_assignment(context, *target, node->as.assign.value);
    if (!ast_is_definition(node)) ast_each_child(node, find_assignments, context);
}

static void count_binding(void *context, Symbol name, Span span) {
    (void)span;
    Search *search = context;
    search->bindings += name == search->name;
}

/* Every binding of the name must give it the same type. */
static const Type *type_of_name(Around *around, Symbol name, size_t depth) {
    const EntrySearch *s = around->s;
    const Function *function = around->function;
    Search search = {around, name, depth + LIMIT_NESTING / 8, 0, 0, NULL};
    Asts parameters = ast_parameter_list(s->c->arena, function->tree);
    VEC_EACH (parameter, parameters) {
        if ((*parameter)->as.named.name != name) continue;
        search.bindings++;
        note_type(&search, annotated_type(s->ev, function, (*parameter)->as.named.value));
    }
    VEC_EACH (statement, function->tree->as.def->body) {
        ast_each_binding(s->c, *statement, count_binding, &search);
        find_assignments(&search, *statement);
    }
    const Object *global = search.bindings ? NULL : function_global(s->ev, function, name);
    if (global) return global->kind == OBJECT_NUMBER ? global->as.number.type : NULL;
    return search.bindings == search.understood && search.type && is_number(search.type)
               ? search.type->plain
               : NULL;
}

typedef struct {
    const EntrySearch *s;
    const Function *reader;
    Symbols own;
    Map *seen; /* functions and names */
    OuterNumbers *found;
} Reading;

static void read_function(Reading outer, const Function *function);

static void note_own(void *context, Symbol name, Span span) {
    (void)span;
    Reading *r = context;
    VEC_PUSH(r->s->c->arena, r->own, name);
}

static void read_names(void *context, const Ast *node) {
    Reading *r = context;
    ast_each_child(node, read_names, r);
    if (node->kind != AST_NAME || symbols_contain(r->own, node->as.name)) return;
    const Scope *scope = r->reader->scope;
    while (scope && !map_get(&scope->names, node->as.name)) scope = scope->outer;
    if (!scope || !scope->probed) return;
    const Object *value = function_global(r->s->ev, r->reader, node->as.name);
    if (value && object_function(value)) read_function(*r, object_function(value));
    if (!value || !is_unknown(value) || map_get(r->seen, node->as.name)) return;
    map_put(r->s->c->arena, r->seen, node->as.name, node);
    const Type *type = type_of_name(&(Around){r->s, scope->probed}, node->as.name, 0);
    VEC_PUSH(r->s->c->arena, *r->found, (OuterNumber){node->as.name, value, type});
}

static void read_function(Reading r, const Function *function) {
    if (map_get(r.seen, function)) return;
    map_put(r.s->c->arena, r.seen, function, function);
    r.reader = function;
    r.own = parameter_names(r.s->c->arena, function);
    VEC_EACH (statement, function->tree->as.def->body)
        ast_each_binding(r.s->c, *statement, note_own, &r);
    VEC_EACH (statement, function->tree->as.def->body) read_names(&r, *statement);
}

OuterNumbers outer_numbers_of(const EntrySearch *s, const Entry *entry) {
    OuterNumbers found = {0};
    if (entry->kind == ENTRY_KERNEL)
        read_function((Reading){s, .seen = &(Map){.index = {0}}, .found = &found},
                      entry->jit->function);
    return found;
}
