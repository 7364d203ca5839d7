/* A plain class has the fields that its code assigns. Each has one type for all instances, which
 * joins all that it is given. Whenever an assignment adds to that, the entry point is typed again.
 */
#include "compiler/ir/markers.h"
#include "frontend/eval/initialisers.h"
#include "frontend/eval/instance_types.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/host/host.h"

bool is_plain_instance(const Type *type) {
    return type->is_instance && type->kind == TYPE_BUNDLE && !type->element;
}

bool makes_plain_instance(Typer *t, const Object *class) {
    return class->kind == OBJECT_CLASS && class->as.class->kind == CLASS_PLAIN && is_host_code(t) &&
           (!declares_fields(t->inference->ev, class) ||
            map_get(&t->inference->lessons, class->as.class));
}

void outgrow_declared_fields(Typer *t, const Object *class) {
    if (is_host_code(t) && !is_jitclass(t->inference->ev, class))
        map_put(t->arena, &t->inference->lessons, class->as.class, class);
}

const Type *plain_instance_type(Compiler *c, const Object *class) {
    const Type *pointer = type_wrapping(c, TYPE_POINTER, type_none);
    Symbol name = intern(c, arena_printf(c->arena, "%s instance", class->as.class->name));
    return type_intern(c, (Type){.kind = TYPE_BUNDLE,
                                 .is_instance = true,
                                 .name = name,
                                 .object = class,
                                 .members = LIST_OF(Types, const Type *, pointer)});
}

PlainFields plain_fields(const Inference *inference, const Object *class) {
    const PlainFields *fields = map_get(&inference->plain_classes, class);
    return fields ? *fields : (PlainFields){0};
}

static const char *class_name(Operand self) {
    return ((const Object *)self.type->object)->as.class->name;
}

static size_t find_field(PlainFields fields, Symbol name) {
    size_t index = 0;
    while (index < fields.count && fields.items[index].name != name) index++;
    return index;
}

PlainField *plain_field_named(const Inference *inference, const Object *class, Symbol name) {
    PlainFields fields = plain_fields(inference, class);
    size_t index = find_field(fields, name);
    return index < fields.count ? &fields.items[index] : NULL;
}

static IrNode *slot_address(Typer *t, Operand self, size_t index, size_t leaf) {
    PlainFields fields = plain_fields(t->inference, self.type->object);
    for (size_t i = 0; i < index; i++) leaf += 1 + fields.items[i].type->leaves.count;
    return ir_offset(&t->b, self.leaves[0], (1 + leaf) * INSTANCE_SLOT);
}

Operand load_plain_field(Typer *t, Operand self, size_t index, IrNode **is_set) {
    const PlainField *field = &plain_fields(t->inference, self.type->object).items[index];
    *is_set = ir_load(&t->b, type_boolean, slot_address(t, self, index, 0), 1);
    IrNodes leaves = {0};
    VEC_EACH (leaf, field->type->leaves) {
        IrNode *address = slot_address(t, self, index, 1 + leaves.count);
        VEC_PUSH(t->arena, leaves, ir_load(&t->b, *leaf, address, (*leaf)->alignment));
    }
    return (Operand){field->type, leaves.items};
}

void store_plain_field(Typer *t, Operand self, size_t index, Operand value, IrNode *is_set) {
    IrNodes leaves = ir_concatenate(t->arena, IR_LIST(is_set), leaves_of(value));
    for (size_t i = 0; i < leaves.count; i++)
        ir_store(&t->b, slot_address(t, self, index, i), leaves.items[i],
                 leaves.items[i]->type->alignment);
}

Operand new_plain_instance(Typer *t, const Object *class, InstanceRole role) {
    PlainFields fields = plain_fields(t->inference, class);
    InstanceStorage about = {class->as.class->name, role, 0};
    VEC_EACH (field, fields)
        if (field->cache_size && (!about.cache_size || field->cache_size < about.cache_size))
            about.cache_size = field->cache_size;
    IrStorage storage = {STORAGE_LOCAL, INSTANCE_SLOT, INSTANCE_SLOT,
                         arena_copy(t->arena, &about, sizeof about), t->b.span};
    VEC_EACH (field, fields) storage.size += INSTANCE_SLOT * (1 + field->type->leaves.count);
    IrNode *address = ir_storage(&t->b, arena_copy(t->arena, &storage, sizeof storage));
    return operand_of(t, plain_instance_type(t->c, class), IR_LIST(address));
}

