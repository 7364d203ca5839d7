/* Questions about a value's type, and attributes by name. */
#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/python_classes.h"
#include "typeinfer/host/host.h"

/* Python's `int`, `float` and `complex` stand for their 64-bit forms alone, as in Numba.
 * Gives -1 for a name that is not a known class. */
static int is_library_instance(const Type *type, const char *class) {
    const struct {
        const char *name;
        bool holds;
    } classes[] = {
        {"builtins.int", type->plain == type_int64},
        {"builtins.float", type->plain == type_float64},
        {"builtins.complex", type->plain == type_complex128},
        {"builtins.bool", is_bool(type)},
        {"builtins.tuple", is_tuple(type) && !is_list(type) && !type->is_instance},
        {"builtins.list", is_any_list(type)},
        {"builtins.dict", is_local_dict(type)},
        {"_pyk.generator", is_bundle(type, "generator")},
        {"_pyk.growing_list", is_growing_list(type)},
        {"numpy.generic", is_number(type) && !(type->marks & MARK_WEAK)},
        {"numpy.inexact", is_float(type) || is_complex(type)},
        {"builtins.str", is_text(type)},
        {"builtins.range", is_bundle(type, "range")},
        {"builtins.slice", is_bundle(type, "slice") || is_bundle(type, "interval")},
        {"builtins.bytes", false},
        {"numpy.ndarray", is_array(type)},
        {"numpy.integer", is_integer(type)},
        {"numpy.floating", is_float(type)},
        {"numpy.signedinteger", is_signed(type)},
        {"numpy.unsignedinteger", is_unsigned(type)},
        {"numpy.complexfloating", is_complex(type)},
        {"numpy.number", is_number(type) && !is_bool(type)},
        {"numba.Integer", is_integer(type)},
        {"numba.Float", is_float(type)},
        {"numba.Complex", is_complex(type)},
        {"numba.Array", is_array(type)},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (string_equal(class, classes[i].name)) return classes[i].holds;
    return -1;
}

enum { REPORTED = -2 };

static int is_instance(Typer *t, const Type *type, const Type *class) {
    if (!require_list_or_tuple(t, type)) return REPORTED;
    Operand by_kind = test_kind(t, type, class);
    if (by_kind.type) return is_error(by_kind.type) ? REPORTED : (int)by_kind.leaves[0]->as.integer;
    Answer in_python = is_interpreted(t) ? is_python_instance(t, type, class) : ANSWER_UNKNOWN;
    if (in_python != ANSWER_UNKNOWN) return in_python == ANSWER_YES;
    int found = 0;
    switch (class->kind) {
    case TYPE_CLASS: return class->element == type->plain;
    case TYPE_LIBRARY: return is_library_instance(type, class->name);
    case TYPE_OBJECT:
        return derives_from(type->kind == TYPE_OBJECT ? object_class(type->object) : type->object,
                            class->object);
    case TYPE_TUPLE:
        VEC_EACH (choice, class->members)
            if (!found) found = is_instance(t, type, *choice);
        return found;
    default: return -1;
    }
}

/* Numba prunes a branch on `x is None` only if `x` is None or a constant. For any other `x`, both
 * sides count where they join. */
static Operand is_never_none(Typer *t, const Call *call) {
    if (call->args.count != 2 || call->args.items[1].type != type_none) return DECLINED;
    const Type *type = call->args.items[0].type;
    if (!type->leaves.count || type->kind == TYPE_OPTIONAL || (type->marks & MARK_LITERAL) ||
        !span_is_users(t->b.span) || t->mode.rules == RULES_PYTHON)
        return DECLINED;
    return scalar(t, ir_bool(&t->b, call->row->lowering.code));
}

static Operand test_instance(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    const Type *class = call->args.items[1].type;
    bool is_optional = x.type->kind == TYPE_OPTIONAL;
    int found = is_instance(t, unboxed_type(t->inference, without_none(x.type)), class);
    if (found == REPORTED) return error_operand();
    if (found < 0)
        return fail(t, "test for a type such as `float32`, `int`, `tuple` or `np.floating`",
                    "`isinstance` cannot test for `%s`", name_of(t, class));
    if (!is_optional) return literal_bool(t, found);
    return scalar(t, ir_select(&t->b, x.leaves[0], ir_bool(&t->b, found),
                               ir_bool(&t->b, is_instance(t, type_none, class) > 0)));
}

static Operand test_subclass(Typer *t, const Call *call) {
    const Type *class = call->args.items[0].type, *base = call->args.items[1].type;
    Answer answer = is_interpreted(t) ? is_python_subclass(t, class, base) : ANSWER_UNKNOWN;
    if (answer != ANSWER_UNKNOWN) return literal_bool(t, answer == ANSWER_YES);
    return fail(t, "test a value with `isinstance`, or a dtype with `np.issubdtype`",
                "`issubclass` cannot compare `%s` with `%s`", name_of(t, class), name_of(t, base));
}

static bool names_classes(const Type *type) {
    if (is_tuple(type)) return type->members.count && names_classes(type->members.items[0]);
    return type->kind == TYPE_CLASS || type->kind == TYPE_LIBRARY ||
           (type->kind == TYPE_OBJECT && ((const Object *)type->object)->kind == OBJECT_CLASS);
}

/* `int | float` is the tuple of its classes, which `isinstance` takes alike. */
static Operand either_class(Typer *t, const Call *call) {
    if (call->args.count != 2 || !names_classes(call->args.items[0].type)) return DECLINED;
    Operand other = call->args.items[1];
    if (other.type == type_none) other = apply(t, "builtins.type", OPERANDS(other));
    return names_classes(other.type) ? tuple_of(t, OPERANDS(call->args.items[0], other)) : DECLINED;
}

/* Whether Python's value may have that attribute, though compiled code cannot read it. */
static bool may_have_more(Typer *t, const Type *type, Symbol name) {
    if (type->is_instance || type->kind == TYPE_RECORD) return false;
    if (type->kind == TYPE_ENUM)
        return name[0] == '_' || class_member(t->inference->ev, type->object, name);
    if (is_bundle(type, "partial") && has_word(" args func keywords ", name)) return true;
    bool is_bare =
        type->kind == TYPE_CLOSURE || type->kind == TYPE_METHOD || is_choice(type) ||
        (type->kind == TYPE_BUNDLE &&
         has_word(" enumerate iterator listed map partial reversed slice zip ", type->name));
    return !is_bare || (name[0] == '_' && !has_word(" __array__ __getitem__ __len__ ", name));
}

static Operand has_compiled_attribute(Typer *t, Operand x, Symbol name) {
    size_t before = t->diags->list.count;
    bool has_it = !is_error(get_attribute(t, x, name).type);
    t->diags->list.count = before;
    return has_it || !is_interpreted(t) || !may_have_more(t, x.type, name)
               ? literal_bool(t, has_it)
               : refuse_to_tell(t, x.type, name);
}

static Operand has_library_attribute(Typer *t, const Type *library, Symbol name) {
    Evaluator *ev = t->inference->ev;
    const char *whole = arena_printf(t->arena, "%s.%s", library->name, name);
    bool is_known = library_object(ev, whole)->kind != OBJECT_LIBRARY ||
                    builtin_rows(t->inference, whole).count ||
                    library_member(ev, library->name, name);
    return is_known ? literal_bool(t, true) : refuse_to_tell(t, library, name);
}

/* To ask about. Of a box only the type counts, and reading it would need to know which it is. */
static Operand if_not_none(Typer *t, Operand optional) {
    const Type *type = optional.type->element;
    return is_box(type) ? zero_operand(t, unboxed_type(t->inference, type))
                        : (Operand){type, optional.leaves + 1};
}

/* The answers for a value that may be None, if it is not and if it is. */
static Operand unless_none(Typer *t, Operand optional, Operand if_present, Operand if_none) {
    if (is_error(if_present.type) || is_error(if_none.type)) return error_operand();
    return select_operand(t, optional.leaves[0], if_present, if_none);
}

static Operand has_attribute(Typer *t, const Call *call) {
    Operand x = call->args.items[0], text = call->args.items[1];
    const Type *type = x.type;
    Symbol name = text.type->name;
    if (type->kind == TYPE_OPTIONAL && is_interpreted(t))
        return unless_none(t, x, apply(t, call->name, OPERANDS(if_not_none(t, x), text)),
                           apply(t, call->name, OPERANDS(constant_operand(type_none), text)));
    if (string_equal(name, "__call__")) return apply(t, "builtins.callable", OPERANDS(x));
    if (type->is_instance && has_hook(t, type->object, "__getattr__")) return error_operand();
    if (type->is_instance &&
        has_word(" __class__ __dict__ __eq__ __init__ __repr__ __str__ ", name) &&
        is_interpreted(t))
        return literal_bool(t, true);
    if (is_plain_instance(type)) return has_plain_attribute(t, x, name);
    Operand answer = has_attribute_of_kind(t, type, name);
    if (!answer.type && is_interpreted(t)) answer = has_python_attribute(t, type, name);
    if (answer.type) return answer;
    if (type->kind == TYPE_OBJECT) /* its value need not be known */
        return literal_bool(
            t, object_attribute(t->inference->ev, (Object *)type->object, name, t->b.span));
    return type->kind == TYPE_LIBRARY ? has_library_attribute(t, type, name)
                                      : has_compiled_attribute(t, x, name);
}

static Operand is_chosen_callable(Typer *t, Operand chosen, const void *context) {
    (void)context;
    return apply(t, "builtins.callable", OPERANDS(chosen));
}

static Operand is_callable(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    const Type *type = x.type;
    if (type->kind == TYPE_OPTIONAL)
        return unless_none(t, x, is_chosen_callable(t, if_not_none(t, x), NULL),
                           literal_bool(t, false));
    if (is_choice(type)) return for_chosen(t, x, is_chosen_callable, NULL);
    if (type->is_instance)
        return literal_bool(t, class_member(t->inference->ev, type->object, "__call__"));
    if (type->kind == TYPE_OBJECT) {
        Object *answer = call_prelude_alone(t->inference->ev, "builtins.callable",
                                            OBJECTS((Object *)type->object));
        return operand_from_object(t, answer, NULL);
    }
    if (type->kind == TYPE_CLOSURE || type->kind == TYPE_METHOD || is_bundle(type, "dispatcher") ||
        is_bundle(type, "partial") ||
        (type->kind == TYPE_LIBRARY && builtin_rows(t->inference, type->name).count))
        return literal_bool(t, true);
    return is_data(type) ? literal_bool(t, false) : refuse_to_tell(t, type, "__call__");
}

static Operand attribute_by_name(Typer *t, const Call *call) {
    return get_attribute(t, call->args.items[0], call->args.items[1].type->name);
}

static Operand assign_by_name(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    return set_attribute_of(t, args[0], intern(t->c, args[1].type->name), args[2]);
}

static Operand type_of(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    if (is_array(type) && is_host_code(t) && span_is_users(t->b.span))
        return class_of_array(t, type);
    bool has_class =
        (is_tuple(type) || type->is_instance || type->kind == TYPE_ENUM) && type->object;
    if (has_class) return operand_from_object(t, (Object *)type->object, NULL);
    Operand pythons = is_interpreted(t) ? python_class_of(t, type) : DECLINED;
    return pythons.type ? pythons : constant_operand(type_wrapping(t->c, TYPE_CLASS, type->plain));
}

// clang-format off
const Builtin introspection_rows[] = {
    {"operator.is_", NULL, TYPER_WITH(is_never_none, false)},
    {"operator.is_not", NULL, TYPER_WITH(is_never_none, true)},
    {"builtins.type", "any -> ?", TYPER(type_of), .flags = BUILTIN_RAW, .doc = "`type(x)`, which can be called or compared."},
    {"builtins.isinstance", "any any -> ?", TYPER(test_instance), .flags = BUILTIN_RAW,
     .doc = "`isinstance(x, float32)`, decided at compile time. Under Numba's rules, `int` means int64 and `float` float64."},
    {"operator.or_", NULL, TYPER(either_class), .doc = "`int | float`, for `isinstance`."},
    {"builtins.issubclass", "any any -> ?", TYPER(test_subclass), .flags = BUILTIN_RAW, .doc = "`issubclass(a.dtype.type, np.floating)`, in an undecorated function."},
    {"builtins.hasattr", "any string -> ?", TYPER(has_attribute), .flags = BUILTIN_RAW, .doc = "`hasattr(x, \"name\")`, decided at compile time."},
    {"builtins.callable", "any -> ?", TYPER(is_callable), .flags = BUILTIN_RAW, .doc = "`callable(x)`, likewise."},
    {"builtins.getattr", "any string -> ?", TYPER(attribute_by_name), .flags = BUILTIN_RAW, .doc = "`getattr(x, \"name\")`, with a constant name."},
    {"builtins.getattr", "any string any -> ?", PRELUDE("dialects/common.attribute_or"), .flags = BUILTIN_RAW, .doc = "`getattr(x, \"name\", default)`"},
    {"builtins.setattr", "any string any -> ?", TYPER(assign_by_name), .flags = BUILTIN_RAW, .doc = "`setattr(x, \"name\", value)`, likewise."},
    {0},
};
// clang-format on
