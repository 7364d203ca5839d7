import numpy as np
from numba import float32, int32
from numba.experimental import jitclass


@jitclass([("samples", float32[:, ::1]), ("labels", int32[::1])])
class Classifier:
    def __init__(self, samples, labels):
        self.samples = samples
        self.labels = labels

    def predict(self, queries):
        """The label of the sample nearest to each row of `queries`."""
        answers = np.empty(len(queries), dtype=self.labels.dtype)
        for i in range(len(queries)):
            distances = np.sum((self.samples - queries[i]) ** 2, axis=1)
            answers[i] = self.labels[np.argmin(distances)]
        return answers
