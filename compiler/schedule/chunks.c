/* A loop that walks rows goes in *chunks* of up to 32 iterations, whose elements pass through a
 * *tile* in shared memory, with a line for each lane. A warp fills and empties it in *rounds* of
 * one element for each lane. Each thread still runs its own iterations, in order.
 *
 *     together   in one round, neighbouring lanes move neighbouring elements of one row, or of a
 *                few short ones. The warp must be whole, and its rows alike and evenly spaced
 *     apart      otherwise: in round r, each lane moves element r of its own row
 *
 * Both are a start and a step from round to round, so one copy of the code does either. Past the
 * end of a row, a lane moves the last element again. The next chunk is loaded while this one runs.
 */
#include "compiler/schedule/chunks.h"

#include "compiler/ir/warps.h"

enum {
    LINE_BYTES = 128,
    ALL_LINE_BYTES = 384, /* of one loop's tiles; those that are read pass through registers */
    READ_LINE_BYTES = 256,
    FEWEST_ROUNDS = 4,
    WIDEST_SPACING = 1 << 25, /* of rows, so that a warp's offsets fit in 32 bits */
};

static size_t cell_size(const Walk *walk) {
    size_t size = accessed_type(walk->anchor)->size;
    return size < 4 ? 4 : size;
}

static int64_t choose_columns(const Walks *walks) {
    size_t all = 0, read = 0, widest = 0, columns = WARP;
    VEC_EACH (walk, walks->list) {
        all += cell_size(walk);
        read += walk->is_read ? cell_size(walk) : 0;
        if (cell_size(walk) > widest) widest = cell_size(walk);
    }
    while (columns * widest > LINE_BYTES || columns * all > ALL_LINE_BYTES ||
           columns * read > READ_LINE_BYTES)
        columns /= 2;
    return (int64_t)columns;
}

/* A line has one cell more than it needs, so that the lanes use different banks. */
static size_t line_bytes(const Walks *walks, const Walk *walk) {
    return (size_t)(choose_columns(walks) + 1) * cell_size(walk);
}

typedef struct {
    IrNode *start; /* the warp's */
    size_t line_bytes;
} Memory;

/* All are values of the kernel, and the numbers int32. */
typedef struct {
    const Walk *walk;
    Memory memory;
    IrNode *row, *spacing; /* the thread's first element; and the bytes to the next lane's */
} Tile;

typedef struct {
    Emitter *e;
    WalkingLoops loops;
    VEC(Memory) memory; /* for the first walk of each loop, the second, and so on */

    /* Of the loop that is being copied. */
    const Walks *walks;
    VEC(Tile) tiles;
    int64_t columns;
    IrNode *count, *is_together, *rounds;
    IrNode *line, *column;      /* of this lane's first round */
    IrNode *line_step;          /* to the next round's line */
    IrNode *width, *own_column; /* of the chunk, and of the iteration */
} Tiler;

static IrNode *number(IrBuilder *b, int64_t value) {
    return ir_integer(b, type_int32, value);
}

static IrNode *if_together(const Tiler *t, IrNode *together, IrNode *apart) {
    return ir_select(&t->e->rw.b, t->is_together, together, apart);
}

static IrNode *cell_at(const Tiler *t, const Tile *tile, IrNode *line, IrNode *column) {
    IrBuilder *b = &t->e->rw.b;
    return ir_element(b, tile->memory.start, 1,
                      IR_LIST(line, number(b, (int64_t)tile->memory.line_bytes), column,
                              number(b, (int64_t)cell_size(tile->walk))));
}

/* Where a lane's rounds start in a chunk, and the last round that it does not repeat. */
typedef struct {
    IrNode *first, *column, *last_round; /* `first` is the chunk's iteration, as an int64 */
} Chunk;

static IrNode *width_from(const Tiler *t, IrNode *first) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *left =
        ir_binary(b, IR_MIN, ir_binary(b, IR_SUB, t->count, first), ir_int64(b, t->columns));
    return ir_assume(b, ir_cast(b, type_int32, left), 1, t->columns);
}

static Chunk chunk_from(const Tiler *t, IrNode *first) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *last = ir_binary(b, IR_SUB, width_from(t, first), number(b, 1));
    return (Chunk){first, ir_binary(b, IR_MIN, t->column, last),
                   if_together(t, number(b, WARP), last)};
}

static IrNode *rounds_done(const Tiler *t, Chunk chunk, int64_t round) {
    return ir_binary(&t->e->rw.b, IR_MIN, chunk.last_round, number(&t->e->rw.b, round));
}

