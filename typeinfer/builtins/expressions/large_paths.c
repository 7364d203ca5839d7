/* How the prelude hands a large problem to a library, or to kernels of its own. See
 * compiler/ir/stub_calls.h and compiler/passes/arrays/large_paths.c. */
#include "compiler/ir/markers.h"
#include "compiler/ir/stub_calls.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"

/* `if _pyk.calls_library(is_large):`, or the same for another tuning. */
static Operand takes_large_path(Typer *t, const Call *call) {
    TuningKind kind = (TuningKind)call->row->lowering.code;
    TuningPolicy policy = t->c->settings.tuning.of[kind].policy;
    bool is_forced = policy == TUNE_WHEREVER_LEGAL;
    bool suits_target =
        t->c->settings.target == TARGET_CUDA || (is_forced && kind != TUNE_LIBRARIES);
    IrNode *is_large = is_forced ? ir_bool(&t->b, true) : call->args.items[0].leaves[0];
    if (!t->mode.in_array_function || !suits_target || policy == TUNE_NEVER ||
        ir_is_integer(is_large, false))
        return literal_bool(t, false);
    return scalar(t, ir_builtin(&t->b, &large_marker, type_boolean, IR_LIST(is_large)));
}

/* The stub's function gets the address of each array, which is dense, and an int64 for each number.
 */
static Operand call_library_function(Typer *t, const Call *call) {
    IrNodes operands = {0};
    VEC_EACH (arg, call->args)
        VEC_PUSH(t->arena, operands,
                 is_array(arg->type) ? arg->leaves[0] : ir_cast(&t->b, type_int64, arg->leaves[0]));
    ir_builtin(&t->b, call->row, type_int64, operands);
    return constant_operand(type_none);
}

// clang-format off
#define LIBRARY(name, function, needs, read) \
    {name, "any ... -> ?", {LOWER_HOST, function, HOST_TAKES_CALL | (needs)}, .typer = call_library_function, .effects = EFFECTS_OF_STUB_WORK, .only_read = (read)}

const Builtin large_path_rows[] = {
    {"_pyk.calls_library", "bool -> ?", TYPER_WITH(takes_large_path, TUNE_LIBRARIES)},
    {"_pyk.sorts_by_radix", "bool -> ?", TYPER_WITH(takes_large_path, TUNE_RADIX)},
    LIBRARY("_pyk.cufft", "pyk_fft", HOST_NEEDS_CUFFT, 1),
    LIBRARY("_pyk.cufft_to_real", "pyk_fft", HOST_NEEDS_CUFFT, 0), /* which overwrites its input */
    LIBRARY("_pyk.cusolver", "pyk_factorise", HOST_NEEDS_CUSOLVER, 0),
    {0},
};
// clang-format on
