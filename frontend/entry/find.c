/* Looks through a module's names for entry points. */
#include "compiler/base/process.h"
#include "frontend/data/linked_files.h"
#include "frontend/entry/search.h"
#include "frontend/eval/initialisers.h"
#include "frontend/eval/reading.h"
#include "frontend/syntax/private_names.h"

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

static Types with_star_as_tuple(Compiler *c, const Function *function, Types given) {
    const Ast *list = function->tree->as.def->parameters;
    size_t at = list->as.parameters->positional_only.count + list->as.parameters->positional.count;
    bool is_as_written = given.count == at + 1 && is_tuple(given.items[at]);
    if (!list->as.parameters->star || given.count < at || is_as_written) return given;
    Types types = {given.items, at, 0};
    VEC_PUSH(c->arena, types, type_tuple(c, (Types){given.items + at, given.count - at, 0}));
    return types;
}

/* A class with no instance type must have a handle, as check_entry_kind sees to. */
static const Type *type_of_self(const EntrySearch *s, const Entry *entry) {
    const Type *self = instance_type(s->ev, entry->class);
    return self ? self : type_none;
}

static Types with_self(const EntrySearch *s, const Entry *entry, Types given) {
    if (!entry->class) return given;
    Types types = {0};
    VEC_PUSH(s->c->arena, types, type_of_self(s, entry));
    VEC_EACH (type, given) VEC_PUSH(s->c->arena, types, *type);
    return types;
}

bool takes_python_numbers(const Entry *entry) {
    return entry->kind == ENTRY_FUNCTION && entry->jit->is_interpreted;
}

static Types as_received(const EntrySearch *s, const Entry *entry, Types given) {
    Types types = {0};
    VEC_EACH (type, given)
        VEC_PUSH(s->c->arena, types, takes_python_numbers(entry) ? *type : (*type)->plain);
    return types;
}

bool add_overload(const EntrySearch *s, Entry *entry, Overload overload) {
    Signature *signature = &overload.signature;
    signature->parameters = with_self(s, entry, as_received(s, entry, signature->parameters));
    signature->parameters = with_star_as_tuple(s->c, entry->jit->function, signature->parameters);
    VEC_EACH (declared, entry->jit->signatures)
        if (!signature->result && types_equal(declared->parameters, signature->parameters))
            signature->result = declared->result;
    VEC_EACH (known, entry->overloads)
        if (!overload.c_name && !known->c_name && known->signature.result == signature->result &&
            types_equal(known->signature.parameters, signature->parameters))
            return false;
    VEC_PUSH(s->c->arena, entry->overloads, overload);
    return true;
}

/* Annotations count only if every parameter has one that names a type. */
static void add_annotated_types(const EntrySearch *s, Entry *entry) {
    const Function *function = entry->jit->function;
    Asts parameters = ast_parameter_list(s->c->arena, function->tree);
    Overload overload = {.span = function->tree->as.def->name_span};
    VEC_EACH (parameter, parameters) {
        const Type *type = entry->class && parameter == parameters.items
                               ? type_of_self(s, entry)
                               : annotated_type(s->ev, function, (*parameter)->as.named.value);
        if (!type) return;
        VEC_PUSH(s->c->arena, overload.signature.parameters, type);
    }
    overload.signature.parameters = as_received(s, entry, overload.signature.parameters);
    VEC_PUSH(s->c->arena, entry->overloads, overload);
    entry->types_from = TYPES_ANNOTATIONS;
}

static const Object *constructor_of(const EntrySearch *s, const Object *class) {
    const Object *function = plain_initialiser(s->ev, class);
    return is_users_function(function) && !is_jitclass(s->ev, class) ? function : NULL;
}

static bool launches(void *context, const Object *object) {
    (void)context;
    const Function *function = object_function(object);
    const Ast *tree = function                       ? function->tree
                      : object->kind == OBJECT_CLASS ? object->as.class->tree
                                                     : NULL;
    return tree && ast_contains(tree, ast_is_launch, NULL);
}

