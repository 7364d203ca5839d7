"""`itertools`, at compile time."""


def count(start=0, step=1):
    return (value for i in range(2**62) for value in [start := start + step if i else start])


def repeat(value, times=2**62):
    return (value for _ in range(times))


def cycle(iterable):
    items = list(iterable)
    return (item for _ in range(2**62 if items else 0) for item in items)


def chain(*iterables):
    return _Chain.from_iterable(iterables)


class _Chain:
    @staticmethod
    def from_iterable(iterables):
        return (item for iterable in iterables for item in iterable)


def islice(iterable, *bounds):
    picked = slice(*bounds)
    stop = 2**62 if picked.stop is None else picked.stop
    start, step = picked.start or 0, picked.step or 1
    return (x for i, x in zip(range(stop), iterable) if i >= start and (i - start) % step == 0)


def starmap(function, iterable):
    return (function(*items) for items in iterable)


def compress(data, selectors):
    return (item for item, selected in zip(data, selectors) if selected)


def filterfalse(predicate, iterable):
    return (item for item in iterable if not (predicate or bool)(item))


def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable):
    has_started = False
    return (item for item in iterable if (has_started := has_started or not predicate(item)))


def accumulate(iterable, func=lambda a, b: a + b, *, initial=None):
    items = iterable if initial is None else chain([initial], iterable)
    total = None
    return (total := func(total, item) if i else item for i, item in enumerate(items))


def pairwise(iterable):
    items = list(iterable)
    return zip(items, items[1:])


def batched(iterable, n):
    items = tuple(iterable)
    return (items[start : start + n] for start in range(0, len(items), n))


def zip_longest(*iterables, fillvalue=None):
    lists = [list(iterable) for iterable in iterables]
    longest = max(map(len, lists), default=0)
    return zip(*(items + [fillvalue] * (longest - len(items)) for items in lists))


def product(*iterables, repeat=1):
    rows = [()]
    for pool in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in pool]
    return iter(rows)


def _selections(iterable, size, may_follow):
    pool, rows = list(iterable), [()]
    for _ in range(len(pool) if size is None else size):
        rows = [(*row, i) for row in rows for i in range(len(pool)) if may_follow(row, i)]
    return (tuple(pool[i] for i in row) for row in rows)


def permutations(iterable, r=None):
    return _selections(iterable, r, lambda row, i: i not in row)


def combinations(iterable, r):
    return _selections(iterable, r, lambda row, i: not row or i > row[-1])


def combinations_with_replacement(iterable, r):
    return _selections(iterable, r, lambda row, i: not row or i >= row[-1])
