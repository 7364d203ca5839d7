#include "compiler/schedule/fields.h"

#include "compiler/analysis/alias.h"
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"

enum { MOST_FIELDS = 32, MOST_ACCESSES = 256 };

/* An address as the part that a point keeps, and bytes beyond that. */
typedef struct {
    LinearAddress rest;
    Affine bytes;
    Range range; /* of those */
} Field;

static Variance inner_axes(const Work *work) {
    const IrNode *last = VEC_LAST(ir_indices(work->segments.map));
    return ~(2 * work->x.variances.axis[last->id] - 1);
}

static bool varies_within_point(const Work *work, const IrNode *value) {
    return value && (work->x.variances.of[value->id] & inner_axes(work));
}

static bool move_to_field(const Work *work, Field *field, AffineTerm term) {
    Affine alone = {0, 1, {term}};
    Range range = range_of(&work->x.ranges, term.atom);
    if (!find_axis_bounds(term.atom, &(AxisBounds){0}) ||
        !range_within(range, (Range){-MOST_FIELDS, 2 * MOST_FIELDS}))
        return false;
    field->range = range_arithmetic(
        IR_ADD, field->range, range_arithmetic(IR_MUL, range, (Range){term.factor, term.factor}));
    return affine_add(&field->bytes, &alone, 1) &&
           affine_add(&field->rest.terms.items[0].bytes, &alone, -1);
}

static bool find_field(const Work *work, IrNode *address, Field *field) {
    *field = (Field){.rest = linearise(&work->x, address)};
    if (!field->rest.root || !ir_precedes(field->rest.root, work->segments.map)) return false;
    Wide *constant = &field->rest.terms.items[0].bytes.constant;
    field->bytes.constant = field->range.low = field->range.high = *constant;
    *constant = 0;
    VEC_EACH (term, field->rest.terms) {
        Affine whole = term->bytes;
        if (varies_within_point(work, term->stride)) return false;
        for (const AffineTerm *part = whole.terms; part < whole.terms + whole.count; part++)
            if (varies_within_point(work, part->atom) &&
                (term->stride || !move_to_field(work, field, *part)))
                return false;
    }
    return true;
}

static bool is_on_field_boundary(const Field *field, const Field *first, Wide size) {
    bool is = (field->bytes.constant - first->bytes.constant) % size == 0;
    for (size_t i = 0; i < field->bytes.count; i++) is &= field->bytes.terms[i].factor % size == 0;
    return is;
}

static Wide start_of(const Struct *s) {
    return s->address.terms.items[0].bytes.constant;
}

static bool collect_fields(const Work *work, Accesses all, Struct *s) {
    Arena *arena = work->x.arena;
    Field first, field;
    if (!find_field(work, s->anchor->args.items[0], &first)) return false;
    Range range = first.range;
    Wide size = (Wide)s->type->size;
    VEC_EACH (access, all) {
        const IrNode *node = access->node;
        bool is_field =
            (node->op == IR_LOAD || node->op == IR_STORE) && accessed_type(node) == s->type &&
            find_field(work, access->address, &field) && linear_equal(field.rest, first.rest) &&
            is_on_field_boundary(&field, &first, size);
        if (!is_field && are_marked_to_meet(s->anchor, node)) return false;
        if (!is_field) continue;
        range = range_hull(range, field.range);
        map_put(arena, &s->fields, node, arena_copy(arena, &field, sizeof field));
    }
    Wide count = (range.high - range.low) / size + 1;
    s->address = linearise(&work->x, s->anchor->args.items[0]);
    s->address.terms.items[0].bytes = first.rest.terms.items[0].bytes;
    s->address.terms.items[0].bytes.constant = range.low;
    s->anchor_offset = (int64_t)(first.bytes.constant - range.low);
    s->count = (unsigned)count;
    return count > 1 && count <= MOST_FIELDS;
}

static uint32_t fields_between(const Struct *s, Range bytes) {
    Wide size = (Wide)s->type->size, first = (bytes.low - start_of(s)) / size;
    return UINT32_MAX >> (31 - (bytes.high - bytes.low) / size) << first;
}

