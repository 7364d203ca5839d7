/* `cuda.atomic`. Each gives the old value, and converts its operand to the element type. */
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/overload.h"

/* Floats are exchanged as their bits. */
static Operand emit_atomic(Typer *t, AtomicKind kind, IrNode *address, Operands values) {
    const Type *element = values.items[0].type;
    bool exchanges = kind == ATOMIC_EXCHANGE || kind == ATOMIC_COMPARE_SWAP;
    const Type *type =
        is_float(element) && exchanges ? type_integer(element->size, false) : element;
    IrNodes args = {0};
    VEC_PUSH(t->arena, args, address);
    VEC_EACH (value, values) VEC_PUSH(t->arena, args, ir_bitcast(&t->b, type, value->leaves[0]));
    IrNode *old = ir_emit(&t->b, IR_ATOMIC, type, args);
    old->as.atomic = kind;
    return scalar(t, ir_bitcast(&t->b, element, old));
}

static bool applies_to(AtomicKind kind, const Type *element) {
    if (kind == ATOMIC_INCREMENT || kind == ATOMIC_DECREMENT)
        return is_unsigned(element) && element->size >= 4;
    if (kind >= ATOMIC_AND && kind <= ATOMIC_XOR) return is_integer(element) && element->size >= 4;
    return is_real(element) && element->size >= 4;
}

/* Integers have no NaN, and subtract by adding. */
static Operand update_integer(Typer *t, AtomicKind kind, IrNode *address, Operands values) {
    if (kind == ATOMIC_NAN_MIN || kind == ATOMIC_NAN_MAX)
        return emit_atomic(t, kind == ATOMIC_NAN_MIN ? ATOMIC_MIN : ATOMIC_MAX, address, values);
    if (kind != ATOMIC_SUBTRACT) return emit_atomic(t, kind, address, values);
    IrNode *negated = ir_unary(&t->b, IR_NEG, values.items[0].leaves[0]);
    return emit_atomic(t, ATOMIC_ADD, address, OPERANDS(scalar(t, negated)));
}

static Operand atomic(Typer *t, const Call *call) {
    AtomicKind kind = (AtomicKind)call->row->lowering.code;
    const Type *element = call->args.items[0].type->element;
    if (!applies_to(kind, element))
        return fail(t, call->row->doc, "`%s` does not exist for `%s` elements",
                    display_name(call->name), name_of(t, element));
    IrNode *address = element_address(t, call->args.items[0], call->args.items[1], true);
    Operands values = {0};
    for (size_t i = 2; i < call->args.count; i++)
        VEC_PUSH(t->arena, values, convert(t, call->args.items[i], element));
    if (!address || has_error(values)) return error_operand();
    return (is_float(element) ? emit_atomic : update_integer)(t, kind, address, values);
}

static Operand swap_first_element(Typer *t, const Call *call) {
    return apply(
        t, "numba.cuda.atomic.cas",
        OPERANDS(call->args.items[0], literal_int(t, 0), call->args.items[1], call->args.items[2]));
}

// clang-format off
#define UPDATE(name, kind, text) \
    {"numba.cuda.atomic." name, "array any any -> ?; pointer any any -> ?", TYPER_WITH(atomic, kind), .parameters = "ary idx val", .doc = (text)}
#define NUMBERS " The elements are 32- or 64-bit integers or floats."
#define INTEGERS " The elements are 32- or 64-bit integers."

const Builtin atomic_rows[] = {
    UPDATE("add", ATOMIC_ADD, "`cuda.atomic.add(a, index, x)` adds x and gives the old value." NUMBERS),
    UPDATE("sub", ATOMIC_SUBTRACT, "Subtracts." NUMBERS),
    UPDATE("min", ATOMIC_MIN, "Keeps the smaller; a NaN on either side changes nothing." NUMBERS),
    UPDATE("max", ATOMIC_MAX, "Keeps the larger; a NaN on either side changes nothing." NUMBERS),
    UPDATE("nanmin", ATOMIC_NAN_MIN, "Keeps the smaller, and replaces a NaN in memory." NUMBERS),
    UPDATE("nanmax", ATOMIC_NAN_MAX, "Keeps the larger, and replaces a NaN in memory." NUMBERS),
    UPDATE("and_", ATOMIC_AND, "Bitwise and." INTEGERS),
    UPDATE("or_", ATOMIC_OR, "Bitwise or." INTEGERS),
    UPDATE("xor", ATOMIC_XOR, "Bitwise exclusive or." INTEGERS),
    UPDATE("exch", ATOMIC_EXCHANGE, "Stores x." NUMBERS),
    UPDATE("inc", ATOMIC_INCREMENT, "Counts up, from x round to 0. The elements are uint32 or uint64."),
    UPDATE("dec", ATOMIC_DECREMENT, "Counts down, from 0 round to x. The elements are uint32 or uint64."),
    {"numba.cuda.atomic.cas", "array any any any -> ?; pointer any any any -> ?", TYPER_WITH(atomic, ATOMIC_COMPARE_SWAP), .parameters = "ary idx old val",
     .doc = "`cuda.atomic.cas(a, index, old, new)` stores `new` if the element is `old`." NUMBERS},
    {"numba.cuda.atomic.compare_and_swap", "array any any -> ?", TYPER(swap_first_element), .parameters = "ary old val", .doc = "`cas` on element 0."},
    {0},
};
// clang-format on
