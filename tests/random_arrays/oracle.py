"""Runs a program in NumPy, and notices when its result is not defined exactly.

Every float must be a small multiple of 1/8, so that no order of additions can change a bit. Only a
variable named `rough...` may be anything. For a program under `@njit`, this only decides whether
the result is defined, and Numba then gives it.
"""

import ast
import math
import operator
import re
import warnings
from functools import cache, lru_cache
from types import SimpleNamespace

import numpy as np

GRAIN = 8
LARGEST_TOTAL = {2: 2**8, 4: 2**18, 8: 2**40}  # of magnitudes, by the bytes of a float
MOST_ELEMENTS, MOST_STEPS = 200_000, 6000
PRODUCTS = ("dot", "inner", "vdot")
REDUCTIONS = ("sum", "max", "argmin", "any", "count_nonzero")
IN_PLACE = {"Mult": "imul", "Div": "itruediv", "BitAnd": "iand", "BitOr": "ior", "BitXor": "ixor"}


class UndefinedError(Exception):
    """The program's result on these arguments is open."""


def call(name, *args):
    return ast.Call(ast.Name(name), list(args), [])


def key_of(subscript):
    return ast.Subscript(ast.Name("np.s_"), subscript.slice)


class Watcher(ast.NodeTransformer):
    """Sends a statement's values and stores through the methods of a Run."""

    def visit(self, node):
        node = super().visit(node)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            return call("run.part", node)
        is_computed = isinstance(node, ast.BinOp | ast.Call | ast.Compare | ast.UnaryOp)
        return call("run.value", node) if is_computed else node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return call("run.product", ast.Name("np.matmul"), node.left, node.right)
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        name = getattr(node.func, "attr", None)
        if name in PRODUCTS:
            return call("run.product", node.func, *node.args)
        if name in REDUCTIONS and ast.unparse(node.func.value) == "np":
            node.args[0] = call("run.reduced", node.args[0])
        elif name in REDUCTIONS:
            node.func.value = call("run.reduced", node.func.value)
        if name == "cumsum" and ast.unparse(node.func.value) == "np":
            return call("run.cumsum", *node.args)
        if name in ("astype", "reshape", "ravel"):
            return call(f"run.{name}", node.func.value, *node.args)
        return node

    def visit_ListComp(self, node):
        return call("run.items", self.generic_visit(node))

    def visit_Attribute(self, node):
        self.generic_visit(node)
        if not ast.unparse(node).startswith(("np.", "math.")) and node.attr not in ("real", "imag"):
            node.value = call("run.owner", node.value)
        return node

    def visit_While(self, node):
        node.test = call("run.value", self.visit(node.test))
        return node

    def visit_Assign(self, node):
        target = self.generic_visit(node).targets[0]
        if isinstance(target, ast.Subscript):
            return ast.Expr(call("run.store", node.value, target.value, key_of(target)))
        if not any(isinstance(part, ast.Subscript) for part in ast.walk(target)):
            node.value = call("run.named", ast.Constant(ast.unparse(target)), node.value)
        return node

    def visit_AugAssign(self, node):
        target, name = self.generic_visit(node).target, type(node.op).__name__
        update = ast.Name(f"operator.{IN_PLACE.get(name, 'i' + name.lower())}")
        if isinstance(target, ast.Subscript):
            return ast.Expr(call("run.update", update, target.value, key_of(target), node.value))
        value = call("run.in_place", update, target, node.value)
        return ast.Assign([target], call("run.named", ast.Constant(target.id), value), lineno=0)


@cache
def watched(line):
    """Programs have one statement on each line."""
    text = line.lstrip()
    if text.startswith(("from numba", "import")):
        return ""
    if not text or text.startswith(("@", "#", "def ", "else", "elif", "rough", "raise")):
        return line
    tree = Watcher().visit(ast.parse(text + " pass" * text.endswith(":")))
    return line.removesuffix(text) + ast.unparse(tree).split("\n")[0]


