/* typeinfer/dialects/dialects.h: where CPython and Numba's CPU target differ from numba-cuda, whose
 * rules are those of the builtin tables. Each `call_` function declines, emitting nothing, what is
 * the same in both. */
#pragma once

#include "typeinfer/typer.h"

/* python_numbers.c: a builtin on numbers under RULES_PYTHON. */
Operand call_as_python(Typer *t, const Call *call);

/* The result of any builtin, with the marks that Python would tell it by. */
Operand with_python_marks(Typer *t, const Call *call, Operand result);

/* Whether the operation being typed is one that its author's CPython ran. */
bool is_interpreted(const Typer *t);

/* The int, float or complex that has the value of `x`; the same for each number in a tuple. */
Operand as_python_number(Typer *t, Operand x);

const Type *python_float_type(Typer *t);
bool compares(const char *ufunc);

/* Calls the builtin as its table has it. On int64 and float64, that is nearly Python's. */
Operand call_plainly(Typer *t, const Call *call);

/* The code raises ZeroDivisionError if the number is zero. */
void require_nonzero(Typer *t, IrNode *divisor);

/* python_math.c: the code raises where this function of `math` does, given `result`. */
void check_math(Typer *t, const char *name, Operands args, Operand result);

/* python_integers.c: a Python int is an int64 marked weak, or a uint64 where it may reach 2**63.
 * The code raises OverflowError if one leaves those 64 bits, unless only its low bits are used. */

/* The operator behind `ufunc`, on Python ints and bools. Declines comparisons and `/`. */
Operand call_on_python_integers(Typer *t, const char *ufunc, Operands args);

/* NumPy takes a Python int for an int64 unless the call has a uint64 or a dtype. */
void pass_python_integers(Typer *t, Operands args);

/* `x + y`, `x - y` or `x * y` of two int64. */
IrNode *exact_arithmetic(Typer *t, IrOp op, IrNode *x, IrNode *y);
IrNode *unless_overflowed(Typer *t, IrNode *value, IrNode *has_overflowed);

/* The code raises, as Python and NumPy do, unless the Python number `x` fits an integer type. */
void require_fit(Typer *t, Operand x, const Type *integer);

/* The same for the numbers that a call such as `np.array([300], np.uint8)` has put in `result`. */
void check_new_elements(Typer *t, const Call *call, Operand result);

/* python_powers.c: `base ** exponent` of Python numbers. */
Operand python_power(Typer *t, const Call *call);

/* `+`, `-` or `*` of two int64, of which one may be a power that turns out to be a float. */
IrNode *arithmetic_with_powers(Typer *t, IrOp op, IrNode *x, IrNode *y);

/* The Python int `x` as a float64, which it may be already if it is such a power. */
IrNode *python_int_as_float(Typer *t, IrNode *x);

/* Whether `x` is such a power that has turned out a float; NULL if it is no such power. */
IrNode *is_negative_power(Typer *t, Operand x);
Operand whole_value_of_power(Typer *t, Operand x); /* which does not raise if it is one */

/* numba_cpu.c: a builtin under RULES_NUMBA_CPU. */
Operand call_as_numba_cpu(Typer *t, const Call *call);
extern const Builtin numba_cpu_rows[];

/* numba_expressions.c: an operator or ufunc that is given arrays. */
Operand call_numba_ufunc(Typer *t, const Call *call);

/* Whether this place is in runtime/prelude/dialects/, whose functions have their caller's rules. */
bool follows_its_caller(Span span);
