/* frontend/syntax/binding.h: matches a call's arguments to a function's parameters, by Python's
 * rules. It deals in indices, so module code and device code share it. */
#pragma once

#include "frontend/syntax/ast.h"

#define BINDING_DEFAULT SIZE_MAX

typedef struct {
    Asts parameters;        /* as ast_parameter_list gives them */
    size_t *argument;       /* for each parameter: an argument's index, or BINDING_DEFAULT */
    size_t star, star_star; /* the indices of `*args` and `**kwargs`, or SIZE_MAX */
    VEC(size_t) extra_positional, extra_keywords; /* the arguments that those two collect */
    const char *problem;                          /* NULL when the call fits */
} Binding;

/* The call has `positional` arguments, followed by one for each of `keywords`. */
Binding bind_arguments(Arena *arena, const Ast *function, size_t positional, Symbols keywords);

/* The expression of each parameter's default, or NULL, in the order of ast_parameter_list. */
Asts parameter_defaults(Arena *arena, const Ast *function);
