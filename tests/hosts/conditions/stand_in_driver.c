#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

enum {
    INVALID_VALUE = 1,
    INVALID_CONTEXT = 201,
    NO_BINARY = 209,
    NO_AFFINITY = 224,
    NOT_READY = 600,
    OUT_OF_RESOURCES = 701,
    CONTEXT_DESTROYED = 709,
    COOPERATIVE_TOO_LARGE = 720,
    NOT_SUPPORTED = 801,
    CAPTURE_UNSUPPORTED = 900,
    RELAXED = 2,
    REGISTERS = 24,
    PROCESSORS = 4,
    PROCESSOR_THREADS = 2048
};

typedef struct Kernel {
    struct Kernel *next;
    struct Library *library;
    char symbol[64];
    int dynamic_shared[MOST_GPUS];
} Kernel;

typedef struct Library {
    int sm, is_ptx;
    Kernel *kernels;
    char fault_record[512];
} Library;

StandIn stand_in = {.gpus = 1, .sm = {90}, .version = 12020};
static __thread Context *stack[8];
static __thread int depth, capture_mode, has_launched;

/* The GPU's clock, in milliseconds. A launch takes 0.01, and 1 more if the GPU has to wait for the
 * host to queue it, as it does unless a host function is holding the stream. */
static __thread double gpu_clock;
static __thread void (*host_function)(void *), *host_argument;

/* No lock is taken anywhere, since one would hide the stub's races from ThreadSanitizer. */
static int count(long *counter, long change) {
    __atomic_fetch_add(counter, change, __ATOMIC_RELAXED);
    return 0;
}

static int check(const Context *context) {
    count(&stand_in.calls, 1);
    return !context ? INVALID_CONTEXT : context->is_active ? 0 : CONTEXT_DESTROYED;
}

static int is_created(const Stream *stream) {
    return (uintptr_t)stream > 2;
}

static Context *context_of(const Stream *stream) {
    return is_created(stream) ? stream->context : stack[depth];
}

static int ruin(Stream *stream, int result) {
    if (result && is_created(stream) && stream->is_capturing) stream->is_ruined = 1;
    return result;
}

static int unsafe_call(void) {
    return stand_in.globally_captured && capture_mode != RELAXED
               ? ruin(stand_in.globally_captured, CAPTURE_UNSUPPORTED)
               : 0;
}

static int cuInit(unsigned flags) {
    return flags ? INVALID_VALUE : stand_in.init_result;
}

static int cuDriverGetVersion(int *version) {
    return *version = stand_in.version, 0;
}

static int cuGetErrorString(int result, const char **text) {
    return *text = result ? "stand-in error" : "no error", 0;
}

static int cuDeviceGetCount(int *gpus) {
    return *gpus = stand_in.gpus, 0;
}

static int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int values[] = {[16] = PROCESSORS,
                          [39] = PROCESSOR_THREADS,
                          [75] = stand_in.sm[device] / 10,
                          [76] = stand_in.sm[device] % 10,
                          [95] = 1,
                          [97] = 100 << 10,
                          [115] = !stand_in.lacks_pools};
    return *value = values[attribute], 0;
}

static int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active) {
    return *flags = 0, *is_active = stand_in.primary[device].is_active, 0;
}

int cuDevicePrimaryCtxRetain(Context **context, int device) {
    *context = &stand_in.primary[device];
    __atomic_fetch_add(&(*context)->retains, 1, __ATOMIC_RELAXED);
    (*context)->device = device;
    return (*context)->is_active = 1, 0;
}

static int cuDevicePrimaryCtxRelease(int device) {
    Context *context = &stand_in.primary[device];
    if (!__atomic_sub_fetch(&context->retains, 1, __ATOMIC_RELAXED)) context->is_active = 0;
    return 0;
}

int cuCtxGetCurrent(Context **context) {
    return *context = stack[depth], 0;
}

int cuCtxSetCurrent(Context *context) {
    return stack[depth] = context, 0;
}

