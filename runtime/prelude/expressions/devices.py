"""What host functions ask of `numba.cuda` and of CuPy. The parameters keep their names."""

import _pyk
import numpy as np
from expressions.creation import as_array, asarray, is_fortran
from numba.cuda.random import xoroshiro128p_dtype

FORALL_THREADS = 256


def whole_number(x):
    if not isinstance(x, (int, np.integer)):
        _pyk.refuse(
            "the shape of this launch is not known: it must be made of integers",
            "convert with `int(...)`; or split the function here, and pass the shape in",
        )
    return np.int64(x)


def three_axes(given):
    axes = given if isinstance(given, (tuple, list)) else (given,)
    if not _pyk.is_known(len(axes)) or not 1 <= len(axes) <= 3:
        _pyk.refuse(
            "the shape of this launch is not known: a grid or a block has one to three axes",
            "write it as a tuple; or split the function here, and pass it in",
        )
    return tuple(whole_number(x) for x in (*axes, 1, 1)[:3])


def dimensions(griddim, blockdim, stream=0, sharedmem=0):
    return (*three_axes(griddim), *three_axes(blockdim), whole_number(sharedmem))


def subscript(most_threads, key):
    """The launch's dimensions, and whether it runs."""
    if not isinstance(key, tuple) or not 2 <= len(key) <= 4:
        _pyk.refuse("a launch needs a grid and a block", "write `kernel[blocks, threads](...)`")
    return dimensions(*key), True