Operand blank_plain_instance(Typer *t, const Object *class) {
    PlainFields fields = plain_fields(t->inference, class);
    Operand self = new_plain_instance(t, class, INSTANCE_LOCAL);
    for (size_t i = 0; i < fields.count; i++)
        store_plain_field(t, self, i, zero_operand(t, fields.items[i].type), ir_bool(&t->b, false));
    return self;
}

/* Each place that makes one has a class of its own, since a field has one type. */
static Operand make_namespace(Typer *t, const Object *base, const Call *call) {
    if (call->args.count != call->keywords.count)
        return fail(t, "write `**table` for a dict", "`SimpleNamespace` takes only keywords here");
    const void *place = call->node ? (const void *)call->node : base;
    Object *class = map_get(&t->inference->lessons, place);
    if (!class) {
        class = arena_copy(t->arena, base, sizeof *base);
        map_put(t->arena, &t->inference->lessons, place, class);
    }
    Operand self = blank_plain_instance(t, class);
    for (size_t i = 0; i < call->args.count; i++)
        if (is_error(set_attribute_of(t, self, call->keywords.items[i], call->args.items[i]).type))
            return error_operand();
    return self;
}

Operand make_plain_instance(Typer *t, const Object *class, const Call *call) {
    const Class *about = class->as.class;
    if (string_equal(about->name, "SimpleNamespace") && !span_is_users(about->tree->span))
        return make_namespace(t, class, call);
    map_put(t->arena, &t->inference->lessons, class, class);
    Object *initialiser = plain_initialiser(t->inference->ev, class);
    Operand self = blank_plain_instance(t, class);
    if (!initialiser && call->args.count)
        return fail(t, "give the class an `__init__`", "`%s` takes no arguments", class_name(self));
    if (!initialiser) return self;
    Operand function = operand_from_object(t, initialiser,
                                           arena_printf(t->arena, "%s.__init__", class_name(self)));
    return is_error(function.type) || is_error(call_method(t, function, self, call).type)
               ? error_operand()
               : self;
}

static Operand no_such_field(Typer *t, Operand self, Symbol name) {
    Suggestion meant = {.word = name};
    VEC_EACH (field, plain_fields(t->inference, self.type->object))
        suggestion_offer(&meant, field->name);
    return fail(t,
                meant.best ? arena_printf(t->arena, "did you mean `%s`?", meant.best)
                           : "assign it in `__init__`",
                "nothing that is compiled gives `%s` a field `%s`", class_name(self), name);
}

/* The function of a `functools.cached_property` of that name, or NULL. */
static Object *cached_function(Typer *t, Operand self, Symbol name) {
    return cached_property(t->inference->ev,
                           class_member(t->inference->ev, self.type->object, name));
}

/* Whether the instance itself has a value for it. */
static IrNode *is_field_set(Typer *t, Operand self, Symbol name) {
    PlainFields fields = plain_fields(t->inference, self.type->object);
    size_t index = find_field(fields, name);
    IrNode *is_set = ir_bool(&t->b, false);
    if (index < fields.count) load_plain_field(t, self, index, &is_set);
    return is_set;
}

bool compute_field_once(Typer *t, Operand self, Symbol name, FieldMaker *make,
                        const void *context) {
    IrOpenIf is_first = ir_begin_if(&t->b, ir_unary(&t->b, IR_NOT, is_field_set(t, self, name)));
    Operand value = make(t, self, context);
    if (!is_error(value.type)) value = set_plain_attribute(t, self, name, value);
    ir_end_if(&t->b, is_first);
    return !is_error(value.type);
}

static Operand call_getter(Typer *t, Operand self, const void *name) {
    Operand getter = operand_from_object(t, cached_function(t, self, name), name);
    return call_method(t, getter, self, &(Call){0});
}

static bool fill_cache(Typer *t, Operand self, Symbol name) {
    return !cached_function(t, self, name) || compute_field_once(t, self, name, call_getter, name);
}

bool has_class_value(Typer *t, Operand self, Symbol name) {
    const Object *found = class_member(t->inference->ev, self.type->object, name);
    return found && !is_unknown(found) && !cached_function(t, self, name) &&
           !initialiser_sets(t->inference->ev, self.type->object, name);
}

