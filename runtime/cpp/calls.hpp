/* What the generated functions and classes are made of. */
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "runtime/cpp/arrays.hpp"

namespace pyk {
inline namespace PYK_CPP_VERSION {
namespace detail {

/* What C++ returns for a result that C has as a view struct, or as a pointer to a number. */
template <class Stub, class Struct> struct returned {
    using type = basic_array<Stub, c_element<Struct>, c_view<Struct>::rank, c_view<Struct>::layout>;
    using holder = type;

    static type take(holder &array, pyk_stream, pyk_status &) {
        return std::move(array);
    }
};

template <class Stub, class T> struct returned<Stub, T *> {
    using type = T;
    using holder = basic_array<Stub, T, 0, order::c>;

    static T take(holder &array, pyk_stream stream, pyk_status &status) {
        T number{};
        if (!status) status = Stub::download(&number, array.data(), sizeof number, stream);
        return number;
    }
};

template <class... Types> struct one_or_tuple {
    using type = std::tuple<Types...>;
};
template <class Type> struct one_or_tuple<Type> {
    using type = Type;
};

/* Calls a `_with` function, and owns what that allocates. */
template <class Stub, class... Results> class collector {
  public:
    using type = typename one_or_tuple<typename returned<Stub, Results>::type...>::type;

    template <class Call> static result<type> run(pyk_stream stream, bool may_raise, Call call) {
        collector all;
        pyk_status status = call({allocate, &all});
        if (!status && may_raise) status = Stub::sync(stream, nullptr);
        type found = std::apply(
            [&](auto &...each) {
                return type{returned<Stub, Results>::take(each, stream, status)...};
            },
            all.holders_);
        return deliver<Stub>(unless(status, std::move(found)));
    }

  private:
    template <class Array> static void *make(Array &array, const int64_t *shape) {
        auto lengths = array.shape();
        std::copy_n(shape, lengths.size(), lengths.begin());
        outcome<Array> made = Array::allocate(lengths);
        array = made ? *std::move(made) : Array();
        return array.data();
    }

    static void *allocate(void *context, int wanted, int, const int64_t *shape, std::size_t) {
        void *memory = nullptr;
        int index = 0;
        std::apply(
            [&](auto &...each) {
                ((memory = index++ == wanted ? make(each, shape) : memory), ...);
            },
            static_cast<collector *>(context)->holders_);
        return memory;
    }

    std::tuple<typename returned<Stub, Results>::holder...> holders_;
};

/* A ufunc's operand: an array of any rank, or for an input a number. */
template <class Nd, class X, class = void> struct operand {
    static constexpr bool fits = std::is_const_v<c_element<Nd>> &&
                                 std::is_convertible_v<X, std::remove_const_t<c_element<Nd>>> &&
                                 !std::is_pointer_v<std::decay_t<X>>;
    static constexpr std::size_t rank = 0;
    extents<0> shape{};
    Nd c{};

    explicit operand(X number) {
        c.ndim = -1; /* PYK_BY_VALUE */
        c.value = static_cast<decltype(c.value)>(number);
    }
    Nd get() const {
        return c;
    }
};

template <class Nd, class X> struct operand<Nd, X, std::void_t<view_of<X>>> : view_of<X> {
    static constexpr bool fits = has_element<view_of<X>, c_element<Nd>>;

    explicit operand(X array) : view_of<X>(as_view(array)) {}
    Nd get() const {
        Nd c{};
        c.data = reinterpret_cast<c_element<Nd> *>(this->data);
        c.ndim = static_cast<int32_t>(this->rank);
        c.shape = this->shape.data();
        c.stride = this->stride.data();
        return c;
    }
};

template <class... Operands> using if_all_fit = std::enable_if_t<(Operands::fits && ...), int>;

/* Calls a ufunc with a new output. The stub finds the shapes that do not broadcast. */
template <class Stub, class Nd, class Function, class... Operands>
auto broadcast(Function function, pyk_stream stream, const Operands &...inputs) {
    constexpr std::size_t rank = (std::max)({Operands::rank...});
    using array = basic_array<Stub, c_element<Nd>, rank, order::c>;
    extents<rank> shape;
    for (int64_t &length : shape) length = 1;
    auto widen = [&](const auto &own) {
        for (std::size_t i = 0; i != own.size(); i++)
            if (own[i] != 1) shape[rank - own.size() + i] = own[i];
    };
    (widen(inputs.shape), ...);
    outcome<array> made = array::allocate(shape);
    pyk_status status =
        made ? function(stream, inputs.get()..., operand<Nd, array &>(*made).get()) : 0;
    return deliver<Stub>(status ? outcome<array>(status) : std::move(made));
}

template <class Stub, class T, class Function, class Terms>
result<T> reduce(Function function, pyk_stream stream, Terms terms, const T *initial) {
    using number = returned<Stub, T *>;
    auto total = number::holder::allocate({});
    pyk_status status = total ? function(stream, terms, initial, total->data()) : total.status();
    if (!status) status = Stub::sync(stream, nullptr);
    T found = total ? number::take(*total, stream, status) : T{};
    return deliver<Stub>(unless(status, found));
}

template <class Stub, class Struct, class Handle>
result<std::vector<c_element<Struct>>> download_field(pyk_status (*copy)(const Handle *, Struct *),
                                                      const Handle *handle, pyk_stream stream) {
    Struct found{};
    pyk_status status = Stub::sync(stream, nullptr);
    if (!status) status = copy(handle, &found);
    std::unique_ptr<void, void (*)(void *)> owner(found.data, std::free);
    std::size_t count = status ? 0 : as_view(found).size();
    return deliver<Stub>(
        unless(status, std::vector<c_element<Struct>>(found.data, found.data + count)));
}

} // namespace detail

/* A handle, and the stream that its methods and its destructor use. */
template <class Handle, pyk_status (*Destroy)(pyk_stream, Handle *)> class handle {
  public:
    handle(Handle *owned, pyk_stream stream) : c_(owned), stream_(stream) {}
    handle(handle &&other) noexcept
        : c_(std::exchange(other.c_, nullptr)), stream_(other.stream_) {}
    handle &operator=(handle &&other) noexcept {
        std::swap(c_, other.c_);
        std::swap(stream_, other.stream_);
        return *this;
    }
    ~handle() {
        Destroy(stream_, c_);
    }

    Handle *c_handle() const {
        return c_;
    }
    pyk_stream c_stream() const {
        return stream_;
    }

  private:
    Handle *c_;
    pyk_stream stream_;
};

} // namespace PYK_CPP_VERSION
} // namespace pyk
