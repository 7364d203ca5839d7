/* compiler/types/number.h: what numbers of each type can hold, and how types promote. */
#pragma once

#include "compiler/types/type.h"

/* Holds every int64 and every uint64, and the sums and differences of any two. */
__extension__ typedef __int128 Wide;

Wide integer_min(const Type *integral);
Wide integer_max(const Type *integral);
Wide integer_wrap(const Type *integral, Wide value); /* keeps the low bits */

/* Truncates as PTX's `cvt.rzi` does: it saturates, and 8-bit targets take the low byte of the
 * 16-bit result, unless they come from a half type. */
Wide integer_from_float(const Type *integer, const Type *from, double value);

typedef struct {
    int fraction_bits, bias;
} FloatFormat;

FloatFormat float_format(const Type *type);

/* The nearest value of a floating-point type, ties to even. */
double float_round(const Type *type, double value);
double float_from_integer(const Type *type, Wide value);

/* Between a value and its bits in memory. */
uint64_t float_to_bits(const Type *type, double value);
double float_from_bits(const Type *type, uint64_t bits);

/* Python's `//` and `%`; the divisor is not zero. */
Wide floor_divide(Wide a, Wide b);
Wide floor_modulo(Wide a, Wide b);

void text_add_wide(Text *text, Wide value);

/* numpy.promote_types. Beside any other type but the 8-bit ones, bfloat16 counts as float32. */
const Type *promote_types(const Type *a, const Type *b);

/* 0 to 3: bool, integer, float, complex. */
int number_category(const Type *type);

/* NumPy 2's rule where `weak` is the type of a Python number. */
const Type *promote_weak(const Type *strong, const Type *weak);

/* Gives each Python number (MARK_WEAK) among `numbers` the type that it takes beside the others. */
Types adapt_weak_types(Arena *arena, Types numbers);

const Type *complex_of(const Type *part);
