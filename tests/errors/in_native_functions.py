import ctypes
from ctypes import CFUNCTYPE, c_double

import cffi
from numba import complex128, cuda, types
from numba.extending import get_cython_function_address
from scipy import special

SCIPY = "scipy.special.cython_special"
unary = CFUNCTYPE(c_double, c_double)
dawson = unary(get_cython_function_address(SCIPY, "__pyx_fuse_1dawsn"))
foreign = unary(get_cython_function_address("mine.fast", "erf"))
too_few = unary(get_cython_function_address(SCIPY, "stdtr"))
erf = unary(get_cython_function_address(SCIPY, "__pyx_fuse_1erf"))
raw = unary(0x1234)
cbrt = ctypes.CDLL("libm.so.6").cbrt
cbrt.restype = c_double
libc = cffi.FFI().dlopen(None)


class ComplexPsi(types.WrapperAddressProtocol):
    def __wrapper_address__(self):
        return get_cython_function_address(SCIPY, "__pyx_fuse_0psi")

    def signature(self):
        return complex128(complex128)


psi = ComplexPsi()


@cuda.jit("void(float64[:])")
def not_one_of_ours(x):
    x[0] = dawson(x[0])  # error: `dawson` is native code ... cython_special.dawsn ... -D dawson=


@cuda.jit("void(float64[:])")
def another_module(x):
    x[0] = foreign(x[0])  # error: `foreign` is native code ... `mine.fast.erf` ... -D foreign=


@cuda.jit("void(float64[:])")
def wrong_declaration(x):
    x[0] = too_few(x[0])  # error: `too_few` is native code ... stdtr ... 1 parameter


@cuda.jit("void(float64[:])")
def wrong_call(x):
    x[0] = erf(x[0], 2)  # error: `erf` is declared to take 1 argument


@cuda.jit("void(float64[:])")
def bare_address(x):
    x[0] = raw(x[0])  # error: `raw` is native code ... -D raw=


@cuda.jit("void(float64[:])")
def from_ctypes(x):
    x[0] = cbrt(x[0])  # error: `cbrt` is native code ... libm.so.6 ... -D cbrt=


@cuda.jit("void(float64[:])")
def from_cffi(x):
    x[0] = libc.sin(x[0])  # error: `libc.sin` is native code ... -D libc.sin=


@cuda.jit("void(complex128[:])")
def complex_form(z):
    z[0] = psi(z[0])  # error: `psi` is native code ... real numbers ... -D psi=


@cuda.jit("void(complex128[:])")
def complex_argument(z):
    z[0] = special.erf(z[0])  # error: cannot take `complex128` ... needs real numbers
