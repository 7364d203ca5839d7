/* frontend/ssa/builder.h: what the parts of SSA construction share. Private to this folder. */
#pragma once

#include "compiler/ir/build.h"
#include "frontend/ssa/ssa.h"

/* A structure being built, and the variables whose values its jumps carry. */
typedef struct {
    IrNode *node;
    IrBlock *outer;
    Symbols variables;
    IrNodes before; /* their values on entry */
} Join;

typedef struct {
    const Join *exit, *repeat;
} LoopTargets;

typedef struct {
    Compiler *c;
    Arena *arena;
    Evaluator *ev;
    IrBuilder b;
    SsaFunction *function;
    Map values;   /* each local variable's current value */
    Map inner;    /* name to SsaFunction, for names that one def or lambda alone binds */
    Map closures; /* def or lambda node to SsaFunction */
    Map literal;  /* expressions known to be, or not to be, all literals */
    LoopTargets loop;
} Builder;

/* builder.c */
IrNode *emit(Builder *s, IrOp op, Span span, const char *name, const void *detail, IrNodes args);
IrNode *emit_operator(Builder *s, Span span, const char *function, const char *spelling,
                      IrNodes args);
IrNode *emit_constant(Builder *s, Span span, Object *value);
IrNode *refuse(Builder *s, Span span, const char *what, const char *help);
void bind_variable(Builder *s, Symbol name, IrNode *value);

/* The local variables that running `code` may assign. */
Symbols assigned_variables(Builder *s, Asts code);

/* Opens `op` and goes on building inside its first block. `control` is the condition or iterable.
 */
Join join_open(Builder *s, IrOp op, IrNode *control, Symbols variables, Span span);
void join_jump(Builder *s, const Join *join, IrNode *value_or_null);
void join_else(Builder *s, const Join *join);

/* Goes on after the structure. Returns the extra value that its jumps carried, if any. */
IrNode *join_close(Builder *s, const Join *join);

/* expression.c */
IrNode *build_expression(Builder *s, const Ast *node);
IrNode *build_condition(Builder *s, const Ast *node);

/* statement.c */
void build_block(Builder *s, Asts statements);
void build_assignment(Builder *s, const Ast *target, IrNode *value);
void build_return(Builder *s, Span span, IrNode *value_or_null);

/* function.c */
const SsaFunction *inner_function(Builder *s, const Ast *tree);
IrNode *build_closure(Builder *s, const Ast *tree);

/* `closure`, with its captures as they are now: Python reads them when the function runs. */
IrNode *refresh_closure(Builder *s, const SsaFunction *inner, IrNode *closure, Span span);

#define NODES(...) LIST_OF(Asts, Ast *, __VA_ARGS__)
