/* The same program with and without exceptions. It prints nothing unless an expectation fails. */
#include "kernels.hpp"

#include "../expect.h"

namespace k = kernels;
using Floats = std::vector<float>;

#if PYK_CPP_THROWS
#define OK(...) (__VA_ARGS__)

template <class Call> static pyk_status status_of(Call call) try {
    return call(), 0;
} catch (const pyk::error &error) {
    EXPECT(*error.what());
    return error.status();
}
#else
template <class T> static T value_of(pyk::outcome<T> found) {
    EXPECT(!found.status());
    return *std::move(found);
}
#define OK(...) value_of(__VA_ARGS__)

template <class Call> static pyk_status status_of(Call call) {
    return call().status();
}
#endif
#define FAILS(status, ...) EXPECT(status_of([&] { return __VA_ARGS__; }) == (status))

static k::array<float> uploaded(const Floats &host) {
    return OK(k::array<float>::create({host.size()}, host));
}

static void arrays() {
    auto a = OK(k::array<float, 2>::create({3, 7}));
    OK(a.fill(1.5f));
    auto b = OK(a.copy());
    OK(a.fill(0));
    EXPECT(OK(b.download()) == Floats(21, 1.5f) && OK(a.download()) == Floats(21, 0.0f));
    OK(a.copy_from(b));
    OK(b.upload(Floats(21, 4.0f)));
    EXPECT(OK(a.download()) == Floats(21, 1.5f) && OK(b.download()) == Floats(21, 4.0f));
    a = std::move(b);
    EXPECT(a.size() == 21 && OK(a.download())[20] == 4.0f);
    EXPECT(OK(uploaded({}).download()).empty());
    FAILS(PYK_E_ARG, a.upload(Floats(20)));
    FAILS(PYK_E_ARG, a.copy_from(OK(k::array<float, 2>::create({7, 3}))));
    FAILS(PYK_E_ARG, k::array<float>::create({-1}));
    FAILS(PYK_E_ARG, k::array<float, 2>::create({INT64_MAX / 2, 5}));
    FAILS(PYK_E_ARG, k::array<float>::create({2}, Floats(3)));
}

static void launches() {
    const auto x = uploaded({1, 2, 3});
    auto y = uploaded({10, 20, 30});
    pyk_launch three = pyk_1d(3, 32, nullptr);
    OK(k::axpy(three, 2.0f, x, y));
    OK(k::axpy(three, 1.0f, y, y));
    EXPECT(OK(y.download()) == Floats({24, 48, 72}));
    pyk_f32_1s every_other = {y.data(), 2, 2};
    OK(k::axpy(three, -1.0f, every_other, every_other));
    EXPECT(OK(y.download()) == Floats({0, 48, 0}));
    EXPECT(pyk_f32_1s_to_ro(every_other).stride == 2);
    FAILS(PYK_E_LAUNCH, k::axpy(pyk_1d(3, 0, nullptr), 2.0f, x, y));
    static_assert(!std::is_convertible_v<decltype(x) &, pyk::arg<pyk_f32_1s>>, "it is read-only");
    static_assert(!std::is_convertible_v<pyk_f32_1s, pyk::arg<pyk_f32_1c>>, "it is not dense");
    static_assert(!std::is_convertible_v<Floats &, pyk::arg<pyk_f32_1s>>, "it is the host's");

    auto cube = OK(k::array<int32_t, 3>::create({2, 3, 5}));
    OK(k::number(pyk_3d(5, 3, 2, 4, 2, 1, nullptr), cube));
    EXPECT(OK(cube.download()).back() == 124);
    auto negative = OK(k::array<int32_t>::create({1}, std::array<int32_t, 1>{-1}));
    OK(k::delete_(pyk_1d(1, 1, nullptr), negative));
    FAILS(PYK_E_RAISED, negative.download());
    OK(k::sync());
}

static void standard_views() {
    auto y = uploaded({1, 2, 3, 4});
#ifdef __cpp_lib_span
    EXPECT(OK(k::total(std::span<const float>(y.data(), 3))) == 6);
#endif
#ifdef __cpp_lib_mdspan
    using Extents = std::dextents<int, 2>;
    EXPECT(OK(k::trace(std::mdspan<float, Extents, std::layout_left>(y.data(), 2, 2))) == 23);
    OK(k::clear(std::mdspan<float, Extents>(y.data(), 1, 3)));
    EXPECT(OK(y.download()) == Floats({0, 0, 0, 4}));
#endif
}

static void functions() {
    auto x = uploaded({1, 2, 3, 4});
    auto [above, sum, count] = OK(k::summarise(x));
    EXPECT(OK(above.download()) == Floats({3, 4}) && sum == 10 && count == 4);
    EXPECT(std::get<0>(OK(k::summarise(above, 9))).size() == 0);
    auto by_columns =
        OK(k::array<float, 2, pyk::order::fortran>::create({2, 2}, Floats{1, 2, 3, 4}));
    EXPECT(OK(k::trace(by_columns)) == 23);
    EXPECT(OK(OK(k::scaled({x, 2.0f})).download()) == Floats({2, 4, 6, 8}));
    auto z = OK(k::array<std::complex<float>>::create({1}, std::vector{std::complex<float>(1, 2)}));
    EXPECT(OK(OK(k::shifted(z)).download())[0].re == 2 &&
           OK(OK(k::shifted(z, 3)).download())[0].im == 2);
    OK(k::clear(by_columns));
    EXPECT(OK(by_columns.download()) == Floats(4, 0.0f));
}

static void ufuncs() {
    auto row = uploaded({1, 2, 3}), two = uploaded({0, 0});
    auto column = OK(k::array<float, 2>::create({2, 1}, Floats{10, 20}));
    k::array<float, 2> table = OK(k::add(row, column));
    EXPECT(OK(table.download()) == Floats({11, 12, 13, 21, 22, 23}));
    OK(k::largest(table, two));
    OK(k::add(two, 0.5, two));
    EXPECT(OK(two.download()) == Floats({13.5f, 23.5f}));
    EXPECT(OK(k::total(row)) == 6 && OK(k::total(row, 4.0f)) == 10);
    FAILS(PYK_E_ARG, k::add(row, two));
}

static void handles() {
    k::Counter counter = OK(k::Counter::create(uploaded({1, 2})));
    EXPECT(OK(counter.advance()) == 1 && OK(counter.advance(3)) == 2);
    k::Counter moved = std::move(counter);
    EXPECT(moved.calls() == 2 && moved.has("counts") && moved.counts().shape[0] == 2);
    EXPECT(OK(moved.download_counts()) == Floats({9, 10}) && OK(k::total(moved.counts())) == 19);
    EXPECT(OK(OK(moved.doubled()).download()) == Floats({18, 20}));
    FAILS(PYK_E_ARG, k::Counter::create(uploaded({1}), 0));
}

int main() {
    arrays();
    launches();
    standard_views();
    functions();
    ufuncs();
    handles();
}
