#include "codegen/stub/dlpack.h"

#include "codegen/stub/names.h"
#include "codegen/stub/plan.h"
#include "compiler/ufunc.h"

/* Declaring and defining differ in the names of parameters, and in what follows a prototype. */
typedef struct {
    Text *out;
    Arena *arena;
    const Program *program;
    Declarer *declarer; /* NULL when defining */
    Strings *names;     /* of the entry points, and of the functions so far */
} DlWriter;

/* One function, built from its parameters. */
typedef struct {
    const DlWriter *w;
    const EntryPoint *entry;
    const char *stream;
    CParameters parameters;
    Text body, arguments;
    Strings taken;
    size_t tensors;
} DlFunction;

static DlFunction begin_function(const DlWriter *w, const EntryPoint *entry, const char *stream) {
    DlFunction f = {w, entry, stream, {0}, {.arena = w->arena}, {.arena = w->arena}, {0}, 0};
    Strings reserved =
        LIST_OF(Strings, const char *, "launch", "stream", "sizes", "axis", "initial");
    VEC_EACH (name, reserved) VEC_PUSH(w->arena, f.taken, *name);
    return f;
}

/* A Python name might hide a macro or a function in the stub. */
static const char *add_parameter(DlFunction *f, const char *type, const char *python_name) {
    const char *name = c_variable_name(f->w->arena, python_name, &f->taken);
    if (!f->w->declarer) name = arena_printf(f->w->arena, "a%zu", f->taken.count);
    VEC_PUSH(f->w->arena, f->parameters, (CParameter){type, name});
    return name;
}

/* Adds underscores until no other function has the name. */
static const char *take_name(const DlWriter *w, const char *name) {
    VEC_EACH (taken, *w->names)
        if (string_equal(*taken, name)) return take_name(w, arena_printf(w->arena, "%s_", name));
    VEC_PUSH(w->arena, *w->names, name);
    return name;
}

static void end_function(DlFunction *f, const char *stem, CParameter first, const char *result) {
    Arena *arena = f->w->arena;
    if (!f->tensors) return;
    CFunction function = {"pyk_status", take_name(f->w, arena_printf(arena, "%s_dl", stem)),
                          joined_parameters(arena, C_PARAMETERS(first), f->parameters), NULL};
    if (f->w->declarer)
        declare_c_function(f->w->declarer, function.name, function.parameters);
    else
        text_addf(f->w->out, "\nPYK_PLAIN %s {\n    pyk_status status;\n%s    return %s;\n}\n",
                  c_declaration(arena, &function), text_string(&f->body), result);
}

/* As pyk_dl_dtype gives it. */
static int dtype_of(const Type *number) {
    enum { DL_INT, DL_UINT, DL_FLOAT, DL_BFLOAT = 4, DL_COMPLEX, DL_BOOL };
    int code = is_complex(number)                ? DL_COMPLEX
               : number->kind == TYPE_BFLOAT16   ? DL_BFLOAT
               : is_float(number)                ? DL_FLOAT
               : number->kind == TYPE_BOOL       ? DL_BOOL
               : *type_short_name(number) == 'u' ? DL_UINT
                                                 : DL_INT;
    return 1000 * code + 8 * (int)number->size;
}

/* `type` is an array, or else a number that the typed function takes a pointer to. */
static void add_tensor(DlFunction *f, const Type *type, const char *c_type,
                       const char *python_name) {
    Arena *arena = f->w->arena;
    const char *name = add_parameter(f, "const pyk_tensor *", python_name),
               *view = arena_printf(arena, "v%zu", f->tensors++);
    const Type *element = is_array(type) ? type->element : type;
    CPaths paths = {0};
    if (is_array(type)) add_leaf_paths(arena, type, (CPath){view, ""}, &paths);
    const char *shape = type->ndim ? paths.items[1].code : NULL,
               *stride = type->ndim ? paths.items[1 + type->ndim].code : NULL;
    text_addf(&f->body,
              "    static const pyk_dl_view %s_is = {%s, \"%s\", %d, %zu, '%c'};\n    %s %s;\n",
              view, quoted_name(arena, f->entry->name, python_name), type_name(arena, element),
              dtype_of(element), type->ndim, "scf"[type->layout], c_type, view);
    text_addf(
        &f->body,
        "    if ((status = pyk_dl_to_view(&%s_is, %s, %s, &%s, %s%s, %s%s))) return status;\n",
        view, name, f->stream, paths.count ? paths.items[0].code : view, shape ? "&" : "",
        shape ? shape : "NULL", stride ? "&" : "", stride ? stride : "NULL");
    text_addf(&f->arguments, ", %s", view);
}

