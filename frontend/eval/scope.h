/* frontend/eval/scope.h: modules, and the scopes that names live in. */
#pragma once

#include "frontend/syntax/ast.h"

typedef struct Object Object;
typedef VEC(Object *) Objects;
typedef struct Module Module;

typedef enum { SCOPE_MODULE, SCOPE_CLASS, SCOPE_FUNCTION } ScopeKind;

typedef struct Scope {
    ScopeKind kind;
    struct Scope *outer;
    Module *module;
    const char *prefix;            /* of the dotted names of what is defined here: "" or "Outer." */
    Map names;                     /* Symbol to Object */
    Symbols globals, nonlocals;    /* as declared */
    Map decorated;                 /* Symbol to Decorated */
    unsigned loops, attempts;      /* the loops and `try` bodies that are running in it */
    Map watches;                   /* skip/skip.c: the names that escaped functions use */
    Object *escaped;               /* why unknown code may set any name at any time; or NULL */
    VEC(MapEntry) history;         /* the old and new value of each binding in those `try` bodies */
    Object *result;                /* in a rehearsal: what paths that may be taken have returned */
    Map unrun;                     /* the tree of something inside to its unrun_scope */
    size_t modules;                /* of such a scope: how many had been read when it was made */
    bool is_probe;                 /* of a function that is run only to see what it defines */
    const struct Function *probed; /* that function */
} Scope;

/* What a decorated `def` went through. A project's own decorators may hide a kernel. */
typedef struct {
    Object *inner;     /* the last that was one of Numba's functions, or else the plain one */
    Object *decorator; /* the one that was applied to `inner`; NULL if none was */
    Object *result;
    bool makes_kernel; /* `cuda.jit` is among the decorators, whatever it was given */
} Decorated;

typedef enum { MODULE_NEW, MODULE_RUNNING, MODULE_DONE } ModuleState;

/* A module that is not read is a *placeholder*: its attributes are unknown, but `-D` can set them.
 * One also stands for an unknown object whose attributes `-D` names. */
struct Module {
    Symbol name;
    ModuleState state;
    Strings folders;      /* of a package; none for a plain module */
    const char *folder;   /* where its relative imports start */
    const Source *source; /* NULL for a placeholder or a namespace package */
    const Ast *tree;
    Object *object;
    Scope scope;
    Object *absence;  /* of a placeholder: the unknown that says why */
    Object *obstacle; /* the unknown that says why importing it may raise ImportError; or NULL */
    bool is_missing;  /* a placeholder whose import may fail where the program runs */
    const struct Function
        *main_block;        /* its `if __name__ == "__main__":`, as a function; or NULL */
    Object *unread_star;    /* the unknown for a `from ... import *` that may bind any name */
    Symbols star_libraries; /* from `from math import *` and the like, in order */
};
