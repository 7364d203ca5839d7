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
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/passes.h"

typedef struct {
    Compiler *c;
    Arena *arena;
    Accesses accesses;
    IrNodes fields; /* that outlive the call, if a list of arrays does too */
    Map columns;    /* the origins of lists' own arrays, in which no item ever changes */
    IrNodes loops;  /* around this place */
} Checker;

static void note_column(void *context, IrNode *node) {
    Checker *k = context;
    if (!is_marker(node, &column_marker)) return;
    IrNodes origins = address_origins(k->arena, node->args.items[0]);
    VEC_EACH (origin, origins) map_put(k->arena, &k->columns, *origin, *origin);
}

static bool may_share_origin(const Checker *k, IrNode *first, IrNode *second) {
    IrNodes firsts = address_origins(k->arena, first), seconds = address_origins(k->arena, second);
    VEC_EACH (a, firsts)
        VEC_EACH (b, seconds)
            if (*a == *b && !map_get(&k->columns, *a)) return true;
    return false;
}

/* A write through an allocation's own address reaches only the array that it made last. */
static bool may_change_listed(const Checker *k, const IrNode *marker, const IrNode *write,
                              IrNode *address) {
    const IrNode *root = root_of(address),
                 *made =
                     allocation_of(is_marker(root, &transfer_marker) ? root->args.items[0] : root);
    if (made && ir_precedes(marker, made)) return false;
    bool follows = ir_precedes(marker, write);
    VEC_EACH (loop, k->loops)
        follows |= is_within(write, *loop) && !(made && is_within(made, *loop));
    return follows && may_share_origin(k, address, marker->args.items[0]);
}

static bool changes_listed(const Checker *k, const IrNode *marker, Access access) {
    if (access.address)
        return access.writes && may_change_listed(k, marker, access.node, access.address);
    IrNodes args = launch_of(access.node) ? access.node->args : (IrNodes){0};
    for (size_t i = 0; i < args.count; i++)
        if (args.items[i]->type == type_address && may_write_operand(access.node, i) &&
            may_change_listed(k, marker, access.node, args.items[i]))
            return true;
    return false;
}

static bool refuse(const Checker *k, const IrNode *marker, Span change, const char *why) {
    Diag *diag =
        diag_error(&k->c->diags, marker->span, "this array is changed once it is in the list");
    diag_note(diag, change, "%s", why);
    diag_help(diag, "put a `.copy()` of it in the list");
    return false;
}

static bool check_marker(const Checker *k, const IrNode *marker) {
    VEC_EACH (access, k->accesses)
        if (changes_listed(k, marker, *access))
            return refuse(k, marker, access->node->span,
                          "in Python, this changes the list's item too");
    VEC_EACH (field, k->fields)
        if ((*field)->type == type_address && may_share_origin(k, *field, marker->args.items[0]))
            return refuse(k, marker, (Span){0},
                          "a field holds it too, so a later method could change the list's item");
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

IrFunc *settle_listed_arrays(Compiler *c, Arena *arena, IrFunc *fn, size_t kept) {
    if (!has_marker(fn, &listed_marker) && !has_marker(fn, &column_marker)) return fn;
    const IrNode *exit = VEC_LAST(fn->body->nodes);
    Checker k = {c, arena, find_accesses(arena, fn->body->nodes), .loops = {0}};
    if (exit->op == IR_RETURN) k.fields = ir_slice(exit->args, exit->args.count - kept);
    ir_walk(fn->body, note_column, &k);
    if (!check_block(&k, fn->body)) return NULL;
    fn = without_marker(arena, fn, &column_marker);
    return simplify(arena, without_marker(arena, fn, &listed_marker));
}
