/* codegen/nvrtc.h: compiles linked CUDA C++ with NVIDIA's NVRTC, which is loaded only for that. */
#pragma once

#include "codegen/toolkit.h"
#include "compiler/ir/linked.h"

/* Relocatable PTX for `arch`, as in "sm_90". When the result has no data, either `*log` holds the
 * compiler's messages or a missing NVRTC was reported. */
Bytes compile_cuda_source(Arena *arena, Diags *diags, const Toolkit *toolkit,
                          const LinkedFile *file, const char *arch, const char **log);
