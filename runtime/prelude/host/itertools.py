"""`itertools`, at compile time."""

from _pyk import host

_END = object()


def count(start=0, step=1):
    return (value for i in range(2**62) for value in [start := start + step if i else start])


def repeat(value, times=2**62):
    return (value for _ in range(times))


def _cycle(iterator):
    items = []
    for item in iterator:
        items.append(item)
        yield item
    while items:
        yield from items


def cycle(iterable):
    return _cycle(iter(iterable))


def chain(*iterables):
    return _Chain.from_iterable(iterables)


class _Chain:
    @staticmethod
    def from_iterable(iterables):
        return (item for iterable in iterables for item in iterable)


def islice(iterable, *bounds):
    picked = slice(*bounds)
    stop = 2**62 if picked.stop is None else picked.stop
    start, step = picked.start or 0, 1 if picked.step is None else picked.step
    if start < 0 or stop < 0 or step < 1:
        host.fail("ValueError", "a bound is negative, or the step is not positive")
    numbered = zip(range(max(start, stop)), iterable)
    return (x for i, x in numbered if i >= start and (i - start) % step == 0)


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


def _pairwise(iterator):
    before = next(iterator, _END)
    for item in () if before is _END else iterator:
        yield before, item
        before = item


def pairwise(iterable):
    return _pairwise(iter(iterable))


def batched(iterable, n):
    iterator = iter(iterable)
    return takewhile(bool, (tuple(islice(iterator, n)) for _ in count()))


def _zip_longest(iterators, fillvalue):
    active = len(iterators)
    while active:
        row = []
        for i, iterator in enumerate(iterators):
            item = _END if iterator is None else next(iterator, _END)
            if item is _END and iterator is not None:
                iterators[i], active = None, active - 1
                if not active:
                    return
            row.append(fillvalue if item is _END else item)
        yield tuple(row)


def zip_longest(*iterables, fillvalue=None):
    return _zip_longest([iter(iterable) for iterable in iterables], fillvalue)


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
