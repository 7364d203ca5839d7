"""A class as a C struct, used from tests/hosts/classes/."""

from harness import TESTS

FOLDER = TESTS / "hosts" / "classes"
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")


def test_methods_update_the_callers_struct(tool):
    binary = "kernels.o" if tool.target == "cpu" else "kernels.cubin"
    tool(FOLDER / "kernels.py", f"@{FOLDER}/options.txt", "--target", tool.target, "-o", binary)
    extra = [binary, "-lm"] if tool.target == "cpu" else []
    tool.execute(
        "cc", "-std=c99", *STRICT, "-I.", FOLDER / "main.c", "kernels.c", *extra, "-o", "main"
    )
    tool.execute(tool.scratch / "main")
