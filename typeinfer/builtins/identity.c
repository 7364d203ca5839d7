#include "typeinfer/builtins/identity.h"

#include <string.h>

#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/host/host.h"

static IrNode *are_alike(Typer *t, Operand a, Operand b) {
    bool have_one_type = a.type->element == b.type->element && a.type->ndim == b.type->ndim;
    IrNode *same = ir_bool(&t->b, have_one_type);
    for (size_t i = 0; have_one_type && i < a.type->leaves.count; i++)
        same = ir_binary(&t->b, IR_AND, same,
                         ir_binary(&t->b, IR_EQ, ir_bitcast(&t->b, type_int64, a.leaves[i]),
                                   ir_bitcast(&t->b, type_int64, b.leaves[i])));
    return same;
}

static bool makes_view(const char *name) {
    return has_word(
        " getitem T mT broadcast_to diagonal expand_dims flip fliplr flipud moveaxis ravel "
        "reshape rollaxis rot90 swapaxes transpose view ",
        strrchr(name, '.') + 1);
}

Operand as_new_view(Typer *t, const char *name, Operand source, Operand result) {
    if (!t->inference->compares_arrays || !is_host_code(t) ||
        !span_is_users(t->function->tree->span) || !is_array(source.type) ||
        !is_array(result.type) || !makes_view(name))
        return result;
    Operand view = operand_of(t, result.type, leaves_of(result));
    view.leaves[0] =
        ir_builtin(&t->b, &view_marker, type_address,
                   IR_LIST(result.leaves[0], are_alike(t, source, result), source.leaves[0]));
    return view;
}

static bool is_listed_copy(Operand array) {
    return array.type->readonly && array.leaves[0]->op == IR_ELEMENT &&
           !direct_storage(array.leaves[0]) && !is_function_parameter(root_of(array.leaves[0]));
}

/* Numba compares only the leaves. Once Python's `is` is met, the entry point is typed again. */
static Operand identical(Typer *t, const Call *call) {
    if (call->args.count != 2) return DECLINED;
    Operand a = call->args.items[0], b = call->args.items[1];
    if (!is_array(a.type) || !is_array(b.type)) return DECLINED;
    IrNode *same = are_alike(t, a, b);
    if (is_host_code(t) && span_is_users(t->function->tree->span)) {
        if (is_listed_copy(a) || is_listed_copy(b))
            return fail(
                t, "compare their positions in the list instead",
                "a list of varying length holds copies, so `is` cannot find an array in it");
        if (!t->inference->compares_arrays) ask_for_another_attempt(t->inference);
        t->inference->compares_arrays = true;
        same = ir_builtin(&t->b, &identity_marker, type_boolean,
                          IR_LIST(a.leaves[0], b.leaves[0], same));
    }
    return scalar(t, call->row->lowering.code ? same : ir_unary(&t->b, IR_NOT, same));
}

// clang-format off
const Builtin identity_rows[] = {
    {"operator.is_", NULL, TYPER_WITH(identical, true), .doc = "`a is b`. Under Numba's rules, it is whether both view the same memory in the same way."},
    {"operator.is_not", NULL, TYPER_WITH(identical, false)},
    {0},
};
// clang-format on
