# Instances in kernels: as values, as references once a field is assigned, and as parameters.
# flags: --sig 'vectors(float64[:], float64[:])' --sig 'counters(int64[:], int64[:])'
# flags: --sig 'drift(Particles, float32[:])'
from dataclasses import dataclass

import numpy as np
from numba import cuda, float32, int64
from numba.experimental import jitclass


@dataclass
class Vec:
    x: float
    y: float = 2.0
    SIDES = 2

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __rmul__(self, scale):
        return Vec(y=scale * self.y, x=scale * self.x)

    def __getitem__(self, axis):
        return self.y if axis else self.x

    @property
    def square(self):
        return self.x * self.x + self.y * self.y

    @staticmethod
    def half(value):
        return value / 2

    @classmethod
    def diagonal(cls, value):
        return cls(value, value)


@cuda.jit
def vectors(a, out):
    total = previous = Vec(0.0)
    for x in a:
        previous = total
        total += 3 * Vec.diagonal(x)
    out[0], out[1], out[2] = total[0], previous.y, total.square
    out[3], out[4] = total.half(total.SIDES), (total == previous) + 2 * isinstance(total, Vec)


@dataclass
class Counter:
    count: int = 0

    def add(self, amount):
        if amount % 3 == 0:
            return False
        self.count += amount
        return True

    @property
    def doubled(self):
        return 2 * self.count

    @doubled.setter
    def doubled(self, value):
        self.count = value // 2


@dataclass
class Pair:
    low: Counter
    high: Counter
    seen: np.ndarray

    def __post_init__(self):
        self.seen[0] = -1

    def __call__(self, amount):
        return self.low.add(amount) if amount < 5 else self.high.add(amount)


def fresh(start):
    counter = Counter()
    counter.doubled = start
    return counter


@cuda.jit
def counters(a, out):
    low, high = fresh(10), fresh(200)
    pair, alias = Pair(low, high, out[4:]), low
    for x in a:
        if x < 0:
            break
        out[0] += pair(x)
        while alias.count > 12:
            alias.count -= 7
    out[1], out[2], out[3] = low.count, high.doubled, pair.low.count


def check_against_python(launch):
    for kernel, a in (
        (vectors, np.array([1.5, -2, 4])),
        (counters, np.array([4, 9, 7, 4, 2, -1, 8])),
    ):
        got, wanted = np.zeros(5, a.dtype), np.zeros(5, a.dtype)
        launch(kernel.__name__, 1, 1, a, got)
        kernel(a, wanted)
        assert np.array_equal(got, wanted), (got, wanted)


@jitclass([("position", float32[:]), ("dt", float32)])
class Particles:
    steps: int64

    def __init__(self, position, dt):
        self.position, self.dt, self.steps = position, dt, 2

    def move(self, i, speed):
        self.position[i] += speed * self.dt * self.steps


@cuda.jit
def drift(particles, speed):
    i = cuda.grid(1)
    particles.move(i, speed[i])
    Particles(speed, 0.25).move(i, 2)


def check_parameter(launch):
    folder, speed = launch.tool.scratch, np.arange(4, dtype=np.float32)
    np.save(folder / "position.npy", np.ones(4, np.float32))
    np.save(folder / "speed.npy", speed)
    launch.tool(
        *("run", launch.path, "drift", "(position.npy, 0.5, 3)", "speed.npy", "--block", 4),
        *("--target", launch.target, "--out", "out", *launch.flags),
    )
    assert np.array_equal(np.load(folder / "out/position.npy"), 1 + 1.5 * speed)
    assert np.array_equal(np.load(folder / "out/speed.npy"), speed + 1)
