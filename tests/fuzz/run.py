"""Runs one libFuzzer target. `make fuzz-source` and its like call this.

A crash, a sanitiser's report, an internal error, a timeout and using over 1 GB are findings. The
input is saved as FOLDER/findings/TARGET-*, and `FOLDER/fuzz-TARGET FILE` runs it again.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import seeds

LONGEST_INPUT = {"source": 4096, "signature": 256, "npy": 1024}
TIMEOUT_SECONDS = 30  # about two seconds of a plain build


def dictionary_line(word):
    return '"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=LONGEST_INPUT)
    parser.add_argument("folder", type=Path, help="where the targets were built")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--corpus", type=Path, help="kept between runs; default: FOLDER/corpus")
    options, for_libfuzzer = parser.parse_known_args()
    corpus = (options.corpus or options.folder / "corpus") / options.target
    findings = options.folder / "findings"
    for folder in corpus, findings:
        folder.mkdir(parents=True, exist_ok=True)

    inputs, words, phrases = getattr(seeds, options.target)()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "seeds").mkdir()
        for number, seed in enumerate(inputs):
            (scratch / "seeds" / str(number)).write_bytes(seed)
        (scratch / "dictionary").write_text("".join(map(dictionary_line, words)))
        (scratch / "phrases").write_text("\n".join(phrases), errors="replace")
        command = [
            *(options.folder / f"fuzz-{options.target}", corpus, scratch / "seeds"),
            f"-report_slow_units={TIMEOUT_SECONDS}",
            f"-dict={scratch}/dictionary",
            f"-artifact_prefix={findings}/{options.target}-",
            f"-max_total_time={round(60 * options.minutes)}",
            f"-max_len={LONGEST_INPUT[options.target]}",
            f"-timeout={TIMEOUT_SECONDS}",
            *(
                "-rss_limit_mb=1024",
                "-print_final_stats=1",
                "-print_funcs=0",
                "-verbosity=0",
                *for_libfuzzer,
            ),
        ]
        env = {**os.environ, "FUZZ_PHRASES": str(scratch / "phrases")}
        return subprocess.run(command, env=env, preexec_fn=deepen_stack).returncode


def deepen_stack():
    """As the compiler's own threads have it."""
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 20 if most < 0 else most, most))


if __name__ == "__main__":
    sys.exit(main())
