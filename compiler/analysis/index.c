#include "compiler/analysis/index.h"

#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"

enum { AFFINE_BUDGET = 40 }; /* operations behind one form, which may share operands */

Indexing analyse_indices(Arena *arena, const IrFunc *fn) {
    return (Indexing){arena, fn, find_ranges(arena, fn), find_variances(arena, fn), false};
}

static bool add_term_to(Affine *sum, const IrNode *atom, Wide factor) {
    size_t at = 0;
    while (at < sum->count && sum->terms[at].atom != atom) at++;
    if (at == MOST_AFFINE_TERMS) return false;
    if (at == sum->count) sum->terms[sum->count++] = (AffineTerm){atom, 0};
    sum->terms[at].factor += factor;
    if (!sum->terms[at].factor) sum->terms[at] = sum->terms[--sum->count];
    return true;
}

static bool is_small(Wide factor) {
    return factor >= INT32_MIN && factor <= INT32_MAX;
}

bool affine_add(Affine *sum, const Affine *other, Wide factor) {
    if (!is_small(factor)) return false;
    sum->constant += factor * other->constant;
    for (size_t i = 0; i < other->count; i++)
        if (!add_term_to(sum, other->terms[i].atom, factor * other->terms[i].factor)) return false;
    return true;
}

Wide affine_factor(const Affine *form, const IrNode *atom) {
    for (size_t i = 0; i < form->count; i++)
        if (form->terms[i].atom == atom) return form->terms[i].factor;
    return 0;
}

bool affine_equal(const Affine *a, const Affine *b) {
    Affine difference = *a;
    return affine_add(&difference, b, -1) && !difference.count && !difference.constant;
}

static bool cannot_wrap(const Indexing *x, const IrNode *node) {
    const Range *operands = x->ranges.operands[node->id];
    return (node->proved & PROVED_NO_OVERFLOW) || (x->sums_are_exact && node->type == type_int64) ||
           range_within(range_arithmetic(node->op, operands[0], operands[node->args.count - 1]),
                        range_of_type(node->type));
}

/* Whether the value is that of its first operand. */
static bool passes_value_on(const Indexing *x, const IrNode *node) {
    if (node->op == IR_ASSUME)
        return x->variances.of[node->id] & ON_ANY_AXIS; /* else keep its range */
    if ((node->op != IR_CAST && node->op != IR_WRAP) || !is_integer(node->args.items[0]->type))
        return false;
    Range operand = x->ranges.operands[node->id][0];
    return node->op == IR_WRAP ? operand.low >= 0
                               : range_within(operand, range_of_type(node->type));
}

static bool add_value(const Indexing *x, Affine *sum, const IrNode *value, Wide factor,
                      unsigned *budget) {
    if (!*budget || !is_small(factor)) return false;
    --*budget;
    if (ir_is_constant(value)) {
        sum->constant += factor * value->as.integer;
        return true;
    }
    IrNode *const *args = value->args.items;
    if (is_integer(value->type) && passes_value_on(x, value))
        return add_value(x, sum, args[0], factor, budget);
    bool is_linear =
        value->op == IR_ADD || value->op == IR_SUB || value->op == IR_NEG ||
        (value->op == IR_MUL && ir_is_constant(args[1]) && is_small(args[1]->as.integer));
    if (!is_linear || !cannot_wrap(x, value)) return add_term_to(sum, value, factor);
    if (value->op == IR_MUL)
        return add_value(x, sum, args[0], factor * args[1]->as.integer, budget);
    return (value->op == IR_NEG || add_value(x, sum, args[0], factor, budget)) &&
           add_value(x, sum, VEC_LAST(value->args), value->op == IR_ADD ? factor : -factor, budget);
}

Affine affine_of(const Indexing *x, const IrNode *value) {
    Affine sum = {0};
    unsigned budget = AFFINE_BUDGET;
    return add_value(x, &sum, value, 1, &budget) ? sum : (Affine){0, 1, {{value, 1}}};
}

bool find_axis_bounds(const IrNode *value, AxisBounds *bounds) {
    const IrNode *owner = value->op == IR_PARAMETER ? value->as.place.owner : NULL;
    if (!owner || value->as.place.index >= ir_control_parameters(owner)) return false;
    IrNode *const *args = owner->args.items;
    if (owner->op == IR_PARALLEL) {
        *bounds = (AxisBounds){NULL, args[value->as.place.index], 1, 1};
        return true;
    }
    Wide step = ir_is_constant(args[2]) ? args[2]->as.integer : 0;
    int direction = step < 0 ? -1 : step > 0 || (owner->proved & PROVED_POSITIVE_DIVISOR);
    *bounds = (AxisBounds){args[0], args[1], step, direction};
    return true;
}

