/* The functions that every stub exports beside its entry points. The generated code before this
 * defines PYK_NAME, which adds the prefix, PYK_THIS_ABI, the names PYK_FILL and PYK_COPY,
 * `pyk_this_module` and `pyk_variant_names`.
 */
#pragma once

PYK_PLAIN uint64_t PYK_NAME(abi)(void) {
    return PYK_THIS_ABI;
}

PYK_PLAIN const char *PYK_NAME(last_error)(void) {
    return pyk_message;
}

PYK_PLAIN pyk_status PYK_NAME(load)(pyk_stream stream) {
    return pyk_load(&pyk_this_module, stream);
}

PYK_PLAIN pyk_status PYK_NAME(unload)(void) {
#ifdef PYK_HAS_LIBRARIES
    pyk_drop_kept();
#endif
#ifdef PYK_HAS_POOLS
    pyk_drop_pools();
#endif
    return pyk_unload(&pyk_this_module);
}

PYK_PLAIN pyk_status PYK_NAME(sync)(pyk_stream stream, pyk_fault *fault) {
    if (fault) memset(fault, 0, sizeof *fault);
    return pyk_sync(&pyk_this_module, stream, fault);
}

PYK_PLAIN pyk_status PYK_NAME(force_variant)(const char *name) {
    int variant = name ? 0 : -1;
    while (name && pyk_variant_names[variant] && strcmp(name, pyk_variant_names[variant]) != 0)
        variant++;
    if (name && !pyk_variant_names[variant])
        return pyk_fail(PYK_E_ARG, "force_variant: there is no variant called `%s`", name);
    pyk_forced_variant = variant;
    return 0;
}

PYK_PLAIN const char *PYK_NAME(last_variant)(void) {
    return pyk_last_variant < 0 ? "" : pyk_variant_names[pyk_last_variant];
}

PYK_PLAIN pyk_status PYK_NAME(set_device)(int device) {
    return pyk_set_device(device);
}

PYK_PLAIN pyk_status PYK_NAME(alloc)(void **memory, size_t bytes) {
    if (!memory) return pyk_fail(PYK_E_ARG, "alloc: the place for the result is NULL");
    *memory = NULL;
    return bytes ? pyk_alloc(memory, bytes) : 0;
}

PYK_PLAIN pyk_status PYK_NAME(free)(void *memory) {
    return memory ? pyk_free(memory) : 0;
}

PYK_PLAIN pyk_status PYK_NAME(upload)(void *device, const void *host, size_t bytes,
                                      pyk_stream stream) {
    if (bytes && (!device || !host)) return pyk_fail(PYK_E_ARG, "upload: a pointer is NULL");
    return bytes ? pyk_copy(device, host, bytes, stream, 1) : 0;
}

PYK_PLAIN pyk_status PYK_NAME(download)(void *host, const void *device, size_t bytes,
                                        pyk_stream stream) {
    if (bytes && (!device || !host)) return pyk_fail(PYK_E_ARG, "download: a pointer is NULL");
    return bytes ? pyk_copy(host, device, bytes, stream, 0) : 0;
}

PYK_PLAIN pyk_status PYK_COPY(void *to, const void *from, size_t bytes, pyk_stream stream) {
    if (!bytes || to == from) return 0;
    if (!to || !from || (uintptr_t)to - (uintptr_t)from < bytes ||
        (uintptr_t)from - (uintptr_t)to < bytes)
        return pyk_fail(PYK_E_ARG, "device_copy: a pointer is NULL, or the two overlap");
    return pyk_copy_on_device(to, from, bytes, stream);
}

/* Sets the first item a byte at a time, and then doubles what is done. */
PYK_PLAIN pyk_status PYK_FILL(void *device, const void *item, size_t item_bytes, size_t count,
                              pyk_stream stream) {
    const unsigned char *bytes = (const unsigned char *)item;
    size_t done = 0, all = item_bytes * count;
    pyk_status status = 0;
    if (!count || !item_bytes) return 0;
    if (!device || !item || all / count != item_bytes)
        return pyk_fail(PYK_E_ARG, "device_fill: a pointer is NULL, or the size is too large");
    if (!memcmp(bytes, bytes + 1, item_bytes - 1))
        return pyk_set_bytes(device, *bytes, all, stream);
    for (; !status && done < item_bytes; done++)
        status = pyk_set_bytes((char *)device + done, bytes[done], 1, stream);
    for (; !status && done < all; done *= 2)
        status = pyk_copy_on_device((char *)device + done, device,
                                    done < all - done ? done : all - done, stream);
    return status;
}
