/* codegen/llvm/pipeline.h: which of LLVM's passes run. */
#pragma once

#include "codegen/images.h"

/* As LLVMRunPasses takes them. */
const char *llvm_pipeline(Arena *arena, const Program *program, const Image *image,
                          const Settings *settings);
