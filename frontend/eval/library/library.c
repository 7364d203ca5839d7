/* Names in the packages that we model. Each is known by its canonical dotted name, however it was
 * imported; the builtin tables use the same names. */
#include "frontend/eval/library/library.h"

#include <math.h>
#include <string.h>

#include "frontend/eval/tables/operations.h"

typedef struct {
    const char *name;
    const char *files; /* in runtime/prelude/host/, each followed by a space */
    bool is_closed;    /* device code uses none of it, so what the files lack is unknown */
} Package;

/* `_pyk` holds the primitives that only the prelude uses. */
static const Package packages[] = {
    {"builtins", "builtins ", false},
    {"numpy", "numpy_creation numpy_shapes numpy_math numpy_reductions dtypes numpy_files ", false},
    {"numpy.fft", "numpy_fft ", false},
    {"numpy.linalg", "numpy_linalg ", false},
    {"numpy.random", "numpy_random ", false},
    {"numpy.lib.stride_tricks", "", false},
    {"random", "python_random ", false},
    {"math", "math ", false},
    {"cmath", "cmath ", false},
    {"operator", "operator ", false},
    {"numba", "numba ", false},
    {"numba.cuda", "numba_cuda numba_linking ", false},
    {"numba.cuda.random", "numba_cuda ", false},
    {"numba.extending", "numba_extending ", false},
    {"numba.cuda.extending", "numba_cuda_extending numba_extending ", false},
    {"numba.errors", "numba_errors ", true},
    {"numba.config", "numba_config ", true},
    {"numba_cuda", "", false},
    {"numba_cuda_mlir", "", false},
    {"scipy", "", false},
    {"scipy.constants", "scipy_constants ", true},
    {"scipy.special", "scipy_special ", false},
    {"cffi", "cffi ", false},
    {"ctypes", "", false},
    {"_pyk", "pyk ", false},
    {"abc", "abc ", false},
    {"collections", "collections ", true},
    {"collections.abc", "", false},
    {"contextlib", "contextlib ", true},
    {"copy", "copy ", true},
    {"dataclasses", "dataclasses ", true},
    {"distutils", "", true},
    {"distutils.version", "versions ", true},
    {"enum", "enum ", true},
    {"functools", "functools ", true},
    {"itertools", "itertools ", true},
    {"json", "json ", true},
    {"numbers", "", false},
    {"os", "os ", true},
    {"os.path", "os_path ", true},
    {"packaging", "", true},
    {"packaging.version", "versions ", true},
    {"pathlib", "pathlib ", true},
    {"sys", "sys ", true},
    {"sys.path", "sys_path ", true},
    {"textwrap", "textwrap ", true},
    {"tomllib", "tomllib ", true},
    {"types", "types ", true},
    {"typing", "typing ", true},
};

/* Applied in order, each to the result of those before. */
static const char *const respellings[][2] = {
    {"numba_cuda_mlir", "numba"},
    {"numba_cuda.numba", "numba"},
    {"numba.core.types", "numba.types"},
    {"numba.cuda.types", "numba.types"},
    {"numba.types", "numba"},
    {"numba.abstract", "numba"},
    {"numba.containers", "numba"},
    {"numba.misc", "numba"},
    {"numba.npytypes", "numba"},
    {"numba.scalars", "numba"},
    {"numba.core.decorators", "numba"},
    {"numba.cuda.decorators", "numba.cuda"},
    {"numba.cuda.cudadrv.linkable_code", "numba.cuda"},
    {"numba.core.extending", "numba.extending"},
    {"numba.core.errors", "numba.errors"},
    {"numba.cuda.core.errors", "numba.errors"},
    {"numba.TypingError", "numba.errors.TypingError"},
    {"numba.string", "numba.unicode_type"},
    {"numba.core.typing", "numba"},
    {"numba.core.config", "numba.config"},
    {"numba.cuda.config", "numba.config"},
    {"numba.cuda.typeof", "numba.typeof"},
    {"numba.cuda.np", "numba.np"},
    {"numba.np.numpy_support", "numba"},
    {"numba.np.ufunc", "numba"},
    {"numba.experimental", "numba"},
    {"numpy.math", "math"},
    {"cupy.asarray", "_pyk.cupy_asarray"},
    {"cupy", "numpy"},
    {"cupyx.scipy", "scipy"},
    {"scipy.fftpack.fft", "numpy.fft.fft"},
    {"scipy.fftpack.ifft", "numpy.fft.ifft"},
    {"scipy.fft", "numpy.fft"},
    {"scipy.constants.constants", "scipy.constants"},
    {"types.FunctionType", "builtins.function"},
    {"types.ModuleType", "builtins.module"},
    {"scipy.special.cython_special", "scipy.special"},
    {"typing_extensions", "typing"},
};

