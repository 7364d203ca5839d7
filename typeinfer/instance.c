#include "typeinfer/instance.h"
#include "typeinfer/dialects/results.h"

#include "compiler/ir/origins.h"
#include "compiler/ir/stub_calls.h"
#include "frontend/eval/reading.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/unions.h"

Inference *inference_new(Compiler *c, Evaluator *ev) {
    Inference *inference = ARENA_NEW(c->arena, Inference);
    inference->c = c;
    inference->ev = ev;
    return inference;
}

const SsaFunction *ssa_of(Inference *inference, const Function *function) {
    const SsaFunction *ssa = map_get(&inference->functions, function);
    if (!ssa)
        map_put(inference->c->arena, &inference->functions, function,
                ssa = build_ssa(inference->c, inference->ev, function));
    return ssa;
}

bool keys_equal(const InstanceKey *a, const InstanceKey *b) {
    bool same = a->function == b->function && a->result == b->result &&
                types_equal(a->parameters, b->parameters) && modes_equal(a->mode, b->mode) &&
                a->drops_result == b->drops_result && a->outer_numbers == b->outer_numbers &&
                a->is_entry == b->is_entry && a->constants.count == b->constants.count;
    for (size_t i = 0; same && i < a->constants.count; i++) {
        const IrNode *x = a->constants.items[i], *y = b->constants.items[i];
        same = x && y ? ir_same(x, y) : x == y;
    }
    return same;
}

static bool has_key(const void *entry, const void *key) {
    const Instance *instance = entry;
    return !instance->stale && keys_equal(&instance->key, key);
}

static uint64_t hash_key(const InstanceKey *key) {
    uint64_t hash = hash_mix(0, (uintptr_t)key->function);
    VEC_EACH (type, key->parameters) hash = hash_mix(hash, (uintptr_t)*type);
    VEC_EACH (constant, key->constants)
        hash = hash_mix(hash, *constant ? (uint64_t)(*constant)->as.integer : 0);
    return hash;
}

static void define_parameters(Typer *t, const InstanceKey *key) {
    size_t own = key->parameters.count - key->outer_numbers;
    IrNodes all = t->function->body->body->parameters;
    for (size_t i = 0; i < key->parameters.count; i++) {
        const Type *type = key->parameters.items[i];
        if (i < own) t->b.span = all.items[i]->span;
        IrNodes leaves = {0};
        VEC_EACH (leaf, type->leaves) {
            IrNode *parameter = ir_add_parameter(&t->b, NULL, *leaf);
            IrNode *constant =
                key->constants.count ? key->constants.items[parameter->as.place.index] : NULL;
            VEC_PUSH(t->arena, leaves, constant ? constant : parameter);
        }
        if (i < own) t->values[all.items[i]->id] = (Operand){type, leaves.items};
        if (i >= own) VEC_PUSH(t->arena, t->outer_numbers, (Operand){type, leaves.items});
    }
    for (size_t i = own; i < all.count; i++) {
        t->b.span = all.items[i]->span;
        Object *fallback = t->function->owner->defaults.items[i];
        t->values[all.items[i]->id] =
            fallback ? operand_from_object(t, fallback, t->function->variables.items[i])
                     : empty_dict(t);
    }
}

/* Numba zero-fills local arrays once, on entry to their function. */
static void clear_locals(Typer *t) {
    IrNodes rest = t->b.fn->body->nodes;
    t->b.block = t->b.fn->body;
    t->b.block->nodes = (IrNodes){0};
    VEC_EACH (local, t->locals) {
        t->b.span = (*local)->span;
        IrNodes args = IR_LIST(ir_storage(&t->b, *local), ir_int64(&t->b, (int64_t)(*local)->size));
        ir_emit(&t->b, IR_CLEAR, NULL, args)->as.alignment = (*local)->alignment;
    }
    VEC_EACH (node, rest) VEC_PUSH(t->arena, t->b.block->nodes, *node);
}

