#include "typeinfer/caches.h"

#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"

static bool holds_instance(const Type *type) {
    bool holds =
        type->is_instance || (type->kind == TYPE_OPTIONAL && holds_instance(type->element));
    VEC_EACH (part, type->members) holds |= holds_instance(*part);
    return holds;
}

Caching caching_for(Types arguments) {
    VEC_EACH (type, arguments)
        if (holds_instance(*type)) return CACHED_BY_INSTANCE;
    return CACHED_BY_VALUE;
}

Operand refuse_in_cached(Typer *t, const char *deed) {
    return fail(t,
                "remove the cache if it only saves time; else compute the value once, and keep it "
                "in a variable or a field",
                "a cached function runs at each call here, so it cannot be one that %s", deed);
}

/* The fields of a plain instance are checked as they are read. */
static bool can_change_in_place(const Type *type) {
    if (is_array(type) || is_reference(type) || is_box(type)) return true;
    if (type->kind == TYPE_OPTIONAL) return can_change_in_place(type->element);
    VEC_EACH (part, type->members)
        if (can_change_in_place(*part)) return true;
    return false;
}

static bool field_can_change(Typer *t, const Type *instance, Symbol name) {
    if (is_plain_instance(instance)) {
        PlainField *field = plain_field_named(t->inference, instance->object, name);
        if (field) field->is_read_by_cache = true;
        return field && (field->varies || can_change_in_place(field->type));
    }
    const Type *value = is_reference(instance) ? instance->element : instance;
    size_t index = symbols_find(value->fields, name);
    return index < value->fields.count &&
           (is_reference(instance) || can_change_in_place(value->members.items[index]));
}

static bool has_own_equality(Typer *t, const Type *instance) {
    return is_users_function(class_member(t->inference->ev, instance->object, "__eq__"));
}

/* Python gives equal instances one result. */
static bool may_differ_when_equal(Typer *t, const Type *instance, Symbol name) {
    ClassFields fields = declared_fields(t->inference->ev, instance->object);
    VEC_EACH (field, fields)
        if (field->name == name && !field->is_compared) return true;
    return has_own_equality(t, instance);
}

bool may_read_field(Typer *t, const Type *instance, Symbol name) {
    if (t->mode.caching != CACHED_BY_INSTANCE) return true;
    const char *why = field_can_change(t, instance, name)        ? "may change"
                      : may_differ_when_equal(t, instance, name) ? "`==` may ignore"
                                                                 : NULL;
    if (why)
        refuse_in_cached(t, arena_printf(t->arena, "reads the field `%s`, which %s", name, why));
    return !why;
}

bool may_assign_field(Typer *t, Symbol name) {
    if (t->mode.caching != CACHED_BY_INSTANCE || is_constructing(t)) return true;
    refuse_in_cached(t, arena_printf(t->arena, "assigns the field `%s`", name));
    return false;
}

/* A change to the result of one run would not reach the next. */
static const Type *read_only(Compiler *c, const Type *type) {
    Type changed = *type;
    if (is_array(type)) changed.readonly = true;
    if (type->kind == TYPE_OPTIONAL) changed.element = read_only(c, type->element);
    if (is_tuple(type) || is_local_dict(type) || type->kind == TYPE_CLOSURE) {
        changed.members = (Types){0};
        VEC_EACH (part, type->members) VEC_PUSH(c->arena, changed.members, read_only(c, *part));
    }
    return type_intern(c, changed);
}

/* What it has captured may change, where Python's key is the function alone. */
static bool is_given_a_closure(const Call *call) {
    VEC_EACH (arg, call->args)
        if (arg->type->kind == TYPE_CLOSURE && arg->type->leaves.count) return true;
    return false;
}

static Operand run_again(Typer *t, const Callee *callee, const Call *call) {
    if (is_given_a_closure(call)) return refuse_in_cached(t, "is given a closure");
    Caching callers = t->mode.caching, own = caching_for(types_of(t, call->args));
    if (own > callers) t->mode.caching = own;
    Operand result = call_callee(t, callee, call);
    t->mode.caching = callers;
    if (holds_reference(result.type))
        return fail(
            t, "make the instance once, and pass it to what needs it",
            "a cached function cannot give an instance here, since each call would make a new one");
    if (t->inference->compares_arrays && can_change_in_place(result.type))
        return refuse_in_cached(t, "gives an array to code that compares arrays with `is`");
    return is_error(result.type) ? result : (Operand){read_only(t->c, result.type), result.leaves};
}

static Operand call_for_instance(Typer *t, Operand self, const void *callee) {
    return call_callee(t, callee, &(Call){.args = OPERANDS(self)});
}

/* No attribute can have such a name, and an override has its own. */
static Symbol hidden_field(Typer *t, const Ast *method) {
    return intern(t->c, arena_printf(t->arena, "_%s() of %s:%u", method->as.def->name,
                                     span_file(t->arena, method->span),
                                     span_position(method->span).line));
}

static Operand run_once(Typer *t, const Callee *callee, Operand self) {
    Symbol name = hidden_field(t, callee->function->tree);
    if (!compute_field_once(t, self, name, call_for_instance, callee)) return error_operand();
    size_t limit = cache_limit(t->c, callee->function->owner);
    PlainField *field = plain_field_named(t->inference, self.type->object, name);
    if (field && limit != SIZE_MAX) field->cache_size = limit;
    return plain_attribute(t, self, name);
}

Operand call_cached(Typer *t, const Callee *callee, const Call *call) {
    bool is_kept = is_cached_for_instance(t->c, callee->function->owner) && !t->mode.caching &&
                   call->args.count == 1 && is_plain_instance(call->args.items[0].type) &&
                   !has_own_equality(t, call->args.items[0].type);
    Operand result =
        is_kept ? run_once(t, callee, call->args.items[0]) : run_again(t, callee, call);
    t->inference->borrowing.returns_one = true;
    return result;
}
