"""From Python's values to C's. Each class is one kind of parameter."""

import ctypes
import functools
import itertools
import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import (
    Array,
    _Copy,
    _copy_together,
    _dense_strides,
    _Package,
    _package_of,
    _span,
    _View,
)
from .library import _Library

_Integer = int | np.integer[Any]
_Real = float | np.floating[Any] | np.integer[Any]
_Complex = complex | np.number[Any]


class _Call:
    """What the arguments of one call have in common. If some are in host memory, they are packed
    twice: to check them, and again once they have been copied."""

    __slots__ = ("copies", "hosts", "library", "next_host", "package", "streams")

    def __init__(self, library: _Library) -> None:
        self.library = library
        self.package: _Package | None = None  # of the first device array
        self.streams: list[int] = []
        self.hosts: list[tuple[np.ndarray[Any, Any], bool]] = []  # and whether each is written
        self.copies: list[_Copy] = []
        self.next_host = 0

    def view(self, value: Array, is_written: bool) -> _View:
        package = _package_of(value.__class__, self.library.is_cuda)
        if package is None:
            view = self.host_view(value, is_written)
        else:
            view, stream = package.view(value)
            self.package = self.package or package
            if stream not in self.streams:
                self.streams.append(stream)
        if is_written and not view[-1]:
            raise ValueError("it is read-only, and is written")
        return view

    def host_view(self, value: Array, is_written: bool) -> _View:
        if self.copies:
            array, shift = self.hosts[self.next_host][0], self.copies[self.next_host].shift
            self.next_host += 1
        elif hasattr(value, "__array__"):
            array, shift = np.asarray(value), 0
            self.hosts.append((array, is_written))
        else:
            raise TypeError(f"it is a {type(value).__name__}, and must be an array")
        address = array.ctypes.data + shift
        return (address, array.shape, array.strides, array.dtype, array.flags.writeable)

    def choose_stream(self, given: int | None) -> int:
        """Waits for any other on which an argument may still be in use."""
        stream = given if given is not None else self.streams[0] if self.streams else 0
        for other in self.streams:
            if other != stream:
                self.library.sync(other)
        return stream

    def check_overlap(self, name: str, allows_one_view: bool) -> None:
        for (a, is_written), (b, _) in itertools.permutations(self.hosts, 2):
            is_one_view = a.__array_interface__ == b.__array_interface__
            if is_written and np.may_share_memory(a, b) and not (allows_one_view and is_one_view):
                raise ValueError(
                    f"{name}: two NumPy arrays overlap, and a kernel is given both; "
                    "pass a copy, or declare them as `host_array` in --sig"
                )

    def copy_hosts(self, stream: int, apart: bool) -> None:
        """Numba gives each array of a launch a copy of its own."""
        arrays = [array for array, _ in self.hosts]
        if apart:
            self.copies = [_Copy(self.library, *_span(array), stream) for array in arrays]
        else:
            self.copies = _copy_together(self.library, arrays, stream)

    def write_back(self) -> None:
        """In turn, as Numba does: a copy that was only read still undoes an earlier one."""
        changed: list[np.ndarray[Any, Any]] = []
        for (array, is_written), copy in zip(self.hosts, self.copies, strict=True):
            undoes = array.flags.writeable and any(np.may_share_memory(array, x) for x in changed)
            if is_written or undoes:
                copy.write_back(array)
                changed.append(array)


