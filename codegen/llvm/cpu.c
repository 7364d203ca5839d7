/* The CPU. A kernel whose threads never wait becomes loops over a block's threads. Any other
 * becomes a coroutine, which suspends wherever the GPU would wait; runtime/stub/cpu.h schedules
 * those. */
#include "codegen/cpu_kernel.h"
#include "codegen/llvm/emitter.h"
#include "runtime/stub/device_abi.h"

static LLVMValueRef field(Emitter *e, size_t offset) {
    return byte_offset(e, e->frame.thread, offset);
}

#define LOAD_FIELD(e, type, name)                                                                  \
    LLVMBuildLoad2((e)->builder, (type), field((e), offsetof(pyk_thread, name)), "")
#define STORE_FIELD(e, name, value)                                                                \
    LLVMBuildStore((e)->builder, (value), field((e), offsetof(pyk_thread, name)))

static LLVMValueRef position_field(Emitter *e, PositionKind kind, unsigned axis) {
    return field(e, offsetof(pyk_thread, position) + sizeof(int32_t) * (3 * (size_t)kind + axis));
}

static LLVMValueRef position(Emitter *e, PositionKind kind, unsigned axis) {
    if (kind == POSITION_SHARED_BYTES) return LOAD_FIELD(e, e->i32, shared_bytes);
    if (kind != POSITION_LANE)
        return LLVMBuildLoad2(e->builder, e->i32, position_field(e, kind, axis), "");
    LLVMValueRef index = position(e, POSITION_THREAD, 2);
    for (axis = 2; axis-- > 0;) {
        index = LLVMBuildMul(e->builder, index, position(e, POSITION_BLOCK_SIZE, axis), "");
        index = LLVMBuildAdd(e->builder, index, position(e, POSITION_THREAD, axis), "");
    }
    return LLVMBuildAnd(e->builder, index, const_i32(e, 31), "");
}

static LLVMValueRef shared_storage(Emitter *e, const IrStorage *storage) {
    size_t offset = 0;
    Storages all = kernel_storages(e->arena, e->kernel->fn);
    VEC_EACH (other, all) {
        if ((*other)->kind != STORAGE_SHARED) continue;
        offset = align_up(offset, (*other)->alignment);
        if (*other == storage) break;
        offset += (*other)->size;
    }
    if (storage->kind == STORAGE_DYNAMIC_SHARED) offset = cpu_dynamic_shared_offset(e->kernel);
    return byte_offset(e, LOAD_FIELD(e, e->pointer, shared), offset);
}

static LLVMValueRef emit_sync(Emitter *e, SyncKind kind, Values args) {
    _Static_assert(PYK_WAIT_ACTIVE_MASK - PYK_WAIT_BLOCK == SYNC_ACTIVE_MASK - SYNC_BLOCK,
                   "pyk_wait follows SyncKind");
    STORE_FIELD(e, wait, const_i32(e, kind == SYNC_YIELD ? PYK_READY : PYK_WAIT_BLOCK + (int)kind));
    STORE_FIELD(e, site, const_i32(e, LLVMCountBasicBlocks(e->frame.function)));
    for (size_t i = 0; i < args.count; i++) {
        LLVMValueRef operand = LLVMBuildZExtOrBitCast(e->builder, args.items[i], e->i64, "");
        LLVMBuildStore(e->builder, operand,
                       field(e, offsetof(pyk_thread, operands) + sizeof(uint64_t) * i));
    }
    LLVMValueRef no_token = LLVMConstNull(LLVMTokenTypeInContext(e->context));
    LLVMValueRef outcome =
        call_intrinsic(e, "llvm.coro.suspend", NULL, VALUES(no_token, LLVMConstNull(e->i1)));
    LLVMBasicBlockRef resumed = new_block(e);
    LLVMAddCase(LLVMBuildSwitch(e->builder, outcome, e->frame.suspend, 1), LLVMConstNull(e->i8),
                resumed);
    move_to(e, resumed);
    return LLVMBuildTrunc(e->builder, LOAD_FIELD(e, e->i64, result), e->i32, "");
}

void yield_if_polling(Emitter *e) {
    if (e->frame.polls && e->frame.suspend) emit_sync(e, SYNC_YIELD, (Values){0});
}

/* Memory whose address has escaped goes into the coroutine's frame. */
void keep_across_waits(Emitter *e, LLVMValueRef memory) {
    if (e->frame.suspend) STORE_FIELD(e, operands, memory);
}

/* LLVM loses the variables in the part of a coroutine that comes before its first wait. */
void start_stepping(Emitter *e) {
    if (!e->frame.suspend) return;
    size_t length;
    const char *symbol = LLVMGetValueName2(e->frame.function, &length);
    VEC_PUSH(e->arena, e->stepped_coroutines, arena_string(e->arena, symbol, length));
    emit_sync(e, SYNC_YIELD, (Values){0});
}

