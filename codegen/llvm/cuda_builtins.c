/* Builtins on the GPU: NVVM intrinsics, libdevice and inline PTX. */
#include "codegen/llvm/emitter.h"
#include "compiler/ir/origins.h"

LLVMValueRef inline_ptx(Emitter *e, const char *text, const char *constraints, LLVMTypeRef result,
                        Values args, unsigned effects) {
    LLVMTypeRef type = function_type_for(e, result, args);
    LLVMValueRef code =
        LLVMGetInlineAsm(type, text, bytes_of(text).size, constraints, bytes_of(constraints).size,
                         effects != 0, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call =
        LLVMBuildCall2(e->builder, type, code, args.items, (unsigned)args.count, "");
    add_attribute(e, call, "nounwind", 0);
    if (!effects) add_attribute(e, call, "memory", 0);
    if (!effects) add_attribute(e, call, "willreturn", 0);
    if (effects & EFFECT_WAITS) add_attribute(e, call, "convergent", 0);
    return call;
}

char register_class(const Type *type) {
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

static bool is_in_global_memory(Emitter *e, IrNode *address) {
    bool is_global = e->frame.fn == e->kernel->fn;
    IrNodes origins = address_origins(e->arena, address);
    VEC_EACH (origin, origins) is_global &= (*origin)->op == IR_PARAMETER;
    return is_global;
}

/* PTX has no 8-bit registers, so a byte travels in a 16-bit one. */
static LLVMValueRef hinted_access(Emitter *e, const IrNode *node, Values args) {
    const Builtin *row = node->as.builtin;
    const Type *type = node->type ? node->type : node->args.items[1]->type;
    LLVMTypeRef held = value_type(e, type->size == 1 ? type_uint16 : type);
    bool is_global = is_in_global_memory(e, node->args.items[0]);
    LLVMValueRef address = LLVMBuildPointerCast(
        e->builder, args.items[0],
        LLVMPointerTypeInContext(e->context, is_global ? GLOBAL_SPACE : 0), "");
    const char *form = arena_printf(e->arena, "%s.%s.b%u", is_global ? ".global" : "",
                                    row->lowering.name, type_bits(type));
    if (!node->type)
        return inline_ptx(
            e, arena_printf(e->arena, "st%s [$0], $1;", form),
            arena_printf(e->arena, "l,%c,~{memory}", register_class(type)), NULL,
            VALUES(address, LLVMBuildZExtOrBitCast(e->builder, args.items[1], held, "")),
            row->effects);
    LLVMValueRef value = inline_ptx(e, arena_printf(e->arena, "ld%s $0, [$1];", form),
                                    arena_printf(e->arena, "=%c,l,~{memory}", register_class(type)),
                                    held, VALUES(address), row->effects);
    return LLVMBuildTruncOrBitCast(e->builder, value, value_type(e, type), "");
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
    static const char text[] = "{\n"
                               ".reg .pred p;\n"
                               ".reg .b32 a, b, c;\n"
                               ".reg .b64 word;\n"
                               "bar.sync 0;\n"
                               "mov.u32 a, %tid.x; mov.u32 b, %tid.y; mov.u32 c, %tid.z;\n"
                               "or.b32 a, a, b; or.b32 a, a, c; setp.ne.u32 p, a, 0;\n"
                               "@p bra DONE;\n"
                               "mov.u32 a, %envreg2; mov.u32 b, %envreg1; mov.b64 word, {a, b};\n"
                               "mov.u32 a, %ctaid.x; mov.u32 b, %ctaid.y; mov.u32 c, %ctaid.z;\n"
                               "or.b32 a, a, b; or.b32 a, a, c; setp.eq.u32 p, a, 0;\n"
                               "mov.u32 a, %nctaid.x; mov.u32 b, %nctaid.y; mov.u32 c, %nctaid.z;\n"
                               "mul.lo.u32 a, a, b; mul.lo.u32 a, a, c;\n"
                               "sub.u32 a, 0x80000001, a; selp.u32 a, a, 1, p;\n"
                               "atom.add.release.gpu.u32 b, [word+4], a;\n"
                               "WAIT:\n"
                               "ld.acquire.gpu.u32 c, [word+4];\n"
                               "xor.b32 c, c, b; setp.ge.s32 p, c, 0;\n"
                               "@p bra WAIT;\n"
                               "DONE:\n"
                               "bar.sync 0;\n"
                               "}";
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

LLVMValueRef cuda_builtin(Emitter *e, const IrNode *node, Values args) {
    const Builtin *row = node->as.builtin;
    if (node->approximate && ends_with(row->fast_name, ";"))
        return inline_ptx(e, row->fast_name, "=f,f", value_type(e, node->type), args, 0);
    if (node->approximate) return call_libdevice(e, row->fast_name, node, args);
    switch (row->lowering.kind) {
    case LOWER_LIBM: return call_libdevice(e, libm_name(e, "__nv_", node), node, args);
    case LOWER_HINTED: return hinted_access(e, node, args);
    case LOWER_DEVICE:
    case LOWER_ROUNDED:
    case LOWER_FENCE: return call_libdevice(e, row->lowering.name, node, args);
    case LOWER_SYNC: return synchronise(e, (SyncKind)row->lowering.code, args);
    case LOWER_PTX: return builtin_ptx(e, node, args);
    default: UNREACHABLE();
    }
}

/* `div` or `sqrt`, correctly rounded. LLVM may drop or share inline PTX, but never runs it early.
 */
LLVMValueRef cuda_unspeculated(Emitter *e, const char *operation, const Type *type, Values args) {
    char class = register_class(type);
    bool has_two = args.count == 2;
    return inline_ptx(e,
                      arena_printf(e->arena, "%s.rn.f%u $0, $1%s;", operation, type_bits(type),
                                   has_two ? ", $2" : ""),
                      has_two ? arena_printf(e->arena, "=%c,%c,%c", class, class, class)
                              : arena_printf(e->arena, "=%c,%c", class, class),
                      value_type(e, type), args, 0);
}

/* LLVM's own conversion is undefined out of range, where Numba's saturates. */
LLVMValueRef cuda_float_to_integer(Emitter *e, LLVMValueRef value, const Type *from,
                                   const Type *to) {
    const char *text = arena_printf(e->arena, "cvt.rzi.%c%u.f%u $0, $1;", is_signed(to) ? 's' : 'u',
                                    type_bits(to), type_bits(from));
    return inline_ptx(e, text,
                      arena_printf(e->arena, "=%c,%c", register_class(to), register_class(from)),
                      value_type(e, to), VALUES(value), 0);
}
