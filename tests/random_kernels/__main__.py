"""In tests/: python -m random_kernels PYK2CUBIN [--target cuda] [--numba] [--count N] ..."""

import sys

from random_kernels.compare import RandomKernels

sys.exit(RandomKernels().main())
