// The twins of held_out.py, written and built as those in kernels.cu are.
#include "twins.cuh"

enum { TILE = 32, ROWS = 8, BLOCK = 256, LONGEST_WORD = 32 };

KERNEL transpose(IN(float) a, OUT(float) out, int h, int w) {
    __shared__ float tile[TILE][TILE + 1];
    int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int k = 0; k < TILE; k += ROWS)
        if (top + ty + k < h && left + tx < w) tile[ty + k][tx] = a[(top + ty + k) * w + left + tx];
    __syncthreads();
    for (int k = 0; k < TILE; k += ROWS)
        if (left + ty + k < w && top + tx < h) out[(left + ty + k) * h + top + tx] = tile[tx][ty + k];
}

KERNEL block_scan(IN(int) x, OUT(int) out, int n) {
    __shared__ int sums[BLOCK];
    int tid = threadIdx.x, i = GRID_X;
    sums[tid] = i < n ? x[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < BLOCK; gap *= 2) {
        int earlier = tid >= gap ? sums[tid - gap] : 0;
        __syncthreads();
        sums[tid] += earlier;
        __syncthreads();
    }
    if (i < n) out[i] = sums[tid];
}

KERNEL deposit(IN(float) x, IN(float) y, IN(float) charge, OUT(float) density, int n, int w) {
    int p = GRID_X;
    if (p < n) {
        int column = x[p], row = y[p];
        float fx = x[p] - column, fy = y[p] - row;
        atomicAdd(&density[row * w + column], charge[p] * (1 - fx) * (1 - fy));
        atomicAdd(&density[row * w + column + 1], charge[p] * fx * (1 - fy));
        atomicAdd(&density[(row + 1) * w + column], charge[p] * (1 - fx) * fy);
        atomicAdd(&density[(row + 1) * w + column + 1], charge[p] * fx * fy);
    }
}

KERNEL edit_distance(IN(uint8) words, IN(uint8) query, OUT(int) out, int n, int length, int m) {
    int w = GRID_X;
    if (w >= n) return;
    int costs[LONGEST_WORD + 1];
    for (int j = 0; j < m + 1; j++) costs[j] = j;
    for (int i = 0; i < length; i++) {
        int diagonal = costs[0];
        costs[0] = i + 1;
        for (int j = 0; j < m; j++) {
            int replaced = diagonal + (words[w * length + i] != query[j]);
            diagonal = costs[j + 1];
            costs[j + 1] = min(replaced, min(diagonal, costs[j]) + 1);
        }
    }
    out[w] = costs[m];
}

__device__ static float next_uniform(unsigned &state) {
    state = state * 1664525u + 1013904223u;
    return (state >> 8) * 0x1p-24f;
}

KERNEL random_walk(IN(unsigned) seeds, int steps, OUT(float) reach, int n) {
    int i = GRID_X;
    if (i < n) {
        unsigned state = seeds[i];
        float x = 0, y = 0;
        for (int step = 0; step < steps; step++) {
            float length = next_uniform(state), turn = next_uniform(state);
            length = -logf(1 - length);
            x += length * cosf(turn * 6.283185307179586f);
            y += length * sinf(turn * 6.283185307179586f);
        }
        reach[i] = sqrtf(x * x + y * y);
    }
}

KERNEL nearest_centre(IN(double) points, IN(double) centres, OUT(int) labels, int n, int k, int d) {
    int i = GRID_X;
    if (i < n) {
        double best = INFINITY;
        int label = 0;
        for (int c = 0; c < k; c++) {
            double distance = 0;
            for (int axis = 0; axis < d; axis++) {
                double gap = points[i * d + axis] - centres[c * d + axis];
                distance += gap * gap;
            }
            if (distance < best) best = distance, label = c;
        }
        labels[i] = label;
    }
}

KERNEL to_grey(IN(uint8) image, OUT(uint8) grey, int h, int w, int channels) {
    int x = GRID_X, y = GRID_Y;
    if (y < h && x < w) {
        int at = (y * w + x) * channels;
        grey[y * w + x] = (77 * image[at] + 150 * image[at + 1] + 29 * image[at + 2]) >> 8;
    }
}

KERNEL leapfrog(OUT(double) position, OUT(double) velocity, IN(double) stiffness, double dt, int n) {
    for (int i = GRID_X; i < n; i += gridDim.x * blockDim.x) {
        velocity[i] -= stiffness[i] * position[i] * dt;
        position[i] += velocity[i] * dt;
    }
}
