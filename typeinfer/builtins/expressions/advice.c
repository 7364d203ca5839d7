/* What to do instead of NumPy's functions that compiled code lacks. */
#include "typeinfer/builtins/expressions/expressions.h"

const char *advice_for_numpy(const char *name) {
    static const char on_host[] = "do this outside the compiled function";
    static const char general[] =
        "whether its result is complex depends on the data: for a symmetric "
        "matrix use `np.linalg.eigh`, or do this outside the compiled function";
    static const char polynomial[] =
        "keep the coefficients in an array, for `np.polyval` and `np.polyfit`";
    static const char masked[] = "keep the mask as an array, and write `a[~mask]` or `where=~mask`";
    static const char generator[] = "make the generator with `np.random.default_rng()`";
    static const char matrix[] = "use an array with two axes, and multiply with `@`";
    // clang-format off
    static const char *const advice[][2] = {
        {"linalg.eig", general}, {"linalg.eigvals", general}, {"roots", general},
        {"real_if_close", "its dtype would depend on the data: write `.real`"},
        {"polynomial", polynomial}, {"poly", polynomial}, {"polydiv", on_host},
        {"ma", masked}, {"matrix", matrix}, {"asmatrix", matrix}, {"mat", matrix}, {"bmat", "use `np.block`"},
        {"linalg.tensorsolve", "reshape to a matrix, and use `np.linalg.solve`"},
        {"linalg.tensorinv", "reshape to a matrix, and use `np.linalg.inv`"},
        {"random.Generator", generator}, {"random.PCG64", generator}, {"random.MT19937", generator},
        {"random.Philox", generator}, {"random.SeedSequence", generator},
        {"random", "transform `np.random.random`, or pass the numbers in as an array"},
        {"frompyfunc", "use `np.vectorize`"}, {"apply_over_axes", "give the reduction a tuple of axes"},
        {"broadcast", "use `np.broadcast_arrays`"}, {"mask_indices", "use `np.nonzero`"},
        {"resize", "write `a = np.resize(a, shape)`"}, {"require", "use `np.ascontiguousarray`"},
        {"frombuffer", "use `a.view(dtype)`"}, {"isdtype", "use `np.issubdtype`"},
        {"isnat", "pass times as int64 counts"},
        {"geterr", on_host}, {"dtypes", on_host}, {"info", on_host}, {"tobytes", on_host}, {"tofile", on_host},
        {"load", on_host}, {"loadtxt", on_host}, {"genfromtxt", on_host}, {"fromfile", on_host},
        {"save", on_host}, {"savetxt", on_host}, {"savez", on_host},
    };
    // clang-format on
    const char *rest =
        starts_with(name, "numpy.") || starts_with(name, "array.") ? name + sizeof "numpy" : "";
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        size_t length = bytes_of(advice[i][0]).size;
        if (starts_with(rest, advice[i][0]) && (!rest[length] || rest[length] == '.'))
            return advice[i][1];
    }
    return NULL;
}
