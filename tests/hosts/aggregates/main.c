#include "../expect.h"

static void check_records(void) {
    kernels_records_bodies_record host[2] = {{1, {0, 0, 10}, {{0}, {0}}},
                                             {3, {0, 0, 20}, {{0}, {0}}}};
    kernels_records_change_record change = {.a = -7, .b = 0.5f};
    kernels_records_bodies_array bodies = {uploaded(host, sizeof host), 2};
    EXPECT(!kernels_records(pyk_1d(2, 2, NULL), bodies, uploaded(&change, sizeof change)));
    EXPECT(!kernels_download(host, bodies.data, sizeof host, NULL));
    EXPECT(host[0].position[2] == 10.5 && host[1].position[2] == 21.5);
    EXPECT(host[1].class_[0].id == 0 && host[1].class_[1].id == -7);
}

static void check_tuples(void) {
    enum { ADD = 1, SUBTRACT = 2 };
    double host[4] = {0, 0, 0, 100};
    kernels_tuples_work_tuple work = {{uploaded(host, sizeof host), 4}, {1, 2}};
    kernels_tuples_extent_tuple extent = {.width = 3, .height = 1.5f};
    EXPECT(!kernels_tuples(pyk_1d(1, 1, NULL), work, extent, SUBTRACT));
    work.f1.f0 = -2;
    EXPECT(!kernels_tuples(pyk_1d(1, 1, NULL), work, extent, ADD));
    EXPECT(!kernels_download(host, work.f0.data, sizeof host, NULL));
    EXPECT(host[0] == 4.5 && host[3] == 95.5);
}

static void check_pointers(void) {
    int32_t integers[2] = {1, 2};
    float weights[2] = {0, 0.25f}, host[2] = {0, 0}, *out = uploaded(host, sizeof host);
    void *raw = uploaded(integers, sizeof integers);
    kernels_pointers_weights_optional none = {0},
                                      some = {1, {uploaded(weights, sizeof weights), 2}};
    EXPECT(!kernels_pointers(pyk_1d(1, 1, NULL), out, raw, none));
    EXPECT(!kernels_pointers(pyk_1d(1, 1, NULL), out + 1, raw, some));
    EXPECT(!kernels_download(host, out, sizeof host, NULL));
    EXPECT(host[0] == 20 && host[1] == 5);
}

int main(void) {
    check_records();
    check_tuples();
    check_pointers();
    return 0;
}
