/* The GPU: NVPTX's kernels, special registers, address spaces and intrinsics. */
#include "codegen/llvm/emitter.h"
#include "runtime/stub/device_abi.h"

static void add_limit(Emitter *e, LLVMValueRef kernel, const char *attribute, unsigned value) {
    if (value) add_string_attribute(e, kernel, attribute, arena_printf(e->arena, "%u", value));
}

static void define_kernel(Emitter *e) {
    const IrFunc *fn = e->kernel->fn;
    IrNodes parameters = fn->body->parameters;
    LLVMTypeRef *types = ARENA_ARRAY(e->arena, LLVMTypeRef, parameters.count);
    for (size_t i = 0; i < parameters.count; i++) {
        const Type *type = parameters.items[i]->type;
        types[i] = type == type_address ? LLVMPointerTypeInContext(e->context, GLOBAL_SPACE)
                                        : memory_type(e, type);
    }
    LLVMValueRef kernel = LLVMAddFunction(e->module, fn->name,
                                          LLVMFunctionType(LLVMVoidTypeInContext(e->context), types,
                                                           (unsigned)parameters.count, false));
    LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
    add_limit(e, kernel, "nvvm.maxnreg", fn->options.max_registers);
    add_limit(e, kernel, "nvvm.maxntid", fn->options.max_threads);
    add_limit(e, kernel, "nvvm.minctasm", fn->options.min_blocks);
    if (e->options->settings.lowest_sm >= 90)
        add_limit(e, kernel, "nvvm.maxclusterrank", fn->options.max_cluster_blocks);
    begin_function(e, fn, kernel, fn->name);
    Values values = {0};
    for (size_t i = 0; i < parameters.count; i++) {
        const Type *type = parameters.items[i]->type;
        LLVMValueRef value = LLVMGetParam(kernel, (unsigned)i);
        VEC_PUSH(e->arena, values,
                 type == type_address ? LLVMBuildAddrSpaceCast(e->builder, value, e->pointer, "")
                                      : from_memory(e, type, value));
    }
    emit_body(e, values);
}

static LLVMValueRef position(Emitter *e, PositionKind kind, unsigned axis) {
    static const char *const registers[] = {"tid",    "ctaid",  "ntid",
                                            "nctaid", "laneid", "dynamic_smem_size"};
    const char *name = arena_printf(e->arena, "llvm.nvvm.read.ptx.sreg.%s", registers[kind]);
    if (kind < POSITION_LANE) name = arena_printf(e->arena, "%s.%c", name, "xyz"[axis]);
    return call_intrinsic(e, name, NULL, (Values){0});
}

/* All dynamic shared arrays are one piece of memory. */
static LLVMValueRef shared_storage(Emitter *e, const IrStorage *storage) {
    static const char dynamic_name[] = "pyk_dynamic_shared";
    bool is_dynamic = storage->kind == STORAGE_DYNAMIC_SHARED;
    LLVMValueRef global =
        is_dynamic ? LLVMGetNamedGlobal(e->module, dynamic_name) : map_get(&e->shared, storage);
    if (!global) {
        LLVMTypeRef type = LLVMArrayType2(e->i8, is_dynamic || storage->size ? storage->size : 1);
        global = LLVMAddGlobalInAddressSpace(
            e->module, type, is_dynamic ? dynamic_name : "pyk_shared", SHARED_SPACE);
        if (!is_dynamic) {
            LLVMSetLinkage(global, LLVMInternalLinkage);
            LLVMSetInitializer(global, LLVMGetUndef(type));
            map_put(e->arena, &e->shared, storage, global);
        }
    }
    if (LLVMGetAlignment(global) < storage->alignment)
        LLVMSetAlignment(global, (unsigned)storage->alignment);
    return LLVMConstAddrSpaceCast(global, e->pointer);
}

static LLVMValueRef fault_record(Emitter *e) {
    LLVMValueRef record = LLVMGetNamedGlobal(e->module, PYK_FAULT_SYMBOL);
    if (!record) {
        LLVMTypeRef type = LLVMArrayType2(e->i8, sizeof(pyk_fault_record));
        record = LLVMAddGlobalInAddressSpace(e->module, type, PYK_FAULT_SYMBOL, GLOBAL_SPACE);
        LLVMSetInitializer(record, LLVMConstNull(type));
        LLVMSetExternallyInitialized(record, true);
        LLVMSetAlignment(record, _Alignof(pyk_fault_record));
    }
    return LLVMConstAddrSpaceCast(record, e->pointer);
}

static void end_thread(Emitter *e) {
    if (e->frame.fn == e->kernel->fn) {
        LLVMBuildRetVoid(e->builder);
        return;
    }
    call_intrinsic(e, "llvm.nvvm.exit", NULL, (Values){0});
    LLVMBuildUnreachable(e->builder);
}

const Backend cuda_backend = {define_kernel,         position,     shared_storage, cuda_builtin,
                              cuda_float_to_integer, fault_record, end_thread,     cuda_print};
