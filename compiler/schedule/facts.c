#include "compiler/schedule/facts.h"

#include "compiler/analysis/alias.h"
#include "compiler/analysis/control.h"
#include "compiler/analysis/variance.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

/* The sum of two such values still fits in int32. */
enum { SMALL = (1 << 30) - 1, MOST_THREADS = SMALL - 1023 };

/* How a value takes part in index arithmetic; each level assumes more than the one before. */
typedef enum { ROLE_NONE, ROLE_OFFSET, ROLE_FACTOR, ROLE_POSITIVE } Role;

typedef struct {
    Arena *arena;
    Role *roles; /* by id */
    bool *used;
    IrNodes pending, comparisons;
    bool reads_x;
} Usage;

static void give_role(Usage *u, IrNode *value, Role role) {
    if (ir_is_constant(value) || !is_integer(value->type) || u->roles[value->id] >= role) return;
    u->roles[value->id] = role;
    VEC_PUSH(u->arena, u->pending, value);
}

static void note_usage(void *context, IrNode *node) {
    Usage *u = context;
    VEC_EACH (arg, node->args) u->used[(*arg)->id] = true;
    u->reads_x |= node->op == IR_POSITION && node->as.position.axis == 0;
    if (node->op == IR_LT || node->op == IR_LE) VEC_PUSH(u->arena, u->comparisons, node);
    size_t count = node->op == IR_ELEMENT ? node->args.count : node->op == IR_FOR ? 3 : 0;
    for (size_t i = 0; i < count; i++) give_role(u, node->args.items[i], ROLE_OFFSET);
    if (node->op == IR_FOR) give_role(u, node->args.items[2], ROLE_POSITIVE);
}

/* Bits and truth values say nothing of the size of what they come from. */
static bool passes_roles_on(IrOp op) {
    return ir_has_trait(op, TRAIT_ARITHMETIC) && !ir_has_trait(op, TRAIT_BITWISE) &&
           !ir_has_trait(op, TRAIT_COMPARISON) && !ir_has_trait(op, TRAIT_OVERFLOW_TEST);
}

static void spread_roles(Usage *u) {
    while (u->pending.count) {
        const IrNode *value = VEC_POP(u->pending);
        IrNodes sources =
            passes_roles_on(value->op) ? value->args : incoming_values(u->arena, value);
        for (size_t i = 0; i < sources.count; i++) {
            Role role = value->op == IR_CAST  ? u->roles[value->id]
                        : value->op == IR_MUL ? ROLE_FACTOR
                                              : ROLE_OFFSET;
            give_role(u, sources.items[i], role);
        }
    }
}

static bool depends_on_position(const IrNode *value, unsigned depth) {
    if (value->op == IR_POSITION) return true;
    if (!ir_is_arithmetic(value) || !depth) return false;
    VEC_EACH (arg, value->args)
        if (depends_on_position(*arg, depth - 1)) return true;
    return false;
}

/* Dividing a thread's index is how a kernel finds its row and column. */
static void note_divisor(void *context, IrNode *node) {
    Usage *u = context;
    if ((node->op == IR_FLOORDIV || node->op == IR_MOD) &&
        (u->roles[node->id] || depends_on_position(node->args.items[0], 6)))
        give_role(u, node->args.items[1], ROLE_POSITIVE);
}

static Usage find_usage(Arena *arena, const IrFunc *kernel) {
    Usage u = {.arena = arena,
               .roles = ARENA_ARRAY(arena, Role, kernel->node_count),
               .used = ARENA_ARRAY(arena, bool, kernel->node_count)};
    ir_walk(kernel->body, note_usage, &u);
    spread_roles(&u);
    VEC_EACH (comparison, u.comparisons) {
        IrNode *const *sides = (*comparison)->args.items;
        for (size_t side = 0; side < 2; side++)
            if (u.roles[sides[side]->id]) give_role(&u, sides[1 - side], ROLE_OFFSET);
    }
    ir_walk(kernel->body, note_divisor, &u);
    spread_roles(&u);
    return u;
}

static void add_range(Arena *arena, Facts *facts, size_t leaf, Wide low, Wide high) {
    VEC_PUSH(arena, facts->list, (Fact){.kind = FACT_IN_RANGE, .leaf = leaf, .range = {low, high}});
}

