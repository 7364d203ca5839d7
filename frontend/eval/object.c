#include "frontend/eval/object.h"

#include <math.h>
#include <string.h>

#include "frontend/eval/number.h"
#include "frontend/eval/tables/array.h"

Object *object_new(Arena *arena, ObjectKind kind) {
    Object *object = ARENA_NEW(arena, Object);
    object->kind = kind;
    return object;
}

Object *object_unknown(Arena *arena, Span span, const char *format, ...) {
    Object *object = object_new(arena, OBJECT_UNKNOWN);
    va_list args;
    va_start(args, format);
    object->as.unknown.reason = arena_vprintf(arena, format, args);
    va_end(args);
    object->as.unknown.span = span;
    return object;
}

Object *unknown_because(Arena *arena, const Object *cause, Span span, const char *text) {
    Object *object = arena_copy(arena, cause, sizeof *cause);
    object->as.unknown.reason = arena_printf(arena, "%s: %s", text, cause->as.unknown.reason);
    object->as.unknown.span = span;
    object->as.unknown.assumable = NULL;
    return object;
}

Object *with_cause(Object *unknown, Cause cause, Symbol subject) {
    unknown->as.unknown.cause = cause;
    unknown->as.unknown.subject = subject;
    return unknown;
}

void blame_unknown(Diag *diag, const Object *unknown) {
    if (unknown->as.unknown.cause >= CAUSE_LARGE_PACKAGE)
        VEC_PUSH(diag->arena, diag->blames, unknown->as.unknown.subject);
}

void note_unknown(Diag *diag, const Object *unknown) {
    diag_note(diag, unknown->as.unknown.span, "%s", unknown->as.unknown.reason);
    blame_unknown(diag, unknown);
}

Object *object_number(Arena *arena, Number number) {
    Object *object = object_new(arena, OBJECT_NUMBER);
    object->as.number = number;
    return object;
}

Object *object_bool(Arena *arena, bool value) {
    return object_number(arena, (Number){.type = type_boolean, .integer = value});
}

Object *object_int(Arena *arena, Wide value) {
    return object_number(arena, (Number){.type = type_int64, .integer = value});
}

Object *object_float(Arena *arena, double value) {
    return object_number(arena, (Number){.type = type_float64, .real = value});
}

Object *object_string(Arena *arena, Bytes text) {
    Object *object = object_new(arena, OBJECT_STRING);
    object->as.string = (Bytes){arena_string(arena, text.data, text.size), text.size};
    return object;
}

Object *object_sequence(Arena *arena, ObjectKind kind, Objects items) {
    Object *object = object_new(arena, kind);
    object->as.items =
        (Objects){arena_copy(arena, items.items, items.count * sizeof(Object *)), items.count, 0};
    return object;
}

Object *object_dict(Arena *arena) {
    Object *object = object_new(arena, OBJECT_DICT);
    object->as.dict = ARENA_NEW(arena, Dict);
    return object;
}

Object *object_type(Arena *arena, const Type *type, bool is_numpy) {
    Object *object = object_new(arena, OBJECT_TYPE);
    object->as.type.type = type;
    object->as.type.is_numpy = is_numpy;
    return object;
}

Object *object_opaque(Arena *arena, const char *description, const void *data, size_t size) {
    Object *object = object_new(arena, OBJECT_OPAQUE);
    object->as.opaque.description = description;
    object->as.opaque.data = arena_copy(arena, data, size);
    return object;
}

Object *object_dtype(Arena *arena, const Type *type) {
    Object *object = object_type(arena, type, true);
    object->as.type.is_dtype = true;
    return object;
}

bool is_enum_class(const Object *object) {
    return object->kind == OBJECT_CLASS && object->as.class->kind >= CLASS_ENUM;
}

bool is_numpy_scalar(const Object *object) {
    return object->kind == OBJECT_NUMBER && object->as.number.is_numpy;
}

bool is_sequence(const Object *object) {
    return object->kind == OBJECT_TUPLE || object->kind == OBJECT_LIST;
}

bool is_library(const Object *object, const char *name) {
    return object->kind == OBJECT_LIBRARY && string_equal(object->as.library, name);
}

Object *object_class(const Object *object) {
    return object->instance ? object->instance->class : NULL;
}

Object *enum_value(const Object *object) {
    return object->instance ? object->instance->member_value : NULL;
}

bool is_mutable(const Object *object) {
    return object->kind == OBJECT_LIST || object->kind == OBJECT_DICT ||
           (object->kind == OBJECT_SET && !object->as.dict->is_frozen) ||
           object->kind == OBJECT_ITERATOR || object->kind == OBJECT_ARRAY ||
           (object->kind == OBJECT_INSTANCE && !enum_value(object));
}

