/* typeinfer/builtins/dicts.h: dicts, whose keys are constants. One from module scope stays an
 * object, so that only the values that are used need be known. A *local* one, which the function
 * makes, is a bundle of a tuple of keys and a tuple of values. */
#pragma once

#include "typeinfer/typer.h"

static inline bool is_local_dict(const Type *type) {
    return is_bundle(type, "dict");
}

static inline bool is_module_dict(const Type *type) {
    return type->kind == TYPE_OBJECT && ((const Object *)type->object)->kind == OBJECT_DICT;
}

Operand empty_dict(Typer *t);
Operand dict_with(Typer *t, Operand local, Operand key, Operand value);

extern const Builtin dict_rows[];
