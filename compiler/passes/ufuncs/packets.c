/* Loads and stores of several adjacent elements at once. */
#include "compiler/passes/ufuncs/loops.h"

enum { WORD_BYTES = 4 };

static size_t packet_bytes(Packet packet) {
    return packet.width * packet.element->size;
}

static const Type *leaf_type(Packet packet) {
    return packet.element->leaves.items[0];
}

static const Type *word_type(Packet packet) {
    size_t bytes = packet_bytes(packet);
    if (packet.width == 1 || leaf_type(packet)->size >= WORD_BYTES) return leaf_type(packet);
    return type_integer(bytes < WORD_BYTES ? bytes : WORD_BYTES, false);
}

static size_t alignment_at(Packet packet, size_t offset) {
    if (packet.width == 1) return leaf_type(packet)->size;
    return offset ? offset & -offset : packet_bytes(packet);
}

IrNodes load_words(IrBuilder *b, Packet packet, IrNode *address) {
    const Type *word = word_type(packet);
    IrNodes words = {0};
    for (size_t at = 0; at < packet_bytes(packet); at += word->size)
        VEC_PUSH(b->arena, words,
                 ir_load(b, word, ir_offset(b, address, at), alignment_at(packet, at)));
    return words;
}

void store_words(IrBuilder *b, Packet packet, IrNode *address, IrNodes words) {
    for (size_t i = 0, at = 0; i < words.count; at += words.items[i++]->type->size)
        ir_store(b, ir_offset(b, address, at), words.items[i], alignment_at(packet, at));
}

IrNodes zero_words(IrBuilder *b, Packet packet) {
    IrNodes words = {0};
    for (size_t at = 0; at < packet_bytes(packet); at += word_type(packet)->size)
        VEC_PUSH(b->arena, words, ir_zero(b, word_type(packet)));
    return words;
}

static IrNode *bits_of(IrBuilder *b, IrNode *leaf) {
    const Type *bits = type_integer(leaf->type->size, false);
    return is_float(leaf->type) ? ir_bitcast(b, bits, leaf) : ir_cast(b, bits, leaf);
}

IrNodes pack_words(IrBuilder *b, Packet packet, IrNodes leaves) {
    const Type *word = word_type(packet), *leaf = leaf_type(packet);
    if (word == leaf) return leaves;
    IrNodes words = zero_words(b, packet);
    for (size_t i = 0; i < leaves.count; i++) {
        IrNode **into = &words.items[i * leaf->size / word->size];
        IrNode *bits = ir_cast(b, word, bits_of(b, leaves.items[i]));
        IrNode *shift = ir_integer(b, type_uint32, 8 * (i * leaf->size % word->size));
        *into = ir_binary(b, IR_OR, *into, ir_binary(b, IR_SHL, bits, shift));
    }
    return words;
}

IrNodes unpack_words(IrBuilder *b, Packet packet, IrNodes words) {
    const Type *word = word_type(packet), *leaf = leaf_type(packet);
    if (word == leaf) return words;
    IrNodes leaves = {0};
    for (size_t at = 0; at < packet_bytes(packet); at += leaf->size) {
        IrNode *shift = ir_integer(b, type_uint32, 8 * (at % word->size));
        IrNode *bits = ir_cast(b, type_integer(leaf->size, false),
                               ir_binary(b, IR_SHR, words.items[at / word->size], shift));
        VEC_PUSH(b->arena, leaves,
                 is_float(leaf) ? ir_bitcast(b, leaf, bits) : ir_cast(b, leaf, bits));
    }
    return leaves;
}
