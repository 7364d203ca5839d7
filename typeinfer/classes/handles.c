/* Between calls, the fields of a handle's instance are in its state, and so are those of the
 * instances that it holds. */
#include "compiler/ir/markers.h"
#include "frontend/eval/instance_types.h"
#include "typeinfer/array_function.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/handle.h"

typedef struct {
    Inference *inference;
    Types parts;
    size_t leaves;
    Map open; /* the classes of the instances that are being added */
    bool lists_arrays;
    const char *problem; /* with the field that is being added */
} State;

static void add_part(State *s, const Type *type) {
    VEC_PUSH(s->inference->c->arena, s->parts, type->plain);
    s->leaves += type->leaves.count;
}

static void add_value(State *s, const Type *type);

static void add_instance(State *s, const Type *type) {
    const Object *class = type->object;
    PlainFields fields = plain_fields(s->inference, class);
    if (map_get(&s->open, class))
        s->problem = "it leads back to an instance of the class that holds it";
    if (s->problem) return;
    map_put(s->inference->c->arena, &s->open, class, class);
    if (is_reference(type)) add_value(s, type->element);
    VEC_EACH (field, fields) {
        add_part(s, type_boolean);
        add_value(s, field->type);
    }
    map_put(s->inference->c->arena, &s->open, class, NULL);
}

static void add_value(State *s, const Type *type) {
    if (is_growing_list(type)) s->lists_arrays |= !holds_only_numbers(type);
    if (is_bundle(type, "iterator")) {
        s->problem = "it is an iterator";
    } else if (type->is_instance && type->kind == TYPE_BUNDLE) {
        add_instance(s, type);
    } else if (is_array(type) || type->kind == TYPE_RECORD || type->kind == TYPE_POINTER) {
        add_part(s, type);
    } else if (type->kind == TYPE_OPTIONAL || type->kind == TYPE_PERHAPS_BOUND) {
        if (holds_reference(type))
            s->problem = "it holds an instance at some times and None at others";
        add_part(s, type_boolean);
        add_value(s, type->element);
    } else if (type->members.count && !is_union(type) && type->kind != TYPE_CONFLICT) {
        VEC_EACH (part, type->members) add_value(s, *part);
    } else {
        VEC_EACH (leaf, type->leaves) add_part(s, *leaf);
    }
}

/* `leaf` is where its value starts. */
static void show_field(Inference *inference, Handle *handle, const PlainField *field, size_t leaf) {
    HandleField shown = {field->name, .is_set = leaf - 1, .has_value = leaf - 1};
    const Type *type = field->type;
    if (is_box(type)) type = unboxed_type(inference, type), leaf++;
    if (type->kind == TYPE_OPTIONAL) type = type->element, shown.has_value = leaf++;
    if (is_growing_list(type) && !may_be_packed(type) && !is_tuple(type->element) &&
        type->element->leaves.count) {
        shown.length = leaf + type->leaves.count - 1;
        type = type->members.items[0]->members.items[0];
    }
    shown.type = exact_type(type)->plain;
    shown.first_leaf = leaf;
    if (*field->name != '_' && is_number(is_array(type) ? type->element : shown.type))
        VEC_PUSH(inference->c->arena, handle->fields, shown);
}

/* The state ends with a copy for C of each field whose first leaves may have rounded it. */
static void add_exact_copies(State *s, const Object *class, Handle *handle) {
    VEC_EACH (field, plain_fields(s->inference, class)) {
        if (!may_round(without_none(field->type))) continue;
        VEC_EACH (shown, handle->fields)
            if (shown->name == field->name) shown->first_leaf = s->leaves;
        add_value(s, exact_type(without_none(field->type)));
    }
}

static bool describe_state(Inference *inference, const Object *class, Handle *handle) {
    Compiler *c = inference->c;
    State s = {.inference = inference};
    map_put(c->arena, &s.open, class, class);
    add_part(&s, type_boolean); /* C has no empty structs */
    VEC_EACH (field, plain_fields(inference, class)) {
        add_part(&s, type_boolean);
        if (!cached_property(inference->ev, class_member(inference->ev, class, field->name)))
            show_field(inference, handle, field, s.leaves);
        add_value(&s, field->type);
        if (!s.problem) continue;
        diag_help(
            diag_error(&c->diags, class->as.class->tree->span,
                       "a handle cannot keep the field `%s`: %s", field->name, s.problem),
            "keep arrays and numbers in `%s` itself, or compile a function that makes and uses one",
            handle->name);
        return false;
    }
    add_exact_copies(&s, class, handle);
    handle->lists_arrays = s.lists_arrays;
    handle->state =
        type_intern(c, (Type){TYPE_TUPLE, .is_instance = true, .is_handle = true,
                              .members = s.parts, .name = class->as.class->name, .object = class});
    return true;
}

