#include "typeinfer/builtins/lists.h"

#include "compiler/ir/markers.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/overload.h"

static Operand call_helper(Typer *t, const char *name, Operands args) {
    return call_prelude(t, arena_printf(t->arena, "expressions/lists.%s", name), args);
}

static Operand packed_rows(Typer *t, Operand list) {
    return python_number(t, member(list, 3));
}

/* With one item at each index, which a list that has been packed does not have. */
static Operands columns_of(Typer *t, Operand list) {
    if (may_be_packed(list.type)) call_helper(t, "require_alike", OPERANDS(packed_rows(t, list)));
    return members(t, member(list, 0));
}

static Operand count_of(Typer *t, Operand list) {
    return python_number(t, member(list, 1));
}

static Operand list_of(Typer *t, const Type *type, Operands columns, IrNode *count) {
    if (has_error(columns)) return error_operand();
    VEC_EACH (column, columns)
        if (column->type->ndim > 1 && !is_growing_list(type->element))
            ir_builtin(&t->b, &column_marker, NULL, IR_LIST(column->leaves[0]));
    IrNodes leaves = ir_concatenate(t->arena, leaves_of(tuple_of(t, columns)), IR_LIST(count));
    if (may_be_packed(type)) VEC_PUSH(t->arena, leaves, ir_int64(&t->b, -1));
    return operand_of(t, type, leaves);
}

static Operand packed_list_of(Typer *t, const Type *type, Operand column, IrNode *count,
                              Operand rows) {
    Operand list = list_of(t, type, OPERANDS(column), count);
    if (!is_error(list.type)) list.leaves[type->leaves.count - 1] = rows.leaves[0];
    return list;
}

/* Without the room to spare. */
static Operands filled_columns(Typer *t, Operand list) {
    Operands columns = columns_of(t, list);
    VEC_EACH (column, columns) {
        *column = operand_of(t, column->type, leaves_of(*column));
        view_of(*column).shape.items[0] = member(list, 1).leaves[0];
    }
    return columns;
}

static void add_parts(Typer *t, Operand item, const Type *type, Operands *parts) {
    if (is_growing_list(type)) {
        Operands columns = filled_columns(t, convert(t, item, type));
        VEC_EACH (column, columns) VEC_PUSH(t->arena, *parts, *column);
    } else if (is_tuple(type)) {
        for (size_t i = 0; i < type->members.count; i++)
            add_parts(t, member(item, i), type->members.items[i], parts);
    } else if (is_array(type)) {
        ir_builtin(&t->b, &listed_marker, NULL, IR_LIST(item.leaves[0]));
        VEC_PUSH(t->arena, *parts, item);
    } else if (is_union(type)) {
        VEC_PUSH(t->arena, *parts, convert(t, in_exact_type(t, item), exact_type(type)));
        VEC_PUSH(t->arena, *parts, alternative_rank(t, item));
    } else if (type->leaves.count) {
        VEC_PUSH(t->arena, *parts, convert(t, in_exact_type(t, item), type));
    }
}

static Operands parts_of(Typer *t, Operand item, const Type *list) {
    Operands parts = {0};
    add_parts(t, item, list->element, &parts);
    return parts;
}

static Operand dtype_of(Typer *t, const Type *column) {
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, column->element));
}

static Operands columns_from_items(Typer *t, Operand list, const Type *type) {
    Operands items = members(t, list), columns = {0};
    VEC_EACH (item, items) *item = tuple_of(t, parts_of(t, *item, type));
    VEC_EACH (column, type->members.items[0]->members) {
        Operands parts = {0};
        VEC_EACH (item, items) VEC_PUSH(t->arena, parts, member(*item, columns.count));
        VEC_PUSH(t->arena, columns,
                 call_helper(t, "column_of",
                             OPERANDS(tuple_of(t, parts), dtype_of(t, *column),
                                      literal_int(t, (int64_t)(*column)->ndim))));
    }
    return columns;
}

static Operand take_first(Operands *rest) {
    *rest = (Operands){rest->items + 1, rest->count - 1, 0};
    return rest->items[-1];
}

/* Moves the columns for items of type `from` out of `rest`. Only a union has one for ranks. */
static void regroup_columns(Typer *t, const Type *from, const Type *to, Operands *rest,
                            Operands *columns) {
    if (is_growing_list(from)) {
        regroup_columns(t, from->element, to->element, rest, columns);
    } else if (is_tuple(from)) {
        for (size_t i = 0; i < from->members.count; i++)
            regroup_columns(t, from->members.items[i],
                            is_growing_list(to) ? to->element : to->members.items[i], rest,
                            columns);
    } else if (from->leaves.count) {
        Operand values = take_first(rest), ranks = is_union(from) ? take_first(rest) : DECLINED;
        if (is_union(to) && !ranks.type)
            ranks = call_helper(t, "filled_like",
                                OPERANDS(values, alternative_rank(t, zero_operand(t, from))));
        VEC_PUSH(t->arena, *columns, values);
        if (is_union(to)) VEC_PUSH(t->arena, *columns, ranks);
    }
}