static int cuCtxPushCurrent(Context *context) {
    return stack[++depth] = context, 0;
}

static int cuCtxPopCurrent(Context **context) {
    return *context = stack[depth--], 0;
}

static int cuCtxGetApiVersion(Context *context, unsigned *version) {
    return *version = 3020, check(context);
}

static int cuCtxGetDevice(int *device) {
    int result = check(stack[depth]);
    if (!result) *device = stack[depth]->device;
    return result;
}

static int cuCtxGetExecAffinity(int *affinity, int kind) {
    affinity[1] = stack[depth]->mps_processors;
    return kind != 0 ? INVALID_VALUE : affinity[1] ? 0 : NO_AFFINITY;
}

static int cuCtxGetDevResource(Context *context, int *resource, int kind) {
    memset(resource, 0, 144);
    resource[24] = context->green_processors ? context->green_processors : PROCESSORS;
    return kind == 1 ? 0 : INVALID_VALUE;
}

static int cuStreamGetCtx(Stream *stream, Context **context) {
    return check(*context = context_of(stream));
}

static int cuStreamIsCapturing(Stream *stream, int *is_capturing) {
    return *is_capturing = is_created(stream) && stream->is_capturing, check(context_of(stream));
}

static int cuStreamSynchronize(Stream *stream) {
    if (host_function) host_function(host_argument);
    host_function = NULL;
    if (is_created(stream) && stream->is_capturing) return ruin(stream, CAPTURE_UNSUPPORTED);
    has_launched = 0;
    return unsafe_call() | check(context_of(stream));
}

static int cuThreadExchangeStreamCaptureMode(int *mode) {
    int before = capture_mode;
    capture_mode = *mode;
    return *mode = before, 0;
}

/* A cubin has its architecture in the ELF header's flags: in the second byte from ABI 8 on. */
static int cuLibraryLoadData(Library **library, const char *code) {
    int is_ptx = code[0] != 0x7F, result = is_ptx ? stand_in.ptx_result : stand_in.cubin_result;
    if (result || (result = unsafe_call())) return result;
    *library = calloc(1, sizeof **library);
    (*library)->is_ptx = is_ptx;
    (*library)->sm = is_ptx ? (int)strtol(strstr(code, ".target sm_") + 11, NULL, 10)
                            : code[48 + (code[8] >= 8)];
    return count(&stand_in.loads, 1) | count(&stand_in.libraries, 1);
}

static int cuLibraryUnload(Library *library) {
    for (Kernel *next; library->kernels; library->kernels = next) {
        next = library->kernels->next;
        free(library->kernels);
    }
    free(library);
    return count(&stand_in.libraries, -1);
}

static int cuLibraryGetKernel(Kernel **kernel, Library *library, const char *symbol) {
    for (*kernel = library->kernels; *kernel; *kernel = (*kernel)->next)
        if (!strcmp((*kernel)->symbol, symbol)) return 0;
    *kernel = calloc(1, sizeof **kernel);
    **kernel = (Kernel){library->kernels, library, "", {48 << 10, 48 << 10, 48 << 10, 48 << 10}};
    snprintf((*kernel)->symbol, sizeof(*kernel)->symbol, "%s", symbol);
    return library->kernels = *kernel, 0;
}

static int cuLibraryGetGlobal(void **address, size_t *bytes, Library *library) {
    if (bytes) *bytes = sizeof library->fault_record;
    return *address = library->fault_record, check(stack[depth]);
}

static int check_image(const Kernel *kernel, const Context *context) {
    int result = check(context), sm = result ? 0 : stand_in.sm[context->device];
    const Library *library = kernel->library;
    if (result) return result;
    if (!library->is_ptx && library->sm == stand_in.refused_sm) return stand_in.refusal;
    return library->sm <= sm && (library->is_ptx || library->sm / 10 == sm / 10) ? 0 : NO_BINARY;
}

static int cuKernelGetFunction(Kernel **function, Kernel *kernel) {
    return *function = kernel, unsafe_call() | check_image(kernel, stack[depth]);
}

