/* All arrays live on the GPU, so `to_device` and `copy_to_host` are copies there. One is dropped,
 * and its source used in its place, where nothing could tell: neither array is written while the
 * copy is in use, or the source is the function's own and is never used again. */
#include "compiler/analysis/alias.h"
#include "compiler/analysis/control.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"

typedef struct {
    const IrNode *node, *address;
    bool writes;
} Use;

typedef struct {
    Arena *arena;
    size_t kept;
    Regions regions; /* a dropped copy joins the region of its source */
    VEC(Use) uses;
    IrNodes addresses, loops, transfers;
    Map dropped; /* by the copy's address */
} Settler;

static bool is_transfer(const IrNode *node) {
    return is_marker(node, &transfer_marker);
}

static bool writes_operand(const Settler *s, const IrNode *node, size_t index) {
    if (node->op == IR_BITCAST) return true; /* `is` can tell a copy, as a write can */
    if (node->op == IR_RETURN) return index + s->kept >= node->args.count; /* in a later call */
    return node->op == IR_COPY ? !index : may_write_operand(node, index);
}

static void add_addresses(Settler *s, IrNodes values) {
    VEC_EACH (value, values)
        if ((*value)->type == type_address) VEC_PUSH(s->arena, s->addresses, *value);
}

static void survey(void *context, IrNode *node) {
    Settler *s = context;
    if (ir_repeats(node)) VEC_PUSH(s->arena, s->loops, node);
    if (is_transfer(node) && node->type == type_address) VEC_PUSH(s->arena, s->transfers, node);
    add_addresses(s, IR_LIST(node));
    add_addresses(s, node->results);
    if (node->blocks[0]) add_addresses(s, node->blocks[0]->parameters);
    for (size_t i = 0; i < node->args.count &&
                       (ir_effects(node) || node->op == IR_RETURN || node->op == IR_BITCAST);
         i++) {
        const IrNode *arg = node->args.items[i];
        if (arg->type == type_address && !ir_is_constant(arg))
            VEC_PUSH(s->arena, s->uses, (Use){node, arg, writes_operand(s, node, i)});
    }
}

static bool is_in(const Settler *s, const IrNode *address, const IrNode *array) {
    return region_of(&s->regions, address) == region_of(&s->regions, array);
}

static bool holds(const IrNode *loop, const IrNode *node) {
    return ir_precedes(loop, node) && !ir_precedes(last_node_in(loop), node);
}

/* Whether an array comes from the caller, or is a constant. */
static bool is_foreign(const Settler *s, const IrNode *array) {
    VEC_EACH (address, s->addresses)
        if ((is_function_parameter(*address) || (*address)->op == IR_STORAGE) &&
            is_in(s, *address, array))
            return true;
    return false;
}

/* Whether one iteration of a loop may see the array of another. */
static bool outlives_iteration(const Settler *s, const IrNode *array, const IrNode *loop) {
    VEC_EACH (address, s->addresses) {
        bool is_carried = (*address)->op == IR_PARAMETER && (*address)->as.place.owner == loop;
        if ((is_carried || ir_precedes(*address, loop)) && is_in(s, *address, array)) return true;
    }
    return false;
}

/* The ids of what may run after the transfer while an array is still in use; empty if nothing. */
typedef struct {
    uint32_t first, last;
} Window;

static Window window_of(const Settler *s, const IrNode *transfer, const IrNode *array) {
    Window window = {transfer->id, transfer->id};
    VEC_EACH (use, s->uses)
        if (use->node->id > window.last && is_in(s, use->address, array))
            window.last = use->node->id;
    VEC_EACH (each, s->loops) {
        const IrNode *loop = *each;
        uint32_t end = last_node_in(loop)->id;
        bool is_repeated = holds(loop, transfer)
                               ? outlives_iteration(s, array, loop)
                               : loop->id > transfer->id && loop->id < window.last;
        if (is_repeated && loop->id < window.first) window.first = loop->id;
        if (is_repeated && end > window.last) window.last = end;
    }
    return window;
}

