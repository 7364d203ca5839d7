"""Runs random kernels at -O0 and in every tuned form, and requires the same bits of all.

    python -m random_kernels.compare PYK2CUBIN [--target cuda] [--first SEED] [--count N]

Run it in tests/. `python -m random_kernels.compare --show SEED` prints one kernel.
"""

import argparse
import ctypes
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from harness import Tool, same_bits
from random_kernels.generate import COLUMNS, source_of

BATCH = 10
BUILDS = (
    (["-O0"], ["general"]),
    (["-fcoarsen"], ["general", "fast", "coarse"]),
    (["-fswap-axes", "-funroll=2", "-fcoarsen=2x2"], ["fast", "coarse"]),
    (["-fno-hoist-bounds", "-funroll=4", "-fcoarsen=2"], ["fast", "coarse"]),
)
LAUNCHES = ((1, 1), (3, 1)), ((9, 1), (5, 1)), ((5, 7), (4, 2)), ((4, 4), (32, 1))


def struct_of(*words, kinds=None):
    kinds = kinds or [ctypes.c_int64] * len(words)
    fields = [(f"word{i}", kind) for i, kind in enumerate(kinds)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})(*words)


class Build:
    def __init__(self, tool, source, flags, name):
        binary = f"{name}.{'o' if tool.target == 'cpu' else 'cubin'}"
        where = ["--target", tool.target, "-arch=native", "--prefix=k"]
        tool(source, "-w", "-o", binary, *where, *flags)
        extra = [binary, "-lm"] if tool.target == "cpu" else []
        tool.execute("cc", "-shared", "-fPIC", f"{name}.c", *extra, "-o", f"{name}.so")
        self.stub = ctypes.CDLL(str(tool.scratch / f"{name}.so"))
        self.stub.k_last_error.restype = self.stub.k_last_variant.restype = ctypes.c_char_p

    def call(self, name, *args):
        assert getattr(self.stub, f"k_{name}")(*args) == 0, self.stub.k_last_error()

    def view(self, array, is_dense, copies):
        """Uploads the array that this one is a view of."""
        whole = array if array.base is None else array.base
        device, size = ctypes.c_void_p(), ctypes.c_size_t(whole.nbytes)
        self.call("alloc", ctypes.byref(device), size)
        self.call("upload", device, ctypes.c_void_p(whole.ctypes.data), size, None)
        copies.append((device, whole))
        strides = [] if is_dense else [stride // array.itemsize for stride in array.strides]
        return struct_of(
            device.value + array.ctypes.data - whole.ctypes.data, *array.shape, *strides
        )

    def run(self, seed, variant, launch, args):
        """Returns the variant that ran, and all the arrays afterwards."""
        (grid, block), copies = launch, []
        kinds = [ctypes.c_int64] * 3 + [ctypes.c_int32] * 4 + [ctypes.c_void_p]
        values = [
            self.view(a, i in (2, 7), copies) if a.ndim else np.ctypeslib.as_ctypes(np.array(a))
            for i, a in enumerate(args)
        ]
        self.call("force_variant", variant.encode())
        self.call(f"kernel{seed}", struct_of(*grid, 1, *block, 1, 0, None, kinds=kinds), *values)
        self.call("sync", None, None)
        results = [np.empty_like(whole) for _, whole in copies]
        for (device, _), result in zip(copies, results, strict=True):
            self.call(
                "download",
                ctypes.c_void_p(result.ctypes.data),
                device,
                ctypes.c_size_t(result.nbytes),
                None,
            )
            self.call("free", device)
        return self.stub.k_last_variant().decode(), results


def arguments(rng, launch):
    threads = int(np.prod(launch))
    a = rng.integers(-9, 40, rng.integers(1, 20, 2), np.int32)
    b = rng.integers(-50, 50, rng.integers(1, 150)) << rng.choice([0, 0, 26, 55])
    if rng.random() < 0.15:
        a, b = a.T, b[::-2]
    f = rng.standard_normal(rng.integers(1, 23), np.float32)
    n, r = np.int32(rng.choice([0, 1, 5, 13, 40, -3, 2**31 - 1])), np.int64(rng.integers(0, 4))
    outputs = rng.integers(0, 9, (threads, COLUMNS)), rng.random((threads, 2), np.float32)
    return a, b, f, n, r, *outputs, np.zeros(7, np.int32)


def differences(tool, seeds):
    """What differed, and the variants that ran."""
    source = tool.write("kernels.py", source_of(seeds))
    builds = [Build(tool, source, flags, f"build{i}") for i, (flags, _) in enumerate(BUILDS)]
    found, ran = {}, set()
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for launch in LAUNCHES:
            args = arguments(rng, launch)
            _, expected = builds[0].run(seed, "general", launch, args)
            for build, (flags, variants) in zip(builds[1:], BUILDS[1:], strict=True):
                for variant in variants:
                    chosen, results = build.run(seed, variant, launch, args)
                    ran.add(chosen)
                    if not all(map(same_bits, results, expected)):
                        found.setdefault(seed, f"seed {seed}: {chosen} {flags} {launch}")
    return list(found.values()), ran


def compare_batch(options, first):
    seeds = range(first, min(first + BATCH, options.first + options.count))
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return differences(
                Tool(options.compiler.resolve(), options.target, Path(scratch)), seeds
            )[0]
        except AssertionError as error:
            return [f"seeds from {first}: {error}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path, nargs="?")
    parser.add_argument("--target", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--show", type=int)
    options = parser.parse_args()
    if options.show is not None:
        return print(source_of([options.show]))
    failed = 0
    with ProcessPoolExecutor() as pool:
        starts = range(options.first, options.first + options.count, BATCH)
        for found in pool.map(partial(compare_batch, options), starts):
            failed += len(found)
            print(*found, sep="\n", end="\n" * bool(found), flush=True)
    print(f"{options.count} kernels, {failed} failures")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
