/* Import statements, and the attributes of modules. */
#include <string.h>

#include "compiler/base/file.h"
#include "frontend/eval/modules/modules.h"
#include "frontend/eval/values/common.h"

typedef struct {
    Evaluator *ev;
    Scope *scope;
    Span span;
    bool is_needed; /* however large the package */
} Import;

static Module *missing_module(const Import *im, const char *name) {
    Evaluator *ev = im->ev;
    Symbol key = intern(ev->c, arena_printf(ev->arena, "<missing>.%s", name));
    Module *module = map_get(&ev->modules, key);
    if (!module) {
        bool is_standard = is_standard_module(name);
        Object *why = object_unknown(ev->arena, im->span, "the module `%s` is not %s", name,
                                     is_standard ? "read at compile time" : "on the import path");
        with_cause(why, is_standard ? CAUSE_STANDARD_MODULE : CAUSE_MISSING_MODULE,
                   intern(ev->c, name));
        module = placeholder_new(ev, name, why);
        module->is_missing = !is_standard;
        map_put(ev->arena, &ev->modules, key, module);
    }
    if (module->is_missing) ev->program->missing_import = module->absence;
    return module;
}

static Module *import_below(const Import *im, Module *package, Symbol name) {
    Evaluator *ev = im->ev;
    const char *full_name = arena_printf(ev->arena, "%s.%s", package->name, name);
    Module *module = find_submodule(ev, package, name, im->span);
    if (module) return module;
    Object *bound = map_get(&package->scope.names, name);
    if (bound && bound->kind == OBJECT_MODULE && !bound->as.module->is_missing)
        return bound->as.module;
    module = package->absence ? placeholder_new(ev, full_name, package->absence)
                              : missing_module(im, full_name);
    module->is_missing |= package->is_missing;
    if (!bound) map_put(ev->arena, &package->scope.names, name, module->object);
    return module;
}

/* Imports each part of `dotted` in turn, from `package` or else from the import path. */
static Module *import_dotted(const Import *im, Module *package, const char *dotted) {
    for (const char *at = dotted; *at; at += *at == '.') {
        Symbol part = intern_bytes(im->ev->c, (Bytes){at, strcspn(at, ".")});
        package = package ? import_below(im, package, part)
                          : find_top_module(im->ev, part, im->span, im->is_needed);
        if (!package) package = missing_module(im, part);
        if (package->obstacle) im->ev->program->missing_import = package->obstacle;
        at += strlen(part);
    }
    return package;
}

static Object *import_absolute(const Import *im, const char *name) {
    bool is_cupys = (im->ev->rehearsal && string_equal(name, "cupy")) || /* for the types' sake */
                    has_word(" cupy.fft cupy.linalg cupy.random ", name) ||
                    starts_with(name, "cupyx.scipy");
    if (is_cupys || is_library_package(name)) return library_object(im->ev, name);
    if (span_is_users(im->span)) return import_dotted(im, NULL, name)->object;
    char *stem = arena_string(im->ev->arena, name, strlen(name));
    for (char *dot = stem; (dot = strchr(dot, '.'));) *dot = '/';
    return prelude_module(im->ev, stem)->object;
}

static Object *import_relative(const Import *im, const char *name, int level) {
    const char *folder = im->scope->module->folder;
    while (--level) folder = path_folder(im->ev->arena, folder);
    return import_dotted(im, package_in_folder(im->ev, folder, im->span), name ? name : "")->object;
}

/* CuPy's types, constants and functions mean what NumPy's do. */
static Object *shared_with_numpy(Evaluator *ev, const Module *module, Symbol name) {
    if (!string_equal(module->name, "cupy")) return NULL;
    Object *value = library_object(ev, arena_printf(ev->arena, "cupy.%s", name));
    return value->kind != OBJECT_LIBRARY || ev->setup.is_builtin(value->as.library) ? value : NULL;
}

static Object *placeholder_attribute(Evaluator *ev, Module *module, Symbol name, Span span) {
    const char *dotted = arena_printf(ev->arena, "%s.%s", module->name, name);
    if (has_word(" gc time timeit ", module->name) && ev->setup.is_builtin(dotted))
        return library_object(ev, dotted);
    Object *shared = shared_with_numpy(ev, module, name);
    if (shared) return shared;
    Object *value = arena_copy(ev->arena, module->absence, sizeof *value);
    if (span.source && is_standard_module(module->name)) value->as.unknown.span = span;
    return apply_defines(ev, &module->scope, name, value);
}

