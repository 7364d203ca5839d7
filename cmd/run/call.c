#include "cmd/run/call.h"

#include <dlfcn.h>

#include "cmd/shared_library.h"
#include <ffi.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/run/results.h"
#include "cmd/run/timing.h"
#include "compiler/base/process.h"
#include "frontend/eval/number.h"
#include "runtime/stub/core.h"
#include "runtime/stub/ufunc/api.h"

/* The stub's own functions, as runtime/stub/api.h declares them. */
typedef struct {
    const char *(*last_error)(void), *(*last_variant)(void);
    pyk_status (*force_variant)(const char *), (*set_device)(int), (*sync)(pyk_stream, pyk_fault *);
    pyk_status (*alloc)(void **, size_t), (*free)(void *);
    pyk_status (*upload)(void *, const void *, size_t, pyk_stream),
        (*download)(void *, const void *, size_t, pyk_stream);
    pyk_status (*seed)(uint64_t); /* or NULL */
    void (*entry)(void), (*measure)(void);
    const pyk_timer *timer; /* with --time on a GPU; else NULL */
} StubFunctions;

static void *build_and_open(Compilation *k) {
    bool is_cpu = k->c->settings.target == TARGET_CPU;
    /* So that a kernel which overflows the stack of one of the stub's threads is caught. */
    Strings flags = LIST_OF(Strings, const char *, "-Dpthread_create=fatal_start_thread");
    flags.count = is_cpu;
    Bytes source = k->options->run.times && !is_cpu ? stub_with_timer(k->c->arena, k->stub.stub)
                                                    : k->stub.stub;
    const char *library = build_shared_library(k, source, flags);
    void *handle = library ? dlopen(library, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (library && !handle)
        diag_error(&k->c->diags, (Span){0}, "cannot load the stub: %s", dlerror());
    return handle;
}

static void find_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    CHECK(address != NULL);
    memcpy(function, &address, sizeof address);
}

static StubFunctions find_functions(Arena *arena, void *library, const EntryPoint *entry,
                                    bool reduces) {
    StubFunctions f = {.timer = dlsym(library, "pyk_the_timer")};
#define FIND(name) find_function(library, RUN_PREFIX "_" #name, &f.name)
    FIND(last_error), FIND(last_variant), FIND(force_variant), FIND(set_device), FIND(sync);
    FIND(alloc), FIND(free), FIND(upload), FIND(download);
    if (entry->needs & HOST_NEEDS_SEED) FIND(seed);
#undef FIND
    const char *ending = !entry->ufunc ? "" : reduces ? "_reduce" : "_nd";
    find_function(library, arena_printf(arena, "%s%s", entry->c_name, ending), &f.entry);
    if (entry->kind == ENTRY_FUNCTION)
        find_function(library, arena_printf(arena, "%s_measure", entry->c_name), &f.measure);
    return f;
}

/* A C value: its libffi type and its bytes. */
typedef struct {
    ffi_type *type;
    char *bytes;
} CValue;
typedef VEC(CValue) CValues;

typedef struct {
    Arena *arena;
    const Interface *interface;
    size_t leaf; /* the next one */
} Marshal;

static CValue c_struct(Arena *arena, CValues members) {
    ffi_type *type = ARENA_NEW(arena, ffi_type);
    *type = (ffi_type){.type = FFI_TYPE_STRUCT,
                       .elements = ARENA_ARRAY(arena, ffi_type *, members.count + 1)};
    for (size_t i = 0; i < members.count; i++) type->elements[i] = members.items[i].type;
    size_t *offsets = ARENA_ARRAY(arena, size_t, members.count);
    CHECK(ffi_get_struct_offsets(FFI_DEFAULT_ABI, type, offsets) == FFI_OK);
    char *bytes = arena_alloc(arena, type->size + sizeof(uint64_t));
    for (size_t i = 0; i < members.count; i++)
        memcpy(bytes + offsets[i], members.items[i].bytes, members.items[i].type->size);
    return (CValue){type, bytes};
}

static CValue c_member(Arena *arena, CValue whole, size_t index) {
    size_t count = 0;
    while (whole.type->elements[count]) count++;
    size_t *offsets = ARENA_ARRAY(arena, size_t, count);
    CHECK(ffi_get_struct_offsets(FFI_DEFAULT_ABI, whole.type, offsets) == FFI_OK);
    return (CValue){whole.type->elements[index], whole.bytes + offsets[index]};
}

static CValue c_scalar(Arena *arena, ffi_type *type, const void *bytes) {
    return (CValue){type, arena_copy(arena, bytes, type->size)};
}

