// The twins and experts of unseen.py.
#include "twins.cuh"

KERNEL bounding_boxes(IN(int) labels, OUT(int) boxes, int h, int w, int) {
    int col = GRID_X, row = GRID_Y;
    if (row >= h || col >= w) return;
    int label = labels[row * w + col];
    if (label == 0) return;
    int *box = boxes + (label - 1) * 4;
    atomicMin(box, row);
    atomicMin(box + 1, col);
    atomicMax(box + 2, row);
    atomicMax(box + 3, col);
}

// Up to 256 boxes, kept in shared memory. A block takes whole rows.
KERNEL bounding_boxes_expert(IN(int) labels, OUT(int) boxes, int h, int w, int count) {
    __shared__ int own[256 * 4];
    for (int e = threadIdx.x; e < count * 4; e += blockDim.x) own[e] = e % 4 < 2 ? h + w : -1;
    __syncthreads();
    for (int row = blockIdx.x; row < h; row += gridDim.x) {
#pragma unroll 4
        for (int col = threadIdx.x; col < w; col += blockDim.x) {
            int label = labels[row * w + col];
            if (label == 0) continue;
            int *box = own + (label - 1) * 4;
            if (row < box[0]) atomicMin(box, row);
            if (col < box[1]) atomicMin(box + 1, col);
            if (row > box[2]) atomicMax(box + 2, row);
            if (col > box[3]) atomicMax(box + 3, col);
        }
    }
    __syncthreads();
    for (int e = threadIdx.x; e < count * 4; e += blockDim.x) {
        if (own[e | 3] < 0) continue; // the block met no pixel of this box
        if (e % 4 < 2)
            atomicMin(boxes + e, own[e]);
        else
            atomicMax(boxes + e, own[e]);
    }
}

KERNEL escapers(IN(float) mass, IN(float) speed, IN(float) potential, OUT(double) totals, int n) {
    for (int p = GRID_X; p < n; p += gridDim.x * blockDim.x) {
        double energy = 0.5 * speed[p] * speed[p] + potential[p];
        if (energy <= 0) continue;
        atomicAdd(totals, 1.0);
        atomicAdd(totals + 1, (double)mass[p]);
        atomicAdd(totals + 2, mass[p] * energy);
    }
}

// Sums in registers, across the warp and across the block.
KERNEL escapers_expert(IN(float) mass, IN(float) speed, IN(float) potential, OUT(double) totals,
                       int n) {
    __shared__ double of_warp[3][32];
    double own[3] = {};
#pragma unroll 4
    for (int p = GRID_X; p < n; p += gridDim.x * blockDim.x) {
        double m = mass[p], energy = 0.5 * speed[p] * speed[p] + potential[p];
        if (energy > 0) own[0] += 1, own[1] += m, own[2] += m * energy;
    }
    for (int k = 0; k < 3; k++) {
        for (int gap = 16; gap; gap /= 2) own[k] += __shfl_down_sync(~0u, own[k], gap);
        if (threadIdx.x % 32 == 0) of_warp[k][threadIdx.x / 32] = own[k];
    }
    __syncthreads();
    if (threadIdx.x >= 3) return;
    double total = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++) total += of_warp[threadIdx.x][warp];
    atomicAdd(totals + threadIdx.x, total);
}

KERNEL zero_phase(IN(float) signals, float alpha, OUT(float) smooth, int channels, int n) {
    int channel = GRID_X;
    if (channel >= channels) return;
    float level = signals[channel * n];
    for (int t = 0; t < n; t++) {
        level += alpha * (signals[channel * n + t] - level);
        smooth[channel * n + t] = level;
    }
    for (int t = n - 1; t >= 0; t--) {
        level += alpha * (smooth[channel * n + t] - level);
        smooth[channel * n + t] = level;
    }
}

// A warp copies `count` columns of 32 rows, which lie `n` apart, into its tile or out of it.
template <class T> __device__ void load_tile(T (*tile)[33], const T *corner, int n, int count) {
    int lane = threadIdx.x % 32;
    __syncwarp();
    if (lane < count) {
#pragma unroll
        for (int r = 0; r < 32; r++) tile[r][lane] = corner[r * n + lane];
    }
    __syncwarp();
}

__device__ void store_tile(float (*tile)[33], float *corner, int n, int count) {
    int lane = threadIdx.x % 32;
    __syncwarp();
    if (lane < count) {
#pragma unroll
        for (int r = 0; r < 32; r++) corner[r * n + lane] = tile[r][lane];
    }
}

