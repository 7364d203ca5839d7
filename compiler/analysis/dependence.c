/* Two addresses in one array are equal if their *subscripts* are, which are their indices along
 * each of its axes. Most pairs are settled at a glance, by one subscript that both have and that no
 * two iterations share. The rest become a set for isl:
 *
 *     for i in range(w - 1, n):       i and i' in [w - 1, n), i != i', and
 *         out[i] = ...                (i < 0 ? i + len : i) = (i' < 0 ? i' + len : i')
 *
 * Seen in just w, n and len, that set is the condition under which the loop must keep its order:
 * here w <= 0, and enough iterations to come round. */
#include "compiler/analysis/dependence.h"

#include <isl/ilp.h>
#include <isl/val.h>

#include "compiler/analysis/control.h"
#include "compiler/analysis/presburger.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"

enum { LONG_RUN = 1024, DEEPEST_COMPARISON = 12 };

static bool moves(const Indexing *x, const IrNode *loop, const IrNode *value) {
    return x->variances.of[value->id] & axes_within(&x->variances, loop);
}

/* The indices of one operation, and the values that they stand for. */
typedef struct {
    IrNodes from, to;
} Renaming;

static bool is_same_renamed(Renaming r, const IrNode *a, const IrNode *b, unsigned depth) {
    for (size_t axis = 0; axis < r.from.count; axis++)
        if (a == r.from.items[axis]) return ir_same(r.to.items[axis], b);
    if (ir_same(a, b)) return true;
    bool is_alike = a->op == b->op && a->type == b->type && a->args.count == b->args.count &&
                    (a->op == IR_ELEMENT ? a->as.scale == b->as.scale : ir_is_arithmetic(a)) &&
                    depth < DEEPEST_COMPARISON;
    for (size_t i = 0; is_alike && i < a->args.count; i++)
        is_alike = is_same_renamed(r, a->args.items[i], b->args.items[i], depth + 1);
    return is_alike;
}

bool is_same_address(IrNodes from, IrNodes to, const IrNode *first, const IrNode *second) {
    return is_same_renamed((Renaming){from, to}, first, second, 0);
}

static const Term *next_on_axis(const Place *place, const Term *after, const IrNode *stride) {
    for (const Term *term = after ? after + 1 : place->terms.items;
         term < place->terms.items + place->terms.count; term++)
        if (shares_an_axis(stride, term->stride)) return term;
    return NULL;
}

static bool have_same_subscript(Renaming r, const Place *p, const Place *q, const IrNode *stride) {
    const Term *a = next_on_axis(p, NULL, stride), *b = next_on_axis(q, NULL, stride);
    for (; a && b; a = next_on_axis(p, a, stride), b = next_on_axis(q, b, stride))
        if (a->scale != b->scale || !is_same_renamed(r, a->stride, b->stride, 0) ||
            !is_same_renamed(r, a->index, b->index, 0))
            return false;
    return !a && !b;
}

/* Wrapping an index that is always negative adds the same to each. */
static bool is_own_index(const Indexing *x, const IrNode *loop, const IrNode *index) {
    if (index->op == IR_WRAP && x->ranges.operands[index->id][0].high < 0)
        index = index->args.items[0];
    Affine form = affine_of(x, index);
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++)
        if (term->atom != ir_counter(loop) && moves(x, loop, term->atom)) return false;
    return affine_factor(&form, ir_counter(loop)) != 0;
}

static bool is_own_subscript(const Indexing *x, const IrNode *loop, const Place *place,
                             const Term *own) {
    for (const Term *term = NULL; (term = next_on_axis(place, term, own->stride));)
        if (moves(x, loop, term->stride) || (term != own && moves(x, loop, term->index)))
            return false;
    return is_own_index(x, loop, own->index);
}

static bool share_own_subscript(const Indexing *x, const IrNode *loop, const Place *a,
                                const Place *b) {
    VEC_EACH (term, a->terms)
        if (is_own_subscript(x, loop, a, term) &&
            have_same_subscript((Renaming){0}, a, b, term->stride))
            return true;
    return false;
}

static bool is_one_element(Access access) {
    return access.address && access.node->op != IR_CLEAR;
}

/* Whether they are elements of one array, which stays the same throughout `loop`. */
static bool locate_both(const Indexing *x, const IrNode *loop, Access a, Access b, Place *places) {
    if (!is_one_element(a) || !is_one_element(b)) return false;
    places[0] = locate(x->arena, a.address);
    places[1] = locate(x->arena, b.address);
    return places[0].root == places[1].root && !moves(x, loop, places[0].root);
}

