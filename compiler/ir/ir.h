/* compiler/ir/ir.h: SSA with structured control flow.
 * One form serves untyped Python, typed device code and launch plans. A block is a list of
 * operations that ends in a terminator; `if`, `scope` and the loops hold blocks, and a jump names
 * the enclosing one that it leaves or repeats. A value is visible from its definition to the end
 * of its block, nested blocks included.
 *
 * In typed code every value is a leaf (compiler/types/type.h). An array access keeps its indices
 * and strides apart, as one `element`, until codegen. */
#pragma once

#include "compiler/ir/builtin.h"
#include "compiler/types/number.h"

typedef struct IrNode IrNode;
typedef struct IrFunc IrFunc;
typedef VEC(IrNode *) IrNodes;
typedef VEC(IrFunc *) IrFuncs;

typedef struct {
    IrNodes parameters, nodes;
} IrBlock;

/* Each is an int32. The first four have three axes. */
typedef enum {
    POSITION_THREAD,
    POSITION_BLOCK,
    POSITION_BLOCK_SIZE,
    POSITION_GRID_SIZE,
    POSITION_LANE,
    POSITION_SHARED_BYTES, /* of dynamic shared memory */
    POSITION_ELEMENT,      /* within a packet, until lanes are interleaved */
} PositionKind;

typedef enum {
    STORAGE_LOCAL,
    STORAGE_SHARED,
    STORAGE_DYNAMIC_SHARED,
    STORAGE_CONSTANT,
    STORAGE_TEXT
} StorageKind;

typedef struct {
    StorageKind kind;
    size_t size, alignment;
    const void *data; /* of a constant, or of text for printf */
    Span span;
} IrStorage;

typedef enum {
    ATOMIC_ADD,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MIN, /* a NaN on either side changes nothing, like the next */
    ATOMIC_MAX,
    ATOMIC_NAN_MIN, /* of floats, like the next two: it also replaces a NaN in memory */
    ATOMIC_NAN_MAX,
    ATOMIC_SUBTRACT, /* unlike the hardware's addition, it keeps float32 subnormals */
    ATOMIC_EXCHANGE,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_COMPARE_SWAP,
} AtomicKind;

typedef enum {
    PARALLEL_MAP,     /* no iteration touches what another writes */
    PARALLEL_SCATTER, /* likewise, but for atomic updates whose results are unused */
    PARALLEL_REDUCE,  /* either of those, which also combines a contribution from each iteration */
    PARALLEL_SCAN,    /* a map along one axis, with a `prefix` in its block */
} ParallelKind;

typedef struct {
    ParallelKind kind;
    bool is_ordered;  /* its iterations must go from first to last, in one thread */
    IrFunc *combiner; /* of a reduce or scan */
} IrParallel;

/* The operands of a warp's product; see matrices.h. */
typedef struct {
    const Type *element;
    uint8_t fragments[2]; /* of the left and of the right operand */
} IrMatrices;

typedef struct {
    const char *type; /* as in "IndexError" */
    /* A conversion stands for the next operand, an int64: printf's `d` and `u`, or `b` for a bool.
     * With printf's `e`, `f` and `g`, that has a double's bits, as with `r` and `h`, which show a
     * float64 and a float32 as Python does. `%%` is a percent sign. */
    const char *message;
    bool is_harmless; /* a method raises it before any change to its handle */
} IrException;

enum { FAULT_BLOCK = 0, FAULT_THREAD = 3, FAULT_VALUES = 6 }; /* among a `fault`'s operands */

/* A function from linked code. */
typedef struct {
    const char *name;
    bool numba_abi; /* returns a status, and its result through a leading pointer */
    bool is_cooperative;
    const struct LinkedFiles *link; /* or NULL */
    Span span;                      /* of its declaration */
} IrExternal;

/* A call whose callee's operations now stand in the caller. */
typedef struct IrInlining {
    const char *name;
    Span definition, call;
    const struct IrInlining *outer; /* of the call itself, or NULL */
} IrInlining;

typedef struct {
    Symbol name;
    const Type *type;
    unsigned argument; /* counts a function's parameters from 1, as they arrive; else 0 */
    bool is_merged;    /* no statement assigns it: paths meet here */
} IrVariable;

/* What a `watch` tells the sanitizer. The accesses have an address, a size in bytes and, for
 * WATCH_STORE, the value's bits. */
typedef enum {
    WATCH_LOAD,
    WATCH_STORE,
    WATCH_COPY_FROM, /* may include padding, which is never set */
    WATCH_COPY_TO,
    WATCH_ATOMIC,
    WATCH_EXCHANGE, /* an atomic that needs no earlier value */
    WATCH_FENCE,
    WATCH_ARRIVE,         /* at any wait */
    WATCH_ARRIVE_WARP,    /* at a syncwarp: its mask as the value */
    WATCH_ARRIVE_BARRIER, /* of the block or grid: its number as the value */
    WATCH_RESUME,         /* after either of those two */
    WATCH_ITERATION,      /* begins an iteration of a loop around the barrier of that number */
    WATCH_PASS,           /* has left a branch or loop around the barrier of that number */
} WatchKind;

