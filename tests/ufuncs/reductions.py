from numba import cuda, int16, vectorize


@vectorize(["f4(f4, f4)", "u1(u1, u1)", "c16(c16, c16)"], target="cuda")
def add(a, b):
    return a + b


@vectorize(["i8(i8, i8)", "f4(f4, f4)"], target="cuda")
def subtract(a, b):
    return a - b


@vectorize(["f4(f4, f4)"], target="cuda", identity="reorderable")
def declared(a, b):
    return a + b if a > -1 else b


@cuda.reduce
def minimum(a: int16, b: int16):
    return min(a, b)
