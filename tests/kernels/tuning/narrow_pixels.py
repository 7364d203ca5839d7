# flags: -fpackets -fno-coarsen
# ptx: pyk_coarse_invert ld\.global\.nc\.[bu]32.*st\.global\.[bu]32
# ptx-not: pyk_coarse_median \.local
"""RGB pixels move in whole words, and neighbourhoods of bytes share their loads."""

import numpy as np
from numba import cuda, uint8


@cuda.jit("void(uint8[:, :, :], uint8[:, :, :])")
def invert(image, out):
    x, y = cuda.grid(2)
    if y < image.shape[0] and x < image.shape[1]:
        for c in range(3):
            out[y, x, c] = 255 - image[y, x, 2 - c]


@cuda.jit("void(int16[:, :])")
def order_pairs(pairs):
    i = cuda.grid(1)
    if i < pairs.shape[0]:
        first, second = pairs[i, 0], pairs[i, 1]
        pairs[i, 0], pairs[i, 1] = min(first, second), max(first, second)


@cuda.jit("void(uint8[:], uint8[:])")
def median(line, out):
    i = cuda.grid(1)
    if 2 <= i < line.size - 2:
        window = cuda.local.array(5, uint8)
        for k in range(5):
            window[k] = line[i + k - 2]
        for a in range(5):
            for b in range(4 - a):
                if window[b] > window[b + 1]:
                    window[b], window[b + 1] = window[b + 1], window[b]
        out[i] = window[2]


@cuda.jit("void(uint8[:, :, :], uint8[:, :])")
def fade(image, alpha):
    i, j = cuda.grid(2)
    if i < image.shape[0] and j < image.shape[1]:
        for c in range(image.shape[2]):
            image[i, j, c] = image[i, j, c] * alpha[i, j] // 255


def check_channels_that_are_counted_at_run_time(launch):
    for channels, variant in (3, "coarse"), (4, "coarse"), (2, "fast"):
        rng = np.random.default_rng(channels)
        image, alpha = rng.integers(0, 256, (3, 22, channels), np.uint8), rng.integers(0, 256, (3, 22), np.uint8)
        expected = image.astype(int) * alpha[..., None] // 255
        launch("fade", (1, 3), (4, 8), image, alpha, variant=variant)
        assert np.array_equal(image, expected)


def check_pixels(launch):
    for width, channels in (40, 3), (37, 3), (40, 4):
        image = np.random.default_rng(width).integers(0, 256, (5, width, channels), np.uint8)
        out = np.zeros_like(image)
        launch("invert", (3, 1), (16, 8), image, out, variant="coarse")
        assert np.array_equal(out[..., :3], 255 - image[..., 2::-1]) and not out[..., 3:].any()


def check_in_place(launch):
    pairs = np.random.default_rng(0).integers(-99, 99, (103, 2), np.int16)
    expected = np.concatenate([pairs[:1], np.sort(pairs[1:])])
    launch("order_pairs", 2, 64, View(pairs, "1:"), variant="coarse")
    assert np.array_equal(pairs, expected)


def check_each_lane_has_its_own_window(launch):
    line, out = np.random.default_rng(0).integers(0, 256, 203, np.uint8), np.zeros(203, np.uint8)
    launch("median", 4, 64, line, out, variant="coarse")
    windows = np.lib.stride_tricks.sliding_window_view(line, 5)
    assert np.array_equal(out, np.pad(np.median(windows, 1), 2))
