# When only the low 32 bits of a loop-carried integer are ever used, the loop should run in 32-bit registers and still give the same values.
# ptx-not: stir mul\.lo\.s64|mad\.lo\.s64|xor\.b64
import numpy as np
from numba import cuda

@cuda.jit("void(int32[::1], int32)")
def stir(state, rounds):
    i = cuda.grid(1)
    if i < state.size:
        a, b = state[i], state[i] + 1
        for k in range(rounds):
            a = a * 31 + b
            b = (b ^ a) + k
        state[i] = a - b

def check(launch):
    seeds = [0, 1, -5, 70001, 2**31 - 2]
    state = np.array(seeds, np.int32)
    launch("stir", 1, 8, state, 9)
    for seed, got in zip(seeds, state.tolist()):
        a, b = seed, seed + 1
        for k in range(9):
            a = a * 31 + b
            b = (b ^ a) + k
        assert got == (a - b + 2**31) % 2**32 - 2**31
