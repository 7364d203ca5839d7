/* compiler/types/random_state.h: the state of `numba.cuda.random`, which is an ordinary record. */
#pragma once

#include "compiler/types/type.h"

static inline bool is_random_state(const Type *type) {
    return type->kind == TYPE_RECORD && type->size == 16 && type->members.count == 2 &&
           type->offsets[0] == 0 && type->members.items[0] == type_uint64 &&
           type->members.items[1] == type_uint64 && string_equal(type->fields.items[0], "s0") &&
           string_equal(type->fields.items[1], "s1");
}