bool is_host_function(const EntrySearch *s, const Object *function) {
    return launches(NULL, function) || object_reaches(s->ev, function, launches, NULL);
}

static bool is_kernel(void *context, const Object *object) {
    (void)context;
    return object->kind == OBJECT_JIT && object->as.jit->kind == JIT_CUDA &&
           !object->as.jit->is_device;
}

static bool is_for_launching(void *context, const Object *object) {
    return is_cuda_jit(context, object) || is_kernel(context, object);
}

static bool names_a_thread(const Ast *node) {
    return node->kind == AST_ATTRIBUTE &&
           has_word(" grid threadIdx blockIdx ", node->as.attribute.name) &&
           node->as.attribute.value->kind == AST_NAME &&
           string_equal(node->as.attribute.value->as.name, "cuda");
}

static bool is_no_definition(const Ast *node) {
    return !ast_is_definition(node);
}

/* One that reaches a thread index only by way of a kernel is a host function. */
static bool uses_threads_itself(const EntrySearch *s, const Object *function) {
    return object_reaches(s->ev, function, is_thread_index, NULL) &&
           (ast_contains(object_function(function)->tree, names_a_thread, is_no_definition) ||
            !object_reaches(s->ev, function, is_for_launching, NULL));
}

/* Whether it is a wrapper that takes any arguments. */
static bool forwards(const Function *function) {
    return function->wrapped && ast_keyword_collector(function->tree) &&
           function->tree->as.def->parameters->as.parameters->star;
}

bool entry_of(const EntrySearch *s, const char *name, const Object *object, Entry *entry) {
    Arena *arena = s->c->arena;
    const Object *class = constructor_of(s, object) ? object : NULL;
    if (class) object = constructor_of(s, object);
    const Object *cached = cached_property(s->ev, object),
                 *getter = cached ? cached : property_function(s->ev, object, "fget");
    if (getter) object = getter;
    Function *function = object_function(object);
    if (!function) return false;
    Object *wrapper =
        object->kind == OBJECT_FUNCTION && forwards(function) ? (Object *)object : NULL;
    if (wrapper) {
        Object *inner = arena_copy(arena, wrapper, sizeof *wrapper);
        inner->as.function = function = function->wrapped;
        object = inner;
    }
    if (!wrapper && object->kind == OBJECT_FUNCTION && is_cached_for_instance(s->c, function) &&
        class_of_method(s->ev, s->module, name, object))
        wrapper = (Object *)object;
    if (object->kind == OBJECT_FUNCTION && function->kernel) object = function->kernel;
    Jit plain = {.kind = JIT_CPU,
                 .is_interpreted = true,
                 .wrapper = wrapper,
                 .is_cached_property = cached,
                 .function = function,
                 .span = function->tree->as.def->name_span};
    const Jit *jit =
        object->kind == OBJECT_JIT ? object->as.jit : arena_copy(arena, &plain, sizeof plain);
    *entry = (Entry){.name = name, .kind = kind_of(jit), .jit = jit, .is_property = getter};
    if (jit->kind == JIT_CPU) entry->class = class_of_method(s->ev, s->module, name, object);
    if (class) entry->class = class;
    entry->is_constructor = class;
    if (entry->kind == ENTRY_FUNCTION && !class && uses_threads_itself(s, object))
        entry->kind = ENTRY_KERNEL;
    VEC_EACH (signature, jit->signatures)
        add_overload(s, entry, (Overload){*signature, jit->span, NULL});
    if (entry->overloads.count)
        entry->types_from = TYPES_DECORATOR;
    else if (entry->kind == ENTRY_KERNEL || parameter_names(arena, function).count)
        add_annotated_types(s, entry);
    return true;
}

