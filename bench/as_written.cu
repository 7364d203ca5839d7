// The twins of as_written.py, and the experts of nine of them.
#include "twins.cuh"
#include <initializer_list>

__device__ inline void collide(const float *cell, float omega, float *out) {
    const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const float W[9] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                        1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
    float rho = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) rho += cell[q], ux += CX[q] * cell[q], uy += CY[q] * cell[q];
    ux /= rho, uy /= rho;
    for (int q = 0; q < 9; q++) {
        float cu = 3 * (CX[q] * ux + CY[q] * uy);
        out[q] =
            cell[q] +
            omega * (W[q] * rho * (1 + cu + .5f * cu * cu - 1.5f * (ux * ux + uy * uy)) - cell[q]);
    }
}
__device__ inline void gather(const float *f, int x, int y, int nx, int ny, float *cell) {
    const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    for (int q = 0; q < 9; q++)
        cell[q] = f[(((x - CX[q] + nx) % nx) * ny + (y - CY[q] + ny) % ny) * 9 + q];
}
KERNEL lattice(IN(float) f, OUT(float) g, float omega, int nx, int ny) {
    int x = GRID_X, y = GRID_Y;
    if (x >= nx || y >= ny) return;
    float cell[9];
    gather(f, x, y, nx, ny, cell);
    collide(cell, omega, g + (x * ny + y) * 9);
}
// Blocks of 32 x 8, on whole tiles.
KERNEL lattice_expert(IN(float) f, OUT(float) g, float omega, int nx, int ny) {
    __shared__ float staged[8][32 * 9];
    float cell[9];
    gather(f, GRID_Y, GRID_X, nx, ny, cell);
    collide(cell, omega, staged[threadIdx.y] + threadIdx.x * 9);
    __syncwarp();
    for (int q = 0; q < 9; q++)
        g[(GRID_Y * ny + blockIdx.x * 32) * 9 + q * 32 + threadIdx.x] =
            staged[threadIdx.y][q * 32 + threadIdx.x];
}

KERNEL distances(IN(float) a, IN(float) b, OUT(float) out, int n, int m, int dims) {
    int i = GRID_X, j = GRID_Y;
    if (i >= n || j >= m) return;
    float total = 0;
    for (int k = 0; k < dims; k++) {
        float d = a[i * dims + k] - b[j * dims + k];
        total += d * d;
    }
    out[i * m + j] = sqrtf(total);
}
// Blocks of 16 x 16, each on a whole tile of 64 x 64.
KERNEL distances_expert(IN(float) a, IN(float) b, OUT(float) out, int n, int m, int dims) {
    __shared__ __align__(16) float sa[16][68], sb[16][68];
    float t[4][4] = {};
    int tx = threadIdx.x, ty = threadIdx.y;
    for (int k0 = 0; k0 < dims; k0 += 16) {
        for (int r = ty; r < 64; r += 16)
            sa[tx][r] = a[(blockIdx.y * 64 + r) * dims + k0 + tx],
            sb[tx][r] = b[(blockIdx.x * 64 + r) * dims + k0 + tx];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int u = 0; u < 4; u++)
                for (int v = 0; v < 4; v++) {
                    float d = sa[k][ty * 4 + u] - sb[k][tx * 4 + v];
                    t[u][v] += d * d;
                }
        __syncthreads();
    }
    for (int u = 0; u < 4; u++)
        *(float4 *)&out[(blockIdx.y * 64 + ty * 4 + u) * m + blockIdx.x * 64 + tx * 4] = {
            sqrtf(t[u][0]), sqrtf(t[u][1]), sqrtf(t[u][2]), sqrtf(t[u][3])};
}

