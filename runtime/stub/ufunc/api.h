/* What the header of a file with ufuncs declares beside core.h. It is frozen likewise. */
#pragma once

#ifndef PYK1_UFUNC
#define PYK1_UFUNC
enum {
    PYK_BY_VALUE = -1,             /* as an operand's ndim: its `value` is the operand */
    PYK_ALL_AXES = -2147483647 - 1 /* as a reduction's axis */
};
#endif
