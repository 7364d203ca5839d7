#include "codegen/tables.h"

#include <string.h>

/* LLVM can fold what is read from a smaller one. */
enum { LARGEST_COMPILED_TABLE = 16 << 10 };

bool gets_stand_in(const IrStorage *table, const Image *image, const ImageOptions *options) {
    return options->settings.target == TARGET_CUDA && options->stop == STOP_AT_BINARY &&
           !image->is_linked && table->kind == STORAGE_CONSTANT &&
           table->size > LARGEST_COMPILED_TABLE;
}

/* No byte is zero, since LLVM leaves out the zeros at the end. */
void table_mark(const IrStorage *table, char mark[static TABLE_MARK_BYTES]) {
    uint64_t hash = hash_bytes((Bytes){table->data, table->size});
    for (size_t i = 0; i < TABLE_MARK_BYTES; i++)
        mark[i] = (char)((hash = hash_mix(hash, i)) >> 32 | 1);
}

static Bytes as_numbers(Arena *arena, Bytes bytes) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < bytes.size; i++) {
        if (i) text_add(&text, ", ");
        text_add_wide(&text, (unsigned char)bytes.data[i]);
    }
    return text_bytes(&text);
}

/* Puts the table wherever its mark is. In a cubin it replaces the zeros too. */
static Parts with_table(Arena *arena, Parts parts, const IrStorage *table, bool is_ptx) {
    char own[TABLE_MARK_BYTES];
    table_mark(table, own);
    Bytes mark = is_ptx ? as_numbers(arena, (Bytes){own, sizeof own}) : (Bytes){own, sizeof own};
    Parts split = {0};
    VEC_EACH (part, parts) {
        Bytes rest = part->bytes;
        for (const char *at;
             !part->table && (at = memmem(rest.data, rest.size, mark.data, mark.size));) {
            size_t before = (size_t)(at - rest.data),
                   taken = before + (is_ptx ? mark.size : table->size);
            CHECK(taken <= rest.size);
            VEC_PUSH(arena, split, (Part){{rest.data, before}, NULL});
            VEC_PUSH(arena, split, (Part){{table->data, table->size}, table});
            rest = (Bytes){rest.data + taken, rest.size - taken};
        }
        VEC_PUSH(arena, split, (Part){rest, part->table});
    }
    return split;
}

static Parts parts_of(Arena *arena, const Image *image, Bytes code, bool is_ptx) {
    Parts parts = {0};
    VEC_PUSH(arena, parts, (Part){code, NULL});
    VEC_EACH (table, image->stand_ins) {
        size_t before = parts.count;
        parts = with_table(arena, parts, *table, is_ptx);
        CHECK(parts.count > before || !is_ptx);
    }
    return parts;
}

Parts parts_of_ptx(Arena *arena, const Image *image) {
    return parts_of(arena, image, image->text, true);
}

Parts parts_of_cubin(Arena *arena, const Image *image, size_t arch) {
    return parts_of(arena, image, image->binaries[arch], false);
}

static Bytes joined(Arena *arena, Parts parts, bool is_ptx) {
    Text text = {.arena = arena};
    VEC_EACH (part, parts) {
        Bytes bytes = is_ptx && part->table ? as_numbers(arena, part->bytes) : part->bytes;
        text_add_bytes(&text, bytes.data, bytes.size);
    }
    return text_bytes(&text);
}

Bytes whole_ptx(Arena *arena, const Image *image) {
    return joined(arena, parts_of_ptx(arena, image), true);
}

Bytes whole_cubin(Arena *arena, const Image *image, size_t arch) {
    return joined(arena, parts_of_cubin(arena, image, arch), false);
}