/* A class may keep its kernel in a field, and launch it from there. */
static bool leads_to_a_launch(const EntrySearch *s, const Object *object) {
    return is_host_function(s, object)
               ? object_reaches(s->ev, object, is_for_launching, NULL)
               : object->kind == OBJECT_CLASS && object_reaches(s->ev, object, is_kernel, NULL);
}

Entries host_entries(const EntrySearch *s) {
    Entries found = {0};
    MAP_EACH (binding, s->module->scope.names) {
        const Object *object = (*binding)->value;
        Entry entry;
        if (object && (object->kind == OBJECT_FUNCTION || object->kind == OBJECT_CLASS) &&
            entry_of(s, (*binding)->key, object, &entry) && entry.kind == ENTRY_FUNCTION &&
            entry.jit->function->scope->module == s->module &&
            entry.jit->function->defaults.count && leads_to_a_launch(s, object))
            VEC_PUSH(s->c->arena, found, entry);
    }
    return found;
}

static bool has_entry(Entries entries, const char *name) {
    VEC_EACH (entry, entries)
        if (string_equal(entry->name, name)) return true;
    return false;
}

static void offer_method(const EntrySearch *s, const Entry *constructor, Symbol name,
                         Entries *known) {
    const char *dotted = arena_printf(s->c->arena, "%s.%s", constructor->name, name);
    Entry entry;
    if (*name == '_' || has_entry(*known, dotted) ||
        !entry_of(s, dotted, class_member(s->ev, constructor->class, name), &entry) ||
        entry.kind != ENTRY_FUNCTION || !entry.jit->is_interpreted ||
        entry.class != constructor->class)
        return;
    if (!entry.overloads.count && function_takes(entry.jit->function, 1))
        add_overload(s, &entry, (Overload){.span = entry.jit->span});
    entry.types_from = TYPES_ANNOTATIONS;
    entry.is_offered = entry.has_handle = true;
    if (entry.overloads.count) VEC_PUSH(s->c->arena, *known, entry);
}

Entries offered_methods(const EntrySearch *s, const Entry *constructor, Entries requested) {
    Entries known = {0};
    VEC_EACH (entry, requested) VEC_PUSH(s->c->arena, known, *entry);
    VEC_EACH (class, constructor->class->as.class->ancestors) {
        if ((*class)->kind != OBJECT_CLASS) continue;
        MAP_EACH (binding, (*class)->as.class->scope->names)
            if ((*binding)->value) offer_method(s, constructor, (*binding)->key, &known);
    }
    return (Entries){known.items + requested.count, known.count - requested.count, 0};
}

typedef struct {
    const EntrySearch *s;
    bool is_thorough; /* also looks into functions, and lists those that could be array functions */
    Map seen;
    Entries found;
} Survey;

static void survey_scope(Survey *survey, const Scope *scope, size_t depth);

static bool is_offered(const Survey *survey, const Object *object) {
    if (object->kind != OBJECT_JIT || object->as.jit->is_device) return false;
    return object->as.jit->made_by == survey->s->module &&
           (survey->is_thorough || object->as.jit->kind != JIT_CPU);
}

static bool may_make_entries(const EntrySearch *s, const Function *function) {
    if (function->scope->module != s->module || function->tree->kind == AST_LAMBDA) return false;
    bool has_inner = ast_contains(function->tree, ast_is_definition, NULL);
    Object object = {.kind = OBJECT_FUNCTION, .as.function = (Function *)function};
    return object_reaches(s->ev, &object, is_entry_decorator, NULL) ||
           (has_inner && object_reaches(s->ev, &object, is_thread_index, NULL));
}

/* A kernel that is kept elsewhere, as by `self.kernel = cuda.jit(step)`, goes by its function's
 * name. */
static const Object *unnamed_kernel(const Scope *scope, const Function *function) {
    MAP_EACH (binding, scope->names)
        if ((*binding)->value == function->kernel) return NULL;
    return function->kernel;
}

