/* Checks typed IR: visibility of values, terminators, jumps, operand types and the order of ids. */
#include "compiler/ir/parallel.h"

typedef struct {
    const IrFunc *fn;
    const char *stage;
    const IrNode **visible; /* by id: values in scope, and the structures that we are inside */
    bool *open;
    size_t *jumps_seen;
    const IrNode *parallel; /* the innermost around this place, or NULL */
    const IrNode *latest;   /* for the order: the youngest operation or value so far */
} Verifier;

static void require(const Verifier *v, const IrNode *node, bool condition, const char *what) {
    if (condition) return;
    fatal_set_place(node->span);
    internal_error("after %s, `%s` %%%u in %s %s", v->stage, ir_ops[node->op].name, node->id,
                   v->fn->name, what);
}

static bool have_types(IrNodes values, Types types) {
    bool same = values.count == types.count;
    for (size_t i = 0; same && i < values.count; i++)
        same = values.items[i]->type == types.items[i];
    return same;
}

static bool all_of_type(IrNodes values, const Type *type) {
    VEC_EACH (value, values)
        if ((*value)->type != type) return false;
    return true;
}

static bool loop_is_typed(const IrNode *node) {
    IrNodes carried = ir_jump_destinations(node);
    if (!ir_same_types(ir_slice(node->args, ir_control_operands(node)), carried)) return false;
    if (node->op == IR_LOOP) return !node->results.count;
    const Type *counter = ir_counter(node)->type;
    return is_signed(counter) && all_of_type((IrNodes){node->args.items, 3, 0}, counter) &&
           ir_same_types(node->results, carried);
}

static bool combines(const IrFunc *combiner, IrNodes values) {
    IrNodes parameters = combiner->body->parameters;
    return combiner->is_combiner && parameters.count == 2 * values.count &&
           have_types(values, combiner->result_types) &&
           ir_same_types(values, (IrNodes){parameters.items, values.count, 0}) &&
           ir_same_types(values, ir_slice(parameters, values.count));
}

static bool parallel_is_typed(const IrNode *op) {
    IrParallel parallel = op->as.parallel;
    if (!ir_rank(op) || op->args.count < ir_rank(op) || !all_of_type(ir_extents(op), type_int64) ||
        !all_of_type(ir_indices(op), type_int64))
        return false;
    IrNodes identities = ir_identities(op);
    if (parallel.kind == PARALLEL_MAP || parallel.kind == PARALLEL_SCATTER)
        return !parallel.combiner && !identities.count && !op->results.count;
    if (!parallel.combiner || !combines(parallel.combiner, identities)) return false;
    return parallel.kind == PARALLEL_SCAN ? ir_rank(op) == 1 && !op->results.count
                                          : ir_same_types(op->results, identities);
}

static bool prefix_is_typed(const Verifier *v, const IrNode *prefix) {
    return v->parallel && ir_prefix_of(v->parallel) == prefix &&
           ir_same_types(prefix->args, ir_identities(v->parallel)) &&
           ir_same_types(prefix->args, prefix->results);
}

static bool element_is_typed(IrNodes args) {
    IrNodes terms = ir_slice(args, 1);
    bool typed = args.items[0]->type == type_address && terms.count % 2 == 0;
    VEC_EACH (term, terms) typed &= (*term)->type == type_int32 || (*term)->type == type_int64;
    return typed;
}

static bool operands_are_typed(const Verifier *v, const IrNode *node) {
    IrNodes args = node->args;
    const Type *first = args.count ? args.items[0]->type : NULL;
    switch (node->op) {
    case IR_IF: return first == type_boolean;
    case IR_LOOP:
    case IR_FOR: return loop_is_typed(node);
    case IR_PARALLEL: return parallel_is_typed(node);
    case IR_PREFIX: return prefix_is_typed(v, node);
    case IR_JUMP: return ir_same_types(args, ir_jump_destinations(node->as.target));
    case IR_RETURN: return have_types(args, v->fn->result_types);
    case IR_CALL:
        return ir_same_types(args, node->as.callee->body->parameters) &&
               have_types(node->results, node->as.callee->result_types);
    case IR_DIV:
    case IR_FMA: return is_float(node->type) && all_of_type(args, node->type);
    case IR_FLOORDIV:
    case IR_MOD:
    case IR_MULHI:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_WRAP: return is_integral(node->type) && all_of_type(args, node->type);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_ABS:
    case IR_MIN:
    case IR_MAX: return is_real(node->type) && all_of_type(args, node->type);
    case IR_SHL:
    case IR_SHR: return first == node->type && args.items[1]->type == type_uint32;
    case IR_EQ:
    case IR_NE:
    case IR_LT:
    case IR_LE: return node->type == type_boolean && all_of_type(args, first);
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS:
    case IR_MUL_OVERFLOWS: return node->type == type_boolean && all_of_type(args, type_int64);
    case IR_UNSURE:
    case IR_CHECKED: return first == node->type && args.items[1]->type == type_boolean;
    case IR_SELECT: return first == type_boolean && all_of_type(ir_slice(args, 1), node->type);
    case IR_CAST: return is_real(first) && is_real(node->type);
    case IR_BITCAST: return type_bits(first) == type_bits(node->type);
    case IR_VARIABLE: return have_types(args, node->as.variable->type->leaves);
    case IR_ELEMENT: return element_is_typed(args);
    case IR_LOAD:
    case IR_STORE:
    case IR_LOAD_PACKET:
    case IR_STORE_PACKET:
    case IR_LOAD_FRAGMENT:
    case IR_START_COPY:
    case IR_CLEAR:
    case IR_COPY: return first == type_address;
    case IR_ATOMIC: return first == type_address && all_of_type(ir_slice(args, 1), node->type);
    default: return ir_is_operation(node) && !ir_has_trait(node->op, TRAIT_UNTYPED);
    }
}

