#include "compiler/analysis/ranges.h"

#include "compiler/analysis/control.h"

enum { EXACT_GROWTHS = 2 }; /* how often a loop's value may grow before it is widened */

typedef struct {
    uint32_t id;
    Range before;
} Refinement;

typedef struct {
    Arena *arena;
    const IrFunc *fn;
    Ranges result;
    Range *now; /* by id, with what the current branch adds */
    VEC(Refinement) trail;
    unsigned char *growths; /* by id; 0 while a parameter or result has had no value */
    bool *grew;             /* by the id of a loop */
} Analysis;

static Wide lesser(Wide a, Wide b) {
    return a < b ? a : b;
}

static Wide greater(Wide a, Wide b) {
    return a > b ? a : b;
}

Range range_hull(Range a, Range b) {
    return (Range){lesser(a.low, b.low), greater(a.high, b.high)};
}

/* Ranges that do not meet belong to code that never runs, where either will do. */
static Range overlap(Range a, Range b) {
    Range both = {greater(a.low, b.low), lesser(a.high, b.high)};
    return both.low <= both.high ? both : a;
}

Range range_of_type(const Type *type) {
    return is_integral(type) ? (Range){integer_min(type), integer_max(type)} : (Range){0, 0};
}

bool range_within(Range inner, Range outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

/* Far outside every type, a product need not be exact. */
static Wide product(Wide a, Wide b) {
    Wide result, huge = (Wide)1 << 100;
    if (__builtin_mul_overflow(a, b, &result)) return (a < 0) == (b < 0) ? huge : -huge;
    return greater(lesser(result, huge), -huge);
}

static Range corners(Wide (*op)(Wide, Wide), Range x, Range y) {
    Wide a = op(x.low, y.low), b = op(x.low, y.high), c = op(x.high, y.low), d = op(x.high, y.high);
    return (Range){lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))};
}

Range range_arithmetic(IrOp op, Range x, Range y) {
    if (op == IR_ADD) return (Range){x.low + y.low, x.high + y.high};
    if (op == IR_SUB) return (Range){x.low - y.high, x.high - y.low};
    return op == IR_NEG ? (Range){-x.high, -x.low} : corners(product, x, y);
}

static Wide shifted_left(Wide x, Wide count) {
    return product(x, (Wide)1 << lesser(count, 64));
}

static Wide shifted_right(Wide x, Wide count) {
    return x >> lesser(count, 64);
}

static Range quotient_range(Range x, Range y) {
    if (y.low > 0 || y.high < 0) return corners(floor_divide, x, y);
    Range result =
        range_hull(x, (Range){0, 0}); /* dividing by 0 gives 0, and by 1 is the extreme */
    return y.low < 0 ? range_hull(result, range_arithmetic(IR_NEG, x, x)) : result;
}

static Range remainder_range(Range x, Range y) {
    Range result = {lesser(y.low + 1, 0), greater(y.high - 1, 0)};
    if (x.low >= 0) result.high = lesser(result.high, x.high);
    return result;
}

static Range bitwise_range(IrOp op, Range x, Range y, Range all) {
    if (op == IR_AND && (x.low >= 0 || y.low >= 0))
        return (Range){0, x.low < 0 ? y.high : y.low < 0 ? x.high : lesser(x.high, y.high)};
    Range both = range_hull(x, y);
    Wide power = 1;
    while (power <= both.high || -power > both.low) power *= 2;
    return overlap((Range){both.low < 0 ? -power : 0, power - 1}, all);
}

static Range comparison_range(IrOp op, Range x, Range y) {
    bool apart = x.high < y.low || y.high < x.low, equal = x.low == y.high && x.high == y.low;
    if (op == IR_EQ) return (Range){equal, !apart};
    if (op == IR_NE) return (Range){apart, !equal};
    return op == IR_LT ? (Range){x.high < y.low, x.low < y.high}
                       : (Range){x.high <= y.low, x.low <= y.high};
}

static Range wrap_range(Range index, Range extent) {
    if (index.low >= 0) return index;
    Range wrapped = range_arithmetic(IR_ADD, (Range){index.low, lesser(index.high, -1)}, extent);
    return index.high < 0 ? wrapped : range_hull(wrapped, (Range){0, index.high});
}