Operand convert_list(Typer *t, Operand list, const Type *growing) {
    if (is_list(list.type))
        return list_of(t, growing, columns_from_items(t, list, growing), sequence_length(t, list));
    if (may_be_packed(list.type) && may_be_packed(growing)) /* only their marks can differ */
        return (Operand){growing, list.leaves};
    Operands given = filled_columns(t, list), columns = {0};
    regroup_columns(t, list.type, growing, &given, &columns);
    Types wanted = growing->members.items[0]->members;
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i] =
            apply(t, "numpy.asarray", OPERANDS(columns.items[i], dtype_of(t, wanted.items[i])));
    return list_of(t, growing, columns, sequence_length(t, list));
}

/* Takes its parts from the front of `parts`. */
static Operand item_from_parts(Typer *t, const Type *type, Operands *parts) {
    if (is_tuple(type)) {
        Operands items = {0};
        VEC_EACH (each, type->members) VEC_PUSH(t->arena, items, item_from_parts(t, *each, parts));
        return composite(t, *type, items);
    }
    if (!type->leaves.count) return constant_operand(type);
    Operand first = take_first(parts);
    if (is_union(type)) return union_from_rank(t, type, first, take_first(parts));
    if (!is_growing_list(type)) return (Operand){type, first.leaves};
    Operands own = OPERANDS(first);
    while (own.count < type->members.items[0]->members.count)
        VEC_PUSH(t->arena, own, take_first(parts));
    return list_of(t, type, own, sequence_length(t, own.items[0]));
}

Operand list_item(Typer *t, Operand growing, IrNode *index) {
    Operands columns = columns_of(t, growing), parts = {0};
    VEC_EACH (column, columns)
        VEC_PUSH(t->arena, parts, first_axis_item(t, view_of(*column), index));
    return item_from_parts(t, growing.type->element, &parts);
}

Operand list_as_array(Typer *t, Operand growing, ListUse use) {
    const Type *item = growing.type->element;
    int64_t depth = 1;
    for (; is_growing_list(item); item = item->element) depth++;
    Operands given = filled_columns(t, growing), columns = {0};
    regroup_columns(t, item, type_without_unions(t, item), &given, &columns);
    if (!columns.count || (is_tuple(item) && item->members.count != columns.count))
        return fail(t, "make each item an array first", "these items are nested too deeply");
    const Type *element = array_dtype(growing.type);
    VEC_EACH (column, columns)
        if (use != LIST_FOR_NUMPY) element = promote_types(element, column->type->element);
    Operand dtype = constant_operand(type_wrapping(t->c, TYPE_CLASS, element));
    return call_helper(t, "as_array",
                       OPERANDS(tuple_of(t, columns), literal_int(t, depth),
                                literal_bool(t, is_tuple(item)), dtype,
                                literal_bool(t, use == LIST_FOR_NUMPY),
                                literal_bool(t, use == LIST_FOR_CALLER)));
}

Operand with_room_for(Typer *t, Operand growing, IrNode *items) {
    if (may_be_packed(growing.type)) return growing;
    Operands columns = columns_of(t, growing);
    VEC_EACH (column, columns)
        if (column->type->ndim == 1)
            *column = call_helper(t, "with_room",
                                  OPERANDS(*column, count_of(t, growing), scalar(t, items)));
    return list_of(t, growing.type, columns, sequence_length(t, growing));
}

static Operand refuse_item(Typer *t, const Type *list, const Type *item) {
    if (!t->mode.in_array_function)
        return fail(t, "give it a constant length, or use `cuda.local.array(n, dtype)`",
                    "the length of this list is not known at compile time");
    return fail(t, "give all items one dtype and rank: numbers, arrays, or tuples or lists of them",
                "a list of varying length cannot hold `%s`%s", name_of(t, item),
                list ? arena_printf(t->arena, " beside `%s`", name_of(t, list->element)) : "");
}

/* As a growing list that can take that item too. */
static Operand widened_for(Typer *t, Operand list, Operand item, bool is_appended) {
    const Type *type = list_type_with(t, list.type, item.type, is_appended);
    return type ? convert(t, list, type)
                : refuse_item(t, is_growing_list(list.type) ? list.type : NULL, item.type);
}