static bool is_array_of_numbers(const Type *type) {
    return is_array(type) && is_number(type->element);
}

static void add_typed_parameters(DlFunction *f, const Prototype *prototype) {
    for (size_t i = 0; i < prototype->parameters.count; i++) {
        const Parameter *parameter = prototype->parameters.items[i];
        if (is_array_of_numbers(parameter->type))
            add_tensor(f, parameter->type, prototype->types.items[i], parameter->name);
        else
            text_addf(&f->arguments, ", %s",
                      add_parameter(f, prototype->types.items[i], parameter->name));
    }
}

/* Calls STEM, whose first argument is called `first`. */
static void forward(DlFunction *f, const char *stem, const char *first_type, const char *first) {
    Arena *arena = f->w->arena;
    end_function(f, stem, (CParameter){first_type, first},
                 arena_printf(arena, "%s(%s%s)", stem, first, text_string(&f->arguments)));
}

static void write_kernel(const DlWriter *w, const Prototype *prototype) {
    DlFunction f = begin_function(w, prototype->entry, "launch.stream");
    add_typed_parameters(&f, prototype);
    forward(&f, f.entry->c_name, "pyk_launch", "launch");
}

static void write_array_function(const DlWriter *w, const Prototype *prototype) {
    const EntryPoint *entry = prototype->entry;
    DlFunction f = begin_function(w, entry, "stream"),
               measure = begin_function(w, entry, "PYK_DL_ANYWHERE");
    add_typed_parameters(&f, prototype);
    for (size_t i = 0; i < entry->results.count; i++) {
        const Type *type = entry->results.items[i];
        const char *name =
            entry->results.count == 1 ? "result" : arena_printf(w->arena, "result%zu", i);
        if (is_number(type) || is_array_of_numbers(type))
            add_tensor(&f, type, prototype->result_types.items[i], name);
        else
            text_addf(&f.arguments, ", %s",
                      add_parameter(&f, prototype->result_types.items[i], name));
    }
    if (has_late_results(entry))
        text_addf(&f.arguments, ", %s",
                  add_parameter(&f, arena_printf(w->arena, "%s_sizes *", entry->c_name), "found"));
    forward(&f, entry->c_name, "pyk_stream", "stream");
    add_typed_parameters(&measure, prototype);
    forward(&measure, arena_printf(w->arena, "%s_measure", entry->c_name),
            arena_printf(w->arena, "%s_sizes *", entry->c_name), "sizes");
}

/* The operand that the tensor at `place` stands for. A reduction has the first input and the
 * output. */
static const UfuncOperand *operand_at(const Ufunc *ufunc, size_t place, bool reduces) {
    return &ufunc->operands.items[reduces && place ? ufunc->operands.count - 1 : place];
}

/* Calls this signature if every dtype is its own. */
static void add_signature(DlFunction *f, const EntryPoint *entry, bool reduces, Text *choices) {
    Arena *arena = f->w->arena;
    Text tests = {.arena = arena}, operands = {.arena = arena}, arguments = {.arena = arena};
    text_add(choices, choices->size ? " or (" : "(");
    for (size_t i = 0; i < f->tensors; i++) {
        const UfuncOperand *operand = operand_at(entry->ufunc, i, reduces);
        text_addf(choices, "%s%s", i ? ", " : "", type_name(arena, operand->element));
        text_addf(&tests, "%spyk_dl_dtype(&t[%zu]) == %d", i ? " && " : "", i,
                  dtype_of(operand->element));
        text_addf(&operands, "        PYK_DL_OPERAND(pyk_%s_nd%s, v%zu, t[%zu]);\n",
                  type_short_name(operand->element), operand->is_written ? "" : "_ro", i, i);
        if (reduces && i)
            text_addf(&arguments, ", axis, (const %s *)initial",
                      c_number_type(arena, operand->element));
        text_addf(&arguments, ", v%zu", i);
    }
    text_add_char(choices, ')');
    text_addf(&f->body, "    if (%s) {\n%s        return %s_%s(stream%s);\n    }\n",
              text_string(&tests), text_string(&operands), entry->c_name, reduces ? "reduce" : "nd",
              text_string(&arguments));
}

