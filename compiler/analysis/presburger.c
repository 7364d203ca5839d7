#include "compiler/analysis/presburger.h"

#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

enum { MOST_ISL_OPERATIONS = 400000, MOST_EXPANSIONS = 64, MOST_CLAUSES = 8 };

static const Wide FAR = (Wide)1 << 40; /* a bound beyond this says nothing of use */

static isl_set *everything(const Pair *p) {
    return isl_set_universe(isl_space_params_alloc(p->isl, 0));
}

Pair pair_begin(const Indexing *x, const IrNode *loop_or_parallel) {
    Pair p = {x, axes_within(&x->variances, loop_or_parallel), isl_ctx_alloc(),
              .budget = MOST_EXPANSIONS};
    isl_options_set_on_error(p.isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(p.isl, MOST_ISL_OPERATIONS);
    p.facts = everything(&p);
    return p;
}

void pair_end(Pair *p) {
    for (size_t side = 0; side < 2; side++)
        MAP_EACH (entry, p->known[side]) isl_pw_aff_free((*entry)->value);
    VEC_EACH (variable, p->variables) isl_id_free(variable->id);
    isl_set_free(p->facts);
    isl_ctx_free(p->isl);
}

static isl_val *number(const Pair *p, Wide value) {
    Wide size = value < 0 ? -value : value;
    isl_val *result = isl_val_int_from_chunks(p->isl, 2, sizeof(uint64_t), &size);
    return value < 0 ? isl_val_neg(result) : result;
}

isl_pw_aff *pair_constant(Pair *p, Wide value) {
    return isl_pw_aff_val_on_domain(everything(p), number(p, value));
}

static void add_fact(Pair *p, isl_set *fact) {
    p->facts = isl_set_intersect(p->facts, fact);
}

/* low <= x < high */
static isl_set *between(isl_pw_aff *low, isl_pw_aff *x, isl_pw_aff *high) {
    isl_set *from_low = isl_pw_aff_le_set(low, isl_pw_aff_copy(x));
    return isl_set_intersect(from_low, isl_pw_aff_lt_set(isl_pw_aff_copy(x), high));
}

/* Counting up to `stop`, or for a negative `direction` down to it. */
static isl_set *on_the_way(Pair *p, size_t side, isl_pw_aff *counter, AxisBounds bounds,
                           int direction) {
    isl_pw_aff *start = bounds.start ? pair_value(p, side, bounds.start) : pair_constant(p, 0),
               *stop = pair_value(p, side, bounds.stop);
    if (direction > 0) return between(start, counter, stop);
    return between(isl_pw_aff_add(stop, pair_constant(p, 1)), counter,
                   isl_pw_aff_add(start, pair_constant(p, 1)));
}

static void bound_counter(Pair *p, size_t side, isl_pw_aff *counter, AxisBounds bounds) {
    if (!bounds.step) {
        p->met_unknown = true;
        isl_set *upwards = on_the_way(p, side, counter, bounds, 1);
        add_fact(p, isl_set_union(upwards, on_the_way(p, side, counter, bounds, -1)));
        return;
    }
    add_fact(p, on_the_way(p, side, counter, bounds, bounds.direction));
    if (bounds.step == bounds.direction) return;
    isl_pw_aff *gone = isl_pw_aff_sub(isl_pw_aff_copy(counter), pair_value(p, side, bounds.start));
    add_fact(p, isl_pw_aff_zero_set(
                    isl_pw_aff_mod_val(gone, number(p, bounds.step * bounds.direction))));
}

static bool is_shared(const Pair *p, const IrNode *value) {
    return !(p->x->variances.of[value->id] & p->moving);
}

static isl_pw_aff *new_variable(Pair *p, size_t side, const IrNode *value) {
    Variable made = {value, NULL, is_shared(p, value)};
    made.id = isl_id_alloc(p->isl, arena_printf(p->x->arena, "v%zu", p->variables.count), NULL);
    VEC_PUSH(p->x->arena, p->variables, made);
    isl_pw_aff *variable = isl_pw_aff_param_on_domain_id(everything(p), isl_id_copy(made.id));
    Range range = range_of(&p->x->ranges, value);
    AxisBounds bounds;
    if (find_axis_bounds(value, &bounds)) {
        bound_counter(p, side, variable, bounds);
        return variable;
    }
    p->met_unknown |= !made.is_shared;
    if (range.low > -FAR)
        add_fact(p, isl_pw_aff_le_set(pair_constant(p, range.low), isl_pw_aff_copy(variable)));
    if (range.high < FAR)
        add_fact(p, isl_pw_aff_ge_set(pair_constant(p, range.high), isl_pw_aff_copy(variable)));
    return variable;
}

static isl_pw_aff *choose(isl_set *condition, isl_pw_aff *if_true, isl_pw_aff *if_false) {
    return isl_pw_aff_cond(isl_set_indicator_function(condition), if_true, if_false);
}

static isl_pw_aff *wrapped(Pair *p, size_t side, const IrNode *node) {
    isl_pw_aff *index = pair_value(p, side, node->args.items[0]);
    isl_pw_aff *from_end =
        isl_pw_aff_add(isl_pw_aff_copy(index), pair_value(p, side, node->args.items[1]));
    return choose(isl_pw_aff_nonneg_set(isl_pw_aff_copy(index)), index, from_end);
}

void pair_assume_inside(Pair *p, size_t side, const IrNode *wrap) {
    isl_pw_aff *index = pair_value(p, side, wrap->args.items[0]),
               *extent = pair_value(p, side, wrap->args.items[1]);
    add_fact(p, between(isl_pw_aff_neg(isl_pw_aff_copy(extent)), index, extent));
    isl_pw_aff_free(index);
}

/* What `node` divides by, if it is a quotient or a remainder by a positive constant; else 0. */
static Wide constant_divisor(const IrNode *node) {
    if (node->args.count != 2 || !ir_is_constant(node->args.items[1])) return 0;
    Wide operand = node->args.items[1]->as.integer;
    if (node->op == IR_FLOORDIV || node->op == IR_MOD) return operand > 0 ? operand : 0;
    if (node->op == IR_SHR) return operand < 63 ? (Wide)1 << operand : 0;
    return node->op == IR_AND && operand >= 0 && !(operand & (operand + 1)) ? operand + 1 : 0;
}

/* Clears `*is_known` if the value is of no such kind. */
static isl_pw_aff *piecewise(Pair *p, size_t side, const IrNode *node, bool *is_known) {
    IrNode *const *args = node->args.items;
    Wide divisor = constant_divisor(node);
    if (divisor && (node->op == IR_MOD || node->op == IR_AND))
        return isl_pw_aff_mod_val(pair_value(p, side, args[0]), number(p, divisor));
    if (divisor)
        return isl_pw_aff_floor(
            isl_pw_aff_scale_down_val(pair_value(p, side, args[0]), number(p, divisor)));
    if (node->op == IR_WRAP) return wrapped(p, side, node);
    if (node->op != IR_MIN && node->op != IR_MAX && node->op != IR_SELECT) {
        *is_known = false;
        return NULL;
    }
    isl_pw_aff *first = pair_value(p, side, args[node->op == IR_SELECT]),
               *second = pair_value(p, side, VEC_LAST(node->args));
    if (node->op == IR_SELECT) return choose(pair_condition(p, side, args[0]), first, second);
    return node->op == IR_MIN ? isl_pw_aff_min(first, second) : isl_pw_aff_max(first, second);
}

void pair_bind(Pair *p, size_t side, const IrNode *value, isl_pw_aff *meaning) {
    map_put(p->x->arena, &p->known[side], value, meaning);
}

static isl_pw_aff *atom(Pair *p, size_t side, const IrNode *value) {
    if (is_shared(p, value)) side = 0;
    if (!map_get(&p->known[side], value)) {
        bool is_known = p->budget && is_integer(value->type) && ir_is_operation(value);
        p->budget -= is_known;
        isl_pw_aff *meaning = is_known ? piecewise(p, side, value, &is_known) : NULL;
        /* Slices clamp their bounds, and each clamp would otherwise double the cases. */
        meaning = isl_pw_aff_coalesce(isl_pw_aff_gist_params(meaning, isl_set_copy(p->facts)));
        pair_bind(p, side, value, is_known ? meaning : new_variable(p, side, value));
    }
    return isl_pw_aff_copy(map_get(&p->known[side], value));
}

isl_pw_aff *pair_affine(Pair *p, size_t side, const Affine *form) {
    isl_pw_aff *sum = pair_constant(p, form->constant);
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++)
        sum = isl_pw_aff_add(
            sum, isl_pw_aff_scale_val(atom(p, side, term->atom), number(p, term->factor)));
    return sum;
}

