/* Instances that are held by reference, and the entry points that receive them as values. */
#include "compiler/ir/origins.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/results.h"
#include "typeinfer/dialects/unions.h"

bool is_reference(const Type *type) {
    return type->is_instance && type->kind == TYPE_BUNDLE && type->element;
}

bool holds_reference(const Type *type) {
    bool holds = type->is_instance && type->kind == TYPE_BUNDLE;
    if (type->kind == TYPE_OPTIONAL) holds = holds_reference(type->element);
    VEC_EACH (part, type->members) holds |= holds_reference(*part);
    return holds;
}

bool is_mutable_class(const Inference *inference, const void *class) {
    return map_get(&inference->lessons, class);
}

static const Type *reference_to(Compiler *c, const Type *value) {
    Symbol name = intern(c, arena_printf(c->arena, "%s instance", value->name));
    const Type *pointer = type_wrapping(c, TYPE_POINTER, type_none);
    return type_intern(c, (Type){.kind = TYPE_BUNDLE,
                                 .is_instance = true,
                                 .name = name,
                                 .object = value->object,
                                 .element = type_keeping_marks(c, value, MARKS_OF_CLASSES),
                                 .members = LIST_OF(Types, const Type *, pointer)});
}

static Symbol field_key(Inference *inference, const Type *value, size_t index, const void *detail) {
    return intern(inference->c,
                  arena_printf(inference->c->arena, "%p %zu %p", value->object, index, detail));
}

bool note_assigned_number(Inference *inference, const Type *value, size_t index,
                          const Type *given) {
    Compiler *c = inference->c;
    const Type *held = value->members.items[index];
    given = type_keeping_marks(c, given, MARK_WEAK);
    if (join_alternatives(c, held, given) == held) return false;
    Symbol key = field_key(inference, value, index, NULL);
    const Type *earlier = map_get(&inference->lessons, key);
    const Type *all = join_alternatives(c, earlier ? earlier : given, given);
    if (all != earlier)
        inference->plain_classes = (Map){0}; /* their fields may hold the instance */
    map_put(c->arena, &inference->lessons, key, all);
    map_put(c->arena, &inference->lessons, field_key(inference, value, index, all), all);
    return true;
}

void note_assigned_array(Inference *inference, const Type *value, size_t index, const Type *given) {
    const Type *held = value->members.items[index];
    unsigned lost = is_array(held) ? held->marks & ~given->marks : 0;
    for (unsigned mark = 1; mark <= lost; mark <<= 1)
        if (lost & mark)
            map_put(inference->c->arena, &inference->lessons,
                    field_key(inference, value, index, (void *)(uintptr_t)mark), held);
}

/* With only the marks of all the arrays that it is assigned. */
static const Type *held_array(Inference *inference, const Type *value, size_t index) {
    unsigned kept = value->members.items[index]->marks;
    for (unsigned mark = 1; mark <= kept; mark <<= 1)
        if (map_get(&inference->lessons,
                    field_key(inference, value, index, (void *)(uintptr_t)mark)))
            kept &= ~mark;
    return type_keeping_marks(inference->c, value->members.items[index], kept);
}

/* A dataclass keeps the type of a number, so its field is a union of all that it is assigned. */
static const Type *held_field(Inference *inference, const Type *value, size_t index) {
    const Type *field = value->members.items[index];
    if (value->is_instance && is_array(field)) return held_array(inference, value, index);
    if (!value->is_instance || !is_number_or_union(field)) return held_type(inference, field);
    const Type *assigned = map_get(&inference->lessons, field_key(inference, value, index, NULL));
    return assigned ? join_alternatives(inference->c, field, assigned) : field;
}

const Type *held_type(Inference *inference, const Type *type) {
    if (type->is_handle) return plain_instance_type(inference->c, type->object);
    if (!is_tuple(type)) return type;
    Types members = {0};
    for (size_t i = 0; i < type->members.count; i++)
        VEC_PUSH(inference->c->arena, members, held_field(inference, type, i));
    type = type_with_members(inference->c, type, members);
    return type->is_instance && is_mutable_class(inference, type->object)
               ? reference_to(inference->c, type)
               : type;
}

static IrNode *slot_address(Typer *t, Operand reference, size_t leaf) {
    return ir_offset(&t->b, reference.leaves[0], (1 + leaf) * INSTANCE_SLOT);
}

void store_member(Typer *t, Operand reference, size_t index, Operand value) {
    size_t leaf = type_member_start(reference.type->element, index);
    VEC_EACH (each, leaves_of(value))
        ir_store(&t->b, slot_address(t, reference, leaf++), *each, (*each)->type->alignment);
}

static Operand with_held_numbers(Typer *t, Operand value) {
    Operands parts = members(t, value);
    for (size_t i = 0; i < parts.count; i++)
        if (is_number_or_union(parts.items[i].type) || is_array(parts.items[i].type))
            parts.items[i] = convert(t, parts.items[i], held_field(t->inference, value.type, i));
    return composite(t, *value.type, parts);
}

Operand new_reference(Typer *t, Operand value, InstanceRole role) {
    value = with_held_numbers(t, value);
    InstanceStorage about = {value.type->name, role, 0};
    IrStorage storage = {STORAGE_LOCAL, INSTANCE_SLOT * (value.type->leaves.count + 1),
                         INSTANCE_SLOT, arena_copy(t->arena, &about, sizeof about), t->b.span};
    IrNode *address = ir_storage(&t->b, arena_copy(t->arena, &storage, sizeof storage));
    Operand reference = operand_of(t, reference_to(t->c, value.type), IR_LIST(address));
    for (size_t i = 0; i < value.type->members.count; i++)
        store_member(t, reference, i, member(value, i));
    return reference;
}

