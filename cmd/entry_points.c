#include "cmd/entry_points.h"

#include <math.h>
#include <string.h>

#include "codegen/stub/names.h"
#include "compiler/base/phase.h"
#include "compiler/base/process.h"
#include "compiler/entry/entry.h"
#include "typeinfer/array_function.h"
#include "typeinfer/handle.h"
#include "typeinfer/ufunc_core.h"

/* A kernel's signatures after the first are told apart by their types, as in `scale_f64_1c_f64`. */
static const char *name_with_types(Arena *arena, const char *name, Types types) {
    Text text = {.arena = arena};
    text_add(&text, name);
    VEC_EACH (each, types) {
        const Type *type = is_array(*each) ? (*each)->element : *each;
        text_addf(&text, "_%s",
                  is_number(type)             ? type_short_name(type)
                  : type->kind == TYPE_RECORD ? "record"
                                              : c_identifier(arena, type_name(arena, type)));
        if (is_array(*each)) text_addf(&text, "_%zu%c", (*each)->ndim, "scf"[(*each)->layout]);
    }
    return text_string(&text);
}

/* A ufunc always has its inputs' types, so that a new signature renames nothing. */
static const char *ufunc_name(Arena *arena, const char *name, const Ufunc *ufunc) {
    Types elements = {0};
    for (size_t i = 0; i < ufunc->input_count; i++)
        VEC_PUSH(arena, elements, ufunc->operands.items[i].element);
    return name_with_types(arena, name, elements);
}

/* Its symbol in the cubin, marked to keep it apart, and its names in C. */
static Symbols names_of(Compiler *c, const EntryPoint *entry) {
    const char *endings = entry->ufunc                    ? "_nd _dl _reduce _reduce_in"
                          : entry->kind == ENTRY_FUNCTION ? "_in _measure _sizes"
                                                          : "";
    Strings each = split_list(c->arena, endings, ' ');
    Symbols names = {0};
    VEC_PUSH(c->arena, names, intern(c, arena_printf(c->arena, "@%s", entry->symbol)));
    VEC_PUSH(c->arena, names, intern(c, entry->c_name));
    VEC_EACH (ending, each)
        VEC_PUSH(c->arena, names,
                 intern(c, arena_printf(c->arena, "%s%s", entry->c_name, *ending)));
    return names;
}

static bool claim_names(Compilation *k, EntryPoint *entry) {
    Symbols names = names_of(k->c, entry);
    VEC_EACH (name, names) {
        const EntryPoint *other = map_get(&k->taken_names, *name);
        map_put(k->c->arena, &k->taken_names, *name, entry);
        if (!other) continue;
        Diag *diag =
            diag_error(&k->c->diags, entry->span, "two entry points would both be called `%s` in C",
                       **name == '@' ? entry->c_name : *name);
        diag_note(diag, other->span, "this is the other");
        diag_help(diag, "choose another C name for one, as in --sig 'NEW=%s(...)'", entry->name);
        return false;
    }
    return true;
}

typedef bool EntryBuilder(Compilation *k, Inference *inference, const Entry *entry,
                          EntryPoint *point, const Signature *signature, KernelOptions options);

static bool build_function(Compilation *k, Inference *inference, const Entry *entry,
                           EntryPoint *point, const Signature *signature, KernelOptions options) {
    const Type *result = signature->result;
    const IrFunc *typed = infer_array_function(inference, entry->jit, signature->parameters,
                                               &result, &point->returns_self);
    enter_phase(PHASE_PASSES);
    return typed && build_function_entry(k->c, &k->program, point, typed, result, options);
}

static bool build_kernel(Compilation *k, Inference *inference, const Entry *entry,
                         EntryPoint *point, const Signature *signature, KernelOptions options) {
    const IrFunc *typed =
        infer_kernel(inference, entry->jit, signature->parameters, k->outer_numbers);
    enter_phase(PHASE_PASSES);
    return typed && build_kernel_entry(k->c, &k->program, point, typed, options);
}

/* A parallel reduction regroups and reorders its terms, as numba-cuda's does. A ufunc's can take
 * them in order instead, as NumPy does. False after reporting. */
