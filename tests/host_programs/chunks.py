# flags: --sig 'batched(f8[:], int)' --sig 'stacked(f8[:, :], int)' --sig 'positives(f8[:, :])'
# flags: --sig 'first_chunk(f8[:], int)' --sig 'snapshots(f8[:], int)' --sig 'Recorder()'
# flags: --sig 'Recorder.add(f8[:])'
"""Results that are gathered in a list, a batch at a time."""

import numpy as np
from numba import cuda

GAINS = np.array([2.0])


@cuda.jit
def scale(a, gains):
    i = cuda.grid(1)
    if i < len(a):
        a[i] *= gains[0]


def scaled(x, gains=GAINS):
    d = cuda.to_device(np.ascontiguousarray(x))
    scale[1, 16](d, cuda.to_device(gains))
    return d.copy_to_host()


def batched(x, size):
    chunks = []
    for start in range(0, len(x), size):
        chunks.append(scaled(x[start : start + size]))
    return np.concatenate(chunks), np.hstack(chunks), len(chunks)


def stacked(table, size):
    chunks = [np.zeros((1, table.shape[1]))]
    for start in range(0, len(table), size):
        chunks.append(table[start : start + size] + start)
    return np.vstack(chunks)


def positives(table):
    found = []
    for row in table:
        found.append(row[row > 0])
    return np.concatenate(found)


def first_chunk(x, size):
    chunks = []
    for start in range(0, len(x), size):
        chunks.append(scaled(x[start : start + size]))
    return np.concatenate(chunks), chunks[0], np.array(chunks)


def snapshots(x, count):
    kept = []
    for _ in range(count):
        x = scaled(x)
        kept.append(x)
    return kept


class Recorder:
    def __init__(self):
        self._parts = []

    def _keep(self, x, gains):
        self._parts.append(scaled(x, gains))
        return self

    def add(self, x):
        return self._keep(x, GAINS)

    def all(self):
        return np.concatenate(self._parts)


def use_batches(m):
    return [m.batched(np.arange(n + 0.0), size) for n in (1, 8, 11, 37) for size in (1, 4, 16)]


def use_no_batches_raises(m):
    return m.batched(np.zeros(0), 4)


def use_tables(m):
    table = np.array([[-1, -2, 0], [1, -1, 2], [0, 0, 0], [3, 4, 5], [6, 0, 0.5]])
    return [m.stacked(table, size) for size in (1, 2, 9)], m.positives(table)


def use_even_chunks(m):
    return m.first_chunk(np.arange(8.0), 4)


def use_uneven_chunks_as_rows_raises(m):
    return m.first_chunk(np.arange(9.0), 4)


def use_snapshots(m):
    return len(m.snapshots(np.ones(3), 0)), np.array(m.snapshots(np.ones(3), 2))


def use_a_field(m):
    recorder = m.Recorder()
    return [recorder.add(np.arange(n + 0.0)).all() for n in (2, 2, 5, 1, 9)]
