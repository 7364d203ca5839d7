"""What random programs are made of. A capital letter is a hole, which generate.py fills.

These keep their value throughout a form:
    X  an array variable    V  a view of X    L  V as the target of a store
    A  an axis of V         U  any other view    R  a vector    D  a matrix
These are chosen anew each time:
    P  a view that broadcasts to V, often of X itself    Q  one with the shape of V
    E  an element-wise expression of such views          M  a mask with the shape of V
    H  a view that V can be multiplied by                I  indices into the first axis of V
    B  axes of V    S  a scalar    N  a small integer    C  a condition    T  a dtype
"""

import re

# A program under `@njit` has none of these, which Numba refuses.
NOT_IN_NUMBA = re.compile(
    r"""keepdims | initial= | where= | dtype= | out= | ddof | := | float16 | \babs\( | \[0,\ -1
      | \.(max|min|any|all|prod|mean|var|std|cumprod)\([^)] | accumulate | reduce | \.outer\(
      | np\.(max|min|ptp|nan\w+|average|roll|diff|repeat|flip)\(.*,\ (axis|-?\d|None|\(0)
      | @ | dot | inner | matmul | norm | tile | meshgrid | squeeze | divmod | np\.array\([a-z]
      | \[\.\.\.\] | swapaxes\(0 | sort\( | median | pad | einsum | select | delete | \.at\( | rot90
      | stride_tricks | isin | histogram | convolve | kron | np\.where\(M\) | for\ row | \[(M|V)""",
    re.VERBOSE,
)


def forms(text):
    return [form.strip().replace("\\n", "\n") for form in text.split(";") if form.strip()]


ELEMENTWISE = forms("""
    P; P; P; P; Q; Q; Q; S; (P + P); (Q - P); (P * S); (Q * P); (-P); abs(P); (E + E); (E - P);
    np.maximum(P, E); np.minimum(Q, S); np.where(M, E, P); (Q % 3); (Q // 2)""")
MASKS = forms("(Q > S); (Q < P); (Q == P); (Q != 0); (V >= P); ((Q > 0) & (P < 2)); ~(Q > P)")
SCALARS = forms("2; -1; 1; 3; 0; 2.0; 0.5; N; N; U.sum(); U.max(); R[0]; R[-1]; R[N]; len(U)")
CONDITIONS = forms("""
    S > S; U.sum() > S; N % 2 == 0; N % 2 == 0; N > 1; R[0] > 0; (U > 2).any(); len(U) > 3""")
INDICES = forms("""
    R.astype(np.int64) % len(V); np.arange(len(V))[::-1]; [0, -1, 0]; np.arange(len(V)) // 2;
    R.astype(np.int64) // 2; np.arange(N + 1); U.astype(np.int32) % len(V);
    -1 - abs(R).astype(np.int16) % len(V)""")

# These fuse, so a kernel can hold them too.
FUSING = forms("""
    V; V; V; E; E; V + E; V - P; V * E; M; V.sum(); (E).sum(); (V * P).sum(); V.max(); V.argmin();
    np.sum(V, axis=A); np.max(V + P, axis=A); V @ H; np.roll(V, N); np.clip(V, -2, 3); V[I];
    np.where(M, V, S); np.count_nonzero(M); np.arange(len(V)) * S; V.astype(np.float64); S""")
LOCAL_ARRAYS = forms("np.arange(3) * S; np.zeros((3, 3)) + S; np.arange(12.0).reshape(3, 4)")
STORES = forms("""
    L = E; L = E; L = P; L = Q; L = S; L += E; L += P; L -= Q; L *= P; L = V + E; L = P - V;
    L = V * 2 + P; L += U.sum()""")

USES = forms("L = U; L += U; L = V - U; L += np.sum(U); L = V + np.max(U)")

