#include "typeinfer/dialects/python_classes.h"

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/formats.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/dialects/dialects.h"

static const char *python_class_name(const Type *number) {
    return is_bool(number)      ? "builtins.bool"
           : is_integer(number) ? "builtins.int"
           : is_float(number)   ? "builtins.float"
                                : "builtins.complex";
}

const char *container_class_name(const Type *type) {
    if (is_any_list(type)) return "builtins.list";
    if (is_tuple(type)) return "builtins.tuple";
    if (is_local_dict(type) || is_module_dict(type)) return "builtins.dict";
    if (is_text(type) || is_message(type)) return "builtins.str";
    return is_bundle(type, "range") ? "builtins.range" : NULL;
}

static Object *class_of_number(Typer *t, const Type *number, bool is_pythons) {
    const char *name = dtype_name(t, number->plain);
    return library_object(t->inference->ev, is_pythons ? python_class_name(number)
                                                       : arena_printf(t->arena, "numpy.%s", name));
}

/* What module scope would have for a value that is fixed at compile time; else NULL. */
static Object *as_object(Typer *t, const Type *type) {
    Evaluator *ev = t->inference->ev;
    if (type == type_none) return object_new(t->arena, OBJECT_NONE);
    if (type->kind == TYPE_STRING) return object_string(t->arena, bytes_of(type->name));
    if (type->kind == TYPE_LIBRARY) return library_object(ev, type->name);
    if (type->kind == TYPE_OBJECT) return (Object *)type->object;
    if (type->kind != TYPE_CLASS || !is_number(type->element)) return NULL;
    return type->marks ? class_of_number(t, type->element, type->marks & MARK_WEAK)
                       : object_dtype(t->arena, type->element);
}

/* NULL for a value whose class we do not follow. */
static Object *class_of_value(Typer *t, const Type *type) {
    if (is_number(type)) return class_of_number(t, type, type->marks & MARK_WEAK);
    const Object *own = type->object;
    if (own && own->kind == OBJECT_CLASS) return own->as.class->ancestors.items[0];
    const char *name = is_array(type) ? "numpy.ndarray" : container_class_name(type);
    return name ? library_object(t->inference->ev, name) : NULL;
}

/* Module scope knows Python's classes, so it is asked. */
static Answer ask(Typer *t, const char *function, Object *first, Object *second) {
    if (!first || !second) return ANSWER_UNKNOWN;
    const Object *answer = call_prelude_alone(t->inference->ev, function, OBJECTS(first, second));
    return answer->kind != OBJECT_NUMBER ? ANSWER_UNKNOWN
           : object_is_true(answer)      ? ANSWER_YES
                                         : ANSWER_NO;
}

Answer is_python_instance(Typer *t, const Type *type, const Type *class) {
    Object *value = as_object(t, type), *wanted = as_object(t, class);
    if (value) return ask(t, "classes.is_instance", value, wanted);
    Answer answer = ask(t, "classes.is_subclass", class_of_value(t, type), wanted);
    bool may_be_pythons = (type->marks & MARK_EITHER) && is_integral(type);
    return answer == ANSWER_NO && may_be_pythons
               ? ask(t, "classes.is_subclass", class_of_number(t, type, true), wanted)
               : answer;
}

Answer is_python_subclass(Typer *t, const Type *class, const Type *base) {
    Answer answer = is_tuple(base)
                        ? ANSWER_NO
                        : ask(t, "classes.is_subclass", as_object(t, class), as_object(t, base));
    VEC_EACH (each, base->members)
        if (answer == ANSWER_NO) answer = is_python_subclass(t, class, *each);
    return answer;
}

bool require_list_or_tuple(Typer *t, const Type *type) {
    if (!is_tuple(type) || !(type->marks & MARK_EITHER)) return true;
    fail(t, "make it a tuple, or a list, on every path",
         "this is a list on one path and a tuple on another");
    return false;
}

Operand scalar_class(Typer *t, const Type *element, unsigned mark) {
    const Type *class = type_wrapping(t->c, TYPE_CLASS, element->plain);
    return constant_operand(type_with_marks(t->c, class, is_interpreted(t) ? mark : 0));
}

Operand python_class_of(Typer *t, const Type *type) {
    if (!require_list_or_tuple(t, type)) return error_operand();
    if (is_number(type))
        return scalar_class(t, type,
                            type->marks & MARK_WEAK     ? MARK_WEAK
                            : type->marks & MARK_EITHER ? MARK_EITHER
                                                        : MARK_NUMPY);
    const char *name = container_class_name(type);
    return name ? constant_operand(type_named(t->c, TYPE_LIBRARY, name)) : DECLINED;
}

