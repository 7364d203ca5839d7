#include "frontend/eval/values/big_int.h"

#include <ctype.h>
#include <math.h>

enum { WIDE_LIMBS = 4 };

bool is_number_of_any_size(const Object *object) {
    return object->kind == OBJECT_NUMBER || object->kind == OBJECT_BIG_INT;
}

bool is_python_int(const Object *object) {
    return object->kind == OBJECT_BIG_INT || (is_index(object) && !object->as.number.is_numpy);
}

static bool is_negative(BigInt a) {
    return a.limbs[a.count - 1] >> 31;
}

static uint32_t limb(BigInt a, size_t i) {
    return i < a.count ? a.limbs[i] : is_negative(a) ? UINT32_MAX : 0;
}

static BigInt zeros(Evaluator *ev, size_t count) {
    return (BigInt){count, ARENA_ARRAY(ev->arena, uint32_t, count)};
}

static BigInt trimmed(BigInt a) {
    while (a.count > 1 && a.limbs[a.count - 1] == (a.limbs[a.count - 2] >> 31 ? UINT32_MAX : 0))
        a.count--;
    return a;
}

static BigInt of_wide(Evaluator *ev, Wide value) {
    BigInt a = zeros(ev, WIDE_LIMBS);
    for (size_t i = 0; i < WIDE_LIMBS; i++) a.limbs[i] = (uint32_t)(value >> (32 * i));
    return trimmed(a);
}

static Wide to_wide(BigInt a) {
    Wide value = (int32_t)limb(a, WIDE_LIMBS - 1);
    for (size_t i = WIDE_LIMBS - 1; i-- > 0;) value = value * ((Wide)1 << 32) + limb(a, i);
    return value;
}

static BigInt of_object(Evaluator *ev, const Object *a) {
    return a->kind == OBJECT_BIG_INT ? a->as.big : of_wide(ev, a->as.number.integer);
}

static Object *too_large(Evaluator *ev, Span span) {
    return object_unknown(ev->arena, span, "this integer has more than %d bits",
                          LIMIT_INTEGER_BITS);
}

static Object *to_object(Evaluator *ev, BigInt a, Span span) {
    if (a.count <= WIDE_LIMBS) return object_int(ev->arena, to_wide(a));
    if (a.count > LIMIT_INTEGER_BITS / 32) return too_large(ev, span);
    Object *object = object_new(ev->arena, OBJECT_BIG_INT);
    object->as.big = a;
    return object;
}

static bool is_zero(BigInt a) {
    return a.count == 1 && !a.limbs[0];
}

/* `+ - & | ^`, which go limb by limb. */
static BigInt combine(Evaluator *ev, Operator op, BigInt a, BigInt b) {
    BigInt result = zeros(ev, 1 + (a.count > b.count ? a.count : b.count));
    uint64_t carry = op == OP_SUB;
    for (size_t i = 0; i < result.count; i++, carry >>= 32) {
        uint32_t x = limb(a, i), y = op == OP_SUB ? ~limb(b, i) : limb(b, i);
        carry += op == OP_BIT_AND   ? x & y
                 : op == OP_BIT_OR  ? x | y
                 : op == OP_BIT_XOR ? x ^ y
                                    : (uint64_t)x + y;
        result.limbs[i] = (uint32_t)carry;
    }
    return trimmed(result);
}

static BigInt negated_if(Evaluator *ev, bool negate, BigInt a) {
    return negate ? combine(ev, OP_SUB, of_wide(ev, 0), a) : a;
}

static BigInt magnitude(Evaluator *ev, BigInt a) {
    return negated_if(ev, is_negative(a), a);
}

static size_t bit_length(BigInt positive) {
    size_t top = positive.count - 1;
    return 32 * top + (positive.limbs[top] ? 32 - (size_t)__builtin_clz(positive.limbs[top]) : 0);
}

static BigInt multiply(Evaluator *ev, BigInt a, BigInt b) {
    BigInt result = zeros(ev, a.count + b.count + 1), x = magnitude(ev, a), y = magnitude(ev, b);
    for (size_t i = 0; i < a.count; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j <= b.count; j++, carry >>= 32) {
            carry += (uint64_t)limb(x, i) * limb(y, j) + result.limbs[i + j];
            result.limbs[i + j] = (uint32_t)carry;
        }
    }
    return negated_if(ev, is_negative(a) != is_negative(b), trimmed(result));
}

