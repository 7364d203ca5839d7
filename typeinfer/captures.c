#include "typeinfer/captures.h"

#include "typeinfer/builtins/live_views.h"
#include "typeinfer/classes/classes.h"

typedef struct {
    Typer *t;
    LateVariables variables;
    Operands values;
    bool *is_open;    /* by variable: its own value is being brought up to date */
    Map open_classes; /* likewise, or are being searched */
} Update;

static size_t find_late(const Update *u, const LateVariable *variable) {
    for (size_t i = 0; variable && i < u->variables.count; i++)
        if (u->variables.items[i] == variable) return i;
    return SIZE_MAX;
}

static bool holds_late(Update *u, const Type *type);

static bool fields_hold_late(Update *u, const Object *class) {
    if (map_get(&u->open_classes, class)) return false;
    map_put(u->t->arena, &u->open_classes, class, class);
    bool holds = false;
    VEC_EACH (field, plain_fields(u->t->inference, class)) holds |= holds_late(u, field->type);
    map_put(u->t->arena, &u->open_classes, class, NULL);
    return holds;
}

static bool holds_late(Update *u, const Type *type) {
    if (is_plain_instance(type)) return fields_hold_late(u, type->object);
    if (type->kind == TYPE_CONFLICT || is_array(type)) return false;
    if (is_live_view(type) && find_late(u, type->object) != SIZE_MAX) return true;
    if (type->kind == TYPE_CLOSURE)
        VEC_EACH (variable, ((const SsaFunction *)type->object)->captures)
            if (find_late(u, *variable) != SIZE_MAX) return true;
    VEC_EACH (part, type->members)
        if (holds_late(u, *part)) return true;
    return type->element && holds_late(u, type->element);
}

static Operand updated(Update *u, Operand value);

/* A function that is stored in what it captures cannot have a type, so it finds that unassigned. */
static Operand current_value(Update *u, size_t index) {
    if (u->is_open[index]) return constant_operand(type_unbound);
    u->is_open[index] = true;
    Operand value = updated(u, u->values.items[index]);
    u->is_open[index] = false;
    return value;
}

static Operand updated_closure(Update *u, Operand closure) {
    const SsaFunction *function = closure.type->object;
    Operands parts = members(u->t, closure);
    for (size_t i = 0; i < parts.count; i++) {
        size_t index = i ? find_late(u, function->captures.items[i - 1]) : SIZE_MAX;
        parts.items[i] = index == SIZE_MAX ? updated(u, parts.items[i]) : current_value(u, index);
    }
    return composite(u->t, *closure.type, parts);
}

/* Numba keeps the values that it found when it compiled the function, at its first call. */
static Operand updated_dispatcher(Update *u, Operand dispatcher) {
    Typer *t = u->t;
    Operand closure = member(dispatcher, 0);
    if (closure.type->kind != TYPE_CLOSURE) return dispatcher;
    const SsaFunction *function = closure.type->object;
    Operands parts = members(t, closure);
    for (size_t i = 1; i < parts.count; i++) {
        const LateVariable *variable = function->captures.items[i - 1];
        size_t index = find_late(u, variable);
        if (index == SIZE_MAX) continue;
        if (variable->is_bound_once)
            parts.items[i] = current_value(u, index);
        else if (variable->last_bound >= function->tree->span.begin &&
                 !is_same_value(parts.items[i], u->values.items[index]))
            return fail(t, "pass it as an argument, or assign it only before the definition",
                        "`%s` changes after `%s`, which reads it, is given to Numba",
                        variable->name, function->body->name);
    }
    return composite(t, *dispatcher.type, OPERANDS(composite(t, *closure.type, parts)));
}

static Operand updated_instance(Update *u, Operand self) {
    Typer *t = u->t;
    PlainFields fields = plain_fields(t->inference, self.type->object);
    map_put(t->arena, &u->open_classes, self.type->object, self.type->object);
    for (size_t i = 0; i < fields.count; i++) {
        if (!holds_late(u, fields.items[i].type)) continue;
        IrNode *is_set;
        Operand value = updated(u, load_plain_field(t, self, i, &is_set));
        if (!is_error(value.type)) assign_plain_field(t, self, fields.items[i].name, value, is_set);
    }
    map_put(t->arena, &u->open_classes, self.type->object, NULL);
    return self;
}

static Operand updated_option(Update *u, Operand option) {
    Typer *t = u->t;
    Operand value = updated(u, (Operand){option.type->element, option.leaves + 1});
    if (is_error(value.type)) return value;
    Type type = *option.type;
    type.element = value.type;
    return operand_of(t, type_intern(t->c, type),
                      ir_concatenate(t->arena, IR_LIST(option.leaves[0]), leaves_of(value)));
}

static Operand updated(Update *u, Operand value) {
    const Type *type = value.type;
    if (!holds_late(u, type)) return value;
    if (type->kind == TYPE_CLOSURE) return updated_closure(u, value);
    if (is_bundle(type, "dispatcher")) return updated_dispatcher(u, value);
    if (is_plain_instance(type)) return updated_instance(u, value);
    if (type->kind == TYPE_OPTIONAL || type->kind == TYPE_PERHAPS_BOUND)
        return updated_option(u, value);
    if (type->element)
        return fail(u->t, "give it the variable as a default, as in `lambda x, k=k: ...`",
                    "`%s` cannot hold a function whose variables change", name_of(u->t, type));
    Operands parts = members(u->t, value);
    VEC_EACH (part, parts) *part = updated(u, *part);
    size_t index = is_live_view(type) ? find_late(u, type->object) : SIZE_MAX;
    if (index != SIZE_MAX) parts.items[VIEW_SOURCE] = u->values.items[index];
    return composite(u->t, *type, parts);
}

/* One from an earlier call of this function has the variables of that call. */
static bool is_given_such_closure(Update *u) {
    Update own = {u->t, .variables = {u->t->function->late.items, u->t->function->own_late, 0}};
    VEC_EACH (parameter, u->t->function->body->body->parameters)
        if (holds_late(&own, u->t->values[(*parameter)->id].type)) return true;
    return false;
}

Operand with_current_values(Typer *t, Operand value, LateVariables variables, Operands values) {
    Update u = {t, variables, .values = values};
    if (!holds_late(&u, value.type)) return value;
    if (is_given_such_closure(&u))
        return fail(t, "give it the variable as a default, as in `lambda x, k=k: ...`",
                    "this holds a function from another call of `%s`, whose variables change",
                    t->function->body->name);
    u.is_open = ARENA_ARRAY(t->arena, bool, variables.count);
    return updated(&u, value);
}
