"""Builds a generated stub as a shared library, and calls it from Python as a C program would."""

import ctypes
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

EXTRA_FLAGS = shlex.split(os.environ.get("BENCH_FLAGS", ""))
ON_CPU = os.environ.get("BENCH_TARGET") == "cpu"


class Launch(ctypes.Structure):
    _fields_ = (
        ("grid", ctypes.c_int64 * 3),
        ("block", ctypes.c_int32 * 3),
        ("shared_bytes", ctypes.c_uint32),
        ("stream", ctypes.c_void_p),
    )


def c_view(*words: int) -> Any:
    """From an address, the extents and any strides."""
    fields = [(f"word{i}", ctypes.c_int64) for i in range(len(words))]
    return type("View", (ctypes.Structure,), {"_fields_": fields})(*words)


def c_argument(c_type: str, value: Any) -> Any:
    """A scalar, or the view struct called `c_type` for a CuPy array."""
    view = re.fullmatch(r"pyk_\w+_\d+([scf])(_ro)?", c_type)
    if not view:
        return np.ctypeslib.as_ctypes_type(value.dtype)(value)
    strides = [s // value.itemsize for s in value.strides] if view[1] == "s" else []
    return c_view(value.data.ptr, *value.shape, *strides)


class Stub:
    def __init__(
        self, compiler: Path, source: Path, folder: Path, flags: Sequence[str] = ()
    ) -> None:
        self.prefix = source.stem
        binary = folder / f"{self.prefix}.{'o' if ON_CPU else 'cubin'}"
        library = binary.with_suffix(".so")
        options = ["--target=cpu" if ON_CPU else "-arch=native", *flags, *EXTRA_FLAGS]
        subprocess.run([compiler, source, "-o", binary, *options], check=True)
        inputs = [str(binary.with_suffix(".c")), *[str(binary), "-lm"] * ON_CPU]
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", *inputs, "-o", library], check=True)
        self.header = binary.with_suffix(".h").read_text()
        self.library = ctypes.CDLL(str(library))

    def function(self, name: str) -> Any:
        return getattr(self.library, f"{self.prefix}_{name}")

    def text(self, name: str) -> str:
        self.function(name).restype = ctypes.c_char_p
        return str(self.function(name)().decode())

    def call(self, name: str, *values: Any) -> None:
        if self.function(name)(*values):
            raise RuntimeError(self.text("last_error"))

    def launcher(
        self,
        name: str,
        shape: tuple[Sequence[int], Sequence[int]],
        args: Sequence[Any],
        variant: str | None = None,
    ) -> Callable[[], None]:
        """`shape` is the grid and the block."""
        prototype = re.search(rf"{self.prefix}_{name}\(pyk_launch launch, (.*)\);", self.header)
        assert prototype, f"the header has no {name}"
        types = [parameter.split()[0] for parameter in prototype[1].split(", ")]
        values = [Launch(*((*dims, 1, 1)[:3] for dims in shape))]
        values += [c_argument(c_type, arg) for c_type, arg in zip(types, args, strict=True)]
        forced = variant.encode() if variant else None

        def launch() -> None:
            self.call("force_variant", forced)
            self.call(name, *values)

        return launch