static const char *written_name(const EntrySearch *s, const Scope *scope, Symbol name) {
    if (scope->kind != SCOPE_CLASS) return name;
    Strings owners = split_list(s->c->arena, scope->prefix, '.');
    return owners.count ? unmangled(VEC_LAST(owners), name) : name;
}

static void survey_name(Survey *survey, const Scope *scope, Symbol name, size_t depth) {
    const EntrySearch *s = survey->s;
    const Object *object = hidden_kernel(s->ev, scope, name);
    if (!object) object = map_get(&scope->names, name);
    const Function *function = defined_function(scope, name);
    if (survey->is_thorough && function && function->kernel && object->kind == OBJECT_FUNCTION)
        object = unnamed_kernel(scope, function);
    if (!object || (map_get(&survey->seen, object) && !is_unknown(object))) return;
    map_put(s->c->arena, &survey->seen, object, object);
    Entry entry;
    if (is_offered(survey, object) &&
        entry_of(s, arena_printf(s->c->arena, "%s%s", scope->prefix, written_name(s, scope, name)),
                 object, &entry)) {
        note_read(s->ev, object);
        VEC_PUSH(s->c->arena, survey->found, entry);
    } else if (object->kind == OBJECT_CLASS && object->as.class->scope->module == s->module) {
        survey_scope(survey, object->as.class->scope, depth + 1);
    } else if (survey->is_thorough && function && function->scope == scope &&
               may_make_entries(s, function)) {
        survey_scope(survey, probe_function(s->ev, function), depth + 1);
    }
}

static void survey_scope(Survey *survey, const Scope *scope, size_t depth) {
    for (size_t i = 0; i < scope->names.entries.count && depth < LIMIT_NESTING; i++)
        survey_name(survey, scope, scope->names.entries.items[i]->key, depth);
}

Entries candidate_entries(const EntrySearch *s) {
    Survey survey = {.s = s, .is_thorough = true};
    survey_scope(&survey, &s->module->scope, 0);
    const Function *main_block = s->module->main_block;
    if (main_block &&
        code_reaches(s->ev, &s->module->scope, main_block->tree, is_entry_decorator, NULL))
        survey_scope(&survey, probe_function(s->ev, main_block), 1);
    return survey.found;
}

typedef struct {
    Arena *arena;
    const Function *caller;
    Map *called;
} Calls;

static bool note_call(void *context, const Object *object) {
    Calls *calls = context;
    const Function *callee = object_function(object);
    if (callee && callee->tree != calls->caller->tree)
        map_put(calls->arena, calls->called, callee, callee);
    return false;
}

Entries default_entries(const EntrySearch *s) {
    Survey survey = {.s = s};
    survey_scope(&survey, &s->module->scope, 0);
    Map called = {0};
    bool has_gpu_entries = false;
    VEC_EACH (entry, survey.found) {
        Function *function = entry->jit->function;
        object_reaches(s->ev, &(Object){.kind = OBJECT_FUNCTION, .as.function = function},
                       note_call, &(Calls){s->c->arena, function, &called});
        has_gpu_entries |= entry->jit->targets_cuda;
    }
    Entries kept = {0};
    VEC_EACH (entry, survey.found) {
        bool is_callee =
            entry->types_from != TYPES_DECORATOR && map_get(&called, entry->jit->function);
        if (!is_callee && (entry->jit->targets_cuda || !has_gpu_entries))
            VEC_PUSH(s->c->arena, kept, *entry);
    }
    return kept;
}

KernelOptions kernel_options(Compiler *c, const Jit *jit) {
    const Settings *settings = &c->settings;
    KernelOptions options = jit->options;
    options.link = read_linked_files(c, &c->diags, jit->link, jit->span);
    options.shared_carveout = (unsigned)jit->shared_carveout;
    options.no_opt = jit->no_opt;
    options.fast_math |= settings->fast_math;
    options.line_info |= settings->line_info || settings->debug || jit->debug;
    if (!options.max_registers && !options.max_threads)
        options.max_registers = settings->max_registers;
    return options;
}