static int thread_limit(const Kernel *kernel) {
    return stand_in.tuned_thread_limit && !strncmp(kernel->symbol, "pyk_", 4)
               ? stand_in.tuned_thread_limit
               : 1024;
}

static int cuKernelGetAttribute(int *value, int attribute, Kernel *kernel, int device) {
    return *value = attribute == 0   ? thread_limit(kernel)
                    : attribute == 4 ? REGISTERS
                    : attribute == 8 ? kernel->dynamic_shared[device]
                                     : 0,
           0;
}

static int cuKernelSetAttribute(int attribute, int value, Kernel *kernel, int device) {
    if (attribute == 8) kernel->dynamic_shared[device] = value;
    return 0;
}

static int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel *function, int threads) {
    return *blocks = PROCESSOR_THREADS / threads, check_image(function, stack[depth]);
}

static int cuLaunchKernel(Kernel *kernel, unsigned x, unsigned y, unsigned z, unsigned bx,
                          unsigned by, unsigned bz, unsigned shared, Stream *stream) {
    Context *context = context_of(stream);
    int result = check_image(kernel, context);
    if (!result && (!x || !y || !z || (int)shared > kernel->dynamic_shared[context->device]))
        result = INVALID_VALUE;
    if (!result && (int)(bx * by * bz) > thread_limit(kernel)) result = OUT_OF_RESOURCES;
    if (result) return count(&stand_in.refused_launches, 1), ruin(stream, result);
    for (size_t i = 0; i < sizeof kernel->symbol; i++) stand_in.last.symbol[i] = kernel->symbol[i];
    const unsigned shape[] = {x, y, z, bx, by, bz, shared};
    for (size_t i = 0; i < 7; i++) stand_in.last.shape[i] = shape[i];
    has_launched = 1;
    gpu_clock += host_function ? 0.01 : 1.01;
    stand_in.last.stream = stream;
    stand_in.last.context = context;
    stand_in.last.sm = kernel->library->sm;
    stand_in.last.is_ptx = kernel->library->is_ptx;
    return count(&stand_in.launches, 1);
}

static int cuLaunchCooperativeKernel(Kernel *kernel, unsigned x, unsigned y, unsigned z,
                                     unsigned bx, unsigned by, unsigned bz, unsigned shared,
                                     Stream *stream) {
    int share = context_of(stream)->mps_processors + context_of(stream)->green_processors;
    if (x * y * z > PROCESSOR_THREADS / (bx * by * bz) * (share ? share : PROCESSORS))
        return ruin(stream, COOPERATIVE_TOO_LARGE);
    count(&stand_in.cooperative_launches, 1);
    return cuLaunchKernel(kernel, x, y, z, bx, by, bz, shared, stream);
}

static int cuMemAllocFromPoolAsync(void **memory, size_t bytes) {
    return *memory = calloc(1, bytes), count(&stand_in.allocations, 1);
}

static int cuMemFreeAsync(void *memory) {
    return free(memory), count(&stand_in.allocations, -1);
}

static int cuMemAlloc(void **memory, size_t bytes) {
    int result = unsafe_call() | check(stack[depth]);
    return result ? result : cuMemAllocFromPoolAsync(memory, bytes);
}

static int cuMemFree(void *memory) {
    int result = unsafe_call() | check(stack[depth]);
    count(&stand_in.early_frees, has_launched);
    return result ? result : cuMemFreeAsync(memory);
}

static int cuMemPoolCreate(void **pool) {
    if (stand_in.lacks_pools) return NOT_SUPPORTED;
    return *pool = &stand_in.pools, unsafe_call() | count(&stand_in.pools, 1);
}

static int cuMemPoolSetAttribute(void *pool) {
    return pool ? 0 : INVALID_VALUE;
}

static int cuMemPoolDestroy(void *pool) {
    return count(pool, -1);
}

static int copy(void *to, const void *from, size_t bytes, Stream *stream) {
    return memcpy(to, from, bytes), check(context_of(stream));
}

