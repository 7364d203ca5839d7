# The expected numbers were drawn by Numba's own functions.
# ptx-not: uniform \.f64
# ptx-not: normal lg2\.approx
import numpy as np
from numba import cuda
from numba.cuda import random
from numba.cuda.random import xoroshiro128p_type, xoroshiro128p_uniform_float32


@cuda.jit("void(xoroshiro128p_type[:], uint64[:, :], float64[:, :])")
def draw(states, bits, reals):
    i = cuda.grid(1)
    bits[i, 0] = random.xoroshiro128p_next(states, i)
    reals[i, 0] = xoroshiro128p_uniform_float32(states, i)
    reals[i, 1] = random.xoroshiro128p_uniform_float64(states, index=i)
    reals[i, 2] = random.xoroshiro128p_normal_float32(states, i)
    reals[i, 3] = random.xoroshiro128p_normal_float64(states, i)
    bits[i, 1] = random.xoroshiro128p_next(states, i)


@cuda.jit("void(uint64, uint64[:, :], float64[:, :])")
def seed_and_draw(seed, bits, reals):
    i, states = cuda.grid(1), cuda.shared.array(2, random.xoroshiro128p_dtype)
    random.init_xoroshiro128p_state(states, i, seed)
    for _ in range(3 + i):
        random.xoroshiro128p_jump(states, i)
    draw(states, bits, reals)


@cuda.jit("void(xoroshiro128p_type[:], float32[:])")
def uniform(states, out):
    out[0] = xoroshiro128p_uniform_float32(states, 0)


@cuda.jit("void(xoroshiro128p_type[:], float32[:])", fastmath=True)
def normal(states, out):
    out[0] = random.xoroshiro128p_normal_float32(states, 0)


class Word(str):
    __repr__ = str.__str__


def assert_draws(launch, name, first):
    bits, reals = np.zeros((2, 2), np.uint64), np.zeros((2, 4))
    launch(name, 1, 2, first, bits, reals)
    assert bits.tolist() == [[18145321244964338411, 10453370966396537148], [6653202782951576151, 9177011841647630496]]
    assert reals[:, :2].tolist() == [[0.8304091095924377, 0.6004234784037424], [0.7506058216094971, 0.547893464505062]]
    np.testing.assert_allclose(reals[:, 2:], [[1.73013174533844, -0.8107113081608149], [1.234487533569336, 0.4802438810639384]], rtol=4e-7)


def check_states_from_the_command_line(launch):
    assert_draws(launch, "draw", Word("create_xoroshiro128p_states(2, seed=42, subsequence_start=3)"))
    assert "takes the integers" in launch.run("uniform", 1, 1, [Word("create_xoroshiro128p_states(2)"), 0], status=2)[2].stderr


def check_states_from_a_kernel(launch):
    assert_draws(launch, "seed_and_draw", 42)
