/* codegen/images.h: compiles a program's kernels to machine code.
 * For CUDA the kernels are spread over several images, which LLVM and ptxas work on in parallel.
 * The split depends only on the program, so the output is the same on every machine. The first
 * image holds every general variant. For the CPU there is one object file. */
#pragma once

#include "codegen/arch.h"
#include "codegen/toolkit.h"
#include "compiler/program.h"

typedef enum { STOP_AT_LLVM, STOP_AT_ASSEMBLY, STOP_AT_BINARY } Stop;

#ifdef __aarch64__
#define THIS_MACHINE "aarch64"
#else
#define THIS_MACHINE "x86_64"
#endif

typedef struct {
    Settings settings;
    Archs archs; /* not empty, for CUDA */
    Toolkit toolkit;
    Strings ptxas_options;
    Strings prefix_maps; /* OLD=NEW, for the paths in line information */
    const char *machine; /* of the CPU target: "x86_64" or "aarch64" */
    bool for_this_cpu;   /* else for every one of that kind */
    Stop stop;
} ImageOptions;

typedef struct {
    VEC(size_t) kernels; /* indices in the program */
    Bytes text;      /* LLVM IR or assembly, whichever came last; PTX for the oldest architecture */
    Bytes *binaries; /* a cubin for each architecture, or the object file */
    const char **logs; /* for each architecture: what ptxas and nvlink said of resources */
    VEC(const IrStorage *) stand_ins; /* the tables that those lack; see codegen/tables.h */
    bool raises;
    bool is_linked; /* with outside code, which the PTX lacks */
} Image;
typedef VEC(Image) Images;

/* Returns EXIT_OK, or another status after reporting. */
ExitStatus build_images(Compiler *c, const Program *program, const ImageOptions *options,
                        Images *images);