Operand fields_of_instance(Typer *t, Operand instance) {
    if (!is_reference(instance.type)) return instance;
    IrNodes leaves = {0};
    VEC_EACH (leaf, instance.type->element->leaves)
        VEC_PUSH(
            t->arena, leaves,
            ir_load(&t->b, *leaf, slot_address(t, instance, leaves.count), (*leaf)->alignment));
    return (Operand){instance.type->element, leaves.items};
}

Operand hold(Typer *t, Operand value, InstanceRole role) {
    if (!is_tuple(value.type)) return value;
    Operands parts = members(t, value);
    VEC_EACH (part, parts) *part = hold(t, *part, role);
    value = composite(t, *value.type, parts);
    return value.type->is_instance && is_mutable_class(t->inference, value.type->object)
               ? new_reference(t, value, role)
               : value;
}

Operand release(Typer *t, Operand held) {
    Operand value = fields_of_instance(t, held);
    if (!is_tuple(value.type)) return value;
    Operands parts = members(t, value);
    VEC_EACH (part, parts) *part = release(t, *part);
    return composite(t, *value.type, parts);
}

static void append_leaves(Typer *t, IrNodes *leaves, Operand value) {
    VEC_EACH (leaf, leaves_of(value)) VEC_PUSH(t->arena, *leaves, *leaf);
}

typedef struct {
    Arena *arena;
    bool found;
} Search;

static void note_new_instance(void *context, IrNode *node) {
    Search *search = context;
    IrNodes origins =
        node->op == IR_RETURN ? address_origins(search->arena, node->args.items[0]) : (IrNodes){0};
    VEC_EACH (origin, origins)
        search->found |= (*origin)->op == IR_STORAGE && is_instance_storage((*origin)->as.storage);
}

static bool returns_new_instance(Arena *arena, const IrFunc *fn) {
    Search search = {arena, false};
    ir_walk(fn->body, note_new_instance, &search);
    return search.found;
}

/* A function around `inner` that takes values, and gives its instances back. */
static Instance *wrapped(Inference *inference, const Instance *inner, Types parameters,
                         InstanceRole role) {
    Arena *arena = inference->c->arena;
    Instance *outer = arena_copy(arena, inner, sizeof *inner);
    Typer t = {.inference = inference,
               .c = inference->c,
               .arena = arena,
               .diags = &outer->diags,
               .mode = inner->key.mode};
    t.b = ir_new_function(arena, inner->fn->name, inner->fn->span);
    Operands held = {0};
    IrNodes args = {0}, results = {0};
    VEC_EACH (type, parameters) {
        IrNodes leaves = {0};
        VEC_EACH (leaf, (*type)->leaves)
            VEC_PUSH(arena, leaves, ir_add_parameter(&t.b, NULL, *leaf));
        Operand value = {*type, leaves.items};
        VEC_PUSH(arena, held, (*type)->is_handle ? open_handle(&t, value) : hold(&t, value, role));
        append_leaves(&t, &args, VEC_LAST(held));
    }
    Operand result = operand_of(&t, inner->result, ir_call(&t.b, inner->fn, args)->results);
    outer->returns_self = parameters.items[0]->is_handle && result.type == held.items[0].type &&
                          !returns_new_instance(arena, inner->fn);
    if (outer->returns_self) result = constant_operand(type_none);
    result = value_for_caller(&t, release(&t, result), true);
    append_leaves(&t, &results, result);
    for (size_t i = 0; i < held.count && role == INSTANCE_ARGUMENT; i++)
        if (parameters.items[i]->is_handle)
            close_handle(&t, held.items[i], &results);
        else if (parameters.items[i]->is_instance)
            append_leaves(&t, &results,
                          convert(&t, release(&t, held.items[i]), parameters.items[i]));
    VEC_EACH (value, results) VEC_PUSH(arena, t.b.fn->result_types, (*value)->type);
    ir_emit(&t.b, IR_RETURN, NULL, results);
    outer->fn = t.b.fn;
    outer->result = result.type;
    return outer;
}

void forget_instances(Inference *inference) {
    VEC_EACH (earlier, inference->created) (*earlier)->stale = true;
}

void ask_for_another_attempt(Inference *inference) {
    char *reason = ARENA_NEW(inference->c->arena, char);
    map_put(inference->c->arena, &inference->lessons, reason, reason);
}

void forget_classes(Inference *inference) {
    if (inference->lessons.entries.count) forget_instances(inference);
    inference->lessons = inference->plain_classes = (Map){0};
    inference->compares_arrays = false;
}

Instance *instantiate_entry(Inference *inference, InstanceKey key, InstanceRole role) {
    Types values = key.parameters;
    if (!inference->is_in_handle) forget_classes(inference);
    for (;;) {
        size_t known = inference->lessons.entries.count;
        bool has_instance = false;
        key.parameters = (Types){0};
        VEC_EACH (type, values) {
            VEC_PUSH(inference->c->arena, key.parameters, held_type(inference, *type));
            has_instance |= (*type)->is_instance || VEC_LAST(key.parameters) != *type;
        }
        Instance *instance = instantiate(inference, key);
        if (known == inference->lessons.entries.count)
            return has_instance && !is_error(instance->result)
                       ? wrapped(inference, instance, values, role)
                       : instance;
        forget_instances(inference);
    }
}
