/* Which kind of array the author had: NumPy's, CuPy's or Numba's own. */
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/host/host.h"

enum { MARKS_OF_COPY = MARKS_OF_NUMPY | MARK_HOST };

Operand placed(Typer *t, Operand x, unsigned marks) {
    if (!marks || !is_host_code(t) || (!is_array(x.type) && x.type->kind != TYPE_LIBRARY)) return x;
    Type marked = *x.type;
    marked.marks = marks;
    t->inference->has_device_arrays |= is_array(x.type) && (marks & MARK_DEVICE);
    return (Operand){type_intern(t->c, marked), x.leaves};
}

static bool is_of_either_kind(const Typer *t, const Type *type) {
    return is_array(type) && !(type->marks & (MARK_DEVICE | MARK_GIVEN)) &&
           t->inference->has_device_arrays;
}

bool require_kind(Typer *t, const Type *array) {
    if (!is_of_either_kind(t, array)) return true;
    fail(t, "keep host and device arrays in separate variables",
         "this may be a NumPy array or a device array, and which is not known at compile time");
    return false;
}

/* What the caller gave is whichever kind the code asks about. */
Operand test_kind(Typer *t, const Type *array, const Type *class) {
    if (!is_array(array) || !is_host_code(t) || !span_is_users(t->b.span) ||
        class->kind != TYPE_LIBRARY)
        return DECLINED;
    bool is_numbas = ends_with(class->name, "DeviceNDArray");
    if (!is_numbas && !string_equal(class->name, "numpy.ndarray")) return DECLINED;
    if (!require_kind(t, array)) return error_operand();
    unsigned marks = array->marks;
    if (is_numbas) return literal_bool(t, !(marks & (MARK_NUMPY | MARK_CUPY)));
    if (!(class->marks & MARK_CUPY)) return literal_bool(t, !(marks & MARK_DEVICE));
    return literal_bool(t, (marks & MARK_CUPY) || !(marks & (MARK_NUMPY | MARK_DEVICE)));
}

Operand class_of_array(Typer *t, const Type *array) {
    if (!require_kind(t, array)) return error_operand();
    unsigned kind = array->marks & MARKS_OF_CUPY;
    const char *name = kind == MARK_DEVICE ? "numba.cuda.DeviceNDArray" : "numpy.ndarray";
    return placed(t, constant_operand(type_named(t->c, TYPE_LIBRARY, name)), kind);
}

Operand has_attribute_of_kind(Typer *t, const Type *array, const char *name) {
    bool is_numbas = has_word(" copy_to_host copy_to_device gpu_data ", name),
         is_cupys = has_word(" get set ", name);
    if (!is_array(array) || !is_host_code(t) ||
        !(is_numbas || is_cupys || string_equal(name, "__cuda_array_interface__")))
        return DECLINED;
    if (!require_kind(t, array)) return error_operand();
    unsigned kind = array->marks & MARKS_OF_CUPY;
    return literal_bool(t, !(array->marks & MARK_NUMPY) && !(is_numbas && kind == MARKS_OF_CUPY) &&
                               !(is_cupys && kind == MARK_DEVICE));
}

Operand all_placed(Typer *t, Operand x, unsigned marks) {
    if (is_array(x.type)) return placed(t, x, marks);
    if (!marks || !is_tuple(x.type) || x.type->is_instance) return x;
    Operands parts = members(t, x);
    VEC_EACH (part, parts) *part = all_placed(t, *part, marks);
    return composite(t, *x.type, parts);
}

/* The marks of the arrays among some values, at any depth. */
typedef struct {
    unsigned of_any, of_all;
} Kinds;

static void add_kinds(Kinds *kinds, const Type *type) {
    if (is_tuple(type)) {
        VEC_EACH (member, type->members) add_kinds(kinds, *member);
        return;
    }
    if (type->kind == TYPE_OPTIONAL || is_growing_list(type)) {
        add_kinds(kinds, type->element);
        return;
    }
    unsigned marks = is_array(type) ? type->marks : 0;
    kinds->of_any |= marks;
    VEC_EACH (leaf, type->leaves)
        if (*leaf == type_address) kinds->of_all &= marks;
}

/* These call a method of their argument, where the rest of NumPy first converts it. */
static bool is_method_call(const char *name) {
    return has_word(" numpy.reshape numpy.transpose numpy.squeeze ", name);
}