EXPRESSIONS = {
    "element-wise": forms("""
        V + E; E - V; V * P; V / 2; V // (abs(P) + 1); V % (abs(P) + 1); V ** 2; V & P; V | P;
        V ^ P; ~V; V << 1; V >> (P & 3); V <= P; V[..., None] - R; V[:, None] * V; np.sign(V);
        np.square(V); np.floor(V / 2); np.rint(V / 2); np.round(V / 4); np.fmax(V, P);
        np.logical_xor(V, P); np.add(V, P, dtype=np.float64); np.clip(V, P, 3); V.clip(-1, 2);
        np.isclose(V, P); np.nan_to_num(V); np.isnan(V); V.astype(T); V.astype(T); (E).astype(T);
        np.conj(V); V * 1j + P; np.where(M, V, S); np.searchsorted(np.arange(len(R)) - 2, V);
        np.gcd(V, P); np.searchsorted(np.maximum.accumulate(np.nan_to_num(R)), V, side='right');
        blend(V.astype(np.float64), np.float64(2)); blend(V * 1.0, P); np.add(P, Q, out=V);
        np.subtract.outer(R, V); np.divmod(V, 3)[1]; V.copy(); V.flatten()"""),
    "reductions": forms("""
        V.sum(B); V.sum(B); (V * P).sum(B); (E).sum(); V.sum(B, keepdims=True);
        V.sum(A, np.float64); V.max(B); V.min(B, keepdims=True); V.max(A, initial=1); V.argmax(A);
        V.argmin(); np.argmin(V + P, A, keepdims=True); M.any(B); M.all(B); M.sum(B);
        np.sign(V).prod(B); V.astype(np.int64).prod(A); np.ptp(V, A); np.count_nonzero(V, A);
        np.nansum(V, B); np.nanmax(V, A); np.nanmin(V); np.allclose(V, P); np.array_equal(V, P);
        np.add.reduce(V); np.maximum.reduce(V, A); V - V.max(A, keepdims=True);
        abs(V[:, None] - V).sum(-1); V.sum(A).max(); np.sum(V, where=M); sum(V); max(R);
        np.linalg.norm(V, 1, A); (V - V.min(-1, keepdims=True)).sum(-1);
        E - V.sum(-1)[..., None]"""),
    "running": forms("""
        V.cumsum(A); V.cumsum(); np.cumsum(V + P, A); np.sign(V).cumprod(A); M.cumsum(A);
        np.maximum.accumulate(V, A); np.minimum.accumulate(V);
        np.cumsum(Q.astype(V.dtype), A, V.dtype, V)"""),
    "products": forms("""
        V @ H; V @ H; D @ D.T; D.T @ D; (V + P) @ H; V @ H + S; np.dot(V, H); np.inner(V, Q);
        np.vdot(V, Q); np.outer(R, V); np.cross(V[..., :3], Q[..., -3:]); np.trace(D, N);
        np.matmul(V, H, out=Q)"""),
    "new arrays": forms("""
        np.zeros_like(V); np.ones_like(V, T); np.full_like(V, 2); np.zeros(V.shape, T);
        np.ones((len(V), N)); np.full(V.shape, S); np.full(V.shape, P); np.arange(V.shape[A]);
        np.arange(N, V.size, 2); np.arange(V.size).reshape(V.shape); np.arange(0, len(V), 0.5);
        np.linspace(0, len(V) - 1, len(V)); np.eye(len(V), V.shape[-1], N); np.array([S, S, S]);
        np.array(V); np.asarray(V); np.ascontiguousarray(V); np.meshgrid(R, V)[1];
        np.zeros(3, T)"""),
    "calls": forms("update(V, P); update(V, Q) + V; first_above(R, S); trimmed(V, C) * 2"),
    "views": forms("""
        V; V; V; V; V; V.swapaxes(0, A); np.moveaxis(V, A, 0); np.expand_dims(V, A); np.flip(V, B);
        V.sum(A, keepdims=True).squeeze(A); np.broadcast_to(P, V.shape); V.real; (V * 1j).imag;
        V.reshape(len(V), -1); V.reshape(-1, 1); V[: len(V) // 2 * 2].reshape(2, -1); V.ravel();
        (V[:] if C else V[::-1]); (V if C else V + V); np.atleast_2d(V); np.diag(D); V[0, ...];
        V.reshape(V.shape[::-1]); V.reshape(1, *V.shape); np.ascontiguousarray(V)"""),
    "rearranging": forms("""
        np.concatenate((V, Q), A); np.concatenate((V, V[:1], Q)); np.stack((V, Q), A);
        np.hstack((V, Q)); np.vstack((V, Q)); np.column_stack((R, R[::-1])); np.roll(V, N, A);
        np.roll(V, -1); np.diff(V, axis=A); np.diff(V, 2); np.repeat(V, 2, A); V.repeat(N);
        np.tile(V, 2); np.tile(V, (2, 1)); np.diag(R, N); np.diag(D, N); np.tril(V, N);
        np.triu(V)"""),
    "indices": forms("""
        V[I]; V[I]; V[I, 0]; V[I, ::-1]; V.T[..., I]; V[I, V.shape[1] - 1]; V[:, [0, -1]];
        V[np.arange(len(V)), V.argmax(1)]; V[[0, -1], :, [-1, 0]]; V.take(I, 0);
        np.take_along_axis(V, V.argmin(A, keepdims=True), A); V[R.argmax() % len(V)]"""),
    "masks": forms("""
        V[M]; V[M]; V[M].sum(); (V[M] * 2 + S).sum(); V[V > S][::-1];
        V[V.reshape(len(V), -1)[:, 0] > S]; V[V.reshape(len(V), -1)[:, 0] > S].sum(0);
        V[M].max(initial=0); np.nonzero(M)[-1];
        np.argwhere(M); V[np.where(M)]; R[: np.count_nonzero(M)]; np.delete(V, 0, A);
        np.add(V, P, out=V, where=M); np.select([M, M], [V, Q])"""),
    "order": forms("""
        np.sort(V, A); np.sort(V + P, None); np.argsort(V, A, kind='stable'); np.unique(V * 1);
        np.isin(V, R); np.median(V, A); np.bincount(R.astype(np.int64) % 5);
        np.histogram(V.astype(np.float64), 4, (-2, 2))[0]"""),
    "windows": forms("""
        np.pad(V, 1); np.pad(V, (2, 0), 'edge'); np.convolve(R, R[:2]); np.kron(R, R[:2]);
        np.einsum('ij,kj->ik', D, D); np.einsum('i...,i...->...', V, Q); np.tensordot(V.T, Q, 1);
        np.lib.stride_tricks.sliding_window_view(V + P, 2, A).sum(-1); np.rot90(D); np.append(V, Q);
        np.array([row * 2 for row in V])"""),
}
STATEMENTS = forms("""
    spread(V, Q); update(V, P); update(trimmed(V, C), V[1:]); L[first_above(R, S) % len(V)] = S;
    V.reshape(-1)[N] = S; V.reshape(len(V), -1)[:, ::2] += 1; V.ravel()[::2] = S; R[N] = S;
    V[I] = S; V[I] += S; V[[0, -1, 0]] = Q[:3]; V[np.arange(len(V)) // 2] = Q; V[I] = Q[0];
    V[np.arange(len(V))[::-1]] -= Q; V[M] = S; V[M] *= S; V[M] += 1; L //= 2; L %= 3; L ^= P;
    L = V.cumsum(A); L = np.roll(V, 1, A); L = V @ H; L -= V.max(A, keepdims=True); V.fill(S);
    L = Q[I]; np.negative(Q, out=V); np.maximum(V, P, out=V); assert C;
    V[V > 0] = V[V > 0] * 2; V[M] += V[M].sum(); np.add.at(V, I, 1); V.sort(A);
    if C:\\n    raise ValueError('raised')""")