/* Returns whether it reported. */
static bool reject_escaping_locals(Typer *t, Operand result, bool is_entry) {
    bool is_for_c = is_entry && is_plain_instance(result.type);
    bool may_be_instance = holds_reference(result.type) && !is_for_c;
    VEC_EACH (leaf, leaves_of(result)) {
        if ((*leaf)->type != type_address) continue;
        IrNodes origins = address_origins(t->arena, *leaf);
        VEC_EACH (origin, origins) {
            if ((*origin)->op != IR_STORAGE || (*origin)->as.storage->kind != STORAGE_LOCAL)
                continue;
            if ((*origin)->as.storage->data && !may_be_instance)
                continue; /* it is a field's array */
            Diag *diag = report(t, "this refers to a local array, and would outlive it");
            diag_note(diag, (*origin)->span, "the array exists only until its function returns");
            diag_help(
                diag,
                "make the array in the caller and pass it in, or return the values as a tuple");
            return true;
        }
    }
    return false;
}

static bool differ_only_in_width(const Type *a, const Type *b) {
    return a != b && is_number(a) && is_number(b) && is_float(a) == is_float(b) &&
           is_integer(a) == is_integer(b) && is_complex(a) == is_complex(b);
}

/* An array function's caller provides its results, so an array converts as a number does. */
static Operand with_declared_dtypes(Typer *t, Operand value, const Type *declared) {
    if (is_tuple(value.type) && is_tuple(declared) &&
        value.type->members.count == declared->members.count) {
        Operands parts = members(t, value);
        for (size_t i = 0; i < parts.count; i++)
            parts.items[i] = with_declared_dtypes(t, parts.items[i], declared->members.items[i]);
        return composite(t, *value.type, parts);
    }
    if (!is_array(value.type) || !is_array(declared) || value.type->ndim != declared->ndim ||
        !differ_only_in_width(value.type->element, declared->element))
        return value;
    Operand dtype = constant_operand(type_wrapping(t->c, TYPE_CLASS, declared->element));
    return apply(t, "array.astype", OPERANDS(value, dtype));
}

/* A kernel that never asks which thread it is was probably meant to run once. */
static const char *advice_for_result(Typer *t) {
    Object function = {.kind = OBJECT_FUNCTION, .as.function = (Function *)t->function->owner};
    bool is_serial_kernel = t->inference->depth == 1 && !t->mode.in_array_function &&
                            !object_reaches(t->inference->ev, &function, is_thread_index, NULL);
    return is_serial_kernel
               ? "remove `@cuda.jit` and name it in a --sig, to compile it as an array "
                 "function; or store results into an array argument"
               : "store results into an array argument";
}

static Operand returned_value(Typer *t, const Edge *edge, const Type *result, bool is_declared) {
    if (is_declared && t->mode.in_array_function && !edge->is_dead)
        edge->values.items[0] = with_declared_dtypes(t, edge->values.items[0], result);
    Operand value = edge->values.items[0];
    if (!is_declared || edge->is_dead || is_error(value.type) ||
        rate_conversion(value.type, result) != RATING_NONE)
        return edge_value(t, edge, 0, result);
    if (result == type_none)
        fail(t, advice_for_result(t), "`%s` cannot return a value, but this returns `%s`",
             t->b.fn->name, name_of(t, value.type));
    else
        fail(t,
             value.type == type_none ? "end every path with `return VALUE`"
                                     : "change the signature, or remove it",
             "`%s` is declared to return `%s`, but returns `%s`", t->b.fn->name, name_of(t, result),
             name_of(t, value.type));
    return zero_operand(t, result);
}

static Operand as_c_result(Typer *t, Operand x) {
    if (x.type->kind == TYPE_OPTIONAL && t->mode.dialect == RULES_PYTHON) x = unwrap(t, x);
    x = unboxed(t, x);
    if (is_growing_list(x.type)) return list_as_array(t, x, LIST_FOR_CALLER);
    if (!(is_tuple(x.type) && !x.type->is_instance) && x.type->kind != TYPE_BUNDLE) return x;
    Operands parts = members(t, x);
    VEC_EACH (part, parts) *part = as_c_result(t, *part);
    return composite(t, *x.type, parts);
}

