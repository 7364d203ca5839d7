/* compiler/passes/ufuncs/loops.h: what the kernels of ufuncs are made of. Private to this folder.
 * A launch covers `count` *items*, fewer than 2^30, laid out along `rank` axes, innermost first.
 * Every kernel's parameters start as runtime/stub/ufunc/loop.h passes them:
 *     count, rank
 *     for each operand: its address, a stride in bytes for each axis, and the leaves of a value
 *         that stands for it when the address is NULL
 *     for each axis but the last: its extent, and the multiplier and shift that divide by that */
#pragma once

#include "compiler/ir/build.h"
#include "compiler/passes/ufuncs/ufuncs.h"

enum { WIDEST_ACCESS = 16 };

typedef struct {
    const Type *element;
    IrNode *address, *strides[UFUNC_KERNEL_AXES];
    IrNodes value;
} Stream;

typedef struct {
    IrNode *extent, *multiplier, *shift;
} Divisor;

typedef struct {
    IrBuilder b;
    const Ufunc *ufunc;
    IrFunc *core;
    IrNode *count, *rank;
    VEC(Stream) operands;
    Divisor axes[UFUNC_KERNEL_AXES - 1];
} Loop;

/* loops.c. Starts a kernel over the ufunc's operands from `first` on. */
Loop loop_begin(Arena *arena, const Ufunc *ufunc, IrFunc *core, size_t first);
IrFunc *loop_end(Loop *l);

Divisor add_divisor(IrBuilder *b);
IrNode *divided(IrBuilder *b, IrNode *n, Divisor by);

/* Where each operand is for each of `items`: by item, then by operand. */
IrNodes item_addresses(Loop *l, IrNodes items);

IrNode *int32_of(IrBuilder *b, int64_t value);
IrNode *plus(IrBuilder *b, IrNode *x, IrNode *y); /* these two never overflow */
IrNode *times(IrBuilder *b, IrNode *x, IrNode *y);
IrNode *advanced(IrBuilder *b, IrNode *address, IrNode *steps, IrNode *bytes);
IrNode *is_nonzero(IrBuilder *b, IrNode *integer_or_address);
void append_nodes(Arena *arena, IrNodes *list, IrNodes more);
void emit_barrier(IrBuilder *b);
IrNode *shared_memory(IrBuilder *b, size_t bytes); /* dynamic, for 0 */

/* An `if` with results: each of these ends one side with its values. */
void else_with(IrBuilder *b, IrOpenIf open, IrNodes values);
IrNodes end_if_with(IrBuilder *b, IrOpenIf open, IrNodes values);

/* A `for` with a positive step, whose counter never overflows. */
typedef struct {
    IrNode *node, *counter;
    IrNodes carried;
    IrBlock *outer;
} OpenFor;

OpenFor begin_for(IrBuilder *b, IrNode *start, IrNode *stop, IrNode *step, IrNodes carried);
IrNodes end_for(IrBuilder *b, OpenFor open, IrNodes carried);

/* packets.c: `width` adjacent elements, which are aligned as a whole if there are several. They
 * move as *words*, which LLVM merges into one access; small numbers share a word. */
typedef struct {
    const Type *element;
    unsigned width;
} Packet;

IrNodes load_words(IrBuilder *b, Packet packet, IrNode *address);
void store_words(IrBuilder *b, Packet packet, IrNode *address, IrNodes words);
IrNodes zero_words(IrBuilder *b, Packet packet);
IrNodes pack_words(IrBuilder *b, Packet packet, IrNodes leaves);
IrNodes unpack_words(IrBuilder *b, Packet packet, IrNodes words);

/* The `index`th of `parts` equal parts of `nodes`. */
IrNodes part_of(IrNodes nodes, size_t index, size_t parts);

/* elementwise.c. With a width above 1, an item is that many elements, and along the innermost axis
 * each operand is either dense and aligned or has stride 0. */
IrFunc *elementwise_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core, UfuncKernel shape);

/* generalised.c. The core of a staged kernel takes dense arrays, without their strides. */
IrFunc *generalised_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core);
IrFunc *staged_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core);

/* fold.c */
IrFunc *fold_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core, UfuncKernel shape);

/* reorderable.c: whether a function of two values is plainly commutative and, but for rounding and
 * NaNs, associative. */
bool is_plainly_reorderable(Arena *arena, const IrFunc *core);
