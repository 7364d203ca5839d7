/* Operations with a rounding mode of their own, on the CPU: it switches to that mode and back. */
#include "codegen/llvm/emitter.h"

/* LLVM takes arithmetic to be free of the mode. It cannot move or fold it past this, though. */
static LLVMValueRef pinned(Emitter *e, LLVMValueRef value) {
    LLVMValueRef slot = entry_alloca(e, LLVMTypeOf(value), 8);
    LLVMSetVolatile(LLVMBuildStore(e->builder, value, slot), true);
    LLVMValueRef again = LLVMBuildLoad2(e->builder, LLVMTypeOf(value), slot, "");
    LLVMSetVolatile(again, true);
    return again;
}

/* The sequence that converts an unsigned integer gives -0.0 for 0 when rounding down. */
static LLVMValueRef converted(Emitter *e, const Type *from, LLVMValueRef x, LLVMTypeRef to) {
    if (is_float(from)) return LLVMBuildFPCast(e->builder, x, to, "");
    if (is_signed(from)) return LLVMBuildSIToFP(e->builder, x, to, "");
    return call_intrinsic(e, "llvm.fabs", to,
                          VALUES(pinned(e, LLVMBuildUIToFP(e->builder, x, to, ""))));
}

static LLVMValueRef compute(Emitter *e, const IrNode *node, RoundedOp op, Values args) {
    LLVMValueRef x = args.items[0], y = VEC_LAST(args);
    LLVMTypeRef type = value_type(e, node->type);
    switch (op) {
    case ROUNDED_ADD: return LLVMBuildFAdd(e->builder, x, y, "");
    case ROUNDED_SUB: return LLVMBuildFSub(e->builder, x, y, "");
    case ROUNDED_MUL: return LLVMBuildFMul(e->builder, x, y, "");
    case ROUNDED_DIV: return LLVMBuildFDiv(e->builder, x, y, "");
    case ROUNDED_RECIPROCAL: return LLVMBuildFDiv(e->builder, LLVMConstReal(type, 1), x, "");
    case ROUNDED_SQRT: return call_intrinsic(e, "llvm.sqrt", type, args);
    case ROUNDED_FMA: return call_intrinsic(e, "llvm.fma", type, args);
    case ROUNDED_CAST: return converted(e, node->args.items[0]->type, x, type);
    }
    UNREACHABLE();
}

static void set_mode(Emitter *e, RoundingMode mode) {
    call_intrinsic(e, "llvm.set.rounding", NULL, VALUES(const_i32(e, mode)));
}

LLVMValueRef cpu_rounded(Emitter *e, const IrNode *node, Values args) {
    RoundedOp op = (RoundedOp)(node->as.builtin->lowering.code / ROUND_MODES);
    RoundingMode mode = (RoundingMode)(node->as.builtin->lowering.code % ROUND_MODES);
    if (mode == ROUND_NEAREST) return compute(e, node, op, args);
    set_mode(e, mode);
    VEC_EACH (arg, args) *arg = pinned(e, *arg);
    LLVMValueRef result = pinned(e, compute(e, node, op, args));
    set_mode(e, ROUND_NEAREST);
    return result;
}
