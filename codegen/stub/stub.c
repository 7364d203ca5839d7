#include "codegen/stub/stub.h"

#include <stdlib.h>
#include <string.h>

#include "codegen/cpu_kernel.h"
#include "codegen/stub/dlpack.h"
#include "codegen/stub/names.h"
#include "codegen/stub/writer.h"
#include "compiler/base/file.h"
#include "compiler/base/process.h"

void add_quoted(Text *out, const char *string, const char *after) {
    text_add_c_string(out, bytes_of(string));
    text_add(out, after);
}

#define UFUNC_FILES "spans.h call.h ufunc/limits.h ufunc/operands.h ufunc/overlap.h ufunc/loop.h "

const EntryWriter *writer_for(const EntryPoint *entry) {
    static const EntryWriter writers[] = {
        [ENTRY_KERNEL] = {declare_kernel, define_kernel_entry, ""},
        [ENTRY_UFUNC] = {declare_ufunc, define_ufunc_entry,
                         UFUNC_FILES "ufunc/broadcast.h ufunc/reduce.h"},
        [ENTRY_GUFUNC] = {declare_ufunc, define_ufunc_entry, UFUNC_FILES "ufunc/broadcast.h"},
        [ENTRY_REDUCTION] = {declare_ufunc, define_ufunc_entry, UFUNC_FILES "ufunc/reduce.h"},
        [ENTRY_FUNCTION] = {declare_function, define_function_entry,
                            "spans.h call.h crews.h function.h host_memory.h"},
    };
    return &writers[entry->kind];
}

const char *shortened_message(Arena *arena, const char *message) {
    enum { LONGEST_MESSAGE = 240 };
    size_t length = strlen(message);
    if (length <= LONGEST_MESSAGE) return message;
    for (length = LONGEST_MESSAGE;
         length && (message[length - 1] == '%' || (message[length] & 0xC0) == 0x80);)
        length--;
    return arena_string(arena, message, length);
}

static void write_sites(Text *out, const Program *program) {
    text_add(out, "\nstatic const pyk_site pyk_sites[] = {\n");
    VEC_EACH (site, program->sites) {
        text_add(out, "    {");
        add_quoted(out, site->entry->name, ", ");
        add_quoted(out, site->exception->type, ", ");
        add_quoted(out, shortened_message(out->arena, site->exception->message), ", ");
        add_quoted(out, path_name(span_file(out->arena, site->span)), ", ");
        text_addf(out, "%u},\n", span_position(site->span).line);
    }
    text_add(out, "    {NULL, NULL, NULL, NULL, 0}\n};\n");
}

void end_kernel_table(Text *out, const Program *program, const char *blank_row) {
    if (!program->kernels.count) text_addf(out, "    {%s}\n", blank_row);
    text_add(out, "};\n");
}

