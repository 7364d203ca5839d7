/* The CUDA target: loads the embedded images and launches their kernels.
 * The kernels are spread over *images*, which were compiled in parallel. Each image exists in the
 * same *forms*: a cubin for every architecture, and then PTX. Images load on first use, as
 * libraries, so that one handle serves every context. */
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

typedef struct {
    const pyk_site *sites;
    const pyk_kernel *kernels;
    const pyk_form *forms; /* best first */
    const char *form_names;
    const void *const *code; /* by image, then form */
    const char *raises;      /* by image: whether it has a fault record */
    int kernel_count, image_count, form_count;
    void **libraries;   /* like `code` */
    void **handles;     /* by kernel, then form */
    int *thread_limits; /* like `handles`: the most threads that each allows in a block */
    int *shared_form;   /* one more than the form, if every GPU here runs the same code; else 0 */
} pyk_module;

enum { PYK_DEFAULT_SHARED_LIMIT = 48 << 10 };

PYK_HELPER int pyk_device_sm(int device) {
    int major = 0, minor = 0;
    pyk_driver.cuDeviceGetAttribute(&major, PYK_DEVICE_MAJOR, device);
    pyk_driver.cuDeviceGetAttribute(&minor, PYK_DEVICE_MINOR, device);
    return 10 * major + minor;
}

/* -1 when none runs on that architecture. */
PYK_HELPER int pyk_form_for(const pyk_module *module, int sm) {
    for (int i = 0; i < module->form_count; i++) {
        pyk_form form = module->forms[i];
        if (form.kind == PYK_EXACT_CUBIN
                ? form.sm == sm
                : form.sm <= sm && (form.kind == PYK_PTX || form.sm / 10 == sm / 10))
            return i;
    }
    return -1;
}

PYK_COLD pyk_status pyk_choose_form(const pyk_module *module, int device, int *form) {
    *form = __atomic_load_n(module->shared_form, __ATOMIC_ACQUIRE) - 1;
    if (*form >= 0) return 0;
    *form = pyk_form_for(module, pyk_device_sm(device));
    if (*form < 0)
        return pyk_fail(PYK_E_NO_IMAGE,
                        "this GPU is sm_%d, and the code is for %s: compile with -arch=sm_%d",
                        pyk_device_sm(device), module->form_names, pyk_device_sm(device));
    for (int other = 0; other < pyk_driver.devices; other++) {
        int sm = pyk_device_sm(other), is_ptx = module->forms[*form].kind == PYK_PTX;
        if (pyk_form_for(module, sm) != *form || (is_ptx && sm != pyk_device_sm(device))) return 0;
    }
    __atomic_store_n(module->shared_form, *form + 1, __ATOMIC_RELEASE);
    return 0;
}

/* The lock is held. */
PYK_COLD int pyk_load_locked(const pyk_module *module, int index, int form, int device) {
    const pyk_kernel *kernel = &module->kernels[index];
    int image = kernel->image * module->form_count + form, slot = index * module->form_count + form;
    void *library = module->libraries[image], *handle = NULL, *function;
    int result = 0, most = 0;
    if (!library)
        result = pyk_driver.cuLibraryLoadData(&library, module->code[image], NULL, NULL, 0, NULL,
                                              NULL, 0);
    if (result) return result;
    __atomic_store_n(&module->libraries[image], library, __ATOMIC_RELEASE);
    result = pyk_driver.cuLibraryGetKernel(&handle, library, kernel->symbol);
    for (int each = 0; !result && kernel->carveout >= 0 && each < pyk_driver.devices; each++)
        if (pyk_form_for(module, pyk_device_sm(each)) == form)
            result = pyk_driver.cuKernelSetAttribute(PYK_KERNEL_CARVEOUT, kernel->carveout, handle,
                                                     each);
    if (!result) result = pyk_driver.cuKernelGetFunction(&function, handle); /* into this context */
    if (!result)
        result = pyk_driver.cuKernelGetAttribute(&most, PYK_KERNEL_MAX_THREADS, handle, device);
    if (result) return result;
    __atomic_store_n(&module->thread_limits[slot], most, __ATOMIC_RELAXED);
    __atomic_store_n(&module->handles[slot], handle, __ATOMIC_RELEASE);
    return 0;
}

