"""xoroshiro128+ (Blackman and Vigna) with its 2016 constants, drawing the numbers Numba draws."""

import math

from numba import float32, float64, uint64

JUMP = (0xBEAC0467EBA5FACB, 0xD86B048B86AA9922)  # the polynomial that advances by 2**64


def rotate_left(x, bits):
    return (x << bits) | (x >> (64 - bits))


def successor(low, high):
    high ^= low
    return rotate_left(low, 55) ^ high ^ (high << 14), rotate_left(high, 36)


def next_bits(states, index):
    state = states[index]
    low, high = state.s0, state.s1
    state.s0, state.s1 = successor(low, high)
    return low + high


def jump(states, index):
    state = states[index]
    low, high = state.s0, state.s1
    new_low = new_high = uint64(0)
    for word in JUMP:
        for bit in range(64):
            if (word >> bit) & 1:
                new_low ^= low
                new_high ^= high
            low, high = successor(low, high)
    state.s0, state.s1 = new_low, new_high


def seed_state(states, index, seed):
    """One step of SplitMix64."""
    mixed = seed + 0x9E3779B97F4A7C15
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    states[index].s0 = states[index].s1 = mixed ^ (mixed >> 31)


def unit_float64(bits):
    return float64(bits >> 11) * 2.0**-53


def unit_float32(bits):
    """Scaling is exact, so this is `float32(unit_float64(bits))` without any float64."""
    return float32(bits >> 11) * float32(2.0**-53)


def uniform_float32(states, index):
    return unit_float32(next_bits(states, index))


def uniform_float64(states, index):
    return unit_float64(next_bits(states, index))


def normal(states, index, real):
    """The cosine half of Box-Muller. The draws and the logarithm are float32 for either type."""
    radius = math.sqrt(real(-2) * math.log(uniform_float32(states, index)))
    return radius * math.cos(real(math.tau) * uniform_float32(states, index))


def normal_float32(states, index):
    return normal(states, index, float32)


def normal_float64(states, index):
    return normal(states, index, float64)
