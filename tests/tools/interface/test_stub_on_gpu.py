"""The stub under real conditions, on a GPU: the scenarios of tests/hosts/conditions/gpu.c."""

import re
from pathlib import Path

from harness import TESTS, SkipError

HERE = TESTS / "hosts" / "conditions"


def cuda_flags(tool):
    """What finds the Toolkit's headers and libraries, which the stub itself never needs."""
    ptxas = tool("--version").stdout.split("ptxas: ")[1].split()[0]
    for root in Path(ptxas).resolve().parents[1], Path("/usr/local/cuda"):
        for lib in root / "lib64", root / "lib":
            if (root / "include/cuda_runtime_api.h").exists() and (lib / "libcudart.so").exists():
                return (
                    "-isystem",
                    root / "include",
                    f"-L{lib}",
                    f"-L{lib}/stubs",
                    f"-Wl,-rpath,{lib}",
                )
    raise SkipError("needs the CUDA Toolkit's headers")


def build(tool, *options, defines=()):
    tool(HERE / "kernels.py", f"@{HERE}/options.txt", "-w", *(options or ("-arch=native",)))
    link(tool, defines)


def link(tool, defines=()):
    flags = "-std=c99", "-Wall", "-Wextra", "-Werror", "-I.", *defines, *cuda_flags(tool)
    libraries = "-lcudart", "-lcuda", "-pthread", "-ldl"
    tool.execute("cc", *flags, HERE / "gpu.c", "kernels.c", "-o", "gpu", *libraries)


def run(tool, scenario, *options, under=(), defines=()):
    tool.need_gpu()
    build(tool, *options, defines=defines)
    return tool.execute("timeout", "90" if under else "40", *under, "./gpu", scenario)


def test_the_scenarios_build(tool):
    build(tool, "-arch=sm_90", "-O1")


def test_runtime_pointers_and_streams(tool):
    run(tool, "runtime_pointers_and_streams")


def test_polling_sees_the_host(tool):
    run(tool, "polling_sees_the_host")


def test_many_threads(tool):
    run(tool, "many_threads")


def test_several_contexts(tool):
    run(tool, "several_contexts")


def test_large_shared_memory(tool):
    run(tool, "large_shared_memory")


def test_reset_then_runtime_call(tool):
    run(tool, "reset_then_runtime_call")


def test_reset_then_stub_call(tool):
    run(tool, "reset_then_stub_call")


def test_first_launch_is_captured(tool):
    run(tool, "first_launch_is_captured")


def test_refusals_leave_a_capture_whole(tool):
    run(tool, "refusals_leave_a_capture_whole")


def test_another_thread_captures(tool):
    run(tool, "another_thread_captures")


def test_cooperative_launch(tool):
    run(tool, "cooperative_launch")


def test_cooperative_launch_in_a_green_context(tool):
    if reason := run(tool, "cooperative_launch_in_a_green_context").stdout:
        raise SkipError(reason)


def test_a_damaged_cubin_gives_way_to_ptx(tool):
    tool.need_gpu()
    build(tool)
    stub = tool.scratch / "kernels.c"
    # The fifth byte of an ELF file has its word size.
    text, count = re.subn(r"\\177ELF\\2", r"\\177ELF\\7", stub.read_text())
    assert count
    stub.write_text(text)
    link(tool)
    tool.execute("timeout", "40", "./gpu", "everything_once")


def test_function_is_captured(tool):
    run(tool, "function_is_captured")


def test_function_is_captured_with_a_workspace(tool):
    run(tool, "function_is_captured_with_a_workspace")


def test_function_survives_a_reset(tool):
    run(tool, "function_survives_a_reset")


def test_load_and_unload(tool):
    run(tool, "load_and_unload")


def test_ptx_serves_a_newer_gpu(tool):
    run(tool, "everything_once", "-arch=sm_75")


def test_no_image(tool):
    run(tool, "no_image", "-arch=sm_121")


def test_linking_the_driver(tool):
    run(tool, "everything_once", defines=["-DPYK_LINK_CUDA"])


def test_fatbin_by_hand(tool):
    run(tool, "fatbin_by_hand", "-arch=sm_80", "-arch=native", "-o", "kernels.fatbin")


def test_fatbin_by_its_ptx(tool):
    run(tool, "fatbin_by_hand", "-arch=sm_75", "-o", "kernels.fatbin")


def test_compute_sanitizer_is_clean(tool):
    tool.need_gpu()
    sanitizer = tool.need("compute-sanitizer")
    run(tool, "everything_once", under=(sanitizer, "--error-exitcode=1", "--leak-check=full"))
