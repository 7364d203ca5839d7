"""The generated C, used as its users use it: from programs in tests/hosts/."""

import contextlib
import ctypes

from harness import ROOT, TESTS, SkipError

STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")


def build(tool, program, target):
    """Links tests/hosts/PROGRAM.c with the stub of tests/hosts/kernels.py, using plain `cc`."""
    binary = "kernels.o" if target == "cpu" else "kernels.cubin"
    tool(TESTS / "hosts" / "kernels.py", "--target", target, "-o", binary)
    extra = [binary, "-lm"] if target == "cpu" else []
    source = TESTS / "hosts" / f"{program}.c"
    tool.execute("cc", "-std=c99", *STRICT, "-I.", source, "kernels.c", *extra, "-o", program)
    return tool.scratch / program


def assert_silent_success(tool, program):
    done = tool.execute(program)
    assert (done.stdout, done.stderr) == ("", "")


def test_bad_arguments_launch_nothing(tool):
    assert_silent_success(tool, build(tool, "bad_arguments", tool.target))


def test_variants_can_be_forced_and_reported(tool):
    assert_silent_success(tool, build(tool, "variants", tool.target))


def test_without_a_driver_there_is_a_status_and_a_message(tool):
    with contextlib.suppress(OSError):
        ctypes.CDLL("libcuda.so.1")
        raise SkipError("there is a driver")
    assert_silent_success(tool, build(tool, "no_driver", "cuda"))


def test_stubs_are_valid_c_and_cxx(tool):
    for target in "cuda", "cpu":
        tool(TESTS / "hosts" / "kernels.py", "--target", target, "-o", "kernels.bin")
        for compiler, language, standard in ("cc", "c", "c99"), ("c++", "c++", "c++11"):
            flags = "-x", language, f"-std={standard}", *STRICT, "-O2"
            tool.execute(compiler, *flags, "-c", "kernels.c")
            exported = tool.execute("nm", "-g", "--defined-only", "-j", "kernels.o").stdout.split()
            assert "kernels_scale" in exported
            assert all(name.startswith("kernels_") for name in exported), exported


def test_a_wrong_view_does_not_compile(tool):
    tool(TESTS / "hosts" / "kernels.py", "-o", "kernels.cubin")
    for view, status in ("pyk_f32_1s", 0), ("pyk_f32_1s_ro", 1):
        call = f"void f(pyk_launch l, pyk_f32_1s_ro x, {view} y) {{ kernels_scale(l, 2, x, y); }}"
        tool.write("use.c", f'#include "kernels.h"\n{call}\n')
        tool.execute("cc", "-fsyntax-only", "use.c", status=status)


def test_the_demo(tool):
    places = f"PYK2CUBIN={tool.compiler}", f"BUILD={tool.scratch}"
    printed = tool.execute("make", "-s", "-C", ROOT / "examples" / "saxpy", "run", *places).stdout
    assert "y = 12 24 36 48" in printed
    assert tool.target != "cuda" or "On the GPU" in printed
