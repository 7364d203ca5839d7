/* compiler/ir/matrices.h: products of small matrices on tensor cores, which a whole warp makes.
 * *Way* 0 is the left operand and the rows of the result, and way 1 the right and the columns.
 * A *fragment* is 16 rows or columns of an operand, by as many terms as one instruction takes. The
 * lanes hold it between them, in *words*: its numbers, or pairs of 16-bit ones as a uint32.
 *
 * In float64 the result is that of fused multiply-adds in order of the terms. The 16-bit types are
 * multiplied exactly and summed in float32, with roundings that the hardware chooses. So is
 * float32, once its numbers have been rounded to TF32. */
#pragma once

#include "compiler/ir/build.h"

enum {
    FRAGMENT_SIDE = 16,
    FRAGMENT_SUMS = 8, /* that a lane has of the product of two fragments */
    COPY_BYTES = 16,
};

const Type *sum_type(const Type *element);
int fragment_depth(const Type *element); /* its terms */
int fragment_words(const Type *element); /* of a lane */

/* Lane `4 * group + member` has a word or a sum at (group, member) plus this place. Along a row of
 * sums, members are two apart. */
typedef struct {
    int down, across; /* of a word: in rows or columns, and in words of terms */
} LanePlace;

LanePlace place_of_word(const Type *element, size_t way, int word);

/* Sums go by left fragment, then by right fragment. */
LanePlace place_of_sum(IrMatrices matrices, int sum);

/* That (group, member), as int64. */
IrNode *emit_lane_group(IrBuilder *b);
IrNode *emit_lane_member(IrBuilder *b);

/* A fragment in shared memory, at an address that all lanes agree on. One step is the size of an
 * element. The other, and the address, are multiples of 16. */
typedef struct {
    const Type *element;
    size_t way;
    IrNode *address;
    int64_t side_step, term_step; /* in bytes */
} Fragment;

IrNodes load_fragment(IrBuilder *b, Fragment fragment);
IrNodes load_fragment_plainly(IrBuilder *b, Fragment fragment); /* without a `load_fragment` */
Fragment fragment_loaded_by(const IrNode *load);

/* Adds to `sums` the product of each left fragment with each right one. `words` are those of the
 * left ones and then those of the right. */
IrNodes multiply_fragments(IrBuilder *b, IrMatrices matrices, IrNodes words, IrNodes sums);

/* Starts to copy COPY_BYTES aligned bytes from a parameter's array to shared memory; or, unless
 * `reads`, that many zeros. */
void start_copy(IrBuilder *b, IrNode *to, IrNode *from, IrNode *reads);

/* Ends a batch of this thread's copies, and waits for all but the latest `unfinished` batches. */
void await_copies(IrBuilder *b, int unfinished);
