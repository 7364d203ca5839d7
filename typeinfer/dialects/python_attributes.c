/* The attributes that values have in Python, whether or not they can be compiled. */
#include "typeinfer/dialects/python_classes.h"
#include "typeinfer/host/host.h"

// clang-format off
enum {
    NUMPY_ARRAY = 1 << 0, CUPY_ARRAY = 1 << 1, NUMBA_ARRAY = 1 << 2,
    NUMPY_SCALAR = 1 << 3, NUMPY_INTEGER = 1 << 4, NUMPY_FLOAT = 1 << 5,
    INT = 1 << 6, FLOAT = 1 << 7, COMPLEX = 1 << 8, NONE = 1 << 9,
    TUPLE = 1 << 10, LIST = 1 << 11, DICT = 1 << 12, STR = 1 << 13, RANGE = 1 << 14,

    ARRAYS = NUMPY_ARRAY | CUPY_ARRAY,
    COMPUTING = ARRAYS | NUMPY_SCALAR,
    CONTAINERS = TUPLE | LIST | DICT | STR | RANGE,
};

static const struct {
    const char *name;
    unsigned class;
} containers[] = {
    {"builtins.tuple", TUPLE}, {"builtins.list", LIST}, {"builtins.dict", DICT}, {"builtins.str", STR}, {"builtins.range", RANGE},
};

static const struct {
    unsigned classes;
    const char *names;
} attributes[] = {
    {~0U, " __class__ __doc__ __eq__ __format__ __hash__ __init__ __ne__ __repr__ __str__ "},
    {COMPUTING | NUMBA_ARRAY, " T __array__ __getitem__ dtype flags nbytes ndim ravel reshape shape size squeeze strides transpose view "},
    {COMPUTING, " all any argmax argmin argsort astype base choose clip compress conj copy cumprod cumsum data device diagonal dump dumps"
                " fill flat flatten item itemsize max mean min nonzero prod put repeat round searchsorted sort std sum swapaxes take tobytes"
                " tofile tolist trace var __copy__ __deepcopy__ "},
    {NUMPY_ARRAY | NUMPY_SCALAR, " byteswap getfield resize setfield setflags to_device __array_interface__ __array_namespace__ __array_struct__ __array_wrap__ "},
    {COMPUTING, " __array_priority__ "},
    {ARRAYS, " argpartition dot mT partition __array_function__ __array_ufunc__ __dlpack__ __dlpack_device__ "},
    {NUMPY_ARRAY, " ctypes __contains__ __index__ "},
    {NUMBA_ARRAY, " alloc_size device_ctypes_pointer get_ipc_handle is_c_contiguous is_f_contiguous split stream "},
    {ARRAYS | NUMBA_ARRAY | CONTAINERS, " __len__ __getitem__ "},
    {ARRAYS | CONTAINERS, " __iter__ "},
    {ARRAYS | NUMBA_ARRAY | LIST | DICT, " __setitem__ "},
    {COMPUTING | INT | FLOAT | COMPLEX, " conjugate imag real "},
    {COMPUTING | INT | FLOAT, " __float__ __int__ "},
    {INT | NUMPY_INTEGER, " __index__ bit_count denominator numerator "},
    {INT | FLOAT | NUMPY_INTEGER | NUMPY_FLOAT, " __round__ is_integer "},
    {INT | FLOAT | NUMPY_FLOAT, " as_integer_ratio "},
    {INT, " bit_length from_bytes to_bytes "},
    {FLOAT, " fromhex hex "},
    {CONTAINERS, " __contains__ "},
    {TUPLE | LIST | STR | RANGE, " count index "},
    {LIST | DICT | RANGE, " __reversed__ "},
    {LIST | DICT, " clear copy pop "},
    {LIST, " append extend insert remove reverse sort "},
    {DICT, " fromkeys get items keys popitem setdefault update values "},
    {RANGE, " start step stop "},
    {STR, " capitalize casefold center encode endswith expandtabs find format format_map isalnum isalpha isascii isdecimal isdigit"
          " isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans partition removeprefix"
          " removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title translate"
          " upper zfill "},
};

/* The special names that the table has in full, or that none of these classes has. */
static const char known_specials[] =
    " __cuda_array_interface__ __dataclass_fields__ __enter__ __exit__ __fspath__ __name__ __next__ __torch_function__ ";
// clang-format on

static unsigned classes_of_number(const Type *type) {
    unsigned pythons = is_integral(type) ? INT : is_float(type) ? FLOAT : COMPLEX;
    if (type->marks & MARK_WEAK) return pythons;
    bool is_both = (type->marks & MARK_EITHER) || type->plain == type_float64;
    return NUMPY_SCALAR | (is_both ? pythons : 0) |
           (is_integer(type) ? NUMPY_INTEGER
            : is_float(type) ? NUMPY_FLOAT
                             : 0);
}

/* 0 for a value that the table does not describe. */
static unsigned classes_of(const Type *type) {
    if (is_number(type)) return classes_of_number(type);
    if (is_array(type))
        return type->marks & MARK_CUPY     ? CUPY_ARRAY
               : type->marks & MARK_DEVICE ? NUMBA_ARRAY
                                           : NUMPY_ARRAY;
    const char *name = type->is_instance ? NULL : container_class_name(type);
    for (size_t i = 0; name && i < COUNT_OF(containers); i++)
        if (string_equal(name, containers[i].name)) return containers[i].class;
    return type == type_none ? NONE : 0;
}

bool is_data(const Type *type) {
    return classes_of(type);
}

static unsigned classes_with(const char *name) {
    unsigned classes = 0;
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (has_word(attributes[i].names, name)) classes |= attributes[i].classes;
    return classes;
}

Operand has_python_attribute(Typer *t, const Type *type, const char *name) {
    unsigned own = classes_of(type), having = classes_with(name);
    if (!own) return DECLINED;
    if (own == TUPLE && type->fields.count &&
        (symbols_contain(type->fields, intern(t->c, name)) ||
         has_word(" _asdict _field_defaults _fields _make _replace ", name)))
        return literal_bool(t, true);
    if (!having && starts_with(name, "__") && !has_word(known_specials, name))
        return refuse_to_tell(t, type, name);
    bool depends_on_kind = !(having & NUMPY_ARRAY) != !(having & NUMBA_ARRAY);
    if (is_array(type) && depends_on_kind && !require_kind(t, type)) return error_operand();
    return literal_bool(t, own & having);
}

Operand refuse_to_tell(Typer *t, const Type *type, const char *name) {
    return fail(t, "test its class with `isinstance`, or remove the test",
                "whether `%s` has `%s` is not known at compile time", name_of(t, type), name);
}
