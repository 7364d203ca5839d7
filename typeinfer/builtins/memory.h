/* typeinfer/builtins/memory.h: arrays, pointers and records as operands: their parts, and loading
 * and storing what they hold. */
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

/* A C-contiguous array at `address`. */
View dense_view(Typer *t, const Type *element, IrNode *address, IrNodes shape);
IrNode *view_size(Typer *t, View view);

/* `array[key]` as a view, which has no dimensions when the key picks one element.
 * Its `element` is NULL after an error. */
View index_view(Typer *t, Operand array_or_pointer, Operand key);

/* The address of one element for an atomic or a hinted access; NULL after an error. */
IrNode *element_address(Typer *t, Operand array_or_pointer, Operand key, bool writes);

/* `view[index]` for an index that is known to be in range. */
Operand first_axis_item(Typer *t, View view, IrNode *index);

/* A record is not copied: the result refers to the memory. */
Operand load_value(Typer *t, const Type *type, IrNode *address);
Operand store_value(Typer *t, const Type *type, IrNode *address, Operand value);

/* Fields of records, arrays of records, namedtuples and vectors. */
bool has_field(const Type *type, Symbol name);
Operand load_field(Typer *t, Operand whole, Symbol name);
Operand store_field(Typer *t, Operand whole, Symbol name, Operand value);

/* `view[...] = value`, for a scalar, a tuple or an array. */
Operand assign_view(Typer *t, View view, Operand value);
