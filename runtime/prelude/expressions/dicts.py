"""Changes to dicts. Each returns the new dict and the method's own result."""


def without(table, key):
    return {k: v for k, v in table.items() if k != key}


def delete(table, key):
    return pop(table, key)[0], None


def pop(table, key, *default):
    return without(table, key), table.get(key, *default) if len(default) > 0 else table[key]


def clear(table):
    return {}, None


def merged(table, more):
    return {**table, **more}


def update(table, more=(), /, **named):
    return {**table, **dict(more), **named}, None


def setdefault(table, key, default=None):
    value = table.get(key, default)
    return update(table, {key: value})[0], value
