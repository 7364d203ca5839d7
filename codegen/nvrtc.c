#include "codegen/nvrtc.h"

#include <dlfcn.h>
#include <glob.h>
#include <string.h>

#include "compiler/base/file.h"

/* Every function returns 0 for success. */
// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(CreateProgram, (void **, const char *, const char *, int, const char **, const char **)) \
    X(CompileProgram, (void *, int, const char **)) \
    X(GetProgramLogSize, (void *, size_t *)) \
    X(GetProgramLog, (void *, char *)) \
    X(GetPTXSize, (void *, size_t *)) \
    X(GetPTX, (void *, char *)) \
    X(DestroyProgram, (void **))

typedef struct {
#define X(name, parameters) int (*name) parameters;
    NVRTC_FUNCTIONS(X)
#undef X
} Nvrtc;
// clang-format on

static const char *const library_names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"};

/* NVRTC asks for its companion by name alone, which works only if that is loaded already. */
static void load_companion(Arena *arena, const char *folder) {
    glob_t found;
    if (glob(path_join(arena, folder, "libnvrtc-builtins.so.*"), 0, NULL, &found) == 0)
        dlopen(found.gl_pathv[0], RTLD_NOW);
    globfree(&found);
}

/* The one that belongs with ptxas comes first, since ptxas cannot read a newer one's PTX. */
static void *open_library(Arena *arena, const Toolkit *toolkit) {
    static const char *const folders[] = {"../lib64", "../lib", "../../cuda_nvrtc/lib"};
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(folders) * COUNT_OF(library_names); i++) {
        const char *path =
            toolkit_beside_ptxas(arena, toolkit,
                                 path_join(arena, folders[i / COUNT_OF(library_names)],
                                           library_names[i % COUNT_OF(library_names)]));
        if (path && (library = dlopen(path, RTLD_NOW)))
            load_companion(arena, path_folder(arena, path));
    }
    for (size_t i = 0; !library && i < COUNT_OF(library_names); i++)
        library = dlopen(library_names[i], RTLD_NOW);
    return library;
}

static bool load(Arena *arena, const Toolkit *toolkit, Nvrtc *nvrtc) {
    void *library = open_library(arena, toolkit);
    bool found = library != NULL;
#define X(name, parameters)                                                                        \
    found = found && (*(void **)&nvrtc->name = dlsym(library, "nvrtc" #name));
    NVRTC_FUNCTIONS(X)
#undef X
    return found;
}

static Bytes fetch(Arena *arena, void *program, int (*get_size)(void *, size_t *),
                   int (*get)(void *, char *)) {
    size_t size = 0;
    get_size(program, &size);
    char *text = ARENA_ARRAY(arena, char, size + 1);
    get(program, text);
    return bytes_of(text);
}

static Strings compiler_options(Arena *arena, const Toolkit *toolkit, const LinkedFile *file,
                                const char *arch) {
    const char *bin = path_folder(arena, path_absolute(arena, toolkit->ptxas));
    Strings options = {0};
    VEC_PUSH(arena, options, "--relocatable-device-code=true");
    VEC_PUSH(arena, options,
             arena_printf(arena, "--gpu-architecture=compute_%s", arch + strlen("sm_")));
    Strings folders =
        LIST_OF(Strings, const char *, path_folder(arena, file->name),
                path_folder(arena, file->span.source->path), path_join(arena, bin, "../include"),
                path_join(arena, bin, "../include/cccl"));
    VEC_EACH (folder, folders)
        VEC_PUSH(arena, options, arena_printf(arena, "--include-path=%s", *folder));
    return options;
}

Bytes compile_cuda_source(Arena *arena, Diags *diags, const Toolkit *toolkit,
                          const LinkedFile *file, const char *arch, const char **log) {
    Nvrtc nvrtc;
    void *program;
    if (!load(arena, toolkit, &nvrtc) ||
        nvrtc.CreateProgram(&program, file->contents.data, file->name, 0, NULL, NULL)) {
        diag_help(diag_error(diags, (Span){0},
                             "`%s` is CUDA C++, and NVIDIA's NVRTC cannot be loaded", file->name),
                  "install the CUDA Toolkit, or the `nvidia-cuda-nvrtc` wheel beside "
                  "`nvidia-cuda-nvcc`; or link PTX instead");
        return (Bytes){0};
    }
    Strings options = compiler_options(arena, toolkit, file, arch);
    Bytes ptx = {0};
    if (nvrtc.CompileProgram(program, (int)options.count, options.items))
        *log = fetch(arena, program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog).data;
    else
        ptx = fetch(arena, program, nvrtc.GetPTXSize, nvrtc.GetPTX);
    nvrtc.DestroyProgram(&program);
    return ptx;
}
