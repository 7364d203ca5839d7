/* The calls that are taken to change nothing. Any other that is not made loses its arguments. */
#include <string.h>

#include "frontend/eval/skip/walk.h"
#include "frontend/eval/tables/operations.h"

/* Printing, plotting, logging and saving, in whichever package. */
static const char observers[] =
    " print pprint display format plot scatter bar hist imshow matshow contour contourf pcolormesh"
    " semilogx semilogy loglog debug info warning error save savez savez_compressed savetxt dump"
    " dumps imsave imwrite assert_allclose assert_array_equal assert_almost_equal ";

typedef enum {
    GIVES_NEW,   /* the result shares nothing with the arguments */
    GIVES_COPY,  /* it has a container's items, or a copy of an array */
    GIVES_ITEMS, /* it has some of the items, or is one */
    GIVES_VIEW,
} Gives;

static const struct {
    const char *package; /* "" for methods, whose receiver is not among the `count` */
    size_t count;
    Gives gives;
    const char *names;
} readers[] = {
    {"builtins", SIZE_MAX, GIVES_NEW,
     " abs all any bool callable complex divmod float hasattr id int isinstance issubclass len pow"
     " range repr round str "},
    {"builtins", SIZE_MAX, GIVES_ITEMS, " dict enumerate list reversed set sorted tuple zip "},
    {"builtins", 1, GIVES_ITEMS, " max min sum "},
    {"numba", SIZE_MAX, GIVES_NEW, " prange typeof "},
    {"numba.cuda", 1, GIVES_NEW, " device_array device_array_like to_device "},
    {"numba.cuda.const", 1, GIVES_NEW, " array_like "},
    {"numpy", 1, GIVES_NEW,
     " all any argmax argmin argsort array bincount concatenate copy cumsum diff empty empty_like"
     " full hstack max mean median min ones ones_like prod repeat roll round sort stack std sum"
     " tile unique var vstack zeros zeros_like "},
    {"numpy", 2, GIVES_NEW,
     " allclose array_equal convolve corrcoef correlate cov cross dot inner isclose kron matmul"
     " outer percentile polyval searchsorted take tensordot "},
    {"numpy", 3, GIVES_NEW, " clip interp where "},
    {"numpy", 1, GIVES_VIEW, " asarray ascontiguousarray ravel reshape transpose "},
    {"numpy", SIZE_MAX, GIVES_VIEW, " einsum "},
    {"numpy.linalg", 2, GIVES_NEW, " det inv norm solve "},
    {"cupy", 1, GIVES_NEW, " array asarray "},
    {"_pyk.host", 1, GIVES_NEW, " dtype fact numba_type "},
    {"", 0, GIVES_NEW,
     " all any argmax argmin astype count flatten index item max mean min prod std sum tobytes"
     " tofile tolist var "},
    {"", 1, GIVES_NEW, " dot "},
    {"", 0, GIVES_COPY, " copy get items keys values "},
    {"", 0, GIVES_VIEW, " ravel reshape transpose "},
};

static Use use_for(Gives gives, Use result) {
    Use uses[] = {READ, COPIED, ITERATED, ESCAPES};
    return unless_only_read(result, uses[gives]);
}

/* With these, a reader calls a function on the items, or may give its argument back. */
static bool has_active_keyword(Symbols keywords) {
    VEC_EACH (keyword, keywords)
        if (!*keyword || has_word(" key copy ", *keyword)) return true;
    return false;
}

static Reader listed_reader(Bytes package, const char *name, Use result) {
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (!bytes_equal(package, bytes_of(readers[i].package)) ||
            !has_word(readers[i].names, name))
            continue;
        Use use = use_for(readers[i].gives, result);
        return (Reader){use, use, readers[i].count};
    }
    return (Reader){.receiver = ESCAPES};
}

Reader find_reader(Evaluator *ev, const char *library, const char *spelling, size_t positional,
                   Symbols keywords, Use result) {
    const char *dot = library ? strrchr(library, '.') : NULL, *name = dot ? dot + 1 : spelling;
    Bytes package = dot ? (Bytes){library, (size_t)(dot - library)} : bytes_of("");
    if (name && (has_word(observers, name) || bytes_equal(package, bytes_of("math"))))
        return (Reader){ESCAPES, READ, SIZE_MAX};
    if (!name || has_active_keyword(keywords)) return (Reader){.receiver = ESCAPES};
    const Ufunc *ufunc = bytes_equal(package, bytes_of("numpy")) ? find_ufunc(ev, name) : NULL;
    if (ufunc) return (Reader){ESCAPES, READ, ufunc_arity(ufunc)};
    bool picks_one = positional > 1 && dot && has_word(" builtins.max builtins.min ", library);
    return picks_one ? (Reader){ESCAPES, result, SIZE_MAX} : listed_reader(package, name, result);
}
