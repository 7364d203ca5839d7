"""`operator`, at compile time."""

import builtins

add = lambda a, b: a + b
sub = lambda a, b: a - b
mul = lambda a, b: a * b
matmul = lambda a, b: a @ b
truediv = lambda a, b: a / b
floordiv = lambda a, b: a // b
mod = lambda a, b: a % b
pow = lambda a, b: a**b
lshift = lambda a, b: a << b
rshift = lambda a, b: a >> b
and_ = lambda a, b: a & b
or_ = lambda a, b: a | b
xor = lambda a, b: a ^ b
eq = lambda a, b: a == b
ne = lambda a, b: a != b
lt = lambda a, b: a < b
le = lambda a, b: a <= b
gt = lambda a, b: a > b
ge = lambda a, b: a >= b
is_ = lambda a, b: a is b
is_not = lambda a, b: a is not b
getitem = lambda a, b: a[b]
contains = lambda a, b: b in a
neg = lambda a: -a
pos = lambda a: +a
invert = lambda a: ~a
not_ = lambda a: not a
truth = lambda a: bool(a)
abs = lambda a: builtins.abs(a)
index = lambda a: a.__index__()


# In code that is not run, a getter is taken for the library function whose name it has.
def itemgetter(*keys):
    def getitem(x):
        return x[keys[0]] if len(keys) == 1 else tuple(x[key] for key in keys)

    return getitem


def attrgetter(name):
    first, _, rest = name.partition(".")

    def getattr(x):
        value = builtins.getattr(x, first)
        return attrgetter(rest)(value) if rest else value

    return getattr
