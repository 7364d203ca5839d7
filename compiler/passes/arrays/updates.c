#include "compiler/passes/arrays/updates.h"

#include "compiler/ir/atomics.h"
#include "compiler/ir/origins.h"

typedef struct {
    Arena *arena;
    const IrNode *loop;
    Map seen;
    bool reads_data, has_remainder, has_quotient;
} IndexSurvey;

static void survey_index(IndexSurvey *s, const IrNode *value) {
    if (ir_precedes(value, s->loop) || map_get(&s->seen, value)) return;
    map_put(s->arena, &s->seen, value, value);
    const IrNode *definer = ir_definer(value);
    bool has_effects = value->op == IR_RESULT ? !definer->blocks[0] || definer->op == IR_PARALLEL
                                              : ir_effects(value);
    if (definer->op == IR_IF) survey_index(s, definer->args.items[0]);
    s->reads_data |= has_effects || is_float(value->type);
    s->has_remainder |= value->op == IR_MOD || value->op == IR_AND;
    s->has_quotient |= value->op == IR_FLOORDIV || value->op == IR_SHR;
    IrNodes sources = ir_is_operation(value) ? value->args : incoming_values(s->arena, value);
    VEC_EACH (source, sources) survey_index(s, *source);
}

/* A quotient beside a remainder, as in `a[i // n, i % n]`, tells iterations apart again. */
static bool seems_scattered(const IndexSurvey *s) {
    return s->reads_data || s->has_remainder != s->has_quotient;
}

bool is_scattered_index(Arena *arena, const IrNode *loop, const IrNode *index) {
    IndexSurvey survey = {.arena = arena, .loop = loop};
    survey_index(&survey, index);
    return seems_scattered(&survey);
}

bool is_scattered(Arena *arena, const IrNode *loop, IrNode *address) {
    IndexSurvey survey = {.arena = arena, .loop = loop};
    Place place = locate(arena, address);
    VEC_EACH (term, place.terms) survey_index(&survey, term->index);
    return seems_scattered(&survey);
}

bool is_scattered_update(Arena *arena, const IrNode *loop, Access write, Access read) {
    return write.node->op == IR_STORE && read.node->op == IR_LOAD &&
           root_of(read.address) == root_of(write.address) &&
           is_scattered(arena, loop, write.address) && is_scattered(arena, loop, read.address);
}

typedef struct {
    Arena *arena;
    bool is_found;
} ScatterSearch;

static void note_scatter(void *context, IrNode *loop) {
    ScatterSearch *s = context;
    if (s->is_found || loop->op != IR_FOR || !ir_block_has(loop->blocks[0], IR_ALLOCATE)) return;
    Accesses all = find_accesses(s->arena, loop->blocks[0]->nodes);
    VEC_EACH (access, all)
        s->is_found |= access->node->op == IR_STORE &&
                       ir_precedes(root_of(access->address), loop) &&
                       is_scattered(s->arena, loop, access->address);
}

bool scatters_through_temporaries(Arena *arena, const IrFunc *fn) {
    ScatterSearch search = {arena, false};
    ir_walk(fn->body, note_scatter, &search);
    return search.is_found;
}

typedef struct {
    const IrNode *load, *operation, *operand;
    AtomicKind kind;
} Update;

typedef struct {
    const IrNode *value;
    size_t count;
} UseCount;

static void count_use(void *context, IrNode *node) {
    UseCount *uses = context;
    VEC_EACH (arg, node->args) uses->count += *arg == uses->value;
}

static bool is_used_once(const IrNode *loop, const IrNode *value) {
    UseCount uses = {value, 0};
    ir_walk(loop->blocks[0], count_use, &uses);
    return ir_precedes(loop, value) && uses.count == 1;
}

/* Numba widens the element, and narrows the result again. */
static const IrNode *before_conversion(const IrNode *loop, const IrNode *value) {
    bool converts =
        value->op == IR_CAST && is_integer(value->args.items[0]->type) && is_used_once(loop, value);
    return converts ? value->args.items[0] : value;
}

