"""Reports which share of the compiler's lines the tests ran. `make test-sanitized` calls it."""

import argparse
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("cmd", "codegen", "compiler", "frontend", "typeinfer")
REQUIRED_PERCENT = 90


@dataclass
class Lines:
    """Those of one file that hold code."""

    name: str
    count: int = 0
    missed: list[int] = field(default_factory=list)

    @property
    def percent(self) -> float:
        return 100 * (1 - len(self.missed) / self.count)


def export_lcov(llvm: Path, profiles: Path, programs: list[Path]) -> str:
    merged = profiles / "merged.profdata"
    raw = sorted(profiles.glob("*.profraw"))
    subprocess.run([llvm / "llvm-profdata", "merge", "-o", merged, *raw], check=True)
    objects = [f"-object={program}" for program in programs]
    command = [f"{llvm}/llvm-cov", "export", "-format=lcov", f"-instr-profile={merged}", *objects]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_lcov(text: str) -> list[Lines]:
    files: list[Lines] = []
    for record in text.splitlines():
        kind, _, value = record.partition(":")
        if kind == "SF":
            files.append(Lines(str(Path(value).resolve()).removeprefix(f"{ROOT}/")))
        elif kind == "DA":
            number, runs = map(int, value.split(","))
            files[-1].count += 1
            if not runs:
                files[-1].missed.append(number)
    return [file for file in files if file.count and Path(file.name).parts[0] in FOLDERS]


def show(name: str, files: list[Lines]) -> float:
    whole = Lines(name, sum(f.count for f in files), [n for f in files for n in f.missed])
    print(f"{whole.percent:6.1f}% {len(whole.missed):5} of {whole.count:5} lines missed  {name}")
    return whole.percent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=Path, required=True, help="the folder of llvm-cov")
    parser.add_argument("--files", type=int, default=10, help="how many to list")
    parser.add_argument("profiles", type=Path, help="the folder that the programs wrote to")
    parser.add_argument("programs", type=Path, nargs="+")
    options = parser.parse_args()
    files = read_lcov(export_lcov(options.llvm, options.profiles, options.programs))
    missed = options.profiles / "missed.txt"
    missed.write_text("".join(f"{f.name}:{number}\n" for f in files for number in f.missed))

    print(f"Least covered ({missed} has each missed line):")
    for file in sorted(files, key=lambda file: file.percent)[: options.files]:
        show(file.name, [file])
    print("By folder:")
    for folder in FOLDERS:
        show(folder, [file for file in files if file.name.startswith(f"{folder}/")])
    if show("in all", files) >= REQUIRED_PERCENT:
        return 0
    print(f"error: the tests must run {REQUIRED_PERCENT}% of the lines", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