@lru_cache(maxsize=4)
def compiled(source):
    return compile("\n".join(map(watched, source.splitlines())), "program", "exec")


def type_of(value):
    if isinstance(value, tuple):
        return tuple(map(type_of, value))
    is_array = isinstance(value, np.ndarray)
    return (value.dtype, value.ndim, value.flags.writeable) if is_array else type(value)


def require(condition, what):
    if not condition:
        raise UndefinedError(what)


def require_fit(value, dtype):
    value = np.asarray(value)
    if value.dtype.kind == "f" and dtype.kind in "iu" and value.size:
        limits = np.iinfo(dtype)
        require(limits.min <= float(value.min()) <= float(value.max()) <= limits.max, "cast")


def of_one_type(choose):
    """`min` and `max` join their arguments, as a branch does."""

    def checked(*values):
        require(len(set(map(type, values))) == 1, "a variable has one type")
        require(not any(map(np.iscomplexobj, values)), "Python does not order complex numbers")
        return choose(*values)

    return checked


def sum_of_some(rows):
    require(len(rows), "a variable has one type, so no rows cannot give the Python int 0")
    return sum(rows)


class Run:
    """One call of a program. In device code integers are bounded too, since Numba widens them."""

    def __init__(self, code, kind):
        self.code, self.is_device_code, self.is_njit = code, kind.is_device_code, kind.is_njit
        self.steps, self.largest = 0, 0
        self.types, self.variables = {}, None

    def __call__(self, *args):
        scope = {"np": np, "math": math, "operator": operator, "run": self, **numba_names()}
        scope |= {"min": of_one_type(min), "max": of_one_type(max), "sum": sum_of_some}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            if self.is_njit:
                warnings.filterwarnings("ignore", "overflow encountered in scalar")
            exec(self.code, scope)
            if not self.is_device_code:
                self.types = dict(
                    zip(scope["program"].__code__.co_varnames, map(type_of, args), strict=False)
                )
            return scope["program"](*args)

    @staticmethod
    def error_of(work, *args):
        """What `work(*args)` raises, or None."""
        try:
            work(*args)
        except Exception as error:
            return error
        return None

    def look(self, variables):
        self.variables = dict(variables)

    def value(self, value):
        self.steps += 1
        require(self.steps < MOST_STEPS, "too long")
        if isinstance(value, np.ndarray):
            require(value.size < MOST_ELEMENTS, "too large")
            self.largest = max(self.largest, value.size)
        if isinstance(value, np.ndarray | np.number | float):
            self.require_exact(np.asarray(value))
        require(type(value) is not int or abs(value) < 2**62, "a Python int has 64 bits")
        return value

    def require_exact(self, x):
        if x.dtype.kind == "c":
            require(not np.isnan(x).any(), "which part is NaN is open")
            self.require_exact(np.stack([x.real, x.imag]))
        elif x.dtype.kind == "f" or self.is_device_code:
            limit = LARGEST_TOTAL[4 if self.is_device_code else x.itemsize]
            grains = np.multiply(x, GRAIN, dtype=np.float64)[x == x]
            require(abs(grains).sum() < limit * GRAIN and not (grains % 1).any(), "inexact")

    def product(self, function, a, b):
        result = function(a, b)
        if result.dtype.kind in "fc":
            bound = function(*(abs(np.asarray(x).astype(complex)) for x in (a, b)))
            require(not (bound >= LARGEST_TOTAL[result.real.itemsize]).any(), "inexact")
        return result

    def astype(self, a, dtype):
        require_fit(a, np.dtype(dtype))
        return a.astype(dtype)

    def reshape(self, a, *shape):
        if self.is_device_code:
            require(a.size == 0 or np.shares_memory(a, a.reshape(*shape)), "a thread cannot copy")
        if self.is_njit:
            require(a.flags.c_contiguous, "Numba reshapes only these, or does it wrongly")
        return a.reshape(*shape)

    def ravel(self, a):
        is_numbas = self.is_device_code or self.is_njit
        require(a.flags.c_contiguous or not is_numbas, "a thread cannot copy")
        return a.ravel()

    def cumsum(self, a, axis=None, dtype=None, out=None):
        result = np.cumsum(a, axis, dtype, out)
        if out is not None and out.ndim == np.ndim(a) > 0:
            fits = out.shape[axis or 0] == a.shape[axis or 0]
            require(fits, "NumPy takes a single term for any length, and leaves the rest unset")
        return result

    def owner(self, a):
        require(not (self.is_njit and np.isscalar(a)), "Numba's numbers have no array methods")
        return a

    def items(self, items):
        require(items, "an empty list has no dtype or axes for its items")
        return items

    def reduced(self, a):
        require(np.ndim(a) or not self.is_device_code, "Numba's numbers have no reductions")
        return a

    def part(self, a):
        is_number = (
            (self.is_device_code or self.is_njit) and isinstance(a, np.ndarray) and not a.ndim
        )
        return self.value(a[()] if is_number else a)

    def named(self, target, value):
        names = re.findall(r"\w+", target)
        for name, part in zip(names, value if len(names) > 1 else [value], strict=True):
            kind = self.types.setdefault(name, type_of(part))
            require(kind == type_of(part), "a variable has one type")
        return value

    def store(self, value, a, key):
        require_fit(value, a.dtype)
        if isinstance(key, np.ndarray) and key.dtype == bool and not key.size:
            require(key.shape == a.shape, "NumPy lets an empty mask have any shape")
        require(np.ndim(a[key]) or not np.ndim(value), "only a bool takes an array, by its truth")
        a[key] = value.copy() if isinstance(value, np.ndarray) else value
        self.value(a[key])

    def update(self, function, a, key, value):
        self.store(self.in_place(function, a[key], value), a, key)

    def in_place(self, function, a, value):
        if self.is_device_code and isinstance(a, np.bool) and function is operator.iadd:
            require(not isinstance(value, np.bool), "Numba adds two bools as integers")
        if self.is_njit and isinstance(a, np.ndarray) and np.shares_memory(a, value):
            is_same = a.__array_interface__ == value.__array_interface__
            require(is_same, "Numba updates in place even where the two sides overlap")
        return self.value(function(a, value))


