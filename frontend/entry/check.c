/* Says why an entry point, or a file, cannot be compiled. */
#include "frontend/entry/search.h"
#include "frontend/eval/reading.h"

static Span name_span(const Entry *entry) {
    const Ast *tree = entry->jit->function->tree;
    return tree->as.def->name_span.source ? tree->as.def->name_span : tree->span;
}

static bool refuse_device_function(const EntrySearch *s, const Entry *entry) {
    diag_help(diag_error(&s->c->diags, entry->jit->span,
                         "`%s` is a device function, so it cannot be launched", entry->name),
              "name a kernel that calls it");
    return false;
}

/* A factory is no array function, though it too reaches no thread index. */
static bool is_no_factory(const EntrySearch *s, const Entry *entry) {
    Object function = {.kind = OBJECT_FUNCTION, .as.function = entry->jit->function};
    if (entry->class || is_host_function(s, &function)) return true;
    Entries candidates = candidate_entries(s);
    VEC_EACH (inner, candidates) {
        if (inner->kind != ENTRY_KERNEL ||
            !starts_with(inner->name, arena_printf(s->c->arena, "%s.", entry->name)))
            continue;
        diag_help(diag_error(&s->c->diags, name_span(entry),
                             "`%s` makes a kernel, and is not one itself", entry->name),
                  "did you mean the kernel inside it, `%s`?", inner->name);
        return false;
    }
    return true;
}

static bool refuse_class(const EntrySearch *s, const Entry *entry) {
    diag_help(diag_error(&s->c->diags, name_span(entry), "the type of `self` in `%s` is not known",
                         entry->name),
              "%s", why_no_instance_type(s->ev, entry->class));
    return false;
}

bool check_entry_kind(const EntrySearch *s, const Entry *entry) {
    if (entry->class && !entry->has_handle && !instance_type(s->ev, entry->class))
        return refuse_class(s, entry);
    const Jit *jit = entry->jit;

    if (entry->kind == ENTRY_FUNCTION && !is_no_factory(s, entry)) return false;
    if (jit->warning) diags_add_copy(&s->c->diags, jit->warning);
    const Diag *problem =
        jit->is_problem_in_signature && entry->types_from == TYPES_OPTION ? NULL : jit->problem;
    Diag *shown = problem ? diags_add_copy(&s->c->diags, problem) : NULL;
    if (shown && jit->is_problem_in_signature && jit->unknown_first)
        offer_signature(s, entry, shown, "make it known with -I or -D, or replace it:");
    if (is_ufunc_kind(entry->kind)) return !problem && check_ufunc_kind(s, entry);
    return !problem && (!jit->is_device || refuse_device_function(s, entry));
}

static bool check_count(const EntrySearch *s, const Entry *entry, const Overload *overload) {
    const Function *function = entry->jit->function;
    size_t count = function->defaults.count, given = overload->signature.parameters.count;
    if (function_takes(function, given) ||
        (given > count && given == count + outer_numbers_of(s, entry).count))
        return true;
    Diag *diag =
        diag_error(&s->c->diags, overload->span,
                   "this signature has %zu parameter%s, but `%s` has %zu", given - !!entry->class,
                   plural(given - !!entry->class), entry->name, count - !!entry->class);
    if (entry->types_from == TYPES_OPTION) {
        diag_note(diag, name_span(entry), "`%s` is defined here", entry->name);
        offer_signature(s, entry, diag, "start from");
    } else if (is_ufunc_kind(entry->kind)) {
        diag_help(diag, "give one type for each parameter%s",
                  entry->kind == ENTRY_GUFUNC
                      ? ", outputs included"
                      : ", and the result's before them, as in \"float32(float32, float32)\"");
    }
    return false;
}

static bool check_result(Compiler *c, const Overload *overload) {
    const Type *result = overload->signature.result;
    if (!result || result == type_none) return true;
    diag_help(diag_error(&c->diags, overload->span, "a kernel cannot return `%s`",
                         type_name(c->arena, result)),
              "declare it `void(...)` and store the result into an array, or add `device=True`");
    return false;
}

static bool is_method_of_plain_class(const EntrySearch *s, const Entry *entry) {
    Object function = {.kind = OBJECT_FUNCTION, .as.function = entry->jit->function};
    const Object *class = class_of_method(s->ev, s->module, entry->name, &function);
    return entry->kind == ENTRY_KERNEL && class && !declares_fields(s->ev, class) &&
           string_equal(parameter_names(s->c->arena, entry->jit->function).items[0], "self");
}

static bool is_function(void *function, const Object *object) {
    return object_function(object) == function;
}

/* Its one signature types every kernel that it launches. */
static void note_launcher(const EntrySearch *s, const Entry *kernel, Diag *diag) {
    Entries hosts = kernel->kind == ENTRY_KERNEL ? host_entries(s) : (Entries){0};
    for (size_t i = hosts.count; i--;) {
        const Entry *host = &hosts.items[i];
        const Object *object = map_get(&s->module->scope.names, host->name);
        if (!object_reaches(s->ev, object, is_function, kernel->jit->function)) continue;
        diag_note(diag, name_span(host), "or compile the code that launches it, with --sig '%s'",
                  suggested_signature(s, host).text);
        return;
    }
}

