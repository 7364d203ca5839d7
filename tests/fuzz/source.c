/* Fuzzes source text, from decoding to the stub. A comment `#: WORD` adds WORD to the command line.
 */
#include <string.h>

#include "compiler/base/process.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Bytes source = input_bytes(&arena, data, size);
    Strings lines = split_list(&arena, source.data, '\n'), words = {0};
    VEC_EACH (line, lines) {
        const char *mark = strstr(*line, "#: ");
        if (mark) VEC_PUSH(&arena, words, mark + strlen("#: "));
    }
    compile_without_llvm(&arena, source, words);
    finish_input(&arena);
    return 0;
}