static void show(Verifier *v, IrNodes values, bool visible) {
    VEC_EACH (value, values) v->visible[(*value)->id] = visible ? *value : NULL;
}

static void verify_block(Verifier *v, const IrBlock *block);

/* An iteration of a parallel operation ends only at the end of its block, or by raising. */
static void verify_exit(const Verifier *v, const IrNode *exit) {
    const IrNode *target = exit->op == IR_JUMP ? exit->as.target : NULL;
    require(v, exit, target && !ir_precedes(target, v->parallel), "leaves a parallel operation");
    require(v, exit, target != v->parallel || exit == VEC_LAST(target->blocks[0]->nodes),
            "ends an iteration early");
}

static void verify_node(Verifier *v, const IrNode *node) {
    int expected = ir_ops[node->op].operands;
    require(v, node, node->id && node->id < v->fn->node_count && !v->visible[node->id],
            "has a bad id");
    require(v, node, expected == ANY_COUNT || node->args.count == (size_t)expected,
            "has the wrong number of operands");
    VEC_EACH (arg, node->args) {
        bool visible = *arg && (ir_is_constant(*arg) ||
                                ((*arg)->id < v->fn->node_count && v->visible[(*arg)->id] == *arg));
        require(v, node, visible && (*arg)->type, "uses a value that is not in scope");
    }
    if (node->op == IR_JUMP) {
        require(v, node, v->open[node->as.target->id], "jumps to a structure that it is not in");
        v->jumps_seen[node->as.target->id]++;
    }
    require(v, node, operands_are_typed(v, node), "has operands of the wrong types");
    if (v->parallel && (node->op == IR_JUMP || node->op == IR_RETURN)) verify_exit(v, node);
    const IrNode *outer = v->parallel;
    if (node->op == IR_PARALLEL) v->parallel = node;
    v->open[node->id] = true;
    for (size_t i = 0; i < 2 && node->blocks[i]; i++) {
        require(v, node, ir_is_terminated(node->blocks[i]), "has a block with no terminator");
        verify_block(v, node->blocks[i]);
    }
    v->open[node->id] = false;
    v->parallel = outer;
    require(v, node, v->jumps_seen[node->id] == node->jumps.count, "does not list its jumps");
}

static void verify_block(Verifier *v, const IrBlock *block) {
    show(v, block->parameters, true);
    VEC_EACH (node, block->nodes) {
        require(v, *node, !ir_is_terminator(*node) || *node == VEC_LAST(block->nodes),
                "is not last");
        verify_node(v, *node);
        v->visible[(*node)->id] = *node;
        show(v, (*node)->results, true);
    }
    show(v, block->parameters, false);
    show(v, block->nodes, false);
    VEC_EACH (node, block->nodes) show(v, (*node)->results, false);
}

void ir_verify(const IrFunc *fn, const char *stage) {
    Arena scratch = {0};
    size_t count = fn->node_count;
    Verifier v = {fn,
                  stage,
                  ARENA_ARRAY(&scratch, const IrNode *, count),
                  ARENA_ARRAY(&scratch, bool, count),
                  ARENA_ARRAY(&scratch, size_t, count),
                  NULL,
                  NULL};
    if (!ir_is_terminated(fn->body))
        internal_error("after %s, %s has no terminator", stage, fn->name);
    verify_block(&v, fn->body);
    arena_free(&scratch);
}

/* Among themselves, a structure's parameters and results are in no order. */
static void order_places(Verifier *v, IrNodes places) {
    VEC_EACH (place, places) {
        const IrNode *owner = (*place)->as.place.owner;
        require(v, *place, !owner || ir_precedes(owner, *place), "is older than its owner");
        if (!v->latest || ir_precedes(v->latest, *place)) v->latest = *place;
    }
}

static void order_block(Verifier *v, const IrBlock *block) {
    order_places(v, block->parameters);
    VEC_EACH (node, block->nodes) {
        require(v, *node, !v->latest || ir_precedes(v->latest, *node), "is out of order");
        v->latest = *node;
        for (size_t i = 0; i < 2 && (*node)->blocks[i]; i++) order_block(v, (*node)->blocks[i]);
        order_places(v, (*node)->results);
    }
}

void ir_verify_order(const IrFunc *fn, const char *stage) {
    order_block(&(Verifier){.fn = fn, .stage = stage}, fn->body);
}
