/* Device arrays, streams, events and the rest of what host code asks of `numba.cuda`. Most of it is
 * runtime/prelude/expressions/devices.py. */
#include "compiler/ir/markers.h"
#include "compiler/ir/stub_calls.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/caches.h"
#include "typeinfer/host/host.h"

/* In the same order, and of any element. */
static Operand copy_of_array(Typer *t, Operand array) {
    View source = view_of(array);
    bool is_reversed = source.layout == LAYOUT_F;
    if (is_reversed) source = reversed_axes(t, source);
    const Type *element = value_type_of(source.element);
    View copy = is_number(element) && source.shape.count
                    ? view_of(copy_as(t, view_operand(t, source), element))
                    : new_array(t, element, source.shape);
    if (!is_number(element) || !source.shape.count)
        ir_copy_elements(&t->b, array.type, leaves_of(view_operand(t, copy)),
                         leaves_of(view_operand(t, source)));
    return view_operand(t, is_reversed ? reversed_axes(t, copy) : copy);
}

Operand read_only_copy(Typer *t, Operand array) {
    View copy = view_of(copy_of_array(t, array));
    copy.readonly = true;
    return view_operand(t, copy);
}

Operand transferred(Typer *t, Operand array, Doubt why) {
    array.type = array.type->plain;
    Operand copied = copy_of_array(t, array);
    View source = view_of(array), copy = view_of(copied), result = copy;
    if (source.readonly || source.element != copy.element) return copied;
    IrNode *doubt = ir_int64(&t->b, why);
    result.layout = source.layout;
    result.address = ir_builtin(&t->b, &transfer_marker, type_address,
                                IR_LIST(copy.address, source.address, copy.address, doubt));
    result.strides = ir_concatenate(t->arena, copy.strides, (IrNodes){0});
    for (size_t axis = 0; source.layout == LAYOUT_ANY && axis < copy.shape.count; axis++)
        result.strides.items[axis] = ir_builtin(
            &t->b, &transfer_marker, type_int64,
            IR_LIST(copy.strides.items[axis], source.strides.items[axis], copy.address, doubt));
    return view_operand(t, result);
}

/* The row has the doubt about an array that the caller gave. */
static Operand transfer(Typer *t, const Call *call) {
    Operand array = call->args.items[0];
    unsigned marks = array.type->marks;
    return transferred(t, array,
                       marks & (MARK_NUMPY | MARK_DEVICE) ? DOUBT_NONE
                       : marks & MARK_GIVEN               ? (Doubt)call->row->lowering.code
                                                          : DOUBT_PATH);
}

static Operand download(Typer *t, const Call *call) {
    return placed(t, transferred(t, call->args.items[0], DOUBT_NONE), MARKS_OF_NUMPY | MARK_HOST);
}

/* `_pyk.device_empty(shape, dtype)`, where the dtype may be a record. */
static Operand allocate(Typer *t, const Call *call) {
    const Type *element = named_type_of(t, call->args.items[1]);
    IrNodes shape = {0};
    if (!element || !is_storable(element))
        return fail(t, "give a number type or a record, as in `dtype=np.float32`",
                    "`%s` is not a dtype that a new array can have",
                    name_of(t, element ? element : call->args.items[1].type));
    return read_shape(t, call->args.items[0], &shape)
               ? view_operand(t, new_array(t, element, shape))
               : error_operand();
}

static Operand names_a_record(Typer *t, const Call *call) {
    const Type *element = named_type_of(t, call->args.items[0]);
    return literal_bool(t, t->mode.in_array_function && element && element->kind == TYPE_RECORD);
}

static Operand copy_records(Typer *t, const Call *call) {
    return copy_of_array(t, call->args.items[0]);
}

static Operand clear_elements(Typer *t, const Call *call) {
    ir_clear_elements(&t->b, call->args.items[0].type, leaves_of(call->args.items[0]));
    return call->args.items[0];
}

