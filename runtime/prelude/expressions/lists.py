"""Lists of any length; typeinfer/builtins/lists.h explains their columns.

A method that changes a list returns the new list and its own result.
"""

import _pyk
import numpy as np

RAGGED = "the arrays in a list of varying length must have one shape"
PACKED = RAGGED + ", unless it is only concatenated"
ROUNDED = (
    "an item is a Python number on this path and a narrower NumPy scalar on another, which gives "
    "this array another dtype; write float(...) where it joins the list"
)


def column_of(parts, dtype, ndim):
    return np.array(parts, dtype) if len(parts) > 0 else np.empty((0,) * ndim, dtype)


def moved(column, count, length, shape):
    larger = np.empty((length, *shape), column.dtype)
    if count > 0:
        larger[:count] = column[:count]
    return larger


def with_room(column, count, more):
    """Room doubles, so that appending stays linear."""
    if len(column) < count + more:
        return moved(column, count, max(count + more, 2 * count), ())
    return column


def appended(column, count, part, has_room):
    if isinstance(part, np.ndarray):
        _pyk.check(count == 0 or part.shape == column.shape[1:], "ValueError", RAGGED)
        if count == 0 or count == len(column):
            column = moved(column, count, max(2 * count, 4), part.shape)
    elif not has_room:
        column = with_room(column, count, 1)
    put(column, count, part)
    return column


def require_alike(rows):
    _pyk.check(rows < 0, "ValueError", PACKED)


def as_packed(column, count, rows):
    """The same memory with one row at each index, and how many are in use."""
    flat = column.reshape((len(column) * column.shape[1], 1, *column.shape[2:]))
    return flat, count * column.shape[1] if rows < 0 else rows


def packed_with(column, count, rows, part):
    if rows < 0 and (count == 0 or len(part) == column.shape[1]):
        return appended(column, count, part, False), rows
    _pyk.check(part.shape[1:] == column.shape[2:], "ValueError", RAGGED)
    flat, used = as_packed(column, count, rows)
    end = used + len(part)
    if len(flat) < end:
        flat = moved(flat, used, max(end, 2 * used), flat.shape[1:])
    flat[used:end, 0] = part
    return flat, end


def end_to_end(column, count, rows):
    _pyk.check(count > 0, "ValueError", "need at least one array to concatenate")
    flat, used = as_packed(column, count, rows)
    return flat[:used, 0]


def put(column, at, part):
    if isinstance(part, np.ndarray):
        _pyk.check(part.shape == column.shape[1:], "ValueError", RAGGED)
        column[at] = part
    else:
        _pyk.put(column, (at,), part)


def put_item(empty, columns, at, item):
    for column, part in _pyk.unrolled(zip(columns, _pyk.parts(empty, item))):
        put(column, at, part)


def of_numbers(empty, items):
    count = len(items)
    columns = tuple(np.empty(count, column.dtype) for column in _pyk.columns(empty))
    for i in range(count):
        put_item(empty, columns, i, _pyk.item(items, i))
    return _pyk.with_columns(empty, columns, count)


def of_arrays(empty, items):
    """The first item gives the shapes."""
    count = len(items)
    if count == 0:
        return empty
    parts = _pyk.parts(empty, _pyk.item(items, 0))
    pairs = tuple(zip(_pyk.columns(empty), parts))
    columns = tuple(np.empty((count, *np.shape(part)), column.dtype) for column, part in pairs)
    for column, part in _pyk.unrolled(zip(columns, parts)):
        put(column, 0, part)
    for i in range(1, count):
        put_item(empty, columns, i, _pyk.item(items, i))
    return _pyk.with_columns(empty, columns, count)


def of_array(a):
    if a.ndim == 0:
        return a.item()
    return [x.item() if a.ndim == 1 else of_array(x) for x in a]


def filled_like(column, value):
    return np.full(column.shape, value)


def as_array(columns, depth, has_tuples, dtype, is_checked, is_result):
    exact = np.stack(columns, depth) if has_tuples else columns[0]
    result = exact.astype(dtype)
    if is_checked and not np.can_cast(exact.dtype, dtype):
        _pyk.check(np.array_equal(result, exact, equal_nan=True), "TypeError", ROUNDED)
    if result.ndim > 1 and not is_result:
        message = "an empty list gives an array with one axis, and this one has %d"
        _pyk.check(len(result) > 0, "ValueError", message, result.ndim)
    return result


def picked(items, places):
    return [_pyk.item(items, i) for i in places]


def joined(first, second):
    items = list(first)
    for item in second:
        items.append(item)
    return items


def repeated(items, times):
    if isinstance(items[0], (list, np.ndarray)):
        _pyk.refuse("all these items would be one object", "write `[... for _ in range(n)]`")
    return [_pyk.item(items, i % len(items)) for i in range(len(items) * times)]


def has_items(items):
    return len(items) > 0


def contains(wanted, items):
    return any(x == wanted for x in items)


def in_order(iterable, /, *, key=None, reverse=False):
    """Equal keys keep their order, also in reverse."""
    items = list(iterable)
    keys = _pyk.values(items if key is None else [key(x) for x in items])
    if keys.ndim != 1:
        _pyk.refuse("`sorted` can compare only numbers", "give a `key`, or use `np.lexsort`")
    if _pyk.constant(reverse, "reverse"):
        return picked(items, len(keys) - 1 - np.argsort(keys[::-1])[::-1])
    return picked(items, np.argsort(keys))


def with_slice(items, start, stop, step, more):
    if step is not None:
        _pyk.refuse("a list cannot be assigned in steps", "use an array, or a loop")
    before = items[: 0 if start is None else start]
    kept = len(items) if stop is None else len(items[:stop])
    return before + list(more) + items[max(kept, len(before)) :]


def extend(items, more):
    return items + list(more), None


def insert(items, index, item):
    return items[:index] + [item] + items[index:], None  # noqa: RUF005


def pop(items, index=None):
    if isinstance(items, _pyk.growing_list) and index is None and np.isscalar(items[-1]):
        return _pyk.with_columns(items, _pyk.columns(items), len(items) - 1), items[-1]
    at = -1 if index is None else index
    item = items[at]
    return items[:at] + items[at:][1:], item


def delete(items, key):
    if isinstance(key, slice):
        return with_slice(items, key.start, key.stop, key.step, ()), None
    return pop(items, key)[0], None


def remove(items, item):
    return pop(items, items.index(item))[0], None


def clear(items):
    return [], None


def reverse(items):
    return items[::-1], None


def sort(items, *, key=None, reverse=False):
    return in_order(items, key=key, reverse=reverse), None
