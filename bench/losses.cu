// The twins of losses.py.
#include "twins.cuh"

KERNEL rare_divide(IN(double) x, IN(double) marks, double reach, OUT(double) out, int n,
                   int count) {
    int i = GRID_X;
    if (i >= n) return;
    double total = 0;
    for (int k = 0; k < count; k++) {
        double gap = fabs(x[i] - marks[k]);
        if (gap < reach) total += marks[k] / (gap + reach);
    }
    out[i] = total;
}

KERNEL rare_sqrt(IN(float) x, IN(float) marks, float reach, OUT(float) out, int n, int count) {
    int i = GRID_X;
    if (i >= n) return;
    float total = 0;
    for (int k = 0; k < count; k++) {
        float gap = fabsf(x[i] - marks[k]);
        if (gap < reach) total += sqrtf(reach - gap);
    }
    out[i] = total;
}

KERNEL rare_exp(IN(float) x, IN(float) marks, float reach, OUT(float) out, int n, int count) {
    int i = GRID_X;
    if (i >= n) return;
    float total = 0;
    for (int k = 0; k < count; k++) {
        float gap = fabsf(x[i] - marks[k]);
        if (gap < reach) total += expf(-1000 * gap);
    }
    out[i] = total;
}

KERNEL transform(IN(float) m, IN(float) x, OUT(float) out, int n, int rows, int columns) {
    int i = GRID_X;
    if (i >= n) return;
    for (int r = 0; r < rows; r++) {
        float total = 0;
        for (int c = 0; c < columns; c++) total += m[r * columns + c] * x[i * columns + c];
        out[i * rows + r] = total;
    }
}

KERNEL scatter_add(IN(int) places, IN(float) values, OUT(float) target, int n) {
    int i = GRID_X;
    if (i < n) atomicAdd(target + places[i], values[i]);
}

KERNEL row_sums(IN(float) x, OUT(float) out, int rows, int n) {
    int i = GRID_X;
    if (i >= rows) return;
    float total = 0;
    for (int j = 0; j < n; j++) total += x[i * n + j];
    out[i] = total;
}

KERNEL drift(OUT(float) position, IN(float) velocity, float dt, int n) {
    int i = GRID_X;
    if (i >= n) return;
    for (int d = 0; d < 3; d++) position[i * 3 + d] += dt * velocity[i * 3 + d];
}
