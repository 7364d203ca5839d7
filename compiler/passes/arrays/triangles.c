/* A map whose extent grows or shrinks along the operation around it is padded to its greatest
 * extent, with a guard, and so are the arrays that it fills. The nest can then be one launch.
 *
 *     map p < n:                           map p < n:
 *         t = allocate (n - p)                 t = allocate (n)
 *         map j < n - p:              ->       map c < n:
 *             t[j] = f(x[p], x[p + j])             if p <= c: t[c - p] = f(x[p], x[c])
 *
 * The rows are aligned at their ends, as here, if that gives all of them the same operands. */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/segments.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { LARGEST_EXTENT = 64 }; /* in operations */

/* An index is its distance from the end, which is negative, plus the extent. */
typedef struct {
    const IrNode *index;
    Affine extent;
    Variance axes;    /* that the extent varies with */
    IrNode *from_end; /* in the copy */
} Shift;

typedef struct {
    Indexing x;
    const IrNode *nest;
    Map padded;     /* its maps and allocations, to a list of their greatest extents */
    bool is_ragged; /* it has an allocation that cannot be padded */
    Shift shift;    /* of the map being copied, if it has an index */
    bool has_changed;
} Padder;

static bool is_fixed(const Padder *p, const IrNode *value) {
    return ir_precedes(value, p->nest);
}

static bool passes_operand_on(const Padder *p, const IrNode *value) {
    return value->op == IR_ASSUME ||
           (value->op == IR_WRAP && p->x.ranges.operands[value->id][0].low >= 0);
}

/* 1 if the value grows with that operand, -1 if it shrinks, and 0 if that is not known. */
static int direction_of(const IrNode *value, size_t operand) {
    const IrNode *last = VEC_LAST(value->args);
    switch (value->op) {
    case IR_ADD:
    case IR_MIN:
    case IR_MAX: return 1;
    case IR_SUB: return operand ? -1 : 1;
    case IR_NEG: return -1;
    case IR_MUL:
    case IR_FLOORDIV: return !ir_is_constant(last) ? 0 : last->as.integer < 0 ? -1 : 1;
    default: return 0;
    }
}

typedef struct {
    IrNodes ends[2]; /* the indices that must be least, and greatest */
    unsigned budget;
} Corner;

/* Whether one corner of the nest makes `sign` times the value greatest. A bound that no point
 * attains could be far too large, as that of a band's width would be. */
static bool find_corner(const Padder *p, IrNode *value, int sign, Corner *corner) {
    if (is_fixed(p, value)) return true;
    if (!sign || !corner->budget || value->type != type_int64) return false;
    corner->budget--;
    if (value->op == IR_PARAMETER) {
        const IrNode *owner = value->as.place.owner;
        VEC_PUSH(p->x.arena, corner->ends[sign > 0], value);
        return owner->op == IR_PARALLEL && has_fixed_extents(p->nest, owner) &&
               !ir_contains(corner->ends[sign < 0], value);
    }
    if (passes_operand_on(p, value)) return find_corner(p, value->args.items[0], sign, corner);
    if (!value->args.count || !direction_of(value, 0)) return false;
    for (size_t i = 0; i < value->args.count; i++)
        if (!find_corner(p, value->args.items[i], sign * direction_of(value, i), corner))
            return false;
    return true;
}

static IrNode *at_corner(IrRewriter *rw, const IrNode *value, int sign) {
    const Padder *p = rw->context;
    IrBuilder *b = &rw->b;
    AxisBounds bounds;
    if (is_fixed(p, value)) return rewritten(rw, value);
    if (find_axis_bounds(value, &bounds))
        return sign < 0 ? ir_int64(b, 0)
                        : ir_binary(b, IR_SUB, rewritten(rw, bounds.stop), ir_int64(b, 1));
    if (passes_operand_on(p, value)) return at_corner(rw, value->args.items[0], sign);
    IrNodes args = {0};
    VEC_EACH (arg, value->args)
        VEC_PUSH(b->arena, args, at_corner(rw, *arg, sign * direction_of(value, args.count)));
    return ir_arithmetic(b, value->op, args);
}

static bool have_corners(const Padder *p, IrNodes extents) {
    VEC_EACH (extent, extents)
        if (!find_corner(p, *extent, 1, &(Corner){.budget = LARGEST_EXTENT})) return false;
    return true;
}

static void plan_padding(IrRewriter *rw, const IrNode *node, IrNodes extents) {
    Padder *p = rw->context;
    IrNodes *greatest = ARENA_NEW(p->x.arena, IrNodes);
    VEC_EACH (extent, extents) {
        IrNode *own = at_corner(rw, *extent, 1);
        if (!is_fixed(p, *extent)) own = ir_binary(&rw->b, IR_MAX, own, ir_int64(&rw->b, 0));
        VEC_PUSH(p->x.arena, *greatest, own);
    }
    map_put(p->x.arena, &p->padded, node, greatest);
}

/* An array's strides do not depend on its first extent, so only that one can grow. */
static void note_allocation(void *context, IrNode *node) {
    IrRewriter *rw = context;
    Padder *p = rw->context;
    if (node->op != IR_ALLOCATE || !node->args.count) return;
    VEC_EACH (extent, ir_slice(node->args, 1)) p->is_ragged |= !is_fixed(p, *extent);
    p->is_ragged = p->is_ragged || !have_corners(p, node->args);
    if (!p->is_ragged && !is_fixed(p, node->args.items[0])) plan_padding(rw, node, node->args);
}