static void add_array_facts(Arena *arena, Facts *facts, Buffer array, const bool *used) {
    size_t ndim = array.type->ndim, innermost = array.type->layout == LAYOUT_F ? 0 : ndim - 1;
    for (size_t axis = 0; axis < ndim; axis++) {
        size_t extent = array.first_leaf + 1 + axis, stride = extent + ndim;
        if (used[extent]) add_range(arena, facts, extent, 0, SMALL);
        if (!used[stride]) continue;
        if (axis != innermost)
            add_range(arena, facts, stride, 0, SMALL);
        else if (array.type->layout == LAYOUT_ANY)
            add_range(arena, facts, stride, 1, 1);
    }
}

static void add_disjointness(Arena *arena, Facts *facts, const IrFunc *kernel,
                             const Interface *interface) {
    Regions regions = find_regions(arena, kernel);
    IrNode *const *leaves = kernel->body->parameters.items;
    Buffers touched = {0};
    VEC_EACH (buffer, interface->buffers) {
        unsigned uses = region_uses(&regions, leaves[buffer->first_leaf]);
        if ((uses & USE_ESCAPES) || (uses && !is_array(buffer->type)))
            return; /* it may touch anything */
        if (uses) VEC_PUSH(arena, touched, *buffer);
    }
    facts->separates_arrays = touched.count > 0;
    VEC_EACH (first, touched) {
        for (const Buffer *second = first + 1; second < first_end; second++) {
            const IrNode *a = leaves[first->first_leaf], *b = leaves[second->first_leaf];
            if (region_of(&regions, a) != region_of(&regions, b) &&
                ((region_uses(&regions, a) | region_uses(&regions, b)) & USE_WRITTEN))
                VEC_PUSH(arena, facts->list,
                         (Fact){.kind = FACT_DISJOINT, .pair = {*first, *second}});
        }
    }
}

/* `x, y, z = points[i]` raises unless that axis has three elements. */
static bool add_checked_extent(Arena *arena, Facts *facts, const IrNode *branch) {
    const IrNode *test = branch->args.items[0];
    if (branch->blocks[0]->nodes.items[0]->op != IR_RAISE || test->op != IR_NE) return false;
    const IrNode *leaf = test->args.items[0], *wanted = test->args.items[1];
    if (leaf->op != IR_PARAMETER || leaf->as.place.owner || !is_integer(leaf->type) ||
        !ir_is_constant(wanted))
        return false;
    add_range(arena, facts, leaf->as.place.index, wanted->as.integer, wanted->as.integer);
    return true;
}

/* Not past a branch on the arguments alone, which may be there to choose among extents. False if
 * one of those may skip what follows the block. */
static bool add_checked_extents(Arena *arena, Facts *facts, const Variances *v,
                                const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        if (node->op == IR_IF && add_checked_extent(arena, facts, node)) continue;
        bool is_choice = node->op == IR_IF && !v->of[node->args.items[0]->id];
        if (is_choice && jump_out_of(IR_LIST(*each), NULL)) return false;
        for (size_t side = 0; !is_choice && side < 2 && node->blocks[side]; side++)
            if (!add_checked_extents(arena, facts, v, node->blocks[side])) return false;
    }
    return true;
}

Facts choose_facts(Arena *arena, const IrFunc *kernel, const Interface *interface) {
    Usage usage = find_usage(arena, kernel);
    IrNodes leaves = kernel->body->parameters;
    bool *used = ARENA_ARRAY(arena, bool, leaves.count),
         *is_scalar = ARENA_ARRAY(arena, bool, leaves.count);
    for (size_t leaf = 0; leaf < leaves.count; leaf++) {
        used[leaf] = usage.used[leaves.items[leaf]->id];
        is_scalar[leaf] = leaves.items[leaf]->type->size >= 4;
    }
    Facts facts = {0};
    if (usage.reads_x)
        VEC_PUSH(arena, facts.list, (Fact){.kind = FACT_THREADS, .range = {0, MOST_THREADS}});
    VEC_EACH (buffer, interface->buffers) {
        add_array_facts(arena, &facts, *buffer, used);
        for (size_t i = 0; i < buffer->type->leaves.count; i++)
            is_scalar[buffer->first_leaf + i] = false;
    }
    for (size_t leaf = 0; leaf < leaves.count; leaf++) {
        Role role = is_scalar[leaf] ? usage.roles[leaves.items[leaf]->id] : ROLE_NONE;
        bool may_be_negative = role == ROLE_OFFSET && is_signed(leaves.items[leaf]->type);
        if (role)
            add_range(arena, &facts, leaf, may_be_negative ? -SMALL : role == ROLE_POSITIVE, SMALL);
    }
    if (ir_block_has(kernel->body, IR_RAISE)) {
        Variances variances = find_variances(arena, kernel);
        add_checked_extents(arena, &facts, &variances, kernel->body);
    }
    add_disjointness(arena, &facts, kernel, interface);
    return facts;
}

