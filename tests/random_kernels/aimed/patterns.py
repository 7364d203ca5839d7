"""Chooses the seeds whose kernels are aimed at a schedule, and the pattern of each."""

from random_kernels.aimed.atomics import Atomics
from random_kernels.aimed.loops import Pairs, Tables
from random_kernels.aimed.maps import Grid, Map, Stencil
from random_kernels.aimed.rows import Rows, Structs
from random_kernels.interface import Dice
from random_kernels.rotation import turn_of

PATTERNS = {
    pattern.__name__.lower(): pattern
    for pattern in (Map, Grid, Stencil, Rows, Structs, Pairs, Tables, Atomics)
}


def pattern_of(seed):
    """A subclass of Frame, or None for a kernel that is aimed at nothing."""
    dice, turn = Dice(f"pattern {seed}"), turn_of(seed)
    if not dice.chance(turn.aimed_share):
        return None
    return PATTERNS[dice.pick(*turn.patterns or PATTERNS)]
