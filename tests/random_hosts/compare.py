"""Compares seeded host programs with Numba's simulator."""

import os
import shlex
import sys
import types

from campaign import Campaign, Failure
from modules import assert_alike, build_module, outcomes
from random_hosts.generate import source_of


def simulated(path):
    """In a process of its own, which has not imported Numba yet."""
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    scope = {}
    exec(compile(path.read_text(), path, "exec"), scope)
    assert sys.modules["numba"].config.ENABLE_CUDASIM
    return scope, outcomes(scope, types.SimpleNamespace(**scope))


class RandomHosts(Campaign):
    """Host functions and solver classes."""

    name = "host programs"
    batch = 10

    def source_of(self, seed):
        return source_of(seed)

    def check(self, tool, sources, counts):
        failures = {}
        for seed, source in sources.items():
            path = tool.write(f"host{seed}.py", source)
            scope, wanted = simulated(path)
            flags = shlex.split(source.partition("\n")[0].removeprefix("# flags:"))
            flags += [f"-fresident-loops={seed % 4}"] * (seed % 4 in (1, 2))
            try:
                module = build_module(tool, path, "-w", *flags)
            except AssertionError as error:
                failures[seed] = Failure("refused", str(error))
                continue
            try:
                assert_alike(outcomes(scope, module), wanted, "")
            except AssertionError as error:
                failures[seed] = Failure("differs", str(error))
            counts["raised" if isinstance(wanted["use"], str) else "compared"] += 1
        return failures