/* C receives a list whose length varies as an array, and an error for a value that is still None.
 */
static void return_as_c_results(Typer *t) {
    VEC_EACH (edge, t->edges) {
        reopen_edge(t, edge);
        edge->values.items[0] = as_c_result(t, edge->values.items[0]);
        ir_emit(&t->b, IR_UNREACHABLE, NULL, (IrNodes){0});
    }
}

static const Type *finish_returns(Typer *t, Instance *instance) {
    bool is_entry = instance->key.is_entry, is_method = t->inference->is_in_handle;
    if (is_entry && t->mode.in_array_function) return_as_c_results(t);
    const Type *declared = instance->key.result, *so_far = instance->result;
    const Type *result = declared         ? declared
                         : t->edges.count ? join_edges(t, NULL, 0, 0, so_far)
                                          : type_none;
    if (result->kind == TYPE_CONFLICT) {
        t->b.span = t->b.fn->span;
        report_conflict(t, result, arena_printf(t->arena, "the result of `%s`", t->b.fn->name));
        return type_error;
    }
    const Type *joined = result;
    if (is_entry) result = type_for_caller(t, result, is_method);
    result = type_keeping_marks(
        t->c, result, t->mode.weak_literals ? ~(unsigned)MARK_LITERAL : MARK_UNSIGNED | MARK_MIXED);
    instance->constants = (IrNodes){0};
    VEC_EACH (edge, t->edges) {
        reopen_edge(t, edge);
        if (instance->key.drops_result) edge->values.items[0] = constant_operand(type_none);
        if (is_entry && !declared && !edge->is_dead)
            edge->values.items[0] = value_for_caller(t, edge_value(t, edge, 0, joined), is_method);
        Operand value = returned_value(t, edge, result, declared != NULL);
        if (is_error(value.type)) value = zero_operand(t, result);
        bool is_first_error = !diags_first_error(t->diags, 0);
        instance->returns_local |= reject_escaping_locals(t, value, is_entry) && is_first_error;
        agree_on_constants(t, edge, leaves_of(value), &instance->constants);
        ir_emit(&t->b, IR_RETURN, NULL, leaves_of(value));
    }
    return result;
}

/* Types the body afresh, and returns the result's type. Recursive calls get `instance->result`. */
static const Type *type_body(Inference *inference, Instance *instance) {
    Arena *arena = inference->c->arena;
    const IrFunc *untyped = instance->key.function->body;
    Typer t = {.inference = inference,
               .c = inference->c,
               .arena = arena,
               .mode = instance->key.mode,
               .function = instance->key.function,
               .diags = &instance->diags,
               .values = ARENA_ARRAY(arena, Operand, untyped->node_count),
               .b = ir_new_function(arena, untyped->name, untyped->span)};
    t.b.fn->is_recursive = instance->fn->is_recursive;
    t.b.fn->result_types = instance->result->leaves;
    *instance->fn = *t.b.fn;
    t.b.fn = instance->fn;
    instance->diags.list.count = 0;
    define_parameters(&t, &instance->key);
    type_block(&t, untyped->body);
    const Type *result = finish_returns(&t, instance);
    clear_locals(&t);
    return result;
}

/* The first error is the mistake; what follows it may be its echo, unless it stands alone. Of a
 * kind of warning, one will do. */
static void keep_first_messages(Diags *diags) {
    Diag *error = diags_first_error(diags, 0);
    size_t kept = 0;
    VEC_EACH (diag, diags->list) {
        bool is_first = !error || *diag == error || (*diag)->stands_alone;
        for (size_t i = 0; !error && i < kept; i++)
            is_first &= !string_equal(diags->list.items[i]->text, (*diag)->text);
        if (is_first) diags->list.items[kept++] = *diag;
    }
    diags->list.count = kept;
}