IrNodes add_interface_parameters(IrBuilder *b, const Interface *interface) {
    IrNodes leaves = {0};
    for (size_t leaf = 0; leaf < interface->leaves.count; leaf++)
        VEC_PUSH(b->arena, leaves,
                 interface->is_argument[leaf]
                     ? ir_add_parameter(b, NULL, interface->leaves.items[leaf])
                     : NULL);
    VEC_EACH (buffer, interface->buffers) {
        size_t ndim = buffer->type->ndim;
        IrNode **extents = leaves.items + buffer->first_leaf + 1, *stride = ir_int64(b, 1);
        for (size_t i = 0; i < ndim && buffer->type->layout != LAYOUT_ANY; i++) {
            size_t axis = buffer->type->layout == LAYOUT_F ? i : ndim - 1 - i;
            extents[ndim + axis] = stride;
            stride = ir_binary(b, IR_MUL, stride, extents[axis]);
        }
    }
    return leaves;
}

static IrNode *assumed(IrBuilder *b, IrNode *value, Range range) {
    if (range.low == range.high) return ir_integer(b, value->type, range.low);
    const Type *type = range_within(range, range_of_type(type_int32)) ? type_int32 : value->type;
    return ir_cast(b, value->type, ir_assume(b, ir_cast(b, type, value), range.low, range.high));
}

typedef struct {
    Regions regions;
    unsigned *classes; /* by region */
    IrFunc *fn;
} Aliasing;

static void mark_access(void *context, IrNode *node) {
    Aliasing *a = context;
    if (node->op != IR_LOAD && node->op != IR_STORE && node->op != IR_ATOMIC) return;
    unsigned uses = region_uses(&a->regions, node->args.items[0]),
             *class = &a->classes[region_of(&a->regions, node->args.items[0])];
    if (uses & USE_STORAGE) return;
    if (!(uses & USE_WRITTEN))
        node->proved |= PROVED_READ_ONLY;
    else
        node->alias_class = *class ? *class : (*class = ++a->fn->alias_classes);
}

IrFunc *specialise(Arena *arena, const IrFunc *kernel, const Interface *interface, Facts facts) {
    IrRewriter rw = rewrite_start(arena, kernel, NULL, NULL);
    IrNodes leaves = add_interface_parameters(&rw.b, interface);
    VEC_EACH (buffer, interface->buffers) {
        for (IrNode **extent = leaves.items + buffer->first_leaf + 1,
                    **end = extent + buffer->type->ndim;
             extent < end; extent++)
            *extent =
                assumed(&rw.b, *extent, (Range){0, INT64_MAX}); /* the stub always checks this */
    }
    VEC_EACH (fact, facts.list) {
        if (fact->kind == FACT_IN_RANGE)
            leaves.items[fact->leaf] = assumed(&rw.b, leaves.items[fact->leaf], fact->range);
        if (fact->kind == FACT_THREADS) rw.b.fn->max_threads_x = (int64_t)fact->range.high;
    }
    rewrite_set_list(&rw, kernel->body->parameters, leaves);
    rewrite_block(&rw, kernel->body);
    IrFunc *fn = simplify(arena, rw.b.fn);
    if (!facts.separates_arrays) return fn;
    Aliasing aliasing = {find_regions(arena, fn), ARENA_ARRAY(arena, unsigned, fn->node_count), fn};
    ir_walk(fn->body, mark_access, &aliasing);
    keep_loads_fresh(arena, fn);
    return fn;
}

/* An array's lowest byte, and the one past its highest. Both are 0 if it is empty. */
typedef struct {
    IrNode *start, *end;
} Bounds;

