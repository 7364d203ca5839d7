/* frontend/syntax/private_names.h: in a class `C`, Python reads `__x` as `_C__x`. */
#pragma once

#include "frontend/syntax/ast.h"

/* In place, for attributes and for the names that a class's body binds. A function's own names mean
 * the same either way, and stay. */
void mangle_private_names(Compiler *c, Ast *module);

Symbol mangled(Compiler *c, const char *class, Symbol name); /* itself, unless it is private */
const char *unmangled(const char *class, const char *name);
