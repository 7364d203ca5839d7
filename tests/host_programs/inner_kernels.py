# flags: --sig 'edges(uint8[:, :, ::1], float64)' --sig 'block_sums(float64[::1], float)' --sig 'made(float64[::1], int)'
import numpy as np
from numba import cuda, float64, njit


def edges(picture, share):
    height, width, _ = picture.shape

    @cuda.jit(device=True)
    def grey(rgb, y, x):
        return (rgb[y, min(x, width - 1), 0] + 2.0 * rgb[y, min(x, width - 1), 1]) / 3

    @cuda.jit(fastmath=False)
    def steps(rgb, out):
        x, y = cuda.grid(2)
        if y < height and x < width:
            out[y, x] = abs(grey(rgb, y, x + 1) - grey(rgb, y, x))

    strength = np.zeros((height, width), np.float32)
    steps[(-(-width // 4), -(-height // 2)), (4, 2)](picture, strength)
    return strength > share * strength.max()


def use_edges(m):
    return m.edges(np.random.default_rng(0).integers(0, 256, (3, 6, 3), np.uint8), 0.5)


def block_sums(a, gain):
    threads = 4

    @cuda.jit("void(float64[::1], float64[::1])")
    def kernel(a, out):
        held = cuda.shared.array(threads, float64)
        held[cuda.threadIdx.x] = a[cuda.grid(1)]
        cuda.syncthreads()
        out[cuda.blockIdx.x] = gain * (held[0] + held[1] + held[2] + held[threads - 1])

    out = np.empty(a.size // threads)
    kernel[out.size, threads](a, out)
    return out


def use_block_sums(m):
    return m.block_sums(np.arange(8.0), 0.5)


def make_power(n):
    def power(a):
        a[cuda.grid(1)] **= n

    return cuda.jit(power)


def made(a, most):
    for n in range(2, most):
        make_power(n)[1, a.size](a)


def use_made(m):
    a = np.arange(3.0)
    m.made(a, 4)
    return a
