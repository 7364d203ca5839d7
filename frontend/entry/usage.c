/* Works out what a kernel's parameters must be from how it uses them. The result is only ever a
 * suggestion, so this reads each statement once, in order, and ignores control flow. */
#include <string.h>

#include "frontend/entry/search.h"
#include "frontend/eval/instance_types.h"
#include "frontend/eval/reading.h"
#include "frontend/syntax/binding.h"

enum { ROUNDS = 3 }; /* what is stored from a complex parameter is complex in the next one */
enum { MOST_DEPTH = 8, MOST_CALLS = 2000, MOST_SOURCES = 64 };

/* NumPy's functions and methods that would be pointless on a scalar. */
static const char OF_WHOLE_ARRAYS[] =
    " all any argmax argmin astype copy cumprod cumsum diff dot empty_like fill flatten matmul max"
    " mean min norm ones_like outer prod ravel reshape roll std sum transpose var view zeros_like ";

/* Those that give an array of the same rank. */
static const char KEEPING_RANK[] =
    " array asanyarray asarray ascontiguousarray asfortranarray astype copy copy_to_host empty_like"
    " ones_like zeros_like ";

/* How a value relates to the parameters. */
typedef struct Trace {
    Usage *part_of;       /* the parameter that it is, or is an element or a view of */
    size_t axes_taken;    /* by indexing */
    bool is_shape;        /* of that */
    VEC(Usage *) sources; /* if it is an integer, so are these */
    bool is_integer, is_complex;
    VEC(struct Trace) items;  /* of a tuple */
    const Function *function; /* the function that it is */
} Trace;

typedef struct {
    const EntrySearch *s;
    Arena *arena;
    Scope *scope;
    Map locals; /* Symbol to Trace */
    Trace returned;
    size_t depth, *calls;
    Map *fields; /* of `self`, where the parameters are a constructor's: Symbol to Trace */
} Tracer;

static Trace trace(Tracer *t, const Ast *node);

static void add_sources(Tracer *t, Trace *to, Trace from) {
    to->sources.capacity = 0; /* traces are copied freely, so the list must not grow in place */
    VEC_EACH (source, from.sources) {
        bool is_new = to->sources.count < MOST_SOURCES;
        VEC_EACH (old, to->sources) is_new &= *old != *source;
        if (is_new) VEC_PUSH(t->arena, to->sources, *source);
    }
}

static void need_integer(Trace value) {
    VEC_EACH (source, value.sources) (*source)->is_integer = (*source)->is_computed_with = true;
    VEC_EACH (item, value.items) need_integer(*item);
}

static void need_axes(Trace value, size_t count) {
    size_t rank = value.axes_taken + count;
    if (value.part_of && value.part_of->rank < rank && rank <= LIMIT_DIMENSIONS)
        value.part_of->rank = rank;
}

static Trace element_of(Trace array, size_t axes) {
    need_axes(array, axes);
    array.axes_taken += axes;
    return array.items.count ? array.items.items[0] : array;
}

static Trace whole_of(Tracer *t, Usage *usage) {
    Trace whole = {.part_of = usage, .is_complex = usage->is_complex};
    VEC_PUSH(t->arena, whole.sources, usage);
    return whole;
}

static Trace field_of(Tracer *t, Trace record, Symbol name) {
    Usage *usage = record.part_of;
    if (!usage) return (Trace){0};
    if (!symbols_contain(usage->fields, name)) {
        VEC_PUSH(t->arena, usage->fields, name);
        VEC_PUSH(t->arena, usage->field_usages, ARENA_NEW(t->arena, Usage));
    }
    return whole_of(t, usage->field_usages.items[symbols_find(usage->fields, name)]);
}

/* For an operation on a whole array. An expression is one if any parameter in it is. */
static void need_array(Trace value, size_t rank) {
    Usage *widest = value.sources.count ? value.sources.items[0] : NULL;
    VEC_EACH (source, value.sources)
        if ((*source)->rank > widest->rank) widest = *source;
    need_axes(value.part_of ? value : (Trace){.part_of = widest}, rank);
}

