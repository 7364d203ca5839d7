"""Lists and dicts are values to the compiler. However one reaches a second place, a change must
then give CPython's answer or be refused."""

import itertools
import re

from modules import build_module

START = """
import dataclasses, functools, types, numpy as np
def same(x): return x
def passed_on(x): return same(x)
def either(x, y): return x if len(x) else y
def wrapped(x): return [x]
def renamed(x):
    y = x
    return y
def copied(x): return x.copy()
def built(x):
    y = copied(x)
    for _ in range(2):
        y = copied(y)
    return y
class Holder:
    def __init__(self, x): self.x = x
    def get(self): return self.x
    def put(self, x): self.x = x
    def put_inside(self, x): self.x = (x, 1)
    def put_through(self, x): self.put(x)
    def put_copy(self, x): self.x = x.copy()
    def put_new(self, x): self.inner = Holder([len(x)])
    def made(self, x):
        y = x.copy()
        self.x = y
        return y
    def handed_on(self, x):
        y = x.copy()
        self.put(y)
        return y
    def __setitem__(self, key, x): self.x = x
    def __iadd__(self, x):
        self.x = x
        return self
    @property
    def shown(self): return self.x
    @shown.setter
    def shown(self, x): self.x = x
class Owner(Holder):
    def __init__(self, x): self.x = x.copy()
@dataclasses.dataclass
class Pair:
    x: object
class Outer:
    def __init__(self, k): self.inner, self.pair = Holder(k), Pair(k)
DEFAULTS = {"k": 1}
"""
REFUSAL = re.compile("gets a second name|only through the variable|no single type|in place")
# How `a` starts, a change to such a container, and what shows that.
KINDS = [
    ("[n]", "{}.append(1)", "len({})"),
    ("[n]", "{} += [1]", "len({})"),
    ("{'k': n}", "{}.update(k=n + 1)", "{}['k']"),
    ("{'k': n}", "{} |= dict(k=n + 1)", "{}['k']"),
]

