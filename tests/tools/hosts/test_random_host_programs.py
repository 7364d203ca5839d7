"""A short run of tests/random_hosts/."""

import sys

from harness import TESTS


def test_random_programs(tool):
    words = ("--target", tool.target, "--first", 118, "--count", 10, "--jobs", 1, "--shrink", 0)
    command = (sys.executable, "-m", "random_hosts", tool.compiler, *words)
    assert "10  compared" in tool.execute(*command, "--failures", tool.scratch, cwd=TESTS).stdout
