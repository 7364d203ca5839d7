#include "typeinfer/builtins/strings.h"

#include <ctype.h>
#include <string.h>

#include "typeinfer/builtins/table.h"

bool is_text(const Type *type) {
    return type->kind == TYPE_STRING || is_bundle(type, "str");
}

/* The characters, as a tuple of strings. */
static Operand characters(Typer *t, const char *text) {
    Operands parts = {0};
    for (const char *at = text, *end = at + strlen(at); at < end;) {
        const char *start = at;
        utf8_next(&at, end);
        VEC_PUSH(t->arena, parts,
                 string_operand(t, arena_string(t->arena, start, (size_t)(at - start))));
    }
    return tuple_of(t, parts);
}

Operand as_items(Typer *t, Operand x) {
    return x.type->kind == TYPE_STRING ? characters(t, x.type->name) : x;
}

static int64_t character_count(const char *text) {
    int64_t count = 0;
    for (const char *at = text, *end = at + strlen(at); at < end; count++) utf8_next(&at, end);
    return count;
}

const Type *run_time_text_type(Typer *t) {
    return type_intern(t->c,
                       (Type){.kind = TYPE_BUNDLE,
                              .name = intern(t->c, "str"),
                              .members = LIST_OF(Types, const Type *, type_int64, type_int64)});
}

Operand run_time_text(Typer *t, Operand text) {
    if (text.type->kind != TYPE_STRING) return text;
    Symbols *known = &t->inference->texts;
    if (!known->count) VEC_PUSH(t->arena, *known, intern(t->c, "")); /* as an unassigned one is */
    size_t number = symbols_find(*known, text.type->name);
    if (number == known->count) VEC_PUSH(t->arena, *known, text.type->name);
    return operand_of(t, run_time_text_type(t),
                      IR_LIST(ir_int64(&t->b, (int64_t)number),
                              ir_int64(&t->b, character_count(text.type->name))));
}

const Bytes *literal_bytes(const Type *type) {
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    bool is_bytes = object && object->kind == OBJECT_OPAQUE &&
                    object->as.opaque.description == bytes_description;
    return is_bytes ? object->as.opaque.data : NULL;
}

static bool holds_bytes(const Type *type) {
    VEC_EACH (member, type->members)
        if (is_tuple(type) && holds_bytes(*member)) return true;
    return literal_bytes(type);
}

Operand refuse_bytes(Typer *t, const Call *call) {
    size_t count = call->args.count - string_equal(call->name, "operator.setitem");
    for (size_t i = 0; i < call->args.count && i < count; i++)
        if (holds_bytes(call->args.items[i].type))
            return fail(t, "use a string, or a tuple of character codes",
                        "device code can only store bytes in a record's field");
    return DECLINED;
}

static Operand store_constant_text(Typer *t, View view, const Type *field, const Type *text) {
    const Bytes *bytes = literal_bytes(text);
    Bytes given = bytes ? *bytes : bytes_of(text->name);
    size_t width = (size_t)field->extents[field->ndim - 1], unit = field->element->size;
    char *codes = ARENA_ARRAY(t->arena, char, width *unit);
    const char *at = given.data, *end = at + given.size;
    for (size_t i = 0; i < width && at < end; i++) {
        uint32_t code = bytes ? (unsigned char)*at++ : utf8_next(&at, end);
        if (code > 127 && (bytes != NULL) != (unit == 1))
            return fail(t, "store a string in a `U` field, and bytes in an `S` field",
                        "this text is not ASCII, so `%s` cannot hold it", name_of(t, field));
        memcpy(codes + i * unit, &code, unit);
    }
    IrNode *table = ir_storage(&t->b, constant_table(t, (Bytes){codes, width * unit}));
    View source = dense_view(t, field->element, table, IR_LIST(ir_int64(&t->b, (int64_t)width)));
    return assign_view(t, view, view_operand(t, source));
}

/* Marks the texts that a run-time string may be. False unless branches alone choose among them. */
static bool find_choices(Typer *t, const IrNode *number, Map *seen, bool *is_possible) {
    if (map_get(seen, number)) return true;
    map_put(t->arena, seen, number, number);
    if (ir_is_constant(number)) return is_possible[number->as.integer] = true;
    const IrNode *owner = number->op == IR_RESULT ? number->as.place.owner : NULL;
    if (!owner || (owner->op != IR_IF && owner->op != IR_SCOPE)) return false;
    VEC_EACH (jump, owner->jumps)
        if (!find_choices(t, (*jump)->args.items[number->as.place.index], seen, is_possible))
            return false;
    return true;
}