bool check_entry(const EntrySearch *s, const Entry *entry) {
    if (!check_entry_kind(s, entry)) return false;
    if (entry->types_from == TYPES_MISSING) {
        Diag *diag = diag_error(&s->c->diags, name_span(entry),
                                "the types of `%s`'s parameters are not known", entry->name);
        if (is_method_of_plain_class(s, entry))
            diag_help(
                diag,
                "`self` has no device type: make this a `@staticmethod` that takes the arrays "
                "it needs, or make the class a `@dataclass` with annotations");
        else
            offer_signature(s, entry, diag, "add this, with the dtypes of your data:");
        note_launcher(s, entry, diag);
        return false;
    }
    VEC_EACH (overload, entry->overloads)
        if (!check_count(s, entry, overload) ||
            (entry->kind == ENTRY_KERNEL && !check_result(s->c, overload)) ||
            (is_ufunc_kind(entry->kind) && !check_ufunc_signature(s, entry, overload)))
            return false;
    return true;
}

static void report_only_candidate(const EntrySearch *s, const Entry *entry) {
    bool is_function = entry->kind == ENTRY_FUNCTION;
    Diag *diag = diag_error(
        &s->c->diags, is_function ? entry->jit->span : name_span(entry),
        entry->jit->kind != JIT_CPU  ? "this file has no kernel at module level, only `%s`"
        : entry->jit->is_interpreted ? "this file has no kernel: `%s` is plain Python"
                                     : "this file has no kernel: `%s` is compiled for the CPU",
        entry->name);
    if (entry->overloads.count)
        diag_help(diag, "select it with `--kernel %s`", entry->name);
    else
        offer_signature(s, entry, diag,
                        is_function ? "to run its work on the GPU, add" : "select it with");
}

static bool is_numpys(void *context, const Object *object) {
    (void)context;
    return object->kind == OBJECT_LIBRARY && starts_with(object->as.library, "numpy.");
}

static bool is_for_gpu(void *context, const Object *object) {
    return is_entry_decorator(context, object) ||
           (object->kind == OBJECT_JIT && object->as.jit->targets_cuda);
}

/* One that leads to kernels is host code. */
static bool works_on_arrays(const EntrySearch *s, const Object *object) {
    const Function *function = object->as.function;
    if (!function->defaults.count || object_reaches(s->ev, object, is_for_gpu, NULL)) return false;
    if (object_reaches(s->ev, object, is_numpys, NULL)) return true;
    const Usage *usages = parameter_usages(s, function);
    for (size_t i = 0; i < function->defaults.count; i++)
        if (usages[i].rank) return true;
    return false;
}

Entries plain_entries(const EntrySearch *s) {
    Entries found = {0};
    MAP_EACH (binding, s->module->scope.names) {
        const Object *object = (*binding)->value;
        Entry entry;
        if (object && object->kind == OBJECT_FUNCTION &&
            object->as.function->scope->module == s->module && works_on_arrays(s, object) &&
            entry_of(s, (*binding)->key, object, &entry))
            VEC_PUSH(s->c->arena, found, entry);
    }
    return found;
}

/* False if the file has no device function, and no kernel of another module's. */
static bool report_other_function(const EntrySearch *s) {
    MAP_EACH (binding, s->module->scope.names) {
        const Object *object = (*binding)->value;
        if (!object || object->kind != OBJECT_JIT || !object_function(object)) continue;
        const Jit *jit = object->as.jit;
        Symbol name = (*binding)->key;
        if (jit->is_device && jit->made_by == s->module)
            diag_help(diag_error(&s->c->diags, jit->span,
                                 "this file has no kernel: `%s` is a device function", name),
                      "compile the file whose `@cuda.jit` kernel calls it");
        else if (jit->kind == JIT_CUDA && !jit->is_device)
            diag_help(diag_error(&s->c->diags, (Span){s->module->source, 0, 0},
                                 "this file only imports kernels"),
                      "name one, as in `--kernel %s`, or compile %s", name, jit->span.source->path);
        else
            continue;
        return true;
    }
    return false;
}

/* A decorator or factory that is not known may be what hides the kernels. */
static void note_unknown_definition(const EntrySearch *s, Diag *diag) {
    const Scope *scope = &s->module->scope;
    size_t earlier = diag->notes.count;
    MAP_EACH (binding, scope->names) {
        const Object *value = (*binding)->value;
        if (!value || !is_unknown(value)) continue;
        bool is_decorated = map_get(&scope->decorated, (*binding)->key);
        if (is_decorated || value->as.unknown.cause == CAUSE_LARGE_PACKAGE)
            blame_unknown(diag, value);
        if (is_decorated && diag->notes.count == earlier)
            diag_note(diag, value->as.unknown.span, "`%s` is not known: %s",
                      (Symbol)(*binding)->key, value->as.unknown.reason);
    }
}

void report_no_entries(const EntrySearch *s) {
    Entries candidates = candidate_entries(s);
    size_t messages = s->c->diags.list.count;
    add_launch_types(s, candidates);
    s->c->diags.list.count = messages; /* its notes can wait until one is compiled */
    const Entry *best = NULL;
    VEC_EACH (entry, candidates)
        if (!best || (best->kind == ENTRY_FUNCTION && entry->kind != ENTRY_FUNCTION)) best = entry;
    if (best) report_only_candidate(s, best);
    if (best || report_other_function(s)) return;
    Entries plain = plain_entries(s);
    if (plain.count)
        report_only_candidate(s, &plain.items[0]);
    else
        diag_help(
            diag_error(&s->c->diags, (Span){s->module->source, 0, 0}, "this file has no kernel"),
            "decorate a kernel with `@cuda.jit`, or name an array function with --sig");
    Diag *diag = VEC_LAST(s->c->diags.list);
    if (plain.count > 1)
        diag_note(diag, (Span){0}, "--list shows its %zu array functions", plain.count);
    note_unknown_definition(s, diag);
}
