/* Calls of users' functions, inner functions and the prelude. */
#include "frontend/eval/instance_types.h"
#include "frontend/syntax/binding.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/caches.h"
#include "typeinfer/callee.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/extensions.h"
#include "typeinfer/external.h"
#include "typeinfer/host/host.h"
#include "typeinfer/instance.h"
#include "typeinfer/overload.h"

enum {
    LONGEST_CALL_CHAIN = 4, /* notes on one message */
    LONGEST_TYPE_LIST = 160,
};

static Operand default_value(Typer *t, const Callee *callee, const Binding *binding, size_t index) {
    const Function *owner = callee->function->owner;
    if (callee->function->tree == owner->tree)
        return operand_from_object(t, owner->defaults.items[index],
                                   binding->parameters.items[index]->as.named.name);
    Asts defaults = parameter_defaults(t->arena, callee->function->tree);
    size_t earlier = 0;
    for (size_t i = 0; i < index; i++) earlier += defaults.items[i] != NULL;
    return callee->defaults.items[earlier];
}

static Operand bound_value(Typer *t, const Callee *callee, const Call *call, const Binding *binding,
                           size_t index) {
    if (index == binding->star) {
        Operands extra = {0};
        VEC_EACH (each, binding->extra_positional)
            VEC_PUSH(t->arena, extra, call->args.items[*each]);
        return tuple_of(t, extra);
    }
    if (index == binding->star_star) {
        Operand extra = empty_dict(t);
        size_t first_named = call->args.count - call->keywords.count;
        VEC_EACH (each, binding->extra_keywords)
            extra =
                dict_with(t, extra, string_operand(t, call->keywords.items[*each - first_named]),
                          call->args.items[*each]);
        return extra;
    }
    size_t given = binding->argument[index];
    return given == BINDING_DEFAULT ? default_value(t, callee, binding, index)
                                    : call->args.items[given];
}

bool bind_call(Typer *t, const Callee *callee, const Call *call, Operands *args) {
    VEC_EACH (capture, callee->captures) VEC_PUSH(t->arena, *args, *capture);
    const Ast *tree = callee->function->tree;
    Binding binding =
        bind_arguments(t->arena, tree, call->args.count - call->keywords.count, call->keywords);
    if (binding.problem) {
        Diag *diag =
            report(t, "`%s` %s", call->name ? display_name(call->name) : tree->as.def->name,
                   binding.problem);
        if (span_is_users(tree->span))
            diag_note(diag, tree->as.def->name_span, "it is defined here");
        diag_help(diag, "make the call and the function's parameters agree");
        return false;
    }
    bool is_users = span_is_users(tree->span) && !callee->function->is_comprehension;
    for (size_t i = 0; i < binding.parameters.count; i++) {
        Operand value = bound_value(t, callee, call, &binding, i);
        Symbol name = binding.parameters.items[i]->as.named.name;
        bool is_reread = is_users && symbols_contain(callee->function->reread, name);
        if (is_users) value = for_reading_later(t, value);
        VEC_PUSH(t->arena, *args, is_reread ? keeping_its_place(t, value, true) : value);
    }
    return !has_error(*args);
}

/* Converts `args` to the declared signature that suits them best; false after reporting. */
static bool apply_signature(Typer *t, const Jit *jit, Operands args, const Type **result) {
    Types given = types_of(t, args);
    const Signature *best = jit->kind == JIT_VECTORIZE && t->mode.dialect != RULES_CUDA
                                ? ufunc_loop_for(t, jit->signatures, given)
                                : NULL;
    if (!best) best = best_signature(jit->signatures, given);
    if (!best) {
        Diag *diag = report(t, "`%s` has no signature that takes (%s)",
                            jit->function->tree->as.def->name, type_list_name(t->arena, given));
        diag_note(diag, jit->span, "it is declared for (%s)",
                  type_list_name(t->arena, jit->signatures.items[0].parameters));
        diag_help(diag, "remove the signature to have the types inferred from each call");
        return false;
    }
    for (size_t i = 0; i < args.count; i++)
        args.items[i] = convert(t, args.items[i], best->parameters.items[i]);
    *result = best->result;
    return true;
}

/* Most of the prelude is written for the rules of the builtin tables. */
static Mode mode_of_call(const Typer *t, const Callee *callee, Operands args) {
    Span span = callee->function->tree->span;
    if (!span_is_users(span))
        return mode_under(t->mode, follows_its_caller(span) ? t->mode.rules : RULES_CUDA);
    const Jit *jit = callee->is_inlined ? NULL : callee->jit;
    if (!callee->is_inlined && t->mode.dialect == RULES_PYTHON)
        jit = decorator_in_effect(t->inference, callee->function->owner, jit,
                                  args.count ? args.items[0].type : type_none);
    Mode mode = callee_mode(&t->c->settings, t->mode, jit);
    if (!jit && !callee->is_inlined) mode.trusts_prange = mode.dialect == RULES_PYTHON;
    return mode;
}

