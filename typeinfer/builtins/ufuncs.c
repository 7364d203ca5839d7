/* NumPy's ufuncs on scalars. */
#include "typeinfer/builtins/table.h"

const Builtin ufunc_rows[] = {
    {0},
};
