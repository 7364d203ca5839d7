/* frontend/eval/library/library.h: the packages that we model instead of reading.
 * A library function is computed by the first of these that takes its arguments: a native, a
 * primitive, a ufunc, a function of `math`, or the Python in runtime/prelude/host/. */
#pragma once

#include <complex.h>

#include "frontend/eval/values/common.h"

#define HOST "_pyk.host." /* the package of the primitives that only that Python uses */

typedef struct {
    Evaluator *ev;
    Object **x; /* the arguments */
    Span span;
} Call;

/* A function in C that takes positional arguments of set kinds. It gives NULL to decline. */
typedef struct {
    const char *name; /* NULL ends a table */
    /* A letter for each argument: Array, Class, Dict or set, Function, Index, List, Number,
     * seQuence, Real number, String, Type, Z for Python's int, `*` anything known, `?` anything. */
    const char *kinds;
    Object *(*call)(Call *call);
} Primitive;

extern const Primitive builtin_primitives[], class_primitives[], array_primitives[],
    dtype_primitives[], type_primitives[], path_primitives[], file_primitives[];

/* What the package's Python binds to a full name, or NULL. Not imports or private names. */
Object *python_for(Evaluator *ev, Symbol name);

Object *library_attribute(Evaluator *ev, Symbol owner, Symbol name, Span span);
Object *made_by(Evaluator *ev, Object *object_or_null, Maker maker); /* if it is a library name */
Object *call_named(Evaluator *ev, const char *name, Objects values, Span span);

/* dynamic.c: calls a builtin that looks at its caller's scope. NULL for any other callee. */
Object *call_on_scope(Evaluator *ev, Scope *scope, const Object *callee,
                      const Arguments *arguments);

/* math.c: the functions that `math`, `cmath` and NumPy have in common. */
typedef struct {
    const char *math_name, *numpy_name; /* NULL where the package lacks it */
    double (*of_one)(double);
    double (*of_two)(double, double);
    double complex (*of_complex)(double complex);
    bool gives_integer;
} RealFunction;

const RealFunction *find_real_function(const char *numpy_name); /* NULL: no such */
const RealFunction *find_math_function(const char *dotted_name);
Number complex_function(const RealFunction *function, Number x);
Object *call_math(Evaluator *ev, const RealFunction *function, bool is_cmath,
                  const Arguments *arguments);

/* numba_types.c: a tuple of Numba's objects for the types. */
Object *types_in_tuple(Evaluator *ev, Types types);

/* dtypes.c: reads an integer, or at most LIMIT_DIMENSIONS of them in a sequence. */
bool read_extents(Object *shape, int64_t *extents);
