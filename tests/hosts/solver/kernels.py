import time

import numpy as np
from numba import cuda


@cuda.jit
def add(a, b, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + b[i]


def evolve(start, tally, steps):
    began, now = time.perf_counter(), cuda.to_device(start)
    for step in range(steps):
        later = cuda.device_array_like(now)
        add.forall(now.size)(now, now, later)
        if step == 5:
            raise OverflowError("too many steps")
        now = later
    tally[0] += steps
    result = now.copy_to_host()
    return result, result[result > 8], time.perf_counter() - began


def total(a, b, out):
    add.forall(out.size)(a, b, out)


class Series:
    def __init__(self, start):
        self.terms = cuda.to_device(start)
        self.spare = cuda.device_array_like(start)
        self.last = None
        self.length = len(start)

    def grow(self, more):
        longer = cuda.to_device(np.concatenate((self.terms.copy_to_host(), more)))
        if len(longer) > 6:
            raise ValueError("it is too long")
        self.terms, self.spare = longer, cuda.device_array_like(longer)
        self.length = len(longer)

    def double(self):
        add.forall(self.length)(self.terms, self.terms, self.spare)
        self.terms, self.spare = self.spare, self.terms
        self.last = self.terms.copy_to_host()
        return self.last + 1

    def spend(self, limit: float):
        self.length -= 1
        if self.terms[0] > limit:
            raise ArithmeticError("it is too large")
