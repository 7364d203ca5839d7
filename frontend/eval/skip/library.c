/* What the library's functions and the methods of built-in objects do, for calls that are not made.
 */
#include <string.h>

#include "frontend/eval/skip/walk.h"

static const char mutating_methods[] =
    " append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse"
    " rotate update setdefault add discard difference_update intersection_update"
    " symmetric_difference_update move_to_end fill put resize itemset partition setfield byteswap"
    " __setitem__ __delitem__ __iadd__ __isub__ __imul__ __itruediv__ __ifloordiv__ __imod__"
    " __ipow__ __imatmul__ __ilshift__ __irshift__ __iand__ __ior__ __ixor__ ";
static const char viewing_methods[] = " reshape ravel view transpose squeeze swapaxes diagonal "
                                      "astype conj conjugate getfield __array__"
                                      " values keys __iter__ ";
static const char picking_methods[] = " get setdefault pop popleft __getitem__ __next__ send ";
static const char other_methods[] =
    " copy items popitem union intersection difference symmetric_difference join clip round cumsum"
    " cumprod dot take fromkeys from_iterable _replace _asdict _make ";

/* What builtins call on an instance that they are given. */
static const char protocol[] = " __len__ __bool__ __str__ __repr__ __format__ __int__ __float__"
                               " __index__ __abs__ __round__ __lt__ __gt__ __eq__ __hash__ ";

static LibraryCall library_call(const Skip *skip, PassedList passed, const void *site, Span span) {
    bool has_first = passed.count && !passed.items[0].keyword;
    if (!site && span.source) site = made_for(skip, span.source->text.data + span.begin, protocol);
    return (LibraryCall){skip, passed, has_first ? passed.items[0].referents : NOTHING, site, span};
}

Objects new_list(const LibraryCall *call, size_t level, Objects items) {
    return container_at(call->skip, call->site ? call->site + level : NULL, OBJECT_LIST, items);
}

Objects items_in(const LibraryCall *call, Objects containers) {
    return items_of(call->skip, containers, NULL, call->span);
}

static const Ast *key_given(const LibraryCall *call) {
    return call->passed.count > 1 ? call->passed.items[1].node : NULL;
}

static bool is_function(const Object *object) {
    return !is_unknown(object) && !is_mutable(object) && object->kind != OBJECT_TUPLE &&
           object->kind != OBJECT_MODULE;
}

Objects call_back(const LibraryCall *call, const char *name, Objects items) {
    Objects functions = {0}, all = all_passed(call->skip, call->passed, 0);
    VEC_EACH (each, all)
        if (is_function(*each) || (*each)->instance || (*each)->is_standin)
            add_referent(call->skip, &functions, *each);
    bool calls_first =
        has_word(" map filter filterfalse reduce starmap takewhile dropwhile ", name);
    VEC_EACH (each, call->passed) /* an unknown is a function only where one is expected */
        if (each->keyword ? string_equal(each->keyword, "key")
                          : calls_first && each == call->passed.items)
            add_referent(call->skip, &functions, first_unknown(each->referents));
    return call_all(call->skip, functions, PASSED({.referents = items, .is_spread = true}), NULL,
                    call->span);
}

/* The items of a mapping or of a sequence of pairs. */
static Objects mapped_values(const LibraryCall *call, Objects sources) {
    Objects found = {0};
    VEC_EACH (source, sources) {
        Objects items = items_in(call, OBJECTS(*source));
        add_referents(call->skip, &found, items);
        if ((*source)->kind == OBJECT_DICT) continue;
        VEC_EACH (item, items)
            if ((*item)->kind == OBJECT_TUPLE || (*item)->is_standin)
                add_referents(call->skip, &found, items_in(call, OBJECTS(*item)));
    }
    return found;
}

/* As `dict(source, key=value)` and `update` do; also for `globals()` and `vars()`. */
static void update_from(const LibraryCall *call, Objects owners, size_t first) {
    const Skip *skip = call->skip;
    for (size_t i = first; i < call->passed.count; i++) {
        Passed each = call->passed.items[i];
        Ast key = {.kind = AST_CONSTANT,
                   .as.literal = {LITERAL_STRING, bytes_of(each.keyword ? each.keyword : "")}};
        bool is_value = each.keyword || each.is_mapping;
        store_item(skip, owners, each.keyword ? &key : NULL,
                   is_value ? each.referents : mapped_values(call, each.referents), call->span);
    }
}

