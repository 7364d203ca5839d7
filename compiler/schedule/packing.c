#include "compiler/schedule/packing.h"

#include "compiler/analysis/cost.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/emitter.h"
#include "compiler/schedule/interleave.h"

typedef struct {
    Indexing x;
    const IrNode *element; /* its position */
    const Schedule *schedule;
} Packing;

/* From the first lane's, or LLVM would compute all the lanes' addresses before it branches. */
static IrNode *address_of_lane(IrBuilder *b, IrNode *first, unsigned lane, IrNode *step) {
    return ir_element(b, first, 1, IR_LIST(ir_int64(b, lane), step));
}

static IrNodes load_singly(IrBuilder *b, const IrNode *load, Packet packet, IrNode *address,
                           IrNode *step) {
    IrNodes numbers = {0};
    for (unsigned lane = 0; lane < packet.count; lane++) {
        VEC_PUSH(b->arena, numbers,
                 ir_emit_like(b, load, IR_LIST(address_of_lane(b, address, lane, step))));
        VEC_LAST(numbers)->alias_class = 0;
    }
    return pack_words(b, packet, numbers);
}

static void load_jointly(IrBuilder *b, const IrNode *load, Packet packet, IrNode *step,
                         const IrNodes *args, IrNode **loaded) {
    IrNode *address = args[0].items[0];
    IrOpenIf is_whole = ir_begin_if(b, is_packet(b, packet, address, step));
    ir_else_with(b, is_whole, load_words(b, packet, address, load->proved));
    IrOpenIf is_repeated = ir_begin_if(b, ir_binary(b, IR_EQ, step, ir_int64(b, 0)));
    IrNodes repeated = {0};
    IrNode *number = ir_emit_like(b, load, args[0]);
    number->alias_class = 0;
    while (repeated.count < packet.count) VEC_PUSH(b->arena, repeated, number);
    ir_else_with(b, is_repeated, pack_words(b, packet, repeated));
    IrNodes words = ir_end_if_with(b, is_repeated, load_singly(b, load, packet, address, step));
    IrNodes numbers = unpack_words(b, packet, ir_end_if_with(b, is_whole, words));
    for (unsigned lane = 0; lane < packet.count; lane++) loaded[lane] = numbers.items[lane];
}

static void store_jointly(IrBuilder *b, const IrNode *store, Packet packet, IrNode *step,
                          const IrNodes *args) {
    IrNodes numbers = {0};
    for (unsigned lane = 0; lane < packet.count; lane++)
        VEC_PUSH(b->arena, numbers, args[lane].items[1]);
    IrOpenIf is_whole = ir_begin_if(b, is_packet(b, packet, args[0].items[0], step));
    store_words(b, args[0].items[0], pack_words(b, packet, numbers));
    ir_else(b, is_whole);
    for (unsigned lane = 0; lane < packet.count; lane++)
        ir_store(b, address_of_lane(b, args[0].items[0], lane, step), numbers.items[lane],
                 store->as.alignment);
    ir_end_if(b, is_whole);
}

static bool access_packet(IrRewriter *rw, const void *context, const IrNode *access,
                          const IrNodes *args, IrNode **loaded) {
    const Packing *p = context;
    Packet packet = {accessed_type(access), p->schedule->packet};
    Step step = step_along(&p->x, access->args.items[0], p->element, ON_ELEMENT);
    if (!may_be_dense(step, packet.type) || !accesses_argument(access) ||
        (access->op == IR_LOAD && p->schedule->shares_loads))
        return false;
    if (access->op == IR_LOAD)
        load_jointly(&rw->b, access, packet, step_in_kernel(rw, step), args, loaded);
    else
        store_jointly(&rw->b, access, packet, step_in_kernel(rw, step), args);
    return true;
}

typedef struct {
    Variances variances;
    bool *is_put_off; /* by id */
} Delays;

static void catch_up_operands(void *context, IrNode *node) {
    IrRewriter *rw = context;
    Delays *d = rw->context;
    VEC_EACH (arg, node->args) {
        if (!d->is_put_off[(*arg)->id]) continue;
        d->is_put_off[(*arg)->id] = false;
        catch_up_operands(rw, *arg);
        rw->b.span = (*arg)->span;
        rw->b.inlined = (*arg)->inlined;
        rewrite_copy(rw, *arg);
    }
}

/* A GPU waits for a load where its value is first used. So arithmetic on data goes as late as it
 * can, and above all after the branches of the other loads. */
static IrFunc *with_loads_first(Arena *arena, const IrFunc *fn) {
    Delays d = {find_variances(arena, fn), ARENA_ARRAY(arena, bool, fn->node_count)};
    IrRewriter rw = rewrite_start(arena, fn, NULL, &d);
    rewrite_parameters(&rw, fn);
    VEC_EACH (each, fn->body->nodes) {
        IrNode *node = *each;
        d.is_put_off[node->id] =
            node->type && !ir_effects(node) && (d.variances.of[node->id] & ON_DATA);
        if (d.is_put_off[node->id]) continue;
        ir_walk(IR_BLOCK_OF(node), catch_up_operands, &rw);
        rewrite_block(&rw, IR_BLOCK_OF(node));
    }
    return rw.b.fn;
}

static void note_element(void *found, IrNode *node) {
    if (node->op == IR_POSITION && node->as.position.kind == POSITION_ELEMENT)
        *(const IrNode **)found = node;
}

IrFunc *for_whole_packet(Arena *arena, const IrFunc *point, size_t index,
                         const Schedule *schedule) {
    IrRewriter rw = rewrite_start(arena, point, NULL, NULL);
    rewrite_parameters(&rw, point);
    const IrNode *first = point->body->parameters.items[index];
    IrNode *element = ir_cast(&rw.b, type_int64, ir_position(&rw.b, POSITION_ELEMENT, 0));
    IrNode sum = {.op = IR_ADD, .type = type_int64, .proved = PROVED_NO_OVERFLOW};
    rewrite_set(&rw, first, ir_emit_like(&rw.b, &sum, IR_LIST(rewritten(&rw, first), element)));
    rewrite_block(&rw, point->body);
    const IrFunc *fn = with_one_exit(arena, simplify(arena, rw.b.fn));
    Packing packing = {analyse_indices(arena, fn), NULL, schedule};
    ir_walk(fn->body, note_element, &packing.element);
    LanePlan plan = plan_lanes(arena, fn, POSITION_ELEMENT, ALONG_X);
    IrFunc *woven =
        interleave_elements(arena, fn, &plan, schedule->packet, access_packet, &packing);
    return verified(with_loads_first(arena, simplify(arena, woven)), "packing");
}
