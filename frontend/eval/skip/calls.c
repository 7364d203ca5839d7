/* Walks calls that are not made. */
#include "frontend/eval/skip/walk.h"

typedef struct WalkedCall {
    const Ast *code;
    const Scope *scope;
    uint64_t context; /* a hash of all else that the walk depends on */
    Objects results;
    const struct WalkedCall *caller;
} WalkedCall;

/* Deeper calls of a function inside itself could only shuffle its arguments further. */
enum { MOST_RECURSION = 3 };

static bool is_same_call(const void *entry, const void *key) {
    const WalkedCall *a = entry, *b = key;
    return a->code == b->code && a->scope == b->scope && a->context == b->context;
}

/* Then a function is walked only once more, whatever it is given. */
static bool is_hurried(const Skip *skip) {
    return skip->walk->work > MOST_WORK / 2;
}

static uint64_t context_of(const Skip *skip, const Scope *scope, PassedList passed) {
    if (is_hurried(skip)) return 0;
    uint64_t hash = hash_mix(1, scope->is_unrun ? skip->walk->growth : skip->walk->shared_growth);
    for (size_t i = 0; i < passed.count; i++)
        VEC_EACH (object, passed.items[i].referents)
            if (matters(skip, *object) || ((*object)->is_standin && skip->walk->is_expected) ||
                (*object)->kind == OBJECT_LIBRARY)
                hash = hash_mix(hash_mix(hash_mix(hash, i), (uintptr_t)passed.items[i].keyword),
                                (uintptr_t)*object);
    return hash;
}

static size_t times_under_way(const Skip *skip, const Ast *code) {
    size_t times = 0;
    for (const WalkedCall *call = skip->call; call; call = call->caller)
        times += call->code == code;
    return times;
}

/* Gives the record of the call, and whether it is yet to be walked. */
static bool begin_call(const Skip *skip, const Ast *code, const Scope *scope, PassedList passed,
                       WalkedCall **call) {
    WalkedCall key = {code, scope, context_of(skip, scope, passed), {0}, skip->call};
    uint64_t hash = hash_mix(hash_mix(key.context, (uintptr_t)code), (uintptr_t)scope);
    *call = table_find(&skip->walk->calls, hash, is_same_call, &key);
    if (*call) return false;
    *call = arena_copy(skip->ev->arena, &key, sizeof key);
    table_add(skip->ev->arena, &skip->walk->calls, hash, *call);
    return skip->depth < LIMIT_CALL_DEPTH && may_go_on(skip, code->span);
}

static bool may_receive(const Ast *tree, Asts parameters, size_t index, Passed passed,
                        size_t position) {
    const Ast *list = tree->as.def->parameters, *parameter = parameters.items[index];
    if (parameter == list->as.parameters->star_star) return passed.keyword || passed.is_mapping;
    if (passed.is_mapping) return parameter != list->as.parameters->star;
    if (passed.keyword) return parameter->as.named.name == passed.keyword;
    if (parameter == list->as.parameters->star) return position >= index || passed.is_spread;
    return position == index || (passed.is_spread && position < index);
}

static void bind_parameters(const Skip *inside, const Function *function, PassedList passed) {
    const Ast *list = function->tree->as.def->parameters;
    Asts parameters = ast_parameter_list(inside->ev->arena, function->tree);
    for (size_t i = 0; i < parameters.count; i++) {
        const Ast *parameter = parameters.items[i];
        Objects given = {0};
        bool is_given = false;
        for (size_t k = 0, earliest = 0; k < passed.count; k++) { /* a `*x` may be empty */
            Passed each = passed.items[k];
            size_t position = each.is_spread ? earliest : k;
            earliest += !each.is_spread;
            if (!may_receive(function->tree, parameters, i, each, position)) continue;
            is_given |= !each.is_spread && !each.is_mapping;
            add_referents(inside, &given, each.referents);
        }
        if (!is_given && i < function->defaults.count)
            add_referent(inside, &given, function->defaults.items[i]);
        if (!given.count) given = anything(inside);
        if (parameter == list->as.parameters->star || parameter == list->as.parameters->star_star)
            given = container_at(inside, NULL, OBJECT_LIST, given);
        store_name(inside, parameter->as.named.name, given, parameter->span);
    }
}

