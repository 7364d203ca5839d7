"""Numba's functions that make device arrays. Each stands for one by a NumPy array."""

import numpy as np
from _pyk import host
from numba.cuda.random import xoroshiro128p_dtype as _state


def _unset(array):
    why = host.unknown("what device memory holds is not known at compile time")
    return host.forget(host.put_on_device(array), why)


def _configure(kernel, *launch, **options):
    return kernel


def to_device(obj, stream=0, copy=True, to=None):
    if to is not None:
        to[...] = obj
        return to
    return host.put_on_device(np.array(obj)) if copy else device_array_like(obj)


def device_array(shape, dtype=np.float64, strides=None, order="C", stream=0):
    return _unset(pinned_array(shape, dtype, strides, order))


def device_array_like(ary, stream=0):
    return _unset(np.zeros_like(ary))


def pinned_array(shape, dtype=np.float64, strides=None, order="C"):
    if strides is not None:
        return host.unknown("`strides=` is not followed at compile time")
    return np.zeros(shape, dtype, order)


def managed_array(shape, dtype=np.float64, strides=None, order="C", stream=0):
    return host.put_on_device(np.zeros(shape, dtype, order))


mapped_array = managed_array


def pinned_array_like(ary):
    return np.zeros_like(ary)


def as_cuda_array(obj, sync=True):
    return host.put_on_device(np.asarray(obj))


def create_xoroshiro128p_states(n, seed, subsequence_start=0, stream=0):
    return device_array(n, _state)


def synchronize():
    pass


def current_context(devnum=None):
    return host.unknown("there is no CUDA context at compile time")


def is_available():
    return True


detect = is_available
