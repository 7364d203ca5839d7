from numba import float32, int64
from numba.experimental import jitclass


@jitclass
class Model:
    weights: float32[:]
    fits: int64
    largest: float32

    def fit(self, weights):
        self.weights = weights[1:]
        self.fits += 1
        self.largest = self.weights.max()

    def scale(self, by):
        self.weights *= by
