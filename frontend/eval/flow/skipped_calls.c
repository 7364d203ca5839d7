/* What a call in skipped code could change. */
#include <string.h>

#include "frontend/eval/flow/skip.h"
#include "frontend/eval/tables/operations.h"

enum { MOST_DISTINCT_CALLS = 20000 }; /* after these, each function is walked only once more */

/* A function, and what its parameters stand for. */
typedef struct {
    const Ast *tree;
    const Scope *outer;
    uint64_t aliases; /* a hash */
} WalkedCall;

static bool is_same_call(const void *a, const void *b) {
    return memcmp(a, b, sizeof(WalkedCall)) == 0;
}

/* After `x = x.copy()` on the function's main path, `x` no longer stands for what it did. */
static void walk_main_path(Skip *skip, const Ast *statement) {
    const Ast *target =
        statement->kind == AST_ASSIGN ? statement->as.assign.targets.items[0] : NULL;
    Objects *known =
        target && target->kind == AST_NAME ? map_get(skip->aliases, target->as.name) : NULL;
    Objects assigned = known ? referents(skip, statement->as.assign.value) : (Objects){0};
    walk_skipped(skip, statement);
    if (known) *known = assigned;
}

void walk_function(const Skip *caller, Scope *outer, const Ast *tree, Map *aliases) {
    Evaluator *ev = caller->ev;
    WalkedCall call = {tree, outer, 0};
    MAP_EACH (alias, *aliases)
        VEC_EACH (object, *(Objects *)(*alias)->value)
            if (caller->walked->count < MOST_DISTINCT_CALLS)
                call.aliases =
                    hash_mix(hash_mix(call.aliases, (uintptr_t)(*alias)->key), (uintptr_t)*object);
    uint64_t hash = hash_mix(call.aliases, (uintptr_t)tree);
    if (!span_is_users(tree->span) || caller->depth >= LIMIT_CALL_DEPTH ||
        table_find(caller->walked, hash, is_same_call, &call))
        return;
    table_add(ev->arena, caller->walked, hash, arena_copy(ev->arena, &call, sizeof call));
    Skip skip = *caller;
    skip.scope = unrun_scope(ev, outer, tree);
    skip.aliases = aliases;
    skip.depth++;
    Asts body = function_body(tree);
    VEC_EACH (statement, body) walk_main_path(&skip, *statement);
    if (skip.scope->globals.count || skip.scope->nonlocals.count)
        VEC_EACH (statement, body) ast_each_binding(ev->c, *statement, forget_name, &skip);
}

static bool may_receive(const Ast *tree, Asts parameters, size_t index, Passed passed,
                        size_t position) {
    const Ast *list = tree->as.def->parameters, *parameter = parameters.items[index];
    if (parameter == list->as.parameters->star_star) return passed.keyword != NULL;
    if (passed.keyword) return parameter->as.named.name == passed.keyword;
    if (parameter == list->as.parameters->star) return position >= index || passed.is_spread;
    return position == index || (passed.is_spread && position < index);
}

Map *parameter_aliases(const Skip *skip, const Function *function, PassedList passed) {
    Map *aliases = ARENA_NEW(skip->ev->arena, Map);
    const Ast *list = function->tree->as.def->parameters;
    Asts parameters = ast_parameter_list(skip->ev->arena, function->tree);
    for (size_t i = 0; i < parameters.count; i++) {
        const Ast *parameter = parameters.items[i];
        Objects given = {0};
        bool is_given = false;
        for (size_t k = 0; k < passed.count; k++) {
            if (!may_receive(function->tree, parameters, i, passed.items[k], k)) continue;
            is_given = true;
            VEC_EACH (object, passed.items[k].referents) add_referent(skip, &given, *object);
        }
        if (!is_given && i < function->defaults.count)
            add_referent(skip, &given, function->defaults.items[i]);
        bool collects =
            parameter == list->as.parameters->star || parameter == list->as.parameters->star_star;
        add_aliases(skip, aliases, parameter->as.named.name,
                    collects ? holder_of(skip, given) : given);
    }
    return aliases;
}

void walk_call_of(const Skip *skip, const Function *function, PassedList passed) {
    walk_function(skip, function->scope, function->tree, parameter_aliases(skip, function, passed));
}

static PassedList with_first(const Skip *skip, Object *first, PassedList rest) {
    PassedList all = {0};
    VEC_PUSH(skip->ev->arena, all, (Passed){0});
    add_referent(skip, &all.items[0].referents, first);
    VEC_EACH (each, rest) VEC_PUSH(skip->ev->arena, all, *each);
    return all;
}