/* Numba hands its numbers back to the interpreter as Python's, but a ufunc gives NumPy's. */
static Operand as_received(Typer *t, const Callee *callee, Mode mode, Operand result) {
    bool is_boxed = t->mode.dialect == RULES_PYTHON && mode.dialect == RULES_NUMBA_CPU &&
                    (!callee->jit || callee->jit->kind == JIT_CPU);
    return is_boxed ? all_placed(t, as_python_number(t, result), MARKS_OF_NUMPY) : result;
}

IrNodes integer_constants(Typer *t, IrNodes leaves) {
    IrNodes constants = {0};
    bool any = false;
    VEC_EACH (leaf, leaves) {
        bool fixed = ir_is_constant(*leaf) && is_integral((*leaf)->type);
        VEC_PUSH(t->arena, constants, fixed ? *leaf : NULL);
        any |= fixed;
    }
    return any ? constants : (IrNodes){0};
}

/* For a note: without the captured variables, and not at all if they are long. */
static const char *argument_types(Typer *t, const Instance *instance) {
    Types types = instance->key.parameters;
    types.count -= instance->key.outer_numbers;
    size_t count = ast_parameter_list(t->arena, instance->key.function->tree).count;
    if (count && count < types.count) types.items += types.count - count;
    types.count = count;
    const char *text = type_list_name(t->arena, types);
    return bytes_of(text).size <= LONGEST_TYPE_LIST ? text : "...";
}

/* A message from inside the prelude is shown at the call; one from a user's function gains the
 * call. */
static void pass_on_messages(Typer *t, const Instance *instance) {
    VEC_EACH (original, instance->diags.list) {
        Diag *diag = diags_add_copy(t->diags, *original);
        if (!span_is_users(diag->span))
            diag->span = t->b.span;
        else if (diag->severity == SEVERITY_ERROR && span_is_users(t->b.span) &&
                 diag->notes.count < LONGEST_CALL_CHAIN)
            diag_note(diag, t->b.span, "in `%s(%s)`, called from here", instance->fn->name,
                      argument_types(t, instance));
    }
}

/* The instance for these arguments, whose leaves are `leaves`. */
static const Instance *find_instance(Typer *t, InstanceKey key, Operands args, IrNodes leaves) {
    unsigned kept = key.mode.weak_literals ? ~(unsigned)(MARK_LITERAL | MARK_MIXED) : MARK_UNSIGNED;
    VEC_EACH (arg, args)
        VEC_PUSH(t->arena, key.parameters, type_keeping_marks(t->c, arg->type, kept));
    const Instance *instance = instantiate(t->inference, key);
    bool has_failed = is_error(instance->result);
    if (instance->in_progress ||
        !(instance->has_wish || (has_failed && !instance->fn->is_recursive)))
        return instance;
    /* It may need an argument to be a constant, as the shape of a local array must be. */
    key.constants = integer_constants(t, leaves);
    const Instance *special = instantiate(t->inference, key);
    return has_failed || special->in_progress || !is_error(special->result) ? special : instance;
}

static Operand call_instance(Typer *t, const Instance *instance, IrNodes leaves) {
    if (!instance->in_progress) pass_on_messages(t, instance);
    t->inference->wishes += instance->has_wish;
    t->inference->borrowing.returns_one |= instance->borrowing.returns_one;
    t->inference->borrowing.keeps_one |= instance->borrowing.keeps_one;
    if (is_error(instance->result)) return error_operand();
    IrNodes constants =
        instance->in_progress ? (IrNodes){0} : constant_call(t->arena, instance->fn, leaves);
    if (constants.count) return operand_of(t, instance->result, constants);
    Operand result = operand_of(t, instance->result, ir_call(&t->b, instance->fn, leaves)->results);
    for (size_t i = 0; !instance->in_progress && i < instance->constants.count; i++)
        if (instance->constants.items[i]) result.leaves[i] = instance->constants.items[i];
    return result;
}

/* Their steps are closures, which would cost an instance for each item. */
static bool folds_items(const SsaFunction *function) {
    const Source *source = function->tree->span.source;
    return source->kind == SOURCE_PRELUDE && ends_with(source->path, "/folds.py");
}

static Operand type_in_mode(Typer *t, Mode mode, const SsaFunction *function, Operands args) {
    Mode callers = t->mode;
    t->mode = mode;
    Operand result = type_at_call(t, function, args);
    t->mode = callers;
    return result;
}

