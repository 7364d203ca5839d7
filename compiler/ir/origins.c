#include "compiler/ir/origins.h"

IrNode *root_of(const IrNode *address) {
    while (address->op == IR_ELEMENT) address = address->args.items[0];
    return (IrNode *)address;
}

const IrStorage *direct_storage(const IrNode *address) {
    const IrNode *root = root_of(address);
    return root->op == IR_STORAGE ? root->as.storage : NULL;
}

IrNodes incoming_values(Arena *arena, const IrNode *value) {
    IrNodes values = {0};
    const IrNode *owner =
        value->op == IR_PARAMETER || value->op == IR_RESULT ? value->as.place.owner : NULL;
    if (!owner || owner->op == IR_PARALLEL) return values;
    if (!owner->blocks[0]) {
        VEC_EACH (arg, owner->args)
            if ((*arg)->type == value->type) VEC_PUSH(arena, values, *arg);
        return values;
    }
    size_t index = value->as.place.index,
           skipped = value->op == IR_PARAMETER ? ir_control_parameters(owner) : 0;
    if (index < skipped) return values; /* the counter of a `for` */
    index -= skipped;
    if (ir_is_loop(owner))
        VEC_PUSH(arena, values, owner->args.items[ir_control_operands(owner) + index]);
    VEC_EACH (jump, owner->jumps) VEC_PUSH(arena, values, (*jump)->args.items[index]);
    return values;
}

IrNodes equal_addresses(Arena *arena, const IrNode *address) {
    if (address->op == IR_UNSURE) return (IrNodes){address->args.items, 1, 0};
    return address->op == IR_SELECT ? ir_slice(address->args, 1) : incoming_values(arena, address);
}

IrNodes address_origins_before(Arena *arena, IrNode *address, const IrNode *boundary) {
    IrNodes origins = {0}, pending = {0};
    Map seen = {0};
    VEC_PUSH(arena, pending, address);
    while (pending.count) {
        IrNode *value = VEC_POP(pending);
        if (ir_is_constant(value) || map_get(&seen, value)) continue;
        map_put(arena, &seen, value, value);
        IrNodes sources = value->op == IR_ELEMENT ? (IrNodes){value->args.items, 1, 0}
                                                  : equal_addresses(arena, value);
        if (boundary && ir_precedes(value, boundary)) sources.count = 0;
        VEC_EACH (source, sources) VEC_PUSH(arena, pending, *source);
        if (!sources.count) VEC_PUSH(arena, origins, value);
    }
    return origins;
}

IrNodes address_origins(Arena *arena, IrNode *address) {
    return address_origins_before(arena, address, NULL);
}

bool may_be_in_table(Arena *arena, IrNode *address) {
    IrNodes origins = address_origins(arena, address);
    VEC_EACH (origin, origins)
        if ((*origin)->op == IR_STORAGE && (*origin)->as.storage->kind == STORAGE_CONSTANT)
            return true;
    return false;
}

const IrNode *allocation_of(const IrNode *root) {
    const IrNode *owner =
        root->op == IR_RESULT && root->as.place.index == 0 ? root->as.place.owner : NULL;
    return owner && owner->op == IR_ALLOCATE ? owner : NULL;
}

bool is_local_access(const IrNode *node) {
    const IrStorage *storage =
        ir_effects(node) && node->args.count ? direct_storage(node->args.items[0]) : NULL;
    return storage && storage->kind == STORAGE_LOCAL;
}
