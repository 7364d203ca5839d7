/* frontend/ssa/ssa.h: turns a function's syntax tree into untyped SSA.
 * This happens once for each function; typing then reads the result once for each list of argument
 * types. Nothing is reported here. Python that device code cannot have becomes `py.refuse`, an
 * error only if it is still there once constant branches are pruned.
 *
 * The `detail` of the untyped operations:
 *   py.constant   the Object
 *   py.operator   the operator as the user spelt it, as a string
 *   py.call       a CallShape
 *   py.closure    the inner SsaFunction
 *   py.unpack     of its results, one for each target, the one with a `*`; or NULL
 *   py.refuse     the Diag
 * A `py.closure` has the captures and then the defaults as operands; or the captures and then an
 * earlier closure of the same function, whose defaults it keeps, and then its name is "refresh".
 * Untyped code may have blocks with no terminator, where control cannot reach the end. */
#pragma once

#include "frontend/eval/evaluator.h"

typedef struct {
    const bool *starred; /* for each argument */
    Symbols keywords;    /* of the last arguments */
} CallShape;

typedef struct {
    const Function *owner; /* itself, or the outermost function around it: has the globals */
    const Ast *tree;
    Symbols captures;  /* variables of the functions around it; passed before its parameters */
    Symbols nonlocals; /* those that it assigns: it returns a tuple of its result and these */
    Symbols variables;
    IrFunc *body;
} SsaFunction;

const SsaFunction *build_ssa(Compiler *c, Evaluator *ev, const Function *function);
