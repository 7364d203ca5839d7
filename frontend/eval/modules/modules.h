/* frontend/eval/modules/modules.h: the program as a whole: its modules, the names that `-D` sets,
 * and the work spent on it. Private to frontend/eval/. */
#pragma once

#include "frontend/eval/reading.h"
#include "frontend/eval/tables/array.h"
#include "frontend/eval/values.h"

/* A name that was imported from a module which had not reached its definition yet. */
typedef struct {
    Module *from;
    Symbol name;
    Object *unknown;
} EarlyImport;

enum { FIRST_STEPS = 40000 }; /* what a statement gets until it is known to be needed */

/* The statement of a module's top level that is running. */
typedef struct {
    Scope *scope;
    const Ast *node;
    size_t limit;     /* of its steps */
    Object *exceeded; /* once it is past them */
} Budget;

/* An exception that has been taken out of flight. */
typedef struct {
    Object *why;      /* as `raised`; NULL for none */
    const char *name; /* as `raised_class` */
    Object *class;    /* if it is one of the program's */
} Exception;

typedef struct ProgramState {
    Module *main;
    Strings path;            /* where absolute imports look */
    const char *own_folder;  /* of the main file */
    const char *own_package; /* the folder of its top package, or NULL */
    Map by_path;             /* the real path of a file or folder, as a Symbol, to its Module */
    size_t import_depth;
    bool is_importing_late; /* for a compiled function, after the top level */
    VEC(EarlyImport) early_imports;

    Objects functions; /* the users', at module and class level */
    Map first_names; /* the memory of a mutable value to its option_name when it was first bound */
    Map escaped;     /* skip/: the functions that unknown code may run at any time */
    Map started;     /* the bodies of the functions that ran */
    Objects only_read;       /* by the library's functions that are running */
    Map needed_asserts;      /* to whether running one may change something */
    size_t attempts;         /* the `try` bodies that are running, in any scope */
    Exception handled;       /* by the innermost handler that is running */
    Map probes;              /* Function to Scope */
    Object *may_have_raised; /* the unknown behind the latest statement that might have failed */
    Object *missing_import;  /* the same, for a module that was not found */

    Object *raised_class; /* of the exception in flight, if it is not a builtin */

    size_t memory_before; /* what the arena held when this evaluator was made */
    Budget budget;
} ProgramState;

/* module.c */
Module *module_new(Evaluator *ev, const char *name);
Module *placeholder_new(Evaluator *ev, const char *name, Object *why);

Module *run_main_module(Evaluator *ev, const Source *source, const Ast *tree);

/* The module in the file `path`, which has run or is running. A placeholder if it is unreadable. */
Module *module_in_file(Evaluator *ev, const char *name, const char *path, Span span);

/* import.c: runs the imports inside functions that compiled code has asked for. */
void run_needed_imports(Evaluator *ev);

/* These load nothing, and give NULL for what is not loaded yet. */
Object *loaded_module(Evaluator *ev, const char *name);

/* What one alias of an import statement gives, and its ast_imported_name. */
Object *peek_import(Evaluator *ev, const Scope *scope, const Ast *statement, const Ast *alias,
                    Symbol *bound);

/* Whether a `from ... import *` is of a library or a standard module, and so replaces no data. */
bool imports_only_known_names(const Ast *statement);

/* finder.c. These give NULL when there is no such module. */
void set_import_path(Evaluator *ev, const char *main_path);
const char *module_name_of(Evaluator *ev, const char *path);
Module *find_top_module(Evaluator *ev, const char *name, Span span, bool is_needed);
Module *find_submodule(Evaluator *ev, Module *package, Symbol name, Span span);
Module *package_in_folder(Evaluator *ev, const char *folder, Span span);
bool is_standard_module(const char *name);

/* Adds the real paths of a folder's Python files, and of a package's subpackages', up to `most`. */
void find_sources(Evaluator *ev, const char *folder, bool is_package, size_t most, Symbols *paths);

/* defines.c */
Define *define_for(Evaluator *ev, const Scope *scope, Symbol name);
const char *option_name(Evaluator *ev, const Scope *scope,
                        const char *name);           /* as `-D` spells it; NULL in the prelude */
Object *implied_package(Evaluator *ev, Symbol name); /* that options need not import; or NULL */
Object *define_value(Evaluator *ev, Scope *scope, Define *define);

/* What `name` is to hold in place of `value`, which a statement assigns it. */
Object *apply_defines(Evaluator *ev, Scope *scope, Symbol name, Object *value);
void alias_defines(Evaluator *ev, Symbol alias, const char *module_name);
void finish_defines(Evaluator *ev, Module *module); /* at the end of its top level */

/* Whether `-D` gives it, or `--assume-unchanged` names it: code that is not run leaves it alone. */
bool is_vouched_for(const Evaluator *ev, const Object *value);
bool is_vouched_name(Evaluator *ev, const Scope *scope, Symbol name);

bool check_defines(Evaluator *ev); /* false after reporting one that cannot be computed */

/* probe.c: the body of a `__main__` block, as a function called `__main__`. */
const Function *block_as_function(Evaluator *ev, Scope *scope, const Ast *block);

/* The function that the main module binds to a dotted name, without running any code; or NULL. */
Object *function_named(Evaluator *ev, const char *name);

void note_started(Evaluator *ev, Asts body); /* of a function, which then counts as called */
bool was_started(const Evaluator *ev, const Function *function);

/* Allows for the functions that never ran, other than device code. */
void skip_uncalled(Evaluator *ev, Objects functions);

/* These remember what a function's parameters are given at one place in the file. */
void note_call(Evaluator *ev, Function *function, const Scope *scope, Span call);
void note_unmade_call(Evaluator *ev, Function *function, const Scope *caller, const Ast *call);

/* effort.c */
void start_budget(Evaluator *ev, Scope *scope, const Ast *statement); /* NULL: the full one */

/* Gives `why`, to use instead of doing its subject; or NULL if that work has been granted. */
Object *put_off(Evaluator *ev, Object *why);
Symbol place_of_work(Evaluator *ev, const Ast *statement); /* as such a subject */
