# Records are references into their arrays. Packed and aligned dtypes both work, with nested arrays
# and nested records.
import numpy as np
from numba import cuda, from_dtype

FIELDS = [
    ("alive", "?"), ("position", "f8", (3,)), ("size", "i2"), ("charge", "c8"),
    ("cell", [("x", "u1"), ("y", "i4")]), ("stress", "f4", (2, 2)),
]
PACKED, ALIGNED = np.dtype(FIELDS), np.dtype(FIELDS, align=True)
packed, aligned = from_dtype(PACKED), from_dtype(ALIGNED)


@cuda.jit(device=True)
def push(particle, step):
    for axis in range(len(particle["position"])):
        particle["position"][axis] += step * (axis + 1)
    particle["size"] += 1
    return particle


@cuda.jit(device=True)
def exercise(all, out):
    push(all[0], 0.5)["charge"] = 1 - 2j
    all[1] = all[0]
    all[1]["cell"]["y"] = -7
    all[1]["stress"][1] = 3, 4
    all[2]["position"] = all[1]["position"][::-1]
    all[2]["cell"] = all[1]["cell"]
    all[3] = True, (1, 2, 3), 4, 5j, (6, 7), 8
    all["alive"][::2] = True
    all["charge"].imag[2] = 9
    for particle in all[2:]:
        particle[2] += particle["cell"][1]
    all[4:] = all[2:4]
    out[:4] = all["position"][:, 1].sum(), all["stress"].max(), all["cell"]["y"].min(), all.size
    out[4:] = all["position"].strides + (all.itemsize, all["charge"].itemsize)


@cuda.jit((packed[:], aligned[::1], from_dtype(np.dtype("f8"))[:, :]))
def both(a, b, out):
    exercise(a, out[0])
    exercise(b, out[1])


@cuda.jit((aligned[:], aligned))
def staged(particles, summary):
    """Reverses the records through shared memory, and adds up their sizes."""
    i = cuda.threadIdx.x
    stage = cuda.shared.array(4, aligned)
    mine = cuda.local.array(1, ALIGNED)[0]
    mine.size = particles[i].size * 10
    mine.stress[1, 0] = i
    stage[i] = mine
    cuda.syncthreads()
    particles[i] = stage[3 - i]
    cuda.atomic.add(summary.position, 1, mine.size)


def check(launch):
    from oracle import same_as_python

    same_as_python(launch, both, np.zeros(6, PACKED), np.zeros(6, ALIGNED), np.zeros((2, 8)))
    particles, summary = np.zeros(4, ALIGNED), np.zeros((), ALIGNED)
    particles["size"] = 1, 2, 3, 4
    launch("staged", 1, 4, particles, summary)
    assert particles["size"].tolist() == [40, 30, 20, 10]
    assert particles["stress"][:, 1, 0].tolist() == [3, 2, 1, 0]
    assert summary["position"].tolist() == [0, 100, 0]