isl_pw_aff *pair_value(Pair *p, size_t side, const IrNode *value) {
    Affine form = affine_of(p->x, value);
    return pair_affine(p, side, &form);
}

static isl_set *comparison(Pair *p, size_t side, const IrNode *node) {
    isl_pw_aff *x = pair_value(p, side, node->args.items[0]),
               *y = pair_value(p, side, node->args.items[1]);
    if (node->op == IR_LT) return isl_pw_aff_lt_set(x, y);
    if (node->op == IR_LE) return isl_pw_aff_le_set(x, y);
    return node->op == IR_EQ ? isl_pw_aff_eq_set(x, y) : isl_pw_aff_ne_set(x, y);
}

isl_set *pair_condition(Pair *p, size_t side, const IrNode *condition) {
    IrNode *const *args = condition->args.items;
    bool is_open = p->budget && ir_is_arithmetic(condition) && is_integral(args[0]->type);
    p->budget -= is_open;
    if (is_open && condition->op == IR_NOT)
        return isl_set_complement(pair_condition(p, side, args[0]));
    if (is_open && (condition->op == IR_AND || condition->op == IR_OR)) {
        isl_set *first = pair_condition(p, side, args[0]),
                *second = pair_condition(p, side, args[1]);
        return condition->op == IR_AND ? isl_set_intersect(first, second)
                                       : isl_set_union(first, second);
    }
    if (is_open && ir_has_trait(condition->op, TRAIT_COMPARISON) && is_integer(args[0]->type))
        return comparison(p, side, condition);
    const IrNode *tested = is_open && condition->op == IR_CAST ? args[0] : condition;
    return isl_pw_aff_non_zero_set(pair_value(p, side, tested));
}