static bool is_numpys(const Call *call) {
    return starts_with(call->name, "numpy.") || starts_with(call->name, "scipy.");
}

/* Numba's arrays have no arithmetic, so NumPy does theirs on a copy. */
static unsigned marks_from_device(const Call *call, Kinds kinds) {
    if (kinds.of_any & MARK_CUPY) return MARKS_OF_CUPY;
    bool is_arithmetic = starts_with(call->name, "operator.") && !ends_with(call->name, "item");
    bool is_copied = is_numpys(call) ? !is_method_call(call->name)
                                     : is_arithmetic && (kinds.of_any & MARK_NUMPY);
    return is_copied ? MARKS_OF_COPY : MARK_DEVICE;
}

/* Only in the user's own code is an array made from nothing NumPy's. The prelude makes any kind. */
static unsigned marks_of_result(Typer *t, const Call *call) {
    Kinds kinds = {0, MARKS_OF_NUMPY};
    VEC_EACH (arg, call->args)
        if (is_numpys(call) || is_array(without_none(arg->type))) add_kinds(&kinds, arg->type);
    bool is_users = call->node && span_is_users(t->b.span) && is_numpys(call);
    bool converts = is_users && has_word(" numpy.array numpy.asarray ", call->name);
    if (kinds.of_any & MARK_DEVICE)
        return converts ? MARKS_OF_COPY : marks_from_device(call, kinds);
    return (kinds.of_any & MARK_HOST) | (converts                   ? MARKS_OF_NUMPY
                                         : kinds.of_any || is_users ? kinds.of_all
                                                                    : 0);
}

/* These give a NumPy array back as it is. Only the last few know of CuPy's. */
static bool copies_to_host(const Call *call, const Type *type) {
    return has_word(" numpy.asarray numpy.asanyarray numpy.ascontiguousarray numpy.asfortranarray ",
                    call->name) ||
           (!(type->marks & MARK_CUPY) &&
            has_word(" numpy.ravel numpy.atleast_1d numpy.atleast_2d numpy.atleast_3d ",
                     call->name));
}

static Operand as_argument(Typer *t, const Call *call, Operand x) {
    const Type *type = without_none(x.type);
    bool is_sure = type->marks & MARK_DEVICE;
    if (is_array(type) && (is_sure || is_of_either_kind(t, type)) && call->node &&
        span_is_users(t->b.span) && !call->is_cupys && copies_to_host(call, type))
        return transferred(t, unwrap(t, x), is_sure ? DOUBT_NONE : DOUBT_PATH);
    return is_array(type) ? (Operand){x.type->plain, x.leaves} : x;
}

/* They hand on an array's rows, or an array that they are given. */
static bool passes_arrays_on(const char *name) {
    return starts_with(name, "itertools.") || starts_with(name, "dict.") ||
           has_word(
               " builtins.zip builtins.enumerate builtins.reversed builtins.iter builtins.next "
               "builtins.list builtins.tuple builtins.map builtins.filter _pyk.read_once "
               "_pyk.item ",
               name);
}

unsigned take_placing_marks(Typer *t, Call *call) {
    if (!is_host_code(t)) return 0;
    Call named = *call;
    if (!named.name) named.name = "";
    Rows rows = builtin_rows(t->inference, named.name);
    if ((rows.count && (rows.items[0]->flags & (BUILTIN_HOST | BUILTIN_RAW))) ||
        passes_arrays_on(named.name))
        return 0;
    call->args = (Operands){0};
    VEC_EACH (arg, named.args) VEC_PUSH(t->arena, call->args, as_argument(t, &named, *arg));
    return marks_of_result(t, &named);
}

Operand call_cupy(Typer *t, Operand function, const Call *call) {
    const char *name = function.type->name;
    if (string_equal(name, "numpy.asarray") && call->args.count &&
        (call->args.items[0].type->marks & MARK_NUMPY))
        name = "_pyk.cupy_asarray";
    Call own = *call;
    own.is_cupys = true;
    Operand result = call_operand(t, constant_operand(type_named(t->c, TYPE_LIBRARY, name)), &own);
    return ends_with(name, "asnumpy") ? result : all_placed(t, result, MARKS_OF_CUPY);
}
