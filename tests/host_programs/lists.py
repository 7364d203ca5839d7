# flags: --sig 'levels(int)' --sig 'stack(int)' --sig 'Logged(int)' --sig 'logged(int)' --sig 'Network(int)'
# flags: --sig 'history(int)' --sig 'in_pieces(float64[::1], int)'
import numpy as np
from numba import cuda


@cuda.jit
def add(a, x):
    a[cuda.grid(1)] += x


@cuda.jit
def scale(a, x):
    a[cuda.grid(1)] *= x


def levels(n):
    grids, streams, hosts = [], [], []
    for level in range(3):
        grids.append(cuda.to_device(np.ones(n >> level)))
        streams.append(cuda.stream())
        hosts.append(np.zeros(level + 1))
    for level in range(2, -1, -1):
        add[1, len(grids[level]), streams[level]](grids[level], level)
        add[1, level + 1](hosts[level], grids[level][0])
    return [grid.copy_to_host() for grid in grids], hosts


def use_levels(m):
    return m.levels(8)


class Layer:
    def __init__(self, n):
        self.weights, self.calls = cuda.to_device(np.ones(n)), 0

    def train(self):
        self.calls += 1
        scale[1, len(self.weights)](self.weights, self.calls + 1)


def stack(n):
    layers = []
    for size in n, n + 1:
        layers.append(Layer(size))
    for _ in range(n):
        for layer in layers:
            layer.train()
    return layers[0].weights, layers[1].calls


def use_stack(m):
    return m.stack(2)


class Network:
    def __init__(self, n):
        self.layers = [Layer(n + i) for i in range(2)]
        self.last = Layer(1)

    def train(self):
        for layer in self.layers:
            layer.train()
        self.layers[0].train()
        return [layer.weights.copy_to_host() for layer in self.layers], self.last.calls


def use_network(m):
    network = m.Network(2)
    return network.train(), network.train()


def note(log, value):
    log.append(value)


class Logged:
    def __init__(self, n):
        self.buffers = [cuda.to_device(np.ones(n)), cuda.to_device(np.zeros(n))]
        self.energies, self.frames, self.times = [], [], [0.0]
        self.counts = {"steps": 0}

    def step(self):
        add[1, len(self.buffers[0])](self.buffers[0], len(self.energies))
        self.buffers[0], self.buffers[1] = self.buffers[1], self.buffers[0]
        self.energies.append(self.buffers[1].copy_to_host().sum())
        self.frames.append(self.buffers[1].copy_to_host())
        self.times += [self.times[-1] + 0.5]
        self.counts["steps"] += 1

    def run(self, steps: int):
        for _ in range(steps):
            self.step()
        return self.energies

    def forget(self):
        self.energies = []
        self.frames.clear()
        return self.times.pop()

    def summary(self):
        total = 0.0
        for energy in self.energies:
            total += energy
        largest = max(self.energies) if self.energies else -1.0
        return total, largest, np.mean(self.times), np.array(self.frames), self.counts["steps"]


def use_handle(m):
    solver = m.Logged(2)
    seen = [np.array(solver.run(7)), solver.summary(), np.array(solver.times), solver.forget()]
    solver.step()
    return seen, solver.summary(), np.array(solver.energies), np.array(solver.frames)


def logged(n):
    solver = Logged(n)
    energies = solver.run(2)
    named = {"all": energies}
    solver.step()
    note(energies, 5.0)
    solver.forget()
    solver.step()
    return np.array(energies), len(named["all"]), np.array(solver.energies)


def use_logged(m):
    return m.logged(3)


def history(steps):
    u, log = cuda.to_device(np.zeros(2)), {"step": [], "u": []}
    for step in range(steps):
        add[1, 2](u, step)
        u[0] = 0
        log["step"].append(step)
        log["u"].append(u.copy_to_host())
    return {name: np.array(values) for name, values in log.items()}


def use_history(m):
    return m.history(3)


def in_pieces(a, count):
    streams, size = [cuda.stream() for _ in range(count)], len(a) // count
    for i, stream in enumerate(streams):
        add[1, size, stream](a[i * size : (i + 1) * size], i)
    return a


def use_in_pieces(m):
    return m.in_pieces(np.zeros(6), 3)
