"""Past each limit of docs/limits.md comes a located error, within two seconds and 1 GB."""

import os
import re
import sys

import numpy as np

SECONDS, MEGABYTES = 3, 1000  # the stated two seconds, and half again for a slow or shared core
SANITIZED_SECONDS, SANITIZED_MEGABYTES = 40, 2000
MEMORY = "compiling needs more than 768 MiB"


def kernel(body, before="", parameters="a", types="f8[:]"):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    head = f"import numpy as np\nfrom numba import cuda\n{before}\n"
    return f"{head}@cuda.jit('void({types})')\ndef k({parameters}):\n{lines}"


def device(name, body):
    return f"@cuda.jit(device=True)\ndef {name}(x):\n    return {body}\n"


def repeat(text, count, between="\n"):
    """With `#` counting from 0, and `^` from 1."""
    return between.join(text.replace("#", str(i)).replace("^", str(i + 1)) for i in range(count))


def nest(head, depth, inmost):
    return "".join(f"{' ' * i}{head}\n" for i in range(depth)) + " " * depth + inmost


# A child's peak memory starts at its parent's, so a fresh and small interpreter is the parent.
METER = """import os, sys
_, ending, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", os.waitstatus_to_exitcode(ending), usage.ru_utime, usage.ru_maxrss)
"""


def measure(tool, path, status, *words):
    """Messages, user seconds and megabytes. LLVM and ptxas do not run.

    System time is left out: it is page faults, whose cost varies tenfold on a virtual machine.
    """
    command = ["timeout", "300", tool.compiler, path, "-M", *words]
    done = tool.execute(sys.executable, "-S", "-c", METER, *command, status=None)
    ending, seconds, kilobytes = map(float, done.stdout.split()[-3:])
    assert ending == status, f"status {ending}\n{done.stderr[:2000]}"
    return done.stderr, seconds, kilobytes * 1024 / 1e6


def run_within_bounds(tool, *arguments):
    """The best of three tries counts: a busy machine only ever adds time."""
    for _ in range(3):
        stderr, seconds, megabytes = measure(tool, *arguments)
        assert megabytes < (SANITIZED_MEGABYTES if tool.is_sanitized else MEGABYTES), megabytes
        if seconds < (SANITIZED_SECONDS if tool.is_sanitized else SECONDS):
            return stderr
    raise AssertionError(f"this took {seconds:.1f} s\n{stderr[:2000]}")


def accepts(tool, source):
    assert not run_within_bounds(tool, tool.write("k.py", source).name, 0)


def refuses(tool, source, message, at, *words):
    """The error's line must hold `at`."""
    stderr = run_within_bounds(tool, tool.write("k.py", source).name, 1, *words)
    place = re.match(r"k\.py:(\d+):\d+: error: ", stderr)
    assert place and message in stderr and stderr.count("error: ") == 1, stderr[:2000]
    assert at in source.split("\n")[int(place[1]) - 1], stderr[:2000]
    assert len(stderr) < 4000


def test_inputs_that_are_no_source(tool):
    os.mkfifo(tool.scratch / "pipe")
    tool.write("empty.py", "")
    tool.write("binary.py", bytes(range(256)) * 100)
    for path, status, message in (
        ("empty.py", 1, "empty.py:1:1: error: this file has no kernel"),
        ("binary.py", 1, "binary.py:1:1: error: this is a binary file"),
        (".", 2, "name a .py file inside it"),
        ("/dev/zero", 2, "at most 16 MiB"),
        ("pipe", 2, "start the program that writes to this pipe"),
    ):
        assert message in run_within_bounds(tool, path, status)


def test_a_slow_pipe_is_read(tool):
    tool.write("k.py", kernel("a[0] = 1"))
    script = '{ sleep 1.2; cat k.py; } | "$0" --list /dev/stdin'
    assert "kernel k(float64[:])" in tool.execute("sh", "-c", script, tool.compiler).stdout


def test_file_size(tool):
    source = kernel("a[0] = 1").ljust(16 << 20, "#")
    accepts(tool, source)
    assert "at most 16 MiB" in run_within_bounds(tool, tool.write("k.py", source + "#"), 2)


def test_nesting(tool):
    accepts(tool, kernel("a[0] = " + "(" * 190 + "1" + ")" * 190))
    accepts(tool, kernel(nest("for i in range(a.size):", 90, "a[i] += 1")))
    for start in "(", "-", "lambda: ", "a[0] ** ", "1 if a[0] else ":
        refuses(tool, kernel("a[0] = " + start * 1000 + "1"), "more than 200 deep", "a[0] = ")
    refuses(tool, kernel(nest("if a[0]:", 500, "pass")), "more than 200 deep", "if a[0]")