static Object *computed_attribute(Evaluator *ev, Module *module, Symbol name, Span span) {
    Object *getter = map_get(&module->scope.names, intern(ev->c, "__getattr__"));
    if (!getter || ev->raised) return NULL;
    Object *value = call_object(
        ev, getter, &(Arguments){OBJECTS(object_string(ev->arena, bytes_of(name))), .span = span});
    if (ev->raised) value = NULL;
    ev->raised = NULL;
    return value;
}

Object *module_attribute(Evaluator *ev, Module *module, Symbol name, Span span) {
    Object *value = scope_own(ev, &module->scope, name);
    if (value) return value;
    if (module->absence) return placeholder_attribute(ev, module, name, span);
    Module *submodule = find_submodule(ev, module, name, span);
    if (submodule) return submodule->object;
    value = star_imported(ev, module, name);
    if (!value) value = computed_attribute(ev, module, name, span);
    return value ? value : module->unread_star;
}

/* Whatever the module has bound so far, the import may replace. */
static void import_unread_star(const Import *im, const Module *from, const Object *why) {
    Evaluator *ev = im->ev;
    if (from->absence && is_standard_module(from->name)) return;
    const char *text = arena_printf(ev->arena, "`from %s import *` may set it", from->name);
    forget_names(ev, &im->scope->module->scope, unknown_because(ev->arena, why, im->span, text));
}

bool imports_only_known_names(const Ast *statement) {
    Symbol module = statement->as.import_from.module;
    return !statement->as.import_from.level &&
           (is_library_package(module) || is_standard_module(module));
}

static void import_library_star(const Import *im, Symbol library) {
    VEC_PUSH(im->ev->arena, im->scope->module->star_libraries, library);
    MAP_EACH (binding, im->scope->names) {
        Object *member =
            (*binding)->value ? library_member(im->ev, library, (*binding)->key) : NULL;
        if (member) scope_bind(im->ev, im->scope, (*binding)->key, member);
    }
}

static bool import_listed(const Import *im, Module *from) {
    Evaluator *ev = im->ev;
    Object *all = map_get(&from->scope.names, intern(ev->c, "__all__"));
    if (!all || !is_sequence(all) || first_unknown(all->as.items)) return false;
    Objects names = object_sequence(ev->arena, OBJECT_LIST, all->as.items)->as.items;
    VEC_EACH (item, names) {
        if ((*item)->kind != OBJECT_STRING) continue;
        Symbol name = intern_bytes(ev->c, (*item)->as.string);
        Object *value = module_attribute(ev, from, name, im->span);
        if (value) scope_bind(ev, im->scope, name, value);
    }
    return true;
}

static void import_star(const Import *im, Module *from) {
    if (from == im->scope->module) return;
    if (!from->absence && import_listed(im, from)) return;
    Object *unread = from->absence ? from->absence : from->unread_star;
    if (unread) import_unread_star(im, from, unread);
    VEC_EACH (library, from->star_libraries) import_library_star(im, *library);
    MAP_EACH (binding, from->scope.names) {
        Symbol name = (*binding)->key;
        if ((*binding)->value && name[0] != '_')
            scope_bind(im->ev, im->scope, name, (*binding)->value);
    }
}

static Object *import_name(const Import *im, Object *source, const Ast *alias) {
    Evaluator *ev = im->ev;
    Symbol name = alias->as.alias.name;
    if (source->kind != OBJECT_MODULE) return object_attribute(ev, source, name, alias->span);
    Module *from = source->as.module;
    if (alias->as.alias.as)
        alias_defines(ev, alias->as.alias.as, arena_printf(ev->arena, "%s.%s", from->name, name));
    Object *value = module_attribute(ev, from, name, alias->span);
    if (value && value->kind == OBJECT_MODULE && value->as.module->obstacle)
        ev->program->missing_import = value->as.module->obstacle;
    if (value) return value;
    value = object_unknown(ev->arena, alias->span, "the module `%s` has no `%s`", from->name, name);
    if (from->state == MODULE_RUNNING)
        VEC_PUSH(ev->arena, ev->program->early_imports, (EarlyImport){from, name, value});
    ev->program->missing_import = value;
    return value;
}

static Object *import_source(const Import *im, const Ast *statement) {
    Symbol from = statement->as.import_from.module;
    int level = statement->as.import_from.level;
    return level ? import_relative(im, from, level) : import_absolute(im, from);
}

