#include <cstdio>

#include "solver.hpp"

int main() {
    solver::Cavity cavity(24);
    cavity.run(200);
    std::vector<double> u = cavity.download_u();
    std::printf("energy %.6f, speed at the last cell %.6f\n", cavity.energy(), u.back());
}