const char *builtin_name(const Object *object) {
    bool is_builtin =
        object->kind == OBJECT_LIBRARY && starts_with(object->as.library, "builtins.");
    return is_builtin ? object->as.library + sizeof "builtins" : NULL;
}

void object_forget(Object *object, const Object *why) {
    if (object->kind == OBJECT_ARRAY) {
        object->as.array->storage->unknown = why;
    } else if (is_mutable(object)) {
        const Object *class = object_class(object);
        *object = *why;
        object->as.unknown.class = class;
    }
}

const void *memory_of(const Object *object) {
    return object->kind == OBJECT_ARRAY ? (const void *)object->as.array->storage : object;
}

bool are_same(const Object *a, const Object *b) {
    if (a == b) return true;
    if (a->kind != b->kind || is_unknown(a) || is_mutable(a) || a->instance || b->instance)
        return false;
    if (a->kind == OBJECT_NUMBER &&
        (a->as.number.type != b->as.number.type || a->as.number.is_numpy != b->as.number.is_numpy))
        return false;
    if (a->kind == OBJECT_NUMBER && signbit(a->as.number.real) != signbit(b->as.number.real))
        return false;
    if (a->kind != OBJECT_TUPLE) return objects_equal(a, b);
    bool same = a->as.items.count == b->as.items.count;
    for (size_t i = 0; same && i < a->as.items.count; i++)
        same = are_same(a->as.items.items[i], b->as.items.items[i]);
    return same;
}

Object *const *token_parts(const Object *object, const char *description) {
    bool is_token =
        object->kind == OBJECT_OPAQUE && string_equal(object->as.opaque.description, description);
    return is_token ? ((const Objects *)object->as.opaque.data)->items : NULL;
}

Object *first_unknown(Objects objects) {
    VEC_EACH (object, objects)
        if (is_unknown(*object)) return *object;
    return NULL;
}

static bool items_equal(Objects a, Objects b) {
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++)
        equal = a.items[i] == b.items[i] || objects_equal(a.items[i], b.items[i]);
    return equal;
}

static bool ranges_equal(const Object *a, const Object *b) {
    Object *const *x = a->as.items.items, *const *y = b->as.items.items;
    Wide length = range_length(a);
    return length == range_length(b) && (length < 1 || objects_equal(x[0], y[0])) &&
           (length < 2 || objects_equal(x[2], y[2]));
}

bool objects_equal(const Object *a, const Object *b) {
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case OBJECT_NONE:
    case OBJECT_ELLIPSIS: return true;
    case OBJECT_NUMBER: return number_compare(OP_EQ, a->as.number, b->as.number);
    case OBJECT_STRING: return bytes_equal(a->as.string, b->as.string);
    case OBJECT_TUPLE:
    case OBJECT_SLICE: return items_equal(a->as.items, b->as.items);
    case OBJECT_RANGE: return ranges_equal(a, b);
    case OBJECT_BIG_INT:
        return a->as.big.count == b->as.big.count &&
               !memcmp(a->as.big.limbs, b->as.big.limbs, a->as.big.count * sizeof(uint32_t));
    case OBJECT_FUNCTION: return a->as.function == b->as.function;
    case OBJECT_JIT: return a->as.jit == b->as.jit;
    case OBJECT_CLASS: return a->as.class == b->as.class;
    case OBJECT_INSTANCE: return a->instance == b->instance;
    case OBJECT_SIGNATURE:
        return a->as.signature.result == b->as.signature.result &&
               types_equal(a->as.signature.parameters, b->as.signature.parameters);
    case OBJECT_MODULE: return a->as.module == b->as.module;
    case OBJECT_LIBRARY: return a->as.library == b->as.library;
    case OBJECT_TYPE:
        return a->as.type.type == b->as.type.type && a->as.type.is_numpy == b->as.type.is_numpy;
    default: return a == b;
    }
}

bool object_is_true(const Object *object) {
    switch (object->kind) {
    case OBJECT_NONE: return false;
    case OBJECT_NUMBER: return number_is_true(object->as.number);
    case OBJECT_STRING: return object->as.string.size > 0;
    case OBJECT_TUPLE:
    case OBJECT_LIST: return object->as.items.count > 0;
    case OBJECT_SET:
    case OBJECT_DICT: return object->as.dict->keys.count > 0;
    case OBJECT_RANGE: return range_length(object) > 0;
    default: return true;
    }
}

