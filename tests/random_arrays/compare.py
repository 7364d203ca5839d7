"""Compiles batches of random programs, and compares each with NumPy on many arguments."""

import ast
import dataclasses
import re
from itertools import groupby

import numpy as np
from array_calls import Functions, RaisedError
from array_programs import TOLERANCE
from campaign import Campaign, Failure
from harness import MESSAGE, same_bits
from random_arrays.generate import source_of
from random_arrays.kinds import CASES, FIRST_LARGE, PROBES, kind_of
from random_arrays.numba_oracle import dispatcher, numbas_results
from random_arrays.oracle import Run, UndefinedError, compiled
from ufuncs.library import owner

BATCH = 20
OPTIONS = ["", "-ftile", "--no-bounds-check -fcrews", "", "-ffuse -fcoarsen=2", "-fno-fuse"]
OPTIONS += ["-funroll=2 -fcrews", "-fpackets", "-fstage-rows -fno-swap-axes"]
OPTIONS += ["-ffuse -fpackets -fstage-rows -ftile -ftensor-cores", "-fsort-scatters -fcrews"]
OPTIONS += ["-fcombine-atomics -fstage-structs -fshare-work -fshape-blocks"]
OPTIONS += ["-fresident-loops=1 -freorder-loops", "-fresident-loops=4 -fsort-scatters"]
OPTIONS += ["-freorder-loops -fcrews", "-ftile=small -ftensor-cores -fresident-loops=2"]
OPTIONS += ["-freorder-loops -ftile=tiny -ftensor-cores -fresident-loops=1 -fcrews"]
# The CPU takes parallel iterations in order, and each order hides races that the other shows.
BUILDS = [["-O0", "-freverse-rounds"], ["-O0", "--explain"], ["-O3"]]
VARIANTS = [None, None, "general", "coarse"]
LARGEST_SCALING_PROBE = 130  # a program with larger arrays than this is not run on large cases
SHAPE_ERRORS = re.compile("shape mismatch|boolean index did not match")

# The docs announce these. Any other refusal is a failure.
REFUSALS = [
    "depends on its data, and the caller must provide that array",
    "cannot take a stack of matrices second",
    "a kernel cannot allocate",
    "this array is read-only",
    "is out of bounds for an array of dimension 0",
    "has 0 dimensions but is given",
    "a kernel cannot keep this new array",
    "depends on an order in memory that only NumPy's array has",
]
LATE_REFUSALS = [
    "the shape of the result depends on the data",
    "NumPy's array is not in C order here",
    "which gives this array another dtype",
]
# By what --explain says, to count the programs that reach each.
SCHEDULES = {
    "resident loops": "runs as one kernel",
    "crews": "a block shares the work",
    "wavefronts": "as a wavefront",
    "interchange": "moved inside its parallel work",
    "snapshots": "copied before the loop",
    "tiles": "this is tiled",
    "tensor cores": "on tensor cores",
    "phases": "each row stays on chip",
    "scans": "a parallel scan",
    "sorted scatters": "its updates are sorted",
}


class WrongError(Exception):
    """Its arguments are those of a Failure."""


