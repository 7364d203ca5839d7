"""Lists and dicts are values to the compiler. However one reaches a second place, a change must
then give CPython's answer or be refused."""

import itertools
import re

from modules import build_module

START = """
import dataclasses, functools, types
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
    @property
    def shown(self): return self.x
    @shown.setter
    def shown(self, x): self.x = x
class Owner(Holder):
    def __init__(self, x): self.x = x.copy()
@dataclasses.dataclass
class Pair:
    x: object
"""
REFUSAL = re.compile("gets a second name|only through the variable|has no single type")
# How `a` starts, a change to such a container, and what shows that.
KINDS = [("[n]", "{}.append(1)", "len({})"), ("{'k': n}", "{}.update(k=n + 1)", "{}['k']")]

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
]
# Each makes `b` from the list `a`, and shares nothing with it.
COPIES = [
    "b = a.copy()",
    "b = [[x, 1] for x in a]",
    "b = [[x, 1] for x in a if len(a)]",
    "b = [a[i] for i in range(len(a))]",
    "b = [*a, 1]",
    "b = a[:]",
    "h, k = Owner(a), 0\nwhile k < n: h.x = [n] if k else [1]; h.x.append(1); k += 0.5\nb = list(a)",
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
