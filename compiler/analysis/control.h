/* compiler/analysis/control.h: where control can go, and what ties a thread to its place. */
#pragma once

#include "compiler/ir/ir.h"

/* Whether a `for` counts upwards, and the value after its last one fits the counter's type. */
bool counts_up_safely(const IrNode *loop);

/* Whether control can leave these consecutive nodes other than by their end or by a jump to
 * `allowed`, which may be NULL. */
bool escapes(IrNodes nodes, const IrNode *allowed);

/* The same, but for the raises of added checks. */
bool escapes_by_design(IrNodes nodes, const IrNode *allowed);

/* The same, but for all raises. Gives the jump or return, or NULL. */
const IrNode *jump_out_of(IrNodes nodes, const IrNode *allowed);

/* `a and b` is a branch if `b` cannot be speculated. One side gives the opposite constant, so a
 * result that is `truth` shows which way the test went, and that the other side's value is too. */
typedef struct {
    IrNode *test, *value;
    bool test_holds;
} Implied;

bool find_implied(const IrNode *result, bool truth, Implied *implied);

/* Why the kernel's threads cannot be given to other physical threads, as in "it waits at a
 * barrier", with the place in `*span`; NULL when they can. */
const char *why_threads_are_pinned(const IrFunc *kernel, Span *span);

const IrNode *last_node_in(const IrNode *node); /* at any depth; itself if it holds none */

/* Whether `node` is `structure`, or stands inside it. The function must be in order. */
bool is_within(const IrNode *node, const IrNode *structure);

/* The node among `nodes` that is or holds `inner`. */
IrNode **holder_of(IrNodes nodes, const IrNode *inner);