/* `_pyk.assign(target, source)`, of arrays with one shape and one element. */
static Operand assign_elements(Typer *t, const Call *call) {
    Operand target = call->args.items[0], source = call->args.items[1];
    if (target.type->element != source.type->element)
        return fail(t, "convert it first, with `astype`", "Numba cannot copy `%s` to `%s`",
                    name_of(t, source.type), name_of(t, target.type));
    if (is_number(target.type->element)) return store_elements(t, view_of(target), source);
    if (!require_writable(t, view_of(target))) return error_operand();
    ir_copy_elements(&t->b, target.type, leaves_of(target), leaves_of(copy_of_array(t, source)));
    return constant_operand(type_none);
}

static Operand mark_array(Typer *t, const Call *call) {
    return placed(t, call->args.items[0], (unsigned)call->row->lowering.code);
}

static Operand has_mark(Typer *t, const Call *call) {
    return literal_bool(t, call->args.items[0].type->marks & (unsigned)call->row->lowering.code);
}

static Operand is_cuda_array(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    if (!is_array(type)) return literal_bool(t, false);
    return require_kind(t, type) ? literal_bool(t, !(type->marks & MARK_NUMPY)) : error_operand();
}

static Operand has_fortran_order(Typer *t, const Call *call) {
    return literal_bool(t, call->args.items[0].type->layout == LAYOUT_F);
}

static Operand flags_of(Typer *t, const Call *call) {
    return bundle(t, "flags",
                  OPERANDS(call_prelude(t, "expressions/devices.is_c_contiguous", call->args),
                           call_prelude(t, "expressions/devices.is_f_contiguous", call->args)));
}

static Operand get_flag(Typer *t, const Call *call) {
    return call->args.count && is_bundle(call->args.items[0].type, "flags")
               ? call_prelude(t, "expressions/devices.flag", call->args)
               : DECLINED;
}

static Operand seed_states(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    ir_builtin(&t->b, call->row, type_int64,
               IR_LIST(args[0].leaves[0], args[0].leaves[1], args[1].leaves[0], args[2].leaves[0]));
    return constant_operand(type_none);
}

static Operand ask_machine(Typer *t, const Call *call) {
    bool is_clock = call->result == type_float64;
    if (is_clock && t->mode.caching) return refuse_in_cached(t, "reads the clock");
    return python_number(t,
                         scalar(t, ir_builtin(&t->b, is_clock ? &clock_marker : &processors_marker,
                                              call->result, (IrNodes){0})));
}

static Operand named_bundle(Typer *t, const Call *call) {
    return bundle(t, call->row->lowering.name, (Operands){0});
}

static Operand do_nothing(Typer *t, const Call *call) {
    (void)t, (void)call;
    return constant_operand(type_none);
}

static Operand row_constant(Typer *t, const Call *call) {
    return python_number(t, literal_int(t, call->row->lowering.code));
}

static Operand call_device_prelude(Typer *t, const Call *call) {
    return call_function(t, prelude_function(t->inference->ev, call->row->prelude), NULL, call);
}

// clang-format off
#define ANY_CALL .flags = BUILTIN_HOST | BUILTIN_KEYWORDS
#define WRITTEN(name, function, text) {name, NULL, TYPER(call_device_prelude), .prelude = "expressions/devices." function, ANY_CALL, .doc = (text)}
#define CUDA(name, text) WRITTEN("numba.cuda." name, name, text)
#define IDLE(name, text) {name, NULL, TYPER(do_nothing), ANY_CALL, .doc = (text)}
#define GIVES(name, what, text) {name, NULL, TYPER(named_bundle), .lowering = {LOWER_TYPER, what, 0}, ANY_CALL, .doc = (text)}
#define POOL(name) {name, NULL, TYPER(named_bundle), .lowering = {LOWER_TYPER, "pool", 0}, .flags = BUILTIN_VALUE}
#define LIMIT(name, value, text) {"device." name, NULL, TYPER_WITH(row_constant, value), .flags = BUILTIN_VALUE, .doc = (text)}
#define CLOCK(name, text) {name, "-> f64", TYPER(ask_machine), .flags = BUILTIN_HOST, .doc = (text)}

