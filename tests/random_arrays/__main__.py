import sys

from random_arrays.compare import RandomArrays

sys.exit(RandomArrays().main())
