"""`random`. Its numbers are never known at compile time."""

import numpy as np


def seed(a=None, version=2):
    np.random.seed(a)
