/* `print`: one printf for each call. The format is ours alone, since users' text is escaped. */
#include <math.h>

#include "typeinfer/builtins/formats.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/caches.h"
#include "typeinfer/dialects/unions.h"

/* Each doubles the code, because the format depends on whether it is None. */
enum { MOST_OPTIONALS = 6 };

typedef struct {
    Text format;
    IrNodes values; /* each eight bytes wide */
} Line;

static void add_value(Typer *t, Line *line, const char *conversion, IrNode *value) {
    text_add(&line->format, conversion);
    VEC_PUSH(t->arena, line->values, value);
}

static void add_float(Typer *t, Line *line, const char *conversion, IrNode *x) {
    add_value(t, line, conversion, as_shown_double(t, x));
}

#define TEXT(text) {STORAGE_TEXT, sizeof(text), 1, (text), {0}}

static void add_either(Typer *t, Line *line, IrNode *x, const IrStorage *yes, const IrStorage *no) {
    IrNode *if_true = ir_storage(&t->b, yes);
    add_value(t, line, "%s", ir_select(&t->b, x, if_true, ir_storage(&t->b, no)));
}

static void add_bool(Typer *t, Line *line, IrNode *x) {
    static const IrStorage yes = TEXT("True"), no = TEXT("False");
    add_either(t, line, x, &yes, &no);
}

/* Six decimals, as in a kernel, would show a small residual as zero. */
static void add_pythons_float(Typer *t, Line *line, IrNode *x) {
    static const IrStorage point = TEXT(".0"), nothing = TEXT("");
    int digits = x->type == type_float64 ? 15 : 7;
    add_float(t, line, arena_printf(t->arena, "%%.%dg", digits), x);
    x = ir_cast(&t->b, type_float64, x);
    IrNode *is_whole =
               ir_binary(&t->b, IR_EQ, x, ir_cast(&t->b, x->type, ir_cast(&t->b, type_int64, x))),
           *is_short = ir_binary(&t->b, IR_LT, ir_unary(&t->b, IR_ABS, x),
                                 ir_float(&t->b, x->type, pow(10, digits)));
    add_either(t, line, ir_binary(&t->b, IR_AND, is_whole, is_short), &point, &nothing);
}

static void add_number(Typer *t, Line *line, Operand number) {
    IrNode *x = number.leaves[0];
    bool is_pythons = t->mode.dialect == RULES_PYTHON;
    if (is_complex(number.type)) {
        add_float(t, line, is_pythons ? "(%.7g" : "(%f", x);
        add_float(t, line, is_pythons ? "%+.7gj)" : "%+fj)", number.leaves[1]);
    } else if (is_float(x->type) && is_pythons) {
        add_pythons_float(t, line, x);
    } else if (is_float(x->type)) {
        add_float(t, line, "%f", x);
    } else if (is_bool(x->type)) {
        add_bool(t, line, x);
    } else {
        add_value(t, line, is_signed(x->type) ? "%lld" : "%llu",
                  ir_cast(&t->b, type_integer(8, is_signed(x->type)), x));
    }
}

static void flush(Typer *t, Line *line) {
    ir_emit(&t->b, IR_PRINT, NULL, line->values)->as.format = text_string(&line->format);
    *line = (Line){.format = {.arena = t->arena}};
}

/* It takes many calls, which the lines of other threads would come between. */
static bool add_array(Typer *t, Line *line, Operand array) {
    flush(t, line);
    return !is_error(call_prelude(t, "arrays.show", OPERANDS(array)).type);
}

static bool add_item(Typer *t, Line *line, Operand item);

static bool add_members(Typer *t, Line *line, Operand whole) {
    Operands parts = members(t, whole);
    bool is_named = is_tuple(whole.type) && whole.type->object;
    if (is_named) add_to_format(&line->format, whole.type->name);
    add_to_format(&line->format, "(");
    for (size_t i = 0; i < parts.count; i++) {
        if (i) add_to_format(&line->format, ", ");
        if (is_named)
            add_to_format(&line->format,
                          arena_printf(t->arena, "%s=", whole.type->fields.items[i]));
        if (!add_item(t, line, parts.items[i])) return false;
    }
    add_to_format(&line->format, parts.count == 1 && !is_named ? ",)" : ")");
    return true;
}

static bool add_parts(Typer *t, Line *line, Operand message) {
    Operands parts = members(t, message);
    VEC_EACH (part, parts)
        if (!add_item(t, line, *part)) return false;
    return true;
}

