/* `cuda`: what the threads of a warp do together. */
#include "compiler/ir/warps.h"

#include "typeinfer/builtins/table.h"
#include "typeinfer/overload.h"

static bool holds_only_numbers(const Type *type) {
    bool holds = is_number(type) || is_tuple(type) || type->kind == TYPE_VECTOR;
    VEC_EACH (part, type->members) holds &= holds_only_numbers(*part);
    return holds;
}

static Operand shuffle(Typer *t, const Call *call) {
    Operand value = call->args.items[1];
    if (!holds_only_numbers(value.type))
        return fail(t, "shuffle a number, a vector or a tuple of them", "`%s` cannot move `%s`",
                    display_name(call->name), name_of(t, value.type));
    IrNodes moved = {0};
    IrNode *mask = call->args.items[0].leaves[0], *lane = call->args.items[2].leaves[0];
    VEC_EACH (leaf, leaves_of(value))
        VEC_PUSH(t->arena, moved, shuffle_leaf(&t->b, call->row, mask, *leaf, lane));
    return operand_of(t, value.type->plain, moved);
}

static Operand sync_warp(Typer *t, const Call *call) {
    Operand mask = call->args.items[0];
    mask = convert(t, mask.type == type_none ? literal_int(t, -1) : mask, type_uint32);
    ir_builtin(&t->b, call->row, NULL, leaves_of(mask));
    return constant_operand(type_none);
}

/* Values match when their bits do. */
static Operand match_any(Typer *t, const Call *call) {
    IrNodes args =
        IR_LIST(call->args.items[0].leaves[0], ir_bits_of(&t->b, call->args.items[1].leaves[0]));
    return scalar(t, ir_builtin(&t->b, call->row, type_int32, args));
}

static Operand match_all(Typer *t, const Call *call) {
    Operand bits = scalar(t, ir_bits_of(&t->b, call->args.items[1].leaves[0]));
    IrNode *lanes = apply(t, "_pyk.match_all", OPERANDS(call->args.items[0], bits)).leaves[0];
    return tuple_of_scalars(
        t, IR_LIST(lanes, ir_binary(&t->b, IR_NE, lanes, ir_zero(&t->b, lanes->type))));
}

// clang-format off
#define MEETS .effects = EFFECT_WAITS | EFFECT_ORDERS
#define SHUFFLE(name, kind, lane, text) \
    {"numba.cuda." name, "u32 any i32 -> ?", SYNC(kind), TYPER(shuffle), .parameters = "mask value " lane, .doc = (text)}
#define VOTE(name, mode, text) \
    {"numba.cuda." name, "u32 bool -> bool", DEVICE("llvm.nvvm.vote." mode ".sync", "warps." name), MEETS, .parameters = "mask predicate", .doc = (text)}
#define MATCHED(result) "u32 i32 -> " result "; u32 i64 -> " result "; u32 f32 -> " result "; u32 f64 -> " result "; u32 u64 -> " result

const Builtin warp_rows[] = {
    {"numba.cuda.syncwarp", "none -> none; integer -> none", SYNC(SYNC_WARP), TYPER(sync_warp), .parameters = "mask?",
     .doc = "`cuda.syncwarp(mask=0xFFFFFFFF)` waits for the lanes in the mask."},
    SHUFFLE("shfl_sync", SYNC_SHUFFLE, "src_lane", "`cuda.shfl_sync(mask, value, lane)`: that lane's value, which is a number, a vector or a tuple."),
    SHUFFLE("shfl_up_sync", SYNC_SHUFFLE_UP, "delta", "`cuda.shfl_up_sync(mask, value, delta)`: the value of a lower lane, or the lane's own if there is none."),
    SHUFFLE("shfl_down_sync", SYNC_SHUFFLE_DOWN, "delta", "`cuda.shfl_down_sync(mask, value, delta)`: the value of a higher lane, or the lane's own if there is none."),
    SHUFFLE("shfl_xor_sync", SYNC_SHUFFLE_XOR, "lane_mask", "`cuda.shfl_xor_sync(mask, value, bits)`: the value of lane `laneid ^ bits`."),
    VOTE("all_sync", "all", "`cuda.all_sync(mask, predicate)`: whether it holds in every lane."),
    VOTE("any_sync", "any", "`cuda.any_sync(mask, predicate)`: whether it holds in any lane."),
    VOTE("eq_sync", "uni", "`cuda.eq_sync(mask, predicate)`: whether it is the same in every lane."),
    {"numba.cuda.ballot_sync", "u32 bool -> i32", SYNC(SYNC_BALLOT), .parameters = "mask predicate",
     .doc = "`cuda.ballot_sync(mask, predicate)`: the lanes in which it holds, as a signed int32."},
    {"numba.cuda.match_any_sync", MATCHED("i32"), SYNC(SYNC_MATCH), TYPER(match_any), .parameters = "mask value",
     .doc = "`cuda.match_any_sync(mask, value)`: the lanes whose value has the same bits."},
    {"numba.cuda.match_all_sync", MATCHED("?"), TYPER(match_all), .parameters = "mask value",
     .doc = "`cuda.match_all_sync(mask, value)`: `(mask, True)` if all values have the same bits, else `(0, False)`."},
    {"_pyk.match_all", "u32 u32 -> i32", PTX("match.all.sync.b32 $0, $2, $1;", "warps.match_all"), MEETS},
    {"_pyk.match_all", "u32 u64 -> i32", PTX("match.all.sync.b64 $0, $2, $1;", "warps.match_all"), MEETS},
    {"numba.cuda.activemask", "-> u32", SYNC(SYNC_ACTIVE_MASK), .doc = "The lanes that are running this call together."},
    {"numba.cuda.lanemask_lt", "-> u32", PRELUDE("warps.lower_lanes"), .doc = "The lanes below this one, as a mask."},
    {0},
};
// clang-format on
