/* compiler/compiler.h: the state of one compilation, which every stage is handed.
 * Compilations share nothing, so several may run on different threads. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/base/fatal.h"
#include "compiler/base/limits.h"
#include "compiler/base/map.h"
#include "compiler/tuning.h"

/* An interned string: equal symbols of one compilation are the same pointer. */
typedef const char *Symbol;
typedef VEC(Symbol) Symbols;

typedef enum { TARGET_CUDA, TARGET_CPU } Target;

/* The choices that change what is compiled. */
typedef struct {
    Target target;
    unsigned lowest_sm;    /* the oldest GPU to be served, as in 75 */
    unsigned optimization; /* 0 to 3 */
    bool weak_literals;    /* under Numba's rules too, a Python number adapts to its neighbour */
    bool fast_math, no_fma, line_info, debug, sanitize;
    bool bounds_check, no_bounds_check; /* with neither, only array functions check indices */
    bool any_random_stream;             /* code that seeds its generator may get ours */
    unsigned max_registers;             /* 0: no limit */
    Tuning tuning;
} Settings;

/* Whether every GPU to be served has the operations of compiler/ir/matrices.h. */
static inline bool has_tensor_cores(const Settings *settings) {
    return settings->target == TARGET_CUDA && settings->lowest_sm >= 80;
}

typedef struct {
    Arena *arena;
    Diags diags;
    Settings settings;
    Table symbols, types;
    Strings inputs; /* every file that was read, for the depfile */
} Compiler;

Compiler *compiler_new(Arena *arena, Settings settings);

void compiler_add_input(Compiler *c, const char *path); /* unless it is there */

Symbol intern(Compiler *c, const char *string);
Symbol intern_bytes(Compiler *c, Bytes bytes);

/* The index of `symbol`, or `symbols.count` when it is absent. */
size_t symbols_find(Symbols symbols, Symbol symbol);
bool symbols_contain(Symbols symbols, Symbol symbol);
