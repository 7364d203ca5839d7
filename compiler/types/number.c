#include "compiler/types/number.h"

#include <math.h>
#include <string.h>

Wide integer_min(const Type *integral) {
    return is_signed(integral) ? -((Wide)1 << (type_bits(integral) - 1)) : 0;
}

Wide integer_max(const Type *integral) {
    return ((Wide)1 << (type_bits(integral) - is_signed(integral))) - 1;
}

Wide integer_wrap(const Type *integral, Wide value) {
    Wide modulus = (Wide)1 << type_bits(integral);
    value &= modulus - 1;
    return value > integer_max(integral) ? value - modulus : value;
}

Wide integer_from_float(const Type *integer, const Type *from, double value) {
    const Type *target =
        integer->size == 1 && !is_half(from) ? type_integer(2, is_signed(integer)) : integer;
    Wide result;
    if (isnan(value))
        result = from->size == 8 || target->size == 8 ? (Wide)1 << (type_bits(target) - 1) : 0;
    else if (value <= (double)integer_min(target))
        result = integer_min(target);
    else if (value >= (double)integer_max(target))
        result = integer_max(target);
    else
        result = (Wide)value;
    return integer_wrap(integer, result);
}

FloatFormat float_format(const Type *type) {
    if (type->size > 2) return type->size == 4 ? (FloatFormat){23, 127} : (FloatFormat){52, 1023};
    return type->kind == TYPE_FLOAT16 ? (FloatFormat){10, 15} : (FloatFormat){7, 127};
}

/* For a normal result. This and `half_exponent` run for each element of a table, where `ldexp` and
 * `ilogb` would take most of the time. */
static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The exponent of `value`'s leading bit, or the lowest normal one for a subnormal. */
static int half_exponent(FloatFormat format, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
    return exponent < 1 - format.bias ? 1 - format.bias : exponent;
}

double float_round(const Type *type, double value) {
    if (type->size == 8 || !isfinite(value)) return value;
    if (type->size == 4) return (float)value;
    FloatFormat format = float_format(type);
    int unit = half_exponent(format, value) - format.fraction_bits;
    double rounded = rint(value * power_of_two(-unit)) * power_of_two(unit);
    return fabs(rounded) >= power_of_two(format.bias + 1) ? copysign(INFINITY, value) : rounded;
}

double float_from_integer(const Type *type, Wide value) {
    return type->size == 4 ? (float)value : float_round(type, (double)value);
}

uint64_t float_to_bits(const Type *type, double value) {
    uint64_t bits = 0;
    float single = (float)value;
    if (type->size == 8) memcpy(&bits, &value, 8);
    if (type->size == 4) memcpy(&bits, &single, 4);
    if (type->size != 2) return bits;
    FloatFormat format = float_format(type);
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    uint64_t infinity = (uint64_t)(2 * format.bias + 1) << format.fraction_bits;
    if (isnan(value)) return sign | infinity | UINT64_C(1) << (format.fraction_bits - 1);
    if (isinf(value)) return sign | infinity;
    /* A normal value's leading bit carries into the exponent field. */
    int exponent = half_exponent(format, value);
    uint64_t significand = (uint64_t)(fabs(value) * power_of_two(format.fraction_bits - exponent));
    return sign | (((uint64_t)(exponent + format.bias - 1) << format.fraction_bits) + significand);
}

double float_from_bits(const Type *type, uint64_t bits) {
    double value;
    float single;
    memcpy(&value, &bits, 8);
    memcpy(&single, &bits, 4);
    if (type->size != 2) return type->size == 8 ? value : single;
    FloatFormat format = float_format(type);
    int one = 1 << format.fraction_bits;
    int field = (int)(bits & 0x7FFF) >> format.fraction_bits, fraction = (int)bits & (one - 1);
    if (field == 2 * format.bias + 1)
        value = fraction ? NAN : INFINITY;
    else
        value = (field ? one + fraction : 2 * fraction) *
                power_of_two(field - format.bias - format.fraction_bits);
    return bits & 0x8000 ? -value : value;
}

Wide floor_divide(Wide a, Wide b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

Wide floor_modulo(Wide a, Wide b) {
    return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}

void text_add_wide(Text *text, Wide value) {
    if (value / 10)
        text_add_wide(text, value / 10);
    else if (value < 0)
        text_add_char(text, '-');
    text_add_char(text, (char)('0' + (value < 0 ? -(value % 10) : value % 10)));
}

const Type *complex_of(const Type *part) {
    return part->size == 8 ? type_complex128 : type_complex64;
}

/* The bytes of the narrowest float that NumPy trusts with values of `type`. */
static size_t float_size_for(const Type *type) {
    if (is_complex(type)) return type->size / 2;
    if (is_float(type)) return type->size;
    return type->size >= 4 ? 8 : 2 * type->size;
}

static const Type *promote_integers(const Type *a, const Type *b) {
    if (is_signed(a) == is_signed(b)) return a->size >= b->size ? a : b;
    const Type *signed_side = is_signed(a) ? a : b, *unsigned_side = is_signed(a) ? b : a;
    if (signed_side->size > unsigned_side->size) return signed_side;
    return unsigned_side->size == 8 ? type_float64 : type_integer(2 * unsigned_side->size, true);
}

const Type *promote_types(const Type *a, const Type *b) {
    a = a->plain;
    b = b->plain;
    if (a == b || is_bool(b)) return a;
    if (is_bool(a)) return b;
    if (is_integer(a) && is_integer(b)) return promote_integers(a, b);
    size_t size = float_size_for(a) > float_size_for(b) ? float_size_for(a) : float_size_for(b);
    if (is_complex(a) || is_complex(b)) return size == 8 ? type_complex128 : type_complex64;
    if (size == 2 && is_half(a) != is_half(b)) return is_half(a) ? a : b;
    return size == 8 ? type_float64 : type_float32;
}

int number_category(const Type *type) {
    return is_integer(type) + 2 * is_float(type) + 3 * is_complex(type);
}

const Type *promote_weak(const Type *strong, const Type *weak) {
    if (number_category(weak) <= number_category(strong)) return strong->plain;
    return is_float(strong) ? complex_of(strong) : weak->plain;
}

Types adapt_weak_types(Arena *arena, Types numbers) {
    const Type *strong = NULL;
    VEC_EACH (type, numbers)
        if (!((*type)->marks & MARK_WEAK)) strong = promote_types(strong ? strong : *type, *type);
    Types adapted = {0};
    VEC_EACH (type, numbers)
        VEC_PUSH(arena, adapted,
                 strong && ((*type)->marks & MARK_WEAK) ? promote_weak(strong, *type) : *type);
    return adapted;
}
