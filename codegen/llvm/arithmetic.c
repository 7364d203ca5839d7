/* Arithmetic and conversions. No operation carries a fast-math flag that could let two variants, or
 * two optimisation levels, round differently. */
#include "codegen/llvm/hints.h"

static LLVMValueRef compare(Emitter *e, LLVMIntPredicate predicate, LLVMValueRef x,
                            int64_t constant) {
    return LLVMBuildICmp(e->builder, predicate, x, const_like(x, constant), "");
}

/* Python's `//` and `%`. The machine divides only by what cannot trap. */
static LLVMValueRef divide(Emitter *e, const IrNode *node, LLVMValueRef x, LLVMValueRef y) {
    LLVMBuilderRef b = e->builder;
    bool wants_quotient = node->op == IR_FLOORDIV,
         positive = node->proved & PROVED_POSITIVE_DIVISOR;
    LLVMValueRef zero = const_like(x, 0),
                 void_result = positive ? LLVMConstNull(e->i1) : compare(e, LLVMIntEQ, y, 0);
    if (is_signed(node->type) && !positive) {
        LLVMValueRef is_lowest = compare(e, LLVMIntEQ, x, (int64_t)integer_min(node->type));
        void_result = LLVMBuildOr(b, void_result,
                                  LLVMBuildAnd(b, is_lowest, compare(e, LLVMIntEQ, y, -1), ""), "");
    }
    y = LLVMBuildSelect(b, void_result, const_like(y, 1), y, "");
    LLVMValueRef result;
    if (!is_signed(node->type) || (positive && (node->proved & PROVED_NONNEGATIVE))) {
        result = wants_quotient ? LLVMBuildUDiv(b, x, y, "") : LLVMBuildURem(b, x, y, "");
    } else if (positive) { /* floor(x / y) is ~(~x / y) for a negative x */
        LLVMValueRef sign = LLVMBuildAShr(b, x, const_like(x, type_bits(node->type) - 1), "");
        result = LLVMBuildXor(b, LLVMBuildUDiv(b, LLVMBuildXor(b, x, sign, ""), y, ""), sign, "");
        if (!wants_quotient) result = LLVMBuildSub(b, x, LLVMBuildMul(b, result, y, ""), "");
    } else {
        LLVMValueRef rest = LLVMBuildSRem(b, x, y, ""),
                     signs_differ = compare(e, LLVMIntSLT, LLVMBuildXor(b, rest, y, ""), 0);
        LLVMValueRef rounded_up = LLVMBuildAnd(b, compare(e, LLVMIntNE, rest, 0), signs_differ, "");
        LLVMValueRef correction =
            LLVMBuildSelect(b, rounded_up, wants_quotient ? const_like(x, -1) : y, zero, "");
        result =
            LLVMBuildAdd(b, wants_quotient ? LLVMBuildSDiv(b, x, y, "") : rest, correction, "");
    }
    return LLVMBuildSelect(b, void_result, zero, result, "");
}

/* NULL unless the divisor is a constant power of two. */
static LLVMValueRef divide_by_shifting(Emitter *e, const IrNode *node, LLVMValueRef x) {
    const IrNode *divisor = node->args.items[1];
    if (!ir_is_constant(divisor) || divisor->as.integer <= 0 ||
        (divisor->as.integer & (divisor->as.integer - 1)))
        return NULL;
    if (node->op == IR_MOD)
        return LLVMBuildAnd(e->builder, x, const_like(x, (int64_t)(divisor->as.integer - 1)), "");
    return LLVMBuildBinOp(e->builder, is_signed(node->type) ? LLVMAShr : LLVMLShr, x,
                          const_like(x, __builtin_ctzll((uint64_t)divisor->as.integer)), "");
}

static LLVMValueRef shift(Emitter *e, const IrNode *node, LLVMValueRef x, LLVMValueRef count) {
    LLVMBuilderRef b = e->builder;
    unsigned bits = type_bits(node->type);
    LLVMValueRef in_range = compare(e, LLVMIntULT, count, bits);
    count =
        LLVMBuildIntCast2(b, LLVMBuildSelect(b, in_range, count, const_like(count, bits - 1), ""),
                          LLVMTypeOf(x), false, "");
    if (node->op == IR_SHR && is_signed(node->type)) return LLVMBuildAShr(b, x, count, "");
    return LLVMBuildSelect(b, in_range,
                           LLVMBuildBinOp(b, node->op == IR_SHL ? LLVMShl : LLVMLShr, x, count, ""),
                           const_like(x, 0), "");
}

