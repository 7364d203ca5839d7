/* `_pyk`: the primitives that only the prelude uses. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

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

static Operand is_debug(Typer *t, const Call *call) {
    (void)call;
    return literal_bool(t, t->mode.debug);
}

// clang-format off
const Builtin prelude_rows[] = {
    {"_pyk.refuse", "string string -> ?", TYPER(refuse)},
    {"_pyk.check", "bool string string ... -> none", TYPER(check)},
    {"_pyk.debug", "-> ?", TYPER(is_debug), .flags = BUILTIN_VALUE},
    {"_pyk.rint", "f32 -> f32; f64 -> f64", LLVM("llvm.roundeven")},
    {"_pyk.ilogb", "f32 -> i32; f64 -> i32", LIBM("ilogb")},
    {0},
};
// clang-format on
