"""`functools`, at compile time. `partial` is a native."""

from _pyk import host


def update_wrapper(wrapper, wrapped, assigned=(), updated=()):
    wrapper.__name__, wrapper.__wrapped__ = wrapped.__name__, wrapped
    return wrapper


def wraps(wrapped, assigned=(), updated=()):
    return lambda wrapper: update_wrapper(wrapper, wrapped)


def _key(cached, /, *args, **named):
    """As in CPython, a lone `int` is its own key, so `f(1)` and `f(1.0)` are kept apart."""
    if len(args) == 1 and not named and host.is_known(args[0]) and type(args[0]) is int:
        return args[0]
    values = (*args, *named.values())
    return (values, *named, *(map(type, values) if cached.__cache_typed__ else ()))


def _keep(cached, key, result):
    """An entry is a result, and the time of its last use."""
    entries, size, (uses, oldest) = cached.__cache__, cached.__cache_size__, cached.__cache_uses__
    entries[key] = (result, len(uses))
    if size is not None:
        uses.append((key, len(uses)))
    while size is not None and len(entries) > max(size, 0):
        key, time = next(oldest)
        if key in entries and entries[key][1] == time:
            del entries[key]


def cache(function, size=None, typed=False):
    if type(function).__name__ == "Dispatcher" or not host.is_known(function):
        return function
    is_plain = type(function).__name__ == "function" and not host.is_cached(function)
    cached = host.cached(function if is_plain else lambda *args, **named: function(*args, **named))
    cached.__wrapped__, cached.__cache_size__, cached.__cache_typed__ = function, size, typed
    uses = []
    cached.__cache_uses__ = (uses, iter(uses))
    cached.cache_clear = cached.__cache__.clear
    cached.cache_info = host.unknown("a cache keeps no statistics at compile time")
    return cached


def lru_cache(maxsize=128, typed=False):
    if host.is_known(maxsize) and callable(maxsize):
        return cache(maxsize, 128)
    return lambda function: cache(function, maxsize, typed)


class cached_property:
    def __init__(self, function):
        self._compute = function

    def __get__(self, instance, owner):
        if instance is None:
            return self
        value = self._compute(instance)
        host.store(instance, self._compute.__name__, value)
        return value


def reduce(function, iterable, *initial):
    items = [*initial, *iterable]
    if not items:
        host.fail("TypeError", "the sequence is empty and there is no initial value")
    result = items[0]
    for item in items[1:]:
        result = function(result, item)
    return result
