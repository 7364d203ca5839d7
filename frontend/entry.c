#include "frontend/entry.h"

Symbols parameter_names(Arena *arena, const Function *function) {
    Asts parameters = ast_parameter_list(arena, function->tree);
    Symbols names = {0};
    VEC_EACH (parameter, parameters) VEC_PUSH(arena, names, (*parameter)->as.named.name);
    return names;
}

static const Jit *jit_of(const Object *object) {
    return object && object->kind == OBJECT_JIT && object->as.jit->function ? object->as.jit : NULL;
}

static Entry entry_for(Arena *arena, const char *name, const Jit *jit) {
    Entry entry = {name, jit, jit->signatures};
    if (!entry.signatures.count && !parameter_names(arena, jit->function).count)
        VEC_PUSH(arena, entry.signatures, (Signature){0});
    return entry;
}

static void add_entries(Arena *arena, const Scope *scope, Map *seen, Entries *entries) {
    MAP_EACH (binding, scope->names) {
        const Object *object = (*binding)->value;
        if (!object || map_get(seen, object)) continue;
        map_put(arena, seen, object, object);
        const Jit *jit = jit_of(object);
        if (jit && jit->kind == JIT_CUDA && !jit->is_device)
            VEC_PUSH(
                arena, *entries,
                entry_for(arena,
                          arena_printf(arena, "%s%s", scope->prefix, (const char *)(*binding)->key),
                          jit));
        if (object->kind == OBJECT_CLASS)
            add_entries(arena, object->as.class->scope, seen, entries);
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

Entries find_entries(Compiler *c, Evaluator *ev, const Module *module) {
    Entries all = {0}, kept = {0};
    Map seen = {0}, called = {0};
    add_entries(c->arena, &module->scope, &seen, &all);
    VEC_EACH (entry, all)
        VEC_EACH (statement, entry->jit->function->tree->as.def->body)
            note_calls(&(CallSearch){c->arena, ev, entry->jit->function, &called}, *statement);
    VEC_EACH (entry, all)
        if (entry->signatures.count || !map_get(&called, entry->jit->function))
            VEC_PUSH(c->arena, kept, *entry);
    return kept;
}

bool find_named_entry(Compiler *c, Evaluator *ev, const Module *module, const char *name,
                      Entry *entry) {
    Entries entries = find_entries(c, ev, module);
    Suggestion meant = {.word = name};
    VEC_EACH (candidate, entries) {
        *entry = *candidate;
        if (string_equal(candidate->name, name)) return true;
        suggestion_offer(&meant, candidate->name);
    }
    Diag *diag = diag_error(&c->diags, (Span){module->source, 0, 0},
                            "this file has no kernel called `%s`", name);
    if (meant.best) diag_help(diag, "did you mean `%s`?", meant.best);
    return false;
}

bool check_entry(Compiler *c, const Entry *entry) {
    const Jit *jit = entry->jit;
    size_t count = parameter_names(c->arena, jit->function).count, before = c->diags.list.count;
    if (jit->problem)
        diags_add_copy(&c->diags, jit->problem);
    else if (!entry->signatures.count)
        diag_help(diag_error(&c->diags, jit->function->tree->as.def->name_span,
                             "the types of `%s`'s parameters are not known", entry->name),
                  "give a signature, as in `@cuda.jit(\"void(float32[:], int32)\")`");
    VEC_EACH (signature, entry->signatures) {
        if (c->diags.list.count > before) break;
        if (signature->parameters.count != count)
            diag_error(&c->diags, jit->span, "this signature has %zu parameter%s, but `%s` has %zu",
                       signature->parameters.count, plural(signature->parameters.count),
                       entry->name, count);
        else if (signature->result && signature->result != type_none)
            diag_help(
                diag_error(&c->diags, jit->span, "a kernel cannot return `%s`",
                           type_name(c->arena, signature->result)),
                "declare it `void(...)` and store the result into an array, or add `device=True`");
    }
    return c->diags.list.count == before;
}

void report_no_entries(Compiler *c, const Module *module) {
    MAP_EACH (binding, module->scope.names) {
        const Jit *jit = jit_of((*binding)->value);
        if (!jit) continue;
        diag_help(diag_error(&c->diags, jit->span, "this file has no kernel: `%s` is %s",
                             (const char *)(*binding)->key,
                             jit->is_device ? "a device function" : "compiled for the CPU"),
                  "decorate a kernel with `@cuda.jit`");
        return;
    }
    diag_help(diag_error(&c->diags, (Span){module->source, 0, 0}, "this file has no kernel"),
              "decorate a kernel with `@cuda.jit`");
}
