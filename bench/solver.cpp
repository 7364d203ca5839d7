/* Times the steps of examples/flow: through its class, and from host code written by hand that
 * launches the same kernels. It prints the two times in ms, and the two energies. */
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "by_hand.hpp"
#include "solver.hpp"

namespace {

constexpr int steps = 1000, rounds = 3;

struct ByHand {
    int64_t side;
    double speed = 0.1, omega = 1 / (3 * speed * static_cast<double>(side) / 100 + 0.5);
    by_hand::array<double, 3> f{{9, side, side}}, spare{{9, side, side}};
    by_hand::array<double, 2> density{{side, side}}, u{{side, side}}, v{{side, side}};

    explicit ByHand(int64_t length) : side(length) {
        std::vector<double> start;
        for (int q = 0; q < 9; q++)
            start.insert(start.end(), u.size(), q == 0 ? 4.0 / 9 : q < 5 ? 1.0 / 9 : 1.0 / 36);
        f.upload(start);
    }

    void run(int count) {
        pyk_launch cells = pyk_2d(side, side, 32, 8, nullptr);
        for (int step = 0; step < count; step++) {
            by_hand::moments(cells, f, density, u, v);
            by_hand::collide(cells, f, density, u, v, omega);
            by_hand::advect(cells, f, spare);
            f.swap(spare);
            by_hand::drag_lid(pyk_1d(side, 32, nullptr), f, speed);
        }
    }

    double energy() const {
        double total = 0;
        for (const auto *part : {&u, &v})
            for (double x : part->download()) total += x * x;
        return total / 2 / static_cast<double>(u.size());
    }
};

template <class Solver> double milliseconds(Solver &flow) {
    auto start = std::chrono::steady_clock::now();
    flow.run(steps);
    solver::sync();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

} // namespace

int main(int, char **words) {
    solver::Cavity cavity(std::atoi(words[1]));
    ByHand by_hand(std::atoi(words[1]));
    double ours = 1e30, theirs = 1e30;
    for (int round = 0; round < rounds; round++) {
        ours = std::min(ours, milliseconds(cavity));
        theirs = std::min(theirs, milliseconds(by_hand));
    }
    std::printf("%f %f %.17g %.17g\n", ours, theirs, cavity.energy(), by_hand.energy());
}
