#include "typeinfer/classes/boxes.h"

#include <string.h>

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/live_views.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"
#include "typeinfer/sharing.h"

static const char METHOD_PREFIX[] = "box.";

/* Its class alone has no ancestors, not even itself. */
bool is_box(const Type *type) {
    return is_plain_instance(type) && !((const Object *)type->object)->as.class->ancestors.count;
}

static Symbol box_key(Typer *t, const void *owner, Symbol field) {
    return intern(t->c, arena_printf(t->arena, "box %p %s", owner, field));
}

/* Each place has a class of its own, since a class has one type for its container. */
static const Object *box_class(Typer *t, Symbol key, const char *name) {
    Object *class = map_get(&t->inference->lessons, key);
    if (class) return class;
    class = object_new(t->arena, OBJECT_CLASS);
    class->as.class = ARENA_NEW(t->arena, Class);
    class->as.class->name = intern(t->c, name);
    map_put(t->arena, &t->inference->lessons, key, class);
    t->inference->plain_classes = (Map){0};
    return class;
}

static const char INNER_LISTS[] = "boxes for the lists inside others";

void ask_for_box(Typer *t, const IrNode *container) {
    if (!is_host_code(t) || !is_container(t->values[container->id].type)) return;
    if (container->op == IR_PY_OPERATOR && string_equal(container->as.py.name, "operator.getitem"))
        box_class(t, INNER_LISTS, "");
    const Type *owner =
        container->op == IR_PY_ATTRIBUTE ? t->values[container->args.items[0]->id].type : NULL;
    if (owner && is_plain_instance(owner))
        box_class(t, box_key(t, owner->object, container->as.py.name),
                  arena_printf(t->arena, "self.%s", container->as.py.name));
}

static void set_container(Typer *t, Operand box, Operand container) {
    set_plain_attribute(t, box, intern(t->c, "items"), container);
}

static Operand container_of(Typer *t, Operand box) {
    return plain_attribute(t, box, intern(t->c, "items"));
}

static Operand new_box(Typer *t, const Object *class, Operand container) {
    Operand box = blank_plain_instance(t, class);
    set_container(t, box, container);
    return box;
}

Operand boxed_for_field(Typer *t, const IrNode *assignment, Operand self, Operand value) {
    if (!is_plain_instance(self.type) || !is_container(value.type)) return value;
    const Object *class =
        map_get(&t->inference->lessons, box_key(t, self.type->object, assignment->as.py.name));
    if (!class) return value;
    if (has_a_name(t, assignment->args.items[1]))
        return fail(t, "use a copy here, as from `list(x)` or `dict(x)`",
                    "this list or dict gets a second name, `%s`, and is then changed",
                    class->as.class->name);
    return new_box(t, class, value);
}

Operands with_inner_lists_boxed(Typer *t, const IrNode *display, Operands items) {
    if (!is_host_code(t) || !map_get(&t->inference->lessons, INNER_LISTS)) return items;
    for (size_t i = 0; i < items.count; i++) {
        const IrNode *item = display->args.items[i];
        if (item->op == IR_PY_TUPLE && is_list(items.items[i].type) && !item->args.count &&
            span_is_users(item->span))
            items.items[i] = new_box(t, box_class(t, box_key(t, item, ""), "list"), items.items[i]);
    }
    return items;
}

const Type *unboxed_type(const Inference *inference, const Type *type) {
    return is_box(type) ? plain_fields(inference, type->object).items[0].type : type;
}

static bool holds_box(const Type *type) {
    if (!(is_tuple(type) && !type->is_instance) && !is_local_dict(type))
        return is_box(type) || is_live_view(type);
    VEC_EACH (part, type->members)
        if (holds_box(*part)) return true;
    return false;
}

Operand unboxed(Typer *t, Operand x) {
    if (!holds_box(x.type)) return x;
    if (is_box(x.type)) return container_of(t, x);
    if (is_live_view(x.type)) return unboxed(t, current_items(t, x));
    Operands parts = members(t, x);
    VEC_EACH (part, parts) *part = unboxed(t, *part);
    return composite(t, *x.type, parts);
}