static Trace integers(Tracer *t, size_t count) {
    Trace tuple = {.is_integer = true};
    while (count > 1 && tuple.items.count < count)
        VEC_PUSH(t->arena, tuple.items, (Trace){.is_integer = true});
    return tuple;
}

/* A small integer literal, or else -1. */
static int small_literal(const Ast *node) {
    bool is_digit = node->kind == AST_CONSTANT && node->as.literal.kind == LITERAL_INT &&
                    node->as.literal.text.size == 1;
    return is_digit ? node->as.literal.text.data[0] - '0' : -1;
}

static Trace trace_indexing(Tracer *t, Trace array, const Ast *key) {
    Asts parts = key->kind == AST_TUPLE ? key->as.items : (Asts){(Ast **)&key, 1, 0};
    size_t kept = 0, taken = 0;
    VEC_EACH (part, parts) {
        if ((*part)->kind == AST_CONSTANT && (*part)->as.literal.kind == LITERAL_STRING)
            return field_of(t, array, intern_bytes(t->s->c, (*part)->as.literal.text));
        if ((*part)->kind == AST_CONSTANT && (*part)->as.literal.kind != LITERAL_INT) continue;
        Trace index = trace(t, *part);
        need_integer(index);
        kept += (*part)->kind == AST_SLICE;
        taken += (*part)->kind == AST_SLICE ? 0 : index.items.count ? index.items.count : 1;
    }
    need_axes(array, kept + taken);
    return element_of(array, taken);
}

static Trace trace_subscript(Tracer *t, const Ast *node) {
    Trace base = trace(t, node->as.pair.first);
    int position = small_literal(node->as.pair.second);
    if (base.is_shape) {
        need_axes(base, position < 0 ? 1 : (size_t)position + 1);
        return (Trace){.is_integer = true};
    }
    if (position >= 0 && (size_t)position < base.items.count) return base.items.items[position];
    return trace_indexing(t, base, node->as.pair.second);
}

static bool is_own_field(const Tracer *t, const Ast *node) {
    const Ast *owner = node->kind == AST_ATTRIBUTE ? node->as.attribute.value : node;
    return t->fields && owner != node && owner->kind == AST_NAME &&
           string_equal(owner->as.name, "self");
}

static Trace trace_attribute(Tracer *t, const Ast *node) {
    Symbol name = node->as.attribute.name;
    const Trace *field = is_own_field(t, node) ? map_get(t->fields, name) : NULL;
    if (field) return *field;
    const Object *known = peek_value(t->s->ev, t->scope, node);
    if (known) return (Trace){.is_integer = is_thread_index(NULL, known) || is_index(known)};
    Trace owner = trace(t, node->as.attribute.value);
    if (string_equal(name, "real") || string_equal(name, "imag")) {
        if (owner.part_of) owner.part_of->is_complex = true;
        owner.is_complex = false;
        return owner;
    }
    if (!has_word(" shape strides size ndim dtype T flat itemsize nbytes ", name))
        return field_of(t, owner, name);
    need_axes(owner, string_equal(name, "T") ? 2 : 1);
    owner.is_shape = string_equal(name, "shape") || string_equal(name, "strides");
    owner.sources.count = 0;
    return owner.is_shape ? owner : (Trace){.is_integer = string_equal(name, "size")};
}

static Trace combine(Tracer *t, Operator op, Trace a, Trace b) {
    Trace result = {.is_integer = a.is_integer && b.is_integer && op != OP_DIV,
                    .is_complex = a.is_complex || b.is_complex};
    add_sources(t, &result, a);
    add_sources(t, &result, b);
    VEC_EACH (source, result.sources) (*source)->is_computed_with = true;
    if ((op >= OP_LSHIFT && op <= OP_BIT_AND) || op == OP_INVERT) need_integer(result);
    if (op == OP_MATMUL) need_array(a, 2), need_array(b, 1);
    if (op == OP_DIV) result.sources.count = 0;
    return result;
}

/* In `i < n`, where `i` counts something, so does `n`. */
static void note_comparison(Trace counter, Trace other) {
    if (counter.items.count && other.part_of && !other.axes_taken && !other.part_of->members)
        other.part_of->tuple_length = counter.items.count;
    if (!counter.is_integer) return;
    VEC_EACH (source, other.sources)
        if (!(*source)->rank) (*source)->is_integer = true;
}

