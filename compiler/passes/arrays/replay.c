/* The replay of sorted records (records.h). Each bucket, or for rows each of its columns, is a
 * point that runs its records in order. A bucket mostly has one cell, whose value would go to
 * memory and back for each of them. So where a cell is an element, the point *holds* it in a
 * variable until a record names another. */
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/records.h"

static const int64_t NO_CELL = INT64_MIN;

/* A leaf of the element. */
typedef struct {
    const IrNode *access; /* the first to it */
    Wide offset;
    IrNode *variable;
} HeldLeaf;

typedef struct {
    const Records *records;
    IrNode *origin; /* of the cells, in this column */
    IrNode *held;   /* a variable: which cell; NULL if none is ever held */
    VEC(HeldLeaf) leaves;

    /* Of the record at hand. */
    IrNode *cell;
    IrNodes fields;
    const Site *site;
} Replay;

/* The nth input of one type goes in the nth field of that type. */
const Field *field_of(const Records *records, const Site *site, size_t input) {
    const Type *type = site->inputs.items[input]->type;
    size_t earlier = 0;
    for (size_t i = 0; i < input; i++) earlier += site->inputs.items[i]->type == type;
    VEC_EACH (field, records->fields)
        if (field->type == type && !earlier--) return field;
    return NULL;
}

static IrNode *new_variable(IrBuilder *b, const Type *type) {
    IrStorage storage = {STORAGE_LOCAL, type->size, type->size, NULL, b->span};
    return ir_storage(b, arena_copy(b->arena, &storage, sizeof storage));
}

static Wide offset_of(Arena *arena, const IrNode *access) {
    return locate(arena, access->args.items[0]).offset;
}

static const HeldLeaf *leaf_at(const Replay *r, Wide offset) {
    VEC_EACH (leaf, r->leaves)
        if (leaf->offset == offset) return leaf;
    return NULL;
}

static IrNode *address_in_cell(IrBuilder *b, const Replay *r, IrNode *cell, Wide offset) {
    return ir_offset(b, ir_element(b, r->origin, 1, IR_LIST(cell, ir_int64(b, 1))), (size_t)offset);
}

static IrNode *find_origin(IrRewriter *rw, const Group *group) {
    IrNode *origin = rewritten(rw, root_of(group->sites.items[0].accesses.items[0].address));
    VEC_EACH (term, group->columns)
        origin = ir_element(&rw->b, origin, term->scale,
                            rewritten_list(rw, IR_LIST(term->index, term->stride)));
    return origin;
}

/* Where sites only store, nothing waits for memory. */
static void begin_holding(IrBuilder *b, Replay *r) {
    bool loads = false;
    VEC_EACH (site, r->records->group->sites) {
        VEC_EACH (access, site->accesses) {
            Wide offset = offset_of(b->arena, access->node);
            loads |= !access->writes;
            if (leaf_at(r, offset)) continue;
            IrNode *variable = new_variable(b, accessed_type(access->node));
            VEC_PUSH(b->arena, r->leaves, (HeldLeaf){access->node, offset, variable});
        }
    }
    if (!loads) return;
    r->held = new_variable(b, type_int64);
    ir_store(b, r->held, ir_int64(b, NO_CELL), sizeof(int64_t));
}

static void move_leaves(IrBuilder *b, const Replay *r, IrNode *cell, bool to_memory) {
    VEC_EACH (leaf, r->leaves) {
        const Type *type = accessed_type(leaf->access);
        IrNode *memory = address_in_cell(b, r, cell, leaf->offset);
        size_t alignment = leaf->access->as.alignment;
        if (to_memory)
            ir_store(b, memory, ir_load(b, type, leaf->variable, type->size), alignment);
        else
            ir_store(b, leaf->variable, ir_load(b, type, memory, alignment), type->size);
    }
}

static void put_back(IrBuilder *b, const Replay *r) {
    IrNode *cell = ir_load(b, type_int64, r->held, sizeof(int64_t));
    IrOpenIf has_one = ir_begin_if(b, ir_binary(b, IR_NE, cell, ir_int64(b, NO_CELL)));
    move_leaves(b, r, cell, true);
    ir_end_if(b, has_one);
}

static void hold_own_cell(IrBuilder *b, const Replay *r) {
    IrNode *held = ir_load(b, type_int64, r->held, sizeof(int64_t));
    IrOpenIf is_held = ir_begin_if(b, ir_binary(b, IR_EQ, held, r->cell));
    is_held.node->proved = HINT_LIKELY;
    ir_else(b, is_held);
    put_back(b, r);
    move_leaves(b, r, r->cell, false);
    ir_store(b, r->held, r->cell, sizeof(int64_t));
    ir_end_if(b, is_held);
}

