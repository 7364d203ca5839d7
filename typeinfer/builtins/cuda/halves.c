/* `cuda.fp16` and `numba.cuda.bf16`. Most are the same Python for both types, in
 * runtime/prelude/halves.py. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

static Operand same_bits(Typer *t, const Call *call) {
    return scalar(t, ir_bitcast(&t->b, call->result, call->args.items[0].leaves[0]));
}

static Operand converted(Typer *t, const Call *call) {
    return convert(t, call->args.items[0], call->result);
}

// clang-format off
#define ONE(T) T " -> " T
#define TWO(T) T " " T " -> " T
#define THREE(T) T " " T " " T " -> " T
#define TEST(T) T " " T " -> bool"
#define FP16(name, shape, text, ...) {"numba.cuda.fp16." name, shape("f16"), __VA_ARGS__, .doc = (text)}
#define BF16_ROW(name, types, text, ...) {"numba.cuda.bf16." name, types, __VA_ARGS__, .lowest_sm = 80, .doc = (text)}
#define BF16(name, shape, text, ...) BF16_ROW(name, shape("bf16"), text, __VA_ARGS__)
#define IN_PYTHON(ROW, name, shape, text) ROW(name, shape, text, PRELUDE("halves." name))

#define COMMON(ROW) \
    ROW("hadd", TWO, "`a + b`", OP(IR_ADD)), \
    ROW("hsub", TWO, "`a - b`", OP(IR_SUB)), \
    ROW("hmul", TWO, "`a * b`", OP(IR_MUL)), \
    ROW("hdiv", TWO, "`a / b`", OP(IR_DIV)), \
    ROW("hneg", ONE, "`-a`", OP(IR_NEG)), \
    ROW("habs", ONE, "`abs(a)`", OP(IR_ABS)), \
    ROW("hmax", TWO, "The larger, dropping a NaN.", OP(IR_MAX)), \
    ROW("hmin", TWO, "The smaller, dropping a NaN.", OP(IR_MIN)), \
    ROW("heq", TEST, "`a == b`", OP(IR_EQ)), \
    ROW("hlt", TEST, "`a < b`", OP(IR_LT)), \
    ROW("hle", TEST, "`a <= b`", OP(IR_LE)), \
    IN_PYTHON(ROW, "hgt", TEST, "`a > b`"), \
    IN_PYTHON(ROW, "hge", TEST, "`a >= b`"), \
    IN_PYTHON(ROW, "hne", TEST, "`a < b or a > b`: false for a NaN."), \
    ROW("hsin", ONE, "Sine.", LIBM("sin")), \
    ROW("hcos", ONE, "Cosine.", LIBM("cos")), \
    ROW("hlog", ONE, "Natural logarithm.", LIBM("log")), \
    ROW("hlog2", ONE, "Logarithm to base 2.", LIBM("log2")), \
    ROW("hlog10", ONE, "Logarithm to base 10.", LIBM("log10")), \
    ROW("hexp", ONE, "e to the power a.", LIBM("exp")), \
    ROW("hexp2", ONE, "2 to the power a.", LIBM("exp2")), \
    ROW("hexp10", ONE, "10 to the power a.", LIBM("exp10")), \
    ROW("htanh", ONE, "Hyperbolic tangent.", LIBM("tanh")), \
    ROW("hsqrt", ONE, "Square root.", LLVM("llvm.sqrt")), \
    IN_PYTHON(ROW, "hrsqrt", ONE, "`1 / sqrt(a)`"), \
    IN_PYTHON(ROW, "hrcp", ONE, "`1 / a`"), \
    ROW("hrint", ONE, "Rounds to a whole number, ties to even.", LLVM("llvm.roundeven")), \
    ROW("hfloor", ONE, "Rounds down.", LLVM("llvm.floor")), \
    ROW("hceil", ONE, "Rounds up.", LLVM("llvm.ceil")), \
    ROW("htrunc", ONE, "Rounds towards zero.", LLVM("llvm.trunc"))

#define FUSED "`a * b + c`, rounded once."
#define QUICK_TANH "Hyperbolic tangent, by the GPU's approximate instruction."

const Builtin fp16_rows[] = {
    COMMON(FP16),
    FP16("hfma", THREE, FUSED, PTX("fma.rn.f16 $0, $1, $2, $3;", "halves.hfma")),
    FP16("htanh_approx", ONE, QUICK_TANH, PTX("tanh.approx.f16 $0, $1;", "halves.htanh")),
    {0},
};

#define TO_BF16(name, from, mode, function, text) BF16_ROW(name "_to_bfloat16_" mode, from " -> bf16", text, PRELUDE("halves." function))
#define TO_BF16_ALL(name, from) \
    TO_BF16(name, from, "rn", "nearest_bfloat16", "Converts to the nearest bfloat16; `_rz`, `_rd` and `_ru` round towards zero, down and up."), \
    TO_BF16(name, from, "rz", "bfloat16_towards_zero", NULL), \
    TO_BF16(name, from, "rd", "bfloat16_below", NULL), \
    TO_BF16(name, from, "ru", "bfloat16_above", NULL)
#define FROM_BF16(name, to, mode, function, text) BF16_ROW("bfloat16_to_" name "_" mode, "bf16 -> " to, text, PRELUDE("halves." function))
#define BOTH_WAYS(name, type) TO_BF16_ALL(name, type), \
    FROM_BF16(name, type, "rn", "round_nearest", "Converts to the nearest integer, saturating; also `_rz`, `_rd` and `_ru`."), \
    FROM_BF16(name, type, "rz", "round_towards_zero", NULL), \
    FROM_BF16(name, type, "rd", "round_down", NULL), \
    FROM_BF16(name, type, "ru", "round_up", NULL)

const Builtin bf16_rows[] = {
    COMMON(BF16),
    BF16("hfma", THREE, FUSED, PTX("fma.rn.bf16 $0, $1, $2, $3;", "halves.hfma")),
    BF16("hfma_relu", THREE, "`hfma`, with zero for a negative result.", PTX("fma.rn.relu.bf16 $0, $1, $2, $3;", "halves.hfma_relu")),
    IN_PYTHON(BF16, "htanh_approx", ONE, QUICK_TANH),
    {"_pyk.quick_tanh", "f32 -> f32", PTX("tanh.approx.f32 $0, $1;", "halves.htanh")},
    IN_PYTHON(BF16, "hadd_rn", TWO, "`a + b`, never fused with another operation."),
    IN_PYTHON(BF16, "hsub_rn", TWO, "`a - b`, never fused with another operation."),
    IN_PYTHON(BF16, "hmul_rn", TWO, "`a * b`, never fused with another operation."),
    IN_PYTHON(BF16, "hadd_sat", TWO, "`hadd`, clamped from 0 to 1. A NaN becomes 0."),
    IN_PYTHON(BF16, "hsub_sat", TWO, "`hsub`, clamped likewise."),
    IN_PYTHON(BF16, "hmul_sat", TWO, "`hmul`, clamped likewise."),
    IN_PYTHON(BF16, "hfma_sat", THREE, "`hfma`, clamped likewise."),
    IN_PYTHON(BF16, "hmax_nan", TWO, "The larger, or NaN if either is."),
    IN_PYTHON(BF16, "hmin_nan", TWO, "The smaller, or NaN if either is."),
    IN_PYTHON(BF16, "hequ", TEST, "`heq`, but true for a NaN."),
    BF16("hneu", TEST, "`hne`, but true for a NaN.", OP(IR_NE)),
    IN_PYTHON(BF16, "hgeu", TEST, "`hge`, but true for a NaN."),
    IN_PYTHON(BF16, "hgtu", TEST, "`hgt`, but true for a NaN."),
    IN_PYTHON(BF16, "hleu", TEST, "`hle`, but true for a NaN."),
    IN_PYTHON(BF16, "hltu", TEST, "`hlt`, but true for a NaN."),
    BF16_ROW("hisnan", "bf16 -> bool", "Whether it is NaN.", PRELUDE("halves.hisnan")),
    BF16_ROW("hisinf", "bf16 -> i32", "1 for infinity, -1 for minus infinity, else 0.", PRELUDE("halves.hisinf")),
    BF16_ROW("float32_to_bfloat16", "f32 -> bf16", "Converts to the nearest bfloat16.", TYPER(converted)),
    BF16_ROW("float64_to_bfloat16", "f64 -> bf16", "Converts to the nearest bfloat16.", TYPER(converted)),
    BF16_ROW("bfloat16_to_float32", "bf16 -> f32", "Converts exactly.", TYPER(converted)),
    TO_BF16_ALL("float32", "f32"),
    FROM_BF16("int8", "i8", "rz", "truncate_to_int8", "Converts towards zero, saturating."),
    FROM_BF16("uint8", "u8", "rz", "truncate_to_uint8", "Converts towards zero, saturating."),
    BOTH_WAYS("int16", "i16"), BOTH_WAYS("uint16", "u16"),
    BOTH_WAYS("int32", "i32"), BOTH_WAYS("uint32", "u32"),
    BOTH_WAYS("int64", "i64"), BOTH_WAYS("uint64", "u64"),
    BF16_ROW("bfloat16_as_int16", "bf16 -> i16", "The same bits.", TYPER(same_bits)),
    BF16_ROW("bfloat16_as_uint16", "bf16 -> u16", "The same bits.", TYPER(same_bits)),
    BF16_ROW("int16_as_bfloat16", "i16 -> bf16", "The same bits.", TYPER(same_bits)),
    BF16_ROW("uint16_as_bfloat16", "u16 -> bf16", "The same bits.", TYPER(same_bits)),
    {0},
};
// clang-format on
