"""`typing`, as far as annotations and base classes need it."""

import collections

import host.collections as tuples
import numba
from _pyk import host

TYPE_CHECKING = False


class _Form:
    """Subscripting gives a type where the arguments make one, and otherwise the form itself."""

    def __init__(self, make=None):
        self._make = make

    def __getitem__(self, arguments):
        made = self._make(arguments) if self._make else self
        return made if host.is_known(made) else self


def _first(arguments):
    return arguments[0] if type(arguments) is tuple else arguments


Final = Annotated = _Form(_first)
Optional = _Form(numba.Optional)
Tuple = _Form(numba.Tuple)
ClassVar = _Form()


class _Callable(_Form):
    def __instancecheck__(self, x):
        return callable(x)


Callable = _Callable()
Any = Union = Literal = Type = TypeAlias = Self = NoReturn = _Form()
List = Dict = Set = Sequence = Mapping = Iterable = Iterator = Generator = _Form()


class Generic:
    pass


class Protocol:
    pass


class NamedTuple(tuples._NamedTuple):
    def __new__(cls, /, *values, **named):
        if cls is NamedTuple:
            return collections.namedtuple(values[0], [field[0] for field in values[1]])
        return tuples._NamedTuple.__new__(cls, *values, **named)

    def __init_subclass__(cls):
        if NamedTuple is host.ancestors(cls)[1]:
            names, own = list(host.annotations(cls)), host.attributes(cls)
            return tuples._give_fields(cls, names, [own[name] for name in names if name in own])


def TypeVar(name, *constraints, **options):
    return Any


def ParamSpec(name, **options):
    return Any


def _unchanged(value):
    return value


def NewType(name, base):
    return _unchanged


def cast(kind, value):
    return value


def _unchanged(definition):
    return definition


final = overload = override = no_type_check = runtime_checkable = _unchanged