static Skip inside_call(const Skip *skip, Scope *scope, WalkedCall *call) {
    return (Skip){
        skip->ev,       skip->walk,      scope,         outside_comprehensions(skip->ev, scope),
        &call->results, skip->depth + 1, skip->nesting, call};
}

/* What the callee does to its own locals is nothing new to its caller. */
static void walk_callee(const Skip *inside, const Ast *code, Objects first) {
    Walk *walk = inside->walk;
    size_t growth = walk->growth, shared = walk->shared_growth;
    if (!ast_is_definition(code))
        add_referents(inside, inside->results, walk_comprehension(inside, code, first));
    else
        walk_body(inside, function_body(code));
    walk->growth = growth + (walk->shared_growth - shared);
}

Objects walk_function(const Skip *skip, const Function *function, PassedList passed) {
    Evaluator *ev = skip->ev;
    const Ast *tree = function->tree;
    WalkedCall *call;
    if (!span_is_users(tree->span)) return NOTHING;
    if (times_under_way(skip, tree) >= MOST_RECURSION) return all_passed(skip, passed, 0);
    if (!begin_call(skip, tree, function->scope, passed, &call)) {
        if (is_hurried(skip)) hand_over(skip, all_passed(skip, passed, 0), NULL, tree->span);
        return call->results;
    }
    Skip inside = inside_call(skip, unrun_scope(ev, function->scope, tree), call);
    size_t growth = skip->walk->growth;
    bind_parameters(&inside, function, passed);
    skip->walk->growth = growth;
    walk_callee(&inside, tree, NOTHING);
    if (!has_yield(ev, tree)) return call->results;
    Object *generator = standin_new(skip, OBJECT_ITERATOR);
    generator->as.iterator =
        arena_copy(ev->arena, &(Iterator){.code = tree, .scope = inside.scope}, sizeof(Iterator));
    return call->results = referents_of(skip, generator);
}

Objects walk_lazy_code(const Skip *skip, const Iterator *iterator) {
    WalkedCall *call;
    if (times_under_way(skip, iterator->code) >= MOST_RECURSION) return NOTHING;
    Objects first = referents_of(skip, iterator->source);
    if (begin_call(skip, iterator->code, iterator->scope, PASSED({.referents = first}), &call)) {
        Skip inside = inside_call(skip, iterator->scope, call);
        walk_callee(&inside, iterator->code, first);
    }
    return call->results;
}

Objects all_passed(const Skip *skip, PassedList passed, size_t first) {
    Objects all = {0};
    for (size_t i = first; i < passed.count; i++)
        add_referents(skip, &all, passed.items[i].referents);
    return all;
}

Objects *callbacks_of(Evaluator *ev) {
    const void *module = ev->running ? (const void *)ev->running : ev;
    Objects *known = map_get(&ev->program->callbacks, module);
    if (!known)
        map_put(ev->arena, &ev->program->callbacks, module, known = ARENA_NEW(ev->arena, Objects));
    return known;
}

static bool is_callable(const Object *object) {
    return object->kind == OBJECT_FUNCTION || object->kind == OBJECT_PARTIAL ||
           (object->kind == OBJECT_JIT && object->as.jit->function);
}

static void hand_over_one(const Skip *skip, Object *object, const Object *callee, Span span) {
    if (is_unknown(object) || skip->depth >= LIMIT_CALL_DEPTH) return;
    Stored *stored = stored_in(skip, object);
    if ((stored->handed_by == skip->walk && stored->handed_at == skip->walk->shared_growth) ||
        !may_go_on(skip, span))
        return;
    stored->handed_by = skip->walk;
    stored->handed_at = skip->walk->shared_growth;
    Skip inside = *skip;
    inside.depth++;
    Objects reached = contents_of(skip, object, NULL);
    if (is_mutable(object))
        note_change(skip, (Change){CHANGES_UNSEEN, object, .span = span, .callee = callee});
    if (object->kind == OBJECT_ITERATOR || stored->pending.count)
        add_referents(skip, &reached, items_of(&inside, OBJECTS(object), NULL, span));
    if (object->kind == OBJECT_INSTANCE)
        MAP_EACH (entry, object->instance->attributes)
            add_referent(skip, &reached, (*entry)->value);
    if (is_callable(object) || object->instance || stored->pending.count) {
        bool was_unseen = skip->walk->is_unseen;
        size_t before = skip->walk->changes.count;
        skip->walk->is_unseen = true;
        add_referents(skip, &reached,
                      call_all(&inside, OBJECTS(object), (PassedList){0}, NULL, span));
        skip->walk->is_unseen = was_unseen;
        if (skip->walk->changes.count > before) add_referent(skip, callbacks_of(skip->ev), object);
    }
    hand_over(&inside, reached, callee, span);
}