static bool is_builtin_class(const Type *type) {
    return type->kind == TYPE_LIBRARY &&
           has_word(" builtins.bool builtins.int builtins.float builtins.complex builtins.list "
                    "builtins.tuple builtins.dict builtins.str builtins.range builtins.set ",
                    type->name);
}

/* Classes, dtypes, and the objects of module scope that define `==`. */
static bool has_own_equality(const Type *type) {
    if (type->kind != TYPE_OBJECT) return type->kind == TYPE_CLASS || is_builtin_class(type);
    const Object *object = type->object;
    return object->kind == OBJECT_DICT || object->kind == OBJECT_SET || object->instance;
}

static Answer compare_objects(Typer *t, const Type *a, const Type *b, bool by_identity) {
    if (!has_own_equality(a) && !has_own_equality(b)) return ANSWER_UNKNOWN;
    if (a->kind == TYPE_CLASS && b->kind == TYPE_CLASS && a == b) return ANSWER_YES;
    if ((a->marks | b->marks) & MARK_EITHER) return ANSWER_UNKNOWN;
    if (a->kind == TYPE_LIBRARY && b->kind == TYPE_LIBRARY) return (Answer)(a->name == b->name);
    return ask(t, by_identity ? "operator.is_" : "operator.eq", as_object(t, a), as_object(t, b));
}

static bool is_string_enum(Typer *t, const Type *type) {
    const Type *str = type_named(t->c, TYPE_LIBRARY, "builtins.str");
    return type->kind == TYPE_ENUM && is_python_instance(t, type, str) == ANSWER_YES;
}

static bool is_numpys(const Type *type) {
    return is_number(type) && !(type->marks & (MARK_WEAK | MARK_EITHER));
}

static IrNode *is_nan(Typer *t, Operand x) {
    return ir_binary(&t->b, IR_NE, x.leaves[0], x.leaves[0]);
}

bool are_one_nan(Typer *t, Operand a, Operand b) {
    if (!is_float(a.type) || !is_float(b.type) || is_numpys(a.type) || is_numpys(b.type))
        return false;
    if (a.type->marks & b.type->marks & MARK_NAN) return true;
    ir_check(&t->b, ir_binary(&t->b, IR_AND, is_nan(t, a), is_nan(t, b)), "ValueError",
             "whether two NaNs are one object is not known; use math.isnan", (IrNodes){0});
    return false;
}

/* A NumPy scalar is never a Python number. Of a bool, that is too seldom meant to be taken. */
static Operand are_one_object(Typer *t, Operand a, Operand b) {
    if (!is_number(a.type) || !is_number(b.type) || !(b.type->marks & MARK_WEAK)) return DECLINED;
    if (is_numpys(a.type) && is_bool(a.type) && is_bool(b.type))
        ir_check(&t->b, ir_binary(&t->b, IR_EQ, a.leaves[0], b.leaves[0]), "TypeError",
                 "NumPy's bool is neither True nor False to `is`; test the value itself",
                 (IrNodes){0});
    if (is_numpys(a.type)) return literal_bool(t, false);
    return are_one_nan(t, a, b) ? literal_bool(t, true) : DECLINED;
}

/* Where the answer of Numba's rules would be another, whichever way round the operands are. */
static Operand compare_unlike(Typer *t, Operand a, Operand b, bool by_identity) {
    if (by_identity) return are_one_object(t, a, b);
    if (is_text(b.type) && is_string_enum(t, a.type))
        return apply(t, "operator.eq", OPERANDS(get_attribute(t, a, "value"), b));
    bool is_elementwise = is_array(a.type) && (a.type->marks & (MARK_NUMPY | MARK_CUPY));
    if (is_elementwise && (b.type == type_none || is_text(b.type)))
        return fail(t, "test it with `is None` or `isinstance`",
                    "NumPy would compare each element with `%s`", name_of(t, b.type));
    bool is_dict = is_local_dict(a.type) || is_module_dict(a.type);
    if (is_dict && is_local_dict(b.type))
        return fail(t, "compare their lengths, or their values", "dicts cannot be compared");
    return DECLINED;
}

Operand compare_as_python(Typer *t, Operand a, Operand b, bool by_identity) {
    Answer answer = compare_objects(t, a.type, b.type, by_identity);
    if (answer != ANSWER_UNKNOWN) return literal_bool(t, answer == ANSWER_YES);
    Operand result = compare_unlike(t, a, b, by_identity);
    return result.type ? result : compare_unlike(t, b, a, by_identity);
}