/* NULL if the form has no counter of known direction. */
static const AffineTerm *innermost_counter(const Affine *form, AxisBounds *bounds) {
    const AffineTerm *found = NULL;
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        AxisBounds own;
        if (!find_axis_bounds(term->atom, &own) || !own.direction) continue;
        if (found && !ir_precedes(found->atom, term->atom)) continue;
        found = term;
        *bounds = own;
    }
    return found;
}

/* Puts in the place of a counter the end of its range that makes the sum greatest. */
static bool replace_counter(const Indexing *x, Affine *sum, AffineTerm counter, AxisBounds bounds) {
    bool is_at_stop = counter.factor * bounds.direction > 0;
    const IrNode *end = is_at_stop ? bounds.stop : bounds.start;
    Affine extreme = end ? affine_of(x, end) : (Affine){0};
    if (is_at_stop) extreme.constant -= bounds.direction;
    return add_term_to(sum, counter.atom, -counter.factor) &&
           affine_add(sum, &extreme, counter.factor);
}

static Wide greatest_value(const Indexing *x, const Affine *form) {
    Wide greatest = form->constant;
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        Range factor = {term->factor, term->factor};
        greatest += range_arithmetic(IR_MUL, factor, range_of(&x->ranges, term->atom)).high;
    }
    return greatest;
}

/* In `for i in range(1, n - 1)`, `i + 1 - n` is at most `(n - 2) + 1 - n`, whatever n is. */
bool is_at_most(const Indexing *x, const Affine *a, Wide gap, const Affine *b) {
    Affine excess = *a;
    excess.constant += gap;
    if (!affine_add(&excess, b, -1)) return false;
    while (greatest_value(x, &excess) > 0) {
        AxisBounds bounds;
        const AffineTerm *counter = innermost_counter(&excess, &bounds);
        if (!counter || !replace_counter(x, &excess, *counter, bounds)) return false;
    }
    return true;
}

/* A diagonal's stride is the sum of two axes'. */
static void add_term(Arena *arena, Place *place, Term term) {
    if (term.stride->op != IR_ADD) {
        VEC_PUSH(arena, place->terms, term);
        return;
    }
    VEC_EACH (stride, term.stride->args)
        add_term(arena, place, (Term){term.index, *stride, term.scale});
}

Place locate(Arena *arena, IrNode *address) {
    if (address->op != IR_ELEMENT) return (Place){.root = address, .address = address};
    Place place = locate(arena, address->args.items[0]);
    place.address = address;
    for (size_t i = 1; i < address->args.count; i += 2) {
        Term term = {address->args.items[i], address->args.items[i + 1], address->as.scale};
        if (term.scale == 1 && ir_is_constant(term.index) && ir_is_integer(term.stride, 1))
            place.offset += term.index->as.integer;
        else
            add_term(arena, &place, term);
    }
    return place;
}

Place locate_unbroadcast(Arena *arena, IrNode *address, const IrNode *boundary,
                         IrNodes *conditions) {
    Place place = locate(arena, address);
    VEC_EACH (term, place.terms) {
        while (term->stride->op == IR_SELECT && ir_is_integer(term->stride->args.items[2], 0) &&
               ir_precedes(term->stride->args.items[0], boundary)) {
            IrNode *condition = term->stride->args.items[0];
            bool is_new = true;
            VEC_EACH (known, *conditions) is_new &= *known != condition;
            if (is_new) VEC_PUSH(arena, *conditions, condition);
            term->stride = term->stride->args.items[1];
        }
    }
    return place;
}

IrNode *element_of(IrNode *address) {
    bool is_offset = address->op == IR_ELEMENT && address->as.scale == 1 &&
                     address->args.count == 3 && ir_is_constant(address->args.items[1]) &&
                     ir_is_integer(address->args.items[2], 1);
    return is_offset ? address->args.items[0] : address;
}

/* Whether `stride` is that of an argument's or an allocation's axis, or some steps along one. */
static bool follows_an_axis(const IrNode *stride) {
    if (stride->op != IR_MUL && stride->op != IR_NEG)
        return stride->op == IR_PARAMETER || stride->op == IR_RESULT;
    return follows_an_axis(stride->args.items[0]);
}

/* Steps over bytes, as through a record's fields, are in the offsets. */
static bool may_be_reshaped(const Place *place, const Place *other) {
    VEC_EACH (term, place->terms)
        if (!follows_an_axis(term->stride) || (term->scale == 1 && place->offset != other->offset))
            return true;
    return false;
}

static bool has_strides_of(const Place *place, const Place *other) {
    VEC_EACH (wanted, other->terms) {
        bool has = false;
        VEC_EACH (term, place->terms) has |= ir_same(term->stride, wanted->stride);
        if (!has) return false;
    }
    return true;
}

