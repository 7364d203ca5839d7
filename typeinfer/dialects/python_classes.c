#include "typeinfer/dialects/python_classes.h"

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/strings.h"

static bool may_be_pythons(const Type *number) {
    return number->marks & (MARK_WEAK | MARK_PASSED);
}

static const char *python_class_name(const Type *number) {
    return is_bool(number)      ? "builtins.bool"
           : is_integer(number) ? "builtins.int"
           : is_float(number)   ? "builtins.float"
                                : "builtins.complex";
}

/* `bool` derives from `int`, and NumPy's float64 and complex128 from Python's classes. */
static bool is_of_builtin(const Type *number, const char *class) {
    if (!may_be_pythons(number) && is_integral(number)) return false;
    if (is_bool(number) && string_equal(class, "builtins.int")) return true;
    bool is_narrow = !is_bool(number) && number->leaves.items[0]->size < 8;
    return !is_narrow && string_equal(class, python_class_name(number));
}

Answer is_python_instance(const Type *type, const Type *class) {
    bool is_weak = type->marks & MARK_WEAK;
    if (class->kind == TYPE_CLASS && (class->marks & MARK_WEAK))
        return (Answer)is_of_builtin(type, python_class_name(class->element));
    if (class->kind == TYPE_CLASS) return (Answer)(!is_weak && class->element == type->plain);
    if (class->kind != TYPE_LIBRARY) return ANSWER_UNKNOWN;
    const char *name = class->name;
    if (has_word(" builtins.bool builtins.int builtins.float builtins.complex ", name))
        return (Answer)is_of_builtin(type, name);
    return is_weak && starts_with(name, "numpy.") ? ANSWER_NO : ANSWER_UNKNOWN;
}

Operand python_class_of(Typer *t, const Type *type) {
    if (is_number(type)) {
        unsigned marks = type->marks & MARK_WEAK     ? MARK_WEAK
                         : type->marks & MARK_PASSED ? MARK_PASSED
                                                     : MARK_NUMPY;
        return constant_operand(
            type_with_marks(t->c, type_wrapping(t->c, TYPE_CLASS, type->plain), marks));
    }
    const char *name = is_any_list(type)                             ? "builtins.list"
                       : is_tuple(type)                              ? "builtins.tuple"
                       : is_local_dict(type) || is_module_dict(type) ? "builtins.dict"
                       : is_text(type)                               ? "builtins.str"
                       : is_bundle(type, "range")                    ? "builtins.range"
                                                                     : NULL;
    return name ? constant_operand(type_named(t->c, TYPE_LIBRARY, name)) : DECLINED;
}

static bool is_builtin_class(const Type *type) {
    return type->kind == TYPE_LIBRARY &&
           has_word(" builtins.bool builtins.int builtins.float builtins.complex builtins.list "
                    "builtins.tuple builtins.dict builtins.str builtins.range builtins.set ",
                    type->name);
}

/* The name of Python's own class that a value is; else NULL. */
static const char *builtin_named(const Type *type) {
    if (type->kind == TYPE_CLASS && (type->marks & MARK_WEAK))
        return python_class_name(type->element);
    return is_builtin_class(type) ? type->name : NULL;
}

static bool reads_dtype(const Call *call, size_t index) {
    const IrNode *operand = call->node ? call->node->args.items[index] : NULL;
    return operand && operand->op == IR_PY_ATTRIBUTE && string_equal(operand->as.py.name, "dtype");
}

Answer are_one_class(const Call *call, bool by_identity) {
    for (size_t side = 0; side < 2; side++) {
        const Type *one = call->args.items[side].type, *other = call->args.items[!side].type;
        if (!builtin_named(one) || other->leaves.count) continue;
        if (builtin_named(other))
            return (Answer)string_equal(builtin_named(one), builtin_named(other));
        if (other->kind != TYPE_CLASS || (other->marks & MARK_NUMPY)) return ANSWER_NO;
        /* A dtype equals the Python class that names it. */
        bool may_be_dtype = one->kind == TYPE_LIBRARY || reads_dtype(call, !side);
        if (!(other->marks & MARK_PASSED) && (by_identity || !may_be_dtype)) return ANSWER_NO;
    }
    return ANSWER_UNKNOWN;
}
