/* codegen/stub/dlpack.h: the _dl functions, which take DLPack tensors and call the typed ones.
 * There is one for each signature of a kernel or array function, and one for each ufunc. */
#pragma once

#include "codegen/stub/writer.h"

/* `prototypes` has one for each of the program's entry points. */
void declare_dlpack(Declarer *d);
void define_dlpack(Text *out, const CInterface *interface);
