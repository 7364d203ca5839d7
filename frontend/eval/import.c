/* Modules: running their top level, and importing. */
#include <string.h>

#include "compiler/base/embedded.h"
#include "compiler/base/file.h"
#include "frontend/eval/values.h"
#include "frontend/syntax/parse.h"

static Module *module_new(Evaluator *ev, const char *name) {
    Module *module = ARENA_NEW(ev->arena, Module);
    module->name = intern(ev->c, name);
    module->scope = (Scope){.kind = SCOPE_MODULE, .module = module, .prefix = ""};
    scope_bind(ev, &module->scope, intern(ev->c, "__name__"),
               object_string(ev->arena, bytes_of(name)));
    return module;
}

Evaluator *evaluator_new(Compiler *c, EvaluatorSetup setup) {
    Evaluator *ev = ARENA_NEW(c->arena, Evaluator);
    *ev = (Evaluator){
        .c = c, .arena = c->arena, .setup = setup, .none = object_new(c->arena, OBJECT_NONE)};
    Module *types = module_new(ev, "<signature>");
    VEC_PUSH(ev->arena, types->star_libraries, intern(c, "numba"));
    ev->type_scope = types->scope;
    return ev;
}

/* A statement that raises costs only what it would have bound; the rest of the file still counts.
 */
static void run_top_level(Evaluator *ev, Module *module) {
    Module *importer = ev->running;
    size_t steps = ev->steps;
    ev->running = module;
    VEC_EACH (statement, module->tree->as.items) {
        ev->steps = 0;
        Asts one = {statement, 1, 0};
        execute_block(ev, &module->scope, one);
        Object *raised = ev->raised;
        ev->raised = NULL;
        if (raised) skip_code(ev, &module->scope, one, raised);
    }
    ev->running = importer;
    ev->steps = steps;
}

static Module *load_module(Evaluator *ev, const char *name, const Source *source) {
    Module *module = module_new(ev, name);
    module->source = source;
    module->tree = parse_module(ev->c, &ev->c->diags, source);
    if (!module->tree) return NULL;
    map_put(ev->arena, &ev->modules, module->name, module);
    run_top_level(ev, module);
    return module;
}

Module *evaluate_module(Evaluator *ev, const Source *source) {
    const char *stem = path_without_extension(ev->arena, path_name(source->path));
    return load_module(ev, string_equal(stem, "__main__") ? "main" : stem, source);
}

/* Prelude modules are named so that no file of the user's can be mistaken for one. */
Module *prelude_module(Evaluator *ev, const char *stem) {
    Symbol name = intern(ev->c, arena_printf(ev->arena, "<prelude>.%s", stem));
    Module *module = map_get(&ev->modules, name);
    if (module) return module;
    const EmbeddedFile *file =
        embedded_file(arena_printf(ev->arena, "runtime/prelude/%s.py", stem));
    if (file)
        module = load_module(ev, name,
                             source_new(ev->arena, SOURCE_PRELUDE, file->path, file->contents));
    if (!module) internal_error("the prelude's module %s cannot be loaded", stem);
    return module;
}

Function *prelude_function(Evaluator *ev, const char *name) {
    const char *dot = strchr(name, '.');
    Module *module = prelude_module(ev, arena_string(ev->arena, name, (size_t)(dot - name)));
    Object *object = map_get(&module->scope.names, intern(ev->c, dot + 1));
    if (!object || !object_function(object)) internal_error("the prelude has no function %s", name);
    return object_function(object);
}

static Object *import_module(Evaluator *ev, const Module *importer, const char *name, int level,
                             Span span) {
    if (!level && is_library_package(name)) return library_object(ev, name);
    if (importer->source->kind != SOURCE_PRELUDE)
        return object_unknown(ev->arena, span, "the module `%s` is not read at compile time", name);
    Object *object = object_new(ev->arena, OBJECT_MODULE);
    object->as.module = prelude_module(ev, name);
    return object;
}

static void import_from(Evaluator *ev, Scope *scope, const Ast *statement) {
    Symbol from = statement->as.import_from.module;
    Object *module = import_module(ev, scope->module, from ? from : ".",
                                   statement->as.import_from.level, statement->span);
    VEC_EACH (alias, statement->as.import_from.names) {
        Symbol name = (*alias)->as.alias.name, as = (*alias)->as.alias.as;
        if (name[0] != '*')
            scope_bind(ev, scope, as ? as : name,
                       object_attribute(ev, module, name, (*alias)->span));
        else if (module->kind == OBJECT_LIBRARY)
            VEC_PUSH(ev->arena, scope->module->star_libraries, module->as.library);
    }
}

void execute_import(Evaluator *ev, Scope *scope, const Ast *statement) {
    if (statement->kind == AST_IMPORT_FROM) {
        import_from(ev, scope, statement);
        return;
    }
    VEC_EACH (alias, statement->as.items) {
        Symbol name = (*alias)->as.alias.name, as = (*alias)->as.alias.as;
        if (!as) as = name = intern_bytes(ev->c, (Bytes){name, strcspn(name, ".")});
        scope_bind(ev, scope, as, import_module(ev, scope->module, name, 0, (*alias)->span));
    }
}
