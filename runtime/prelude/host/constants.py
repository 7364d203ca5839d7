"""What `--constant` makes of a value: pairs of a name, and an array or a string."""

import enum

import numpy as np


def _is_table(value):
    """Whether it nests evenly, with numbers of one type."""
    if type(value) not in (tuple, list) or not value:
        return isinstance(value, (int, float, complex, np.number)) and not isinstance(
            value, enum.Enum
        )
    if not all(_is_table(item) for item in value):
        return False
    items = [np.asarray(item) for item in value]
    return all((x.dtype, x.shape) == (items[0].dtype, items[0].shape) for x in items)


def _members(value):
    if isinstance(value, type):
        return value.__members__.items()
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if type(value) in (tuple, list) else zip(value._fields, value)


def parts(name, value):
    if isinstance(value, enum.Enum):
        return parts(name, value.value)
    is_enum = isinstance(value, type) and issubclass(value, enum.Enum)
    if isinstance(value, (tuple, list, dict)) and not _is_table(value) or is_enum:
        return [part for key, item in _members(value) for part in parts(f"{name}_{key}", item)]
    return [(name, np.asarray(value) if _is_table(value) or isinstance(value, np.bool_) else value)]