Operand call_callee(Typer *t, const Callee *callee, const Call *call) {
    Operands args = {0};
    if (!bind_call(t, callee, call, &args)) return error_operand();
    InstanceKey key = {.function = callee->function, .mode = mode_of_call(t, callee, args)};
    for (size_t i = 0; key.mode.dialect != RULES_PYTHON && i < args.count; i++)
        args.items[i] = unboxed(t, args.items[i]);
    if (is_expanded(callee->function)) return expand_function(t, callee->function, args);
    if (callee->function->is_comprehension || folds_items(callee->function))
        return type_in_mode(t, key.mode, callee->function, args);
    if (callee->jit && callee->jit->signatures.count && !callee->is_inlined &&
        !apply_signature(t, callee->jit, args, &key.result))
        return error_operand();
    /* In a runaway recursion, typing the calls after the first error would be exponential. */
    if (t->inference->depth > LIMIT_CALL_DEPTH / 10 && diags_first_error(t->diags, 0))
        return error_operand();
    if (t->inference->depth > LIMIT_CALL_DEPTH)
        return fail(t, "a recursive function must keep to the same argument types",
                    "this call of `%s` is inside more than %d others", callee->function->body->name,
                    LIMIT_CALL_DEPTH);
    if (t->inference->created.count > LIMIT_INSTANCES)
        return fail(t, "a recursive function must keep to the same argument types",
                    "this needs too many versions of `%s`: a file may have %d of all functions",
                    callee->function->body->name, LIMIT_INSTANCES);
    Operands own = args;
    VEC_EACH (number, t->outer_numbers) VEC_PUSH(t->arena, args, *number);
    key.outer_numbers = t->outer_numbers.count;
    IrNodes leaves = {0};
    VEC_EACH (arg, args)
        VEC_EACH (leaf, leaves_of(*arg)) VEC_PUSH(t->arena, leaves, *leaf);
    const Instance *instance = find_instance(t, key, args, leaves);
    bool may_join_caller = callee->is_inlined || t->inference->lessons.entries.count;
    if (!may_join_caller || !instance->returns_local || instance->fn->is_recursive)
        return as_received(t, callee, key.mode, call_instance(t, instance, leaves));
    return as_received(t, callee, key.mode, type_in_mode(t, key.mode, callee->function, own));
}

Operand call_function(Typer *t, const Function *function, const Jit *jit, const Call *call) {
    if (function->problem) {
        Diag *diag = report(t, "%s", function->problem->text);
        diag_note(diag, function->problem->span, "it is declared here");
        diag->help = function->problem->help;
        return error_operand();
    }
    if (jit && jit->problem) {
        diags_add_copy(t->diags, jit->problem);
        return error_operand();
    }
    Operand by_path =
        jit && !jit->is_interpreted ? call_compiled_on_unions(t, function, jit, call) : DECLINED;
    if (by_path.type) return by_path;
    Callee callee = {.function = ssa_of(t->inference, function),
                     .jit = jit,
                     .is_inlined = jit && jit->is_inlined && t->mode.dialect != RULES_PYTHON};
    return (function_cache(t->c, function) ? call_cached : call_callee)(t, &callee, call);
}

Operand call_prelude(Typer *t, const char *name, Operands args) {
    return call_function(t, prelude_function(t->inference->ev, name), NULL, &(Call){.args = args});
}

Callee callee_of(Typer *t, Operand value) {
    const Type *type = value.type;
    if (is_bundle(type, "dispatcher")) {
        Callee callee = callee_of(t, member(value, 0));
        callee.jit = type->object;
        callee.is_inlined = callee.jit->is_inlined && t->mode.dialect != RULES_PYTHON;
        return callee;
    }
    if (type->kind == TYPE_CLOSURE) {
        Operands values = members(t, value);
        return (Callee){.function = type->object,
                        .captures = {values.items + 1, values.count - 1, 0},
                        .defaults = members(t, values.items[0]),
                        .is_inlined = true};
    }
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    if (!object || !object_function(object)) return (Callee){0};
    return (Callee){.function = ssa_of(t->inference, object_function(object)),
                    .jit = object->kind == OBJECT_JIT ? object->as.jit : NULL};
}

/* `held` has the arguments that come first. The call's keywords replace its own. */
static Operand call_with_held(Typer *t, Operand callee, const Call *held, const Call *call) {
    size_t positional = held->args.count - held->keywords.count;
    Call whole = {0};
    for (size_t i = 0; i < positional; i++) VEC_PUSH(t->arena, whole.args, held->args.items[i]);
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, whole.args, *arg);
    VEC_EACH (keyword, call->keywords) VEC_PUSH(t->arena, whole.keywords, *keyword);
    for (size_t i = 0; i < held->keywords.count; i++) {
        if (symbols_contain(call->keywords, held->keywords.items[i])) continue;
        VEC_PUSH(t->arena, whole.keywords, held->keywords.items[i]);
        VEC_PUSH(t->arena, whole.args, held->args.items[positional + i]);
    }
    return is_error(callee.type) || has_error(whole.args) ? error_operand()
                                                          : call_operand(t, callee, &whole);
}

