/* The stub against the stand-in driver. The kernels are compiled for sm_80 and sm_90a. */
#include "stand_in.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

#include "scenario.h"

static float data[64]; /* no kernel runs, so none of it is touched */

static pyk_status launch(pyk_stream stream) {
    return scale(data, 64, 2, stream);
}

static Context *current(void) {
    Context *context;
    cuCtxGetCurrent(&context);
    return context;
}

static Context *primary(int device) {
    Context *context;
    cuDevicePrimaryCtxRetain(&context, device);
    return context;
}

static void install_gpus(int first, int second, int third, int fourth) {
    const int sm[MOST_GPUS] = {first, second, third, fourth};
    memcpy(stand_in.sm, sm, sizeof sm);
    stand_in.gpus = fourth ? 4 : third ? 3 : 2;
}

static void each_gpu_gets_its_best_image(void) {
    const int image[] = {80, 90, 80}, is_ptx[] = {0, 0, 1};
    install_gpus(86, 90, 120, 75);
    for (int i = 0; i < 6; i++) {
        EXPECT(!kernels_set_device(i % 3) && !launch(NULL));
        EXPECT(stand_in.last.sm == image[i % 3] && stand_in.last.is_ptx == is_ptx[i % 3]);
    }
    EXPECT(!kernels_set_device(3) && stand_in.loads == 3);
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_IMAGE, "this GPU is sm_75, and the code is for sm_80");
    EXPECT_FAILURE(kernels_set_device(4), PYK_E_ARG, "no GPU 4");
    EXPECT(stand_in.launches == 6 && !stand_in.refused_launches);
}

static void a_launch_arrives_as_it_was_given(void) {
    Stream stream = {primary(0), 0, 0};
    const pyk_launch given = {{2, 3, 4}, {1, 5, 6}, 70, &stream};
    const unsigned shape[] = {2, 3, 4, 1, 5, 6, 70};
    for (int i = 0; i < 4; i++) { /* a kernel's first launch takes another path */
        EXPECT(!(i % 2 ? kernels_rotate(given, (pyk_f32_1c){data, 64}) : kernels_refuse(given, 0)));
        EXPECT(memcmp(stand_in.last.shape, shape, sizeof shape) == 0 &&
               stand_in.last.stream == &stream);
        memset(&stand_in.last, 0, sizeof stand_in.last);
    }
}

static void no_gpu_is_guessed(void) {
    install_gpus(90, 90, 0, 0);
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "there are 2 GPUs");
    Context *second = primary(1);
    EXPECT(!launch(NULL) && !launch(NULL) && stand_in.last.context == second);
    EXPECT(!current() && second->retains == 1 && !stand_in.primary[0].is_active);
    primary(0);
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "there are 2 GPUs");
}

static void a_stream_brings_its_context(void) {
    Context created = {.device = 1, .is_active = 1};
    Stream stream = {&created, 0, 0};
    install_gpus(80, 90, 0, 0);
    EXPECT(!kernels_set_device(0) && !launch(&stream) && !kernels_sync(&stream, NULL));
    EXPECT(stand_in.last.context == &created && stand_in.last.sm == 90);
    EXPECT(current() == &stand_in.primary[0] && !stand_in.primary[1].is_active);
}

static void a_loaded_launch_is_one_call(void) {
    EXPECT(!kernels_set_device(0) && !kernels_load(NULL));
    long calls = stand_in.calls, loads = stand_in.loads;
    EXPECT(!launch(NULL) && stand_in.calls == calls + 1 && stand_in.loads == loads);
}

static void a_reset_context_starts_again(void) {
    EXPECT(!kernels_set_device(0) && !launch(NULL));
    stand_in.primary[0].is_active = 0;
    EXPECT(!launch(NULL) && stand_in.launches == 2);
    Context destroyed = {.is_active = 0};
    cuCtxSetCurrent(&destroyed);
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "reset or destroyed");
}

static void a_failure_is_not_remembered(void) {
    stand_in.lookup_result = 34;
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "stub for linking");
    stand_in.lookup_result = 0, stand_in.missing_function = "cuLibraryLoadData";
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "lacks cuLibraryLoadData");
    stand_in.missing_function = NULL, stand_in.init_result = 100;
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "finds no GPU");
    stand_in.init_result = 0, stand_in.cubin_result = 200, stand_in.ptx_result = 222;
    EXPECT_FAILURE(launch(NULL), 200, "the driver (CUDA 12.2) cannot read");
    stand_in.cubin_result = 0;
    EXPECT(!launch(NULL) && stand_in.launches == 1);
}

static void ptx_is_too_new(void) {
    stand_in.sm[0] = 120, stand_in.ptx_result = 222;
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_IMAGE, "compile with -arch=sm_120");
}

