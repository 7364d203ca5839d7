"""What tests use to drive the compiler. docs/development.md describes the kinds of test."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
VARIANTS = ("general", "fast", "coarse")
FORCED_TUNINGS = [
    ("fast", ("-fswap-axes", "-fhoist-bounds", "-funroll=2")),
    ("coarse", ("-fcoarsen=2",)),
    ("coarse", ("-fpackets", "-fstage-rows", "-ftile")),
    ("coarse", ("-fcombine-atomics", "-fstage-structs", "-fshare-work", "-fshape-blocks")),
]
MESSAGE = re.compile(r"^(?:(.*?):(\d+):\d+|pyk2cubin): (error|warning): ", re.MULTILINE)
LONGEST_MESSAGE = 12
SANITIZER_REPORT = re.compile(r"^SUMMARY: \w+Sanitizer: ", re.MULTILINE)


class SkipError(Exception):
    """The test cannot run here."""


@dataclass
class Tool:
    """The compiler under test, the target that kernels run on, and a folder to write in."""

    compiler: Path
    target: str
    scratch: Path
    tuned: bool = False  # whether each launch also runs with every tuning forced on
    stubs: Path | None = None  # where cached_cc.sh keeps the libraries that launches build
    launches: bool = True  # whether kernel files are run, and not only compiled

    def __call__(self, *words, status=0, **options):
        options.setdefault("cwd", self.scratch)
        return self.execute(self.compiler, *words, status=status, **options)

    def execute(self, *command, status=0, **options):
        """Runs any program, and checks its exit status unless `status` is None."""
        options.setdefault("cwd", self.scratch)
        words = [str(word) for word in command]
        done = subprocess.run(
            words, capture_output=True, text=True, errors="replace", timeout=300, **options
        )
        assert status in (None, done.returncode) and not SANITIZER_REPORT.search(done.stderr), (
            f"{shlex.join(words)}: status {done.returncode}\n{done.stderr}{done.stdout[-2000:]}"
        )
        return done

    def write(self, name, text):
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    @cached_property
    def is_sanitized(self):
        return b"__asan_default_options" in self.compiler.read_bytes()

    def need(self, name):
        """The path of a program, which may be the CUDA Toolkit's."""
        found = shutil.which(name) or shutil.which(name, path="/usr/local/cuda/bin")
        if not found:
            raise SkipError(f"needs {name}")
        return found

    def need_gpu(self):
        if self.target != "cuda":
            raise SkipError("needs a GPU")


@dataclass
class View:
    """An argument that is part of an array, as in View(a, "1:, ::2")."""

    array: np.ndarray
    index: str


class Launcher:
    """Runs a file's kernels through `pyk2cubin run`, and updates the arrays that they write."""

    def __init__(self, tool, path, flags=()):
        self.tool, self.path, self.flags = tool, path, list(flags)
        self.target = tool.target

    def __call__(
        self, name, grid, block, *args, variant=None, exact=True, fallback=None, **options
    ):
        """Launches every variant whose guard holds, and returns what the kernel printed.

        `variant` is the one that the stub must choose by itself. All must give the same bits,
        unless `exact` is false because the kernel's own result depends on timing. `fallback`
        may run in place of one that is forced.
        """
        chosen, results, done = self.run(name, grid, block, args, **options)
        assert variant in (None, chosen), f"{name} ran as {chosen}, not {variant}"
        lesser = VARIANTS[: VARIANTS.index(chosen) if chosen in VARIANTS else 0]
        for other, tunings in [(v, ()) for v in lesser] + FORCED_TUNINGS * self.tool.tuned:
            flags = [*options.get("flags", ()), *tunings, "--variant", other]
            ran, again, _ = self.run(name, grid, block, args, **{**options, "flags": flags})
            assert ran in (other, fallback) or tunings, f"forcing {other} ran {ran}"
            for (_, first), (_, second) in zip(results, again, strict=True):
                assert not exact or same_bits(first, second), f"{chosen} and {other} differ"
        self.returned = [result for array, result in results if array is None]
        for array, result in results:
            if array is not None:
                array[...] = result
        return done.stdout

    def call(self, name, *args, **options):
        """Calls an array function or a ufunc, and returns its result or a tuple of them.

        `fields` gives those of a method's instance. Some schedules have only a general variant.
        """
        self(name, 1, 1, *args, fallback="general", **options)
        return self.returned[0] if len(self.returned) == 1 else tuple(self.returned) or None

    def fails(self, name, grid, block, *args, **options):
        """Launches a kernel that must fail, and returns the message."""
        return self.run(name, grid, block, args, status=1, **options)[2].stderr

    def environment(self):
        cached = {"CC": f"{TESTS / 'cached_cc.sh'} {self.tool.stubs}"}
        can_cache = self.tool.stubs and cached["CC"].count(" ") == 1  # CC is split at spaces
        return (cached if can_cache else {}) | os.environ

    def run(self, name, grid, block, args, shared_bytes=0, flags=(), status=0, fields=None):
        folder = Path(tempfile.mkdtemp(dir=self.tool.scratch))
        files = {}
        words = [spell(arg, folder, files) for arg in args]
        words += [f"self.{k}={spell(v, folder, files)}" for k, v in (fields or {}).items()]
        shape = [",".join(map(str, np.atleast_1d(dims))) for dims in (grid, block)]
        done = self.tool(
            *("run", self.path.name, name, *words, "--target", self.target),
            *("--grid", shape[0], "--block", shape[1], "--shared", shared_bytes),
            *("--out", folder / "out", *self.flags, *flags),
            status=status,
            cwd=self.path.parent,
            env=self.environment(),
        )
        ran = re.search(r"\(variant: (\w+)\)", done.stderr)
        saved = [(array, folder / "out" / file.name) for array, file in files.values()]
        results = [(array, np.load(file)) for array, file in saved if file.exists()]
        returned = sorted((folder / "out").glob("result*.npy"), key=lambda f: (len(f.name), f.name))
        results += [(None, np.load(file)) for file in returned]
        return ran and ran[1], results, done