/* The caller's arrays may overlap, so a write to any counts for all. */
static bool can_share(const Settler *s, const IrNode *transfer, const IrNode *source) {
    Window window = window_of(s, transfer, transfer);
    bool is_callers = is_foreign(s, source);
    VEC_EACH (use, s->uses) {
        if (!use->writes || use->node->id < window.first || use->node->id > window.last) continue;
        if (is_in(s, use->address, transfer) || is_in(s, use->address, source) ||
            (is_callers && is_foreign(s, use->address)))
            return false;
    }
    return true;
}

static bool can_move(const Settler *s, const IrNode *transfer, const IrNode *source) {
    Window window = window_of(s, transfer, source);
    return window.first == window.last && !is_foreign(s, source);
}

/* A launch cannot be given a table, whose address only its own image knows. */
static bool can_drop(const Settler *s, const IrNode *transfer) {
    const IrNode *source = transfer->args.items[1];
    return !ir_is_constant(source) && !(region_uses(&s->regions, source) & USE_STORAGE) &&
           (can_move(s, transfer, source) || can_share(s, transfer, source));
}

/* Whether the last thing done with the copy is a write, by an operation that writes nothing else.
 */
static bool is_written_in_vain(const Settler *s, const IrNode *transfer) {
    const IrNode *last = NULL;
    VEC_EACH (use, s->uses)
        if (is_in(s, use->address, transfer)) last = use->node;
    bool is_written = false;
    VEC_EACH (use, s->uses) {
        if (use->node != last || !use->writes) continue;
        if (!is_in(s, use->address, transfer)) return false;
        is_written = true;
    }
    return is_written && last->op != IR_RETURN && window_of(s, transfer, transfer).last == last->id;
}

/* For a copy that could be told from its source. False after reporting. */
static bool check_doubt(Compiler *c, const Settler *s, const IrNode *transfer) {
    Doubt doubt = (Doubt)transfer->args.items[3]->as.integer;
    if (doubt == DOUBT_PATH)
        diag_help(
            diag_error(&c->diags, transfer->span,
                       "whether this copies the array depends on its kind, which is not known"),
            "keep host and device arrays in separate variables, or call `.copy()` on it");
    else if (doubt == DOUBT_CALLER && is_foreign(s, transfer->args.items[1]) &&
             is_written_in_vain(s, transfer))
        diag_help(
            diag_error(&c->diags, transfer->span,
                       "what is written here reaches the caller only if it passes a device array"),
            "declare the parameter as `device_array(TYPE)` or `host_array(TYPE)` in --sig");
    else
        return true;
    return false;
}

static bool settle_marker(IrRewriter *rw, const IrNode *node) {
    const Settler *s = rw->context;
    if (!is_transfer(node)) return false;
    bool is_dropped = map_get(&s->dropped, node->args.items[2]);
    rewrite_set(rw, node, rewritten(rw, node->args.items[is_dropped]));
    return true;
}

IrFunc *settle_transfers(Compiler *c, Arena *arena, IrFunc *fn, size_t kept) {
    if (!has_marker(fn, &transfer_marker)) return fn;
    Settler s = {arena, kept, find_regions(arena, fn), .uses = {0}};
    add_addresses(&s, fn->body->parameters);
    ir_walk(fn->body, survey, &s);
    VEC_EACH (transfer, s.transfers) {
        if (!can_drop(&s, *transfer)) {
            if (!check_doubt(c, &s, *transfer)) return NULL;
            continue;
        }
        map_put(arena, &s.dropped, (*transfer)->args.items[2], *transfer);
        s.regions.leader[region_of(&s.regions, *transfer)] =
            region_of(&s.regions, (*transfer)->args.items[1]);
    }
    return simplify(arena, rewrite_function(arena, fn, settle_marker, &s));
}
