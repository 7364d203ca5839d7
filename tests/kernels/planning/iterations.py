# flags: --sig 'jacobi(float64[:, :], float64[:])' --sig 'either(float64[:], float64[:])'
import numpy as np


def jacobi(a, b):
    diagonal = np.diag(a)
    rest = a - np.diag(diagonal)
    x, error = np.zeros_like(b), 1.0
    while error > 1e-12:
        new = (b - rest @ x) / diagonal
        error = np.abs(new - x).max()
        x = new
    return x, np.diff(x)


def either(a, b):
    if a.sum() > 0:
        return a * 2
    return b * 3


def check_a_result_that_each_round_replaces(launch):
    rng = np.random.default_rng(0)
    a, b = 40 * np.eye(30) + rng.random((30, 30)), rng.random(30)
    x, steps = launch.call("jacobi", a, b)
    assert np.allclose(x, np.linalg.solve(a, b))
    assert np.array_equal(steps, np.diff(x))


def check_a_shape_that_the_data_changes(launch):
    a, b = np.ones(20), np.ones(30)
    assert np.array_equal(launch.call("either", -b, b), 3 * b)
    assert "has 30 elements, and room was made for 20" in launch.fails("either", 1, 1, -a, b)
