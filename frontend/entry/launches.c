/* Finds the types of kernels from their launches in the same file. It reads all of the file's host
 * code, both sides of each `if` and the functions that nothing calls, and follows types only. */
#include "frontend/entry/host_types.h"
#include "frontend/eval/reading.h"
#include "frontend/syntax/binding.h"

enum { MOST_DEPTH = 8, MOST_STATEMENTS = 100000 };

typedef struct {
    HostType kernel;
    HostArguments arguments;
    Span span;
} Launch;

typedef struct Frame {
    struct Frame *outer; /* where its other names are */
    Scope *scope;        /* for those that nothing here has assigned */
    Map names;           /* Symbol to HostType */
    HostType *returned;
} Frame;

typedef struct {
    const EntrySearch *s;
    Arena *arena;
    Frame *module, *frame;
    Map assignments; /* the module's names that are bound once, to themselves; the others to the
                        Reader */
    Map called;      /* the trees of functions */
    VEC(Launch) launches;
    size_t depth, statements;
} Reader;

static HostType read_value(Reader *r, const Ast *node);
static void read_block(Reader *r, Asts statements);

static void set_name(Reader *r, Symbol name, HostType type) {
    Frame *frame = symbols_contain(r->frame->scope->globals, name) ? r->module : r->frame;
    bool is_evaluated = frame == r->module && !type.kind && map_get(&r->assignments, name) == name;
    map_put(r->arena, &frame->names, name,
            is_evaluated ? NULL : arena_copy(r->arena, &type, sizeof type));
}

static HostType read_name(Reader *r, const Ast *node) {
    for (const Frame *frame = r->frame; frame; frame = frame->outer) {
        const HostType *type = map_get(&frame->names, node->as.name);
        if (type) return *type;
        if (map_get(&frame->scope->names, node->as.name)) break;
    }
    return host_type_of(r->s, peek_value(r->s->ev, r->frame->scope, node));
}

static HostType read_items(Reader *r, HostKind kind, Asts nodes) {
    HostType sequence = {.kind = kind};
    VEC_EACH (node, nodes) {
        HostType item = read_value(r, (*node)->kind == AST_STARRED ? (*node)->as.value : *node);
        if ((*node)->kind != AST_STARRED)
            VEC_PUSH(r->arena, sequence.items, item);
        else if (item.kind == HOST_TUPLE)
            VEC_EACH (each, item.items) VEC_PUSH(r->arena, sequence.items, *each);
        else
            sequence.kind = HOST_UNKNOWN;
    }
    return sequence.kind ? sequence : (HostType){0};
}

static bool is_function(HostType type) {
    return type.kind == HOST_INNER ||
           (type.kind == HOST_OBJECT && (object_function(type.object) || type.object->instance));
}

static HostType read_view(Reader *r, HostType array, const Ast *key) {
    Asts parts = key->kind == AST_TUPLE ? key->as.items : (Asts){(Ast **)&key, 1, 0};
    if (array.rank == RANK_UNKNOWN) return (HostType){0};
    VEC_EACH (part, parts) {
        bool is_slice = (*part)->kind == AST_SLICE;
        LiteralKind literal =
            (*part)->kind == AST_CONSTANT ? (*part)->as.literal.kind : LITERAL_INT;
        if (literal == LITERAL_NONE || literal == LITERAL_ELLIPSIS) {
            array.rank += literal == LITERAL_NONE;
            array.layout = LAYOUT_ANY;
            continue;
        }
        if (!is_slice && read_value(r, *part).kind != HOST_NUMBER) return (HostType){0};
        if (parts.count > 1 || array.layout != LAYOUT_C || (is_slice && (*part)->as.slice.step))
            array.layout = LAYOUT_ANY;
        array.rank -= !is_slice;
    }
    return array.rank > LIMIT_DIMENSIONS ? (HostType){0}
           : array.rank > 0              ? array
           : array.rank == 0             ? host_number(array.element, false)
                                         : (HostType){0};
}

