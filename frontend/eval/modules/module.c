/* Reads modules, and runs their top level. */
#include <string.h>

#include "compiler/base/embedded.h"
#include "compiler/base/file.h"
#include "frontend/eval/flow/flow.h"
#include "frontend/syntax/decode.h"
#include "frontend/syntax/magics.h"
#include "frontend/syntax/parse.h"
#include "frontend/syntax/private_names.h"

/* NULL after reporting. */
static const Ast *read_tree(Compiler *c, const Source *source) {
    const Ast *tree = parse_module(c, &c->diags, source);
    if (tree) mangle_private_names(c, (Ast *)tree);
    return tree;
}

static void set_text(Evaluator *ev, Module *module, const char *name, const char *text) {
    map_put(ev->arena, &module->scope.names, intern(ev->c, name),
            object_string(ev->arena, bytes_of(text)));
}

Module *module_new(Evaluator *ev, const char *name) {
    Module *module = ARENA_NEW(ev->arena, Module);
    module->name = intern(ev->c, name);
    module->scope = (Scope){.kind = SCOPE_MODULE, .module = module, .prefix = ""};
    module->object = object_new(ev->arena, OBJECT_MODULE);
    module->object->as.module = module;
    set_text(ev, module, "__name__", name);
    return module;
}

Module *placeholder_new(Evaluator *ev, const char *name, Object *why) {
    Module *module = module_new(ev, name);
    module->state = MODULE_DONE;
    module->absence = why;
    return module;
}

Evaluator *evaluator_new(Compiler *c, EvaluatorSetup setup) {
    Evaluator *ev = ARENA_NEW(c->arena, Evaluator);
    *ev = (Evaluator){.c = c,
                      .arena = c->arena,
                      .setup = setup,
                      .none = object_new(c->arena, OBJECT_NONE),
                      .program = ARENA_NEW(c->arena, ProgramState)};
    ev->program->memory_before = c->arena->reserved;
    start_budget(ev, NULL, NULL);
    Module *types = module_new(ev, "<signature>");
    VEC_PUSH(ev->arena, types->star_libraries, intern(c, "numba"));
    ev->type_scope = types->scope;
    return ev;
}

/* In a cycle, Python succeeds or fails by which module is imported first. We let all succeed. */
static void finish_early_imports(Evaluator *ev, const Module *module) {
    VEC_EACH (early, ev->program->early_imports) {
        Object *value = early->from == module ? map_get(&module->scope.names, early->name) : NULL;
        if (value) *early->unknown = *value;
    }
}

/* A function's import may run at any time, or never, so its changes to others are unknown. */
static void doubt_changes(Evaluator *ev, Module *module) {
    Object *why = object_unknown(ev->arena, (Span){module->source, 0, 0},
                                 "this module may change it, and is imported inside a function");
    forget_changes(find_changes(ev, &module->scope, module->tree->as.items, true), why);
}

/* The importer's statement goes on afterwards as if nothing had happened. */
static void run_top_level(Evaluator *ev, Module *module) {
    Evaluator outer = *ev;
    ProgramState before = *ev->program;
    ev->program->attempts = 0;
    ev->program->missing_import = NULL;
    ev->running = module;
    ev->raised = NULL;
    ev->depth = 0;
    ev->program->import_depth++;
    module->state = MODULE_RUNNING;
    execute_block(ev, &module->scope, module->tree->as.items);
    if (ev->program->is_importing_late && span_is_users(module->tree->span))
        doubt_changes(ev, module);
    finish_defines(ev, module);
    finish_early_imports(ev, module);
    module->state = MODULE_DONE;
    module->obstacle = ev->program->missing_import;
    ev->program->import_depth--;
    ev->program->attempts = before.attempts;
    ev->program->budget = before.budget;
    ev->program->may_have_raised = before.may_have_raised;
    ev->program->missing_import = before.missing_import;
    ev->running = outer.running;
    ev->raised = outer.raised;
    ev->depth = outer.depth;
    ev->steps = outer.steps;
}

static Module *register_file(Evaluator *ev, const char *name, Symbol real_path) {
    Module *module = module_new(ev, name);
    module->folder = path_folder(ev->arena, real_path);
    if (string_equal(path_name(real_path), "__init__.py"))
        VEC_PUSH(ev->arena, module->folders, module->folder);
    set_text(ev, module, "__file__", real_path);
    if (ev->rehearsal) set_text(ev, module, "__name__", "__main__");
    map_put(ev->arena, &ev->program->by_path, real_path, module);
    return module;
}

