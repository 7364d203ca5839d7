/* Links NVIDIA's math library, reading only the functions that are called. It is compiled one way
 * for fastmath kernels and another for the rest, so a module that has both kinds links it twice. */
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

#include "codegen/llvm/emitter.h"

#define DENORMAL_MODE "denormal-fp-math-f32"
#define SET_ASIDE "fastmath." /* before the names that wait for the second linking */

static const char *function_name(LLVMValueRef function) {
    size_t length;
    return LLVMGetValueName2(function, &length);
}

static void rename_function(Emitter *e, LLVMValueRef function, const char *prefix, size_t dropped) {
    const char *name = arena_printf(e->arena, "%s%s", prefix, function_name(function) + dropped);
    LLVMSetValueName2(function, name, bytes_of(name).size);
}

static Values functions_named(Emitter *e, const char *prefix) {
    Values found = {0};
    for (LLVMValueRef f = LLVMGetFirstFunction(e->module); f; f = LLVMGetNextFunction(f))
        if (starts_with(function_name(f), prefix)) VEC_PUSH(e->arena, found, f);
    return found;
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
static void answer_reflections(Emitter *e, bool fast_math) {
    LLVMValueRef reflect = LLVMGetNamedFunction(e->module, "__nvvm_reflect");
    for (LLVMUseRef use; reflect && (use = LLVMGetFirstUse(reflect));) {
        LLVMValueRef call = LLVMGetUser(use), question = LLVMGetOperand(call, 0);
        while (!LLVMIsAGlobalVariable(question)) question = LLVMGetOperand(question, 0);
        size_t length;
        const char *name = LLVMGetAsString(LLVMGetInitializer(question), &length);
        int64_t answer = string_equal(name, "__CUDA_ARCH")
                             ? 10 * (int64_t)e->options->settings.lowest_sm
                             : starts_with(name, fast_math ? "__CUDA_FTZ" : "__CUDA_PREC_");
        LLVMReplaceAllUsesWith(call, const_i32(e, answer));
        LLVMInstructionEraseFromParent(call);
    }
}

static bool is_in_fastmath_code(LLVMValueRef call) {
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    return LLVMGetStringAttributeAtIndex(caller, LLVMAttributeFunctionIndex, DENORMAL_MODE,
                                         sizeof DENORMAL_MODE - 1);
}

/* Points the calls from fastmath code at a declaration that the first linking leaves alone. */
static void set_aside_fastmath_calls(Emitter *e, LLVMValueRef function) {
    Values calls = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (is_in_fastmath_code(LLVMGetUser(use))) VEC_PUSH(e->arena, calls, LLVMGetUser(use));
    if (!calls.count) return;
    const char *name = arena_printf(e->arena, SET_ASIDE "%s", function_name(function));
    LLVMValueRef twin = LLVMAddFunction(e->module, name, LLVMGlobalGetValueType(function));
    VEC_EACH (call, calls) LLVMSetOperand(*call, LLVMGetNumArgOperands(*call), twin);
    if (!LLVMGetFirstUse(function)) LLVMDeleteFunction(function);
}

/* Defines each `__nv_` function that is declared, then frees its name. */
static bool link_once(Emitter *e, Diags *diags, bool fast_math) {
    if (!functions_named(e, "__nv_").count) return true;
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
    answer_reflections(e, fast_math);
    Values functions = functions_named(e, "__nv_");
    VEC_EACH (function, functions) {
        if (LLVMIsDeclaration(*function)) continue;
        LLVMSetLinkage(*function, LLVMInternalLinkage);
        if (fast_math)
            add_string_attribute(e, *function, DENORMAL_MODE, "preserve-sign,preserve-sign");
        rename_function(e, *function, fast_math ? "pyk_fastmath" : "pyk_precise", 0);
    }
    return true;
}

bool link_libdevice(Emitter *e, Diags *diags) {
    Values called = functions_named(e, "__nv_");
    VEC_EACH (function, called) set_aside_fastmath_calls(e, *function);
    if (!link_once(e, diags, false)) return false;
    Values waiting = functions_named(e, SET_ASIDE);
    VEC_EACH (function, waiting) rename_function(e, *function, "", sizeof SET_ASIDE - 1);
    return link_once(e, diags, true);
}
