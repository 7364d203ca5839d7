/* What comes first in a stub, so that it compiles quickly and quietly under any flags. */
#pragma once

/* Plans have unused values, truths used as numbers, and comparisons that their types decide. */
#pragma GCC diagnostic ignored "-Wbool-operation"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"

/* Optimising takes most of a C compiler's time, and pays only for the helpers that a plan may run
 * in a loop. All else is compiled *plainly*. An unused function costs nothing if it is inline. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wparentheses-equality"
#define PYK_PLAIN __attribute__((optnone, noinline))
#define PYK_COLD PYK_PLAIN static __attribute__((unused))
#else
#pragma GCC diagnostic ignored "-Wbool-compare"
#define PYK_PLAIN __attribute__((optimize("O0")))
#define PYK_COLD PYK_PLAIN static inline __attribute__((unused))
#endif

#define PYK_HELPER static inline __attribute__((unused))
#define PYK_TINY static inline __attribute__((unused, always_inline))
#define PYK_ALIGNED __attribute__((aligned(16)))
