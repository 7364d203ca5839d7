"""Numba's settings that say whether code is compiled for a GPU. Here it always is."""

ENABLE_CUDASIM = DISABLE_JIT = DISABLE_CUDA = 0
