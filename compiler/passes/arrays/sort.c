/* Each pass orders the pairs by one digit, from the lowest up. It cuts them into tiles, and then
 *
 *     counts each digit in each tile          a reduce
 *     adds up those counts, digit by digit    a scan, which gives where each tile's run starts
 *     moves each pair to its place in a run   a scan in each tile
 *
 * A *tally* has a 16-bit count for each digit, packed into a few words, so one sum counts them all.
 */
#include "compiler/passes/arrays/sort.h"

#include "compiler/passes/arrays/reductions.h"

enum {
    DIGITS = 1 << DIGIT_BITS,
    TILE = 1024,
    COUNT_BITS = 16,
    COUNTS_IN_WORD = 4,
    TALLY_WORDS = DIGITS / COUNTS_IN_WORD,
};

IrNode *allocate_list(IrBuilder *b, const Type *type, IrNode *count) {
    return ir_allocate(b, type, IR_LIST(count)).items[0];
}

static IrNode *item_address(IrBuilder *b, const Type *type, IrNode *list, IrNode *index) {
    return ir_element(b, list, type->size, IR_LIST(ir_cast(b, type_int64, index), ir_int64(b, 1)));
}

IrNode *load_from_list(IrBuilder *b, const Type *type, IrNode *list, IrNode *index) {
    return ir_load(b, type, item_address(b, type, list, index), type->size);
}

void store_in_list(IrBuilder *b, IrNode *list, IrNode *index, IrNode *value) {
    ir_store(b, item_address(b, value->type, list, index), value, value->type->size);
}

Pairs allocate_pairs(IrBuilder *b, const Type *key_type, IrNode *count) {
    IrNode *tile = ir_int64(b, TILE),
           *room = ir_binary(b, IR_MUL, ir_divide_up(b, count, tile), tile);
    IrNode *keys = allocate_list(b, key_type, room);
    return (Pairs){key_type, keys, allocate_list(b, type_uint32, room), count};
}

static IrOpenParallel begin_sum(IrBuilder *b, ParallelKind kind, IrNode *count, const Type *type,
                                size_t words) {
    Reduction sums[TALLY_WORDS];
    IrNodes zeros = {0};
    for (size_t i = 0; i < words; i++) {
        sums[i] = (Reduction){.op = IR_ADD};
        VEC_PUSH(b->arena, zeros, ir_zero(b, type));
    }
    IrParallel how = {kind, false, make_combiner(b->arena, sums, zeros, b->span)};
    return ir_begin_parallel(b, how, IR_LIST(count), zeros);
}

IrNode *sum_earlier_items(IrBuilder *b, const Type *type, IrNode *list, IrNode *count) {
    IrNode *sums = allocate_list(b, type, count);
    IrOpenParallel scan = begin_sum(b, PARALLEL_SCAN, count, type, 1);
    IrNode *own = load_from_list(b, type, list, scan.indices.items[0]);
    IrNode *so_far = ir_prefix(b, IR_LIST(own)).items[0];
    store_in_list(b, sums, scan.indices.items[0], ir_binary(b, IR_SUB, so_far, own));
    ir_end_parallel(b, scan, (IrNodes){0});
    return sums;
}

typedef struct {
    IrBuilder *b;
    Pairs from, to;
    IrNode *shift, *tiles;
} Pass;

static IrNode *load_from_tile(IrBuilder *b, const Type *type, IrNode *list, IrNode *tile,
                              IrNode *place) {
    IrNodes terms = IR_LIST(tile, ir_int64(b, TILE), place, ir_int64(b, 1));
    return ir_load(b, type, ir_element(b, list, type->size, terms), type->size);
}

/* One place of a tile. Past the end it holds anything, and counts for no digit. */
typedef struct {
    IrNode *exists, *key, *digit;
} Entry;

