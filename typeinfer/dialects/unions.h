/* typeinfer/dialects/unions.h: numbers whose type depends on the path that interpreted code took.
 *
 *     total = 0                      a Python int
 *     for x in pixels: total += x    a uint8 from the first iteration on, which wraps
 *     total + 10                     260 if it is still Python's 250, but 4 if it is a uint8
 *
 * Such a number is a tagged union of its *alternatives*, and an operation on it branches on the
 * tag. It always has its value converted to the alternatives' common type too, which is the union's
 * `element`. Most operations need no more than that, and then the tag is dead code. */
#pragma once

#include "typeinfer/typer.h"

/* unions.c */

static inline bool is_union(const Type *type) {
    return type->kind == TYPE_UNION;
}

static inline bool is_number_or_union(const Type *type) {
    return is_number(type) || is_union(type);
}

/* Of numbers or unions. It is a number if they have only one alternative between them. */
const Type *join_alternatives(Compiler *c, const Type *a, const Type *b);
Types alternatives_of(Compiler *c, const Type *type); /* a number has one */

/* A conversion from or to a union. */
Operand convert_union(Typer *t, Operand x, const Type *to);

/* `x` in its common type, which may have rounded it. Anything but a union is left as it is. */
Operand in_common_type(Operand x);

/* The same for each union within `x`, but the code raises rather than change an integer. */
Operand without_unions(Typer *t, Operand x);
const Type *type_without_unions(Typer *t, const Type *type);

/* The common type of a union may round a Python number, as a float32 does 0.1. Its *exact type* is
 * then the double-width one, and else the common type. A number is its own exact type. */
const Type *exact_type(const Type *type);
bool may_round(const Type *type);
Operand in_exact_type(Typer *t, Operand x); /* the code raises rather than change an integer */

/* A uint8 that names the alternative which a number or a union has, alike in all unions. With the
 * value in its exact type, it gives the union back. */
Operand alternative_rank(Typer *t, Operand x);
Operand union_from_rank(Typer *t, const Type *type, Operand exact, Operand rank);

IrNode *union_tag(Operand x); /* a uint8 that counts its alternatives, the Python ones first */
IrNode *has_alternative(Typer *t, Operand x, size_t index);
Operand alternative(Typer *t, Operand x, size_t index); /* its value, if it has that one now */

/* A union of this type, whose common type holds each alternative. */
Operand tagged(Typer *t, const Type *type, Operand common, IrNode *tag);

/* Ends the two sides of a branch with these values, and joins them. The type may be a conflict. */
Operand join_sides(Typer *t, IrNode *branch, const Operand *values);

/* Branches on the tag of `x`, and joins what `handle` gives for each alternative. One for which it
 * reports an error raises TypeError instead, unless all do. */
typedef Operand AlternativeHandler(Typer *t, Operand alternative, const void *context);
Operand dispatch(Typer *t, Operand x, AlternativeHandler *handle, const void *context);

/* union_calls.c */

bool has_union(Typer *t, const Type *type); /* it is one, or has one among its items */
bool has_several_types(const Type *type);   /* of a union, as compiled code would see them */

/* The first union within `whole`, replaced by `*part` if that is given, and else stored there. */
Operand exchange_union(Typer *t, Operand whole, Operand *part);

/* A builtin that is given a union; declines other calls. */
Operand call_builtin_on_unions(Typer *t, const Call *call);

/* The same for a function that is not interpreted, and so has one type for each argument. */
Operand call_compiled_on_unions(Typer *t, const Function *function, const Jit *jit,
                                const Call *call);

/* `min` and `max`, which give one of their operands as it is. */
Operand python_extreme(Typer *t, const Call *call);
