# cmake -B build && cmake --build build && build/flow
# Add -DPYK2CUBIN_TARGET=cpu to the first on a machine with no GPU.
cmake_minimum_required(VERSION 3.20)
project(flow CXX)

find_package(pyk2cubin CONFIG REQUIRED)
pyk2cubin_add_library(solver SOURCES solver.py SIGNATURES "Cavity(int, float, float)")

add_executable(flow main.cpp)
target_compile_features(flow PRIVATE cxx_std_17)
target_link_libraries(flow PRIVATE solver)
