"""Plants each fault in a copy of the checkout, and requires that the tests then fail.

In tests/, after `make test`: python -m planted [WORD...]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT
from planted.faults import FAULTS, LIKELIEST


def make(copy, *words):
    command = ["make", "-s", f"-j{os.cpu_count()}", f"PYTHON={sys.executable}", *words]
    return subprocess.run(command, cwd=copy, capture_output=True, text=True)


def first_failure(copy, fault):
    """The name of a test that fails, or None."""
    for words in LIKELIEST[fault.name.split(":")[0]], []:
        done = make(copy, "test", f"ONLY=--stop-early {' '.join(words)}")
        if failure := re.search(r"^FAIL (\S+)", done.stdout, re.MULTILINE):
            return failure[1]
        assert done.returncode == 0, f"{fault.name}: does not build:\n{done.stderr}"
    return None


def is_caught(copy, fault):
    path = copy / fault.path
    text = path.read_text()
    assert text.count(fault.right) == 1, f"{fault.name}: its place is gone"
    path.write_text(text.replace(fault.right, fault.wrong))
    test = first_failure(copy, fault)
    path.write_text(text)
    print(f"{fault.name}: {f'caught by {test}' if test else 'MISSED'}", flush=True)
    return test is not None


def main():
    faults = [f for f in FAULTS if any(word in f.name for word in sys.argv[1:] or [""])]
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "copy"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".deps", "build-*"))
        (copy / ".deps").symlink_to(ROOT / ".deps")
        caught = sum(is_caught(copy, fault) for fault in faults)
    print(f"{len(faults)} faults planted, {caught} caught")
    return int(caught < len(faults) or not faults)


sys.exit(main())