static CValue c_number(Arena *arena, Number number) {
    static ffi_type *const types[] = {
        &ffi_type_uint8,  &ffi_type_sint8,  &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64,
        &ffi_type_uint8,  &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64, &ffi_type_uint16,
        &ffi_type_uint16, &ffi_type_float,  &ffi_type_double};
    char bytes[16];
    store_number(number, bytes);
    CValues parts = {0};
    VEC_EACH (leaf, number.type->leaves)
        VEC_PUSH(arena, parts,
                 c_scalar(arena, types[(*leaf)->kind], bytes + parts.count * (*leaf)->size));
    return is_complex(number.type) || is_half(number.type) ? c_struct(arena, parts)
                                                           : parts.items[0];
}

static CValue c_buffer(Marshal *m, const RunValue *value, const Type *type) {
    const Geometry *geometry = &value->geometry;
    char *address =
        value->file && value->file->device
            ? (char *)value->file->device + (size_t)geometry->offset * geometry->element->size
            : NULL;
    if (value->file) value->file->is_written |= m->interface->is_written[m->leaf];
    m->leaf += type->leaves.count;
    CValues members = {0};
    VEC_PUSH(m->arena, members, c_scalar(m->arena, &ffi_type_pointer, &address));
    for (size_t i = 0; i < (type->layout == LAYOUT_ANY ? 2 : 1) * type->ndim; i++)
        VEC_PUSH(
            m->arena, members,
            c_scalar(m->arena, &ffi_type_sint64,
                     i < type->ndim ? &geometry->shape[i] : &geometry->strides[i - type->ndim]));
    return is_array(type) ? c_struct(m->arena, members) : members.items[0];
}

/* None stands for zeros of any type, as the value of an empty optional. */
static CValue c_value(Marshal *m, const RunValue *value, const Type *type) {
    if (is_array(type) || type->kind == TYPE_POINTER || type->kind == TYPE_RECORD)
        return c_buffer(m, value, type);
    if (type->kind == TYPE_ENUM) return c_value(m, value, type->element);
    if (is_number(type)) {
        m->leaf += type->leaves.count;
        return c_number(m->arena, value->type == type_none
                                      ? (Number){.type = type}
                                      : number_convert(value->number, type, true).value);
    }
    CValues members = {0};
    if (type->kind == TYPE_OPTIONAL) {
        m->leaf++;
        VEC_PUSH(m->arena, members,
                 c_number(m->arena,
                          (Number){.type = type_boolean, .integer = value->type != type_none}));
        VEC_PUSH(m->arena, members, c_value(m, value, type->element));
    }
    for (size_t i = 0; i < type->members.count; i++)
        if (type->members.items[i]->leaves.count)
            VEC_PUSH(m->arena, members,
                     c_value(m, value->items.count ? &value->items.items[i] : value,
                             type->members.items[i]));
    return c_struct(m->arena, members);
}

static CValue c_launch(Arena *arena, const RunOptions *run) {
    CValues members = {0};
    for (size_t axis = 0; axis < 3; axis++)
        VEC_PUSH(arena, members, c_scalar(arena, &ffi_type_sint64, &run->grid[axis]));
    for (size_t axis = 0; axis < 3; axis++)
        VEC_PUSH(arena, members,
                 c_scalar(arena, &ffi_type_sint32, &(int32_t){(int32_t)run->block[axis]}));
    VEC_PUSH(arena, members,
             c_scalar(arena, &ffi_type_uint32, &(uint32_t){(uint32_t)run->shared_bytes}));
    VEC_PUSH(arena, members, c_scalar(arena, &ffi_type_pointer, &(pyk_stream){NULL}));
    CValue launch = c_struct(arena, members);
    CHECK(launch.type->size == sizeof(pyk_launch));
    return launch;
}

static CValue c_pointer(Arena *arena, const void *address) {
    return c_scalar(arena, &ffi_type_pointer, &address);
}

/* `first`, and then the entry point's arguments. The structs that those point to are added to
 * `instances`, unless that is NULL. */
static CValues c_arguments(Compilation *k, CValue first, RunValues values, CValues *instances) {
    Marshal m = {k->c->arena, &k->program.entries.items[0]->interface, 0};
    CValues arguments = {0};
    VEC_PUSH(m.arena, arguments, first);
    for (size_t i = 0; i < values.count; i++) {
        const Type *type = m.interface->parameters.items[i].type;
        if (!type->leaves.count) continue;
        CValue value = c_value(&m, &values.items[i], type);
        if (type->is_instance && instances) VEC_PUSH(m.arena, *instances, value);
        VEC_PUSH(m.arena, arguments, type->is_instance ? c_pointer(m.arena, value.bytes) : value);
    }
    return arguments;
}