def test_chains(tool):
    message = "more than 20000 links"
    refuses(tool, kernel("a[0] = " + repeat("a[#]", 100_000, " + ")), message, "a[0] = ")
    refuses(tool, kernel("a[0] = a" + ".T" * 20_001), message, "a[0] = ")
    refuses(tool, kernel("if a[0]: pass" + "\nelif a[0]: pass" * 20_001), message, "elif")
    refuses(tool, kernel("a[0] = (((1" + ("+ 1" * 15_000 + ")") * 3), message, "a[0] = ")
    accepts(tool, kernel("a[0] = X", "X = 1" + " + 1" * 20_000))


def test_long_chains_take_linear_time(tool):
    accepts(tool, kernel("a[0] = " + repeat("a[#]", 10_000, " + ")))
    accepts(tool, kernel("a[0] = " + repeat("a[#]", 6000, " < ")))
    accepts(tool, kernel("if a[0]: pass\n" + repeat("elif a[0] == #: a[1] = #", 5000)))


def test_import_depth(tool):
    for i in range(120):
        tool.write(f"m{i}.py", f"from m{i + 1} import X\n" if i < 119 else "X = 1\n")
    accepts(tool, kernel("a[0] = X", "from m30 import X"))
    refuses(tool, kernel("a[0] = X", "from m0 import X"), "more than 100", "a[0] = X")


def test_endless_module_code(tool):
    loop = "X = 0\nwhile True:\n    X += 1"
    accepts(tool, kernel("a[0] = 1", loop))
    refuses(tool, kernel("a[0] = X", loop), "computing this takes more than", "a[0] = X")
    refuses(tool, kernel("a[0] = X", "X = 10**10**10"), "bits", "a[0] = X")
    recursion = "def f(n):\n    return f(n + 1) + f(n + 2)\nX = f(0)"
    refuses(tool, kernel("a[0] = X", recursion), "200", "a[0] = X")


def test_endless_slow_arithmetic(tool):
    start = "import math\nx, A = 1e308, np.linspace(1, 9, 1000)\nH, Z = A.astype('f2'), A * 1j\n"
    for slow in ["x // 3e-300", "math.fmod(x, 3e-300)", "A % 3e-300", "H + H", "Z**Z", "A < A"]:
        loop = f"{start}while True:\n    X = {slow}"
        refuses(tool, kernel("a[0] = X", loop), "computing this takes more than", "a[0] = X")


def test_many_endless_loops(tool):
    loops = repeat("X# = 0\nwhile True:\n    X# += 1", 20)
    refuses(tool, kernel(f"a[0] = {repeat('X#', 20, ' + ')}", loops), "is not known", "a[0] = X0")


def test_module_memory(tool):
    growth = "X = []\nwhile True:\n    X.append([0] * 1000)"
    refuses(tool, kernel("a[0] = len(X)", growth), "640 MiB", "len(X)")
    refuses(tool, kernel("print(X)", "X = f'{1:2000000000}'"), "is not known", "print(X)")


def test_device_recursion(tool):
    refuses(tool, kernel("a[0] = f(1)", device("f", "f(x + 1)")), "without calling itself", "def f")
    growing = device("f", "f((x,)) + f((x, 1))")
    refuses(tool, kernel("a[0] = f(1)", growing), "keep to the same argument types", "return f(")
    calls = device("f0", "x") + repeat(device("f^", "f#(x)"), 210, "")
    accepts(tool, kernel("a[0] = f190(a[1])", calls))
    refuses(tool, kernel("a[0] = f210(a[1])", calls), "inside more than 200 others", "return f")


def test_instantiations(tool):
    calls = device("f0", "1") + repeat(device("f^", "f#((x, 1)) + f#((x, 1.0))"), 40, "")
    accepts(tool, kernel("a[0] = f8(1)", calls))
    refuses(tool, kernel("a[0] = f40(1)", calls), "a file may have 20000", "return f")


def test_inlining_that_doubles(tool):
    calls = device("f0", "x * x") + repeat(device("f^", "f#(f#(x))"), 190, "")
    refuses(tool, kernel("a[0] = f190(a[0])", calls), MEMORY, "def k")


def test_unrolling(tool):
    mixed = "T = (1, 2.0) * 1000"
    accepts(tool, kernel("for c in T:\n    a[0] += c * a[1]", mixed))
    refuses(tool, kernel(nest("for c in T:", 4, "a[0] += c"), mixed), "grows too large", "for c")


def test_kernel_size(tool):
    loop = "for i in range(a.size): a[i] += #"
    accepts(tool, kernel(repeat(loop, 2000)))
    refuses(tool, kernel(repeat(loop, 2001)), "2001 loops", "def k")
    steps = "@cuda.jit(device=True)\ndef f():\n" + "    cuda.syncthreads()\n" * 50
    refuses(tool, kernel(repeat("f()", 6100), steps), "the limit is 300000", "def k")


def test_hundreds_of_loops_stay_rolled(tool):
    for count, is_rolled in (2, False), (129, True):
        tool.write("k.py", kernel(repeat("for i in range(a.size): a[i] += ^", count)))
        ptx = tool("k.py", "--emit=ptx").stdout
        assert (ptx.count("st.global") == count) == is_rolled


