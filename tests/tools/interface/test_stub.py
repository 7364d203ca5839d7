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


def compiles_cleanly(tool, c, cxx):
    """Optimised once in each language, for the warnings that need data flow."""
    c, cxx = tool.need(c), tool.need(cxx)
    kinds = TESTS / "hosts" / "kinds"
    for target, optimised in ("cuda", "c99"), ("cpu", "c++20"):
        tool(kinds / "kernels.py", f"@{kinds}/options.txt", "--target", target, "-o", "kernels.bin")
        for standard in "c99", "c++11", "c++14", "c++17", "c++20":
            start = (cxx, "-x", "c++") if "+" in standard else (c,)
            depth = ("-O2", "-c") if standard == optimised else ("-fsyntax-only",)
            tool.execute(*start, f"-std={standard}", *STRICT, *depth, "kernels.c")
        exported = tool.execute("nm", "-g", "--defined-only", "-j", "kernels.o").stdout.split()
        exported = [name for name in exported if not name.startswith("DW.ref.")]
        assert {"kernels_combine", "kernels_add_dl"} <= set(exported)
        assert all(name.startswith("kernels_") for name in exported), exported
    use = "pyk_status f(DLTensor *t) { return kernels_is_odd_dl(0, t, t); }"
    dlpack = "#define DLPACK_DLPACK_H_\ntypedef struct { void *data; } DLTensor;"
    tool.write("use.cpp", f'{dlpack}\n#include "kernels.h"\n#include "kernels.h"\n{use}\n')
    tool.execute(cxx, *STRICT, "-fsyntax-only", "use.cpp")


def test_gcc_has_no_warnings(tool):
    compiles_cleanly(tool, "gcc", "g++")


def test_clang_has_no_warnings(tool):
    compiles_cleanly(tool, "clang-22", "clang++-22")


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


def test_a_line_directive_spares_gcc_the_indentation_and_is_true(tool):
    tool(TESTS / "hosts" / "kernels.py", "-w", "-o", "k.cubin")
    lines = (tool.scratch / "k.c").read_text().splitlines()
    stated = [(at, line) for at, line in enumerate(lines, 1) if line.startswith("#line")]
    assert len(stated) == 1 and stated[0][1] == f"#line {stated[0][0] + 1}"
