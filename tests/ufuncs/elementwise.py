from numba import vectorize


@vectorize(["f4(f4, f4)", "u1(u1, u1)", "c8(c8, c8)", "f2(f2, f2)"], target="cuda")
def subtract(a, b):
    return a - b


@vectorize(["b1(f8, i2)", "b1(i1, b1)"], target="cuda")
def greater(a, b):
    return a > b


@vectorize(["c16(b1, c16, i4)"], target="cuda")
def choose(test, a, b):
    return a if test else b