REBINDINGS = forms("X = X + S; X = X[::-1]; X = X.copy(); X = X * 2 - X[::-1]; X = np.roll(X, 1)")
ROUGH = forms("""
    V.mean(B); V.var(B); V.std(A, ddof=1); np.average(V, A); np.average(V, weights=abs(Q) + 1);
    np.nanmean(V, A); np.nanvar(V); np.nanstd(V, A); np.linalg.norm(V); np.linalg.norm(V, axis=A);
    np.sqrt(abs(V)); np.tanh(V) * P; V / (abs(P) + 1); np.hypot(V, P); np.linspace(-1, S, len(V));
    np.interp(V, np.arange(len(R)) * 1.5 - 2, R); np.exp(-abs(V * 1.0)).sum(B)""")

# A result that is the variable itself must be stored. The others can fuse past later stores.
RESULTS = forms("X; X; X * 2; X + 1; X[::-1] * 2; X.T + 1; X.sum(); X[:].sum(0); X.reshape(-1) + 1")

# Of a scalar variable X that a loop carries.
SCALAR_STARTS = forms("np.int64(N); np.float64(N); np.float32(1); np.int32(2); R[0]; 0")
SCALAR_UPDATES = forms("""
    X += S; X += S; X -= S; X = max(X, S); X = min(S, X); X ^= S; X |= S; X = S; X = S - X;
    X += X % 3; X *= -1; X = X + S + S""")