/* The two accesses as a set. */
typedef struct {
    Pair pair;
    const IrNode *loop;
    isl_set *meeting;
} Query;

static void require(Query *q, isl_set *constraint) {
    q->meeting = isl_set_intersect(q->meeting, constraint);
}

/* `row * width + column`, where the column stays within the width and no index is negative. */
typedef struct {
    const IrNode *width;
    Affine row, column;
} Split;

static bool split_at(const Query *q, const Affine *index, const IrNode *product, size_t factor,
                     Split *split) {
    const Indexing *x = q->pair.x;
    const Affine zero = {0};
    *split =
        (Split){product->args.items[factor], affine_of(x, product->args.items[1 - factor]), *index};
    Affine width = affine_of(x, split->width);
    return !moves(x, q->loop, split->width) &&
           affine_add(&split->column, &(Affine){0, 1, {{product, 1}}}, -1) &&
           is_at_most(x, &zero, 0, &split->column) && is_at_most(x, &split->column, 1, &width) &&
           is_at_most(x, &zero, 0, &split->row);
}

static bool find_split(const Query *q, Affine index, Split *split) {
    if (index.count == 1 && !index.constant && index.terms[0].factor == 1 &&
        index.terms[0].atom->op == IR_WRAP)
        index = affine_of(q->pair.x, index.terms[0].atom->args.items[0]);
    for (const AffineTerm *term = index.terms; term < index.terms + index.count; term++)
        for (size_t factor = 0; factor < 2 && term->atom->op == IR_MUL && term->factor == 1;
             factor++)
            if (moves(q->pair.x, q->loop, term->atom) &&
                split_at(q, &index, term->atom, factor, split))
                return true;
    return false;
}

/* Products of two values are not affine, but `a[i * m + j]` is `a[i, j]` in disguise. */
static void equate(Query *q, const Affine *a, const Affine *b) {
    Split first, second;
    if (find_split(q, *a, &first) && find_split(q, *b, &second) && first.width == second.width) {
        equate(q, &first.row, &second.row);
        equate(q, &first.column, &second.column);
        return;
    }
    isl_pw_aff *left = pair_affine(&q->pair, 0, a);
    require(q, isl_pw_aff_eq_set(left, pair_affine(&q->pair, 1, b)));
}

/* The stride of the axis that `stride` takes a constant number of `*steps` along. */
static const IrNode *axis_of(const IrNode *stride, Wide *steps) {
    bool is_scaled = stride->op == IR_MUL && ir_is_constant(stride->args.items[1]);
    if (!is_scaled && stride->op != IR_NEG) return stride;
    *steps *= is_scaled ? stride->args.items[1]->as.integer : -1;
    return axis_of(stride->args.items[0], steps);
}

static bool find_subscript(const Query *q, const Place *place, const IrNode *axis, size_t scale,
                           Affine *subscript) {
    for (const Term *term = NULL; (term = next_on_axis(place, term, axis));) {
        Wide steps = 1;
        Affine index = affine_of(q->pair.x, term->index);
        if (!ir_same(axis_of(term->stride, &steps), axis) || term->scale != scale ||
            !affine_add(subscript, &index, steps))
            return false;
    }
    return true;
}

static void equate_subscripts(Query *q, const Place *places) {
    IrNodes done = {0};
    for (size_t side = 0; side < 2; side++) {
        VEC_EACH (term, places[side].terms) {
            const IrNode *axis = axis_of(term->stride, &(Wide){1});
            bool is_new = true;
            VEC_EACH (earlier, done) is_new &= !ir_same(*earlier, axis);
            if (!is_new) continue;
            VEC_PUSH(q->pair.x->arena, done, (IrNode *)axis);
            Affine a = {0}, b = {0};
            if (!moves(q->pair.x, q->loop, axis) &&
                find_subscript(q, &places[0], axis, term->scale, &a) &&
                find_subscript(q, &places[1], axis, term->scale, &b))
                equate(q, &a, &b);
            else
                q->pair.met_unknown = true;
        }
    }
    q->pair.met_unknown |= places[0].offset != places[1].offset;
}

