/* Variables for a debugger. The code never reads them: each assignment also leaves a copy of the
 * value in the variable's slot. */
#include "codegen/llvm/lines.h"

static size_t value_size(const Type *type) {
    size_t size = 0;
    VEC_EACH (leaf, type->leaves) size += (*leaf)->size;
    return size;
}

/* So that a variable shows as zero before its first assignment, and not as another thread's. */
static LLVMValueRef zeroed_memory(Emitter *e, size_t size) {
    LLVMValueRef memory = entry_alloca(e, LLVMArrayType2(e->i8, size), 8);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(e->context);
    LLVMPositionBuilder(builder, LLVMGetInstructionParent(memory), LLVMGetNextInstruction(memory));
    LLVMBuildMemSet(builder, memory, LLVMConstNull(e->i8), const_i64(e, (int64_t)size), 8);
    LLVMDisposeBuilder(builder);
    return memory;
}

static LLVMValueRef declared_memory(Emitter *e, const Activation *activation, LLVMMetadataRef scope,
                                    LLVMMetadataRef variable, size_t size) {
    LLVMValueRef memory = zeroed_memory(e, size);
    LLVMDIBuilderInsertDeclareRecordAtEnd(
        e->debug, memory, variable, LLVMDIBuilderCreateExpression(e->debug, NULL, 0),
        LLVMDIBuilderCreateDebugLocation(e->context, line_of(activation->definition), 0, scope,
                                         activation->inlined_at),
        LLVMGetInsertBlock(e->builder));
    keep_across_waits(e, memory);
    return memory;
}

static LLVMMetadataRef local_variable(Emitter *e, LLVMMetadataRef scope, const char *name,
                                      Span span, LLVMMetadataRef type) {
    return LLVMDIBuilderCreateAutoVariable(e->debug, scope, name, bytes_of(name).size,
                                           file_of(e, span), line_of(span), type, false,
                                           LLVMDIFlagZero, 0);
}

static void store_unaligned(Emitter *e, LLVMValueRef memory, size_t offset, LLVMValueRef value) {
    LLVMSetAlignment(LLVMBuildStore(e->builder, value, byte_offset(e, memory, offset)), 1);
}

/* Under the names that cuda-gdb gives them. */
static void show_positions(Emitter *e, const Activation *activation) {
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    LLVMMetadataRef scope = activation->subprogram;
    for (unsigned kind = POSITION_THREAD; kind <= POSITION_GRID_SIZE; kind++) {
        LLVMValueRef memory = declared_memory(
            e, activation, scope,
            local_variable(e, scope, names[kind], activation->definition, describe_position(e)),
            3 * sizeof(int32_t));
        for (unsigned axis = 0; axis < 3; axis++)
            store_unaligned(e, memory, axis * sizeof(int32_t),
                            e->backend->position(e, (PositionKind)kind, axis));
    }
}

static Slot *visible_slot(const Emitter *e, const Activation *activation, Symbol name) {
    for (const Slot *slot = e->frame.redeclared; slot; slot = slot->outer)
        if (slot->activation == activation && slot->variable->name == name) return (Slot *)slot;
    return map_get(&activation->slots, name);
}

static Slot *declare(Emitter *e, Activation *activation, const IrNode *node, bool hides) {
    const IrVariable *variable = node->as.variable;
    LLVMMetadataRef file = file_of(e, node->span), type = describe_value(e, variable->type);
    LLVMMetadataRef scope =
        hides ? LLVMDIBuilderCreateLexicalBlock(e->debug, innermost_scope(e, activation), file,
                                                line_of(node->span), 0)
              : activation->subprogram;
    LLVMMetadataRef described =
        variable->argument && !hides
            ? LLVMDIBuilderCreateParameterVariable(
                  e->debug, scope, variable->name, bytes_of(variable->name).size,
                  variable->argument, file, line_of(node->span), type, false, LLVMDIFlagZero)
            : local_variable(e, scope, variable->name, node->span, type);
    Slot *slot = ARENA_NEW(e->arena, Slot);
    *slot = (Slot){variable, activation,
                   declared_memory(e, activation, scope, described, value_size(variable->type)),
                   scope, e->frame.redeclared};
    if (hides)
        e->frame.redeclared = slot;
    else
        map_put(e->arena, &activation->slots, variable->name, slot);
    return slot;
}

/* Only a statement's own store has a line, so that stepping stops at no other. */
void emit_variable(Emitter *e, const IrNode *node) {
    if (!e->frame.is_stepped) return;
    const IrVariable *variable = node->as.variable;
    if (!variable->argument && !variable->is_merged) set_line(e, node);
    Activation *activation = activation_of(e, node->inlined);
    if (!activation->slots.entries.count) show_positions(e, activation);
    Slot *slot = visible_slot(e, activation, variable->name);
    if (!slot || slot->variable->type != variable->type)
        slot = declare(e, activation, node, slot != NULL);
    size_t offset = 0;
    VEC_EACH (leaf, node->args) {
        store_unaligned(e, slot->memory, offset,
                        LLVMBuildZExtOrBitCast(e->builder, value_of(e, *leaf),
                                               memory_type(e, (*leaf)->type), ""));
        offset += (*leaf)->type->size;
    }
}