# X has the extent K along one of its axes.
RANGES = forms("""
    range(K); range(K); range(K); range(K); range(1, K); range(K - 1); range(K - 1, -1, -1);
    range(0, K, 2); range(K // 2); range(-K, 0); range(N, K); range(2); range(N)""")

# Y is each row of X, and J counts them.
ROW_LOOPS = forms("""
    for J, Y in enumerate(X):; for J, Y in enumerate(X[::-1]):; for J, Y in enumerate(X * 2):;
    for J, Y in zip(range(1, len(X)), X):""")

# Whole loops, most of them parallel or nearly so. Y, W and the counters J and Z are new names, F is
# a width, each G is J or near it, and each O is 0 or near it.
# The rounds of a `prange` are independent, or else the compiler must see that they are not.
IDIOMS = """
Y = np.empty_like(V)
for J in prange(len(Y)):
    Y[J] = V[J] + Q[-1 - J]

Y = np.zeros(len(V))
for J in prange(len(Y)):
    Y[J] += (V[: J + 1] * S).sum()

Y = np.zeros(V.shape)
for J in prange(1, len(Y)):
    Y[J - 1] = V[J] - V.max(0)

Y = np.zeros(len(V))
for J in prange(len(Y)):
    Y[(J + 1) % len(Y)] = (V - V[J]).min()

Y = np.zeros(V.shape[1:])
for J in prange(len(V)):
    Y += V[G]

Y = np.float64(1)
for J in prange(len(V)):
    Y += (V[J] * Q[J]).sum()

Y = np.int64(0)
for J in prange(len(V)):
    if V[J].sum() > S:
        Y += J

Y = R[0]
for J in range(len(R)):
    Y = max(Y, R[G])

Y = np.zeros(5, np.int64)
for J in prange(len(R)):
    Y[int(R[J].real) % 7 - 2] += J

Y = V.copy()
for J in prange(1, len(Y)):
    Y[J] += Y[J - 1]

Y = 0
for J in range(len(R)):
    Y += (R[J] + R[G]) // 2

Y = R[-1]
for J in range(len(R)):
    if R[J] < Y:
        Y = R[G]

Y = V.max()
for J in range(len(V)):
    W = V[J] - V[G]
    Y = min(W.min(), Y)

Y, W = 0, R[0]
for J in range(len(R)):
    if R[J] >= W:
        Y, W = J, R[J]

Y = np.int64(N)
for J in range(len(D)):
    for Z in range(D.shape[1]):
        if D[G, Z] > S:
            continue
        Y -= Z * J

Y, W = 1, 0
for J in range(len(V)):
    Y *= 1 - 2 * int(V[J].sum() > 0)
    W ^= J + N
    V[G] += S
Y += W

for J in range(len(R) // F):
    for Z in range(F + O):
        R[J * F + Z] = R[G * F + Z + O] + Z

for J in range(len(R) // F):
    R[F * J + O], R[F * J + 1] = R[F * G + 1], R[F * J]

for J in range(len(D)):
    for Z in range(D.shape[1]):
        D[G, Z + O] += D[G, Z] * N

for J in range(len(D)):
    for Z in range(J + O):
        D[J, Z], D[Z, G] = D[Z, J], D[J, Z]

Y = np.zeros((len(D), len(D)), D.dtype)
for J in range(len(D)):
    for Z in range(len(D)):
        for W in range(D.shape[1]):
            Y[G, Z] += D[J, W] * D[Z, W + O]

for J in range(len(V)):
    W = V[G] * 2
    W[0] = W.sum()
    V[J] = W[::-1] - W.max()

for J in range(len(V)):
    W = V[J, : J + 1].copy()
    W[-1] += 1
    V[J, 0] = W.sum()

for J in range(len(V)):
    W = V[J, :] if V[J].sum() > S else V[G][::-1]
    V[J] = W - W.min()

for J in range(len(R)):
    W = np.zeros(3, R.dtype)
    W[J % 3] = R[G]
    W[1:] += W[:-1]
    R[J] = W.sum()

Y = np.arange(72).reshape(18, 4) * N
W = Y.reshape(72)
W[4::2] += W[2 + 2 * O :: 2][:34]

Y = np.arange(72).reshape(18, 4) * N
Y[2:].reshape(64)[:] = Y[1 + O :][:16].reshape(64) * 2

Y = np.arange(72) * N
W = Y.reshape(72)
for J in range(34):
    W[4::2][J] = W[2 + 2 * O :: 2][G] + 1

W = X.reshape(-1)
for J in range(len(W) - 2):
    W[2:][J] = W[1 + O :][G] + S

W = X.reshape(-1)
for J in range(len(X)):
    X[J] = W[G + O] + 1

Y, W = V.copy(), np.zeros_like(V)
for J in range(N + 1):
    W[1:] = Y[:-1] - Y[1:]
    Y, W = W, Y

Y, W = V.copy(), V.copy()
for J in range(3):
    Y, W = W - Y[::-1], Y

Y, J = V + Q, 0
while J < 3 and Y.max() > S:
    Y = Y + V[::-1]
    J += 1

for J in range(len(R)):
    W = 0
    while W < 5 and R[G] > W:
        W += 2
    R[J] = W

Y = np.zeros(5)
for J in range(len(R)):
    Y[int(R[G].real) % 7 - 2] += R[J].real

Y = np.zeros((3, *V.shape[1:]), V.dtype)
for J in range(len(V)):
    W = int(V[G].sum().real) % 3
    Y[W] = V[J] - Y[W + O]

Y, W = np.zeros(4), np.zeros(4, np.int64)
for J in range(len(R)):
    if R[J].real > Y[int(R[G].real) % 4]:
        Y[int(R[G].real) % 4] = R[J].real
        W[int(R[G].real) % 4 + O] = J
Y += W

Y = np.ones((3, 4))
for J in range(len(D)):
    for Z in range(N, D.shape[1]):
        Y[int(D[G, Z].real) % 3, Z % 4 + O] *= -1
        Y[J % 3, int(D[J, Z].real) % 4] += Z

Y = np.zeros(6)
for J in range(len(R)):
    for Z in range(int(R[J].real) % 3):
        W = int(R[G].real) % 5 + Z + O
        Y[W] = J - Y[W]

for J in range(len(R)):
    V[int(R[J].real) % len(V)] = Q[G % len(V)]

W = V - V.max(-1, keepdims=True)
Y = W * W.sum(-1, keepdims=True) + P

W = D.sum(1)
Y = (D - W[:: 1 - 2 * O * O].reshape(len(D), 1)).max(1) + W

D[:] -= D.min(1)[:, None]
D[O:] += D[O:].sum(1)[:, None]

Y = np.zeros(D.shape)
for J in range(len(D)):
    W = D[G] - D[J].max()
    Y[J] = W + (W * D[J]).sum()

for J in range(1, len(D)):
    for Z in range(1, D.shape[1] - 1):
        D[J, Z] = max(D[G, Z + O], D[J, Z - 1] - 1, D[J - 1, Z + O] + N)

Y = np.zeros((len(R) + 1, len(D) + 2))
for J in range(len(R)):
    Y[J + 1, 0] = J
    for Z in range(len(D)):
        Y[J + 1, Z + 1] = min(Y[J, Z + 1 + O], Y[J + 1 + O, Z]) + (R[G] > D[Z, 0])
    Y[J + 1, -1] = Y[J + 1, -2] + O

for W in range(N + 1):
    for J in range(1, len(D) - 1):
        for Z in range(1, D.shape[1] - 1):
            D[J, Z] = (D[J - 1, Z + O] + D[J + 1, Z + O] + D[J + O, Z - 1] + W) % 7

Y = np.zeros((len(R), len(R)))
for J in range(len(R) - 2, -1, -1):
    for Z in range(J + 1, len(R)):
        Y[J, Z] = (Y[J, J:Z] + Y[J + 1 : Z + 1, Z + O]).min() + R[G].real

Y = np.int64(0)
for J in range(len(D)):
    for Z in range(J + O):
        D[J, Z] = (D[J, :Z] * D[Z, :Z]).sum() % 5 - D[G, Z]
        Y += D[J, Z] > 0

for J in range(len(D) - 1):
    for Z in range(D.shape[1] - 1):
        D[J, Z] = D[J + 1, Z + O] - D[J + O, Z + 1]

for J in range(len(R) - 2):
    R[J + O] = R[J + 1] - R[J + 2]

for J in range(1, D.shape[1]):
    D[:, J] = D[:, J + O] - D[:: 1 - 2 * O * O, J - 1] % 3

for J in range(len(V) - 2, -1, -1):
    W = Q[G] - V[J + 1] % 3
    V[J] = W
    V[J + O] += W * N

Y = V.copy()
for J in range(5):
    Y[1:] = (Y[:-1] + Y[1:] + P.sum()) % 5
    Y[O] = Y[-1]
    if Y.min() > S:
        break

Y = np.zeros(len(D))
for J in range(len(D)):
    Y[J] = (D[G, :J] * Y[:J]).sum().real % 5 + 1

Y = V * 1.0
for J in range(len(V)):
    for Z in range(N + 2):
        Y[J] = (Y[J] + Y[J + O].max()) % 7

Y = np.zeros((D.shape[1], D.shape[1]), D.dtype)
for J in range(len(Y)):
    Y[J, J:] = D[:, G] @ D[:, J:]
    Y[J:, J + O] = Y[J, J:]

Y = np.zeros((len(D), len(D)))
for J in range(len(D)):
    for Z in range(J + 1 + O):
        Y[J, Z] += (D[G] * D[Z]).sum().real

Y = np.maximum(D * 1.0 @ (D.T + S) + D[:, 0], S)

Y = D.real.astype(np.float64)
Y = Y[O:].T @ Y[O:]

Y = D.real.astype(np.float16)
Y = np.sign(Y) @ np.sign(Y).T

Y = D.copy()
for J in range(len(Y)):
    W = N
    while W < 3 and Y[J].max() > S:
        Y[J] -= Y[J].sum() % 3
        W += 1

for J in range(len(D)):
    for Z in range(N + 2):
        D[J, O] = (D[J] * D[G]).sum() % 5
""".strip().split("\n\n")

