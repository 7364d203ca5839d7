/* typeinfer/builtins/expressions/expressions.h: NumPy's operations on whole arrays, and its rules
 * for scalars. Each operation becomes one allocation and one map (compiler/ir/parallel.h); fusion
 * is a later pass. Those that are made of others are Python in runtime/prelude/expressions/. */
#pragma once

#include "typeinfer/builtins/memory.h"

/* A call of a builtin that was made for scalars or for Numba's rules, where it meets arrays or
 * NumPy's rules. Declines any other, and emits nothing then. */
Operand call_as_numpy(Typer *t, const Call *call);

/* Whether the builtin `name`, written as `spelling` or NULL, is `+=` or one of its kin. */
bool updates_in_place(const char *name, const char *spelling);

/* Whether NumPy would make an array of it: a tuple, list or range. */
bool is_listed(const Type *type);

bool is_ufunc(const Type *type); /* of a `@vectorize` function */

/* Whether `callee` is one, and the call gives it an array. */
bool is_ufunc_of_arrays(Operand callee, const Call *call);

/* Calls a function of scalars for each element of the arrays among the arguments, which broadcast.
 * It takes `out=` too. */
Operand call_for_elements(Typer *t, Operand callee, const Call *call);

/* Functions in runtime/prelude/expressions/ are typed as part of their caller and by NumPy's rules,
 * so constant axes stay constants and equal extents stay one value. */
bool is_expanded(const SsaFunction *function);
Operand expand_function(Typer *t, const SsaFunction *function, Operands args);

/* Whether an untyped `py.iterate` loops over a call of that builtin. */
bool iterates_call_of(const Typer *t, const IrNode *loop, const char *name);

/* reshaping.c: the typers of those builtins. */
BuiltinTyper reshape, ravel, as_contiguous_array;

/* orders.c. If a builtin has made `result` since the node `first_id`, notes whose order in memory
 * NumPy would give it. */
void note_order(Typer *t, const Call *call, Operand result, uint32_t first_id);

/* Whether going through `view` in C order goes forwards in memory. */
IrNode *steps_forwards(Typer *t, View view);

/* Notes that what is being computed depends on that order. */
void note_use_of_layout(Typer *t, View view);

/* What to do instead of a NumPy function that is not supported; NULL for other names. */
const char *advice_for_numpy(const char *name);

/* dispatch.c: `np.add.reduce(...)` and the like. Declines any other name. */
Operand call_ufunc_method(Typer *t, const Call *call);

extern const Builtin creation_rows[], arranging_rows[], selecting_rows[], reduction_rows[],
    ufunc_method_rows[], sorting_rows[], counting_rows[], product_rows[], signal_rows[],
    linalg_rows[], fft_rows[], random_number_rows[], scipy_rows[];
extern const Builtin expression_primitive_rows[], stencil_rows[], draw_rows[], large_path_rows[];