static bool is_signature_of(const EntryPoint *entry, const char *name, bool reduces) {
    if (!entry->ufunc || !string_equal(entry->name, name)) return false;
    return reduces ? entry->ufunc->reduce_plan != NULL : !entry->ufunc->only_reduces;
}

/* Nothing unless `entry` is the first of its signatures. */
static void write_ufunc(const DlWriter *w, const EntryPoint *entry, bool reduces) {
    VEC(const EntryPoint *) signatures = {0};
    VEC_EACH (other, w->program->entries)
        if (is_signature_of(*other, entry->name, reduces)) VEC_PUSH(w->arena, signatures, *other);
    if (!signatures.count || signatures.items[0] != entry) return;
    DlFunction f = begin_function(w, entry, "stream");
    f.tensors = reduces ? 2 : entry->ufunc->operands.count;
    text_addf(&f.body, "    pyk_dl t[%zu];\n", f.tensors);
    for (size_t i = 0; i < f.tensors; i++) {
        Symbol name = operand_at(entry->ufunc, i, reduces)->name;
        if (reduces && i)
            f.parameters =
                joined_parameters(w->arena, f.parameters,
                                  C_PARAMETERS({"int32_t", "axis"}, {"const void *", "initial"}));
        text_addf(&f.body,
                  "    if ((status = pyk_dl_read(%s, %s, stream, &t[%zu]))) return status;\n",
                  quoted_name(w->arena, entry->name, name),
                  add_parameter(&f, "const pyk_tensor *", name), i);
    }
    Text choices = {.arena = w->arena};
    VEC_EACH (signature, signatures) add_signature(&f, *signature, reduces, &choices);
    const char *stem = arena_printf(w->arena, "%s_%s%s", w->program->prefix,
                                    c_identifier(w->arena, entry->name), reduces ? "_reduce" : "");
    end_function(&f, stem, (CParameter){"pyk_stream", "stream"},
                 arena_printf(w->arena, "pyk_dl_wrong_dtypes(%s, t, %zu, \"%s\")",
                              quoted_name(w->arena, entry->name, NULL), f.tensors,
                              shortened_message(w->arena, text_string(&choices))));
}

static void write_all(Text *out, const CInterface *interface, Declarer *declarer) {
    const Program *program = interface->program;
    Strings names = {0};
    VEC_EACH (entry, program->entries) VEC_PUSH(out->arena, names, (*entry)->c_name);
    DlWriter w = {out, out->arena, program, declarer, &names};
    for (const Prototype *each = interface->prototypes;
         each < interface->prototypes + program->entries.count; each++) {
        if (each->entry->ufunc) {
            write_ufunc(&w, each->entry, false);
            write_ufunc(&w, each->entry, true);
        } else if (!each->entry->is_constructor) {
            (each->entry->kind == ENTRY_KERNEL ? write_kernel : write_array_function)(&w, each);
        }
    }
}

void declare_dlpack(Declarer *d) {
    add_runtime_file(d->out, "dlpack_api.h");
    write_all(d->out, d->interface, d);
    *d->out = (Text){.arena = d->out->arena};
}

void define_dlpack(Text *out, const CInterface *interface) {
    Text functions = {.arena = out->arena};
    write_all(&functions, interface, NULL);
    if (functions.size) add_runtime_file(out, "dlpack.h");
    text_add(out, text_string(&functions));
}
