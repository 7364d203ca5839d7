#include <cstdio>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "kernel.h"

namespace {

constexpr int side = 64, steps = 50;
constexpr size_t bytes = sizeof(float) * side * side;

void check(pyk_status status) {
    if (status) throw std::runtime_error(kernel_last_error());
}

using Plate = std::unique_ptr<float, decltype(&kernel_free)>;

Plate upload(const std::vector<float> &heat) {
    void *memory = nullptr;
    check(kernel_alloc(&memory, bytes));
    Plate plate(static_cast<float *>(memory), kernel_free);
    check(kernel_upload(memory, heat.data(), bytes, nullptr));
    return plate;
}

} // namespace

int main() try {
    std::vector<float> heat(side * side);
    heat[0] = 1000;
    Plate current = upload(heat), next = upload(heat);
    for (int i = 0; i < steps; i++) {
        check(kernel_step(pyk_2d(side, side, 32, 8, nullptr), {current.get(), {side, side}},
                          {next.get(), {side, side}}));
        current.swap(next);
    }
    check(kernel_sync(nullptr, nullptr));
    check(kernel_download(heat.data(), current.get(), bytes, nullptr));
    std::printf("peak %.3f, total %.1f\n", heat[0], std::accumulate(heat.begin(), heat.end(), 0.0));
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