static HostType read_subscript(Reader *r, const Ast *node) {
    HostType base = read_value(r, node->as.pair.first);
    const Ast *key = node->as.pair.second;
    if (base.kind == HOST_ARRAY) return read_view(r, base, key);
    base.is_configured = is_function(base);
    if (base.is_configured) return base;
    if (key->kind == AST_SLICE) return (HostType){0};
    const Object *index = key->kind == AST_CONSTANT ? evaluate_literals(r->s->ev, key) : NULL;
    if (base.kind == HOST_TUPLE && index && is_index(index) &&
        index->as.number.integer < (Wide)base.items.count)
        return base.items.items[index->as.number.integer];
    return host_item(base);
}

/* A parameter that the call does not show has the type of its annotation or its default. */
static HostType unshown_parameter(Reader *r, const Ast *parameter, const Ast *fallback) {
    HostType annotation =
        parameter->as.named.value ? read_value(r, parameter->as.named.value) : (HostType){0};
    HostType type = annotation.kind == HOST_LIBRARY && starts_with(annotation.name, "builtins.")
                        ? host_call(r->s, annotation, &(HostArguments){0})
                        : (HostType){0};
    if (type.kind != HOST_NUMBER && fallback) type = read_value(r, fallback);
    return type.kind == HOST_OBJECT && type.object->kind == OBJECT_NONE ? (HostType){0} : type;
}

/* `arguments` is NULL for a function that nothing calls. */
static HostType read_function(Reader *r, Frame *outer, const Ast *tree,
                              const HostArguments *arguments) {
    if (r->depth >= MOST_DEPTH) return (HostType){0};
    map_put(r->arena, &r->called, tree, tree);
    const HostArguments *given = arguments ? arguments : &(HostArguments){0};
    Binding binding = bind_arguments(r->arena, tree, given->values.count - given->keywords.count,
                                     given->keywords);
    Asts defaults = parameter_defaults(r->arena, tree);
    Frame frame = {.outer = outer, .scope = unrun_scope(r->s->ev, outer->scope, tree)},
          *caller = r->frame;
    r->frame = &frame;
    r->depth++;
    for (size_t i = 0; i < binding.parameters.count; i++) {
        bool is_given = binding.argument[i] != BINDING_DEFAULT;
        HostType type = is_given ? given->values.items[binding.argument[i]] : (HostType){0};
        if (!type.kind)
            type = unshown_parameter(r, binding.parameters.items[i],
                                     is_given ? NULL : defaults.items[i]);
        set_name(r, binding.parameters.items[i]->as.named.name, type);
    }
    read_block(r, function_body(tree));
    r->depth--;
    r->frame = caller;
    return frame.returned ? *frame.returned : (HostType){0};
}

static bool read_arguments(Reader *r, const Ast *node, HostArguments *arguments) {
    HostType positional = read_items(r, HOST_TUPLE, node->as.call.args);
    VEC_EACH (each, positional.items) VEC_PUSH(r->arena, arguments->values, *each);
    VEC_EACH (keyword, node->as.call.keywords) {
        if (!(*keyword)->as.named.name) return false;
        VEC_PUSH(r->arena, arguments->keywords, (*keyword)->as.named.name);
        VEC_PUSH(r->arena, arguments->values, read_value(r, (*keyword)->as.named.value));
    }
    return positional.kind == HOST_TUPLE;
}

static bool is_ufunc(HostType type) {
    return type.kind == HOST_OBJECT && type.object->kind == OBJECT_JIT &&
           type.object->as.jit->kind >= JIT_VECTORIZE && type.object->as.jit->function;
}

static HostType read_call(Reader *r, const Ast *node) {
    const Ast *target = node->as.call.callee;
    bool is_method = target->kind == AST_ATTRIBUTE;
    HostType callee = read_value(r, is_method ? target->as.attribute.value : target);
    HostArguments arguments = {0};
    if (!read_arguments(r, node, &arguments)) return (HostType){0};
    if (is_method && is_function(callee) && string_equal(target->as.attribute.name, "forall")) {
        callee.is_configured = true;
        return callee;
    }
    if (is_method && callee.kind != HOST_LIBRARY && callee.kind != HOST_OBJECT)
        return host_method_call(r->s, callee, target->as.attribute.name, &arguments);
    if (is_method) callee = host_attribute(r->s, callee, target->as.attribute.name);
    if (callee.is_configured || is_ufunc(callee)) {
        VEC_PUSH(r->arena, r->launches, (Launch){callee, arguments, node->span});
        return (HostType){0};
    }
    if (callee.kind == HOST_INNER) return read_function(r, r->frame, callee.tree, &arguments);
    const Function *function =
        callee.kind == HOST_OBJECT && !is_method ? object_function(callee.object) : NULL;
    if (function && function->scope == r->module->scope)
        return read_function(r, r->module, function->tree, &arguments);
    return host_call(r->s, callee, &arguments);
}

