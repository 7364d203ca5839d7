#include "codegen/cpu_kernel.h"

const char *cpu_kernel_symbol(Arena *arena, const Kernel *kernel) {
    return arena_printf(arena, "pyk_%s_as_%s", kernel->entry->c_name, kernel->fn->name);
}

static bool polls(const IrBlock *block, bool in_loop) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        if (in_loop && ir_is_lowered_as(node, LOWER_FENCE)) return true;
        VEC_EACH (arg, node->args)
            if (in_loop && ((*arg)->op == IR_ATOMIC || ir_is_lowered_as(*arg, LOWER_HINTED)))
                return true;
        bool inside = node->op == IR_LOOP ? !(node->proved & PROVED_LOCK_FREE) : in_loop;
        for (size_t i = 0; i < 2 && node->blocks[i]; i++)
            if (polls(node->blocks[i], inside)) return true;
    }
    return false;
}

bool cpu_kernel_waits(const Kernel *kernel) {
    return (kernel->fn->effects & EFFECT_WAITS) || polls(kernel->fn->body, false);
}

bool cpu_kernel_is_serial(const Kernel *kernel) {
    return ir_block_has(kernel->fn->body, IR_VARIABLE) || ir_block_has(kernel->fn->body, IR_WATCH);
}

size_t cpu_dynamic_shared_offset(const Kernel *kernel) {
    return align_up(kernel->shared_bytes, 256);
}