/* Names that are something of the prelude's, and not only when they are called. */
static const char *const stand_ins[][2] = {
    {"numba.__version__", "versions._NUMBA_TEXT"},
    {"numba.version_info", "versions._NUMBA"},
    {"numpy.__version__", "versions._NUMPY_TEXT"},
    {"numba.extending.get_cython_function_address", "native.cython_function_address"},
    {"numba.cuda.extending.get_cython_function_address", "native.cython_function_address"},
    {"numba.WrapperAddressProtocol", "native.WrapperAddressProtocol"},
    {"numba.function_type.WrapperAddressProtocol", "native.WrapperAddressProtocol"},
    {"scipy.special.__pyx_capi__", "native.exports"},
    {"ctypes.CFUNCTYPE", "native.function_type"},
    {"ctypes.PYFUNCTYPE", "native.function_type"},
    {"ctypes.cast", "native.cast"},
    {"ctypes.CDLL", "native.library"},
    {"ctypes.PyDLL", "native.library"},
    {"ctypes.WinDLL", "native.library"},
    {"ctypes.cdll.LoadLibrary", "native.library"},
    {"numpy.ctypeslib.load_library", "native.library"},
    {"cffi.ffi.dlopen", "native.library"},
};

static const struct {
    const char *name;
    double value;
} constants[] = {
    {"math.pi", M_PI},         {"math.e", M_E},
    {"math.tau", 2 * M_PI},    {"math.inf", INFINITY},
    {"math.nan", NAN},         {"cmath.pi", M_PI},
    {"cmath.e", M_E},          {"cmath.tau", 2 * M_PI},
    {"cmath.inf", INFINITY},   {"cmath.nan", NAN},
    {"numpy.pi", M_PI},        {"numpy.e", M_E},
    {"numpy.inf", INFINITY},   {"numpy.nan", NAN},
    {"numpy.Inf", INFINITY},   {"numpy.infty", INFINITY},
    {"numpy.NINF", -INFINITY}, {"numpy.NaN", NAN},
    {"numpy.NAN", NAN},        {"numpy.euler_gamma", 0.5772156649015329},
};

static const char python_builtin_names[] =
    " abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod"
    " compile complex delattr dict dir divmod enumerate eval exec exit filter float format"
    " frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len"
    " list locals map max memoryview min next object oct open ord pow print property quit range"
    " repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip"
    " NotImplemented ArithmeticError AssertionError AttributeError BaseException Exception"
    " FileNotFoundError FloatingPointError IOError ImportError IndexError KeyError LookupError"
    " MemoryError ModuleNotFoundError NameError NotImplementedError OSError OverflowError"
    " RecursionError RuntimeError StopIteration SystemError SystemExit TypeError ValueError"
    " ZeroDivisionError KeyboardInterrupt Warning UserWarning DeprecationWarning RuntimeWarning"
    " FutureWarning GeneratorExit SyntaxError ";

static bool is_inside(const char *name, const char *package) {
    size_t length = strlen(package);
    return starts_with(name, package) && (name[length] == '\0' || name[length] == '.');
}

bool is_library_package(const char *dotted_name) {
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (is_inside(dotted_name, packages[i].name)) return true;
    return is_inside(dotted_name, "typing_extensions");
}

static const Package *package_called(Bytes name) {
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (bytes_equal(name, bytes_of(packages[i].name))) return &packages[i];
    return NULL;
}

static const Package *package_holding(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? package_called((Bytes){name, (size_t)(dot - name)}) : NULL;
}

/* A file is run on first use, whatever the state of the code that needs it. */
Object *host_object(Evaluator *ev, const char *name) {
    ValueState *state = value_state(ev);
    Symbol key = intern(ev->c, name);
    Object *object = map_get(&state->host_objects, key), *raised = ev->raised,
           *returned = ev->returned;
    if (object) return object;
    size_t depth = ev->depth, nesting = state->nesting;
    const char *dot = strchr(name, '.');
    ev->raised = NULL;
    ev->depth = state->nesting = 0;
    Module *module =
        prelude_module(ev, arena_printf(ev->arena, "host/%.*s", (int)(dot - name), name));
    ev->raised = raised, ev->returned = returned, ev->depth = depth, state->nesting = nesting;
    object = map_get(&module->scope.names, intern(ev->c, dot + 1));
    map_put(ev->arena, &state->host_objects, key, object);
    return object;
}

