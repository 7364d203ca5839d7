#include "typeinfer/array_function.h"

#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/caches.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/results.h"

static bool needs_threads(const IrNode *node) {
    if (node->op == IR_STORAGE)
        return node->as.storage->kind == STORAGE_SHARED ||
               node->as.storage->kind == STORAGE_DYNAMIC_SHARED;
    return node->op == IR_POSITION ||
           (node->op == IR_BUILTIN && (node->as.builtin->effects & EFFECT_WAITS));
}

static void find_thread_use(void *context, IrNode *node) {
    const IrNode **found = context;
    if (needs_threads(node) && (!*found || !span_is_users((*found)->span))) *found = node;
}

/* Returns whether it reported. */
static bool reject_threads(Compiler *c, IrFunc *fn) {
    const IrNode *found = NULL;
    IrFuncs functions = ir_reachable_functions(c->arena, fn);
    VEC_EACH (function, functions) ir_walk((*function)->body, find_thread_use, &found);
    if (!found) return false;
    Diag *diag = diag_error(&c->diags, span_is_users(found->span) ? found->span : fn->span,
                            "only a kernel has threads, and `%s` is an array function", fn->name);
    diag_help(diag, "make `%s` a kernel with `@cuda.jit`, or loop with `prange` instead", fn->name);
    return true;
}

static bool can_be_returned(const Type *type) {
    if (is_local_dict(type))
        return !type->members.items[0]->leaves.count && can_be_returned(type->members.items[1]);
    VEC_EACH (part, type->members)
        if (is_tuple(type) && !can_be_returned(*part)) return false;
    return type == type_none || is_number(type) || is_array(type) || is_tuple(type);
}

static void report_result(Compiler *c, const IrFunc *fn, const Type *result) {
    Diag *diag = diag_error(&c->diags, fn->span, "`%s` returns `%s`, which C cannot receive",
                            fn->name, type_name(c->arena, result));
    diag_help(
        diag,
        is_plain_instance(result)
            ? "name the class in a --sig, with the types that `__init__` takes"
        : result->kind == TYPE_OPTIONAL
            ? "end every path with `return VALUE`; in place of None, return a number such as -1"
            : "return numbers and arrays, alone, in a tuple or in a dict with strings as keys");
}

static const Type *as_interpreted(Inference *inference, const Type *parameter) {
    Compiler *c = inference->c;
    if (parameter->is_handle) return with_python_fields(inference, parameter);
    return as_passed(c,
                     with_python_fields(inference, type_marking_arrays(c, parameter, MARK_GIVEN)));
}

InstanceKey array_function_key(Inference *inference, const Jit *jit, Signature signature) {
    const Function *function = jit->function;
    Compiler *c = inference->c;
    const Type *self = signature.parameters.count ? signature.parameters.items[0] : type_none;
    Mode mode =
        array_function_mode(&c->settings, decorator_in_effect(inference, function, jit, self));
    const SsaFunction *body =
        jit->wrapper || jit->is_cached_property
            ? build_forwarder(c, inference->ev, jit, signature.parameters.count)
            : ssa_of(inference, function);
    if (function_cache(c, function) && !jit->wrapper)
        mode.caching = caching_for(signature.parameters);
    InstanceKey key = {body, .result = signature.result, .mode = mode};
    VEC_EACH (type, signature.parameters)
        VEC_PUSH(c->arena, key.parameters,
                 mode.dialect == RULES_PYTHON ? as_interpreted(inference, *type) : (*type)->plain);
    return key;
}

IrFunc *infer_array_function(Inference *inference, const Jit *jit, Types parameters,
                             const Type **result, bool *returns_self) {
    Compiler *c = inference->c;
    InstanceKey key = array_function_key(inference, jit, (Signature){parameters, *result});
    const Instance *instance = instantiate_entry(inference, key, INSTANCE_ARGUMENT);
    VEC_EACH (diag, instance->diags.list) diags_add_copy(&c->diags, *diag);
    if (is_error(instance->result) || reject_threads(c, instance->fn)) return NULL;
    *result = type_keeping_marks(c, instance->result, MARK_DEVICE | MARK_HOST);
    *returns_self = instance->returns_self;
    if (can_be_returned(*result)) return instance->fn;
    report_result(c, instance->fn, *result);
    return NULL;
}
