/* codegen/stub/function_writer.h: what the forms of an array function share. */
#pragma once

#include "codegen/stub/plan.h"

typedef struct {
    PlanWriter w;
    const Prototype *prototype;
    const char *name; /* in Python, as a C string */
    CPaths paths;
    const char *parameters, *arguments; /* each item follows a comma */
    size_t extents;                     /* of all results */
} FunctionWriter;

/* function_header.c */
const char *result_name(Arena *arena, const EntryPoint *entry, size_t index);

/* function_entry.c. Before the forms come pyk_check_NAME, of the arguments, pyk_plan_NAME, and
 * pyk_run_NAME, which also does what must go with a real run. */

/* Unless `status` is set: the plan, for the dry run in `call`. */
void write_rehearsal(FunctionWriter *f);

/* A constructor has its handle last, as a result. */
const char *public_parameters(const FunctionWriter *f);
void begin_constructor(FunctionWriter *f);
void end_form(FunctionWriter *f, const char *stream); /* returns `status` */

/* host_form.c */
void define_host_form(FunctionWriter *f);
