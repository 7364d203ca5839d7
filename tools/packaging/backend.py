"""Builds the wheel: for pip, as a backend of PEP 517, and for `make wheel`.

backend.py PYK2CUBIN FOLDER      packs a compiler that `make portable` has built
"""

import base64
import hashlib
import os
import platform
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import tomli
import toolchain

ROOT = Path(__file__).resolve().parents[2]
TAG = f"py3-none-manylinux_2_28_{platform.machine()}"
MODULES = Path("share/pyk2cubin/python")
NOTICES = Path("share/doc/pyk2cubin/licenses")


def version_of(compiler: Path) -> str:
    return subprocess.check_output([compiler, "--version"], text=True).split()[1]


def metadata(version: str) -> str:
    project = tomli.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        *[f"Requires-Dist: {need}" for need in project["dependencies"]],
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join(lines) + "\n\n" + (ROOT / str(project["readme"])).read_text()


def place_in_wheel(path: Path, stem: str) -> str:
    """pip puts `scripts` on the PATH, and `data` in the folder above that."""
    if path.is_relative_to(MODULES):
        return str(path.relative_to(MODULES))
    if path.is_relative_to(NOTICES):
        return f"{stem}.dist-info/licenses/{path.relative_to(NOTICES)}"
    if path.is_relative_to("bin"):
        return f"{stem}.data/scripts/{path.name}"
    return f"{stem}.data/data/{path}"


def record_of(files: dict[str, bytes], own_name: str) -> bytes:
    lines = []
    for name, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
        lines.append(f"{name},sha256={digest},{len(contents)}\n")
    return "".join([*lines, f"{own_name},,\n"]).encode()


def installed_files(compiler: Path, stem: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as stage:
        subprocess.run([ROOT / "tools/package.sh", "install", compiler, stage], check=True)
        paths = sorted(path for path in Path(stage).rglob("*") if path.is_file())
        return {place_in_wheel(path.relative_to(stage), stem): path.read_bytes() for path in paths}


def pack(compiler: Path, folder: Path) -> Path:
    version = version_of(compiler)
    stem = f"pyk2cubin-{version}"
    files, about = installed_files(compiler, stem), f"{stem}.dist-info"
    files[f"{about}/licenses/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{about}/METADATA"] = metadata(version).encode()
    files[f"{about}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: pyk2cubin\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    )
    files[f"{about}/RECORD"] = record_of(files, f"{about}/RECORD")
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{stem}-{TAG}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if ".data/scripts/" in name else 0o100644) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return wheel


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    """The machine needs no compiler and no Make."""
    toolchain.provide([])
    os.environ["PATH"] += f":{toolchain.PREFIX / 'bin'}"
    subprocess.run(["make", f"-j{os.cpu_count()}", "portable-compiler"], cwd=ROOT, check=True)
    return pack(ROOT / "build-portable/pyk2cubin", Path(wheel_directory)).name


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
