#include "compiler/program.h"

static void add_buffers(Arena *arena, Buffers *buffers, const Type *type, size_t first_leaf) {
    if (is_array(type) || type->kind == TYPE_POINTER || type->kind == TYPE_RECORD) {
        VEC_PUSH(arena, *buffers, (Buffer){type, first_leaf});
    } else if (type->kind == TYPE_OPTIONAL) {
        add_buffers(arena, buffers, type->element, first_leaf + 1);
    } else {
        for (size_t i = 0; i < type->members.count;
             first_leaf += type->members.items[i++]->leaves.count)
            add_buffers(arena, buffers, type->members.items[i], first_leaf);
    }
}

Interface interface_new(Arena *arena, Symbols names, Types types) {
    Interface interface = {0};
    for (size_t i = 0; i < types.count; i++) {
        VEC_PUSH(arena, interface.parameters,
                 (Parameter){names.items[i], types.items[i]->plain, interface.leaves.count, NULL});
        add_buffers(arena, &interface.buffers, types.items[i], interface.leaves.count);
        VEC_EACH (leaf, types.items[i]->leaves) VEC_PUSH(arena, interface.leaves, *leaf);
    }
    interface.is_written = ARENA_ARRAY(arena, bool, interface.leaves.count);
    interface.is_argument = ARENA_ARRAY(arena, bool, interface.leaves.count);
    for (size_t leaf = 0; leaf < interface.leaves.count; leaf++) interface.is_argument[leaf] = true;
    VEC_EACH (buffer, interface.buffers) {
        size_t ndim = buffer->type->ndim;
        for (size_t axis = 0; axis < ndim; axis++)
            interface.is_argument[buffer->first_leaf + 1 + ndim + axis] =
                buffer->type->layout == LAYOUT_ANY;
    }
    return interface;
}

const char *variant_name(VariantKind kind) {
    static const char *const names[VARIANT_COUNT] = {"general", "fast", "coarse"};
    return names[kind];
}

size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

typedef struct {
    Arena *arena;
    Storages found;
    Map seen;
} StorageSearch;

static void note_storage(void *context, IrNode *node) {
    StorageSearch *search = context;
    if (node->op != IR_STORAGE || map_get(&search->seen, node->as.storage)) return;
    map_put(search->arena, &search->seen, node->as.storage, node);
    VEC_PUSH(search->arena, search->found, node->as.storage);
}

Storages kernel_storages(Arena *arena, IrFunc *kernel) {
    StorageSearch search = {.arena = arena};
    IrFuncs functions = ir_reachable_functions(arena, kernel);
    VEC_EACH (fn, functions) ir_walk((*fn)->body, note_storage, &search);
    return search.found;
}

typedef struct {
    FaultSite site;
    size_t index;
} IndexedSite;

static bool is_site(const void *entry, const void *key) {
    const FaultSite *a = &((const IndexedSite *)entry)->site, *b = key;
    return a->entry == b->entry && a->exception == b->exception && span_equal(a->span, b->span);
}

static FaultSite site_of(const EntryPoint *entry, const IrNode *raise) {
    return (FaultSite){entry, raise->as.exception,
                       span_is_users(raise->span) ? raise->span : entry->span};
}

static uint64_t hash_site(FaultSite site) {
    return hash_mix(hash_mix((uintptr_t)site.entry, (uintptr_t)site.exception), site.span.begin);
}

size_t program_site(const Program *program, const EntryPoint *entry, const IrNode *raise) {
    FaultSite site = site_of(entry, raise);
    const IndexedSite *found = table_find(&program->site_index, hash_site(site), is_site, &site);
    return found ? found->index : program->sites.count;
}

typedef struct {
    Arena *arena;
    Program *program;
    Kernel kernel;
} Survey;

