/* `cuda.atomic`. Each gives the old value, and converts its operand to the element type. */
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/overload.h"

/* Floats are exchanged as their bits. */
static Operand emit_atomic(Typer *t, AtomicKind kind, IrNode *address, Operands values) {
    const Type *element = values.items[0].type;
    const Type *type =
        is_float(element) && kind != ATOMIC_ADD ? type_integer(element->size, false) : element;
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

/* What the hardware lacks is a compare-and-swap loop in the prelude. */
static bool needs_loop(const Builtin *row, const Type *element) {
    AtomicKind kind = (AtomicKind)row->lowering.code;
    if (!row->prelude) return false;
    return kind == ATOMIC_INCREMENT || kind == ATOMIC_DECREMENT ? element->size == 8
                                                                : is_float(element);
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
    if (!needs_loop(call->row, element)) return emit_atomic(t, kind, address, values);
    Operand pointer = operand_of(t, type_wrapping(t->c, TYPE_POINTER, element), IR_LIST(address));
    return call_prelude(t, call->row->prelude, OPERANDS(pointer, values.items[0]));
}

static Operand subtract(Typer *t, const Call *call) {
    const Type *element = call->args.items[0].type->element;
    Operand value = convert(t, call->args.items[2], element);
    if (is_error(value.type)) return value;
    if (is_real(element) && !needs_loop(call->row, element))
        call->args.items[2] = scalar(t, ir_unary(&t->b, IR_NEG, value.leaves[0]));
    return atomic(t, call);
}

static Operand swap_first_element(Typer *t, const Call *call) {
    return apply(
        t, "numba.cuda.atomic.cas",
        OPERANDS(call->args.items[0], literal_int(t, 0), call->args.items[1], call->args.items[2]));
}

// clang-format off
#define UPDATE(name, typer, loop, text) \
    {"numba.cuda.atomic." name, "array any any -> ?; pointer any any -> ?", typer, .prelude = (loop), .parameters = "ary idx val", .doc = (text)}
#define NUMBERS " The elements are 32- or 64-bit integers or floats."
#define INTEGERS " The elements are 32- or 64-bit integers."

const Builtin atomic_rows[] = {
    UPDATE("add", TYPER_WITH(atomic, ATOMIC_ADD), NULL, "`cuda.atomic.add(a, index, x)` adds x and gives the old value." NUMBERS),
    UPDATE("sub", TYPER_WITH(subtract, ATOMIC_ADD), "atomics.subtract", "Subtracts." NUMBERS),
    UPDATE("min", TYPER_WITH(atomic, ATOMIC_MIN), "atomics.minimum", "Keeps the smaller; a NaN on either side changes nothing." NUMBERS),
    UPDATE("max", TYPER_WITH(atomic, ATOMIC_MAX), "atomics.maximum", "Keeps the larger; a NaN on either side changes nothing." NUMBERS),
    UPDATE("nanmin", TYPER_WITH(atomic, ATOMIC_MIN), "atomics.nan_minimum", "Keeps the smaller, and replaces a NaN in memory." NUMBERS),
    UPDATE("nanmax", TYPER_WITH(atomic, ATOMIC_MAX), "atomics.nan_maximum", "Keeps the larger, and replaces a NaN in memory." NUMBERS),
    UPDATE("and_", TYPER_WITH(atomic, ATOMIC_AND), NULL, "Bitwise and." INTEGERS),
    UPDATE("or_", TYPER_WITH(atomic, ATOMIC_OR), NULL, "Bitwise or." INTEGERS),
    UPDATE("xor", TYPER_WITH(atomic, ATOMIC_XOR), NULL, "Bitwise exclusive or." INTEGERS),
    UPDATE("exch", TYPER_WITH(atomic, ATOMIC_EXCHANGE), NULL, "Stores x." NUMBERS),
    UPDATE("inc", TYPER_WITH(atomic, ATOMIC_INCREMENT), "atomics.increment", "Counts up, from x round to 0. The elements are uint32 or uint64."),
    UPDATE("dec", TYPER_WITH(atomic, ATOMIC_DECREMENT), "atomics.decrement", "Counts down, from 0 round to x. The elements are uint32 or uint64."),
    {"numba.cuda.atomic.cas", "array any any any -> ?; pointer any any any -> ?", TYPER_WITH(atomic, ATOMIC_COMPARE_SWAP), .parameters = "ary idx old val",
     .doc = "`cuda.atomic.cas(a, index, old, new)` stores `new` if the element is `old`." NUMBERS},
    {"numba.cuda.atomic.compare_and_swap", "array any any -> ?", TYPER(swap_first_element), .parameters = "ary old val", .doc = "`cas` on element 0."},
    {0},
};
// clang-format on