static Range position_range(const IrNode *node) {
    static const Wide block_sizes[] = {1024, 1024, 64}, grid_sizes[] = {INT32_MAX, 65535, 65535};
    unsigned axis = node->as.position.axis;
    switch (node->as.position.kind) {
    case POSITION_THREAD: return (Range){0, block_sizes[axis] - 1};
    case POSITION_BLOCK: return (Range){0, grid_sizes[axis] - 1};
    case POSITION_BLOCK_SIZE: return (Range){1, block_sizes[axis]};
    case POSITION_GRID_SIZE: return (Range){1, grid_sizes[axis]};
    case POSITION_ELEMENT:
    case POSITION_LANE: return (Range){0, 31};
    case POSITION_SHARED_BYTES: return (Range){0, 1 << 24};
    }
    UNREACHABLE();
}

static bool is_position_x(const IrNode *node, PositionKind kind) {
    if (node->op == IR_CAST && node->type->size >= 4) node = node->args.items[0];
    return node->op == IR_POSITION && node->as.position.kind == kind && node->as.position.axis == 0;
}

/* Whether this is blocks times threads along x, which the function may assume a limit for. */
static bool counts_threads(const IrNode *node) {
    for (size_t side = 0; side < 2; side++) {
        const IrNode *blocks = node->args.items[side];
        if (is_position_x(node->args.items[1 - side], POSITION_BLOCK_SIZE) &&
            (is_position_x(blocks, POSITION_BLOCK) || is_position_x(blocks, POSITION_GRID_SIZE)))
            return true;
    }
    return false;
}

/* May exceed the type, when the operation can wrap. */
static Range exact_range(const Analysis *a, const IrNode *node, const Range *operands) {
    Range all = range_of_type(node->type);
    if (node->op == IR_POSITION) return position_range(node);
    if (!node->args.count || !is_integral(VEC_LAST(node->args)->type)) return all;
    Range x = operands[0], y = operands[node->args.count - 1];
    switch (node->op) {
    case IR_MUL:
        if (a->fn->max_threads_x && counts_threads(node))
            return overlap(range_arithmetic(IR_MUL, x, y), (Range){0, a->fn->max_threads_x});
        return range_arithmetic(IR_MUL, x, y);
    case IR_ADD:
    case IR_SUB:
    case IR_NEG: return range_arithmetic(node->op, x, y);
    case IR_FLOORDIV: return quotient_range(x, y);
    case IR_MOD: return remainder_range(x, y);
    case IR_ABS: return (Range){greater(greater(x.low, -x.high), 0), greater(x.high, -x.low)};
    case IR_MIN: return corners(lesser, x, y);
    case IR_MAX: return corners(greater, x, y);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise_range(node->op, x, y, all);
    case IR_NOT: return (Range){all.low + all.high - x.high, all.low + all.high - x.low};
    case IR_SHL: return corners(shifted_left, x, y);
    case IR_SHR: return corners(shifted_right, x, y);
    case IR_EQ:
    case IR_NE:
    case IR_LT:
    case IR_LE: return comparison_range(node->op, x, y);
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS:
    case IR_MUL_OVERFLOWS:
        return (Range){0, !range_within(range_arithmetic(ir_overflowing_op(node->op), x, y),
                                        range_of_type(type_int64))};
    case IR_SELECT: return range_hull(operands[1], y);
    case IR_CAST: return x;
    case IR_WRAP: return wrap_range(x, y);
    case IR_ASSUME: return overlap(x, (Range){operands[1].low, y.high});
    default: return all;
    }
}

static Range range_now(const Analysis *a, const IrNode *value) {
    if (!ir_is_constant(value)) return a->now[value->id];
    return is_integral(value->type) ? (Range){value->as.integer, value->as.integer} : (Range){0, 0};
}

static void define(Analysis *a, const IrNode *value, Range range) {
    Range all = range_of_type(value->type);
    a->result.values[value->id] = a->now[value->id] = range_within(range, all) ? range : all;
}

