/* A GPU has no integer divider. For 0 <= n < 2^31 and 0 < d < 2^31, with s = ceil(log2(d)) and
 * m = ceil(2^(31 + s) / d), the quotient is exactly (2n * m) >> (32 + s). The stub computes m and
 * s; for d = 0 it gives m = 0, so the quotient is 0, as Numba's is. */
#include "compiler/analysis/ranges.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/tuning/tuning.h"
#include "compiler/program.h"

enum { DEEPEST_DIVISOR = 8, MOST_DIVISORS = 16 };

static const Builtin division_multiplier = {"division_multiplier",
                                            .lowering = {LOWER_HOST, "pyk_division_multiplier", 0}};
static const Builtin division_shift = {"division_shift",
                                       .lowering = {LOWER_HOST, "pyk_division_shift", 0}};

typedef struct {
    const Tuner *t;
    Ranges ranges;
    IrNodes divisors, parameters;
} Divider;

static bool stub_can_compute(const IrNode *value, unsigned depth) {
    if (!is_integer(value->type) || depth > DEEPEST_DIVISOR) return false;
    switch (value->op) {
    case IR_CONSTANT: return true;
    case IR_PARAMETER: return !value->as.place.owner;
    case IR_POSITION:
        return value->as.position.kind == POSITION_BLOCK_SIZE ||
               value->as.position.kind == POSITION_GRID_SIZE;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX:
        return stub_can_compute(value->args.items[0], depth + 1) &&
               stub_can_compute(value->args.items[1], depth + 1);
    case IR_CAST:
    case IR_ASSUME: return stub_can_compute(value->args.items[0], depth + 1);
    default: return false;
    }
}

static IrNode *compute_in_plan(IrBuilder *b, IrNode *value, IrNodes launch) {
    switch (value->op) {
    case IR_CONSTANT: return value;
    case IR_PARAMETER: return launch.items[PLAN_ARGUMENTS + value->as.place.index];
    case IR_POSITION: {
        size_t first = value->as.position.kind == POSITION_BLOCK_SIZE ? PLAN_BLOCK : PLAN_GRID;
        return ir_cast(b, value->type, launch.items[first + value->as.position.axis]);
    }
    case IR_CAST:
    case IR_ASSUME:
        return ir_cast(b, value->type, compute_in_plan(b, value->args.items[0], launch));
    default: {
        IrNode *x = compute_in_plan(b, value->args.items[0], launch);
        return ir_binary(b, value->op, x, compute_in_plan(b, value->args.items[1], launch));
    }
    }
}

void add_divisor_arguments(IrBuilder *plan, IrNodes divisors, IrNodes *launch) {
    VEC_EACH (divisor, divisors) {
        IrNodes args = IR_LIST(compute_in_plan(plan, *divisor, *launch));
        VEC_PUSH(plan->arena, *launch, ir_builtin(plan, &division_multiplier, type_uint32, args));
        VEC_PUSH(plan->arena, *launch, ir_builtin(plan, &division_shift, type_uint32, args));
    }
}

/* The divisor's multiplier and shift; NULL when there are too many divisors. */
static IrNode **parameters_for(IrRewriter *rw, IrNode *divisor) {
    Divider *d = rw->context;
    size_t index = 0;
    while (index < d->divisors.count && d->divisors.items[index] != divisor) index++;
    if (index == MOST_DIVISORS) return NULL;
    if (index == d->divisors.count) VEC_PUSH(rw->b.arena, d->divisors, divisor);
    while (d->parameters.count < 2 * d->divisors.count)
        VEC_PUSH(rw->b.arena, d->parameters, ir_add_parameter(&rw->b, NULL, type_uint32));
    return d->parameters.items + 2 * index;
}

/* A negative n has the floored quotient ~(~n // d). */
static IrNode *quotient(IrBuilder *b, IrNode *n, bool may_be_negative, IrNode *const *magic) {
    IrNode *sign = may_be_negative ? ir_binary(b, IR_SHR, n, ir_integer(b, type_uint32, 31))
                                   : ir_zero(b, type_int32);
    IrNode *size = ir_binary(b, IR_XOR, n, sign);
    return ir_binary(b, IR_XOR, divide_by_multiplying(b, size, magic[0], magic[1]), sign);
}

static bool replace_division(IrRewriter *rw, const IrNode *node) {
    const Divider *d = rw->context;
    if ((node->op != IR_FLOORDIV && node->op != IR_MOD) || node->type != type_int32) return false;
    const Range *operands = d->ranges.operands[node->id];
    IrNode *divisor = node->args.items[1], **magic;
    if (ir_is_constant(divisor) || operands[1].low < 0 || !stub_can_compute(divisor, 0) ||
        !(magic = parameters_for(rw, divisor)))
        return false;
    explain(d->t, TUNE_DIVISION, node->span, "this divides by a multiplier that the stub computes");
    IrBuilder *b = &rw->b;
    IrNode *n = rewritten(rw, node->args.items[0]), *by = rewritten(rw, divisor),
           *zero = ir_zero(b, type_int32);
    IrNode *result = quotient(b, n, operands[0].low < 0, magic);
    if (node->op == IR_MOD) result = ir_binary(b, IR_SUB, n, ir_binary(b, IR_MUL, result, by));
    if (operands[1].low == 0) result = ir_select(b, ir_binary(b, IR_EQ, by, zero), zero, result);
    rewrite_set(rw, node, result);
    return true;
}

IrFunc *multiply_for_division(const Tuner *t, IrFunc *kernel, IrNodes *divisors) {
    if (is_forbidden(t, TUNE_DIVISION)) return kernel;
    Divider d = {.t = t, .ranges = find_ranges(t->arena, kernel)};
    IrFunc *result = rewrite_function(t->arena, kernel, replace_division, &d);
    *divisors = d.divisors;
    /* The new parameters were made late, so a second rewrite puts them in order. */
    return d.divisors.count ? rewrite_function(t->arena, result, NULL, NULL) : kernel;
}

IrNode *divide_by_multiplying(IrBuilder *b, IrNode *n, IrNode *multiplier, IrNode *shift) {
    n = ir_cast(b, type_uint32, n);
    IrNode *high = ir_binary(b, IR_MULHI, ir_binary(b, IR_ADD, n, n), multiplier);
    return ir_cast(b, type_int32, ir_binary(b, IR_SHR, high, shift));
}
