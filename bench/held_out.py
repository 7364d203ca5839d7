"""Eight kernels of other kinds. Do not tune on them. held_out.cu holds their twins."""
import math

from numba import cuda, float32, uint32

TILE = 32
PADDED = TILE + 1
ROWS = 8
BLOCK = 256
LONGEST_WORD = 32
PREFIXES = LONGEST_WORD + 1


@cuda.jit("void(float32[:, ::1], float32[:, ::1])")
def transpose(a, out):
    tile = cuda.shared.array((TILE, PADDED), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    left, top = cuda.blockIdx.x * TILE, cuda.blockIdx.y * TILE
    for k in range(0, TILE, ROWS):
        if top + ty + k < a.shape[0] and left + tx < a.shape[1]:
            tile[ty + k, tx] = a[top + ty + k, left + tx]
    cuda.syncthreads()
    for k in range(0, TILE, ROWS):
        if left + ty + k < a.shape[1] and top + tx < a.shape[0]:
            out[left + ty + k, top + tx] = tile[tx, ty + k]


@cuda.jit("void(int32[::1], int32[::1])")
def block_scan(x, out):
    sums = cuda.shared.array(BLOCK, "int32")
    tid, i = cuda.threadIdx.x, cuda.grid(1)
    sums[tid] = x[i] if i < x.size else 0
    cuda.syncthreads()
    gap = 1
    while gap < BLOCK:
        earlier = sums[tid - gap] if tid >= gap else 0
        cuda.syncthreads()
        sums[tid] += earlier
        cuda.syncthreads()
        gap *= 2
    if i < x.size:
        out[i] = sums[tid]


@cuda.jit("void(float32[:], float32[:], float32[:], float32[:, :])")
def deposit(x, y, charge, density):
    p = cuda.grid(1)
    if p < x.size:
        column, row = int(x[p]), int(y[p])
        fx, fy = x[p] - float32(column), y[p] - float32(row)
        one = float32(1)
        cuda.atomic.add(density, (row, column), charge[p] * (one - fx) * (one - fy))
        cuda.atomic.add(density, (row, column + 1), charge[p] * fx * (one - fy))
        cuda.atomic.add(density, (row + 1, column), charge[p] * (one - fx) * fy)
        cuda.atomic.add(density, (row + 1, column + 1), charge[p] * fx * fy)


@cuda.jit("void(uint8[:, ::1], uint8[::1], int32[::1])")
def edit_distance(words, query, out):
    w = cuda.grid(1)
    if w >= words.shape[0]:
        return
    costs = cuda.local.array(PREFIXES, "int32")
    for j in range(query.size + 1):
        costs[j] = j
    for i in range(words.shape[1]):
        diagonal = costs[0]
        costs[0] = i + 1
        for j in range(query.size):
            replaced = diagonal + (words[w, i] != query[j])
            diagonal = costs[j + 1]
            costs[j + 1] = min(replaced, min(diagonal, costs[j]) + 1)
    out[w] = costs[query.size]


@cuda.jit(device=True)
def next_uniform(state):
    state = uint32(state * 1664525 + 1013904223)
    return state, float32(state >> 8) * float32(2 ** -24)


@cuda.jit("void(uint32[::1], int32, float32[::1])")
def random_walk(seeds, steps, reach):
    i = cuda.grid(1)
    if i < seeds.size:
        state = seeds[i]
        x = y = float32(0)
        for _ in range(steps):
            state, length = next_uniform(state)
            state, turn = next_uniform(state)
            length = -math.log(float32(1) - length)
            x += length * math.cos(turn * float32(2 * math.pi))
            y += length * math.sin(turn * float32(2 * math.pi))
        reach[i] = math.sqrt(x * x + y * y)


@cuda.jit("void(float64[:, :], float64[:, :], int32[:])")
def nearest_centre(points, centres, labels):
    i = cuda.grid(1)
    if i < points.shape[0]:
        best, label = math.inf, 0
        for c in range(centres.shape[0]):
            distance = 0.0
            for axis in range(points.shape[1]):
                gap = points[i, axis] - centres[c, axis]
                distance += gap * gap
            if distance < best:
                best, label = distance, c
        labels[i] = label


@cuda.jit("void(uint8[:, :, ::1], uint8[:, ::1])")
def to_grey(image, grey):
    x, y = cuda.grid(2)
    if y < image.shape[0] and x < image.shape[1]:
        grey[y, x] = (77 * image[y, x, 0] + 150 * image[y, x, 1] + 29 * image[y, x, 2]) >> 8


@cuda.jit("void(float64[:], float64[:], float64[:], float64)")
def leapfrog(position, velocity, stiffness, dt):
    for i in range(cuda.grid(1), position.size, cuda.gridsize(1)):
        velocity[i] -= stiffness[i] * position[i] * dt
        position[i] += velocity[i] * dt
