/* The CUDA target: launches kernels, waits for them, and moves memory. */
#pragma once

#include "runtime/stub/cuda_images.h"

enum { PYK_DEFAULT_SHARED_LIMIT = 48 << 10 };

/* More than 48 KB of shared memory must be asked for. The allowance only ever rises. */
PYK_COLD pyk_status pyk_allow_shared(const pyk_kernel *kernel, void *handle, int device,
                                     int64_t bytes) {
    int limit = 0, fixed = 0, allowed = 0, result = 0;
    pyk_acquire(&pyk_lock);
    pyk_driver.cuDeviceGetAttribute(&limit, PYK_DEVICE_SHARED_LIMIT, device);
    pyk_driver.cuKernelGetAttribute(&fixed, PYK_KERNEL_STATIC_SHARED, handle, device);
    pyk_driver.cuKernelGetAttribute(&allowed, PYK_KERNEL_DYNAMIC_SHARED, handle, device);
    if (bytes > allowed && bytes + fixed <= limit)
        result =
            pyk_driver.cuKernelSetAttribute(PYK_KERNEL_DYNAMIC_SHARED, (int)bytes, handle, device);
    pyk_release_lock(&pyk_lock);
    if (bytes + fixed > limit)
        return pyk_fail(PYK_E_LAUNCH,
                        "%s: shared_bytes is %lld, and with %d static bytes this GPU allows %d",
                        kernel->entry, (long long)bytes, fixed, limit - fixed);
    return pyk_driver_status(result, kernel->entry);
}

PYK_TINY int pyk_submit(const pyk_kernel *kernel, void *handle, const pyk_shape *shape,
                        void **arguments) {
#define PYK_DIMENSIONS(of) (unsigned)(of)[0], (unsigned)(of)[1], (unsigned)(of)[2]
    if (PYK_USES & PYK_COOPERATION && kernel->is_cooperative)
        return pyk_driver.cuLaunchCooperativeKernel(
            handle, PYK_DIMENSIONS(shape->grid), PYK_DIMENSIONS(shape->block),
            (unsigned)shape->shared_bytes, shape->stream, arguments);
    return pyk_driver.cuLaunchKernel(handle, PYK_DIMENSIONS(shape->grid),
                                     PYK_DIMENSIONS(shape->block), (unsigned)shape->shared_bytes,
                                     shape->stream, arguments, NULL);
#undef PYK_DIMENSIONS
}

PYK_TINY int pyk_block_threads(const pyk_shape *shape) {
    return (int)(shape->block[0] * shape->block[1] * shape->block[2]);
}

/* A plan goes on from a tuned variant to the next, so that is no failure and gets no message. */
PYK_COLD pyk_status pyk_refuse_block(const pyk_kernel *kernel, const pyk_shape *shape, int most) {
    if (kernel->variant) return PYK_E_LAUNCH;
    return pyk_fail(PYK_E_LAUNCH, "%s: the block has %d threads, and this kernel allows %d",
                    kernel->entry, pyk_block_threads(shape), most);
}

/* A kernel that synchronises the grid needs all its blocks on the GPU at once. */
PYK_COLD pyk_status pyk_check_residency(const pyk_kernel *kernel, void *handle, int device,
                                        const pyk_shape *shape) {
    void *function = NULL;
    int is_supported = 0, processors = pyk_context_processors(device), each = 0;
    pyk_driver.cuDeviceGetAttribute(&is_supported, PYK_DEVICE_COOPERATIVE, device);
    int result = pyk_driver.cuKernelGetFunction(&function, handle);
    if (!result && is_supported)
        result = pyk_driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &each, function, pyk_block_threads(shape), (size_t)shape->shared_bytes);
    int64_t blocks = shape->grid[0] * shape->grid[1] * shape->grid[2];
    if (result || blocks <= each * processors) return pyk_driver_status(result, kernel->entry);
    return pyk_fail(
        PYK_E_LAUNCH,
        "%s: it synchronises a grid of %lld blocks, and this context can hold %d at once",
        kernel->entry, (long long)blocks, each * processors);
}

/* The blocks of any size that can wait for each other; none if a watchdog might end their kernel.
 */
PYK_COLD pyk_status pyk_count_resident_blocks(pyk_stream stream, int runs_long, int64_t *blocks) {
    pyk_visit visit;
    int is_supported = 0, has_watchdog = 0;
    pyk_status status = pyk_enter(stream, &visit);
    if (status) return pyk_leave(&visit, status);
    pyk_driver.cuDeviceGetAttribute(&is_supported, PYK_DEVICE_COOPERATIVE, visit.device);
    if (runs_long)
        pyk_driver.cuDeviceGetAttribute(&has_watchdog, PYK_DEVICE_HAS_WATCHDOG, visit.device);
    *blocks = is_supported && !has_watchdog ? pyk_context_processors(visit.device) : 0;
    return pyk_leave(&visit, 0);
}

/* A launch that the driver refuses would ruin a capture, so none that does not fit reaches it. */
PYK_COLD pyk_status pyk_check_fit(const pyk_kernel *kernel, void *handle, int device,
                                  const pyk_shape *shape) {
    int most = 0;
    pyk_status status = pyk_driver_status(
        pyk_driver.cuKernelGetAttribute(&most, PYK_KERNEL_MAX_THREADS, handle, device),
        kernel->entry);
    if (!status && pyk_block_threads(shape) > most) status = pyk_refuse_block(kernel, shape, most);
    if (!status && kernel->shared_bytes + shape->shared_bytes > PYK_DEFAULT_SHARED_LIMIT)
        status = pyk_allow_shared(kernel, handle, device, shape->shared_bytes);
    if (PYK_USES & PYK_COOPERATION && !status && kernel->is_cooperative)
        status = pyk_check_residency(kernel, handle, device, shape);
    return status;
}