static bool check_regrouping(Compiler *c, const Jit *jit, const EntryPoint *point,
                             const IrFunc *core) {
    Ufunc *ufunc = point->ufunc;
    if (!can_reduce(ufunc)) return true;
    ufunc->is_reorderable = may_reorder_terms(c->arena, jit, core);
    const char *example =
        ufunc->only_reduces ? show_not_associative(c->arena, core, point->name) : NULL;
    if (!example) return true;
    Diag *diag =
        diag_error(&c->diags, point->span,
                   "`%s` is not associative, so a reduction cannot regroup its terms", point->name);
    diag_note(diag, (Span){0}, "%s", example);
    diag_help(diag, "transform the elements first and reduce with `a + b` or the like, or use the "
                    "`reduce` of a `@vectorize` function, which keeps the order");
    return false;
}

static bool build_ufunc(Compilation *k, Inference *inference, const Entry *entry, EntryPoint *point,
                        const Signature *signature, KernelOptions options) {
    Ufunc *ufunc = point->ufunc;
    const Type *result = ufunc->layout         ? type_none
                         : ufunc->only_reduces ? signature->parameters.items[0]
                                               : signature->result;
    size_t before = k->c->diags.list.count;
    const IrFunc *typed = infer_ufunc_core(inference, entry->jit, signature->parameters, &result);
    EntrySearch search = entry_search(k);
    Diag *error = diags_first_error(&k->c->diags, before);
    if (error) explain_ufunc_error(&search, entry, ufunc, error);
    if (!ufunc->layout)
        VEC_PUSH(
            k->c->arena, ufunc->operands,
            (UfuncOperand){.name = "out", .type = result, .element = result, .is_written = true});
    enter_phase(PHASE_PASSES);
    return typed && check_regrouping(k->c, entry->jit, point, typed) &&
           build_ufunc_entry(k->c, &k->program, point, typed, options);
}

/* As in NumPy, a ufunc runs the first of its signatures that has the inputs' types. */
static bool is_shadowed(const Compilation *k, const EntryPoint *point) {
    const EntryPoint *other = map_get(&k->taken_names, intern(k->c, point->c_name));
    return point->ufunc && other && other->name == point->name;
}

/* Less the prefix. */
static const char *c_name_of(Compilation *k, const Entry *entry, size_t signature,
                             const Ufunc *ufunc, const Handle *handle) {
    Arena *arena = k->c->arena;
    const Overload *overload = &entry->overloads.items[signature];
    const char *name = entry->name;
    if (handle)
        name = arena_printf(arena, "%s%s", handle->c_name + strlen(k->program.prefix) + 1,
                            entry->is_constructor ? "_create" : strrchr(name, '.'));
    if (overload->c_name && !entry->is_constructor) return overload->c_name;
    if (ufunc) return ufunc_name(arena, name, ufunc);
    return signature ? name_with_types(arena, name, overload->signature.parameters) : name;
}

/* Those whose types the signature gives, after the parameters', or else those that the source
 * shows. */
static OuterNumbers add_outer_numbers(Compilation *k, const Entry *entry, Symbols *names,
                                      Types *types) {
    EntrySearch search = entry_search(k);
    OuterNumbers all = outer_numbers_of(&search, entry), taken = {0};
    bool are_given = types->count > names->count;
    if (!are_given) names->count = types->count; /* the rest keep their defaults */
    VEC_EACH (number, all) {
        if (!are_given && !number->type) continue;
        VEC_PUSH(k->c->arena, taken, *number);
        VEC_PUSH(k->c->arena, *names, number->name);
        if (!are_given) VEC_PUSH(k->c->arena, *types, number->type);
    }
    return taken;
}

static const char *as_python(Arena *arena, const Object *value) {
    const Number *number = value && value->kind == OBJECT_NUMBER ? &value->as.number : NULL;
    if (!number) return value && value->kind == OBJECT_NONE ? "None" : NULL;
    if (is_bool(number->type)) return number->integer ? "True" : "False";
    if (is_integer(number->type) && number->integer == (long long)number->integer)
        return arena_printf(arena, "%lld", (long long)number->integer);
    Text text = {.arena = arena};
    text_add_float(&text, number->real);
    return is_float(number->type) && isfinite(number->real) ? text_string(&text) : NULL;
}