static Trace trace_compare(Tracer *t, const Ast *node) {
    const Ast *left_node = node->as.compare.left;
    Trace left = trace(t, left_node);
    VEC_EACH (right_node, node->as.compare.rights) {
        Trace right = trace(t, *right_node);
        combine(t, OP_SUB, left, right);
        if (left_node->kind != AST_CONSTANT) note_comparison(left, right);
        if ((*right_node)->kind != AST_CONSTANT) note_comparison(right, left);
        left = right;
        left_node = *right_node;
    }
    return (Trace){0};
}

static void trace_test(Tracer *t, const Ast *node) {
    Trace value = trace(t, node);
    if (value.part_of) value.part_of->is_tested = true;
}

static void trace_block(Tracer *t, Asts statements);

static void set_local(Tracer *t, Symbol name, Trace value) {
    const Trace *old = map_get(&t->locals, name);
    if (old) add_sources(t, &value, *old);
    map_put(t->arena, &t->locals, name, arena_copy(t->arena, &value, sizeof value));
}

/* One that a traced `def` or lambda makes has no name. */
static bool is_inner(const Function *function) {
    return !function->dotted_name;
}

static Trace inner_function(Tracer *t, const Ast *tree) {
    Function function = {.tree = tree, .scope = t->scope};
    return (Trace){.function = arena_copy(t->arena, &function, sizeof function)};
}

static Trace trace_function(Tracer *caller, const Function *function, Trace arguments,
                            Symbols keywords) {
    if (caller->depth >= MOST_DEPTH || ++*caller->calls > MOST_CALLS) return (Trace){0};
    Tracer t = {caller->s,
                caller->arena,
                unrun_scope(caller->s->ev, function->scope, function->tree),
                .depth = caller->depth + 1,
                .calls = caller->calls,
                .fields = caller->fields};
    if (is_inner(function))
        MAP_EACH (captured, caller->locals)
            if (!map_get(&t.scope->names, (*captured)->key))
                map_put(t.arena, &t.locals, (*captured)->key, (*captured)->value);
    Binding binding =
        bind_arguments(t.arena, function->tree, arguments.items.count - keywords.count, keywords);
    for (size_t i = 0; i < binding.parameters.count; i++)
        if (binding.argument[i] != BINDING_DEFAULT)
            set_local(&t, binding.parameters.items[i]->as.named.name,
                      arguments.items.items[binding.argument[i]]);
    if (function->tree->kind == AST_LAMBDA) return trace(&t, function->tree->as.def->value);
    trace_block(&t, function->tree->as.def->body);
    return t.returned;
}

/* What it stores is used by the methods beside it. */
static void trace_constructor(Tracer t, const Function *constructor, Trace arguments,
                              Symbols keywords) {
    t.fields = ARENA_NEW(t.arena, Map);
    trace_function(&t, constructor, arguments, keywords);
    MAP_EACH (binding, constructor->scope->names) {
        const Function *method = (*binding)->value ? object_function((*binding)->value) : NULL;
        if (!method || method == constructor) continue;
        Trace unknowns = {0};
        while (unknowns.items.count < method->defaults.count)
            VEC_PUSH(t.arena, unknowns.items, (Trace){0});
        trace_function(&t, method, unknowns, (Symbols){0});
    }
}

static void trace_creation(Tracer *t, const Object *class, Trace given, Symbols keywords) {
    const Object *constructor = class_member(t->s->ev, class, "__init__");
    Trace arguments = {0};
    VEC_PUSH(t->arena, arguments.items, (Trace){0});
    VEC_EACH (each, given.items) VEC_PUSH(t->arena, arguments.items, *each);
    if (is_users_function(constructor))
        trace_constructor(*t, object_function(constructor), arguments, keywords);
}

/* The rank that a call's `axis=` shows its array to have at least. */
static size_t rank_for_axis(const Ast *call) {
    VEC_EACH (keyword, call->as.call.keywords)
        if ((*keyword)->as.named.name && string_equal((*keyword)->as.named.name, "axis"))
            return small_literal((*keyword)->as.named.value) > 1 ? 3 : 2;
    return 1;
}