Object *python_for(Evaluator *ev, Symbol name) {
    Object *known = map_get(&value_state(ev)->python, name);
    if (known) return known;
    const Package *package = package_holding(name);
    const char *last = package ? name + strlen(package->name) + 1 : "_";
    for (const char *file = last[0] == '_' ? "" : package->files; *file;
         file = strchr(file, ' ') + 1) {
        Object *object = host_object(
            ev, arena_printf(ev->arena, "%.*s.%s", (int)strcspn(file, " "), file, last));
        if (!object || object->kind == OBJECT_LIBRARY || object->kind == OBJECT_MODULE) continue;
        map_put(ev->arena, &ev->values->python, name, object);
        return object;
    }
    return NULL;
}

/* The parts of a library function that are in C. */
typedef struct {
    Native *native;
    VEC(const Primitive *) primitives;
    const Ufunc *ufunc;
    const RealFunction *math;
    bool exists;
} Implementation;

static const Implementation *implementation(Evaluator *ev, Symbol name) {
    static const NativeRow *const natives[] = {python_natives, decorator_natives};
    static const Primitive *const primitives[] = {
        builtin_primitives, class_primitives, array_primitives, dtype_primitives,
        type_primitives,    path_primitives,  file_primitives};
    Implementation *found = map_get(&value_state(ev)->implementations, name);
    if (found) return found;
    found = ARENA_NEW(ev->arena, Implementation);
    for (size_t i = 0; i < COUNT_OF(natives); i++)
        for (const NativeRow *row = natives[i]; row->name; row++)
            if (string_equal(row->name, name)) found->native = row->call;
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        for (const Primitive *row = primitives[i]; row->name; row++)
            if (string_equal(row->name, name)) VEC_PUSH(ev->arena, found->primitives, row);
    if (starts_with(name, "numpy.")) found->ufunc = find_ufunc(ev, name + sizeof "numpy");
    found->math = find_math_function(name);
    found->exists = found->native || found->primitives.count || found->ufunc || found->math;
    map_put(ev->arena, &ev->values->implementations, name, found);
    return found;
}

static Object *modelled_value(Evaluator *ev, const char *name) {
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (string_equal(name, stand_ins[i][0])) return host_object(ev, stand_ins[i][1]);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (string_equal(name, constants[i].name))
            return object_float(ev->arena, constants[i].value);
    if (string_equal(name, "numpy.newaxis")) return ev->none;
    if (string_equal(name, "numpy.True_") || string_equal(name, "numpy.False_"))
        return object_number(ev->arena,
                             (Number){type_boolean, true, .integer = ends_with(name, "True_")});
    const char *dot = strrchr(name, '.');
    Object *object =
        dot ? named_type(ev, arena_string(ev->arena, name, (size_t)(dot - name)), dot + 1) : NULL;
    const Package *package = package_holding(name);
    bool may_be_data = is_inside(name, "abc") || ends_with(name, "_domain");
    if (object || !package || !(package->is_closed || may_be_data)) return object;
    object = python_for(ev, intern(ev->c, name));
    return object && object->kind != OBJECT_FUNCTION ? object : NULL;
}

Object *library_object(Evaluator *ev, const char *name) {
    Symbol spelling = intern(ev->c, name);
    Object *object = map_get(&value_state(ev)->library, spelling);
    if (object) return object;
    for (size_t i = 0; i < COUNT_OF(respellings); i++)
        if (is_inside(name, respellings[i][0]))
            name = arena_printf(ev->arena, "%s%s", respellings[i][1],
                                name + strlen(respellings[i][0]));
    object = modelled_value(ev, name);
    if (!object) {
        object = object_new(ev->arena, OBJECT_LIBRARY);
        object->as.library = intern(ev->c, name);
        if (starts_with(spelling, "cupy")) object->maker = MADE_BY_CUPY;
    }
    map_put(ev->arena, &ev->values->library, spelling, object);
    return object;
}

Object *made_by(Evaluator *ev, Object *object, Maker maker) {
    if (!maker || !object || object->kind != OBJECT_LIBRARY) return object;
    if (maker == MADE_BY_CUPY && is_library(object, "numpy.asarray"))
        return library_object(ev, "cupy.asarray");
    object = arena_copy(ev->arena, object, sizeof *object);
    object->maker = maker;
    return object;
}

static bool is_modelled(Evaluator *ev, Symbol name) {
    return implementation(ev, name)->exists || package_called(bytes_of(name)) ||
           python_for(ev, name);
}

static Object *find_library_attribute(Evaluator *ev, Symbol owner, Symbol name, Span span) {
    static const char *const types[][2] = {
        {"builtins.str", "strings.Str"},       {"builtins.int", "numbers.Int"},
        {"builtins.list", "containers.List"},  {"builtins.dict", "containers.Dict"},
        {"builtins.set", "containers.Set"},    {"builtins.tuple", "containers.Tuple"},
        {"builtins.object", "classes.Object"}, {"itertools.chain", "itertools._Chain"},
        {"numba.Record", "numba._Record"}};
    if (string_equal(name, "__name__"))
        return string_of(ev, strrchr(owner, '.') ? strrchr(owner, '.') + 1 : owner);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (string_equal(owner, types[i][0])) return builtin_method(ev, types[i][1], name);
    Object *object = library_object(ev, arena_printf(ev->arena, "%s.%s", owner, name));
    if (object->kind != OBJECT_LIBRARY) return object;
    const Package *package = package_holding(object->as.library);
    if ((starts_with(name, "__") && ends_with(name, "__")) ||
        (package && package->is_closed && !is_modelled(ev, object->as.library)))
        return object_unknown(ev->arena, span, "`%s` is not known at compile time",
                              object->as.library);
    return object;
}

