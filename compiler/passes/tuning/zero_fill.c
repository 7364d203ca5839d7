/* Numba zeroes every local array, and kernels may rely on it; most fill theirs first anyway. This
 * follows the code after the zeroing with a list of boxes of elements that have surely been
 * written. If every load lies in one, nothing sees the zeros. */
#include "compiler/analysis/index.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/tuning/tuning.h"

enum { MOST_AXES = 4, MOST_BOXES = 32 };

typedef struct {
    Wide stride; /* in bytes */
    Affine first, last;
} Side;

typedef struct {
    size_t item_size, axes;
    Side sides[MOST_AXES];
} Box;

typedef struct {
    const Indexing *x;
    const IrStorage *storage;
    VEC(Box) written;
    size_t uses; /* of addresses in the storage that have been accounted for */
    bool sees_zeros;
} Tracker;

/* False unless the address is one `element` of the storage, with constant strides. */
static bool box_of(const Tracker *t, const IrNode *address, size_t item_size, Box *box) {
    *box = (Box){.item_size = item_size};
    if (address->op == IR_STORAGE) return true;
    if (address->args.items[0]->op != IR_STORAGE || address->args.count > 1 + 2 * MOST_AXES)
        return false;
    for (size_t i = 1; i < address->args.count; i += 2) {
        if (!ir_is_constant(address->args.items[i + 1])) return false;
        Affine index = affine_of(t->x, address->args.items[i]);
        box->sides[box->axes++] =
            (Side){address->args.items[i + 1]->as.integer * (Wide)address->as.scale, index, index};
    }
    for (size_t i = 1; i < box->axes; i++)
        if (box->sides[i].stride >= box->sides[i - 1].stride) return false;
    return true;
}

/* An axis that a box does not mention has index 0. */
static Side side_with(const Box *box, Wide stride) {
    for (size_t i = 0; i < box->axes; i++)
        if (box->sides[i].stride == stride) return box->sides[i];
    return (Side){.stride = stride};
}

static bool contains(const Tracker *t, const Box *outer, const Box *inner) {
    bool is_inside = outer->item_size == inner->item_size;
    for (size_t i = 0; is_inside && i < outer->axes + inner->axes; i++) {
        Wide stride =
            i < outer->axes ? outer->sides[i].stride : inner->sides[i - outer->axes].stride;
        Side large = side_with(outer, stride), small = side_with(inner, stride);
        is_inside = is_at_most(t->x, &large.first, 0, &small.first) &&
                    is_at_most(t->x, &small.last, 0, &large.last);
    }
    return is_inside;
}

static bool is_everything(const Tracker *t, const Box *box) {
    Wide bytes = (Wide)box->item_size;
    for (size_t i = box->axes; i--;) {
        Side side = box->sides[i];
        if (side.stride != bytes || side.first.count || side.first.constant || side.last.count)
            return false;
        bytes *= side.last.constant + 1;
    }
    return bytes == (Wide)t->storage->size;
}

static bool is_written(const Tracker *t, const IrNode *load) {
    Box read;
    bool is_known = box_of(t, load->args.items[0], load->type->size, &read);
    VEC_EACH (box, t->written)
        if (is_everything(t, box) || (is_known && contains(t, box, &read))) return true;
    return false;
}

static bool is_from_before(const Affine *form, const IrNode *loop) {
    for (size_t i = 0; i < form->count; i++)
        if (ir_precedes(loop, form->terms[i].atom)) return false;
    return true;
}

/* Puts `bound + offset` in the place of the loop's counter. */
static bool replace_counter(const Tracker *t, const IrNode *loop, Affine *form, size_t bound,
                            Wide offset) {
    Affine end = affine_of(t->x, loop->args.items[bound]);
    form->constant += offset;
    return affine_add(form, &(Affine){0, 1, {{ir_counter(loop), 1}}}, -1) &&
           affine_add(form, &end, 1);
}

