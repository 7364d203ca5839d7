/* frontend/ssa/ssa.h: turns a function's syntax tree into untyped SSA.
 * This happens once for each function; typing then reads the result once for each list of argument
 * types. Nothing is reported here. Python that device code cannot have becomes `py.refuse`, an
 * error only if it is still there once constant branches are pruned.
 *
 * The `detail` of the untyped operations:
 *   py.constant   the Object
 *   py.operator   the operator as the user spelt it, as a string
 *   py.read       the value that the source last assigned before it, on any path; or NULL
 *   py.assign     an IrVariable, but for its type
 *   py.call       a CallShape
 *   py.closure    the inner SsaFunction
 *   py.unpack     of its results, one for each target, the one with a `*`; or NULL
 *   py.refuse     the Diag
 *   py.follow     the LateVariable
 *   py.iterate    a LoopShape
 * A `py.closure` has the tuple of its defaults and then its captures as operands. A `py.tuple` that
 * was written as a list has the name "list". A `scope` that is the body of a `try` has the name
 * "except", or "finally" if there are no handlers.
 * Untyped code may have blocks with no terminator, where control cannot reach the end. */
#pragma once

#include "frontend/eval/evaluator.h"

typedef struct {
    const bool *starred; /* for each argument */
    Symbols keywords;    /* of the last arguments; NULL for a `**` */
    bool is_stored;      /* its result is assigned to a variable */
    bool is_reread;      /* which may be read more than once */
    bool is_changed;     /* and through which a list or a dict would be changed */
} CallShape;

/* Closures and iterators hold the values of variables, where Python's refer to the variables. A
 * *late* variable may change while one of them holds its value. See typeinfer/captures.h. */
typedef struct {
    Symbol name;
    uint32_t last_bound; /* where in the source */
    bool is_bound_once;  /* and in no loop */
} LateVariable;
typedef VEC(const LateVariable *) LateVariables;

/* A list to which each iteration of a loop appends at most so many items, so that room for all can
 * be made first. Those appends name the token. */
typedef struct {
    size_t carried; /* its place among the loop's values */
    unsigned items;
    Object *token;
} Reservation;
typedef VEC(Reservation) Reservations;

typedef struct {
    Reservations reservations;
    LateVariables carried; /* NULL for each that is not late */
} LoopShape;

typedef struct {
    const Function *owner; /* itself, or the outermost function around it: has the globals */
    const Ast *tree;
    Symbols variables; /* its own, the parameters first */
    IrFunc *body; /* of an inner function, takes the captured variables before the parameters */
    LateVariables captures; /* NULL for each that is not late */
    LateVariables late;     /* of those that it assigns, the ones that a closure captures */
    size_t own_late;        /* its own come first */
    Symbols reread;         /* its parameters that may be read more than once */
    IrNodes changing_reads; /* of containers that change later */
    /* A `_pyk.unshared`, to the IrNodes of those reads that matter to it. A read is here if its
     * container changes before the value is used. */
    Map watched;
    Map chained; /* the values of statements such as `a = b = value` */
    bool is_comprehension;
} SsaFunction;

/* Of a result of `a, b = x, y`, what it is given; else the value itself. */
IrNode *unpacked_from(IrNode *value);

bool is_operator(const IrNode *value, const char *names); /* as for has_word */
bool makes_object(const IrNode *value); /* as far as the syntax shows: a call counts as new */
bool is_loop_item(const IrNode *value);
IrNodes expression_parts(Arena *arena, IrNode *value); /* none for the read of a variable */

const SsaFunction *build_ssa(Compiler *c, Evaluator *ev, const Function *function);

/* A function with the parameters of `jit->function`, which passes the first `count` to its wrapper,
 * or reads its cached property. */
const SsaFunction *build_forwarder(Compiler *c, Evaluator *ev, const Jit *jit, size_t count);

/* The tag of the opaque constant that a bytes literal becomes. Its data is the Bytes. */
extern const char bytes_description[];
