/* compiler/ir/ops.h: every operation of the IR, one row each.
 * Operands and the result have one type unless a row says otherwise. Integer arithmetic wraps, and
 * no operation is undefined for any operands: only an access outside its array is. */
#pragma once

#include <stdbool.h>

enum {
    EFFECT_READS = 1 << 0,
    EFFECT_WRITES = 1 << 1,
    EFFECT_WAITS = 1 << 2,  /* for other threads */
    EFFECT_ORDERS = 1 << 3, /* memory accesses may not move across it */
    EFFECT_RAISES = 1 << 4,
    EFFECT_OUTSIDE = 1 << 5,  /* prints, launches, or runs code that we cannot see */
    EFFECT_POSITION = 1 << 6, /* differs between threads, but is otherwise pure */

    /* An operation with none of these may go when its result is unused. */
    EFFECTS_OBSERVABLE =
        EFFECT_WRITES | EFFECT_WAITS | EFFECT_ORDERS | EFFECT_RAISES | EFFECT_OUTSIDE,
};

/* Kinds of operation. Passes ask for these, so the order of the rows below means nothing. */
enum {
    TRAIT_UNPLACED = 1 << 0, /* a value that stands in no block */
    TRAIT_TERMINATOR = 1 << 1,
    TRAIT_UNTYPED = 1 << 2,

    /* A function of its operands alone, which may be folded, shared or moved. */
    TRAIT_ARITHMETIC = 1 << 3,
    TRAIT_RING = 1 << 4 | TRAIT_ARITHMETIC, /* add, sub and mul */
    TRAIT_BITWISE = 1 << 5 | TRAIT_ARITHMETIC,
    TRAIT_COMPARISON = 1 << 6 | TRAIT_ARITHMETIC, /* these two give bool */
    TRAIT_OVERFLOW_TEST = 1 << 7 | TRAIT_ARITHMETIC,
};

enum { ANY_COUNT = -1 };