/* Left for a positive count, right for a negative one. */
static BigInt shift(Evaluator *ev, BigInt a, int64_t count) {
    BigInt result = zeros(ev, a.count + (count > 0 ? (size_t)count / 32 + 1 : 0));
    int64_t from = (int64_t)floor_divide(-count, 32), bits = (int64_t)floor_modulo(-count, 32);
    for (size_t i = 0; i < result.count; i++, from++) {
        uint64_t low = from < 0 ? 0 : limb(a, (size_t)from);
        uint64_t high = from < -1 ? 0 : limb(a, (size_t)(from + 1));
        result.limbs[i] = (uint32_t)((high << 32 | low) >> bits);
    }
    return trimmed(result);
}

/* Subtracts `b` from `*a` if it fits; neither is negative. */
static bool take_away(BigInt *a, BigInt b) {
    size_t top = a->count - 1;
    while (top > 0 && a->limbs[top] == limb(b, top)) top--;
    if (a->limbs[top] < limb(b, top)) return false;
    uint64_t carry = 1;
    for (size_t i = 0; i < a->count; i++, carry >>= 32)
        a->limbs[i] = (uint32_t)(carry += (uint64_t)a->limbs[i] + ~limb(b, i));
    return true;
}

/* Python's divmod, a bit at a time. */
static BigInt divide(Evaluator *ev, BigInt a, BigInt b, BigInt *rest) {
    BigInt x = magnitude(ev, a), y = magnitude(ev, b), quotient = zeros(ev, x.count);
    *rest = zeros(ev, y.count + 1);
    for (size_t bit = bit_length(x); bit-- > 0;) {
        uint64_t carry = x.limbs[bit / 32] >> (bit % 32) & 1;
        for (size_t i = 0; i < rest->count; i++, carry >>= 32)
            rest->limbs[i] = (uint32_t)(carry |= (uint64_t)rest->limbs[i] << 1);
        quotient.limbs[bit / 32] |= (uint32_t)take_away(rest, y) << (bit % 32);
    }
    bool signs_differ = is_negative(a) != is_negative(b);
    *rest = negated_if(ev, is_negative(a), trimmed(*rest));
    quotient = negated_if(ev, signs_differ, trimmed(quotient));
    if (!signs_differ || is_zero(*rest)) return quotient;
    *rest = combine(ev, OP_ADD, *rest, b);
    return combine(ev, OP_SUB, quotient, of_wide(ev, 1));
}

/* Rounds once: the quotient gets 100 bits, of which the last says whether any more follow. */
static double ratio(Evaluator *ev, BigInt a, BigInt b) {
    BigInt x = magnitude(ev, a), y = magnitude(ev, b), rest;
    int scale = 100 + (int)bit_length(y) - (int)bit_length(x);
    Wide quotient = to_wide(divide(ev, shift(ev, x, scale > 0 ? scale : 0),
                                   shift(ev, y, scale < 0 ? -scale : 0), &rest));
    double value = ldexp((double)(quotient | !is_zero(rest)), -scale);
    return is_negative(a) != is_negative(b) ? -value : value;
}

static Object *power(Evaluator *ev, BigInt base, BigInt exponent, Span span) {
    size_t bits = bit_length(magnitude(ev, base));
    if (bits <= 1) exponent = of_wide(ev, is_zero(exponent) ? 0 : 2 - (exponent.limbs[0] & 1));
    if (exponent.count > 1 || (bits > 1 && (bits - 1) * exponent.limbs[0] > LIMIT_INTEGER_BITS))
        return too_large(ev, span);
    BigInt result = of_wide(ev, 1);
    for (uint32_t n = exponent.limbs[0]; n; n >>= 1) {
        if (n & 1) result = multiply(ev, result, base);
        if (n > 1) base = multiply(ev, base, base);
    }
    Object *unknown = spend_on(ev, span, (Wide)result.count * (Wide)result.count, 32);
    return unknown ? unknown : to_object(ev, result, span);
}

static Object *shifted(Evaluator *ev, Operator op, BigInt a, BigInt count, Span span) {
    if (is_negative(count)) return raise_exception(ev, span, "ValueError", "the shift is negative");
    int64_t bits = count.count > 1 || count.limbs[0] > LIMIT_INTEGER_BITS ? LIMIT_INTEGER_BITS
                                                                          : count.limbs[0];
    return to_object(ev, shift(ev, a, op == OP_LSHIFT ? bits : -bits), span);
}

