"""Run-time values as the text of `--sig` and `-D`."""

import enum
import math
import types
from pathlib import Path
from typing import Any

import numpy as np


class UnspeakableError(Exception):
    """A value that the command line has no words for."""


def element_type(dtype: np.dtype[Any]) -> str:
    if dtype.names == ("s0", "s1"):
        return "xoroshiro128p_type"
    if dtype.names:
        return f"numba.from_dtype(np.{dtype!r})"
    if dtype.kind not in "biufc":
        raise UnspeakableError(f"the dtype {dtype}")
    return "boolean" if dtype.kind == "b" else dtype.name


def is_dense(shape: tuple[int, ...], strides: tuple[int, ...], step: int) -> bool:
    """From the fastest axis on. One of a single element may have any stride."""
    for length, stride in zip(shape, strides, strict=True):
        if length > 1 and stride != step:
            return False
        step *= length
    return True


def array_type(array: Any) -> str:
    if not hasattr(array, "strides"):
        from numba import cuda

        array = cuda.as_cuda_array(array)
    shape, strides, dtype = tuple(array.shape), tuple(array.strides), array.dtype
    axes = [":"] * len(shape)
    if not axes:
        return f"numba.types.Array({element_type(dtype)}, 0, 'C')"
    if 0 in shape or is_dense(shape[::-1], strides[::-1], dtype.itemsize):
        axes[-1] = "::1"
    elif is_dense(shape, strides, dtype.itemsize):
        axes[0] = "::1"
    return f"{element_type(dtype)}[{', '.join(axes)}]"


def type_of(value: Any) -> str:
    """As Numba types an argument."""
    if isinstance(value, enum.Enum):
        return type(value).__name__
    if isinstance(value, np.generic):
        return element_type(value.dtype)
    if isinstance(value, (bool, int, float, complex)):
        return element_type(np.asarray(value).dtype)
    if isinstance(value, tuple):
        members = "".join(f"{type_of(member)}, " for member in value).rstrip(" ")
        is_named = hasattr(value, "_fields")
        return f"{type(value).__name__}({members})" if is_named else f"Tuple(({members}))"
    if value is None:
        return "numba.types.none"
    if hasattr(value, "strides") or hasattr(value, "__cuda_array_interface__"):
        return array_type(value)
    if type(value).__name__ in ("In", "Out", "InOut"):
        return type_of(value.value)
    raise UnspeakableError(f"an argument of type {type(value).__name__}")


def expression_for(value: Any, file: Path | None) -> str:
    """An array is saved beside `file`, which has no extension. Without one it is unspeakable."""
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, (np.number, np.bool_)):
        return f"np.dtype({value.dtype.name!r}).type({expression_for(value.item(), None)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, (bool, int, float, complex, str, bytes)):
        return repr(value)
    if isinstance(value, (tuple, list)):
        files = [file and file.with_name(f"{file.name}.{i}") for i in range(len(value))]
        items = "".join(f"{expression_for(*each)}, " for each in zip(value, files, strict=True))
        return f"{type(value).__name__}({items})" if hasattr(value, "_fields") else f"({items})"
    if isinstance(value, np.ndarray) and file and not value.dtype.hasobject:
        path = file.with_name(f"{file.name}.npy").resolve()
        np.save(path, value)
        return f"np.load({str(path)!r})"
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return f"np.{np.dtype(value).type.__name__}"
    if type(value).__module__.startswith("numba.") and hasattr(value, "bitwidth"):
        return f"numba.{value}"
    function = getattr(value, "py_func", value)
    if isinstance(function, types.FunctionType) and function.__qualname__.isidentifier():
        return function.__name__
    raise UnspeakableError(f"a value of type {type(value).__name__}")
