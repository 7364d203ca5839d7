"""The shared library, its errors, and its memory."""

import builtins
import ctypes
import math
import re
import weakref
from pathlib import Path
from typing import Any

import numpy as np

_E_ARG, _E_RAISED, _OUT_OF_MEMORY = -1, -5, 2


class CudaError(RuntimeError):
    """The driver, the GPU or a launch has failed."""


_EXCEPTIONS: dict[str, type] = {}


def _define_exception(name: str, base: str) -> Any:
    """It stands for a class of the source's."""
    _EXCEPTIONS[name] = type(name, (getattr(builtins, base),), {})
    return _EXCEPTIONS[name]


def _exception(name: str, message: str) -> Exception:
    kind = _EXCEPTIONS.get(name) or getattr(builtins, name, None) or getattr(np.linalg, name, None)
    if isinstance(kind, type) and issubclass(kind, Exception):
        return kind(message)
    return CudaError(message)


class _Library:
    def __init__(self, path: Path, prefix: str, abi: int, is_cuda: bool) -> None:
        self.c, self.prefix, self.is_cuda = ctypes.CDLL(str(path)), prefix, is_cuda
        address, size = ctypes.c_void_p, ctypes.c_size_t
        self.last_error = self.function(f"{prefix}_last_error", [], ctypes.c_char_p)
        self.c_sync = self.function(f"{prefix}_sync", [address, address])
        self.c_alloc = self.function(f"{prefix}_alloc", [address, size])
        self.c_free = self.function(f"{prefix}_free", [address])
        self.c_upload = self.function(f"{prefix}_upload", [address, address, size, address])
        self.c_download = self.function(f"{prefix}_download", [address, address, size, address])
        if self.function(f"{prefix}_abi", [], ctypes.c_uint64)() != abi:
            raise ImportError(f"{path} is from another build than this module: compile both again")

    def function(self, name: str, parameters: list[Any], result: Any = ctypes.c_int32) -> Any:
        function = self.c[name]
        function.argtypes, function.restype = parameters, result
        return function

    def check(self, status: int) -> None:
        if not status:
            return
        message = self.last_error().decode(errors="replace")
        if status == _E_ARG:
            raised = re.fullmatch(r"[^:]*: ([A-Z]\w*)(?::? )(.*\(at .*\))", message, re.DOTALL)
            raise _exception(*raised.groups()) if raised else ValueError(message)
        if status == _E_RAISED:
            place, name, text = re.split(r"(?s)^(.*?:\d+): (\w+):? ?", message)[1:]
            text, _, thread = text.rpartition("(in ")
            raise _exception(name, f"{text}(at {place}, in {thread}")
        raise (MemoryError if status == _OUT_OF_MEMORY else CudaError)(message)

    def sync(self, stream: int = 0) -> None:
        self.check(self.c_sync(stream, None))

    def force_variant(self, name: str | None) -> None:
        force = self.function(f"{self.prefix}_force_variant", [ctypes.c_char_p])
        self.check(force(name and name.encode()))

    def last_variant(self) -> str:
        return str(self.function(f"{self.prefix}_last_variant", [], ctypes.c_char_p)().decode())

    def seed(self, value: int) -> None:
        self.check(self.function(f"{self.prefix}_seed", [ctypes.c_uint64])(value))

    def upload(self, dense: np.ndarray[Any, Any]) -> "DeviceArray":
        array = DeviceArray(self, dense.shape, dense.dtype)
        self.check(self.c_upload(array.address, dense.ctypes.data, dense.nbytes, 0))
        return array


class DeviceArray:
    """A dense array in the target's memory. CuPy, PyTorch and Numba take it without a copy."""

    def __init__(self, library: _Library, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.library, self.shape, self.dtype = library, shape, dtype
        self.ndim, self.size = len(shape), math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        self.stream = 0  # on which it was made
        memory = ctypes.c_void_p()
        library.check(library.c_alloc(ctypes.byref(memory), self.nbytes))
        self.address = memory.value or 0
        weakref.finalize(self, library.c_free, self.address)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.library.is_cuda:
            raise AttributeError("this array is in host memory")
        layout = {"shape": self.shape, "typestr": self.dtype.str, "descr": self.dtype.descr}
        return {**layout, "data": (self.address, False), "stream": self.stream or 1, "version": 3}

    def copy_to_host(self) -> np.ndarray[Any, Any]:
        result, library = np.empty(self.shape, self.dtype), self.library
        library.check(
            library.c_download(result.ctypes.data, self.address, self.nbytes, self.stream)
        )
        return result

    get = copy_to_host

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.asarray(self.copy_to_host(), dtype)
