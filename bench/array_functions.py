"""Ordinary NumPy code. The benchmark also runs these functions with CuPy standing in for NumPy."""

import numpy as np
from numba import float32, int32
from numba.experimental import jitclass


@jitclass([("samples", float32[:, :]), ("labels", int32[:])])
class Classifier:
    def __init__(self):
        pass

    def fit(self, samples, labels):
        self.samples = samples
        self.labels = labels

    def label(self, queries):
        count = queries.shape[0]
        answers = np.zeros(count, dtype=self.labels.dtype)
        for q in range(count):
            gaps = np.sum(np.abs(self.samples - queries[q, :]), axis=1)
            answers[q] = self.labels[np.argmin(gaps)]
        return answers


def product(a, b):
    return a @ b


def softmax(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def standardise(table):
    return (table - table.mean(axis=0)) / table.std(axis=0)


def stencil(u):
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