static Entry read_entry(const Pass *p, IrNode *tile, IrNode *place) {
    IrBuilder *b = p->b;
    IrNode *index = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, tile, ir_int64(b, TILE)), place);
    Entry e = {.exists = ir_binary(b, IR_LT, index, p->from.count),
               .key = load_from_tile(b, p->from.key_type, p->from.keys, tile, place)};
    IrNode *high = ir_cast(b, type_uint32, ir_binary(b, IR_SHR, e.key, p->shift));
    e.digit = ir_binary(b, IR_AND, high, ir_integer(b, type_uint32, DIGITS - 1));
    return e;
}

static IrNode *is_in_word(IrBuilder *b, IrNode *digit, size_t word) {
    IrNode *own = ir_binary(b, IR_FLOORDIV, digit, ir_integer(b, type_uint32, COUNTS_IN_WORD));
    return ir_binary(b, IR_EQ, own, ir_integer(b, type_uint32, word));
}

static IrNode *shift_in_word(IrBuilder *b, IrNode *digit) {
    IrNode *place = ir_binary(b, IR_MOD, digit, ir_integer(b, type_uint32, COUNTS_IN_WORD));
    return ir_binary(b, IR_MUL, place, ir_integer(b, type_uint32, COUNT_BITS));
}

static IrNodes tally_of(IrBuilder *b, Entry e) {
    IrNode *one = ir_cast(b, type_uint64, e.exists);
    IrNode *bit = ir_binary(b, IR_SHL, one, shift_in_word(b, e.digit));
    IrNodes tally = {0};
    for (size_t word = 0; word < TALLY_WORDS; word++)
        VEC_PUSH(b->arena, tally,
                 ir_select(b, is_in_word(b, e.digit, word), bit, ir_zero(b, type_uint64)));
    return tally;
}

static IrNode *count_in(IrBuilder *b, IrNodes tally, IrNode *digit) {
    IrNode *word = tally.items[0];
    for (size_t other = 1; other < TALLY_WORDS; other++)
        word = ir_select(b, is_in_word(b, digit, other), tally.items[other], word);
    IrNode *count = ir_cast(b, type_uint16, ir_binary(b, IR_SHR, word, shift_in_word(b, digit)));
    return ir_cast(b, type_uint32, count);
}

/* The runs lie in order of digit, and then of tile. */
static IrNode *run_of(const Pass *p, IrNode *digit, IrNode *tile) {
    IrNode *earlier = ir_binary(p->b, IR_MUL, ir_cast(p->b, type_int64, digit), p->tiles);
    return ir_binary(p->b, IR_ADD, earlier, tile);
}

static IrNode *find_run_starts(const Pass *p) {
    IrBuilder *b = p->b;
    IrNode *runs = ir_binary(b, IR_MUL, p->tiles, ir_int64(b, DIGITS));
    IrNode *lengths = allocate_list(b, type_uint32, runs);
    IrOpenParallel map = ir_begin_map(b, IR_LIST(p->tiles));
    IrNode *tile = map.indices.items[0];
    IrOpenParallel sum = begin_sum(b, PARALLEL_REDUCE, ir_int64(b, TILE), type_uint64, TALLY_WORDS);
    IrNodes tally = ir_end_parallel(b, sum, tally_of(b, read_entry(p, tile, sum.indices.items[0])));
    for (unsigned i = 0; i < DIGITS; i++) {
        IrNode *digit = ir_integer(b, type_uint32, i);
        store_in_list(b, lengths, run_of(p, digit, tile), count_in(b, tally, digit));
    }
    ir_end_map(b, map);
    return sum_earlier_items(b, type_uint32, lengths, runs);
}