/* A mistake in an imported file matters only if something from it is needed. */
static void read_module(Evaluator *ev, Module *module, const char *path, Span span) {
    Compiler *c = ev->c;
    Bytes raw;
    size_t before = c->diags.list.count;
    int error = file_read(ev->arena, path, LIMIT_SOURCE_BYTES, &raw);
    if (error) {
        diag_error(&c->diags, span, "%s: %s", path, strerror(error));
    } else {
        compiler_add_input(c, path);
        module->source = decode_source(c, path, raw);
    }
    if (module->source) module->tree = read_tree(c, module->source);
    if (!module->tree) {
        const Diag *problem = diags_first_error(&c->diags, before);
        module->state = MODULE_DONE;
        module->absence =
            object_unknown(ev->arena, problem->span, "the module `%s` cannot be read: %s",
                           module->name, problem->text);
    }
    c->diags.list.count = before;
}

Module *module_in_file(Evaluator *ev, const char *name, const char *path, Span span) {
    Symbol real_path = intern(ev->c, path_absolute(ev->arena, path));
    Module *module = map_get(&ev->program->by_path, real_path);
    if (!module && ev->program->import_depth >= LIMIT_IMPORT_DEPTH)
        return placeholder_new(ev, name,
                               object_unknown(ev->arena, span,
                                              "imports are nested more than %d deep",
                                              LIMIT_IMPORT_DEPTH));
    if (!module) {
        module = register_file(ev, name, real_path);
        read_module(ev, module, path_from_here(ev->arena, real_path), span);
    }
    if (module->state == MODULE_NEW) run_top_level(ev, module);
    return module;
}

typedef struct {
    const char *package;
    bool found;
} OwnImports;

static bool names_package(const char *dotted, const char *package) {
    return bytes_equal((Bytes){dotted, strcspn(dotted, ".")}, bytes_of(package));
}

static void find_own_imports(void *context, const Ast *node) {
    OwnImports *own = context;
    if (node->kind == AST_IMPORT_FROM)
        own->found |=
            node->as.import_from.level || names_package(node->as.import_from.module, own->package);
    else if (node->kind == AST_ALIAS)
        own->found |= names_package(node->as.alias.name, own->package);
    else if (!ast_is_expression(node))
        ast_each_child(node, find_own_imports, own);
}

static void run_packages_down_to(Evaluator *ev, const char *folder) {
    if (!string_equal(folder, ev->program->own_package))
        run_packages_down_to(ev, path_folder(ev->arena, folder));
    package_in_folder(ev, folder, (Span){0});
}

/* As in Python, the packages around a file run first; but only if it imports from them. */
static void run_own_packages(Evaluator *ev, const Module *module) {
    if (!ev->program->own_package) return;
    OwnImports own = {path_name(ev->program->own_package), false};
    find_own_imports(&own, module->tree);
    if (own.found) run_packages_down_to(ev, module->folder);
}

Module *run_main_module(Evaluator *ev, const Source *source, const Ast *tree) {
    set_import_path(ev, source->path);
    Module *module = register_file(ev, module_name_of(ev, source->path),
                                   intern(ev->c, path_absolute(ev->arena, source->path)));
    module->source = source;
    module->tree = tree;
    ev->program->main = module;
    run_own_packages(ev, module);
    if (module->state == MODULE_NEW) run_top_level(ev, module);
    return module;
}

Module *evaluate_module(Evaluator *ev, const Source *source) {
    const Ast *tree = read_tree(ev->c, source);
    if (!tree) return NULL;
    Module *module = run_main_module(ev, source, expand_magics(ev->c, tree));
    run_needed_imports(ev);
    skip_uncalled(ev, ev->program->functions);
    return check_defines(ev) ? module : NULL;
}

const Map *modules_by_path(const Evaluator *ev) {
    return &ev->program->by_path;
}

/* Prelude modules are named so that no file of the user's can be mistaken for one. */
Module *prelude_module(Evaluator *ev, const char *stem) {
    Symbol name = intern(ev->c, arena_printf(ev->arena, "<prelude>.%s", stem));
    Module *module = map_get(&ev->modules, name);
    if (module) return module;
    const EmbeddedFile *file =
        embedded_file(arena_printf(ev->arena, "runtime/prelude/%s.py", stem));
    if (!file) internal_error("the prelude has no module %s", stem);
    module = module_new(ev, name);
    module->source = source_new(ev->arena, SOURCE_PRELUDE, file->path, file->contents);
    module->tree = parse_module(ev->c, &ev->c->diags, module->source);
    if (!module->tree) internal_error("the prelude's module %s cannot be parsed", stem);
    map_put(ev->arena, &ev->modules, name, module);
    run_top_level(ev, module);
    return module;
}

Function *prelude_function(Evaluator *ev, const char *name) {
    const char *dot = strchr(name, '.');
    Module *module = prelude_module(ev, arena_string(ev->arena, name, (size_t)(dot - name)));
    Object *object = map_get(&module->scope.names, intern(ev->c, dot + 1));
    if (!object || !object_function(object)) internal_error("the prelude has no function %s", name);
    return object_function(object);
}
