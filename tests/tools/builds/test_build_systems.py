"""The CMake package and the Make fragment rebuild what they must, and nothing else."""

import re

import numpy as np
from harness import ROOT
from tools.projects import Project


def heat_report(rate):
    heat = np.zeros((64, 64))
    heat[0, 0] = 1000
    for _ in range(50):
        heat += rate * (
            sum(np.roll(heat, by, axis) for by in (1, -1) for axis in (0, 1)) - 4 * heat
        )
    return f"peak {heat[0, 0]:.3f}, total 1000.0\n"


def rebuilds_under(tool, generator):
    project = Project(tool, "heat")
    project.configure(generator)
    project.build()
    assert project("build/heat") == heat_report(0.2)
    assert not re.search("Compiling|Building|Linking", project.build())
    project.edit(
        "stencils.py",
        "return vertical + horizontal - float32(4) * field[row, column]",
        "return (vertical + horizontal - 4 * field[row, column]) / 2",
    )
    log = project.build()
    assert "Compiling kernel.py" in log and "main.cpp" not in log, log
    assert project("build/heat") == heat_report(0.1)
    (project.folder / "stencils.py").rename(project.folder / "renamed.py")
    project.edit("kernel.py", "from stencils", "from renamed")
    project.build()
    assert not re.search("Compiling|Building|Linking", project.build())
    project.edit("CMakeLists.txt", "RATE=0.2", "RATE=0.1")
    project.build()
    assert project("build/heat") == heat_report(0.05)
    assert not re.search("Compiling|Building|Linking", project.build())


def test_cmake_with_ninja(tool):
    rebuilds_under(tool, "Ninja")


def test_cmake_with_makefiles(tool):
    rebuilds_under(tool, "Unix Makefiles")


LIBRARIES = """cmake_minimum_required(VERSION 3.20)
project(two C)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_ARCHITECTURES 80-real 90-virtual)
find_package(pyk2cubin {version} EXACT CONFIG REQUIRED)
pyk2cubin_add_library(one SHARED TARGET cuda SOURCES kernel.py OPTIONS -O1)
pyk2cubin_add_library(two TARGET cpu SOURCES kernel.py PREFIX other KERNELS saxpy IMPORT_DIRS .)
add_executable(program main.c)
target_link_libraries(program one two)
"""


def test_cmake_options(tool):
    project = Project(tool, "saxpy")
    lists = project.folder / "CMakeLists.txt"
    lists.write_text(LIBRARIES.format(version=tool("--version").stdout.split()[1]))
    project.configure("Unix Makefiles")
    project.build()
    stub = (project.folder / "build/one.pyk/kernel.c").read_text()
    assert "pyk_image0_sm_80" in stub and "pyk_image0_sm_90" in stub
    assert "other_saxpy" in project("nm", "build/libtwo.a")
    project.edit(lists.name, "SHARED TARGET cuda", "SHARD TARGET cuda")
    assert "unknown arguments: SHARD" in project.configure("Unix Makefiles", status=1)


def library_project(tool, arguments, languages="C"):
    project = Project(tool, "saxpy")
    lists = f"cmake_minimum_required(VERSION 3.20)\nproject(one {languages})\n"
    lists += f"find_package(pyk2cubin CONFIG REQUIRED)\npyk2cubin_add_library(k {arguments})\n"
    (project.folder / "CMakeLists.txt").write_text(lists)
    return project


TEXTS = ["$(A)", "a;b", "[", "]]", "${A} $A `a` #", 'it\'s \\ "so"', "a\tb\nc"]


def test_cmake_passes_values_as_text(tool):
    literals = [repr(text) for text in TEXTS[:-1]] + [f'"""{TEXTS[-1]}"""']
    defines = " ".join(f"[=[T{i}={literal}]=]" for i, literal in enumerate(literals))
    others = "\"A='a';B='b'\" $<0:NEVER=1> \"$<1:C=(1,2);D=4>\" OPTIONS -D \"E='$(E)'\""
    project = library_project(tool, f"TARGET cpu SOURCES k.py DEFINES {defines} {others}")
    names = ", ".join([*(f"T{i}" for i in range(len(TEXTS))), "A", "B", "C", "D", "E"])
    check = f"SAME = int([{names}] == {[*TEXTS, 'a', 'b', (1, 2), 4, '$(E)']!r})\n"
    kernel = '@cuda.jit("void(int64[::1])")\ndef get(out):\n    out[0] = SAME\n'
    (project.folder / "k.py").write_text(f"from numba import cuda\n{check}{kernel}")
    main = "int64_t n = 0; return k_get(pyk_1d(1, 1, 0), (pyk_i64_1c){&n, 1}) || n != 1;"
    (project.folder / "main.c").write_text(f'#include "k.h"\nint main(void) {{ {main} }}\n')
    with (project.folder / "CMakeLists.txt").open("a") as lists:
        lists.write("add_executable(program main.c)\ntarget_link_libraries(program k)\n")
    project.configure("Unix Makefiles")
    project.build()
    project("build/program")
    project.edit("CMakeLists.txt", "$(A)", "$(B)")
    project.build()
    project("build/program", status=1)


