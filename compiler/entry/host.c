#include "compiler/entry/host.h"

size_t slot_offset(Host *host, const IrNode *value) {
    if (!host->slots[value->id]) host->slots[value->id] = ++host->slot_count;
    return (size_t)(host->slots[value->id] - 1) * SLOT_BYTES;
}

IrNode *ask_stub(Host *host, const Builtin *function, IrNodes args) {
    return ir_builtin(&host->plan.b, function, type_int64, args);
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