/* Unknown code may change what it is given and all that this leads to, and may call the functions.
 */
void hand_over(const Skip *skip, Objects objects, const Object *callee, Span span) {
    if (!skip->walk->is_expected) return;
    VEC_EACH (object, objects)
        if ((*object)->kind != OBJECT_MODULE && (*object)->kind != OBJECT_CLASS &&
            (*object)->kind != OBJECT_LIBRARY)
            hand_over_one(skip, *object, callee, span);
}

/* What one callback stores another may find, so they go round. A call of unknown code from inside
 * one leaves that to these rounds: each would otherwise start all the others again. */
static void run_callbacks(const Skip *skip, Objects given, const Object *callee, Span span) {
    if (skip->walk->is_in_callbacks) {
        hand_over(skip, given, callee, span);
        return;
    }
    skip->walk->is_in_callbacks = true;
    for (size_t round = 0; round < MOST_RECURSION; round++) {
        size_t growth = skip->walk->shared_growth;
        hand_over(skip, joined(skip, given, *callbacks_of(skip->ev)), callee, span);
        if (growth == skip->walk->shared_growth) break;
    }
    skip->walk->is_in_callbacks = false;
}

/* It may call again what it was given earlier. A decorator may give its function back. */
static Objects call_unknown(const Skip *skip, Object *callee, PassedList passed, Span span) {
    Objects given = all_passed(skip, passed, 0), results = referents_of(skip, callee);
    if (span_is_users(span)) run_callbacks(skip, given, callee, span);
    VEC_EACH (each, given)
        if (is_callable(*each)) add_referent(skip, &results, *each);
    return results;
}

/* The names of the fields of a namedtuple or dataclass, whose constructors are the library's. */
static Symbols field_names(const Skip *skip, const Object *class, Objects *factories) {
    Evaluator *ev = skip->ev;
    const Object *fields = class_lookup(class, intern(ev->c, "__dataclass_fields__"), NULL);
    if (!fields || fields->kind != OBJECT_DICT) return class->as.class->fields;
    Symbols names = {0};
    VEC_EACH (key, fields->as.dict->keys)
        if ((*key)->kind == OBJECT_STRING)
            VEC_PUSH(ev->arena, names, intern_bytes(ev->c, (*key)->as.string));
    VEC_EACH (field, fields->as.dict->values)
        add_referent(skip, factories, peek_attribute(ev, *field, intern(ev->c, "default_factory")));
    return names;
}

static void store_fields(const Skip *skip, Object *self, PassedList passed, Span span) {
    Objects factories = {0};
    Symbols names = field_names(skip, object_class(self), &factories);
    Stored *stored = stored_in(skip, self);
    add_stored(skip, stored, NULL, call_all(skip, factories, (PassedList){0}, NULL, span), true);
    for (size_t i = 0; i < passed.count; i++) {
        Passed each = passed.items[i];
        bool has_place = !each.is_spread && !each.is_mapping && i < names.count;
        add_stored(skip, stored,
                   each.keyword ? each.keyword
                   : has_place  ? names.items[i]
                                : NULL,
                   each.referents, true);
    }
    call_methods(skip, OBJECTS(self), " __post_init__ ", (PassedList){0}, span);
}

static Objects make_instance(const Skip *skip, Object *class, PassedList passed, const void *site,
                             Span span) {
    Object **self = made_for(skip, class, site ? site : class);
    if (!*self) (*self = instance_new(skip->ev, class, NULL))->is_standin = true;
    Object *init = class_lookup(class, intern(skip->ev->c, "__init__"), NULL);
    if (init && is_unknown(init))
        call_unknown(skip, anything(skip).items[0], passed, span);
    else if (init && object_function(init) && span_is_users(object_function(init)->tree->span))
        call_all(skip, bound_to(skip, init, *self), passed, site, span);
    else
        store_fields(skip, *self, passed, span);
    return (Objects){self, 1, 0};
}

