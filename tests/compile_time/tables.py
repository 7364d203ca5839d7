"""NumPy's arrays and dtypes."""
import numpy as np

np.array([[1, 2], [3, 4]]), np.array([1, 2.5]), np.array([True]), np.array([]), np.array(3), np.array([2**63, 2**64 - 1]), np.array([1, 2**63])
np.array([np.float32(1), np.float32(2)]), np.array([np.float32(1), 2]), np.array([range(2), np.ones(2)], "i2"), np.array([1.9, -1.9], int), np.array((1j,), ndmin=2)
np.zeros((2, 0)), np.ones(2, bool), np.full((1, 2), 7), np.full(2, 0.1, np.float16), np.eye(2, 3, 1, "i1"), np.identity(2), np.ones_like([1, 2]), np.full_like(np.ones(1), 3, "u1")
np.arange(3), np.arange(5, 0, -2), np.arange(0.1, 1, 0.1), np.arange(1, 2, 0.13, dtype=np.float32), np.arange(0), np.arange(np.uint8(3)), np.arange(254, 256, dtype="u1")
np.linspace(0.1, 1, 7), np.linspace(-1, 1, 6, endpoint=False, dtype="f4"), np.linspace(0, 9, 5, dtype=int), np.linspace(2, 3, 1), np.linspace(0, 1, 4, retstep=True)
raises(lambda: np.array([[1], [1, 2]]), ValueError), raises(lambda: np.array([300], "u1"), OverflowError), raises(lambda: np.ones(2) + np.ones(3), ValueError)

a = np.arange(24).reshape(2, 3, 4)
a.shape, a.strides, a.ndim, a.size, a.nbytes, len(a), a.T.strides, a[:, ::2].flags.c_contiguous, a.T.flags["F_CONTIGUOUS"], a.dtype, a[1, 2, 3], a.item(5)
a[1, ::-1, 1:3], a[..., 0], a[0, None, :, -1], a[-1][1], a.transpose(1, 0, 2)[1], a.T.reshape(-1, 8), a[:, :, ::2].reshape(6, 2), a.reshape(4, 6, order="F")[1], a[0].flatten("F")
a[0, [2, 0]], a[[0, 1], :, [1, 3]], a[:, [0, 1], [1, 3]], a[a % 7 == 0], a[1, :, np.array([[0], [2]])], a[..., [True, False, False, True]][0], a[0, 0][[-1]], a[[]].shape
raises(lambda: a[2], IndexError), raises(lambda: a[0, [3]], IndexError), raises(lambda: a.reshape(5, 5), ValueError)
b = np.zeros((3, 4), np.float32)
row, flat, kept = b[1], b.reshape(-1), b.copy()
b[0] = 1, 2, 3, 4
row += 0.1
flat[-1] = 9
b[:, 1] *= 2
b[1:] = b[:-1] + b[1:]
b[b > 8] = -1
b[[0, 2], [0, 0]] = [5, 6]
b, row, kept, np.fill_diagonal(kept, 2), np.add(kept, 1, out=kept), b.view(np.uint32)[0], b[0].view("u2"), b.astype(np.int8), np.asarray(b) is b
c = np.arange(6)
c[1:] = c[:-1]
c.shape = 2, 3
c, raises(lambda: c.__iadd__(0.5), TypeError), [x.tolist() for x in c], 4 in c, bool(c[:1, 2]), float(c[1, 1])

x, n = np.linspace(-2, 3, 5).astype("f4"), np.array([-7, 0, 3, 100, 127], np.int8)
x * 0.1, x + n, x / np.float64(3), n * 3, n / 2, n // 2, n % 3, -n, ~n, n >> 1, n**2, x**2, abs(x) ** 0.5, 2.0**n[:3], x // 0.7, n > 0, (x < 0) | (n == 3), 1 - x[:2, None] * [1, 2]
np.sqrt(n[1:]), np.floor(x), np.rint(x), np.round(x, 1), np.round(n, -1), np.sign(n), np.clip(x, -1, 1), np.minimum(n, 5), np.where(x > 0, x, 0), np.where(n), np.square(n), np.copysign(1, x)
np.radians(x), np.degrees(x), np.isnan(x / 0 * 0), np.isfinite(1 / (n * 1.0)), np.logical_and(n, x > 0), np.fmod(n, 3), np.isclose(x, 0.5), np.polyval([1, 2, 3], x), np.diff(n)
[near(f(np.array([0.2, 0.7]))) for f in (np.exp, np.log, np.log2, np.log10, np.sin, np.cos, np.tan, np.tanh, np.arcsin, np.arctan, np.expm1, np.cbrt, np.sinc)]
near(np.exp(x), 5), near(np.arctan2(x, 2), 5), near(np.exp(-2j * np.pi * np.arange(1, 4) / 7)), near(np.logspace(0, 1, 3)), near(np.hanning(4)), near(np.linalg.norm(a))
z = np.array([1 + 2j, -3j]) / (2 + 5j)
z.imag = z.imag * 2
z, z.real, z.conj(), near(abs(z)), near(np.angle(z)), z.astype(np.complex64)

