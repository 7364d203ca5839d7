#include "codegen/resources.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What a log says of one function: from `heading` to the next such. */
static const char *section(Arena *arena, const char *log, const char *heading) {
    const char *start = strstr(log, heading);
    if (!start) return "";
    const char *end = strstr(start + 1, "Function properties for");
    return end ? arena_string(arena, start, (size_t)(end - start)) : start;
}

/* The number just before `unit`; 0 if that is absent, as the tools leave out some zeros. */
static size_t amount(const char *text, const char *unit) {
    const char *at = strstr(text, unit);
    if (!at) return 0;
    while (at > text && isdigit((unsigned char)at[-1])) at--;
    return strtoul(at, NULL, 10);
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t parameter_bytes(const IrFunc *fn) {
    size_t bytes = 0;
    VEC_EACH (parameter, fn->body->parameters)
        bytes = align_up(bytes, (*parameter)->type->size) + (*parameter)->type->size;
    return bytes;
}

static Resources read_log(Arena *arena, const Kernel *kernel, Arch arch, const char *log) {
    const char *name = kernel->fn->name;
    const char *ptxas =
        section(arena, log, arena_printf(arena, "Function properties for %s\n", name));
    const char *nvlink =
        section(arena, log, arena_printf(arena, "Function properties for '%s'", name));
    size_t stack =
        larger(amount(ptxas, " bytes stack frame"), amount(ptxas, " bytes cumulative stack"));
    return (Resources){kernel,
                       arch,
                       .registers =
                           larger(amount(ptxas, " registers"), amount(nvlink, " registers")),
                       .spill_store_bytes = amount(ptxas, " bytes spill stores"),
                       .spill_load_bytes = amount(ptxas, " bytes spill loads"),
                       .stack_bytes = larger(stack, amount(nvlink, " stack")),
                       .shared_bytes = amount(*nvlink ? nvlink : ptxas, " bytes smem"),
                       .parameter_bytes = parameter_bytes(kernel->fn)};
}

ResourceList list_resources(Arena *arena, const Program *program, const ImageOptions *options,
                            Images images) {
    if (options->settings.target != TARGET_CUDA) return (ResourceList){0};
    size_t archs = options->archs.count, count = program->kernels.count * archs;
    ResourceList list = {ARENA_ARRAY(arena, Resources, count), count, count};
    VEC_EACH (image, images)
        VEC_EACH (index, image->kernels)
            for (size_t arch = 0; arch < archs; arch++)
                list.items[*index * archs + arch] =
                    read_log(arena, &program->kernels.items[*index], options->archs.items[arch],
                             image->logs[arch]);
    return list;
}

/* From CUDA 13 on, ptxas signs its cubins with its release. The stub's own calls need CUDA 12. */
unsigned minimum_driver(const Image *image) {
    enum { DRIVER_FOR_CUDA_12 = 525, DRIVER_FOR_CUDA_13 = 580 };
    static const char mark[] = "Cuda compilation tools, release ";
    const char *at =
        memmem(image->binaries[0].data, image->binaries[0].size, mark, sizeof mark - 1);
    return at && strtoul(at + sizeof mark - 1, NULL, 10) >= 13 ? DRIVER_FOR_CUDA_13
                                                               : DRIVER_FOR_CUDA_12;
}
