#include "cmd/gpu.h"

#include <dlfcn.h>
#include <string.h>

enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

unsigned local_gpu_sm(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    void *init_address = driver ? dlsym(driver, "cuInit") : NULL,
         *get_address = driver ? dlsym(driver, "cuDeviceGetAttribute") : NULL;
    int (*init)(unsigned), (*get_attribute)(int *, int, int), major = 0, minor = 0;
    memcpy(&init, &init_address, sizeof init);
    memcpy(&get_attribute, &get_address, sizeof get_attribute);
    if (!init || !get_attribute || init(0) || get_attribute(&major, ATTRIBUTE_MAJOR, 0) ||
        get_attribute(&minor, ATTRIBUTE_MINOR, 0))
        return 0;
    return (unsigned)(10 * major + minor);
}