static Trace trace_atomic(const char *operation, const Trace *arguments, size_t count) {
    bool has_index = count > 1 && !string_equal(operation, "compare_and_swap");
    if (has_index) need_integer(arguments[1]);
    Trace element = element_of(
        arguments[0], has_index && arguments[1].items.count ? arguments[1].items.count : 1);
    if (ends_with(operation, "_") || string_equal(operation, "xor") || starts_with(operation, "c"))
        need_integer(element);
    if (element.part_of && (string_equal(operation, "inc") || string_equal(operation, "dec")))
        element.part_of->is_unsigned = true;
    return element;
}

static Trace trace_library_call(Tracer *t, const char *name, const Ast *node, Trace given) {
    const Trace *arguments = given.items.items;
    size_t count = given.items.count;
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    if (!count) return (Trace){0};
    if (starts_with(name, "numba.cuda.grid")) {
        int axes = node->as.call.args.count ? small_literal(node->as.call.args.items[0]) : 1;
        return integers(t, axes < 0 ? 1 : (size_t)axes);
    }
    if (has_word(" to_device device_array_like as_cuda_array ", last))
        return need_array(arguments[0], 1), arguments[0];
    if (starts_with(name, "numba.cuda.atomic.")) return trace_atomic(last, arguments, count);
    if (starts_with(last, "xoroshiro128p_") && arguments[0].part_of) {
        need_axes(arguments[0], 1);
        arguments[0].part_of->is_random_state = true;
        if (count > 1) need_integer(arguments[1]);
    }
    bool is_range = ends_with(last, "range"), is_len = string_equal(last, "len");
    if (is_range || has_word(" popc clz ffs brev ", last)) need_integer(given);
    if (is_len) need_axes(arguments[0], 1);
    if (starts_with(name, "numpy.") && has_word(OF_WHOLE_ARRAYS, last))
        need_array(arguments[0], rank_for_axis(node));
    if (starts_with(name, "numpy.") && has_word(KEEPING_RANK, last) && arguments[0].part_of)
        return arguments[0];
    if (count > 1 && has_word(" dot matmul outer ", last)) need_array(arguments[1], 1);
    if ((starts_with(name, "numpy.") && has_word(" zeros ones empty full ", last)) ||
        string_equal(last, "device_array"))
        need_integer(arguments[0]);
    if (string_equal(last, "enumerate") || string_equal(last, "zip")) {
        Trace round = {0}, rounds = {0};
        if (last[0] == 'e') VEC_PUSH(t->arena, round.items, (Trace){.is_integer = true});
        VEC_EACH (each, given.items) VEC_PUSH(t->arena, round.items, element_of(*each, 1));
        VEC_PUSH(t->arena, rounds.items, round);
        return rounds;
    }
    Trace result = {.is_integer = true};
    VEC_EACH (each, given.items) result = combine(t, OP_ADD, result, *each);
    if (string_equal(last, "min") || string_equal(last, "max")) return result;
    return (Trace){.is_integer = is_range || is_len,
                   .is_complex = starts_with(name, "cmath.") || string_equal(last, "complex")};
}

static Trace trace_items(Tracer *t, Asts nodes) {
    Trace tuple = {0};
    VEC_EACH (node, nodes) {
        Trace item = trace(t, (*node)->kind == AST_STARRED ? (*node)->as.value : *node);
        if ((*node)->kind == AST_STARRED && item.items.count)
            VEC_EACH (part, item.items) VEC_PUSH(t->arena, tuple.items, *part);
        else
            VEC_PUSH(t->arena, tuple.items, item);
    }
    return tuple;
}

/* `usage` is of a tuple of `count` values, each with its own uses. */
static Trace members_of(Tracer *t, Usage *usage, size_t count) {
    if (!usage->members) {
        usage->members = ARENA_ARRAY(t->arena, Usage, count);
        usage->tuple_length = count;
    }
    Trace tuple = {0};
    for (size_t i = 0; i < usage->tuple_length; i++)
        VEC_PUSH(t->arena, tuple.items, whole_of(t, &usage->members[i]));
    return tuple;
}