static pyk_status call_with(Arena *arena, void (*function)(void), CValues arguments) {
    ffi_type **types = ARENA_ARRAY(arena, ffi_type *, arguments.count);
    void **addresses = ARENA_ARRAY(arena, void *, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        types[i] = arguments.items[i].type;
        addresses[i] = arguments.items[i].bytes;
    }
    ffi_cif call;
    ffi_sarg status;
    CHECK(ffi_prep_cif(&call, FFI_DEFAULT_ABI, (unsigned)arguments.count, &ffi_type_sint32,
                       types) == FFI_OK);
    ffi_call(&call, function, &status, addresses);
    return (pyk_status)status;
}

/* Adds a file for each number in a part of an instance that the call may have set. `name` is the
 * part's, as in `self.clock`, and `leaf` is its first. */
static void add_updated_fields(Compilation *k, RunArguments *arguments, const char *name,
                               const Type *type, CValue value, size_t leaf) {
    Arena *arena = k->c->arena;
    bool is_updated = false;
    VEC_EACH (updated, k->program.entries.items[0]->updated_leaves)
        is_updated |= *updated - leaf < type->leaves.count;
    if (type->kind == TYPE_ENUM) type = type->element;
    if (!is_updated) return;
    if (is_number(type)) {
        VEC_PUSH(arena, arguments->files,
                 new_field_file(k->c, name, load_number(type, value.bytes)));
    } else if (type->kind == TYPE_OPTIONAL && *value.bytes) {
        add_updated_fields(k, arguments, name, type->element, c_member(arena, value, 1), leaf + 1);
    }
    for (size_t i = 0, place = 0; i < type->members.count; i++) {
        const Type *member = type->members.items[i];
        if (!member->leaves.count) continue;
        const char *part = type->fields.count
                               ? arena_printf(arena, "%s.%s", name, type->fields.items[i])
                               : arena_printf(arena, "%s.%zu", name, i);
        add_updated_fields(k, arguments, part, member, c_member(arena, value, place++), leaf);
        leaf += member->leaves.count;
    }
}

static void add_updated_instances(Compilation *k, RunArguments *arguments, const CValue *instance) {
    VEC_EACH (parameter, k->program.entries.items[0]->interface.parameters)
        if (parameter->type->is_instance && parameter->type->leaves.count)
            add_updated_fields(k, arguments, parameter->name, parameter->type, *instance++,
                               parameter->first_leaf);
}

/* The first contents of something that a call may change. */
typedef struct {
    void *place;
    Bytes contents;
    bool is_on_device;
} Original;

/* A call that is ready to be made. */
typedef struct {
    Arena *arena;
    const StubFunctions *stub;
    CValues arguments, instances;
    VEC(Original) originals; /* only with --time */
    int64_t *sizes;          /* a function's NAME_sizes */
    uint64_t seed;
} StubCall;

static NpyFile *file_for_result(Compilation *k, const int64_t *sizes, size_t index) {
    Types results = k->program.entries.items[0]->results;
    for (size_t i = 0; i < index; i++) sizes += results.items[i]->ndim;
    const Type *type = results.items[index];
    return new_result_file(k->c, is_array(type) ? type->element : type, type->ndim, sizes, index,
                           results.count);
}

/* Adds a file for each result to `arguments`, with the shapes in `call->sizes`. */
static pyk_status add_results(Compilation *k, RunArguments *arguments, StubCall *call) {
    Arena *arena = k->c->arena;
    const EntryPoint *entry = k->program.entries.items[0];
    pyk_status status = 0;
    call->instances.count = 0;
    call->arguments = c_arguments(k, c_pointer(arena, NULL), arguments->values, &call->instances);
    for (size_t i = 0; i < entry->results.count && !status; i++) {
        NpyFile *file = file_for_result(k, call->sizes, i);
        if (!file) return PYK_E_ARG;
        VEC_PUSH(arena, arguments->files, file);
        status = call->stub->alloc(&file->device, file->size);
        Marshal m = {arena, &(Interface){.is_written = &file->is_written}, 0};
        VEC_PUSH(arena, call->arguments,
                 c_buffer(&m, &(RunValue){.file = file, .geometry = file->geometry},
                          entry->results.items[i]));
    }
    if (has_late_results(entry)) VEC_PUSH(arena, call->arguments, c_pointer(arena, call->sizes));
    return status;
}