Object *big_binary(Evaluator *ev, Operator op, const Object *a, const Object *b, Span span) {
    BigInt x = of_object(ev, a), y = of_object(ev, b), rest;
    bool divides = op == OP_DIV || op == OP_FLOORDIV || op == OP_MOD;
    Object *unknown =
        spend_on(ev, span, (Wide)(x.count + 8) * (Wide)(y.count + 8), divides ? 1 : 16);
    if (unknown) return unknown;
    if (divides ? is_zero(y) : op == OP_POW && is_zero(x) && is_negative(y))
        return raise_exception(ev, span, "ZeroDivisionError", "division by zero");
    switch (op) {
    case OP_MUL: return to_object(ev, multiply(ev, x, y), span);
    case OP_FLOORDIV: return to_object(ev, divide(ev, x, y, &rest), span);
    case OP_MOD: divide(ev, x, y, &rest); return to_object(ev, rest, span);
    case OP_DIV: {
        double value = ratio(ev, x, y);
        return isinf(value)
                   ? raise_exception(ev, span, "OverflowError", "the quotient is too large")
                   : object_float(ev->arena, value);
    }
    case OP_POW:
        return is_negative(y)
                   ? object_float(ev->arena, pow(big_to_float(ev, a), big_to_float(ev, b)))
                   : power(ev, x, y, span);
    case OP_LSHIFT:
    case OP_RSHIFT: return shifted(ev, op, x, y, span);
    case OP_MATMUL: return raise_exception(ev, span, "TypeError", "`@` does not apply to integers");
    default: return to_object(ev, combine(ev, op, x, y), span);
    }
}

int big_compare(Evaluator *ev, const Object *a, const Object *b) {
    BigInt difference = combine(ev, OP_SUB, of_object(ev, a), of_object(ev, b));
    return is_negative(difference) ? -1 : !is_zero(difference);
}

size_t big_bit_length(Evaluator *ev, const Object *a) {
    return bit_length(magnitude(ev, of_object(ev, a)));
}

double big_to_float(Evaluator *ev, const Object *a) {
    if (a->kind != OBJECT_BIG_INT) return (double)a->as.number.integer;
    if (big_bit_length(ev, a) > 1024) return is_negative(a->as.big) ? -INFINITY : INFINITY;
    return ratio(ev, a->as.big, of_wide(ev, 1));
}

Object *big_from_float(Evaluator *ev, double x, Span span) {
    if (fabs(x) < 0x1p100) return object_int(ev->arena, (Wide)x);
    int scale = ilogb(x) - 60;
    return to_object(ev, shift(ev, of_wide(ev, (Wide)ldexp(x, -scale)), scale), span);
}

Object *big_parse(Evaluator *ev, const char *digits, int base, Span span) {
    BigInt value = of_wide(ev, 0), radix = of_wide(ev, base);
    for (; *digits && value.count <= LIMIT_INTEGER_BITS / 32; digits++) {
        int digit = *digits <= '9' ? *digits - '0' : tolower((unsigned char)*digits) - 'a' + 10;
        Object *unknown = spend(ev, span, 1 + value.count / 8);
        if (unknown) return unknown;
        value = combine(ev, OP_ADD, multiply(ev, value, radix), of_wide(ev, digit));
    }
    return to_object(ev, value, span);
}

/* Each division gives as many digits as fit in a limb. */
const char *big_digits(Evaluator *ev, const Object *a, uint32_t base) {
    BigInt rest = shift(ev, magnitude(ev, of_object(ev, a)), 0); /* a copy */
    size_t room = bit_length(rest) + 1, per_limb = 1;
    uint32_t divisor = base;
    for (; divisor <= UINT32_MAX / base; divisor *= base) per_limb++;
    char *digits = ARENA_ARRAY(ev->arena, char, room + 1) + room;
    ev->steps += rest.count * rest.count / 8;
    do {
        uint64_t carry = 0;
        for (size_t i = rest.count; i-- > 0; carry %= divisor) {
            carry = carry << 32 | rest.limbs[i];
            rest.limbs[i] = (uint32_t)(carry / divisor);
        }
        rest = trimmed(rest);
        for (size_t i = 0; i < per_limb && (!i || carry || !is_zero(rest)); i++, carry /= base)
            *--digits = "0123456789abcdef"[carry % base];
    } while (!is_zero(rest));
    return digits;
}