/* A recursive function is typed until its result type settles. What was typed on an earlier
 * assumption about that type is stale. */
static void type_instance(Inference *inference, Instance *instance) {
    size_t first_created = inference->created.count;
    for (;;) {
        const Type *assumed = instance->result;
        instance->result = type_body(inference, instance);
        if (!instance->fn->is_recursive || (instance->result == assumed && !is_error(assumed)))
            break;
        for (size_t i = first_created; i < inference->created.count; i++)
            inference->created.items[i]->stale = true;
        if (is_error(instance->result)) break;
    }
    if (is_error(instance->result) && instance->fn->is_recursive &&
        !diags_first_error(&instance->diags, 0))
        diag_help(diag_error(&instance->diags, instance->fn->span,
                             "`%s` has no path that returns without calling itself",
                             instance->fn->name),
                  "add a base case");
    keep_first_messages(&instance->diags);
    if (diags_first_error(&instance->diags, 0)) instance->result = type_error;
    instance->fn->result_types = instance->result->leaves;
}

static void note_host_work(void *found, IrNode *node) {
    *(bool *)found |= node->op == IR_ALLOCATE || launch_of(node);
}

/* A recursion that stays one runs in a single thread, which cannot allocate or launch. */
static bool recurses_on_host(Arena *arena, const Instance *instance) {
    if (!instance->fn->is_recursive || !instance->key.mode.in_array_function) return false;
    bool found = false;
    IrFuncs functions = ir_reachable_functions(arena, instance->fn);
    VEC_EACH (fn, functions) ir_walk((*fn)->body, note_host_work, &found);
    return found;
}

Instance *instantiate(Inference *inference, InstanceKey key) {
    Arena *arena = inference->c->arena;
    key.is_entry = !inference->depth;
    Instance *instance = table_find(&inference->instances, hash_key(&key), has_key, &key);
    if (instance) {
        instance->fn->is_recursive |= instance->in_progress;
        return instance;
    }
    instance = ARENA_NEW(arena, Instance);
    *instance = (Instance){.key = key,
                           .fn = ARENA_NEW(arena, IrFunc),
                           .result = key.result ? key.result : type_error,
                           .diags = {.arena = arena},
                           .in_progress = true};
    table_add(arena, &inference->instances, hash_key(&key), instance);
    VEC_PUSH(arena, inference->created, instance);
    size_t wishes = inference->wishes;
    Borrowing callers = inference->borrowing;
    inference->borrowing = (Borrowing){0};
    inference->depth++;
    type_instance(inference, instance);
    instance->has_wish = inference->wishes != wishes || recurses_on_host(arena, instance);
    inference->wishes = wishes;
    instance->borrowing = inference->borrowing;
    inference->borrowing = callers;
    inference->depth--;
    instance->in_progress = false;
    return instance;
}

IrFunc *infer_kernel(Inference *inference, const Jit *kernel, Types parameters,
                     OuterNumbers outer) {
    Compiler *c = inference->c;
    InstanceKey key = {ssa_of(inference, kernel->function), parameters, type_none,
                       kernel_mode(&c->settings, kernel), .outer_numbers = outer.count};
    size_t first_created = inference->created.count;
    inference->outer_numbers = outer;
    Instance *instance = instantiate_entry(inference, key, INSTANCE_KERNEL_ARGUMENT);
    for (size_t i = first_created; outer.count && i < inference->created.count; i++)
        inference->created.items[i]->stale = true; /* the next kernel's may have other names */
    Diag *error = diags_first_error(&instance->diags, 0);
    if (error && !span_is_users(error->span)) error->span = instance->fn->span;
    VEC_EACH (diag, instance->diags.list) diags_add_copy(&c->diags, *diag);
    return is_error(instance->result) ? NULL : instance->fn;
}