static void read_child(void *context, const Ast *node) {
    read_value(context, node);
}

static void read_store(Reader *r, const Ast *target, HostType value) {
    if (target->kind == AST_NAME) set_name(r, target->as.name, value);
    if (target->kind == AST_ATTRIBUTE && target->as.attribute.value->kind == AST_NAME &&
        has_word(" shape dtype ", target->as.attribute.name)) {
        const Ast *owner = target->as.attribute.value;
        if (read_name(r, owner).kind == HOST_ARRAY) set_name(r, owner->as.name, (HostType){0});
    }
    if (target->kind == AST_STARRED) read_store(r, target->as.value, (HostType){0});
    if (target->kind != AST_TUPLE && target->kind != AST_LIST) return;
    for (size_t i = 0; i < target->as.items.count; i++)
        read_store(r, target->as.items.items[i],
                   value.kind == HOST_TUPLE && value.items.count == target->as.items.count
                       ? value.items.items[i]
                       : host_item(value));
}

static HostType read_comprehension(Reader *r, const Ast *node) {
    Frame frame = {.outer = r->frame, .scope = ARENA_NEW(r->arena, Scope)};
    *frame.scope = (Scope){.kind = SCOPE_FUNCTION,
                           .outer = r->frame->scope,
                           .module = r->s->module,
                           .prefix = r->frame->scope->prefix};
    r->frame = &frame;
    VEC_EACH (each, node->as.comp.generators)
        read_store(r, (*each)->as.generator.target,
                   host_item(read_value(r, (*each)->as.generator.iterable)));
    HostType list = {.kind = HOST_LIST};
    VEC_PUSH(r->arena, list.items, read_value(r, node->as.comp.value));
    r->frame = frame.outer;
    return list;
}

/* Python's integers give a float to a negative power, as in `10**-3`. */
static HostType read_binary(Reader *r, const Ast *node) {
    const Ast *second = node->as.binary.right;
    HostType left = read_value(r, node->as.binary.left), right = read_value(r, second);
    bool is_reciprocal = node->as.binary.op == OP_POW && second->kind == AST_UNARY &&
                         second->as.binary.op == OP_MINUS;
    return host_binary(is_reciprocal ? OP_DIV : node->as.binary.op, left, right);
}

static HostType read_value(Reader *r, const Ast *node) {
    HostType left;
    switch (node->kind) {
    case AST_CONSTANT: return host_type_of(r->s, evaluate_literals(r->s->ev, node));
    case AST_NAME: return read_name(r, node);
    case AST_TUPLE: return read_items(r, HOST_TUPLE, node->as.items);
    case AST_LIST: return read_items(r, HOST_LIST, node->as.items);
    case AST_LAMBDA: read_function(r, r->frame, node, NULL); return (HostType){0};
    case AST_GENERATOR:
    case AST_SET_COMP:
    case AST_DICT_COMP: read_comprehension(r, node); return (HostType){0};
    case AST_LIST_COMP: return read_comprehension(r, node);
    case AST_ATTRIBUTE:
        return host_attribute(r->s, read_value(r, node->as.attribute.value),
                              node->as.attribute.name);
    case AST_SUBSCRIPT: return read_subscript(r, node);
    case AST_CALL: return read_call(r, node);
    case AST_UNARY:
        left = read_value(r, node->as.binary.right);
        return node->as.binary.op == OP_NOT ? host_number(type_boolean, true) : left;
    case AST_BINARY: return read_binary(r, node);
    case AST_COMPARE:
        left = read_value(r, node->as.compare.left);
        return host_binary(OP_EQ, left, read_value(r, node->as.compare.rights.items[0]));
    case AST_IF_EXP:
        left = read_value(r, node->as.choice.body);
        return host_join(left, read_value(r, node->as.choice.orelse));
    default: ast_each_child(node, read_child, r); return (HostType){0};
    }
}

