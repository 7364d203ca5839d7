"""tests/hosts/cpp/, under each compiler and standard."""

import shutil

from harness import TESTS

FOLDER = TESTS / "hosts" / "cpp"
STRICT = "-Wall -Wextra -pedantic -Wshadow -Wconversion -Wsign-conversion -Werror -I."


def compile_kernels(tool):
    """Gives what a program links."""
    binary = "kernels.o" if tool.target == "cpu" else "kernels.cubin"
    options = f"@{FOLDER}/options.txt", "--target", tool.target, "-w", "--cpp=kernels.hpp"
    tool(FOLDER / "kernels.py", *options, "-o", binary)
    tool.execute("cc", "-c", "kernels.c", "-o", "stub.o")
    return ["stub.o", binary] if tool.target == "cpu" else ["stub.o"]


def run(tool, objects, *command):
    tool.execute(*command, *STRICT.split(), FOLDER / "main.cpp", *objects, "-o", "main")
    tool.execute(tool.scratch / "main")


def test_with_gcc(tool):
    objects = compile_kernels(tool)
    run(tool, objects, "g++", "-std=c++17")
    run(tool, objects, "g++", "-std=c++20", "-fno-exceptions")
    tool.execute("g++", "-std=c++23", "-fsyntax-only", *STRICT.split(), FOLDER / "main.cpp")


def test_with_clang(tool):
    clang, objects = tool.need("clang++-22"), compile_kernels(tool)
    run(tool, objects, clang, "-std=c++23", "-stdlib=libc++")  # which has mdspan
    for flags in ["-std=c++17", "-fno-exceptions"], ["-std=c++20"]:
        tool.execute(clang, *flags, "-fsyntax-only", *STRICT.split(), FOLDER / "main.cpp")


def test_two_modules_share_a_program_and_a_status_cannot_be_dropped(tool):
    shutil.copy(FOLDER / "kernels.py", tool.scratch)
    for name in "one", "int":
        tool("kernels.py", "--kernel=add", "--target=cpu", f"-o{name}.o", f"--cpp={name}.hpp")
    source = """
        #include "one.hpp"
        #include "int.hpp"
        void both(one::array<float> &a) { int_::add(a, 1, a); }
    """
    command = "g++", "-std=c++17", "-fsyntax-only", "-Werror", tool.write("two.cpp", source)
    tool.execute(*command)
    assert "nodiscard" in tool.execute(*command, "-fno-exceptions", status=1).stderr
