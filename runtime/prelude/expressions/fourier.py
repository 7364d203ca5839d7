"""Discrete Fourier transforms. Large ones on a GPU go to cuFFT; others are Stockham's passes."""

import math

import _pyk
import numpy as np
from expressions.arranging import axes_of
from numba import cuda, prange

FORWARD, BACKWARD = -1, 1


def next_radix(n):
    """4, or else the least prime factor."""
    factor = 4 if n % 4 == 0 else 2
    while n % factor != 0:
        factor = factor + 1 if factor * factor < n else n
    return factor


def butterfly(row, roots, i, done, radix):
    """Element `i` once `radix` transforms of length `done` have become one."""
    n = len(row)
    group, frequency = divmod(i, done * radix)
    first, turn = group * done + frequency % done, frequency * (n // (done * radix))
    total, angle = row[first], turn
    for j in _pyk.steps(1, radix):
        total += row[first + j * (n // radix)] * roots[angle]
        angle = angle + turn - (n if angle + turn >= n else 0)
    return total


def by_passes(a, sign):
    """Along the last axis, in double precision."""
    n, count = a.shape[-1], math.prod(a.shape[:-1])
    roots, rows = _pyk.workspace(n, np.complex128), _pyk.workspace((2, count, n), np.complex128)
    rows[0].reshape(a.shape)[...] = a
    for k in prange(n):
        sine, cosine = cuda.libdevice.sincospi(2.0 * k / n)
        roots[k] = complex(cosine, sign * sine)
    side, done = 0, 1
    while done < n:
        radix = next_radix(n // done)
        for r in prange(count):
            for i in prange(n):
                rows[1 - side, r, i] = butterfly(rows[side, r], roots, i, done, radix)
        side, done = 1 - side, done * radix
    return rows[side].reshape(a.shape)


def with_conjugates(a, n):
    """The whole spectrum of `n` real numbers, from its first half."""

    def element(*index):
        k = index[-1]
        z = _pyk.at(a, (*index[:-1], min(k, n - k)))
        return z if 2 * k <= n else z.conjugate()

    return _pyk.tabulate((*a.shape[:-1], n), element)


def compute_here(a, out, lengths, sign):
    if a.dtype.kind != "c":
        a = by_passes(a, sign)[..., : out.shape[-1]]
    elif out.dtype.kind == "c":
        a = by_passes(a, sign)
    for axis in _pyk.unrolled(range(-len(lengths), -1)):
        a = by_passes(a.swapaxes(axis, -1), sign).swapaxes(axis, -1)
    out[...] = a if out.dtype.kind == "c" else by_passes(with_conjugates(a, lengths[-1]), sign).real


def cufft_type(a, out):
    single = 0x2A if a.dtype.kind != "c" else 0x29 if out.dtype.kind == "c" else 0x2C
    return single + (0x40 if a.real.itemsize == 8 else 0)


def compute_by_library(a, out, lengths, sign):
    batch = math.prod(a.shape[: -len(lengths)])
    problem = (
        a.nbytes,
        out.nbytes,
        sign,
        cufft_type(a, out),
        batch,
        len(lengths),
        *(*lengths, 1, 1)[:3],
    )
    if out.dtype.kind == "c":
        _pyk.cufft(np.ascontiguousarray(a), out, *problem)
    else:
        _pyk.cufft_to_real(a.copy(), out, *problem)


def fitted(a, axis, n):
    """Cut, or filled with zeros, to that length."""
    if _pyk.is_known(a.shape[axis] == n) and a.shape[axis] == n:
        return a
    zero, length = a.dtype.type(0), a.shape[axis]
    shape = (*a.shape[:axis], n, *a.shape[axis + 1 :])
    return _pyk.tabulate(shape, lambda *at: _pyk.at(a, at) if at[axis] < length else zero)


def scaled(result, points, sign, norm):
    if norm is not None and norm not in ("backward", "ortho", "forward"):
        _pyk.refuse("this `norm` is not known", 'write "backward", "ortho" or "forward"')
    if norm == "ortho":
        return result * (1 / math.sqrt(points))
    return result * (1 / points) if (norm == "forward") == (sign == FORWARD) else result


def transform(a, sizes, axes, norm, sign, is_real):
    """If `is_real`, a forward transform starts from real numbers, and a backward one gives them."""
    a = _pyk.array(a)
    axes = axes_of(
        tuple(range(-len(sizes), 0)) if axes is None and sizes is not None else axes, a.ndim
    )
    if len(axes) > 3 or len(axes) == 0:
        _pyk.refuse("a transform has one, two or three axes", "do it in several steps")
    if is_real and sign == FORWARD and a.dtype.kind == "c":
        _pyk.refuse("this transform needs real numbers", "pass `.real`, or use `fft`")
    Real = np.float32 if a.dtype.kind in ("f", "c") and a.real.itemsize <= 4 else np.float64
    Complex, last = np.result_type(Real, np.complex64), tuple(range(a.ndim - len(axes), a.ndim))
    gives_real = is_real and sign == BACKWARD
    a = np.moveaxis(np.asarray(a, Real if is_real and sign == FORWARD else Complex), axes, last)
    lengths = a.shape[last[0] :] if sizes is None else tuple(int(n) for n in sizes)
    if gives_real and sizes is None:
        lengths = (*lengths[:-1], 2 * (lengths[-1] - 1))
    _pyk.check(
        min(lengths) > 0,
        "ValueError",
        "Invalid number of FFT data points (%d) specified.",
        min(lengths),
    )
    halved = (*lengths[:-1], lengths[-1] // 2 + 1) if is_real else lengths
    if sizes is not None:
        for axis, n in _pyk.unrolled(zip(last, halved if gives_real else lengths)):
            a = fitted(a, axis, n)
    shape = (*a.shape[: last[0]], *(lengths if gives_real else halved))
    out, points = _pyk.workspace(shape, Real if gives_real else Complex), math.prod(lengths)
    if _pyk.calls_library((out.size >= 4096) & (points >= 128)):
        if out.size > 0:
            compute_by_library(a, out, lengths, sign)
    else:
        compute_here(a, out, lengths, sign)
    return np.moveaxis(scaled(out, points, sign, norm), last, axes)


def one(n):
    return None if n is None else (n,)


def fft(a, n=None, axis=-1, norm=None):
    return transform(a, one(n), axis, norm, FORWARD, False)


def ifft(a, n=None, axis=-1, norm=None):
    return transform(a, one(n), axis, norm, BACKWARD, False)


def rfft(a, n=None, axis=-1, norm=None):
    return transform(a, one(n), axis, norm, FORWARD, True)


def irfft(a, n=None, axis=-1, norm=None):
    return transform(a, one(n), axis, norm, BACKWARD, True)


def opposite(norm):
    return "ortho" if norm == "ortho" else "backward" if norm == "forward" else "forward"


def hfft(a, n=None, axis=-1, norm=None):
    return irfft(np.conjugate(a), n, axis, opposite(norm))


def ihfft(a, n=None, axis=-1, norm=None):
    return rfft(a, n, axis, opposite(norm)).conj()


def fftn(a, s=None, axes=None, norm=None):
    return transform(a, s, axes, norm, FORWARD, False)


def ifftn(a, s=None, axes=None, norm=None):
    return transform(a, s, axes, norm, BACKWARD, False)


def rfftn(a, s=None, axes=None, norm=None):
    return transform(a, s, axes, norm, FORWARD, True)


def irfftn(a, s=None, axes=None, norm=None):
    return transform(a, s, axes, norm, BACKWARD, True)


def fft2(a, s=None, axes=(-2, -1), norm=None):
    return fftn(a, s, axes, norm)


def ifft2(a, s=None, axes=(-2, -1), norm=None):
    return ifftn(a, s, axes, norm)


def rfft2(a, s=None, axes=(-2, -1), norm=None):
    return rfftn(a, s, axes, norm)


def irfft2(a, s=None, axes=(-2, -1), norm=None):
    return irfftn(a, s, axes, norm)


def fftfreq(n, d=1.0):
    return _pyk.tabulate(n, lambda k: k if 2 * k < n else k - n) * (1.0 / (n * d))


def rfftfreq(n, d=1.0):
    return np.arange(n // 2 + 1) * (1.0 / (n * d))


def shifted(x, axes, sign):
    x = _pyk.array(x)
    axes = axes_of(axes, x.ndim)
    return np.roll(x, tuple(sign * (x.shape[k] // 2) for k in axes), axes)


def fftshift(x, axes=None):
    return shifted(x, axes, 1)


def ifftshift(x, axes=None):
    return shifted(x, axes, -1)
