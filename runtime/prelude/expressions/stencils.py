"""`@numba.stencil`; see typeinfer/builtins/expressions/stencils.c."""

import _pyk
import numpy as np


def stencil(kernel, neighborhood, cval, standard_indexing, *args, out=None):
    shape, names = args[0].shape, _pyk.parameters(kernel)

    def at(cell, reach):
        return _pyk.as_numba(
            kernel,
            *(
                _pyk.relative(arg, cell, reach)
                if isinstance(arg, np.ndarray) and name not in standard_indexing
                else arg
                for arg, name in zip(args, names)
            ),
        )

    reach = (
        _pyk.reach(lambda found: at(shape, found), len(shape))
        if neighborhood is None
        else neighborhood
    )
    if reach is None or len(reach) != len(shape):
        _pyk.refuse(
            "it is not known how far this stencil reaches along each axis",
            "give `neighborhood=((lowest, highest), ...)`",
        )
    starts = tuple(-min(low, 0) for low, _ in reach)
    inner = tuple(
        max(n - start - max(high, 0), 0) for n, start, (_, high) in zip(shape, starts, reach)
    )
    values = _pyk.tabulate(
        inner, lambda *index: at(tuple(i + s for i, s in zip(index, starts)), None)
    )
    result = np.empty(shape, values.dtype) if out is None else out
    if out is None or cval is not None:
        result[...] = 0 if cval is None else cval
    result[tuple(slice(start, start + n) for start, n in zip(starts, inner))] = values
    return result