Operand opened(Typer *t, Operand x) {
    if (is_live_view(x.type)) return current_items(t, x);
    return is_box(x.type) ? container_of(t, x) : x;
}

Operand for_iterating(Typer *t, Operand x) {
    return is_box(x.type) ? live_view(t, x, constant_operand(type_none), NULL) : x;
}

/* The first of the arguments that the builtin only stores or hands back. */
static size_t first_kept(const Call *call) {
    if (has_word(" _pyk.owned _pyk.after _pyk.unshared _pyk.view functools.partial owned.append ",
                 call->name))
        return 0;
    if (has_word(" operator.setitem builtins.setattr builtins.getattr dict.get owned.insert "
                 "owned.setdefault ",
                 call->name))
        return 2;
    return call->args.count -
           (string_equal(call->name, "builtins.dict") ? call->keywords.count : 0);
}

static bool reads_at_depth(const Call *call) {
    return starts_with(call->name, "numpy.") ||
           has_word(" _pyk.array builtins.print operator.eq operator.ne operator.in_ ", call->name);
}

static bool reads_later(const Call *call) {
    return has_word(" builtins.zip builtins.enumerate builtins.reversed builtins.iter builtins.map "
                    "_pyk.unrolled _pyk.generator ",
                    call->name);
}

void unbox_arguments(Typer *t, Call *call) {
    Operands given = call->args;
    bool has_box = false;
    VEC_EACH (arg, given) has_box |= holds_box(arg->type);
    if (!has_box) return;
    call->args.items = arena_copy(t->arena, given.items, given.count * sizeof *given.items);
    call->args.capacity = 0;
    for (size_t i = 0; i < given.count && i < first_kept(call); i++)
        call->args.items[i] = (reads_at_depth(call) ? unboxed
                               : reads_later(call)  ? for_iterating
                                                    : opened)(t, given.items[i]);
}

Operand box_attribute(Typer *t, Operand box, Symbol name) {
    if (has_word(" keys values items ", name))
        return apply(t, "functools.partial",
                     OPERANDS(constant_operand(type_named(t->c, TYPE_LIBRARY, "_pyk.view")), box,
                              string_operand(t, name)));
    if (!changes_container(t, name)) return get_attribute(t, container_of(t, box), name);
    Symbol method = intern(t->c, arena_printf(t->arena, "%s%s", METHOD_PREFIX, name));
    return composite(t, (Type){.kind = TYPE_METHOD, .name = method}, OPERANDS(box));
}

/* The change that `+=` or `|=` stands for; NULL for any other call. */
static const char *change_in_place(const Call *call) {
    if (!call->spelling) return NULL;
    if (string_equal(call->spelling, "+=")) return "owned.extend";
    return string_equal(call->spelling, "|=") ? "owned.update" : NULL;
}

bool is_changing_operator(const Call *call) {
    return change_in_place(call) || has_word(" operator.setitem operator.delitem ", call->name);
}

/* The name of the builtin that changes an owned container so; NULL if the call changes none. */
static const char *change_of(Typer *t, const Call *call) {
    if (starts_with(call->name, METHOD_PREFIX))
        return arena_printf(t->arena, "owned.%s", call->name + strlen(METHOD_PREFIX));
    if (change_in_place(call)) return change_in_place(call);
    return is_changing_operator(call) ? call->name : NULL;
}

Operand change_box(Typer *t, const Call *call) {
    const char *change =
        call->args.count && is_box(call->args.items[0].type) ? change_of(t, call) : NULL;
    if (!change) return DECLINED;
    Operand box = call->args.items[0];
    Call owned = {change, .keywords = call->keywords};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, owned.args, *arg);
    owned.args.items[0] = bundle(t, "owned", OPERANDS(opened(t, box), constant_operand(type_none)));
    Operand outcome = call_builtin(t, &owned);
    if (!is_bundle(outcome.type, "changed")) return outcome;
    note_items_kept(t, member(outcome, 0).type);
    set_container(t, box, member(outcome, 0));
    return change_in_place(call) ? box : member(outcome, 1);
}