static bool find_kind(const IrNode *operation, const Type *element, AtomicKind *kind) {
    static const struct {
        IrOp op;
        AtomicKind kind;
    } kinds[] = {{IR_ADD, ATOMIC_ADD}, {IR_SUB, ATOMIC_ADD}, {IR_AND, ATOMIC_AND},
                 {IR_OR, ATOMIC_OR},   {IR_XOR, ATOMIC_XOR}, {IR_MIN, ATOMIC_MIN},
                 {IR_MAX, ATOMIC_MAX}};
    bool suits = operation->type == element ||
                 (ir_keeps_low_bits(operation) && operation->type->size >= element->size);
    for (size_t i = 0; suits && i < COUNT_OF(kinds); i++) {
        *kind = kinds[i].kind;
        if (operation->op == kinds[i].op) return true;
    }
    return false;
}

/* Whether nothing is written from `load` up to `store`, and no loop repeats just one of them. */
static bool are_adjacent(const IrBlock *block, const IrNode *load, const IrNode *store) {
    bool has_loaded = false;
    VEC_EACH (node, block->nodes) {
        if (*node == store) return has_loaded;
        if (has_loaded && (ir_block_effects(&(IrBlock){.nodes = {node, 1, 0}}) & EFFECT_WRITES))
            return false;
        has_loaded |= *node == load;
        for (size_t side = 0; side < 2 && (*node)->blocks[side]; side++)
            if (are_adjacent((*node)->blocks[side], load, store)) return true;
    }
    return false;
}

static bool find_update(const IrNode *loop, const IrNode *store, Update *update) {
    const Type *element = store->args.items[1]->type;
    update->operation = before_conversion(loop, store->args.items[1]);
    if (!is_integer(element) || element->size < 4 || store->as.alignment < element->size ||
        !is_used_once(loop, update->operation) ||
        !find_kind(update->operation, element, &update->kind))
        return false;
    for (size_t side = 0; side < (update->operation->op == IR_SUB ? 1 : 2); side++) {
        update->load = before_conversion(loop, update->operation->args.items[side]);
        update->operand = update->operation->args.items[1 - side];
        if (update->load->op == IR_LOAD && update->load->type == element &&
            update->load->args.items[0] == store->args.items[0] &&
            is_used_once(loop, update->load) && are_adjacent(loop->blocks[0], update->load, store))
            return true;
    }
    return false;
}

bool take_as_atomics(Aliases *aliases, const IrNode *loop, const IrNode *write, Accesses *accesses,
                     Map *atomics) {
    Arena *arena = aliases->arena;
    Update model, update;
    if (write->op != IR_STORE || !find_update(loop, write, &model)) return false;
    Map taken = {0};
    VEC_EACH (access, *accesses) {
        if (access->node->op != IR_STORE ||
            root_of(access->address) != root_of(write->args.items[0]))
            continue;
        if (!find_update(loop, access->node, &update) || update.kind != model.kind ||
            update.load->type != model.load->type)
            return false;
        map_put(arena, &taken, access->node, arena_copy(arena, &update, sizeof update));
        map_put(arena, &taken, update.load, update.load);
    }
    Accesses rest = {0};
    VEC_EACH (access, *accesses) {
        if (map_get(&taken, access->node)) continue;
        if (may_overlap(aliases, write->args.items[0], access->address)) return false;
        VEC_PUSH(arena, rest, *access);
    }
    MAP_EACH (entry, *atomics)
        if (may_overlap(aliases, write->args.items[0],
                        ((const IrNode *)(*entry)->key)->args.items[0]))
            return false;
    MAP_EACH (entry, taken) map_put(arena, atomics, (*entry)->key, (*entry)->value);
    *accesses = rest;
    return true;
}

/* The load and the arithmetic stay, but nothing uses them any more. */
bool rewrite_as_atomic(IrRewriter *rw, const Map *atomics, const IrNode *node) {
    const Update *update = node->op == IR_STORE ? map_get(atomics, node) : NULL;
    if (!update) return false;
    const Type *type = update->load->type;
    IrNode *operand = ir_cast(&rw->b, type, rewritten(rw, update->operand));
    if (update->operation->op == IR_SUB) operand = ir_unary(&rw->b, IR_NEG, operand);
    ir_atomic(&rw->b, update->kind, rewritten(rw, node->args.items[0]), operand);
    return true;
}