static bool has_constructor(const Compilation *k, const Object *class) {
    VEC_EACH (entry, k->entries)
        if (entry->is_constructor && entry->class == class) return true;
    return false;
}

/* False after reporting a struct that would have the name of a handle. */
static bool check_structs(Compilation *k, Types types, Span span) {
    VEC_EACH (each, types) {
        const Type *type = without_none(*each);
        if (type->is_handle) continue;
        if (!check_structs(k, type->members, span)) return false;
        if (!type->is_instance || !has_constructor(k, type->object)) continue;
        diag_help(diag_error(&k->c->diags, span, "`%s` is a handle, so it cannot be a parameter",
                             type->name),
                  "make this a method, or remove the --sig of the class, so that it is a struct");
        return false;
    }
    return true;
}

static void add_entry_point(Compilation *k, Inference *inference, const Entry *entry, size_t number,
                            const Handle *handle) {
    Arena *arena = k->c->arena;
    const Function *function = entry->jit->function;
    Signature signature = entry->overloads.items[number].signature;
    Types *types = &signature.parameters;
    *types = (Types){arena_copy(arena, types->items, types->count * sizeof *types->items),
                     types->count, 0};
    if (handle) types->items[0] = handle->state;
    if (!check_structs(k, *types, entry->overloads.items[number].span)) return;
    EntrySearch search = entry_search(k);
    Ufunc *ufunc = is_ufunc_kind(entry->kind) ? describe_ufunc(&search, entry, &signature) : NULL;
    const char *name = c_name_of(k, entry, number, ufunc, handle);
    Symbols names = parameter_names(arena, function);
    k->outer_numbers = add_outer_numbers(k, entry, &names, types);
    EntryPoint *point = ARENA_NEW(arena, EntryPoint);
    *point = (EntryPoint){.kind = entry->kind,
                          .name = entry->name,
                          .c_name = entry_c_name(arena, k->program.prefix, name),
                          .symbol = kernel_symbol(arena, name),
                          .span = function->tree->as.def->name_span,
                          .doc = ast_docstring(function->tree),
                          .interface = interface_new(arena, names, *types),
                          .handle = handle,
                          .is_constructor = entry->is_constructor,
                          .ufunc = ufunc};
    point->is_property = entry->is_property;
    point->alias = entry->overloads.items[number].c_name;
    for (size_t i = 0; i < types->count && i < function->defaults.count && !k->outer_numbers.count;
         i++)
        point->interface.parameters.items[i].fallback =
            as_python(arena, function->defaults.items[i]);
    if (entry->types_from != TYPES_OPTION && is_shadowed(k, point)) return;
    KernelOptions options = kernel_options(k->c, entry->jit);
    if (!options.link || !claim_names(k, point)) return;
    enter_phase(PHASE_TYPES);
    EntryBuilder *build = ufunc                           ? build_ufunc
                          : entry->kind == ENTRY_FUNCTION ? build_function
                                                          : build_kernel;
    if (build(k, inference, entry, point, &signature, options))
        VEC_PUSH(arena, k->program.entries, point);
}

static void add_entry(Compilation *k, Inference *inference, const Entry *entry,
                      const Handle *handle) {
    EntrySearch search = entry_search(k);
    size_t before = k->c->diags.list.count;
    size_t count = check_entry(&search, entry) ? entry->overloads.count : 0;
    for (size_t i = 0; i < count && !diags_first_error(&k->c->diags, before); i++)
        add_entry_point(k, inference, entry, i, handle);
}

static void leave_out(Compilation *k, const Entry *method, const Diag *error) {
    Diag *diag = diag_warning(&k->c->diags, "method-left-out", error->span,
                              "`%s` is left out of the handle: %s", method->name, error->text);
    diag->help = error->help;
    diag->blames = error->blames;
}

static Methods methods_of(Arena *arena, Entries entries) {
    Methods methods = {0};
    VEC_EACH (entry, entries)
        VEC_EACH (overload, entry->overloads)
            VEC_PUSH(arena, methods, (Method){entry->jit, overload->signature, NULL});
    return methods;
}

