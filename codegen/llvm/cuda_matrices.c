/* Tensor cores: mma.sync, and the ldmatrix and cp.async that feed it. */
#include "codegen/llvm/emitter.h"
#include "compiler/ir/matrices.h"

static LLVMValueRef in_space(Emitter *e, LLVMValueRef address, unsigned space) {
    return LLVMBuildAddrSpaceCast(e->builder, address, LLVMPointerTypeInContext(e->context, space),
                                  "");
}

/* `bytes` for each unit of some bits of the lane's number. */
static LLVMValueRef steps_by_lane(Emitter *e, int shift, int mask, int64_t bytes) {
    LLVMValueRef lane = e->backend->position(e, POSITION_THREAD, 0);
    LLVMValueRef bits =
        LLVMBuildAnd(e->builder, LLVMBuildLShr(e->builder, lane, const_i32(e, shift), ""),
                     const_i32(e, mask), "");
    return LLVMBuildNSWMul(e->builder, bits, const_i32(e, bytes), "");
}

static int64_t offset_of_word(Fragment f, int word) {
    LanePlace place = place_of_word(f.element, f.way, word);
    return place.down * f.side_step + 2 * f.term_step * place.across;
}

/* Each word comes from a square of 8 by 8, and eight lanes give the addresses of its rows. */
static void emit_load_fragment(Emitter *e, const IrNode *node) {
    Fragment f = fragment_loaded_by(node);
    bool is_transposed = f.side_step < f.term_step;
    LLVMValueRef offset = steps_by_lane(e, 0, 7, is_transposed ? f.term_step : f.side_step);
    for (int bit = 0; bit < 2; bit++)
        offset = LLVMBuildNSWAdd(e->builder, offset,
                                 steps_by_lane(e, 3 + bit, 1, offset_of_word(f, 1 << bit)), "");
    LLVMValueRef row = LLVMBuildGEP2(
        e->builder, e->i8, in_space(e, value_of(e, f.address), SHARED_SPACE), &offset, 1, "");
    const char *name = arena_printf(e->arena, "llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4%s.b16",
                                    is_transposed ? ".trans" : "");
    LLVMValueRef words = call_intrinsic(e, name, LLVMTypeOf(row), VALUES(row));
    for (unsigned i = 0; i < node->results.count; i++)
        e->frame.values[node->results.items[i]->id] =
            LLVMBuildExtractValue(e->builder, words, i, "");
}

/* Before sm_90, float64 has only 8 rows at a time. */
static const char *instruction_for(const Emitter *e, const Type *element) {
#define FOUR_WORDS "{$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$0, $1, $2, $3};"
    if (element == type_float16)
        return "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 " FOUR_WORDS;
    if (element == type_bfloat16)
        return "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 " FOUR_WORDS;
    if (element == type_float32)
        return "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 " FOUR_WORDS;
#undef FOUR_WORDS
    if (e->options->settings.lowest_sm >= 90)
        return "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
               "{$0, $1, $2, $3}, {$4, $5}, {$6}, {$0, $1, $2, $3};";
    return "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0, $1}, {$4}, {$6}, {$0, $1};\n"
           "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$2, $3}, {$5}, {$6}, {$2, $3};";
}

enum { INSTRUCTION_SUMS = FRAGMENT_SUMS / 2 };

/* A left fragment times half of a right one, into `sums`. */
static void multiply_once(Emitter *e, const Type *element, const LLVMValueRef *left,
                          const LLVMValueRef *right, LLVMValueRef *sums) {
    int words = fragment_words(element);
    Text constraints = {.arena = e->arena};
    Values args = {0};
    LLVMTypeRef types[INSTRUCTION_SUMS];
    for (int i = 0; i < INSTRUCTION_SUMS; i++) {
        text_addf(&constraints, "=%c,", register_class(sum_type(element)));
        types[i] = LLVMTypeOf(sums[i]);
    }
    for (int i = 0; i < words + words / 2; i++) {
        text_add(&constraints, element == type_float64 ? "d," : "r,");
        VEC_PUSH(e->arena, args, i < words ? left[i] : right[i - words]);
    }
    text_add(&constraints, "0,1,2,3");
    for (int i = 0; i < INSTRUCTION_SUMS; i++) VEC_PUSH(e->arena, args, sums[i]);
    LLVMValueRef results = inline_ptx(
        e, instruction_for(e, element), text_string(&constraints),
        LLVMStructTypeInContext(e->context, types, INSTRUCTION_SUMS, false), args, EFFECT_WAITS);
    for (unsigned i = 0; i < INSTRUCTION_SUMS; i++)
        sums[i] = LLVMBuildExtractValue(e->builder, results, i, "");
}

static void emit_mma(Emitter *e, const IrNode *node) {
    IrMatrices m = node->as.matrices;
    Values args = values_of(e, node->args);
    size_t words = (size_t)fragment_words(m.element), halves = (size_t)2 * m.fragments[1];
    LLVMValueRef *right = args.items + m.fragments[0] * words,
                 *sums = right + m.fragments[1] * words;
    for (LLVMValueRef *word = args.items; word < sums && m.element == type_float32; word++)
        *word = call_intrinsic(e, "llvm.nvvm.f2tf32.rna", NULL, VALUES(*word));
    for (size_t row = 0; row < m.fragments[0]; row++)
        for (size_t half = 0; half < halves; half++)
            multiply_once(e, m.element, args.items + row * words, right + half * words / 2,
                          sums + (row * halves + half) * INSTRUCTION_SUMS);
    for (size_t i = 0; i < node->results.count; i++)
        e->frame.values[node->results.items[i]->id] = sums[i];
}

static void emit_start_copy(Emitter *e, Values args) {
    LLVMValueRef bytes =
        LLVMBuildSelect(e->builder, args.items[2], const_i32(e, COPY_BYTES), const_i32(e, 0), "");
    call_intrinsic(e, "llvm.nvvm.cp.async.cg.shared.global.16.s", NULL,
                   VALUES(in_space(e, args.items[0], SHARED_SPACE),
                          in_space(e, args.items[1], GLOBAL_SPACE), bytes));
}

void cuda_matrix_operation(Emitter *e, const IrNode *node) {
    Values args = values_of(e, node->args);
    switch (node->op) {
    case IR_LOAD_FRAGMENT: emit_load_fragment(e, node); break;
    case IR_MMA: emit_mma(e, node); break;
    case IR_START_COPY: emit_start_copy(e, args); break;
    case IR_AWAIT_COPIES:
        call_intrinsic(e, "llvm.nvvm.cp.async.commit.group", NULL, (Values){0});
        call_intrinsic(e, "llvm.nvvm.cp.async.wait.group", NULL, args);
        break;
    default: UNREACHABLE();
    }
}