PYK_COLD pyk_status pyk_load_kernel(const pyk_module *module, int index, int form, int device) {
    pthread_mutex_lock(&pyk_lock);
    int result = pyk_load_locked(module, index, form, device), version = 0,
        sm = pyk_device_sm(device);
    pthread_mutex_unlock(&pyk_lock);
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

PYK_HELPER void *pyk_handle(const pyk_module *module, int index, int form) {
    return __atomic_load_n(&module->handles[index * module->form_count + form], __ATOMIC_ACQUIRE);
}

/* More than 48 KB of shared memory must be asked for. The allowance only ever rises. */
PYK_COLD pyk_status pyk_allow_shared(const pyk_kernel *kernel, void *handle, int device,
                                     int64_t bytes) {
    int limit = 0, fixed = 0, allowed = 0, result = 0;
    pthread_mutex_lock(&pyk_lock);
    pyk_driver.cuDeviceGetAttribute(&limit, PYK_DEVICE_SHARED_LIMIT, device);
    pyk_driver.cuKernelGetAttribute(&fixed, PYK_KERNEL_STATIC_SHARED, handle, device);
    pyk_driver.cuKernelGetAttribute(&allowed, PYK_KERNEL_DYNAMIC_SHARED, handle, device);
    if (bytes > allowed && bytes + fixed <= limit)
        result =
            pyk_driver.cuKernelSetAttribute(PYK_KERNEL_DYNAMIC_SHARED, (int)bytes, handle, device);
    pthread_mutex_unlock(&pyk_lock);
    if (bytes + fixed > limit)
        return pyk_fail(PYK_E_LAUNCH,
                        "%s: shared_bytes is %lld, and with %d static bytes this GPU allows %d",
                        kernel->entry, (long long)bytes, fixed, limit - fixed);
    return pyk_driver_status(result, kernel->entry);
}

PYK_HELPER int pyk_submit(const pyk_kernel *kernel, void *handle, const pyk_shape *shape,
                          void **arguments) {
    unsigned x = (unsigned)shape->grid[0], y = (unsigned)shape->grid[1],
             z = (unsigned)shape->grid[2];
    unsigned bx = (unsigned)shape->block[0], by = (unsigned)shape->block[1],
             bz = (unsigned)shape->block[2], shared = (unsigned)shape->shared_bytes;
    if (kernel->is_cooperative)
        return pyk_driver.cuLaunchCooperativeKernel(handle, x, y, z, bx, by, bz, shared,
                                                    shape->stream, arguments);
    return pyk_driver.cuLaunchKernel(handle, x, y, z, bx, by, bz, shared, shape->stream, arguments,
                                     NULL);
}

PYK_HELPER int pyk_block_threads(const pyk_shape *shape) {
    return (int)(shape->block[0] * shape->block[1] * shape->block[2]);
}

/* A plan goes on from a tuned variant to the next, so that is no failure and gets no message. */
PYK_HELPER pyk_status pyk_check_block(const pyk_kernel *kernel, const pyk_shape *shape, int most) {
    if (pyk_block_threads(shape) <= most) return 0;
    if (kernel->variant) return PYK_E_LAUNCH;
    return pyk_fail(PYK_E_LAUNCH, "%s: the block has %d threads, and this kernel allows %d",
                    kernel->entry, pyk_block_threads(shape), most);
}

/* A kernel that synchronises the grid needs all its blocks on the GPU at once. */
PYK_COLD pyk_status pyk_check_residency(const pyk_kernel *kernel, void *handle, int device,
                                        const pyk_shape *shape) {
    void *function = NULL;
    int is_supported = 0, processors = 0, each = 0;
    pyk_driver.cuDeviceGetAttribute(&is_supported, PYK_DEVICE_COOPERATIVE, device);
    pyk_driver.cuDeviceGetAttribute(&processors, PYK_DEVICE_PROCESSORS, device);
    int result = pyk_driver.cuKernelGetFunction(&function, handle);
    if (!result && is_supported)
        result = pyk_driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &each, function, pyk_block_threads(shape), (size_t)shape->shared_bytes);
    int64_t blocks = shape->grid[0] * shape->grid[1] * shape->grid[2];
    if (result || blocks <= each * processors) return pyk_driver_status(result, kernel->entry);
    return pyk_fail(PYK_E_LAUNCH,
                    "%s: it synchronises a grid of %lld blocks, and this GPU can hold %d at once",
                    kernel->entry, (long long)blocks, each * processors);
}