// clang-format off
#define IR_OPS(X) /* tag, name, operands, effects, traits */ \
    /* Values that stand in no block. */ \
    X(CONSTANT, "constant", 0, 0, TRAIT_UNPLACED) \
    X(PARAMETER, "parameter", 0, 0, TRAIT_UNPLACED) /* of a block */ \
    X(RESULT, "result", 0, 0, TRAIT_UNPLACED) /* of an operation that has a list of results */ \
    /* Structure. A jump to an `if` or `scope` leaves it and gives its results; a jump to a loop */ \
    /* starts the next iteration and gives the carried values. */ \
    X(IF, "if", 1, 0, 0) \
    X(SCOPE, "scope", 0, 0, 0) \
    X(LOOP, "loop", ANY_COUNT, 0, 0) /* carried...; left only by a jump further out */ \
    X(FOR, "for", ANY_COUNT, 0, 0) /* start, stop, step (not 0), carried...; Python's range */ \
    /* Extents..., identities...; its block has an index for each extent. See parallel.h. */ \
    X(PARALLEL, "parallel", ANY_COUNT, 0, 0) \
    X(PREFIX, "prefix", ANY_COUNT, 0, 0) /* in a scan: combines its operands over the iterations so far */ \
    X(JUMP, "jump", ANY_COUNT, 0, TRAIT_TERMINATOR) \
    X(RETURN, "return", ANY_COUNT, 0, TRAIT_TERMINATOR) \
    X(RAISE, "raise", ANY_COUNT, EFFECT_RAISES, TRAIT_TERMINATOR) /* integers for its message; ends the thread */ \
    X(UNREACHABLE, "unreachable", 0, 0, TRAIT_TERMINATOR) \
    X(CALL, "call", ANY_COUNT, 0, 0) \
    X(BUILTIN, "builtin", ANY_COUNT, 0, 0) \
    /* Block x y z, thread x y z, integers: records that thread's exception, and goes on. */ \
    X(FAULT, "fault", ANY_COUNT, EFFECT_RAISES, 0) \
    /* Arithmetic. */ \
    X(ADD, "add", 2, 0, TRAIT_RING) \
    X(SUB, "sub", 2, 0, TRAIT_RING) \
    X(MUL, "mul", 2, 0, TRAIT_RING) \
    X(NEG, "neg", 1, 0, TRAIT_ARITHMETIC) \
    X(DIV, "div", 2, 0, TRAIT_ARITHMETIC) /* floats */ \
    X(FMA, "fma", 3, 0, TRAIT_ARITHMETIC) /* floats */ \
    X(FLOORDIV, "floordiv", 2, 0, TRAIT_ARITHMETIC) /* integers; 0 for x // 0 and MIN // -1 */ \
    X(MOD, "mod", 2, 0, TRAIT_ARITHMETIC) /* likewise */ \
    X(MULHI, "mulhi", 2, 0, TRAIT_ARITHMETIC) /* the high half of an unsigned product */ \
    X(ABS, "abs", 1, 0, TRAIT_ARITHMETIC) \
    X(MIN, "min", 2, 0, TRAIT_ARITHMETIC) /* drops a NaN */ \
    X(MAX, "max", 2, 0, TRAIT_ARITHMETIC) /* likewise */ \
    X(AND, "and", 2, 0, TRAIT_BITWISE) \
    X(OR, "or", 2, 0, TRAIT_BITWISE) \
    X(XOR, "xor", 2, 0, TRAIT_BITWISE) \
    X(NOT, "not", 1, 0, TRAIT_BITWISE) \
    X(SHL, "shl", 2, 0, TRAIT_BITWISE) /* the count is uint32; a large one shifts all out */ \
    X(SHR, "shr", 2, 0, TRAIT_BITWISE) /* likewise */ \
    X(EQ, "eq", 2, 0, TRAIT_COMPARISON) \
    X(NE, "ne", 2, 0, TRAIT_COMPARISON) \
    X(LT, "lt", 2, 0, TRAIT_COMPARISON) \
    X(LE, "le", 2, 0, TRAIT_COMPARISON) \
    /* Of two int64: whether their exact sum, difference or product lies outside that type. */ \
    X(ADD_OVERFLOWS, "add_overflows", 2, 0, TRAIT_OVERFLOW_TEST) \
    X(SUB_OVERFLOWS, "sub_overflows", 2, 0, TRAIT_OVERFLOW_TEST) \
    X(MUL_OVERFLOWS, "mul_overflows", 2, 0, TRAIT_OVERFLOW_TEST) \
    X(SELECT, "select", 3, 0, TRAIT_ARITHMETIC) /* condition, if true, if false */ \
    X(CAST, "cast", 1, 0, TRAIT_ARITHMETIC) \
    X(BITCAST, "bitcast", 1, 0, TRAIT_ARITHMETIC) \
    X(WRAP, "wrap", 2, 0, TRAIT_ARITHMETIC) /* index, extent: adds the extent to a negative index */ \
    X(ASSUME, "assume", 3, 0, 0) /* value, lowest, highest: the value, which is in that range */ \
    /* From typing until calls are inlined; see lazy_checks.c and views.c in compiler/passes/. */ \
    X(CHECKED, "checked", 2, EFFECT_RAISES, 0) /* value, fails: the value; raises if it is needed and `fails` */ \
    X(UNSURE, "unsure", 2, EFFECT_RAISES, 0) /* address, is_right: the address, of a view that NumPy may make a copy */ \
    X(ORDERED_LIKE, "ordered_like", ANY_COUNT, EFFECT_RAISES, 0) /* a new array, whether its operands are in C order, those */ \
    /* Threads and memory. */ \
    X(POSITION, "position", 0, EFFECT_POSITION, 0) \
    X(UNANIMOUS, "unanimous", 1, EFFECT_POSITION, 0) /* its operand, or false if a neighbour's is */ \
    X(STORAGE, "storage", 0, 0, 0) /* the address of a shared, local or constant array */ \
    X(ALLOCATE, "allocate", ANY_COUNT, 0, 0) /* extents; gives an address and strides (parallel.h) */ \
    X(ELEMENT, "element", ANY_COUNT, 0, 0) /* base, (index, stride)...: base + scale * the sum */ \
    X(LOAD, "load", 1, EFFECT_READS, 0) \
    X(STORE, "store", 2, EFFECT_WRITES, 0) /* address, value */ \
    /* A *packet* of adjacent words of one type, which is aligned as a whole. */ \
    X(LOAD_PACKET, "load_packet", 1, EFFECT_READS, 0) /* address; gives the words */ \
    X(STORE_PACKET, "store_packet", ANY_COUNT, EFFECT_WRITES, 0) /* address, words... */ \
    X(CLEAR, "clear", 2, EFFECT_WRITES, 0) /* address, bytes */ \
    X(COPY, "copy", 3, EFFECT_READS | EFFECT_WRITES, 0) /* to, from, bytes */ \
    X(ATOMIC, "atomic", ANY_COUNT, EFFECT_READS | EFFECT_WRITES, 0) /* address, [expected,] value */ \
    /* Tensor cores, and the copies that feed them. See matrices.h. */ \
    X(LOAD_FRAGMENT, "load_fragment", 3, EFFECT_READS | EFFECT_WAITS, 0) /* address, two steps; gives words */ \
    X(MMA, "mma", ANY_COUNT, EFFECT_WAITS, 0) /* words of fragments..., sums...; gives the sums */ \
    X(START_COPY, "start_copy", 3, EFFECT_READS | EFFECT_WRITES, 0) /* to, from, whether */ \
    X(AWAIT_COPIES, "await_copies", 1, EFFECT_WRITES | EFFECT_ORDERS, 0) /* how many batches may go on */ \
    X(PRINT, "print", ANY_COUNT, EFFECT_OUTSIDE, 0) \
    X(EXTERNAL, "external", ANY_COUNT, EFFECT_READS | EFFECT_WRITES | EFFECT_ORDERS | EFFECT_OUTSIDE, 0) \
    /* For finding bugs in kernels. Neither changes what the program does. */ \
    X(VARIABLE, "variable", ANY_COUNT, 0, 0) /* the leaves that a debugger shows for it from here on */ \
    X(WATCH, "watch", 4, EFFECT_OUTSIDE, 0) /* a WatchKind and its three operands, for --sanitize */ \
    /* In launch plans: grid x y z, block x y z, shared bytes, the kernel's arguments. One that has */ \
    /* a bool result gives false, instead of failing, if its kernel cannot have so large a block. */ \
    X(LAUNCH, "launch", ANY_COUNT, EFFECT_OUTSIDE, 0) \
    /* Python before typing. Its values have no types yet. */ \
    X(PY_CONSTANT, "py.constant", 0, 0, TRAIT_UNTYPED) \
    X(PY_GLOBAL, "py.global", 0, 0, TRAIT_UNTYPED) \
    X(PY_UNBOUND, "py.unbound", 0, 0, TRAIT_UNTYPED) /* a variable before any assignment */ \
    X(PY_READ, "py.read", 1, 0, TRAIT_UNTYPED) /* a use of a variable */ \
    X(PY_ASSIGN, "py.assign", 1, 0, TRAIT_UNTYPED) /* says that a variable now has this value */ \
    X(PY_OPERATOR, "py.operator", ANY_COUNT, 0, TRAIT_UNTYPED) /* calls the builtin of that name */ \
    X(PY_ATTRIBUTE, "py.attribute", 1, 0, TRAIT_UNTYPED) \
    X(PY_SET_ATTRIBUTE, "py.set_attribute", 2, 0, TRAIT_UNTYPED) \
    X(PY_CALL, "py.call", ANY_COUNT, 0, TRAIT_UNTYPED) /* callee, arguments... */ \
    X(PY_TUPLE, "py.tuple", ANY_COUNT, 0, TRAIT_UNTYPED) \
    X(PY_UNPACK, "py.unpack", 1, 0, TRAIT_UNTYPED) \
    X(PY_CLOSURE, "py.closure", ANY_COUNT, 0, TRAIT_UNTYPED) /* captures..., defaults... */ \
    X(PY_RECAPTURE, "py.recapture", ANY_COUNT, 0, TRAIT_UNTYPED) /* value, the late variables... */ \
    X(PY_FOLLOW, "py.follow", 2, 0, TRAIT_UNTYPED) /* container, part: a view that follows a variable */ \
    X(PY_ITERATE, "py.iterate", ANY_COUNT, 0, TRAIT_UNTYPED) /* iterable, carried...; a loop like `for` */ \
    X(PY_RAISE, "py.raise", ANY_COUNT, 0, TRAIT_TERMINATOR | TRAIT_UNTYPED) /* exception class, its arguments... */ \
    X(PY_REFUSE, "py.refuse", 0, 0, TRAIT_UNTYPED) /* a diagnostic, if typing gets here */

typedef enum {
#define X(tag, name, operands, effects, traits) IR_##tag,
    IR_OPS(X)
#undef X
} IrOp;
// clang-format on

typedef struct {
    const char *name;
    int operands;
    unsigned effects, traits;
} IrOpInfo;

extern const IrOpInfo ir_ops[];

static inline bool ir_has_trait(IrOp op, unsigned trait) {
    return (ir_ops[op].traits & trait) == trait;
}
