/* The kernels of `@guvectorize`, in which one thread runs the function on one item.
 * Neighbouring threads then read memory a whole item apart, which is slow. So the staged kernel has
 * all the threads of a block copy its items to shared memory, side by side, and the function works
 * there, in its own order.
 * After the loop's parameters both take the extent of each named dimension. The general kernel then
 * takes the strides, in elements, of each operand's core. The staged one takes how many items a
 * block has, and a Tile for each operand that has a core. */
#include "compiler/passes/ufuncs/loops.h"

enum { WIDE_COPIES_IN_FLIGHT = 8, NARROW_COPIES_IN_FLIGHT = 4, WARP = 32 };

/* An operand's items in shared memory. They are copied in *units*: elements, or if `is_wide` 16
 * bytes. An operand that is the same for all items has one, and a pitch of 0. */
typedef struct {
    IrNode *start, *pitch; /* in 16 bytes */
    IrNode *is_wide;
    Divisor units; /* in one item */
} Tile;

static IrNodes add_extents(Loop *l, const Type *type) {
    IrNodes extents = {0};
    for (size_t i = 0; i < l->ufunc->dimensions.count; i++)
        VEC_PUSH(l->b.arena, extents, ir_add_parameter(&l->b, NULL, type));
    return extents;
}

static IrNodes load_scalar(IrBuilder *b, const Stream *stream, IrNode *address) {
    IrOpenIf is_in_memory = ir_begin_if(b, is_nonzero(b, stream->address));
    else_with(b, is_in_memory, load_words(b, (Packet){stream->element, 1}, address));
    return end_if_with(b, is_in_memory, stream->value);
}

/* A `()` operand is a number, or an array of one element. */
static IrNodes scalar_argument(Loop *l, size_t index, IrNode *address, bool has_stride) {
    IrBuilder *b = &l->b;
    const UfuncOperand *operand = &l->ufunc->operands.items[index];
    IrNodes value = operand->is_written ? (IrNodes){0}
                                        : load_scalar(b, &l->operands.items[index], address),
            view = {0};
    if (!is_array(operand->type)) return value;
    if (!operand->is_written) { /* it may have come by value */
        IrStorage copy = {STORAGE_LOCAL, operand->element->size, operand->element->alignment, NULL,
                          b->span};
        address = ir_storage(b, arena_copy(b->arena, &copy, sizeof copy));
        store_words(b, (Packet){operand->element, 1}, address, value);
    }
    VEC_PUSH(b->arena, view, address);
    for (size_t i = 0; i < operand->type->ndim * (1 + has_stride); i++)
        VEC_PUSH(b->arena, view, ir_int64(b, 1));
    return view;
}

static void add_array_argument(Loop *l, IrNodes *args, const UfuncOperand *operand, IrNode *address,
                               IrNodes extents) {
    VEC_PUSH(l->b.arena, *args, address);
    VEC_EACH (axis, operand->core)
        VEC_PUSH(l->b.arena, *args, ir_cast(&l->b, type_int64, extents.items[*axis]));
}

IrFunc *generalised_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core) {
    Loop l = loop_begin(arena, ufunc, core, 0);
    IrBuilder *b = &l.b;
    IrNodes extents = add_extents(&l, type_int64), args = {0};
    IrNode *first = ir_position(b, POSITION_BLOCK, 0);
    first = times(b, first, ir_position(b, POSITION_BLOCK_SIZE, 0));
    IrNode *item = plus(b, first, ir_position(b, POSITION_THREAD, 0));
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, item, l.count));
    IrNodes addresses = item_addresses(&l, IR_LIST(item));
    for (size_t i = 0; i < ufunc->operands.count; i++) {
        const UfuncOperand *operand = &ufunc->operands.items[i];
        if (operand->core.count)
            add_array_argument(&l, &args, operand, addresses.items[i], extents);
        else
            append_nodes(arena, &args, scalar_argument(&l, i, addresses.items[i], true));
        VEC_EACH (axis, operand->core) VEC_PUSH(arena, args, ir_add_parameter(b, NULL, type_int64));
    }
    ir_call(b, core, args);
    ir_end_if(b, exists);
    return loop_end(&l);
}

typedef struct {
    Loop l;
    IrNode *memory, *first, *items; /* the block's */
    Tile tiles[UFUNC_MOST_OPERANDS];
} Staging;

static Tile add_tile(IrBuilder *b) {
    Tile tile = {.start = ir_add_parameter(b, NULL, type_int32)};
    tile.pitch = ir_add_parameter(b, NULL, type_int32);
    tile.is_wide = ir_add_parameter(b, NULL, type_boolean);
    tile.units = add_divisor(b);
    return tile;
}

static IrNode *staged_item(Staging *s, const Tile *tile, IrNode *item) {
    IrBuilder *b = &s->l.b;
    return ir_element(b, s->memory, WIDEST_ACCESS,
                      IR_LIST(plus(b, tile->start, times(b, item, tile->pitch)), int32_of(b, 1)));
}

typedef struct {
    IrNode *global, *shared;
} Places;

static Places places_of(Staging *s, size_t operand, IrNode *start, IrNode *unit,
                        size_t unit_bytes) {
    IrBuilder *b = &s->l.b;
    const Tile *tile = &s->tiles[operand];
    IrNode *item = divided(b, unit, tile->units);
    IrNodes within =
        IR_LIST(ir_binary(b, IR_SUB, unit, times(b, item, tile->units.extent)), int32_of(b, 1));
    IrNode *global = ir_element(
        b, advanced(b, start, item, s->l.operands.items[operand].strides[0]), unit_bytes, within);
    return (Places){global, ir_element(b, staged_item(s, tile, item), unit_bytes, within)};
}

