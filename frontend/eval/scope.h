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
    const char *prefix;         /* of the dotted names of what is defined here: "" or "Outer." */
    Map names;                  /* Symbol to Object */
    Symbols globals, nonlocals; /* as declared */
} Scope;

struct Module {
    Symbol name;
    const char *folder; /* of a package; NULL for a plain module */
    const Source *source;
    const Ast *tree;
    Scope scope;
    Symbols star_libraries; /* from `from math import *` and the like, in order */
};
