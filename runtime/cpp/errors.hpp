/* How a call fails: by an exception or, under -fno-exceptions, by its result. */
#pragma once

#include <optional>
#include <stdexcept>
#include <utility>

#include "runtime/stub/core.h"

namespace pyk {
inline namespace PYK_CPP_VERSION {

/* A value, or the status that says why there is none. The stub's last_error() has the message. */
template <class T> class [[nodiscard]] outcome {
  public:
    explicit outcome(pyk_status failure) : status_(failure) {}
    outcome(std::in_place_t, T value) : value_(std::move(value)) {}

    pyk_status status() const {
        return status_;
    }
    explicit operator bool() const {
        return !status_;
    }
    T &operator*() & {
        return *value_;
    }
    T operator*() && {
        return std::move(*value_);
    }
    T *operator->() {
        return &*value_;
    }

  private:
    pyk_status status_ = 0;
    std::optional<T> value_;
};

template <> class [[nodiscard]] outcome<void> {
  public:
    explicit outcome(pyk_status status) : status_(status) {}

    pyk_status status() const {
        return status_;
    }
    explicit operator bool() const {
        return !status_;
    }
    void operator*() const {}

  private:
    pyk_status status_;
};

#if PYK_CPP_THROWS
class error : public std::runtime_error {
  public:
    error(pyk_status status, const char *message) : std::runtime_error(message), status_(status) {}
    pyk_status status() const {
        return status_;
    }

  private:
    pyk_status status_;
};

template <class T> using result = T;
#else
template <class T> using result = outcome<T>;
#endif

namespace detail {

/* `message` is NULL for a failure that the stub has seen. */
template <class Stub, class T> result<T> deliver(outcome<T> found, const char *message = nullptr) {
#if PYK_CPP_THROWS
    if (!found) throw error(found.status(), message ? message : Stub::last_error());
    return *std::move(found);
#else
    (void)message;
    return found;
#endif
}

template <class Stub> result<void> check(pyk_status status, const char *message = nullptr) {
    return deliver<Stub>(outcome<void>(status), message);
}

template <class T> outcome<T> unless(pyk_status status, T value) {
    return status ? outcome<T>(status) : outcome<T>(std::in_place, std::move(value));
}

} // namespace detail
} // namespace PYK_CPP_VERSION
} // namespace pyk
