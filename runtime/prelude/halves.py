"""`cuda.fp16` and `numba.cuda.bf16`. A row converts the result to the type it declares."""

import math

import _pyk
from numba import bfloat16, float32, float64, int32, int64, uint16, uint32, uint64
from numba.cuda import bf16, libdevice


def hgt(a, b):
    return float32(a) > float32(b)


def hge(a, b):
    return float32(a) >= float32(b)


def hne(a, b):
    return hgt(a, b) or hgt(b, a)


def hequ(a, b):
    return not hne(a, b)


def hgeu(a, b):
    return not hgt(b, a)


def hgtu(a, b):
    return not hge(b, a)


def hleu(a, b):
    return not hgt(a, b)


def hltu(a, b):
    return not hge(a, b)


def hisnan(a):
    return math.isnan(float32(a))


def hisinf(a):
    return int32(float32(a) == float32(math.inf)) - int32(float32(a) == float32(-math.inf))


def hmax_nan(a, b):
    return bfloat16(math.nan) if hisnan(a) or hisnan(b) else bf16.hmax(a, b)


def hmin_nan(a, b):
    return bfloat16(math.nan) if hisnan(a) or hisnan(b) else bf16.hmin(a, b)


def hrcp(a):
    return float32(1) / float32(a)


def hrsqrt(a):
    return libdevice.rsqrtf(float32(a))


def htanh(a):
    return math.tanh(float32(a))


def htanh_approx(a):
    return _pyk.quick_tanh(float32(a))


def odd_if_inexact(below, above):
    """Of a value's two neighbours, the one that can be rounded again without a second error."""
    return below if below.view(uint64) & 1 else above


def hfma(a, b, c):
    product = libdevice.dmul_rn(float64(a), float64(b))  # exact
    addend = float64(c)
    return odd_if_inexact(libdevice.dadd_rd(product, addend), libdevice.dadd_ru(product, addend))


def hfma_relu(a, b, c):
    return hmax_nan(bf16.hfma(a, b, c), bfloat16(0))


def hadd_rn(a, b):
    return bf16.hfma(a, bfloat16(1), b)


def hsub_rn(a, b):
    return bf16.hfma(b, bfloat16(-1), a)


def hmul_rn(a, b):
    return bf16.hfma(a, b, bfloat16(-0.0))


def saturate(a):
    return libdevice.saturatef(float32(a))


def hadd_sat(a, b):
    return saturate(hadd_rn(a, b))


def hsub_sat(a, b):
    return saturate(hsub_rn(a, b))


def hmul_sat(a, b):
    return saturate(hmul_rn(a, b))


def hfma_sat(a, b, c):
    return saturate(bf16.hfma(a, b, c))


def odd_float32(x):
    """An integer or float32 as a float32 that rounds to the same bfloat16 in every mode."""
    if isinstance(x, float32):
        return x
    if isinstance(x, uint64):
        below, above = libdevice.ull2float_rd(x), libdevice.ull2float_ru(x)
    else:
        below, above = libdevice.ll2float_rd(int64(x)), libdevice.ll2float_ru(int64(x))
    return below if below.view(uint32) & 1 else above


def nearest_bfloat16(x):
    return bfloat16(odd_float32(x))


def directed_bfloat16(x, away_from_zero):
    x = odd_float32(x)
    bits = x.view(uint32) + (0xFFFF if away_from_zero else 0)
    return uint16(0x7FFF if math.isnan(x) else bits >> 16).view(bfloat16)


def bfloat16_towards_zero(x):
    return directed_bfloat16(x, False)


def bfloat16_below(x):
    return directed_bfloat16(x, odd_float32(x) < float32(0))


def bfloat16_above(x):
    return directed_bfloat16(x, odd_float32(x) > float32(0))


def round_nearest(a):
    return _pyk.rint(float32(a))


def round_towards_zero(a):
    return float32(a)


def round_down(a):
    return math.floor(float32(a))


def round_up(a):
    return math.ceil(float32(a))


def truncate_to_int8(a):
    return max(-128, min(int32(float32(a)), 127))


def truncate_to_uint8(a):
    return max(0, min(int32(float32(a)), 255))
