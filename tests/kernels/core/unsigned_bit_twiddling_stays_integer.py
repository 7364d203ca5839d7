# A variable that only ever meets integers must stay an integer, not become float64 because signed and unsigned values merge in a loop.
import numpy as np
from numba import cuda

@cuda.jit("void(uint32[:], uint32[:])")
def fold_bits(words, out):
    i = cuda.grid(1)
    if i < words.size:
        w = words[i]
        digest = 0
        for k in range(6):
            digest ^= w
            w >>= 3
            w += k
        out[i] = digest

def check(launch):
    words = [0, 9, 0x80000001, 0xFFFFFFFF]
    out = np.zeros(4, np.uint32)
    launch("fold_bits", 1, 4, np.array(words, np.uint32), out)
    for w, got in zip(words, out.tolist()):
        digest = 0
        for k in range(6):
            digest, w = digest ^ w, w // 8 + k
        assert got == digest