/* A check in a row may come before its first access, and the cell is safe to touch only then. */
static bool redirect_access(IrRewriter *rw, const IrNode *node) {
    const Replay *r = rw->context;
    IrBuilder *b = &rw->b;
    VEC_EACH (access, r->site->accesses) {
        if (access->node != node) continue;
        if (r->held && access == r->site->accesses.items) hold_own_cell(b, r);
        Wide offset = offset_of(b->arena, node);
        IrNode *address =
            r->held ? leaf_at(r, offset)->variable : address_in_cell(b, r, r->cell, offset);
        if (access->writes)
            ir_store(b, address, rewritten(rw, node->args.items[1]), node->as.alignment);
        else
            rewrite_set(rw, node, ir_load(b, node->type, address, node->as.alignment));
        return true;
    }
    return false;
}

static void run_site(IrRewriter *rw, Replay *r, const Site *site) {
    const Records *records = r->records;
    for (size_t input = 0; input < site->inputs.count; input++)
        rewrite_set(rw, site->inputs.items[input],
                    r->fields.items[field_of(records, site, input) - records->fields.items]);
    r->site = site;
    IrRewriter inside = {rw->b, rw->copies, r->cell ? redirect_access : NULL, r};
    rewrite_nodes(&inside, site->addresses);
    rewrite_nodes(&inside, site->nodes);
}

static void run_record(IrRewriter *rw, Replay *r, IrNode *number) {
    IrBuilder *b = &rw->b;
    const Records *records = r->records;
    const Site *sites = records->group->sites.items;
    if (records->cells) r->cell = load_from_list(b, type_int64, records->cells, number);
    VEC_EACH (field, records->fields)
        VEC_PUSH(b->arena, r->fields, load_from_list(b, field->type, field->list, number));
    if (!records->sites) {
        run_site(rw, r, sites);
        return;
    }
    IrNode *which = load_from_list(b, type_uint8, records->sites, number);
    VEC_EACH (site, records->group->sites) {
        IrOpenIf is_this =
            ir_begin_if(b, ir_binary(b, IR_EQ, which, ir_integer(b, type_uint8, site - sites)));
        run_site(rw, r, site);
        ir_end_if(b, is_this);
    }
}

static IrOpenParallel begin_points(IrRewriter *rw, const Records *records) {
    IrBuilder *b = &rw->b;
    const IrNode *row = records->group->row;
    IrNodes extents = ir_concatenate(b->arena, IR_LIST(records->buckets), (IrNodes){0});
    IrNodes widths = !row                ? (IrNodes){0}
                     : row->op == IR_FOR ? IR_LIST(row->args.items[1])
                                         : ir_extents(row);
    VEC_EACH (width, widths)
        VEC_PUSH(b->arena, extents, ir_cast(b, type_int64, rewritten(rw, *width)));
    IrOpenParallel map = ir_begin_map(b, extents);
    for (size_t axis = 0; axis < widths.count; axis++) {
        const IrNode *index = row->blocks[0]->parameters.items[axis];
        rewrite_set(rw, index, ir_cast(b, index->type, map.indices.items[1 + axis]));
    }
    return map;
}

void replay_records(IrRewriter *rw, const Records *records) {
    IrBuilder *b = &rw->b;
    IrNode *starts = find_key_starts(b, records->pairs, records->buckets), *one = ir_int64(b, 1);
    IrOpenParallel map = begin_points(rw, records);
    IrNode *bucket = map.indices.items[0];
    IrNode *first = load_from_list(b, type_uint32, starts, bucket);
    IrNode *end = load_from_list(b, type_uint32, starts, ir_binary(b, IR_ADD, bucket, one));
    Replay r = {.records = records};
    if (records->cells) {
        r.origin = find_origin(rw, records->group);
        begin_holding(b, &r);
    }
    IrOpenFor place = ir_begin_for(
        b, IR_LIST(ir_cast(b, type_int64, first), ir_cast(b, type_int64, end), one), (IrNodes){0});
    place.node->proved = HINT_CHAIN;
    run_record(rw, &r, load_from_list(b, type_uint32, records->pairs.items, place.counter));
    ir_end_for(b, place, (IrNodes){0});
    if (r.held) put_back(b, &r);
    ir_end_map(b, map);
}
