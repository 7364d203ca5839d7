"""Functions, classes, and the standard library's ways of making them."""
import abc
import dataclasses
import enum
import functools
import textwrap
import types
from collections import namedtuple
from dataclasses import dataclass, field
from typing import ClassVar, Final, Generic, NamedTuple, Optional, TypeVar

def everything(a, /, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, more

everything(1, c=3), everything(*range(4), **{"c": 0, "e": 5}), functools.partial(everything, 0, c=1)(9, d=0), raises(lambda: everything(), TypeError)

def counter():
    count = 0
    def step(by=1):
        nonlocal count
        count += by
        return count
    return step

tick = counter()
tick(), tick(5), counter()(), [f() for f in [lambda: i for i in range(2)]], [f() for f in [lambda i=i: i for i in range(2)]]

def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **keywords):
        return 2 * function(*args, **keywords)
    return wrapper

@doubled
def three():
    return 3

@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

@functools.cache
def fresh(n):
    return [n]

def powers(limit):
    value = 1
    while value < limit:
        yield value
        value *= 2
    yield from "ab"

three(), three.__name__, three.__wrapped__(), fibonacci(60), fresh(1) is fresh(1), fresh(1) is fresh(2), list(powers(9)), isinstance(three, types.FunctionType), callable(three), callable(3)
globals()["made_" + "up"] = 5
made_up, "three" in globals(), globals().get("absent", 0)

class Shape(abc.ABC):
    sides = 0
    made: ClassVar[list] = []

    def __init__(self, size):
        self.size = size
        self.made.append(type(self).__name__)

    @property
    def perimeter(self):
        return self.sides * self.size

    @perimeter.setter
    def perimeter(self, value):
        self.size = value / self.sides

    @functools.cached_property
    def first_size(self):
        return self.size

    @staticmethod
    def unit():
        return 1

    @classmethod
    def default(cls):
        return cls(cls.unit())

    def order(self):
        return ["Shape"]

class Square(Shape):
    sides = 4
    def order(self):
        return ["Square", *super().order()]

class Marked(Shape):
    def __init__(self, size, mark="x"):
        super().__init__(size)
        self.mark = mark
    def order(self):
        return ["Marked", *super(Marked, self).order()]

class Both(Square, Marked):
    pass

both = Both.default()
both.order(), both.perimeter, both.first_size, both.unit(), dict(vars(both)), Shape.made, both.__class__.__name__
both.perimeter = 10
both.size, both.first_size, isinstance(both, Marked), isinstance(Square(1), Marked), issubclass(Both, (int, Shape)), hasattr(both, "x"), isinstance(both, dict)

T = TypeVar("T")

class Vector(Generic[T]):
    def __init__(self, *parts):
        self.parts = parts
    def __add__(self, other):
        return Vector(*(a + b for a, b in zip(self, other)))
    def __rmul__(self, factor):
        return Vector(*(factor * a for a in self))
    def __neg__(self):
        return -1 * self
    def __iter__(self):
        yield from self.parts
    def __len__(self):
        return len(self.parts)
    def __getitem__(self, i):
        return self.parts[i]
    def __eq__(self, other):
        return self.parts == other.parts
    def __call__(self, x):
        return x * self[0]
    def __repr__(self):
        return f"Vector{self.parts}"

v = Vector[int](1, 2)
v += 2 * Vector(1, 1)
v, -v, len(v), v[1], v != Vector(3, 4), v(10), bool(Vector()), 4 in v, f"{v}", callable(v)

@dataclass(frozen=True)
class Grid:
    nx: int
    ny: int = 4
    scale: ClassVar[float] = 0.5
    tags: list = field(default_factory=list)

@dataclass(order=True)
class Block(Grid.__class__("Base", (), {"depth": 3})):
    width: Final[int] = 8
    limit: Optional[int] = None
    area: int = field(init=False)
    def __post_init__(self):
        self.area = self.width * self.depth

@dataclass(frozen=True)
class Volume(Grid):
    nz: int = 2

dataclasses.asdict(Volume(1, nz=7)), Grid(1) == Grid(1, 4), Grid(1).tags is Grid(1).tags, dataclasses.replace(Grid(1), ny=9).ny, Grid.ny, Grid(2).scale
Block().area, Block(1) < Block(2), [f.name for f in dataclasses.fields(Block)], raises(Grid, TypeError), dataclasses.is_dataclass(Grid), dataclasses.is_dataclass(v)
options = types.SimpleNamespace(tile=16, name="k")
options.tile *= 2
setattr(options, "extra", 1), options.tile, dict(**vars(options)), getattr(options, "none", None)

Point = namedtuple("Point", "x, y z", defaults=[0.5])

class Limits(NamedTuple):
    low: float
    high: float = 1.0
    def width(self):
        return self.high - self.low

p = Point(1, y=2)
p, p.z, p[1], p._replace(x=7), p._asdict(), Point._fields, Point._make("abc"), p == (1, 2, 0.5), p + (1,), isinstance(p, tuple), p.index(2)
Limits(0.25).width(), Limits(high=3, low=1), NamedTuple("Pair", [("a", int), ("b", int)])(1, 2), raises(Limits, TypeError)

class Colour(enum.Enum):
    RED = 1
    GREEN = enum.auto()
    CRIMSON = 1
    def next(self):
        return Colour(self.value + 1)

class Axis(enum.IntEnum):
    X = 0
    Y = 1

class Mode(enum.IntFlag):
    READ = enum.auto()
    WRITE = enum.auto()
    RUN = enum.auto()
    ALL = 7

class Name(str, enum.Enum):
    FAST = "fast"

list(Colour), Colour.CRIMSON is Colour.RED, Colour["GREEN"].value, Colour.RED.next(), Colour.RED == 1, len(Colour), str(Colour.RED), {Colour.RED: 1}[Colour(1)]
Axis.Y + 1, Axis.Y == 1, "ab"[Axis.Y], Axis(0).name, int(Axis.Y), f"{Axis.Y:02d}", Axis.X in Axis, isinstance(Axis.X, int), raises(lambda: Axis(5), ValueError)
Mode.READ | Mode.RUN, (Mode.ALL & 2) is Mode.WRITE, Mode.RUN in Mode.ALL, int(~Mode.READ), [m.name for m in Mode], list(Mode.__members__)
Name.FAST == "fast", Name("fast").upper(), list(enum.Enum("Kind", "A B")), enum.IntEnum("Level", {"LOW": 3}).LOW * 2

exec("generated = 3")
source = textwrap.dedent("""
    def polynomial(x):
        return {} + OFFSET
""").format(" + ".join(f"{c} * x**{n}" for n, c in enumerate((1, 2, 3))))
space = {"OFFSET": 100}
exec(compile(source, "<generated>", "exec"), space), space["polynomial"](2), generated, eval("generated + k", globals(), {"k": 1}), raises(lambda: eval("1 +"), SyntaxError)

try:
    profile
except NameError:
    profile = None
profile, {"a": 1, "b": 2}.keys() == {"b", "a"}, textwrap.indent("a\n\nb", "> ")

import collections.abc, typing
[isinstance(x, kind) for x in (len, lambda: 0, 1, "a") for kind in (collections.abc.Callable, typing.Callable)]