static void import_from(Evaluator *ev, Scope *scope, const Ast *statement) {
    Asts aliases = statement->as.import_from.names;
    bool is_star = aliases.items[0]->as.alias.name[0] == '*';
    Import im = {ev, scope, statement->span, is_star};
    Object *source = import_source(&im, statement);
    if (is_star && source->kind == OBJECT_LIBRARY) import_library_star(&im, source->as.library);
    if (is_star && source->kind == OBJECT_MODULE) import_star(&im, source->as.module);
    if (is_star) return;
    VEC_EACH (alias, aliases) {
        Symbol as = (*alias)->as.alias.as;
        scope_bind(ev, scope, as ? as : (*alias)->as.alias.name, import_name(&im, source, *alias));
    }
}

/* `import a.b` runs both modules, and binds `a`. */
static Object *import_alias(const Import *im, const Ast *alias) {
    Object *module = import_absolute(im, alias->as.alias.name);
    return alias->as.alias.as ? module : import_absolute(im, ast_imported_name(im->ev->c, alias));
}

void execute_import(Evaluator *ev, Scope *scope, const Ast *statement) {
    if (statement->kind == AST_IMPORT_FROM) {
        import_from(ev, scope, statement);
        return;
    }
    VEC_EACH (alias, statement->as.items) {
        Import im = {ev, scope, (*alias)->span, false};
        Symbol as = (*alias)->as.alias.as;
        if (as) alias_defines(ev, as, (*alias)->as.alias.name);
        scope_bind(ev, scope, ast_imported_name(ev->c, *alias), import_alias(&im, *alias));
    }
}

static Object *put_off_import(Evaluator *ev, const Ast *statement) {
    Object *why = object_unknown(ev->arena, statement->span, "this import was put off");
    return put_off(ev, with_cause(why, CAUSE_FUNCTION_IMPORT, place_of_work(ev, statement)));
}

static void run_if_needed(void *context, const Ast *node) {
    const Import *im = context;
    if (node->kind != AST_IMPORT && node->kind != AST_IMPORT_FROM) {
        if (!ast_is_expression(node)) ast_each_child(node, run_if_needed, context);
    } else if (!put_off_import(im->ev, node)) {
        start_budget(im->ev, im->scope, NULL);
        execute_import(im->ev, scope_new(im->ev, SCOPE_FUNCTION, im->scope, NULL), node);
    }
}

void run_needed_imports(Evaluator *ev) {
    const Map *modules = &ev->program->by_path; /* which grows */
    ev->program->is_importing_late = true;
    for (size_t i = 0; ev->setup.effort->granted.count && i < modules->entries.count; i++) {
        Module *module = modules->entries.items[i]->value;
        if (module->tree) run_if_needed(&(Import){.ev = ev, .scope = &module->scope}, module->tree);
    }
    ev->program->is_importing_late = false;
}

Object *function_import(Evaluator *ev, const Function *function, const Ast *statement,
                        const Ast *alias) {
    Object *why = put_off_import(ev, statement);
    if (why) return why;
    Import im = {ev, function->scope, statement->span, false};
    return statement->kind == AST_IMPORT ? import_alias(&im, alias) : import_source(&im, statement);
}

Object *loaded_module(Evaluator *ev, const char *name) {
    MAP_EACH (entry, ev->program->by_path) {
        Module *module = (*entry)->value;
        if (string_equal(module->name, name)) return module->object;
    }
    return NULL;
}

/* The full name of the module that a `from` statement names. */
static const char *source_name(Evaluator *ev, const Scope *scope, const Ast *statement) {
    const char *name = statement->as.import_from.module, *folder = scope->module->folder;
    if (!statement->as.import_from.level || !folder) return name ? name : "";
    for (int level = statement->as.import_from.level; --level;)
        folder = path_folder(ev->arena, folder);
    const char *package = module_name_of(ev, folder);
    return name ? arena_printf(ev->arena, "%s.%s", package, name) : package;
}

Object *peek_import(Evaluator *ev, const Scope *scope, const Ast *statement, const Ast *alias,
                    Symbol *bound) {
    Symbol name = alias->as.alias.name, as = alias->as.alias.as;
    *bound = ast_imported_name(ev->c, alias);
    if (statement->kind == AST_IMPORT && is_library_package(name))
        return library_object(ev, as ? name : *bound);
    if (statement->kind == AST_IMPORT) return loaded_module(ev, as ? name : *bound);
    const char *from = source_name(ev, scope, statement);
    Object *source = is_library_package(from) ? library_object(ev, from) : loaded_module(ev, from);
    return source && name[0] != '*' ? peek_attribute(ev, source, name) : NULL;
}
