/* Records. */
#include "typeinfer/builtins/table.h"

const Builtin record_rows[] = {
    {0},
};
