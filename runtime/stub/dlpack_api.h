/* What a header has before its DLPack functions. */
#pragma once

#ifndef PYK1_TENSOR
#define PYK1_TENSOR
#ifdef DLPACK_DLPACK_H_ /* include dlpack.h first, and the _dl functions take a DLTensor */
typedef DLTensor pyk_tensor;
#else
typedef struct pyk_tensor pyk_tensor;
#endif
#endif