static Operand packed_with(Typer *t, Operand list, Operand item, IrNode *count) {
    Operand both =
        call_helper(t, "packed_with",
                    OPERANDS(member(member(list, 0), 0), count_of(t, list), packed_rows(t, list),
                             parts_of(t, item, list.type).items[0]));
    return is_error(both.type)
               ? both
               : packed_list_of(t, list.type, member(both, 0), count, member(both, 1));
}

Operand list_with(Typer *t, Operand list, Operand item, bool is_reserved) {
    if (is_list(list.type))
        return apply(t, "operator.add", OPERANDS(list, tuple_of(t, OPERANDS(item))));
    list = widened_for(t, list, item, true);
    if (is_error(list.type)) return list;
    IrNode *count = ir_binary(&t->b, IR_ADD, sequence_length(t, list), ir_int64(&t->b, 1));
    if (may_be_packed(list.type)) return packed_with(t, list, item, count);
    Operands columns = columns_of(t, list), parts = parts_of(t, item, list.type);
    for (size_t i = 0; i < columns.count; i++) {
        Operand has_room = literal_bool(t, is_reserved && is_number(parts.items[i].type));
        columns.items[i] = call_helper(
            t, "appended", OPERANDS(columns.items[i], count_of(t, list), parts.items[i], has_room));
    }
    return list_of(t, list.type, columns, count);
}

static Operand with_member_chosen(Typer *t, Operand list, IrNode *index, Operand item) {
    Operands items = members(t, list);
    for (size_t i = 0; i < items.count; i++) {
        IrNode *is_it = ir_binary(&t->b, IR_EQ, index, ir_int64(&t->b, (int64_t)i));
        const Type *type = join_values(t, items.items[i].type, item.type);
        if (ir_is_constant(is_it)) {
            if (is_it->as.integer) items.items[i] = item;
        } else if (type->kind == TYPE_CONFLICT) {
            return fail(t, "give all items one type, or use a constant index",
                        "`%s` cannot take the place of `%s`", name_of(t, item.type),
                        name_of(t, items.items[i].type));
        } else {
            items.items[i] = select_operand(t, is_it, convert_joined(t, item, type),
                                            convert_joined(t, items.items[i], type));
        }
    }
    return composite(t, *list.type, items);
}

Operand list_replacing(Typer *t, Operand list, IrNode *index, Operand item) {
    enum { LONGEST_CHOICE = 16 };
    bool is_long = t->mode.in_array_function && list.type->members.count > LONGEST_CHOICE;
    if (is_list(list.type) && (ir_is_constant(index) || !is_long))
        return with_member_chosen(t, list, index, item);
    list = widened_for(t, list, item, false);
    if (is_error(list.type)) return list;
    Operands columns = columns_of(t, list), parts = parts_of(t, item, list.type);
    for (size_t i = 0; i < columns.count; i++) {
        if (is_array(parts.items[i].type))
            return fail(t, "make it an array first, with `np.array`",
                        "an array in a list of varying length cannot be replaced");
        View column = view_of(columns.items[i]);
        store_value(t, column.element, address_at(t, column, IR_LIST(index)), parts.items[i]);
    }
    return list;
}

static Operand nth_item(Typer *t, const void *sequence, IrNodes indices) {
    return sequence_item(t, *(const Operand *)sequence, indices.items[0]);
}

bool holds_only_numbers(const Type *list) {
    VEC_EACH (column, list->members.items[0]->members)
        if ((*column)->ndim > 1) return false;
    return true;
}

/* A growing list for the items of the call's sequence. */
static Operand empty_list(Typer *t, const Call *call) {
    const Type *item = element_type(t, 1, nth_item, &call->args.items[0]);
    const Type *type = list_type_for(t, item, call->args.items[0].type);
    if (!type) return is_error(item) ? error_operand() : refuse_item(t, NULL, item);
    return convert_list(t, composite(t, list_description(t), (Operands){0}), type);
}

static Operand to_list(Typer *t, const Call *call) {
    Operands items = {0};
    Operand x = call->args.count ? call->args.items[0] : tuple_of(t, items);
    if (is_bundle(x.type, "listed")) return member(x, 0);
    bool is_fixed = is_tuple(x.type) || has_mixed_tuple(x.type) || !t->mode.in_array_function;
    if (is_fixed && all_items(t, x, &items)) return composite(t, list_description(t), items);
    Operand empty = empty_list(t, call);
    if (is_error(empty.type)) return empty;
    return call_helper(t, holds_only_numbers(empty.type) ? "of_numbers" : "of_arrays",
                       OPERANDS(empty, x));
}

/* The prelude's ways in and out of a growing list. */

static Operand item_at(Typer *t, const Call *call) {
    return sequence_item(t, call->args.items[0], call->args.items[1].leaves[0]);
}

