"""What `cuda.jit`'s options and the architecture change in the PTX and the stub."""

import re

import numpy as np
from harness import Launcher, verify_messages

SOURCE = """from numba import cuda, float32
@cuda.jit(device=True, {callee})
def half(x):
    return x * float32(0.5)
@cuda.jit("void(float32[:])", {options})
def kernel(x):
    x[cuda.grid(1)] = half(x[cuda.grid(1)])
"""


def source(tool, options="", callee=""):
    return tool.write("k.py", SOURCE.format(options=options, callee=callee))


def ptx(tool, options="", callee="", arch="sm_90"):
    return tool(source(tool, options, callee), "--emit=ptx", f"-arch={arch}").stdout


def test_limits_reach_every_variant(tool):
    for options, directives in {
        "max_registers=40": [r"\.maxnreg 40"],
        "launch_bounds=128": [r"\.maxntid 128"],
        "launch_bounds=(128, 2, 4)": [r"\.maxntid 128", r"\.minnctapersm 2", r"\.maxclusterrank 4"],
    }.items():
        text = ptx(tool, options)
        for directive in directives:
            assert len(re.findall(directive, text)) == text.count(".entry") > 1, text
    assert "maxclusterrank" not in ptx(tool, "launch_bounds=(128, 2, 4)", arch="sm_80")


def test_a_block_beyond_the_launch_bounds_is_refused(tool):
    launch = Launcher(tool, source(tool, "launch_bounds=64"))
    assert "this kernel allows 64" in launch.fails("kernel", 1, 65, np.zeros(65, np.float32))


def test_a_sorting_network_stays_in_registers_in_every_variant(tool):
    text = """from numba import cuda, uint8
@cuda.jit("void(uint8[:, ::1], uint8[::1])")
def middle(rows, out):
    i = cuda.grid(1)
    window = cuda.local.array(9, uint8)
    for k in range(9):
        window[k] = rows[i, k]
    for a in range(9):
        for b in range(8 - a):
            if window[b] > window[b + 1]:
                window[b], window[b + 1] = window[b + 1], window[b]
    out[i] = window[4]
"""
    assert ".local" not in tool(tool.write("k.py", text), "--emit=ptx", "-arch=sm_90").stdout


def test_line_information(tool):
    assert ".loc" not in ptx(tool).replace(".local", "")
    text = ptx(tool, "lineinfo=True")
    assert re.search(r"\.file\s+1 \".*k\.py\"", text) and re.search(r"\.loc\s+1 4 ", text), text


def test_line_information_takes_any_file_name(tool):
    path = tool.write('a"b\\"é.py', SOURCE.format(options="", callee=""))
    tool(path.name, "-lineinfo", "-o", "k.cubin")
    assert b".debug_line" in path.with_name("k.cubin").read_bytes()


def test_run_points_out_an_empty_dynamic_shared_array(tool):
    text = SOURCE.format(options="", callee="")
    path = tool.write("k.py", text + "    x[0] = cuda.shared.array(0, float32).sum()\n")
    np.save(path.with_name("x.npy"), np.ones(1, np.float32))
    run = "run", "k.py", "kernel", "x.npy", "--block", 1, "--target", "cpu"
    assert "empty without --shared" in tool(*run).stderr
    assert "--shared" not in tool(*run, "--shared", 8).stderr


def test_without_optimisation_there_is_one_variant_as_written(tool):
    assert ptx(tool, "opt=False").count(".entry") == 1
    assert "optnone" in tool(source(tool, "opt=False"), "--emit=llvm").stdout


def test_callees_are_inlined(tool):
    for callee in 'inline="always"', "forceinline=True", "":
        assert "call" not in ptx(tool, callee=callee)


def test_the_carveout_reaches_the_stub(tool):
    for given, percent in ('"MaxShared"', 100), ('"MaxL1"', 0), ('"default"', -1), (25, 25):
        tool(source(tool, f"shared_memory_carveout={given}"), "-o", "k.cubin")
        assert re.search(
            rf'"kernel", "kernel", .*, {percent}}}', (tool.scratch / "k.c").read_text()
        )


def test_options_keep_the_results(tool):
    x = np.float32([2, 5])
    options = "opt=False, lineinfo=True, shared_memory_carveout=50, launch_bounds=(64, 2)"
    Launcher(tool, source(tool, options))("kernel", 1, 2, x)
    assert x.tolist() == [1, 2.5]


def test_an_intrinsic_that_the_architecture_lacks(tool):
    path = tool.write(
        "k.py",
        "from numba import cuda\nfrom numba.cuda import bf16\n@cuda.jit('void(bfloat16[:])')\n"
        "def kernel(x):\n    x[0] = bf16.hfma(x[0], x[1], x[2])\n",
    )
    done = tool(path, "--check", "-arch=sm_75", "-arch=sm_90", status=1)
    verify_messages(done.stderr, [(5, "error", ["does not exist on sm_75", "-arch=sm_80"])])
    tool(path, "--check", "-arch=sm_80")