static LLVMValueRef multiply_high(Emitter *e, const Type *type, LLVMValueRef x, LLVMValueRef y) {
    LLVMBuilderRef b = e->builder;
    LLVMTypeRef wide = LLVMIntTypeInContext(e->context, 2 * type_bits(type));
    LLVMValueRef wide_x = LLVMBuildZExt(b, x, wide, ""),
                 product = LLVMBuildMul(b, wide_x, LLVMBuildZExt(b, y, wide, ""), "");
    return LLVMBuildTrunc(b, LLVMBuildLShr(b, product, const_like(product, type_bits(type)), ""),
                          LLVMTypeOf(x), "");
}

static LLVMValueRef overflows(Emitter *e, IrOp op, LLVMValueRef x, LLVMValueRef y) {
    const char *name = op == IR_ADD   ? "llvm.sadd.with.overflow"
                       : op == IR_SUB ? "llvm.ssub.with.overflow"
                                      : "llvm.smul.with.overflow";
    return LLVMBuildExtractValue(e->builder, call_intrinsic(e, name, LLVMTypeOf(x), VALUES(x, y)),
                                 1, "");
}

static LLVMValueRef integer_operation(Emitter *e, const IrNode *node, LLVMValueRef x,
                                      LLVMValueRef y) {
    LLVMBuilderRef b = e->builder;
    bool is_exact = node->proved & PROVED_NO_OVERFLOW,
         has_sign = is_signed(node->args.items[0]->type);
    LLVMValueRef shifted;
    switch (node->op) {
    case IR_ADD: return (is_exact ? LLVMBuildNSWAdd : LLVMBuildAdd)(b, x, y, "");
    case IR_SUB: return (is_exact ? LLVMBuildNSWSub : LLVMBuildSub)(b, x, y, "");
    case IR_MUL: return (is_exact ? LLVMBuildNSWMul : LLVMBuildMul)(b, x, y, "");
    case IR_NEG: return (is_exact ? LLVMBuildNSWNeg : LLVMBuildNeg)(b, x, "");
    case IR_FLOORDIV:
    case IR_MOD:
        return (shifted = divide_by_shifting(e, node, x)) ? shifted : divide(e, node, x, y);
    case IR_MULHI: return multiply_high(e, node->type, x, y);
    case IR_ABS:
        return has_sign
                   ? call_intrinsic(e, "llvm.abs", LLVMTypeOf(x), VALUES(x, LLVMConstNull(e->i1)))
                   : x;
    case IR_MIN:
        return call_intrinsic(e, has_sign ? "llvm.smin" : "llvm.umin", LLVMTypeOf(x), VALUES(x, y));
    case IR_MAX:
        return call_intrinsic(e, has_sign ? "llvm.smax" : "llvm.umax", LLVMTypeOf(x), VALUES(x, y));
    case IR_AND: return LLVMBuildAnd(b, x, y, "");
    case IR_OR: return LLVMBuildOr(b, x, y, "");
    case IR_XOR: return LLVMBuildXor(b, x, y, "");
    case IR_NOT: return LLVMBuildNot(b, x, "");
    case IR_SHL:
    case IR_SHR: return shift(e, node, x, y);
    case IR_EQ: return LLVMBuildICmp(b, LLVMIntEQ, x, y, "");
    case IR_NE: return LLVMBuildICmp(b, LLVMIntNE, x, y, "");
    case IR_LT: return LLVMBuildICmp(b, has_sign ? LLVMIntSLT : LLVMIntULT, x, y, "");
    case IR_LE: return LLVMBuildICmp(b, has_sign ? LLVMIntSLE : LLVMIntULE, x, y, "");
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS:
    case IR_MUL_OVERFLOWS: return overflows(e, ir_overflowing_op(node->op), x, y);
    case IR_WRAP:
        return LLVMBuildAdd(
            b, x, LLVMBuildSelect(b, compare(e, LLVMIntSLT, x, 0), y, const_like(y, 0), ""), "");
    default: UNREACHABLE();
    }
}

/* A function's fastmath makes its own `/` approximate; the kernel's loosens every other one a
 * little. */
static LLVMValueRef float_divide(Emitter *e, const IrNode *node, Values args) {
    bool flushes = is_relaxed(e, node->type);
    if (node->approximate && is_gpu(e))
        return call_intrinsic(e, flushes ? "llvm.nvvm.div.approx.ftz.f" : "llvm.nvvm.div.approx.f",
                              NULL, args);
    if (flushes) return call_intrinsic(e, "llvm.nvvm.div.full.ftz", NULL, args);
    if (must_not_be_speculated(e, node)) return cuda_unspeculated(e, "div", node->type, args);
    return LLVMBuildFDiv(e->builder, args.items[0], args.items[1], "");
}

