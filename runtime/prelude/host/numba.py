"""Numba's functions on types."""

import enum
import functools

import _pyk
import numba
import numpy as np
from _pyk import host

signed_domain = frozenset((numba.int8, numba.int16, numba.int32, numba.int64))
unsigned_domain = frozenset((numba.uint8, numba.uint16, numba.uint32, numba.uint64))
integer_domain = signed_domain | unsigned_domain
real_domain = frozenset((numba.float32, numba.float64))
complex_domain = frozenset((numba.complex64, numba.complex128))
number_domain = integer_domain | real_domain | complex_domain


def from_dtype(dtype):
    return host.numba_type(np.dtype(dtype))


def as_dtype(numba_type):
    return np.dtype(numba_type)


def is_nonelike(ty):
    return ty is None or ty == numba.none


def Array(dtype, ndim, layout, readonly=False, name=None, aligned=True):
    return host.array_type(host.numba_type(dtype), ndim, layout, readonly)


def Tuple(types):
    return host.tuple_type(types, None)


def UniTuple(dtype, count):
    return host.tuple_type([dtype] * count, None)


def NamedTuple(types, cls):
    return host.tuple_type(types, cls)


def CPointer(dtype):
    return host.wrapping_type(host.numba_type(dtype), True)


def Optional(typ):
    return host.wrapping_type(host.numba_type(typ), False)


optional = Optional


def NamedUniTuple(dtype, count, cls):
    return numba.NamedTuple([dtype] * count, cls)


def NestedArray(dtype, shape):
    return from_dtype((dtype, shape))


def Record(fields, size, aligned):
    names, formats = [field[0] for field in fields], [field[1]["type"] for field in fields]
    offsets = [field[1]["offset"] for field in fields]
    return from_dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


class _Record:
    @staticmethod
    def make_c_struct(name_types):
        return host.numba_type(np.dtype(list(name_types), align=True))


def typeof(value):
    if value is None:
        return numba.none
    if isinstance(value, enum.Enum):
        return host.numba_type(type(value))
    if type(value) is np.ndarray:
        if value.ndim == 0 and value.dtype.names:
            return from_dtype(value.dtype)
        layout = "C" if value.flags.c_contiguous else "F" if value.flags.f_contiguous else "A"
        return numba.Array(value.dtype, value.ndim, layout)
    if isinstance(value, tuple):
        members = [typeof(member) for member in value]
        return (
            numba.Tuple(members) if type(value) is tuple else numba.NamedTuple(members, type(value))
        )
    if isinstance(value, (int, float, complex, np.generic)):
        return from_dtype(np.asarray(value).dtype)
    return host.unknown("this value has no type in device code")


def EnumMember(cls, dtype):
    return host.numba_type(cls)


IntEnumMember = EnumMember


def signature(return_type, *args):
    return return_type(*args)


class _ClassType:
    def __init__(self, cls):
        self.instance_type = cls


def _store_field(self, name, value):
    """A field holds its declared type, and Python reads a number there as one of its own."""
    if name not in type(self).__jitclass_spec__:
        return getattr(type(self), name).__set__(self, value)
    declared = host.numba_type(type(self).__jitclass_spec__[name])
    if host.fact(declared, "kind") in ("b", "i", "u", "f", "c"):
        value = np.asarray(value).astype(declared).item()
    host.store(self, name, value)


def jitclass(cls_or_spec=None, spec=None):
    """The fields are those of the spec, and then the other annotated names."""

    def complete(cls):
        fields = dict(spec or ())
        for base in host.ancestors(cls)[::-1]:
            fields |= {k: v for k, v in host.annotations(base).items() if k not in fields}
        cls.__jitclass_spec__, cls.class_type = fields, _ClassType(cls)
        cls.__device_fields__ = tuple(
            (*field, True, False, True, False) for field in fields.items()
        )
        cls.__setattr__ = _store_field
        return cls

    if isinstance(cls_or_spec, type):
        return complete(cls_or_spec)
    spec = spec if cls_or_spec is None else cls_or_spec
    return complete


def NPDatetime(unit):
    return host.unknown("datetime types are not supported; pass times as int64 counts")


NPTimedelta = NPDatetime


class _Stencil:
    def __init__(self, kernel, neighborhood=None, cval=None, standard_indexing=(), mode="constant"):
        self.options = (kernel, neighborhood, cval, tuple(standard_indexing))

    @property
    def _pyk_function(self):
        return functools.partial(_pyk.stencil, *self.options)


def stencil(func_or_mode="constant", **options):
    if type(func_or_mode) is str:
        return lambda kernel: _Stencil(kernel, **options)
    return _Stencil(func_or_mode, **options)
