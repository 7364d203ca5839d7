# One run reports every call that device code lacks, but no echo of another mistake.
# flags: --sig 'survey(float64[:])'
import random

import numpy as np


def middle(x):
    return np.roots(x)  # error: `numpy.roots` cannot be used ... called from here


def survey(x):
    kinds = np.polydiv(x, x)  # error: `numpy.polydiv` cannot be used
    order = np.bmat(kinds)  # error: `numpy.bmat` cannot be used
    for i in range(len(order)):
        x[i] += random.vonmisesvariate(0, 1)  # error: `random.vonmisesvariate` cannot be used
    x.resize(3)  # error: has no attribute `resize`
    x[1, 2] = kinds[0] + len(1.5)
    return middle(x)