// Blocks of 128, and a thread for every channel.
KERNEL zero_phase_expert(IN(float) signals, float alpha, OUT(float) smooth, int, int n) {
    __shared__ float tiles[4][32][33];
    auto tile = tiles[threadIdx.x / 32];
    int lane = threadIdx.x % 32, first = GRID_X - lane;
    float level = signals[GRID_X * n];
    for (int t0 = 0; t0 < n; t0 += 32) {
        int count = min(32, n - t0);
        load_tile(tile, signals + first * n + t0, n, count);
        for (int t = 0; t < count; t++) tile[lane][t] = level += alpha * (tile[lane][t] - level);
        store_tile(tile, smooth + first * n + t0, n, count);
    }
    for (int t0 = (n - 1) / 32 * 32; t0 >= 0; t0 -= 32) {
        int count = min(32, n - t0);
        load_tile<float>(tile, smooth + first * n + t0, n, count);
        for (int t = count - 1; t >= 0; t--)
            tile[lane][t] = level += alpha * (tile[lane][t] - level);
        store_tile(tile, smooth + first * n + t0, n, count);
    }
}

__device__ inline void extend_run(bool below, int &current, int &longest) {
    current = below ? current + 1 : 0;
    longest = max(longest, current);
}

KERNEL dry_spells(IN(short) rain, int limit, OUT(int) days, int stations, int n) {
    int station = GRID_X, longest = 0, current = 0;
    if (station >= stations) return;
    for (int t = 0; t < n; t++) extend_run(rain[station * n + t] < limit, current, longest);
    days[station] = longest;
}

// Blocks of 128, a thread for every station, and an even `n`: the tiles hold pairs of days.
KERNEL dry_spells_expert(IN(short) rain, int limit, OUT(int) days, int, int n) {
    __shared__ short2 tiles[4][32][33];
    auto tile = tiles[threadIdx.x / 32];
    int lane = threadIdx.x % 32, first = GRID_X - lane, pairs = n / 2, longest = 0, current = 0;
    for (int t0 = 0; t0 < pairs; t0 += 32) {
        int count = min(32, pairs - t0);
        load_tile(tile, (const short2 *)rain + first * pairs + t0, pairs, count);
        for (int t = 0; t < count; t++) {
            short2 pair = tile[lane][t];
            extend_run(pair.x < limit, current, longest);
            extend_run(pair.y < limit, current, longest);
        }
    }
    days[GRID_X] = longest;
}

enum { NO_ROUTE = 1000000000 };

KERNEL cheapest_route(IN(int) to_hub, IN(int) from_hub, OUT(int) fares, int origins, int hubs,
                      int targets) {
    int origin = GRID_Y, target = GRID_X, best = NO_ROUTE;
    if (origin >= origins || target >= targets) return;
    for (int hub = 0; hub < hubs; hub++)
        best = min(best, to_hub[origin * hubs + hub] + from_hub[hub * targets + target]);
    fares[origin * targets + target] = best;
}

// Blocks of 16 x 16, each on a whole tile of 64 x 64, and a multiple of 16 hubs.
KERNEL cheapest_route_expert(IN(int) to_hub, IN(int) from_hub, OUT(int) fares, int, int hubs,
                             int targets) {
    __shared__ __align__(16) int to[16][68], from[16][64];
    int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    int best[4][4];
    for (int e = 0; e < 16; e++) best[e / 4][e % 4] = NO_ROUTE;
    for (int h0 = 0; h0 < hubs; h0 += 16) {
        for (int r = 0; r < 64; r += 16) {
            to[tx][r + ty] = to_hub[(top + r + ty) * hubs + h0 + tx];
            from[ty][r + tx] = from_hub[(h0 + ty) * targets + left + r + tx];
        }
        __syncthreads();
#pragma unroll
        for (int h = 0; h < 16; h++)
            for (int u = 0; u < 4; u++)
                for (int v = 0; v < 4; v++)
                    best[u][v] = min(best[u][v], to[h][ty * 4 + u] + from[h][tx * 4 + v]);
        __syncthreads();
    }
    for (int u = 0; u < 4; u++) {
        int4 *four = (int4 *)&fares[(top + ty * 4 + u) * targets + left + tx * 4];
        *four = {best[u][0], best[u][1], best[u][2], best[u][3]};
    }
}

