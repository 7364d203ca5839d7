"""The compiler as a program among others."""

from harness import SkipError


def test_no_function_stands_in_for_one_of_the_c_library(tool):
    """The driver, and tools that attach to it, are loaded into the process and would call ours."""
    if tool.is_sanitized:
        raise SkipError("the sanitizers do that on purpose")
    symbols = tool.execute("nm", "-D", "--defined-only", tool.compiler).stdout.splitlines()
    assert [line.split()[2] for line in symbols if line.split()[1] == "T"] == ["fatal_start_thread"]