def same_bits(a, b):
    """NaNs count as equal whatever their payloads, which IEEE 754 leaves open."""
    if a.dtype.kind in "fc":
        a, b = (np.where(np.isnan(x), np.nan, x).astype(x.dtype) for x in (a, b))
    return a.tobytes() == b.tobytes()


def spell(value, folder, files):
    if isinstance(value, View):
        return f"{spell(value.array, folder, files)}[{value.index}]"
    if not isinstance(value, np.ndarray | np.generic):
        return repr(value)
    if id(value) not in files:
        files[id(value)] = value, folder / f"in{len(files)}.npy"
        np.save(files[id(value)][1], value)
    return files[id(value)][1]


def imports_numba(node):
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").startswith("numba")
    return isinstance(node, ast.Import) and any(a.name.startswith("numba") for a in node.names)


def host_scope(path):
    """Runs a kernel file without Numba: its functions lose their decorators and stay callable."""
    scope = {"__name__": path.stem, "View": View, "prange": range}
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = []
        try:
            if not imports_numba(node):
                exec(compile(ast.Module([node], []), str(path), "exec"), scope)
        except (NameError, ImportError, KeyError):
            continue  # meant for the compiler alone
    return scope


class Case:
    """A kernel file that carries its expectations."""

    def __init__(self, tool, path):
        self.tool, self.path = tool, path
        self.source = path.read_text(errors="replace")
        self.flags = shlex.split(" ".join(self.directives("flags")))

    def directives(self, name):
        return re.findall(rf"^# {name}: (.*)$", self.source, re.MULTILINE)

    def marks(self):
        """(line, severity, pieces of the message) for each `# error:` or `# warning:` comment."""
        lines = enumerate(self.source.split("\n"), 1)
        found = ((n, re.search(r"# (error|warning): (.*)", line)) for n, line in lines)
        return [(n, mark[1], mark[2].split(" ... ")) for n, mark in found if mark]

    def compile(self, *words, status=0):
        return self.tool(self.path.name, *words, *self.flags, status=status, cwd=self.path.parent)

    def verify(self):
        marks = self.marks()
        refused = any(severity == "error" for _, severity, _ in marks)
        cubin = self.tool.scratch / "case.cubin"
        verify_messages(self.compile("-o", cubin, "-arch=sm_90", status=int(refused)).stderr, marks)
        if refused:
            assert not list(self.tool.scratch.iterdir()), "an output was written"
            return
        strict = ("-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only")
        self.tool.execute("cc", "-std=c99", *strict, cubin.with_suffix(".c"))
        checked = self.verify_ptx()
        checks = [f for name, f in host_scope(self.path).items() if name.startswith("check")]
        assert checks or checked or marks, "this test expects nothing"
        for check in checks * self.tool.launches:
            check(Launcher(self.tool, self.path, self.flags))

    def verify_ptx(self):
        """`# ptx: KERNEL REGEX` must match in that kernel's PTX, and `# ptx-not:` must not."""
        wanted = [(text, True) for text in self.directives("ptx")]
        wanted += [(text, False) for text in self.directives("ptx-not")]
        ptx = self.compile("--emit=ptx", "-arch=sm_90").stdout if wanted else ""
        for text, present in wanted:
            kernel, pattern = text.split(maxsplit=1)
            body = re.search(rf"\.entry {kernel}\(.*?^}}", ptx, re.DOTALL | re.MULTILINE)
            assert body, f"there is no kernel {kernel}"
            assert bool(re.search(pattern, body[0], re.DOTALL)) == present, f"{text}\n{body[0]}"
        return bool(wanted)


def verify_messages(stderr, marks):
    starts = list(MESSAGE.finditer(stderr))
    ends = [match.start() for match in starts[1:]] + [len(stderr)]
    found = sorted(
        (int(m[2] or 0), m[3], stderr[m.start() : end])
        for m, end in zip(starts, ends, strict=False)
    )
    assert [f[:2] for f in found] == [m[:2] for m in marks], f"unexpected messages:\n{stderr}"
    for (_, _, text), (_, _, pieces) in zip(found, marks, strict=True):
        prose = " ".join(re.findall(r"(?:error|warning|note|help): .*", re.sub(r"#.*", "", text)))
        assert all(piece in prose for piece in pieces), f"{pieces} not all in:\n{text}"
        assert len(text.splitlines()) <= LONGEST_MESSAGE, f"too long:\n{text}"