Object *library_attribute(Evaluator *ev, Symbol owner, Symbol name, Span span) {
    Map *known = map_get(&value_state(ev)->attributes, owner);
    if (!known)
        map_put(ev->arena, &ev->values->attributes, owner, known = ARENA_NEW(ev->arena, Map));
    Object *object = map_get(known, name);
    if (object) return object;
    object = find_library_attribute(ev, owner, name, span);
    if (object && !is_unknown(object)) map_put(ev->arena, known, name, object);
    return object;
}

Object *library_member(Evaluator *ev, const char *package, Symbol name) {
    if (string_equal(package, "builtins")) {
        Object *object = map_get(&value_state(ev)->builtins, name);
        if (object || !has_word(python_builtin_names, name)) return object;
        object = library_object(ev, arena_printf(ev->arena, "builtins.%s", name));
        map_put(ev->arena, &ev->values->builtins, name, object);
        return object;
    }
    /* Most files with `from numpy import *` are older than NumPy's exporting these. */
    if (string_equal(package, "numpy") &&
        has_word(" abs bool complex float int max min pow round ", name))
        return NULL;
    Object *object = library_object(ev, arena_printf(ev->arena, "%s.%s", package, name));
    if (object->kind != OBJECT_LIBRARY) return object;
    return ev->setup.is_builtin(object->as.library) || is_modelled(ev, object->as.library) ? object
                                                                                           : NULL;
}

static bool is_of_kind(const Object *x, char kind) {
    switch (kind) {
    case 'a': return x->kind == OBJECT_ARRAY;
    case 'c': return x->kind == OBJECT_CLASS;
    case 'd': return x->kind == OBJECT_DICT || x->kind == OBJECT_SET;
    case 'f': return x->kind == OBJECT_FUNCTION;
    case 'i': return is_index(x);
    case 'l': return x->kind == OBJECT_LIST;
    case 'n': return x->kind == OBJECT_NUMBER;
    case 'q': return is_sequence(x);
    case 'r': return x->kind == OBJECT_NUMBER && is_real(x->as.number.type);
    case 's': return x->kind == OBJECT_STRING;
    case 't': return x->kind == OBJECT_TYPE;
    case 'z': return is_index(x) || x->kind == OBJECT_BIG_INT;
    default: return kind == '?' || !is_unknown(x);
    }
}

static Object *call_in_c(Evaluator *ev, Symbol name, const Arguments *arguments) {
    const Implementation *found = implementation(ev, name);
    Arguments named = *arguments;
    named.library = name;
    Object *result = found->native ? found->native(ev, &named) : NULL;
    VEC_EACH (row, found->primitives) {
        bool fits = !result && !arguments->keywords.count &&
                    strlen((*row)->kinds) == arguments->values.count;
        for (size_t i = 0; fits && (*row)->kinds[i]; i++)
            fits = is_of_kind(arguments->values.items[i], (*row)->kinds[i]);
        if (fits) result = (*row)->call(&(Call){ev, arguments->values.items, arguments->span});
    }
    if (!result && found->ufunc) result = call_ufunc(ev, found->ufunc, arguments);
    if (!result && found->math) result = call_math(ev, found->math, name[0] == 'c', arguments);
    return result;
}

Object *call_library(Evaluator *ev, Symbol name, const Arguments *arguments) {
    Object *result = call_in_c(ev, name, arguments);
    Object *python = result ? NULL : python_for(ev, name);
    if (result || python) return result ? result : call_object(ev, python, arguments);
    const char *shown = starts_with(name, "builtins.") ? name + sizeof "builtins" : name;
    Object *why = is_inside(name, "_pyk")
                      ? object_unknown(ev->arena, arguments->span,
                                       "these arguments are not followed at compile time")
                      : object_unknown(ev->arena, arguments->span,
                                       "this call of `%s` is not computed at compile time", shown);
    result = unknown_within(arguments->values);
    return skip_call(ev, library_object(ev, name), arguments, result ? result : why);
}

Object *call_named(Evaluator *ev, const char *name, Objects values, Span span) {
    return call_library(ev, intern(ev->c, name), &(Arguments){values, .span = span});
}
