/* compiler/schedule/tiles/tiling.h: tiling of `for i, for j: for k`, where the loop over k uses
 * values that depend on i or on j but not on both. Matrix products and pairwise distances are the
 * usual cases. Private to this folder.
 *
 * A block takes a *tile* of outputs. It computes those values once into shared memory, a *slab* of
 * a few terms at a time, while its threads work on the slab before. They keep the sums in
 * registers, and take the terms in order. Where a reduce has too few tiles to fill a GPU, its terms
 * are cut into parts, and a second launch joins them. *Way* 0 is i, and way 1 is j. */
#pragma once

#include "compiler/schedule/emitter.h"

enum { ON_I = 1, ON_J = 2, ON_K = 4, ON_SUM = 8 };

enum { MOST_STAGED = 2 };                           /* each way */
enum { SHARED_BYTES_WITH_TENSOR_CORES = 99 << 10 }; /* that a block can have on all such GPUs */

/* A load that moves evenly from term to term, and so can be started a slab ahead. */
typedef struct {
    const IrNode *load;
    Step along_terms, along_packet;
} Stream;

/* What depends on k and on one axis. */
typedef struct {
    const IrNode *axis;
    IrNodes staged;
    VEC(Stream) streams; /* that those are computed from */
    bool along_terms;    /* its elements are adjacent along k, and not along the axis */
} Side;

typedef struct {
    const Work *work;
    const IrNode *guard;         /* NULL, or the condition under which a point does anything */
    IrNodes outer;               /* what comes before that is tested */
    IrNodes before, body, after; /* the loop's body is without its jump */
    const IrNode *loop;          /* a `for`, or a reduce */
    const IrNode *term;
    IrNodes batches; /* the map's other indices */
    Side sides[2];
    bool uses_axes;            /* a term needs values from before the loop that depend on i or j */
    unsigned cost;             /* of one term of one output */
    size_t widest;             /* of the staged values */
    size_t sum_bytes;          /* of all that the loop carries */
    const Type *element;       /* of the operands, if tensor cores multiply them; else NULL */
    const Type *model_element; /* the same on the cost model's GPU, whatever the target */
} Tiling;

/* accumulators.c: the same stage, but that its loop carries what it updated in memory; or `work`.
 */
const Work *with_sums_in_registers(const Work *work);

/* tiling.c: false if the stage has no such nest. */
bool find_tiling(const Work *work, Tiling *t);
unsigned varies(const Tiling *t, const IrNode *value);
IrNodes initial_values(const IrNode *loop);

typedef struct {
    int sides[2]; /* of a block's tile */
    int own[2];   /* of a thread's share, or with tensor cores of a warp's */
    int depth;    /* of a slab */
    int slabs;    /* in shared memory at once */
    int resident; /* blocks that should fit on a multiprocessor */
} TileShape;

/* shapes.c: the shapes, and the cost model that chooses among them. */
bool may_use_tile(const Tiling *t, TileKind kind);
TileShape tile_shape(const Tiling *t, TileKind kind);
int tile_threads(const Tiling *t, TileShape shape);

/* How a slab holds one staged value. All are in bytes. */
typedef struct {
    int64_t start, side_step, term_step;
} Panel;

typedef struct {
    Panel panels[2][MOST_STAGED];
    int64_t bytes;
} SlabLayout;

SlabLayout lay_out_slab(const Tiling *t, TileShape shape);

/* Values of the plan. They follow from the extents alone, and so does the order of each sum. */
typedef struct {
    IrNode *kind;         /* the best TileKind */
    IrNode *pays;         /* it is better than no tiles */
    IrNode *parts, *span; /* the last part has the terms that are left */
} TileChoice;

TileChoice choose_tiles(Emitter *e, const Tiling *t);

/* One thread of a kernel that is being built. */
typedef struct {
    Emitter *e;
    const Tiling *t;
    TileShape shape;
    SlabLayout layout;
    const struct Multiplier *multiplier;
    int threads;
    IrNode *thread, *memory;
    IrNode *extents[2], *corner[2]; /* of the map, and of the block's tile in it */
    IrNode *first[2], *last[2];     /* within the tile: its rows and columns that have a point */
} Tiler;

/* How the threads of a block work through a slab, in *steps* of one or a few terms. */
typedef struct Multiplier {
    int (*step_depth)(const Tiling *t);
    int (*count_outputs)(TileShape shape); /* of a thread */

    /* Within the tile. An output's place is the sum of these two. */
    IrNode *(*own_corner)(const Tiler *w, size_t way);
    int (*output_offset)(const Tiler *w, size_t way, int output);

    /* What a step needs of the slab at that address, from its term `depth` on. */
    IrNodes (*load)(const Tiler *w, IrNode *slab, IrNode *depth);
    IrNodes (*multiply)(const Tiler *w, IrNode *term, IrNodes loaded, IrNodes sums);
} Multiplier;

extern const Multiplier plain_multiplier, tensor_multiplier;

static inline const Multiplier *multiplier_of(const Tiling *t) {
    return t->element ? &tensor_multiplier : &plain_multiplier;
}

/* points.c: copies of the stage's code for one point of a tile. */
void set_axis(const Tiler *w, size_t way, IrNode *in_tile); /* to the nearest that has a point */
void set_term(const Tiler *w, IrNode *term);
void enter_output(const Tiler *w, int output);   /* sets both axes */
IrNode *test_guard(Emitter *e, const Tiling *t); /* once the indices are set */
IrNodes sums_of(const Tiling *t, IrNodes all, int output);
IrNodes zeros_like(IrBuilder *b, IrNodes values);

/* Of a staged value in the slab at that address. */
IrNode *slab_cell(const Tiler *w, Panel panel, IrNode *slab, IrNode *in_tile, IrNode *depth);

/* Sets `first` and `last`. A block with no points returns. */
void find_tile_points(Tiler *w);

/* slabs.c: the sums of all the thread's outputs, after the terms from `start` to before `stop`. */
IrNodes take_slabs(const Tiler *w, IrNode *start, IrNode *stop, IrNodes sums);

/* outputs.c: finishes each point. With several parts it leaves that to a launch of join_tile_parts,
 * and fills `partials`, which is the plan's memory for the sums of each part of each point. */
void finish_outputs(const Tiler *w, IrNodes sums, IrNode *parts, IrNode *partials, IrNode *batch);
int64_t bytes_for_outputs(const Tiling *t, TileShape shape); /* the least shared memory for that */
IrNode *bytes_for_partials(Emitter *e, const Tiling *t, IrNode *parts);
void join_tile_parts(const Tiling *t, Launcher *launcher, IrNode *parts, IrNode *partials);

static inline IrNode *plus(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_ADD, x, ir_int64(b, y));
}

static inline IrNode *times(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_MUL, x, ir_int64(b, y));
}

static inline IrNode *over(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_FLOORDIV, x, ir_int64(b, y));
}

static inline IrNode *modulo(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_MOD, x, ir_int64(b, y));
}

static inline int least_of(int x, int y) {
    return x < y ? x : y;
}

static inline int most_of(int x, int y) {
    return x > y ? x : y;
}
