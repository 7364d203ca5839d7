/* Looks through a module's names for entry points. */
#include "frontend/entry/search.h"

Symbols parameter_names(Arena *arena, const Function *function) {
    Asts parameters = ast_parameter_list(arena, function->tree);
    Symbols names = {0};
    VEC_EACH (parameter, parameters) VEC_PUSH(arena, names, (*parameter)->as.named.name);
    return names;
}

Signatures entry_signatures(Arena *arena, const Entry *entry) {
    Signatures signatures = {0};
    VEC_EACH (overload, entry->overloads) VEC_PUSH(arena, signatures, overload->signature);
    return signatures;
}

const char *entry_kind_name(EntryKind kind) {
    static const char *const names[] = {"kernel", "ufunc", "gufunc", "reduction", "function"};
    return names[kind];
}

static EntryKind kind_of(const Jit *jit) {
    switch (jit->kind) {
    case JIT_CUDA: return ENTRY_KERNEL;
    case JIT_CPU: return ENTRY_FUNCTION;
    case JIT_VECTORIZE: return ENTRY_UFUNC;
    case JIT_GUVECTORIZE: return ENTRY_GUFUNC;
    case JIT_REDUCE: return ENTRY_REDUCTION;
    }
    UNREACHABLE();
}

/* Annotations count only if every parameter has one that names a type. */
static void add_annotated_types(const EntrySearch *s, Entry *entry) {
    const Function *function = entry->jit->function;
    Asts parameters = ast_parameter_list(s->c->arena, function->tree);
    Overload overload = {.span = function->tree->as.def->name_span};
    VEC_EACH (parameter, parameters) {
        const Type *type = annotated_type(s->ev, function, (*parameter)->as.named.value);
        if (!type) return;
        VEC_PUSH(s->c->arena, overload.signature.parameters, type);
    }
    VEC_PUSH(s->c->arena, entry->overloads, overload);
    entry->types_from = TYPES_ANNOTATIONS;
}

bool entry_of(const EntrySearch *s, const char *name, const Object *object, Entry *entry) {
    Arena *arena = s->c->arena;
    Function *function = object_function(object);
    if (!function) return false;
    Jit plain = {.kind = JIT_CPU, .function = function, .span = function->tree->as.def->name_span};
    const Jit *jit =
        object->kind == OBJECT_JIT ? object->as.jit : arena_copy(arena, &plain, sizeof plain);
    *entry = (Entry){.name = name, .kind = kind_of(jit), .jit = jit};
    VEC_EACH (signature, jit->signatures)
        VEC_PUSH(arena, entry->overloads, (Overload){*signature, jit->span, NULL});
    if (entry->overloads.count)
        entry->types_from = TYPES_DECORATOR;
    else
        add_annotated_types(s, entry);
    return true;
}

static void add_entries(const EntrySearch *s, const Scope *scope, Map *seen, Entries *entries) {
    Arena *arena = s->c->arena;
    MAP_EACH (binding, scope->names) {
        const Object *object = (*binding)->value;
        if (!object || map_get(seen, object)) continue;
        map_put(arena, seen, object, object);
        if (object->kind == OBJECT_CLASS) add_entries(s, object->as.class->scope, seen, entries);
        if (object->kind != OBJECT_JIT || object->as.jit->kind != JIT_CUDA ||
            object->as.jit->is_device)
            continue;
        Entry entry;
        const char *name = arena_printf(arena, "%s%s", scope->prefix, (Symbol)(*binding)->key);
        if (entry_of(s, name, object, &entry)) VEC_PUSH(arena, *entries, entry);
    }
}

typedef struct {
    Arena *arena;
    Evaluator *ev;
    const Function *caller;
    Map *called;
} CallSearch;

static void note_calls(void *context, const Ast *node) {
    CallSearch search = *(CallSearch *)context;
    ast_each_child(node, note_calls, &search);
    const Object *object =
        node->kind == AST_NAME ? function_global(search.ev, search.caller, node->as.name) : NULL;
    const Function *callee = object ? object_function(object) : NULL;
    if (!callee || callee == search.caller || map_get(search.called, callee)) return;
    map_put(search.arena, search.called, callee, callee);
    search.caller = callee;
    VEC_EACH (statement, callee->tree->as.def->body) note_calls(&search, *statement);
}

Entries candidate_entries(const EntrySearch *s) {
    Entries all = {0};
    add_entries(s, &s->module->scope, &(Map){0}, &all);
    return all;
}

Entries default_entries(const EntrySearch *s) {
    Entries all = candidate_entries(s), kept = {0};
    Map called = {0};
    VEC_EACH (entry, all)
        VEC_EACH (statement, entry->jit->function->tree->as.def->body)
            note_calls(&(CallSearch){s->c->arena, s->ev, entry->jit->function, &called},
                       *statement);
    VEC_EACH (entry, all)
        if (entry->types_from == TYPES_DECORATOR || !map_get(&called, entry->jit->function))
            VEC_PUSH(s->c->arena, kept, *entry);
    return kept;
}
