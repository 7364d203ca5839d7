"""Calls a stub's array functions and kernels as a C program would, with types from its header."""

import ctypes
import dataclasses
import inspect
import re
import tempfile
from pathlib import Path

import numpy as np
from ufuncs.library import E_ARG, E_RAISED, Library, structure

E_TOO_SMALL = -6
POISON = 0x4D  # as an index, it is far outside any memory
C_TYPES = {"float": "f32", "double": "f64", "pyk_bool": "bool"}
VIEW = re.compile(r"pyk_(\w+?)_(\d)([scf])(_ro)?")


class RaisedError(Exception):
    """A call failed, or its `sync` did."""


def dtype_of(c_type):
    """The element type of `pyk_f32_2s`, `uint8_t *`, `pyk_c64` and the like."""
    view = VIEW.fullmatch(c_type)
    name = view[1] if view else C_TYPES.get(c_type.strip(" *"), c_type).removeprefix("pyk_")
    bits = re.search(r"\d+", name)
    return np.dtype(f"{name[0]}{int(bits[0]) // 8}" if bits else bool)


def rank_of(c_type):
    view = VIEW.fullmatch(c_type)
    return int(view[2]) if view else 0


def words(*values):
    return structure(*((f"w{i}", ctypes.c_int64) for i in range(len(values))))(*values)


def c_value(c_type, value, address_of):
    if c_type.endswith("*"):
        return ctypes.c_void_p(address_of(value))
    view = VIEW.fullmatch(c_type)
    if not view:
        return np.ctypeslib.as_ctypes_type(dtype_of(c_type))(value)
    strides = [stride // value.itemsize for stride in value.strides] if view[3] == "s" else []
    return words(address_of(value), *value.shape, *strides)


def poisoned(shape, dtype):
    """An unset array, as a view of bytes that has a margin after it."""
    size = int(np.prod(shape)) * dtype.itemsize
    return np.ndarray(shape, dtype, np.full(size + 64, POISON, np.uint8))


class Functions(Library):
    variant = None  # the one that is forced

    def __init__(self, tool, source, *flags):
        super().__init__(tool, source, *flags)
        self.source = source
        header = (tool.scratch / "k.h").read_text()
        self.c_types = {
            name: [re.sub(r" ?\w+$", "", parameter) for parameter in parameters.split(", ")[1:]]
            for name, parameters in re.findall(r"^pyk_status k_(\w+)\((.*)\);", header, re.M)
        }

    def force(self, variant):
        self.variant = variant
        self.must(self.c.k_force_variant(variant and variant.encode()))

    def raise_unless_done(self, status):
        if status:
            assert status in (E_ARG, E_RAISED), self.c.k_last_error().decode()
            raise RaisedError(self.c.k_last_error().decode())

    def sync(self):
        self.raise_unless_done(self.c.k_sync(None, None))

    def start(self, name, *args):
        """Calls an array function and returns its results, but leaves its fault unfetched.

        The results and the workspace are poisoned beforehand.
        """
        sizes = self.measure(name, args)
        before = [np.copy(arg) for arg in args]
        for _ in self.returned(name, args):
            status, results = self.attempt(name, args, sizes)
            if status != E_TOO_SMALL:
                break
            for arg, old in zip(args, before, strict=True):
                if isinstance(arg, np.ndarray) and arg.flags.writeable:
                    arg[...] = old
        else:
            status, results = self.attempt(name, args, sizes)
        self.raise_unless_done(status)
        return results

    def returned(self, name, args):
        return [x for x in self.c_types[name][len(args) :] if not x.endswith("_sizes *")]

    def shapes(self, name, args, sizes):
        extents = iter(sizes)
        return [[next(extents) for _ in range(rank_of(x))] for x in self.returned(name, args)]

    def attempt(self, name, args, sizes):
        """A function whose results' shapes depend on the data puts the true ones in `sizes`."""
        c_types, dtypes = self.c_types[name], list(map(dtype_of, self.returned(name, args)))
        results = list(map(poisoned, self.shapes(name, args, sizes), dtypes))
        workspace = poisoned([min(sizes[-1], 1 << 24)], np.dtype(np.uint8))
        with self.mirrored([*args, *results, workspace]) as address_of:
            values = [
                c_value(*x, address_of) for x in zip(c_types, [*args, *results], strict=False)
            ]
            room = ctypes.c_void_p(address_of(workspace)), ctypes.c_size_t(workspace.size)
            values += [sizes] * (len(c_types) - len(values))
            status = getattr(self.c, f"k_{name}_in")(None, *room, *values)
        assert all((x.base[x.nbytes :] == POISON).all() for x in [*results, workspace]), "overrun"
        if status:
            return status, None
        shapes = self.shapes(name, args, sizes)
        return status, [
            np.ndarray(s, x.dtype, x.base) for s, x in zip(shapes, results, strict=True)
        ]

    def same_as_numpy(self, function, *args):
        """Requires the results that `function` gives in Python, and the same arguments after it."""
        copies = [arg.copy() for arg in args]
        results = self.start(function.__name__, *args)
        self.sync()
        expected = function(*copies)
        expected = () if expected is None else expected if type(expected) is tuple else (expected,)
        for found, wanted in zip([*results, *args], [*expected, *copies], strict=True):
            np.testing.assert_array_equal(found, wanted, strict=True)

    def measure(self, name, args):
        sizes = (ctypes.c_int64 * (sum(map(rank_of, self.returned(name, args))) + 1))()
        with self.mirrored(args) as address_of:
            values = [c_value(*x, address_of) for x in zip(self.c_types[name], args, strict=False)]
            self.raise_unless_done(getattr(self.c, f"k_{name}_measure")(sizes, *values))
        return sizes

    def launch(self, name, blocks, threads, *args):
        shape = words(blocks, 1, 1, threads | 1 << 32, 1, 0)  # a pyk_launch
        with self.mirrored(args) as address_of:
            values = [c_value(*x, address_of) for x in zip(self.c_types[name], args, strict=True)]
            status = getattr(self.c, f"k_{name}")(shape, *values)
        self.raise_unless_done(status)


def build_functions(tool, signatures, *flags):
    """From Python functions that need only NumPy, each with the types of its parameters."""
    tool = dataclasses.replace(tool, scratch=Path(tempfile.mkdtemp(dir=tool.scratch)))
    text = "\n".join(["import numpy as np", *map(inspect.getsource, signatures)])
    chosen = [f"--sig={function.__name__}({types})" for function, types in signatures.items()]
    return Functions(tool, tool.write("k.py", text), *chosen, *flags)
