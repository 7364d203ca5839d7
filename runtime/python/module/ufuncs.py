"""Ufuncs, gufuncs and `cuda.reduce`."""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, _package_of, _View
from .calls import _Signature, _stream_handle
from .library import _Library
from .values import _Array, _Call, _element_strides, _Kind, _Number, _struct

_ALL_AXES = -(2**31)


class _Operand(_Array):
    """An array of any rank."""

    def __init__(self, name: str, is_written: bool) -> None:
        super().__init__(name, 0, "A", is_written)
        members = ctypes.c_void_p, ctypes.c_int32, *[ctypes.POINTER(ctypes.c_int64)] * 2
        self.ctype = _struct(*members, *[_Number(name).ctype] * (not is_written))

    def as_struct(self, view: _View) -> Any:
        address, shape, _, dtype, _ = view
        self.check_dtype(dtype)
        axes = ctypes.c_int64 * len(shape)
        return self.ctype(address, len(shape), axes(*shape), axes(*_element_strides(view)))


class _AsItIs(_Kind):
    def __init__(self, ctype: Any) -> None:
        self.ctype = ctype

    def pack(self, value: Any, call: _Call) -> Any:
        return value


class _Loop(NamedTuple):
    c_name: str
    dtypes: Sequence[str]  # of the inputs, then of the outputs
    raises: bool
    reduces: bool
    written_inputs: Sequence[int] = ()


def _can_take(value: Any, dtype: np.dtype[Any], casting: Any) -> bool:
    """Only what is on the host can be converted. A Python number takes any type of its kind."""
    if isinstance(value, np.ndarray | np.generic):
        return bool(np.can_cast(value.dtype, dtype, casting))
    if isinstance(value, int | float | complex):
        return bool(np.result_type(value, dtype) == dtype)
    return bool(value == dtype)


class Ufunc:
    """It is called as NumPy's are, with `out=`, and with `stream=`."""

    def __init__(
        self,
        library: _Library,
        name: str,
        inputs: int,
        cores: Sequence[Sequence[str]],
        *loops: _Loop,
    ) -> None:
        self.library, self.__name__, self.nin, self.cores, self.loops = (
            library,
            name,
            inputs,
            cores,
            loops,
        )

    def prepare(self, args: Sequence[Any]) -> tuple[_Loop, list[Array], _Call]:
        """The inputs as arrays of the loop's dtypes. The call has seen those on the device."""
        call = _Call(self.library)
        on_device = [_package_of(x.__class__, self.library.is_cuda) is not None for x in args]
        values = [
            x if there or np.isscalar(x) else np.asarray(x)
            for x, there in zip(args, on_device, strict=True)
        ]
        given = [
            call.view(x, False)[3] if there else x
            for x, there in zip(values, on_device, strict=True)
        ]
        for casting, loop in [(casting, loop) for casting in ("no", "safe") for loop in self.loops]:
            dtypes = [_Number(name).dtype for name in loop.dtypes]
            if all(_can_take(x, dtype, casting) for x, dtype in zip(given, dtypes, strict=False)):
                pairs = zip(values, dtypes, on_device, strict=False)
                return (
                    loop,
                    [x if there else np.asarray(x, dtype) for x, dtype, there in pairs],
                    call,
                )
        names = ", ".join(str(x if isinstance(x, np.dtype) else np.result_type(x)) for x in given)
        raise TypeError(f"{self.__name__} has no signature for ({names})")

    def output_shapes(self, inputs: Sequence[Array]) -> list[tuple[int, ...]]:
        loops, sizes = [], dict[str, int]()
        for array, core in zip(inputs, self.cores, strict=False):
            outer = len(array.shape) - len(core)
            if outer < 0:
                raise ValueError(f"{self.__name__}: an input has fewer than {len(core)} dimensions")
            loops.append(tuple(array.shape[:outer]))
            sizes.update(zip(core, array.shape[outer:], strict=True))
        if any(name not in sizes for core in self.cores for name in core):
            raise ValueError(f"{self.__name__}: its inputs do not give its outputs' shapes")
        loop = np.broadcast_shapes(*loops)
        return [(*loop, *(sizes[name] for name in core)) for core in self.cores[self.nin :]]

    def empty(self, seen: _Call, shape: tuple[int, ...], name: str) -> Array:
        dtype = _Number(name).dtype
        return (
            seen.package.empty(self.library, shape, dtype)
            if seen.package
            else np.empty(shape, dtype)
        )

    def run(self, signature: _Signature, args: Sequence[Any], given: Any) -> None:
        signature.bind(self.library, [ctypes.c_void_p])
        call = _Call(self.library)
        packed = signature.pack(self.__name__, args, call)
        stream = call.choose_stream(_stream_handle(given))
        if call.hosts:
            call.copy_hosts(stream, apart=False)
            packed = signature.pack(self.__name__, args, call)
        self.library.check(signature.function(stream, *packed))
        signature.finish(args, packed, call, stream)

    def __call__(self, *args: Any, out: Any = None, stream: Any = 0) -> Any:
        loop, inputs, seen = self.prepare(args[: self.nin])
        given = [*args[self.nin :], *(out if isinstance(out, tuple) else [out] * (out is not None))]
        names = loop.dtypes[self.nin :]
        if len(inputs) < self.nin:
            raise TypeError(f"{self.__name__} takes {self.nin} inputs, not {len(inputs)}")
        shapes = [] if given else self.output_shapes(inputs)
        outputs = given or [self.empty(seen, *pair) for pair in zip(shapes, names, strict=True)]
        kinds: dict[str, _Kind] = {
            f"operand {i}": _Operand(name, i >= self.nin or i in loop.written_inputs)
            for i, name in enumerate(loop.dtypes)
        }
        self.run(_Signature(f"{loop.c_name}_nd", kinds, loop.raises), [*inputs, *outputs], stream)
        values = [
            x[()] if isinstance(x, np.ndarray) and not x.ndim and not given else x for x in outputs
        ]
        return values[0] if len(values) == 1 else tuple(values) or None

    def reduce(
        self,
        array: Array,
        axis: int | None = 0,
        *,
        out: Array = None,
        initial: Any = None,
        stream: Any = 0,
    ) -> Any:
        loop, (terms, _), seen = self.prepare([array, array])
        if not loop.reduces:
            raise TypeError(f"{self.__name__} cannot reduce {loop.dtypes[0]}")
        shape = [] if axis is None else list(terms.shape)
        if axis is not None:
            del shape[axis]
        name = loop.dtypes[0]
        result = out
        if out is None:
            result = self.empty(seen if shape else _Call(self.library), tuple(shape), name)
        start = None if initial is None else np.asarray(initial, _Number(name).dtype)
        kinds = {
            "array": _Operand(name, False),
            "axis": _Number("int32"),
            "initial": _AsItIs(ctypes.c_void_p),
            "out": _Operand(name, True),
        }
        args = (
            terms,
            _ALL_AXES if axis is None else axis,
            0 if start is None else start.ctypes.data,
            result,
        )
        self.run(_Signature(f"{loop.c_name}_reduce", kinds, loop.raises), args, stream)
        return result if shape or out is not None else result[()]


class Reduction:
    """It is called as the result of `cuda.reduce` is."""

    def __init__(self, *description: Any) -> None:
        self.ufunc = Ufunc(*description)

    def __call__(
        self, arr: Array, size: int | None = None, res: Array = None, init: Any = 0, stream: Any = 0
    ) -> Any:
        total = self.ufunc.reduce(
            arr if size is None else arr[:size], None, initial=init, stream=stream
        )
        if res is None:
            return total
        res[0] = total
        return None