__device__ inline void unit_normal(const double *p, double *normal) {
    double ux = p[3] - p[0], uy = p[4] - p[1], uz = p[5] - p[2];
    double vx = p[6] - p[0], vy = p[7] - p[1], vz = p[8] - p[2];
    double nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    double length = sqrt(nx * nx + ny * ny + nz * nz);
    normal[0] = nx / length, normal[1] = ny / length, normal[2] = nz / length;
}

KERNEL face_normals(IN(double) triangles, OUT(double) normals, int n) {
    for (int face = GRID_X; face < n; face += gridDim.x * blockDim.x)
        unit_normal(triangles + face * 9, normals + face * 3);
}

// Blocks of 128, and a thread for every face. Loads and stores go through shared memory.
KERNEL face_normals_expert(IN(double) triangles, OUT(double) normals, int) {
    __shared__ double in[128 * 9], out[128 * 3];
    int tid = threadIdx.x, first = blockIdx.x * 128;
    for (int k = 0; k < 9; k++) in[k * 128 + tid] = triangles[first * 9 + k * 128 + tid];
    __syncthreads();
    unit_normal(in + tid * 9, out + tid * 3);
    __syncthreads();
    for (int k = 0; k < 3; k++) normals[first * 3 + k * 128 + tid] = out[k * 128 + tid];
}

__device__ inline unsigned blend(unsigned alpha, unsigned front, unsigned back) {
    return (alpha * front + (255 - alpha) * back) / 255;
}

KERNEL composite(IN(uint8) front, IN(uint8) back, IN(uint8) matte, OUT(uint8) frame, int h, int w,
                 int channels) {
    int i = GRID_X, j = GRID_Y;
    if (i >= h || j >= w) return;
    int alpha = matte[i * w + j], pixel = (i * w + j) * channels;
    for (int c = 0; c < channels; c++)
        frame[pixel + c] = blend(alpha, front[pixel + c], back[pixel + c]);
}

// Three channels, and a multiple of four pixels. A thread takes four, as three words.
KERNEL composite_expert(IN(uint8) front, IN(uint8) back, IN(uint8) matte, OUT(uint8) frame, int h,
                        int w, int) {
    int group = GRID_X;
    if (group >= h * w / 4) return;
    unsigned alphas = ((const unsigned *)matte)[group];
    for (int k = 0; k < 3; k++) {
        unsigned f = ((const unsigned *)front)[group * 3 + k];
        unsigned b = ((const unsigned *)back)[group * 3 + k], word = 0;
        for (int byte = 0; byte < 4; byte++) {
            unsigned alpha = (alphas >> (k * 4 + byte) / 3 * 8) & 255, shift = byte * 8;
            word |= blend(alpha, (f >> shift) & 255, (b >> shift) & 255) << shift;
        }
        ((unsigned *)frame)[group * 3 + k] = word;
    }
}

struct Line {
    double centre, strength, width, width_over_pi;
};

__device__ inline Line line_at(const double *row, double temperature) {
    double width = row[3] * pow(296.0 / temperature, row[4]);
    return {row[0], row[1] * exp(-row[2] / temperature), width, width / 3.141592653589793};
}

__device__ inline double absorbed(Line line, double frequency) {
    double offset = frequency - line.centre;
    return line.strength * (line.width_over_pi / (offset * offset + line.width * line.width));
}

KERNEL absorption(IN(double) frequencies, IN(double) lines, double temperature,
                  OUT(double) spectrum, int n, int count) {
    int i = GRID_X;
    if (i >= n) return;
    spectrum[i] = 0;
    for (int k = 0; k < count; k++)
        spectrum[i] += absorbed(line_at(lines + k * 5, temperature), frequencies[i]);
}

// Up to 512 lines, which a block prepares once.
KERNEL absorption_expert(IN(double) frequencies, IN(double) lines, double temperature,
                         OUT(double) spectrum, int n, int count) {
    __shared__ Line prepared[512];
    for (int k = threadIdx.x; k < count; k += blockDim.x)
        prepared[k] = line_at(lines + k * 5, temperature);
    __syncthreads();
    int i = GRID_X;
    if (i >= n) return;
    double frequency = frequencies[i], total = 0;
    for (int k = 0; k < count; k++) total += absorbed(prepared[k], frequency);
    spectrum[i] = total;
}
