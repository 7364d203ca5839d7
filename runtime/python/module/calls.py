"""Kernels, functions and handles."""

import collections
import ctypes
import functools
import inspect
import operator
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, NamedTuple, ParamSpec

import numpy as np

from .arrays import _OWN, Array, _Copy
from .library import DeviceArray, _Library
from .values import _Array, _ByPointer, _Call, _Kind, _Number, _struct

_P = ParamSpec("_P")
_Launch = _struct(*[ctypes.c_int64] * 3, *[ctypes.c_int32] * 3, ctypes.c_uint32, ctypes.c_void_p)
_ALLOCATE = ctypes.CFUNCTYPE(
    ctypes.c_void_p,
    ctypes.py_object,
    ctypes.c_int,
    ctypes.c_int,
    ctypes.POINTER(ctypes.c_int64),
    ctypes.c_size_t,
)
_Allocator = _struct(_ALLOCATE, ctypes.py_object)


class _Result(NamedTuple):
    kind: _Array | _Number
    place: str = ""  # "host" or "device"; or else it is where the arguments are
    is_field: bool = False  # so a store into this copy would be lost


@functools.cache
def _named_tuple(name: str, *fields: str) -> Any:
    return collections.namedtuple(name, fields)


class _Signature:
    """One C function. With `is_kept`, it may leave a view of an argument in its handle. `overlap`
    is how far other NumPy arrays may overlap one that it writes."""

    def __init__(
        self,
        c_name: str,
        parameters: dict[str, _Kind],
        raises: bool,
        results: Sequence[_Result] = (),
        arrange: Callable[[list[Any], Sequence[Any]], Any] = lambda _results, _args: None,
        is_kept: bool = False,
        overlap: Literal["any", "wholly", "none"] = "any",
    ) -> None:
        self.c_name, self.parameters, self.raises = c_name, parameters, raises
        self.results, self.arrange, self.is_kept, self.overlap = results, arrange, is_kept, overlap

    def bind(self, library: _Library, leading: list[Any], trailing: Sequence[Any] = ()) -> None:
        own = [kind.ctype for kind in self.parameters.values() if kind.ctype]
        self.function = library.function(self.c_name, [*leading, *own, *trailing])

    def pack(self, name: str, args: Sequence[Any], call: _Call) -> list[Any]:
        if len(args) != len(self.parameters):
            raise TypeError(f"{name} takes {len(self.parameters)} arguments, not {len(args)}")
        packed = []
        for (parameter, kind), value in zip(self.parameters.items(), args):  # noqa: B905
            try:
                item = kind.pack(value, call)
            except (TypeError, ValueError, OverflowError) as error:
                raise type(error)(f"{name}: {parameter}: {error}") from None
            if item is not None:
                packed.append(item)
        return packed

    def finish(self, args: Sequence[Any], packed: list[Any], call: _Call, stream: int) -> None:
        """It waits only to learn of an exception, for the host, or for another stream's sake."""
        if self.raises or call.hosts or len(call.streams) > 1:
            call.library.sync(stream)
            call.write_back()
        given = [(k, x) for k, x in zip(self.parameters.values(), args, strict=False) if k.ctype]
        for (kind, value), item in zip(given, packed, strict=False):
            if isinstance(kind, _ByPointer):
                kind.instance.update(value, item.contents, item.before)


def _by_exactness(signatures: Sequence[_Signature]) -> list[_Signature]:
    """A float parameter takes an integer too, so a signature with fewer of them is tried first."""

    def floats(signature: _Signature) -> int:
        kinds = signature.parameters.values()
        return sum(isinstance(kind, _Number) and kind.dtype.kind in "fc" for kind in kinds)

    return sorted(signatures, key=floats)


def _choose(
    library: _Library, name: str, signatures: Sequence[_Signature], args: Sequence[Any]
) -> tuple[_Signature, _Call, list[Any]]:
    """The first that takes the arguments."""
    complaints = []
    for signature in signatures:
        call = _Call(library)
        try:
            return signature, call, signature.pack(name, args, call)
        except TypeError as error:
            complaints.append(str(error))
    raise TypeError("; or else ".join(complaints))