# Statements that follow the making of `a`, and then two names of one container.
SHARED = [
    ("b = same(a)", "a", "b"),
    ("b = passed_on(a)", "a", "b"),
    ("b = renamed(a)", "a", "b"),
    ("b = either(a, a)", "a", "b"),
    ("b = functools.partial(same, a)()", "a", "b"),
    ("b = (lambda: a)()", "a", "b"),
    ("def get(): return a\nb = get()", "a", "b"),
    ("b = max(a, a, key=len)", "a", "b"),
    ("b = next(iter([a]))", "a", "b"),
    ("b = {'a': a}.get('a')", "a", "b"),
    ("b = dict(a=a).get('a')", "a", "b"),
    ("b = [a].pop()", "a", "b"),
    ("b = (a, 1)[0]", "a", "b"),
    ("b, = wrapped(a)", "a", "b"),
    ("b, c = same((a, 1))", "a", "b"),
    ("b = a if n else a.copy()", "a", "b"),
    ("t = [same(x) for x in [a]]", "a", "t[0]"),
    ("t = [same(a) for _ in range(2)]", "a", "t[0]"),
    ("t = [*wrapped(a)]", "a", "t[0]"),
    ("t = [a].copy()", "a", "t[0]"),
    ("t = dict(zip(('a',), [a]))", "a", "t['a']"),
    ("t = list(map(lambda _: a, [1]))", "a", "t[0]"),
    ("for b in [a]: pass", "a", "b"),
    ("for _, b in enumerate([a]): pass", "a", "b"),
    ("b = wrapped(a)[0]", "a", "b"),
    ("b = functools.reduce(either, [a, a])", "a", "b"),
    ("t = [a] * 2", "a", "t[0]"),
    ("t = (1,) + (a,)", "a", "t[1]"),
    ("t = list([a])", "a", "t[0]"),
    ("t = list(wrapped(a))", "a", "t[0]"),
    ("t = dict(a=a)", "a", "t['a']"),
    ("t = [a for _ in range(2)]", "a", "t[0]"),
    ("t = [a for i in range(2) if i]", "a", "t[0]"),
    ("t = {i: a for i in range(2)}", "a", "t[0]"),
    ("t = [a]; b = t.pop()", "a", "b"),
    ("h = Holder(a)", "a", "h.x"),
    ("h = Holder(same(a))", "a", "h.x"),
    ("h = Holder(a or a.copy())", "a", "h.x"),
    ("h = Owner(a); h.put(a)", "a", "h.x"),
    ("h = Owner(a); h.put(x=a)", "a", "h.x"),
    ("h = Owner(a); h.put_through(a)", "a", "h.x"),
    ("h = Holder((a.copy(), 1)); h.put_inside(a)", "a", "h.x[0]"),
    ("h = Owner(a); h.shown = a", "a", "h.x"),
    ("h = Owner(a); setattr(h, 'x', a)", "a", "h.x"),
    ("h = Owner(a); (lambda: h.put(a))()", "a", "h.x"),
    ("h = Owner(a)\ndef put(): h.x = a\nput()", "a", "h.x"),
    ("h = Owner(a); b = h.get()", "h.x", "b"),
    ("h = Owner(a); b = getattr(h, 'x')", "h.x", "b"),
    ("h = Owner(a); b = h.made(a)", "h.x", "b"),
    ("h = Owner(a); b = h.handed_on(a)", "h.x", "b"),
    ("h = types.SimpleNamespace(x=a)", "a", "h.x"),
    ("h = Pair(a)", "a", "h.x"),
    ("h = Owner(a); h[0] = a", "a", "h.x"),
    ("h = Owner(a); h += a", "a", "h.x"),
    ("t = []; t.extend([a])", "a", "t[0]"),
    ("t = []; t += [a]", "a", "t[0]"),
    ("t = {}; t.update(a=a)", "a", "t['a']"),
]
# Each makes `b` from the list `a`, and shares nothing with it.
COPIES = [
    "b = a.copy()",
    "b = [[x, 1] for x in a]",
    "b = [[x, 1] for x in a if len(a)]",
    "b = [a[i] for i in range(len(a))]",
    "b = [*a, 1]",
    "b = a[:]",
    "h = Owner(a)\nfor k in range(n): h.x = [n] if k else [1]; h.x.append(1)\nb = list(a)",
    "t = [list(a)]\nfor i, row in enumerate(t): b = list(row)\nt.append([2])",
    "t = {'k': list(a)}\nfor key, row in t.items(): b = list(row)\nt.update(more=1)",
    "t = [list(a)]; row = t[0]; b = list(row); t.append([2])",
    "t = {'k': list(a)}; b = list(t.get('k')); t.update(more=1)",
    "t = [list(a)]; b = list(t); t.append([2])",
    "b = copied(a)",
    "b = built(a)",
    "b = [x for x in a]",
    "b = [x for x in a if len(a)]",
    "b = list(a) + list(a)",
    "b = sorted(a)",
    "b = list(zip(a, a))",
    "b = Owner(a).get().copy()",
    "h = Owner(a); h.put_copy(a); b = h.x.copy()",
    "h = Holder([0]); h.put_new(a); b = list(h.inner.x)",
    "b = [len(a)]; h = Holder(len(a))",
]

