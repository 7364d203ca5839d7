# flags: --sig 'scaled(float32[:], float)' --sig 'widened(float32[:], float64)' --sig 'shifted(uint8[:], int)'
# flags: --sig 'series(float64[:], int)' --sig 'stepped(float64[:])' --sig 'annotated(float32[:], float)'
# flags: -Wno-serial-loop --sig 'counted(uint8[:], int64[:])' --sig 'looped(float32[:], int32[:], uint8[:])'
# flags: --sig 'metered(float32[:])'
# An undecorated function's numbers are Python's, whatever an annotation says.
import enum
import math
from dataclasses import dataclass

import numpy as np
from numba import vectorize


def scaled(x, factor):
    return x * factor


def widened(x, factor):
    return x * factor


def annotated(x: np.ndarray, factor: float):
    count: int = factor * 2
    return x * count


def shifted(pixels, step):
    return pixels + step


def series(x, terms):
    total, factorial = np.ones_like(x), 1
    for k in range(1, terms):
        factorial *= k
        total += x**k / factorial
    return total


@dataclass
class Clock:
    time: float = 0


def stepped(x):
    clock = Clock()
    clock.time += 0.5
    return x * clock.time


@dataclass
class Tally:
    count: int = 0


def counted(pixels, counts):
    tally = Tally()
    tally.count = counts[0]
    return pixels * tally.count


@dataclass
class Meter:
    total: float = 0.0


def metered(x):
    meter = Meter()
    for value in x:
        meter.total += value
    return float(meter.total + 0.1)


class Level(enum.Enum):
    HIGH = 200


@vectorize(["int32(int32, int32)", "float32(float32, float32)", "float64(float64, float64)"])
def times(a, b):
    return a * b


def looped(x, n, pixels):
    return times(x, 0.1), times(n, 2), pixels + Level.HIGH.value


def check_what_adapts(launch):
    args = np.array([1, 3], np.float32), np.array([2**30], np.int32), np.array([200], np.uint8)
    for found, wanted in zip(launch.call("looped", *args), looped(*args), strict=True):
        assert found.dtype == wanted.dtype and np.array_equal(found, wanted)
    assert launch.call("counted", args[2], np.array([3])).tolist() == [600]
    for x in np.array([0.1, 2**24, 1], np.float32), np.zeros(0, np.float32):
        assert launch.call("metered", x) == metered(x)


def check_arguments(launch):
    x, pixels = np.array([1, 3], np.float32), np.array([200, 1], np.uint8)
    for name, function, args in (
        ("scaled", scaled, (x, 0.1)),
        ("widened", widened, (x, np.float64(0.1))),
        ("annotated", annotated, (x, 0.3)),
        ("shifted", shifted, (pixels, 100)),
    ):
        found, wanted = launch.call(name, *args), function(*args)
        assert found.dtype == wanted.dtype and np.array_equal(found, wanted), name
    assert "OverflowError" in launch.fails("shifted", 1, 1, pixels, 300)


def check_overflow(launch):
    x = np.array([0.5])
    assert np.allclose(launch.call("series", x, 21), math.exp(0.5), rtol=1e-14)
    assert "OverflowError" in launch.fails("series", 1, 1, x, 22)


def check_fields(launch):
    assert launch.call("stepped", np.ones(2)).tolist() == [0.5, 0.5]