/* Those that an access has touched, once the loops around it have run to their ends. */
static uint32_t fields_swept(const Struct *s, const Field *field) {
    if (!field->bytes.count) return fields_between(s, field->range);
    AffineTerm term = field->bytes.terms[0];
    Wide size = (Wide)s->type->size, count = (field->range.high - field->range.low) / size + 1;
    bool sweeps = field->bytes.count == 1 && (term.factor == size || term.factor == -size) &&
                  constant_iterations(term.atom->as.place.owner) == count;
    return sweeps ? fields_between(s, field->range) : 0;
}

/* Under a branch, a field that a counter selects may be passed over in some iterations. */
static uint32_t certain_fields(const Struct *s, const IrBlock *block, IrOp op,
                               bool is_conditional) {
    uint32_t fields = 0;
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        const Field *field = node->op == op ? map_get(&s->fields, node) : NULL;
        if (escapes((IrNodes){each, 1, 0}, NULL)) break;
        if (field && !(is_conditional && field->bytes.count)) fields |= fields_swept(s, field);
        if (node->op == IR_IF)
            fields |= certain_fields(s, node->blocks[0], op, true) &
                      certain_fields(s, node->blocks[1], op, true);
        if (node->op == IR_FOR && constant_iterations(node) > 0 && node->jumps.count == 1)
            fields |= certain_fields(s, node->blocks[0], op, is_conditional);
    }
    return fields;
}

static void find_coverage(const Work *work, Struct *s) {
    MAP_EACH (entry, s->fields)
        if (((const IrNode *)(*entry)->key)->op == IR_STORE)
            s->maybe_stored |= fields_between(s, ((const Field *)(*entry)->value)->range);
    s->stored = certain_fields(s, work->segments.map->blocks[0], IR_STORE, false);
    s->loaded = certain_fields(s, work->segments.map->blocks[0], IR_LOAD, false);
}

static bool is_taken(Structs structs, const IrNode *access) {
    VEC_EACH (s, structs)
        if (map_get(&s->fields, access)) return true;
    return false;
}

Structs find_structs(const Work *work) {
    const IrNode *index = VEC_LAST(work->axes);
    Accesses all = find_accesses(work->x.arena, work->segments.prologue);
    Structs found = {0};
    VEC_EACH (access, all.count <= MOST_ACCESSES ? all : (Accesses){0}) {
        const IrNode *node = access->node;
        bool may_anchor = node->op == IR_STORE
                              ? node->alias_class
                              : node->op == IR_LOAD && (node->proved & PROVED_READ_ONLY);
        if (!may_anchor || accessed_type(node) == type_address || is_taken(found, node)) continue;
        Struct s = {node, accessed_type(node),
                    .step = step_along(&work->x, access->address, index,
                                       work->x.variances.axis[index->id])};
        if (!collect_fields(work, all, &s)) continue;
        find_coverage(work, &s);
        VEC_PUSH(work->x.arena, found, s);
    }
    return found;
}

bool may_be_adjacent(const Struct *s) {
    return s->step.is_known && s->step.bytes > 0 &&
           (s->step.stride ? is_known_in_plan(s->step.stride)
                           : s->step.bytes == bytes_of_struct(s));
}

IrNode *number_of_field(IrRewriter *rw, const Struct *s, const IrNode *access) {
    const Field *field = map_get(&s->fields, access);
    IrBuilder *b = &rw->b;
    Wide size = (Wide)s->type->size;
    IrNode *number = ir_int64(b, (int64_t)((field->bytes.constant - start_of(s)) / size));
    for (size_t i = 0; i < field->bytes.count; i++) {
        AffineTerm term = field->bytes.terms[i];
        IrNode *counter = ir_cast(b, type_int64, rewritten(rw, term.atom));
        number =
            ir_binary(b, IR_ADD, number,
                      ir_binary(b, IR_MUL, counter, ir_int64(b, (int64_t)(term.factor / size))));
    }
    return number;
}