def test_tuples(tool):
    message = "more than 4096 values"
    accepts(tool, kernel("for c in T:\n    a[0] += c * a[1]", "T = tuple(range(4096))"))
    refuses(tool, kernel("a[0] = T[0]", "T = tuple(range(4097))"), message, "T[0]")
    refuses(tool, kernel("t = ()\n" + repeat("t = (t, t)", 60)), message, "(t, t)")
    refuses(tool, kernel("print(T)", "T = ()\nfor i in range(60): T = (T, T)"), message, "print")
    refuses(tool, kernel("print(T)", "T = ()\nfor i in range(300): T = (T,)"), "nested", "print")
    refuses(tool, kernel("s = 'ab'\n" + repeat("s = s + s", 60)), "string is too long", "s + s")


def test_wide_values_at_many_joins(tool):
    body = "t = T\n" + repeat("if a[#]: t = U", 1000) + "\na[0] = t[int(a[0])]"
    refuses(tool, kernel(body, "T = tuple(range(4000))\nU = T[::-1]"), MEMORY, "t = U")


def test_a_file_past_its_budget_spares_the_others(tool):
    tool.write("big.py", kernel(repeat("a[#] = a[^] * 2", 30_000)))
    tool.write("k.py", kernel("a[0] = 1"))
    stderr = tool("--check", "big.py", "k.py", "--resource-usage", status=1).stderr
    assert f"big.py:5:5: error: {MEMORY}" in stderr and stderr.count("error: ") == 1
    assert "k.py" in stderr


def test_arrays(tool):
    for rank, check in (32, accepts), (33, lambda *words: refuses(*words, "at most 32", "local")):
        check(tool, kernel(f"b = cuda.local.array({(1,) * rank}, np.int8)"))
    accepts(tool, kernel("a[0] = T[int(a[0])]", "T = np.zeros(8 << 20)"))
    refuses(tool, kernel("a[0] = T[int(a[0])]", "T = np.zeros(1 + (8 << 20))"), "64 MiB", "T[")
    for memory, limit in ("shared", 48 << 10), ("local", 512 << 10):
        body = f"b = cuda.{memory}.array(SIZE, np.int8)\nb[int(a[0])] = 1\na[0] = b[int(a[1])]"
        accepts(tool, kernel(body, f"SIZE = {limit}"))
        refuses(tool, kernel(body, f"SIZE = {limit + 1}"), f"the limit is {limit}", memory)
    refuses(tool, kernel("b = cuda.local.array((1 << 40, 4), np.int8)"), "two billion", "local")
    product = "T = np.ones((300, 300)) @ np.ones((300, 300))"
    accepts(tool, kernel("a[0] = N", f"{product}\nN = T.shape[1]"))
    refuses(tool, kernel("a[0] = T[1, int(a[0])]", product), "needs an array of 27000000", "T[")


def test_the_largest_table_can_be_computed(tool):
    accepts(tool, kernel("a[0] = T[int(a[0])]", "T = np.cumsum(np.linspace(0, 1, 8 << 20))"))


def test_parameters_and_raised_values(tool):
    def taking(count):
        return kernel("pass", "", repeat("p#", count, ", "), repeat("f8", count, ", "))

    def raising(count):
        return kernel(f"i = int(a[0])\nraise ValueError({repeat('i', count, ', ')})")

    accepts(tool, taking(512))
    refuses(tool, taking(513), "the limit is 4096", "def k")
    accepts(tool, raising(1000))


def test_many_kernels(tool):
    head, each = "from numba import cuda\n", "@cuda.jit('void(f8[:])')\ndef k#(a): a[0] = "
    accepts(tool, head + repeat(each + "#", 2000))
    stderr = run_within_bounds(tool, tool.write("k.py", head + repeat(each + "x#", 5000)), 1)
    assert stderr.count("error: ") == 5000


def test_an_empty_array_prints_at_once_whatever_its_shape(tool):
    tool.write("k.py", kernel("a[:0] = 1", types="f8[:, :]"))
    np.save(tool.scratch / "a.npy", np.zeros((2**40, 0)))
    assert tool("run", "k.py", "k", "a.npy", "--target", "cpu").stdout.split() == ["a.npy:", "[]"]


def test_long_array_functions_take_little_memory(tool):
    for array, statement in (
        (
            "f4[:, :]",
            "u[1:-1, 1:-1] += c * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])",
        ),
        ("f4[:]", "u = u + c * (np.roll(u, 1) - u) / u.max()"),
    ):
        body = f"    {statement}\n" * (50 if tool.is_sanitized else 500)
        tool.write("k.py", f"import numpy as np\ndef f(u, c):\n{body}    return u\n")
        megabytes = measure(tool, "k.py", 0, "--sig", f"f({array}, f4)")[2]
        assert megabytes < (SANITIZED_MEGABYTES if tool.is_sanitized else 400)
