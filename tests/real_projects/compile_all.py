"""Compiles every kernel of some projects from PyPI, unedited and without their dependencies.

    compile_all.py [--suggested] PYK2CUBIN [PROJECT...]

The kernels are those that scan.py finds. It fails if one that the manifest expects to compile does
not, or the reverse. It needs the network once, so it is no part of `make test`.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from projects import load_projects
from scan import find_kernels


def invoke(compiler, project, *words):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(
        [compiler, *words], cwd=project.root, env=env, capture_output=True, text=True, timeout=300
    )


def suggested_options(compiler, project, kernel):
    options = ["--kernel", kernel.name, *project.flags.get(kernel.name, [])]
    listing = invoke(compiler, project, "--list", "--json", kernel.file, *options).stdout
    for entry in json.loads(listing)["entry_points"]:
        options[:2] = ["--sig", entry.get("suggested") or entry["signatures"][0]]
    return options


def first_error(arguments, project, kernel):
    """None if the kernel compiles, through ptxas."""
    compiler = arguments.compiler.resolve()
    if arguments.suggested:
        options = suggested_options(compiler, project, kernel)
    else:
        options = project.options(kernel.file, kernel.name)
    done = invoke(compiler, project, "--check", "-w", "-arch=sm_90", kernel.file, *options)
    return (done.stderr or f"exit status {done.returncode}") if done.returncode else None


def compile_project(arguments, project):
    """Returns how many kernels compile, how many there are, and how many did the unexpected."""
    project.fetch()
    kernels = find_kernels(project.root, project.wrappers)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = list(pool.map(partial(first_error, arguments, project), kernels))
    surprises = 0
    for kernel, error in zip(kernels, errors, strict=True):
        cause = project.failures.get(kernel.name)
        if error and cause:
            print(f"known failure: {kernel}: {cause}")
        elif error or cause:
            print(f"UNEXPECTED: {kernel}\n{error or 'it compiles now'}")
            surprises += 1
    print(f"{project.name} {project.version}: {errors.count(None)} of {len(kernels)}", flush=True)
    return errors.count(None), len(kernels), surprises


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suggested", action="store_true", help="use the types that --list offers")
    parser.add_argument("compiler", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    projects = load_projects()
    counts = [compile_project(arguments, projects[name]) for name in arguments.names or projects]
    compiled, total, surprises = map(sum, zip(*counts, strict=True))
    print(f"{compiled} of {total} kernels compile ({compiled / total:.1%})")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