def _stream_handle(stream: Any) -> int | None:
    """None leaves the choice to the arrays."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for name in ("ptr", "cuda_stream", "handle"):
        if hasattr(stream, name):
            handle = getattr(stream, name)
            return int(getattr(handle, "value", handle) or 0)
    return (stream or None) if isinstance(stream, int) else None


def _three(axes: Any) -> tuple[int, ...]:
    given = axes if isinstance(axes, tuple | list) else (axes,)
    if not 1 <= len(given) <= 3:
        raise ValueError(f"a grid or a block has one to three axes, not {len(given)}")
    return (*[max(-1, min(operator.index(n), 2**31 - 1)) for n in given], 1, 1)[:3]


class Kernel(Generic[_P]):
    """It is launched as Numba's is: `kernel[grid, block, stream, shared_bytes](...)`."""

    def __init__(
        self, library: _Library, signatures: Sequence[_Signature], model: Callable[_P, None]
    ) -> None:
        self.library, self.signatures, self.model = library, _by_exactness(signatures), model
        self.__name__, self.__doc__ = model.__name__, model.__doc__
        self.launcher_for = functools.lru_cache(maxsize=64)(self.launcher)
        for signature in signatures:
            signature.bind(library, [_Launch])

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[_P, None]:
        return self.configure(*configuration)

    def __call__(self, *args: Any) -> None:
        raise ValueError(f"a launch needs a grid and a block: {self.__name__}[grid, block](...)")

    def configure(
        self, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: int = 0
    ) -> Callable[_P, None]:
        grid = tuple(griddim) if isinstance(griddim, list) else griddim
        block = tuple(blockdim) if isinstance(blockdim, list) else blockdim
        return self.launcher_for(
            grid, block, None if stream == 0 else _stream_handle(stream), sharedmem
        )

    def launcher(
        self, grid: Any, block: Any, stream: int | None, shared: int
    ) -> Callable[_P, None]:
        shape = functools.partial(_Launch, *_three(grid), *_three(block), shared)
        return functools.partial(self.launch, functools.lru_cache(maxsize=4)(shape), stream)

    def forall(
        self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0
    ) -> Callable[_P, None]:
        threads = tpb or 256
        return self.configure(-(-ntasks // threads), threads, stream, sharedmem)

    def launch(
        self, shape: Callable[[int], Any], given: int | None, /, *args: Any, **named: Any
    ) -> None:
        if named or len(args) < len(self.signatures[0].parameters):
            bound = inspect.signature(self.model).bind(*args, **named)
            bound.apply_defaults()
            args = bound.args
        signature, call, packed = _choose(self.library, self.__name__, self.signatures, args)
        stream = call.choose_stream(given)
        if call.hosts:
            call.copy_hosts(stream, apart=True)
            packed = signature.pack(self.__name__, args, call)
        self.library.check(signature.function(shape(stream), *packed))
        if signature.raises or call.hosts or len(call.streams) > 1:
            signature.finish(args, packed, call, stream)


def _kernel(
    library: _Library, *signatures: _Signature
) -> Callable[[Callable[_P, None]], Kernel[_P]]:
    return lambda model: Kernel(library, signatures, model)


class _Results:
    """Makes a call's results as it asks for them."""

    def __init__(self, results: Sequence[_Result], call: _Call, stream: int) -> None:
        self.results, self.call, self.stream = results, call, stream
        self.made: list[Array] = [None] * len(results)
        self.error: BaseException | None = None

    def goes_to_host(self, result: _Result) -> bool:
        if isinstance(result.kind, _Number) or result.place:
            return result.place != "device"
        return self.call.package is None

    def make(self, number: int, shape: tuple[int, ...]) -> int:
        result = self.results[number]
        package = _OWN if self.goes_to_host(result) else self.call.package or _OWN
        array = self.made[number] = package.empty(self.call.library, shape, result.kind.dtype)
        if isinstance(array, DeviceArray):
            array.stream = self.stream
        return package.view(array)[0][0]

    def allocate(self, number: int, ndim: int, shape: Any, _bytes: int) -> int:
        try:
            return self.make(number, tuple(shape[:ndim]))
        except BaseException as error:  # it cannot pass through C
            self.error = error
            return 0

    def values(self) -> list[Any]:
        values = []
        for result, array in zip(self.results, self.made, strict=True):
            value = array.copy_to_host() if self.goes_to_host(result) else array
            if result.is_field and isinstance(value, np.ndarray):
                value.flags.writeable = False
            values.append(value[()] if isinstance(result.kind, _Number) else value)
        return values


_allocate = _ALLOCATE(_Results.allocate)


class _Function:
    def __init__(
        self, library: _Library, name: str, *signatures: _Signature, creates: bool = False
    ) -> None:
        self.library, self.name, self.signatures = library, name, _by_exactness(signatures)
        for signature in signatures:
            leading = [ctypes.c_void_p, *[_Allocator] * bool(signature.results)]
            signature.bind(library, leading, [ctypes.c_void_p] * creates)

    def __call__(self, *args: Any, made: "_Handle | None" = None) -> Any:
        signature, call, packed = _choose(self.library, self.name, self.signatures, args)
        handle = made or (args[0] if args and isinstance(args[0], _Handle) else None)
        if handle and not made and handle._stream not in call.streams:
            call.streams.append(handle._stream)
        stream = call.choose_stream(None)
        if call.hosts:
            if signature.overlap != "any":
                call.check_overlap(self.name, signature.overlap == "wholly")
            call.copy_hosts(stream, apart=False)
            packed = signature.pack(self.name, args, call)
        results = _Results(signature.results, call, stream)
        leading = [_Allocator(_allocate, results)] if signature.results else []
        trailing = [ctypes.byref(made._pointer)] if made else []
        if handle:
            handle._refresh()
        status = signature.function(stream, *leading, *packed, *trailing)
        if handle:
            handle._stream = stream
        if handle and signature.is_kept:
            handle._arguments += args[not made :]
        if results.error:
            raise results.error
        self.library.check(status)
        if handle and handle._viewed:
            self.library.sync(stream)
            handle._write_back()
        signature.finish(args, packed, call, stream)
        if handle and signature.is_kept:
            handle._viewed += zip([array for array, _ in call.hosts], call.copies, strict=True)
        return signature.arrange(results.values(), args)


class _Self(_Kind):
    ctype = ctypes.c_void_p

    def pack(self, value: Any, call: _Call) -> Any:
        return value._pointer


def _destroy(library: _Library, name: str, pointer: ctypes.c_void_p, state: dict[str, Any]) -> None:
    library.function(name, [ctypes.c_void_p] * 2)(state["_stream"], pointer)


class _Handle:
    """An instance of a plain class. Its fields read as copies."""

    def __init__(self, library: _Library, destructor: str) -> None:
        self._pointer, self._stream = ctypes.c_void_p(), 0
        self._arguments: list[Any] = []
        self._viewed: list[tuple[np.ndarray[Any, Any], _Copy]] = []  # NumPy arrays in its fields
        weakref.finalize(self, _destroy, library, destructor, self._pointer, vars(self))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("_pointer", "_stream", "_arguments", "_viewed"):
            raise AttributeError(f"only a compiled method can assign `{name}`")
        super().__setattr__(name, value)

    def __reduce__(self) -> str:
        raise TypeError("a compiled instance cannot be copied or pickled")

    def _refresh(self) -> None:
        for _, copy in self._viewed:
            copy.upload()

    def _write_back(self) -> None:
        for array, copy in self._viewed:
            if array.flags.writeable:
                copy.write_back(array)

    def _is_none(self, library: _Library, handle: str, field: str) -> bool:
        """It raises if the field cannot be read."""

        def ask(test: str, name: str) -> bool:
            types = [ctypes.c_void_p, ctypes.c_char_p]
            function = library.function(f"{handle}_{test}", types, ctypes.c_bool)
            return bool(function(self._pointer, name.encode()))

        if not ask("has", ""):
            raise RuntimeError("an earlier method failed midway, so the fields are lost")
        self._refresh()
        if ask("has", field):
            return False
        if not ask("is_none", field):
            raise AttributeError(field)
        return True

    def _number(self, library: _Library, getter: str, kind: _Number) -> Any:
        return kind.unpack(library.function(getter, [ctypes.c_void_p], kind.ctype)(self._pointer))

    def _array(self, library: _Library, getter: str, copier: str, kind: _Array) -> Array:
        library.sync(self._stream)
        view = library.function(getter, [ctypes.c_void_p], kind.ctype)(self._pointer)
        shape = [getattr(view, f"m{1 + axis}") for axis in range(kind.ndim)]
        copy = np.empty(shape, kind.dtype, "F" if kind.layout == "F" else "C")
        dense = _Array(kind.dtype, kind.ndim, "C", True).ctype(copy.ctypes.data, *shape)
        library.check(
            library.function(copier, [ctypes.c_void_p] * 2)(self._pointer, ctypes.byref(dense))
        )
        copy.flags.writeable = False
        return copy.view(_FieldCopy)


class _FieldCopy(np.ndarray[Any, Any]):
    """It stands for a NumPy array and for a device array."""

    def copy_to_host(self) -> np.ndarray[Any, Any]:
        return np.array(self)

    get = copy_to_host
