/* The GPU: NVPTX's kernels, special registers, address spaces and intrinsics. */
#include "codegen/llvm/emitter.h"
#include "runtime/stub/device_abi.h"

enum { GLOBAL_SPACE = 1, SHARED_SPACE = 3 };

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
    begin_function(e, fn, kernel);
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

static LLVMValueRef inline_ptx(Emitter *e, const char *text, const char *constraints,
                               LLVMTypeRef result, Values args, unsigned effects) {
    LLVMTypeRef type = function_type_for(e, result, args);
    LLVMValueRef code =
        LLVMGetInlineAsm(type, text, bytes_of(text).size, constraints, bytes_of(constraints).size,
                         effects != 0, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call =
        LLVMBuildCall2(e->builder, type, code, args.items, (unsigned)args.count, "");
    add_attribute(e, call, "nounwind", 0);
    if (!effects) add_attribute(e, call, "memory", 0);
    if (effects & EFFECT_WAITS) add_attribute(e, call, "convergent", 0);
    return call;
}

static char register_class(const Type *type) {
    if (is_float(type) && !is_half(type)) return type->size == 4 ? 'f' : 'd';
    return type->size == 8 ? 'l' : type->size == 4 ? 'r' : 'h';
}

static LLVMValueRef builtin_ptx(Emitter *e, const IrNode *node, Values args) {
    Text constraints = {.arena = e->arena};
    unsigned effects = node->as.builtin->effects;
    if (node->type) text_addf(&constraints, "=%c", register_class(node->type));
    VEC_EACH (arg, node->args)
        text_addf(&constraints, "%s%c", constraints.size ? "," : "", register_class((*arg)->type));
    if (effects) text_addf(&constraints, "%s~{memory}", constraints.size ? "," : "");
    return inline_ptx(e, node->as.builtin->lowering.name, text_string(&constraints),
                      node->type ? value_type(e, node->type) : NULL, args, effects);
}

static LLVMValueRef shuffle(Emitter *e, const char *mode, Values args, int clamp) {
    return call_intrinsic(e, arena_printf(e->arena, "llvm.nvvm.shfl.sync.%s.i32", mode), NULL,
                          VALUES(args.items[0], args.items[1], args.items[2], const_i32(e, clamp)));
}

static LLVMValueRef voting_barrier(Emitter *e, const char *reduction, LLVMValueRef vote) {
    const char *name =
        arena_printf(e->arena, "llvm.nvvm.barrier.cta.red.%s.aligned.all", reduction);
    return LLVMBuildZExtOrBitCast(
        e->builder, call_intrinsic(e, name, NULL, VALUES(const_i32(e, 0), vote)), e->i32, "");
}

/* The driver gives a cooperative launch a word to count arrivals in, whose address is in two
 * environment registers. One thread from each block adds to it, in amounts that sum to 2**31, so
 * its top bit flips when the last block arrives. */
static LLVMValueRef grid_barrier(Emitter *e) {
    static const char text[] = "{\n.reg .pred p, q;\n.reg .b32 a, b, c;\n.reg .b64 w;\n"
                               "bar.sync 0;\n"
                               "mov.u32 a, %tid.x;\nmov.u32 b, %tid.y;\nmov.u32 c, %tid.z;\nor.b32 "
                               "a, a, b;\nor.b32 a, a, c;\n"
                               "setp.ne.u32 p, a, 0;\n@p bra DONE;\n"
                               "mov.u32 a, %envreg2;\nmov.u32 b, %envreg1;\nmov.b64 w, {a, b};\n"
                               "mov.u32 a, %ctaid.x;\nmov.u32 b, %ctaid.y;\nmov.u32 c, "
                               "%ctaid.z;\nor.b32 a, a, b;\nor.b32 a, a, c;\nsetp.eq.u32 q, a, 0;\n"
                               "mov.u32 a, %nctaid.x;\nmov.u32 b, %nctaid.y;\nmov.u32 c, "
                               "%nctaid.z;\nmul.lo.u32 a, a, b;\nmul.lo.u32 a, a, c;\n"
                               "sub.u32 a, 0x80000001, a;\nselp.u32 a, a, 1, q;\n"
                               "atom.add.release.gpu.u32 b, [w+4], a;\n"
                               "WAIT:\nld.acquire.gpu.u32 c, [w+4];\nxor.b32 c, c, b;\nsetp.ge.s32 "
                               "q, c, 0;\n@q bra WAIT;\n"
                               "DONE:\nbar.sync 0;\n}";
    return inline_ptx(e, text, "~{memory}", NULL, (Values){0}, EFFECT_WAITS);
}

static LLVMValueRef synchronise(Emitter *e, SyncKind kind, Values args) {
    switch (kind) {
    case SYNC_BLOCK:
        return call_intrinsic(e, "llvm.nvvm.barrier.cta.sync.aligned.all", NULL,
                              VALUES(const_i32(e, 0)));
    case SYNC_BLOCK_COUNT: return voting_barrier(e, "popc", args.items[0]);
    case SYNC_BLOCK_AND: return voting_barrier(e, "and", args.items[0]);
    case SYNC_BLOCK_OR: return voting_barrier(e, "or", args.items[0]);
    case SYNC_GRID: return grid_barrier(e);
    case SYNC_WARP: return call_intrinsic(e, "llvm.nvvm.bar.warp.sync", NULL, args);
    case SYNC_SHUFFLE: return shuffle(e, "idx", args, 31);
    case SYNC_SHUFFLE_UP: return shuffle(e, "up", args, 0);
    case SYNC_SHUFFLE_DOWN: return shuffle(e, "down", args, 31);
    case SYNC_SHUFFLE_XOR: return shuffle(e, "bfly", args, 31);
    case SYNC_BALLOT: return call_intrinsic(e, "llvm.nvvm.vote.ballot.sync", NULL, args);
    case SYNC_MATCH:
        return call_intrinsic(e,
                              LLVMTypeOf(args.items[1]) == e->i32 ? "llvm.nvvm.match.any.sync.i32"
                                                                  : "llvm.nvvm.match.any.sync.i64",
                              NULL, args);
    case SYNC_ACTIVE_MASK: return call_intrinsic(e, "llvm.nvvm.activemask", NULL, args);
    case SYNC_YIELD: return call_intrinsic(e, "llvm.nvvm.nanosleep", NULL, args);
    }
    UNREACHABLE();
}

static LLVMValueRef call_libdevice(Emitter *e, const char *name, const IrNode *node, Values args) {
    if (starts_with(name, "llvm.")) return call_intrinsic(e, name, NULL, args);
    return call_external(e, name, node->type ? value_type(e, node->type) : NULL, args);
}

static LLVMValueRef builtin(Emitter *e, const IrNode *node, Values args) {
    const Builtin *row = node->as.builtin;
    if (node->approximate) return call_libdevice(e, row->fast_name, node, args);
    switch (row->lowering.kind) {
    case LOWER_LIBM: return call_libdevice(e, libm_name(e, "__nv_", node), node, args);
    case LOWER_DEVICE:
    case LOWER_FENCE: return call_libdevice(e, row->lowering.name, node, args);
    case LOWER_SYNC: return synchronise(e, (SyncKind)row->lowering.code, args);
    case LOWER_PTX: return builtin_ptx(e, node, args);
    default: UNREACHABLE();
    }
}

/* LLVM's own conversion is undefined out of range, where Numba's saturates. */
static LLVMValueRef float_to_integer(Emitter *e, LLVMValueRef value, const Type *from,
                                     const Type *to) {
    const char *text = arena_printf(e->arena, "cvt.rzi.%c%u.f%u $0, $1;", is_signed(to) ? 's' : 'u',
                                    type_bits(to), type_bits(from));
    return inline_ptx(e, text,
                      arena_printf(e->arena, "=%c,%c", register_class(to), register_class(from)),
                      value_type(e, to), VALUES(value), 0);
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

/* Every argument is eight bytes wide. */
static void print(Emitter *e, LLVMValueRef format, Values args) {
    LLVMValueRef buffer = entry_alloca(e, LLVMArrayType2(e->i64, args.count + 1), 8);
    for (size_t i = 0; i < args.count; i++)
        LLVMBuildStore(e->builder, args.items[i], byte_offset(e, buffer, 8 * i));
    call_external(e, "vprintf", e->i32, VALUES(format, buffer));
}

const Backend cuda_backend = {define_kernel,    position,     shared_storage, builtin,
                              float_to_integer, fault_record, end_thread,     print};
