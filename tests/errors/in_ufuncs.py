# Mistakes in ufuncs, gufuncs and reductions: each gets one message that explains the model.
from numba import cuda, guvectorize, vectorize


@vectorize(["float32(float32)"], target="cuda")
def indexes(v):
    v[0] *= 2  # error: cannot be indexed ... one element at a time ... `return v * 2` ... guvectorize
    return v


@vectorize(["float32(float32)"], target="cuda")
def measures(v):
    return len(v)  # error: one element at a time


class Thermostat:
    @vectorize(["float32(float32)"], target="cuda")  # error: is a method ... no `self` ... @staticmethod
    def error(self, reading):
        return reading - self.goal


@vectorize(["float32(float32)"], target="cuda")  # error: has 1 parameter, but `counts` has 2 ... one type for each
def counts(a, b):
    return a + b


@vectorize(["float32(float32[:])"], target="cuda")  # error: cannot take `float32[:]` ... guvectorize
def takes_arrays(a):
    return a[0]


@vectorize(["void(float32)"], target="cuda")  # error: cannot return
def returns_nothing(a):
    pass


@vectorize([("float32",)], target="cuda")
def returns_two(a):  # error: returns one number ... several outputs
    return a, a


@vectorize(target="cuda")
def untyped(a, b):  # error: not known ... --sig 'untyped(float64, float64)'
    return a + b


@vectorize(["int32(int32)"], target="cuda")
def looks_for_its_thread(a):
    return a + cuda.grid(1)  # error: only a kernel has threads


@guvectorize(["void(f4[:], f4[:])"], "(n)->n", target="cuda")  # error: must be in parentheses ... (m,n),(n)->(m)
def bare_name(a, out):
    pass


@guvectorize(["void(f4[:], f4[:])"], "(n)->(m)", target="cuda")  # error: no input has the dimension `m` ... add an input
def unknown_size(a, out):
    pass


@guvectorize(["void(f4[:], f4[:])"], target="cuda")  # error: needs a layout
def no_layout(a, out):
    pass


@guvectorize(["f4(f4[:])"], "(n)->()", target="cuda")  # error: the layout has 2 operands ... instead of returning
def returns(a):
    return a[0]


@guvectorize(["void(f4[:], f4)"], "(n)->()", target="cuda")  # error: `out` is declared `float32` ... element 0
def scalar_output(a, out):
    out = a[0]


@guvectorize(["void(f4[:], f4[:])"], "(m,n)->(m)", target="cuda")  # error: 2 dimensions ... `float32[:, :]`
def wrong_rank(a, out):
    pass


@guvectorize("(m,n),()->()", target="cuda")
def dynamic(a, b, out):  # error: --sig 'dynamic(float64[:, :], float64, float64[:])'
    out[0] = a[0, 0] + b


@cuda.reduce  # error: has 1 parameter ... two values into one
def unary(a):
    return a