/* Unlike minnum, minimumnum fixes the order of 0.0 and -0.0, so all variants agree on it. */
static LLVMValueRef float_operation(Emitter *e, const IrNode *node, Values args) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef x = args.items[0], y = VEC_LAST(args);

    switch (node->op) {
    case IR_ADD: return LLVMBuildFAdd(b, x, y, "");
    case IR_SUB: return LLVMBuildFSub(b, x, y, "");
    case IR_MUL: return LLVMBuildFMul(b, x, y, "");
    case IR_DIV: return float_divide(e, node, args);
    case IR_NEG: return LLVMBuildFNeg(b, x, "");
    case IR_FMA: return call_intrinsic(e, "llvm.fma", LLVMTypeOf(x), args);
    case IR_ABS: return call_intrinsic(e, "llvm.fabs", LLVMTypeOf(x), args);
    case IR_MIN: return call_intrinsic(e, "llvm.minimumnum", LLVMTypeOf(x), args);
    case IR_MAX: return call_intrinsic(e, "llvm.maximumnum", LLVMTypeOf(x), args);
    case IR_EQ: return LLVMBuildFCmp(b, LLVMRealOEQ, x, y, "");
    case IR_NE: return LLVMBuildFCmp(b, LLVMRealUNE, x, y, "");
    case IR_LT: return LLVMBuildFCmp(b, LLVMRealOLT, x, y, "");
    case IR_LE: return LLVMBuildFCmp(b, LLVMRealOLE, x, y, "");
    default: UNREACHABLE();
    }
}

/* A bfloat16 is the upper half of a float32. */
static LLVMValueRef from_bfloat(Emitter *e, LLVMValueRef bits) {
    LLVMValueRef wide =
        LLVMBuildShl(e->builder, LLVMBuildZExt(e->builder, bits, e->i32, ""), const_i32(e, 16), "");
    return LLVMBuildBitCast(e->builder, wide, value_type(e, type_float32), "");
}

static bool has_bfloat_instructions(const Emitter *e) {
    return is_gpu(e) && e->options->settings.lowest_sm >= 80;
}

static LLVMValueRef to_bfloat(Emitter *e, LLVMValueRef x) {
    LLVMBuilderRef b = e->builder;
    if (has_bfloat_instructions(e))
        return LLVMBuildBitCast(b, LLVMBuildFPTrunc(b, x, LLVMBFloatTypeInContext(e->context), ""),
                                value_type(e, type_bfloat16), "");
    LLVMValueRef bits = LLVMBuildBitCast(b, x, e->i32, ""), sixteen = const_i32(e, 16);
    LLVMValueRef odd = LLVMBuildAnd(b, LLVMBuildLShr(b, bits, sixteen, ""), const_i32(e, 1), "");
    LLVMValueRef rounded = LLVMBuildLShr(
        b, LLVMBuildAdd(b, LLVMBuildAdd(b, bits, const_i32(e, 0x7FFF), ""), odd, ""), sixteen, "");
    rounded = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, x, x, ""), const_i32(e, 0x7FFF),
                              rounded, "");
    return LLVMBuildTrunc(b, rounded, value_type(e, type_bfloat16), "");
}

/* A float64 as the float32 that is odd if inexact, so that rounding it again is still correct. */
static LLVMValueRef round_to_odd(Emitter *e, LLVMValueRef x) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef near = LLVMBuildFPTrunc(b, x, value_type(e, type_float32), ""),
                 back = LLVMBuildFPExt(b, near, LLVMTypeOf(x), "");
    LLVMValueRef size = call_intrinsic(e, "llvm.fabs", LLVMTypeOf(x), VALUES(x));
    LLVMValueRef overshot = LLVMBuildFCmp(
        b, LLVMRealOGT, call_intrinsic(e, "llvm.fabs", LLVMTypeOf(x), VALUES(back)), size, "");
    LLVMValueRef bits = LLVMBuildBitCast(b, near, e->i32, "");
    bits = LLVMBuildSub(b, bits, LLVMBuildZExt(b, overshot, e->i32, ""), "");
    bits = LLVMBuildOr(
        b, bits, LLVMBuildZExt(b, LLVMBuildFCmp(b, LLVMRealONE, back, x, ""), e->i32, ""), "");
    return LLVMBuildBitCast(b, bits, LLVMTypeOf(near), "");
}

