#include "codegen/llvm/module.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>

#include "codegen/llvm/lines.h"
#include "codegen/llvm/pipeline.h"
#include "compiler/base/phase.h"

/* Of an image. Where there is linked code, all of it is left to that. */
enum { CONSTANT_MEMORY_BYTES = 64 << 10 };

static void on_fatal_error(const char *reason) {
    internal_error("LLVM: %s", reason);
}

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && !((Emitter *)context)->expects_errors)
        on_fatal_error(LLVMGetDiagInfoDescription(info));
}

static void initialise_llvm(void) {
    /* A pipeline given as text unrolls whole loops only up to -O2's size, and a loop that stays
     * keeps its local array in memory. This is -O3's. */
    static const char *const words[] = {"pyk2cubin", "-unroll-threshold-default=300"};
    LLVMParseCommandLineOptions(COUNT_OF(words), words, NULL);
    LLVMInstallFatalErrorHandler(on_fatal_error);
#define INITIALISE(name)                                                                           \
    LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(),                            \
        LLVMInitialize##name##TargetMC(), LLVMInitialize##name##AsmPrinter()
    INITIALISE(NVPTX);
    INITIALISE(X86);
    INITIALISE(AArch64);
#undef INITIALISE
}

/* Takes a string that LLVM allocated. */
static const char *adopted(Arena *arena, char *string) {
    const char *copy = arena_printf(arena, "%s", string);
    LLVMDisposeMessage(string);
    return copy;
}

static LLVMTargetMachineRef target_machine(Emitter *e) {
    const ImageOptions *options = e->options;
    const char *triple = "nvptx64-nvidia-cuda", *processor = "", *features = "";
    if (is_gpu(e)) {
        Arch arch = oldest_arch(options->archs);
        processor = arch_name(e->arena, arch);
        if (arch.sm <= 90 && arch.sm != 88)
            features = "+ptx78"; /* the default is too old for all of libdevice */
    } else {
        triple = arena_printf(e->arena, "%s-unknown-linux-gnu", options->machine);
        if (options->for_this_cpu) processor = adopted(e->arena, LLVMGetHostCPUName());
        if (options->for_this_cpu) features = adopted(e->arena, LLVMGetHostCPUFeatures());
    }
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) on_fatal_error(message);
    LLVMCodeGenOptLevel level =
        options->settings.optimization ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
        target, triple, processor, features, level, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMSetTarget(e->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(e->module, layout);
    LLVMDisposeTargetData(layout);
    return machine;
}

static void optimise(Emitter *e, LLVMTargetMachineRef machine) {
    enter_phase(PHASE_LLVM_PASSES);
    const char *passes = llvm_pipeline(e->arena, e->program, e->image, &e->options->settings);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(e->module, passes, machine, options);
    if (error) on_fatal_error(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

static Bytes machine_code(Emitter *e, LLVMTargetMachineRef machine) {
    enter_phase(PHASE_LLVM_CODE);
    if (e->options->stop == STOP_AT_LLVM)
        return bytes_of(adopted(e->arena, LLVMPrintModuleToString(e->module)));
    LLVMCodeGenFileType kind =
        is_gpu(e) || e->options->stop == STOP_AT_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile;
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, e->module, kind, &message, &buffer))
        on_fatal_error(message);
    size_t size = LLVMGetBufferSize(buffer);
    Bytes code = {arena_string(e->arena, LLVMGetBufferStart(buffer), size), size};
    LLVMDisposeMemoryBuffer(buffer);
    return is_gpu(e) ? avoid_ptxas_faults(e->arena, code) : code;
}

static void emit_kernels(Emitter *e, const Image *image) {
    const Kernel *kernels = e->program->kernels.items;
    VEC_EACH (index, image->kernels)
        if (kernels[*index].fn->options.line_info && !e->debug) begin_line_info(e);
    if (is_gpu(e) && image->raises)
        e->backend->fault_record(e); /* the stub reads it even if no raise survives */
    VEC_EACH (index, image->kernels) emit_kernel(e, &kernels[*index]);
    finish_line_info(e);
    char *message;
    if (LLVMVerifyModule(e->module, LLVMReturnStatusAction, &message)) on_fatal_error(message);
    LLVMDisposeMessage(message);
}

Bytes compile_module(Arena *arena, Diags *diags, const Program *program, Image *image,
                     const ImageOptions *options) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_llvm);
    LLVMContextRef context = LLVMContextCreate();
    Emitter e = {.arena = arena,
                 .program = program,
                 .image = image,
                 .options = options,
                 .context = context,
                 .constant_room = image->is_linked ? 0 : CONSTANT_MEMORY_BYTES,
                 .backend = options->settings.target == TARGET_CUDA ? &cuda_backend : &cpu_backend,
                 .module = LLVMModuleCreateWithNameInContext("pyk2cubin", context),
                 .builder = LLVMCreateBuilderInContext(context),
                 .pointer = LLVMPointerTypeInContext(context, 0),
                 .i1 = LLVMInt1TypeInContext(context),
                 .i8 = LLVMInt8TypeInContext(context),
                 .i32 = LLVMInt32TypeInContext(context),
                 .i64 = LLVMInt64TypeInContext(context)};
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, &e);
    LLVMTargetMachineRef machine = target_machine(&e);
    emit_kernels(&e, image);
    Bytes code = {0};
    if (!is_gpu(&e) || link_libdevice(&e, diags)) {
        optimise(&e, machine);
        present_coroutines(&e);
        code = machine_code(&e, machine);
    }
    LLVMDisposeTargetMachine(machine);
    LLVMDisposeBuilder(e.builder);
    LLVMContextDispose(context);
    return code;
}

const char *llvm_version(Arena *arena) {
    unsigned major, minor, patch;
    LLVMGetVersion(&major, &minor, &patch);
    return arena_printf(arena, "%u.%u.%u", major, minor, patch);
}