static Map copy_of(Arena *arena, const Map *names) {
    Map copy = {0};
    MAP_EACH (entry, *names) map_put(arena, &copy, (*entry)->key, (*entry)->value);
    return copy;
}

/* Reads two blocks of which one runs. A name that both leave bound keeps what they agree on. */
static void read_either(Reader *r, Asts first, Asts second) {
    Map *names = &r->frame->names, before = copy_of(r->arena, names);
    r->statements += before.entries.count / 8;
    read_block(r, first);
    Map other = *names;
    *names = before;
    read_block(r, second);
    MAP_EACH (entry, other) {
        const HostType *a = (*entry)->value, *b = map_get(names, (*entry)->key);
        if (a && a != b) set_name(r, (*entry)->key, b ? host_join(*a, *b) : *a);
    }
}

static void read_update(Reader *r, const Ast *node) {
    if (!node->as.update.value) return;
    HostType value = read_value(r, node->as.update.value);
    if (node->kind == AST_AUG_ASSIGN) {
        HostType old = read_value(r, node->as.update.target);
        value = old.kind == HOST_ARRAY ? old : host_binary(node->as.update.op, old, value);
    }
    read_store(r, node->as.update.target, value);
}

static void read_statement(void *context, const Ast *node) {
    Reader *r = context;
    HostType value;
    if (++r->statements > MOST_STATEMENTS) return;
    switch (node->kind) {
    case AST_ASSIGN:
        value = read_value(r, node->as.assign.value);
        VEC_EACH (target, node->as.assign.targets) read_store(r, *target, value);
        break;
    case AST_AUG_ASSIGN:
    case AST_ANN_ASSIGN: read_update(r, node); break;
    case AST_FOR:
    case AST_WHILE:
    case AST_IF:
        value = read_value(r, node->as.flow.test);
        if (node->kind == AST_FOR) read_store(r, node->as.flow.target, host_item(value));
        read_either(r, node->as.flow.body, node->as.flow.orelse);
        break;
    case AST_RETURN:
        value = node->as.value ? read_value(r, node->as.value) : (HostType){0};
        if (r->frame->returned) value = host_join(*r->frame->returned, value);
        r->frame->returned = arena_copy(r->arena, &value, sizeof value);
        break;
    case AST_FUNCTION:
        if (r->frame != r->module ||
            !is_function(host_type_of(r->s, map_get(&r->module->scope->names, node->as.def->name))))
            set_name(r, node->as.def->name, (HostType){HOST_INNER, .tree = node});
        break;
    case AST_CLASS: break;
    case AST_HANDLER: break; /* the types are those of a run that goes well */
    case AST_WITH_ITEM:
        if (node->as.pair.second) read_store(r, node->as.pair.second, (HostType){0});
        break;
    default:
        ast_is_expression(node) ? read_child(r, node) : ast_each_child(node, read_statement, r);
        break;
    }
}

static void read_block(Reader *r, Asts statements) {
    VEC_EACH (statement, statements) read_statement(r, *statement);
}

static void read_uncalled(void *context, const Ast *node) {
    Reader *r = context;
    if (node->kind == AST_FUNCTION && !map_get(&r->called, node))
        read_function(r, r->module, node, NULL);
    if (node->kind != AST_FUNCTION && !ast_is_expression(node))
        ast_each_child(node, read_uncalled, r);
}

static void count_assignment(void *context, Symbol name, Span span) {
    (void)span;
    Reader *r = context;
    map_put(r->arena, &r->assignments, name,
            map_get(&r->assignments, name) ? (const void *)r : name);
}

/* NULL if the launch does not show it. A rank that is not shown is the one that the kernel uses. */
static const Type *argument_type(const Reader *r, HostType type, size_t used_rank) {
    Types members = {0};
    switch (type.kind) {
    case HOST_NUMBER: return used_rank ? NULL : type.element;
    case HOST_ARRAY:
        if (!type.element || !is_storable(type.element) ||
            (type.rank == RANK_UNKNOWN && !used_rank))
            return NULL;
        return type_array(r->s->c, type.element,
                          type.rank == RANK_UNKNOWN ? used_rank : (size_t)type.rank, type.layout,
                          false);
    case HOST_TUPLE:
        VEC_EACH (item, type.items) {
            VEC_PUSH(r->arena, members, argument_type(r, *item, 0));
            if (!VEC_LAST(members)) return NULL;
        }
        return type_tuple(r->s->c, members);
    default: return type.kind == HOST_OBJECT && type.object->kind == OBJECT_NONE ? type_none : NULL;
    }
}

