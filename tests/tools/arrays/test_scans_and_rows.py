"""Scans in one pass, and rows that stay with one team across dependent reductions."""

import numpy as np
from array_calls import build_functions

RNG = np.random.default_rng(0)


def running(k):
    return np.cumsum(k)


def down(z):
    return np.cumsum(z, 0)


def ever(flags):
    return np.maximum.accumulate(flags, 1)


def test_scans_look_back_over_each_level(tool):
    signatures = {running: "int8[:]", down: "complex128[:, :]", ever: "boolean[:, :]"}
    library = build_functions(tool, signatures)
    tile = 4096
    sizes = [0, 1, 31, 2 * tile, 2 * tile + 1, 32 * tile, 66 * tile - 5]
    for size in sizes + [1059 * tile + 7] * (tool.target == "cuda"):
        library.same_as_numpy(running, RNG.integers(-99, 99, size, np.int8))
    for shape in (1030 * 64 + 3, 17), (200, 33), (5, 300):  # the first has three levels of parts
        library.same_as_numpy(down, RNG.integers(-9, 9, (*shape, 2)) @ [1, 1j])
    library.same_as_numpy(ever, RNG.random((3, 20_000)) < 1e-4)


def test_a_scan_rounds_alike_on_every_call(tool):
    library = build_functions(tool, {running: "float32[:]"})
    x = RNG.random(5_000_000 if tool.target == "cuda" else 150_000, np.float32)
    first, *others = (library.start("running", x)[0] for _ in range(3))
    assert all(np.array_equal(first, other) for other in others)
    np.testing.assert_allclose(first, np.cumsum(x, dtype=np.float64), 1e-5)


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layer_norm(x, gain):
    centred = x - x.mean(axis=1)[:, None]
    return centred / np.sqrt(x.var(axis=1, keepdims=True) + 1) * gain


def test_rows_give_the_bits_of_separate_steps(tool):
    signatures = {softmax: "float64[:, :, :]", layer_norm: "float32[:, :], float32[:]"}
    fused = build_functions(tool, signatures, "--fmad=false")
    apart = build_functions(tool, signatures, "--fmad=false", "-O0", "-fno-fuse")
    for rows, terms in (0, 5), (1, 1), (300, 3), (7, 37), (3, 1001), (2, 4096), (1, 16384):
        x, gain = RNG.normal(size=(2, rows, terms)), RNG.random(terms, np.float32)
        for function, args in (softmax, [x]), (layer_norm, [x[0, ::-1].astype("f4"), gain]):
            (found,) = fused.start(function.__name__, *args)
            np.testing.assert_allclose(found, function(*args), 1e-5, 1e-6)
            assert np.array_equal(found, apart.start(function.__name__, *args)[0])


def in_place(x):
    x -= x.min(axis=1)[:, None]
    x *= x.max(axis=1)[:, None]


def by_other_rows(x):
    return x - x.max(axis=1)[::-1, None]


def by_columns(x):
    return x + x.sum(axis=1)


def into_other_rows(x):
    lower = x[1:]
    lower -= x[:-1].sum(axis=1)[:, None]


def test_steps_are_one_only_if_each_row_keeps_to_itself(tool):
    signatures = dict.fromkeys(
        [in_place, by_other_rows, by_columns, into_other_rows], "int64[:, :]"
    )
    library = build_functions(tool, signatures)
    for function, types in signatures.items():
        library.same_as_numpy(function, RNG.integers(-9, 9, (131, 131)))
        words = f"--sig={function.__name__}({types})", "--explain", "--emit=ir"
        assert ("stays on chip" in tool(library.source, *words).stderr) == (function is in_place)


def totals(x, weights):
    return x.sum(), (x * weights).sum(axis=(1, 2)), x.argmax()


def test_terms_along_several_axes_add_up_alike_in_any_layout(tool):
    library = build_functions(tool, {totals: "float32[:, :, :], float32[:]"})
    for shape in (3, 50, 70), (2, 999, 1), (1, 3, 3):
        x, weights = RNG.random(shape, np.float32), RNG.random(shape[-1], np.float32)
        found = library.start("totals", x, weights)
        for ours, theirs in zip(found, totals(x, weights), strict=True):
            np.testing.assert_allclose(ours, theirs, 1e-5)
        for other in np.asfortranarray(x), np.pad(x, 1)[1:-1, 1:-1, 1:-1], x.repeat(2, 2)[..., ::2]:
            assert all(map(np.array_equal, library.start("totals", other, weights), found))
