/* Small conveniences over LLVM's C API. */
#include <string.h>

#include "codegen/llvm/emitter.h"

LLVMTypeRef value_type(const Emitter *e, const Type *leaf) {
    switch (leaf->kind) {
    case TYPE_ADDRESS: return e->pointer;
    case TYPE_FLOAT16: return LLVMHalfTypeInContext(e->context);
    case TYPE_BFLOAT16: return LLVMInt16TypeInContext(e->context); /* computed on as float32 */
    case TYPE_FLOAT32: return LLVMFloatTypeInContext(e->context);
    case TYPE_FLOAT64: return LLVMDoubleTypeInContext(e->context);
    default: return LLVMIntTypeInContext(e->context, type_bits(leaf));
    }
}

LLVMTypeRef memory_type(const Emitter *e, const Type *leaf) {
    return is_bool(leaf) ? e->i8 : value_type(e, leaf);
}

LLVMValueRef from_memory(Emitter *e, const Type *leaf, LLVMValueRef value) {
    return is_bool(leaf) ? LLVMBuildICmp(e->builder, LLVMIntNE, value, const_like(value, 0), "")
                         : value;
}

LLVMValueRef value_of(Emitter *e, const IrNode *node) {
    if (!ir_is_constant(node)) return e->frame.values[node->id];
    LLVMTypeRef type = value_type(e, node->type);
    if (node->type == type_address) return LLVMConstNull(type);
    if (node->type == type_bfloat16)
        return LLVMConstInt(type, float_to_bits(node->type, node->as.real), false);
    if (is_float(node->type)) return LLVMConstReal(type, node->as.real);
    return LLVMConstInt(type, (uint64_t)node->as.integer, is_signed(node->type));
}

Values values_of(Emitter *e, IrNodes nodes) {
    Values values = {0};
    VEC_EACH (node, nodes) VEC_PUSH(e->arena, values, value_of(e, *node));
    return values;
}

LLVMValueRef const_like(LLVMValueRef model, int64_t value) {
    return LLVMConstInt(LLVMTypeOf(model), (uint64_t)value, value < 0);
}

LLVMValueRef const_i32(const Emitter *e, int64_t value) {
    return LLVMConstInt(e->i32, (uint64_t)value, value < 0);
}

LLVMValueRef const_i64(const Emitter *e, int64_t value) {
    return LLVMConstInt(e->i64, (uint64_t)value, true);
}

LLVMBasicBlockRef new_block(Emitter *e) {
    return LLVMAppendBasicBlockInContext(e->context, e->frame.function, "");
}

/* gdb takes each separate piece of an inlined function for a new call, so for its sake blocks are
 * laid out in the order in which they are filled. */
void move_to(Emitter *e, LLVMBasicBlockRef block) {
    LLVMBasicBlockRef last = LLVMGetLastBasicBlock(e->frame.function);
    if (e->frame.is_stepped && block != last && block != LLVMGetEntryBasicBlock(e->frame.function))
        LLVMMoveBasicBlockAfter(block, last);
    LLVMPositionBuilderAtEnd(e->builder, block);
}

LLVMValueRef entry_alloca(Emitter *e, LLVMTypeRef type, size_t alignment) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(e->context);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(e->frame.function);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMSetAlignment(slot, (unsigned)alignment);
    LLVMDisposeBuilder(builder);
    return slot;
}

LLVMValueRef byte_offset(Emitter *e, LLVMValueRef address, size_t bytes) {
    return LLVMBuildInBoundsGEP2(e->builder, e->i8, address,
                                 (LLVMValueRef[]){const_i64(e, (int64_t)bytes)}, 1, "");
}

LLVMTypeRef function_type_for(const Emitter *e, LLVMTypeRef result, Values args) {
    LLVMTypeRef *types = ARENA_ARRAY(e->arena, LLVMTypeRef, args.count);
    for (size_t i = 0; i < args.count; i++) types[i] = LLVMTypeOf(args.items[i]);
    return LLVMFunctionType(result ? result : LLVMVoidTypeInContext(e->context), types,
                            (unsigned)args.count, false);
}

LLVMValueRef call_direct(Emitter *e, LLVMValueRef function, Values args) {
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, args.items,
                          (unsigned)args.count, "");
}

LLVMValueRef call_external(Emitter *e, const char *name, LLVMTypeRef result, Values args) {
    LLVMTypeRef type = function_type_for(e, result, args);
    LLVMValueRef function = LLVMGetNamedFunction(e->module, name);
    if (!function) function = LLVMAddFunction(e->module, name, type);
    return LLVMBuildCall2(e->builder, type, function, args.items, (unsigned)args.count, "");
}

LLVMValueRef call_intrinsic(Emitter *e, const char *name, LLVMTypeRef overload_or_null,
                            Values args) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id) internal_error("LLVM has no intrinsic %s", name);
    return call_direct(
        e, LLVMGetIntrinsicDeclaration(e->module, id, &overload_or_null, overload_or_null != NULL),
        args);
}

void add_attribute(Emitter *e, LLVMValueRef function_or_call, const char *name, uint64_t value) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    CHECK(kind != 0);
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(e->context, kind, value);
    if (LLVMIsAFunction(function_or_call))
        LLVMAddAttributeAtIndex(function_or_call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                attribute);
    else
        LLVMAddCallSiteAttribute(function_or_call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                 attribute);
}

void add_string_attribute(Emitter *e, LLVMValueRef function, const char *name, const char *value) {
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(e->context, name, (unsigned)strlen(name),
                                                      value, (unsigned)strlen(value)));
}

void set_metadata(Emitter *e, LLVMValueRef instruction, const char *kind, LLVMValueRef node) {
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(e->context, kind, (unsigned)strlen(kind)),
                    node);
}

const char *libm_name(Emitter *e, const char *prefix, const IrNode *node) {
    const Type *first = node->args.items[0]->type;
    return arena_printf(e->arena, "%s%s%s", prefix, node->as.builtin->lowering.name,
                        (is_float(first) ? first : node->type) == type_float32 ? "f" : "");
}