static void survey_node(void *context, IrNode *node) {
    Survey *survey = context;
    Program *program = survey->program;
    if (ir_is_lowered_as(node, LOWER_SYNC))
        survey->kernel.is_cooperative |= node->as.builtin->lowering.code == SYNC_GRID;
    if (node->op == IR_EXTERNAL) survey->kernel.is_cooperative |= node->as.external->is_cooperative;
    if ((node->op != IR_RAISE && node->op != IR_FAULT && node->op != IR_WATCH) ||
        program_site(program, survey->kernel.entry, node) < program->sites.count)
        return;
    IndexedSite added = {site_of(survey->kernel.entry, node), program->sites.count};
    table_add(survey->arena, &program->site_index, hash_site(added.site),
              arena_copy(survey->arena, &added, sizeof added));
    VEC_PUSH(survey->arena, program->sites, added.site);
}

void program_add_kernel(Arena *arena, Program *program, const EntryPoint *entry,
                        VariantKind variant, IrFunc *fn) {
    Survey survey = {arena, program, {.fn = fn, .entry = entry, .variant = variant}};
    IrFuncs functions = ir_reachable_functions(arena, fn);
    VEC_EACH (function, functions) ir_walk((*function)->body, survey_node, &survey);
    Storages storages = kernel_storages(arena, fn);
    VEC_EACH (storage, storages)
        if ((*storage)->kind == STORAGE_SHARED)
            survey.kernel.shared_bytes =
                align_up(survey.kernel.shared_bytes, (*storage)->alignment) + (*storage)->size;
    VEC_PUSH(arena, program->kernels, survey.kernel);
}

static bool is_plain_number(const Type *type) {
    return is_real(type) && !is_half(type);
}

bool plan_can_compute(const IrNode *node) {
    if (node->op == IR_ELEMENT) return true;
    if (!node->type || !node->args.count || node->approximate) return false;
    const Type *type = node->type, *operand = VEC_LAST(node->args)->type;
    if (node->op == IR_SELECT) return !is_half(type);
    if (node->op == IR_BITCAST) return operand == type_address && type == type_int64;
    if (!is_plain_number(type) || !is_plain_number(operand)) return false;
    switch (node->op) {
    case IR_BUILTIN: {
        Lowering lowering = node->as.builtin->lowering;
        return lowering.kind == LOWER_LLVM && (string_equal(lowering.name, "llvm.floor") ||
                                               string_equal(lowering.name, "llvm.ceil") ||
                                               string_equal(lowering.name, "llvm.sqrt"));
    }
    case IR_CAST: return !is_float(operand) || !is_integer(type) || type == type_int64;
    case IR_FLOORDIV:
    case IR_MOD: return is_signed(type);
    case IR_SHR: return type != type_uint64;
    case IR_ABS:
    case IR_MIN:
    case IR_MAX: return !is_float(type);
    case IR_FMA:
    case IR_MULHI: return false;
    case IR_ASSUME: return true;
    default: return ir_is_arithmetic(node);
    }
}

const Parameter *parameter_with_leaf(const Interface *interface, size_t leaf) {
    const Parameter *parameter = &VEC_LAST(interface->parameters);
    while (parameter->first_leaf > leaf) parameter--;
    return parameter;
}

bool has_late_results(const EntryPoint *entry) {
    for (size_t i = 0; i < entry->results.count; i++)
        if (entry->is_late[i]) return true;
    return false;
}

unsigned program_needs(const Program *program) {
    unsigned needs = 0;
    VEC_EACH (entry, program->entries) needs |= (*entry)->needs;
    return needs;
}

bool is_in_handle(const EntryPoint *entry, const Buffer *buffer) {
    return entry->handle && buffer->first_leaf < entry->handle->state->leaves.count;
}

bool may_raise_on_device(const Program *program, const EntryPoint *entry) {
    VEC_EACH (site, program->sites)
        if (site->entry == entry || (site->entry->launcher && entry->kind == ENTRY_FUNCTION))
            return true;
    return false;
}

bool are_faults_harmless(const Program *program, const EntryPoint *entry) {
    VEC_EACH (site, program->sites)
        if (site->entry == entry && !site->exception->is_harmless) return false;
    return true;
}
