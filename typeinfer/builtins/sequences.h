/* typeinfer/builtins/sequences.h: iteration and unpacking.
 * Everything that device code can iterate has a length and can give its nth item, so every `for`
 * is a counted loop. */
#pragma once

#include "typeinfer/typer.h"

bool is_iterable(const Type *type);
bool require_iterable(Typer *t, const Type *type); /* false after reporting */
IrNode *sequence_length(Typer *t, Operand x);

/* `n` is in range. An iterator ignores it, and gives its next item. */
Operand sequence_item(Typer *t, Operand x, IrNode *n);

/* False when the length is not a constant. */
bool has_constant_length(Typer *t, Operand x, int64_t *count);
bool all_items(Typer *t, Operand x, Operands *items);

/* Whether one loop cannot serve all the items: they come from a tuple whose members differ in type
 * or kind, or are instances held by reference, or from `literal_unroll`. The numbers of a list
 * count as one type. */
bool has_mixed_tuple(const Type *type);

typedef struct {
    Operand iterable;
    IrNodes bounds; /* start, stop and step of the loop's counter */
} Iteration;

/* If `iterable` is not one, this reports it, and the items are errors. */
Iteration begin_iteration(Typer *t, Operand iterable);

/* Starts an iteration of `loop`. Its body may call `next` too, and then there are fewer items than
 * iterations. */
void skip_if_used_up(Typer *t, const Iteration *iteration, IrNode *loop);
Operand iteration_item(Typer *t, const Iteration *iteration, IrNode *counter);

/* `zip` finds that one of its sequences has ended only after it has taken from the earlier ones.
 * The first gives the rounds of a loop for which that can show, or NULL; the second follows it. */
IrNode *rounds_of_lossy_zip(Typer *t, Operand iterable);
void take_surplus(Typer *t, Operand zip, IrNode *rounds);

/* `count` values, of which the one at `star` (or none: SIZE_MAX) takes the surplus as a tuple.
 * Empty after an error. */
Operands unpack(Typer *t, Operand value, size_t count, size_t star);

/* The nth element of an array in C order, as an array with no dimensions. */
Operand flat_element(Typer *t, Operand array, IrNode *n);

/* iterators.c: `*x` as a tuple; the length must be a constant. */
Operand spread_to_tuple(Typer *t, Operand x);

/* `x`, where the user's code may run before it is read. An error if that could show that a
 * generator in it has been run already. */
Operand for_reading_later(Typer *t, Operand x);

/* `x`, but that `zip(...)` and its kin remember how far they have been read, as a variable must.
 * One that would be unrolled does so only if it `is_reread`. */
Operand keeping_its_place(Typer *t, Operand x, bool is_reread);

/* tuples.c: the one type that the members have, or that those of a list join in; else NULL. */
const Type *uniform_member(Typer *t, const Type *tuple);
Operand pick_member(Typer *t, Operand tuple, IrNode *index); /* the index is in range */
IrNode *position_in_sequence(Typer *t, Operand x,
                             Operand key); /* of a tuple or list; checked, or NULL */
Type list_description(Typer *t);           /* for `composite` */

/* The one of `values` whose key equals `wanted`. If there is none, `fallback`;
 * or if that has no type, this raises KeyError. */
Operand look_up(Typer *t, Operand wanted, Operands keys, Operands values, Operand fallback);
