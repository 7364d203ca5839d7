# flags: --sig 'Springs(float32[::1], float)' --sig 'Springs.run(int)' --sig 'Springs.push(float32[:])'
# flags: --sig 'simulate(float32[::1], int64)' --sig 'Damped(int)' --sig 'Damped.grow(int)' --sig 'Viewer(float64[::1])'
import numpy as np
from numba import cuda


@cuda.jit
def kick_and_drift(position, velocity, moved, dt):
    i = cuda.grid(1)
    if i < position.size:
        velocity[i] -= dt * position[i]
        moved[i] = position[i] + dt * velocity[i]


class Grid:
    threads = 4

    def __init__(self, n):
        self.blocks = (n + self.threads - 1) // self.threads


class Springs:
    verbose = False

    def __init__(self, start, dt=0.25):
        self.position = cuda.to_device(start)
        self.spare = cuda.device_array_like(start)
        self.velocity = cuda.to_device(np.zeros_like(start))
        self.grid, self.kernel, self.stream = Grid(len(start)), kick_and_drift, cuda.stream()
        self.dt, self.time, self.steps, self.first = dt, 0, 0, None

    def step(self):
        launch = self.kernel[self.grid.blocks, self.grid.threads, self.stream]
        launch(self.position, self.velocity, self.spare, self.dt)
        self.position, self.spare = self.spare, self.position
        self.time += self.dt
        self.steps += 1
        if self.first is None:
            self.first = self.position.copy_to_host()
        if self.verbose:
            print(self.position)

    def run(self, steps):
        for _ in range(steps):
            self.step()
        return self.time

    def push(self, force):
        self.velocity = cuda.to_device(self.velocity.copy_to_host() + force)
        self.pushed = True

    def was_pushed(self):
        return hasattr(self, "pushed")

    def latest_push(self):
        return self.pushed

    def positions(self):
        return self.position.copy_to_host()

    def moving(self):
        return np.flatnonzero(self.velocity.copy_to_host())

    @property
    def energy(self):
        return (self.positions() ** 2 + self.velocity.copy_to_host() ** 2).sum() / 2


def simulate(start, steps):
    springs, other = Springs(start), Springs(start * 2, dt=0.5)
    other.run(2)
    springs.push(other.positions())
    springs.run(steps)
    return springs.positions(), springs.first + 0, other.energy


def use_simulate(m):
    return m.simulate(np.arange(6, dtype=np.float32), 3)


def use_springs(m):
    start = np.arange(6, dtype=np.float32)
    springs, other = m.Springs(start), m.Springs(start[:2], dt=0.5)
    springs.step()
    other.step()
    seen = [springs.was_pushed(), springs.moving(), springs.run(2)]
    for _ in range(3):
        springs.push(start[::-1])
        springs.step()
    seen += [springs.was_pushed(), springs.positions(), springs.energy, springs.steps]
    return seen, springs.first, springs.velocity.copy_to_host(), other.positions(), start


def use_new_fields(m):
    springs = m.Springs(np.ones(1, np.float32))
    return springs.first is None, hasattr(springs, "pushed"), m.Damped(1).rate


def use_unset_field_raises(m):
    m.Springs(np.ones(1, np.float32)).latest_push()


class Base:
    rate = 1

    def __init__(self, n):
        if n < 0:
            raise ValueError("n is negative")
        self.values = np.ones(n)

    def decay(self):
        self.values = self.values / (1 + self.rate)
        return self.values


class Damped(Base):
    def __init__(self, n):
        super().__init__(n)
        self.total = 0.0

    def decay(self):
        self.total += super().decay().sum()
        self.rate *= 2
        return self.values

    def grow(self, n):
        for i in range(n):
            self.values = np.append(self.values, i)


def use_damped(m):
    damped = m.Damped(2)
    first = damped.decay()
    damped.grow(40)
    return first, damped.decay(), damped.decay(), damped.total, damped.rate


def use_constructor_raises(m):
    m.Damped(-1)


class Viewer:
    def __init__(self, a):
        self.tail = a[1:]

    def total(self):
        return self.tail.sum()


def use_viewer(m):
    viewer = m.Viewer(np.arange(5.0))
    others = [m.Viewer(np.zeros(5)) for _ in range(3)]
    return viewer.total(), others[0].total()
