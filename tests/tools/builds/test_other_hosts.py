"""Windows, under Wine and on the stand-in driver; and aarch64, under qemu."""

import os
import platform
import re

from harness import TESTS, SkipError
from tools.hosts.test_hosts_from_c import FOLDER as SOLVER
from tools.interface.test_stub_on_stand_in import FLAGS, HERE, KERNELS, SCENARIOS
from tools.projects import Project

MINGW, ARM = "x86_64-w64-mingw32-gcc", "aarch64-linux-gnu-gcc"
ONLY_ON_LINUX = "the_driver_is_too_old", "a_shared_library_has_its_own_stub"
KINDS = TESTS / "hosts/kinds/kernels.py", f"@{TESTS}/hosts/kinds/options.txt", "-w"


def cross_compiler(tool, name):
    if platform.machine() != "x86_64":
        raise SkipError("needs x86-64")
    return tool.need(name)


def as_msvc(tool, *words):
    """clang then defines _MSC_VER, and not __GNUC__."""
    mode = (
        "--target=x86_64-pc-windows-msvc",
        "-ffreestanding",
        "-nostdlibinc",
        "-mno-stack-arg-probe",
    )
    strict = "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror"
    tool.execute(tool.need("clang-22"), *mode, *strict, f"-isystem{TESTS}/hosts/msvc", *words)


def test_scenarios_under_wine(tool):
    gcc, wine = cross_compiler(tool, MINGW), tool.need("wine")
    tool(*KERNELS, "-arch=sm_80", "-arch=sm_90a")
    tool.execute(gcc, *FLAGS, "-shared", "-static", HERE / "stand_in_driver.c", "-o", "nvcuda.dll")
    tool.execute(gcc, *FLAGS, "-c", "kernels.c", "-o", "mingw.o")
    as_msvc(tool, "-c", "kernels.c", "-o", "msvc.o")
    env = {**os.environ, "WINEPREFIX": str(tool.scratch / "wine"), "WINEDEBUG": "-all"}
    lines = []
    for stub in "mingw", "msvc":
        sources = HERE / "stand_in.c", f"{stub}.o", "nvcuda.dll", "-Wl,--defsym=_fltused=0"
        tool.execute(gcc, *FLAGS, "-static", *sources, "-o", f"{stub}.exe")
        lines += [f"{stub} {name}" for name in SCENARIOS if name not in ONLY_ON_LINUX]
    tool.write("all.bat", "".join(f"@{line} && echo passed {line}\r\n" for line in lines))
    done = tool.execute(wine, "cmd", "/c", "all.bat", env=env, status=None)
    tool.execute(tool.need("wineserver"), "-k", env=env, status=None)
    assert re.findall(r"passed (\w+ \w+)", done.stdout) == lines, done.stdout + done.stderr


def test_every_kind_of_stub_compiles_for_windows(tool):
    gcc = cross_compiler(tool, MINGW)
    source = "from numpy import *\ndef f(a):\n    return linalg.inv(fft.fft(a)) * random.rand()\n"
    libraries = tool.write("libraries.py", source), "--sig=f(complex128[:, ::1])"
    for options in KINDS, libraries, (SOLVER / "kernels.py", f"@{SOLVER}/options.txt"):
        tool(*options, "-O0", "-w", "-o", "k.cubin", "--export-macro=K_API")
        tool.execute(gcc, *FLAGS, "-shared", "-static", "k.c", "-o", "k.dll")
        assert " k_last_error" in tool.execute(gcc.replace("gcc", "objdump"), "-p", "k.dll").stdout
        as_msvc(tool, "-fsyntax-only", "k.c")
        as_msvc(tool, "-fsyntax-only", "-DPYK_LINK_CUDA", "k.c")


def test_the_cpu_target_under_qemu(tool):
    gcc, qemu = cross_compiler(tool, ARM), tool.need("qemu-aarch64")
    for folder in SOLVER, TESTS / "hosts/classes":
        tool(
            folder / "kernels.py",
            f"@{folder}/options.txt",
            "-w",
            "--target=cpu",
            "--machine=aarch64",
        )
        sources = folder / "main.c", "kernels.c", "kernels.o", "-lm"
        tool.execute(gcc, *FLAGS, "-static", *sources, "-o", "program")
        tool.execute(qemu, "./program")


def test_scenarios_under_qemu(tool):
    gcc, qemu = cross_compiler(tool, ARM), tool.need("qemu-aarch64")
    tool(*KERNELS, "-arch=sm_80", "-arch=sm_90a")
    tool.execute(gcc, *FLAGS, "-shared", "-fPIC", HERE / "stand_in_driver.c", "-o", "libcuda.so.1")
    tool.execute(gcc, *FLAGS, HERE / "stand_in.c", "kernels.c", "libcuda.so.1", "-o", "program")
    for name in set(SCENARIOS) - set(ONLY_ON_LINUX):
        tool.execute(
            qemu, "-L", "/usr/aarch64-linux-gnu", "-E", "LD_LIBRARY_PATH=.", "./program", name
        )


def test_build_systems_follow_a_cross_compiler(tool):
    gcc, qemu = cross_compiler(tool, ARM), tool.need("qemu-aarch64")
    emulated = qemu, "-L", "/usr/aarch64-linux-gnu"
    with_make = Project(tool, "monte_carlo")
    with_make("make", "PYK_TARGET=cpu", f"CC={gcc}")
    assert "worth 0.10" in with_make(*emulated, "build/monte_carlo")
    project = Project(tool, "saxpy", with_make.env)
    lines = """
        cmake_minimum_required(VERSION 3.20)
        project(saxpy C)
        find_package(pyk2cubin CONFIG REQUIRED)
        pyk2cubin_add_library(kernel SOURCES kernel.py TARGET ${KIND})
        add_executable(saxpy main.c)
        target_link_libraries(saxpy PRIVATE kernel)
    """
    tool.write(project.folder / "CMakeLists.txt", lines)
    for system, machine, compiler, kind in (
        ("Windows", "AMD64", tool.need(MINGW), "cuda"),
        ("Linux", "aarch64", gcc, "cpu"),
    ):
        settings = {"SYSTEM_NAME": system, "SYSTEM_PROCESSOR": machine, "C_COMPILER": compiler}
        text = "".join(f"set(CMAKE_{name} {value})\n" for name, value in settings.items())
        file = tool.write(f"{system}.cmake", text)
        project.configure("Ninja", "--fresh", f"-DCMAKE_TOOLCHAIN_FILE={file}", f"-DKIND={kind}")
        project.build()
    assert (project.folder / "build/saxpy.exe").exists()
    assert "y = 12 24 36 48" in project(*emulated, "build/saxpy")
