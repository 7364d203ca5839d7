#include "compiler/entry/rooms.h"

#include "compiler/ir/origins.h"

enum { ROOM_ALIGNMENT = 256, MOST_BYTES = 256 << 20 };

typedef struct {
    Host *host;
    Estimator *estimator;
    Map rooms;
    IrNode *total;
} Survey;

static bool may_point_into(Arena *arena, IrNode *address, const IrNode *allocation) {
    IrNodes origins = address_origins(arena, address);
    VEC_EACH (origin, origins)
        if (allocation_of(*origin) == allocation) return true;
    return false;
}

static IrNode *capped(IrBuilder *b, IrNode *bytes) {
    return ir_binary(b, IR_MIN, bytes, ir_int64(b, MOST_BYTES));
}

/* An empty room would have no address of its own. */
static IrNode *largest_bytes(Survey *s, const IrNode *allocation) {
    IrBuilder *b = &s->host->plan.b;
    IrNode *bytes = ir_int64(b, (int64_t)allocation->as.element->size);
    VEC_EACH (extent, allocation->args)
        bytes = checked_product(
            s->host, bytes,
            ir_binary(b, IR_MAX, upper_bound(s->estimator, *extent), ir_int64(b, 1)));
    IrNode *unit = ir_int64(b, ROOM_ALIGNMENT);
    return ir_binary(b, IR_MUL, ir_divide_up(b, capped(b, bytes), unit), unit);
}

static void survey_allocation(Survey *s, const IrNode *allocation, IrNodes carried) {
    Arena *arena = s->host->arena;
    IrBuilder *b = &s->host->plan.b;
    Rooms rooms = {.bytes = largest_bytes(s, allocation)};
    VEC_EACH (value, carried)
        if ((*value)->type == type_address && may_point_into(arena, *value, allocation))
            VEC_PUSH(arena, rooms.carriers, *value);
    IrNode *count = ir_int64(b, (int64_t)rooms.carriers.count + 1);
    rooms.all_bytes = ir_binary(b, IR_MUL, rooms.bytes, count);
    s->total = ir_binary(b, IR_ADD, s->total, rooms.all_bytes);
    map_put(arena, &s->rooms, allocation, arena_copy(arena, &rooms, sizeof rooms));
}

static void survey(Survey *s, const IrNode *node, IrNodes carried) {
    if (node->op == IR_ALLOCATE) survey_allocation(s, node, carried);
    if (ir_is_loop(node))
        carried = ir_concatenate(s->host->arena, carried, ir_jump_destinations(node));
    for (size_t side = 0; side < 2 && node->blocks[side]; side++)
        VEC_EACH (inner, node->blocks[side]->nodes) survey(s, *inner, carried);
}

Map plan_rooms(Host *host, Estimator *estimator, const IrNode *loop, IrNode **fit) {
    IrBuilder *b = &host->plan.b;
    Survey s = {host, estimator, .total = ir_int64(b, 0)};
    survey(&s, loop, (IrNodes){0});
    *fit = ir_binary(b, IR_LT, s.total, ir_int64(b, MOST_BYTES));
    return s.rooms;
}

void take_memory_for_rooms(Host *host, Map rooms) {
    MAP_EACH (entry, rooms) {
        Rooms *own = (*entry)->value;
        own->memory = emit_scratch(&host->plan.b, own->all_bytes);
    }
}

static IrNode *is_taken(IrBuilder *b, IrNodes carriers, IrNode *room, IrNode *bytes) {
    IrNode *taken = ir_bool(b, false);
    VEC_EACH (carrier, carriers) {
        IrNode *offset = ir_binary(b, IR_SUB, ir_bitcast(b, type_uint64, *carrier),
                                   ir_bitcast(b, type_uint64, room));
        taken =
            ir_binary(b, IR_OR, taken, ir_binary(b, IR_LT, offset, ir_cast(b, type_uint64, bytes)));
    }
    return taken;
}

void take_room(IrRewriter *rw, const IrNode *allocation, IrNodes carriers, IrNode *bytes,
               IrNode *memory) {
    IrBuilder *b = &rw->b;
    IrNode *chosen = ir_int64(b, (int64_t)carriers.count), *stride = ir_int64(b, 1);
    for (size_t i = carriers.count; i--;) {
        IrNode *number = ir_int64(b, (int64_t)i);
        IrNode *room = ir_element(b, memory, 1, IR_LIST(number, bytes));
        chosen =
            ir_select(b, is_taken(b, rewritten_list(rw, carriers), room, bytes), chosen, number);
    }
    rewrite_set(rw, allocation->results.items[0], ir_element(b, memory, 1, IR_LIST(chosen, bytes)));
    for (size_t axis = allocation->args.count; axis--;) {
        rewrite_set(rw, allocation->results.items[1 + axis], stride);
        stride = ir_binary(b, IR_MUL, stride, rewritten(rw, allocation->args.items[axis]));
    }
}
