/* `_pyk`: the primitives that only the prelude uses. */
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/dialects.h"

/* `_pyk.refuse(message, help)` is a compile error, shown at the user's call. */
static Operand refuse(Typer *t, const Call *call) {
    return fail(t, call->args.items[1].type->name, "%s", call->args.items[0].type->name);
}

/* `_pyk.check(condition, "ValueError", message, integers...)` raises unless the condition holds. */
static Operand check(Typer *t, const Call *call) {
    IrNodes values = {0};
    for (size_t i = 3; i < call->args.count; i++)
        VEC_PUSH(t->arena, values, ir_cast(&t->b, type_int64, call->args.items[i].leaves[0]));
    ir_raise_if(&t->b, ir_unary(&t->b, IR_NOT, call->args.items[0].leaves[0]),
                call->args.items[1].type->name, call->args.items[2].type->name, values);
    return constant_operand(type_none);
}

static Operand exact_product(Typer *t, const Call *call) {
    return scalar(t, exact_arithmetic(t, IR_MUL, call->args.items[0].leaves[0],
                                      call->args.items[1].leaves[0]));
}

/* NumPy's own function, for code that is typed by other rules. */
static Operand call_numpy(Typer *t, const Call *call) {
    Mode callers = switch_rules(t, RULES_PYTHON);
    Operand result = apply(t, call->row->lowering.name, call->args);
    t->mode = callers;
    return result;
}

/* The length that a sequence pattern sees; -1 for what is no sequence. */
static Operand pattern_length(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    return is_tuple(type) ? apply(t, "builtins.len", call->args) : literal_int(t, -1);
}

static Operand element(Typer *t, const Call *call) {
    return flat_element(t, call->args.items[0], call->args.items[1].leaves[0]);
}

static Operand in_memory_order(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]);
    return view_operand(t, view.layout == LAYOUT_F ? reversed_axes(t, view) : view);
}

// clang-format off
const Builtin prelude_rows[] = {
    {"_pyk.refuse", "string string -> ?", TYPER(refuse)},
    {"_pyk.check", "bool string string ... -> none", TYPER(check)},
    {"_pyk.sequence_length", "any -> ?", TYPER(pattern_length)},
    {"_pyk.element", "array i64 -> ?", TYPER(element)},
    {"_pyk.in_memory_order", "array -> ?", TYPER(in_memory_order)},
    {"_pyk.product_overflows", "i64 i64 -> bool", OP(IR_MUL_OVERFLOWS)},
    {"_pyk.exact_product", "i64 i64 -> i64", TYPER(exact_product)},
    {"_pyk.round", NULL, TYPER(call_numpy), .lowering = {LOWER_TYPER, "numpy.round", 0}},
    {"_pyk.diag", NULL, TYPER(call_numpy), .lowering = {LOWER_TYPER, "numpy.diag", 0}},
    {"_pyk.rint", "f32 -> f32; f64 -> f64", LLVM("llvm.roundeven")},
    {"_pyk.ilogb", "f32 -> i32; f64 -> i32", LIBM("ilogb")},
    {0},
};
// clang-format on