static IrNode *element_in_round(const Tiler *t, const Tile *tile, Chunk chunk, int64_t round) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *along = number(b, (int64_t)tile->walk->along.bytes);
    IrNode *column = ir_binary(b, IR_ADD, chunk.first, ir_cast(b, type_int64, chunk.column));
    IrNode *start = ir_element(b, tile->row, 1, IR_LIST(column, ir_cast(b, type_int64, along)));
    IrNode *lines =
        ir_binary(b, IR_MUL, ir_binary(b, IR_SUB, t->line, emit_lane(b)), tile->spacing);
    IrNode *step = if_together(t, ir_binary(b, IR_MUL, t->line_step, tile->spacing), along);
    IrNode *offset =
        ir_binary(b, IR_ADD, lines, ir_binary(b, IR_MUL, rounds_done(t, chunk, round), step));
    return ir_element(b, start, 1, IR_LIST(offset, number(b, 1)));
}

static IrNode *cell_in_round(const Tiler *t, const Tile *tile, IrNode *column, IrNode *rounds) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *lines = ir_binary(b, IR_MUL, t->line_step, number(b, (int64_t)tile->memory.line_bytes));
    IrNode *step = if_together(t, lines, number(b, (int64_t)cell_size(tile->walk)));
    return ir_element(b, cell_at(t, tile, t->line, column), 1, IR_LIST(rounds, step));
}

/* Short rows need only the first few rounds, so those go in batches that double. */
static int64_t end_of_batch(int64_t round) {
    return round ? 2 * round : FEWEST_ROUNDS;
}

static IrOpenIf begin_batch(const Tiler *t, int64_t round, bool is_needed) {
    IrBuilder *b = &t->e->rw.b;
    return ir_begin_if(b, is_needed || !round ? ir_bool(b, true)
                                              : ir_binary(b, IR_LT, number(b, round), t->rounds));
}

/* By batch, then by tile, then by round. */
static IrNodes fetch(const Tiler *t, IrNode *first, bool is_long) {
    IrBuilder *b = &t->e->rw.b;
    Chunk chunk = chunk_from(t, first);
    IrNodes all = {0};
    for (int64_t from = 0; from < t->columns; from = end_of_batch(from)) {
        IrOpenIf batch = begin_batch(t, from, is_long);
        IrNodes loaded = {0}, none = {0};
        VEC_EACH (tile, t->tiles) {
            const IrNode *anchor = tile->walk->anchor;
            for (int64_t round = from; tile->walk->is_read && round < end_of_batch(from); round++) {
                VEC_PUSH(b->arena, loaded,
                         ir_load(b, accessed_type(anchor), element_in_round(t, tile, chunk, round),
                                 anchor->as.alignment));
                VEC_LAST(loaded)->proved = anchor->proved & PROVED_READ_ONLY;
                VEC_PUSH(b->arena, none, ir_zero(b, accessed_type(anchor)));
            }
        }
        ir_else_with(b, batch, loaded);
        all = ir_concatenate(b->arena, all, ir_end_if_with(b, batch, none));
    }
    return all;
}

static void fill_tiles(const Tiler *t, IrNodes fetched) {
    IrBuilder *b = &t->e->rw.b;
    IrNode **next = fetched.items;
    for (int64_t from = 0; from < t->columns; from = end_of_batch(from)) {
        IrOpenIf batch = begin_batch(t, from, false);
        VEC_EACH (tile, t->tiles)
            for (int64_t round = from; tile->walk->is_read && round < end_of_batch(from); round++)
                ir_store(b, cell_in_round(t, tile, t->column, number(b, round)), *next++,
                         cell_size(tile->walk));
        ir_end_if(b, batch);
    }
}

static void empty_tile(const Tiler *t, const Tile *tile, Chunk chunk) {
    IrBuilder *b = &t->e->rw.b;
    const IrNode *anchor = tile->walk->anchor;
    for (int64_t from = 0; from < t->columns; from = end_of_batch(from)) {
        IrOpenIf batch = begin_batch(t, from, false);
        for (int64_t round = from; round < end_of_batch(from); round++) {
            IrNode *cell = cell_in_round(t, tile, chunk.column, rounds_done(t, chunk, round));
            ir_store(b, element_in_round(t, tile, chunk, round),
                     ir_load(b, accessed_type(anchor), cell, cell_size(tile->walk)),
                     anchor->as.alignment);
        }
        ir_end_if(b, batch);
    }
}

static void meet(const Tiler *t) {
    IrBuilder *b = &t->e->rw.b;
    IrOpenIf is_together = ir_begin_if(b, t->is_together);
    emit_warp_barrier(b);
    ir_end_if(b, is_together);
}

