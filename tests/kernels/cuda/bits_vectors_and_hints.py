# ptx: hints ld\.global\.ca.*ld\.global\.cg.*ld\.global\.cs.*ld\.global\.lu.*ld\.global\.cv
# ptx: hints st\.global\.cg.*st\.global\.cs.*st\.global\.wb.*st\.global\.wt
import numpy as np
from numba import cuda, float32, uint64


@cuda.jit(["void(int8[:], int64[:, :])", "void(uint32[:], int64[:, :])", "void(int64[:], int64[:, :])"])
def bits(x, out):
    i = cuda.grid(1)
    out[i] = cuda.popc(x[i]), x[i].bit_count(), cuda.clz(x[i]), cuda.ffs(x[i]), cuda.brev(x[i]), cuda.brev(uint64(x[i]))


@cuda.jit("void(float32[:], float64[:])")
def scalars_and_vectors(x, out):
    out[0] = cuda.fma(x[0], x[0], float32(-1))
    out[1] = cuda.cbrt(x[1])
    out[2] = cuda.selp(x[1] > 0, 3, 4)
    pair = cuda.float32x2(x[1], 0.1)
    four = cuda.float4(1, pair, cuda.float32x1(x[0]))
    out[3:7] = four.x, four.y, four.z, four.w
    out[7] = cuda.uchar2(300, 1).x


@cuda.jit(["void(int8[:, :], int8[:, :])", "void(float16[:, :], float16[:, :])", "void(float64[:, :], float64[:, :])"])
def hints(x, out):
    i = cuda.grid(1)
    staged = cuda.shared.array(4, x.dtype)
    cuda.stcg(out, (0, i), cuda.ldca(x, (0, i)))
    cuda.stcs(out, (1, i), cuda.ldcg(x[1], i))
    cuda.stwb(out, (2, i), cuda.ldcs(x, (2, i)))
    cuda.stwt(out, (3, i), cuda.ldlu(x, (3, i)))
    cuda.stcg(staged, i, cuda.ldcv(x, (-1, i)))
    out[4, i] = cuda.ldcg(staged, i)


def expected_bits(value, width):
    def digits(count):
        return format(value % 2**count, f"0{count}b")

    ones, mirrored = digits(width).count("1"), int(digits(64)[::-1], 2)
    leading = width - len(digits(width).lstrip("0"))
    return [ones, ones, leading, (value & -value).bit_length(), int(digits(32)[::-1], 2), mirrored - (mirrored >> 63 << 64)]


def check_bits(launch):
    for dtype in np.int8, np.uint32, np.int64:
        limits = np.iinfo(dtype)
        x, out = np.array([0, 1, 40, limits.min, limits.max], dtype), np.zeros((5, 6), np.int64)
        launch("bits", 1, 5, x, out)
        assert out.tolist() == [expected_bits(value, limits.bits) for value in x.tolist()]


def check_scalars_and_vectors(launch):
    x, out = np.float32([1 + 2**-12, -8]), np.zeros(8)
    launch("scalars_and_vectors", 1, 1, x, out)
    assert out.tolist() == [2**-11 + 2**-24, -2, 4, 1, -8, np.float32(0.1), x[0], 44]


def check_hints(launch):
    for dtype in np.int8, np.float16, np.float64:
        x = np.arange(-10, 10).astype(dtype).reshape(5, 4)
        out = np.zeros_like(x)
        launch("hints", 1, 4, x, out)
        assert (out == x).all()
