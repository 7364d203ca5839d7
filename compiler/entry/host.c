#include "compiler/entry/host.h"

const IrNode awaited = {.id = 0}; /* no value has that id, so its slot is free */

size_t new_slot(Host *host) {
    return (size_t)host->slot_count++ * SLOT_BYTES;
}

size_t slot_offset(Host *host, const IrNode *value) {
    if (!host->slots[value->id]) host->slots[value->id] = ++host->slot_count;
    return (size_t)(host->slots[value->id] - 1) * SLOT_BYTES;
}

IrNode *ask_stub(Host *host, const Builtin *function, IrNodes args) {
    return ir_builtin(&host->plan.b, function, type_int64, args);
}

static IrNode *from_bits(IrBuilder *b, const Type *type, IrNode *bits) {
    if (type == type_address) return ir_bitcast(b, type, bits);
    IrNode *low = ir_cast(b, type_integer(type->size, false), bits);
    return is_float(type) ? ir_bitcast(b, type, low) : ir_cast(b, type, low);
}

static IrNode *fetch_by(Host *host, const Builtin *function, size_t offset, const Type *type) {
    IrNode *slot = ir_offset(&host->plan.b, host->slot_memory, offset);
    return from_bits(&host->plan.b, type, ask_stub(host, function, IR_LIST(slot)));
}

IrNode *fetch_slot(Host *host, size_t offset, const Type *type) {
    static const Builtin fetch = {"fetch", .lowering = {LOWER_HOST, "pyk_fetch", HOST_TAKES_CALL},
                                  .effects = EFFECT_OUTSIDE};
    return fetch_by(host, &fetch, offset, type);
}

IrNode *await_slot(Host *host, const Type *type) {
    static const Builtin fetch_unless_raised = {
        "fetch_unless_raised", .lowering = {LOWER_HOST, "pyk_fetch_unless_raised", HOST_TAKES_CALL},
        .effects = EFFECT_OUTSIDE};
    size_t offset = slot_offset(host, &awaited);
    return host->has_mark ? fetch_by(host, &fetch_unless_raised, offset, type)
                          : fetch_slot(host, offset, type);
}

IrNode *checked_product(Host *host, IrNode *x, IrNode *y) {
    static const Builtin product = {"checked_product",
                                    .lowering = {LOWER_HOST, "pyk_checked_product", 0}};
    return ir_is_integer(x, 1) ? y : ask_stub(host, &product, IR_LIST(x, y));
}

void release_scratch(Host *host) {
    static const Builtin hold = {
        "hold", .lowering = {LOWER_HOST, "pyk_hold", HOST_TAKES_CALL | HOST_TAKES_LIST},
        .effects = EFFECT_OUTSIDE};
    IrNodes addresses = {0};
    VEC_EACH (memory, host->held)
        VEC_PUSH(host->arena, addresses, ir_bitcast(&host->plan.b, type_int64, *memory));
    ask_stub(host, &hold, addresses);
}
