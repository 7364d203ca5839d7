"""Runs a program under `@njit` in Numba itself."""

import os
import warnings
from functools import cache
from unittest import mock

import numpy as np

os.environ["NUMBA_OPT"] = "0"  # compiling takes far longer than running
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numba
from numba.core import cgutils
from numba.np import arrayobj
from numba.np.numpy_support import as_dtype

# Numba misses the overlap of an assignment's sides where a stride is negative. This makes it copy.
arrayobj.extents_may_overlap = lambda *_: cgutils.true_bit


@cache
def dispatcher(source, types):
    """None if Numba refuses the program.

    Its `mixes_signs` says whether Numba made a float of a variable that holds two integer types.
    """
    scope = {}
    exec(source, scope)
    program, unify = scope["program"], numba.types.Integer.unify
    program.mixes_signs = False

    def watched_unify(first, context, second):
        joined = unify(first, context, second)
        if isinstance(second, numba.types.Integer) and isinstance(joined, numba.types.Float):
            program.mixes_signs = True
        return joined

    watching = mock.patch.object(numba.types.Integer, "unify", watched_unify)
    try:
        with warnings.catch_warnings(action="ignore"), watching:
            program.compile(f"({types},)")
    except Exception:
        return None
    program.disable_compile()
    return program


def numbas_results(program, args):
    """Numba gives back Python numbers, so their types are taken from the signature."""
    results = program.overloads[program.signatures[0]].entry_point(*args)
    returned = program.nopython_signatures[0].return_type
    if results is None:
        return ()
    pairs = (
        zip(results, returned, strict=True) if isinstance(results, tuple) else [(results, returned)]
    )
    return [x if isinstance(t, numba.types.Array) else np.asarray(x, as_dtype(t)) for x, t in pairs]
