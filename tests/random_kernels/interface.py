"""A random kernel's parameters, and what each may be used for.

All of this follows from the seed and not from the text, so it holds for a shrunk kernel too.
"""

import random
from dataclasses import dataclass

SIGNED = "int8", "int16", "int32", "int32", "int64", "int64"
UNSIGNED = "uint8", "uint16", "uint32", "uint64"
REAL = "float32", "float32", "float64"
COMPLEX = "complex64", "complex128"
# Values of one kind may meet in a variable without leaving that kind.
TYPES = {"i": SIGNED, "u": UNSIGNED, "f": REAL, "b": ("boolean",), "c": COMPLEX}
ANY_TYPE = *SIGNED * 2, *UNSIGNED, *REAL * 2, "boolean", *COMPLEX
ATOMIC_INTEGERS = "int32", "int64", "uint32", "uint64"
POSITIONS = "x", "y", "z"
MOST_LANES = 96  # threads in a block
LONGEST_AXIS = 200  # that a loop walks


def kind_of(type_name):
    return next(kind for kind, names in TYPES.items() if type_name in names)


@dataclass(frozen=True)
class Parameter:
    """`role` is one of these:

    scalar   a number
    input    an array that no thread writes
    owned    an array whose axes in `owner` are indexed by the thread's position
    mirror   the same, but only read; a launch may lay it over an owned array
    result   owned, and takes the variables' last values
    rough    owned, and takes values that may differ in their last bits; it is never read
    counter  changed only by one atomic `operation`, which commutes with itself
    extent   a number that gives a size of an aimed kernel's arrays

    An aimed kernel's array may ask for these `contents`:

    indices      valid along an axis of size `limit`
    permutation  the same, and no two mean one element
    whole        if floats, small whole numbers
    addends      the same, and -0.0
    ordered      if floats, any but -0.0
    """

    name: str
    role: str
    type: str
    axes: tuple = ()  # for each, the position that indexes it, or None for any index
    layout: str = "A"
    extents: str = "small"  # or "empty" if one may be 0, or "huge" if too long for a loop
    operation: str = ""
    sizes: tuple = ()  # in an aimed kernel, an expression in its extents for each axis
    contents: str = ""
    limit: str = ""
    is_record: bool = False  # the last axis is then the fields f0, f1, ...

    @property
    def is_owned(self):
        return any(self.axes)

    def spelling(self):
        slices, element = [":"] * (len(self.axes) - self.is_record), self.type
        if self.is_record:
            fields = [(f"f{i}", self.type) for i in range(int(self.sizes[-1]))]
            element = f"from_dtype(np.dtype({fields}, align=True))"
        if self.layout != "A" and slices:
            slices[-1 if self.layout == "C" else 0] = "::1"
        return f"{element}[{', '.join(slices)}]" if slices else element


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def pick(self, *choices):
        """Choices that are functions are called, so only the chosen one draws numbers."""
        choice = self.choice(choices)
        return choice() if callable(choice) else choice


class Interface:
    is_transcendental = False  # outside its rough array, so that only one library can be compared

    def __init__(self, seed):
        self.seed, self.name = seed, f"kernel{seed}"
        dice = self.dice = Dice(f"interface {seed}")
        self.positions = POSITIONS[: dice.pick(1, 1, 2, 2, 2, 3)]
        self.cooperates = dice.chance(0.18)  # has barriers or warp operations
        # Keeps clear of what docs/differences.md lists, and so can be compared with Numba.
        self.is_portable = seed % 16 != 15
        # Has products only where a last bit may differ, so both compilers may fuse as they like.
        self.may_fuse = seed % 4 == 0
        self.parameters = self.choose_parameters()
        dice.shuffle(self.parameters)

    def signature(self):
        return f"void({', '.join(p.spelling() for p in self.parameters)})"

    def having(self, *roles):
        return [p for p in self.parameters if p.role in roles]

    def choose_parameters(self):
        dice = self.dice
        found = [Parameter("n", "scalar", dice.pick("int32", "int64", dice.pick(*SIGNED)))]
        found += [Parameter(name, "scalar", dice.pick(*ANY_TYPE)) for name in self.some("mr", 0)]
        found += [self.input(name) for name in self.some("abd", 1)]
        owned = [self.owned(name, found[-1].type) for name in self.some(("out", "more"), 0)]
        if owned and dice.chance(0.6):
            found.append(self.array("mirror", "mirror", owned[0].type, owned[0].axes))
        for name, types in ("whole", ("int64", "int64", "int32", "uint16")), ("real", REAL):
            found.append(self.array(name, "result", dice.pick(*types), self.owner()))
        if dice.chance(0.6 if self.may_fuse else 0.15):
            found.append(self.array("rough", "rough", dice.pick(*REAL), self.owner()))
        return found + owned + ([self.counter()] if dice.chance(0.3) else [])

    def some(self, names, fewest):
        return names[: self.dice.randint(fewest, len(names))]

    def array(self, name, role, type_name, axes, **fields):
        layout = self.dice.pick("A", "A", "C", "C", "F" if len(axes) > 1 else "C")
        return Parameter(name, role, type_name, axes, layout, **fields)

    def input(self, name):
        dice = self.dice
        axes = (None,) * dice.pick(1, 1, 2, len(self.positions), 3 if dice.chance(0.4) else 1)
        if name != "a" and dice.chance(0.15):
            return Parameter(name, "input", dice.pick(*ANY_TYPE), axes[:2], extents="huge")
        extents = "empty" if name != "a" and dice.chance(0.3) else "small"
        return self.array(name, "input", dice.pick(*ANY_TYPE), axes, extents=extents)

    def owner(self):
        return self.dice.pick(("t",), self.positions, self.positions[::-1])

    def owned(self, name, input_type):
        axes = list(self.owner())
        for _ in range(min(self.dice.pick(0, 1, 1, 1, 2), 3 - len(axes))):
            axes.insert(self.dice.pick(len(axes), len(axes), 0), None)
        type_name = self.dice.pick(input_type, self.dice.pick(*ANY_TYPE))  # equal ones may overlap
        return self.array(name, "owned", type_name, tuple(axes))

    def counter(self):
        dice = self.dice
        type_name = dice.pick(*ATOMIC_INTEGERS, *REAL)
        bitwise = () if type_name in REAL else ("and_", "or_", "xor")
        operation = dice.pick("add", "add", "add", "sub", "max", "min", *bitwise)
        axes = (None,) * dice.pick(1, 1, 2)
        return self.array("counts", "counter", type_name, axes, operation=operation)


class AimedInterface(Interface):
    """A pattern fills this in as it writes the kernel."""

    def __init__(self, seed):
        super().__init__(seed)
        self.cooperates = self.may_fuse = False
        self.lengths = {}  # for each extent but nx, ny and nz, the values that it may take
        self.coverage = "guarded"  # or "strided", or "unguarded" if every thread needs a point
        self.most_threads = 4000  # in a launch, roughly
        self.is_serial = False  # its result is defined only for one thread alone
        self.may_repeat = False  # several threads may do the same point

    def choose_parameters(self):
        return []
