"""Installs conda-forge's compilers and libraries under .deps/conda. It needs no root, and no conda.

toolchain.py [PACKAGE...]      also these
"""

import asyncio
import json
import platform
import shutil
import sys
from pathlib import Path

PREFIX = Path(__file__).resolve().parents[2] / ".deps" / "conda"
SUBDIR = "linux-aarch64" if platform.machine() == "aarch64" else "linux-64"
TOOLS = ["gcc 14.*", "gxx 14.*", f"sysroot_{SUBDIR} 2.28.*", "lld 22.*", "make", "patchelf"]
# What ends up in the compiler, so that packages must carry its notice.
LINKED = [
    "llvmdev 22.*",
    "isl 0.27.* imath*",
    "libutf8proc 2.11.*",
    "libffi 3.5.*",
    "zlib",
    "zstd-static",
    "nlohmann_json",
    "tomlplusplus",
]


def keep_notices() -> None:
    names = [spec.split()[0] for spec in LINKED]
    for path in (PREFIX / "conda-meta").glob("*.json"):
        record = json.loads(path.read_text())
        if record["name"] in names:
            texts = Path(record["extracted_package_dir"], "info", "licenses")
            shutil.copytree(texts, PREFIX / "notices" / record["name"], dirs_exist_ok=True)


async def install(specs: list[str]) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, PREFIX, show_progress=False)


def provide(extras: list[str]) -> None:
    """Does nothing if all are there. What an earlier run installed stays."""
    listed = PREFIX / "specs.txt"
    present = listed.read_text().splitlines() if listed.exists() else []
    specs = sorted({*present, *TOOLS, *LINKED, *extras})
    if specs != present:
        print("  CONDA", ", ".join(spec for spec in specs if spec not in present), flush=True)
        asyncio.run(install(specs))
        (PREFIX / "include/iconv.h").unlink(missing_ok=True)  # it would hide the C library's
        keep_notices()
        listed.write_text("\n".join(specs))


if __name__ == "__main__":
    provide(sys.argv[1:])