/* A bound method or a `functools.partial` from module scope. */
static Operand call_partial(Typer *t, const Object *partial, const Call *call) {
    const Arguments *first = partial->as.partial.first;
    size_t positional = positional_count(first);
    Call held = {0};
    for (size_t i = 0; i < first->values.count; i++) {
        Symbol name = i < positional ? NULL : first->keywords.items[i - positional];
        if (name && symbols_contain(call->keywords, name)) continue;
        if (name) VEC_PUSH(t->arena, held.keywords, name);
        VEC_PUSH(t->arena, held.args, operand_from_object(t, first->values.items[i], name));
    }
    return call_with_held(t, operand_from_object(t, partial->as.partial.callee, NULL), &held, call);
}

Operand make_partial(Typer *t, const Call *call) {
    if (call->args.count == call->keywords.count) return DECLINED;
    Operands names = {0};
    VEC_EACH (keyword, call->keywords) VEC_PUSH(t->arena, names, string_operand(t, *keyword));
    Operands held = {call->args.items + 1, call->args.count - 1, 0};
    return bundle(t, "partial",
                  OPERANDS(call->args.items[0], tuple_of(t, held), tuple_of(t, names)));
}

static Operand call_local_partial(Typer *t, Operand partial, const Call *call) {
    Call held = {.args = members(t, member(partial, 1))};
    VEC_EACH (name, member(partial, 2).type->members)
        VEC_PUSH(t->arena, held.keywords, intern(t->c, (*name)->name));
    return call_with_held(t, member(partial, 0), &held, call);
}

/* Calls the builtin `name` with `first` before the call's own arguments. */
static Operand call_with_receiver(Typer *t, const char *name, Operand first, const Call *call) {
    Call whole = {.name = name, .keywords = call->keywords, .node = call->node};
    VEC_PUSH(t->arena, whole.args, first);
    VEC_PUSH(t->arena, whole.sources, NULL);
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, whole.args, *arg);
    VEC_EACH (source, call->sources) VEC_PUSH(t->arena, whole.sources, *source);
    return call_builtin(t, &whole);
}

static Operand call_chosen(Typer *t, Operand callee, const void *call) {
    return call_operand(t, callee, call);
}

Operand call_operand(Typer *t, Operand callee, const Call *call) {
    const Type *type = callee.type;
    if (is_choice(type)) return for_chosen(t, callee, call_chosen, call);
    Operand as_host = call_from_host(t, callee, call);
    if (as_host.type) return as_host;
    if (type->kind == TYPE_CLOSURE || is_bundle(type, "dispatcher")) {
        Callee inner = callee_of(t, callee);
        return call_callee(t, &inner, call);
    }
    if (is_bundle(type, "partial")) return call_local_partial(t, callee, call);
    Operand extended = call_extension(t, callee, call);
    if (extended.type) return extended;
    if (is_ufunc_of_arrays(callee, call)) return call_for_elements(t, callee, call);
    if (type->is_instance && class_member(t->inference->ev, type->object, "__call__"))
        return call_operand(t, get_attribute(t, callee, "__call__"), call);
    if (type->kind == TYPE_METHOD && !type->name)
        return call_method(t, member(callee, 0), member(callee, 1), call);
    if (type->kind == TYPE_METHOD)
        return call_with_receiver(t, type->name, member(callee, 0), call);
    if (type->kind == TYPE_CLASS) {
        Operand number = call_with_receiver(t, "dtype.__call__", callee, call);
        return type->marks & MARK_WEAK ? python_number(t, number) : number;
    }
    if (type->kind == TYPE_LIBRARY) {
        Call named = *call;
        named.name = type->name;
        return call_builtin(t, &named);
    }
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    if (object && is_declared_function(object)) return call_declared(t, object, call);
    if (object && object_function(object))
        return call_function(t, object_function(object),
                             object->kind == OBJECT_JIT ? object->as.jit : NULL, call);
    if (object && object->kind == OBJECT_PARTIAL) return call_partial(t, object, call);
    if (object && makes_plain_instance(t, object)) return make_plain_instance(t, object, call);
    if (object && declares_fields(t->inference->ev, object)) return make_instance(t, object, call);
    if (object && object->kind == OBJECT_CLASS)
        return call_with_receiver(t, "class.__call__", callee, call);
    return fail(t,
                is_array(type) ? "index an array with square brackets"
                               : "call a function, or remove the parentheses",
                "`%s` cannot be called in device code", name_of(t, type));
}
