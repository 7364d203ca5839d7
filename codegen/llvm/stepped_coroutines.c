/* LLVM splits a coroutine into parts that start, resume and destroy it. A debugger should see one
 * function with the kernel's name, and that is the part that resumes. */
#include <llvm-c/Transforms/PassBuilder.h>

#include "codegen/llvm/lines.h"

enum { NAME = 2, LINKAGE_NAME = 3 }; /* among a subprogram's operands */

LLVMValueRef pinned_to_line(Emitter *e, LLVMValueRef value) {
    if (!e->frame.is_stepped || !e->frame.suspend) return value;
    if (LLVMIsAAllocaInst(value)) keep_across_waits(e, value); /* LLVM loses track of it here */
    return LLVMBuildFreeze(e->builder, value, "");
}

static LLVMValueRef subprogram_of(Emitter *e, LLVMValueRef function) {
    return LLVMMetadataAsValue(e->context, LLVMGetSubprogram(function));
}

/* Its copy of the kernel's statements is dead, but would still take breakpoints. */
static void hide_part(Emitter *e, const char *symbol) {
    LLVMValueRef function = LLVMGetNamedFunction(e->module, symbol);
    if (!function) return;
    LLVMReplaceMDNodeOperandWith(subprogram_of(e, function), LINKAGE_NAME,
                                 LLVMMDStringInContext2(e->context, symbol, bytes_of(symbol).size));
    LLVMRemoveEnumAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMGetEnumAttributeKindForName("optnone", sizeof "optnone" - 1));
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    CHECK(!LLVMRunPassesOnFunction(function, "sccp,simplifycfg", NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

/* A breakpoint on the function goes to its first line, by when its variables must be in reach. */
static void show_part(Emitter *e, const char *symbol) {
    LLVMValueRef function = LLVMGetNamedFunction(e->module, symbol);
    if (!function) return;
    LLVMValueRef node = subprogram_of(e, function);
    LLVMValueRef *operands = ARENA_ARRAY(e->arena, LLVMValueRef, LLVMGetMDNodeNumOperands(node));
    LLVMGetMDNodeOperands(node, operands);
    LLVMReplaceMDNodeOperandWith(node, LINKAGE_NAME, LLVMValueAsMetadata(operands[NAME]));
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMMetadataRef first_line = LLVMDIBuilderCreateDebugLocation(
        e->context, LLVMDISubprogramGetLine(subprogram), 0, subprogram, NULL);
    LLVMBasicBlockRef dispatch = LLVMGetNextBasicBlock(LLVMGetEntryBasicBlock(function));
    for (LLVMValueRef each = dispatch ? LLVMGetFirstInstruction(dispatch) : NULL; each;
         each = LLVMGetNextInstruction(each))
        LLVMInstructionSetDebugLoc(each, first_line);
}

void present_coroutines(Emitter *e) {
    VEC_EACH (symbol, e->stepped_coroutines) {
        hide_part(e, *symbol);
        hide_part(e, arena_printf(e->arena, "%s.destroy", *symbol));
        show_part(e, arena_printf(e->arena, "%s.resume", *symbol));
    }
}
