/* compiler/schedule/words.h: several adjacent numbers in one access.
 * They move as *words*: the numbers themselves, or for small ones as many as fit in 32 bits. */
#pragma once

#include "compiler/ir/build.h"

enum { PACKET_BYTES = 16 }; /* the widest access */

typedef struct {
    const Type *type;
    unsigned count; /* a power of two */
} Packet;

/* `address` is aligned to the whole packet, or to 16 bytes if that is less. */
IrNodes load_words(IrBuilder *b, Packet packet, IrNode *address, unsigned proved);
void store_words(IrBuilder *b, IrNode *address, IrNodes words);

size_t count_words(Packet packet);
IrNodes pack_words(IrBuilder *b, Packet packet, IrNodes numbers);
IrNodes unpack_words(IrBuilder *b, Packet packet, IrNodes words);

IrNode *is_aligned(IrBuilder *b, IrNode *address, size_t alignment);

/* Whether numbers that start at `address` and are `step` bytes apart are such a packet. */
IrNode *is_packet(IrBuilder *b, Packet packet, IrNode *address, IrNode *step);