/* The position of the argument that a library function writes to, or SIZE_MAX. */
static size_t written_argument(Evaluator *ev, const char *library) {
    if (has_word(" numpy.copyto numpy.put numpy.place numpy.putmask numpy.fill_diagonal"
                 " numpy.put_along_axis numpy.random.shuffle builtins.next ",
                 library) ||
        ends_with(library, ".at") || starts_with(library, "numba.cuda.atomic."))
        return 0;
    const Ufunc *ufunc =
        starts_with(library, "numpy.") ? find_ufunc(ev, library + sizeof "numpy") : NULL;
    return ufunc ? ufunc_arity(ufunc) : SIZE_MAX;
}

static void pass_to_unknown(const Skip *skip, const Object *callee, PassedList passed, Span span) {
    Evaluator *ev = skip->ev;
    VEC_EACH (each, passed)
        VEC_EACH (object, each->referents)
            if (is_mutable(*object) && !is_defined_value(ev, *object))
                object_expose(
                    *object,
                    object_unknown(ev->arena, span,
                                   "it is passed to code that is not known at compile time%s%s",
                                   callee ? ": " : "", callee ? callee->as.unknown.reason : ""));
}

/* `owner` is an instance, or a class that is called to make one. */
static void pass_to_method(const Skip *skip, Object *owner, const char *name, PassedList passed,
                           Span span) {
    Object *method = peek_attribute(skip->ev, owner, intern(skip->ev->c, name));
    if (!method || method->kind == OBJECT_INSTANCE) return;
    Object *self = owner->instance && method->binding == BINDS_CLASS ? object_class(owner)
                   : owner->instance                                 ? owner
                                                                     : NULL;
    bool is_bound =
        method->binding != BINDS_NOTHING &&
        !(owner->instance && map_get(&owner->instance->attributes, intern(skip->ev->c, name)));
    if (method->kind != OBJECT_CLASS)
        pass_to(skip, method, is_bound ? with_first(skip, self, passed) : passed, span);
}

void pass_to(const Skip *skip, Object *callee, PassedList passed, Span span) {
    if (!callee || is_unknown(callee)) {
        if (skip->is_expected && span_is_users(span)) pass_to_unknown(skip, callee, passed, span);
    } else if (callee->kind == OBJECT_CLASS || callee->kind == OBJECT_INSTANCE) {
        pass_to_method(skip, callee, callee->instance ? "__call__" : "__init__", passed, span);
    } else if (callee->kind == OBJECT_PARTIAL) {
        const Arguments *first = callee->as.partial.first;
        for (size_t i = positional_count(first); i-- > 0;)
            passed = with_first(skip, first->values.items[i], passed);
        pass_to(skip, callee->as.partial.callee, passed, span);
    } else if (object_function(callee)) {
        walk_call_of(skip, object_function(callee), passed);
    } else if (callee->kind == OBJECT_LIBRARY) {
        size_t written = written_argument(skip->ev, callee->as.library);
        if (written < passed.count && !passed.items[written].keyword)
            forget_all(skip, passed.items[written].referents, span);
    }
}

static bool is_mutating_method(Symbol name) {
    return has_word(" append appendleft extend insert pop popleft popitem remove clear sort reverse"
                    " rotate update setdefault add discard fill put resize itemset partition"
                    " setfield byteswap __setitem__ __delitem__ __iadd__ __imul__ ",
                    name);
}

/* As in `globals().update(N=2)`. */
static void change_namespace(const Skip *skip, Object *owner, const Ast *call) {
    if (call->as.call.args.count) doubt_attributes(skip, owner, call->span);
    VEC_EACH (keyword, call->as.call.keywords)
        if ((*keyword)->as.named.name)
            forget_attribute(skip, owner, (*keyword)->as.named.name, call->span);
        else
            doubt_attributes(skip, owner, call->span);
}

/* The receiver is made by the skipped code, so the method may be any class's of that name. */
static bool pass_to_any_method(const Skip *skip, Symbol name, PassedList passed) {
    bool found = false;
    for (size_t i = 0; i < skip->ev->program->functions.count; i++) {
        const Function *function = skip->ev->program->functions.items[i];
        if (function->tree->as.def->name != name || function->scope->kind != SCOPE_CLASS ||
            function->scope->module != skip->scope->module)
            continue;
        walk_call_of(skip, function, with_first(skip, NULL, passed));
        found = true;
    }
    return found;
}