static void move_pairs(const Pass *p, IrNode *run_starts) {
    IrBuilder *b = p->b;
    IrOpenParallel map = ir_begin_map(b, IR_LIST(p->tiles));
    IrNode *tile = map.indices.items[0];
    IrOpenParallel scan = begin_sum(b, PARALLEL_SCAN, ir_int64(b, TILE), type_uint64, TALLY_WORDS);
    Entry e = read_entry(p, tile, scan.indices.items[0]);
    IrNode *item = load_from_tile(b, type_uint32, p->from.items, tile, scan.indices.items[0]);
    IrNode *start = load_from_list(b, type_uint32, run_starts, run_of(p, e.digit, tile));
    IrNode *end = ir_binary(b, IR_ADD, start, count_in(b, ir_prefix(b, tally_of(b, e)), e.digit));
    IrNode *place = ir_binary(b, IR_SUB, end, ir_integer(b, type_uint32, 1));
    IrOpenIf exists = ir_begin_if(b, e.exists);
    store_in_list(b, p->to.keys, place, e.key);
    store_in_list(b, p->to.items, place, item);
    ir_end_if(b, exists);
    ir_end_parallel(b, scan, (IrNodes){0});
    ir_end_map(b, map);
}

static Pairs in_arrays(Pairs model, IrNode *const *arrays) {
    return (Pairs){model.key_type, arrays[0], arrays[1], model.count};
}

Pairs sort_pairs(IrBuilder *b, Pairs pairs, IrNode *digits) {
    Pairs spare = allocate_pairs(b, pairs.key_type, pairs.count);
    IrNode *tiles = ir_divide_up(b, pairs.count, ir_int64(b, TILE));
    IrOpenFor digit = ir_begin_for(b, IR_LIST(ir_int64(b, 0), digits, ir_int64(b, 1)),
                                   IR_LIST(pairs.keys, pairs.items, spare.keys, spare.items));
    digit.node->proved = HINT_LAUNCHED;
    IrNode *shift = ir_binary(b, IR_MUL, digit.counter, ir_int64(b, DIGIT_BITS));
    Pass p = {b, in_arrays(pairs, digit.carried.items), in_arrays(pairs, digit.carried.items + 2),
              ir_cast(b, type_uint32, shift), tiles};
    move_pairs(&p, find_run_starts(&p));
    IrNodes arrays =
        ir_end_for(b, digit, IR_LIST(p.to.keys, p.to.items, p.from.keys, p.from.items));
    return in_arrays(pairs, arrays.items);
}

/* A binary search, which sets the bits of the answer from the highest down. */
static IrNode *count_lesser_keys(IrBuilder *b, Pairs sorted, IrNode *key) {
    enum { HIGHEST_BIT = 30 };
    IrNode *zero = ir_int64(b, 0), *one = ir_int64(b, 1), *back = ir_int64(b, -1);
    IrOpenFor bit = ir_begin_for(b, IR_LIST(ir_int64(b, HIGHEST_BIT), back, back), IR_LIST(zero));
    bit.node->proved = HINT_ROLLED;
    IrNode *more = ir_binary(b, IR_ADD, bit.carried.items[0],
                             ir_binary(b, IR_SHL, one, ir_cast(b, type_uint32, bit.counter)));
    IrOpenIf fits = ir_begin_if(b, ir_binary(b, IR_LE, more, sorted.count));
    IrNode *last = load_from_list(b, sorted.key_type, sorted.keys, ir_binary(b, IR_SUB, more, one));
    IrNode *is_less = ir_binary(b, IR_LT, last, ir_cast(b, sorted.key_type, key));
    ir_else_with(b, fits, IR_LIST(ir_select(b, is_less, more, bit.carried.items[0])));
    return ir_end_for(b, bit, ir_end_if_with(b, fits, bit.carried)).items[0];
}

IrNode *find_key_starts(IrBuilder *b, Pairs sorted, IrNode *last) {
    IrNode *keys = ir_binary(b, IR_ADD, last, ir_int64(b, 1));
    IrNode *starts = allocate_list(b, type_uint32, keys);
    IrOpenParallel map = ir_begin_map(b, IR_LIST(keys));
    IrNode *key = map.indices.items[0];
    store_in_list(b, starts, key, ir_cast(b, type_uint32, count_lesser_keys(b, sorted, key)));
    ir_end_map(b, map);
    return starts;
}
