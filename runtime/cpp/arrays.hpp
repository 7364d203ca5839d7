/* An array that owns its device memory. `Stub` has the functions of the stub that allocates it. */
#pragma once

#include <vector>

#include "runtime/cpp/views.hpp"

namespace pyk {
inline namespace PYK_CPP_VERSION {

template <class Stub, class T, std::size_t Rank, order Order> class basic_array {
    static_assert(Order != order::strided && std::is_trivially_copyable_v<T>,
                  "an array is dense, and holds plain data");

  public:
    basic_array() = default;
    basic_array(basic_array &&other) noexcept {
        swap(other);
    }
    basic_array &operator=(basic_array &&other) noexcept {
        return basic_array(std::move(other)).swap(*this), *this;
    }
    ~basic_array() {
        Stub::release(view_.data);
    }

    /* Its elements are not set. */
    static result<basic_array> create(extents<Rank> shape) {
        return detail::deliver<Stub>(
            allocate(shape), is_possible(shape) ? nullptr : "an array cannot have this shape");
    }

    /* `host` is a vector, or any other container with `data()` and `size()`. */
    template <class Host>
    static result<basic_array> create(extents<Rank> shape, const Host &host,
                                      pyk_stream stream = nullptr) {
        bool fits = is_possible(shape) && view<T, Rank>(nullptr, shape).size() == std::size(host);
        outcome<basic_array> made = fits ? allocate(shape) : outcome<basic_array>(PYK_E_ARG);
        pyk_status status = made ? made->upload_from(std::data(host), stream) : 0;
        return detail::deliver<Stub>(status ? outcome<basic_array>(status) : std::move(made),
                                     fits ? nullptr : wrong_size);
    }

#if PYK_CPP_THROWS
    explicit basic_array(extents<Rank> shape) : basic_array(create(shape)) {}

    template <class Host>
    basic_array(extents<Rank> shape, const Host &host, pyk_stream stream = nullptr)
        : basic_array(create(shape, host, stream)) {}
#endif

    /* Takes over memory from the stub's `alloc`. */
    static basic_array adopt(T *memory, extents<Rank> shape) {
        basic_array owner;
        owner.view_ = {memory, shape};
        return owner;
    }

    void swap(basic_array &other) noexcept {
        std::swap(view_, other.view_);
    }

    T *data() {
        return view_.data;
    }
    const T *data() const {
        return view_.data;
    }
    const extents<Rank> &shape() const {
        return view_.shape;
    }
    std::size_t size() const {
        return view_.data ? view_.size() : 0;
    }
    view<T, Rank, Order> device_view() {
        return view_;
    }
    view<const T, Rank, Order> device_view() const {
        return {view_.data, view_.shape};
    }

    /* For the members of a struct, and for the functions of the C header. */
    template <class Struct, std::size_t = c_view<Struct>::rank,
              std::enable_if_t<detail::fits<view<T, Rank, Order>, Struct>, int> = 0>
    operator Struct() {
        return detail::to_struct<Struct>(view_);
    }

    template <class Struct, std::size_t = c_view<Struct>::rank,
              std::enable_if_t<detail::fits<view<const T, Rank, Order>, Struct>, int> = 0>
    operator Struct() const {
        return detail::to_struct<Struct>(view_);
    }

    template <class Host> result<void> upload(const Host &host, pyk_stream stream = nullptr) {
        if (std::size(host) != size()) return detail::check<Stub>(PYK_E_ARG, wrong_size);
        return detail::check<Stub>(upload_from(std::data(host), stream));
    }

    /* It waits for the stream, and reports an exception that a kernel has raised. */
    result<std::vector<T>> download(pyk_stream stream = nullptr) const {
        std::vector<T> host(size());
        pyk_status status = Stub::sync(stream, nullptr);
        if (!status) status = Stub::download(host.data(), data(), size() * sizeof(T), stream);
        return detail::deliver<Stub>(detail::unless(status, std::move(host)));
    }

    result<void> fill(const T &value, pyk_stream stream = nullptr) {
        return detail::check<Stub>(Stub::fill(data(), &value, sizeof value, size(), stream));
    }

    result<void> copy_from(const basic_array &other, pyk_stream stream = nullptr) {
        if (other.shape() != shape() || other.size() != size())
            return detail::check<Stub>(PYK_E_ARG, "the two arrays differ in shape");
        return detail::check<Stub>(Stub::copy(data(), other.data(), size() * sizeof(T), stream));
    }

    result<basic_array> copy(pyk_stream stream = nullptr) const {
        outcome<basic_array> made = allocate(shape());
        pyk_status status = made ? Stub::copy(made->data(), data(), size() * sizeof(T), stream) : 0;
        return detail::deliver<Stub>(status ? outcome<basic_array>(status) : std::move(made));
    }

    /* As `create`, but it never throws. */
    static outcome<basic_array> allocate(extents<Rank> shape) {
        void *memory = nullptr;
        pyk_status status =
            is_possible(shape)
                ? Stub::alloc(&memory, view<T, Rank>(nullptr, shape).size() * sizeof(T))
                : pyk_status{PYK_E_ARG};
        return detail::unless(status, adopt(static_cast<T *>(memory), shape));
    }

  private:
    static constexpr const char *wrong_size =
        "the host's data has not as many elements as the array";

    static bool is_possible(extents<Rank> shape) {
        int64_t room = INT64_MAX / static_cast<int64_t>(sizeof(T));
        for (int64_t length : shape) {
            if (length < 0 || length > room) return false;
            if (length) room /= length;
        }
        return true;
    }

    pyk_status upload_from(const T *host, pyk_stream stream) {
        return Stub::upload(data(), host, size() * sizeof(T), stream);
    }

    view<T, Rank, Order> view_;
};

} // namespace PYK_CPP_VERSION
} // namespace pyk