/* What a pass has proved about one operation. */
enum {
    PROVED_NO_OVERFLOW = 1 << 0,      /* signed arithmetic, or the stepping of a `for` */
    PROVED_POSITIVE_DIVISOR = 1 << 1, /* or, of a `for`, a positive step */
    PROVED_NONNEGATIVE = 1 << 2,      /* the first operand */
    PROVED_SMALL_OFFSET = 1 << 3,     /* an element's sum of products fits in int32 at every step */
    PROVED_READ_ONLY = 1 << 4,        /* nothing writes this memory while the kernel runs */
    PROVED_LOCK_FREE = 1 << 5,        /* a `loop` that ends without any other thread's help */
    PROVED_INDEPENDENT = 1 << 26, /* a `for` no iteration of which touches what another writes */

    /* Advice, which may be wrong without harm to results. */
    HINT_ROLLED = 1 << 6,    /* a loop that is not worth unrolling, or already is */
    HINT_LIKELY = 1 << 7,    /* an `if` whose condition nearly always holds */
    HINT_UNROLLED = 1 << 13, /* a loop that is worth unrolling completely */
    HINT_LAUNCHED = 1 << 24, /* a loop that is not worth a kernel of its own */
    HINT_SERIAL = 1 << 25,   /* a `for` whose order has been dealt with, so it needs no warning */
    HINT_PICKED = 1 << 27,   /* an allocation for what a mask picks from another array */
    HINT_CHAIN = 1 << 20,    /* a `for` in steps of 1 that may be very long for a few points */

    ASKED_PARALLEL = 1 << 8, /* a `for` that is a `prange` */

    ADDED_CHECK = 1 << 9,      /* an `if` that raises, which guards an operation of the user's */
    CHECKS_OVERFLOW = 1 << 10, /* a `checked` whose value has the right low bits even if it fails */
    SHOWS_LAYOUT = 1 << 11,    /* an `unsure` whose strides matter, and not whether it is a copy */
    CHECKS_SIGN = 1 << 12,     /* a `checked` int64 that is right as a uint64 even if it fails */
};

struct IrNode {
    IrOp op;
    uint32_t id;      /* unique in the function, for tables; 0 for constants. See ir_precedes */
    const Type *type; /* NULL without a single typed result */
    Span span;
    const IrInlining *inlined; /* NULL in the function's own code */
    IrNodes args, results;
    IrBlock *blocks[2];
    IrNodes jumps; /* those that name this node */
    unsigned proved;
    bool approximate;     /* a builtin under fastmath */
    bool deliberate;      /* a cast or constant whose type the user named, as in float64(x) */
    unsigned alias_class; /* of an access: different classes but 0 never overlap */
    union {
        Wide integer; /* constant */
        double real;  /* constant */
        struct {
            IrNode *owner;
            size_t index;
        } place; /* parameter, result; no owner in a function's */
        IrNode *target;
        IrParallel parallel;
        IrMatrices matrices; /* load_fragment, mma */
        IrFunc *callee;      /* call, launch */
        const Builtin *builtin;
        struct {
            PositionKind kind;
            unsigned axis;
        } position;
        const IrStorage *storage;
        const Type *element; /* allocate */
        size_t scale;        /* element: bytes for each unit of stride */
        size_t alignment;    /* load, store, clear, copy */
        AtomicKind atomic;
        const IrException *exception; /* of a `watch`, no type, and the user's text as message */
        const IrVariable *variable;
        const char *format; /* print: for printf */
        const IrExternal *external;
        struct {
            const char *name;   /* of the variable, attribute or builtin */
            const void *detail; /* see frontend/ssa/ssa.h */
        } py;
    } as;
};

/* What `@cuda.jit` options ask of a kernel; zero leaves each to us. */
typedef struct {
    bool fast_math, line_info;
    bool no_opt; /* `opt=False`: it stays as written */
    unsigned max_registers, max_threads, min_blocks, max_cluster_blocks;
    unsigned shared_carveout;       /* one more than the percentage of L1 to use as shared memory */
    const struct LinkedFiles *link; /* or NULL */
} KernelOptions;

struct IrFunc {
    const char *name; /* of a kernel variant, its symbol; otherwise for people */
    Span span;
    IrBlock *body;
    Types result_types;
    uint32_t node_count; /* one more than the highest id */
    bool is_recursive;
    bool is_combiner; /* (parallel.h); calls of it stay until parallel operations are lowered */
    unsigned effects; /* of everything it reaches, once passes have run */
    KernelOptions options;
    unsigned alias_classes;
    int64_t max_threads_x; /* it assumes no more than this across the grid; 0: no limit */
};

static inline bool ir_is_constant(const IrNode *node) {
    return node->op == IR_CONSTANT;
}

/* It stands in a block, unlike a constant, a parameter or a result. */
static inline bool ir_is_operation(const IrNode *node) {
    return !ir_has_trait(node->op, TRAIT_UNPLACED);
}

