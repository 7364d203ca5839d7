"""The options of Numba's decorators, as the settings that frontend/eval/numba_decorators.c takes.

Each reader gives a dict of settings. A "problem" is its text, its help or None, and its cause.
"""

from _pyk import host

_PYTHON_ERRORS, _NUMPY_ERRORS = 1, 2


def _problem(text, advice=None, cause=None):
    return {"problem": (text, advice, cause)}


def _word(value):
    return value.lower() if type(value) is str else None


def _is_between(value, least, most):
    return host.is_integer(value) and least <= value <= most


def _flag(name, value):
    return {name: not not value}


def _parallel(name, value):
    """A dict turns single kinds of parallel work off."""
    return _flag(name, value.get("prange", True) if type(value) is dict else value)


def _error_model(name, value):
    return {name: _NUMPY_ERRORS if _word(value) == "numpy" else _PYTHON_ERRORS}


def _locals(name, value):
    types = {key: host.numba_type(value[key]) for key in value} if type(value) is dict else {0: 0}
    if all(type(key) is str and host.is_known(types[key]) for key in types):
        return {name: types}
    return _problem("`locals` needs a dict from names to types")


def _inline(name, value):
    if _word(value) not in (None, "always", "never"):
        return _problem('`inline` is "always", "never", True or False')
    return _flag(name, _word(value) == "always" or (host.is_integer(value) and value))


def _counts(name, fields, values, most):
    counts = {field: value for field, value in zip(fields, values) if value is not None}
    if all(_is_between(count, 1, most) for count in counts.values()):
        return counts
    return _problem(f"`{name}` needs an integer from 1 to {most}")


def _launch_bounds(name, value):
    bounds = value if isinstance(value, tuple) else (value,)
    if len(bounds) > 3:
        return _problem("`launch_bounds` takes at most three numbers")
    return _counts(name, ("max_threads", "min_blocks", "max_cluster_blocks"), bounds, 1024)


def _carveout(name, value):
    """The setting is the percentage plus one."""
    value = {"default": -1, "maxl1": 0, "maxshared": 100}.get(_word(value), value)
    if _is_between(value, -1, 100):
        return {"carveout": value + 1}
    return _problem(f'`{name}` is a percentage, -1, "default", "MaxL1" or "MaxShared"')


def _refused(name, value):
    if host.is_integer(value) and not value:
        return {}
    return _problem(f"`cuda.jit` refuses the option `{name}`, as in Numba", _INSTEAD[name])


_INSTEAD = {
    "boundscheck": "remove it, and compile with --bounds-check",
    "argtypes": "give a signature as the first argument instead",
    "restype": "give a signature as the first argument instead",
    "bind": "remove it",
}
_FLAGS = ("device", "debug", "fastmath", "lineinfo", "forceobj")
_ONLY_FOR_NUMBA = ("func_or_sig", "forceinline", "cache", "lto", "extensions", "nopython", "nogil")
READERS = {
    **dict.fromkeys(_FLAGS, _flag),
    **dict.fromkeys(_INSTEAD, _refused),
    **dict.fromkeys(_ONLY_FOR_NUMBA),
    "parallel": _parallel,
    "error_model": _error_model,
    "locals": _locals,
    "opt": lambda name, value: {"no_opt": not value},
    "inline": _inline,
    "target": lambda name, value: {"targets_cuda": True} if _word(value) in ("cuda", "gpu") else {},
    "link": lambda name, value: {name: value},
    "identity": lambda name, value: {} if value is None else {name: value},
    "max_registers": lambda name, value: _counts(name, (name,), (value or None,), 255),
    "launch_bounds": _launch_bounds,
    "shared_memory_carveout": _carveout,
}


def _read_option(name, value, is_cuda_jit):
    reader = READERS[name]
    for part in value if host.is_known(value) and type(value) is tuple else (value,):
        if host.is_known(part):
            continue
        # A function's code does not depend on `device`, nor on a CPU decorator's other options.
        if name == "device" or not (is_cuda_jit or reader in (_flag, _error_model, _locals)):
            return {}
        advice = "supply the name that it is computed from, with `-D NAME=VALUE`"
        text = f"the value of the option `{name}` is not known at compile time"
        return _problem(text, advice, part)
    is_moot = value is None or (reader is _refused and not is_cuda_jit)
    return {} if is_moot else reader(name, value)


def read(options, is_cuda_jit):
    """Of two problems, the first is kept."""
    settings = {}
    for name in options:
        if name not in READERS:
            settings = {**settings, "stranger": name} if is_cuda_jit else settings
        elif READERS[name]:
            settings = {**_read_option(name, options[name], is_cuda_jit), **settings}
    return settings
