"""Eight kernels of the kinds in as_written.py. Do not tune on them.

unseen.cu holds their twins and experts, and unseen_workloads.py their launches.
"""

import math

from numba import cuda

REFERENCE_TEMPERATURE = 296.0


@cuda.jit("void(int32[:, ::1], int32[:, ::1])")
def bounding_boxes(labels, boxes):
    col = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    row = cuda.blockIdx.y * cuda.blockDim.y + cuda.threadIdx.y
    if row >= labels.shape[0] or col >= labels.shape[1]:
        return
    label = labels[row, col]
    if label == 0:  # background
        return
    cuda.atomic.min(boxes, (label - 1, 0), row)
    cuda.atomic.min(boxes, (label - 1, 1), col)
    cuda.atomic.max(boxes, (label - 1, 2), row)
    cuda.atomic.max(boxes, (label - 1, 3), col)


@cuda.jit(device=True)
def specific_energy(speed, potential):
    return 0.5 * speed * speed + potential


@cuda.jit("void(float32[::1], float32[::1], float32[::1], float64[::1])")
def escapers(mass, speed, potential, totals):
    start = cuda.grid(1)
    stride = cuda.gridsize(1)
    for p in range(start, len(mass), stride):
        energy = specific_energy(speed[p], potential[p])
        if energy <= 0:
            continue
        cuda.atomic.add(totals, 0, 1.0)
        cuda.atomic.add(totals, 1, mass[p])
        cuda.atomic.add(totals, 2, mass[p] * energy)


@cuda.jit("void(float32[:, ::1], float32, float32[:, ::1])")
def zero_phase(signals, alpha, smooth):
    channel = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if channel >= signals.shape[0]:
        return
    raw = signals[channel]
    result = smooth[channel]
    level = raw[0]
    for t in range(len(raw)):
        level += alpha * (raw[t] - level)
        result[t] = level
    for t in range(len(raw) - 1, -1, -1):
        level += alpha * (result[t] - level)
        result[t] = level


@cuda.jit(device=True)
def longest_run_below(series, limit):
    longest = 0
    current = 0
    for value in series:
        if value < limit:
            current += 1
            if current > longest:
                longest = current
        else:
            current = 0
    return longest


@cuda.jit("void(int16[:, ::1], int32, int32[::1])")
def dry_spells(rain, limit, days):
    station = cuda.grid(1)
    if station < len(days):
        days[station] = longest_run_below(rain[station, :], limit)


@cuda.jit("void(int32[:, ::1], int32[:, ::1], int32[:, ::1])")
def cheapest_route(to_hub, from_hub, fares):
    origin = cuda.threadIdx.y + cuda.blockIdx.y * cuda.blockDim.y
    target = cuda.threadIdx.x + cuda.blockIdx.x * cuda.blockDim.x
    origins, hubs = to_hub.shape
    if origin >= origins or target >= from_hub.shape[1]:
        return
    best = 1_000_000_000
    for hub in range(hubs):
        fare = to_hub[origin, hub] + from_hub[hub, target]
        if fare < best:
            best = fare
    fares[origin, target] = best


@cuda.jit(device=True)
def difference(p, q):
    return p[0] - q[0], p[1] - q[1], p[2] - q[2]


@cuda.jit("void(float64[:, :, ::1], float64[:, ::1])")
def face_normals(triangles, normals):
    for face in range(cuda.grid(1), triangles.shape[0], cuda.gridsize(1)):
        corners = triangles[face]
        ux, uy, uz = difference(corners[1], corners[0])
        vx, vy, vz = difference(corners[2], corners[0])
        nx = uy * vz - uz * vy
        ny = uz * vx - ux * vz
        nz = ux * vy - uy * vx
        length = math.sqrt(nx**2 + ny**2 + nz**2)
        normals[face, 0] = nx / length
        normals[face, 1] = ny / length
        normals[face, 2] = nz / length


@cuda.jit("void(uint8[:, :, ::1], uint8[:, :, ::1], uint8[:, ::1], uint8[:, :, ::1])")
def composite(front, back, matte, frame):
    i = cuda.blockDim.x * cuda.blockIdx.x + cuda.threadIdx.x
    j = cuda.blockDim.y * cuda.blockIdx.y + cuda.threadIdx.y
    height, width, channels = frame.shape
    if i < height and j < width:
        alpha = matte[i, j]
        for c in range(channels):
            frame[i, j, c] = (alpha * front[i, j, c] + (255 - alpha) * back[i, j, c]) // 255


@cuda.jit(device=True)
def lorentzian(offset, width):
    return width / math.pi / (offset**2 + width**2)


@cuda.jit("void(float64[::1], float64[:, ::1], float64, float64[::1])")
def absorption(frequencies, lines, temperature, spectrum):
    i = cuda.threadIdx.x + cuda.blockDim.x * cuda.blockIdx.x
    if i >= frequencies.size:
        return
    spectrum[i] = 0.0
    for k in range(lines.shape[0]):
        centre, intensity, energy, broadening, exponent = lines[k]
        strength = intensity * math.exp(-energy / temperature)
        width = broadening * (REFERENCE_TEMPERATURE / temperature) ** exponent
        spectrum[i] += strength * lorentzian(frequencies[i] - centre, width)