static void a_refused_cubin_gives_way_to_ptx(void) {
    stand_in.cubin_result = 2;
    EXPECT_FAILURE(launch(NULL), 2, "loading the kernels"); /* out of memory is no refusal */
    stand_in.cubin_result = 200;
    EXPECT(!kernels_set_device(0) && !launch(NULL) && stand_in.last.is_ptx);
    long calls = stand_in.calls;
    EXPECT(!launch(NULL) && stand_in.calls == calls + 1);
    EXPECT(!kernels_refuse(pyk_1d(1, 1, NULL), 0) && !kernels_sync(NULL, NULL));
    stand_in.cubin_result = 0;
    EXPECT(!kernels_unload() && !stand_in.libraries && !launch(NULL) && !stand_in.last.is_ptx);
}

static void scratch_needs_no_pool(void) {
    Stream stream = {primary(0), 0, 0};
    pyk_f32_1c_ro x = {data, 32};
    pyk_f32_1c y = {data + 32, 32};
    static char workspace[1 << 16];
    stand_in.lacks_pools = 1;
    EXPECT(!kernels_centre(&stream, x, y) && stand_in.launches);
    pyk_f32_1c_ro many = {data + 1, 1 << 20};
    EXPECT(!kernels_total_f32_f32(&stream, many, NULL, data));
    EXPECT(!stand_in.allocations && !stand_in.early_frees);
    stream.is_capturing = 1;
    EXPECT_FAILURE(kernels_centre(&stream, x, y), PYK_E_ARG, "no memory pools");
    EXPECT_FAILURE(kernels_total_f32_f32(&stream, many, NULL, data), PYK_E_ARG, "no memory pools");
    EXPECT(!kernels_centre_in(&stream, workspace, sizeof workspace, x, y) && !stream.is_ruined);
}

static void a_grid_must_fit_its_context(void) {
    Context mps = {.is_active = 1, .mps_processors = 2};
    Context green = {.is_active = 1, .green_processors = 2};
    Stream streams[] = {{&mps, 1, 0}, {&green, 1, 0}};
    pyk_f32_1c x = {data, 64};
    stand_in.version = 12040;
    for (Stream *stream = streams; stream < streams + 2; stream++) {
        EXPECT(!kernels_rotate(pyk_1d(4096, 512, stream), x));
        EXPECT_FAILURE(kernels_rotate(pyk_1d(4097, 512, stream), x), PYK_E_LAUNCH,
                       "hold 8 at once");
        EXPECT(!stream->is_ruined);
    }
}

static void the_driver_is_too_old(void) {
    EXPECT_FAILURE(launch(NULL), PYK_E_NO_DRIVER, "version 525");
}

static void a_variant_that_does_not_fit_is_not_submitted(void) {
    Stream stream = {primary(0), 1, 0};
    pyk_f32_1s_ro x = {data, 32, 1};
    pyk_f32_1s y = {data + 32, 32, 1};
    stand_in.tuned_thread_limit = 256;
    for (int round = 0; round < 2; round++) {
        EXPECT(!kernels_scale(pyk_1d(32, 512, &stream), 2, x, y));
        EXPECT(!strcmp(kernels_last_variant(), "general") &&
               !strcmp(stand_in.last.symbol, "scale"));
        EXPECT(!kernels_scale(pyk_1d(32, 256, &stream), 2, x, y));
        EXPECT(!strcmp(kernels_last_variant(), "fast"));
    }
    EXPECT(!stream.is_ruined && !stand_in.refused_launches && !*kernels_last_error());
}

static void nothing_ruins_a_capture(void) {
    Stream stream = {primary(0), 1, 0}, other = {stream.context, 0, 0};
    pyk_f32_1c_ro x = {data, 32};
    pyk_f32_1c y = {data + 32, 32};
    void *memory;
    stand_in.globally_captured = &stream;
    EXPECT(!launch(&stream) && !kernels_centre(&stream, x, y) && !kernels_load(&stream));
    EXPECT(!kernels_alloc(&memory, 4) && !kernels_upload(memory, data, 4, &other));
    EXPECT(!kernels_sync(&other, NULL) && !kernels_free(memory));
    EXPECT_FAILURE(kernels_sync(&stream, NULL), PYK_E_ARG, "captured");
    EXPECT_FAILURE(kernels_upload(data, data + 1, 4, &stream), PYK_E_ARG, "captured");
    EXPECT_FAILURE(kernels_shrink(&stream, y), PYK_E_ARG, "captured");
    EXPECT(!kernels_rotate(pyk_1d(8192, 512, &stream), y) && stand_in.cooperative_launches == 1);
    EXPECT_FAILURE(kernels_rotate(pyk_1d(8193, 512, &stream), y), PYK_E_LAUNCH, "hold 16 at once");
    EXPECT(!stream.is_ruined);
}