PYK_COLD pyk_status pyk_launch_carefully(const pyk_module *module, int index,
                                         const pyk_shape *shape, void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    pyk_visit visit;
    pyk_status status = pyk_enter(shape->stream, &visit);
    if (!status && !pyk_handle(module, index, pyk_chosen_form(module, kernel->image, visit.device)))
        status = pyk_load_kernel(module, index, visit.device);
    if (status) return pyk_leave(&visit, status);
    void *handle = pyk_handle(module, index, pyk_chosen_form(module, kernel->image, visit.device));
    status = pyk_check_fit(kernel, handle, visit.device, shape);
    if (!status)
        status = pyk_driver_status(pyk_submit(kernel, handle, shape, arguments), kernel->entry);
    return pyk_leave(&visit, status);
}

/* Once a kernel is loaded, an ordinary launch is one driver call. */
PYK_COLD pyk_status pyk_launch_kernel(const pyk_module *module, int index, const pyk_shape *shape,
                                      void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    int form = pyk_shared_form(module, kernel->image);
    void *handle = pyk_handle(module, index, form);
    pyk_last_variant = kernel->variant;
    if (!handle || kernel->is_cooperative ||
        kernel->shared_bytes + shape->shared_bytes > PYK_DEFAULT_SHARED_LIMIT)
        return pyk_launch_carefully(module, index, shape, arguments);
    int most = pyk_atomic_int(&module->thread_limits[index * module->form_count + form]);
    if (pyk_block_threads(shape) > most) return pyk_refuse_block(kernel, shape, most);
    int result = pyk_submit(kernel, handle, shape, arguments);
    if (result == PYK_CUDA_INVALID_CONTEXT || result == PYK_CUDA_CONTEXT_DESTROYED ||
        result == PYK_CUDA_INVALID_HANDLE)
        return pyk_launch_carefully(module, index, shape, arguments); /* which finds a context */
    return result ? pyk_driver_status(result, kernel->entry) : 0;
}

/* Reads one image's fault record in the current context, and clears it if it is set. */
PYK_COLD int pyk_take_record(void *library, pyk_stream stream, pyk_fault_record *record) {
    void *address = NULL;
    int result = pyk_driver.cuLibraryGetGlobal(&address, NULL, library, PYK_FAULT_SYMBOL);
    if (!result) result = pyk_driver.cuMemcpyDtoHAsync(record, address, sizeof *record, stream);
    if (!result) result = pyk_driver.cuStreamSynchronize(stream);
    if (!result && record->count)
        result = pyk_driver.cuMemsetD8Async(address, 0, sizeof *record, stream);
    return result || !record->count ? result : pyk_driver.cuStreamSynchronize(stream);
}

PYK_COLD pyk_status pyk_collect_faults(const pyk_module *module, pyk_stream stream, int device,
                                       pyk_fault *fault) {
    pyk_fault_record first = {0, 0, {0}, {0}, {0}};
    int result = 0;
    for (int image = 0; !result && image < module->image_count; image++) {
        int form = pyk_chosen_form(module, image, device);
        if (form < 0 || !module->raises[image]) continue;
        void *library = pyk_atomic_pointer(&module->libraries[image * module->form_count + form]);
        pyk_fault_record record = {0, 0, {0}, {0}, {0}};
        result = pyk_take_record(library, stream, &record);
        if (first.count)
            first.count += record.count;
        else
            first = record;
    }
    return result ? pyk_driver_status(result, "waiting for the GPU")
                  : pyk_report_fault(module->sites, &first, fault);
}

PYK_COLD pyk_status pyk_sync(const pyk_module *module, pyk_stream stream, pyk_fault *fault) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status) status = pyk_check_not_capturing("sync", stream);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuStreamSynchronize(stream), "waiting for the GPU");
    if (PYK_USES & PYK_FAULTS && !status)
        status = pyk_collect_faults(module, stream, visit.device, fault);
    return pyk_leave(&visit, status);
}

PYK_COLD pyk_status pyk_set_device(int device) {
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

PYK_COLD pyk_status pyk_alloc(void **memory, size_t bytes) {
    pyk_visit visit;
    pyk_status status = pyk_enter(NULL, &visit);
    return pyk_leave(
        &visit, status ? status : pyk_driver_status(pyk_driver.cuMemAlloc(memory, bytes), "alloc"));
}

PYK_COLD pyk_status pyk_free(void *memory) {
    pyk_visit visit;
    pyk_status status = pyk_enter(NULL, &visit);
    return pyk_leave(&visit,
                     status ? status : pyk_driver_status(pyk_driver.cuMemFree(memory), "free"));
}

PYK_COLD pyk_status pyk_copy(void *to, const void *from, size_t bytes, pyk_stream stream,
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

/* These two do not wait. */
PYK_COLD pyk_status pyk_set_bytes(void *memory, unsigned char byte, size_t bytes,
                                  pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuMemsetD8Async(memory, byte, bytes, stream),
                                   "setting memory");
    return pyk_leave(&visit, status);
}

PYK_COLD pyk_status pyk_copy_on_device(void *to, const void *from, size_t bytes,
                                       pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuMemcpyDtoDAsync(to, from, bytes, stream),
                                   "copying memory");
    return pyk_leave(&visit, status);
}