bool infer_handle(Inference *inference, const Object *class, Methods methods, Handle *handle) {
    forget_classes(inference);
    inference->is_in_handle = true;
    map_put(inference->c->arena, &inference->lessons, class, class);
    for (size_t known = 0; known != inference->lessons.entries.count;) {
        known = inference->lessons.entries.count;
        forget_instances(inference);
        VEC_EACH (method, methods) {
            InstanceKey key = array_function_key(inference, method->jit, method->signature);
            VEC_EACH (type, key.parameters) *type = held_type(inference, *type);
            key.parameters.items[0] = plain_instance_type(inference->c, class);
            method->error = diags_first_error(&instantiate(inference, key)->diags, 0);
        }
    }
    return describe_state(inference, class, handle);
}

void end_handle(Inference *inference) {
    inference->is_in_handle = false;
}

void note_cleanup(Typer *t) {
    if (t->inference->is_in_handle) ir_builtin(&t->b, &changed_marker, NULL, (IrNodes){0});
}

static Operand take_value(Typer *t, const Type *type, IrNode ***next) {
    if (is_plain_instance(type)) {
        Operand self = new_plain_instance(t, type->object, INSTANCE_IN_HANDLE);
        PlainFields fields = plain_fields(t->inference, type->object);
        for (size_t i = 0; i < fields.count; i++) {
            IrNode *is_set = *(*next)++;
            store_plain_field(t, self, i, take_value(t, fields.items[i].type, next), is_set);
        }
        return self;
    }
    if (is_reference(type))
        return new_reference(t, take_value(t, type->element, next), INSTANCE_IN_HANDLE);
    if (!holds_reference(type))
        return (Operand){type, (*next += type->leaves.count) - type->leaves.count};
    Operands parts = {0};
    VEC_EACH (part, type->members) VEC_PUSH(t->arena, parts, take_value(t, *part, next));
    return composite(t, *type, parts);
}

Operand open_handle(Typer *t, Operand state) {
    IrNode **next = state.leaves + 1;
    return take_value(t, plain_instance_type(t->c, state.type->object), &next);
}

static bool can_change(const Typer *t, const Type *type) {
    if (!is_plain_instance(type)) return is_reference(type);
    PlainFields fields = plain_fields(t->inference, type->object);
    VEC_EACH (field, fields)
        if (field->changes) return true;
    return false;
}

/* While it is unset, C finds the class's value. */
static Operand field_for_c(Typer *t, Operand self, size_t index, IrNode **is_set) {
    Symbol name = plain_fields(t->inference, self.type->object).items[index].name;
    Operand field = load_plain_field(t, self, index, is_set);
    if (!has_class_value(t, self, name)) return field;
    *is_set = ir_bool(&t->b, true);
    return plain_attribute(t, self, name);
}

static void give_value(Typer *t, Operand value, IrNodes *leaves) {
    if (can_change(t, value.type)) ir_store(&t->b, value.leaves[0], ir_bool(&t->b, true), 1);
    if (is_plain_instance(value.type)) {
        for (size_t i = 0; i < plain_fields(t->inference, value.type->object).count; i++) {
            IrNode *is_set;
            Operand field = field_for_c(t, value, i, &is_set);
            VEC_PUSH(t->arena, *leaves, is_set);
            give_value(t, field, leaves);
        }
    } else if (holds_reference(value.type)) {
        Operands parts = members(t, fields_of_instance(t, value));
        VEC_EACH (part, parts) give_value(t, *part, leaves);
    } else {
        VEC_EACH (leaf, leaves_of(value)) VEC_PUSH(t->arena, *leaves, *leaf);
    }
}

static void give_exact_copies(Typer *t, Operand self, IrNodes *leaves) {
    PlainFields fields = plain_fields(t->inference, self.type->object);
    for (size_t i = 0; i < fields.count; i++) {
        const Type *type = without_none(fields.items[i].type);
        if (!may_round(type)) continue;
        IrNode *is_set;
        Operand field = field_for_c(t, self, i, &is_set);
        Operand number = {type, field.leaves + (field.type->kind == TYPE_OPTIONAL)};
        give_value(t, convert(t, number, exact_type(type)), leaves);
    }
}

void close_handle(Typer *t, Operand self, IrNodes *leaves) {
    VEC_PUSH(t->arena, *leaves, t->b.fn->body->parameters.items[0]);
    give_value(t, self, leaves);
    give_exact_copies(t, self, leaves);
}