/* A method that nobody asked for and that cannot be typed must leave no trace in the fields. */
static bool settle_handle(Compilation *k, Inference *inference, Entries *entries, Handle *handle) {
    const Object *class = entries->items[0].class;
    Methods methods = methods_of(k->c->arena, *entries);
    size_t before = k->c->diags.list.count;
    handle->fields.count = 0;
    bool is_settled = infer_handle(inference, class, methods, handle);
    if (methods.items[0].error) entries->count = 1;
    Entries kept = {0};
    const Method *method = methods.items;
    VEC_EACH (entry, *entries) {
        if (!entry->is_offered || !method->error) VEC_PUSH(k->c->arena, kept, *entry);
        if (entry->is_offered && method->error && kept.count == (size_t)(entry - entries->items))
            k->c->diags.list.count = before;
        if (entry->is_offered && method->error) leave_out(k, entry, method->error);
        method += entry->overloads.count;
    }
    if (kept.count == entries->count) return is_settled;
    *entries = kept;
    return settle_handle(k, inference, entries, handle);
}

static void add_method(Compilation *k, Inference *inference, const Entry *method,
                       const Handle *handle) {
    size_t before = k->c->diags.list.count;
    add_entry(k, inference, method, handle);
    const Diag *error = diags_first_error(&k->c->diags, before);
    if (!error || !method->is_offered) return;
    k->c->diags.list.count = before;
    leave_out(k, method, error);
}

static bool check_constructor(Compilation *k, const Entry *constructor) {
    EntrySearch search = entry_search(k);
    if (!check_entry(&search, constructor) || !constructor->overloads.count) return false;
    if (constructor->overloads.count == 1) return true;
    diag_help(diag_error(&k->c->diags, constructor->overloads.items[1].span,
                         "`%s` has a handle already, with other types", constructor->name),
              "compile the file again for these, with another --prefix");
    return false;
}

static void claim_names_of_handle(Compilation *k, const Handle *handle, Span span) {
    Arena *arena = k->c->arena;
    EntryPoint *claimant = arena_copy(arena, &(EntryPoint){.span = span}, sizeof *claimant);
    Strings endings = LIST_OF(Strings, const char *, "", "_destroy", "_has", "_is_none");
    VEC_EACH (ending, endings)
        map_put(arena, &k->taken_names,
                intern(k->c, arena_printf(arena, "%s%s", handle->c_name, *ending)), claimant);
}

static void add_handle(Compilation *k, Inference *inference, const Entry *constructor) {
    Arena *arena = k->c->arena;
    EntrySearch search = entry_search(k);
    if (!check_constructor(k, constructor)) return;
    Entries entries = {0}, offered = offered_methods(&search, constructor, k->entries);
    VEC_PUSH(arena, entries, *constructor);
    VEC_EACH (entry, k->entries) {
        if (entry->class != constructor->class || entry->is_constructor) continue;
        if (!check_entry(&search, entry)) return;
        VEC_PUSH(arena, entries, *entry);
    }
    VEC_EACH (entry, offered) VEC_PUSH(arena, entries, *entry);
    const char *own_name = constructor->overloads.items[0].c_name;
    Handle *handle = ARENA_NEW(arena, Handle);
    *handle =
        (Handle){constructor->name,
                 entry_c_name(arena, k->program.prefix, own_name ? own_name : constructor->name),
                 .state = NULL};
    enter_phase(PHASE_TYPES);
    if (settle_handle(k, inference, &entries, handle)) {
        VEC_PUSH(arena, k->program.handles, handle);
        claim_names_of_handle(k, handle, constructor->jit->span);
        VEC_EACH (entry, entries) add_method(k, inference, entry, handle);
    }
    end_handle(inference);
}

void add_entry_points(Compilation *k, Inference *inference) {
    VEC_EACH (entry, k->entries) entry->has_handle = has_constructor(k, entry->class);
    VEC_EACH (entry, k->entries) {
        if (entry->is_constructor)
            add_handle(k, inference, entry);
        else if (!entry->has_handle)
            add_entry(k, inference, entry, NULL);
    }
}
