"""A short run of random kernels."""

from random_kernels.compare import RandomKernels
from random_kernels.rotation import TURNS


def test_random_kernels_give_the_same_bits_however_tuned(tool):
    campaign = RandomKernels()
    sizes = [10 if turn.patterns else 5 for turn in TURNS]
    seeds = [campaign.batch * turn + i for turn, size in enumerate(sizes) for i in range(size)]
    counts = campaign.short_run(tool, seeds)
    tunings = (
        "coarsen",
        "combine-atomics",
        "drop-zero-fill",
        "hoist-bounds",
        "invariant-division",
        "packets",
        "shape-blocks",
        "share-work",
        "stage-rows",
        "stage-structs",
        "swap-axes",
        "tile",
        "unroll",
    )
    assert all(counts[f"ran with {tuning}"] for tuning in tunings), counts
    assert counts["ran as coarse"] and counts["ran as fast"] > len(seeds) / 2, counts
