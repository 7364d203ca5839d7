"""Records numba-cuda's answers to the sweep. It needs Numba and a GPU.

cd tests && python -m sweep.record [FOLDER]
"""

import argparse
import multiprocessing
import warnings
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sweep import answers
from sweep.cases import (
    GROUPS,
    HEADER,
    SHORT_NAMES,
    TYPES,
    cases_of,
    fetch,
    load,
    operands,
    stores,
)

np.row_stack = np.vstack  # numba-cuda 0.30 needs a name that NumPy 2.5 dropped
KERNEL_CASES = 40  # Numba's compile time grows faster than a kernel


def define(source):
    scope = {"__name__": __name__}
    exec(HEADER + source, scope)
    return scope["f"]


def short_name(numba_type):
    from numba.cuda import types

    if isinstance(numba_type, types.BaseTuple):
        return ",".join(map(short_name, numba_type))
    name = str(types.unliteral(numba_type))
    return SHORT_NAMES[{"bool": "boolean", "__nv_bfloat16": "bfloat16"}.get(name, name)]


def result_type(case):
    from numba.cuda import types
    from numba.cuda.compiler import compile_cuda

    function = define(f"def f({', '.join('xy'[: len(case.types)])}): return {case.expression}")
    arguments = tuple(getattr(types, TYPES[short]) for short in case.types)
    try:
        return short_name(compile_cuda(function, None, arguments, cc=(9, 0)).signature.return_type)
    except Exception:  # Numba refuses with many kinds of exception
        return answers.REFUSED


def kernel_source(cases, results):
    """Each case has a block to itself, so that one that raises ends no other."""
    types = cases[0].types
    lines = ["i, slot = cuda.threadIdx.x, cuda.blockIdx.x"]
    lines += [load(name, short, f"{name}s[i]") for name, short in zip("xy", types, strict=False)]
    for slot, case in enumerate(cases):
        lines.append(f"if slot == {slot}:")
        lines += [f"    {line}" for line in stores(slot, case.expression, results[case])]
    lines.append("finished[slot, i] = True")
    return (
        f"@cuda.jit(fastmath={cases[0].group == 'fastmath'})\n"
        f"def f(whole, real, finished, {', '.join(('xs', 'ys')[: len(types)])}):\n    "
    ) + "\n    ".join(lines)


def run(cases, results):
    inputs = operands(cases[0].types)
    shape = len(cases), 2, len(inputs[0])
    whole, real, finished = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape[::2], bool)
    define(kernel_source(cases, results))[shape[::2]](whole, real, finished, *inputs)
    return {
        case: answers.spell_values(fetch(slot, results[case], whole, real), finished[slot])
        for slot, case in enumerate(cases)
    }


def run_what_links(cases, results):
    """A case can pass typing and still fail in NVVM or the linker. That counts as refused."""
    try:
        return run(cases, results) if cases else {}
    except Exception as error:
        if len(cases) > 1:
            half = len(cases) // 2
            return run_what_links(cases[:half], results) | run_what_links(cases[half:], results)
        print(f"{cases[0]}: {error!r:.300}", flush=True)
        results[cases[0]] = answers.REFUSED
        return {}


def record_batch(cases):
    warnings.simplefilter("ignore")
    results = {case: result_type(case) for case in cases}
    accepted = [case for case in cases if results[case] != answers.REFUSED]
    return results, run_what_links(accepted, results)


def batches():
    by_operands = defaultdict(list)
    for group in GROUPS:
        for case in cases_of(group):
            by_operands[case.types, group == "fastmath"].append(case)
    for cases in by_operands.values():
        yield from (cases[i : i + KERNEL_CASES] for i in range(0, len(cases), KERNEL_CASES))


def origin():
    from numba import cuda

    packages = ", ".join(f"{name} {version(name)}" for name in ("numba-cuda", "numba", "numpy"))
    gpu = cuda.get_current_device().name
    return f"Recorded from {packages} on an {gpu.decode() if isinstance(gpu, bytes) else gpu}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=answers.HERE)
    folder = parser.parse_args().folder
    results, values = {}, {}
    with multiprocessing.get_context("spawn").Pool() as pool:
        for batch_results, batch_values in pool.imap_unordered(record_batch, batches()):
            results |= batch_results
            values |= batch_values
        answers.write_types(folder, pool.apply(origin), results)
    answers.write_values(folder, values)
    print(f"{len(results)} cases, of which Numba compiles {len(values)}")


if __name__ == "__main__":
    main()
