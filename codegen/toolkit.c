#include "codegen/toolkit.h"

#include <glob.h>
#include <stdlib.h>

#include "compiler/base/file.h"
#include "compiler/base/process.h"

static void add_root(Arena *arena, Strings *roots, const char *root) {
    if (!root || !*root) return;
    VEC_EACH (known, *roots)
        if (string_equal(*known, root)) return;
    VEC_PUSH(arena, *roots, root);
}

static const char *root_of_program(Arena *arena, const char *path) {
    return path ? path_folder(arena, path_folder(arena, path_absolute(arena, path))) : NULL;
}

/* Where `pip install` puts NVIDIA's compiler under a prefix: from CUDA 13 on, and for CUDA 12. */
static void add_wheels(Arena *arena, Strings *roots, const char *prefix, const char *below) {
    if (!prefix) return;
    Text pattern = {.arena = arena};
    for (; *prefix; prefix++) text_addf(&pattern, *prefix == '/' ? "%c" : "\\%c", *prefix);
    text_addf(&pattern, "%s/lib/python3*/*-packages/nvidia/{cu[1-9][0-9],cuda_nvcc}", below);
    glob_t found;
    if (glob(text_string(&pattern), GLOB_BRACE, NULL, &found)) return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_root(arena, roots, arena_printf(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
}

static Strings usual_roots(Arena *arena) {
    Strings roots = {0};
    add_root(arena, &roots, getenv("CUDA_HOME"));
    add_root(arena, &roots, getenv("CUDA_PATH"));
    add_root(arena, &roots, root_of_program(arena, find_on_path(arena, "ptxas")));
    add_root(arena, &roots, getenv("CONDA_PREFIX"));
    add_root(arena, &roots, "/usr/local/cuda");
    add_root(arena, &roots, "/opt/cuda");
    const char *ours = root_of_program(arena, "/proc/self/exe");
    bool is_installed = is_folder(path_join(arena, ours, "share/pyk2cubin"));
    add_root(arena, &roots,
             path_join(arena, ours, is_installed ? "lib/pyk2cubin/cuda" : ".deps/cuda"));
    add_wheels(arena, &roots, ours, "");
    add_wheels(arena, &roots, getenv("VIRTUAL_ENV"), "");
    add_wheels(arena, &roots, getenv("CONDA_PREFIX"), "");
    add_wheels(arena, &roots, getenv("HOME"), "/.local");
    add_wheels(arena, &roots, "/usr/local", "");
    add_root(arena, &roots, "/usr");
    return roots;
}

/* `found`, unless that is NULL and the file exists. */
static const char *first_found(Arena *arena, const char *found, const char *root,
                               const char *name) {
    if (found) return found;
    const char *path = arena_printf(arena, "%s/%s", root, name);
    return is_file(path) ? path : NULL;
}

Toolkit toolkit_find(Arena *arena, const char *only_root) {
    static const char *const libdevices[] = {"nvvm/libdevice/libdevice.10.bc",
                                             "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"};
    Toolkit toolkit = {0};
    if (!only_root) only_root = getenv("PYK2CUBIN_CUDA_PATH");
    if (only_root && *only_root)
        add_root(arena, &toolkit.roots, only_root);
    else
        toolkit.roots = usual_roots(arena);
    VEC_EACH (root, toolkit.roots) {
        toolkit.ptxas = first_found(arena, toolkit.ptxas, *root, "bin/ptxas");
        for (size_t i = 0; i < COUNT_OF(libdevices); i++)
            toolkit.libdevice = first_found(arena, toolkit.libdevice, *root, libdevices[i]);
    }
    return toolkit;
}

void toolkit_report_missing(Diags *diags, const Toolkit *toolkit, const char *what) {
    Text roots = {.arena = diags->arena};
    VEC_EACH (root, toolkit->roots) text_addf(&roots, "%s%s", roots.size ? ", " : "", *root);
    Diag *diag = diag_error(diags, (Span){0}, "cannot find NVIDIA's %s", what);
    diag_note(diag, (Span){0}, "looked for bin/ptxas and nvvm/libdevice/libdevice.10.bc under %s",
              text_string(&roots));
    diag_help(diag, "install the CUDA Toolkit, or run `pip install --target DIR nvidia-cuda-nvcc` "
                    "and pass `--cuda-path DIR/nvidia/cu13`");
}

const char *toolkit_beside_ptxas(Arena *arena, const Toolkit *toolkit, const char *name) {
    const char *path =
        path_join(arena, path_folder(arena, path_absolute(arena, toolkit->ptxas)), name);
    return is_file(path) ? path : NULL;
}
