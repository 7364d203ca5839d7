#include <cstdio>
#include <numeric>

#include "kernel.hpp"

int main() try {
    constexpr int side = 64, steps = 50;
    std::vector<float> heat(side * side);
    heat[0] = 1000;
    kernel::array<float, 2> current({side, side}, heat), next({side, side});
    for (int i = 0; i < steps; i++) {
        kernel::step(pyk_2d(side, side, 32, 8, nullptr), current, next);
        current.swap(next);
    }
    heat = current.download();
    std::printf("peak %.3f, total %.1f\n", heat[0], std::accumulate(heat.begin(), heat.end(), 0.0));
} catch (const pyk::error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
