/* Host functions and a handle, with nothing but host memory. */
#include "../expect.h"

static const float start[] = {1, 2, 3, 4, 5, 6};

static void function(void) {
    int64_t tally = 10;
    double seconds = -1;
    float room[3];
    pyk_f32_1s_ro backwards = {start + 4, 3, -2};
    pyk_i64_1c count = {&tally, 1};
    pyk_f32_1c all = {room, 3}, large = {NULL, 0};
    EXPECT(!kernels_evolve_host(backwards, count, 2, &all, &large, &seconds));
    EXPECT(all.data == room && room[0] == 20 && room[1] == 12 && room[2] == 4 && tally == 12);
    EXPECT(large.size == 2 && large.data[1] == 12 && seconds >= 0 && seconds < 600);
    free(large.data);
    large.data = NULL;
    EXPECT(kernels_evolve_host(backwards, count, 9, &all, &large, &seconds));
    EXPECT(strstr(kernels_last_error(), "too many steps") && !large.data);
    all.size = 2;
    EXPECT(kernels_evolve_host(backwards, count, 1, &all, &large, &seconds) && !large.data);
}

static void handle(void) {
    kernels_Series *series = NULL;
    pyk_f32_1c_ro two = {start, 2}, five = {start, 5};
    pyk_f32_1c result = {NULL, 0}, terms = {NULL, 0};
    EXPECT(!kernels_Series_create_host(two, &series) && !kernels_Series_has(series, "last"));
    EXPECT(!kernels_Series_grow_host(series, two) && kernels_Series_length(series) == 4);
    EXPECT_FAILURE(kernels_Series_grow_host(series, five), PYK_E_ARG, "it is too long");
    EXPECT(!kernels_Series_double_host(series, &result) && kernels_Series_has(series, "last"));
    EXPECT(result.size == 4 && result.data[0] == 3 && result.data[3] == 5);
    EXPECT(!kernels_Series_terms_host(series, &terms) && terms.size == 4 && terms.data[3] == 4);
    free(result.data);
    free(terms.data);
    EXPECT(!kernels_Series_destroy(NULL, series) && !kernels_Series_destroy(NULL, NULL));
}

static void overlap(void) {
    float x[] = {1, 2, 3};
    pyk_f32_1c_ro first = {x, 2}, other = {start, 2};
    pyk_f32_1c same = {x, 2}, shifted = {x + 1, 2};
    EXPECT_FAILURE(kernels_total_host(first, other, shifted), PYK_E_ARG, "a kernel is given both");
    EXPECT(!kernels_total_host(first, other, same) && x[0] == 2 && x[1] == 4 && x[2] == 3);
}

/* On a GPU it is `sync` that tells, but even before then no field reads as if all went well. */
static void spoilt_handle(void) {
    kernels_Series *series = NULL;
    pyk_f32_1c_ro two = {start, 2};
    EXPECT(!kernels_Series_create_host(two, &series) && !kernels_Series_spend(NULL, series, 1));
    EXPECT(kernels_Series_length(series) == 1);
    pyk_status status = kernels_Series_spend(NULL, series, 0);
    EXPECT(!kernels_Series_has(series, "length"));
    EXPECT((status || kernels_sync(NULL, NULL)) && strstr(kernels_last_error(), "it is too large"));
    EXPECT_FAILURE(kernels_Series_spend(NULL, series, 1), PYK_E_ARG, "failed midway");
    EXPECT(!kernels_Series_destroy(NULL, series));
}

static void fill_and_copy(void) {
    float found[7], item = 0.3f;
    char *memory = (char *)uploaded(start, sizeof start);
    EXPECT(!kernels_device_fill(memory, &item, sizeof item, 3, NULL));
    EXPECT(!kernels_device_copy(memory + 16, memory + 8, 8, NULL));
    EXPECT_FAILURE(kernels_device_copy(memory + 4, memory, 8, NULL), PYK_E_ARG, "overlap");
    EXPECT(!kernels_download(found, memory, sizeof start, NULL) && !kernels_free(memory));
    EXPECT(found[2] == item && found[3] == 4 && found[4] == item && found[5] == 4);
}

int main(void) {
    function();
    handle();
    overlap();
    spoilt_handle();
    fill_and_copy();
    return kernels_unload();
}