bool is_followed_method(Symbol name) {
    return has_word(mutating_methods, name) || has_word(viewing_methods, name) ||
           has_word(picking_methods, name) || has_word(other_methods, name);
}

static void walk_mutation(const LibraryCall *call, Symbol name) {
    Objects given = all_passed(call->skip, call->passed, 1);
    if (string_equal(name, "update")) {
        update_from(call, call->first, 1);
        return;
    }
    if (string_equal(name, "sort")) call_back(call, name, items_in(call, call->first));
    if (has_word(" extend extendleft __iadd__ __ior__ ", name) || ends_with(name, "_update"))
        given = items_in(call, given);
    if (has_word(" sort pop remove discard ", name)) given = NOTHING;
    store_item(call->skip, call->first, NULL, given, call->span);
}

static Objects without_arrays(const Skip *skip, Objects objects) {
    Objects found = {0};
    VEC_EACH (each, objects)
        if ((*each)->kind != OBJECT_ARRAY) add_referent(skip, &found, *each);
    return found;
}

bool has_keyword(const LibraryCall *call, const char *keyword) {
    VEC_EACH (each, call->passed)
        if (each->keyword && string_equal(each->keyword, keyword)) return true;
    return false;
}

size_t rank_given(const LibraryCall *call) {
    const Ast *shape = key_given(call);
    if (call->passed.count > 2 && !call->passed.items[2].keyword) return call->passed.count - 1;
    if (shape && (shape->kind == AST_TUPLE || shape->kind == AST_LIST))
        return shape->as.items.count;
    return shape && (shape->kind == AST_CONSTANT || shape->kind == AST_UNARY) ? 1
                                                                              : LIMIT_DIMENSIONS;
}

Objects walk_builtin_method(const Skip *skip, Symbol name, PassedList passed, const void *site,
                            Span span) {
    LibraryCall call = library_call(skip, passed, site, span);
    Objects given = all_passed(skip, passed, 1), containers = without_arrays(skip, call.first);
    if (has_word(mutating_methods, name)) walk_mutation(&call, name);
    if (!containers.count) change_method_outs(skip, name, passed, 1, span);
    if (string_equal(name, "reshape")) return views_of(skip, call.first, 0, rank_given(&call));
    if (has_word(viewing_methods, name))
        return string_equal(name, "astype") && !has_keyword(&call, "copy") ? NOTHING : call.first;
    if (has_word(picking_methods, name)) {
        const Ast *key = has_word(" get setdefault ", name) ? key_given(&call) : NULL;
        Objects items = {0};
        VEC_EACH (each, containers)
            add_referents(skip, &items,
                          (*each)->kind == OBJECT_DICT
                              ? contents_of(skip, *each, constant_key(skip->ev, key))
                              : items_of(skip, OBJECTS(*each), key, span));
        return joined(skip, items, all_passed(skip, passed, 2));
    }
    if (!containers.count && !has_word(" fromkeys from_iterable ", name)) return NOTHING;
    if (!has_word(other_methods, name)) return NOTHING;
    Objects items = joined(skip, items_in(&call, containers), items_in(&call, given));
    if (string_equal(name, "items")) return new_list(&call, 0, new_list(&call, 1, items));
    if (string_equal(name, "from_iterable")) items = items_in(&call, items);
    if (string_equal(name, "_replace")) items = joined(skip, items, given);
    return new_list(&call, 0, string_equal(name, "fromkeys") ? given : items);
}

static Objects any_attribute(const Skip *skip, Objects owners) {
    Objects found = anything(skip);
    VEC_EACH (owner, owners) {
        if (!(*owner)->instance) continue;
        add_referents(skip, &found, contents_of(skip, *owner, NULL));
        MAP_EACH (entry, (*owner)->instance->attributes)
            add_referent(skip, &found, (*entry)->value);
    }
    return found;
}

