"""Products in each shape of tile, on tensor cores, and written as loops."""

import re

import numpy as np
from array_calls import build_functions

RNG = np.random.default_rng(0)


def whole_numbers(dtype, *shape):
    """Their products and sums are exact in any order, and in TF32."""
    return RNG.integers(-4, 5, shape).astype(dtype)


def doubles(a, b):
    return a @ b


def singles(a, b):
    return a @ b


def halves(a, b):
    return a @ b


PRODUCTS = {doubles: "float64", singles: "float32", halves: "float16"}


def build_products(tool, *flags):
    signatures = {function: f"{name}[:, :], {name}[:, :]" for function, name in PRODUCTS.items()}
    return build_functions(tool, signatures, *flags)


def check_layouts(library, m, k, n):
    """Dense, transposed, and with rows that are not aligned."""
    for function, dtype in PRODUCTS.items():
        a, b = whole_numbers(dtype, m, k), whole_numbers(dtype, k, n)
        library.same_as_numpy(function, a, b)
        library.same_as_numpy(function, a.T.copy().T, b.T.copy().T)
        library.same_as_numpy(function, a[:, 1:], b[:-1, ::-1])


def test_each_shape_of_tile(tool):
    on_gpu = tool.target == "cuda"
    for kind in ("large", "medium", "wide", "tall", "small", "tiny") if on_gpu else ("small",):
        library = build_products(tool, f"-ftile={kind}", "-ftensor-cores")
        for m, k, n in [(40, 72, 48), (3, 1, 35), *[(264, 200, 520)] * on_gpu]:
            check_layouts(library, m, k, n)


def test_the_shapes_that_the_plan_chooses(tool):
    tool.need_gpu()
    for flags in (), ("-fno-tensor-cores",), ("--use_fast_math",):
        library = build_products(tool, *flags)
        for m, k, n in (1024, 96, 1024), (8, 4096, 512), (512, 4096, 8), (24, 9000, 24), (1, 77, 9):
            check_layouts(library, m, k, n)


def in_loops(a, b, out):
    for i in range(len(a)):
        for j in range(b.shape[1]):
            for k in range(len(b)):
                out[i, j] += a[i, k] * b[k, j]


def test_tensor_cores_change_no_bit_of_float64(tool):
    signatures = {doubles: "float64[:, :], float64[:, :]"}
    a, b = RNG.normal(size=(33, 70)), RNG.normal(size=(70, 41))
    with_them, without = (
        build_functions(tool, signatures, "-ftile=small", flag).start("doubles", a, b)[0]
        for flag in ("-ftensor-cores", "-fno-tensor-cores")
    )
    assert np.array_equal(with_them, without)
    np.testing.assert_allclose(with_them, a @ b, 0, 1e-13)


def gram(x):
    n = x.shape[1]
    out = np.empty((n, n))
    for p in range(n):
        out[p, p:] = x[:, p] @ x[:, p:]
        out[p:, p] = out[p, p:]
    return out


def below(x, out):
    for i in range(len(x)):
        for j in range(i):
            out[i, j] -= x[i] @ x[j]


def layers(x, w, bias):
    return np.maximum((x - 1) @ w + bias, 0)


def test_products_in_other_words(tool):
    matrix = "float64[:, :]"
    signatures = {
        in_loops: f"{matrix}, {matrix}, {matrix}",
        gram: matrix,
        below: f"{matrix}, {matrix}",
        layers: "float32[:, :, :], float32[:, :], float32[:]",
    }
    library = build_functions(tool, signatures, "-ftile", "--explain")
    tiled = set(re.findall(r"k.py:(\d+):\d+: note: .* this is tiled", library.messages))
    assert len(tiled) == len(signatures), library.messages
    for m, k, n in (70, 37, 131), (1, 0, 2):
        a, b, out = (whole_numbers("f8", *shape) for shape in ((m, k), (k, n), (m, n)))
        library.same_as_numpy(in_loops, a, b, out)
        library.same_as_numpy(gram, b)
        library.same_as_numpy(below, a, whole_numbers("f8", m, m))
        library.same_as_numpy(layers, *(whole_numbers("f4", *s) for s in ((3, m, k), (k, n), (n,))))


def instructions_for(tool, dtype, *flags):
    tool.write("k.py", "def product(a, b):\n    return a @ b\n")
    signature = f"--sig=product({dtype}[:, ::1], {dtype}[:, ::1])"
    ptx = tool("k.py", signature, "--emit=ptx", "-ftile=small", *flags).stdout
    return set(re.findall(r"\bmma\.sync\S*\.col\.(\S+)", ptx))


def test_which_types_use_tensor_cores(tool):
    assert instructions_for(tool, "float64", "-arch=sm_90") == {"f64.f64.f64.f64"}
    assert instructions_for(tool, "float16", "-arch=sm_80") == {"f32.f16.f16.f32"}
    assert instructions_for(tool, "bfloat16", "-arch=sm_80") == {"f32.bf16.bf16.f32"}
    assert instructions_for(tool, "float32", "-arch=sm_80", "--use_fast_math") == {
        "f32.tf32.tf32.f32"
    }
    assert not instructions_for(tool, "float32", "-arch=sm_90")
    assert not instructions_for(tool, "float16", "-arch=sm_75")