static Objects call_partial(const Skip *skip, const Object *partial, PassedList later,
                            const void *site, Span span) {
    const Arguments *first = partial->as.partial.first;
    size_t positional = positional_count(first);
    PassedList passed = {0};
    for (size_t i = 0; i < positional; i++)
        VEC_PUSH(skip->ev->arena, passed,
                 (Passed){.referents = referents_of(skip, first->values.items[i])});
    VEC_EACH (each, later) VEC_PUSH(skip->ev->arena, passed, *each);
    for (size_t i = positional; i < first->values.count; i++)
        VEC_PUSH(skip->ev->arena, passed,
                 (Passed){first->keywords.items[i - positional],
                          .referents = referents_of(skip, first->values.items[i])});
    return call_all(skip, referents_of(skip, partial->as.partial.callee), passed, site, span);
}

/* A class, or what the library made of some functions and values: `partial`, a cache. */
static Objects call_standin(const Skip *skip, Object *callee, PassedList later, Span span) {
    Stored *stored = stored_in(skip, callee);
    Objects initializers = named_in(stored, intern(skip->ev->c, "__init__"));
    VEC_EACH (each, initializers)
        if (object_function(*each))
            call_all(skip, bound_to(skip, *each, anything(skip).items[0]), later, NULL, span);
    if (stored->is_busy || !stored->pending.count) return NOTHING;
    PassedList passed = {0};
    VEC_PUSH(skip->ev->arena, passed,
             (Passed){.referents = joined(skip, stored->items, all_passed(skip, later, 0)),
                      .is_spread = true});
    VEC_PUSH(skip->ev->arena, passed,
             (Passed){.referents = contents_of(skip, callee, NULL), .is_mapping = true});
    stored->is_busy = true;
    Objects results = call_all(skip, stored->pending, passed, NULL, span);
    stored->is_busy = false;
    return results;
}

/* Whether a later call of a cached function has its effects depends on this one. */
static Objects note_cached(const Skip *skip, const Function *function, Objects results, Span span) {
    Object *cache = map_get(&function->attributes, intern(skip->ev->c, "__cache__"));

    if (!cache) return results;
    if (skip->walk->changes.count)
        note_change(skip, (Change){CHANGES_ANY_NAME, cache, .span = span});
    return joined(skip, results, items_of(skip, contents_of(skip, cache, NULL), NULL, span));
}

static Objects call_function(const Skip *skip, Object *callee, PassedList passed, const void *site,
                             Span span) {
    const Function *function = object_function(callee);
    if (!function) return all_passed(skip, passed, 0); /* a decorator with its options */
    const Ast *tree = function->tree;
    if (span_is_users(tree->span))
        return note_cached(skip, function, walk_function(skip, function, passed), span);
    Object *wrapped = map_get(&function->attributes, intern(skip->ev->c, "__wrapped__"));
    if (wrapped)
        return note_cached(skip, function,
                           call_all(skip, referents_of(skip, wrapped), passed, site, span), span);
    if (function->scope->kind == SCOPE_CLASS)
        return walk_builtin_method(skip, tree->as.def->name, passed, site, span);
    return walk_library_call(skip, tree->as.def->name, passed, site, span);
}

/* What the library does not model is unknown code, as it would be if it ran. */
static Objects call_in_library(const Skip *skip, Symbol name, PassedList passed, const void *site,
                               Span span) {
    Objects results = walk_library_call(skip, name, passed, site, span);
    if (!is_unknown_member(skip->ev, name)) return results;
    return joined(skip, results, call_unknown(skip, anything(skip).items[0], passed, span));
}

static Objects call_one(const Skip *skip, Object *callee, PassedList passed, const void *site,
                        Span span) {
    switch (callee->kind) {
    case OBJECT_UNKNOWN: return call_unknown(skip, callee, passed, span);
    case OBJECT_FUNCTION:
    case OBJECT_JIT: return call_function(skip, callee, passed, site, span);
    case OBJECT_PARTIAL: return call_partial(skip, callee, passed, site, span);
    case OBJECT_CLASS: return make_instance(skip, callee, passed, site, span);
    case OBJECT_INSTANCE: return call_methods(skip, OBJECTS(callee), " __call__ ", passed, span);
    case OBJECT_LIBRARY: return call_in_library(skip, callee->as.library, passed, site, span);
    default: return callee->is_standin ? call_standin(skip, callee, passed, span) : NOTHING;
    }
}

