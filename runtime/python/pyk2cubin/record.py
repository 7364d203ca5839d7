"""Runs a script or a module, and writes an @FILE for each source whose kernels it launches."""

import argparse
import os
import runpy
import shutil
import sys
import sysconfig
import traceback
from pathlib import Path

from .launches import Kernel, Watcher
from .option_files import is_replaceable, write_option_file


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m pyk2cubin.record", description=__doc__)
    parser.add_argument("-o", metavar="DIR", type=Path, default=Path(), help="where the files go")
    parser.add_argument("-m", action="store_true", help="run a module, as in `-m pytest`")
    parser.add_argument(
        "--most-threads",
        metavar="N",
        type=int,
        default=20000,
        help="with no GPU, a launch of more threads is typed but not run (default: %(default)s)",
    )
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    options.compiler = shutil.which("pyk2cubin", path=folders)
    if not options.compiler:
        parser.error("the program pyk2cubin is not on the PATH")
    if not options.m and not Path(options.script).is_file():
        parser.error(f"there is no file {options.script}")
    return options


def run(options: argparse.Namespace) -> bool:
    """Gives whether it ended well. What it launched until then counts either way."""
    sys.argv = [options.script, *options.arguments]
    try:
        if options.m:
            runpy.run_module(options.script, run_name="__main__", alter_sys=True)
        else:
            script = Path(options.script).resolve()
            sys.path[0] = str(script.parent)
            runpy.run_path(str(script), run_name="__main__")
    except SystemExit as stop:
        return not stop.code
    except (Exception, KeyboardInterrupt):
        traceback.print_exc()
        return False
    return True


def by_source(watcher: Watcher) -> dict[Path, list[Kernel]]:
    sources: dict[Path, list[Kernel]] = {}
    for kernel in watcher.kernels.values():
        path = Path(kernel.function.__code__.co_filename).resolve()
        if path.is_file():
            sources.setdefault(path, []).append(kernel)
        else:
            watcher.notes[f"{kernel.function.__name__} is left out: it has no source file"] = None
    return sources


def report(text: str) -> None:
    print(f"pyk2cubin.record: {text}", file=sys.stderr)


def write_all(options: argparse.Namespace, sources: dict[Path, list[Kernel]]) -> bool:
    options.o.mkdir(parents=True, exist_ok=True)
    all_compile = True
    for source, kernels in sources.items():
        is_unique = [other.stem for other in sources].count(source.stem) == 1
        stem = source.stem if is_unique else kernels[0].function.__module__
        path = options.o / f"{stem}.args"
        errors = [{"message": "it was left as it is, since it was not written by this"}]
        if is_replaceable(path):
            errors = write_option_file(
                options.compiler, Path(os.path.relpath(source)), kernels, path
            )
        names = {kernel.function.__qualname__ for kernel in kernels}
        report(
            f"{path}: {len(names)} launched: {errors[0]['message'] if errors else 'it compiles'}"
        )
        all_compile &= not errors
    return all_compile


def main() -> int:
    options, folder = parse_arguments(), os.getcwd()
    watcher = Watcher(options.most_threads)
    watcher.start()
    ended_well = run(options)
    os.chdir(folder)
    sources = by_source(watcher)
    for note in watcher.notes:
        report(note)
    if not sources:
        report("nothing was launched")
    return 0 if write_all(options, sources) and sources and ended_well else 1


if __name__ == "__main__":
    sys.exit(main())
