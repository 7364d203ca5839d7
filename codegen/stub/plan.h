/* codegen/stub/plan.h: prints a launch plan as C, and the checks on arguments that come before it.
 */
#pragma once

#include "codegen/stub/writer.h"

typedef struct {
    Text *out;
    const Program *program;
    const EntryPoint *entry;
    size_t indent;
    Strings updated;     /* where the values of a `return` go */
    Map texts;           /* the values that have no variable, to their expressions */
    Map uses;            /* each value to the block of its only use, or else to itself */
    size_t first_kernel; /* of a kernel's plan, which counts from there */
} PlanWriter;

void plan_line(PlanWriter *w, const char *format, ...) PRINTF_LIKE(2);

/* The C parameters of an entry point, as `, TYPE a0, TYPE a1`, and the path to each leaf. */
const char *parameter_list(Arena *arena, const Prototype *prototype, CPaths *paths);

/* `entry: part`, as a C string. */
const char *quoted_name(Arena *arena, const char *entry, const char *part);

/* The rows of a table of pyk_rule, and what they apply to. */
typedef struct {
    Text rules, views;
    size_t count;
} Checks;

Checks no_checks(Arena *arena);
void add_rule(PlanWriter *w, Checks *checks, const Type *type,
              const CPath *paths); /* of an array or pointer */

/* Each returns from the C function if one is invalid. */
void write_checks(PlanWriter *w, Checks *checks, const char *role);
void write_argument_checks(PlanWriter *w, CPaths paths);

/* `data, ndim, shape, strides`, as the stub's functions on arrays take them. */
const char *array_geometry(Arena *arena, const Type *type, const CPath *paths);

/* One of the entry point's plans, given a C expression for each of its parameters. It needs
 * `pyk_status status`, and for a kernel `const pyk_launch *launch` and `int first`, for the others
 * `pyk_call *call`. */
void write_plan(PlanWriter *w, const IrFunc *plan, Strings parameters);

/* The plans that it calls, as C functions, unless they are among the `defined`. */
void define_called_plans(PlanWriter *w, IrFunc *plan, Map *defined);

/* plan_values.c */
const char *plan_value(const PlanWriter *w, const IrNode *value);
const char *plan_value_list(const PlanWriter *w, IrNodes values);
const char *plan_expression(const PlanWriter *w, const IrNode *node); /* of the node's type */

/* Notes which values can be written where they are used. */
void find_uses(PlanWriter *w, const IrBlock *block);
bool needs_variable(const PlanWriter *w, const IrNode *node, const IrBlock *block);