isl_set *pair_project(const Pair *p, isl_set *set, VariableFilter *keeps, const void *context) {
    VEC_EACH (variable, p->variables) {
        int place = keeps(variable, context)
                        ? -1
                        : isl_set_find_dim_by_id(set, isl_dim_param, variable->id);
        if (place >= 0) set = isl_set_project_out(set, isl_dim_param, (unsigned)place, 1);
    }
    return isl_set_coalesce(set);
}

typedef struct {
    const Pair *p;
    Condition *condition;
} Reader;

/* False unless it is small, so that the stub can compute with it. */
static bool read_number(isl_val *value, Wide *result) {
    double real = isl_val_get_d(value);
    bool is_small = value && real > INT16_MIN && real < INT16_MAX;
    *result = is_small ? (Wide)real : 0;
    isl_val_free(value);
    return is_small;
}

static bool read_form(const Pair *p, isl_constraint *constraint, Affine *form) {
    isl_space *space = isl_constraint_get_space(constraint);
    bool fits = read_number(isl_constraint_get_constant_val(constraint), &form->constant);
    VEC_EACH (variable, p->variables) {
        int place = isl_space_find_dim_by_id(space, isl_dim_param, variable->id);
        Wide factor = 0;
        fits = fits &&
               (place < 0 ||
                read_number(isl_constraint_get_coefficient_val(constraint, isl_dim_param, place),
                            &factor));
        fits =
            fits && (!factor || affine_add(form, &(Affine){0, 1, {{variable->value, 1}}}, factor));
    }
    isl_space_free(space);
    return fits;
}

/* Leaving a constraint out only makes the condition hold in more places. */
static isl_stat read_constraint(isl_constraint *constraint, void *context) {
    const Reader *r = context;
    Affine form = {0}, opposite = {0};
    if (read_form(r->p, constraint, &form)) {
        VEC_PUSH(r->p->x->arena, VEC_LAST(*r->condition), form);
        if (isl_constraint_is_equality(constraint) && affine_add(&opposite, &form, -1))
            VEC_PUSH(r->p->x->arena, VEC_LAST(*r->condition), opposite);
    }
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat read_clause(isl_basic_set *clause, void *context) {
    const Reader *r = context;
    VEC_PUSH(r->p->x->arena, *r->condition, (Clause){0});
    isl_stat status = isl_basic_set_foreach_constraint(clause, read_constraint, context);
    isl_basic_set_free(clause);
    return status;
}

bool pair_describe(const Pair *p, isl_set *set, Condition *condition) {
    set = isl_set_coalesce(isl_set_remove_divs(set));
    bool is_read =
        set && isl_set_n_basic_set(set) <= MOST_CLAUSES &&
        isl_set_foreach_basic_set(set, read_clause, &(Reader){p, condition}) == isl_stat_ok;
    isl_set_free(set);
    VEC_EACH (clause, *condition) is_read &= clause->count > 0;
    return is_read;
}
