#include "typeinfer/mode.h"

bool modes_equal(Mode a, Mode b) {
    return a.dialect == b.dialect && a.rules == b.rules && a.weak_literals == b.weak_literals &&
           a.in_array_function == b.in_array_function && a.checks_divisors == b.checks_divisors &&
           a.trusts_prange == b.trusts_prange && a.locals == b.locals &&
           a.fast_math == b.fast_math && a.shows_variables == b.shows_variables &&
           a.caching == b.caching;
}

Mode mode_under(Mode mode, Rules rules) {
    mode.rules = rules;
    mode.locals = NULL;
    mode.weak_literals = rules == RULES_PYTHON;
    return mode;
}

static Mode with_dialect(const Settings *settings, Mode mode, Rules dialect) {
    mode = mode_under(mode, dialect);
    mode.dialect = dialect;
    mode.weak_literals |= settings->weak_literals;
    return mode;
}

static Mode cuda_mode(const Settings *settings, Mode caller, const Jit *jit) {
    Mode mode = with_dialect(settings, caller, RULES_CUDA);
    mode.checks_divisors = jit->debug || settings->debug;
    mode.trusts_prange = false;
    mode.fast_math = jit->options.fast_math || settings->fast_math;
    return mode;
}

/* As in Numba, a function that sets no `fastmath` or `error_model` has its caller's. */
static Mode numba_cpu_mode(const Settings *settings, Mode caller, const Jit *jit) {
    Mode mode = with_dialect(settings, caller, RULES_NUMBA_CPU);
    ErrorModel model = jit->kind == JIT_CPU ? jit->error_model : ERROR_MODEL_NUMPY;
    bool callers_checks = caller.dialect == RULES_PYTHON || caller.checks_divisors;
    mode.checks_divisors = settings->debug || model == ERROR_MODEL_PYTHON ||
                           (model == ERROR_MODEL_INHERITED && callers_checks);
    mode.trusts_prange = jit->is_parallel;
    mode.locals = jit->locals.entries.count ? &jit->locals : NULL;
    mode.fast_math |= jit->options.fast_math;
    return mode;
}

Mode callee_mode(const Settings *settings, Mode caller, const Jit *jit) {
    if (!jit || jit->is_interpreted) return with_dialect(settings, caller, caller.dialect);
    return caller.dialect == RULES_CUDA || jit->targets_cuda
               ? cuda_mode(settings, caller, jit)
               : numba_cpu_mode(settings, caller, jit);
}

/* What calls an entry point is, in its author's program, Python. */
static Mode python_mode(const Settings *settings, const Jit *jit) {
    Mode mode = {.trusts_prange = true, .fast_math = settings->fast_math};
    bool has_lines = jit->debug || settings->debug || jit->options.line_info || settings->line_info;
    mode.shows_variables = has_lines && (jit->no_opt || !settings->optimization);
    return with_dialect(settings, mode, RULES_PYTHON);
}

Mode kernel_mode(const Settings *settings, const Jit *jit) {
    return cuda_mode(settings, python_mode(settings, jit), jit);
}

Mode ufunc_mode(const Settings *settings, const Jit *jit) {
    return callee_mode(settings, python_mode(settings, jit), jit);
}

Mode array_function_mode(const Settings *settings, const Jit *jit) {
    Mode mode = callee_mode(settings, python_mode(settings, jit), jit);
    mode.in_array_function = true;
    mode.shows_variables = false;
    return mode;
}

/* Numba runs only the outermost `prange` in parallel, and its body under NumPy's error model. */
Mode prange_body_mode(const Settings *settings, Mode mode) {
    if (mode.rules != RULES_NUMBA_CPU) return mode;
    mode.trusts_prange = false;
    mode.checks_divisors = settings->debug;
    return mode;
}
