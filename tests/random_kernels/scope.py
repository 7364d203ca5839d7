"""What the code being written may use at the current line."""

from dataclasses import dataclass, field, fields

from random_kernels.interface import kind_of


@dataclass(frozen=True)
class Array:
    """The part of an array that this thread may touch."""

    name: str
    type: str
    axes: tuple  # as in Parameter
    is_writable: bool = False
    extents: str = "small"  # as in Parameter
    sizes: tuple = ()  # the free axes' extents, where they are not spelled with `shape`
    is_global: bool = False

    @property
    def kind(self):
        return kind_of(self.type)

    @property
    def shape(self):
        free = [axis for axis, owner in enumerate(self.axes) if not owner]
        return self.sizes or [f"{self.name}.shape[{axis}]" for axis in free]

    def subscript(self, indices):
        indices = iter(indices)
        return ", ".join(owner or next(indices) for owner in self.axes)

    def at(self, indices):
        return f"{self.name}[{self.subscript(indices)}]"


@dataclass(frozen=True)
class Helper:
    """A device function."""

    name: str
    parameters: list  # each a kind, or an Array whose like it takes
    results: str  # kinds; several make a tuple
    rounds: int  # of its busiest statement, roughly


@dataclass
class Scope:
    variables: list = field(default_factory=list)  # (name, kind), and may be assigned
    constants: list = field(default_factory=list)  # (text, kind)
    positions: list = field(default_factory=list)  # signed, and differ among threads
    invariants: list = field(default_factory=list)  # signed, and the same for a launch
    counters: list = field(default_factory=list)  # signed, of the enclosing loops
    arrays: list = field(default_factory=list)
    inside: list = field(default_factory=list)  # (index, extent) where the index is known valid
    helpers: list = field(default_factory=list)
    exits: list = field(default_factory=list)  # statements that may end a branch
    loops: int = 0
    rounds: int = 1  # how often this line may run, roughly
    is_uniform: bool = False  # whether all threads of a block come here together

    def nested(self):
        values = (getattr(self, each.name) for each in fields(self))
        return Scope(*(value[:] if isinstance(value, list) else value for value in values))

    def valid_indices(self, extent):
        return [index for index, limit in self.inside if limit == extent]

    def reachable_arrays(self):
        """Those of which some element is known to exist."""
        return [
            array
            for array in self.arrays
            if array.extents != "empty" or all(map(self.valid_indices, array.shape))
        ]
