# A view that is wrongly typed as contiguous walks the wrong elements.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def digest(view):
    total = 0
    for k in range(view.size):
        total = (total * 31 + view.flat[k]) % 1000003
    return total


@cuda.jit(device=True)
def digests(a, n):
    either = a if n > 1 else a.T
    other = a.T if n > 1 else a
    return (
        digest(a[1]), digest(a[1:]), digest(a[::2]), digest(a[::n]), digest(a[::-1]), digest(a[:, 1]),
        digest(a[:, 1:]), digest(a[1, 1:]), digest(a[1, ::2]), digest(a[1:, 1]), digest(a[1, 1, ::2]),
        digest(a[1, 1, 1:]), digest(a[..., 1]), digest(a[..., 1:]), digest(a[..., ::2]), digest(a[:, :, 1]),
        digest(a[:, 1:, 1]), digest(a[::2, 1, 1]), digest(a[1:, 1, 1]), digest(a[None, 1:]), digest(a.T[1]),
        digest(a.T[..., 1]), digest(a.T[::2, 1, 1]), digest(either), digest(other),
    )


@cuda.jit(["void(int64[:, :, ::1], int64, int64[:])", "void(int64[::1, :, :], int64, int64[:])"])
def tabulate(a, n, out):
    out[:] = digests(a, n)


def check(launch):
    for order in "CF":
        a, out = np.arange(60).reshape(3, 4, 5).copy(order), np.zeros(25, np.int64)
        launch("tabulate", 1, 1, a, 2, out)
        assert out.tolist() == list(digests(a, 2))
