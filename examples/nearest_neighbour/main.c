#include "kernel.h"
#include <stdio.h>

enum { SAMPLES = 4, QUERIES = 3, FEATURES = 2 };

/* One copy takes all of this to the device, and one brings it back. */
typedef struct {
    float samples[SAMPLES][FEATURES], queries[QUERIES][FEATURES];
    int32_t labels[SAMPLES], answers[QUERIES];
} Data;

static pyk_status classify(Data *host, Data *device) {
    kernel_Classifier classifier = {.samples = {&device->samples[0][0], {SAMPLES, FEATURES}},
                                    .labels = {device->labels, SAMPLES}};
    pyk_f32_2c_ro queries = {&device->queries[0][0], {QUERIES, FEATURES}};
    pyk_i32_1c answers = {device->answers, QUERIES};
    pyk_status status = kernel_upload(device, host, sizeof *host, NULL);
    if (!status) status = kernel_Classifier_predict(NULL, &classifier, queries, answers);
    return status ? status : kernel_download(host, device, sizeof *host, NULL);
}

int main(void) {
    Data data = {.samples = {{0, 0}, {0, 9}, {9, 0}, {9, 9}},
                 .labels = {10, 20, 30, 40},
                 .queries = {{8, 1}, {2, 3}, {6, 7}}};
    void *device;
    if (kernel_alloc(&device, sizeof data) || classify(&data, device))
        return fprintf(stderr, "%s\n", kernel_last_error()), 1;
    for (int i = 0; i < QUERIES; i++)
        printf("(%g, %g) is labelled %d\n", data.queries[i][0], data.queries[i][1],
               data.answers[i]);
    return kernel_free(device);
}