/* A launch that the driver refuses would ruin a capture, so none that does not fit reaches it. */
PYK_COLD pyk_status pyk_check_fit(const pyk_kernel *kernel, void *handle, int device,
                                  const pyk_shape *shape) {
    int most = 0;
    pyk_status status = pyk_driver_status(
        pyk_driver.cuKernelGetAttribute(&most, PYK_KERNEL_MAX_THREADS, handle, device),
        kernel->entry);
    if (!status) status = pyk_check_block(kernel, shape, most);
    if (!status && kernel->shared_bytes + shape->shared_bytes > PYK_DEFAULT_SHARED_LIMIT)
        status = pyk_allow_shared(kernel, handle, device, shape->shared_bytes);
    return status || !kernel->is_cooperative ? status
                                             : pyk_check_residency(kernel, handle, device, shape);
}

PYK_COLD pyk_status pyk_launch_carefully(const pyk_module *module, int index,
                                         const pyk_shape *shape, void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    pyk_visit visit;
    int form = 0;
    pyk_status status = pyk_enter(shape->stream, &visit);
    if (!status) status = pyk_choose_form(module, visit.device, &form);
    if (!status && !pyk_handle(module, index, form))
        status = pyk_load_kernel(module, index, form, visit.device);
    if (status) return pyk_leave(&visit, status);
    void *handle = pyk_handle(module, index, form);
    status = pyk_check_fit(kernel, handle, visit.device, shape);
    if (!status)
        status = pyk_driver_status(pyk_submit(kernel, handle, shape, arguments), kernel->entry);
    return pyk_leave(&visit, status);
}

/* Once a kernel is loaded, an ordinary launch is one driver call. */
PYK_HELPER pyk_status pyk_launch_kernel(const pyk_module *module, int index, const pyk_shape *shape,
                                        void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    int form = __atomic_load_n(module->shared_form, __ATOMIC_ACQUIRE) - 1;
    void *handle = form < 0 ? NULL : pyk_handle(module, index, form);
    pyk_last_variant = kernel->variant;
    if (!handle || kernel->is_cooperative ||
        kernel->shared_bytes + shape->shared_bytes > PYK_DEFAULT_SHARED_LIMIT)
        return pyk_launch_carefully(module, index, shape, arguments);
    int most = __atomic_load_n(&module->thread_limits[index * module->form_count + form],
                               __ATOMIC_RELAXED);
    if (pyk_check_block(kernel, shape, most)) return PYK_E_LAUNCH;
    int result = pyk_submit(kernel, handle, shape, arguments);
    if (result == PYK_CUDA_INVALID_CONTEXT || result == PYK_CUDA_CONTEXT_DESTROYED ||
        result == PYK_CUDA_INVALID_HANDLE)
        return pyk_launch_carefully(module, index, shape, arguments); /* which finds a context */
    return pyk_driver_status(result, kernel->entry);
}

PYK_HELPER pyk_status pyk_load(const pyk_module *module, pyk_stream stream) {
    pyk_visit visit;
    int form = 0;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status) status = pyk_choose_form(module, visit.device, &form);
    for (int index = 0; !status && index < module->kernel_count; index++)
        status = pyk_load_kernel(module, index, form, visit.device);
    return pyk_leave(&visit, status);
}

PYK_HELPER pyk_status pyk_unload(const pyk_module *module) {
    int result = 0;
    pthread_mutex_lock(&pyk_lock);
    for (int i = 0; i < module->kernel_count * module->form_count; i++)
        __atomic_store_n(&module->handles[i], (void *)NULL, __ATOMIC_RELEASE);
    for (int i = 0; i < module->image_count * module->form_count; i++) {
        int unloaded = module->libraries[i] ? pyk_driver.cuLibraryUnload(module->libraries[i]) : 0;
        __atomic_store_n(&module->libraries[i], (void *)NULL, __ATOMIC_RELEASE);
        if (!result) result = unloaded;
    }
    pthread_mutex_unlock(&pyk_lock);
    return pyk_driver_status(result, "unloading the kernels");
}