static bool is_launch_of(const Reader *r, const Launch *launch, const Entry *entry) {
    const Function *function = entry->jit->function;
    if (is_ufunc_kind(entry->kind))
        return is_ufunc(launch->kernel) && launch->kernel.object->as.jit == entry->jit;
    if (launch->arguments.keywords.count ||
        bind_arguments(r->arena, function->tree, launch->arguments.values.count, (Symbols){0})
            .problem)
        return false;
    if (launch->kernel.kind == HOST_INNER) return launch->kernel.tree == function->tree;
    return object_function(launch->kernel.object) == function ||
           launch->kernel.object == map_get(&r->module->scope->names, intern(r->s->c, entry->name));
}

static size_t known_count(Types types) {
    size_t count = 0;
    VEC_EACH (type, types) count += *type != NULL;
    return count;
}

/* A ufunc's types are those of its operands' elements, and a reduction has its array's twice. */
static Types operand_types(const Reader *r, const Launch *launch, const Entry *entry) {
    const HostArguments *given = &launch->arguments;
    Types types = {0};
    for (size_t i = 0; i < entry->jit->function->defaults.count; i++) {
        size_t at = entry->kind == ENTRY_REDUCTION ? 0 : i;
        HostType value = at < given->values.count - given->keywords.count ? given->values.items[at]
                                                                          : (HostType){0};
        bool is_known = (value.kind == HOST_NUMBER || value.kind == HOST_ARRAY) && value.element &&
                        is_number(value.element);
        VEC_PUSH(r->arena, types,
                 is_known ? operand_type_for(r->s, entry, i, value.element) : NULL);
    }
    return types;
}

static void add_launch(const Reader *r, const Launch *launch, Entry *entry, const Usage *usages) {
    Overload overload = {.span = launch->span};
    Types *types = &overload.signature.parameters;
    const Function *function = entry->jit->function;
    size_t traced =
        function->tree->as.def->parameters->as.parameters->star ? 0 : function->defaults.count;
    VEC_EACH (each, launch->arguments.values)
        VEC_PUSH(r->arena, *types,
                 argument_type(r, *each, types->count < traced ? usages[types->count].rank : 0));
    if (is_ufunc_kind(entry->kind)) *types = operand_types(r, launch, entry);
    if (known_count(*types) > known_count(entry->launched_with)) entry->launched_with = *types;
    if (known_count(*types) < types->count || !add_overload(r->s, entry, overload)) return;
    entry->types_from = TYPES_LAUNCH;
    diag_remark(&r->s->c->diags, "inferred-types", launch->span,
                "inferred from this launch: --sig '%s'",
                signature_text(r->s, entry->name, &overload.signature));
}

static bool lacks_types(const Entry *entry) {
    return entry->kind != ENTRY_FUNCTION && entry->types_from == TYPES_MISSING &&
           !entry->jit->problem;
}

void add_launch_types(const EntrySearch *s, Entries entries) {
    bool is_needed = false;
    VEC_EACH (entry, entries) is_needed |= lacks_types(entry);
    if (!is_needed) return;
    Frame module = {.scope = &s->module->scope};
    Reader reader = {.s = s, .arena = s->c->arena, .module = &module, .frame = &module};
    ast_each_binding(s->c, s->module->tree, count_assignment, &reader);
    read_block(&reader, s->module->tree->as.items);
    read_uncalled(&reader, s->module->tree);
    VEC_EACH (entry, entries) {
        if (!lacks_types(entry)) continue;
        const Usage *usages = parameter_usages(s, entry->jit->function);
        VEC_EACH (launch, reader.launches)
            if (is_launch_of(&reader, launch, entry)) add_launch(&reader, launch, entry, usages);
    }
}
