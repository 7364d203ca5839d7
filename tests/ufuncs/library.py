"""Calls a stub's ufuncs as a C program would, on NumPy views that are mirrored on the target."""

import ctypes
from contextlib import contextmanager
from functools import cache

import numpy as np

BY_VALUE, ALL_AXES, E_ARG, E_RAISED = -1, -(2**31), -1, -5
MIRROR_BYTES = 1 << 26
INT64S = ctypes.POINTER(ctypes.c_int64)
ND_FIELDS = [
    ("data", ctypes.c_void_p),
    ("ndim", ctypes.c_int32),
    ("shape", INT64S),
    ("stride", INT64S),
]


@cache
def structure(*fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields)})


def short_name(dtype):
    return "bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}"


def nd(address, shape, strides, dtype=None, value=None):
    """A pyk_T_nd, or with a dtype a pyk_T_nd_ro. Strides count elements, and may be None."""
    fields = ND_FIELDS
    if dtype is not None:
        word = getattr(ctypes, f"c_uint{8 * dtype.alignment}")
        fields = [*fields, ("value", word * (dtype.itemsize // dtype.alignment))]
    lists = [None if x is None else (ctypes.c_int64 * len(x))(*x) for x in (shape, strides)]
    operand = structure(*fields)(address, BY_VALUE if shape is None else len(shape), *lists)
    if value is not None:
        ctypes.memmove(operand.value, value.tobytes(), dtype.itemsize)
    return operand


def owner(view):
    return view if view.base is None else owner(view.base)


class Library:
    def __init__(self, tool, source, *flags, defines=()):
        is_cpu = tool.target == "cpu"
        binary = "k.o" if is_cpu else "k.cubin"
        target = ("--target", "cpu") if is_cpu else ("-arch=native",)
        self.messages = tool(source, "-o", binary, *target, *flags).stderr
        strict = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", *defines)
        tool.execute(
            "cc", *strict, "-shared", "-fPIC", "k.c", *[binary, "-lm"] * is_cpu, "-o", "k.so"
        )
        self.c = ctypes.CDLL(str(tool.scratch / "k.so"))
        self.c.k_last_error.restype = self.c.k_last_variant.restype = ctypes.c_char_p
        self.must(self.c.k_set_device(0))
        self.mirror = self.allocate(MIRROR_BYTES)

    def must(self, status):
        assert status == 0, self.c.k_last_error().decode()

    def allocate(self, size):
        address = ctypes.c_void_p()
        self.must(self.c.k_alloc(ctypes.byref(address), ctypes.c_size_t(size)))
        return address.value or 0

    def copy(self, direction, to, source, size):
        addresses = ctypes.c_void_p(to), ctypes.c_void_p(source)
        self.must(getattr(self.c, f"k_{direction}")(*addresses, ctypes.c_size_t(size), None))

    @contextmanager
    def mirrored(self, arrays):
        """Gives the target's address of a view. All of the views' memory is copied back.

        Everything goes in one piece of one allocation, since each call of a driver is slow.
        """
        owners = {id(owner(a)): owner(a) for a in arrays if isinstance(a, np.ndarray)}
        image, offsets = bytearray(), {}
        for key, whole in owners.items():
            offsets[key] = len(image)
            image += whole.tobytes("A") + bytes(-whole.nbytes % 256)
        host = np.frombuffer(image, "u1")
        assert len(host) <= MIRROR_BYTES
        self.copy("upload", self.mirror, host.ctypes.data, len(host))
        shifts = {key: self.mirror + offsets[key] - owners[key].ctypes.data for key in owners}
        yield lambda view: view.ctypes.data + shifts[id(owner(view))]
        self.copy("download", host.ctypes.data, self.mirror, len(host))
        for key, whole in owners.items():
            ctypes.memmove(whole.ctypes.data, host.ctypes.data + offsets[key], whole.nbytes)

    @staticmethod
    def operand(value, address_of, is_input):
        dtype = value.dtype if is_input else None
        if not isinstance(value, np.ndarray):
            return nd(None, None, None, dtype, value)
        strides = [stride // value.itemsize for stride in value.strides]
        return nd(
            address_of(value), value.shape, None if value.flags.c_contiguous else strides, dtype
        )

    def function(self, name, inputs, ending):
        return getattr(
            self.c, "_".join(["k", name, *(short_name(x.dtype) for x in inputs)]) + ending
        )

    def outcome(self, status):
        """The variant that ran, or the message of a refusal."""
        assert status in (0, E_ARG), self.c.k_last_error()
        return (self.c.k_last_error() if status else self.c.k_last_variant()).decode()

    def call(self, name, inputs, outputs, variant=None):
        self.must(self.c.k_force_variant(variant and variant.encode()))
        with self.mirrored([*inputs, *outputs]) as address_of:
            operands = [self.operand(x, address_of, True) for x in inputs]
            operands += [self.operand(x, address_of, False) for x in outputs]
            return self.outcome(self.function(name, inputs, "_nd")(None, *operands))

    def reduce(self, name, array, axis, out, initial=None, workspace=None):
        start = None if initial is None else array.dtype.type(initial).tobytes()
        with self.mirrored([array, out, workspace]) as address_of:
            first = []
            if workspace is not None:
                first = [ctypes.c_void_p(address_of(workspace)), ctypes.c_size_t(workspace.nbytes)]
            function = self.function(name, [array, array], "_reduce_in" if first else "_reduce")
            terms, results = (
                self.operand(array, address_of, True),
                self.operand(out, address_of, False),
            )
            return self.outcome(
                function(None, *first, terms, ALL_AXES if axis is None else axis, start, results)
            )


def random_values(rng, shape, dtype):
    """Small integers, so that sums are exact in any order."""
    values = rng.integers(0, 2 if dtype == "?" else 9, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(0, 9, shape)
    return np.array(values).astype(dtype)


def random_view(rng, shape, dtype, plain=0.5):
    """A view into a larger array, with axes that may be padded, strided, reversed and permuted."""
    ndim, is_plain = len(shape), rng.random() < plain
    order = np.arange(ndim) if is_plain or rng.random() < 0.5 else rng.permutation(ndim)
    steps = [
        1 if is_plain else rng.choice([1, -1, 1, 1, 2, -3][: 2 if ndim > 4 else 6]) for _ in shape
    ]
    room = [
        shape[a] * abs(steps[a])
        + (0 if is_plain else rng.choice([0, 1, 0, 4][: 2 if ndim > 4 else 4]))
        for a in order
    ]
    offset, size = rng.choice([0, 0, 0, 1, 3, 4]), int(np.prod(room))
    whole = random_values(rng, offset + size + 5, dtype)[offset : offset + size].reshape(room)
    view = whole.transpose(np.argsort(order))[(*(slice(None, None, s) for s in steps), ...)]
    return view[(*(slice(n) for n in shape), ...)]


def random_shape(rng, most_axes=4, longest=70):
    ndim = rng.integers(0, most_axes + 1)
    shape = [int(rng.choice([1, 2, 2, 3, 5] if ndim < 5 else [2, 2, 3])) for _ in range(ndim)]
    if shape:
        shape[-1 if rng.random() < 0.7 else rng.integers(ndim)] = int(
            rng.choice([rng.integers(longest), 16, 48])
        )
    return tuple(shape)


def shrunk(rng, shape):
    """A shape that broadcasts to `shape`."""
    if rng.random() < 0.5:
        return shape
    return tuple(1 if rng.random() < 0.4 else n for n in shape[rng.integers(len(shape) + 1) :])


def expect_stored(out, expected, run):
    """`run` must store `expected` in the view `out`, and change nothing else in its memory."""
    before, kept = owner(out).copy(), out.copy()
    outcome = run()
    assert ":" not in outcome, outcome
    np.testing.assert_array_equal(out, expected, f"{outcome}: {out.shape}, {out.strides}")
    out[...] = kept
    np.testing.assert_array_equal(owner(out), before)
    return outcome