/* `f(a, *p)` spreads `p` over the parameters that are left. */
static void spread_parameter(Tracer *t, const Function *callee, Asts nodes, Trace *arguments) {
    if (!nodes.count || VEC_LAST(nodes)->kind != AST_STARRED) return;
    Trace last = VEC_LAST(arguments->items);
    if (!last.part_of || last.axes_taken || callee->defaults.count < arguments->items.count) return;
    arguments->items.count--;
    Trace spread = members_of(t, last.part_of, callee->defaults.count - arguments->items.count);
    VEC_EACH (member, spread.items) VEC_PUSH(t->arena, arguments->items, *member);
}

static Trace trace_call(Tracer *t, const Ast *node) {
    const Ast *called = ast_is_launch(node) ? ast_launched(node) : node->as.call.callee;
    const Object *callee = peek_value(t->s->ev, t->scope, called);
    const Function *function = callee ? object_function(callee) : NULL;
    if (!function && called->kind == AST_NAME) function = trace(t, called).function;
    Trace arguments = trace_items(t, node->as.call.args);
    Symbols keywords = {0};
    if (function) spread_parameter(t, function, node->as.call.args, &arguments);
    VEC_EACH (keyword, node->as.call.keywords) {
        if (!(*keyword)->as.named.name) continue;
        VEC_PUSH(t->arena, keywords, (*keyword)->as.named.name);
        VEC_PUSH(t->arena, arguments.items, trace(t, (*keyword)->as.named.value));
    }
    if (function) return trace_function(t, function, arguments, keywords);
    if (callee && callee->kind == OBJECT_CLASS) trace_creation(t, callee, arguments, keywords);
    if (callee && callee->kind == OBJECT_LIBRARY)
        return trace_library_call(t, callee->as.library, node, arguments);
    VEC_EACH (each, arguments.items) combine(t, OP_ADD, *each, *each);
    const Ast *method = node->as.call.callee;
    if (method->kind != AST_ATTRIBUTE) return (Trace){0};
    Trace owner = trace(t, method->as.attribute.value);
    if (has_word(OF_WHOLE_ARRAYS, method->as.attribute.name))
        need_array(owner, rank_for_axis(node));
    if (has_word(KEEPING_RANK, method->as.attribute.name)) return owner;
    if (!starts_with(method->as.attribute.name, "conj")) return (Trace){0};
    if (owner.part_of) owner.part_of->is_complex = true;
    return (Trace){.is_complex = true};
}

static Trace trace_name(Tracer *t, const Ast *node) {
    const Trace *local = map_get(&t->locals, node->as.name);
    if (local) return *local;
    const Object *global = peek_value(t->s->ev, t->scope, node);
    return (Trace){.is_complex = global && global->kind == OBJECT_NUMBER &&
                                 is_complex(global->as.number.type),
                   .function = global ? object_function(global) : NULL};
}

static void trace_child(void *context, const Ast *node) {
    trace(context, node);
}

static void trace_bound(void *context, const Ast *node) {
    need_integer(trace(context, node));
}

static Trace trace(Tracer *t, const Ast *node) {
    Trace left;
    switch (node->kind) {
    case AST_NAME: return trace_name(t, node);
    case AST_CONSTANT:
        return (Trace){.is_integer = node->as.literal.kind == LITERAL_INT,
                       .is_complex = node->as.literal.kind == LITERAL_IMAGINARY};
    case AST_SUBSCRIPT: return trace_subscript(t, node);
    case AST_ATTRIBUTE: return trace_attribute(t, node);
    case AST_CALL: return trace_call(t, node);
    case AST_TUPLE: return trace_items(t, node->as.items);
    case AST_LAMBDA: return inner_function(t, node);
    case AST_COMPARE: return trace_compare(t, node);
    case AST_BINARY:
        left = trace(t, node->as.binary.left);
        return combine(t, node->as.binary.op, left, trace(t, node->as.binary.right));
    case AST_UNARY:
        if (node->as.binary.op != OP_NOT)
            return combine(t, node->as.binary.op, integers(t, 1), trace(t, node->as.binary.right));
        trace_test(t, node->as.binary.right);
        break;
    case AST_BOOL_OP:
        VEC_EACH (operand, node->as.bool_op.values) trace_test(t, *operand);
        break;
    case AST_IF_EXP:
        trace_test(t, node->as.choice.test);
        left = trace(t, node->as.choice.body);
        add_sources(t, &left, trace(t, node->as.choice.orelse));
        return left;
    case AST_SLICE: ast_each_child(node, trace_bound, t); break;
    default: ast_each_child(node, trace_child, t); break;
    }
    return (Trace){0};
}

