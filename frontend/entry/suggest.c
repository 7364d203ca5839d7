/* Writes signatures as `--sig` reads them, and proposes one where there is none. */
#include "frontend/entry/search.h"

enum { GUESSED_EXTENT = 3 }; /* of an array inside a record */

static const char *record_text(const EntrySearch *s, const Type *record) {
    if (record == random_state_type(s->c)) return "xoroshiro128p_type";
    MAP_EACH (binding, s->module->scope.names) {
        const Object *object = (*binding)->value;
        if (object && object->kind == OBJECT_TYPE && object->as.type.type == record)
            return (*binding)->key;
    }
    return arena_printf(s->c->arena, "from_dtype(%s)", dtype_spelling(s->c->arena, record));
}

/* `type` with each record in it replaced by a stand-in, whose name `--sig` can read. */
static const Type *with_records_spelt(const EntrySearch *s, const Type *type) {
    if (type->kind == TYPE_RECORD) return type_named(s->c, TYPE_LIBRARY, record_text(s, type));
    if (is_number(type) || type->kind == TYPE_VECTOR) return type;
    Type spelt = *type;
    spelt.element = type->element ? with_records_spelt(s, type->element) : NULL;
    spelt.members = (Types){0};
    VEC_EACH (member, type->members)
        VEC_PUSH(s->c->arena, spelt.members, with_records_spelt(s, *member));
    return type_intern(s->c, spelt);
}

static const char *type_text(const EntrySearch *s, const Type *type) {
    return type_annotation(s->c->arena, with_records_spelt(s, type));
}

const char *signature_text(const EntrySearch *s, const char *name, const Signature *signature) {
    Text text = {.arena = s->c->arena};
    text_addf(&text, "%s(", name);
    VEC_EACH (type, signature->parameters)
        text_addf(&text, "%s%s", type == signature->parameters.items ? "" : ", ",
                  type_text(s, *type));
    text_add_char(&text, ')');
    if (signature->result && signature->result != type_none)
        text_addf(&text, " -> %s", type_text(s, signature->result));
    return text_string(&text);
}

static bool has_fields(Symbols fields, const Usage *usage) {
    VEC_EACH (field, usage->fields)
        if (!symbols_contain(fields, *field)) return false;
    return true;
}

/* The file's own record, typed namedtuple or class that has all the fields that are used. */
static const Type *declared_structure(const EntrySearch *s, const Usage *usage) {
    MAP_EACH (binding, s->module->scope.names) {
        const Object *object = (*binding)->value;
        bool may_be = object && (object->kind == OBJECT_TYPE || object->kind == OBJECT_CLASS);
        const Type *type = may_be && usage->fields.count ? object_as_type(s->ev, object) : NULL;
        if (type && has_fields(type->fields, usage) && (!usage->rank || is_storable(type)))
            return type;
    }
    return NULL;
}

static const Type *type_for(const EntrySearch *s, const Usage *usage);

/* NULL unless the file has a namedtuple class with those fields. */
static const Type *named_tuple_for(const EntrySearch *s, const Usage *usage) {
    MAP_EACH (binding, s->module->scope.names) {
        const Object *class = (*binding)->value;
        if (!class || class->kind != OBJECT_CLASS || !has_fields(class->as.class->fields, usage))
            continue;
        Types members = {0};
        VEC_EACH (field, class->as.class->fields) {
            size_t index = symbols_find(usage->fields, *field);
            bool is_used = index < usage->fields.count;
            VEC_PUSH(s->c->arena, members,
                     is_used ? type_for(s, usage->field_usages.items[index]) : type_float64);
        }
        return named_tuple_type(s->c, class, members);
    }
    return NULL;
}

/* Where every field is indexed, as in `a["x"][i]`, those axes are the array's and not the fields'.
 */
static const Type *records_for(const EntrySearch *s, const Usage *usage) {
    size_t rank = usage->rank ? 0 : LIMIT_DIMENSIONS;
    VEC_EACH (field, usage->field_usages)
        if ((*field)->rank < rank) rank = (*field)->rank;
    int64_t extents[LIMIT_DIMENSIONS];
    for (size_t axis = 0; axis < LIMIT_DIMENSIONS; axis++) extents[axis] = GUESSED_EXTENT;
    Types members = {0};
    VEC_EACH (field, usage->field_usages) {
        const Type *member = type_for(s, *field);
        size_t axes = is_array(member) ? member->ndim - rank : member->kind == TYPE_TUPLE;
        member = is_array(member) ? member->element : is_storable(member) ? member : type_float64;
        VEC_PUSH(s->c->arena, members,
                 axes ? nested_type(s->c, member, axes, extents, NULL) : member);
    }
    const Type *record = declared_structure(s, usage);
    if (!record) record = record_type(s->c, usage->fields, members, false);
    for (size_t i = 0; rank && i < usage->fields.count; i++)
        if (record->members.items[symbols_find(record->fields, usage->fields.items[i])]->ndim)
            rank = 0;
    rank += usage->rank;
    return rank && is_storable(record) ? type_array(s->c, record, rank, LAYOUT_ANY, false) : record;
}

