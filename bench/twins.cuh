// What the files of twins share. A twin has its kernel's algorithm and launch, with int indices,
// and takes the extents after the kernel's arguments. NAME_expert takes the same arguments, and is
// what a CUDA specialist would write instead, untuned and with a launch of its own. It keeps each
// thread's order of arithmetic, except where floats are added atomically.
#ifndef RESTRICT
#define RESTRICT
#endif
#define KERNEL extern "C" __global__ void
#define GRID_X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GRID_Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define GRID_Z ((int)(blockIdx.z * blockDim.z + threadIdx.z))
#define IN(T) const T *RESTRICT
#define OUT(T) T *RESTRICT
typedef unsigned char uint8;
