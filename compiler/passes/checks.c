/* What a kernel may not do, said in the user's terms before ptxas could say it in its own. */
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"

static bool check_storage(Compiler *c, IrFunc *kernel, StorageKind kind) {
    bool is_shared = kind == STORAGE_SHARED;
    size_t total = 0, limit = is_shared ? LIMIT_SHARED_BYTES : LIMIT_LOCAL_BYTES;
    const IrStorage *culprit = NULL;
    Storages storages = kernel_storages(c->arena, kernel);
    VEC_EACH (storage, storages) {
        if ((*storage)->kind != kind) continue;
        total = align_up(total, (*storage)->alignment) + (*storage)->size;
        if (total > limit && !culprit) culprit = *storage;
    }
    if (!culprit) return true;
    Diag *diag = diag_error(&c->diags, span_is_users(culprit->span) ? culprit->span : kernel->span,
                            "`%s` needs %zu bytes of %s memory, and the limit is %zu", kernel->name,
                            total, is_shared ? "static shared" : "local", limit);
    diag_help(diag,
              is_shared
                  ? "use smaller arrays, or shape 0 for dynamic shared memory, which can be larger"
                  : "use smaller arrays, or pass a scratch array with a row for each thread");
    return false;
}

static bool check_parameters(Compiler *c, const IrFunc *kernel, const Interface *interface) {
    size_t bytes = 0;
    for (size_t leaf = 0; leaf < interface->leaves.count; leaf++)
        if (interface->is_argument[leaf])
            bytes = align_up(bytes, interface->leaves.items[leaf]->size) +
                    interface->leaves.items[leaf]->size;
    if (bytes <= LIMIT_PARAMETER_BYTES) return true;
    diag_help(diag_error(&c->diags, kernel->span,
                         "the parameters of `%s` take %zu bytes, and the limit is %d", kernel->name,
                         bytes, LIMIT_PARAMETER_BYTES),
              "pass long tuples as arrays");
    return false;
}

/* On the CPU a thread can be suspended only in the kernel's own body. */
static bool check_waits(Compiler *c, IrFunc *kernel) {
    IrFuncs functions = ir_reachable_functions(c->arena, kernel);
    VEC_EACH (fn, functions) {
        if (*fn == kernel || !((*fn)->effects & EFFECT_WAITS) || c->settings.target != TARGET_CPU)
            continue;
        diag_help(
            diag_error(&c->diags, (*fn)->span,
                       "`%s` waits for other threads and is %s, which the CPU target cannot run",
                       (*fn)->name, (*fn)->is_recursive ? "recursive" : "too large to inline"),
            "move the barrier or warp operation into the kernel");
        return false;
    }
    return true;
}

typedef struct {
    Arena *arena;
    const IrNode *found;
} WriteSearch;

static void note_write_to_table(void *context, IrNode *node) {
    WriteSearch *search = context;
    if (search->found || (node->op != IR_STORE && node->op != IR_ATOMIC && node->op != IR_COPY))
        return;
    if (may_be_in_table(search->arena, node->args.items[0])) search->found = node;
}

/* Types catch this for arrays, but a record does not remember where it lies. */
static bool check_tables(Compiler *c, IrFunc *kernel) {
    WriteSearch search = {c->arena, NULL};
    bool has_table = false;
    Storages storages = kernel_storages(c->arena, kernel);
    VEC_EACH (storage, storages) has_table |= (*storage)->kind == STORAGE_CONSTANT;
    if (has_table) ir_walk(kernel->body, note_write_to_table, &search);
    if (search.found)
        diag_help(
            diag_error(&c->diags, search.found->span,
                       "this writes to a module-level array, which is read-only in device code"),
            "pass the array as an argument of `%s`", kernel->name);
    return !search.found;
}

static void count_loop(void *count, IrNode *node) {
    *(size_t *)count += ir_is_loop(node);
}

static bool refuse_size(Compiler *c, const IrFunc *fn, size_t count, const char *what, int limit) {
    diag_help(diag_error(&c->diags, fn->span,
                         "`%s` has %zu %s with what it inlines, and the limit is %d", fn->name,
                         count, what, limit),
              "use a loop in place of repeated code, or split it into several kernels");
    return false;
}

/* The time that LLVM and ptxas take grows much faster than a function. */
static bool check_size(Compiler *c, IrFunc *kernel) {
    IrFuncs functions = ir_reachable_functions(c->arena, kernel);
    VEC_EACH (fn, functions) {
        size_t operations = ir_block_size((*fn)->body), loops = 0;
        ir_walk((*fn)->body, count_loop, &loops);
        if (operations > LIMIT_OPERATIONS)
            return refuse_size(c, *fn, operations, "operations", LIMIT_OPERATIONS);
        if (loops > LIMIT_LOOPS) return refuse_size(c, *fn, loops, "loops", LIMIT_LOOPS);
    }
    return true;
}

bool check_kernel(Compiler *c, IrFunc *kernel, const Interface *interface) {
    return check_size(c, kernel) && check_storage(c, kernel, STORAGE_SHARED) &&
           check_storage(c, kernel, STORAGE_LOCAL) && check_parameters(c, kernel, interface) &&
           check_waits(c, kernel) && check_tables(c, kernel);
}
