/* Fuzzes options that hold Python. Each line of the input is a --sig, or a -D if it starts so. */
#include "compiler/base/process.h"
#include "tests/fuzz/harness.h"

static const char MODULE[] =
    "import enum, collections\n"
    "import numpy as np\n"
    "from numba import cuda, float32, int64, types, vectorize, guvectorize\n"
    "from numba.experimental import jitclass\n"
    "N = 4\n"
    "REAL = float32\n"
    "POINT = np.dtype([('x', 'f4'), ('y', 'i8', (2,))])\n"
    "Pair = collections.namedtuple('Pair', 'a b')\n"
    "class Mode(enum.IntEnum):\n"
    "    A = 1\n"
    "@jitclass([('data', float32[:]), ('n', int64)])\n"
    "class Box:\n"
    "    def get(self, i):\n"
    "        return self.data[i] * self.n\n"
    "@cuda.jit\n"
    "def ignore(a, b=1, c=None):\n"
    "    pass\n"
    "@cuda.jit\n"
    "def store(a, x):\n"
    "    a[cuda.grid(1)] = REAL(x) + N\n"
    "@vectorize(target='cuda')\n"
    "def add(a, b):\n"
    "    return a + b\n"
    "@guvectorize('(n)->(n)', target='cuda')\n"
    "def first(a, out):\n"
    "    out[0] = a[0]\n"
    "def same(x):\n"
    "    return x\n"
    "def scaled(x):\n"
    "    return x * N\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Strings lines = split_list(&arena, input_bytes(&arena, data, size).data, '\n'), words = {0};
    VEC_EACH (line, lines) {
        if (!starts_with(*line, "-D")) VEC_PUSH(&arena, words, "--sig");
        VEC_PUSH(&arena, words, *line);
    }
    compile_without_llvm(&arena, bytes_of(MODULE), words);
    finish_input(&arena);
    return 0;
}
