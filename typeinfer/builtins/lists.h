/* typeinfer/builtins/lists.h: lists whose length is known only at run time, which only array
 * functions have. A list of constant length is a tuple, and becomes one of these *growing* lists
 * where two lengths meet, as around a loop that appends.
 *
 * An item is taken apart into numbers and arrays. Each such part has a *column*: an array with one
 * more axis, which has room for at least `count` items. A union that its common type would round
 * is two parts: its exact value and its rank. The list is a bundle of the columns, that count and
 * the least dtype of its array, whose `element` is the item's type.
 * runtime/prelude/expressions/lists.py has the methods. */
#pragma once

#include "typeinfer/typer.h"

static inline bool is_growing_list(const Type *type) {
    return is_bundle(type, "list");
}

/* In code that concatenates a list of arrays, such lists have a fourth member. It is -1 until an
 * item of another length comes. Then the column is *packed*, with one row of an item at each index,
 * and that member counts the rows. Nothing but appending and concatenating works after that. */
static inline bool may_be_packed(const Type *growing) {
    return growing->members.count > 3;
}

static inline bool is_any_list(const Type *type) {
    return is_list(type) || is_growing_list(type);
}

/* list_types.c: the first three give a growing list, or NULL if there can be no such one. */
const Type *join_lists(Typer *t, const Type *a, const Type *b);
const Type *list_type_for(Typer *t, const Type *item, const Type *source); /* its items' sequence */
const Type *list_type_with(Typer *t, const Type *list, const Type *item, bool is_appended);

/* What NumPy would find, if each number that may be Python's or NumPy's were NumPy's. */
const Type *array_dtype(const Type *type);

void allow_packing(Typer *t, const Type *growing); /* from the next attempt at typing on */

/* lists.c */
Operand convert_list(Typer *t, Operand list, const Type *growing);

Operand list_item(Typer *t, Operand growing, IrNode *index); /* which is in range */

/* This decides what becomes of a Python number among narrower NumPy ones. */
typedef enum {
    LIST_FOR_NUMPY,      /* the dtype is NumPy's choice; the code raises if the item changes that */
    LIST_FOR_CONVERSION, /* only a step to another dtype, so it is as wide as it must be */
    LIST_FOR_CALLER,     /* as wide too, and it may have no rows */
} ListUse;
Operand list_as_array(Typer *t, Operand growing, ListUse use); /* a new one */

/* The same list, with room for so many more items if those are numbers. */
Operand with_room_for(Typer *t, Operand growing, IrNode *items);

/* `is_reserved` promises that with_room_for has made room. */
Operand list_with(Typer *t, Operand list, Operand item, bool is_reserved);

/* With the item at `index` replaced; that is in range. */
Operand list_replacing(Typer *t, Operand list, IrNode *index, Operand item);

bool holds_only_numbers(const Type *growing); /* and no arrays or lists */

/* changes.c */
bool is_container(const Type *type); /* a list or a dict */
bool changes_container(Typer *t, const char *method);

extern const Builtin list_rows[], change_rows[];