const Builtin host_rows[] = {
    CUDA("to_device", "`to_device(obj, stream=0, copy=True, to=None)`"),
    CUDA("device_array", "`device_array(shape, dtype=np.float64, strides=None, order=\"C\", stream=0)`"),
    CUDA("device_array_like", "`device_array_like(ary, stream=0)`"),
    CUDA("pinned_array", "`pinned_array(shape, dtype=np.float64, strides=None, order=\"C\")`"),
    CUDA("pinned_array_like", "`pinned_array_like(ary)`"),
    CUDA("mapped_array", "Like `device_array`, as is `managed_array`."),
    CUDA("mapped_array_like", "Like `device_array_like`."),
    WRITTEN("numba.cuda.managed_array", "mapped_array", NULL),
    WRITTEN("numba.cuda.In", "to_device", "`In(a)`: a kernel's stores do not come back. `Out` and `InOut` are the array itself."),
    WRITTEN("numba.cuda.Out", "as_array", NULL), WRITTEN("numba.cuda.InOut", "as_array", NULL),
    CUDA("as_cuda_array", "The array itself."),
    {"numba.cuda.is_cuda_array", "any -> ?", TYPER(is_cuda_array), .flags = BUILTIN_HOST, .doc = "A parameter counts as one, unless it is declared `host_array`."},
    WRITTEN("array.copy_to_host", "copy_to_host", "`a.copy_to_host(ary=None, stream=0)`"),
    WRITTEN("array.copy_to_device", "copy_to_device", "`a.copy_to_device(ary, stream=0)`"),
    WRITTEN("array.is_c_contiguous", "is_c_contiguous", "`a.is_c_contiguous()`"),
    WRITTEN("array.is_f_contiguous", "is_f_contiguous", "`a.is_f_contiguous()`"),
    {"array.flags", "array -> ?", TYPER(flags_of), .flags = BUILTIN_VALUE | BUILTIN_HOST, .doc = "It has `c_contiguous` and `f_contiguous`, also as keys."},
    {"operator.getitem", NULL, TYPER(get_flag)},
    WRITTEN("copy.copy", "copy_of", "Of an array or a number, like `deepcopy`."), WRITTEN("copy.deepcopy", "copy_of", NULL),
    WRITTEN("array.get", "get", "`a.get(stream=None, out=None)`: CuPy's copy to the host."),
    WRITTEN("array.set", "copy_to_device", "`a.set(arr)`: CuPy's copy from it."),
    WRITTEN("numpy.asnumpy", "get", "CuPy's copy to the host."),
    WRITTEN("_pyk.cupy_asarray", "cupy_asarray", NULL),
    WRITTEN("numba.cuda.random.create_xoroshiro128p_states", "create_states", "`create_xoroshiro128p_states(n, seed, subsequence_start=0, stream=0)`. It waits for the stream."),
    WRITTEN("numba.cuda.random.init_xoroshiro128p_states", "init_states", "`init_xoroshiro128p_states(states, seed, subsequence_start=0, stream=0)`, likewise."),
    IDLE("numba.cuda.synchronize", "It need not wait, since all work is in order."),
    IDLE("numba.cuda.select_device", "Does nothing: the caller's stream chooses the GPU. Nor do `close`, `profile_start` and `profile_stop`."),
    IDLE("numba.cuda.close", NULL), IDLE("numba.cuda.profile_start", NULL), IDLE("numba.cuda.profile_stop", NULL),
    IDLE("numpy.cuda.Stream.null.synchronize", NULL), IDLE("numpy.cuda.runtime.deviceSynchronize", NULL),
    GIVES("numpy.cuda.Device", "stream", NULL), GIVES("numpy.cuda.Stream", "stream", NULL), GIVES("numpy.cuda.get_current_stream", "stream", NULL),
    IDLE("gc.collect", "Does nothing, since memory is planned. Nor do `free_all_blocks` of CuPy's pools, and `deallocations.clear` of Numba's context."),
    GIVES("numpy.get_default_memory_pool", "pool", NULL), GIVES("numpy.get_default_pinned_memory_pool", "pool", NULL),
    POOL("stream.memory_manager"), POOL("stream.deallocations"), POOL("pool.deallocations"),
    IDLE("pool.free_all_blocks", NULL), IDLE("pool.clear", NULL),
    CUDA("is_available", "True."),
    GIVES("numba.cuda.stream", "stream", "The caller's stream, as are `default_stream()` and its kin. It has `synchronize` and `auto_synchronize`."),
    GIVES("numba.cuda.default_stream", "stream", NULL), GIVES("numba.cuda.legacy_default_stream", "stream", NULL),
    GIVES("numba.cuda.per_thread_default_stream", "stream", NULL), GIVES("stream.auto_synchronize", "stream", NULL),
    GIVES("numba.cuda.pinned", "stream", "`with cuda.pinned(...)` does nothing, like `defer_cleanup` and `profiling`."),
    GIVES("numba.cuda.defer_cleanup", "stream", NULL), GIVES("numba.cuda.profiling", "stream", NULL),
    GIVES("numba.cuda.current_context", "stream", "It has `synchronize`."),
    IDLE("stream.synchronize", NULL),
    CUDA("event", "It has `record`, `wait`, `synchronize`, `query` and `elapsed_time`."),
    CUDA("event_elapsed_time", "`event_elapsed_time(evtstart, evtend)`, in milliseconds."),
    CLOCK("time.time", "The time in seconds, once all earlier work is done. So are `perf_counter` and `monotonic`."),
    CLOCK("time.perf_counter", NULL), CLOCK("time.monotonic", NULL), CLOCK("timeit.default_timer", NULL),
    GIVES("numba.cuda.get_current_device", "device", "It has `MULTIPROCESSOR_COUNT`, `WARP_SIZE`, `MAX_THREADS_PER_BLOCK`, `MAX_SHARED_MEMORY_PER_BLOCK`, and the limits of blocks and grids."),
    {"device.MULTIPROCESSOR_COUNT", "any -> i64", TYPER(ask_machine), .flags = BUILTIN_VALUE},
    LIMIT("WARP_SIZE", 32, NULL), LIMIT("MAX_THREADS_PER_BLOCK", 1024, NULL), LIMIT("MAX_SHARED_MEMORY_PER_BLOCK", 48 << 10, NULL),
    LIMIT("MAX_BLOCK_DIM_X", 1024, NULL), LIMIT("MAX_BLOCK_DIM_Y", 1024, NULL), LIMIT("MAX_BLOCK_DIM_Z", 64, NULL),
    LIMIT("MAX_GRID_DIM_X", INT32_MAX, NULL), LIMIT("MAX_GRID_DIM_Y", 65535, NULL), LIMIT("MAX_GRID_DIM_Z", 65535, NULL),
    IDLE("_pyk.nothing", NULL),
    {"_pyk.clock", "-> f64", TYPER(ask_machine)},
    {"_pyk.transfer", "array -> ?", TYPER(transfer), .flags = BUILTIN_HOST},
    {"_pyk.transfer_if_numpys", "array -> ?", TYPER_WITH(transfer, DOUBT_CALLER), .flags = BUILTIN_HOST},
    {"_pyk.download", "array -> ?", TYPER(download), .flags = BUILTIN_HOST},
    {"_pyk.assign", "array array -> ?", TYPER(assign_elements)},
    {"_pyk.is_record", "any -> ?", TYPER(names_a_record)},
    {"_pyk.copy_of_records", "array -> ?", TYPER(copy_records)},
    {"_pyk.cleared", "array -> ?", TYPER(clear_elements)},
    {"_pyk.device_empty", "any any -> ?", TYPER(allocate)},
    {"_pyk.on_device", "array -> ?", TYPER_WITH(mark_array, MARK_DEVICE), .flags = BUILTIN_HOST},
    {"_pyk.on_host", "array -> ?", TYPER_WITH(mark_array, MARKS_OF_NUMPY | MARK_HOST), .flags = BUILTIN_HOST},
    {"_pyk.is_on_device", "any -> ?", TYPER_WITH(has_mark, MARK_DEVICE), .flags = BUILTIN_HOST},
    {"_pyk.is_on_host", "any -> ?", TYPER_WITH(has_mark, MARK_NUMPY), .flags = BUILTIN_HOST},
    {"_pyk.is_fortran", "array -> ?", TYPER(has_fortran_order)},
    {"_pyk.seed_states", "array u64 u64 -> ?", {LOWER_HOST, "pyk_seed_states", HOST_TAKES_CALL | HOST_NEEDS_STATES}, .typer = seed_states, .effects = EFFECTS_OF_STUB_WORK},
    {0},
};
// clang-format on
