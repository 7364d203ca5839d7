/* `cmath`. */
#include "typeinfer/builtins/table.h"

const Builtin cmath_rows[] = {
    {0},
};
