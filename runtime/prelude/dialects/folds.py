"""`sum` and its kin over any items, by their caller's rules.

A step takes the state and an item, and returns the next state and whether that is the last.
"""

import _pyk


def fold(items, state, step):
    if isinstance(items, _pyk.generator):
        return _pyk.run(items, state, step)
    for item in items:
        state, is_done = step(state, item)
        if is_done:
            break
    return state


def total(items, /, start=0):
    return fold(items, start, lambda so_far, x: (so_far + x, False))


def product(items, /, *, start=1):
    return fold(items, start, lambda so_far, x: (so_far * x, False))


def any_item(items, /):
    return fold(items, False, lambda _, x: (bool(x), bool(x)))


def all_items(items, /):
    return fold(items, True, lambda _, x: (bool(x), not x))


def best_item(args, key, default, beats):
    def step(best, item):
        rank = item if key is None else key(item)
        return ((rank, item) if best is None or beats(rank, best[0]) else best), False

    best = fold(args[0] if len(args) == 1 else args, None, step)
    if best is not None:
        return best[1]
    if default is ...:
        raise ValueError("iterable argument is empty")
    return default


def least(*args, key=None, default=...):
    return best_item(args, key, default, lambda x, y: x < y)


def greatest(*args, key=None, default=...):
    return best_item(args, key, default, lambda x, y: x > y)


def reduce(function, items, *initial):
    if len(initial) > 0:
        return fold(items, initial[0], lambda so_far, x: (function(so_far, x), False))
    if len(items) == 0:
        raise TypeError("reduce() of empty iterable with no initial value")
    state = _pyk.item(items, 0)
    for i in _pyk.unrolled(range(1, len(items))):
        state = function(state, _pyk.item(items, i))
    return state


def filtered(function, items):
    return (x for x in items if (x if function is None else function(x)))


def next_or(iterator, default):
    return next(iterator) if len(iterator) > 0 else default
