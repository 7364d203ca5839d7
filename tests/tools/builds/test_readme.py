"""The README's example, as it is written."""

import re

import numpy as np
from harness import ROOT
from tools.projects import environment


def run_readme(tool, env):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL))
    tool.write("model.py", blocks["python"])
    tool.write("main.c", blocks["c"])
    compile_, link = blocks["sh"].splitlines()
    if tool.target == "cpu":
        tool.execute("sh", "-c", compile_, env=env)
        compile_, link = f"{compile_} --target cpu", link.replace(" -o ", " model.o -lm -o ")
    printed = tool.execute("sh", "-c", f"{compile_} && {link}", env=env).stdout
    assert printed == f"{np.std(10 * 0.5 * np.arange(1, 5)):.3f}\n" and printed.strip() in link


def test_the_example(tool):
    run_readme(tool, environment(tool))