static bool find_byte_offset(const Query *q, const Place *place, Affine *offset) {
    offset->constant = place->offset;
    VEC_EACH (term, place->terms) {
        Affine index = affine_of(q->pair.x, term->index);
        if (!ir_is_constant(term->stride) ||
            !affine_add(offset, &index, term->stride->as.integer * (Wide)term->scale))
            return false;
    }
    return true;
}

static Wide size_of(Access access) {
    const IrNode *node = access.node, *last = VEC_LAST(node->args);
    if (node->op == IR_COPY) return ir_is_constant(last) ? last->as.integer : INT32_MAX;
    return (Wide)(node->type ? node->type : last->type)->size;
}

/* Or else the program has raised, or is undefined. The bounds of a slice wrap too, but may lie
 * anywhere; those are clamped before they become subscripts. */
static void assume_subscripts_inside(Query *q, const Place *places) {
    for (size_t side = 0; side < 2; side++)
        VEC_EACH (term, places[side].terms)
            if (term->index->op == IR_WRAP) pair_assume_inside(&q->pair, side, term->index);
}

/* With constant strides, as in a local array, the bytes themselves can be compared. */
static void require_same_place(Query *q, const Access *accesses, const Place *places) {
    Affine offsets[2] = {0};
    assume_subscripts_inside(q, places);
    if (!find_byte_offset(q, &places[0], &offsets[0]) ||
        !find_byte_offset(q, &places[1], &offsets[1])) {
        if (have_common_axes(places[0], places[1]))
            equate_subscripts(q, places);
        else
            q->pair.met_unknown = true;
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        Affine end = offsets[!side];
        end.constant += size_of(accesses[!side]);
        isl_pw_aff *start = pair_affine(&q->pair, side, &offsets[side]);
        require(q, isl_pw_aff_lt_set(start, pair_affine(&q->pair, !side, &end)));
    }
}

/* A test on data may go either way. But equality is so rare that it may be what keeps iterations
 * apart, as in `if owner[j] == i`. */
static void assume_branch(Query *q, size_t side, const IrNode *condition, bool holds) {
    Pair *p = &q->pair;
    bool met_unknown = p->met_unknown;
    isl_set *taken = pair_condition(p, side, condition);
    if (condition->op != (holds ? IR_EQ : IR_NE)) p->met_unknown = met_unknown;
    taken = holds ? taken : isl_set_complement(taken);
    p->facts = isl_set_intersect(p->facts, taken);
}

/* After `if c: continue`, `c` is false. */
static void assume_passed(Query *q, size_t side, const IrNode *node) {
    if (node->op != IR_IF || node->jumps.count != 1 || ir_is_added_check(node)) return;
    for (size_t way = 0; way < 2; way++)
        if (node->jumps.items[0] == VEC_LAST(node->blocks[way]->nodes))
            assume_branch(q, side, node->args.items[0], way == 0);
}

/* What must hold for control to get from the start of `structure` to `inner`. */
static void assume_reached(Query *q, size_t side, const IrNode *structure, const IrNode *inner) {
    while (structure != inner) {
        size_t way =
            structure->blocks[1] && !ir_precedes(inner, structure->blocks[1]->nodes.items[0]);
        const IrBlock *block = structure->blocks[way];
        if (structure->op == IR_IF) assume_branch(q, side, structure->args.items[0], way == 0);
        bool met_unknown = q->pair.met_unknown;
        for (size_t i = 0; i < ir_control_parameters(structure); i++)
            isl_pw_aff_free(pair_value(&q->pair, side, block->parameters.items[i]));
        q->pair.met_unknown = met_unknown;
        IrNode **holder = holder_of(block->nodes, inner);
        for (IrNode **earlier = block->nodes.items; earlier < holder; earlier++)
            assume_passed(q, side, *earlier);
        structure = *holder;
    }
}

static Query begin_query(const Indexing *x, const IrNode *loop) {
    Query q = {pair_begin(x, loop), loop, NULL};
    q.meeting = isl_set_copy(q.pair.facts);
    return q;
}

static isl_pw_aff *distance_along(Query *q, const IrNode *axis) {
    isl_pw_aff *second = pair_value(&q->pair, 1, axis);
    return isl_pw_aff_sub(second, pair_value(&q->pair, 0, axis));
}

static isl_pw_aff *magnitude(isl_pw_aff *value) {
    return isl_pw_aff_max(isl_pw_aff_neg(isl_pw_aff_copy(value)), value);
}

