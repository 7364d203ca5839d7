/* frontend/eval/external.h: `cuda.declare_device`, and the files that `link=` names. */
#pragma once

#include "compiler/ir/linked.h"
#include "frontend/eval/object.h"

typedef struct {
    IrExternal external; /* its files are read at the first call */
    Signature signature;
    const Object *link; /* as given, or NULL */
    Diag *problem;      /* with the arguments; reported if the function is called */
} Declaration;

/* NULL unless `object` came from `cuda.declare_device`. */
Declaration *object_declaration(const Object *object);

/* Reads the files of a `link=` value that is written at `span`, and adds them to the compiler's
 * inputs. A relative path starts beside that Python file, or else in the current folder.
 * NULL after reporting. */
const LinkedFiles *read_linked_files(Compiler *c, Diags *diags, const Object *link, Span span);
