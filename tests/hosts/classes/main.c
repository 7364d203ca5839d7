/* A method that assigns fields updates the caller's struct; any other takes it as const. */
#include "../expect.h"

int main(void) {
    float host[] = {9, 1, 4, 2};
    EXPECT(kernels_set_device(0) == 0);
    void *device = uploaded(host, sizeof host);

    kernels_Model model = {{NULL, 0, 1}, 5, 0};
    pyk_f32_1s weights = {(float *)device, 4, 1};
    EXPECT(kernels_Model_fit(NULL, &model, weights) == 0);
    EXPECT(model.weights.data == weights.data + 1 && model.weights.size == 3);
    EXPECT(model.fits == 6 && model.largest == 4);

    const kernels_Model *fitted = &model;
    EXPECT(kernels_Model_scale(NULL, fitted, 2) == 0);
    EXPECT(kernels_download(host, device, sizeof host, NULL) == 0 && kernels_sync(NULL, NULL) == 0);
    EXPECT(host[0] == 9 && host[1] == 2 && host[3] == 4);
    return kernels_free(device) != 0;
}
