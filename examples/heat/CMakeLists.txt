# cmake -B build && cmake --build build && build/heat
# Add -DPYK2CUBIN_TARGET=cpu to the first on a machine with no GPU.
cmake_minimum_required(VERSION 3.20)
project(heat CXX)

find_package(pyk2cubin CONFIG REQUIRED)
pyk2cubin_add_library(kernel SOURCES kernel.py
  SIGNATURES "step(float32[:, ::1], float32[:, ::1])"
  DEFINES RATE=0.2
  ARCHITECTURES 75 90)

add_executable(heat main.cpp)
target_compile_features(heat PRIVATE cxx_std_17)
target_link_libraries(heat PRIVATE kernel)