static pyk_status launch_with_shared(uint32_t bytes) {
    pyk_launch shape = pyk_1d(1, 32, NULL);
    pyk_f32_1c x = {data, 64};
    shape.shared_bytes = bytes;
    return kernels_reverse(shape, x);
}

static void shared_memory_is_allowed_on_each_gpu(void) {
    install_gpus(90, 90, 0, 0);
    for (int device = 0; device < 2; device++) {
        EXPECT(!kernels_set_device(device) && !launch_with_shared(90 << 10));
        EXPECT(!launch_with_shared(60 << 10) && !launch_with_shared(100 << 10));
        EXPECT_FAILURE(launch_with_shared((100 << 10) + 1), PYK_E_LAUNCH, "allows 102400");
    }
    EXPECT(!stand_in.refused_launches);
}

static void unloading_leaves_nothing(void) {
    pyk_f32_1c_ro x = {data, 32};
    pyk_f32_1c y = {data + 32, 32};
    EXPECT(!kernels_unload());
    for (int round = 0; round < 3; round++) {
        EXPECT(!kernels_load(NULL) && !launch(NULL) && !kernels_centre(NULL, x, y));
        EXPECT(stand_in.libraries && stand_in.pools == 1 && !kernels_unload());
        EXPECT(!stand_in.libraries && !stand_in.pools && !stand_in.allocations);
    }
    EXPECT(stand_in.primary[0].retains == 1);
}

#ifdef _WIN32
#define a_shared_library_has_its_own_stub abort
#else
/* plugin.so is another stub of the same kernels, with the prefix `plugin`. */
static void a_shared_library_has_its_own_stub(void) {
    for (int round = 0; round < 2; round++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_GLOBAL);
        pyk_status (*refuse)(pyk_launch, int32_t), (*unload)(void);
        EXPECT(plugin && !launch(NULL));
        *(void **)&refuse = dlsym(plugin, "plugin_refuse");
        *(void **)&unload = dlsym(plugin, "plugin_unload");
        EXPECT(!refuse(pyk_1d(1, 1, NULL), 0) && stand_in.libraries == 2);
        EXPECT(refuse(pyk_1d(1, 0, NULL), 0) == PYK_E_LAUNCH && !*kernels_last_error());
        EXPECT(!unload() && !dlclose(plugin) && stand_in.libraries == 1);
    }
}

#endif

static void *launch_many(void *number) {
    int device = *(int *)number % stand_in.gpus;
    pyk_f32_1c_ro x = {data, 32};
    pyk_f32_1c y = {data + 32, 32};
    EXPECT(!kernels_set_device(device));
    for (uint32_t i = 0; i < 50; i++) {
        EXPECT(!launch(NULL) && !launch_with_shared((49 + i) << 10) && !kernels_centre(NULL, x, y));
        EXPECT(!kernels_refuse(pyk_1d(1, 1, NULL), 0) && !kernels_sync(NULL, NULL));
        EXPECT_FAILURE(scale(NULL, 1, 2, NULL), PYK_E_ARG, "NULL");
        EXPECT(i != 25 || !kernels_load(NULL));
    }
    return NULL;
}

static void threads_on_one_gpu(void) {
    on_threads(THREADS, launch_many);
    EXPECT(!kernels_unload() && !stand_in.libraries && !stand_in.refused_launches);
}

static void threads_on_unlike_gpus(void) {
    install_gpus(80, 90, 120, 0);
    threads_on_one_gpu();
}

int main(int argc, char **argv) {
    static const Scenario all[] = {
        SCENARIO(each_gpu_gets_its_best_image),
        SCENARIO(a_launch_arrives_as_it_was_given),
        SCENARIO(no_gpu_is_guessed),
        SCENARIO(a_stream_brings_its_context),
        SCENARIO(a_loaded_launch_is_one_call),
        SCENARIO(a_reset_context_starts_again),
        SCENARIO(a_failure_is_not_remembered),
        SCENARIO(ptx_is_too_new),
        SCENARIO(a_refused_cubin_gives_way_to_ptx),
        SCENARIO(scratch_needs_no_pool),
        SCENARIO(a_grid_must_fit_its_context),
        SCENARIO(the_driver_is_too_old),
        SCENARIO(a_variant_that_does_not_fit_is_not_submitted),
        SCENARIO(nothing_ruins_a_capture),
        SCENARIO(shared_memory_is_allowed_on_each_gpu),
        SCENARIO(unloading_leaves_nothing),
        SCENARIO(a_shared_library_has_its_own_stub),
        SCENARIO(threads_on_one_gpu),
        SCENARIO(threads_on_unlike_gpus),
    };
    return RUN_SCENARIO(all, argc, argv);
}
