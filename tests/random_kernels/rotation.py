"""Which options each batch of seeds is built with, and which patterns its kernels are aimed at."""

from typing import NamedTuple

BATCH = 40


class Turn(NamedTuple):
    flags: tuple
    patterns: tuple = ()  # names in aimed/patterns.py, which suit these flags

    @property
    def aimed_share(self):
        return 0.85 if self.patterns else 0.15


TURNS = (
    Turn(()),
    Turn(("-fpackets",), ("map", "map", "grid", "stencil", "structs")),
    Turn(("-fswap-axes", "-fhoist-bounds", "-funroll=2")),
    Turn(("-fcombine-atomics",), ("atomics",)),
    Turn(("-fcoarsen=2", "-fhoist-bounds", "-fno-unroll")),
    Turn(("-fstage-rows", "-fno-unroll"), ("rows",)),
    Turn(("-O2", "-fno-hoist-bounds", "-funroll=4")),
    Turn(("-fstage-structs", "-fno-stage-rows"), ("structs",)),
    Turn(("-fcoarsen",)),
    Turn(("-fshare-work",), ("tables",)),
    Turn(("-fhoist-bounds", "-fno-invariant-division", "-fno-drop-zero-fill")),
    Turn(("-fshape-blocks", "-fswap-axes"), ("grid", "grid", "stencil")),
    Turn(("-fswap-axes", "-fcoarsen=2x2", "-fno-hoist-bounds", "-fno-unroll")),
    Turn(("-ftile",), ("pairs",)),
    Turn(("-O1",)),
    Turn(
        (
            *("-fpackets", "-fstage-rows", "-ftile", "-fcombine-atomics"),
            *("-fstage-structs", "-fshare-work", "-fshape-blocks"),
        ),
        ("map", "grid", "stencil", "rows", "pairs", "atomics", "structs", "tables"),
    ),
    Turn(("-fstage-rows",), ("rows",)),
    Turn(("-O0", "-g", "--sanitize")),  # which must change nothing, and find nothing
)


def turn_of(seed):
    return TURNS[seed // BATCH % len(TURNS)]
