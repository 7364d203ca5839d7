/* What a header has before its DLPack functions. */
#pragma once

/* The same for DLPack tensors. Include dlpack.h first, and a pyk_tensor is a DLTensor. */
#ifndef PYK1_TENSOR
#define PYK1_TENSOR
#ifdef DLPACK_DLPACK_H_
typedef DLTensor pyk_tensor;
#else
typedef struct pyk_tensor pyk_tensor;
#endif
#endif