bool have_common_axes(Place first, Place second) {
    if (!may_be_reshaped(&first, &second) && !may_be_reshaped(&second, &first)) return true;
    const IrNode *x = element_of(first.address), *y = element_of(second.address);
    return x->op == IR_ELEMENT && y->op == IR_ELEMENT && x->args.items[0] == y->args.items[0] &&
           (has_strides_of(&first, &second) || has_strides_of(&second, &first));
}

bool is_multiple_of(const IrNode *stride, const IrNode *axis) {
    if (ir_same(stride, axis)) return true;
    if (stride->op != IR_MUL && stride->op != IR_NEG) return false;
    return is_multiple_of(stride->args.items[0], axis) ||
           is_multiple_of(VEC_LAST(stride->args), axis);
}

/* An axis is known by a stride that is no product, since a slice multiplies it by its step. */
bool shares_an_axis(const IrNode *stride, const IrNode *other) {
    if (stride->op != IR_MUL && stride->op != IR_NEG) return is_multiple_of(other, stride);
    VEC_EACH (factor, stride->args)
        if (!ir_is_constant(*factor) && shares_an_axis(*factor, other)) return true;
    return false;
}

/* The factor of `axis` in `index`; 0 unless all else in it is the same along that axis. */
static Wide slope(const Indexing *x, const IrNode *index, const IrNode *axis, Variance bit) {
    Affine form = affine_of(x, index);
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++)
        if (term->atom != axis && (x->variances.of[term->atom->id] & bit)) return 0;
    return affine_factor(&form, axis);
}

Step step_along(const Indexing *x, IrNode *address, const IrNode *axis, Variance bit) {
    const Variance *of = x->variances.of;
    Place place = locate(x->arena, address);
    Step step = {.is_known = !(of[place.root->id] & bit)};
    VEC_EACH (term, place.terms) {
        if (!((of[term->index->id] | of[term->stride->id]) & bit)) continue;
        Wide bytes = slope(x, term->index, axis, bit) * (Wide)term->scale;
        bool is_fixed = ir_is_constant(term->stride);
        step.is_known &=
            bytes && !(of[term->stride->id] & bit) && !step.stride && (is_fixed || !step.bytes);
        step.bytes += is_fixed ? bytes * term->stride->as.integer : bytes;
        if (!is_fixed) step.stride = term->stride;
    }
    return step;
}

static LinearTerm *term_with(LinearAddress address, const IrNode *stride) {
    VEC_EACH (term, address.terms)
        if (term->stride == stride) return term;
    return NULL;
}

LinearAddress linearise(const Indexing *x, IrNode *address) {
    Place place = locate(x->arena, address);
    LinearAddress linear = {.root = place.root};
    VEC_PUSH(x->arena, linear.terms, (LinearTerm){NULL, {.constant = place.offset}});
    VEC_EACH (term, place.terms) {
        IrNode *stride = ir_is_constant(term->stride) ? NULL : term->stride;
        if (!term_with(linear, stride))
            VEC_PUSH(x->arena, linear.terms, (LinearTerm){.stride = stride});
        Affine index = affine_of(x, term->index);
        Wide factor = (Wide)term->scale * (stride ? 1 : term->stride->as.integer);
        if (!affine_add(&term_with(linear, stride)->bytes, &index, factor))
            return (LinearAddress){0};
    }
    return linear;
}

static IrNode *rewrite_as_int64(IrRewriter *rw, const IrNode *value) {
    return ir_cast(&rw->b, type_int64, rewritten(rw, value));
}

static IrNode *rewrite_sum(IrRewriter *rw, const Affine *form) {
    IrBuilder *b = &rw->b;
    IrNode *sum = ir_int64(b, (int64_t)form->constant);
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++)
        sum = ir_binary(b, IR_ADD, sum,
                        ir_binary(b, IR_MUL, rewrite_as_int64(rw, term->atom),
                                  ir_int64(b, (int64_t)term->factor)));
    return sum;
}

IrNode *rewrite_address(IrRewriter *rw, LinearAddress address) {
    IrNode *sum = rewritten(rw, address.root);
    VEC_EACH (term, address.terms) {
        IrNode *stride = term->stride ? rewrite_as_int64(rw, term->stride) : ir_int64(&rw->b, 1);
        sum = ir_element(&rw->b, sum, 1, IR_LIST(rewrite_sum(rw, &term->bytes), stride));
    }
    return sum;
}