def options_of(seed):
    return OPTIONS[seed // BATCH % len(OPTIONS)].split()


def renamed(source, seed):
    functions = "|".join(re.findall(r"^def (\w+)", source, re.MULTILINE))
    return re.sub(rf"\b({functions})\(", rf"\1_{seed}(", source)


def rough_results(source):
    """The places in the returned tuple that need a tolerance."""
    returned = getattr(ast.parse(source).body[-1].body[-1], "value", None)
    results = getattr(returned, "elts", [returned] if returned else [])
    return {at for at, result in enumerate(results) if "rough" in ast.unparse(result)}


def count_schedules(messages, seed_at, counts):
    for name, words in SCHEDULES.items():
        lines = re.findall(rf"k\.py:(\d+):\d+: note: .*{words}", messages)
        counts[f"programs with {name}"] += len({seed_at[int(line)] for line in lines})


def build(tool, sources, flags, refuse, counts):
    """The library of those programs that compile, or None. The others go to `refuse`."""
    tool = dataclasses.replace(tool, scratch=tool.scratch / "".join([str(min(sources)), *flags]))
    sources = dict(sources)
    while sources:
        texts = {seed: renamed(source, seed) for seed, source in sources.items()}
        seed_at = [None] + [seed for seed, text in texts.items() for _ in text.splitlines()]
        chosen = [word for seed in sources for word in kind_of(seed).flags(f"program_{seed}")]
        try:
            path = tool.write("k.py", "".join(texts.values()))
            library = Functions(tool, path, "-w", *chosen, *flags)
            count_schedules(library.messages, seed_at, counts)
            return library
        except AssertionError as error:
            text = str(error)
            messages = [m for m in MESSAGE.finditer(text) if (m[1] or "").endswith("k.py")]
            if ": status 1\n" not in text or not messages:
                raise
        for seed, message in {seed_at[int(m[2])]: m for m in reversed(messages)}.items():
            refuse(seed, text[message.end() :].split("\n")[:3])
            del sources[seed]
    return None


def require_equal(what, found, wanted, is_rough=False):
    found, wanted = np.asarray(found), np.asarray(wanted)
    if (found.dtype, found.shape) != (wanted.dtype, wanted.shape):
        types = f"{found.dtype}{found.shape}, not {wanted.dtype}{wanted.shape}"
        raise WrongError("wrong type", f"{what} is {types}")
    tolerance = TOLERANCE[wanted.real.itemsize] if is_rough and wanted.dtype.kind in "fc" else 0
    agrees = (found == wanted) | ((found != found) & (wanted != wanted))
    if tolerance:
        agrees |= np.isclose(found, wanted, tolerance, tolerance)
    if not agrees.all():
        at = tuple(np.argwhere(~agrees)[0].tolist())
        raise WrongError("wrong value", f"{what} at {at} is {found[at]}, not {wanted[at]}")


def has_top_bit(value):
    value = np.asarray(value)
    return value.dtype.kind == "u" and np.any(value > np.iinfo(value.dtype).max // 2)


def became_float(numpys, numbas):
    return np.asarray(numpys).dtype.kind in "iu" and np.asarray(numbas).dtype == np.float64


class Trial:
    """One program on one set of arguments, and what NumPy makes of it."""

    def __init__(self, seed, source, case):
        self.seed, self.source, self.case, self.kind = seed, source, case, kind_of(seed)
        self.args, self.results = self.kind.arguments(case), None
        self.run = Run(compiled(source), self.kind)
        self.error = self.run.error_of(self.expect)

    def expect(self):
        self.results = self.kind.expect(self.run, self.args)

    def ask_numba(self, program):
        numpys, self.args = [*self.args, *self.results], self.kind.arguments(self.case)
        try:
            self.results = numbas_results(program, self.args)
            numbas = [*self.args, *self.results]
            agree = all(map(np.array_equal, numpys, numbas))
            if program.mixes_signs and any(map(became_float, numpys, numbas)):
                self.error = UndefinedError("Numba joins uint64 and a signed integer as float64")
            if not agree and ".ravel()" in self.source:
                self.error = UndefinedError("Numba's ravel copies unless its type is contiguous")
            if not agree and "np.sign(" in self.source and any(map(has_top_bit, numpys)):
                self.error = UndefinedError("Numba's sign takes unsigned integers for signed ones")
            if not agree and ".astype(np.float" in self.source and any(map(has_top_bit, numpys)):
                self.error = UndefinedError("Numba's unsigned differences overflow a float's cast")
        except (ArithmeticError, AssertionError) as error:
            self.error = error
        except (IndexError, NotImplementedError, ValueError):
            self.error = UndefinedError("Numba refuses shapes that NumPy takes")

    def checks_indices(self):
        return not self.kind.is_device_code and "--no-bounds-check" not in options_of(self.seed)

    def is_defined(self):
        if isinstance(self.error, IndexError):
            return self.checks_indices() or bool(SHAPE_ERRORS.search(str(self.error)))
        is_meant = type(self.error) in (ValueError, AssertionError)
        return self.error is None or (is_meant and "read-only" not in str(self.error))

    def describe(self):
        def describe_one(x):
            if not isinstance(x, np.ndarray):
                return repr(x)
            start = (x.ctypes.data - owner(x).ctypes.data) // x.itemsize
            place = [owner(y) is owner(x) for y in self.args if isinstance(y, np.ndarray)].index(
                True
            )
            strides = tuple(stride // x.itemsize for stride in x.strides)
            return f"{x.dtype}{x.shape} with strides {strides} at {start} in memory {place}"

        return f"case {self.case} of ({self.kind.types}):\n" + "\n".join(
            map(describe_one, self.args)
        )

    def verify_exception(self, message):
        """Of several mistakes any may be reported, and most are ValueErrors."""
        if self.error is None:
            raise WrongError("wrong exception", message)
        possible = {"ValueError", type(self.error).__name__}
        possible |= {"IndexError"} if self.checks_indices() else set()
        possible |= {"ZeroDivisionError"} if re.search("%|//", self.source) else set()
        possible |= {"AssertionError"} if "assert " in self.source else set()
        if not any(name in message for name in possible):
            raise WrongError("another exception", f"{message}, not {self.error!r}")

    def in_type_of(self, ours, theirs):
        """A result has one C type, so a sum from 0 has its terms' type even if there are none."""
        is_empty_sum = type(theirs) is int and not theirs and "+=" in self.source
        return np.asarray(ours).dtype.type(0) if is_empty_sum else theirs

    def verify(self, library, rough, counts):
        """Returns our results."""
        args = self.kind.arguments(self.case)
        library.force(VARIANTS[(self.case + self.seed) % len(VARIANTS)])
        try:
            results = self.kind.call(library, f"program_{self.seed}", args)
            library.sync()
        except RaisedError as raised:
            library.c.k_sync(None, None)
            if refusal := next((x for x in LATE_REFUSALS if x in str(raised)), None):
                counts[f"runs refused: {refusal}"] += 1
            else:
                self.verify_exception(str(raised))
            return ()
        if self.error:
            raise WrongError("no exception", f"NumPy raises {self.error!r}")
        for at, (ours, theirs) in enumerate(zip(results, self.results, strict=True)):
            require_equal(f"result {at}", ours, self.in_type_of(ours, theirs), at in rough)
        for at, (ours, theirs) in enumerate(zip(args, self.args, strict=True)):
            if isinstance(ours, np.ndarray):
                require_equal(f"the memory of argument {at}", owner(ours), owner(theirs))
        return results


def trials_of(seed, source):
    """Those whose outcome is defined. Numba leaves it undefined where NumPy raises IndexError."""
    largest, kind = 0, kind_of(seed)
    for case in range(CASES):
        if case >= FIRST_LARGE and largest > LARGEST_SCALING_PROBE:
            return
        trial = Trial(seed, source, case)
        largest = max(largest, trial.run.largest * (case < PROBES))
        if kind.is_njit and trial.error is None:
            trial.ask_numba(dispatcher(source, kind.types))
        elif kind.is_njit and not isinstance(trial.error, IndexError):
            continue
        if trial.is_defined():
            yield trial


def compare(seed, source, libraries, counts):
    rough = rough_results(source)
    for trial in trials_of(seed, source):
        try:
            results = [trial.verify(library, rough, counts) for library in libraries]
            if not all(map(same_bits, results[1], results[-1])):
                raise WrongError("-O0 and -O3 differ", "in the last bits")
        except WrongError as wrong:
            kind, detail = wrong.args
            return Failure(kind, f"{detail}\n{' '.join(options_of(seed))} {trial.describe()}")
        oracle = "Numba" if trial.kind.is_njit else "NumPy"
        counts[
            f"calls that raise {type(trial.error).__name__}"
            if trial.error
            else f"calls compared with {oracle}"
        ] += 1
    return None


class RandomArrays(Campaign):
    """Compares random array functions, kernels, gufuncs and ufuncs with NumPy and Numba."""

    name, batch = "array programs", BATCH

    def add_options(self, parser):
        parser.add_argument(
            "--only-unoptimised",
            action="store_true",
            help="leave out -O3: this is over twice as fast, and -O0 fuses and plans too",
        )

    def source_of(self, seed):
        return source_of(seed)

    def check(self, tool, sources, counts):
        failures = {}
        for options, seeds in groupby(sources, options_of):
            failures |= self.check_alike(tool, {s: sources[s] for s in seeds}, options, counts)
        return failures

    def check_alike(self, tool, sources, options, counts):
        failures, libraries = {}, []

        def refuse(seed, lines):
            reason = next((reason for reason in REFUSALS if reason in lines[0]), None)
            if reason:
                counts[f"refused: {reason}"] += 1
            else:
                failures[seed] = Failure(f"refused: {lines[0]}", "\n".join(lines[1:]))
            del sources[seed]

        for seed in [seed for seed in sources if kind_of(seed).is_njit]:
            if not dispatcher(sources[seed], kind_of(seed).types):
                counts["@njit functions that Numba refuses"] += 1
                del sources[seed]
        for flags in BUILDS[:-1] if self.options.only_unoptimised else BUILDS:
            libraries.append(sources and build(tool, sources, [*flags, *options], refuse, counts))
        for seed, source in sources.items():
            counts[f"{kind_of(seed).label} run"] += 1
            if failure := compare(seed, source, libraries, counts):
                failures[seed] = failure
        return failures

    def is_sound(self, tool, seed, source):
        return all(Trial(seed, source, case).error is None for case in range(PROBES))
