#include "typeinfer/builtins/expressions/rows.h"

#include <string.h>

#include "typeinfer/builtins/expressions/nests.h"

static bool reduces_whole_array(const Call *call) {
    size_t positional = call->args.count - call->keywords.count;
    for (size_t i = 1; i < call->args.count; i++) {
        const char *name = i >= positional ? call->keywords.items[i - positional]
                           : i == 1        ? "axis"
                                           : "dtype";
        int64_t axis;
        bool is_whole = call->args.items[i].type == type_none ||
                        (call->args.items[0].type->ndim == 1 &&
                         constant_integer(call->args.items[i], &axis) && (!axis || axis == -1));
        if (string_equal(name, "axis")
                ? !is_whole
                : !string_equal(name, "dtype") || !ends_with(call->name, ".sum"))
            return false;
    }
    return true;
}

static bool is_left_to_others(Typer *t, const Call *call) {
    Leaves leaves = (Leaves)call->row->lowering.code;
    if (leaves == LEAVES_NONE || !call->args.count) return leaves != LEAVES_NONE;
    const Type *first = call->args.items[0].type;
    if (leaves == LEAVES_OTHERS &&
        (call->args.count > 1 + (size_t)ends_with(call->name, ".sum") || !first->ndim))
        return true;
    if (spreads_arrays(t)) return false;
    bool are_vectors = true;
    VEC_EACH (arg, call->args) {
        if (is_computed(t, *arg)) return false;
        are_vectors &= arg->type->ndim <= 1;
    }
    if (leaves == LEAVES_WHOLE) return !is_tuple(first) && reduces_whole_array(call);
    return are_vectors || leaves == LEAVES_PLAIN;
}

Operand expand(Typer *t, const Call *call) {
    if (is_left_to_others(t, call)) return DECLINED;
    return call_function(t, prelude_function(t->inference->ev, call->row->prelude), NULL, call);
}

Operand expand_for_numbers(Typer *t, const Call *call) {
    const Type *first = call->args.count ? call->args.items[0].type : type_none;
    return is_array(first) && !is_number(value_type_of(first->element)) ? DECLINED
                                                                        : expand(t, call);
}

Operand expand_for_many(Typer *t, const Call *call) {
    return call->args.count < 2 || (is_array(call->args.items[0].type) &&
                                    is_number(call->args.items[1].type) && call->args.count < 4)
               ? DECLINED
               : expand(t, call);
}

Operand expand_unless_first_is_number(Typer *t, const Call *call) {
    return call->args.count < 2 ||
                   (is_number(call->args.items[0].type) && is_array(call->args.items[1].type))
               ? DECLINED
               : expand(t, call);
}

Operand expand_unless_array(Typer *t, const Call *call) {
    return call->args.count == 1 && is_array(call->args.items[0].type) ? DECLINED : expand(t, call);
}

Operand expand_if_ordered(Typer *t, const Call *call) {
    bool has_order = call->args.count > 1 && VEC_LAST(call->args).type->kind == TYPE_STRING;
    return has_order ? expand(t, call) : DECLINED;
}

Operand index_grid(Typer *t, const Call *call) {
    const Type *first = call->args.count == 2 ? call->args.items[0].type : type_none;
    const char *name = first->kind == TYPE_LIBRARY && starts_with(first->name, "numpy.")
                           ? strchr(first->name, '.') + 1
                           : "";
    if (!has_word(" mgrid ogrid r_ c_ s_ index_exp ", name)) return DECLINED;
    return call_prelude(t, arena_printf(t->arena, "expressions/grids.%s", name),
                        OPERANDS(call->args.items[1]));
}

Operand result_type(Typer *t, const Call *call) {
    Types types = {0};
    VEC_EACH (arg, call->args) {
        const Type *type = is_array(arg->type) ? value_type_of(arg->type->element) : arg->type;
        if (!is_number(type)) type = named_type_of(t, *arg);
        if (!type || !is_number(type)) return DECLINED;
        VEC_PUSH(t->arena, types, type);
    }
    if (!types.count) return DECLINED;
    types = adapt_weak_types(t->arena, types);
    const Type *common = types.items[0];
    VEC_EACH (type, types) common = promote_types(common->plain, (*type)->plain);
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, common->plain));
}