static void find_maps(IrRewriter *rw, const IrNode *outer) {
    const Padder *p = rw->context;
    VEC_EACH (node, outer->blocks[0]->nodes) {
        if (!is_heavy(*node)) continue;
        if (has_fixed_extents(p->nest, *node))
            find_maps(rw, *node);
        else if (ir_is_pointwise(*node) && have_corners(p, ir_extents(*node)))
            plan_padding(rw, *node, ir_extents(*node));
    }
}

/* The address in terms of the distance from the end. Its root is NULL unless it is then the same
 * along the axes that the extent varies with. */
static LinearAddress shifted(const Padder *p, const Shift *shift, IrNode *address) {
    LinearAddress linear = linearise(&p->x, address);
    bool moves = false;
    VEC_EACH (term, linear.terms) {
        Wide factor = affine_factor(&term->bytes, shift->index);
        if (!affine_add(&term->bytes, &shift->extent, factor)) return (LinearAddress){0};
        moves |= factor != 0;
        for (const AffineTerm *part = term->bytes.terms;
             part < term->bytes.terms + term->bytes.count; part++)
            if (part->atom != shift->index && (p->x.variances.of[part->atom->id] & shift->axes))
                return (LinearAddress){0};
    }
    return moves ? linear : (LinearAddress){0};
}

/* Where a map has any points, `max(extent, 0)` is the extent. */
static const IrNode *unclamped(const IrNode *extent) {
    bool is_clamped = extent->op == IR_MAX && ir_is_integer(extent->args.items[1], 0);
    return is_clamped ? unclamped(extent->args.items[0]) : extent;
}

/* Its index is NULL if the rows are best left as they are. */
static Shift choose_shift(const Padder *p, const IrNode *map) {
    Accesses accesses = find_accesses(p->x.arena, map->blocks[0]->nodes);
    for (size_t axis = 0; axis < ir_rank(map); axis++) {
        const IrNode *extent = map->args.items[axis];
        if (is_fixed(p, extent)) continue;
        Shift shift = {ir_indices(map).items[axis], affine_of(&p->x, unclamped(extent)),
                       p->x.variances.of[extent->id] & axes_within(&p->x.variances, p->nest), NULL};
        VEC_EACH (access, accesses)
            if (access->address && !access->writes && shifted(p, &shift, access->address).root)
                return shift;
    }
    return (Shift){0};
}

static bool copy_shifted(IrRewriter *rw, const IrNode *element) {
    const Padder *p = rw->context;
    LinearAddress linear = shifted(p, &p->shift, (IrNode *)element);
    if (!linear.root) return false;
    IrNode *index = rewritten(rw, p->shift.index);
    rewrite_set(rw, p->shift.index, p->shift.from_end);
    rewrite_set(rw, element, rewrite_address(rw, linear));
    rewrite_set(rw, p->shift.index, index);
    return true;
}

static void pad_map(IrRewriter *rw, const IrNode *map, IrNodes greatest) {
    Padder *p = rw->context;
    IrBuilder *b = &rw->b;
    p->shift = choose_shift(p, map);
    IrOpenParallel open = ir_begin_parallel(b, map->as.parallel, greatest, (IrNodes){0});
    IrNode *exists = ir_bool(b, true);
    IrNodes indices = {0};
    for (size_t axis = 0; axis < greatest.count; axis++) {
        IrNode *index = open.indices.items[axis], *extent = rewritten(rw, map->args.items[axis]);
        if (ir_indices(map).items[axis] == p->shift.index) {
            p->shift.from_end = ir_binary(b, IR_SUB, index, greatest.items[axis]);
            index = ir_binary(b, IR_ADD, p->shift.from_end, extent);
            exists = ir_binary(b, IR_AND, exists, ir_binary(b, IR_LE, ir_int64(b, 0), index));
        } else if (!is_fixed(p, map->args.items[axis])) {
            exists = ir_binary(b, IR_AND, exists, ir_binary(b, IR_LT, index, extent));
        }
        VEC_PUSH(b->arena, indices, index);
    }
    IrOpenIf guard = ir_begin_if(b, exists);
    rewrite_point(rw, map, indices);
    ir_end_if(b, guard);
    ir_end_map(b, open);
    p->shift = (Shift){0};
}

static void copy_nest(IrRewriter *rw, const IrNode *nest) {
    Padder *p = rw->context;
    p->nest = nest;
    p->padded = (Map){0};
    p->is_ragged = false;
    ir_walk(nest->blocks[0], note_allocation, rw);
    find_maps(rw, nest);
    if (p->is_ragged) p->padded = (Map){0}; /* the nest will run in order */
    p->has_changed |= p->padded.entries.count > 0;
    rewrite_copy(rw, nest);
    p->nest = NULL;
}

static bool pad_node(IrRewriter *rw, const IrNode *node) {
    Padder *p = rw->context;
    if (!p->nest) {
        if (is_heavy(node)) copy_nest(rw, node);
        return is_heavy(node);
    }
    if (node->op == IR_ELEMENT && p->shift.index) return copy_shifted(rw, node);
    const IrNodes *greatest = map_get(&p->padded, node);
    if (!greatest) return false;
    if (node->op == IR_ALLOCATE)
        rewrite_set_list(rw, node->results, ir_allocate(&rw->b, node->as.element, *greatest));
    else
        pad_map(rw, node, *greatest);
    return true;
}

IrFunc *pad_triangles(const Tuner *t, IrFunc *fn) {
    if (is_forbidden(t, TUNE_NESTS)) return fn;
    Arena *scratch = arena_scratch(t->arena);
    Padder p = {analyse_indices(scratch, fn), .nest = NULL};
    p.x.sums_are_exact = true;
    IrFunc *padded = rewrite_function(t->arena, fn, pad_node, &p);
    arena_free(scratch);
    if (!p.has_changed) return fn;
    return hoist_invariants(t->arena, verified(simplify(t->arena, padded), "padding triangles"));
}
