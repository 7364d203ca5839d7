/* Views of device memory, and their conversions to and from the structs of the C header. */
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <type_traits>
#if __has_include(<version>)
#include <version>
#endif
#ifdef __cpp_lib_span
#include <span>
#endif
#ifdef __cpp_lib_mdspan
#include <mdspan>
#endif

#include "runtime/cpp/errors.hpp"

namespace pyk {
inline namespace PYK_CPP_VERSION {

enum class order { c, fortran, strided };

/* It takes integers of any type, such as a container's size. */
template <std::size_t Rank> struct extents : std::array<int64_t, Rank> {
    extents() : std::array<int64_t, Rank>{} {}

    template <class... Lengths, std::enable_if_t<Rank && sizeof...(Lengths) == Rank &&
                                                     (std::is_integral_v<Lengths> && ...),
                                                 int> = 0>
    extents(Lengths... lengths) : std::array<int64_t, Rank>{{static_cast<int64_t>(lengths)...}} {}
};

/* A generated header gives each view struct of its C header one of these as its `c_view`. */
template <std::size_t Rank, order Order> struct c_layout {
    static constexpr std::size_t rank = Rank;
    static constexpr order layout = Order;
};
template <class Struct> struct c_view {};

/* It owns nothing. Strides count elements. */
template <class T, std::size_t Rank, order Order = order::c> struct view {
    using element = T;
    static constexpr std::size_t rank = Rank;
    static constexpr order layout = Order;

    T *data = nullptr;
    extents<Rank> shape{}, stride{};

    view() = default;
    view(T *start, extents<Rank> lengths) : data(start), shape(lengths) {
        uint64_t step = 1;
        for (std::size_t i = 0; i != Rank; i++) {
            std::size_t axis = Order == order::fortran ? i : Rank - 1 - i;
            stride[axis] = static_cast<int64_t>(step);
            step *= static_cast<uint64_t>(shape[axis]);
        }
    }
    template <order O = Order, std::enable_if_t<O == order::strided, int> = 0>
    view(T *start, extents<Rank> lengths, extents<Rank> steps)
        : data(start), shape(lengths), stride(steps) {}

    std::size_t size() const {
        std::size_t count = 1;
        for (int64_t length : shape) count *= static_cast<std::size_t>(length);
        return count;
    }
};

namespace detail {

template <class Struct> using c_element = std::remove_pointer_t<decltype(Struct::data)>;

template <class Struct>
using view_for = view<c_element<Struct>, c_view<Struct>::rank, c_view<Struct>::layout>;

} // namespace detail

template <class T, std::size_t Rank, order Order>
view<T, Rank, Order> as_view(view<T, Rank, Order> same) {
    return same;
}

template <class Struct, std::size_t Rank = c_view<Struct>::rank>
detail::view_for<Struct> as_view(const Struct &from) {
    extents<Rank> shape{};
    if constexpr (Rank == 1) shape[0] = from.size;
    if constexpr (Rank > 1)
        for (std::size_t axis = 0; axis < Rank; axis++) shape[axis] = from.shape[axis];
    detail::view_for<Struct> to(from.data, shape);
    if constexpr (c_view<Struct>::layout == order::strided && Rank == 1) to.stride[0] = from.stride;
    if constexpr (c_view<Struct>::layout == order::strided && Rank > 1)
        for (std::size_t axis = 0; axis < Rank; axis++) to.stride[axis] = from.stride[axis];
    return to;
}

/* A span or an mdspan must be of the target's memory. */
#ifdef __cpp_lib_span
template <class T, std::size_t Extent> view<T, 1> as_view(std::span<T, Extent> from) {
    return {from.data(), {static_cast<int64_t>(from.size())}};
}
#endif

#ifdef __cpp_lib_mdspan
template <class T, class Extents, class Layout> auto as_view(std::mdspan<T, Extents, Layout> from) {
    static_assert(decltype(from)::is_always_strided(), "this layout has no strides");
    constexpr order layout = std::is_same_v<Layout, std::layout_right>  ? order::c
                             : std::is_same_v<Layout, std::layout_left> ? order::fortran
                                                                        : order::strided;
    view<T, Extents::rank(), layout> to;
    to.data = from.data_handle();
    if constexpr (Extents::rank() > 0) {
        for (std::size_t axis = 0; axis < Extents::rank(); axis++) {
            to.shape[axis] = static_cast<int64_t>(from.extent(axis));
            to.stride[axis] = static_cast<int64_t>(from.stride(axis));
        }
    }
    return to;
}
#endif

template <class Array> auto as_view(Array &&from) -> decltype(from.device_view()) {
    return from.device_view();
}

namespace detail {

template <class T> struct as_in_c {
    using type = T;
};
template <> struct as_in_c<std::complex<float>> {
    using type = pyk_c64;
};
template <> struct as_in_c<std::complex<double>> {
    using type = pyk_c128;
};

template <class X> using view_of = decltype(as_view(std::declval<X>()));

template <class View, class T>
constexpr bool has_element =
    std::is_same_v<typename as_in_c<std::remove_const_t<typename View::element>>::type,
                   std::remove_const_t<T>> &&
    (std::is_const_v<T> || !std::is_const_v<typename View::element>);

template <class View, class Struct>
constexpr bool fits =
    has_element<View, c_element<Struct>> && View::rank == c_view<Struct>::rank &&
    (c_view<Struct>::layout == order::strided || c_view<Struct>::layout == View::layout ||
     (View::rank <= 1 && View::layout != order::strided) || View::rank == 0);

template <class Struct, class View> Struct to_struct(const View &from) {
    constexpr bool is_strided = c_view<Struct>::layout == order::strided;
    Struct to{};
    to.data = reinterpret_cast<c_element<Struct> *>(from.data);
    if constexpr (View::rank == 1) to.size = from.shape[0];
    if constexpr (View::rank == 1 && is_strided) to.stride = from.stride[0];
    if constexpr (View::rank > 1) {
        for (std::size_t axis = 0; axis < View::rank; axis++) {
            to.shape[axis] = from.shape[axis];
            if constexpr (is_strided) to.stride[axis] = from.stride[axis];
        }
    }
    return to;
}

} // namespace detail

/* A parameter. It takes all that has the struct's element and rank, and at least its promises: a
 * writable array for a read-only one, or a dense array for a strided one. */
template <class Struct> struct arg {
    Struct c;

    template <class X, std::enable_if_t<detail::fits<detail::view_of<X>, Struct>, int> = 0>
    arg(X &&from) : c(detail::to_struct<Struct>(as_view(std::forward<X>(from)))) {}

    operator Struct() const {
        return c;
    }
};

} // namespace PYK_CPP_VERSION
} // namespace pyk
