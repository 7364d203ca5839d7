/* Addresses, loads and stores. */
#include <llvm-c/DebugInfo.h>

#include "codegen/llvm/emitter.h"
#include "codegen/tables.h"

enum { CPU_FRAME_ALIGNMENT = 64, TABLE_PADDING = 16 };

static LLVMValueRef constant_bytes(Emitter *e, Bytes bytes, unsigned address_space,
                                   size_t alignment) {
    LLVMValueRef contents = LLVMConstStringInContext2(e->context, bytes.data, bytes.size, true);
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(e->module, LLVMTypeOf(contents), "pyk_table", address_space);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetAlignment(global, (unsigned)alignment);
    return address_space ? LLVMConstAddrSpaceCast(global, e->pointer) : global;
}

LLVMValueRef constant_text(Emitter *e, const char *text) {
    return constant_bytes(e, (Bytes){text, bytes_of(text).size + 1}, is_gpu(e) ? GLOBAL_SPACE : 0,
                          1);
}

/* Tables go to the GPU's constant memory while it has room, in whatever order ptxas lays them. */
static unsigned claim_space(Emitter *e, const IrStorage *storage) {
    if (!is_gpu(e)) return 0;
    size_t padded = align_up(storage->size, TABLE_PADDING);
    if (storage->kind != STORAGE_CONSTANT || storage->alignment > TABLE_PADDING ||
        padded > e->constant_room)
        return GLOBAL_SPACE;
    e->constant_room -= padded;
    return CONSTANT_SPACE;
}

/* It is external, so that LLVM keeps it, and initialised from outside, so that LLVM draws no
 * conclusion from its zeros. */
static LLVMValueRef stand_in_for(Emitter *e, const IrStorage *table) {
    char mark[TABLE_MARK_BYTES];
    table_mark(table, mark);
    LLVMValueRef parts[] = {LLVMConstStringInContext2(e->context, mark, sizeof mark, true),
                            LLVMConstNull(LLVMArrayType2(e->i8, table->size - sizeof mark))};
    LLVMValueRef contents = LLVMConstStructInContext(e->context, parts, COUNT_OF(parts), true);
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(e->module, LLVMTypeOf(contents), "pyk_table",
                                                      claim_space(e, table));
    LLVMSetInitializer(global, contents);
    LLVMSetExternallyInitialized(global, true);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, (unsigned)table->alignment);
    VEC_PUSH(e->arena, e->image->stand_ins, table);
    return LLVMConstAddrSpaceCast(global, e->pointer);
}

static LLVMValueRef table_address(Emitter *e, const IrStorage *storage) {
    LLVMValueRef address = map_get(&e->globals, storage);
    if (address) return address;
    address = gets_stand_in(storage, e->image, e->options)
                  ? stand_in_for(e, storage)
                  : constant_bytes(e, (Bytes){storage->data, storage->size},
                                   claim_space(e, storage), storage->alignment);
    map_put(e->arena, &e->globals, storage, address);
    return address;
}

static LLVMValueRef storage_address(Emitter *e, const IrStorage *storage) {
    if (storage->kind == STORAGE_SHARED || storage->kind == STORAGE_DYNAMIC_SHARED)
        return e->backend->shared_storage(e, storage);
    if (storage->kind != STORAGE_LOCAL) return table_address(e, storage);
    LLVMValueRef slot = map_get(&e->frame.locals, storage);
    size_t alignment = is_gpu(e) || storage->alignment < CPU_FRAME_ALIGNMENT ? storage->alignment
                                                                             : CPU_FRAME_ALIGNMENT;
    if (!slot)
        map_put(e->arena, &e->frame.locals, storage,
                slot = entry_alloca(e, LLVMArrayType2(e->i8, storage->size), alignment));
    return slot;
}

static LLVMValueRef widened(Emitter *e, LLVMValueRef x) {
    return LLVMBuildSExtOrBitCast(e->builder, x, e->i64, "");
}

/* A view may start outside its array when it is empty, so no step is `inbounds`. */
static LLVMValueRef advance(Emitter *e, LLVMValueRef address, size_t scale, LLVMValueRef steps) {
    steps = widened(e, steps);
    return LLVMBuildGEP2(e->builder, LLVMArrayType2(e->i8, scale), address, &steps, 1, "");
}

/* One step for each axis, so that the part that a loop leaves alone can move out of it. */
static LLVMValueRef element_address(Emitter *e, const IrNode *node) {
    Values args = values_of(e, node->args);
    LLVMValueRef address = args.items[0], sum = const_i32(e, 0);
    bool is_small = node->proved & PROVED_SMALL_OFFSET;
    for (size_t i = 1; i < args.count; i += 2) {
        LLVMValueRef index = args.items[i], stride = args.items[i + 1];
        if (is_small) {
            sum = LLVMBuildNSWAdd(e->builder, sum, LLVMBuildNSWMul(e->builder, index, stride, ""),
                                  "");
        } else {
            index = widened(e, index);
            address = advance(e, address, node->as.scale,
                              LLVMBuildMul(e->builder, index, widened(e, stride), ""));
        }
    }
    return is_small ? advance(e, address, node->as.scale, sum) : address;
}

