"""Installs pyk2cubin outside the checkout in each way, and builds the examples with the result.

    install.py PYK2CUBIN [wheel|git|tarball|deb|clone]...

The examples are built with a PATH that holds no Python and no nvcc. The .deb is unpacked, not
installed, so that no root is needed. `git` and `clone` build the last commit from nothing.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Tool
from tools.builds.test_build_systems import heat_report
from tools.builds.test_readme import run_readme
from tools.projects import Project

PROGRAMS = "sh make cmake ninja cc c++ as ld ar ranlib mkdir uname"


def make(tool, *words, folder=ROOT):
    """The Makefile's own output, less the lines of progress."""
    return tool.execute("make", "-s", "-C", folder, *words).stdout.strip().split("\n")[-1]


def with_pip(tool, requirement):
    """It takes longer than the harness allows a command."""
    prefix = tool.scratch / "venv"
    subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
    subprocess.run([prefix / "bin/pip", "install", "--quiet", requirement], check=True)
    assert (prefix / "bin/pyk2cubin").read_bytes().startswith(b"\x7fELF")
    tool.execute(prefix / "bin/python", "-c", "import pyk2cubin")
    return prefix


def from_wheel(tool):
    return with_pip(tool, make(tool, "wheel", f"BUILD={tool.scratch}"))


def from_git(tool):
    return with_pip(tool, f"git+file://{ROOT}")


def from_tarball(tool):
    tarball = make(tool, "dist", f"BUILD={tool.scratch}")
    tool.execute("tar", "-xf", tarball)
    return Path(tarball.removesuffix(".tar.gz")).rename(tool.scratch / "moved")


def from_deb(tool):
    deb = make(tool, "deb", f"BUILD={tool.scratch}")
    assert "libc6 (>= 2." in tool.execute("dpkg-deb", "--field", deb, "Depends").stdout
    tool.execute("dpkg", "--dry-run", "--force-not-root", "--log=/dev/null", "--install", deb)
    if shutil.which("lintian"):
        tool.execute("lintian", "--fail-on=error", deb)
    tool.execute("dpkg-deb", "--extract", deb, "root")
    return tool.scratch / "root" / "usr"


def from_clone(tool):
    clone = tool.scratch / "clone"
    tool.execute("git", "clone", "--quiet", ROOT, clone)
    subprocess.run(
        ["make", "-s", f"-j{os.cpu_count()}"], cwd=clone, stdout=subprocess.DEVNULL, check=True
    )
    make(tool, "install", "PREFIX=/opt/kernels", f"DESTDIR={tool.scratch}/root", folder=clone)
    shutil.rmtree(clone)
    return tool.scratch / "root" / "opt" / "kernels"


def bare_environment(tool, prefix):
    folder = tool.scratch / "programs"
    folder.mkdir()
    for program in PROGRAMS.split():
        (folder / program).symlink_to(shutil.which(program))
    if (prefix / "pyvenv.cfg").exists():
        return {"PATH": f"{prefix}/bin:{folder}"}
    ptxas = tool("--version").stdout.split("ptxas: ")[1].split()[0]
    return {"PATH": f"{prefix}/bin:{folder}", "CUDA_HOME": str(Path(ptxas).parents[1])}


def try_installation(tool, prefix):
    env, examples = bare_environment(tool, prefix), prefix / "share/doc/pyk2cubin/examples"
    needed = tool.execute("ldd", prefix / "bin/pyk2cubin").stdout
    assert "LLVM" not in needed and "python" not in needed and "stdc++" not in needed
    if (prefix / "lib/pyk2cubin/libisl.so.23").exists():
        symbols = tool.execute(
            "objdump", "-T", prefix / "bin/pyk2cubin", *prefix.glob("lib/pyk2cubin/*.so.*")
        )
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols.stdout))) <= 28
    assert list(prefix.glob("share/man/man1/pyk2cubin.1*"))
    run_readme(tool, env)
    assert "y = 12 24 36 48" in Project(tool, "saxpy", env, examples)("make", "run")
    monte_carlo = Project(tool, "monte_carlo", env, examples)
    monte_carlo("make", "PYK_TARGET=cuda")
    assert "worth 0.10" in monte_carlo.make("run")
    heat = Project(tool, "heat", env, examples)
    for generator in "Ninja", "Unix Makefiles":
        for target in "cuda", "cpu":  # find_package must need no hint but PATH
            heat("cmake", "-B", "build", "-G", generator, f"-DPYK2CUBIN_TARGET={target}")
            heat.build()
        assert heat("build/heat") == heat_report(0.2)
        shutil.rmtree(heat.folder / "build")


def main():
    ways = {
        "wheel": from_wheel,
        "git": from_git,
        "tarball": from_tarball,
        "deb": from_deb,
        "clone": from_clone,
    }
    for name in sys.argv[2:] or ways:
        with tempfile.TemporaryDirectory() as scratch:
            tool = Tool(Path(sys.argv[1]).resolve(), "cpu", Path(scratch))
            try_installation(tool, ways[name](tool))
        print(f"{name}: passed", flush=True)


if __name__ == "__main__":
    main()
