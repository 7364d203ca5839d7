/* What every header declares beside its entry points; PYK_NAME stands for adding the prefix. */
#pragma once
uint64_t PYK_NAME(abi)(void); /* the stub's copy of it */

/* Why this thread's last failing call failed. */
const char *PYK_NAME(last_error)(void);

/* Waits for the stream, then fetches and clears the first device exception. `fault` may be NULL. */
pyk_status PYK_NAME(sync)(pyk_stream stream, pyk_fault *fault);

/* Optional: kernels otherwise load at their first launch, and stay. */
pyk_status PYK_NAME(load)(pyk_stream stream);
pyk_status PYK_NAME(unload)(void);

/* Makes this thread's launches run the named variant wherever its guard holds, and otherwise
 * "general". NULL gives the choice back to the stub. */
pyk_status PYK_NAME(force_variant)(const char *name);
const char *PYK_NAME(last_variant)(void);

/* For programs that use no CUDA header. The copies wait until they are done. */
pyk_status PYK_NAME(set_device)(int device);
pyk_status PYK_NAME(alloc)(void **memory, size_t bytes);
pyk_status PYK_NAME(free)(void *memory);
pyk_status PYK_NAME(upload)(void *device, const void *host, size_t bytes, pyk_stream stream);
pyk_status PYK_NAME(download)(void *host, const void *device, size_t bytes, pyk_stream stream);
