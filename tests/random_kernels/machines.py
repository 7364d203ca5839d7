"""Where a launch's memory lives while a kernel runs."""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np

GPU_BYTES = 1 << 24


class Cpu:
    def load(self, memory):
        """Returns the address of a copy."""
        self.copy = memory.copy()
        return self.copy.ctypes.data

    def fetch(self):
        return self.copy


class Gpu:
    """The first GPU. Its context becomes current, so the stubs use it too."""

    def __init__(self):
        self.driver = ctypes.CDLL("libcuda.so.1")
        context, self.base = c_void_p(), c_uint64()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", byref(self.base), c_size_t(GPU_BYTES))

    def call(self, name, *arguments):
        status = getattr(self.driver, name)(*arguments)
        assert status == 0, f"{name} gave CUresult {status}"

    def capability(self):
        major, minor = ctypes.c_int(), ctypes.c_int()
        self.call("cuDeviceGetAttribute", byref(major), 75, 0)
        self.call("cuDeviceGetAttribute", byref(minor), 76, 0)
        return major.value, minor.value

    def load(self, memory):
        assert memory.size <= GPU_BYTES
        self.size = memory.size
        self.call("cuMemcpyHtoD_v2", self.base, c_void_p(memory.ctypes.data), c_size_t(self.size))
        return self.base.value

    def fetch(self):
        memory = np.empty(self.size, np.uint8)
        self.call("cuMemcpyDtoH_v2", c_void_p(memory.ctypes.data), self.base, c_size_t(self.size))
        return memory


def c_parts(scalar):
    """A NumPy scalar as one C value, or two for a complex number."""
    parts = (scalar.real, scalar.imag) if scalar.dtype.kind == "c" else (scalar,)
    return [np.ctypeslib.as_ctypes_type(part.dtype)(part.item()) for part in parts]
