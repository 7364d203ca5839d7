/* codegen/tables.h: keeps large tables out of LLVM and ptxas, and out of all but one place in the
 * stub. An image is compiled with a *stand-in* for each: as many bytes, all zero but for a mark at
 * the start. The mark shows where the table belongs in the PTX and in each cubin. */
#pragma once

#include "codegen/images.h"

enum { TABLE_MARK_BYTES = 16 };

bool gets_stand_in(const IrStorage *table, const Image *image, const ImageOptions *options);
void table_mark(const IrStorage *table, char mark[static TABLE_MARK_BYTES]);

/* A stretch of an image's code. In PTX a table's bytes stand for a list of numbers. */
typedef struct {
    Bytes bytes;
    const IrStorage *table; /* or NULL, as for the first and the last */
} Part;
typedef VEC(Part) Parts;

Parts parts_of_ptx(Arena *arena, const Image *image);
Parts parts_of_cubin(Arena *arena, const Image *image, size_t arch);

/* With the tables in their places. */
Bytes whole_ptx(Arena *arena, const Image *image);
Bytes whole_cubin(Arena *arena, const Image *image, size_t arch);