/* The class's own value shows until the instance has one, so the field's type holds it too. */
static Operand class_value(Typer *t, Operand self, Symbol name) {
    if (!has_class_value(t, self, name)) return DECLINED;
    return bound_member(t, self, class_member(t->inference->ev, self.type->object, name), name);
}

static void require_set(Typer *t, Operand self, Symbol name, IrNode *is_set) {
    ir_check(&t->b, ir_unary(&t->b, IR_NOT, is_set), "AttributeError",
             arena_printf(t->arena, "'%s' object has no attribute '%s'", class_name(self), name),
             (IrNodes){0});
}

static void note_assignment(Typer *t, PlainField *field, bool is_change) {
    bool varies = is_change || (field->assigned.source && !span_equal(field->assigned, t->b.span));
    if (varies && !field->varies && field->is_read_by_cache) ask_for_another_attempt(t->inference);
    field->changes |= is_change;
    field->varies |= varies;
    field->assigned = t->b.span;
}

Operand plain_attribute(Typer *t, Operand self, Symbol name) {
    if (!fill_cache(t, self, name)) return error_operand();
    PlainFields fields = plain_fields(t->inference, self.type->object);
    size_t index = find_field(fields, name);
    if (string_equal(name, "__init__")) /* it is to run again */
        VEC_EACH (field, fields) note_assignment(t, field, true);
    if (string_equal(name, "__class__"))
        return operand_from_object(t, (Object *)self.type->object, NULL);
    if (index == fields.count) {
        Object *found = class_member(t->inference->ev, self.type->object, name);
        return found ? bound_member(t, self, found, name) : no_such_field(t, self, name);
    }
    IrNode *is_set;
    Operand value = load_plain_field(t, self, index, &is_set),
            fallback = class_value(t, self, name);
    if (value.type->kind == TYPE_CONFLICT || (fallback.type && is_error(fallback.type)))
        return error_operand();
    if (fallback.type)
        value = select_operand(t, is_set, value, convert_joined(t, fallback, value.type));
    IrNodes constants = fields.items[index].constants;
    for (size_t i = 0; i < constants.count; i++)
        if (constants.items[i]) value.leaves[i] = constants.items[i];
    if (fallback.type) return value;
    require_set(t, self, name, is_set);
    return value;
}

Operand has_plain_attribute(Typer *t, Operand self, Symbol name) {
    if (!fill_cache(t, self, name)) return error_operand();
    bool is_the_class = class_member(t->inference->ev, self.type->object, name);
    if (is_the_class || !plain_field_named(t->inference, self.type->object, name))
        return literal_bool(t, is_the_class);
    return python_number(t, scalar(t, is_field_set(t, self, name)));
}

/* Returns whether the field has changed. Only integers need to be constants, as axes and flags. */
static bool widen(Typer *t, PlainField *field, Operand value) {
    const Type *given = type_keeping_marks(t->c, value.type, MARKS_OF_CLASSES | MARK_TINY);
    bool is_new = !field->type;
    const Type *type = is_new ? given : join_values(t, field->type, given);
    bool has_changed = type != field->type;
    if (has_changed)
        field->constants =
            (IrNodes){ARENA_ARRAY(t->arena, IrNode *, type->leaves.count), type->leaves.count, 0};
    field->type = type;
    for (size_t i = 0; i < field->constants.count; i++) {
        IrNode **known = &field->constants.items[i],
               *leaf = type->plain == given->plain ? value.leaves[i] : NULL;
        if (is_new && ir_is_constant(leaf) && is_integral(leaf->type)) *known = leaf;
        if (!*known || (leaf && ir_same(*known, leaf))) continue;
        *known = NULL;
        has_changed = true;
    }
    return has_changed;
}

/* Only a table's own image knows its address, so a field has a copy. */
static Operand copied_if_table(Typer *t, Operand array) {
    IrNode *is_table = ir_builtin(&t->b, &table_marker, type_boolean, IR_LIST(array.leaves[0]));
    IrOpenIf copies = ir_begin_if(&t->b, is_table);
    ir_else_with(&t->b, copies, leaves_of(convert(t, read_only_copy(t, array), array.type->plain)));
    return operand_of(t, array.type, ir_end_if_with(&t->b, copies, leaves_of(array)));
}

