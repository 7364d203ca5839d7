/* compiler/ir/rewrite.h: copies typed code through the builder, letting a pass replace what it
 * likes on the way. The original is left as it was, so one function can be the source of many.
 * Copying folds constants, keeps only the live side of a constant `if`, and dissolves a `scope`
 * that is left only at its end. */
#pragma once

#include "compiler/ir/build.h"

typedef struct IrRewriter IrRewriter;

/* Emits what replaces `node` and records its values with rewrite_set; or returns false to have
 * it copied. */
typedef bool IrRewriteHook(IrRewriter *rw, const IrNode *node);

struct IrRewriter {
    IrBuilder b;
    IrNode **copies; /* by id in the original */
    IrRewriteHook *hook;
    void *context;
};

/* A rewriter into a new function with the name and attributes of `fn`, and no parameters yet. */
IrRewriter rewrite_start(Arena *arena, const IrFunc *fn, IrRewriteHook *hook, void *context);
void rewrite_parameters(IrRewriter *rw, const IrFunc *fn);

/* The whole of `fn`, with the same parameters. */
IrFunc *rewrite_function(Arena *arena, const IrFunc *fn, IrRewriteHook *hook, void *context);

/* Appends the copy of `block` to the builder's current block. */
void rewrite_block(IrRewriter *rw, const IrBlock *block);

/* What happens to a node that the hook declines. */
void rewrite_copy(IrRewriter *rw, const IrNode *node);

/* The same for a branch, scope or loop, but with these operands. */
void rewrite_structure(IrRewriter *rw, const IrNode *node, IrNodes args);

/* Copies the blocks of `node` into `copy`, whose parameters and results are in place, and then
 * concludes it. */
void rewrite_blocks(IrRewriter *rw, const IrNode *node, IrNode *copy);

/* Copies `body`, which is that of `loop` or part of it, as one iteration that starts with
 * `carried`. The counter must have been set. Returns what the iteration passes on. */
IrNodes rewrite_iteration(IrRewriter *rw, const IrNode *loop, const IrBlock *body, IrNodes carried);

/* Copies the iteration of a parallel operation that has these indices. Returns its contribution. */
IrNodes rewrite_point(IrRewriter *rw, const IrNode *op, IrNodes indices);

void rewrite_nodes(IrRewriter *rw, IrNodes nodes); /* as rewrite_block does */

/* Call once a structure's blocks are filled and the builder is back in the block that it ends.
 * Terminates that block if control never gets past it. Returns the values of its results, which
 * are no longer its own if it could be dissolved. */
IrNodes conclude_structure(IrBuilder *b, IrNode *structure);

/* Computes again a value that follows from its function's parameters alone, from `arguments`. */
IrNode *rewrite_expression(IrBuilder *b, const IrNode *value, IrNodes arguments);

IrNode *rewritten(const IrRewriter *rw, const IrNode *value);
IrNodes rewritten_list(const IrRewriter *rw, IrNodes values);
void rewrite_set(IrRewriter *rw, const IrNode *value, IrNode *copy);
void rewrite_set_list(IrRewriter *rw, IrNodes values, IrNodes copies);
