"""Arrays of other packages, and the copies that NumPy's need."""

import functools
import sys
from typing import Any

import numpy as np

from .library import DeviceArray, _Library

Array = Any  # of NumPy, CuPy, PyTorch or Numba, or anything with `__cuda_array_interface__`


# The address, shape, strides in bytes and dtype, and whether it is writable. A named tuple would
# take longer to make than all the rest of a launch's argument.
_View = tuple[int, tuple[int, ...], tuple[int, ...], np.dtype[Any], bool]


def _dense_strides(shape: tuple[int, ...], size: int) -> tuple[int, ...]:
    strides = []
    for extent in reversed(shape):
        strides.append(size)
        size *= extent
    return tuple(reversed(strides))


class _Package:
    """Device arrays that are known only by `__cuda_array_interface__`."""

    def view(self, array: Array) -> tuple[_View, int]:
        """Also the stream on which work on it may be waiting."""
        about = array.__cuda_array_interface__
        dtype = np.dtype(
            about["descr"] if "V" in about["typestr"] and "descr" in about else about["typestr"]
        )
        if about.get("mask") is not None:
            raise TypeError("it has a mask")
        shape, stream = tuple(about["shape"]), about.get("stream") or 0
        strides = about.get("strides") or _dense_strides(shape, dtype.itemsize)
        view = (about["data"][0] or 0, shape, tuple(strides), dtype, not about["data"][1])
        return view, 0 if stream == 1 else stream

    def empty(self, library: _Library, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        return DeviceArray(library, shape, dtype)


class _Own(_Package):
    def view(self, array: Array) -> tuple[_View, int]:
        strides = _dense_strides(array.shape, array.dtype.itemsize)
        return (array.address, array.shape, strides, array.dtype, True), array.stream


class _Numba(_Package):
    def view(self, array: Array) -> tuple[_View, int]:
        address, stream = array.device_ctypes_pointer.value or 0, array.stream
        return (address, array.shape, array.strides, array.dtype, True), int(stream or 0)

    def empty(self, library: _Library, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        return sys.modules["numba.cuda"].device_array(shape, dtype)


def _elsewhere(device: int, current: int) -> ValueError:
    return ValueError(f"it is on GPU {device}, and GPU {current} is the current one")


class _CuPy(_Package):
    def view(self, array: Array) -> tuple[_View, int]:
        cuda, data = sys.modules["cupy"].cuda, array.data
        address, device = data.ptr, cuda.runtime.getDevice()
        if address and data.device_id != device:
            raise _elsewhere(data.device_id, device)
        view = address, array.shape, array.strides, array.dtype, True
        return view, cuda.get_current_stream(device).ptr

    def empty(self, library: _Library, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        return sys.modules["cupy"].empty(shape, dtype)


@functools.cache
def _numpy_dtype(of_torch: Any) -> np.dtype[Any]:
    name = str(of_torch).removeprefix("torch.")
    return np.dtype("V2" if name == "bfloat16" else name)


@functools.lru_cache(maxsize=1024)
def _in_bytes(strides: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    return tuple(stride * dtype.itemsize for stride in strides)


class _Torch(_Package):
    def view(self, array: Array) -> tuple[_View, int]:
        if not array.is_cuda:
            raise ValueError(f"it is on {array.device}, and must be on a CUDA GPU")
        if array.requires_grad or array.is_conj() or array.is_neg():
            raise ValueError(
                "it needs a gradient or is a lazy view: pass `.detach().resolve_conj()`"
            )
        core, device, dtype = sys.modules["torch"]._C, array.get_device(), _numpy_dtype(array.dtype)
        if device != core._cuda_getDevice():
            raise _elsewhere(device, core._cuda_getDevice())
        view = array.data_ptr(), array.shape, _in_bytes(array.stride(), dtype), dtype, True
        return view, core._cuda_getCurrentRawStream(device)

    def empty(self, library: _Library, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        torch = sys.modules["torch"]
        name = "bfloat16" if dtype == "V2" else dtype.name
        return torch.empty(shape, dtype=getattr(torch, name), device="cuda")


_OWN = _Own()
_PACKAGES = {"cupy": _CuPy(), "torch": _Torch(), "numba": _Numba()}


@functools.cache
def _package_of(kind: Any, is_cuda: bool) -> _Package | None:
    """Of a class. None for what is in host memory, as the arrays of Numba's simulator are."""
    if kind is DeviceArray:
        return _OWN
    homes = [base.__module__.partition(".")[0] for base in kind.__mro__]
    if not hasattr(kind, "__cuda_array_interface__") or ("torch" in homes and not is_cuda):
        return None
    if not is_cuda:
        raise ValueError("it is on a GPU, and this code was compiled for the CPU")
    return next((_PACKAGES[home] for home in homes if home in _PACKAGES), _Package())


def _span(array: np.ndarray[Any, Any]) -> tuple[int, int]:
    """Its lowest byte, and the one past its highest."""
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    start = array.ctypes.data + sum(min(reach, 0) for reach in reaches)
    return start, start + (sum(map(abs, reaches)) + array.itemsize if array.size else 0)


class _Copy:
    """Host memory from `start` to `end` on the device, with the same alignment."""

    def __init__(self, library: _Library, start: int, end: int, stream: int) -> None:
        self.library, self.start, self.end, self.stream = library, start, end, stream
        self.memory = DeviceArray(library, (start % 16 + end - start,), np.dtype(np.uint8))
        self.shift = self.memory.address + start % 16 - start
        self.upload()

    def upload(self) -> None:
        start, size = self.start, self.end - self.start
        self.library.check(self.library.c_upload(start + self.shift, start, size, self.stream))

    def write_back(self, array: np.ndarray[Any, Any]) -> None:
        start, end = _span(array)
        is_dense = array.flags.c_contiguous or array.flags.f_contiguous
        whole = array if is_dense else np.empty(end - start, np.uint8)
        status = self.library.c_download(
            whole.ctypes.data, start + self.shift, end - start, self.stream
        )
        self.library.check(status)
        if not is_dense:
            offset = array.ctypes.data - start
            array[...] = np.ndarray(array.shape, array.dtype, whole, offset, array.strides)


def _copy_together(
    library: _Library, arrays: list[np.ndarray[Any, Any]], stream: int
) -> list[_Copy]:
    """A copy for each. Those that overlap share one."""
    spans, joined = list(map(_span, arrays)), list[tuple[int, int]]()
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    copies = [_Copy(library, start, end, stream) for start, end in joined]
    return [next(c for c in copies if c.start <= start and end <= c.end) for start, end in spans]
