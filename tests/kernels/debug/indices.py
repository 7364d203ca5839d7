# Under -G and --bounds-check every way of indexing raises what NumPy raises.
import numpy as np
from numba import cuda, float64, from_dtype, uint64
from numba.cuda.random import xoroshiro128p_uniform_float64

TABLE = np.arange(5.0)
RECORD = np.dtype([("id", "i4"), ("v", "f8", (5,))], align=True)


@cuda.jit(device=True)
def fetch(a, i):
    return a[i]


@cuda.jit("void(float64[:], float64[:, :], int64, int64)")
def index(a, m, way, i):
    shared = cuda.shared.array(5, float64)
    dynamic = cuda.shared.array(0, float64)
    own = cuda.local.array(5, float64)
    if cuda.grid(1) != 5:
        return
    if way == 0:
        m[0, 0] = a[i]
    elif way == 1:
        a[i] = 1
    elif way == 2:
        a[0] = m[1, i]
    elif way == 3:
        a[0] = m.T[i][0]
    elif way == 4:
        a[0] = m[0, ::-1][i]
    elif way == 5:
        shared[i] = 1
    elif way == 6:
        dynamic[i] = 1
    elif way == 7:
        own[i] = 1
    elif way == 8:
        a[0] = TABLE[i]
    elif way == 9:
        cuda.atomic.add(a, i, 1)
    elif way == 10:
        cuda.atomic.max(m, (0, i), 1)
    elif way == 11:
        a[0] = fetch(a, i)
    elif way == 12:
        a[0] = a.flat[i]
    elif way == 13:
        m[:, i] = 2
    elif way == 14:
        a[0] = cuda.ldcg(a, i)
    elif way == 15:
        _unused = a[i]


@cuda.jit("void(float64[:], uint64)")
def unsigned(a, i):
    a[i] = 1


@cuda.jit((from_dtype(RECORD)[:], uint64))
def nested(records, i):
    records[0].v[i] = 1


@cuda.jit("void(xoroshiro128p_type[:], float64[:])")
def noise(states, out):
    out[0] = xoroshiro128p_uniform_float64(states, 3)


@cuda.jit("void(float64[:], int64)", debug=True)
def debug_alone(a, i):
    a[1:3][i] = 7


def beyond_the_end(a):
    doubled = a * 2
    return doubled[5]


def line_of_way(way):
    return 12 if way == 11 else 23 + 2 * way


def check_each_way(launch):
    for way in range(16):
        arguments = np.zeros(5), np.zeros((2, 5)), way
        flag, i = ("-G", 5) if way % 2 else ("--bounds-check", -6)
        message = launch.fails("index", 2, 4, *arguments, i, shared_bytes=40, flags=[flag])
        axis = int(way in (2, 10, 13))
        expected = (
            f"indices.py:{line_of_way(way)}: IndexError: index {i} is out of bounds for axis {axis} "
            "with size 5 (in index, block (1, 0, 0), thread (1, 0, 0))"
        )
        assert expected in message, (way, message)


def check_both_ends_are_inside(launch):
    for i in (4, -5):
        a = np.zeros(5)
        launch("index", 2, 4, a, np.zeros((2, 5)), 1, i, shared_bytes=40, flags=["-G"])
        assert a[i] == 1 and a.sum() == 1


def check_others(launch):
    flags = ["--bounds-check"]
    message = launch.fails("unsigned", 1, 1, np.zeros(5), 2**64 - 1, flags=flags)
    assert f"index {2**64 - 1} is out of bounds" in message
    message = launch.fails("nested", 1, 1, np.zeros(1, RECORD), 5, flags=flags)
    assert "index 5 is out of bounds for axis 0 with size 5" in message
    message = launch.fails("beyond_the_end", 1, 1, np.zeros(5), flags=flags)
    assert "index 5 is out of bounds for axis 0 with size 5 (at indices.py:78)" in message
    states = np.ones(3, np.dtype([("s0", "u8"), ("s1", "u8")], align=True))
    message = launch.fails("noise", 1, 1, states, np.zeros(1), flags=flags)
    assert "indices.py:68: IndexError: index 3 is out of bounds" in message


def check_debug_alone_checks_no_index(launch):
    a = np.zeros(5)
    launch("debug_alone", 1, 1, a, 2)
    assert a.tolist() == [0, 0, 0, 7, 0]