static int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, Stream *stream) {
    return memset(to, value, bytes), check(context_of(stream));
}

static int cuDeviceGetName(char *name, int size) {
    return snprintf(name, (size_t)size, "Stand-in GPU"), 0;
}

static int cuLaunchHostFunc(Stream *stream, void (*function)(void *), void *argument) {
    return host_function = function, host_argument = argument, check(context_of(stream));
}

static int cuEventCreate(double **event) {
    static double events[2];
    static int made;
    return made < 2 ? (*event = &events[made++], check(stack[depth])) : OUT_OF_RESOURCES;
}

static int cuEventRecord(double *event, Stream *stream) {
    return *event = gpu_clock, check(context_of(stream));
}

static int cuEventSynchronize(const double *event) {
    return event ? cuStreamSynchronize(NULL) : INVALID_VALUE;
}

static int cuEventElapsedTime(float *milliseconds, const double *start, const double *end) {
    return *milliseconds = (float)(*end - *start), has_launched ? NOT_READY : 0;
}

/* Some functions above leave off the last parameters of the real ones, which the ABI allows. */
#define ROW(name) {#name, (void (*)(void))(name)}
static const struct {
    const char *name;
    void (*address)(void);
} functions[] = {
    ROW(cuInit),
    ROW(cuDriverGetVersion),
    ROW(cuGetErrorString),
    ROW(cuDeviceGetCount),
    ROW(cuDeviceGetAttribute),
    ROW(cuDevicePrimaryCtxGetState),
    ROW(cuDevicePrimaryCtxRetain),
    ROW(cuDevicePrimaryCtxRelease),
    ROW(cuCtxGetCurrent),
    ROW(cuCtxSetCurrent),
    ROW(cuCtxPushCurrent),
    ROW(cuCtxPopCurrent),
    ROW(cuCtxGetApiVersion),
    ROW(cuCtxGetDevice),
    ROW(cuCtxGetExecAffinity),
    ROW(cuCtxGetDevResource),
    ROW(cuStreamGetCtx),
    ROW(cuStreamIsCapturing),
    ROW(cuStreamSynchronize),
    ROW(cuThreadExchangeStreamCaptureMode),
    ROW(cuLibraryLoadData),
    ROW(cuLibraryUnload),
    ROW(cuLibraryGetKernel),
    ROW(cuLibraryGetGlobal),
    ROW(cuKernelGetFunction),
    ROW(cuKernelGetAttribute),
    ROW(cuKernelSetAttribute),
    ROW(cuOccupancyMaxActiveBlocksPerMultiprocessor),
    ROW(cuLaunchKernel),
    ROW(cuLaunchCooperativeKernel),
    ROW(cuMemAllocFromPoolAsync),
    ROW(cuMemFreeAsync),
    ROW(cuMemAlloc),
    ROW(cuMemFree),
    ROW(cuMemPoolCreate),
    ROW(cuMemPoolSetAttribute),
    ROW(cuMemPoolDestroy),
    ROW(cuMemsetD8Async),
    ROW(cuDeviceGetName),
    ROW(cuLaunchHostFunc),
    ROW(cuEventCreate),
    ROW(cuEventRecord),
    ROW(cuEventSynchronize),
    ROW(cuEventElapsedTime),
    {"cuMemcpyHtoDAsync", (void (*)(void))copy},
    {"cuMemcpyDtoDAsync", (void (*)(void))copy},
    {"cuMemcpyDtoHAsync", (void (*)(void))copy},
};

int cuGetProcAddress_v2(const char *name, void (**address)(void), int version) {
    *address = NULL;
    int first_version = strcmp(name, "cuCtxGetDevResource") ? 12000 : 12040;
    if (stand_in.lookup_result || version != first_version || version > stand_in.version)
        return stand_in.lookup_result ? stand_in.lookup_result : INVALID_VALUE;
    if (stand_in.missing_function && !strcmp(name, stand_in.missing_function)) return 0;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (!strcmp(name, functions[i].name)) *address = functions[i].address;
    return 0;
}