noise = (np.arange(3000) * 2654435761 % 1000003 / 997 - 300).astype(np.float32)
grid = noise[:1200].reshape(6, 200)
[noise[:count].sum() for count in (0, 1, 7, 8, 9, 127, 129, 1000, 3000)], noise[::3].sum(), noise.mean(), noise.std(), (noise[:300] * (1 + 1j)).sum()
grid.sum(0)[:9], grid.sum(1), grid.sum(), grid.T.sum(), grid.T.sum(0), grid.mean(1, keepdims=True), noise.cumsum()[::500], noise[:20].astype("f2").sum()
a.sum((0, 2)), n.sum(), n.astype("u1").sum(), (n > 0).sum(), a[0, 1].prod(), a.min(1), a.max(), grid.argmax(1), noise.argmin(), a.any(), a.all(2), a[0].cumsum(0), a.mean(), np.cumprod([1, 2, 3])
m = a[0]
m @ m.T, m.dot([1, 0, 2, 1]), np.dot([1, 2, 3], m), np.dot(n, n), (a @ m.T)[1], np.outer([1, 2], x), np.kron([[1, 2]], [[1], [3]]), np.trace(m), np.cross([1, 2, 3], [4, 5, 7])
np.concatenate([n[:2], x[:1]]), np.concatenate((m, m), 1)[0], np.stack([n, n], -1), np.vstack([n, n]), np.hstack([1, n]), np.column_stack([n, x]), np.append(m, 1)
np.tile([1, 2], (2, 2)), np.repeat(m[:2], 2, 0), np.repeat([1, 2], [2, 1]), np.roll(n, 2), np.flip(m), np.pad(n[:2], (1, 2)), np.diag([1, 2]), np.diag(m, 1), np.triu(m), np.tril(m, -1)
np.sort(noise[:6]), np.argsort(-n), np.unique([3, 1, 3]), np.meshgrid([1, 2, 3], [4, 5]), np.fromfunction(lambda i, j: i - j, (2, 2)), np.expand_dims(n, 0).squeeze(), np.array_equal(m, m + 0)
np.nextafter(np.float32(1), 0), np.nextafter(0, -1), np.nextafter(x, 1), 1 / np.spacing(x), np.ldexp(x, 3), np.float_power(n, 2), np.vectorize(lambda i, j: i + j / 2)([1, 2], 3)
np.searchsorted(x, [0, 0.5], "right"), np.isin(n, [0, 3]), near(np.interp([-9, 0.3, 3], x, n)), np.argwhere(m > 9), list(np.ndindex(2, 1)), list(np.ndenumerate(n[:2]))
np.delete(m, 1, 1), np.rot90(m, -1), np.fft.fftfreq(5, 0.3), np.fft.fftfreq(4), np.fft.rfftfreq(6)

large = np.arange(100_000)
doubled = large * 2
large[5] = -1
large[10:] += 1
doubled[5], large[5], large[-1], doubled[-1], np.ones((5000, 5000)).shape, np.random.rand(3, 4).astype("f4").T.shape

FIELDS = [("id", "u1"), ("pos", np.float32, (2, 2)), ("mass", float), ("inner", [("a", "i2"), ("b", "i1")])]
LAYOUTS = [np.dtype(FIELDS), np.dtype(FIELDS, align=True), np.dtype("u1, 3f4"), np.dtype({"names": ["a", "b"], "formats": ["u1", "f8"]}, align=True)]
LAYOUTS += [np.dtype({"names": ["a"], "formats": ["i4"], "offsets": [4], "itemsize": 12}), np.dtype([("tag", "S3"), ("n", "i4"), ("word", "U2")])]
[(d.itemsize, d.names, [d.fields[name][1] for name in d.names]) for d in LAYOUTS]
records = np.zeros(3, LAYOUTS[1])
records[0] = (1, [[1, 2], [3, 4]], 2.5, (7, 8))
records["mass"][1:] = 4
records[1]["pos"][0, 1] = 6
records[2] = records[0]
records, records[::-1].copy()["id"], np.array([(1, 2.5), (3, 4)], [("i", "i4"), ("x", "f4")]), records[0]["inner"]["b"]

np.mgrid[-1:2, 0:1:3j], np.mgrid[:2, :3], np.mgrid[1:7:2], np.mgrid[0:1:4j], np.ogrid[-1:2, 0:1:0.4], np.r_[1, 2:5, [7.5]], np.r_[np.ones(1, "f4"), 2.0], np.meshgrid([1, 2], [3], sparse=True)
[np.convolve([1, 2, 3, 4, 5], w, mode) for w in ([1, 2], [0.5, 2, 4]) for mode in ("full", "same", "valid")], near(np.geomspace(2, 50, 4))
m = [[0.299, 0.587, 0.114], [-0.147, -0.289, 0.436], [0.615, -0.515, -0.1]]
near(np.linalg.inv(m), 10), near(np.linalg.inv(np.float32(m)), 5), near(np.linalg.det(m), 10), near(np.linalg.solve([[0, 2j], [3, 1]], [1, 2]), 10), np.linalg.det([[1, 2], [2, 4]]) == 0
repr(2.0**-24), repr(2.0**-44), repr(2.0**89), repr(5e-324)