Objects call_all(const Skip *skip, Objects callees, PassedList passed, const void *site,
                 Span span) {
    Objects results = {0};
    Skip inside = *skip;
    if (++inside.nesting > LIMIT_NESTING * 4 || !may_go_on(skip, span)) return results;
    VEC_EACH (callee, callees)
        add_referents(skip, &results, call_one(&inside, *callee, passed, site, span));
    return results;
}

static PassedList walk_arguments(const Skip *skip, const Ast *call) {
    PassedList passed = {0};
    bool is_spread = false;
    VEC_EACH (each, call->as.call.args) {
        is_spread |= (*each)->kind == AST_STARRED;
        VEC_PUSH(skip->ev->arena, passed,
                 (Passed){.referents = walk_expression(skip, *each),
                          .is_spread = is_spread,
                          .node = *each});
    }
    VEC_EACH (each, call->as.call.keywords) {
        Symbol name = (*each)->as.named.name;
        Objects value = walk_expression(skip, (*each)->as.named.value);
        VEC_PUSH(skip->ev->arena, passed,
                 (Passed){name, name ? value : items_of(skip, value, NULL, call->span),
                          .is_mapping = !name});
        if (name && string_equal(name, "out")) change_all(skip, value, NOTHING, call->span);
    }
    return passed;
}

/* The receiver is not known, so the method may be that of any class in the module. */
static Objects any_method(const Skip *skip, Symbol name, Object *receiver) {
    Objects found = {0};
    VEC_EACH (each, skip->ev->program->functions) {
        Function *function = *each;
        if (function->tree->as.def->name != name || function->scope->kind != SCOPE_CLASS ||
            function->scope->module != skip->scope->module)
            continue;
        Object **object = made_for(skip, function, NULL);
        if (!*object)
            (*object = object_new(skip->ev->arena, OBJECT_FUNCTION))->as.function = function;
        add_referents(skip, &found, bound_to(skip, *object, receiver));
    }
    return found;
}

static Objects walk_method(const Skip *skip, const Ast *node) {
    Objects owners = walk_expression(skip, node->as.attribute.value), known = {0};
    Objects callees = attribute_at(skip, node, owners);
    Symbol name = node->as.attribute.name;
    if (!first_unknown(owners)) return callees;
    Objects guessed = skip->walk->is_expected && skip->scope
                          ? any_method(skip, name, first_unknown(owners))
                          : NOTHING;
    if (!guessed.count && !has_word(" format copy_to_device copy_to_host ", name)) return callees;
    VEC_EACH (callee, callees)
        if (!is_unknown(*callee)) add_referent(skip, &known, *callee);
    return joined(skip, known, guessed);
}

/* The kernel of `k.forall(n)`; else the callee itself. */
static const Ast *launched(const Ast *callee) {
    const Ast *inner = callee->kind == AST_CALL ? callee->as.call.callee : NULL;
    return inner && inner->kind == AST_ATTRIBUTE && string_equal(inner->as.attribute.name, "forall")
               ? inner->as.attribute.value
               : callee;
}

Objects walk_call(const Skip *skip, const Ast *node) {
    const Ast *written = launched(node->as.call.callee);
    Objects callees = written->kind == AST_NAME        ? name_referents(skip, written->as.name)
                      : written->kind == AST_ATTRIBUTE ? walk_method(skip, written)
                                                       : walk_expression(skip, written);
    PassedList passed = walk_arguments(skip, node);
    if (passed.count && writes_to_its_argument(written))
        change_all(skip, passed.items[0].referents, all_passed(skip, passed, 1), node->span);
    /* A new array stands for nothing, so its methods are not among the callees. */
    if (written->kind == AST_ATTRIBUTE && !callees.count)
        change_method_outs(skip, written->as.attribute.name, passed, 0, node->span);
    /* What the library calls by a plain name may be the program's, as the function of a `map` is.
     */
    const Ast *statement = skip->ev->program->budget.node;
    bool is_borrowed = !span_is_users(node->span) && written->kind == AST_NAME && statement;
    return call_all(skip, callees, passed, node, is_borrowed ? statement->span : node->span);
}