KERNEL row_softmax(IN(float) x, OUT(float) out, int rows, int n) {
    int i = GRID_X;
    if (i >= rows) return;
    float top = x[i * n], total = 0;
    for (int j = 1; j < n; j++) top = fmaxf(top, x[i * n + j]);
    for (int j = 0; j < n; j++) total += expf(x[i * n + j] - top);
    for (int j = 0; j < n; j++) out[i * n + j] = expf(x[i * n + j] - top) / total;
}
// Each thread keeps its row and its order of sums; a warp moves 32 x 32 tiles through shared
// memory. Blocks of 128, on whole tiles.
KERNEL row_softmax_expert(IN(float) x, OUT(float) out, int rows, int n) {
    __shared__ float tiles[4][32][33];
    auto tile = tiles[threadIdx.x / 32];
    int lane = threadIdx.x % 32, first = GRID_X - lane;
    float top = -INFINITY, total = 0;
    for (int pass = 0; pass < 3; pass++)
        for (int j0 = 0; j0 < n; j0 += 32) {
#pragma unroll
            for (int r = 0; r < 32; r++) tile[r][lane] = x[(first + r) * n + j0 + lane];
            __syncwarp();
            if (pass == 0)
                for (int j = 0; j < 32; j++) top = fmaxf(top, tile[lane][j]);
            else if (pass == 1)
                for (int j = 0; j < 32; j++) total += expf(tile[lane][j] - top);
            else {
                for (int j = 0; j < 32; j++) tile[lane][j] = expf(tile[lane][j] - top) / total;
                __syncwarp();
                for (int r = 0; r < 32; r++) out[(first + r) * n + j0 + lane] = tile[r][lane];
            }
            __syncwarp();
        }
}

KERNEL matvec(IN(double) a, IN(double) x, OUT(double) y, int rows, int n) {
    int row = GRID_X;
    if (row >= rows) return;
    double total = 0;
    for (int k = 0; k < n; k++) total += a[row * n + k] * x[k];
    y[row] = total;
}
// Blocks of 128, on whole tiles.
KERNEL matvec_expert(IN(double) a, IN(double) x, OUT(double) y, int rows, int n) {
    __shared__ double tiles[4][32][33];
    auto tile = tiles[threadIdx.x / 32];
    int lane = threadIdx.x % 32, first = GRID_X - lane;
    double total = 0;
    for (int k0 = 0; k0 < n; k0 += 32) {
#pragma unroll
        for (int r = 0; r < 32; r++) tile[r][lane] = a[(first + r) * n + k0 + lane];
        __syncwarp();
        for (int k = 0; k < 32; k++) total += tile[lane][k] * x[k0 + k];
        __syncwarp();
    }
    y[GRID_X] = total;
}

KERNEL atomic_dot(IN(double) a, IN(double) b, OUT(double) out, int n) {
    if (GRID_X < n) atomicAdd(out, a[GRID_X] * b[GRID_X]);
}
KERNEL atomic_dot_expert(IN(double) a, IN(double) b, OUT(double) out, int n) {
    double total = 0;
#pragma unroll 4
    for (int i = GRID_X; i < n; i += gridDim.x * blockDim.x) total += a[i] * b[i];
    for (int d = 16; d; d /= 2) total += __shfl_down_sync(~0u, total, d);
    if (threadIdx.x % 32 == 0) atomicAdd(out, total);
}

KERNEL bin_counts(IN(float) x, float low, float high, OUT(int) counts, int n, int bins) {
    float width = (high - low) / bins;
    for (int i = GRID_X; i < n; i += gridDim.x * blockDim.x) {
        int b = (x[i] - low) / width;
        if (0 <= b && b < bins) atomicAdd(counts + b, 1);
    }
}
KERNEL bin_counts_expert(IN(float) x, float low, float high, OUT(int) counts, int n, int bins) {
    __shared__ int own[1024];
    for (int b = threadIdx.x; b < bins; b += blockDim.x) own[b] = 0;
    __syncthreads();
    float width = (high - low) / bins;
    for (int i = GRID_X; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 v = ((const float4 *)x)[i];
        for (float value : {v.x, v.y, v.z, v.w}) {
            int b = (value - low) / width;
            if (0 <= b && b < bins) atomicAdd(own + b, 1);
        }
    }
    __syncthreads();
    for (int b = threadIdx.x; b < bins; b += blockDim.x) atomicAdd(counts + b, own[b]);
}

