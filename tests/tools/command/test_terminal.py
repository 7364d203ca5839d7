"""What the compiler shows when its messages go to a terminal."""

import contextlib
import os
import pty
import re
import subprocess

from harness import SkipError

KERNEL = "from numba import cuda\n@cuda.jit('void()')\ndef k():\n    pass\n"


def shown_so_far(tool, *words, **variables):
    """Runs the compiler on a terminal, and yields all that it has shown whenever that grows."""
    try:
        ours, theirs = pty.openpty()
    except OSError as error:
        raise SkipError("needs a pseudo-terminal") from error
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    command = [tool.compiler, *words]
    with (
        open(ours, "rb", buffering=0) as terminal,
        subprocess.Popen(command, cwd=tool.scratch, stderr=theirs, env=env),
    ):
        os.close(theirs)
        shown = b""
        # A terminal hands on its text late and in pieces. Linux marks the end with EIO.
        with contextlib.suppress(OSError):
            while piece := terminal.read(4096):
                shown += piece
                yield shown


def test_colour_only_on_a_terminal(tool):
    tool.write("k.py", KERNEL.replace("pass", "missing()"))
    *_, coloured = shown_so_far(tool, "k.py")
    *_, plain = shown_so_far(tool, "k.py", NO_COLOR="1")
    assert b"\033[1;31merror" in coloured
    assert b"error" in plain and not re.search(rb"\033\[[\d;]*m", plain)
    assert "\033" not in tool("k.py", status=1).stderr


def test_a_long_compile_shows_its_progress_on_a_terminal(tool):
    ptxas = tool.need("ptxas")
    wait = "timeout 120 sh -c 'until [ -e seen ]; do sleep 0.05; done'"
    tool.write("cuda/bin/ptxas", f'#!/bin/sh\n{wait}\nexec "{ptxas}" "$@"\n').chmod(0o755)
    tool.write("k.py", KERNEL)
    for shown in shown_so_far(tool, "k.py", "-o", "k.cubin", "-arch=sm_80", "--cuda-path=cuda"):
        if b"ptxas and nvlink" in shown:
            tool.write("seen", "")
    assert re.fullmatch(rb"(\rcompiling k\.py: [^\r\n]+, \d+ s\033\[K)+\r\033\[K", shown), shown
    assert re.match(rb"[^\033]*, 2 s", shown) and b": ptxas and nvlink, " in shown, shown
    assert (tool.scratch / "k.cubin").exists()
