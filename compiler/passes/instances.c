#include "compiler/passes/instances.h"

#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

/* One leaf of one instance. */
typedef struct {
    const IrStorage *storage;
    size_t offset;
    IrNode *value; /* at the place that the rewriter has reached */
    bool is_initialised;
    const IrNode *parallel; /* the operation in which that happened, or NULL */
} Slot;
typedef VEC(Slot *) Slots;

typedef struct {
    Compiler *c;
    Map storages; /* each instance's, to its Slots */
    Map escapes;  /* those whose address is not just loaded from and stored to, to such a use */
    Map carried;  /* each branch, scope or loop, to the Slots that are stored inside it */
    const IrNode *parallel; /* the innermost around the place that the rewriter has reached */
    bool failed;
} Promoter;

const IrStorage *instance_storage_at(const IrNode *address, size_t *offset) {
    for (*offset = 0; address->op == IR_ELEMENT; address = address->args.items[0]) {
        const IrNode *const *terms = (const IrNode *const *)address->args.items;
        if (address->args.count != 3 || !ir_is_constant(terms[1]) || !ir_is_constant(terms[2]))
            return NULL;
        *offset += (size_t)(terms[1]->as.integer * terms[2]->as.integer) * address->as.scale;
    }
    bool is_instance = address->op == IR_STORAGE && is_instance_storage(address->as.storage);
    return is_instance ? address->as.storage : NULL;
}

static void survey_use(void *context, IrNode *node) {
    Promoter *p = context;
    Arena *arena = p->c->arena;
    bool is_access = node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_ELEMENT;
    for (size_t i = 0, offset; i < node->args.count; i++) {
        const IrStorage *storage = instance_storage_at(node->args.items[i], &offset);
        if (!storage) continue;
        if (!map_get(&p->storages, storage))
            map_put(arena, &p->storages, storage, ARENA_NEW(arena, Slots));
        if (i || !is_access) map_put(arena, &p->escapes, storage, node);
    }
}

/* NULL unless `node` loads or stores a leaf that can be promoted. */
static Slot *slot_of(Promoter *p, const IrNode *node) {
    size_t offset;
    const IrStorage *storage = node->op == IR_LOAD || node->op == IR_STORE
                                   ? instance_storage_at(node->args.items[0], &offset)
                                   : NULL;
    if (!storage || map_get(&p->escapes, storage)) return NULL;
    Slots *slots = map_get(&p->storages, storage);
    VEC_EACH (slot, *slots)
        if ((*slot)->offset == offset) return *slot;
    const Type *type = node->op == IR_LOAD ? node->type : node->args.items[1]->type;
    Slot slot = {storage, offset, .value = ir_zero(&(IrBuilder){.arena = p->c->arena}, type)};
    VEC_PUSH(p->c->arena, *slots, arena_copy(p->c->arena, &slot, sizeof slot));
    return VEC_LAST(*slots);
}

typedef struct {
    Promoter *p;
    Slots *stored;
    Map seen;
} StoreSearch;

static void note_store(void *context, IrNode *node) {
    StoreSearch *search = context;
    Slot *slot = node->op == IR_STORE ? slot_of(search->p, node) : NULL;
    if (!slot || map_get(&search->seen, slot)) return;
    map_put(search->p->c->arena, &search->seen, slot, slot);
    VEC_PUSH(search->p->c->arena, *search->stored, slot);
}

static IrNodes with_values(Arena *arena, IrNodes nodes, Slots slots) {
    VEC_EACH (slot, slots) VEC_PUSH(arena, nodes, (*slot)->value);
    return nodes;
}

/* Gives the slots the last of `values`. */
static void take_values(Slots slots, IrNodes values) {
    for (size_t i = 0; i < slots.count; i++)
        slots.items[i]->value = values.items[values.count - slots.count + i];
}

static IrNode *emit_widened(IrRewriter *rw, const IrNode *node, Slots slots) {
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, node->args);
    IrNode *copy = ir_emit_structure(b, node->op,
                                     ir_is_loop(node) ? with_values(b->arena, args, slots) : args);
    copy->proved = node->proved;
    copy->as = node->as;
    VEC_EACH (parameter, node->blocks[0]->parameters)
        rewrite_set(rw, *parameter, ir_add_parameter(b, copy, (*parameter)->type));
    VEC_EACH (result, node->results) ir_add_result(b, copy, (*result)->type);
    VEC_EACH (slot, slots) {
        if (ir_is_loop(node)) ir_add_parameter(b, copy, (*slot)->value->type);
        if (node->op != IR_LOOP) ir_add_result(b, copy, (*slot)->value->type);
    }
    rewrite_set(rw, node, copy);
    return copy;
}

/* A structure carries the slots that are stored inside it. Those of a parallel operation belong to
 * one iteration. */