/* `setattr`, `getattr` and `exec` take names that are data. False for other functions. */
static bool walk_reflection(const LibraryCall *call, const char *name, Objects *result) {
    const Skip *skip = call->skip;
    Symbol key = constant_key(skip->ev, key_given(call));
    Objects rest = all_passed(skip, call->passed, 2),
            own = referents_of(skip, skip->scope ? skip->scope->module->object : NULL);
    bool is_top = skip->scope && skip->scope->kind == SCOPE_MODULE;
    if (has_word(" setattr delattr ", name) && key) {
        store_attribute(skip, call->first, key, rest, call->span);
    } else if (has_word(" setattr delattr ", name)) {
        store_item(skip, call->first, NULL, rest, call->span);
    } else if (has_word(" getattr hasattr ", name)) {
        *result = joined(skip, rest,
                         key ? attribute_of(skip, call->first, key, call->span)
                             : any_attribute(skip, call->first));
    } else if (has_word(" exec eval ", name)) {
        Objects written = call->passed.count > 1 ? VEC_LAST(call->passed).referents
                          : is_top               ? own
                                                 : NOTHING;
        if (string_equal(name, "exec")) store_item(skip, written, NULL, NOTHING, call->span);
        *result = anything(skip);
    } else if (has_word(" globals locals vars ", name)) {
        *result = call->passed.count ? call->first : is_top || name[0] == 'g' ? own : NOTHING;
    } else if (string_equal(name, "type")) {
        *result = attribute_of(skip, call->first, intern(skip->ev->c, "__class__"), call->span);
    } else {
        return false;
    }
    return true;
}

static Objects positional(const LibraryCall *call, size_t first) {
    Objects found = {0};
    for (size_t i = first; i < call->passed.count && !call->passed.items[i].keyword; i++)
        add_referents(call->skip, &found, call->passed.items[i].referents);
    return found;
}

/* A lazy sequence or a function: using it runs what it was made from. */
static Objects lazy_result(const LibraryCall *call, Objects items) {
    Objects made = new_list(call, 0, items), all = all_passed(call->skip, call->passed, 0);
    Stored *stored = stored_in(call->skip, made.items[0]);
    VEC_EACH (each, all)
        if (!is_unknown(*each) && (*each)->kind != OBJECT_ARRAY && (*each)->kind != OBJECT_TUPLE)
            add_referent(call->skip, &stored->pending, *each);
    return made;
}

/* A shallow copy shares the items or attributes of its original. A stand-in stands for its own
 * copies too, or `x = copy(x)` would double them with each walk. */
static Objects walk_copy(const LibraryCall *call) {
    const Skip *skip = call->skip;
    Objects copies = {0};
    VEC_EACH (each, call->first) {
        if ((*each)->kind == OBJECT_ARRAY) continue;
        if ((*each)->is_standin) {
            add_referent(skip, &copies, *each);
            continue;
        }
        Object **copy = made_for(skip, *each, call->site);
        if (!*copy) (*copy = arena_copy(skip->ev->arena, *each, sizeof **each))->is_standin = true;
        add_stored(skip, stored_in(skip, *copy), NULL, stored_in(skip, *each)->items, true);
        MAP_EACH (entry, stored_in(skip, *each)->named)
            add_stored(skip, stored_in(skip, *copy), (*entry)->key, *(Objects *)(*entry)->value,
                       true);
        add_referent(skip, &copies, *copy);
    }
    return copies;
}

/* Lets each of the stand-ins that a call makes hold its keyword arguments. */
static Objects with_keywords(const LibraryCall *call, Objects made) {
    VEC_EACH (object, made)
        VEC_EACH (each, call->passed)
            if (each->keyword || each->is_mapping)
                add_stored(call->skip, stored_in(call->skip, *object), each->keyword,
                           each->referents, true);
    return made;
}

