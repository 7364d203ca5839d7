#include "compiler/schedule/bundles.h"

enum { LARGEST_STRUCT = 8, MOST_BUNDLES = 6 };

static bool is_known_before_point(const Work *work, LinearAddress address) {
    VEC_EACH (term, address.terms) {
        if (term->stride && !ir_precedes(term->stride, work->segments.map)) return false;
        for (size_t i = 0; i < term->bytes.count; i++)
            if (!is_known_at_origin(work, term->bytes.terms[i].atom)) return false;
    }
    return true;
}

Structs find_bundles(const Work *work) {
    Structs all = find_structs(work), bundles = {0};
    VEC_EACH (s, all)
        if (s->type->size < 4 && bytes_of_struct(s) <= LARGEST_STRUCT && may_be_adjacent(s) &&
            (s->maybe_stored ? s->stored : s->loaded) == all_fields(s) &&
            is_known_before_point(work, s->address) && bundles.count < MOST_BUNDLES)
            VEC_PUSH(work->x.arena, bundles, *s);
    return bundles;
}

const Struct *bundle_with(Structs bundles, const IrNode *access) {
    VEC_EACH (s, bundles)
        if (map_get(&s->fields, access)) return s;
    return NULL;
}

static size_t bytes_of_bundle(const Struct *s) {
    return BUNDLED_POINTS * (size_t)bytes_of_struct(s);
}

size_t bundle_alignment(const Struct *s) {
    size_t bytes = bytes_of_bundle(s), lowest_bit = bytes & -bytes;
    return lowest_bit < PACKET_BYTES ? lowest_bit : PACKET_BYTES;
}

static IrNode *field_at(IrBuilder *b, const Struct *s, IrNode *first, IrNode *point, IrNode *step,
                        IrNode *field) {
    return ir_element(b, first, 1,
                      IR_LIST(point, step, field, ir_int64(b, (int64_t)s->type->size)));
}

static bool use_local_array(IrRewriter *rw, const IrNode *node) {
    const Structs *bundles = rw->context;
    const Struct *s = bundle_with(*bundles, node);
    if (!s) return false;
    IrBuilder *b = &rw->b;
    IrNodes parameters = b->fn->body->parameters;
    IrNode *array =
        parameters.items[parameters.count - bundles->count + (size_t)(s - bundles->items)];
    IrNode *address =
        field_at(b, s, array, ir_cast(b, type_int64, ir_position(b, POSITION_ELEMENT, 0)),
                 ir_int64(b, bytes_of_struct(s)), number_of_field(rw, s, node));
    if (node->op == IR_LOAD)
        rewrite_set(rw, node, ir_load(b, s->type, address, s->type->size));
    else
        ir_store(b, address, rewritten(rw, node->args.items[1]), s->type->size);
    return true;
}

IrFunc *outline_bundled_point(const Work *work, Structs bundles, IrNodes *free_values) {
    return outline_iteration(work, use_local_array, &bundles, free_values, bundles.count);
}

static void copy_index(IrRewriter *rw, const IrNode *value, const IrNode *map) {
    if (ir_precedes(value, map) || !ir_is_operation(value)) return;
    VEC_EACH (arg, value->args) copy_index(rw, *arg, map);
    rewrite_copy(rw, value);
}

static IrNode *first_struct(Emitter *e, const Struct *s) {
    VEC_EACH (term, s->address.terms)
        for (size_t i = 0; i < term->bytes.count; i++)
            copy_index(&e->rw, term->bytes.terms[i].atom, e->work->segments.map);
    return rewrite_address(&e->rw, s->address);
}

static void move_words(IrBuilder *b, const Struct *s, IrNode *to, IrNode *from, unsigned proved) {
    size_t each = bundle_alignment(s);
    Packet packet = {type_uint32, (unsigned)(each / type_uint32->size)};
    for (size_t at = 0; at < bytes_of_bundle(s); at += each)
        store_words(b, ir_offset(b, to, at), load_words(b, packet, ir_offset(b, from, at), proved));
}

static void move_singly(IrBuilder *b, const Struct *s, IrNode *global, IrNode *step, IrNode *local,
                        bool inwards) {
    for (int64_t i = 0; i < BUNDLED_POINTS * s->count; i++) {
        IrNode *point = ir_int64(b, i / s->count), *field = ir_int64(b, i % s->count);
        IrNode *far = field_at(b, s, global, point, step, field);
        IrNode *near = ir_offset(b, local, (size_t)i * s->type->size);
        size_t alignment = s->anchor->as.alignment;
        ir_store(b, inwards ? near : far, ir_load(b, s->type, inwards ? far : near, alignment),
                 alignment);
    }
}

static void move_bundle(Emitter *e, const Struct *s, IrNode *local, bool inwards) {
    IrBuilder *b = &e->rw.b;
    IrNode *global = first_struct(e, s), *step = step_in_kernel(&e->rw, s->step);
    IrNode *is_dense = ir_binary(b, IR_EQ, step, ir_int64(b, bytes_of_struct(s)));
    IrOpenIf is_whole =
        ir_begin_if(b, ir_binary(b, IR_AND, is_dense, is_aligned(b, global, bundle_alignment(s))));
    move_words(b, s, inwards ? local : global, inwards ? global : local,
               s->anchor->proved & PROVED_READ_ONLY);
    ir_else(b, is_whole);
    move_singly(b, s, global, step, local, inwards);
    ir_end_if(b, is_whole);
}

static bool is_ever_loaded(const Struct *s) {
    MAP_EACH (entry, s->fields)
        if (((const IrNode *)(*entry)->key)->op == IR_LOAD) return true;
    return false;
}

IrNodes load_bundles(Emitter *e, Structs bundles) {
    IrNodes arrays = {0};
    VEC_EACH (s, bundles) {
        VEC_PUSH(e->rw.b.arena, arrays,
                 emit_local_memory(e, bytes_of_bundle(s), bundle_alignment(s)));
        if (is_ever_loaded(s)) move_bundle(e, s, VEC_LAST(arrays), true);
    }
    return arrays;
}

void store_bundles(Emitter *e, Structs bundles, IrNodes arrays) {
    for (size_t i = 0; i < bundles.count; i++)
        if (bundles.items[i].maybe_stored)
            move_bundle(e, &bundles.items[i], arrays.items[i], false);
}