# A program has those that it calls.
HELPERS = {
    "blend": """
@vectorize(["float64(float64, float64)"])
def blend(x, y):
    return x * 2 - y if x > y else y + 1
""",
    "update": """
def update(p, q):
    p[:] += q * 2
    return p[::-1]
""",
    "first_above": """
def first_above(p, limit):
    for at in range(len(p)):
        if p[at] > limit:
            return at
    return -1
""",
    "spread": """
def spread(p, q):
    for at in range(1, len(p)):
        p[at] = q[at - 1] + q[at]
""",
    "trimmed": """
def trimmed(p, wanted):
    if wanted:
        return p[1:]
    return p[:-1]
""",
}

# Keys of one group give equal lengths. K is the axis's extent, and J counts a loop over it.
SLICES = [
    [":", ":", ":", "::-1"],
    [":", "::-1"],
    ["1:", ":-1", ":0:-1"],
    ["2:", ":-2", "1:-1"],
    ["::2", "::-2"],
    ["1::2", ":-1:2"],
    ["0", "-1", "1", "K // 2"],
    [":1", "-1:"],
    [":2", "N:", ":N", "1:3"],
]
LOOP_INDICES = forms("""
    J; J; J; J; J; J; J; J; J; J; J; J; J - 1; J + 1; J - K; -1 - J; -J; J // 2; 2 * J % K;
    (J + 1) % K; K - 1 - J; 2 * J; 2 * J + 1; 0; 1; -1""")
LOOP_SLICES = [[":J"], ["J:"], ["J:J + 1", ":1"], [":J + 1", "J::-1"], ["J + 1:"], ["J::2"]]
RESHAPES = forms("""
    X.T; X.T; X.reshape(-1); X.reshape(X.shape[::-1]); X.ravel(); X[None]; X[..., None]; X.real;
    X.reshape(-1)[::-1].reshape(X.shape); X.reshape(-1)[1:]; X.reshape(1, -1); X[::-1]; X[1:];
    X[: len(X) // 2 * 2].reshape(2, -1); X[: len(X) // 2 * 2].reshape(-1, 2); X.T.reshape(X.shape);
    X.imag""")
