"""Checks each host function that `--list` offers in seven projects, with the signature it suggests.

    count_hosts.py [--verbose] [--downloads DIR] PYK2CUBIN

Nothing is run, so it needs no GPU. It fails only if the compiler does.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from projects import DOWNLOADS, Project

VERSIONS = {
    "simba-uw-tf-dev": "5.6.1",
    "pyfock": "0.2.4",
    "hepaccelerate": "0.2.2",
    "nemo_toolkit": "3.0.0",
    "abtem": "1.0.12",
    "mmdet3d": "1.4.0",
    "tvb-library": "2.10.0",
}


def compile_with(compiler, *words):
    done = subprocess.run([compiler, *words], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{words} ended with status {done.returncode}\n{done.stderr}")
    return done


def first_errors(compiler, root):
    """One for each host function, which is None if that compiles."""
    for path in sorted(root.rglob("*.py")):
        if b"cuda.jit" not in path.read_bytes():
            continue
        listing = compile_with(compiler, "--list", "-I", root, path).stdout
        for signature in re.findall(r": function .*?--sig '([^']*)'", listing):
            done = compile_with(compiler, "--check", "-w", "-I", root, path, "--sig", signature)
            yield re.search("error: (.*)", done.stderr)[1] if done.returncode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="also count each error")
    parser.add_argument("--downloads", type=Path, default=DOWNLOADS)
    parser.add_argument("compiler", type=Path)
    options = parser.parse_args()
    for name, version in VERSIONS.items():
        project = Project(name, version, root=options.downloads / f"{name}-{version}", types={})
        project.fetch()
        errors = Counter(first_errors(options.compiler.resolve(), project.root))
        print(f"{name} {version}: {errors[None]} of {errors.total()}", flush=True)
        for error, count in errors.most_common() if options.verbose else ():
            if error:
                print(f"{count:5} {error}")


if __name__ == "__main__":
    main()
