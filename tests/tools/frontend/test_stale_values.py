"""Code that the evaluator cannot run must leave no value silently different from CPython's."""

import contextlib
import inspect
import json
from collections import Counter

import numpy as np
from random_modules.compare import RandomModules

START = """import collections, contextlib, copy, enum, functools, itertools, outside, types
import numpy as np
A, B, N = [1], [2], 0
BOTH = [A, B]
def count(x):
    global N
    N += 1
    return x
"""
MAYBE = "if outside.same(True):\n    "
PAIR = "Pair = collections.namedtuple('Pair', 'x y')\n"
BOX = "import dataclasses\n@dataclasses.dataclass\nclass Box:\n    x: list\nbox = Box(A)\n"
SLOW = "def slow():\n    for _ in range(50000):\n        pass\n    "
FAILS = "try:\n    import absent\n    {}\nexcept ImportError:\n    {}.append(3)"
RERAISES = (
    "try:\n try:\n  outside.same(1) / 0\n except ZeroDivisionError:\n  {}\n  raise\n"
    "except ArithmeticError:\n pass"
)

STALE = [
    # Through what the rest of a `try` body would have replaced
    "C = A\ndef f():\n global C\n try:\n  import absent\n  C = []\n"
    " except ImportError:\n  C.append(3)\nf()",
    "def f(x):\n def g():\n  nonlocal x\n  try:\n   import absent\n   x = []\n"
    "  except ImportError:\n   pass\n g()\n x.append(3)\nf(A)",
    FAILS.format("BOTH[0] = []", "BOTH[0]"),
    FAILS.format("BOTH.clear()", "BOTH[0]"),
    BOX + FAILS.format("box.x = []", "box.x"),
    "D = {'a': A}\n" + FAILS.format("del D['a']", "D['a']"),
    "class K:\n    x = A\n" + FAILS.format("K.x = []", "K.x"),
    "C = A\ndef f():\n    global C\n    C = []\n" + FAILS.format("f()", "C"),
    "if outside.same(False):\n    import math\n    BOTH[0] = []\nBOTH[0].append(3)",
    f"{BOX}if outside.same(False):\n    import math\n    box.x = []\nbox.x.append(3)",
    # Through a value that is not known
    "(A if outside.same(True) else B).append(3)",
    "BOTH[outside.same(0)].append(3)",
    "with contextlib.nullcontext(A) as same:\n    pass\ndel same[0]",
    f"D = {{'a': 1}}\n{MAYBE}collections.ChainMap(D)['a'] = 2",
    f"import typing\n{MAYBE}typing.cast(list, A).append(3)",
    f"import typing\nRow = typing.NewType('Row', list)\n{MAYBE}Row(A).append(3)",
    f"{PAIR}{MAYBE}Pair(A, 0)._asdict()['x'].append(3)",
    f"{PAIR}{MAYBE}Pair._make(BOTH).y.append(3)",
    f"{PAIR}{MAYBE}Pair(A, 0)._replace(y=B).y.append(3)",
    f"{BOX}{MAYBE}dataclasses.replace(box).x.append(3)",
    f"{BOX}{MAYBE}dataclasses.replace(box, x=B).x.append(3)",
    f"{MAYBE}next(itertools.accumulate([], initial=A)).append(3)",
    f"{MAYBE}next(itertools.zip_longest([], [1], fillvalue=A))[0].append(3)",
    "first = BOTH.pop(outside.same(0))\nfirst.append(3)",
    "def pick():\n    if outside.same(True):\n        return A\n    return B\npick().append(3)",
    f"{MAYBE}BOTH.reverse()\nBOTH[1].append(3)",
    "(count if outside.same(True) else abs)(1)",
    "items = iter([1, 2])\nlist([items][outside.same(0)])\nN = next(items, 0)",
    "D = collections.defaultdict(list)\nD[outside.same('a')]",
    "S = str(collections.defaultdict(int))",
    "T = np.array([2**70, 0.5])",
    "class E(enum.Enum):\n    X = 1\n    Y = outside.same(2)\nN = len(list(E))",
    "T = np.ones(2)\nnp.cumsum([1, 2], out=[T][outside.same(0)])",
    "def g():\n    try:\n        outside.fail(True)\n        yield 1\n    except ValueError:\n"
    "        pass\nC = list(g())",
    "def slow():\n    sum(range(50000))\n    ([A] + [])[0].append(3)\nslow()",
    "T = np.arange(4.0)\nT.clip(0, 1, [T][outside.same(0)])",
    # In skipped code
    f"add = outside.same(lambda a: a.append(3))\n{MAYBE}list(map(add, BOTH))",
    f"T = np.ones(2)\n{MAYBE}np.zeros(2).clip(0, 1, T)",
    "import dataclasses as d\n@d.dataclass\nclass R:\n"
    "    x: list = d.field(default_factory=list)\n"
    f"{MAYBE}R().x.append(1)\nr = R()",
    f"T = np.ones(4)\n{MAYBE}T.reshape(2, 2)[0][1] = 0",
    f"{MAYBE}sorted(BOTH)[0].append(3)",
    f"{MAYBE}[a for a in BOTH][0].append(3)",
    f"{MAYBE}box = []\n    box.append(A)\n    box[0].append(3)",
    f"{MAYBE}(lambda a: a)(A).append(3)",
    f"{MAYBE}list(map(list.clear, BOTH))",
    f"add = A.append\n{MAYBE}add(3)",
    f"x = []\n{MAYBE}for _ in 'ab':\n        x.append(3)\n        x = A",
    f"class C:\n    def __neg__(self): count(0)\nc = C()\n-c\nN = 0\n{MAYBE}-c",
    f"lazy = (count(x) for x in A)\ncount(0)\n{MAYBE}list(lazy)",
    "match BOTH:\n    case [first, *_]:\n        first.append(3)",
    "count(0)\nassert count(1)",
    "S = type(collections.defaultdict(int)).__name__, type(int).__name__",
    "def g():\n    try:\n        yield 1\n        count(0)\n    finally:\n        pass\n"
    "items = g()\nnext(items)\nM = N",
    "x = 1000\nM = x + 1 - 1 is x",
    "T = np.arange(8)\nT[::2] = T[:4]",
    # After the budget has run out
    f"{SLOW}types.SimpleNamespace(v=A).v.append(3)\nslow()",
    f"P = collections.namedtuple('P', 'v')\n{SLOW}P(A).v.append(3)\nslow()",
    f"{SLOW}exec('A = 4', globals())\nslow()",
    # Where an exception may cut code short
    "try:\n    M = 0\n    outside.fail(1)\n    globals()['M'] = 2\nexcept ValueError:\n    pass",
    "try:\n    count(0)\n    import absent\n    N = 0\nexcept ImportError:\n    pass",
    RERAISES.format("exec('N = 6')"),
    RERAISES.format("globals()['N'] = 6"),
    RERAISES.format("globals().update(N=6)"),
    "def f():\n if outside.same(True):\n  globals()['N'] = 6\n  raise KeyError\n"
    "try:\n f()\nexcept KeyError:\n pass",
    "M = 0\ntry:\n    exec('M = 4')\n    import absent\n    M = 0\nexcept ImportError:\n    pass",
    "try:\n    try:\n        import absent\n    except ImportError:\n        globals()['N'] = 1\n"
    "        {}[0]\nexcept KeyError:\n    pass",
    "x = A\ntry:\n    import absent\n    x = 0\n    undefined()\nexcept ImportError:\n    pass\n"
    "x.append(3)",
    "try:\n    outside.same(0)\n    C = [0]\n    import absent\n    C[0] = 1\n"
    "except ImportError:\n    pass",
    RERAISES.format("N = 6"),
    "from numba import cuda\n@cuda.jit\ndef k():\n    A\nif outside.same(0):\n    k[1]()\n"
    "A = [5]\nk[1]()\nA = [1]",
    "try:\n    outside.fail(True)\n    A.append(3)\nexcept ValueError:\n    pass",
    "try:\n    N = 1\n    outside.fail(True)\n    N = 0\nexcept ValueError:\n    pass",
    "try:\n    N = 1\n    outside.fail(True)\nexcept ValueError:\n    M = N",
    "try:\n    outside.fail(True)\n    N = 1\n    raise ValueError\nexcept ValueError:\n    pass",
    "try:\n    x = [A[outside.same(5)]]\n    N = 1\nexcept IndexError:\n    N = 2",
    "class M:\n    __enter__ = count\n    def __exit__(self, *_): A.clear()\n"
    "M().__exit__()\nA = [1]\nwith M():\n    pass",
    "x = outside.same([])\ntry:\n    (y,) = x\n    N = 1\nexcept ValueError:\n    pass",
    "try:\n    for x in BOTH:\n        outside.fail(True)\nexcept ValueError:\n    pass\n"
    "x.append(3)",
    # After unknown code was given something
    "outside.change(A)\nif A[0] > 5:\n    N = 1",
    "outside.change(A)\nC = sorted(A)\nfor x in A:\n    B.append(0)",
    "outside.call(A.append, 3)",
    "list(map(outside.change, [BOTH][outside.same(0)]))",
    "count(0)\noutside.keep(count)\nN = 0\noutside.call_kept()",
]

