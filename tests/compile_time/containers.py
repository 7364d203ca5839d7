"""Containers, strings, iterators and the builtins that work on them."""
import collections
import copy
import functools
import itertools as it

a = [3, 1, 2]
alias = a
a += (5, 4)
a[1:2] = [7, 8]
del a[::3]
a.append(0), a.insert(-1, 9), a.extend(range(2)), a.pop(1), a.remove(9), a.index(4), a.count(0), alias
a.sort(reverse=True), a[:], a.reverse(), a[::-2], a[10:], a * 2, [0] * -1, (1,) + (2, 3), [*a, *"ab"]
[1, 2] < [1, 3], (1, 2) >= (1,), [[1]] == [[1.0]], "b" > "abc", 3 in a, 1 < 2 < 2, None is None, a is alias, [] is []
list(range(10, 0, -3)[1:]), range(5)[-1], len(range(1, 10, 4)), 4 in range(0, 10, 2), list(reversed(range(3))), range(2, 9, 3).step
d = dict(zip("abc", range(3)), z=26)
d["b"] += 10
del d["a"]
d.get("q", -1), d.setdefault("k", []), d.pop("z"), d.pop("none", 0), d.update([(1, 2)], y=5), d, list(d.values()), d | {"b": 0}
{**d, 1.0: "one", (1, "x"): None}, dict.fromkeys("xy", 0), {1: 2} == {1.0: 2}, {k: v for k, v in d.items() if k != "k"}, d.popitem()
groups = collections.defaultdict(list)
[groups[n % 3].append(n) for n in range(5)], dict(groups), dict(collections.OrderedDict(b=1, a=2))
s = {3, 1, 2} | {x * x for x in range(3)}
s.add(6), s.discard(1), list(s), sorted(s - {0}), sorted(s ^ {2, 100}), len(s & {2, 9}), {2} < s, s == set(s), max({-5, 70}), frozenset("ab") == {"a", "b"}
[(x, y) for x in range(3) if x != 1 for y in range(x)], [y for x in range(4) if (y := x * x) > 1], y
lazy = (10 // x for x in (1, 2, 0))
next(lazy), next(lazy), next(iter(()), "end"), next(n for n in it.count(1) if n * n > 200), any(1 // x for x in (1, 0)), all([])
list(enumerate("ab", 1)), list(map(pow, (2, 3), (4, 2))), list(filter(None, (0, 1, ""))), list(zip(*[(1, 2), (3, 4)]))
sorted(["bb", "a", "cc", "d"], key=len, reverse=True), min([], default=7), max("abc"), min(3, 1.5, 2), max([(1, "a"), (1, "b")]), max(1, -2, key=abs)
sum(range(101)), sum([[1], [2]], []), functools.reduce(lambda x, y: x * y, range(1, 6), 2), bool([]), str(None), str([1, "a", (2.0,)])
list(it.product((0, 1), repeat=2)), list(it.permutations(range(3), 2)), list(it.combinations("abc", 2)), list(it.combinations_with_replacement((1, 2), 2))
list(it.chain([1], (2,))), list(it.chain.from_iterable(["ab", "c"])), list(it.accumulate([1, 2, 3], initial=10)), list(it.islice(it.cycle("ab"), 1, 6, 2))
list(it.zip_longest("ab", [1])), list(it.pairwise(range(3))), list(it.repeat(1, 2)), list(it.takewhile(lambda n: n < 1, it.count(0, 0.4))), list(it.dropwhile(bool, [1, 0, 1]))
nested = [[1], {"k": [2]}]
shallow, deep = copy.copy(nested), copy.deepcopy(nested)
nested[0].append(5), nested[1]["k"].clear(), shallow, deep
raises(lambda: a[99], IndexError), raises(lambda: d["?"], KeyError), raises(lambda: (1).missing, AttributeError), raises(lambda: min([]), ValueError)

text = "  Void(float32[:], Int32)\n"
text.strip(), text.lower(), text.upper(), text.title(), text.split(), text.split(", "), text.replace("32", "64", 1), text.find("32"), text.rfind("32")
"a,b,,c".split(","), "a b c".rsplit(None, 1), "a=b=c".rpartition("="), "x\ny\n".splitlines(), "-".join("abc"), "abc"[::-1], "ab" * 2, "bc" in "abc"
"f32".startswith(("f", "i")), "k.py".removesuffix(".py"), "12".isdigit(), "a_1".isidentifier(), "7".zfill(3), "ab".center(5, "*"), "aXa".count("a"), "it's"
len("naïve"), ord("naïve"[2]), "naïve".find("v"), chr(65), hasattr("", "upper"), hasattr(1, "shape"), hasattr([], "__len__"), getattr(None, "x", 3)
n, x = 1234567, -2.5e-7
f"{n:,} {n:#x} {n:012d} {n:+} {n:_b} {n:>9}|{n:<9}|{n:^11X}| {n:e} {n=} {True} {True:d} {'s'!r:>5} {'abc':.2}"
f"{x} {x:.3f} {x:10.2e} {x:g} {1 / 3:.1%} {1e16} {100.0:.5} {1234.5:,.2f} {x:{'0'}{12}.{2}E} {float('inf'):f} {{}}"
"%d %5.2f %-4s| %r %x %03d %+e %%" % (3.9, 2.0, "a", "b", 255, 7, 1e3), "%(a)s" % {"a": 1}, "float%d" % 32, "%s" % [1]
"{} {:>4} {k[0]} {z.imag:.1f} {{x}}".format(1, "b", k=[9], z=2j), "{1}{0!r}".format("a", "b"), "{:{}d}".format(5, 3), format(0.5), format(3, "02")
