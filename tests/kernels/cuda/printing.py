import numpy as np
from numba import cuda, uint64


@cuda.jit(device=True)
def positive(x):
    return x if x > 0 else None


@cuda.jit("void(float32[:], int32)")
def kinds(x, n):
    print("100%d %s \"q\" \\ é */ {", n, uint64(n), x[0], x[1] - x[1], n < 0, n > 0)
    print((n,), (x[0], (True, "a")), cuda.threadIdx, None, complex(x[0], n), positive(n), positive(x[0]))
    print()
    print(1, 2, sep="%", end="|")
    print(3, 4, sep=None, flush=True)


@cuda.jit("void(int64)")
def long_line(n):
    t = cuda.grid(1)
    ten = (t, t + 1, t + 2, t + 3, t + 4, t + 5, t + 6, t + 7, t + 8, t + 9)
    print(*ten, *ten, *ten, t, t, "%", *ten, *ten, *ten, *ten)
    print("short", t)


def check_kinds(launch):
    assert launch("kinds", 1, 1, np.float32([1.5, np.inf]), -3).split("\n") == [
        f'100%d %s "q" \\ é */ {{ -3 {2**64 - 3} 1.500000 nan True False',
        "(-3,) (1.500000, (True, a)) (0, 0, 0) None (1.500000-3.000000j) None 1.500000",
        "",
        "1%2|3 4",
        "",
    ]


def check_long_lines_stay_whole(launch):
    lines = [f"short {t}" for t in range(80)]
    for t in range(80):
        ten = list(range(t, t + 10))
        lines.append(" ".join(map(str, [*ten * 3, t, t, "%", *ten * 4])))
    assert sorted(launch("long_line", 2, 40, 0).splitlines()) == sorted(lines)