STALE += [
    f"T = np.zeros(2)\n{before}{change}"
    for before in ("", MAYBE)
    for change in (
        "np.add(1, 2, out=(T,))",
        "np.add(*(1, 2, T))",
        "np.add(1, 2, **dict(out=(T,)))",
        "np.copyto(dst=T, src=3)",
        "np.add.reduce(np.ones((2, 2)), 0, None, T)",
        "np.ones((2, 2)).sum(0, None, T)",
        "np.random.default_rng(0).random(2, np.float64, T)",
        "np.apply_along_axis(lambda row: row.fill(1), 0, T)",
        "T.__isub__(1)",
        "T.conj()[0] = 1",
        "memoryview(T)[0] = 1",
        "np.frombuffer(T)[0] = 1",
        "np.asarray(a=T)[0] = 1",
        "np.einsum('i->i', T)[0] = 1",
        "np.ndarray(2, buffer=T)[0] = 1",
        "np.meshgrid(T, copy=False)[0][0] = 1",
    )
]
STALE += [
    f"def f(a, b=None):\n    a.append(3)\n{MAYBE}f(*[], A)",
    f"from operator import *\n{MAYBE}itemgetter(0)(BOTH).append(3)",
    f"from operator import *\nfirst = itemgetter(0)\n{MAYBE}first(BOTH).append(3)",
    f"import operator\n{MAYBE}operator.methodcaller('append', 3)(A)",
    f"import operator\nP = types.SimpleNamespace(a=A)\n{MAYBE}operator.attrgetter('a')(P).pop()",
    f"{MAYBE}list(itertools.starmap(lambda a, b: a.append(b), [(A, 3)]))",
    f"{MAYBE}collections.defaultdict(lambda: A)[0].append(3)",
    f"D = collections.defaultdict(lambda: A)\n{MAYBE}D[0].append(3)",
    "if outside.same(False):\n    class K:\n        held = A\n    K.held.append(3)",
    "if outside.same(False):\n    class K:\n        def __init__(self, a):\n"
    "            a.append(3)\n    K(A)",
    "try:\n    with outside.guard(), contextlib.suppress(IndexError):\n        A[3]\n"
    "except IndexError:\n    N = 2",
]