/* The half types alone saturate at 8 bits too: see integer_from_float. */
static LLVMValueRef to_integer(Emitter *e, LLVMValueRef x, const Type *from, const Type *to) {
    const Type *saturated = to->size == 1 ? type_integer(2, is_signed(to)) : to;
    x = e->backend->float_to_integer(e, x, is_half(from) ? type_float32 : from, saturated);
    if (is_half(from) && to->size == 1) {
        LLVMValueRef high = const_like(x, (int64_t)integer_max(to)),
                     low = const_like(x, (int64_t)integer_min(to));
        x = call_intrinsic(e, is_signed(to) ? "llvm.smin" : "llvm.umin", LLVMTypeOf(x),
                           VALUES(x, high));
        x = call_intrinsic(e, "llvm.smax", LLVMTypeOf(x), VALUES(x, low));
    }
    return LLVMBuildTruncOrBitCast(e->builder, x, value_type(e, to), "");
}

static LLVMValueRef cast(Emitter *e, LLVMValueRef x, const Type *from, const Type *to) {
    LLVMBuilderRef b = e->builder;
    LLVMTypeRef type = value_type(e, to);
    if (from == to) return x;
    if (is_float(from) && is_integer(to))
        return to_integer(e, is_half(from) ? cast(e, x, from, type_float32) : x, from, to);
    if (from == type_bfloat16) return cast(e, from_bfloat(e, x), type_float32, to);
    if (to == type_bfloat16)
        return to_bfloat(e, is_float(from) && from->size <= 4
                                ? cast(e, x, from, type_float32)
                                : round_to_odd(e, cast(e, x, from, type_float64)));
    if (is_bool(to))
        return is_float(from) ? LLVMBuildFCmp(b, LLVMRealUNE, x, LLVMConstNull(LLVMTypeOf(x)), "")
                              : compare(e, LLVMIntNE, x, 0);
    if (!is_float(from))
        return is_float(to) ? (is_signed(from) ? LLVMBuildSIToFP : LLVMBuildUIToFP)(b, x, type, "")
                            : LLVMBuildIntCast2(b, x, type, is_signed(from), "");
    return LLVMBuildFPCast(b, x, type, "");
}

static LLVMValueRef bitcast(Emitter *e, LLVMValueRef x, const Type *from, const Type *to) {
    LLVMOpcode op = from == type_address ? LLVMPtrToInt
                    : to == type_address ? LLVMIntToPtr
                                         : LLVMBitCast;
    return LLVMBuildCast(e->builder, op, x, value_type(e, to), "");
}

/* Without an instruction for it, this works in a type that is wide enough to round only once. */
static LLVMValueRef half_operation(Emitter *e, const IrNode *node, Values args) {
    const Type *half = node->args.items[0]->type;
    bool is_fma = node->op == IR_FMA;
    if (half == type_float16 && (is_gpu(e) || !is_fma)) return float_operation(e, node, args);
    if (has_bfloat_instructions(e) && (is_fma || ir_has_trait(node->op, TRAIT_RING))) {
        VEC_EACH (arg, args)
            *arg = LLVMBuildBitCast(e->builder, *arg, LLVMBFloatTypeInContext(e->context), "");
        return LLVMBuildBitCast(e->builder, float_operation(e, node, args), value_type(e, half),
                                "");
    }
    const Type *working = is_fma ? type_float64 : type_float32;
    VEC_EACH (arg, args) *arg = cast(e, *arg, half, working);
    LLVMValueRef result = float_operation(e, node, args);
    return is_bool(node->type) ? result : cast(e, result, working, half);
}

LLVMValueRef emit_arithmetic(Emitter *e, const IrNode *node) {
    Values args = values_of(e, node->args);
    const Type *operand = node->args.items[0]->type;
    switch (node->op) {
    case IR_SELECT:
        return LLVMBuildSelect(e->builder, args.items[0], args.items[1], args.items[2], "");
    case IR_CAST: return cast(e, args.items[0], operand, node->type);
    case IR_BITCAST: return bitcast(e, args.items[0], operand, node->type);
    case IR_ASSUME: return args.items[0];
    default: break;
    }
    if (!is_float(operand)) return integer_operation(e, node, args.items[0], VEC_LAST(args));
    return is_half(operand) ? half_operation(e, node, args) : float_operation(e, node, args);
}
