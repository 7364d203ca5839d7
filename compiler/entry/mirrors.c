#include "compiler/entry/mirrors.h"

#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"
#include "compiler/schedule/words.h"

static IrNode *bytes_between(IrBuilder *b, IrNode *from, IrNode *to) {
    return ir_binary(b, IR_SUB, ir_bitcast(b, type_int64, to), ir_bitcast(b, type_int64, from));
}

static IrNode *bytes_after(IrBuilder *b, IrNode *address, IrNode *bytes) {
    return ir_element(b, address, 1, IR_LIST(bytes, ir_int64(b, 1)));
}

static IrNode *is_positive(IrBuilder *b, IrNode *x) {
    return ir_binary(b, IR_LT, ir_int64(b, 0), x);
}

static IrNode *small_argument(Outline *o, IrNode *in_plan) {
    return ir_cast(&o->rw.b, type_int64,
                   outline_argument(o, ir_cast(&o->host->plan.b, type_int32, in_plan)));
}

/* `memory` and `bytes` are in the plan. */
static void add_mirror(Mirrors *m, Mirror mirror, IrNode *memory, IrNode *bytes, IrNode *limit) {
    static const IrStorage shared = {STORAGE_DYNAMIC_SHARED, .alignment = PACKET_BYTES};
    IrBuilder *plan = &m->o->host->plan.b, *b = &m->o->rw.b;
    IrNode *fits = ir_binary(plan, IR_LE, bytes, ir_binary(plan, IR_SUB, limit, m->used));
    bytes = ir_select(plan, fits, bytes, ir_int64(plan, 0));
    mirror.global = outline_argument(m->o, memory);
    mirror.shared = bytes_after(b, ir_storage(b, &shared), small_argument(m->o, m->used));
    mirror.bytes = small_argument(m->o, bytes);
    VEC_PUSH(b->arena, m->all, mirror);
    IrNode *unit = ir_int64(plan, PACKET_BYTES);
    m->used = ir_binary(plan, IR_ADD, m->used,
                        ir_binary(plan, IR_MUL, ir_divide_up(plan, bytes, unit), unit));
}

/* In the plan; NULL unless the stub has all the extents. */
static IrNode *bytes_of_allocation(Host *host, const IrNode *allocation) {
    IrNode *bytes = ir_int64(&host->plan.b, (int64_t)allocation->as.element->size);
    VEC_EACH (extent, allocation->args) {
        if (!ir_is_constant(*extent) && !host->is_host[(*extent)->id]) return NULL;
        bytes = checked_product(host, bytes, rewritten(&host->plan, *extent));
    }
    return bytes;
}

/* Every address that can reach it must be known to, so that it can be moved. */
static bool can_be_mirrored(Aliases *aliases, IrNode *root, IrNodes addresses, Accesses accesses) {
    VEC_EACH (address, addresses)
        if (root_of(*address) != root && may_overlap(aliases, *address, root)) return false;
    bool is_written = false;
    VEC_EACH (access, accesses) {
        if (!may_overlap(aliases, access->address, root)) continue;
        if (!access->address || (access->node->proved & PROVED_READ_ONLY)) return false;
        is_written |= access->writes;
    }
    return is_written;
}

static const Mirror *mirror_of(const Mirrors *m, const IrNode *allocation) {
    VEC_EACH (mirror, m->all)
        if (mirror->allocation == allocation) return mirror;
    return NULL;
}

static void mirror_arrays(Mirrors *m, IrNode *loop, IrNodes addresses, IrNode *limit) {
    Host *host = m->o->host;
    Accesses accesses = find_accesses(host->arena, IR_LIST(loop));
    VEC_EACH (address, addresses) {
        IrNode *root = root_of(*address);
        const IrNode *allocation = allocation_of(root);
        if (!allocation || mirror_of(m, allocation) ||
            !can_be_mirrored(host->aliases, root, addresses, accesses))
            continue;
        IrNode *bytes = bytes_of_allocation(host, allocation);
        if (bytes)
            add_mirror(m, (Mirror){.allocation = allocation}, rewritten(&host->plan, root), bytes,
                       limit);
    }
}