/* False if this is no method of anything that we know. */
static bool walk_method_call(const Skip *skip, const Ast *call, const Ast *method,
                             PassedList passed) {
    Symbol name = method->as.attribute.name;
    if (passed.count && has_word(" copy_to_host shuffle ", name))
        forget_all(skip, passed.items[0].referents, call->span);
    Objects receivers = referents(skip, method->as.attribute.value);
    VEC_EACH (each, receivers) {
        Object *receiver = *each, *member = peek_attribute(skip->ev, receiver, name);
        bool has_names = receiver->kind == OBJECT_MODULE || receiver->kind == OBJECT_CLASS;
        if (member && receiver->instance)
            pass_to_method(skip, receiver, name, passed, call->span);
        else if (member)
            pass_to(skip, member,
                    member->binding == BINDS_CLASS ? with_first(skip, receiver, passed) : passed,
                    call->span);
        else if (receiver->kind == OBJECT_MODULE && receiver->as.module->absence)
            return false;
        else if (has_names && is_mutating_method(name))
            change_namespace(skip, receiver, call);
        else if (is_mutating_method(name))
            forget_all(skip, OBJECTS(receiver), call->span);
    }
    if (receivers.count || has_word(" append extend format copy_to_device copy_to_host ", name))
        return true;
    const Object *owner = peek_value(skip->ev, skip->scope, method->as.attribute.value);
    return (!owner || is_unknown(owner)) && skip->is_expected &&
           pass_to_any_method(skip, name, passed);
}

/* What a callee is; for something from a module that is not read, the reason. */
static Object *callee_of(const Skip *skip, const Ast *node) {
    Object *callee = peek_value(skip->ev, skip->scope, node);
    if (callee || node->kind != AST_ATTRIBUTE) return callee;
    Object *owner = callee_of(skip, node->as.attribute.value);
    return owner && owner->kind == OBJECT_MODULE ? owner->as.module->absence
           : owner && is_unknown(owner)          ? owner
                                                 : NULL;
}

PassedList passed_by(const Skip *skip, const Ast *call) {
    PassedList passed = {0};
    bool is_spread = false;
    VEC_EACH (argument, call->as.call.args) {
        bool is_starred = (*argument)->kind == AST_STARRED;
        is_spread |= is_starred;
        Objects given = referents(skip, is_starred ? (*argument)->as.value : *argument);
        VEC_PUSH(skip->ev->arena, passed,
                 (Passed){NULL, is_starred ? item_referents(skip, given, NULL) : given, is_spread});
    }
    VEC_EACH (keyword, call->as.call.keywords)
        if ((*keyword)->as.named.name)
            VEC_PUSH(skip->ev->arena, passed,
                     (Passed){(*keyword)->as.named.name,
                              referents(skip, (*keyword)->as.named.value), false});
    return passed;
}

/* `setattr`, `delattr` and `exec` bind names that are data. */
static void walk_reflection(const Skip *skip, const Object *callee, const Ast *call,
                            PassedList passed) {
    size_t count = call->as.call.args.count;
    if ((is_library(callee, "builtins.setattr") || is_library(callee, "builtins.delattr")) &&
        count > 1)
        store_by_key(skip, passed.items[0].referents, call->as.call.args.items[1], call->span);
    if (!is_library(callee, "builtins.exec")) return;
    if (passed.count > 1)
        VEC_EACH (owner, VEC_LAST(passed).referents) doubt_attributes(skip, *owner, call->span);
    else if (skip->scope->kind == SCOPE_MODULE)
        doubt_attributes(skip, skip->scope->module->object, call->span);
}

/* The kernel of `k[grid, block]` and `k.forall(n)`; else the callee itself. */
static const Ast *launched(const Ast *callee) {
    if (callee->kind == AST_SUBSCRIPT) return callee->as.pair.first;
    const Ast *inner = callee->kind == AST_CALL ? callee->as.call.callee : NULL;
    return inner && inner->kind == AST_ATTRIBUTE && string_equal(inner->as.attribute.name, "forall")
               ? inner->as.attribute.value
               : callee;
}

void walk_call(const Skip *skip, const Ast *node) {
    PassedList passed = passed_by(skip, node);
    VEC_EACH (each, passed)
        if (each->keyword && string_equal(each->keyword, "out"))
            forget_all(skip, each->referents, node->span);
    const Ast *written = launched(node->as.call.callee);
    if (written->kind == AST_ATTRIBUTE && walk_method_call(skip, node, written, passed)) return;
    Object *callee = callee_of(skip, written);
    if (callee) walk_reflection(skip, callee, node, passed);
    pass_to(skip, callee, passed, node->span);
}
