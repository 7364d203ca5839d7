/* compiler/tuning.h: the transformations that make variants fast, and the switches on them. */
#pragma once

#include "compiler/base/text.h"

// clang-format off
#define TUNINGS(X) /* tag, name */ \
    X(ZERO_FILL, "drop-zero-fill") \
    X(AXES, "swap-axes") \
    X(BOUNDS, "hoist-bounds") \
    X(DIVISION, "invariant-division") \
    X(COARSEN, "coarsen") \
    X(UNROLL, "unroll") \
    X(FUSE, "fuse") \
    X(PARALLEL, "parallel-loops") \
    X(TILE, "tile") \
    X(PACKETS, "packets") \
    X(ROWS, "stage-rows") \
    X(STRUCTS, "stage-structs") \
    X(ATOMICS, "combine-atomics") \
    X(SHARE, "share-work") \
    X(BLOCKS, "shape-blocks") \
    X(RESIDENT, "resident-loops") \
    X(CREWS, "crews") \
    X(NESTS, "reorder-loops") \
    X(TENSOR_CORES, "tensor-cores") \
    X(SCATTERS, "sort-scatters") \
    X(RADIX, "radix-sort") \
    X(LIBRARIES, "libraries") \
    X(REVERSE, "reverse-rounds") /* only when forced: it is for finding races */

typedef enum {
#define X(tag, name) TUNE_##tag,
    TUNINGS(X)
#undef X
    TUNE_COUNT
} TuningKind;
// clang-format on

typedef enum { TUNE_IF_IT_PAYS, TUNE_NEVER, TUNE_WHEREVER_LEGAL } TuningPolicy;

enum { MOST_LANES = 16, MOST_UNROLLING = 16, MOST_CREW_BLOCKS = 128 };

/* The shapes of tiles. The factor of `tile=wide` is one more than its number here. */
typedef enum {
    TILE_LARGE,
    TILE_MEDIUM,
    TILE_WIDE,
    TILE_TALL,
    TILE_SMALL,
    TILE_TINY,
    TILE_KINDS
} TileKind;

typedef struct {
    TuningPolicy policy;
    unsigned factors[2]; /* as in `coarsen=4x2`; zero leaves them to the cost model */
} TuningChoice;

typedef struct {
    TuningChoice of[TUNE_COUNT];
    bool explains;     /* each decision becomes a remark */
    bool only_general; /* no other variant will be launched, so none is compiled */
} Tuning;

const char *tuning_name(TuningKind kind);

/* Applies what follows `-f` in a switch. Returns NULL, or a description of what was expected. */
const char *tuning_apply(Arena *arena, Tuning *tuning, const char *word);
