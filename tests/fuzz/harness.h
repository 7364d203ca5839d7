/* tests/fuzz/harness.h: what the libFuzzer targets share.
 * The compiler sees a file system with one file in it, so a finding depends on its input alone. */
#pragma once

#include "cmd/options.h"

/* What libFuzzer calls, and offers. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

Bytes input_bytes(Arena *arena, const uint8_t *data, size_t size); /* a copy, with a NUL after it */

void set_only_file(const char *path, Bytes contents);

/* Does what `pyk2cubin k.py WORDS...` does, but for LLVM and ptxas, and prints nothing. */
void compile_without_llvm(Arena *arena, Bytes source, Strings words);

void render_messages(Diags *diags); /* and drops the text */

void finish_input(Arena *arena); /* frees it */
