#include "compiler/analysis/cost.h"

#include "compiler/ir/stub_calls.h"

#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"

enum { USUAL_ITERATIONS = 16 };

unsigned operation_cost(const IrNode *node) {
    unsigned width = node->type && node->type->size == 8 && node->op != IR_ELEMENT ? 2 : 1;
    switch (node->op) {
    case IR_ASSUME:
    case IR_BITCAST:
    case IR_STORAGE:
    case IR_SCOPE:
    case IR_RETURN:
    case IR_JUMP: return 0;
    case IR_LOAD_PACKET:
    case IR_STORE_PACKET:
    case IR_LOAD:
    case IR_STORE: return 4 * width;
    case IR_ATOMIC: return 8 * width;
    case IR_PARALLEL: return 2 + (ir_callee(node) ? block_cost(ir_callee(node)->body) : 0);
    case IR_FOR:
    case IR_LOOP: return 2;
    case IR_DIV: return 12 * width * width;
    case IR_FLOORDIV:
    case IR_MOD: return (ir_is_constant(node->args.items[1]) ? 4 : 20) * width * width;
    case IR_BUILTIN:
        return (node->as.builtin->lowering.kind == LOWER_LLVM ? 8 : 20) * width * width;
    case IR_CALL: return node->as.callee->is_combiner ? block_cost(node->as.callee->body) : 200;
    case IR_EXTERNAL:
    case IR_PRINT: return 200;
    default: return width;
    }
}

static void add_cost(void *cost, IrNode *node) {
    *(unsigned *)cost += operation_cost(node);
}

unsigned block_cost(const IrBlock *block) {
    unsigned cost = 0;
    ir_walk(block, add_cost, &cost);
    return cost;
}

double expected_cost(const IrBlock *block) {
    double cost = 0;
    VEC_EACH (node, block->nodes) {
        double times = ir_repeats(*node) ? expected_iterations(*node) : 1;
        cost += operation_cost(*node);
        for (size_t side = 0; side < 2 && (*node)->blocks[side]; side++)
            cost += times * expected_cost((*node)->blocks[side]);
    }
    return cost;
}

/* Nothing hides a lone thread's waits: for each result, and for the cache. */
static double nanoseconds_of(const IrBlock *block, double *innermost) {
    enum { FOR_A_SLOT = 1, FOR_A_LOAD = 15 };
    double time = 0;
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        bool is_open = ir_repeats(node) && constant_iterations(node) < 0;
        double inner = is_open ? serial_nanoseconds(node) : 0;
        if (inner > *innermost) *innermost = inner;
        time += ir_is_load(node) ? FOR_A_LOAD : FOR_A_SLOT * operation_cost(node);
        for (size_t side = 0; side < 2 && node->blocks[side] && !is_open; side++)
            time += (ir_repeats(node) ? expected_iterations(node) : 1) *
                    nanoseconds_of(node->blocks[side], innermost);
    }
    return time;
}

double serial_nanoseconds(const IrNode *loop) {
    double innermost = 0, own = nanoseconds_of(loop->blocks[0], &innermost);
    return innermost ? innermost : own;
}

bool is_costly(const IrNode *node) {
    enum { CHEAPEST_DIVISION = 12 };
    if (ir_is_lowered_as(node, LOWER_LLVM))
        return string_equal(node->as.builtin->lowering.name, "llvm.sqrt");
    return !ir_effects(node) && !node->blocks[0] && operation_cost(node) >= CHEAPEST_DIVISION;
}

/* Costly code does not wait for memory, and more copies of it would only take longer to compile. */
unsigned affordable_copies(unsigned cost, unsigned wanted) {
    enum { COSTLIEST_COPIES = 640 };
    while (wanted > 1 && wanted * cost > COSTLIEST_COPIES) wanted /= 2;
    return wanted;
}

static Wide constant_points(const IrNode *op) {
    Wide points = 1;
    VEC_EACH (extent, ir_extents(op)) {
        if (!ir_is_constant(*extent) || points > INT64_MAX) return -1;
        points *= (*extent)->as.integer > 0 ? (*extent)->as.integer : 0;
    }
    return points;
}

Wide constant_iterations(const IrNode *node) {
    IrNode *const *args = node->args.items;
    if (node->op == IR_PARALLEL) return constant_points(node);
    if (node->op != IR_FOR || !ir_is_constant(args[0]) || !ir_is_constant(args[1]) ||
        !ir_is_constant(args[2]) || !args[2]->as.integer)
        return -1;
    Wide count = -floor_divide(args[0]->as.integer - args[1]->as.integer, args[2]->as.integer);
    return count < 0 ? 0 : count;
}

bool is_short_loop(const Ranges *ranges, const IrNode *node) {
    if (node->op != IR_FOR) return false;
    Range counter = range_of(ranges, ir_counter(node));
    return counter.high - counter.low < 2 * USUAL_ITERATIONS;
}

static void note_open_loop(void *found, IrNode *node) {
    *(bool *)found |= ir_repeats(node) && constant_iterations(node) < 0;
}

bool has_open_loop(const IrBlock *block) {
    bool found = false;
    ir_walk(block, note_open_loop, &found);
    return found;
}

double expected_iterations(const IrNode *loop) {
    Wide count = constant_iterations(loop);
    return count < 0 ? USUAL_ITERATIONS : (double)count;
}

static bool is_unordered(const IrNode *node) {
    return node->op == IR_PARALLEL && !node->as.parallel.is_ordered;
}

static void note_many_iterations(void *found, IrNode *node) {
    *(bool *)found |= is_stub_work(node);
    if (!is_unordered(node)) return;
    Wide count = constant_iterations(node);
    *(bool *)found |= count < 0 || count > USUAL_ITERATIONS;
}

bool holds_heavy_work(IrNodes nodes) {
    bool found = false;
    ir_walk(&(IrBlock){.nodes = nodes}, note_many_iterations, &found);
    return found;
}

bool is_heavy(const IrNode *node) {
    return is_unordered(node) && holds_heavy_work(IR_LIST((IrNode *)node));
}

bool accesses_argument(const IrNode *node) {
    return (ir_is_load(node) || ir_is_store(node) || node->op == IR_ATOMIC) &&
           !direct_storage(node->args.items[0]);
}

static void count_access(void *count, IrNode *node) {
    *(size_t *)count += accesses_argument(node);
}

size_t count_argument_accesses(IrNodes nodes) {
    size_t count = 0;
    ir_walk(&(IrBlock){.nodes = nodes}, count_access, &count);
    return count;
}