static pyk_status prepare_function(Compilation *k, RunArguments *arguments, StubCall *call) {
    Arena *arena = k->c->arena;
    size_t results = k->program.entries.items[0]->results.count;
    call->sizes = ARENA_ARRAY(arena, int64_t, results *LIMIT_DIMENSIONS + 1);
    if (call->stub->seed) call->stub->seed(call->seed);
    pyk_status status =
        call_with(arena, call->stub->measure,
                  c_arguments(k, c_pointer(arena, call->sizes), arguments->values, NULL));
    return status ? status : add_results(k, arguments, call);
}

/* A pyk_T_nd, or with room for a value a pyk_T_nd_ro. */
static CValue c_operand(Arena *arena, const RunValue *value, const UfuncOperand *operand) {
    const Geometry *geometry = &value->geometry;
    bool is_in_memory = value->file && geometry->element == operand->element;
    char *start = is_in_memory ? value->file->device : NULL;
    if (is_in_memory) value->file->is_written |= operand->is_written;
    int32_t ndim = is_in_memory ? (int32_t)geometry->ndim : PYK_BY_VALUE;
    CValues members = LIST_OF(
        CValues, CValue,
        c_pointer(arena, start ? start + (size_t)geometry->offset * geometry->element->size : NULL),
        c_scalar(arena, &ffi_type_sint32, &ndim), c_pointer(arena, geometry->shape),
        c_pointer(arena, geometry->strides));
    Number number = is_in_memory ? (Number){.type = operand->element}
                                 : number_convert(value->number, operand->element, true).value;
    if (!operand->is_written) VEC_PUSH(arena, members, c_number(arena, number));
    return c_struct(arena, members);
}

static CValues c_ufunc_arguments(Compilation *k, RunValues values, const UfuncCall *call) {
    Arena *arena = k->c->arena;
    const Ufunc *ufunc = k->program.entries.items[0]->ufunc;
    const UfuncOperand *operands = ufunc->operands.items;
    CValues all = {0};
    VEC_PUSH(arena, all, c_pointer(arena, NULL));
    for (size_t i = 0; i < (call->reduces ? 1 : values.count); i++)
        VEC_PUSH(arena, all, c_operand(arena, &values.items[i], &operands[i]));
    if (call->reduces) {
        const char *initial =
            call->initial
                ? c_number(arena, number_convert(*call->initial, operands->element, true).value)
                      .bytes
                : NULL;
        VEC_PUSH(arena, all, c_scalar(arena, &ffi_type_sint32, &call->axis));
        VEC_PUSH(arena, all, c_pointer(arena, initial));
        VEC_PUSH(arena, all, c_operand(arena, &values.items[1], &operands[2]));
    }
    return all;
}

/* Copies the files to the target, and makes the C values that refer to them. */
static pyk_status prepare_call(Compilation *k, RunArguments *arguments, const UfuncCall *ufunc,
                               StubCall *call) {
    const StubFunctions *stub = call->stub;
    pyk_status status = stub->set_device(0);
    VEC_EACH (file, arguments->files) {
        if (!status) status = stub->alloc(&(*file)->device, (*file)->size);
        if (!status) status = stub->upload((*file)->device, (*file)->data, (*file)->size, NULL);
    }
    if (status) return status;
    if (stub->measure) return prepare_function(k, arguments, call);
    call->arguments =
        k->program.entries.items[0]->ufunc
            ? c_ufunc_arguments(k, arguments->values, ufunc)
            : c_arguments(k, c_launch(k->c->arena, &k->options->run), arguments->values, NULL);
    return 0;
}

static pyk_status make_call(void *context) {
    StubCall *call = context;
    if (call->stub->seed) call->stub->seed(call->seed);
    return call_with(call->arena, call->stub->entry, call->arguments);
}

static pyk_status sync_call(void *context) {
    StubCall *call = context;
    return call->stub->sync(NULL, NULL);
}

/* Starts again from the same arguments, with the room that the last call asked for. */
static pyk_status call_with_more_room(Compilation *k, RunArguments *arguments, StubCall *call) {
    pyk_status status = 0;
    for (size_t i = k->program.entries.items[0]->results.count; i--;)
        call->stub->free(VEC_POP(arguments->files)->device);
    VEC_EACH (file, arguments->files)
        if (!status)
            status = call->stub->upload((*file)->device, (*file)->data, (*file)->size, NULL);
    if (!status) status = add_results(k, arguments, call);
    return status ? status : make_call(call);
}

static void take_true_shapes(Compilation *k, RunArguments *arguments, const StubCall *call) {
    const EntryPoint *entry = k->program.entries.items[0];
    NpyFile **files = arguments->files.items + arguments->files.count - entry->results.count;
    for (size_t i = 0; i < entry->results.count; i++) {
        if (!entry->is_late[i]) continue;
        void *device = files[i]->device;
        files[i] = file_for_result(k, call->sizes, i);
        files[i]->device = device;
    }
}