static Bounds dense_bounds(IrBuilder *b, const Type *type, IrNode *const *parts) {
    IrNode *zero = ir_int64(b, 0), *bytes = ir_int64(b, (int64_t)type->element->size);
    for (size_t axis = 0; axis < type->ndim; axis++)
        bytes = ir_binary(b, IR_MUL, bytes, parts[1 + axis]);
    IrNode *address = ir_bitcast(b, type_int64, parts[0]);
    IrNode *start = ir_select(b, ir_binary(b, IR_EQ, bytes, zero), zero, address);
    return (Bounds){start, ir_binary(b, IR_ADD, start, bytes)};
}

static Bounds strided_bounds(IrBuilder *b, const Type *type, IrNode *const *parts) {
    IrNode *zero = ir_int64(b, 0), *size = ir_int64(b, (int64_t)type->element->size);
    IrNode *start = ir_bitcast(b, type_int64, parts[0]), *end = ir_binary(b, IR_ADD, start, size),
           *is_empty = ir_bool(b, false);
    for (size_t axis = 0; axis < type->ndim; axis++) {
        IrNode *extent = parts[1 + axis], *last = ir_binary(b, IR_SUB, extent, ir_int64(b, 1));
        IrNode *step = ir_binary(b, IR_MUL, parts[1 + type->ndim + axis], size);
        IrNode *reach = ir_binary(b, IR_MUL, last, step);
        start = ir_binary(b, IR_ADD, start, ir_binary(b, IR_MIN, reach, zero));
        end = ir_binary(b, IR_ADD, end, ir_binary(b, IR_MAX, reach, zero));
        is_empty = ir_binary(b, IR_OR, is_empty, ir_binary(b, IR_EQ, extent, zero));
    }
    start = ir_select(b, is_empty, zero, start);
    return (Bounds){start, ir_select(b, is_empty, zero, end)};
}

static Bounds bounds_of(IrBuilder *b, Buffer array, IrNodes leaves) {
    return (array.type->layout == LAYOUT_ANY ? strided_bounds : dense_bounds)(
        b, array.type, leaves.items + array.first_leaf);
}

IrNode *emit_are_apart(IrBuilder *b, Disjoint pair, IrNodes leaves) {
    Bounds x = bounds_of(b, pair.first, leaves), y = bounds_of(b, pair.second, leaves);
    IrNode *is_below = ir_binary(b, IR_LE, x.end, y.start);
    return ir_binary(b, IR_OR, is_below, ir_binary(b, IR_LE, y.end, x.start));
}

IrNode *emit_has_gaps(IrBuilder *b, Buffer array, IrNodes leaves) {
    if (array.type->layout != LAYOUT_ANY) return ir_bool(b, false);
    IrNode *const *parts = leaves.items + array.first_leaf;
    Bounds all = strided_bounds(b, array.type, parts), dense = dense_bounds(b, array.type, parts);
    return ir_binary(b, IR_LT, ir_binary(b, IR_SUB, dense.end, dense.start),
                     ir_binary(b, IR_SUB, all.end, all.start));
}

static IrNode *emit_test(IrBuilder *b, const Fact *fact, IrNodes launch, IrNodes leaves) {
    if (fact->kind == FACT_DISJOINT) return emit_are_apart(b, fact->pair, leaves);
    IrNode *value = fact->kind == FACT_THREADS
                        ? ir_binary(b, IR_MUL, launch.items[PLAN_GRID], launch.items[PLAN_BLOCK])
                        : (fact->kind == FACT_LAUNCH ? launch : leaves).items[fact->leaf];
    IrNode *above_low = ir_binary(b, IR_SUB, ir_cast(b, type_uint64, value),
                                  ir_integer(b, type_uint64, fact->range.low));
    return ir_binary(b, IR_LE, above_low,
                     ir_integer(b, type_uint64, fact->range.high - fact->range.low));
}

IrNode *emit_guard(IrBuilder *b, Facts facts, IrNodes launch, IrNodes leaves) {
    IrNode *holds = ir_bool(b, true);
    VEC_EACH (fact, facts.list)
        holds = ir_binary(b, IR_AND, emit_test(b, fact, launch, leaves), holds);
    return holds;
}
