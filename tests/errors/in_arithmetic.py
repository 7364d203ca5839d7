# Operands that do not fit are named by type, with the fix.
import math

import numpy as np
from numba import cuda, float32


@cuda.jit(device=True)
def forgets_to_return(x):
    x + 1


@cuda.jit("void(float32[:], float32, complex64)")
def too_large(out, x, z):
    out[0] = 2**64  # error: does not fit in 64 bits


@cuda.jit("void(float32[:], float32, complex64)")
def power_by_caret(out, x, z):
    out[0] = x ^ 2  # error: `^` cannot take `float32` and `int64` ... `a ** b`


@cuda.jit("void(float32[:], float32, complex64)")
def unbracketed_comparisons(out, x, z):
    out[0] = x < 1 & x > 0  # error: `&` cannot take `int64` and `float32` ... parentheses


@cuda.jit("void(float32[:], float32, complex64)")
def shifted_float(out, x, z):
    out[0] = x << 1  # error: `<<` cannot take `float32` and `int64` ... `int(...)`


@cuda.jit("void(float32[:], float32, complex64)")
def ordered_complex(out, x, z):
    out[0] = z < z  # error: `<` cannot take `complex64` and `complex64` ... no order


@cuda.jit("void(float32[:], float32, complex64)")
def math_of_complex(out, x, z):
    out[0] = math.sqrt(z)  # error: `math.sqrt` cannot take `complex64` ... `cmath.sqrt`


@cuda.jit("void(float32[:], float32, complex64)")
def stored_complex(out, x, z):
    out[0] = z  # error: `complex64` ... `float32` ... `.real`


@cuda.jit("void(float32[:], float32, complex64)")
def whole_array(out, x, z):
    out[0] = math.exp(out)  # error: `math.exp` cannot take `float32[:]` ... `a[i]`


@cuda.jit("void(float32[:], float32, complex64)")
def whole_tuple(out, x, z):
    out[0] = out.shape / 2  # error: `/` cannot take ... `t[0]`


@cuda.jit("void(float32[:], float32, complex64)")
def no_result(out, x, z):
    out[0] = forgets_to_return(x) * 2  # error: `*` cannot take ... `return VALUE`


@cuda.jit("void(float32[:], float32, complex64)")
def uncalled(out, x, z):
    out[0] = z.conjugate * 2  # error: `*` cannot take ... call it


@cuda.jit("void(float32[:], float32, complex64)")
def floor_as_index(out, x, z):
    out[math.floor(x)] = 1  # error: `float32` ... `int(...)`


@cuda.jit("void(float32[:], float32, complex64)")
def too_few(out, x, z):
    out[0] = math.atan2(x)  # error: `math.atan2` cannot take `float32` ... `atan2(y, x)`


@cuda.jit("void(float32[:], float32, complex64)")
def two_to_convert(out, x, z):
    out[0] = float32(x, x)  # error: `float32` takes one value, not 2


@cuda.jit("void(float32[:], float32, complex64)")
def no_number(out, x, z):
    out[0] = float('one')  # error: not a number


@cuda.jit("void(float32[:], float32, complex64)")
def other_size(out, x, z):
    out[0] = x.view(np.int64)  # error: `float32` and `int64` differ in size ... own size


@cuda.jit("void(float32[:], float32, complex64)")
def divisor_of_float(out, x, z):
    out[0] = math.gcd(x, 2)  # error: `math.gcd` cannot take `float32` and `int64` ... integers


@cuda.jit("void(float32[:], float32, complex64)")
def output_of_lower_kind(out, x, z):
    np.multiply(out, z, out)  # error: gives `complex64` ... `float32[:]`


@cuda.jit("void(float32[:], float32, complex64)")
def beyond_the_loop(out, x, z):
    out[0] = np.add(np.uint8(x), 300)  # error: 300 does not fit in `uint8` ... `int64(x)`


@cuda.jit("void(float32[:], float32, complex64)")
def no_common_integer(out, x, z):
    out[0] = np.bitwise_and(np.uint64(x), int(x))  # error: `uint64` and `int64` ... no integer type holds both


@cuda.jit("void(float32[:], float32, complex64)")
def matrix_product(out, x, z):
    out[0] = x @ x  # error: `@` cannot take ... `*`
