/* typeinfer/handle.h: finds the state of a plain class that is to become a handle. */
#pragma once

#include "compiler/program.h"
#include "typeinfer/infer.h"

typedef struct {
    const Jit *jit;
    Signature signature; /* its first parameter stands for `self` */
    const Diag *error;   /* is set if the method cannot be typed */
} Method;
typedef VEC(Method) Methods;

/* Types the methods together until their fields have settled, and fills in the `state` and
 * `fields`. False after reporting a field that cannot be kept. infer_array_function then takes that
 * state for `self`, until `end_handle`. */
bool infer_handle(Inference *inference, const Object *class, Methods methods, Handle *handle);
void end_handle(Inference *inference);