/* False after reporting. */
static bool add_item(Typer *t, Line *line, Operand item) {
    const Type *type = item.type;
    if (is_tuple(type) || type->kind == TYPE_VECTOR) return add_members(t, line, item);
    if (is_bundle(type, "message")) return add_parts(t, line, item);
    if (is_array(type) && is_number(type->element) && t->mode.in_array_function)
        return add_array(t, line, item);
    if (is_union(type)) return add_item(t, line, in_common_type(item));
    if (type->kind == TYPE_ENUM) return add_item(t, line, (Operand){type->element, item.leaves});
    if (is_number(type)) {
        add_number(t, line, item);
    } else if (is_bundle(type, "formatted")) {
        (is_float(item.leaves[0]->type) ? add_float : add_value)(
            t, line, member(item, 1).type->name, item.leaves[0]);
        add_to_format(&line->format, member(item, 2).type->name);
    } else if (type->kind == TYPE_STRING || type == type_none) {
        add_to_format(&line->format, type == type_none ? "None" : type->name);
    } else {
        fail(t,
             is_array(type)              ? "print its elements, as in `print(a[0], a[1])`"
             : type->kind == TYPE_RECORD ? "print its fields"
                                         : "it shows numbers, strings, None and tuples of them",
             "`print` cannot show `%s` in device code", name_of(t, type));
        return false;
    }
    return true;
}

typedef struct {
    Operands items;
    const char *separator, *end;
} Printing;

static bool emit_line(Typer *t, const Printing *p) {
    Line line = {.format = {.arena = t->arena}};
    VEC_EACH (item, p->items) {
        if (item != p->items.items) add_to_format(&line.format, p->separator);
        if (!add_item(t, &line, *item)) return false;
    }
    add_to_format(&line.format, p->end);
    flush(t, &line);
    return true;
}

/* Branches on each optional item, from `first` on. */
static bool emit_cases(Typer *t, const Printing *p, size_t first) {
    while (first < p->items.count && p->items.items[first].type->kind != TYPE_OPTIONAL) first++;
    if (first == p->items.count) return emit_line(t, p);
    Operand *item = &p->items.items[first], optional = *item;
    IrOpenIf has_value = ir_begin_if(&t->b, optional.leaves[0]);
    *item = (Operand){optional.type->element, optional.leaves + 1};
    bool printed = emit_cases(t, p, first + 1);
    ir_else(&t->b, has_value);
    *item = constant_operand(type_none);
    printed = printed && emit_cases(t, p, first + 1);
    ir_end_if(&t->b, has_value);
    *item = optional;
    return printed;
}

/* False after reporting. */
static bool read_keyword(Typer *t, Printing *p, Symbol name, const Type *type) {
    const char **text = string_equal(name, "sep")   ? &p->separator
                        : string_equal(name, "end") ? &p->end
                                                    : NULL;
    if (text && type->kind == TYPE_STRING) *text = type->name;
    if (text ? type->kind == TYPE_STRING || type == type_none : string_equal(name, "flush"))
        return true;
    if (text)
        fail(t, "write it as a literal", "`%s` must be a constant string or None", name);
    else
        fail(t, "it takes `sep`, `end` and `flush`, and writes to standard output",
             "`print` cannot take `%s` in device code", name);
    return false;
}

static Operand print(Typer *t, const Call *call) {
    if (t->mode.caching) return refuse_in_cached(t, "prints");
    size_t count = call->args.count - call->keywords.count, optionals = 0;
    Printing p = {{call->args.items, count, 0}, " ", "\n"};
    for (size_t i = 0; i < call->keywords.count; i++)
        if (!read_keyword(t, &p, call->keywords.items[i], call->args.items[count + i].type))
            return error_operand();
    VEC_EACH (item, p.items) optionals += item->type->kind == TYPE_OPTIONAL;
    if (optionals > MOST_OPTIONALS)
        return fail(t, "split it into several calls, with `end=\" \"`",
                    "one `print` can show at most %d values that may be None", MOST_OPTIONALS);
    return emit_cases(t, &p, 0) ? constant_operand(type_none) : error_operand();
}

// clang-format off
const Builtin print_rows[] = {
    {"builtins.print", NULL, TYPER(print), .flags = BUILTIN_RAW | BUILTIN_KEYWORDS,
     .doc = "`print(a, b, ..., sep=\" \", end=\"\\n\")` shows numbers, strings, None and tuples, and outside a kernel arrays. Floats have six decimals, or in an undecorated function 15 digits, and 7 if narrower or complex."},
    {0},
};
// clang-format on
