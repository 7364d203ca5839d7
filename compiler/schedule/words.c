#include "compiler/schedule/words.h"

enum { WORD_BYTES = 4 };

static size_t packet_bytes(Packet packet) {
    return packet.count * packet.type->size;
}

static size_t access_bytes(size_t bytes) {
    return bytes < PACKET_BYTES ? bytes : PACKET_BYTES;
}

static const Type *word_type(Packet packet) {
    size_t bytes = packet_bytes(packet);
    if (packet.type->size >= WORD_BYTES) return packet.type;
    return type_integer(bytes < WORD_BYTES ? bytes : WORD_BYTES, false);
}

IrNodes load_words(IrBuilder *b, Packet packet, IrNode *address, unsigned proved) {
    const Type *word = word_type(packet);
    size_t each = access_bytes(packet_bytes(packet));
    IrNodes words = {0};
    for (size_t at = 0; at < packet_bytes(packet); at += each) {
        IrNode *load = ir_emit(b, IR_LOAD_PACKET, NULL, IR_LIST(ir_offset(b, address, at)));
        load->proved = proved;
        for (size_t i = 0; i < each / word->size; i++)
            VEC_PUSH(b->arena, words, ir_add_result(b, load, word));
    }
    return words;
}

void store_words(IrBuilder *b, IrNode *address, IrNodes words) {
    CHECK(words.count * words.items[0]->type->size <= PACKET_BYTES);
    ir_emit(b, IR_STORE_PACKET, NULL, ir_concatenate(b->arena, IR_LIST(address), words));
}

size_t count_words(Packet packet) {
    return packet_bytes(packet) / word_type(packet)->size;
}

IrNodes pack_words(IrBuilder *b, Packet packet, IrNodes numbers) {
    const Type *word = word_type(packet);
    if (word == packet.type) return numbers;
    IrNodes words = {0};
    for (size_t i = 0; i < numbers.count; i++) {
        size_t place = i * packet.type->size % word->size;
        if (!place) VEC_PUSH(b->arena, words, ir_zero(b, word));
        IrNode *bits = ir_cast(b, word, ir_bits_of(b, numbers.items[i]));
        bits = ir_binary(b, IR_SHL, bits, ir_integer(b, type_uint32, 8 * place));
        VEC_LAST(words) = ir_binary(b, IR_OR, VEC_LAST(words), bits);
    }
    return words;
}

IrNodes unpack_words(IrBuilder *b, Packet packet, IrNodes words) {
    const Type *word = word_type(packet), *type = packet.type;
    if (word == type) return words;
    IrNodes numbers = {0};
    for (size_t at = 0; at < packet_bytes(packet); at += type->size) {
        IrNode *shift = ir_integer(b, type_uint32, 8 * (at % word->size));
        IrNode *bits = ir_cast(b, type_integer(type->size, false),
                               ir_binary(b, IR_SHR, words.items[at / word->size], shift));
        VEC_PUSH(b->arena, numbers,
                 is_float(type) ? ir_bitcast(b, type, bits) : ir_cast(b, type, bits));
    }
    return numbers;
}

IrNode *is_aligned(IrBuilder *b, IrNode *address, size_t alignment) {
    IrNode *low_bits = ir_cast(b, type_uint32, ir_bits_of(b, address));
    IrNode *mask = ir_integer(b, type_uint32, (Wide)alignment - 1);
    return ir_binary(b, IR_EQ, ir_binary(b, IR_AND, low_bits, mask), ir_zero(b, type_uint32));
}

IrNode *is_packet(IrBuilder *b, Packet packet, IrNode *address, IrNode *step) {
    return ir_binary(b, IR_AND, is_aligned(b, address, access_bytes(packet_bytes(packet))),
                     ir_binary(b, IR_EQ, step, ir_int64(b, (int64_t)packet.type->size)));
}
