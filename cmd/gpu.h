/* cmd/gpu.h: asks the CUDA driver, if there is one, about this machine. Only `run` and
 * `-arch=native` do: all other output is the same on every machine. */
#pragma once

/* The first GPU's compute capability, as in 90; 0 when there is no driver or no GPU. */
unsigned local_gpu_sm(void);
