/* codegen/arch.h: the GPU architectures that we compile for. */
#pragma once

#include "compiler/compiler.h"

typedef struct {
    unsigned sm; /* as in 90 */
    char suffix; /* 'a' for that one chip, 'f' for its family, or 0 */
} Arch;
typedef VEC(Arch) Archs;

enum { DEFAULT_SM = 75 };

/* Reads "sm_90", "sm_90a" or "compute_90". False unless it is one that we know. */
bool arch_parse(const char *text, Arch *arch);
const char *arch_name(Arena *arena, Arch arch);
const char *known_arch_names(Arena *arena); /* with ", " between them */
Archs known_archs(Arena *arena);

/* The newest architecture that we know and whose code a GPU of capability `sm` can run. */
Arch arch_for_gpu(unsigned sm);
