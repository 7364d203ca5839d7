#include "cmd/target.h"

#include <dlfcn.h>
#include <string.h>

enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

/* The compute capability of the first GPU, as in 90; or 0. */
static unsigned local_gpu_sm(void) {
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

static void add_once(Arena *arena, Archs *archs, Arch arch) {
    VEC_EACH (known, *archs)
        if (known->sm == arch.sm && known->suffix == arch.suffix) return;
    VEC_PUSH(arena, *archs, arch);
}

static void add_named(Arena *arena, ImageOptions *image, const char *name) {
    Arch arch;
    if (arch_parse(name, &arch)) {
        add_once(arena, &image->archs, arch);
        return;
    }
    Archs all = supported_archs(arena, image->toolkit.ptxas);
    VEC_EACH (each, all)
        if (each == all.items || each->sm % 10 == 0 || string_equal(name, "all"))
            add_once(arena, &image->archs, *each);
}

bool settle_target(Diags *diags, Options *options) {
    Arena *arena = diags->arena;
    ImageOptions *image = &options->image;
    bool runs = options->command == COMMAND_RUN;
    bool asks_gpu = image->settings.target == TARGET_CUDA && (options->native_arch || runs);
    unsigned sm = asks_gpu ? local_gpu_sm() : 0;
    if (runs && !sm && !options->has_target) image->settings.target = TARGET_CPU;
    if (!image->machine || runs) image->machine = THIS_MACHINE;
    image->for_this_cpu =
        (runs || options->native_arch) && string_equal(image->machine, THIS_MACHINE);
    if (options->emit == EMIT_LLVM || options->emit == EMIT_PTX)
        image->stop = options->emit == EMIT_LLVM ? STOP_AT_LLVM : STOP_AT_ASSEMBLY;
    if (image->settings.target == TARGET_CPU) return true;
    if (options->native_arch && !sm) {
        diag_help(diag_error(diags, (Span){0}, "-arch=native finds no GPU on this machine"),
                  "name the architecture, as in -arch=sm_90");
        return false;
    }
    image->toolkit = toolkit_find(arena, options->cuda_path);
    VEC_EACH (name, options->arch_names) add_named(arena, image, *name);
    if (sm && (options->native_arch || !image->archs.count))
        add_once(arena, &image->archs,
                 newest_up_to(supported_archs(arena, image->toolkit.ptxas), sm));
    if (!image->archs.count) add_once(arena, &image->archs, (Arch){OLDEST_SM, 0});
    image->settings.lowest_sm = oldest_arch(image->archs).sm;
    return true;
}
