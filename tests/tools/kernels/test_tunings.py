"""The switches on tunings, and what --explain says of them."""

from harness import ROOT

KERNELS = ROOT / "bench" / "kernels.py"


def remarks(tool, kernel, *flags):
    words = KERNELS, "--kernel", kernel, "--emit=ir", "--explain", *flags
    return [line for line in tool(*words).stderr.splitlines() if ": note: " in line]


def test_explain_says_what_was_done_and_why_not_more(tool):
    assert "4 adjacent elements" in remarks(tool, "saxpy")[0]
    assert "does the work of" in remarks(tool, "saxpy", "-fno-packets")[0]
    unrolled, pinned = remarks(tool, "block_sum")
    assert ":81:" in unrolled and "starts together the loads" in unrolled
    assert ":78:" in pinned and "not coarsened: it uses shared memory" in pinned


def test_the_cost_model_picks_each_schedule_unless_it_is_switched_off(tool):
    for kernel, tuning in (
        ("atomic_dot", "combine-atomics"),
        ("bin_counts", "combine-atomics"),
        ("row_softmax", "stage-rows"),
        ("lattice", "stage-structs"),
        ("distances", "tile"),
        ("median3", "packets"),
        ("backproject", "share-work"),
        ("wave3d", "shape-blocks"),
    ):
        words = KERNELS.with_name("as_written.py"), "--kernel", kernel, "--emit=ir", "--explain"
        on, off = tool(*words), tool(*words, f"-fno-{tuning}")
        assert on.stdout != off.stdout
        assert f"[-f{tuning}]" in on.stderr and f"[-f{tuning}]" not in off.stderr


def test_each_tuning_can_be_switched_off(tool):
    for kernel, tuning in (
        ("convolve", "hoist-bounds"),
        ("block_sum", "unroll"),
        ("mandelbrot", "invariant-division"),
        ("saxpy", "packets"),
        ("convolve", "coarsen"),
    ):
        on, off = (
            tool(KERNELS, "--kernel", kernel, "--emit=ir", *flags).stdout
            for flags in ([], [f"-fno-{tuning}"])
        )
        assert on != off
        assert any(f"[-f{tuning}]" in remark for remark in remarks(tool, kernel))
        assert not any(f"[-f{tuning}]" in r for r in remarks(tool, kernel, f"-fno-{tuning}"))


def test_a_bad_switch_lists_the_choices(tool):
    assert "unroll" in tool(KERNELS, "-fno-such", status=2).stderr
    assert "2, 4, 8 or 16" in tool(KERNELS, "-fcoarsen=3", status=2).stderr
