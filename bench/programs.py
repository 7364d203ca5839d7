"""Whole programs as scientists write them. They are held out: tune nothing on them."""
import numpy as np


def cholesky_solve(a, b):
    n = a.shape[0]
    L = np.zeros_like(a)
    for j in range(n):
        L[j, j] = np.sqrt(a[j, j] - np.dot(L[j, :j], L[j, :j]))
        L[j + 1:, j] = (a[j + 1:, j] - L[j + 1:, :j] @ L[j, :j]) / L[j, j]

    y = np.zeros(n)
    for i in range(n):
        y[i] = (b[i] - np.dot(L[i, :i], y[:i])) / L[i, i]
    x = np.zeros(n)
    for i in range(n - 1, -1, -1):
        x[i] = (y[i] - np.dot(L[i + 1:, i], x[i + 1:])) / L[i, i]
    return L, x


def thomas(lower, diag, upper, rhs):
    """Solves a tridiagonal system for each column."""
    n = rhs.shape[0]
    c = np.empty_like(rhs)
    d = np.empty_like(rhs)
    c[0] = upper[0] / diag[0]
    d[0] = rhs[0] / diag[0]
    for i in range(1, n):
        m = diag[i] - lower[i] * c[i - 1]
        c[i] = upper[i] / m
        d[i] = (rhs[i] - lower[i] * d[i - 1]) / m
    for i in range(n - 2, -1, -1):
        d[i] -= c[i] * d[i + 1]
    return d


def adi_heat(u0, kappa, dt, steps):
    """Peaceman-Rachford, with a diffusivity that varies and cold walls."""
    u = u0.copy()
    h = 1.0 / (u.shape[0] - 1)
    r = kappa[1:-1, 1:-1] * dt / (2 * h**2)
    for step in range(steps):
        rhs = u[1:-1, 1:-1] + r * (u[1:-1, 2:] - 2 * u[1:-1, 1:-1] + u[1:-1, :-2])
        u[1:-1, 1:-1] = thomas(-r, 1 + 2 * r, -r, rhs)
        rhs = u[1:-1, 1:-1] + r * (u[2:, 1:-1] - 2 * u[1:-1, 1:-1] + u[:-2, 1:-1])
        u[1:-1, 1:-1] = thomas(-r.T, 1 + 2 * r.T, -r.T, rhs.T).T
    return u


def cavity_flow(n, steps, sweeps, reynolds):
    """The lid-driven cavity, in vorticity and stream function."""
    h = 1.0 / (n - 1)
    nu = 1.0 / reynolds
    dt = min(0.2 * h * h / nu, 0.5 * h)
    psi = np.zeros((n, n))
    w = np.zeros((n, n))
    for step in range(steps):
        for sweep in range(sweeps):
            old = psi.copy()
            psi[1:-1, 1:-1] = 0.25 * (old[2:, 1:-1] + old[:-2, 1:-1] + old[1:-1, 2:] + old[1:-1, :-2]
                                      + h * h * w[1:-1, 1:-1])

        w[0, :] = -2 * psi[1, :] / h**2
        w[:, 0] = -2 * psi[:, 1] / h**2
        w[:, -1] = -2 * psi[:, -2] / h**2
        w[-1, :] = -2 * psi[-2, :] / h**2 - 2 / h

        u = (psi[2:, 1:-1] - psi[:-2, 1:-1]) / (2 * h)
        v = -(psi[1:-1, 2:] - psi[1:-1, :-2]) / (2 * h)
        dwdx = (w[1:-1, 2:] - w[1:-1, :-2]) / (2 * h)
        dwdy = (w[2:, 1:-1] - w[:-2, 1:-1]) / (2 * h)
        laplacian = (w[2:, 1:-1] + w[:-2, 1:-1] + w[1:-1, 2:] + w[1:-1, :-2] - 4 * w[1:-1, 1:-1]) / h**2
        w[1:-1, 1:-1] += dt * (nu * laplacian - u * dwdx - v * dwdy)
    return psi, w


def smooth_columns(x, gain, a1, a2, a3):
    y = x.copy()
    for i in range(3, len(y)):
        y[i] = gain * y[i] + a1 * y[i - 1] + a2 * y[i - 2] + a3 * y[i - 3]
    for i in range(len(y) - 4, -1, -1):
        y[i] = gain * y[i] + a1 * y[i + 1] + a2 * y[i + 2] + a3 * y[i + 3]
    return y


def unsharp_mask(photo, sigma, amount):
    """Sharpens an RGB photo with Young and van Vliet's recursive Gaussian."""
    q = 0.98711 * sigma - 0.96330
    b0 = 1.57825 + 2.44413 * q + 1.4281 * q**2 + 0.422205 * q**3
    a1 = (2.44413 * q + 2.85619 * q**2 + 1.26661 * q**3) / b0
    a2 = -(1.4281 * q**2 + 1.26661 * q**3) / b0
    a3 = 0.422205 * q**3 / b0
    gain = 1 - (a1 + a2 + a3)

    image = photo.astype(np.float32) / 255
    blurred = smooth_columns(image, gain, a1, a2, a3)
    blurred = smooth_columns(blurred.transpose(1, 0, 2), gain, a1, a2, a3).transpose(1, 0, 2)
    return np.clip(image + amount * (image - blurred), 0, 1)