/* A neighbour outside the chunk is in memory: it has been put back, or not yet touched. */
static void visit_tile(const Tiler *t, const IrNode *access, Visit visit) {
    IrRewriter *rw = &t->e->rw;
    IrBuilder *b = &rw->b;
    const Tile *tile = &t->tiles.items[visit.walk];
    bool is_near = visit.offset > -t->columns && visit.offset < t->columns;
    IrNode *column =
        ir_binary(b, IR_ADD, t->own_column, number(b, is_near ? (int64_t)visit.offset : 0));
    IrNode *cell = cell_at(t, tile, emit_lane(b), column);
    if (access->op == IR_STORE) {
        ir_store(b, cell, rewritten(rw, access->args.items[1]), cell_size(tile->walk));
        return;
    }
    IrNode *is_inside = !is_near || !visit.offset ? ir_bool(b, is_near)
                        : visit.offset < 0        ? ir_binary(b, IR_LE, number(b, 0), column)
                                                  : ir_binary(b, IR_LT, column, t->width);
    IrOpenIf inside = ir_begin_if(b, is_inside);
    ir_else_with(b, inside, IR_LIST(ir_load(b, access->type, cell, cell_size(tile->walk))));
    rewrite_copy(rw, access);
    rewrite_set(rw, access, ir_end_if_with(b, inside, IR_LIST(rewritten(rw, access))).items[0]);
}

static IrNodes run_iterations(Tiler *t, IrNode *first, IrNodes carried) {
    IrRewriter *rw = &t->e->rw;
    IrBuilder *b = &rw->b;
    const IrNode *loop = t->walks->loop;
    const Type *type = ir_counter(loop)->type;
    t->width = width_from(t, first);
    IrOpenFor each = ir_begin_for(b, IR_LIST(number(b, 0), t->width, number(b, 1)), carried);
    t->own_column = each.counter;
    IrNode *done = ir_binary(b, IR_ADD, ir_cast(b, type, first), ir_cast(b, type, each.counter));
    rewrite_set(rw, ir_counter(loop),
                ir_binary(b, IR_ADD, rewritten(rw, loop->args.items[0]),
                          ir_binary(b, IR_MUL, done, loop->args.items[2])));
    return ir_end_for(b, each, rewrite_iteration(rw, loop, loop->blocks[0], each.carried));
}

static IrNodes fetch_next(const Tiler *t, IrNode *first, IrNodes fetched) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *next = ir_binary(b, IR_ADD, first, ir_int64(b, t->columns));
    IrOpenIf has_next = ir_begin_if(b, ir_binary(b, IR_LT, next, t->count));
    ir_else_with(b, has_next, fetch(t, next, true));
    return ir_end_if_with(b, has_next, fetched);
}

static IrNodes run_chunks(Tiler *t, IrNodes initial) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *zero = ir_int64(b, 0);
    IrOpenFor chunk = ir_begin_for(b, IR_LIST(zero, t->count, ir_int64(b, t->columns)),
                                   ir_concatenate(b->arena, initial, fetch(t, zero, false)));
    chunk.node->proved = HINT_ROLLED;
    IrNodes fetched = ir_slice(chunk.carried, initial.count);
    fill_tiles(t, fetched);
    meet(t);
    fetched = fetch_next(t, chunk.counter, fetched);
    IrNodes carried =
        run_iterations(t, chunk.counter, (IrNodes){chunk.carried.items, initial.count, 0});
    meet(t);
    VEC_EACH (tile, t->tiles) {
        if (!tile->walk->is_written) continue;
        empty_tile(t, tile, chunk_from(t, chunk.counter));
        meet(t);
    }
    IrNodes results = ir_end_for(b, chunk, ir_concatenate(b->arena, carried, fetched));
    return (IrNodes){results.items, initial.count, 0};
}

/* Appends the spacing of the lanes' rows, and returns whether this lane's keeps to it. */
static IrNode *measure_spacing(IrBuilder *b, const Tile *tile, IrNodes *spacings) {
    IrNode *own = ir_bitcast(b, type_int64, tile->row), *first = emit_shuffle(b, own, number(b, 0));
    IrNode *offset = ir_binary(b, IR_SUB, own, first);
    IrNode *spacing = emit_shuffle(b, ir_cast(b, type_int32, offset), number(b, 1));
    spacing = ir_binary(b, IR_MIN, ir_binary(b, IR_MAX, spacing, number(b, -WIDEST_SPACING)),
                        number(b, WIDEST_SPACING));
    VEC_PUSH(b->arena, *spacings, spacing);
    return ir_binary(b, IR_EQ, offset,
                     ir_cast(b, type_int64, ir_binary(b, IR_MUL, emit_lane(b), spacing)));
}