static isl_set *apart_by(Query *q, isl_pw_aff *least) {
    return isl_pw_aff_ge_set(magnitude(distance_along(q, ir_counter(q->loop))), least);
}

static isl_set *different_iterations(Query *q) {
    isl_pw_aff *step = magnitude(pair_value(&q->pair, 0, q->loop->args.items[2]));
    return apart_by(q, isl_pw_aff_max(step, pair_constant(&q->pair, 1)));
}

static bool is_empty(isl_set *set) {
    isl_bool is = isl_set_is_empty(set);
    isl_set_free(set);
    return is == isl_bool_true;
}

static bool is_shared(const Variable *variable, const void *context) {
    (void)context;
    return variable->is_shared;
}

typedef struct {
    const Indexing *x;
    const IrNode *outermost;
} Testing;

static bool can_be_tested(const Variable *variable, const void *context) {
    const Testing *t = context;
    return variable->is_shared && ir_precedes(variable->value, t->outermost) &&
           is_signed(variable->value->type) && !(t->x->variances.of[variable->value->id] & ON_DATA);
}

/* The shared values for which both accesses are made, in iterations as far apart as may be. */
static isl_set *long_runs(Query *q) {
    isl_set *far = apart_by(q, pair_constant(&q->pair, LONG_RUN));
    isl_set *runs = isl_set_intersect(isl_set_copy(q->pair.facts), far);
    if (is_empty(isl_set_copy(runs))) {
        isl_set_free(runs);
        runs = different_iterations(q);
        runs = isl_set_intersect(isl_set_copy(q->pair.facts), runs);
    }
    return pair_project(&q->pair, runs, is_shared, NULL);
}

static Wide fixed_distance(Query *q) {
    isl_pw_aff *distance = isl_pw_aff_intersect_domain(distance_along(q, ir_counter(q->loop)),
                                                       isl_set_copy(q->meeting));
    isl_val *least = isl_pw_aff_min_val(isl_pw_aff_copy(distance)),
            *greatest = isl_pw_aff_max_val(distance);
    bool is_fixed =
        isl_val_eq(least, greatest) == isl_bool_true && isl_val_is_int(least) == isl_bool_true;
    Wide result = is_fixed ? (Wide)isl_val_get_d(least) : 0;
    isl_val_free(least);
    isl_val_free(greatest);
    return result;
}

static isl_set *with_positive_values(isl_set *set) {
    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++)
        set = isl_set_lower_bound_si(set, isl_dim_param, (unsigned)i, 1);
    return set;
}

static bool covers(isl_set *set, isl_set *part) {
    return isl_set_is_subset(part, set) != isl_bool_false;
}

static void classify(Query *q, const IrNode *outermost, Dependence *found) {
    Testing testing = {q->pair.x, outermost};
    isl_set *runs = long_runs(q),
            *conflicts = pair_project(&q->pair, isl_set_copy(q->meeting), is_shared, NULL);
    found->is_exact = !q->pair.met_unknown && runs && conflicts;
    if (found->is_exact && isl_set_is_subset(runs, conflicts) == isl_bool_true) {
        found->kind = DEPENDENCE_CERTAIN;
        found->distance = fixed_distance(q);
    } else {
        runs = pair_project(&q->pair, runs, can_be_tested, &testing);
        conflicts = pair_project(&q->pair, conflicts, can_be_tested, &testing);
        if (!covers(conflicts, runs) &&
            pair_describe(&q->pair, isl_set_copy(conflicts), &found->condition)) {
            found->kind = DEPENDENCE_CONDITIONAL;
            found->is_usual = !is_empty(with_positive_values(
                isl_set_intersect(isl_set_copy(conflicts), isl_set_copy(runs))));
        }
    }
    isl_set_free(runs);
    isl_set_free(conflicts);
}

static bool is_private(const IrNode *loop, Access access) {
    const IrNode *root = access.address ? root_of(access.address) : NULL;
    return root && ir_precedes(loop, root) && allocation_of(root);
}

