/* codegen/stub/plan.h: prints a launch plan as C, and the checks on arguments that come before it.
 */
#pragma once

#include "codegen/stub/writer.h"

typedef struct {
    Text *out;
    const Program *program;
    const EntryPoint *entry;
    size_t indent;
    Strings updated; /* where the values of a `return` go */
} PlanWriter;

void plan_line(PlanWriter *w, const char *format, ...) PRINTF_LIKE(2);

/* The C parameters of an entry point, as `, TYPE a0, TYPE a1`, and the path to each leaf. */
const char *parameter_list(Arena *arena, const Prototype *prototype, CPaths *paths);

/* `entry: part`, as a C string. */
const char *quoted_name(Arena *arena, const char *entry, const char *part);

/* Returns from the C function if an array or pointer, which is at `paths`, is invalid. */
void write_check(PlanWriter *w, const Type *type, const CPath *paths);
void write_argument_checks(PlanWriter *w, CPaths paths);

/* `data, ndim, shape, strides`, as the stub's functions on arrays take them. */
const char *array_geometry(Arena *arena, const Type *type, const CPath *paths);

/* One of the entry point's plans, given a C expression for each of its parameters. It needs
 * `pyk_status status`, and for a kernel `pyk_launch launch`, for the others `pyk_call *call`. */
void write_plan(PlanWriter *w, const IrFunc *plan, Strings parameters);

/* The plans that it calls, as C functions. */
void define_called_plans(PlanWriter *w, IrFunc *plan);

/* plan_values.c */
const char *plan_value(Arena *arena, const IrNode *value);
const char *plan_value_list(Arena *arena, IrNodes values);
const char *plan_expression(Arena *arena, const IrNode *node); /* needs a cast to its type */