KERNEL cluster_sums(IN(float) points, IN(int) labels, OUT(float) sums, int n, int dims, int) {
    int i = GRID_X;
    if (i < n)
        for (int d = 0; d < dims; d++) atomicAdd(sums + labels[i] * dims + d, points[i * dims + d]);
}
KERNEL cluster_sums_expert(IN(float) points, IN(int) labels, OUT(float) sums, int n, int dims,
                           int k) {
    __shared__ float own[1024];
    for (int b = threadIdx.x; b < k * dims; b += blockDim.x) own[b] = 0;
    __syncthreads();
    for (int e = GRID_X; e < n * dims; e += gridDim.x * blockDim.x)
        atomicAdd(own + labels[e / dims] * dims + e % dims, points[e]);
    __syncthreads();
    for (int b = threadIdx.x; b < k * dims; b += blockDim.x) atomicAdd(sums + b, own[b]);
}

KERNEL pair_forces(IN(float) pos, IN(int) near, OUT(float) force, int count, int most) {
    int i = GRID_X;
    if (i >= count) return;
    float fx = 0, fy = 0, fz = 0;
    for (int n = 0; n < most; n++) {
        int j = near[i * most + n];
        float dx = pos[3 * i] - pos[3 * j], dy = pos[3 * i + 1] - pos[3 * j + 1],
              dz = pos[3 * i + 2] - pos[3 * j + 2];
        float r2 = dx * dx + dy * dy + dz * dz + .5f;
        if (r2 < 2) {
            float s2 = 1 / r2, s6 = s2 * s2 * s2, w = s2 * s6 * (48 * s6 - 24);
            fx += w * dx, fy += w * dy, fz += w * dz;
        }
    }
    force[3 * i] = fx, force[3 * i + 1] = fy, force[3 * i + 2] = fz;
}

KERNEL backproject(IN(float) sinogram, IN(float) angles, OUT(float) image, int count, int width,
                   int n) {
    int col = GRID_X, row = GRID_Y;
    if (row >= n || col >= n) return;
    float x = col - n / 2, y = row - n / 2, total = 0;
    for (int a = 0; a < count; a++) {
        float t = x * cosf(angles[a]) + y * sinf(angles[a]) + width / 2;
        int k = t;
        if (0 <= k && k < width - 1)
            total += sinogram[a * width + k] +
                     (t - k) * (sinogram[a * width + k + 1] - sinogram[a * width + k]);
    }
    image[row * n + col] = total;
}
KERNEL backproject_expert(IN(float) sinogram, IN(float) angles, OUT(float) image, int count,
                          int width, int n) {
    __shared__ float2 turn[1024]; // what every thread would compute alike
    for (int a = threadIdx.y * blockDim.x + threadIdx.x; a < count; a += blockDim.x * blockDim.y)
        turn[a] = {cosf(angles[a]), sinf(angles[a])};
    __syncthreads();
    int col = GRID_X, row = GRID_Y;
    float x = col - n / 2, y = row - n / 2, total = 0;
    for (int a = 0; a < count; a++) {
        float t = x * turn[a].x + y * turn[a].y + width / 2;
        int k = t;
        if (0 <= k && k < width - 1)
            total += sinogram[a * width + k] +
                     (t - k) * (sinogram[a * width + k + 1] - sinogram[a * width + k]);
    }
    image[row * n + col] = total;
}

KERNEL median3(IN(uint8) image, OUT(uint8) out, int h, int w) {
    int x = GRID_X, y = GRID_Y;
    if (y < 1 || y >= h - 1 || x < 1 || x >= w - 1) return;
    uint8 window[9];
    for (int k = 0; k < 9; k++) window[k] = image[(y + k / 3 - 1) * w + x + k % 3 - 1];
    for (int a = 0; a < 9; a++)
        for (int b = 0; b < 8 - a; b++)
            if (window[b] > window[b + 1]) {
                uint8 t = window[b];
                window[b] = window[b + 1];
                window[b + 1] = t;
            }
    out[y * w + x] = window[4];
}