static void decide_how_to_move(Tiler *t) {
    IrBuilder *b = &t->e->rw.b;
    IrNodes measured = {0}, none = {0};
    IrOpenIf is_whole = ir_begin_if(b, emit_is_whole_warp(b));
    IrNode *const *bounds = t->walks->loop->args.items;
    IrNode *is_even = is_known_in_plan(bounds[0]) && is_known_in_plan(bounds[1])
                          ? ir_bool(b, true)
                          : emit_is_same_in_all_lanes(b, t->count);
    VEC_EACH (tile, t->tiles) {
        is_even = ir_binary(b, IR_AND, is_even, measure_spacing(b, tile, &measured));
        VEC_PUSH(b->arena, none, number(b, 0));
    }
    VEC_PUSH(b->arena, measured, emit_holds_in_all_lanes(b, is_even));
    VEC_PUSH(b->arena, none, ir_bool(b, false));
    ir_else_with(b, is_whole, measured);
    measured = ir_end_if_with(b, is_whole, none);
    t->is_together = VEC_LAST(measured);
    for (size_t i = 0; i < t->tiles.count; i++) t->tiles.items[i].spacing = measured.items[i];
}

/* As many lanes take one row as there are rounds: a power of two that covers a chunk. */
static void place_lane(Tiler *t) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *bits = ir_integer(b, type_uint32, __builtin_ctz(FEWEST_ROUNDS)), *lane = emit_lane(b);
    for (int64_t rounds = FEWEST_ROUNDS; rounds < t->columns; rounds *= 2)
        bits =
            ir_binary(b, IR_ADD, bits,
                      ir_cast(b, type_uint32, ir_binary(b, IR_LT, ir_int64(b, rounds), t->count)));
    t->rounds = ir_binary(b, IR_SHL, number(b, 1), bits);
    t->line = if_together(t, ir_binary(b, IR_SHR, lane, bits), lane);
    t->column = if_together(
        t, ir_binary(b, IR_AND, lane, ir_binary(b, IR_SUB, t->rounds, number(b, 1))), number(b, 0));
    t->line_step = ir_binary(b, IR_SHR, number(b, WARP), bits);
}

static void tile_loop(Tiler *t, const Walks *walks) {
    IrRewriter *rw = &t->e->rw;
    IrBuilder *b = &rw->b;
    const IrNode *loop = walks->loop;
    IrNodes args = rewritten_list(rw, loop->args), initial = ir_slice(args, 3);
    t->walks = walks;
    t->columns = choose_columns(walks);
    t->count = ir_count_iterations(b, args.items);
    t->tiles.count = 0;
    IrOpenIf runs = ir_begin_if(b, ir_has_iterations(b, args.items));
    rewrite_set(rw, ir_counter(loop), args.items[0]);
    VEC_EACH (walk, walks->list)
        VEC_PUSH(b->arena, t->tiles,
                 (Tile){walk, t->memory.items[t->tiles.count], rewrite_address(rw, walk->address),
                        NULL});
    decide_how_to_move(t);
    place_lane(t);
    meet(t);
    ir_else_with(b, runs, run_chunks(t, initial));
    rewrite_set_list(rw, loop->results, ir_end_if_with(b, runs, initial));
    t->walks = NULL;
}

static bool replace_node(void *context, const IrNode *node) {
    Tiler *t = context;
    const Visit *visit = t->walks ? map_get(&t->walks->visits, node) : NULL;
    if (visit) visit_tile(t, node, *visit);
    VEC_EACH (walks, t->loops) {
        if (walks->loop != node) continue;
        tile_loop(t, walks);
        return true;
    }
    return visit != NULL;
}

/* For the walks at this place in their loops' lists; 0 if there are none. */
static size_t longest_line(WalkingLoops loops, size_t at) {
    size_t bytes = 0, alignment = 1;
    VEC_EACH (walks, loops) {
        const Walk *walk = at < walks->list.count ? &walks->list.items[at] : NULL;
        if (walk && line_bytes(walks, walk) > bytes) bytes = line_bytes(walks, walk);
        if (walk && cell_size(walk) > alignment) alignment = cell_size(walk);
    }
    return align_up(bytes, alignment);
}

/* Loops take turns with the tiles. Lanes that are apart may be in different ones, so a lane's line
 * must start at the same place in all. */
static void allocate_tiles(Tiler *t, size_t threads) {
    IrBuilder *b = &t->e->rw.b;
    IrNode *warp =
        ir_binary(b, IR_FLOORDIV, emit_position(t->e, POSITION_THREAD, 0), ir_int64(b, WARP));
    for (size_t at = 0, bytes; (bytes = longest_line(t->loops, at)); at++) {
        IrNode *all = emit_shared_memory(t->e, threads * bytes);
        VEC_PUSH(b->arena, t->memory,
                 (Memory){ir_element(b, all, WARP * bytes, IR_LIST(warp, ir_int64(b, 1))), bytes});
    }
}

void emit_iteration_in_chunks(Emitter *e, WalkingLoops loops, size_t threads) {
    Tiler t = {e, .loops = loops};
    allocate_tiles(&t, threads);
    emit_iteration(e, replace_node, &t);
}