static inline bool is_function_parameter(const IrNode *value) {
    return value->op == IR_PARAMETER && !value->as.place.owner;
}

static inline bool ir_is_arithmetic(const IrNode *node) {
    return ir_has_trait(node->op, TRAIT_ARITHMETIC);
}

/* Whether `a` is defined before `b` in the text of their function. A structure precedes what it
 * holds and its own results, so a value used in a loop is invariant if it precedes the loop.
 * Constants precede everything else. The function must be *in order*: rewriting makes it so, but a
 * builder that goes back to an earlier block, or adds a parameter late, does not. */
static inline bool ir_precedes(const IrNode *a, const IrNode *b) {
    return a->id < b->id;
}

bool ir_is_integer(const IrNode *node, Wide value); /* a constant, of an integer or bool type */
bool ir_same(const IrNode *a, const IrNode *b);     /* one node, or equal constants */
bool ir_same_types(IrNodes a, IrNodes b);
bool ir_is_terminator(const IrNode *node);
bool ir_is_terminated(const IrBlock *block);
bool ir_is_loop(const IrNode *node); /* it carries values, unlike a parallel operation */
bool ir_repeats(const IrNode *node); /* either of those */
bool ir_is_load(const IrNode *node); /* of one value or a packet, like the next */
bool ir_is_store(const IrNode *node);
bool ir_is_added_check(const IrNode *node);

/* Whether the low bits of an integer result depend only on the low bits of the integers that it is
 * computed from. A shift's count and a select's condition are not among those. */
bool ir_keeps_low_bits(const IrNode *node);

/* From an overflow test to its add, sub or mul, and back. */
IrOp ir_overflowing_op(IrOp op);
IrOp ir_overflow_test(IrOp op);
bool ir_is_lowered_as(const IrNode *node, LoweringKind kind); /* a builtin of this kind */

/* How many of a structure's operands, and of its body's parameters, precede the carried ones. */
size_t ir_control_operands(const IrNode *node);
size_t ir_control_parameters(const IrNode *node);

/* The values that a jump to `target` defines: carried parameters or results. */
IrNodes ir_jump_destinations(const IrNode *target);

/* Of the operation itself, without the blocks that it holds. */
unsigned ir_effects(const IrNode *node);

/* Visits every operation in order, each before the blocks that it holds. */
typedef void IrVisitor(void *context, IrNode *node);
void ir_walk(const IrBlock *block, IrVisitor *visit, void *context);

unsigned ir_block_effects(const IrBlock *block);

/* Reads the bodies of all that it calls, so their `effects` need not be known yet. */
unsigned ir_total_effects(Arena *arena, IrBlock *block);

size_t ir_block_size(const IrBlock *block);
bool ir_block_has(const IrBlock *block, IrOp op); /* at any depth, like the next */
bool ir_block_repeats(const IrBlock *block);      /* it holds a loop or a parallel operation */

/* The function that a call or a parallel operation runs; else NULL. */
IrFunc *ir_callee(const IrNode *node);

/* `root` and the functions that it calls at any depth, each once, in order of first call. */
IrFuncs ir_reachable_functions(Arena *arena, IrFunc *root);

void ir_print(Text *out, const IrFunc *fn);

/* Stops with an internal error that names `stage` unless the typed function is well formed. */
void ir_verify(const IrFunc *fn, const char *stage);
void ir_verify_order(const IrFunc *fn, const char *stage); /* see ir_precedes */

/* A list that lasts to the end of the enclosing C block. */
#define IR_LIST(...) LIST_OF(IrNodes, IrNode *, __VA_ARGS__)

/* The operation that defines `value`; a parameter is its own. */
static inline IrNode *ir_definer(const IrNode *value) {
    return value->op == IR_RESULT ? value->as.place.owner : (IrNode *)value;
}

/* A block of just this operation, for walks. It lasts to the end of the enclosing C block. */
#define IR_BLOCK_OF(node) (&(IrBlock){.nodes = IR_LIST((IrNode *)(node))})

/* What a `for` gives each of its iterations. */
static inline IrNode *ir_counter(const IrNode *loop) {
    return loop->blocks[0]->parameters.items[0];
}

/* Of a load, a store or an atomic operation. */
static inline const Type *accessed_type(const IrNode *access) {
    return access->type ? access->type : VEC_LAST(access->args)->type;
}

/* The count of `nodes` if it is not among them. */
static inline size_t ir_find(IrNodes nodes, const IrNode *wanted) {
    size_t i = 0;
    while (i < nodes.count && nodes.items[i] != wanted) i++;
    return i;
}

static inline bool ir_contains(IrNodes nodes, const IrNode *wanted) {
    return ir_find(nodes, wanted) < nodes.count;
}

static inline IrNodes ir_slice(IrNodes nodes, size_t from) {
    return from < nodes.count ? (IrNodes){nodes.items + from, nodes.count - from, 0} : (IrNodes){0};
}
