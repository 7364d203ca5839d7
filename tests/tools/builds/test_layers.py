"""The folders of the compiler include one another in one direction only."""

import graphlib
import re
from collections import defaultdict

from harness import ROOT


def folder_of(path):
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] == "compiler" and len(parts) > 2 else parts[0]


def test_no_folders_include_each_other(tool):
    includes = defaultdict(set)
    for top in "cmd", "codegen", "compiler", "frontend", "typeinfer":
        for path in (ROOT / top).rglob("*.[ch]"):
            named = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
            own = folder_of(str(path.relative_to(ROOT)))
            includes[own] |= set(map(folder_of, named)) - {own}
    del includes["compiler"]  # its own few files are what the folders share
    order = list(graphlib.TopologicalSorter(includes).static_order())
    middle = [f"compiler/{name}" for name in ("ir", "analysis", "passes", "schedule", "entry")]
    assert [folder for folder in order if folder in middle] == middle