static Operand without_tables(Typer *t, Operand value) {
    if (is_array(value.type) && value.type->readonly) return copied_if_table(t, value);
    if (!is_tuple(value.type)) return value;
    Operands parts = members(t, value);
    VEC_EACH (part, parts) *part = without_tables(t, *part);
    return composite(t, *value.type, parts);
}

bool is_constructing(const Typer *t) {
    return has_word(" __init__ __post_init__ ", t->function->tree->as.def->name);
}

Operand assign_plain_field(Typer *t, Operand self, Symbol name, Operand value, IrNode *is_set) {
    Inference *inference = t->inference;
    PlainFields *fields = map_get(&inference->plain_classes, self.type->object);
    if (!fields)
        map_put(t->arena, &inference->plain_classes, self.type->object,
                fields = ARENA_NEW(t->arena, PlainFields));
    size_t index = find_field(*fields, name);
    Operand fallback = index == fields->count ? class_value(t, self, name) : DECLINED;
    if (fallback.type && is_error(fallback.type)) return fallback;
    if (index == fields->count) VEC_PUSH(t->arena, *fields, (PlainField){.name = name});
    PlainField *field = &fields->items[index];
    note_assignment(t, field, is_box(self.type) || !is_constructing(t));
    value = without_tables(t, value);
    if (fallback.type) widen(t, field, fallback);
    if (widen(t, field, value) || fallback.type) ask_for_another_attempt(inference);
    if (field->type->kind == TYPE_CONFLICT) {
        report_conflict(t, field->type,
                        arena_printf(t->arena, "the field `%s` of `%s`", name, class_name(self)));
        return error_operand();
    }
    store_plain_field(t, self, index, convert_joined(t, value, field->type), is_set);
    return constant_operand(type_none);
}

Operand set_plain_attribute(Typer *t, Operand self, Symbol name, Operand value) {
    return assign_plain_field(t, self, name, value, ir_bool(&t->b, true));
}

Operand delete_attribute(Typer *t, const Call *call) {
    Operand self = call->args.items[0];
    Symbol name = intern(t->c, call->args.items[1].type->name);
    if (self.type->is_instance && has_hook(t, self.type->object, "__delattr__"))
        return error_operand();
    if (!is_plain_instance(self.type) || (class_member(t->inference->ev, self.type->object, name) &&
                                          !cached_function(t, self, name)))
        return fail(t, "assign it another value instead",
                    "`del` can remove only a field of a plain class, and `%s` is none", name);
    PlainFields fields = plain_fields(t->inference, self.type->object);
    size_t index = find_field(fields, name);
    require_set(t, self, name, is_field_set(t, self, name));
    if (index < fields.count) {
        note_assignment(t, &fields.items[index], !is_constructing(t));
        ir_store(&t->b, slot_address(t, self, index, 0), ir_bool(&t->b, false), 1);
    }
    return constant_operand(type_none);
}

Operand make_super(Typer *t, const Call *call) {
    if (call->args.count) return fail(t, "write `super()`", "`super` takes no arguments here");
    IrNodes parameters = t->function->body->body->parameters;
    const Function *method = t->function->owner;
    Operand self = parameters.count && method->tree == t->function->tree
                       ? t->values[parameters.items[0]->id]
                       : constant_operand(type_none);
    Objects ancestors = self.type->is_instance
                            ? ((const Object *)self.type->object)->as.class->ancestors
                            : (Objects){0};
    VEC_EACH (class, ancestors)
        if ((*class)->kind == OBJECT_CLASS && (*class)->as.class->scope == method->scope)
            return bundle(t, "super", OPERANDS(self, operand_from_object(t, *class, NULL)));
    return fail(t, "call the base class's function by its name",
                "`super()` needs to be in a method");
}

Operand super_attribute(Typer *t, Operand proxy, Symbol name) {
    Operand self = member(proxy, 0);
    Object *found = class_lookup(self.type->object, name, member(proxy, 1).type->object);
    if (found && is_unknown(found)) return operand_from_object(t, found, name);
    if (found) return bound_member(t, self, found, name);
    if (string_equal(name, "__init__"))
        return constant_operand(type_named(t->c, TYPE_LIBRARY, "_pyk.nothing"));
    return fail(t, "check its spelling", "no base class of `%s` has `%s`", class_name(self), name);
}