static pyk_status call_and_fetch(Compilation *k, RunArguments *arguments, StubCall *call) {
    pyk_status status = make_call(call);
    for (size_t left = k->program.entries.items[0]->results.count;
         status == PYK_E_TOO_SMALL && left; left--)
        status = call_with_more_room(k, arguments, call);
    if (!status) status = sync_call(call);
    if (!status) take_true_shapes(k, arguments, call);
    VEC_EACH (file, arguments->files) {
        if (!status && (*file)->is_written)
            status = call->stub->download((*file)->data, (*file)->device, (*file)->size, NULL);
    }
    if (!status && call->instances.count)
        add_updated_instances(k, arguments, call->instances.items);
    return status;
}

static void keep_original(StubCall *call, void *place, const char *data, size_t size,
                          bool is_on_device) {
    Bytes contents = {arena_copy(call->arena, data, size), size};
    VEC_PUSH(call->arena, call->originals, (Original){place, contents, is_on_device});
}

static pyk_status restore_originals(void *context) {
    StubCall *call = context;
    pyk_status status = 0;
    VEC_EACH (original, call->originals) {
        Bytes contents = original->contents;
        if (!original->is_on_device)
            memcpy(original->place, contents.data, contents.size);
        else if (!status)
            status = call->stub->upload(original->place, contents.data, contents.size, NULL);
    }
    return status;
}

/* For a call that has not been made yet. The files after the first `given` are a function's
 * results, which it never reads before it writes them. */
static Repeatable make_repeatable(StubCall *call, const RunArguments *arguments, size_t given) {
    size_t bytes = 0;
    for (size_t i = 0; i < arguments->files.count; i++) {
        const NpyFile *file = arguments->files.items[i];
        bytes += i < given ? viewed_bytes(call->arena, arguments->values, file) : file->size;
        if (i < given && file->is_written)
            keep_original(call, file->device, file->data, file->size, true);
    }
    VEC_EACH (instance, call->instances)
        keep_original(call, instance->bytes, instance->bytes, instance->type->size, false);
    return (Repeatable){call, restore_originals, make_call, sync_call, call->stub->timer, bytes};
}

/* The outputs, prints and errors are those of the first call, with or without --time. */
static pyk_status run_with_copies(Compilation *k, const StubFunctions *stub,
                                  RunArguments *arguments, const UfuncCall *ufunc, Text *timing) {
    StubCall call = {.arena = k->c->arena, .stub = stub, .seed = (uint64_t)k->options->run.seed};
    size_t given = arguments->files.count;
    pyk_status status = prepare_call(k, arguments, ufunc, &call);
    if (status) return status;
    if (!k->options->run.times) return call_and_fetch(k, arguments, &call);
    Repeatable repeatable = make_repeatable(&call, arguments, given);
    status = call_and_fetch(k, arguments, &call);
    return status ? status : time_call(&k->program, &repeatable, timing);
}

static void expect_crashes(Compilation *k) {
    const EntryPoint *entry = k->program.entries.items[0];
    Diags diags = {.arena = k->c->arena};
    Diag *diag = diag_error(&diags, entry->span, "the kernel `%s` crashed", entry->name);
    diag_note(diag, (Span){0}, "the usual causes are a bad index and recursion that is too deep");
    if (!k->c->settings.bounds_check)
        diag_help(diag, "run it with `--bounds-check`, which finds bad indices");
    Text text = {.arena = diags.arena};
    diag_render(&text, diag, false);
    fatal_blame_user(text_string(&text));
}

ExitStatus call_stub(Compilation *k, RunArguments *arguments, const UfuncCall *call,
                     const char **variant, Text *timing) {
    void *library = build_and_open(k);
    if (!library) return EXIT_TOOLCHAIN;
    StubFunctions stub =
        find_functions(k->c->arena, library, k->program.entries.items[0], call->reduces);
    if (k->c->settings.target == TARGET_CPU) expect_crashes(k);
    ExitStatus status = stub.force_variant(k->options->run.variant)          ? EXIT_USAGE
                        : run_with_copies(k, &stub, arguments, call, timing) ? EXIT_SOURCE
                                                                             : EXIT_OK;
    if (status && !diags_first_error(&k->c->diags, 0))
        diag_error(&k->c->diags, (Span){0}, "%s", stub.last_error());
    *variant = stub.last_variant();
    VEC_EACH (file, arguments->files)
        if ((*file)->device) stub.free((*file)->device); /* last, as it could replace the error */
    return status;
}