static Objects walk_python_call(const LibraryCall *call, const char *name) {
    const Skip *skip = call->skip;
    Objects all = all_passed(skip, call->passed, 0), result = {0};
    if (walk_reflection(call, name, &result)) return result;
    call_methods(skip, all, protocol, (PassedList){0}, call->span);
    if (has_word(
            " len int float complex bool str repr format print range isinstance issubclass callable"
            " abs round pow divmod ord chr hex bin oct id hash slice super deepcopy field ",
            name))
        return NOTHING;
    if (has_word(" open input methodcaller ", name)) return anything(skip);
    if (has_word(" dict OrderedDict defaultdict SimpleNamespace ", name)) {
        Objects made = string_equal(name, "defaultdict")
                           ? call_all(skip, call->first, (PassedList){0}, call->site, call->span)
                           : NOTHING;
        update_from(call, result = new_list(call, 1, made), 0);
        return result;
    }
    if (has_word(" memoryview cast _unchanged ", name)) return all;
    if (has_word(" itemgetter attrgetter ", name))
        return referents_of(
            skip, library_object(skip->ev, *name == 'i' ? "operator.getitem" : "builtins.getattr"));
    if (has_word(" partial cache lru_cache wraps update_wrapper repeat ", name)) {
        Objects held = positional(call, string_equal(name, "partial"));
        result = with_keywords(call, lazy_result(call, held));
        return call->first.count && !string_equal(name, "wraps")
                   ? result
                   : referents_of(skip, library_object(skip->ev, "functools.cache"));
    }
    Objects items = items_in(call, positional(call, 0));
    Objects results =
        call_back(call, name, string_equal(name, "starmap") ? items_in(call, items) : items);
    if (has_word(" any all ", name)) return NOTHING;
    if (has_word(" list tuple set frozenset sorted deque ", name)) return new_list(call, 0, items);
    if (string_equal(name, "copy")) return walk_copy(call);
    if (string_equal(name, "replace")) return with_keywords(call, walk_copy(call));
    if (has_word(" min max next getitem reduce ", name)) {
        bool picks_argument =
            name[0] == 'm' && call->passed.count > 1 && !call->passed.items[1].keyword;
        return joined(skip,
                      picks_argument ? all : joined(skip, items, all_passed(skip, call->passed, 1)),
                      results);
    }
    if (string_equal(name, "sum"))
        return call->passed.count > 1 ? new_list(call, 0, items_in(call, items)) : NOTHING;
    VEC_EACH (each, call->passed)
        if (each->keyword && has_word(" initial fillvalue ", each->keyword))
            items = joined(skip, items, each->referents);
    if (has_word(" zip enumerate zip_longest product pairwise combinations permutations batched "
                 "tee groupby ",
                 name))
        items = new_list(call, 1, items);
    return lazy_result(call, string_equal(name, "map") ? results : joined(skip, items, results));
}

/* `operator.iadd` and the like. */
static bool walk_operator_call(const LibraryCall *call, const char *name, Objects *result) {
    Objects rest = all_passed(call->skip, call->passed, 1);
    if (has_word(" setitem delitem ", name)) {
        store_item(call->skip, call->first, NULL, rest, call->span);
        return true;
    }
    for (Operator op = 0; op < OP_AND; op++) {
        const char *function = operator_function(op);
        bool is_in_place =
            name[0] == 'i' && op < OP_INVERT && starts_with(function, name + 1) && name[1];
        if (!is_in_place && !string_equal(name, function)) continue;
        *result = is_in_place
                      ? update_in_place(call->skip, op, call->first, rest, call->span)
                      : walk_operator(call->skip, call->site, op, call->first, rest, call->span);
        return true;
    }
    return false;
}

Objects walk_library_call(const Skip *skip, Symbol name, PassedList passed, const void *site,
                          Span span) {
    LibraryCall call = library_call(skip, passed, site, span);
    const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;
    Objects result = {0};
    bool is_method = starts_with(name, HOST) || starts_with(name, "numpy.ndarray.") ||
                     starts_with(name, "itertools.chain.") ||
                     (starts_with(name, "builtins.") && dot > name + sizeof "builtins");
    if (has_word(" " HOST "store " HOST "become " HOST "scatter ", name))
        change_all(skip, call.first, NOTHING, span);
    if (is_method) return walk_builtin_method(skip, intern(skip->ev->c, last), passed, site, span);
    if (starts_with(name, "numpy.")) return walk_numpy_call(&call, last);
    if (starts_with(name, "numba.cuda.atomic.")) change_all(skip, call.first, NOTHING, span);
    if (starts_with(name, "numba.")) { /* it may be a decorator, or make one */
        VEC_EACH (each, call.first)
            if (object_function(*each)) add_referent(skip, &result, *each);
        return result.count || !ends_with(name, "jit")
                   ? result
                   : referents_of(skip, library_object(skip->ev, name));
    }
    if (starts_with(name, "math.") || starts_with(name, "cmath.") || starts_with(name, "scipy.") ||
        starts_with(name, "os.")) {
        if (has_word(" fsum prod ", last)) items_in(&call, call.first);
        return NOTHING;
    }
    if (starts_with(name, "operator.") && walk_operator_call(&call, last, &result)) return result;
    return walk_python_call(&call, last);
}