def train_network(x, labels, w1_start, w2_start, epochs, batch, rate):
    """One hidden layer, softmax and cross-entropy, by minibatch gradient descent."""
    w1, w2 = w1_start.copy(), w2_start.copy()
    b1 = np.zeros(w1.shape[1], dtype=np.float32)
    b2 = np.zeros(w2.shape[1], dtype=np.float32)
    losses = np.zeros(epochs)
    for epoch in range(epochs):
        for start in range(0, len(x), batch):
            xb, yb = x[start:start + batch], labels[start:start + batch]
            rows = np.arange(len(xb))

            hidden = np.tanh(xb @ w1 + b1)
            logits = hidden @ w2 + b2
            p = np.exp(logits - logits.max(axis=1, keepdims=True))
            p /= p.sum(axis=1, keepdims=True)
            losses[epoch] -= np.log(p[rows, yb]).sum() / len(x)

            p[rows, yb] -= 1
            p /= len(xb)
            back = (p @ w2.T) * (1 - hidden**2)
            w2 -= rate * (hidden.T @ p)
            b2 -= rate * p.sum(axis=0)
            w1 -= rate * (xb.T @ back)
            b1 -= rate * back.sum(axis=0)
    return w1, w2, losses


def k_means(points, k, iterations):
    centres = points[:k].copy()
    labels = np.zeros(len(points), dtype=np.int64)
    for iteration in range(iterations):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
        labels = distances.argmin(axis=1)
        for j in range(k):
            members = labels == j
            centres[j] = (points * members[:, None]).sum(axis=0) / members.sum()
    return centres, labels


def accelerations(pos, mass, softening):
    d = pos[None, :, :] - pos[:, None, :]
    inv_r3 = (np.sum(d**2, axis=-1) + softening**2) ** -1.5
    return np.sum(d * (inv_r3 * mass)[:, :, None], axis=1)


def n_body(pos0, vel0, mass, dt, steps):
    """Kick-drift-kick leapfrog, with the kinetic energy after each step."""
    pos, vel = pos0.copy(), vel0.copy()
    vel -= (mass[:, None] * vel).sum(axis=0) / mass.sum()
    kinetic = np.empty(steps)
    acc = accelerations(pos, mass, 0.1)
    for step in range(steps):
        vel += 0.5 * dt * acc
        pos += dt * vel
        acc = accelerations(pos, mass, 0.1)
        vel += 0.5 * dt * acc
        kinetic[step] = 0.5 * np.sum(mass * np.sum(vel**2, axis=1))
    return pos, kinetic


def smith_waterman(a, b, scores, gap_open, gap_extend):
    """Local alignment with affine gaps: the table, and the best score."""
    n, m = len(a), len(b)
    H = np.zeros((n + 1, m + 1), dtype=np.int32)
    E = np.zeros((n + 1, m + 1), dtype=np.int32)
    F = np.zeros((n + 1, m + 1), dtype=np.int32)
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            E[i, j] = max(E[i, j - 1] - gap_extend, H[i, j - 1] - gap_open)
            F[i, j] = max(F[i - 1, j] - gap_extend, H[i - 1, j] - gap_open)
            match = H[i - 1, j - 1] + scores[a[i - 1], b[j - 1]]
            H[i, j] = max(0, match, E[i, j], F[i, j])
    return H, H.max()


def sor_poisson(charge, tolerance):
    """Successive over-relaxation in a grounded box, until a sweep changes little."""
    n = charge.shape[0]
    h = 1.0 / (n - 1)
    omega = 2 / (1 + np.sin(np.pi * h))
    phi = np.zeros((n, n))
    sweeps = 0
    while sweeps < 10000:
        previous = phi.copy()
        for i in range(1, n - 1):
            for j in range(1, n - 1):
                average = (phi[i + 1, j] + phi[i - 1, j] + phi[i, j + 1] + phi[i, j - 1] + h * h * charge[i, j]) / 4
                phi[i, j] += omega * (average - phi[i, j])
        sweeps += 1
        if np.abs(phi - previous).max() < tolerance:
            break
    return phi, sweeps


def gram_schmidt(a):
    """The QR factorisation, by modified Gram-Schmidt."""
    m, n = a.shape
    q = a.copy()
    r = np.zeros((n, n))
    for k in range(n):
        r[k, k] = np.linalg.norm(q[:, k])
        q[:, k] /= r[k, k]
        r[k, k + 1:] = q[:, k] @ q[:, k + 1:]
        q[:, k + 1:] -= np.outer(q[:, k], r[k, k + 1:])
    return q, r