static void promote_structure(IrRewriter *rw, const IrNode *node) {
    Promoter *p = rw->context;
    StoreSearch search = {p, ARENA_NEW(rw->b.arena, Slots), {.index = {0}}};
    for (size_t i = 0; i < 2 && node->blocks[i] && node->op != IR_PARALLEL; i++)
        ir_walk(node->blocks[i], note_store, &search);
    map_put(rw->b.arena, &p->carried, node, search.stored);
    Slots slots = *search.stored;
    IrNodes before = with_values(rw->b.arena, (IrNodes){0}, slots);
    IrNode *copy = emit_widened(rw, node, slots);
    IrBlock *outer = rw->b.block;
    const IrNode *around = p->parallel;
    if (node->op == IR_PARALLEL) p->parallel = node;
    for (size_t i = 0; i < 2 && node->blocks[i]; i++) {
        take_values(slots, ir_is_loop(node) ? copy->blocks[0]->parameters : before);
        rw->b.block = copy->blocks[i];
        rewrite_block(rw, node->blocks[i]);
    }
    rw->b.block = outer;
    p->parallel = around;
    IrNodes results = conclude_structure(&rw->b, copy);
    rewrite_set_list(rw, node->results, results);
    take_values(slots, node->op == IR_LOOP ? before : results);
}

static bool is_new_array(Arena *arena, IrNode *address) {
    IrNodes origins =
        address->type == type_address ? address_origins(arena, address) : (IrNodes){0};
    VEC_EACH (origin, origins)
        if ((*origin)->op == IR_RESULT && (*origin)->as.place.owner->op == IR_ALLOCATE) return true;
    return false;
}

static void check_assignment(Promoter *p, const InstanceStorage *instance, const IrNode *store) {
    Diags *diags = &p->c->diags;
    if (p->failed || instance->role == INSTANCE_LOCAL) return;
    if (instance->role == INSTANCE_KERNEL_ARGUMENT)
        diag_help(diag_error(diags, store->span,
                             "a kernel cannot assign to a field of its `%s` argument, since each "
                             "thread has a copy",
                             instance->class_name),
                  "keep the value in an array field, and store into that");
    else if (is_new_array(p->c->arena, store->args.items[1]))
        diag_help(diag_error(diags, store->span,
                             "a new array cannot be stored in a field of `%s`, which only views "
                             "the caller's memory",
                             instance->class_name),
                  "store into the field's array, as in `self.x[:] = ...`, or return the new one");
    else
        return;
    p->failed = true;
}

/* It would come back as two. */
static void report_kept_twice(Promoter *p, const IrStorage *storage) {
    const InstanceStorage *instance = storage->data;
    if (p->failed) return;
    diag_help(diag_error(&p->c->diags, storage->span,
                         "a handle cannot keep this `%s` in two fields, because it changes",
                         instance->class_name),
              "keep it in one field, and pass it to the methods that need it");
    p->failed = true;
}

static void report_parallel_assignment(Promoter *p, const InstanceStorage *instance, Span span) {
    if (p->failed) return;
    diag_help(diag_error(&p->c->diags, span,
                         "this assigns to a field of `%s` for many elements at once",
                         instance->class_name),
              "call the function in a `for` loop, which keeps the order");
    p->failed = true;
}

static void note_assignment(IrRewriter *rw, const Slot *slot, const IrNode *store) {
    Promoter *p = rw->context;
    const InstanceStorage *instance = slot->storage->data;
    if (slot->parallel != p->parallel)
        report_parallel_assignment(p, instance, store->span);
    else if (!slot->offset)
        report_kept_twice(p, slot->storage);
    else if (instance->role == INSTANCE_IN_HANDLE)
        ir_builtin(&rw->b, &changed_marker, NULL, (IrNodes){0});
    else
        check_assignment(p, instance, store);
}

static bool promote_node(IrRewriter *rw, const IrNode *node) {
    Promoter *p = rw->context;
    Slot *slot = slot_of(p, node);
    if (slot && node->op == IR_LOAD) {
        rewrite_set(rw, node, slot->value);
    } else if (slot) {
        if (slot->is_initialised) note_assignment(rw, slot, node);
        slot->value = rewritten(rw, node->args.items[1]);
        slot->is_initialised = true;
        slot->parallel = p->parallel;
    } else if (node->op == IR_JUMP) {
        const Slots *slots = map_get(&p->carried, node->as.target);
        ir_jump(&rw->b, rewritten(rw, node->as.target),
                with_values(rw->b.arena, rewritten_list(rw, node->args), *slots));
    } else if (node->blocks[0]) {
        promote_structure(rw, node);
    } else {
        return false;
    }
    return true;
}

static void report_escape(Compiler *c, const IrStorage *storage, const IrNode *use) {
    const InstanceStorage *instance = storage->data;
    Diag *diag = diag_error(&c->diags, span_is_users(use->span) ? use->span : storage->span,
                            "which `%s` this is must be known at compile time, because its fields "
                            "are assigned",
                            instance->class_name);
    diag_help(diag, "update one instance in place, or assign fields only in `__init__`");
}

/* An instance inside another is free once the outer one is gone, so this goes in rounds. */
static bool promote_in(Compiler *c, IrFunc *fn) {
    for (;;) {
        Promoter p = {.c = c};
        ir_walk(fn->body, survey_use, &p);
        if (!p.storages.entries.count) return true;
        if (p.storages.entries.count == p.escapes.entries.count) {
            report_escape(c, p.escapes.entries.items[0]->key, p.escapes.entries.items[0]->value);
            return false;
        }
        *fn = *simplify(c->arena, rewrite_function(c->arena, fn, promote_node, &p));
        verified(fn, "promoting instances");
        if (p.failed) return false;
    }
}

bool promote_instances(Compiler *c, IrFunc *root) {
    IrFuncs functions = ir_reachable_functions(c->arena, root);
    VEC_EACH (fn, functions)
        if (!promote_in(c, *fn)) return false;
    return true;
}
