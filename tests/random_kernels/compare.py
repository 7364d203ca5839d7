"""Runs random kernels in every form, and requires the same bits of all.

The reference is -O0. It is compared with each variant of an optimised build, whose tunings change
from batch to batch; on a GPU also with the CPU target; and with numba-cuda if asked.
"""

import re
from bisect import bisect
from itertools import accumulate, groupby

import numpy as np
from campaign import Campaign, Failure
from harness import VARIANTS
from random_kernels.aimed.launches import AimedLaunch
from random_kernels.builds import Build, CompilerCrashError
from random_kernels.generate import generate
from random_kernels.interface import AimedInterface
from random_kernels.launches import Launch
from random_kernels.machines import Cpu, Gpu
from random_kernels.rotation import BATCH, TURNS, turn_of
from random_kernels.soundness import keeps_to_its_own, with_threads_reversed

# In epsilons, for transcendental functions and for sums that Numba may fuse otherwise. It holds
# between levels on the GPU too, for ptxas folds its approximate instructions to other last bits.
TOLERANCE = 4
CHECKS = "-O0", "--bounds-check", "--sanitize"
REMARK = re.compile(r"^\S+:(\d+):\d+: note: (.*) \[-f([\w-]+)\]$", re.MULTILINE)
DECLINED = re.compile("is left to LLVM|is not coarsened|would coalesce|is zeroed")


class RandomKernels(Campaign):
    __doc__ = __doc__
    name, batch, count, patience_alone = "kernels", BATCH, BATCH * len(TURNS), 20

    def add_options(self, parser):
        parser.add_argument(
            "--numba",
            action="store_true",
            help="also compare with numba-cuda; on the CPU, kernels that need no barrier or warp",
        )

    def source_of(self, seed):
        return generate(seed)[0]

    def tunings_of(self, seed):
        return turn_of(seed).flags

    def check(self, tool, sources, counts):
        machine, failures = Gpu() if tool.target == "cuda" else Cpu(), {}
        for tunings, seeds in groupby(sources, self.tunings_of):
            if tool.target == "cuda":
                tunings = ["--bounds-check" if flag == "--sanitize" else flag for flag in tunings]
            group = {seed: sources[seed] for seed in seeds}
            batch = Batch(tool, machine, group, tunings, self.options.numba, counts)
            failures |= {seed: failure for seed in group if (failure := batch.check(seed))}
        return failures

    def is_sound(self, tool, seed, source):
        original, interface = generate(seed)
        if not keeps_to_its_own(source, original, interface):
            return False
        texts = [source]
        if isinstance(interface, AimedInterface):
            texts.append(with_threads_reversed(source))
        try:
            builds = [Build(tool, tool.write("kernel.py", text), Cpu(), CHECKS) for text in texts]
        except CompilerCrashError:
            return True
        return all(is_defined(launch, builds) for launch in launches_of(interface))


def launches_of(interface):
    kind = AimedLaunch if isinstance(interface, AimedInterface) else Launch
    return (kind(interface, number) for number in range(len(kind.WILDNESS)))


def is_defined(launch, builds):
    """Whether these checked builds find no fault, and agree."""
    first, *others = (build.run(launch.interface, launch) for build in builds)
    differs = any(first_difference(launch, first, other, 0) for other in others)
    return first.error in ("", "ValueError") and not differs