Dependence find_dependence(const Indexing *x, Aliases *aliases, const IrNode *loop,
                           const IrNode *outermost, Access write, Access other) {
    Dependence found = {DEPENDENCE_POSSIBLE, write.node, other.node, .is_exact = false};
    Place places[2];
    if (is_private(loop, write) || !may_overlap(aliases, write.address, other.address))
        return (Dependence){0};
    if (!locate_both(x, loop, write, other, places)) return found;
    if (have_common_axes(places[0], places[1]) &&
        share_own_subscript(x, loop, &places[0], &places[1]))
        return (Dependence){0};
    Query q = begin_query(x, loop);
    require_same_place(&q, (Access[]){write, other}, places);
    assume_reached(&q, 0, loop, write.node);
    assume_reached(&q, 1, loop, other.node);
    require(&q, different_iterations(&q));
    require(&q, isl_set_copy(q.pair.facts));
    if (is_empty(isl_set_copy(q.meeting)))
        found = (Dependence){0};
    else
        classify(&q, outermost, &found);
    isl_set_free(q.meeting);
    pair_end(&q.pair);
    return found;
}

/* Whether the accesses meet anywhere in what has been required. Ends the query. */
static bool may_meet(Query *q, const Access *accesses, const Place *places) {
    require_same_place(q, accesses, places);
    assume_reached(q, 0, q->loop, accesses[0].node);
    assume_reached(q, 1, q->loop, accesses[1].node);
    require(q, isl_set_copy(q->pair.facts));
    bool may = !is_empty(q->meeting);
    pair_end(&q->pair);
    return may;
}

bool may_meet_later(const Indexing *x, Aliases *aliases, const IrNode *loop, Timed first,
                    Timed second) {
    Access accesses[] = {first.access, second.access};
    Place places[2];
    if (is_private(loop, accesses[0]) || is_private(loop, accesses[1]) ||
        !may_overlap(aliases, accesses[0].address, accesses[1].address))
        return false;
    if (!locate_both(x, loop, accesses[0], accesses[1], places)) return true;
    if (have_common_axes(places[0], places[1]) &&
        share_own_subscript(x, loop, &places[0], &places[1]))
        return false;
    Query q = begin_query(x, loop);
    isl_pw_aff *gone = distance_along(&q, ir_counter(loop));
    require(&q,
            isl_pw_aff_pos_set(loop->args.items[2]->as.integer < 0 ? isl_pw_aff_neg(gone) : gone));
    isl_pw_aff *before = pair_affine(&q.pair, 0, &first.time);
    require(&q, isl_pw_aff_ge_set(before, pair_affine(&q.pair, 1, &second.time)));
    return may_meet(&q, accesses, places);
}

bool may_meet_across_points(const Indexing *x, Aliases *aliases, const IrNode *loop, InPoint a,
                            InPoint b, IrNodes *unbroadcast) {
    Access accesses[] = {a.access, b.access};
    Place places[2];
    if (!may_overlap(aliases, a.access.address, b.access.address)) return false;
    if (!locate_both(x, loop, a.access, b.access, places)) return true;
    for (size_t side = 0; side < 2; side++)
        places[side] = locate_unbroadcast(x->arena, accesses[side].address, loop, unbroadcast);
    Query q = begin_query(x, loop);
    isl_set *differ = isl_set_empty(isl_set_get_space(q.meeting));
    for (size_t axis = 0; axis < ir_rank(a.op); axis++) {
        isl_pw_aff *own = pair_value(&q.pair, 0, ir_indices(a.op).items[axis]);
        differ = isl_set_union(
            differ, isl_pw_aff_ne_set(own, pair_value(&q.pair, 1, ir_indices(b.op).items[axis])));
    }
    require(&q, differ);
    return may_meet(&q, accesses, places);
}

/* A parallel operation writes each element in one iteration. So whatever has the subscripts that
 * tell those iterations apart can meet the write only in its own. As in `m[i] -= m[j]`, the other
 * subscripts do not matter. */
static bool follows_write(const Indexing *x, Renaming r, const Place *place, const IrNode *writer,
                          const Place *written) {
    bool has_any = false;
    VEC_EACH (term, written->terms) {
        if (!moves(x, writer, term->index) && !moves(x, writer, term->stride)) continue;
        if (!have_same_subscript(r, place, written, term->stride)) return false;
        has_any = true;
    }
    return has_any && !writer->as.parallel.is_ordered;
}

static bool has_each_index(const IrNode *op, const Place *place) {
    VEC_EACH (index, ir_indices(op)) {
        bool has = false;
        VEC_EACH (term, place->terms) has |= term->index == *index;
        if (!has) return false;
    }
    return true;
}

/* Whether each iteration of `op` has one element for this store, which no other has. Under a branch
 * that takes a look at the indices, since the branch might be all that keeps iterations apart. */