#define SAME(kind) ((int)PYK_WATCH_##kind == (int)WATCH_##kind)
_Static_assert(SAME(LOAD) && SAME(STORE) && SAME(COPY_FROM) && SAME(COPY_TO) && SAME(ATOMIC) &&
                   SAME(EXCHANGE) && SAME(FENCE) && SAME(ARRIVE) && SAME(ARRIVE_WARP) &&
                   SAME(ARRIVE_BARRIER) && SAME(RESUME) && SAME(ITERATION) && SAME(PASS),
               "pyk_event follows WatchKind");
#undef SAME

void emit_watch(Emitter *e, const IrNode *node) {
    Values args = VALUES(e->frame.thread,
                         const_i32(e, (int64_t)program_site(e->program, e->kernel->entry, node)));
    VEC_EACH (arg, node->args) VEC_PUSH(e->arena, args, value_of(e, *arg));
    LLVMBuildCall2(e->builder, function_type_for(e, NULL, args), LOAD_FIELD(e, e->pointer, watch),
                   args.items, (unsigned)args.count, "");
}

/* There are no caches to steer here, but as on the GPU the access happens every time. */
static LLVMValueRef hinted_access(Emitter *e, const IrNode *node, Values args) {
    if (node->type) yield_if_polling(e);
    LLVMValueRef access =
        node->type ? LLVMBuildLoad2(e->builder, value_type(e, node->type), args.items[0], "")
                   : LLVMBuildStore(e->builder, args.items[1], args.items[0]);
    LLVMSetVolatile(access, true);
    return access;
}

/* Without `nobuiltin`, LLVM would swap some calls for others that round differently. */
static LLVMValueRef call_libm(Emitter *e, const IrNode *node, Values args) {
    LLVMValueRef call = call_external(e, libm_name(e, "", node), value_type(e, node->type), args);
    add_attribute(e, call, "nobuiltin", 0);
    add_attribute(e, call, "memory", 0);
    add_attribute(e, call, "willreturn", 0);
    return call;
}

static LLVMValueRef builtin(Emitter *e, const IrNode *node, Values args) {
    Lowering lowering = node->as.builtin->lowering;
    switch (lowering.kind) {
    case LOWER_LIBM: return call_libm(e, node, args);
    case LOWER_ROUNDED: return cpu_rounded(e, node, args);
    case LOWER_HINTED: return hinted_access(e, node, args);
    case LOWER_SYNC: return emit_sync(e, (SyncKind)lowering.code, args);
    case LOWER_FENCE:
        yield_if_polling(e);
        return LLVMBuildFence(e->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    default: UNREACHABLE();
    }
}

static LLVMValueRef float_to_integer(Emitter *e, LLVMValueRef value, const Type *from,
                                     const Type *to) {
    const char *name = arena_printf(e->arena, "llvm.fpto%ci.sat.i%u.f%u", is_signed(to) ? 's' : 'u',
                                    type_bits(to), type_bits(from));
    LLVMValueRef saturated = call_external(e, name, value_type(e, to), VALUES(value));
    LLVMValueRef from_nan =
        const_like(saturated, (int64_t)integer_from_float(to, from, __builtin_nan("")));
    return LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, LLVMRealUNO, value, value, ""),
                           from_nan, saturated, "");
}

static LLVMValueRef fault_record(Emitter *e) {
    return LOAD_FIELD(e, e->pointer, fault);
}

static void end_thread(Emitter *e) {
    STORE_FIELD(e, wait, const_i32(e, PYK_ENDED));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(e->frame.function));
    if (e->frame.suspend)
        LLVMBuildBr(e->builder, e->frame.suspend);
    else if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(e->builder);
    else
        LLVMBuildRet(e->builder, LLVMConstNull(result));
}

static void print(Emitter *e, const char *format, Values args) {
    LLVMValueRef function = LLVMGetNamedFunction(e->module, "printf");
    if (!function)
        function =
            LLVMAddFunction(e->module, "printf", LLVMFunctionType(e->i32, &e->pointer, 1, true));
    Values all = VALUES(constant_text(e, format));
    VEC_EACH (arg, args) VEC_PUSH(e->arena, all, *arg);
    call_direct(e, function, all);
}

/* Goes on in a block where the frame exists; without one, the function returns NULL. */
static void begin_coroutine(Emitter *e) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef null = LLVMConstNull(e->pointer);
    add_attribute(e, e->frame.function, "presplitcoroutine", 0);
    /* LLVM would move every variable into the scope of the frame's location. */
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(b);
    LLVMSetCurrentDebugLocation2(b, NULL);
    LLVMValueRef id =
        call_intrinsic(e, "llvm.coro.id", NULL, VALUES(const_i32(e, 0), null, null, null));
    Values request =
        VALUES(e->frame.thread, call_intrinsic(e, "llvm.coro.size", e->i64, (Values){0}));
    LLVMValueRef memory = LLVMBuildCall2(b, function_type_for(e, e->pointer, request),
                                         LOAD_FIELD(e, e->pointer, allocate), request.items, 2, "");
    LLVMBasicBlockRef failed = new_block(e), body = new_block(e);
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, memory, ""), failed, body);
    move_to(e, failed);
    LLVMBuildRet(b, null);
    move_to(e, body);
    LLVMValueRef handle = call_intrinsic(e, "llvm.coro.begin", NULL, VALUES(id, memory));
    move_to(e, e->frame.suspend = new_block(e));
    call_intrinsic(
        e, "llvm.coro.end", NULL,
        VALUES(handle, LLVMConstNull(e->i1), LLVMConstNull(LLVMTokenTypeInContext(e->context))));
    LLVMBuildRet(b, handle);
    move_to(e, body);
    LLVMSetCurrentDebugLocation2(b, location);
}

