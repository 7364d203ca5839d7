#include "compiler/passes/passes.h"

void warn_of_double_promotion(Compiler *c, const IrFunc *kernel) {
    (void)c;
    (void)kernel;
}
