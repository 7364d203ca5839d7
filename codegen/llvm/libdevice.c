/* Links NVIDIA's math library, reading only the functions that are called. */
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

#include "codegen/llvm/emitter.h"

static bool is_from_libdevice(LLVMValueRef function) {
    size_t length;
    return starts_with(LLVMGetValueName2(function, &length), "__nv_");
}

static LLVMModuleRef open_lazily(Emitter *e, const char *path) {
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef library;
    char *message = NULL;
    bool failed = LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) ||
                  LLVMGetBitcodeModuleInContext2(e->context, buffer, &library);
    LLVMDisposeMessage(message);
    if (failed) return NULL;
    LLVMSetTarget(library, LLVMGetTarget(e->module));
    LLVMSetModuleDataLayout(library, LLVMGetModuleDataLayout(e->module));
    /* With this linkage the linker takes a function only when something refers to it. */
    for (LLVMValueRef function = LLVMGetFirstFunction(library); function;
         function = LLVMGetNextFunction(function))
        if (LLVMGetLinkage(function) == LLVMExternalLinkage && !LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    return library;
}

/* libdevice asks how it is being compiled. Unanswered, it would choose approximate square roots. */
static void answer_reflections(Emitter *e) {
    LLVMValueRef reflect = LLVMGetNamedFunction(e->module, "__nvvm_reflect");
    for (LLVMUseRef use; reflect && (use = LLVMGetFirstUse(reflect));) {
        LLVMValueRef call = LLVMGetUser(use), question = LLVMGetOperand(call, 0);
        while (!LLVMIsAGlobalVariable(question)) question = LLVMGetOperand(question, 0);
        size_t length;
        const char *name = LLVMGetAsString(LLVMGetInitializer(question), &length);
        int64_t answer = string_equal(name, "__CUDA_ARCH")
                             ? 10 * (int64_t)e->options->settings.lowest_sm
                             : starts_with(name, "__CUDA_PREC_");
        LLVMReplaceAllUsesWith(call, const_i32(e, answer));
        LLVMInstructionEraseFromParent(call);
    }
}

bool link_libdevice(Emitter *e, Diags *diags) {
    LLVMValueRef function = LLVMGetFirstFunction(e->module);
    while (function && !(LLVMIsDeclaration(function) && is_from_libdevice(function)))
        function = LLVMGetNextFunction(function);
    if (!function) return true;
    const Toolkit *toolkit = &e->options->toolkit;
    if (!toolkit->libdevice) {
        toolkit_report_missing(diags, toolkit, "libdevice");
        return false;
    }
    e->expects_errors = true;
    LLVMModuleRef library = open_lazily(e, toolkit->libdevice);
    bool linked = library && !LLVMLinkModules2(e->module, library);
    e->expects_errors = false;
    if (!linked) {
        diag_help(
            diag_error(diags, (Span){0}, "%s cannot be read as LLVM bitcode", toolkit->libdevice),
            "reinstall it, or choose another with --cuda-path");
        return false;
    }
    for (function = LLVMGetFirstFunction(e->module); function;
         function = LLVMGetNextFunction(function))
        if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
    answer_reflections(e);
    return true;
}