static bool writes_own_element(const IrNode *op, Access write, const Place *place) {
    const IrNode *holder = *holder_of(op->blocks[0]->nodes, write.node);
    if (write.node->op != IR_STORE || holder == write.node) return write.node->op == IR_STORE;
    return !ir_block_repeats(IR_BLOCK_OF(holder)) && has_each_index(op, place);
}

static bool find_renaming(const Indexing *x, Inlining inlining, Renaming *r) {
    Place element = locate(x->arena, inlining.load->args.items[0]);
    const IrNode *allocation = allocation_of(element.root);
    *r = (Renaming){ir_indices(inlining.producer), {0}};
    VEC_EACH (term, element.terms) {
        if (r->to.count == r->from.count ||
            term->stride != allocation->results.items[1 + r->to.count])
            return false;
        VEC_PUSH(x->arena, r->to, term->index);
    }
    return r->to.count == r->from.count;
}

/* One row against a block of others is worth asking isl about. Shifted views, the other common
 * case, nearly always overlap. */
static bool may_be_other_rows(const Indexing *x, const IrNode *op, const Place *places) {
    for (size_t side = 0; side < 2; side++) {
        VEC_EACH (term, places[side].terms) {
            bool is_fixed = true;
            for (const Term *same = NULL; (same = next_on_axis(&places[side], same, term->stride));)
                is_fixed &= !moves(x, op, same->index);
            if (is_fixed) return true;
        }
    }
    return false;
}

static bool never_meet(const Indexing *x, Inlining inlining, Renaming r, const Place *places) {
    Query q = begin_query(x, inlining.consumer);
    for (size_t axis = 0; axis < r.from.count; axis++)
        pair_bind(&q.pair, 0, r.from.items[axis], pair_value(&q.pair, 0, r.to.items[axis]));
    require_same_place(&q, (Access[]){inlining.read, inlining.write}, places);
    require(&q, isl_set_copy(q.pair.facts));
    bool never = is_empty(q.meeting);
    pair_end(&q.pair);
    return never;
}

bool would_see_write(const Indexing *x, Inlining inlining) {
    const IrNode *op = inlining.consumer;
    Access read = inlining.read, write = inlining.write;
    Place places[2];
    Renaming r;
    if (!locate_both(x, op, read, write, places) || !find_renaming(x, inlining, &r)) return true;
    bool is_update =
        writes_own_element(op, write, &places[1]) && ir_precedes(inlining.load, write.node) &&
        have_common_axes(places[0], places[1]) && follows_write(x, r, &places[0], op, &places[1]);
    return !is_update && !(may_be_other_rows(x, op, places) && never_meet(x, inlining, r, places));
}

bool meet_only_in_step(const Indexing *x, const IrNode *first, Access a, const IrNode *second,
                       Access b) {
    if (!b.writes) return meet_only_in_step(x, second, b, first, a);
    Place places[2];
    Renaming r = {ir_indices(first), ir_indices(second)};
    return locate_both(x, second, a, b, places) && writes_own_element(second, b, &places[1]) &&
           has_each_index(second, &places[1]) && have_common_axes(places[0], places[1]) &&
           follows_write(x, r, &places[0], second, &places[1]);
}

/* The term that is just `index`, on an axis where nothing else changes within `op`; or NULL. */
static const Term *term_of_index(const Indexing *x, const IrNode *op, const Place *place,
                                 const IrNode *index) {
    VEC_EACH (own, place->terms) {
        bool is_alone = own->index == index;
        for (const Term *term = NULL; is_alone && (term = next_on_axis(place, term, own->stride));)
            is_alone = !moves(x, op, term->stride) && (term == own || !moves(x, op, term->index));
        if (is_alone) return own;
    }
    return NULL;
}

bool meet_only_in_row(const Indexing *x, const IrNode *first, Access a, const IrNode *second,
                      Access b, size_t rank) {
    Place places[2];
    Renaming r = {{ir_indices(first).items, rank, 0}, {ir_indices(second).items, rank, 0}};
    if (!locate_both(x, second, a, b, places) || !have_common_axes(places[0], places[1]))
        return false;
    VEC_EACH (index, r.to) {
        const Term *own = term_of_index(x, second, &places[1], *index);
        if (!own || !have_same_subscript(r, &places[0], &places[1], own->stride)) return false;
    }
    return true;
}
