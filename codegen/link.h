/* codegen/link.h: links kernels with the code that `link=` names, through NVIDIA's nvlink.
 * Such a program is one image, so the linked code's globals exist once. It has no PTX for newer
 * GPUs, since its own PTX is incomplete. */
#pragma once

#include "codegen/images.h"
#include "compiler/ir/linked.h"

typedef struct {
    VEC(const IrNode *) calls;     /* the first of each declared function */
    VEC(const LinkedFile *) files; /* each once */
} Links;

/* What the program's kernels call and link. Reports names that clash. */
Links find_links(Arena *arena, Diags *diags, const Program *program);

static inline bool needs_linking(const Links *links) {
    return links->calls.count || links->files.count;
}

/* Links the relocatable cubin `ours`. The result has no data after an error, which is at the Python
 * line that is to blame where there is one. nvlink's figures are appended to `*log`. */
Bytes link_cubin(Arena *arena, Diags *diags, const Links *links, const ImageOptions *options,
                 Arch arch, Bytes ours, const char **log);
