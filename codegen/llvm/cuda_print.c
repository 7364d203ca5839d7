/* `print` on the GPU. One vprintf takes 32 values, so a longer line goes out in pieces. A kernel
 * with such a line prints under a lock, or other threads' text would come between the pieces. */
#include <string.h>

#include "codegen/llvm/emitter.h"

enum { MOST_VALUES = 32 };

static void note_long_line(void *found, IrNode *node) {
    *(bool *)found |= node->op == IR_PRINT && node->args.count > MOST_VALUES;
}

static bool has_long_line(Emitter *e) {
    bool found = false;
    IrFuncs functions = ir_reachable_functions(e->arena, e->kernel->fn);
    VEC_EACH (fn, functions) ir_walk((*fn)->body, note_long_line, &found);
    return found;
}

/* Stores `value` in the lock, and gives what it held. */
static LLVMValueRef exchange_lock(Emitter *e, int value) {
    static const char name[] = "pyk_print_lock";
    LLVMValueRef lock = LLVMGetNamedGlobal(e->module, name);
    if (!lock) {
        lock = LLVMAddGlobalInAddressSpace(e->module, e->i32, name, GLOBAL_SPACE);
        LLVMSetInitializer(lock, const_i32(e, 0));
        LLVMSetLinkage(lock, LLVMInternalLinkage);
    }
    call_intrinsic(e, "llvm.nvvm.membar.gl", NULL, (Values){0});
    return LLVMBuildAtomicRMW(e->builder, LLVMAtomicRMWBinOpXchg, lock, const_i32(e, value),
                              LLVMAtomicOrderingMonotonic, false);
}

static void take_lock(Emitter *e) {
    LLVMBasicBlockRef waiting = new_block(e), holding = new_block(e);
    LLVMBuildBr(e->builder, waiting);
    move_to(e, waiting);
    LLVMBuildCondBr(e->builder, LLVMBuildIsNull(e->builder, exchange_lock(e, 1), ""), holding,
                    waiting);
    move_to(e, holding);
}

/* How much of `format` comes before the conversion that follows the first `count`. */
static size_t piece_length(const char *format, size_t count) {
    for (const char *at = format; (at = strchr(at, '%')); at += 2)
        if (at[1] != '%' && count-- == 0) return (size_t)(at - format);
    return strlen(format);
}

/* Every value is eight bytes wide. */
static void print_piece(Emitter *e, const char *format, const LLVMValueRef *values, size_t count) {
    LLVMValueRef buffer =
        count ? entry_alloca(e, LLVMArrayType2(e->i64, count), 8) : LLVMConstNull(e->pointer);
    for (size_t i = 0; i < count; i++)
        LLVMBuildStore(e->builder, values[i], byte_offset(e, buffer, 8 * i));
    call_external(e, "vprintf", e->i32, VALUES(constant_text(e, format), buffer));
}

void cuda_print(Emitter *e, const char *format, Values args) {
    bool locks = has_long_line(e);
    if (locks) take_lock(e);
    for (size_t done = 0; *format; done += MOST_VALUES) {
        size_t length = piece_length(format, MOST_VALUES), left = args.count - done;
        print_piece(e, arena_string(e->arena, format, length), left ? args.items + done : NULL,
                    left < MOST_VALUES ? left : MOST_VALUES);
        format += length;
    }
    if (locks) exchange_lock(e, 0);
}