/* Reads one image's fault record in the current context, and clears it if it is set. */
PYK_HELPER int pyk_take_record(void *library, pyk_stream stream, pyk_fault_record *record) {
    void *address = NULL;
    int result = pyk_driver.cuLibraryGetGlobal(&address, NULL, library, PYK_FAULT_SYMBOL);
    if (!result) result = pyk_driver.cuMemcpyDtoHAsync(record, address, sizeof *record, stream);
    if (!result) result = pyk_driver.cuStreamSynchronize(stream);
    if (!result && record->count)
        result = pyk_driver.cuMemsetD8Async(address, 0, sizeof *record, stream);
    return result || !record->count ? result : pyk_driver.cuStreamSynchronize(stream);
}

PYK_HELPER pyk_status pyk_wait_for_faults(const pyk_module *module, pyk_stream stream, int form,
                                          pyk_fault_record *first) {
    int result = pyk_driver.cuStreamSynchronize(stream);
    for (int image = 0; !result && image < module->image_count; image++) {
        void *library = __atomic_load_n(&module->libraries[image * module->form_count + form],
                                        __ATOMIC_ACQUIRE);
        pyk_fault_record record = {0, 0, {0}, {0}, {0}};
        if (library && module->raises[image]) result = pyk_take_record(library, stream, &record);
        if (first->count)
            first->count += record.count;
        else
            *first = record;
    }
    return pyk_driver_status(result, "waiting for the GPU");
}

PYK_HELPER pyk_status pyk_sync(const pyk_module *module, pyk_stream stream, pyk_fault *fault) {
    pyk_visit visit;
    pyk_fault_record first = {0, 0, {0}, {0}, {0}};
    int form = 0;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status) status = pyk_choose_form(module, visit.device, &form);
    if (!status) status = pyk_check_not_capturing("sync", stream);
    if (!status) status = pyk_wait_for_faults(module, stream, form, &first);
    return pyk_leave(&visit, status ? status : pyk_report_fault(module->sites, &first, fault));
}

PYK_HELPER pyk_status pyk_set_device(int device) {
    void *context = NULL;
    pyk_status status = pyk_need_driver();
    if (status) return status;
    if (device < 0 || device >= pyk_driver.devices)
        return pyk_fail(PYK_E_ARG, "set_device: there is no GPU %d among %d", device,
                        pyk_driver.devices);
    int result = pyk_driver.cuDevicePrimaryCtxRetain(&context, device);
    return pyk_driver_status(result ? result : pyk_driver.cuCtxSetCurrent(context),
                             "opening the GPU");
}

PYK_HELPER pyk_status pyk_alloc(void **memory, size_t bytes) {
    pyk_visit visit;
    pyk_status status = pyk_enter(NULL, &visit);
    return pyk_leave(
        &visit, status ? status : pyk_driver_status(pyk_driver.cuMemAlloc(memory, bytes), "alloc"));
}

PYK_HELPER pyk_status pyk_free(void *memory) {
    pyk_visit visit;
    pyk_status status = pyk_enter(NULL, &visit);
    return pyk_leave(&visit,
                     status ? status : pyk_driver_status(pyk_driver.cuMemFree(memory), "free"));
}

PYK_HELPER pyk_status pyk_copy(void *to, const void *from, size_t bytes, pyk_stream stream,
                               int uploads) {
    pyk_visit visit;
    const char *name = uploads ? "upload" : "download";
    pyk_status status = pyk_enter(stream, &visit);
    if (!status) status = pyk_check_not_capturing(name, stream);
    if (status) return pyk_leave(&visit, status);
    int result = (uploads ? pyk_driver.cuMemcpyHtoDAsync
                          : pyk_driver.cuMemcpyDtoHAsync)(to, from, bytes, stream);
    return pyk_leave(
        &visit, pyk_driver_status(result ? result : pyk_driver.cuStreamSynchronize(stream), name));
}
