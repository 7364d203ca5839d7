"""Asks pyk2cubin for its answers to the sweep."""

import re

import numpy as np
from harness import MESSAGE, Launcher
from sweep.answers import REFUSED
from sweep.cases import HEADER, SHORT_NAMES, TYPES, edges, fetch, load, operands, stores

TYPE_NAME = re.compile(rf"\b({'|'.join(SHORT_NAMES)})\b")


def type_in(message):
    returned = re.search(r"this returns `(.*)`", message)
    if not returned:
        assert "help: " in message, f"a refusal must offer a fix:\n{message}"
        return REFUSED
    names = [SHORT_NAMES[name] for name in TYPE_NAME.findall(returned[1])]
    return ",".join(names * 2 if "UniTuple" in returned[1] else names)


def result_types(tool, cases):
    """A kernel may return nothing, and the error for one that does names the value's type."""
    kernels = [
        f'@cuda.jit("void({", ".join(TYPES[short] for short in case.types)})")\n'
        f"def k{i}({', '.join('xy'[: len(case.types)])}): return {case.expression}\n"
        for i, case in enumerate(cases)
    ]
    path = tool.write("types.py", HEADER + "".join(kernels))
    stderr = tool("--check", "-w", path, status=1).stderr
    starts = [match.start() for match in MESSAGE.finditer(stderr)]
    messages = [stderr[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return {case: type_in(message) for case, message in zip(cases, messages, strict=True)}


def operand_loads(types):
    if len(types) == 1:
        return [load("x", types[0], f"{types[0]}s[i]")]
    columns = len(edges(types[1], False))
    return [
        load("x", types[0], f"{types[0]}[i // {columns}]"),
        load("y", types[1], f"{types[1]}[i % {columns}]"),
    ]


def constant(value, short):
    text = repr(value).replace("inf", "math.inf").replace("nan", "math.nan")
    if isinstance(value, complex):
        text = f"complex({constant(value.real, 'f64')}, {constant(value.imag, 'f64')})"
    return f"{TYPES[short]}({text})"


def constant_loads(types, index):
    values = zip("xy", operands(types), types, strict=False)
    return [f"{name} = {constant(array[index].item(), short)}" for name, array, short in values]


def kernel_source(cases, results, parameters, fixed):
    """A block for each case, and a thread for each combination of edges."""
    lines = ["i, slot = cuda.threadIdx.x, cuda.blockIdx.x", "if skipped[slot, i]: return"]
    for slot, case in enumerate(cases):
        loads = constant_loads(case.types, fixed[case]) if fixed else operand_loads(case.types)
        body = [*loads, *stores(slot, case.expression, results[case]), "return"]
        lines += [f"if slot == {slot}:", *(f"    {line}" for line in body)]
    return (
        f"{HEADER}@cuda.jit(fastmath={cases[0].group == 'fastmath'})\n"
        f"def sweep(whole, real, skipped, {', '.join(parameters)}):\n    "
    ) + "\n    ".join(lines)


def values(tool, cases, results, skips, fixed=None):
    """The parts of each case's result. `skips` masks the operands for which a case must not run.

    With `fixed`, each case's operands are constants: the combination of edges with that index.
    """
    inputs = {short + "s" * many: edges(short, many) for short in TYPES for many in (False, True)}
    counts = [len(operands(case.types)[0]) for case in cases]
    shape = len(cases), 2, max(counts)
    whole, real, skipped = np.zeros(shape, np.int64), np.zeros(shape), np.ones(shape[::2], bool)
    for slot, case in enumerate(cases):
        skipped[slot, : counts[slot]] = skips[case]
    path = tool.write("values.py", kernel_source(cases, results, inputs, fixed))
    launch = Launcher(tool, path, ["-w", "-O1"])  # one variant is enough, and builds sooner
    launch("sweep", *shape[::2], whole, real, skipped, *inputs.values())
    return {
        case: [part[:count] for part in fetch(slot, results[case], whole, real)]
        for slot, (case, count) in enumerate(zip(cases, counts, strict=True))
    }
