/* Loads the embedded GPU code.
 * The kernels are spread over *images*, which were compiled in parallel. Each image exists in the
 * same *forms*: a cubin for every architecture, and then PTX. A GPU gets the best form that its
 * driver accepts. Images load on first use, as libraries, so that one handle serves every context.
 */
#pragma once

#include "runtime/stub/cuda_driver.h"

typedef enum { PYK_CUBIN, PYK_EXACT_CUBIN /* as for sm_90a */, PYK_PTX } pyk_form_kind;

typedef struct {
    pyk_form_kind kind;
    int sm;
} pyk_form;

typedef struct {
    const char *entry, *symbol;
    int variant, image;
    int64_t shared_bytes; /* static */
    int is_cooperative;
    int carveout; /* the percentage of L1 that it wants as shared memory, or -1 */
} pyk_kernel;

/* Each form is a list of these, which ends with one of no bytes. A large table is a part of its
 * own, so that all images and forms share it. */
typedef struct {
    const char *bytes;
    size_t size;
    int is_listed; /* PTX needs the bytes as a list of numbers */
} pyk_part;

typedef struct {
    const pyk_site *sites;
    const pyk_kernel *kernels;
    const pyk_form *forms; /* best first */
    const char *form_names;
    const pyk_part *const *code; /* by image, then form */
    const char *raises;          /* by image: whether it has a fault record */
    int kernel_count, image_count, form_count;
    void **libraries;   /* like `code` */
    void **handles;     /* by kernel, then form */
    int *thread_limits; /* like `handles`: the most threads that each allows in a block */
    int *chosen;        /* by image, then GPU: one more than the form that it accepted, or 0 */
    int *shared_forms;  /* by image: that number, if it is the same for every GPU here; else 0 */
} pyk_module;

PYK_COLD int pyk_device_sm(int device) {
    int major = 0, minor = 0;
    pyk_driver.cuDeviceGetAttribute(&major, PYK_DEVICE_MAJOR, device);
    pyk_driver.cuDeviceGetAttribute(&minor, PYK_DEVICE_MINOR, device);
    return 10 * major + minor;
}

/* These share a major version with desktop GPUs, but no machine code. */
PYK_TINY int pyk_is_tegra(int sm) {
    return sm == 87 || sm == 88 || sm == 101;
}

/* A cubin, also one for a family such as sm_100f, serves the later GPUs of its major version. */
PYK_COLD int pyk_form_serves(pyk_form form, int sm) {
    if (form.kind == PYK_PTX) return form.sm <= sm;
    if (form.kind == PYK_EXACT_CUBIN || pyk_is_tegra(form.sm) || pyk_is_tegra(sm))
        return form.sm == sm;
    return form.sm <= sm && form.sm / 10 == sm / 10;
}

/* The first form from `from` on that serves that architecture, or -1. */
PYK_COLD int pyk_form_for(const pyk_module *module, int sm, int from) {
    for (int form = from; form < module->form_count; form++)
        if (pyk_form_serves(module->forms[form], sm)) return form;
    return -1;
}

/* Each is -1 until there is one. */
PYK_TINY int pyk_chosen_form(const pyk_module *module, int image, int device) {
    return pyk_atomic_int(&module->chosen[image * PYK_MOST_GPUS + device]) - 1;
}

PYK_TINY int pyk_shared_form(const pyk_module *module, int image) {
    return pyk_atomic_int(&module->shared_forms[image]) - 1;
}

/* NULL until the kernel is loaded in that form, which may be -1. */
PYK_TINY void *pyk_handle(const pyk_module *module, int index, int form) {
    if (form < 0) return NULL;
    return pyk_atomic_pointer(&module->handles[index * module->form_count + form]);
}

/* Records that a GPU of architecture `sm` accepted the form. So will those that would run the same
 * machine code; PTX becomes other code on another architecture. The lock is held. */
PYK_COLD void pyk_choose_form(const pyk_module *module, int image, int form, int sm) {
    int is_shared = pyk_driver.devices <= PYK_MOST_GPUS;
    for (int device = 0; device < pyk_driver.devices && device < PYK_MOST_GPUS; device++) {
        int its = pyk_device_sm(device);
        int is_alike = its == sm || (module->forms[form].kind != PYK_PTX &&
                                     pyk_form_for(module, its, 0) == form);
        if (is_alike && pyk_chosen_form(module, image, device) < 0)
            pyk_publish_int(&module->chosen[image * PYK_MOST_GPUS + device], form + 1);
        is_shared &= is_alike && pyk_chosen_form(module, image, device) == form;
    }
    if (is_shared) pyk_publish_int(&module->shared_forms[image], form + 1);
}

/* It is only a hint, and a GPU that refuses the form will never run it, so failure is ignored. */
PYK_COLD void pyk_prefer_carveout(const pyk_module *module, int carveout, void *handle, int form) {
    for (int device = 0; device < pyk_driver.devices; device++)
        if (pyk_form_serves(module->forms[form], pyk_device_sm(device)))
            pyk_driver.cuKernelSetAttribute(PYK_KERNEL_CARVEOUT, carveout, handle, device);
}

PYK_COLD char *pyk_add_part(char *end, const pyk_part *part) {
    if (!part->is_listed) return (char *)memcpy(end, part->bytes, part->size) + part->size;
    for (size_t i = 0; i < part->size; i++)
        end += snprintf(end, sizeof ",255", i ? ",%d" : "%d", (unsigned char)part->bytes[i]);
    return end;
}

