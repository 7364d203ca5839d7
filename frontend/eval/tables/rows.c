#include "frontend/eval/tables/rows.h"

#include <string.h>

#define LOAD(c_type, at) (*(c_type *)memcpy(&(c_type){0}, at, sizeof(c_type)))
#define STORE(c_type, at, value) memcpy(at, &(c_type){(c_type)(value)}, sizeof(c_type))

static inline Wide integer_at(const Row *row, int64_t i) {
    if (!row->at) return row->number.integer;
    const char *at = row->at + i * row->step;
    switch (row->number.type->kind) {
    case TYPE_BOOL: return *at != 0;
    case TYPE_INT8: return LOAD(int8_t, at);
    case TYPE_INT16: return LOAD(int16_t, at);
    case TYPE_INT32: return LOAD(int32_t, at);
    case TYPE_INT64: return LOAD(int64_t, at);
    case TYPE_UINT8: return LOAD(uint8_t, at);
    case TYPE_UINT16: return LOAD(uint16_t, at);
    case TYPE_UINT32: return LOAD(uint32_t, at);
    default: return LOAD(uint64_t, at);
    }
}

static inline double real_at(const Row *row, int64_t i) {
    if (!row->at) return row->number.real;
    switch (row->number.type->kind) {
    case TYPE_FLOAT64: return LOAD(double, row->at + i * row->step);
    case TYPE_FLOAT32: return LOAD(float, row->at + i * row->step);
    case TYPE_UINT64: return (double)(uint64_t)integer_at(row, i);
    default: return (double)(int64_t)integer_at(row, i);
    }
}

static inline void store_integer(const Row *row, int64_t i, uint64_t bits) {
    char *at = row->at + i * row->step;
    switch (row->number.type->size) {
    case 1: STORE(uint8_t, at, bits); break;
    case 2: STORE(uint16_t, at, bits); break;
    case 4: STORE(uint32_t, at, bits); break;
    default: STORE(uint64_t, at, bits);
    }
}

static inline void store_real(const Row *row, int64_t i, double value) {
    char *at = row->at + i * row->step;
    switch (row->number.type->kind) {
    case TYPE_FLOAT64: STORE(double, at, value); break;
    case TYPE_FLOAT32: STORE(float, at, value); break;
    default: STORE(uint8_t, at, value != 0);
    }
}

#define COMPARISON_CASES(x, y)                                                                     \
    case OP_EQ: return (x) == (y);                                                                 \
    case OP_NE: return (x) != (y);                                                                 \
    case OP_LT: return (x) < (y);                                                                  \
    case OP_LE: return (x) <= (y);                                                                 \
    case OP_GT: return (x) > (y);                                                                  \
    case OP_GE: return (x) >= (y)

/* Only the low bits count. */
static inline Wide integer_result(Operator op, Wide x, Wide y) {
    switch (op) {
        COMPARISON_CASES(x, y);
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return (Wide)(int64_t)x * (int64_t)y;
    case OP_FLOORDIV: return y ? floor_divide(x, y) : 0;
    case OP_MOD: return y ? floor_modulo(x, y) : 0;
    case OP_LSHIFT: return y >= 0 && y < 64 ? (uint64_t)x << y : 0;
    case OP_RSHIFT: return x >> (y >= 0 && y < 64 ? y : 64);
    case OP_BIT_AND: return x & y;
    case OP_BIT_OR: return x | y;
    default: return x ^ y;
    }
}

static inline double real_result(Operator op, double x, double y) {
    switch (op) {
        COMPARISON_CASES(x, y);
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return x * y;
    default: return x / y;
    }
}

static bool compares(Operator op) {
    return op == OP_EQ || op == OP_NE || op == OP_LT || op == OP_LE || op == OP_GT || op == OP_GE;
}

static bool integer_row(Operator op, const Row *to, const Row *operands, int64_t count) {
    bool is_logical = op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR || compares(op);
    if (op == OP_POW || !(is_logical || is_integer(to->number.type))) return false;
    const Row result = *to, a = operands[0], b = operands[1];
    for (int64_t i = 0; i < count; i++)
        store_integer(&result, i,
                      (uint64_t)integer_result(op, integer_at(&a, i), integer_at(&b, i)));
    return true;
}

/* Double precision and one more rounding gives these operators' float32 results exactly. */
static bool real_row(Operator op, const Row *to, const Row *operands, int64_t count) {
    if (op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_DIV && !compares(op)) return false;
    Row result = *to, a = operands[0], b = operands[1];
    const Type *type = compares(op) ? number_common_type(a.number, b.number) : result.number.type;
    if (!is_float(type) || is_half(type) || is_half(a.number.type) || is_half(b.number.type))
        return false;
    if (!a.at) a.number = number_convert(a.number, type, true).value;
    if (!b.at) b.number = number_convert(b.number, type, true).value;
    for (int64_t i = 0; i < count; i++)
        store_real(&result, i, real_result(op, real_at(&a, i), real_at(&b, i)));
    return true;
}

bool row_binary(Operator op, const Row *to, const Row *operands, int64_t count) {
    bool is_exact = is_integral(to->number.type) && is_integral(operands[0].number.type) &&
                    is_integral(operands[1].number.type);
    return (is_exact ? integer_row : real_row)(op, to, operands, count);
}