static IrNode *mirrored(IrBuilder *b, const Mirror *mirror, IrNode *address) {
    IrNode *moved = bytes_after(b, mirror->shared, bytes_between(b, mirror->global, address));
    return ir_select(b, is_positive(b, mirror->bytes), moved, address);
}

/* A result is the caller's memory, and so only as aligned as its elements. */
static void copy_mirror(IrBuilder *b, const Mirror *mirror, IrNode *to, IrNode *from) {
    size_t size = mirror->is_room ? type_int64->size : mirror->allocation->as.element->alignment;
    if (size > type_int64->size) size = type_int64->size;
    IrNode *count = ir_binary(b, IR_FLOORDIV, mirror->bytes, ir_int64(b, (int64_t)size));
    IrOpenParallel map = ir_begin_map(b, IR_LIST(count));
    IrNodes place = IR_LIST(map.indices.items[0], ir_int64(b, 1));
    IrNode *word = ir_load(b, type_integer(size, false), ir_element(b, from, size, place), size);
    ir_store(b, ir_element(b, to, size, place), word, size);
    ir_end_map(b, map);
}

/* The branch saves a grid its barriers. */
static void copy_mirrors(const Mirrors *m, bool is_back) {
    IrBuilder *b = &m->o->rw.b;
    IrOpenIf has_any = ir_begin_if(b, is_positive(b, small_argument(m->o, m->used)));
    VEC_EACH (mirror, m->all) {
        if (mirror->is_room && !(is_back && m->lets_rooms_out)) continue;
        copy_mirror(b, mirror, is_back ? mirror->global : mirror->shared,
                    is_back ? mirror->shared : mirror->global);
    }
    ir_end_if(b, has_any);
}

Mirrors begin_mirrors(Outline *o, IrNode *loop, Map rooms, IrNode *limit) {
    Arena *arena = o->host->arena;
    Mirrors m = {o, .used = ir_int64(&o->host->plan.b, 0)};
    IrNodes operands = free_values_of(arena, IR_LIST(loop), loop), addresses = {0};
    VEC_EACH (operand, operands)
        if ((*operand)->type == type_address) VEC_PUSH(arena, addresses, *operand);
    mirror_arrays(&m, loop, addresses, limit);
    MAP_EACH (entry, rooms) {
        const Rooms *own = (*entry)->value;
        add_mirror(&m, (Mirror){(*entry)->key, .is_room = true}, own->memory, own->all_bytes,
                   limit);
    }
    VEC_EACH (address, addresses) {
        const Mirror *mirror = mirror_of(&m, allocation_of(root_of(*address)));
        if (mirror)
            rewrite_set(&o->rw, *address, mirrored(&o->rw.b, mirror, rewritten(&o->rw, *address)));
    }
    copy_mirrors(&m, false);
    return m;
}

IrNode *mirrored_rooms(const Mirrors *m, const IrNode *allocation) {
    const Mirror *mirror = mirror_of(m, allocation);
    return mirrored(&m->o->rw.b, mirror, mirror->global);
}

IrNode *unmirrored(const Mirrors *m, IrNode *value) {
    IrBuilder *b = &m->o->rw.b;
    if (value->type != type_address) return value;
    IrNode *address = value;
    VEC_EACH (mirror, m->all) {
        IrNode *offset = bytes_between(b, mirror->shared, value);
        IrNode *is_inside = ir_binary(b, IR_LT, ir_cast(b, type_uint64, offset),
                                      ir_cast(b, type_uint64, mirror->bytes));
        address = ir_select(b, is_inside, bytes_after(b, mirror->global, offset), address);
    }
    return address;
}

void end_mirrors(const Mirrors *m) {
    copy_mirrors(m, true);
}
