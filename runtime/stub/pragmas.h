/* What comes first in a stub, so that it compiles quickly and quietly under any flags. */
#pragma once

#define PYK_IN_STUB

/* Plans have unused values, truths used as numbers, and comparisons that their types decide. */
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Wbool-operation"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#else
#pragma warning(disable : 4100 4101 4127 4146 4189 4204 4221 4244 4267 4505 4804 4805)
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wlanguage-extension-token"
#pragma clang diagnostic ignored "-Wparentheses-equality"
#pragma clang diagnostic ignored "-Wunused-function"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wbool-compare"
#endif

/* Optimising takes most of a C compiler's time, and pays only for the helpers that a plan may run
 * in a loop. All else is compiled *plainly*. An unused function costs nothing if it is inline. */
#ifdef _MSC_VER
#define PYK_PLAIN
#define PYK_COLD static inline
#elif defined(__clang__)
#define PYK_PLAIN __attribute__((optnone, noinline))
#define PYK_COLD PYK_PLAIN static
#else
#define PYK_PLAIN __attribute__((optimize("O0")))
#define PYK_COLD PYK_PLAIN static inline
#endif
#define PYK_HELPER static inline

#ifdef _MSC_VER
#define PYK_TINY static __forceinline
#define PYK_ALIGNED __declspec(align(16))
#define PYK_PER_THREAD __declspec(thread)
#else
#define PYK_TINY static inline __attribute__((always_inline))
#define PYK_ALIGNED __attribute__((aligned(16)))
#define PYK_PER_THREAD __thread
#endif

#ifdef _WIN32
#define PYK_FORMATS
#else
#define PYK_FORMATS __attribute__((format(printf, 2, 3)))
#endif