static void refine(Analysis *a, const IrNode *value, Range range) {
    if (ir_is_constant(value)) return;
    VEC_PUSH(a->arena, a->trail, (Refinement){value->id, a->now[value->id]});
    a->now[value->id] = overlap(a->now[value->id], range);
    const IrNode *source = value->op == IR_CAST ? value->args.items[0] : NULL;
    if (source && is_integral(source->type) &&
        range_within(range_now(a, source), range_of_type(value->type)))
        refine(a, source, range);
}

static void undo_to(Analysis *a, size_t length) {
    while (a->trail.count > length) {
        Refinement last = VEC_POP(a->trail);
        a->now[last.id] = last.before;
    }
}

/* x + gap <= y */
static void refine_order(Analysis *a, const IrNode *x, const IrNode *y, int gap) {
    Range low = range_now(a, x), high = range_now(a, y);
    refine(a, x, (Range){low.low, high.high - gap});
    refine(a, y, (Range){low.low + gap, high.high});
}

static void refine_unequal(Analysis *a, const IrNode *x, Range other) {
    Range range = range_now(a, x);
    if (other.low == other.high)
        refine(
            a, x,
            (Range){range.low + (range.low == other.low), range.high - (range.high == other.low)});
}

static void assume(Analysis *a, const IrNode *condition, bool holds, unsigned depth) {
    enum { DEEPEST_CONDITION = 16 };
    if (depth++ == DEEPEST_CONDITION) return;
    if (is_bool(condition->type)) refine(a, condition, (Range){holds, holds});
    Implied implied;
    if (find_implied(condition, holds, &implied)) {
        assume(a, implied.test, implied.test_holds, depth);
        assume(a, implied.value, holds, depth);
    }
    if (!condition->args.count || !is_integral(condition->args.items[0]->type)) return;
    const IrNode *x = condition->args.items[0], *y = VEC_LAST(condition->args);
    IrOp op = condition->op;
    if (op == IR_NOT) {
        assume(a, x, !holds, depth);
    } else if (op == (holds ? IR_AND : IR_OR)) {
        assume(a, x, holds, depth);
        assume(a, y, holds, depth);
    } else if (op == IR_LT || op == IR_LE) {
        refine_order(a, holds ? x : y, holds ? y : x, (op == IR_LT) == holds);
    } else if (op == (holds ? IR_EQ : IR_NE)) {
        refine_order(a, x, y, 0);
        refine_order(a, y, x, 0);
    } else if (op == IR_EQ || op == IR_NE || (op == IR_CAST && holds)) {
        refine_unequal(a, x, op == IR_CAST ? (Range){0, 0} : range_now(a, y));
    }
}

/* Jumps ahead to a bound that matters, so that a loop is analysed only a few times. */
static Range widened(Range old, Range grown, Range all) {
    static const Wide lows[] = {0, -1, -(1 << 30), INT32_MIN}, highs[] = {(1 << 30) - 1, INT32_MAX};
    Range result = {grown.low < old.low ? all.low : old.low,
                    grown.high > old.high ? all.high : old.high};
    for (size_t i = 0; i < COUNT_OF(lows); i++)
        if (lows[i] <= grown.low) result.low = greater(result.low, lows[i]);
    for (size_t i = 0; i < COUNT_OF(highs); i++)
        if (highs[i] >= grown.high) result.high = lesser(result.high, highs[i]);
    return result;
}

/* A place only ever grows, also between visits, so a loop inside a loop settles at once. */
static void flow_into(Analysis *a, const IrNode *target, const Range *incoming) {
    IrNodes places = ir_jump_destinations(target);
    for (size_t i = 0; i < places.count; i++) {
        const IrNode *place = places.items[i];
        Range *known = &a->result.values[place->id];
        unsigned char *growths = &a->growths[place->id];
        if (*growths && range_within(incoming[i], *known)) continue;
        Range grown = *growths ? range_hull(*known, incoming[i]) : incoming[i];
        *known = ir_is_loop(target) && *growths > EXACT_GROWTHS
                     ? widened(*known, grown, range_of_type(place->type))
                     : grown;
        *growths += *growths <= EXACT_GROWTHS;
        a->grew[target->id] = true;
    }
}

static void analyse_block(Analysis *a, const IrBlock *block);

static Range counter_range(Range start, Range stop, Range step) {
    Range up = {start.low, greater(stop.high - 1, start.low)},
          down = {lesser(stop.low + 1, start.high), start.high};
    return step.low >= 0 ? up : step.high <= 0 ? down : range_hull(up, down);
}