# These must be computed, and equal.
EXACT = [
    "from contextlib import suppress as quiet\nwith quiet(IndexError):\n    N = 5\n    N = A[3]",
    "def g():\n    yield 1\n    return 5\ndef h():\n    yield (yield from g())\nC = list(h())",
    "with contextlib.suppress(Exception):\n    with contextlib.suppress(Warning):\n"
    "        raise UserWarning from count(None)\n    N += 5",
    "f, g = functools.cache(count), functools.lru_cache(9, True)(count)\n"
    "C = f(1), f(1.0), f(True), g(2.0), g(2.0), g(np.float64(2))",
    "D = {1: 2, 3: 4}\nC = list(reversed(D.items())), list(reversed(D.values()))",
    "with contextlib.suppress(ValueError):\n    N = int('z', 99)",
    "import math\ntry:\n    N = math.fsum([1, -math.inf])\nexcept OverflowError:\n    pass",
    "T = np.sort(np.arange(16, dtype='f4').reshape(4, 4) / 7, 0).sum()",
    "class P:\n    __lt__ = __add__ = __radd__ = lambda *_: 1\nclass R(P): pass\n"
    "class Q(P):\n    __gt__ = __radd__ = lambda *_: 2\n"
    "M = P() < Q(), P() + Q(), Q() + P(), P() + R()",
    "T = abs(np.arange(6).reshape(2, 3).T)\nnp.asfortranarray(T)[0] = 9",
    "T = (np.ones((2, 3, 4)).transpose(1, 2, 0) + np.ones((4, 1))).strides",
    "T = np.fmod(np.int8([-128, 5, -7]), [[3], [-3], [0]])\nU = np.fmod(np.int8([-128]), 3.0)",
    "def g():\n    for x in (1, 2):\n        yield count(x)\nitems = g()\nnext(items)\nM = N",
    "def g():\n    while True:\n        yield N\nM = next(g())",
    "D = {'a': 1}\nview = D.values()\nD['b'] = 2\nM = sum(view)",
    "back = reversed(A)\nA[0] = 5\nM = next(back)",
    "items = iter(range(9))\nnext(itertools.pairwise(items))\nM = next(items)",
    "f = functools.lru_cache(1)(count)\nf(1), f(2), f(1)",
    "import math\ntry:\n    N = 0**-1\nexcept ZeroDivisionError:\n    N = math.ulp(math.inf)",
    "T = np.array([-0.0, -0.0]).sum()",
    "T = np.ones((2, 3, 4)).transpose(1, 2, 0)[::-1]\n"
    "S = [x.strides for x in (T.cumsum(1), T.sum(0), T.T.max(1), np.array(T), np.ones_like(T))]",
    "with contextlib.suppress(OverflowError):\n    N = np.arange(4) + 3**100\n"
    "T = np.arange(2) < 3**100, np.arange(2) / 3**100, np.ones(2) + 3**100",
    "T = np.full(1, np.uint8(255), np.int8)\nwith contextlib.suppress(OverflowError):\n"
    "    T[0] = np.uint8(254)",
    "T = (1 - np.linspace(-0.3, 0.25, 4)) ** -1",
    "with contextlib.suppress(ZeroDivisionError):\n    N = 0j**-2",
    "R = range(5, 9)[:3:2], range(0) == range(2, 2)",
    "try:\n    list(zip(A, BOTH, strict=True))\nexcept ValueError:\n    N = 1",
    "try:\n    int('_1')\nexcept ValueError:\n    N = float('1_0')",
    "try:\n    try:\n        A[5]\n    except IndexError:\n"
    "        with contextlib.suppress(KeyError):\n"
    "            {}[0]\n        raise\nexcept IndexError:\n    N = 1",
    "match BOTH:\n    case [[N], []]:\n        pass",
    "S = 'a\\x0cb'.splitlines(), 'ab'.find('', 3), 'a\\x1cb'.split()",
    "D = collections.defaultdict(int).copy()\nN = D['a']",
    "T = (np.arange(4, 8, dtype=np.float16) / 7).prod(), np.array([True]) ** 2",
]