def test_each_configuration_has_its_own_code(tool):
    arguments = "TARGET cuda SOURCES kernel.py OPTIONS $<$<CONFIG:Debug>:-G>"
    project = library_project(tool, arguments, languages="CXX")
    project.configure("Ninja Multi-Config", "-DCMAKE_CUDA_ARCHITECTURES=52")
    for configuration in "Debug", "Release":
        project.build("--config", configuration)
    for configuration in "Debug", "Release":
        library = (project.folder / "build" / configuration / "libk.a").read_bytes()
        assert (b"IndexError" in library) == (configuration == "Debug")
        assert b".target sm_75" in library
        assert "no work to do" in project.build("--config", configuration)
    assert "70" in project.configure("Ninja Multi-Config", "-DCMAKE_CUDA_ARCHITECTURES=70;90")


def test_the_cpu_target_refuses_another_machine(tool):
    project = library_project(tool, "TARGET cpu SOURCES kernel.py")
    settings = {
        "SYSTEM_NAME": "Linux",
        "C_COMPILER": tool.need("clang-22"),
        "C_COMPILER_TARGET": "riscv64-linux-gnu",
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
    }
    project.configure("Ninja", *[f"-DCMAKE_{name}={value}" for name, value in settings.items()])
    assert "--machine chooses x86_64 or aarch64" in project.build(status=1)


def test_the_make_fragment(tool):
    project = Project(tool, "picture")
    (project.folder / "shared.py").write_text("STEPS = 6\n")
    (project.folder / "second.py").write_text((ROOT / "examples/saxpy/kernel.py").read_text())
    project.edit("kernel.py", "STEPS = 600", "from shared import STEPS")
    project.edit("Makefile", "= kernel.py", "= kernel.py second.py")

    def compiled(*words):
        return sorted(re.findall(r"^pyk2cubin '(\w+)\.py", project.make(*words), re.MULTILINE))

    assert compiled() == ["kernel", "second"]
    project.make("-q")
    project.edit("shared.py", "6", "7")
    assert compiled() == ["kernel"]
    (project.folder / "build/second.h").unlink()
    assert compiled() == ["second"]
    flags = "PYKFLAGS_second=--sig 'saxpy(f8, f8[:], f8[:])'"
    assert compiled(flags) == ["second"] and compiled(flags) == []
    (project.folder / "shared.py").unlink()
    project.edit("kernel.py", "from shared import STEPS", "STEPS = 5")
    assert compiled(flags) == ["kernel"]


def test_the_commit_hook_checks_what_is_staged(tool):
    tool.need("git")
    project = Project(tool, "ci")
    kernel = project.folder / "kernels" / "k.py"
    good = (ROOT / "examples/saxpy/kernel.py").read_text()
    kernel.parent.mkdir()
    project("git", "init", "-q")
    for staged, status in (good.replace("x[i]", "z[i]"), 1), (good, 0):
        kernel.write_text(staged)
        project("git", "add", "kernels")
        kernel.write_text(good)
        project("./pre-commit", status=status)
    job = (project.folder / "github-actions.yml").read_text()
    project("sh", "-c", " ".join(re.search(r"run: >\n(.*?)\n +- ", job, re.DOTALL)[1].split()))
    assert (project.folder / "kernels.xml").exists()


SAME_NAMES = """cmake_minimum_required(VERSION 3.20)
project(same C)
find_package(pyk2cubin CONFIG REQUIRED)
set(PYK2CUBIN_TARGET cpu)
pyk2cubin_add_library(both SOURCES a/kernel.py b/kernel.py)
pyk2cubin_add_library(first SOURCES a/kernel.py)
pyk2cubin_add_library(second SOURCES b/kernel.py ${NAMING})
add_executable(app main.c)
target_link_libraries(app PRIVATE both first second)
"""


def test_cmake_keeps_sources_of_one_name_apart(tool):
    tool.need("cmake")
    for folder in "ab":
        source = f"from numba import cuda\n@cuda.jit('void()')\ndef {folder}():\n    pass\n"
        tool.write(f"{folder}/kernel.py", source)
    calls = {"a_kernel": "a", "b_kernel": "b", "kernel": "a", "other": "b"}
    includes = "".join(f'#include "{prefix}.h"\n' for prefix in calls)
    launches = " | ".join(f"{prefix}_{name}(pyk_1d(1, 1, 0))" for prefix, name in calls.items())
    tool.write("main.c", f"{includes}int main(void) {{ return {launches}; }}\n")
    tool.write("CMakeLists.txt", SAME_NAMES)
    configure = "cmake", "-S.", "-Bout", f"-Dpyk2cubin_DIR={ROOT / 'runtime' / 'cmake'}"
    configure += (f"-DPYK2CUBIN_EXECUTABLE={tool.compiler}",)
    assert "PYK2CUBIN_LIBRARY_WITH_PREFIX_kernel" in tool.execute(*configure, status=1).stderr
    tool.execute(*configure, "-DNAMING=PREFIX;other")
    tool.execute("cmake", "--build", "out")
    tool.execute("out/app")