static void analyse_loop(Analysis *a, const IrNode *loop, const Range *operands) {
    IrNodes carried = ir_jump_destinations(loop);
    size_t trail = a->trail.count;
    flow_into(a, loop, operands + ir_control_operands(loop));
    do {
        a->grew[loop->id] = false;
        if (loop->op == IR_FOR)
            define(a, ir_counter(loop), counter_range(operands[0], operands[1], operands[2]));
        VEC_EACH (place, carried) a->now[(*place)->id] = a->result.values[(*place)->id];
        analyse_block(a, loop->blocks[0]);
        undo_to(a, trail);
    } while (a->grew[loop->id]);
    for (size_t i = 0; i < loop->results.count; i++)
        define(a, loop->results.items[i], a->result.values[carried.items[i]->id]);
}

static void analyse_parallel(Analysis *a, const IrNode *op, const Range *extents) {
    size_t trail = a->trail.count;
    VEC_EACH (index, op->blocks[0]->parameters)
        define(a, *index, (Range){0, greater(extents[(*index)->as.place.index].high - 1, 0)});
    analyse_block(a, op->blocks[0]);
    undo_to(a, trail);
    VEC_EACH (result, op->results) define(a, *result, range_of_type((*result)->type));
}

/* If only one side of a branch gets past it, as after `if i >= n: return`, what it learnt stays. */
static void analyse_branches(Analysis *a, const IrNode *node) {
    size_t trail = a->trail.count, last = node->op == IR_IF;
    const IrNode *only_jump = node->jumps.count == 1 ? node->jumps.items[0] : NULL;
    if (only_jump == VEC_LAST(node->blocks[0]->nodes)) last = 0;
    for (size_t i = node->op == IR_IF ? 0 : 1; i < 2; i++) {
        size_t side = i ? last : 1 - last;
        undo_to(a, trail);
        if (node->op == IR_IF) assume(a, node->args.items[0], side == 0, 0);
        analyse_block(a, node->blocks[side]);
    }
    if (only_jump != VEC_LAST(node->blocks[last]->nodes)) undo_to(a, trail);
    VEC_EACH (result, node->results) a->now[(*result)->id] = a->result.values[(*result)->id];
}

static void analyse_node(Analysis *a, const IrNode *node) {
    Range **operands = &a->result.operands[node->id];
    if (!*operands) *operands = ARENA_ARRAY(a->arena, Range, node->args.count);
    for (size_t i = 0; i < node->args.count; i++)
        (*operands)[i] = range_now(a, node->args.items[i]);
    if (ir_is_loop(node))
        analyse_loop(a, node, *operands);
    else if (node->op == IR_PARALLEL)
        analyse_parallel(a, node, *operands);
    else if (node->blocks[0])
        analyse_branches(a, node);
    else if (node->op == IR_JUMP)
        flow_into(a, node->as.target, *operands);
    else if (node->type)
        define(a, node, is_integral(node->type) ? exact_range(a, node, *operands) : (Range){0, 0});
    else
        VEC_EACH (result, node->results) define(a, *result, range_of_type((*result)->type));
}

static void analyse_block(Analysis *a, const IrBlock *block) {
    VEC_EACH (node, block->nodes) analyse_node(a, *node);
}

Range range_of(const Ranges *ranges, const IrNode *value) {
    if (!ir_is_constant(value)) return ranges->values[value->id];
    return is_integral(value->type) ? (Range){value->as.integer, value->as.integer} : (Range){0, 0};
}

Ranges find_ranges(Arena *arena, const IrFunc *fn) {
    size_t count = fn->node_count;
    Analysis a = {arena,
                  fn,
                  {ARENA_ARRAY(arena, Range, count), ARENA_ARRAY(arena, Range *, count)},
                  ARENA_ARRAY(arena, Range, count),
                  {0},
                  ARENA_ARRAY(arena, unsigned char, count),
                  ARENA_ARRAY(arena, bool, count)};
    VEC_EACH (parameter, fn->body->parameters)
        define(&a, *parameter, range_of_type((*parameter)->type));
    analyse_block(&a, fn->body);
    return a.result;
}