static Operand take_apart(Typer *t, const Call *call) {
    return tuple_of(t, parts_of(t, call->args.items[1], call->args.items[0].type));
}

static Operand get_columns(Typer *t, const Call *call) {
    (void)t;
    return member(call->args.items[0], 0);
}

static Operand with_columns(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    return list_of(t, args[0].type, members(t, args[1]), args[2].leaves[0]);
}

static Operand rank_of_items(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    return literal_int(
        t, is_growing_list(type) && is_array(type->element) ? (int64_t)type->element->ndim : 0);
}

/* The items joined along their first axis, as a view. */
static Operand end_to_end(Typer *t, const Call *call) {
    Operand list = call->args.items[0];
    allow_packing(t, list.type);
    Operand rows = may_be_packed(list.type) ? packed_rows(t, list) : literal_int(t, -1);
    return call_helper(t, "end_to_end",
                       OPERANDS(member(member(list, 0), 0), count_of(t, list), rows));
}

static Operand get_item(Typer *t, const Call *call) {
    if (call->args.count != 2 || !is_growing_list(call->args.items[0].type)) return DECLINED;
    Operand list = call->args.items[0], key = call->args.items[1];
    if (is_bundle(key.type, "slice")) {
        SliceBounds bounds = slice_bounds(t, key, sequence_length(t, list));
        if (!bounds.start) return error_operand();
        Operands limits =
            members(t, tuple_of_scalars(t, IR_LIST(bounds.start, bounds.stop, bounds.step)));
        return call_helper(t, "picked", OPERANDS(list, apply(t, "builtins.range", limits)));
    }
    IrNode *index = position_in_sequence(t, list, key);
    return index ? list_item(t, list, index) : error_operand();
}

/* An operator or a method, where a list is involved whose length is no constant. */
static Operand on_growing_list(Typer *t, const Call *call) {
    bool has_growing = false;
    VEC_EACH (arg, call->args) {
        if (is_array(arg->type)) return DECLINED;
        has_growing |= is_growing_list(arg->type);
    }
    return has_growing ? call_prelude(t, call->row->prelude, call->args) : DECLINED;
}

static Operand repeat(Typer *t, const Call *call) {
    if (call->args.count != 2 || !t->mode.in_array_function) return DECLINED;
    Operand list = call->args.items[0], times = call->args.items[1];
    int64_t count;
    if (!is_any_list(list.type) || !is_integer(times.type)) return DECLINED;
    bool stays_fixed = is_list(list.type) && constant_integer(times, &count) &&
                       count <= LIMIT_TUPLE_LEAVES / (int64_t)(list.type->leaves.count + 1);
    return stays_fixed ? DECLINED : call_helper(t, "repeated", call->args);
}

// clang-format off
#define GROWING(name, function) {name, NULL, TYPER(on_growing_list), .prelude = "expressions/lists." function}
#define HELPER(function) PRELUDE("expressions/lists." function)

const Builtin list_rows[] = {
    {"builtins.list", "-> ?; sequence -> ?", TYPER(to_list), .doc = "`list(x)`. Only an array function can have a list whose length is not a constant."},
    {"operator.getitem", NULL, TYPER(get_item)},
    {"operator.mul", NULL, TYPER(repeat)},
    GROWING("operator.add", "joined"), GROWING("operator.truth", "has_items"), GROWING("operator.in_", "contains"),
    {"list.copy", "any -> ?", SAME_AS("builtins.list")},
    {"tuple.copy", "any -> ?", SAME_AS("builtins.list")},
    {"list.count", "any any -> i64", PRELUDE("arrays.count_in_tuple")},
    {"list.index", "any any -> i64", PRELUDE("arrays.index_in_tuple")},
    {"array.tolist", "array -> ?", HELPER("of_array"), .doc = "`a.tolist()`"},
    {"builtins.sorted", "sequence ... -> ?", HELPER("in_order"), .doc = "`sorted(x, key=None, reverse=False)`, where the keys are numbers."},
    {"builtins.filter", "any sequence -> ?", PRELUDE("dialects/folds.filtered"), .doc = "`filter(f, x)`"},
    {"_pyk.item", "sequence i64 -> ?", TYPER(item_at)},
    {"_pyk.parts", "any any -> ?", TYPER(take_apart)},
    {"_pyk.rank_of_items", "any -> ?", TYPER(rank_of_items)},
    {"_pyk.end_to_end", "any -> ?", TYPER(end_to_end)},
    {"_pyk.columns", "any -> ?", TYPER(get_columns)},
    {"_pyk.with_columns", "any tuple i64 -> ?", TYPER(with_columns)},
    {0},
};
// clang-format on
