"""Other releases and layouts of NVIDIA's tools, played by scripts around the ones in use."""

import re
import shlex

from harness import ROOT
from tools.programs import toolkit_file

KERNEL = (ROOT / "examples" / "saxpy" / "kernel.py").read_text()
PTXAS = """#!/bin/sh
[ "$1" = --help ] && echo "Allowed values for this option: 'compute_52', {quoted}." && exit
echo "$1" >>asked
case " {archs} " in *" ${{1#-arch=sm_}} "*) shift; exec {real} -arch=sm_90 "$@" ;; esac
echo "ptxas fatal   : Value '${{1#-arch=}}' is not defined for option 'gpu-name'" >&2
exit 255
"""


def make_toolkit(tool, archs):
    """Its ptxas offers `archs`, and assembles each as sm_90."""
    quoted = ",".join(f"'sm_{arch}'" for arch in archs.split())
    real = shlex.quote(toolkit_file(tool, "ptxas"))
    script = PTXAS.format(archs=archs, quoted=quoted, real=real)
    tool.write("kit/bin/ptxas", script).chmod(0o755)
    tool.write("k.py", KERNEL)
    return "k.py", "-O1", "--cuda-path=kit"


def embedded(tool):
    return set(re.findall(r"pyk_part pyk_image0_sm_(\w+)\[\]", (tool.scratch / "k.c").read_text()))


def test_all_is_what_ptxas_offers(tool):
    words = make_toolkit(tool, "107 52 70 75 86 90 90a")
    tool(*words, "-arch=all")
    assert embedded(tool) == {"75", "86", "90", "107"}
    tool(*words, "-arch=all-major")
    assert embedded(tool) == {"75", "90"}
    assert "is for sm_75, sm_86, sm_90, sm_107;" in tool(*words, "-arch=sm_100", status=3).stderr


def test_an_architecture_may_be_newer_than_we_are(tool):
    words = make_toolkit(tool, "91 91a")
    assert tool(*words, "-arch=sm_91a", "--keep").stderr == ""
    assert embedded(tool) == {"91a"} and (tool.scratch / "asked").read_text() == "-arch=sm_91a\n"
    assert ".target sm_90\n" in (tool.scratch / "k.image0.ptx").read_text()


def test_a_plain_compile_asks_ptxas_nothing(tool):
    tool.write("k.py", KERNEL)
    assert tool("k.py", "-O1", "-v", "-arch=sm_90").stderr.count("#$") == 1


def test_an_older_libdevice(tool):
    """Those of CUDA 12.4 and before have no __nv_fast_tanhf. This one has nothing at all."""
    words = make_toolkit(tool, "75")
    tool.write("empty.ll", "")
    libdevice = tool.write("kit/nvvm/libdevice/libdevice.10.bc", "")
    tool.execute(tool.need("llvm-as-22"), "empty.ll", "-o", libdevice)
    tool.write("k.py", "import math\n" + KERNEL.replace("x[i]", "math.tanh(x[i])"))
    tool(*words, "--use_fast_math", "--keep")
    assert "tanh.approx.f32" in (tool.scratch / "k.image0.ptx").read_text()
    assert "libdevice.10.bc lacks that function" in tool(*words, status=3).stderr


def test_debian_keeps_libdevice_apart(tool):
    tool.write("usr/bin/ptxas", "")
    libdevice = tool.write("usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc", "")
    assert toolkit_file(tool, "libdevice", "--cuda-path", tool.scratch / "usr") == str(libdevice)


# Hides this machine's own toolkit, which would be found first.
HIDER = """#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
int stat(const char *path, struct stat *info) {
    return strstr(path, "[1]") ? fstatat(AT_FDCWD, path, info, 0) : -1;
}
"""


def test_wheels_are_found(tool):
    tool.write("hide.c", HIDER)
    tool.execute("cc", "-shared", "-fPIC", "hide.c", "-o", "hide.so")
    for variable, folder in ("VIRTUAL_ENV", "cuda_nvcc"), ("CONDA_PREFIX", "cu14"):
        root = f"{variable} [1]/lib/python3.12/site-packages/nvidia/{folder}"
        libdevice = tool.write(f"{root}/nvvm/libdevice/libdevice.10.bc", "")
        env = {
            variable: str(tool.scratch / f"{variable} [1]"),
            "LD_PRELOAD": str(tool.scratch / "hide.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        assert toolkit_file(tool, "libdevice", env=env) == str(libdevice)
