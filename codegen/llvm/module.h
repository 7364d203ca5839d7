/* codegen/llvm/module.h: one image through LLVM: typed SSA in, PTX or an object file out.
 * Each call has an LLVM context of its own, so calls may run on different threads. */
#pragma once

#include "codegen/images.h"

/* Gives optimised LLVM IR, assembly or, for the CPU, an object file, as `options->stop` asks.
 * The result has no data after a missing or unreadable libdevice has been reported. */
Bytes compile_module(Arena *arena, Diags *diags, const Program *program, Image *image,
                     const ImageOptions *options);

const char *llvm_version(Arena *arena);
