/* The packages that we model instead of reading. Something in one is known by its canonical dotted
 * name, however it was imported; the builtin tables use the same names. */
#include <math.h>
#include <string.h>

#include "frontend/eval/values.h"

/* `_pyk` holds the primitives that only the prelude uses. */
static const char *const packages[] = {"numba", "numba_cuda", "numba_cuda_mlir", "numpy", "math",
                                       "cmath", "operator",   "builtins",        "_pyk",  "cffi"};

/* Applied in order, each to the result of those before. */
static const char *const respellings[][2] = {
    {"numba_cuda_mlir", "numba"},
    {"numba_cuda.numba", "numba"},
    {"numba.core.types", "numba.types"},
    {"numba.cuda.types", "numba.types"},
    {"numba.types", "numba"},
    {"numba.core.decorators", "numba"},
    {"numba.cuda.decorators", "numba.cuda"},
    {"numba.np.ufunc", "numba"},
    {"numpy.math", "math"},
};

static const struct {
    const char *name;
    double value;
} constants[] = {
    {"math.pi", M_PI},
    {"math.e", M_E},
    {"math.tau", 2 * M_PI},
    {"math.inf", INFINITY},
    {"math.nan", NAN},
    {"cmath.pi", M_PI},
    {"cmath.e", M_E},
    {"cmath.tau", 2 * M_PI},
    {"cmath.inf", INFINITY},
    {"cmath.nan", NAN},
    {"numpy.pi", M_PI},
    {"numpy.e", M_E},
    {"numpy.inf", INFINITY},
    {"numpy.nan", NAN},
    {"numpy.Inf", INFINITY},
    {"numpy.NaN", NAN},
    {"numpy.euler_gamma", 0.5772156649015329},
};

static const char python_builtin_names[] =
    " abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod "
    "compile"
    " complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset "
    "getattr globals"
    " hasattr hash help hex id input int isinstance issubclass iter len list locals map max "
    "memoryview min"
    " next object oct open ord pow print property quit range repr reversed round set setattr slice "
    "sorted"
    " staticmethod str sum super tuple type vars zip NotImplemented ArithmeticError AssertionError"
    " AttributeError BaseException Exception FileNotFoundError FloatingPointError IOError "
    "ImportError"
    " IndexError KeyError LookupError MemoryError ModuleNotFoundError NameError NotImplementedError"
    " OSError OverflowError RecursionError RuntimeError StopIteration SystemError SystemExit "
    "TypeError"
    " ValueError ZeroDivisionError ";

static bool is_inside(const char *name, const char *package) {
    size_t length = strlen(package);
    return starts_with(name, package) && (name[length] == '\0' || name[length] == '.');
}

bool is_library_package(const char *dotted_name) {
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (is_inside(dotted_name, packages[i])) return true;
    return false;
}

Object *library_object(Evaluator *ev, const char *name) {
    for (size_t i = 0; i < COUNT_OF(respellings); i++)
        if (is_inside(name, respellings[i][0]))
            name = arena_printf(ev->arena, "%s%s", respellings[i][1],
                                name + strlen(respellings[i][0]));
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (string_equal(name, constants[i].name))
            return object_float(ev->arena, constants[i].value);
    if (string_equal(name, "numpy.newaxis")) return ev->none;
    const char *dot = strrchr(name, '.');
    Object *object =
        dot ? named_type(ev, arena_string(ev->arena, name, (size_t)(dot - name)), dot + 1) : NULL;
    if (object) return object;
    object = object_new(ev->arena, OBJECT_LIBRARY);
    object->as.library = intern(ev->c, name);
    return object;
}

static Native *find_native(const char *name) {
    static const NativeRow *const tables[] = {python_natives, type_natives, decorator_natives,
                                              external_natives};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const NativeRow *row = tables[i]; row->name; row++)
            if (string_equal(row->name, name)) return row->call;
    return NULL;
}

Object *library_member(Evaluator *ev, const char *package, Symbol name) {
    if (string_equal(package, "builtins") &&
        !strstr(python_builtin_names, arena_printf(ev->arena, " %s ", name)))
        return NULL;
    Object *object = library_object(ev, arena_printf(ev->arena, "%s.%s", package, name));
    if (object->kind != OBJECT_LIBRARY || string_equal(package, "builtins")) return object;
    return find_native(object->as.library) || ev->setup.is_builtin(object->as.library) ? object
                                                                                       : NULL;
}

Object *call_library(Evaluator *ev, Symbol name, const Arguments *arguments) {
    Native *native = find_native(name);
    Object *result = native                       ? native(ev, arguments)
                     : starts_with(name, "math.") ? call_math(ev, name + sizeof "math", arguments)
                                                  : NULL;
    if (!result) result = first_unknown(arguments->values);
    if (result) return result;
    if (starts_with(name, "builtins.")) name += sizeof "builtins";
    return object_unknown(ev->arena, arguments->span,
                          "this call of `%s` is not computed at compile time", name);
}