static bool are_steps_apart(LinearAddress from, LinearAddress to, const IrNode *counter,
                            Wide steps) {
    if (!from.root || from.root != to.root || from.terms.count != to.terms.count) return false;
    VEC_EACH (term, from.terms) {
        const LinearTerm *other = term_with(to, term->stride);
        Affine moved = term->bytes;
        moved.constant += steps * affine_factor(&moved, counter);
        if (!other || !affine_equal(&moved, &other->bytes)) return false;
    }
    return true;
}

bool linear_equal(LinearAddress a, LinearAddress b) {
    return are_steps_apart(a, b, NULL, 0);
}

bool find_steps_between(LinearAddress from, LinearAddress to, const IrNode *counter, Wide *steps) {
    VEC_EACH (term, from.terms) {
        const LinearTerm *other = term_with(to, term->stride);
        Wide factor = affine_factor(&term->bytes, counter);
        if (!factor || !other) continue;
        *steps = (other->bytes.constant - term->bytes.constant) / factor;
        return are_steps_apart(from, to, counter, *steps);
    }
    return false;
}

/* An array's strides are parameters or results in the order of its axes, whichever way a view has
 * arranged them. */
Wide depth_of_axis(const IrNode *stride) {
    if (ir_is_constant(stride)) {
        Wide size = stride->as.integer < 0 ? -stride->as.integer : stride->as.integer;
        return (Wide)INT64_MAX - size;
    }
    if (stride->op == IR_SELECT) return depth_of_axis(stride->args.items[1]);
    if (!ir_is_operation(stride)) return (Wide)stride->as.place.index;
    return stride->args.count ? depth_of_axis(stride->args.items[0]) : 0;
}

/* A contiguous array's stride is the product of the extents further in. */
static size_t count_factors(const IrNode *stride) {
    if (stride->op == IR_CAST || stride->op == IR_ASSUME)
        return count_factors(stride->args.items[0]);
    return stride->op == IR_MUL ? 1 + count_factors(stride->args.items[0]) : 1;
}

int compare_depths(const IrNode *first, const IrNode *second) {
    Wide a = depth_of_axis(first), b = depth_of_axis(second);
    if (a != b) return a > b ? 1 : -1;
    size_t factors[] = {count_factors(first), count_factors(second)};
    return (factors[0] < factors[1]) - (factors[0] > factors[1]);
}

const IrNode *innermost_stride(const Indexing *x, IrNode *address, Variance bits) {
    const IrNode *found = NULL;
    Place place = locate(x->arena, address);
    VEC_EACH (term, place.terms)
        if ((x->variances.of[term->index->id] & bits) &&
            (!found || compare_depths(term->stride, found) > 0))
            found = term->stride;
    return found;
}

typedef struct {
    const Indexing *x;
    const IrNode *axes[2];
    int balance;
} Adjacency;

static void note_adjacency(void *context, IrNode *node) {
    Adjacency *a = context;
    if (node->op != IR_LOAD && node->op != IR_STORE) return;
    const IrNode *strides[2];
    for (size_t which = 0; which < 2; which++)
        strides[which] =
            innermost_stride(a->x, node->args.items[0], a->x->variances.axis[a->axes[which]->id]);
    if (strides[0] && strides[1]) a->balance += compare_depths(strides[0], strides[1]);
}

int compare_adjacency(const Indexing *x, IrNodes nodes, const IrNode *first, const IrNode *second) {
    Adjacency adjacency = {x, {first, second}, 0};
    ir_walk(&(IrBlock){.nodes = nodes}, note_adjacency, &adjacency);
    return adjacency.balance;
}

IrNodes adjacent_axis_last(const Indexing *x, const IrNode *op) {
    IrNodes axes = ir_concatenate(x->arena, ir_indices(op), (IrNodes){0});
    for (size_t axis = 0; axis + 1 < axes.count; axis++) {
        IrNode *index = axes.items[axis];
        if (compare_adjacency(x, op->blocks[0]->nodes, index, VEC_LAST(axes)) <= 0) continue;
        axes.items[axis] = VEC_LAST(axes);
        VEC_LAST(axes) = index;
    }
    return axes;
}

bool is_adjacent_within(const Indexing *x, const IrNode *inner, const IrNode *outer) {
    return compare_adjacency(x, inner->blocks[0]->nodes, VEC_LAST(ir_indices(inner)), outer) >= 0;
}

bool is_scattered_along(const Indexing *x, IrNode *address, const IrNode *axis) {
    Place place = locate(x->arena, address);
    VEC_EACH (term, place.terms) {
        if (!varies_with(&x->variances, term->index, axis)) continue;
        if (x->variances.of[term->index->id] & ON_DATA) return true;
        VEC_EACH (other, place.terms)
            if (compare_depths(other->stride, term->stride) > 0) return true;
    }
    return false;
}
