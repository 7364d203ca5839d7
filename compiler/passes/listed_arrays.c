/* A list whose length varies holds copies of its arrays, where Python's refers to them. The two
 * agree unless an array is written once it is in the list, and that is refused:
 *
 *     for step in range(n):
 *         u += dt * f(u)
 *         history.append(u)         in Python, every item ends up as the last `u` */
#include "compiler/analysis/alias.h"
#include "compiler/analysis/control.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"

typedef struct {
    Compiler *c;
    Arena *arena;
    Accesses accesses;
    IrNodes loops; /* around this place */
} Checker;

static bool may_share_origin(Arena *arena, IrNode *first, IrNode *second) {
    IrNodes firsts = address_origins(arena, first), seconds = address_origins(arena, second);
    VEC_EACH (a, firsts)
        VEC_EACH (b, seconds)
            if (*a == *b) return true;
    return false;
}

/* A write through an allocation's own address reaches only the array that it made last. */
static bool may_change_listed(const Checker *k, const IrNode *marker, Access write) {
    const IrNode *made = allocation_of(root_of(write.address));
    if (made && ir_precedes(marker, made)) return false;
    bool follows = ir_precedes(marker, write.node);
    VEC_EACH (loop, k->loops)
        follows |= is_within(write.node, *loop) && !(made && is_within(made, *loop));
    return follows && may_share_origin(k->arena, write.address, marker->args.items[0]);
}

static bool check_marker(const Checker *k, const IrNode *marker) {
    VEC_EACH (access, k->accesses) {
        if (!access->writes || !access->address || !may_change_listed(k, marker, *access)) continue;
        Diag *diag =
            diag_error(&k->c->diags, marker->span, "this array is changed once it is in the list");
        diag_note(diag, access->node->span, "in Python, this changes the list's item too");
        diag_help(diag, "put a `.copy()` of it in the list");
        return false;
    }
    return true;
}

static bool check_block(Checker *k, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        if (is_marker(node, &listed_marker) && !check_marker(k, node)) return false;
        if (ir_repeats(node)) VEC_PUSH(k->arena, k->loops, node);
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            if (!check_block(k, node->blocks[side])) return false;
        k->loops.count -= ir_repeats(node);
    }
    return true;
}

static bool drop_marker(IrRewriter *rw, const IrNode *node) {
    (void)rw;
    return is_marker(node, &listed_marker);
}

IrFunc *settle_listed_arrays(Compiler *c, Arena *arena, IrFunc *fn) {
    if (!has_marker(fn, &listed_marker)) return fn;
    Checker k = {c, arena, find_accesses(arena, fn->body->nodes), {0}};
    return check_block(&k, fn->body)
               ? simplify(arena, rewrite_function(arena, fn, drop_marker, NULL))
               : NULL;
}