class Batch:
    def __init__(self, tool, machine, sources, tunings, with_numba, counts):
        self.tool, self.machine, self.sources, self.counts = tool, machine, sources, counts
        self.is_gpu, self.with_numba = isinstance(machine, Gpu), with_numba
        path = tool.write("kernels.py", "".join(sources.values()))
        self.reference = Build(tool, path, machine, ["-O0"])
        self.tuned = Build(tool, path, machine, tunings)
        self.cpu = Build(tool, path, Cpu(), ["-O0"]) if self.is_gpu else None
        self.unfused = Build(tool, path, machine, ["-O0", "--fmad=false"]) if with_numba else None
        self.applied = self.tunings_applied()

    def tunings_applied(self):
        """By seed, those that --explain says were applied."""
        seeds = list(self.sources)
        starts = list(accumulate((text.count("\n") for text in self.sources.values()), initial=1))
        applied = {seed: set() for seed in seeds}
        for line, remark, tuning in REMARK.findall(self.tuned.messages):
            if not DECLINED.search(remark):
                applied[seeds[bisect(starts, int(line)) - 1]].add(tuning)
        return applied

    def check(self, seed):
        interface, ran = generate(seed)[1], set()
        numba = self.numba_build(interface)
        for number, launch in enumerate(launches_of(interface)):
            for first, second, expected, found in self.pairs(interface, launch, numba):
                ran.add(found.variant)
                tolerance = 0 if second is self.tuned and not self.is_gpu else TOLERANCE
                if difference := first_difference(launch, expected, found, tolerance):
                    kind = f"{first.name} against {second.name} ({found.variant})"
                    if second is self.tuned and self.is_gpu:
                        kind += self.blame(interface, launch, expected, found.variant)
                    return Failure(kind, f"{difference}\nlaunch {number}: {launch.describe()}")
        self.counts["were aimed at a schedule"] += isinstance(interface, AimedInterface)
        self.counts.update(f"ran as {variant}" for variant in ran)
        if ran & {"fast", "coarse"}:
            self.counts.update(f"ran with {tuning}" for tuning in self.applied[seed])
        return None

    def pairs(self, interface, launch, numba):
        """Yields two builds, and their outcomes."""
        reference, expected = self.reference, self.reference.run(interface, launch)
        for variant in VARIANTS:
            found = self.tuned.run(interface, launch, variant)
            if found.variant == variant:
                yield reference, self.tuned, expected, found
        if self.cpu and not interface.is_transcendental:
            yield reference, self.cpu, expected, self.cpu.run(interface, launch)
        if numba:
            ours = reference if interface.may_fuse else self.unfused
            yield ours, numba, ours.run(interface, launch), numba.run(interface, launch)

    def blame(self, interface, launch, expected, variant):
        """Says whether the same PTX gives the right answer when ptxas does not optimise it."""
        path = self.tool.write("suspect.py", self.sources[interface.seed])
        build = Build(self.tool, path, self.machine, [*self.tuned.flags, "-Xptxas", "-O0"])
        found = build.run(interface, launch, variant)
        is_wrong = first_difference(launch, expected, found, TOLERANCE)
        return "" if is_wrong else ", but not with -Xptxas -O0"

    def numba_build(self, interface):
        if not (self.with_numba and interface.is_portable) or interface.is_transcendental:
            return None
        if interface.cooperates and not self.is_gpu:
            return None
        from random_kernels import numba_builds  # only now, for Numba is optional

        kind = numba_builds.NumbaOnGpu if self.is_gpu else numba_builds.NumbaOnCpu
        try:
            build = kind(self.sources[interface.seed], interface, self.machine)
        except numba_builds.RefusedError as error:
            print(f"Numba refuses seed {interface.seed}: {error}")
            self.counts["refused by Numba"] += 1
            return None
        self.counts["compared with Numba"] += 1
        return build


def first_difference(launch, expected, found, tolerance):
    """A description, or None. NaNs count as equal whatever their bits."""
    if found.error not in (None, expected.error):
        return f"raised {expected.error or 'nothing'} and {found.error or 'nothing'}"
    differs = expected.memory != found.memory
    for name, buffer in launch.buffers.items() if differs.any() else ():
        part = slice(buffer.start, buffer.start + buffer.values.nbytes)
        x, y = (each.memory[part].view(buffer.values.real.dtype) for each in (expected, found))
        wrong = differs[part].reshape(len(x), -1).any(axis=1) & ((x == x) | (y == y))
        if buffer.is_rough and tolerance:
            limits = np.finfo(x.dtype)
            wrong &= ~np.isclose(
                x, y, tolerance * limits.eps, tolerance * limits.smallest_subnormal
            )
        if wrong.any():
            at = wrong.argmax()
            return f"{wrong.sum()} values of {name}, first number {at}: {x[at]} and {y[at]}"
        differs[part] = False
    return f"byte {differs.argmax()}, outside every array" if differs.any() else None
