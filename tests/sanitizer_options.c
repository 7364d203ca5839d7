/* Linked into the sanitised compiler and unit tests, so that these hold in whatever environment a
 * test gives them. They are called before the coverage counters exist.
 * The status is one that no test expects; the usual 1 means "source error". */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitisers' own hooks
__attribute__((no_profile_instrument_function)) const char *__asan_default_options(void) {
    return "exitcode=70:allocator_may_return_null=1:quarantine_size_mb=16:malloc_context_size=4";
}

__attribute__((no_profile_instrument_function)) const char *__ubsan_default_options(void) {
    return "exitcode=70:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
