/* Atomic operations. Those that the hardware lacks are compare-and-swap loops, which LLVM writes
 * for all but the extremes of floats. */
#include "codegen/llvm/emitter.h"
#include "compiler/ir/origins.h"

static const LLVMAtomicOrdering relaxed = LLVMAtomicOrderingMonotonic;

/* The difference also keeps LLVM from merging an update of shared memory in one branch with one of
 * global memory in the other, which would make both generic and slow. */
static unsigned scope_of(const Emitter *e, const IrNode *node) {
    const char *name = !is_gpu(e) ? "" : direct_storage(node->args.items[0]) ? "block" : "device";
    return LLVMGetSyncScopeID(e->context, name, bytes_of(name).size);
}

/* Gives the old value, and whether it was the expected one. */
static LLVMValueRef compare_and_swap(Emitter *e, const IrNode *node, Values args) {
    return with_alias_facts(e, node,
                            LLVMBuildAtomicCmpXchgSyncScope(e->builder, args.items[0],
                                                            args.items[1], args.items[2], relaxed,
                                                            relaxed, scope_of(e, node)));
}

static LLVMValueRef replaces(Emitter *e, AtomicKind kind, LLVMValueRef value, LLVMValueRef old) {
    LLVMBuilderRef b = e->builder;
    if (kind == ATOMIC_MIN || kind == ATOMIC_MAX)
        return LLVMBuildFCmp(b, kind == ATOMIC_MIN ? LLVMRealOLT : LLVMRealOGT, value, old, "");
    LLVMRealPredicate beyond = kind == ATOMIC_NAN_MIN ? LLVMRealULT : LLVMRealUGT;
    return LLVMBuildAnd(b, LLVMBuildFCmp(b, LLVMRealORD, value, value, ""),
                        LLVMBuildFCmp(b, beyond, value, old, ""), "");
}

/* Most values replace nothing, and then cost one load. */
static LLVMValueRef update_extreme(Emitter *e, const IrNode *node, Values args) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef address = args.items[0], value = args.items[1];
    LLVMTypeRef bits = node->type->size == 4 ? e->i32 : e->i64;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b), test = new_block(e), swap = new_block(e),
                      done = new_block(e);
    LLVMValueRef guess = with_alias_facts(e, node, LLVMBuildLoad2(b, bits, address, ""));
    LLVMBuildBr(b, test);

    move_to(e, test);
    LLVMValueRef old_bits = LLVMBuildPhi(b, bits, "");
    LLVMValueRef old = LLVMBuildBitCast(b, old_bits, LLVMTypeOf(value), "");
    LLVMBuildCondBr(b, replaces(e, node->as.atomic, value, old), swap, done);

    move_to(e, swap);
    LLVMValueRef outcome =
        compare_and_swap(e, node, VALUES(address, old_bits, LLVMBuildBitCast(b, value, bits, "")));
    LLVMValueRef seen = LLVMBuildExtractValue(b, outcome, 0, "");
    LLVMBuildCondBr(b, LLVMBuildExtractValue(b, outcome, 1, ""), done, test);
    LLVMAddIncoming(old_bits, (LLVMValueRef[]){guess, seen}, (LLVMBasicBlockRef[]){before, swap},
                    2);
    move_to(e, done);
    return old;
}

static LLVMAtomicRMWBinOp operation_of(const IrNode *node) {
    bool has_sign = is_signed(node->type);
    switch (node->as.atomic) {
    case ATOMIC_ADD: return is_float(node->type) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd;
    case ATOMIC_SUBTRACT: return LLVMAtomicRMWBinOpFSub;
    case ATOMIC_AND: return LLVMAtomicRMWBinOpAnd;
    case ATOMIC_OR: return LLVMAtomicRMWBinOpOr;
    case ATOMIC_XOR: return LLVMAtomicRMWBinOpXor;
    case ATOMIC_MIN: return has_sign ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin;
    case ATOMIC_MAX: return has_sign ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax;
    case ATOMIC_EXCHANGE: return LLVMAtomicRMWBinOpXchg;
    case ATOMIC_INCREMENT: return LLVMAtomicRMWBinOpUIncWrap;
    case ATOMIC_DECREMENT: return LLVMAtomicRMWBinOpUDecWrap;
    default: UNREACHABLE();
    }
}

LLVMValueRef emit_atomic(Emitter *e, const IrNode *node, Values args) {
    AtomicKind kind = node->as.atomic;
    yield_if_polling(e);
    if (kind == ATOMIC_COMPARE_SWAP)
        return LLVMBuildExtractValue(e->builder, compare_and_swap(e, node, args), 0, "");
    if (is_float(node->type) && kind != ATOMIC_ADD && kind != ATOMIC_SUBTRACT)
        return update_extreme(e, node, args);
    return with_alias_facts(e, node,
                            LLVMBuildAtomicRMWSyncScope(e->builder, operation_of(node),
                                                        args.items[0], args.items[1], relaxed,
                                                        scope_of(e, node)));
}
