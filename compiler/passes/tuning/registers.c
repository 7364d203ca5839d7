/* Registers have no addresses, so a local array lives there only if each index is a constant. LLVM
 * unrolls a short loop that makes them so only while its body is small. */
#include "compiler/analysis/cost.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/tuning/tuning.h"

enum { LARGEST_ARRAY = 256, LARGEST_RESULT = 4000 };

/* The operations that `block` becomes with all its loops unrolled; too many if some are long. */
static double unrolled_size(const Ranges *ranges, const IrBlock *block) {
    double size = 0;
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        double copies = ir_repeats(node) ? LARGEST_RESULT : 1;
        if (is_short_loop(ranges, node)) {
            Range counter = range_of(ranges, ir_counter(node));
            copies = (double)(counter.high - counter.low + 1);
        }
        size += is_costly(node) ? operation_cost(node) : 1;
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            size += copies * unrolled_size(ranges, node->blocks[side]);
    }
    return size;
}

static void note_local_array(void *found, IrNode *node) {
    const IrStorage *storage = node->op == IR_ELEMENT ? direct_storage(node) : NULL;
    *(bool *)found |= storage && storage->kind == STORAGE_LOCAL && storage->size <= LARGEST_ARRAY;
}

static void mark_loop(void *context, IrNode *node) {
    (void)context;
    if (node->op == IR_FOR) node->proved |= HINT_UNROLLED;
}

static void consider_loop(void *ranges, IrNode *node) {
    bool has_array = false;
    if (node->op != IR_FOR || (node->proved & (HINT_ROLLED | HINT_UNROLLED)) ||
        constant_iterations(node) < 0)
        return;
    ir_walk(node->blocks[0], note_local_array, &has_array);
    if (has_array && unrolled_size(ranges, IR_BLOCK_OF(node)) <= LARGEST_RESULT)
        ir_walk(IR_BLOCK_OF(node), mark_loop, NULL);
}

void keep_local_arrays_in_registers(const Tuner *t, IrFunc *kernel) {
    bool has_array = false;
    ir_walk(kernel->body, note_local_array, &has_array);
    if (!has_array || is_forbidden(t, TUNE_UNROLL)) return;
    Ranges ranges = find_ranges(t->arena, kernel);
    ir_walk(kernel->body, consider_loop, &ranges);
}