static uint64_t hash_key(const Object *key) {
    if (key->kind == OBJECT_STRING) return hash_bytes(key->as.string);
    if (key->kind == OBJECT_NUMBER) /* adding zero makes -0.0 hash as 0.0 */
        return hash_mix(0, float_to_bits(type_float64, number_real(key->as.number) + 0.0));
    if (key->kind == OBJECT_BIG_INT)
        return hash_mix(key->as.big.limbs[0], key->as.big.limbs[key->as.big.count - 2]);
    if (key->kind == OBJECT_FUNCTION) return hash_mix(0, (uintptr_t)key->as.function);
    if (key->kind == OBJECT_CLASS) return hash_mix(0, (uintptr_t)key->as.class);
    if (key->kind == OBJECT_PARTIAL || key->kind == OBJECT_SET) return hash_mix(0, (uintptr_t)key);
    if (key->kind == OBJECT_RANGE) return hash_mix(0, (uint64_t)range_length(key));
    uint64_t hash =
        hash_mix(key->kind, key->kind == OBJECT_INSTANCE ? (uintptr_t)key->instance : 0);
    if (key->kind == OBJECT_TUPLE || key->kind == OBJECT_SLICE)
        VEC_EACH (item, key->as.items) hash = hash_mix(hash, hash_key(*item));
    return hash;
}

typedef struct {
    const Object *key;
    size_t position;
} DictSlot;

static bool holds_key(const void *slot, const void *key) {
    return objects_equal(((const DictSlot *)slot)->key, key);
}

Object *dict_get(const Dict *dict, const Object *key) {
    const DictSlot *slot = table_find(&dict->index, hash_key(key), holds_key, key);
    return slot ? dict->values.items[slot->position] : NULL;
}

void dict_put(Arena *arena, Dict *dict, Object *key, Object *value) {
    const DictSlot *slot = table_find(&dict->index, hash_key(key), holds_key, key);
    if (slot) {
        dict->values.items[slot->position] = value;
        return;
    }
    table_add(arena, &dict->index, hash_key(key),
              arena_copy(arena, &(DictSlot){key, dict->keys.count}, sizeof(DictSlot)));
    VEC_PUSH(arena, dict->keys, key);
    VEC_PUSH(arena, dict->values, value);
}

bool dict_remove(Arena *arena, Dict *dict, const Object *key) {
    const DictSlot *slot = table_find(&dict->index, hash_key(key), holds_key, key);
    if (!slot) return false;
    Wide slots =
        dict->keys.count * 5 / 3 > 8 ? dict->keys.count * 5 / 3 : 8; /* CPython's, at least */
    bool had_own_slot =
        is_index(key) && key->as.number.integer >= 0 && key->as.number.integer < slots;
    Dict rest = {.factory = dict->factory, .is_shuffled = dict->is_shuffled || !had_own_slot};
    for (size_t i = 0; i < dict->keys.count; i++)
        if (i != slot->position) dict_put(arena, &rest, dict->keys.items[i], dict->values.items[i]);
    *dict = rest;
    return true;
}

Function *object_function(const Object *object) {
    if (object->kind == OBJECT_JIT) return object->as.jit->function;
    return object->kind == OBJECT_FUNCTION ? object->as.function : NULL;
}

bool is_users_function(const Object *object) {
    return object && object_function(object) && span_is_users(object_function(object)->tree->span);
}

const char *object_description(const Object *object) {
    switch (object->kind) {
    case OBJECT_UNKNOWN: return "an unknown value";
    case OBJECT_NONE: return "None";
    case OBJECT_ELLIPSIS: return "`...`";
    case OBJECT_BIG_INT:
    case OBJECT_NUMBER: return "a number";
    case OBJECT_OPAQUE: return object->as.opaque.description;
    case OBJECT_SET: return "a set";
    case OBJECT_ITERATOR: return "a lazy sequence";
    case OBJECT_INSTANCE: return enum_value(object) ? "a member of an enum" : "a class instance";
    case OBJECT_ARRAY: return "a NumPy array";
    case OBJECT_STRING: return "a string";
    case OBJECT_TUPLE: return "a tuple";
    case OBJECT_LIST: return "a list";
    case OBJECT_DICT: return "a dict";
    case OBJECT_SLICE: return "a slice";
    case OBJECT_RANGE: return "a range";
    case OBJECT_MODULE: return "a module";
    case OBJECT_LIBRARY: return "a library name";
    case OBJECT_FUNCTION:
    case OBJECT_PARTIAL:
    case OBJECT_JIT: return "a function";
    case OBJECT_CLASS: return "a class";
    case OBJECT_TYPE: return "a type";
    case OBJECT_SIGNATURE: return "a signature";
    }
    UNREACHABLE();
}

size_t positional_count(const Arguments *arguments) {
    return arguments->values.count - arguments->keywords.count;
}

Object *argument(const Arguments *arguments, size_t position, const char *name) {
    size_t positional = positional_count(arguments);
    if (position < positional) return arguments->values.items[position];
    for (size_t i = 0; name && i < arguments->keywords.count; i++)
        if (string_equal(arguments->keywords.items[i], name))
            return arguments->values.items[positional + i];
    return NULL;
}
