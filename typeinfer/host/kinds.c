/* Which kind of array the author had: NumPy's, CuPy's or Numba's own. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/host/host.h"

enum { MARKS_OF_CUPY = MARK_DEVICE | MARK_CUPY, MARKS_OF_COPY = MARK_NUMPY | MARK_HOST };

bool is_cupy(const Type *type) {
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    return (type->kind == TYPE_LIBRARY && (type->marks & MARK_CUPY)) ||
           (object && object->kind == OBJECT_MODULE &&
            string_equal(object->as.module->name, "cupy"));
}

Operand placed(Typer *t, Operand x, unsigned marks) {
    if (!marks || !is_host_code(t) || (!is_array(x.type) && x.type->kind != TYPE_LIBRARY)) return x;
    Type marked = *x.type;
    marked.marks = marks;
    return (Operand){type_intern(t->c, marked), x.leaves};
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
    return starts_with(call->name, "numpy.");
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
    Kinds kinds = {0, MARK_NUMPY};
    VEC_EACH (arg, call->args)
        if (is_numpys(call) || !is_tuple(arg->type)) add_kinds(&kinds, arg->type);
    bool is_users = call->node && span_is_users(t->b.span) && is_numpys(call);
    bool converts = is_users && has_word(" numpy.array numpy.asarray ", call->name);
    if (kinds.of_any & MARK_DEVICE)
        return converts ? MARKS_OF_COPY : marks_from_device(call, kinds);
    bool is_on_host = converts || (kinds.of_all && (kinds.of_any || is_users));
    return (kinds.of_any & MARK_HOST) | (is_on_host ? MARK_NUMPY : 0);
}

/* These give an ordinary array back as it is. */
static bool copies_to_host(const Call *call, const Type *type) {
    return (type->marks & MARKS_OF_CUPY) == MARK_DEVICE && call->node &&
           has_word(" numpy.asarray numpy.asanyarray numpy.ascontiguousarray numpy.asfortranarray "
                    "numpy.ravel numpy.atleast_1d numpy.atleast_2d numpy.atleast_3d ",
                    call->name);
}

unsigned take_placing_marks(Typer *t, Call *call) {
    if (!is_host_code(t)) return 0;
    Call named = *call;
    if (!named.name) named.name = "";
    unsigned marks = marks_of_result(t, &named);
    Rows rows = builtin_rows(t->inference, named.name);
    if (rows.count && (rows.items[0]->flags & (BUILTIN_HOST | BUILTIN_RAW))) return 0;
    call->args = (Operands){0};
    VEC_EACH (arg, named.args)
        VEC_PUSH(t->arena, call->args,
                 !is_array(arg->type) ? *arg
                 : span_is_users(t->b.span) && copies_to_host(&named, arg->type)
                     ? transferred(t, *arg, false)
                     : (Operand){arg->type->plain, arg->leaves});
    return marks;
}

Operand call_cupy(Typer *t, Operand function, const Call *call) {
    Call own = *call;
    own.args = (Operands){0};
    VEC_EACH (arg, call->args)
        VEC_PUSH(t->arena, own.args,
                 arg->type->marks & MARK_DEVICE ? placed(t, *arg, MARKS_OF_CUPY) : *arg);
    Operand result = call_operand(t, constant_operand(function.type->plain), &own);
    return ends_with(function.type->name, "asnumpy") ? result
                                                     : all_placed(t, result, MARKS_OF_CUPY);
}