def forall(most_threads, ntasks, tpb=0, stream=0, sharedmem=0):
    _pyk.check(
        ntasks >= 0, "ValueError", "Can't create ForAll with negative task count: %d", ntasks
    )
    threads = tpb if tpb != 0 else min(FORALL_THREADS, most_threads or FORALL_THREADS)
    return dimensions((ntasks + threads - 1) // threads, threads, stream, sharedmem), ntasks > 0


def check_launch(x, y, z, width, height, depth, shared):
    fits = (x > 0) & (x < 2**31) & (y > 0) & (y < 2**16) & (z > 0) & (z < 2**16)
    message = "the grid is (%d, %d, %d); x may be 1 to 2147483647, y and z 1 to 65535"
    _pyk.check(fits, "CudaAPIError", message, x, y, z)
    fits = (min(width, height, depth) > 0) & (max(width, height) <= 1024) & (depth <= 64)
    message = "the block is (%d, %d, %d); it may have 1 to 1024 threads, and z 1 to 64"
    _pyk.check(
        fits & (width * height * depth <= 1024), "CudaAPIError", message, width, height, depth
    )
    _pyk.check(
        (shared >= 0) & (shared < 2**24), "CudaAPIError", "%d bytes cannot be shared", shared
    )


def new_array(shape, dtype, strides, order):
    if strides is not None:
        _pyk.refuse("`strides=` is not supported", "give an `order` instead")
    if is_fortran(order) and isinstance(shape, (tuple, list)):
        return _pyk.device_empty(tuple(shape)[::-1], dtype).T
    return _pyk.device_empty(shape, dtype)


def pinned_array(shape, dtype=np.float64, strides=None, order="C"):
    return _pyk.on_host(new_array(shape, dtype, strides, order))


def pinned_array_like(ary):
    return pinned_array(ary.shape, ary.dtype, None, "F" if _pyk.is_fortran(ary) else "C")


def device_array(shape, dtype=np.float64, strides=None, order="C", stream=0):
    return _pyk.on_device(new_array(shape, dtype, strides, order))


def device_array_like(ary, stream=0):
    return _pyk.on_device(pinned_array_like(ary))


def mapped_array(
    shape,
    dtype=np.float64,
    strides=None,
    order="C",
    stream=0,
    portable=False,
    wc=False,
    attach_global=True,
):
    return device_array(shape, dtype, strides, order)


def mapped_array_like(ary, stream=0, portable=False, wc=False):
    return device_array_like(ary)


def as_cuda_array(obj, sync=True):
    return _pyk.on_device(obj)


def to_device(obj, stream=0, copy=True, to=None):
    if to is not None:
        if copy:
            copy_to_device(to, obj)
        return to
    if _pyk.is_on_device(obj):
        return obj
    if _pyk.constant(copy, "copy"):
        return _pyk.on_device(_pyk.transfer(obj) if isinstance(obj, np.ndarray) else np.array(obj))
    return device_array_like(as_array(obj))


def copy_to_device(self, ary, stream=0):
    """Numba lets axes of one element differ."""
    source = as_array(ary)
    _pyk.check(source.size == self.size, "ValueError", "incompatible shape")
    if source.ndim != self.ndim:
        _pyk.assign(self, source.reshape(self.shape))
        return
    for axis in range(self.ndim):
        _pyk.check(source.shape[axis] == self.shape[axis], "ValueError", "incompatible shape")
    _pyk.assign(self, source)


def copy_to_host(self, ary=None, stream=0):
    if ary is None:
        return _pyk.download(self)
    copy_to_device(ary, self)
    return ary


def get(a, stream=None, order="C", out=None, blocking=True):
    if out is None and _pyk.is_on_host(a):
        return a
    return copy_to_host(as_array(a), out) if isinstance(a, (np.ndarray, tuple, list)) else a


def is_c_contiguous(a):
    is_dense, stride = True, a.itemsize
    for extent, step in zip(a.shape[::-1], a.strides[::-1]):
        is_dense &= (extent == 1) | (step == stride)
        stride *= extent
    return is_dense | (a.size == 0)


def is_f_contiguous(a):
    return is_c_contiguous(a.T)


def flag(flags, key):
    if key not in ("C", "C_CONTIGUOUS", "CONTIGUOUS", "F", "F_CONTIGUOUS"):
        _pyk.refuse("this flag is not known", 'ask for "C_CONTIGUOUS" or "F_CONTIGUOUS"')
    return flags.f_contiguous if key.startswith("F") else flags.c_contiguous


def copy_of(x):
    if not isinstance(x, np.ndarray) and not np.isscalar(x):
        _pyk.refuse("only an array or a number can be copied so", "build the copy yourself")
    return x.copy() if isinstance(x, np.ndarray) else x


def cupy_asarray(a, dtype=None, order="K"):
    if isinstance(a, np.ndarray) and not _pyk.is_on_device(a):
        return asarray(_pyk.transfer_if_numpys(a), dtype, order)
    return asarray(a, dtype, order)


def init_states(states, seed, subsequence_start=0, stream=0):
    fresh = device_array(states.size, xoroshiro128p_dtype)
    _pyk.seed_states(fresh, seed, subsequence_start)
    _pyk.assign(states, fresh)


def create_states(n, seed, subsequence_start=0, stream=0):
    states = device_array(n, xoroshiro128p_dtype)
    _pyk.seed_states(states, seed, subsequence_start)
    return states


def is_available():
    return True


class Event:
    def __init__(self):
        self.seconds = 0.0

    def record(self, stream=0):
        self.seconds = _pyk.clock()

    def wait(self, stream=0):
        pass

    def synchronize(self):
        pass

    def query(self):
        return True

    def elapsed_time(self, evtend):
        return 1000 * (evtend.seconds - self.seconds)


def event(timing=True):
    return Event()


def event_elapsed_time(evtstart, evtend):
    return evtstart.elapsed_time(evtend)


def reduce(function, arr, size=None, res=None, init=0, stream=0):
    if arr.ndim != 1:
        _pyk.refuse("`cuda.reduce` takes an array with one axis", "call `ravel()` on it")
    T = arr.dtype.type
    terms = arr if size is None else arr[:size]
    total = function.reduce(terms, dtype=T, initial=init)
    if res is None:
        return total
    if terms.size:
        res[0] = total
    return None
