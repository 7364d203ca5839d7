/* typeinfer/builtins/memory.h: arrays and pointers as operands: their parts, and loading and
 * storing what they hold. */
#pragma once

#include "typeinfer/typer.h"

/* An array taken apart. Strides count elements. */
typedef struct {
    const Type *element;
    Layout layout;
    bool readonly;
    IrNode *address;
    IrNodes shape, strides;
} View;

View view_of(Operand array);
Operand view_operand(Typer *t, View view);

/* What a load from an array of `element` gives: the same, unless it is packed. */
const Type *value_type_of(const Type *element);

/* A C-contiguous array at `address`. */
View dense_view(Typer *t, const Type *element, IrNode *address, IrNodes shape);
IrNode *view_size(Typer *t, View view);
View reversed_axes(Typer *t, View view);

/* `view` repeated to fill `shape`, which has at least as many axes. Raises if it does not fit. */
View broadcast_view(Typer *t, View view, IrNodes shape);

/* `view[index]` for an index that is known to be in range. */
Operand first_axis_item(Typer *t, View view, IrNode *index);

/* A record is not copied: the result refers to the memory. */
Operand load_value(Typer *t, const Type *type, IrNode *address);
Operand store_value(Typer *t, const Type *type, IrNode *address, Operand value);

/* Read-only storage. Equal contents share one. */
const IrStorage *constant_table(Typer *t, Bytes contents);

/* A read-only array of constant numbers, in their common type. One is kept for each `key`, unless
 * that is NULL. */
Operand table_of(Typer *t, const void *key, Operands values);

/* indexing.c: `whole[key]`, of an array or pointer, as a view, which has no dimensions when the key
 * picks one element. Its `element` is NULL after an error. */
View index_view(Typer *t, Operand whole, Operand key);

/* The address of one element for an atomic or a hinted access; NULL after an error. */
IrNode *element_address(Typer *t, Operand whole, Operand key, bool writes);

/* An integer `key` as a position among `extent`, counted from the end if negative. The second also
 * checks it, where the user's indices are checked. NULL after an error. */
IrNode *wrapped_index(Typer *t, Operand key, IrNode *extent);
IrNode *checked_index(Typer *t, Operand key, IrNode *extent, size_t axis);

/* They are in array functions, and under --bounds-check. */
bool checks_indices(const Typer *t);
void check_index(Typer *t, Operand key, IrNode *extent, size_t axis);

/* What a slice picks among `extent` positions. */
typedef struct {
    IrNode *start, *stop, *step;
} SliceBounds;
SliceBounds slice_bounds(Typer *t, Operand slice, IrNode *extent);

/* views.c: whether the axes from `first_axis` on are C-contiguous. */
IrNode *is_dense(Typer *t, View view, size_t first_axis);

/* Appends the arguments after the first, given one by one or as a tuple; false after reporting. */
bool read_extent_arguments(Typer *t, const Call *call, IrNodes *extents);

/* assign.c: `view[...] = value`, for a scalar, a tuple or an array. */
Operand assign_view(Typer *t, View view, Operand value);
bool require_writable(Typer *t, View target); /* false after reporting */

/* The typer of a ufunc whose last argument is the array for its results. */
Operand ufunc_into_array(Typer *t, const Call *call);
