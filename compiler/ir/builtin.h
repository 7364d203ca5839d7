/* compiler/ir/builtin.h: one row of a builtin table.
 * Typing reads `signatures` or calls `typer`, codegen reads `lowering`, and the docs' list prints
 * the rows. Several rows may share a name. Those with only a typer are asked first, in order; then
 * the signatures of the others compete under Numba's overload rules, and the winner gets its
 * arguments converted. The tables are in typeinfer/builtins/. */
#pragma once

#include <stdint.h>

#include "compiler/ir/ops.h"

typedef enum {
    LOWER_TYPER,   /* the typer has emitted the code */
    LOWER_OP,      /* the IR operation `code` */
    LOWER_LIBM,    /* __nv_NAME[f] on the GPU, NAME[f] on the CPU */
    LOWER_LLVM,    /* the intrinsic NAME, overloaded on the operands' type, on both targets */
    LOWER_SYNC,    /* the SyncKind `code` */
    LOWER_FENCE,   /* the NVVM intrinsic NAME, or a full fence on the CPU */
    LOWER_PTX,     /* the inline PTX in NAME; the CPU runs the row's `prelude` */
    LOWER_DEVICE,  /* the libdevice function or NVVM intrinsic NAME; the CPU runs `prelude` */
    LOWER_ROUNDED, /* the libdevice function NAME; the CPU does what the ROUNDED_CODE says */
    LOWER_HINTED,  /* a load, or with a second operand a store, with PTX's cache operator NAME */
    LOWER_PRELUDE, /* the row's `prelude` */
    LOWER_HOST,    /* in a launch plan: the stub's C function NAME, called as `code` says */
    LOWER_LAUNCH,  /* see compiler/ir/stub_calls.h */
} LoweringKind;

enum {
    HOST_TAKES_CALL = 1 << 0,   /* first, the state of the call, in which it may leave a failure */
    HOST_TAKES_LIST = 1 << 1,   /* its operands, all int64, as an array and a count */
    HOST_TAKES_MODULE = 1 << 7, /* in place of operands */

    /* The parts of the stub's runtime that only some modules have. */
    HOST_NEEDS_CUFFT = 1 << 2,
    HOST_NEEDS_CUSOLVER = 1 << 3,
    HOST_NEEDS_SEED = 1 << 4,
    HOST_NEEDS_STATES = 1 << 5,
    HOST_NEEDS_CLOCK = 1 << 6,
    HOST_NEEDS = HOST_NEEDS_CUFFT | HOST_NEEDS_CUSOLVER | HOST_NEEDS_SEED | HOST_NEEDS_STATES |
                 HOST_NEEDS_CLOCK,
    HOST_WAITS = HOST_NEEDS_STATES | HOST_NEEDS_CLOCK, /* these wait for the stream */
};

typedef struct {
    LoweringKind kind;
    const char *name;
    int code;
} Lowering;

/* The operations in which threads meet. Those on a warp take its mask first. */
typedef enum {
    SYNC_BLOCK,
    SYNC_BLOCK_COUNT,
    SYNC_BLOCK_AND,
    SYNC_BLOCK_OR,
    SYNC_GRID,
    SYNC_WARP,
    SYNC_SHUFFLE,
    SYNC_SHUFFLE_UP,
    SYNC_SHUFFLE_DOWN,
    SYNC_SHUFFLE_XOR, /* of an int32 */
    SYNC_BALLOT,
    SYNC_MATCH,
    SYNC_ACTIVE_MASK,
    SYNC_YIELD, /* lets the other threads run, where the hardware would anyway */
} SyncKind;

/* An operation in a rounding mode of its own, which is never fused with another. */
typedef enum {
    ROUNDED_ADD,
    ROUNDED_SUB,
    ROUNDED_MUL,
    ROUNDED_DIV,
    ROUNDED_RECIPROCAL,
    ROUNDED_SQRT,
    ROUNDED_FMA,
    ROUNDED_CAST
} RoundedOp;

/* Numbered as C's FLT_ROUNDS. */
typedef enum { ROUND_TO_ZERO, ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_MODES } RoundingMode;

#define ROUNDED_CODE(op, mode) ((op) * ROUND_MODES + (mode))

enum {
    BUILTIN_VALUE = 1 << 0,    /* read as an attribute, not called */
    BUILTIN_RAW = 1 << 1,      /* optional values and enum members arrive as they are */
    BUILTIN_SAFE = 1 << 2,     /* no argument may be converted unsafely */
    BUILTIN_KEYWORDS = 1 << 3, /* its typer reads keyword arguments itself */
    BUILTIN_HOST = 1 << 4,     /* only a host function can use it; it sees MARK_DEVICE */
};

struct Typer;
struct Call;
struct Operand;

/* Types a call and emits its code, or declines by returning an operand with no type. */
typedef struct Operand BuiltinTyper(struct Typer *t, const struct Call *call);

typedef struct Builtin {
    const char *name;       /* in full, as in "numba.cuda.grid"; "array.sum" for a method */
    const char *signatures; /* see typeinfer/overload.h */
    Lowering lowering;
    const char *doc; /* NULL on rows that only add overloads, and on the prelude's own */
    BuiltinTyper *typer;
    const char *prelude;    /* "module.function" in runtime/prelude/ */
    const char *parameters; /* names for keyword arguments; a final `?` makes one optional */
    const char *fast_name;  /* fastmath's function or line of PTX for float32 on the GPU */
    unsigned effects;
    uint64_t only_read; /* a bit for each operand whose memory it does not write */
    unsigned lowest_sm;
    unsigned flags;
} Builtin;