LOOP = """a, b, seen = [0], [0], 0
for i in range(n):
 a[0] += 1; seen += a[0] - b[0]
 {}
return seen"""
# In each, a copy would give another answer than Python's.
REFUSED = {
    "gets a second name": [
        LOOP.format("b = a"),
        LOOP.format("if i == 0: b = a"),
        LOOP.format("a = list(a); b = a"),
        LOOP.format("b = a\n if i == 7: a = [0]"),
        LOOP.format("b = a\n if i: continue\n a = [0]"),
        LOOP.format("a, b = b, a; b = a"),
        "a, b, t = [1, 2], [3, 4], 0\nfor x in a: a, b = b, a; b[1] = 9; t += x\nreturn t",
        "h = Owner([1]); h.x = h.y = [1]; h.x.append(n); return len(h.y)",
    ],
    "changed before that value is used": [
        "a = [1, 2, n]; a += [a.pop(0)]; return len(a)",
        "a = [1, 2, n]; return a[a.pop() - 4]",
        "a = [1, n, n]; return a.count(a.pop())",
        "a = [1, 2, n]; return len(either(a, a.pop()))",
    ],
    "for many elements at once": [
        "h = Holder(0); return np.vectorize(lambda x: h.put(h.x + 1) or x)(np.zeros(n)), h.x",
    ],
    "cannot change this list or dict in place": [
        "rows = [[1]] * 2; rows[0] += [n]; return len(rows[1])",
        "table = DEFAULTS; table |= {'k': n}; return DEFAULTS['k']",
        "h = Owner([n]); b = h.x; h.x *= 2; return len(b)",
    ],
}
ACCEPTED = [
    LOOP.format("a, b = b, a"),
    LOOP.format("b = a; a = [a[0]]"),
    LOOP.format("if i == 1: b = a; a = [0]"),
    "p, q = Owner([1]), Owner([2]); q.x[0] = n; return p.x[0], q.x[0]",
    "p = Owner([1]); p.x.append(n); q = Owner([2]); return len(p.x), len(q.x)",
    "p, q = Owner({'k': 1}), Owner({'k': 2}); q.x |= {'k': n}; return p.x['k'], q.x['k']",
    "hs = [Owner([k]) for k in range(3)]; hs[2].x[0] = n; return hs[0].x[0], hs[2].x[0]",
    "p, q = Outer(1), Outer(2); q.inner.x += n; return p.inner.x, q.inner.x",
    "p, q = Outer(1), Outer(2); q.pair.x += n; return p.pair.x, q.pair.x",
]


def function(name, *statements):
    body = "\n".join(statements).replace("\n", "\n    ")
    return f"def {name}(n):\n    {body}\n"


def compare(tool, functions):
    """`functions` are sources, by name."""
    source, python = START + "".join(functions.values()), {}
    exec(source, python)
    ours = build_module(tool, source, *(f"--sig={name}(int)" for name in functions))
    for name, text in functions.items():
        assert getattr(ours, name)(3) == python[name](3), text


def changes_through_one_name():
    for (start, change, show), (route, *names) in itertools.product(KINDS, SHARED):
        for changed, read in itertools.permutations(names):
            yield f"a = {start}", route, change.format(changed), f"return {show.format(read)}"


def test_a_change_shows_under_every_name_or_is_refused(tool):
    accepted = {}
    for number, statements in enumerate(changes_through_one_name()):
        name = f"case_{number}"
        text = function(name, *statements)
        path = tool.write("k.py", START + text)
        done = tool("--check", path, f"--sig={name}(int)", status=None)
        if done.returncode == 0:
            accepted[name] = text
        else:
            assert REFUSAL.search(done.stderr), text + done.stderr
    assert accepted, "a field's list can be shared"
    compare(tool, accepted)


def test_a_copy_and_its_source_can_both_change(tool):
    routes = {f"copy_{number}": route for number, route in enumerate(COPIES)}
    changes = "a.append(1)", "b.append(b[0]); b.append(b[0])", "return len(a), len(b)"
    compare(tool, {name: function(name, "a = [n]", routes[name], *changes) for name in routes})


def test_changes_that_a_copy_would_miss_are_refused(tool):
    for message, bodies in REFUSED.items():
        for body in bodies:
            path = tool.write("k.py", START + function("f", body))
            assert message in tool("--check", path, "--sig=f(int)", status=1).stderr, body


def test_swaps_and_separate_instances_keep_their_own_containers(tool):
    compare(tool, {f"f{i}": function(f"f{i}", body) for i, body in enumerate(ACCEPTED)})


def test_the_checks_do_not_follow_every_path(tool):
    appends = [f"if n > {i}: a.append({i})" for i in range(40)]
    comparisons = "(0 <= " * 40 + "n" + " < 2)" * 40
    last = f"b = a.pop() + {comparisons}", "a.append(b)", "return b, len(a)"
    compare(tool, {"f": function("f", "a = [n]", *appends, *last)})