/* Where the code allows several, NumPy's default. */
static const Type *element_for(const EntrySearch *s, const Usage *usage) {
    if (usage->is_random_state) return random_state_type(s->c);
    if (usage->is_unsigned) return type_uint32;
    if (usage->is_integer) return type_int64;
    if (usage->is_complex) return type_complex128;
    return usage->is_tested && !usage->is_computed_with ? type_boolean : type_float64;
}

static const Type *type_for(const EntrySearch *s, const Usage *usage) {
    if (usage->fields.count) {
        const Type *tuple =
            usage->rank || declared_structure(s, usage) ? NULL : named_tuple_for(s, usage);
        return tuple ? tuple : records_for(s, usage);
    }
    const Type *element = element_for(s, usage);
    if (usage->members && !usage->rank) {
        Types members = {0};
        for (size_t i = 0; i < usage->tuple_length; i++)
            VEC_PUSH(s->c->arena, members, type_for(s, &usage->members[i]));
        return type_tuple(s->c, members);
    }
    if (usage->tuple_length && usage->rank <= 1)
        return type_uniform_tuple(s->c, element, usage->tuple_length);
    return usage->rank ? type_array(s->c, element, usage->rank, LAYOUT_ANY, false) : element;
}

/* What a launch, an annotation or a default shows; or NULL. */
static const Type *shown_type(const EntrySearch *s, const Entry *entry, const Ast *parameter,
                              size_t index) {
    const Function *function = entry->jit->function;
    const Object *fallback = function->defaults.items[index];
    const Type *type =
        index < entry->launched_with.count ? entry->launched_with.items[index] : NULL;
    if (!type) type = annotated_type(s->ev, function, parameter->as.named.value);
    if (!type && fallback && fallback->kind == OBJECT_NUMBER) type = fallback->as.number.type;
    return type && !takes_python_numbers(entry) ? type->plain : type;
}

/* A signature cannot name a string or a function, but can leave it to its default. */
static bool must_keep_default(const Object *fallback) {
    return fallback && (fallback->kind == OBJECT_STRING || fallback->kind == OBJECT_LIBRARY ||
                        fallback->kind == OBJECT_TYPE || object_function(fallback));
}

SuggestedSignature suggested_signature(const EntrySearch *s, const Entry *entry) {
    const Function *function = entry->jit->function;
    const Usage *usages = parameter_usages(s, function);
    Asts parameters = ast_parameter_list(s->c->arena, function->tree);
    Signature signature = {0};
    Symbols guessed = {0};
    for (size_t i = 0; i < parameters.count; i++) {
        Symbol name = parameters.items[i]->as.named.name;
        if (!i && (entry->class || (entry->kind != ENTRY_KERNEL && string_equal(name, "self"))))
            continue;
        if (parameters.items[i] == ast_keyword_collector(function->tree)) break;
        if (must_keep_default(function->defaults.items[i]) && function_takes(function, i)) break;
        const Type *type = shown_type(s, entry, parameters.items[i], i);
        if (!type || (usages[i].rank && is_number(type))) {
            type = type_for(s, &usages[i]);
            if (!usages[i].is_random_state && !declared_structure(s, &usages[i]))
                VEC_PUSH(s->c->arena, guessed, name);
        }
        if (is_ufunc_kind(entry->kind))
            type = operand_type_for(s, entry, i,
                                    is_number(type)  ? type
                                    : is_array(type) ? type->element
                                                     : type_float64);
        VEC_PUSH(s->c->arena, signature.parameters, type);
    }
    return (SuggestedSignature){signature_text(s, entry->name, &signature), guessed};
}

void offer_signature(const EntrySearch *s, const Entry *entry, Diag *diag, const char *lead) {
    SuggestedSignature suggested = suggested_signature(s, entry);
    Text names = {.arena = s->c->arena};
    VEC_EACH (name, suggested.guessed) text_addf(&names, "%s`%s`", names.size ? ", " : "", *name);
    if (names.size)
        diag_note(diag, (Span){0}, "the dtype is a guess for %s%s", text_string(&names),
                  is_ufunc_kind(entry->kind) ? ""
                                             : "; a .npy file of your data can stand for its type");
    diag_help(diag, "%s --sig '%s'", lead, suggested.text);
}