static void trace_store(Tracer *t, const Ast *target, Trace value);

static void trace_unpacking(Tracer *t, Asts targets, Trace value) {
    if (value.is_shape) {
        need_axes(value, targets.count);
        value = (Trace){.is_integer = true};
    } else if (value.part_of && !value.axes_taken && !value.part_of->rank) {
        value = members_of(t, value.part_of, targets.count);
    } else if (!value.items.count) {
        value = element_of(value, 1);
    }
    for (size_t i = 0; i < targets.count; i++)
        trace_store(t, targets.items[i], i < value.items.count ? value.items.items[i] : value);
}

static void trace_store(Tracer *t, const Ast *target, Trace value) {
    if (target->kind == AST_NAME) {
        set_local(t, target->as.name, value);
    } else if (target->kind == AST_TUPLE || target->kind == AST_LIST) {
        trace_unpacking(t, target->as.items, value);
    } else if (is_own_field(t, target)) {
        if (!map_get(t->fields, target->as.attribute.name))
            map_put(t->arena, t->fields, target->as.attribute.name,
                    arena_copy(t->arena, &value, sizeof value));
    } else {
        Trace place = trace(t, target);
        combine(t, OP_ADD, place, value);
        if (place.part_of && value.is_complex) place.part_of->is_complex = true;
    }
}

static void trace_statement(Tracer *t, const Ast *node) {
    Trace value;
    switch (node->kind) {
    case AST_ASSIGN:
        value = trace(t, node->as.assign.value);
        VEC_EACH (target, node->as.assign.targets) trace_store(t, *target, value);
        break;
    case AST_AUG_ASSIGN:
    case AST_ANN_ASSIGN:
        value = node->as.update.value ? trace(t, node->as.update.value) : (Trace){0};
        if (node->kind == AST_AUG_ASSIGN)
            value = combine(t, node->as.update.op, trace(t, node->as.update.target), value);
        trace_store(t, node->as.update.target, value);
        break;
    case AST_FOR:
    case AST_WHILE:
    case AST_IF:
        if (node->kind == AST_FOR)
            trace_store(t, node->as.flow.target, element_of(trace(t, node->as.flow.test), 1));
        else
            trace_test(t, node->as.flow.test);
        trace_block(t, node->as.flow.body);
        trace_block(t, node->as.flow.orelse);
        break;
    case AST_RETURN:
        value = node->as.value ? trace(t, node->as.value) : t->returned;
        add_sources(t, &value, t->returned);
        t->returned = value;
        break;
    case AST_FUNCTION: set_local(t, node->as.def->name, inner_function(t, node)); break;
    default: ast_each_child(node, trace_child, t); break;
    }
}

static void trace_block(Tracer *t, Asts statements) {
    VEC_EACH (statement, statements) trace_statement(t, *statement);
}

Usage *parameter_usages(const EntrySearch *s, const Function *function) {
    Arena *arena = s->c->arena;
    Usage *usages = ARENA_ARRAY(arena, Usage, function->defaults.count);
    for (size_t round = 0; round < ROUNDS; round++) {
        Tracer launch = {.s = s, .arena = arena, .calls = &(size_t){0}};
        Trace parameters = {0};
        for (size_t i = 0; i < function->defaults.count; i++)
            VEC_PUSH(arena, parameters.items, whole_of(&launch, &usages[i]));
        if (string_equal(function->tree->as.def->name, "__init__"))
            trace_constructor(launch, function, parameters, (Symbols){0});
        else
            trace_function(&launch, function, parameters, (Symbols){0});
    }
    return usages;
}
