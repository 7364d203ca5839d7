/* frontend/eval/initialisers.h: the `__init__` of a class whose instances have whatever fields its
 * code assigns. A dataclass is such a class when it is a handle, or adds to its declared fields. */
#pragma once

#include "frontend/eval/evaluator.h"

/* The class's own; or for a dataclass, one that is compiled from text, as CPython's is. NULL if it
 * has none, or is no class. */
Object *plain_initialiser(Evaluator *ev, const Object *class);

/* Whether that always sets the field, so that the class's value of that name cannot show. */
bool initialiser_sets(Evaluator *ev, const Object *class, Symbol field);