def numba_names():
    """Just enough of Numba to run these programs."""
    thread = SimpleNamespace(index=0)

    def jit(kernel):
        def launch(*args):
            for thread.index in range(len(args[-1]) + 1):
                kernel(*args)

        return launch

    cuda = SimpleNamespace(jit=jit, grid=lambda _: thread.index)
    ufuncs = {"vectorize": vectorize, "guvectorize": guvectorize}
    return {"cuda": cuda, "prange": range, "njit": lambda function: function, **ufuncs}


def vectorize(signatures):
    result = signatures[0].split("(")[0]

    def decorate(function):
        def ufunc(*args):
            spread = np.broadcast_arrays(*args)
            values = [
                function(*xs) for xs in zip(*(x.ravel().tolist() for x in spread), strict=True)
            ]
            return np.array(values).astype(result).reshape(spread[0].shape)[()]

        return ufunc

    return decorate


def guvectorize(_signatures, layout):
    ranks = [len(axes.split(",")) for axes in re.findall(r"\((.*?)\)", layout)]

    def decorate(function):
        def gufunc(*args):
            *inputs, out = args
            loop = out.shape[: out.ndim - ranks[len(inputs)]]
            spread = [
                np.broadcast_to(x, loop + x.shape[x.ndim - rank :])
                for x, rank in zip(inputs, ranks, strict=False)
            ]
            for at in np.ndindex(loop) if out.size else ():
                function(*(x[at] for x in spread), out[at])

        return gufunc

    return decorate
