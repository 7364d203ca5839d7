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
    void **libraries; /* like `code` */
    void **handles;   /* by kernel, then form */
    int *shared_form; /* one more than the form that every GPU here uses; else 0 */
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
    for (int other = 0; other < pyk_driver.devices; other++)
        if (pyk_form_for(module, pyk_device_sm(other)) != *form) return 0;
    __atomic_store_n(module->shared_form, *form + 1, __ATOMIC_RELEASE);
    return 0;
}

/* The lock is held. */
PYK_COLD int pyk_load_locked(const pyk_module *module, int index, int form) {
    const pyk_kernel *kernel = &module->kernels[index];
    int slot = kernel->image * module->form_count + form, result = 0;
    void *library = module->libraries[slot], *handle = NULL, *function;
    if (!library)
        result = pyk_driver.cuLibraryLoadData(&library, module->code[slot], NULL, NULL, 0, NULL,
                                              NULL, 0);
    if (result) return result;
    __atomic_store_n(&module->libraries[slot], library, __ATOMIC_RELEASE);
    result = pyk_driver.cuLibraryGetKernel(&handle, library, kernel->symbol);
    for (int device = 0; !result && kernel->carveout >= 0 && device < pyk_driver.devices; device++)
        if (pyk_form_for(module, pyk_device_sm(device)) == form)
            result = pyk_driver.cuKernelSetAttribute(PYK_KERNEL_CARVEOUT, kernel->carveout, handle,
                                                     device);
    if (!result) result = pyk_driver.cuKernelGetFunction(&function, handle); /* into this context */
    if (!result)
        __atomic_store_n(&module->handles[index * module->form_count + form], handle,
                         __ATOMIC_RELEASE);
    return result;
}

/* Loading is allowed here even while a stream is being captured. */
PYK_COLD pyk_status pyk_load_kernel(const pyk_module *module, int index, int form) {
    int mode = PYK_CAPTURE_RELAXED;
    pthread_mutex_lock(&pyk_lock);
    pyk_driver.cuThreadExchangeStreamCaptureMode(&mode);
    int result = pyk_load_locked(module, index, form);
    pyk_driver.cuThreadExchangeStreamCaptureMode(&mode);
    pthread_mutex_unlock(&pyk_lock);
    if (result == PYK_CUDA_PTX_TOO_NEW)
        return pyk_fail(result, "the driver is too old for the embedded PTX: update it, or compile "
                                "with an -arch for this GPU");
    return pyk_driver_status(result, "loading the kernels");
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

PYK_COLD pyk_status pyk_explain_launch(const pyk_kernel *kernel, void *handle, int device,
                                       const pyk_shape *shape, int result) {
    int most = 1024, threads = (int)(shape->block[0] * shape->block[1] * shape->block[2]);
    if (result == PYK_CUDA_COOPERATIVE_TOO_LARGE)
        return pyk_fail(
            PYK_E_LAUNCH,
            "%s: it synchronises the grid, and this GPU cannot hold that many blocks at once",
            kernel->entry);
    if (result == PYK_CUDA_OUT_OF_RESOURCES || result == PYK_CUDA_INVALID_VALUE)
        pyk_driver.cuKernelGetAttribute(&most, PYK_KERNEL_MAX_THREADS, handle, device);
    if (threads > most)
        return pyk_fail(PYK_E_LAUNCH, "%s: the block has %d threads, and this kernel allows %d",
                        kernel->entry, threads, most);
    return pyk_driver_status(result, kernel->entry);
}

PYK_COLD pyk_status pyk_launch_carefully(const pyk_module *module, int index,
                                         const pyk_shape *shape, void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    pyk_visit visit;
    int form = 0;
    pyk_status status = pyk_enter(shape->stream, &visit);
    if (!status) status = pyk_choose_form(module, visit.device, &form);
    if (!status && !pyk_handle(module, index, form)) status = pyk_load_kernel(module, index, form);
    if (status) return pyk_leave(&visit, status);
    void *handle = pyk_handle(module, index, form);
    if (kernel->shared_bytes + shape->shared_bytes > PYK_DEFAULT_SHARED_LIMIT)
        status = pyk_allow_shared(kernel, handle, visit.device, shape->shared_bytes);
    if (!status)
        status = pyk_explain_launch(kernel, handle, visit.device, shape,
                                    pyk_submit(kernel, handle, shape, arguments));
    return pyk_leave(&visit, status);
}

/* Once a kernel is loaded, an ordinary launch is one driver call. */
PYK_HELPER pyk_status pyk_launch_kernel(const pyk_module *module, int index, const pyk_shape *shape,
                                        void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    int form = __atomic_load_n(module->shared_form, __ATOMIC_ACQUIRE) - 1;
    void *handle = form < 0 ? NULL : pyk_handle(module, index, form);
    pyk_last_variant = kernel->variant;
    if (handle && kernel->shared_bytes + shape->shared_bytes <= PYK_DEFAULT_SHARED_LIMIT &&
        !pyk_submit(kernel, handle, shape, arguments))
        return 0;
    return pyk_launch_carefully(module, index, shape, arguments);
}

PYK_HELPER pyk_status pyk_load(const pyk_module *module, pyk_stream stream) {
    pyk_visit visit;
    int form = 0;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status) status = pyk_choose_form(module, visit.device, &form);
    for (int index = 0; !status && index < module->kernel_count; index++)
        status = pyk_load_kernel(module, index, form);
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
    int capturing = 0, result = pyk_driver.cuStreamIsCapturing(stream, &capturing);
    if (capturing)
        return pyk_fail(PYK_E_ARG,
                        "sync: the stream is being captured, so it cannot be waited for");
    if (!result) result = pyk_driver.cuStreamSynchronize(stream);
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
    pyk_status status = pyk_enter(stream, &visit);
    if (status) return pyk_leave(&visit, status);
    int result = (uploads ? pyk_driver.cuMemcpyHtoDAsync
                          : pyk_driver.cuMemcpyDtoHAsync)(to, from, bytes, stream);
    return pyk_leave(&visit,
                     pyk_driver_status(result ? result : pyk_driver.cuStreamSynchronize(stream),
                                       uploads ? "upload" : "download"));
}