Operand store_text(Typer *t, View view, const Type *field, Operand text) {
    if (field->kind != TYPE_NESTED || !field->name)
        return fail(t, "give the field a dtype such as \"U8\" or \"S8\"",
                    "a field of `%s` cannot hold text", name_of(t, field));
    if (!text.type->leaves.count) return store_constant_text(t, view, field, text.type);
    Symbols known = t->inference->texts;
    bool *is_possible = ARENA_ARRAY(t->arena, bool, known.count);
    if (!find_choices(t, text.leaves[0], &(Map){0}, is_possible))
        return fail(t, "store each constant string in the branch that chooses it",
                    "this string comes through a loop or a call, so it cannot be stored");
    for (size_t i = 0; i < known.count; i++) {
        if (!is_possible[i]) continue;
        IrNode *is_chosen = ir_binary(&t->b, IR_EQ, text.leaves[0], ir_int64(&t->b, (int64_t)i));
        IrOpenIf chosen = ir_begin_if(&t->b, is_chosen);
        store_constant_text(t, view, field, string_operand(t, known.items[i]).type);
        ir_end_if(&t->b, chosen);
    }
    return constant_operand(type_none);
}

static const char *text_of(const Call *call, size_t index) {
    return call->args.items[index].type->name;
}

static Operand equality(Typer *t, const Call *call) {
    if (call->args.count != 2) return DECLINED;
    Operand a = call->args.items[0], b = call->args.items[1];
    if (!is_text(a.type) || !is_text(b.type) || !(a.type->leaves.count + b.type->leaves.count))
        return DECLINED;
    return apply(t, call->name,
                 OPERANDS(member(run_time_text(t, a), 0), member(run_time_text(t, b), 0)));
}

/* UTF-8 sorts as code points do. */
static Operand order(Typer *t, const Call *call) {
    int sign = strcmp(text_of(call, 0), text_of(call, 1));
    return apply(t, call->name, OPERANDS(literal_int(t, sign), literal_int(t, 0)));
}

static Operand length(Typer *t, const Call *call) {
    if (call->args.count != 1 || !is_text(call->args.items[0].type)) return DECLINED;
    Operand text = call->args.items[0];
    return text.type->leaves.count ? member(text, 1)
                                   : literal_int(t, character_count(text.type->name));
}

static Operand contains(Typer *t, const Call *call) {
    return literal_bool(t, strstr(text_of(call, 1), text_of(call, 0)) != NULL);
}

static Operand concatenate(Typer *t, const Call *call) {
    if (strlen(text_of(call, 0)) + strlen(text_of(call, 1)) > LIMIT_SOURCE_BYTES)
        return fail(t, "keep it in an array instead", "this string is too long");
    return string_operand(t, arena_printf(t->arena, "%s%s", text_of(call, 0), text_of(call, 1)));
}

static Operand get_item(Typer *t, const Call *call) {
    Operand picked = apply(t, "operator.getitem",
                           OPERANDS(characters(t, text_of(call, 0)), call->args.items[1]));
    if (!is_tuple(picked.type)) return picked;
    Text text = {.arena = t->arena};
    VEC_EACH (character, picked.type->members) text_add(&text, (*character)->name);
    return string_operand(t, text_string(&text));
}

static Operand character_code(Typer *t, const Call *call) {
    const char *at = text_of(call, 0);
    if (character_count(at) != 1)
        return fail(t, "give it a string such as \"a\"", "`ord` needs exactly one character");
    return literal_int(t, utf8_next(&at, at + strlen(at)));
}

/* The row's code says whether to capitals. */
static Operand change_case(Typer *t, const Call *call) {
    char *text = arena_printf(t->arena, "%s", text_of(call, 0));
    for (char *at = text; *at; at++) {
        if (*at & 0x80)
            return fail(t, "change it at module level", "only ASCII can change its case here");
        *at = (char)(call->row->lowering.code ? toupper(*at) : tolower(*at));
    }
    return string_operand(t, text);
}

/* The row's code says whether at the end. */
static Operand has_affix(Typer *t, const Call *call) {
    bool found =
        (call->row->lowering.code ? ends_with : starts_with)(text_of(call, 0), text_of(call, 1));
    return python_number(t, literal_bool(t, found));
}

// clang-format off
#define ORDER(name) {"operator." name, "string string -> ?", TYPER(order)}

const Builtin string_rows[] = {
    {"operator.eq", NULL, TYPER(equality), .flags = BUILTIN_RAW, .doc = "`s == t`, and the other comparisons."},
    {"operator.ne", NULL, TYPER(equality), .flags = BUILTIN_RAW},
    ORDER("lt"), ORDER("le"), ORDER("gt"), ORDER("ge"),
    {"operator.in_", "string string -> ?", TYPER(contains), .doc = "`s in t`"},
    {"operator.add", "string string -> ?", TYPER(concatenate), .doc = "`s + t`"},
    {"operator.getitem", "string any -> ?", TYPER(get_item), .doc = "`s[i]` and `s[i:j]`"},
    {"str.lower", "string -> ?", TYPER_WITH(change_case, false), .doc = "`s.lower()` and `s.upper()`, of ASCII."},
    {"str.upper", "string -> ?", TYPER_WITH(change_case, true)},
    {"str.startswith", "string string -> ?", TYPER_WITH(has_affix, false), .doc = "`s.startswith(t)` and `s.endswith(t)`"},
    {"str.endswith", "string string -> ?", TYPER_WITH(has_affix, true)},
    {"builtins.len", NULL, TYPER(length)},
    {"builtins.ord", "string -> ?", TYPER(character_code), .doc = "`ord(\"a\")`"},
    {0},
};
// clang-format on
