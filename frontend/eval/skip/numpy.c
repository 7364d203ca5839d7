/* Which arrays NumPy's functions write, and which they give views of, for calls that are not made.
 */
#include "frontend/eval/skip/walk.h"

/* By the position at which `out` may stand, counting the array. */
// clang-format off
static const char *const functions_with_out[] = {
    [1] = " abs absolute acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh"
          " bitwise_count bitwise_invert bitwise_not cbrt ceil conj conjugate cos cosh deg2rad degrees"
          " exp exp2 expm1 fabs fix floor frexp invert isfinite isinf isnan isnat isneginf isposinf log"
          " log10 log1p log2 logical_not modf negative positive rad2deg radians reciprocal rint sign"
          " signbit sin sinh spacing sqrt square tan tanh trunc ",
    [2] = " add amax amin arctan2 around atan2 bitwise_and bitwise_left_shift bitwise_or"
          " bitwise_right_shift bitwise_xor concat concatenate copysign divide divmod equal float_power"
          " floor_divide fmax fmin fmod gcd greater greater_equal heaviside hypot lcm ldexp left_shift"
          " less less_equal logaddexp logaddexp2 logical_and logical_or logical_xor matmul matvec"
          " maximum median minimum mod multiply nanargmax nanargmin nanmax nanmedian nanmin nextafter"
          " not_equal outer pow power ptp remainder right_shift stack subtract true_divide vecdot"
          " vecmat ",
    [3] = " accumulate nancumprod nancumsum nanmean nanpercentile nanprod nanquantile nanstd nansum"
          " nanvar percentile quantile reduce ",
    [4] = " fft fft2 fftn hfft ifft ifft2 ifftn ihfft irfft irfft2 irfftn is_busday reduceat rfft rfft2"
          " rfftn ",
    [5] = " busday_count ",
    [6] = " busday_offset ",
};

/* Likewise the methods of arrays, which are functions too, and of random generators. */
static const char *const methods_with_out[] = {
    [2] = " all any argmax argmin choose dot max min round ",
    [3] = " clip compress cumprod cumsum mean prod random standard_normal std sum take var ",
    [4] = " standard_exponential standard_gamma ",
    [5] = " trace ",
};

static const char first_is_written[] =
    " at copyto fill_diagonal place put put_along_axis putmask shuffle ";
static const char give_a_view[] =
    " as_strided asanyarray asarray asarray_chkfinite ascontiguousarray asfortranarray asmatrix"
    " atleast_1d atleast_2d atleast_3d broadcast_to expand_dims flip fliplr flipud from_dlpack"
    " frombuffer imag matrix_transpose moveaxis ndarray permute_dims ravel real real_if_close require"
    " reshape rollaxis rot90 squeeze swapaxes transpose trim_zeros ";
static const char give_views[] =
    " array_split broadcast_arrays dsplit hsplit ix_ nditer split unstack vsplit ";
// clang-format on

static size_t position_in(const char *const *lists, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (lists[i] && has_word(lists[i], name)) return i;
    return SIZE_MAX;
}

static Objects arrays_in(const Skip *skip, Objects objects) {
    Objects found = views_of(skip, objects, 0, 0);
    VEC_EACH (each, objects)
        if ((*each)->kind == OBJECT_TUPLE)
            add_referents(skip, &found, views_of(skip, contents_of(skip, *each, NULL), 0, 0));
    return found;
}

/* What `*x` or `**x` holds is seldom an `out`, so it is only put in doubt. */
static void change_outs(const Skip *skip, PassedList passed, size_t position, Span span) {
    for (size_t i = 0; i < passed.count; i++) {
        Passed each = passed.items[i];
        bool is_out = each.keyword ? string_equal(each.keyword, "out") : i >= position;
        if (position != SIZE_MAX && (each.is_spread || each.is_mapping))
            hand_over(skip, arrays_in(skip, each.referents), NULL, span);
        else if (is_out)
            change_all(skip, arrays_in(skip, each.referents), NOTHING, span);
    }
}

void change_method_outs(const Skip *skip, Symbol name, PassedList passed, size_t receivers,
                        Span span) {
    size_t position = position_in(methods_with_out, COUNT_OF(methods_with_out), name);
    if (position != SIZE_MAX) change_outs(skip, passed, position - 1 + receivers, span);
}

/* Without a positional argument, any keyword may name it. */
static Objects first_operand(const LibraryCall *call) {
    bool is_named = call->passed.count && call->passed.items[0].keyword;
    return is_named ? all_passed(call->skip, call->passed, 0) : call->first;
}

static Objects views_given(const LibraryCall *call, const char *name) {
    const Skip *skip = call->skip;
    Objects all = all_passed(skip, call->passed, 0);
    bool may_not_copy = call->passed.count > 1 && has_keyword(call, "copy");
    if (has_word(give_views, name) || (may_not_copy && string_equal(name, "meshgrid")))
        return new_list(call, 0, all);
    if (string_equal(name, "einsum") && call->passed.count == 2) return views_of(skip, all, 0, 0);
    if (!has_word(give_a_view, name) && !(may_not_copy && has_word(" array nan_to_num ", name)))
        return NOTHING;
    size_t rank = has_word(" reshape broadcast_to ", name) ? rank_given(call)
                  : string_equal(name, "atleast_3d")       ? 3
                  : string_equal(name, "atleast_2d")       ? 2
                                                           : 0;
    return views_of(skip, string_equal(name, "ndarray") ? all : first_operand(call),
                    string_equal(name, "expand_dims"), rank);
}

Objects walk_numpy_call(const LibraryCall *call, const char *name) {
    const Skip *skip = call->skip;
    if (has_word(first_is_written, name) || has_keyword(call, "overwrite_input") ||
        (string_equal(name, "nan_to_num") && call->passed.count > 1))
        change_all(skip, first_operand(call), NOTHING, call->span);
    change_outs(skip, call->passed,
                position_in(functions_with_out, COUNT_OF(functions_with_out), name), call->span);
    change_method_outs(skip, name, call->passed, 1, call->span);
    if (has_word(" fromiter stack vstack hstack concatenate ", name)) items_in(call, call->first);
    if (has_word(" apply_along_axis apply_over_axes ", name))
        call_back(call, name, views_of(skip, all_passed(skip, call->passed, 1), 0, 0));
    return views_given(call, name);
}