/* The driver keeps a copy of its own. Returns a CUresult. */
PYK_TINY int pyk_load_whole(void **library, const char *code) {
    return pyk_driver.cuLibraryLoadData(library, code, NULL, NULL, 0, NULL, NULL, 0);
}

PYK_COLD int pyk_load_parts(void **library, const pyk_part *parts) {
    size_t size = 0;
    for (const pyk_part *part = parts; part->bytes; part++)
        size += part->size * (part->is_listed ? 4 : 1);
    char *whole = (char *)malloc(size), *end = whole;
    if (!whole) return PYK_OUT_OF_MEMORY;
    for (; parts->bytes; parts++) end = pyk_add_part(end, parts);
    int result = pyk_load_whole(library, whole);
    free(whole);
    return result;
}

/* Returns a CUresult. The lock is held. */
PYK_COLD int pyk_load_form(const pyk_module *module, int index, int form, int device) {
    const pyk_kernel *kernel = &module->kernels[index];
    int image = kernel->image * module->form_count + form, slot = index * module->form_count + form;
    void *library = module->libraries[image], *handle = NULL, *function;
    int result = 0, most = 0;
    if (!library)
        result = PYK_USES & PYK_TABLES ? pyk_load_parts(&library, module->code[image])
                                       : pyk_load_whole(&library, module->code[image]->bytes);
    if (result) return result;
    pyk_publish_pointer(&module->libraries[image], library);
    result = pyk_driver.cuLibraryGetKernel(&handle, library, kernel->symbol);
    if (PYK_USES & PYK_CARVEOUTS && !result && kernel->carveout >= 0)
        pyk_prefer_carveout(module, kernel->carveout, handle, form);
    if (!result) result = pyk_driver.cuKernelGetFunction(&function, handle); /* into this context */
    if (!result)
        result = pyk_driver.cuKernelGetAttribute(&most, PYK_KERNEL_MAX_THREADS, handle, device);
    if (result) return result;
    pyk_publish_int(&module->thread_limits[slot], most);
    pyk_publish_pointer(&module->handles[slot], handle);
    return 0;
}

/* Goes down the forms until the driver accepts one; failing that, returns its answer to the best.
 * A lack of memory may pass, so it is no reason to settle for less. The lock is held. */
PYK_COLD int pyk_load_best_form(const pyk_module *module, int index, int device) {
    int image = module->kernels[index].image, form = pyk_chosen_form(module, image, device);
    if (form >= 0) return pyk_load_form(module, index, form, device);
    int sm = pyk_device_sm(device), first_refusal = 0;
    while ((form = pyk_form_for(module, sm, form + 1)) >= 0) {
        int result = pyk_load_form(module, index, form, device);
        if (!result) pyk_choose_form(module, image, form, sm);
        if (!result || result == PYK_OUT_OF_MEMORY) return result;
        if (!first_refusal) first_refusal = result;
    }
    return first_refusal;
}

/* Into the current context, which is on `device`. */
PYK_COLD pyk_status pyk_load_kernel(const pyk_module *module, int index, int device) {
    int sm = pyk_device_sm(device), version = 0;
    if (pyk_form_for(module, sm, 0) < 0)
        return pyk_fail(PYK_E_NO_IMAGE,
                        "this GPU is sm_%d, and the code is for %s: compile with -arch=sm_%d", sm,
                        module->form_names, sm);
    pyk_acquire(&pyk_lock);
    int result = pyk_load_best_form(module, index, device);
    pyk_release_lock(&pyk_lock);
    pyk_driver.cuDriverGetVersion(&version);
    switch (result) {
    case PYK_CUDA_PTX_TOO_NEW:
    case PYK_CUDA_NO_JIT:
    case PYK_CUDA_JIT_DISABLED:
    case PYK_CUDA_NO_BINARY:
        return pyk_fail(PYK_E_NO_IMAGE,
                        "this GPU is sm_%d, and its driver (CUDA %d.%d) cannot use the code for %s "
                        "(CUDA error %d): compile with -arch=sm_%d",
                        sm, version / 1000, version % 1000 / 10, module->form_names, result, sm);
    case PYK_CUDA_INVALID_IMAGE:
        return pyk_fail(result,
                        "the driver (CUDA %d.%d) cannot read the kernels: update it, or compile "
                        "with the ptxas of its own CUDA release",
                        version / 1000, version % 1000 / 10);
    default: return pyk_driver_status(result, "loading the kernels");
    }
}

PYK_COLD pyk_status pyk_load(const pyk_module *module, pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    for (int index = 0; !status && index < module->kernel_count; index++)
        status = pyk_load_kernel(module, index, visit.device);
    return pyk_leave(&visit, status);
}

PYK_COLD pyk_status pyk_unload(const pyk_module *module) {
    int result = 0;
    pyk_acquire(&pyk_lock);
    for (int i = 0; i < module->image_count; i++) pyk_publish_int(&module->shared_forms[i], 0);
    for (int i = 0; i < module->image_count * PYK_MOST_GPUS; i++)
        pyk_publish_int(&module->chosen[i], 0);
    for (int i = 0; i < module->kernel_count * module->form_count; i++)
        pyk_publish_pointer(&module->handles[i], (void *)NULL);
    for (int i = 0; i < module->image_count * module->form_count; i++) {
        int unloaded = module->libraries[i] ? pyk_driver.cuLibraryUnload(module->libraries[i]) : 0;
        pyk_publish_pointer(&module->libraries[i], (void *)NULL);
        if (!result) result = unloaded;
    }
    pyk_release_lock(&pyk_lock);
    return pyk_driver_status(result, "unloading the kernels");
}
