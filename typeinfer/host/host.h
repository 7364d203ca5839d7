/* typeinfer/host/host.h: what a host function does beside NumPy: it launches kernels, and makes and
 * copies device arrays. Every array is on the GPU here, and marks say where the author had it. All
 * streams are the caller's one, so work runs in the source's order.
 */
#pragma once

#include "compiler/ir/markers.h"
#include "typeinfer/typer.h"

/* Whether the code being typed is interpreted, and no part of a kernel or a ufunc. */
static inline bool is_host_code(const Typer *t) {
    return t->mode.in_array_function && t->mode.dialect == RULES_PYTHON;
}

/* calls.c */

/* A launch, a decorator of Numba's, or a function that only the host can call; declines others. */
Operand call_from_host(Typer *t, Operand callee, const Call *call);

bool is_decorator(const Type *type); /* of Numba's */
Operand refuse_host_builtin(Typer *t, const char *name);

/* Whether a module or a library name is for files, the network or plots. It may be NULL. */
bool is_input_or_output(const char *name);
Operand refuse_input_or_output(Typer *t, const char *name);

/* reporters.c */
bool is_reporter(const char *module_or_null);
bool is_silent(const Type *type);
Operand silent_value(Typer *t, const char *dotted_name);
Operand call_silent(Typer *t, Operand callee, const Call *call);

/* launches.c */
bool is_kernel(const Type *type);
Operand launch_kernel(Typer *t, Operand configured, const Call *call);
extern const Builtin launch_rows[];

/* gufuncs.c */
Operand call_gufunc(Typer *t, Operand gufunc, const Call *call);

/* kinds.c */
Operand call_cupy(Typer *t, Operand function, const Call *call);

/* Gives an array or a function some of MARKS_OF_ARRAYS, unless they are 0. Other values stay as
 * they are. The second does so to the arrays of a tuple too. */
Operand placed(Typer *t, Operand x, unsigned marks);
Operand all_placed(Typer *t, Operand x, unsigned marks);

/* False after reporting that an array's kind depends on the path taken. */
bool require_kind(Typer *t, const Type *array);

/* Whether the array is an instance of `np.ndarray` or CuPy's, or has an attribute that shows its
 * kind. They decline where that makes no difference. */
Operand test_kind(Typer *t, const Type *array, const Type *class);
Operand has_attribute_of_kind(Typer *t, const Type *array, const char *name);

Operand class_of_array(Typer *t, const Type *array); /* what the caller gave counts as NumPy's */

/* Builtins see no marks on their arrays. Returns those that the result gets, if any. */
unsigned take_placing_marks(Typer *t, Call *call);

/* arrays.c */
Operand transferred(Typer *t, Operand array, Doubt why); /* see `transfer_marker` */
Operand read_only_copy(Typer *t, Operand array);
extern const Builtin host_rows[];