static LLVMValueRef metadata_list(Emitter *e, LLVMMetadataRef *items, size_t count) {
    return LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, items, count));
}

static LLVMMetadataRef named_node(Emitter *e, const char *name, LLVMMetadataRef parent) {
    LLVMMetadataRef items[] = {LLVMMDStringInContext2(e->context, name, bytes_of(name).size),
                               parent};
    return LLVMMDNodeInContext2(e->context, items, parent ? 2 : 1);
}

/* Scopes, unlike `noalias`, still make LLVM load a value again after a barrier or fence. */
void make_alias_scopes(Emitter *e) {
    size_t count = e->kernel->fn->alias_classes;
    LLVMMetadataRef domain = named_node(e, "arrays", NULL),
                    *scopes = ARENA_ARRAY(e->arena, LLVMMetadataRef, 2 * count);
    for (size_t i = 0; i < count; i++)
        scopes[i] = scopes[count + i] =
            named_node(e, arena_printf(e->arena, "array%zu", i), domain);
    e->alias_scopes = ARENA_ARRAY(e->arena, LLVMValueRef, count + 1);
    e->other_scopes = ARENA_ARRAY(e->arena, LLVMValueRef, count + 1);
    e->other_scopes[0] = metadata_list(e, scopes, count);
    for (size_t i = 0; i < count; i++) {
        e->alias_scopes[i + 1] = metadata_list(e, scopes + i, 1);
        e->other_scopes[i + 1] = metadata_list(e, scopes + i + 1, count - 1);
    }
}

LLVMValueRef with_alias_facts(Emitter *e, const IrNode *node, LLVMValueRef access) {
    bool is_read_only = node->proved & PROVED_READ_ONLY;
    if (is_read_only) set_metadata(e, access, "invariant.load", metadata_list(e, NULL, 0));
    if (node->alias_class)
        set_metadata(e, access, "alias.scope", e->alias_scopes[node->alias_class]);
    if (node->alias_class || is_read_only)
        set_metadata(e, access, "noalias", e->other_scopes[node->alias_class]);
    return access;
}

static LLVMValueRef aligned_access(Emitter *e, const IrNode *node, LLVMValueRef access) {
    LLVMSetAlignment(access, (unsigned)node->as.alignment);
    return with_alias_facts(e, node, access);
}

static LLVMValueRef packet_access(Emitter *e, const IrNode *node, IrNodes words,
                                  LLVMValueRef access) {
    LLVMSetAlignment(access, (unsigned)(words.count * words.items[0]->type->size));
    return with_alias_facts(e, node, access);
}

static LLVMTypeRef packet_type(Emitter *e, IrNodes words) {
    return LLVMVectorType(memory_type(e, words.items[0]->type), (unsigned)words.count);
}

static LLVMValueRef load_packet(Emitter *e, const IrNode *node, LLVMValueRef address) {
    IrNodes words = node->results;
    LLVMValueRef packet = packet_access(
        e, node, words, LLVMBuildLoad2(e->builder, packet_type(e, words), address, ""));
    for (size_t i = 0; i < words.count; i++)
        e->frame.values[words.items[i]->id] =
            LLVMBuildExtractElement(e->builder, packet, const_i32(e, (int)i), "");
    return packet;
}

static LLVMValueRef store_packet(Emitter *e, const IrNode *node, Values args) {
    IrNodes words = ir_slice(node->args, 1);
    LLVMValueRef packet = LLVMGetPoison(packet_type(e, words));
    for (size_t i = 0; i < words.count; i++)
        packet =
            LLVMBuildInsertElement(e->builder, packet, args.items[1 + i], const_i32(e, (int)i), "");
    return packet_access(e, node, words, LLVMBuildStore(e->builder, packet, args.items[0]));
}

LLVMValueRef emit_memory(Emitter *e, const IrNode *node) {
    LLVMBuilderRef b = e->builder;
    Values args = values_of(e, node->args);
    unsigned alignment = (unsigned)node->as.alignment;
    switch (node->op) {
    case IR_STORAGE: return storage_address(e, node->as.storage);
    case IR_ELEMENT: return element_address(e, node);
    case IR_LOAD:
        return from_memory(
            e, node->type,
            aligned_access(e, node,
                           LLVMBuildLoad2(b, memory_type(e, node->type), args.items[0], "")));
    case IR_STORE: {
        LLVMValueRef value =
            LLVMBuildZExtOrBitCast(b, args.items[1], memory_type(e, node->args.items[1]->type), "");
        return aligned_access(e, node, LLVMBuildStore(b, value, args.items[0]));
    }
    case IR_LOAD_PACKET: return load_packet(e, node, args.items[0]);
    case IR_STORE_PACKET: return store_packet(e, node, args);
    case IR_CLEAR:
        return LLVMBuildMemSet(b, args.items[0], LLVMConstNull(e->i8), args.items[1],
                               alignment < 16 ? alignment : 16);
    case IR_COPY:
        return LLVMBuildMemMove(b, args.items[0], alignment, args.items[1], alignment,
                                args.items[2]);
    case IR_ATOMIC: return emit_atomic(e, node, args);
    default: UNREACHABLE();
    }
}
