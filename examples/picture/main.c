#include "kernel.h"
#include <stdio.h>

enum { ROWS = 200, COLUMNS = 600 };
static uint8_t pixels[ROWS][COLUMNS][3];

static pyk_status draw(void) {
    void *device;
    pyk_status status = kernel_alloc(&device, sizeof pixels);
    if (status) return status;
    pyk_u8_3c image = {device, {ROWS, COLUMNS, 3}};
    pyk_c128 centre = {-0.7437, 0.1309};
    status = kernel_draw(pyk_2d(COLUMNS, ROWS, 16, 16, NULL), centre, 0.008, image);
    if (!status) status = kernel_download(pixels, device, sizeof pixels, NULL);
    kernel_free(device);
    return status;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "picture.ppm";
    if (draw()) return fprintf(stderr, "%s\n", kernel_last_error()), 1;
    FILE *file = fopen(path, "wb");
    if (!file) return perror(path), 1;
    fprintf(file, "P6\n%d %d\n255\n", COLUMNS, ROWS);
    if (fwrite(pixels, sizeof pixels, 1, file) != 1 || fclose(file)) return perror(path), 1;
    printf("wrote %s\n", path);
    return 0;
}
