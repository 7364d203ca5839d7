/* Many threads launch at once on the CPU target, where each launch starts threads of its own. */
#include "scenario.h"

static void *double_ten_times(void *number) {
    float data[256] = {[255] = (float)*(int *)number};
    for (int i = 0; i < 10; i++) EXPECT(!scale(data, 256, 2, NULL));
    EXPECT(data[255] == 1024 * *(int *)number && !kernels_refuse(pyk_1d(2, 1, NULL), 1));
    return NULL;
}

int main(void) {
    pyk_fault fault;
    on_threads(THREADS, double_ten_times);
    EXPECT(kernels_sync(NULL, &fault) == PYK_E_RAISED && fault.count == 2 * THREADS);
    return 0;
}