@functools.cache
def _struct(*members: Any) -> Any:
    fields = [(f"m{i}", member) for i, member in enumerate(members)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


class _Kind:
    ctype: Any = None

    def pack(self, value: Any, call: _Call) -> Any:
        raise NotImplementedError

    def update(self, value: Any, packed: Any, before: Any) -> Any:
        """`value`, after a call that may have set it as a field."""
        if bytes(packed) != bytes(before):
            raise NotImplementedError(
                "a field now views another array, which Python cannot be given"
            )
        return value


class _Fixed(_Kind):
    """What C is not told, since the signature has fixed it."""

    def __init__(self, value: str | None) -> None:
        self.value = value

    def pack(self, value: Any, call: _Call) -> Any:
        if not isinstance(value, type(self.value)) or value != self.value:
            given = repr(value) if isinstance(value, str) else f"a {type(value).__name__}"
            raise TypeError(f"it is {given}, and was compiled as {self.value!r}")


class _Number(_Kind):
    def __init__(self, name: str) -> None:
        self.dtype = np.dtype("V2" if name == "bfloat16" else name)
        if self.dtype.kind == "c":
            self.ctype = _struct(*[ctypes.c_float if name == "complex64" else ctypes.c_double] * 2)
        elif name.endswith("float16"):
            self.ctype = _struct(ctypes.c_uint16)
        else:
            self.ctype = np.ctypeslib.as_ctypes_type(self.dtype)
        if self.dtype.kind in "iu":
            self.range = range(np.iinfo(self.dtype).min, np.iinfo(self.dtype).max + 1)

    def pack(self, value: Any, call: _Call) -> Any:
        kind = self.dtype.kind
        if type(value) is not float and type(value) is not int:
            value = self.plain(value)
        if kind in "iu":
            if operator.index(value) not in self.range:
                raise OverflowError(f"{value} does not fit in {self.dtype}")
            return value
        if kind == "c":
            return self.ctype(complex(value).real, complex(value).imag)
        if kind == "b":
            return bool(value)
        return self.half(float(value)) if self.dtype.itemsize == 2 else float(value)

    @staticmethod
    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray) and not value.ndim:
            return value.item()
        value = getattr(value, "value", value)  # of an enum's member
        if not isinstance(value, numbers.Number):
            raise TypeError(f"it is a {type(value).__name__}, and must be a number")
        return value

    def half(self, value: float) -> Any:
        if self.dtype.kind == "f":
            return self.ctype(int(np.float16(value).view(np.uint16)))
        bits = int(np.float32(value).view(np.uint32))
        return self.ctype((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 if value == value else 0x7FC0)

    def unpack(self, packed: Any) -> Any:
        is_struct = isinstance(packed, ctypes.Structure)
        return np.frombuffer(bytes(packed), self.dtype)[0] if is_struct else self.dtype.type(packed)

    def update(self, value: Any, packed: Any, before: Any) -> Any:
        old, new = self.unpack(before), self.unpack(packed)
        if old.tobytes() == new.tobytes():
            return value
        return new if isinstance(value, np.generic) else new.item()


def _is_dense(shape: tuple[int, ...], strides: tuple[int, ...], size: int) -> bool:
    dense = _dense_strides(shape, size)
    if strides == dense or 0 in shape:
        return True
    return all(n == 1 or x == y for n, x, y in zip(shape, strides, dense, strict=True))


def _element_strides(view: _View) -> list[int]:
    _, _, strides, dtype, _ = view
    if any(stride % dtype.itemsize for stride in strides):
        raise ValueError("its strides are no multiples of its elements' size")
    return [stride // dtype.itemsize for stride in strides]


class _Array(_Kind):
    """It remembers its last few structs, since a loop passes the same arrays again and again."""

    def __init__(self, dtype: Any, ndim: int, layout: str, is_written: bool) -> None:
        self.dtype = np.dtype("V2" if dtype == "bfloat16" else dtype)
        self.ndim, self.layout, self.is_written = ndim, layout, is_written
        self.ctype = _struct(ctypes.c_void_p, *[ctypes.c_int64] * (ndim << (layout == "A")))
        self.struct_for = functools.lru_cache(maxsize=16)(self.as_struct)

    def check_dtype(self, dtype: np.dtype[Any]) -> None:
        if dtype != self.dtype and not (self.dtype == "V2" and dtype.name == "bfloat16"):
            raise TypeError(f"it holds {dtype}, and must hold {self.dtype}")

    def as_struct(self, view: _View) -> Any:
        address, shape, strides, dtype, _ = view
        self.check_dtype(dtype)
        if len(shape) != self.ndim:
            raise TypeError(f"it has {len(shape)} dimensions, and must have {self.ndim}")
        if self.layout == "A":
            return self.ctype(address, *shape, *_element_strides(view))
        order = 1 if self.layout == "C" else -1
        if not _is_dense(shape[::order], strides[::order], self.dtype.itemsize):
            raise TypeError(f"it must be {'C' if order == 1 else 'Fortran'}-contiguous")
        return self.ctype(address, *shape)

    def pack(self, value: Array, call: _Call) -> Any:
        return self.struct_for(call.view(value, self.is_written))


class _Pointer(_Array):
    """A record, or a `CPointer`: the first element of an array."""

    def __init__(self, dtype: Any, is_written: bool) -> None:
        super().__init__(dtype or "V1", 0, "C", is_written)
        self.is_typed = dtype is not None

    def pack(self, value: Array, call: _Call) -> Any:
        if isinstance(value, int):
            return self.ctype(value)
        address, _, _, dtype, _ = call.view(value, self.is_written)
        if self.is_typed:
            self.check_dtype(dtype)
        return self.ctype(address)


class _Tuple(_Kind):
    def __init__(self, *members: _Kind) -> None:
        self.members = members
        if any(member.ctype for member in members):
            self.ctype = _struct(*(member.ctype for member in members if member.ctype))

    def parts(self, value: Any) -> Sequence[Any]:
        if not isinstance(value, tuple | list) or len(value) != len(self.members):
            raise TypeError(f"it must be a tuple of {len(self.members)}")
        return value

    def pack(self, value: Any, call: _Call) -> Any:
        packed = [m.pack(x, call) for m, x in zip(self.members, self.parts(value), strict=True)]
        return self.ctype and self.ctype(*(x for x in packed if x is not None))

    def updated_parts(self, value: Any, packed: Any, before: Any) -> list[Any]:
        names = iter(name for name, _ in self.ctype._fields_)
        parts = []
        for member, part in zip(self.members, self.parts(value), strict=True):
            name = next(names) if member.ctype else None
            parts.append(
                member.update(part, getattr(packed, name), getattr(before, name)) if name else part
            )
        return parts

    def update(self, value: Any, packed: Any, before: Any) -> Any:
        if bytes(packed) == bytes(before):
            return value
        return getattr(value, "_make", tuple)(self.updated_parts(value, packed, before))


class _Instance(_Tuple):
    """Of a dataclass or a jitclass. Any object with those fields will do."""

    def __init__(self, fields: dict[str, _Kind]) -> None:
        super().__init__(*fields.values())
        self.names = list(fields)

    def parts(self, value: Any) -> Sequence[Any]:
        try:
            return [getattr(value, name) for name in self.names]
        except AttributeError as error:
            raise TypeError(error) from None

    def update(self, value: Any, packed: Any, before: Any) -> Any:
        for name, part in zip(self.names, self.updated_parts(value, packed, before), strict=True):
            if part is not getattr(value, name):
                setattr(value, name, part)
        return value


class _ByPointer(_Kind):
    def __init__(self, instance: _Instance) -> None:
        self.instance, self.ctype = instance, ctypes.POINTER(instance.ctype)

    def pack(self, value: Any, call: _Call) -> Any:
        pointer = ctypes.pointer(self.instance.pack(value, call))
        pointer.before = self.instance.ctype.from_buffer_copy(pointer.contents)  # type: ignore[attr-defined]
        return pointer


class _Optional(_Kind):
    def __init__(self, value: _Kind) -> None:
        self.value, self.ctype = value, _struct(ctypes.c_bool, value.ctype)

    def pack(self, value: Any, call: _Call) -> Any:
        return self.ctype() if value is None else self.ctype(True, self.value.pack(value, call))

    def update(self, value: Any, packed: Any, before: Any) -> Any:
        if packed.m0 and not before.m0 and isinstance(self.value, _Number):
            return self.value.unpack(packed.m1).item()
        return self.value.update(value, packed.m1, before.m1) if packed.m0 else None


class _Fields:
    """A dataclass or a jitclass, which is made from the values of its fields."""

    _fields: tuple[str, ...] = ()

    def __init__(self, *values: Any, **named: Any) -> None:
        vars(self).update(zip(self._fields, values, strict=False), **named)
        if len(values) + len(named) != len(self._fields) or set(vars(self)) != set(self._fields):
            raise TypeError(f"{type(self).__name__} takes its fields: {', '.join(self._fields)}")