KERNEL life(IN(uint8) board, OUT(uint8) out, int h, int w) {
    int x = GRID_X, y = GRID_Y, alive = 0;
    if (x >= w || y >= h) return;
    for (int dy = -1; dy < 2; dy++)
        for (int dx = -1; dx < 2; dx++)
            if (dx || dy) alive += board[(y + dy + h) % h * w + (x + dx + w) % w];
    out[y * w + x] = alive == 3 || (alive == 2 && board[y * w + x] == 1);
}

__device__ inline void wave(IN(float) now, IN(float) before, IN(float) speed, OUT(float) after,
                            int nx, int ny, int nz, int i, int j, int k) {
    if (i <= 0 || i >= nx - 1 || j <= 0 || j >= ny - 1 || k <= 0 || k >= nz - 1) return;
    int p = (i * ny + j) * nz + k;
    float around = now[p - ny * nz] + now[p + ny * nz] + now[p - nz] + now[p + nz] + now[p - 1] +
                   now[p + 1] - 6 * now[p];
    after[p] = 2 * now[p] - before[p] + speed[p] * around;
}
KERNEL wave3d(IN(float) now, IN(float) before, IN(float) speed, OUT(float) after, int nx, int ny,
              int nz) {
    wave(now, before, speed, after, nx, ny, nz, GRID_X, GRID_Y, GRID_Z);
}
KERNEL wave3d_expert(IN(float) now, IN(float) before, IN(float) speed, OUT(float) after, int nx,
                     int ny, int nz) {
    wave(now, before, speed, after, nx, ny, nz, GRID_Z, GRID_Y, GRID_X);
}

KERNEL blur_rgb(IN(uint8) image, IN(float) mask, OUT(uint8) out, int h, int w, int m) {
    int row = GRID_X, col = GRID_Y, r = m / 2;
    if (row >= h || col >= w) return;
    for (int c = 0; c < 3; c++) {
        float total = 0;
        for (int a = 0; a < m; a++)
            for (int b = 0; b < m; b++)
                total +=
                    mask[a * m + b] *
                    image[(min(max(row + a - r, 0), h - 1) * w + min(max(col + b - r, 0), w - 1)) *
                              3 +
                          c];
        out[(row * w + col) * 3 + c] = total;
    }
}

KERNEL rolling_std(IN(double) x, int window, OUT(double) out, int n) {
    int i = GRID_X;
    if (i >= n) return;
    double mean = 0, spread = 0;
    for (int k = 0; k < window; k++) mean += x[i + k];
    mean /= window;
    for (int k = 0; k < window; k++) spread += (x[i + k] - mean) * (x[i + k] - mean);
    out[i] = sqrt(spread / window);
}

KERNEL bitonic_step(OUT(float) keys, int span, int run) {
    int i = GRID_X, other = i ^ span;
    if (other <= i) return;
    float a = keys[i], b = keys[other];
    if ((a > b) == ((i & run) == 0)) keys[i] = b, keys[other] = a;
}

KERNEL spheres(IN(double) balls, OUT(double) picture, int count, int h, int w) {
    int x = GRID_X, y = GRID_Y;
    if (x >= w || y >= h) return;
    double dx = (x - w / 2.) / w, dy = (y - h / 2.) / h, length = sqrt(dx * dx + dy * dy + 1),
           dz = 1 / length, nearest = 1e30;
    dx /= length, dy /= length;
    for (int s = 0; s < count; s++) {
        const double *p = balls + 4 * s;
        double b = dx * p[0] + dy * p[1] + dz * p[2],
               c = p[0] * p[0] + p[1] * p[1] + p[2] * p[2] - p[3] * p[3];
        if (b * b > c) nearest = fmin(nearest, b - sqrt(b * b - c));
    }
    picture[y * w + x] = 1 / nearest;
}
