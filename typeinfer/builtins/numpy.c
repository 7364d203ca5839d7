/* NumPy's functions on arrays. */
#include "typeinfer/builtins/table.h"

const Builtin numpy_rows[] = {
    {0},
};
