/* typeinfer/caches.h: calls of functions under `functools.cache` and `lru_cache`.
 * A method that takes only its instance keeps its result in a hidden field. Any other function runs
 * at each call, so it is refused unless that must give what Python has kept. */
#pragma once

#include "typeinfer/callee.h"

Operand call_cached(Typer *t, const Callee *callee, const Call *call);
Caching caching_for(Types arguments);

/* `deed` is as in "reads the clock". */
Operand refuse_in_cached(Typer *t, const char *deed);

/* False after reporting that the code being typed is cached, and so may not. */
bool may_read_field(Typer *t, const Type *instance, Symbol name);
bool may_assign_field(Typer *t, Symbol name);