static Values load_arguments(Emitter *e, LLVMValueRef list) {
    Values values = {0};
    VEC_EACH (parameter, e->kernel->fn->body->parameters) {
        LLVMValueRef address = LLVMBuildLoad2(
            e->builder, e->pointer, byte_offset(e, list, sizeof(void *) * values.count), "");
        VEC_PUSH(e->arena, values,
                 from_memory(
                     e, (*parameter)->type,
                     LLVMBuildLoad2(e->builder, memory_type(e, (*parameter)->type), address, "")));
    }
    return values;
}

static void call_for_each_thread(Emitter *e, LLVMValueRef body, Values args, int axis) {
    if (axis < 0) {
        STORE_FIELD(e, wait, const_i32(e, PYK_READY));
        call_direct(e, body, args);
        return;
    }
    LLVMValueRef index = position_field(e, POSITION_THREAD, (unsigned)axis);
    LLVMBasicBlockRef loop = new_block(e);
    LLVMBuildStore(e->builder, const_i32(e, 0), index);
    LLVMBuildBr(e->builder, loop);
    move_to(e, loop);
    call_for_each_thread(e, body, args, axis - 1);
    LLVMValueRef next = LLVMBuildNSWAdd(e->builder, position(e, POSITION_THREAD, (unsigned)axis),
                                        const_i32(e, 1), "");
    LLVMBuildStore(e->builder, next, index);
    LLVMBasicBlockRef done = new_block(e);
    LLVMBuildCondBr(e->builder,
                    LLVMBuildICmp(e->builder, LLVMIntSLT, next,
                                  position(e, POSITION_BLOCK_SIZE, (unsigned)axis), ""),
                    loop, done);
    move_to(e, done);
}

static void start_or_resume(Emitter *e, LLVMValueRef body, Values args, LLVMValueRef frame) {
    LLVMBasicBlockRef start = new_block(e), resume = new_block(e);
    LLVMBuildCondBr(e->builder, LLVMBuildIsNull(e->builder, frame, ""), start, resume);
    move_to(e, resume);
    call_intrinsic(e, "llvm.coro.resume", NULL, VALUES(frame));
    LLVMBuildRetVoid(e->builder);
    move_to(e, start);
    STORE_FIELD(e, frame, call_direct(e, body, args));
}

/* The exported pyk_cpu_kernel, and inside it the function that one thread runs. */
static void define_kernel(Emitter *e) {
    const IrFunc *fn = e->kernel->fn;
    bool waits = cpu_kernel_waits(e->kernel);
    LLVMTypeRef entry_type = LLVMFunctionType(LLVMVoidTypeInContext(e->context),
                                              (LLVMTypeRef[]){e->pointer, e->pointer}, 2, false);
    LLVMValueRef entry =
        LLVMAddFunction(e->module, cpu_kernel_symbol(e->arena, e->kernel), entry_type);
    LLVMSetVisibility(entry, LLVMHiddenVisibility);
    begin_function(e, fn, entry, "pyk_run_threads");
    e->frame.thread = LLVMGetParam(entry, 1);
    if (!waits) { /* a private copy, which LLVM can keep in registers */
        e->frame.thread = entry_alloca(e, LLVMArrayType2(e->i8, sizeof(pyk_thread)), 8);
        LLVMBuildMemCpy(e->builder, e->frame.thread, 8, LLVMGetParam(entry, 1), 8,
                        const_i64(e, sizeof(pyk_thread)));
    }
    Values args = load_arguments(e, LLVMGetParam(entry, 0));
    VEC_PUSH(e->arena, args, e->frame.thread);
    LLVMValueRef body =
        LLVMAddFunction(e->module, arena_printf(e->arena, "pyk_thread_%s", fn->name),
                        function_type_for(e, waits ? e->pointer : NULL, args));
    LLVMSetLinkage(body, LLVMInternalLinkage);
    if (waits)
        start_or_resume(e, body, args, LOAD_FIELD(e, e->pointer, frame));
    else
        call_for_each_thread(e, body, args, 2);
    LLVMBuildRetVoid(e->builder);

    begin_function(e, fn, body, e->kernel->entry->name);
    LLVMGetParams(body, args.items);
    e->frame.thread = VEC_POP(args);
    if (waits) begin_coroutine(e);
    emit_body(e, args);
}

const Backend cpu_backend = {define_kernel,    position,     shared_storage, builtin,
                             float_to_integer, fault_record, end_thread,     print};
