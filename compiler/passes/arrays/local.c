/* Arrays that live in one thread. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { LARGEST_LOCAL_BYTES = 512 };

Wide constant_bytes_of(const IrNode *allocation, Wide limit) {
    Wide bytes = (Wide)allocation->as.element->size;
    VEC_EACH (extent, allocation->args) {
        if (!ir_is_constant(*extent)) return -1;
        bytes *= (*extent)->as.integer;
        if (bytes > limit) return -1;
    }
    return bytes;
}

static void allocate_locally(IrRewriter *rw, const IrNode *allocation) {
    IrBuilder *b = &rw->b;
    int64_t stride = 1;
    for (size_t axis = allocation->args.count; axis--;) {
        rewrite_set(rw, allocation->results.items[1 + axis], ir_int64(b, stride));
        stride *= (int64_t)allocation->args.items[axis]->as.integer;
    }
    const Type *element = allocation->as.element;
    IrStorage storage = {STORAGE_LOCAL, (size_t)stride * element->size, element->alignment, NULL,
                         allocation->span};
    rewrite_set(rw, allocation->results.items[0],
                ir_storage(b, arena_copy(b->arena, &storage, sizeof storage)));
}

typedef struct {
    const IrNode *loop; /* the innermost around the place being copied */
    Map joined;         /* allocations whose addresses go through a jump or a select */
} Localiser;

static void note_joined(void *context, IrNode *node) {
    IrRewriter *rw = context;
    if (node->op != IR_JUMP && node->op != IR_SELECT && node->op != IR_RETURN) return;
    VEC_EACH (arg, node->args) {
        const IrNode *allocation = allocation_of(root_of(*arg));
        if (allocation)
            map_put(rw->b.arena, &((Localiser *)rw->context)->joined, allocation, allocation);
    }
}

/* A small array in a loop whose iterations each run in one thread stays in that thread. */
static bool localise(IrRewriter *rw, const IrNode *node) {
    Localiser *l = rw->context;
    const IrNode *outer = l->loop;
    if (ir_repeats(node)) {
        l->loop = holds_heavy_work(node->blocks[0]->nodes) ? NULL : node;
        rewrite_copy(rw, node);
        l->loop = outer;
        return true;
    }
    bool is_local = node->op == IR_ALLOCATE && outer &&
                    constant_bytes_of(node, LARGEST_LOCAL_BYTES) >= 0 && !map_get(&l->joined, node);
    if (is_local) allocate_locally(rw, node);
    return is_local;
}

IrFunc *localise_small_arrays(Arena *arena, const IrFunc *fn) {
    IrRewriter rw = rewrite_start(arena, fn, localise, &(Localiser){0});
    ir_walk(fn->body, note_joined, &rw);
    rewrite_parameters(&rw, fn);
    rewrite_block(&rw, fn->body);
    return simplify(arena, rw.b.fn);
}

bool outlives_its_iteration(const IrFunc *fn, const Regions *regions, const IrNode *allocation) {
    const IrBlock *block = fn->body;
    for (const IrNode *holder; (holder = *holder_of(block->nodes, allocation)) != allocation;) {
        block = holder->blocks[holder->blocks[1] &&
                               !ir_precedes(allocation, holder->blocks[1]->nodes.items[0])];
        VEC_EACH (carried, block->parameters)
            if ((*carried)->type == type_address &&
                region_of(regions, *carried) == region_of(regions, allocation->results.items[0]))
                return true;
    }
    return false;
}

typedef struct {
    const IrFunc *fn;
    Regions regions;
    const IrNode *unsized, *carried;
} Leftovers;

static void note_allocation(void *context, IrNode *node) {
    Leftovers *found = context;
    if (node->op != IR_ALLOCATE) return;
    if (!found->unsized && constant_bytes_of(node, INT32_MAX) < 0) found->unsized = node;
    if (!found->carried && outlives_its_iteration(found->fn, &found->regions, node))
        found->carried = node;
}

static Leftovers find_leftovers(Arena *arena, const IrFunc *fn) {
    Leftovers found = {fn, find_regions(arena, fn), NULL, NULL};
    ir_walk(fn->body, note_allocation, &found);
    return found;
}

static bool make_local(IrRewriter *rw, const IrNode *node) {
    if (node->op == IR_ALLOCATE) allocate_locally(rw, node);
    return node->op == IR_ALLOCATE;
}

static void report_leftovers(Compiler *c, const Fusion *fusion, const IrFunc *kernel,
                             Leftovers found) {
    Span span = (found.unsized ? found.unsized : found.carried)->span;
    if (!span_is_users(span)) span = kernel->span;
    if (found.unsized && map_get(&fusion->overwritten, found.unsized))
        diag_help(diag_error(&c->diags, span,
                             "what this reads may be overwritten before it is used, and a kernel "
                             "cannot allocate a copy whose size is known only at run time"),
                  "store into another array, or write a loop whose order reads each element first");
    else if (found.unsized)
        diag_help(
            diag_error(&c->diags, span,
                       "a kernel cannot allocate this array, whose size is known only at run time"),
            "use `cuda.local.array(SIZE, dtype)` with a constant size that is large enough, or "
            "pass a scratch array");
    else
        diag_help(
            diag_error(
                &c->diags, span,
                "a kernel cannot keep this new array from one iteration of a loop to the next"),
            "make the array before the loop, and assign to it with `name[:] = ...`");
}

IrFunc *lower_kernel_arrays(Compiler *c, Aliases *aliases, IrFunc *kernel) {
    if (!ir_block_has(kernel->body, IR_ALLOCATE)) return kernel;
    Fusion fusion = {.is_kernel = true};
    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning};
    IrFunc *fn = hide_variables(c->arena, kernel, HIDE_NEW_ARRAYS);
    fn = fuse_producers(&tuner, &(Aliases){.arena = c->arena}, fn, &fusion);
    if (find_leftovers(c->arena, fn).unsized)
        fn = fuse_producers(&tuner, aliases, hide_variables(c->arena, fn, HIDE_ALL), &fusion);
    Leftovers found = find_leftovers(c->arena, fn);
    if (!found.unsized && !found.carried)
        return simplify(c->arena, rewrite_function(c->arena, fn, make_local, NULL));
    report_leftovers(c, &fusion, kernel, found);
    return NULL;
}
