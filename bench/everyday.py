"""Everyday NumPy, which CuPy runs as it is."""

import numpy as np


def sort(x):
    return np.sort(x)


def argsort(x):
    return np.argsort(x, kind="stable")


def row_median(table):
    return np.median(table, axis=1)


def positives(x):
    return x[x > 0]


def histogram(x):
    return np.histogram(x, 256, (-4, 4))[0]


def batched_einsum(a, b):
    return np.einsum("bij,bjk->bik", a, b)


def solve(a, b):
    return np.linalg.solve(a, b)


def fft2(field):
    return np.fft.fft2(field)


def masked_k_means(points, k, iterations):
    centres = points[:k].copy()
    for _ in range(iterations):
        labels = np.linalg.norm(points[:, None] - centres[None], axis=2).argmin(axis=1)
        centres = np.array([points[labels == j].mean(axis=0) for j in range(k)])
    return centres


def call_price(paths, spot, strike, rate, volatility):
    z = np.random.standard_normal(paths)
    final = spot * np.exp(rate - 0.5 * volatility**2 + volatility * z)
    return np.exp(-rate) * np.maximum(final - strike, 0).mean()
