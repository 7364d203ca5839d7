/* A program of several scenarios runs the one that its argument names. */
#pragma once

#include <pthread.h>

#include "../expect.h"

typedef struct {
    const char *name;
    void (*run)(void);
} Scenario;

#define SCENARIO(name) {#name, name}
#define RUN_SCENARIO(table, argc, argv)                                                            \
    run_scenario(table, sizeof(table) / sizeof *(table), (argc) > 1 ? (argv)[1] : "")

static inline int run_scenario(const Scenario *table, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(table[i].name, name) != 0) continue;
        table[i].run();
        return 0;
    }
    fprintf(stderr, "there is no scenario `%s`\n", name);
    return 1;
}

enum { THREADS = 16 };

/* Each thread is handed the address of its number. */
static inline void on_threads(int count, void *(*work)(void *)) {
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        EXPECT(!pthread_create(&threads[i], NULL, work, &numbers[i]));
    }
    for (int i = 0; i < count; i++) EXPECT(!pthread_join(threads[i], NULL));
}

/* Multiplies the `count` floats at `data` by `factor`. */
static inline pyk_status scale(float *data, int64_t count, float factor, pyk_stream stream) {
    pyk_f32_1s_ro x = {data, count, 1};
    pyk_f32_1s y = {data, count, 1};
    return kernels_scale(pyk_1d(count, 128, stream), factor, x, y);
}
