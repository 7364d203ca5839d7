/* typeinfer/builtins/expressions/nests.h: what the operations on whole arrays are built from. */
#pragma once

#include "compiler/ir/parallel.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/memory.h"

/* shapes.c */

/* What these shapes broadcast to. The code raises ValueError if they do not. */
typedef VEC(IrNodes) Shapes;
IrNodes broadcast_shapes(Typer *t, Shapes shapes);
IrNodes broadcast_index_shapes(Typer *t, Shapes shapes); /* or IndexError */

/* The code raises ValueError unless `from` broadcasts to exactly `to`. */
void require_broadcast(Typer *t, IrNodes from, IrNodes to);

/* Where an operand with that `extent` is read for `index` among `wanted`. */
IrNode *broadcast_index(Typer *t, IrNode *extent, IrNode *wanted, IrNode *index);

/* Whether broadcasts made `extent` from one of their `operands`; and, if so, where that was read.
 */
bool grew_from(const IrNode *extent, const IrNode *operands);
IrNode *operand_index(Typer *t, IrNode *extent, const IrNode *operands, IrNode *index);

/* The code raises IndexError unless a mask has the shape of the axes that it covers. */
void require_same_shape(Typer *t, IrNodes mask, IrNodes covered, size_t first_axis);

/* Where `indices` come in C order. */
IrNode *flat_position(Typer *t, IrNodes shape, IrNodes indices);

/* An integer or a tuple of them, as extents that are not negative; false after reporting. */
bool read_shape(Typer *t, Operand shape, IrNodes *extents);

/* A bit for each axis that None, a constant or a tuple of them names; false after reporting. */
bool read_axes(Typer *t, Operand axes, size_t ndim, uint64_t *chosen);

/* nests.c */

View new_array(Typer *t, const Type *element, IrNodes shape);

/* The address of an element; the indices are in range. */
IrNode *address_at(Typer *t, View view, IrNodes indices);

/* The element of `x` at `indices` once it is broadcast to `shape`; `x` itself if it is no array. */
Operand broadcast_element(Typer *t, Operand x, IrNodes shape, IrNodes indices);

/* A new array of what `compute` gives at each position; a tuple of arrays if that is a tuple, and
 * the value itself if `shape` is empty. `compute` runs twice, since the first time finds the type.
 */
typedef Operand ElementMaker(Typer *t, const void *context, IrNodes indices);
Operand tabulate(Typer *t, IrNodes shape, ElementMaker *compute, const void *context);

/* The type of what `compute` gives; it runs in a block that is then dropped, with any warnings. */
const Type *element_type(Typer *t, size_t ndim, ElementMaker *compute, const void *context);

/* `callee(...)` for each element of the arrays among the arguments. If `like` is an array, they are
 * broadcast to its shape. */
Operand map_elements(Typer *t, Operand callee, const Call *call, Operand like);

/* A new array with the elements of `array`, converted. */
Operand copy_as(Typer *t, Operand array, const Type *element);

/* An array of the numbers in a tuple, list or range, nested to any depth; anything else as it is.
 */
Operand listed_array(Typer *t, Operand x);
Operand listed_values(Typer *t, Operand x); /* the same, where its dtype will not show */

/* Whether `x` is an array that an expression has made, or a view of one. */
bool is_computed(Typer *t, Operand x);

Operand library_function(Typer *t, const char *name);

/* orders.c: `view`, which NumPy might make a copy. It would not if `is_right` holds, and its new
 * arrays were in C order. */
View marked_unsure(Typer *t, View view, IrNode *is_right, unsigned proved);

/* folds.c: `_pyk.reduce`, `_pyk.scan` and `_pyk.count`. */
Operand fold_axes(Typer *t, const Call *call);
Operand ufunc_identity(Typer *t, const Call *call);
Operand ufunc_widens(Typer *t, const Call *call);
Operand scan_axis(Typer *t, const Call *call);
Operand reduce_axes(Typer *t, const Call *call);
Operand count_along_axes(Typer *t, const Call *call);

/* stores.c */

/* `target[...] = value`, as if all of `value` were read first. */
Operand store_elements(Typer *t, View target, Operand value);

/* The same for `out=` and `+=`, where NumPy allows only conversions within a kind or upwards. */
Operand store_result(Typer *t, Operand out, Operand value, const char *operation);
bool can_store_result(const Type *element, const Type *out);

/* `value`, or a copy of it if storing into `target` might change it. */
Operand safe_from(Typer *t, View target, Operand value);
Operand set_items(Typer *t, const Call *call); /* may decline */

/* Whether two addresses are in different arrays, one of which is new. */
bool are_surely_apart(IrNode *a, IrNode *b);

/* masks.c */

typedef struct Selection {
    Operand mask;
    IrNode *flat;  /* the address of a copy with one axis */
    IrNode *count; /* of its true elements */
    const struct Selection *earlier;
} Selection;

/* An unchanged mask gives the same one again, so that `y[m] = f(x[m])` has one count. */
const Selection *select_by(Typer *t, Operand mask);

/* Where the nth true element comes in C order; and `_pyk.selected(mask)`, the array of those. */
IrNode *selected_position(Typer *t, const Selection *selection, IrNode *n);
Operand selected_positions(Typer *t, const Call *call);

IrNodes unravelled(Typer *t, IrNodes shape, IrNode *position); /* undoes flat_position */

/* Stores a scalar wherever the mask, which covers the axes from `first_axis` on, is set. */
Operand fill_masked(Typer *t, View target, Operand mask, size_t first_axis, Operand value);

/* einsum.c: `_pyk.aligned`. */
Operand align_by_subscripts(Typer *t, const Call *call);

/* picking.c: indexing by arrays. */
bool has_array_index(Operand key);
Operand load_picked(Typer *t, const Call *call);
Operand store_picked(Typer *t, const Call *call);

/* dispatch.c */
bool has_array(Operands args);

/* Removes the keyword argument `name`, and gives it, or None. */
Operand take_keyword(Typer *t, Call *call, const char *name);

/* Removes a ufunc's output, which is given by keyword or after `inputs` others. None if it is not.
 */
Operand take_output(Typer *t, Call *call, size_t inputs);
size_t ufunc_inputs(Typer *t, const Builtin *ufunc);

/* How many arguments come before `out`, if `name` works element by element; else 0. */
size_t elementwise_inputs(Typer *t, const char *name);

/* Whether a ufunc with an output is a plain loop in the calling thread, which needs no temporary.
 */
bool fills_in_one_thread(Typer *t, const Call *call);

/* The ufunc behind an operator or a builtin such as `abs`, or NULL. */
const char *ufunc_of_operator(const char *name);
Operand apply_operator_ufunc(Typer *t, const char *ufunc, const Call *call);
