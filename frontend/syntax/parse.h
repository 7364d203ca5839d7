/* frontend/syntax/parse.h: parses all of Python 3.13, and stops at the first syntax error.
 * Trees are owned by `c->arena` and at most LIMIT_CHAIN deep. */
#pragma once

#include "frontend/syntax/ast.h"

/* Each returns NULL after reporting to `diags`. */
const Ast *parse_module(Compiler *c, Diags *diags, const Source *source);
const Ast *parse_lone_expression(Compiler *c, Diags *diags, const Source *source);