def compare(tool, case):
    counts = Counter()
    failures = RandomModules().check(tool, {0: f"{START}{case}\ncount(0)\n"}, counts)
    assert not failures, f"{case}\n{failures}"
    return counts


def test_no_value_is_stale(tool):
    for case in STALE:
        compare(tool, case)


def test_lazy_and_unusual_code_is_computed(tool):
    for case in EXACT:
        assert all(name.endswith("equal") for name in compare(tool, case)), case


def position_of_out(function):
    if isinstance(function, np.ufunc):
        return function.nin
    with contextlib.suppress(TypeError, ValueError):
        for position, each in enumerate(inspect.signature(function).parameters.values()):
            if each.name == "out" and each.kind != each.KEYWORD_ONLY:
                return position
    return None


def test_numpy_writes_its_out(tool):
    source, names = "import outside, numpy as np\n", []
    for name, function in vars(np).items():
        for position in filter(None, [position_of_out(function)]):
            source += f"out_{name} = np.ones(1)\n{MAYBE}np.{name}({'0, ' * position}out_{name})\n"
            names.append(f"out_{name}")
    lines = tool("--emit=values", tool.write("k.py", source)).stdout.splitlines()
    kinds = {name: value[0] for _, name, value in map(json.loads, lines)}
    kept = [name for name in names if kinds[name] != "unknown"]
    assert len(names) > 100 and not kept, kept


def test_a_global_that_changes_after_a_jitclass_method_has_run_is_unknown(tool):
    source = (
        "from numba import float64\nfrom numba.experimental import jitclass\nSCALE = 2.0\n"
        "@jitclass([('x', float64)])\nclass Box:\n    def __init__(self): self.x = 1.0\n"
        "    def scaled(self): return self.x * SCALE\nBox().scaled()\n"
    )
    words = "--check", "--sig", "Box.scaled()"
    tool(tool.write("same.py", source), *words)
    refused = tool(tool.write("changed.py", source + "SCALE = 3.0\n"), *words, status=1)
    assert "it changes between places" in refused.stderr