/* In place of a unit past the end, a thread copies the last again: a test would put off its load.
 */
static void copy_units(Staging *s, size_t operand, Packet packet, size_t in_flight, bool inwards) {
    IrBuilder *b = &s->l.b;
    const Tile *tile = &s->tiles[operand];
    const Stream *stream = &s->l.operands.items[operand];
    IrNode *start = advanced(b, stream->address, s->first, stream->strides[0]);
    IrNode *items = ir_select(b, is_nonzero(b, tile->pitch), s->items, int32_of(b, 1));
    IrNode *total = times(b, items, tile->units.extent), *last = plus(b, total, int32_of(b, -1));
    IrNode *threads = ir_position(b, POSITION_BLOCK_SIZE, 0),
           *step = times(b, threads, int32_of(b, (int64_t)in_flight));
    OpenFor copies = begin_for(b, ir_position(b, POSITION_THREAD, 0), total, step, (IrNodes){0});
    IrNode *units[WIDE_COPIES_IN_FLIGHT], *targets[WIDE_COPIES_IN_FLIGHT];
    IrNodes words[WIDE_COPIES_IN_FLIGHT];
    for (size_t i = 0; i < in_flight; i++) {
        units[i] = i ? plus(b, units[i - 1], threads) : copies.counter;
        Places places = places_of(s, operand, start, ir_binary(b, IR_MIN, units[i], last),
                                  packet.width * packet.element->size);
        words[i] = load_words(b, packet, inwards ? places.global : places.shared);
        targets[i] = inwards ? places.shared : places.global;
    }
    for (size_t i = 0; i < in_flight; i++) store_words(b, packet, targets[i], words[i]);
    end_for(b, copies, (IrNodes){0});
}

static void copy_tiles(Staging *s, bool inwards) {
    IrBuilder *b = &s->l.b;
    for (size_t i = 0; i < s->l.operands.count; i++) {
        const UfuncOperand *operand = &s->l.ufunc->operands.items[i];
        if (!operand->core.count || (!inwards && !operand->is_written)) continue;
        IrOpenIf is_wide = ir_begin_if(b, s->tiles[i].is_wide);
        copy_units(s, i, (Packet){type_uint32, 4}, inwards ? WIDE_COPIES_IN_FLIGHT : 1, inwards);
        ir_else(b, is_wide);
        copy_units(s, i, (Packet){operand->element, 1}, inwards ? NARROW_COPIES_IN_FLIGHT : 1,
                   inwards);
        ir_end_if(b, is_wide);
    }
}

/* When few threads have an item, successive blocks use different warps, and so different
 * schedulers. */
static IrNode *item_of_thread(IrBuilder *b) {
    IrNode *turn = ir_binary(b, IR_MUL, ir_position(b, POSITION_BLOCK, 0), int32_of(b, WARP));
    IrNode *thread = ir_binary(b, IR_ADD, turn, ir_position(b, POSITION_THREAD, 0));
    return ir_binary(b, IR_AND, thread,
                     plus(b, ir_position(b, POSITION_BLOCK_SIZE, 0), int32_of(b, -1)));
}

static void run_staged_item(Staging *s, IrNodes extents) {
    IrBuilder *b = &s->l.b;
    IrNode *item = item_of_thread(b);
    IrNodes args = {0};
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, item, s->items));
    for (size_t i = 0; i < s->l.operands.count; i++) {
        const UfuncOperand *operand = &s->l.ufunc->operands.items[i];
        const Stream *stream = &s->l.operands.items[i];
        IrNode *address =
            operand->core.count
                ? staged_item(s, &s->tiles[i], item)
                : advanced(b, stream->address, plus(b, s->first, item), stream->strides[0]);
        if (operand->core.count)
            add_array_argument(&s->l, &args, operand, address, extents);
        else
            append_nodes(b->arena, &args, scalar_argument(&s->l, i, address, false));
    }
    ir_call(b, s->l.core, args);
    ir_end_if(b, exists);
}

/* Outputs are copied in too, since the function may read them or leave parts alone. */
IrFunc *staged_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core) {
    Staging s = {.l = loop_begin(arena, ufunc, core, 0)};
    IrBuilder *b = &s.l.b;
    IrNodes extents = add_extents(&s.l, type_int64);
    IrNode *most = ir_add_parameter(b, NULL, type_int32);
    bool writes_tiles = false;
    for (size_t i = 0; i < ufunc->operands.count; i++) {
        if (!ufunc->operands.items[i].core.count) continue;
        s.tiles[i] = add_tile(b);
        writes_tiles |= ufunc->operands.items[i].is_written;
    }
    s.memory = shared_memory(b, 0);
    s.first = times(b, ir_position(b, POSITION_BLOCK, 0), most);
    s.items = ir_binary(b, IR_MIN, most, ir_binary(b, IR_SUB, s.l.count, s.first));
    copy_tiles(&s, true);
    emit_barrier(b);
    run_staged_item(&s, extents);
    if (writes_tiles) emit_barrier(b);
    copy_tiles(&s, false);
    return loop_end(&s.l);
}