/* What a box that each iteration writes becomes once the loop is over; false if nothing is sure. */
static bool sweep_box(const Tracker *t, const IrNode *loop, Box *box) {
    size_t swept = 0;
    for (Side *side = box->sides; side < box->sides + box->axes; side++) {
        if (affine_factor(&side->first, ir_counter(loop)) == 1 &&
            affine_equal(&side->first, &side->last)) {
            if (!replace_counter(t, loop, &side->first, 0, 0) ||
                !replace_counter(t, loop, &side->last, 1, -1))
                return false;
            swept++;
        }
        if (!is_from_before(&side->first, loop) || !is_from_before(&side->last, loop)) return false;
    }
    return swept == 1;
}

static void track_block(Tracker *t, IrNodes nodes);

static void track_structure(Tracker *t, IrNode *node) {
    size_t before = t->written.count, kept = before;
    for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
        t->written.count = before;
        track_block(t, node->blocks[side]->nodes);
    }
    bool runs_whole = node->op == IR_FOR && ir_is_integer(node->args.items[2], 1) &&
                      node->jumps.count == 1 &&
                      node->jumps.items[0] == VEC_LAST(node->blocks[0]->nodes);
    for (size_t i = before; runs_whole && i < t->written.count; i++)
        if (sweep_box(t, node, &t->written.items[i]))
            t->written.items[kept++] = t->written.items[i];
    t->written.count = kept;
}

static void track_block(Tracker *t, IrNodes nodes) {
    VEC_EACH (each, nodes) {
        IrNode *node = *each;
        if (node->blocks[0]) track_structure(t, node);
        if ((node->op != IR_LOAD && node->op != IR_STORE) ||
            direct_storage(node->args.items[0]) != t->storage)
            continue;
        t->uses++;
        Box box;
        if (node->op == IR_LOAD)
            t->sees_zeros |= !is_written(t, node);
        else if (t->written.count < MOST_BOXES &&
                 box_of(t, node->args.items[0], node->args.items[1]->type->size, &box))
            VEC_PUSH(t->x->arena, t->written, box);
    }
}

typedef struct {
    const Tuner *t;
    Indexing x;
    Map uses; /* storage to how many operands, other than of `element`, point into it */
    Map dead; /* of clears */
} Finder;

static void count_uses(void *context, IrNode *node) {
    Finder *f = context;
    if (node->op == IR_ELEMENT) return;
    VEC_EACH (arg, node->args) {
        const IrStorage *storage = direct_storage(*arg);
        if (!storage) continue;
        if (!map_get(&f->uses, storage))
            map_put(f->t->arena, &f->uses, storage, ARENA_NEW(f->t->arena, size_t));
        ++*(size_t *)map_get(&f->uses, storage);
    }
}

static void find_dead_fills(Finder *f, const IrFunc *kernel, const IrBlock *block) {
    for (size_t i = 0; i < block->nodes.count; i++) {
        const IrNode *node = block->nodes.items[i];
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            find_dead_fills(f, kernel, node->blocks[side]);
        const IrNode *address = node->op == IR_CLEAR ? node->args.items[0] : NULL;
        if (!address || address->op != IR_STORAGE || address->as.storage->kind != STORAGE_LOCAL)
            continue;
        if (!f->x.fn) f->x = analyse_indices(f->t->arena, kernel);
        Tracker tracker = {.x = &f->x, .storage = address->as.storage, .uses = 1};
        track_block(&tracker, ir_slice(block->nodes, i + 1));
        bool is_dead =
            !tracker.sees_zeros && tracker.uses == *(size_t *)map_get(&f->uses, tracker.storage);
        if (is_dead) map_put(f->t->arena, &f->dead, node, node);
        explain(f->t, TUNE_ZERO_FILL, node->span,
                is_dead
                    ? "this array is not zeroed, since only written elements are read"
                    : "this array is zeroed, since an element may be read before it is written");
    }
}

static bool skip_dead_fill(IrRewriter *rw, const IrNode *node) {
    return map_get(rw->context, node) != NULL;
}

IrFunc *drop_zero_fill(const Tuner *t, IrFunc *kernel) {
    if (is_forbidden(t, TUNE_ZERO_FILL)) return kernel;
    Finder f = {.t = t};
    ir_walk(kernel->body, count_uses, &f);
    find_dead_fills(&f, kernel, kernel->body);
    return f.dead.entries.count ? rewrite_function(t->arena, kernel, skip_dead_fill, &f.dead)
                                : kernel;
}