static void write_cpu_module(Text *out, const Program *program, bool sanitizes) {
    text_add(out, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    VEC_EACH (kernel, program->kernels)
        text_addf(out, "pyk_cpu_kernel %s;\n", cpu_kernel_symbol(out->arena, kernel));
    text_add(out, "#ifdef __cplusplus\n}\n#endif\nstatic const pyk_kernel pyk_kernels[] = {\n");
    VEC_EACH (kernel, program->kernels) {
        text_add(out, "    {");
        add_quoted(out, kernel->entry->name, ", ");
        text_addf(out, "%s, %d, %zu, %d, %d, %d, %u},\n", cpu_kernel_symbol(out->arena, kernel),
                  kernel->variant, cpu_dynamic_shared_offset(kernel), cpu_kernel_waits(kernel),
                  kernel->is_cooperative, cpu_kernel_is_serial(kernel),
                  kernel->fn->options.max_threads);
    }
    end_kernel_table(out, program, "NULL, NULL, 0, 0, 0, 0, 0, 0");
    text_addf(out,
              "static pyk_fault_record pyk_first_fault;\nstatic const pyk_module "
              "pyk_this_module = {pyk_sites, pyk_kernels, &pyk_first_fault, %s};\n",
              sanitizes ? "&pyk_the_sanitizer" : "NULL");
}

static void add_runtime_files_once(Text *out, const char *names, Strings *written) {
    Strings files = split_list(out->arena, names, ' ');
    VEC_EACH (file, files) {
        bool is_new = true;
        VEC_EACH (earlier, *written) is_new &= !string_equal(*earlier, *file);
        if (!is_new) continue;
        VEC_PUSH(out->arena, *written, *file);
        add_runtime_file(out, *file);
    }
}

static void write_entries_runtime(Text *out, const Program *program, bool is_cuda) {
    Strings written = {0};
    VEC_EACH (entry, program->entries) {
        const EntryWriter *writer = writer_for(*entry);
        if ((*entry)->kind != ENTRY_KERNEL)
            add_runtime_files_once(out, is_cuda ? "scratch_cuda.h" : "scratch_cpu.h", &written);
        add_runtime_files_once(out, writer->runtime_files, &written);
    }
    unsigned needs = program_needs(program);
    if (program->handles.count) add_runtime_files_once(out, "handles.h", &written);
    if (needs & HOST_NEEDS_CLOCK) add_runtime_files_once(out, "clock.h", &written);
    if (takes_random_states(program))
        add_runtime_files_once(out, "xoroshiro.h seeding.h", &written);
    if (needs & HOST_NEEDS_STATES)
        add_runtime_files_once(out, "xoroshiro.h seeding.h seeding_call.h", &written);
    if (needs & HOST_NEEDS_CUFFT) add_runtime_files_once(out, "libraries.h cufft.h", &written);
    if (needs & HOST_NEEDS_CUSOLVER)
        add_runtime_files_once(out, "libraries.h cusolver.h", &written);
}

static void write_runtime(Text *out, const CInterface *interface, const ImageOptions *options,
                          Images images) {
    const Program *program = interface->program;
    bool is_cuda = options->settings.target == TARGET_CUDA;
    if (is_cuda) text_addf(out, "#define PYK_USES %u\n", cuda_module_uses(program, images));
    add_runtime_file(out, "device_abi.h");
    add_runtime_file(out, "system.h");
    add_runtime_file(out, "common.h");
    add_runtime_file(out, "checks.h");
    add_runtime_file(out, is_cuda ? "cuda_driver.h" : "cpu_waits.h");
    if (is_cuda) add_runtime_file(out, "cuda_images.h");
    add_runtime_file(out, is_cuda ? "cuda.h" : "cpu.h");
    if (options->settings.sanitize) add_runtime_file(out, "cpu_sanitizer.h");
    add_runtime_file(out, "plan_arithmetic.h");
    write_entries_runtime(out, program, is_cuda);
    write_sites(out, program);
    if (is_cuda)
        write_cuda_module(out, program, options->archs, images);
    else
        write_cpu_module(out, program, options->settings.sanitize);
    text_add(out, "static const char *const pyk_variant_names[] = {");
    for (int kind = 0; kind < VARIANT_COUNT; kind++)
        add_quoted(out, variant_name((VariantKind)kind), ", ");
    text_addf(out, "NULL};\n#define PYK_NAME(name) %s_##name\n#define PYK_THIS_ABI %s\n",
              program->prefix, abi_macro(out->arena, program->prefix));
    text_addf(out, "#define PYK_FILL %s\n#define PYK_COPY %s\n", interface->fill_name,
              interface->copy_name);
    add_runtime_file(out, "exports.h");
    if (program_needs(program) & HOST_NEEDS_SEED) add_runtime_file(out, "draws.h");
    if (takes_random_states(program)) add_runtime_file(out, "seeding_export.h");
}

/* A cross compiler would otherwise archive the object file without a word. */
static void write_machine_check(Text *out, const char *machine) {
    text_addf(out,
              "#if !defined(__%1$s__) || !defined(__LP64__) || !defined(__linux__)\n"
              "#error \"pyk2cubin compiled these kernels for %1$s Linux: --target cpu needs "
              "64-bit Linux, and --machine chooses x86_64 or aarch64\"\n#endif\n",
              machine);
}

/* This changes no line's number. It stops gcc's -Wall from checking the indentation, which no
 * pragma does, and which takes minutes after megabytes of embedded code. */
static void restate_line(Text *out) {
    size_t next = 2;
    for (size_t i = 0; i < out->size; i++) next += out->data[i] == '\n';
    text_addf(out, "#line %zu\n", next);
}

Stub write_stub(Arena *arena, const Program *program, const ImageOptions *options, Images images,
                const char *export_macro) {
    Text header = {.arena = arena}, stub = {.arena = arena};
    text_add(&header, GENERATED_BANNER " from ");
    text_add_c_comment_body(&header, bytes_of(path_name(program->source_name)));
    text_add(&header, ". Do not edit.\n * Data pointers are the target's: device pointers for "
                      "CUDA. Strides count elements.\n"
                      " * A view whose type ends in _ro is never written. */\n");
    size_t banner = header.size;
    CInterface interface = describe_interface(arena, program);
    write_header(&header, &interface, export_macro);
    text_add_bytes(&stub, header.data, banner);
    restate_line(&stub);
    if (options->settings.target == TARGET_CPU) write_machine_check(&stub, options->machine);
    add_runtime_file(&stub, "pragmas.h");
    text_add(&stub, text_string(&header) + banner);
    write_runtime(&stub, &interface, options, images);
    Definer d = {&stub, program, .plans = {0}};
    define_handles(&d, &interface);
    for (size_t i = 0; i < program->entries.count; i++)
        writer_for(program->entries.items[i])->define(&d, &interface.prototypes[i]);
    define_dlpack(&stub, &interface);
    return (Stub){text_bytes(&header), text_bytes(&stub), interface};
}

Bytes stub_as_extension(Arena *arena, Bytes stub, const char *name) {
    Text text = {.arena = arena};
    text_add_bytes(&text, stub.data, stub.size);
    text_addf(&text, "#define PYK_MODULE_INIT PyInit_%s\n", c_identifier(arena, name));
    add_runtime_file(&text, "python_init.h");
    return text_bytes(&text);
}

Bytes stub_with_timer(Arena *arena, Bytes stub) {
    Text text = {.arena = arena};
    text_add_bytes(&text, stub.data, stub.size);
    add_runtime_file(&text, "timer_api.h");
    add_runtime_file(&text, "timer.h");
    return text_bytes(&text);
}
