"""Mistakes that the tests must notice. Each replaces one piece of text in one file."""

from typing import NamedTuple


class Fault(NamedTuple):
    name: str  # its area, and what goes wrong
    path: str
    right: str
    wrong: str


# The tests to try first, by area. It only saves time: the rest run if these all pass.
LIKELIEST = {
    "typing": ["kernels/arithmetic", "kernels/core", "kernels/arrays", "sweep"],
    "ranges": ["unit/", "kernels/variants", "random_kernels"],
    "variants": ["unit/", "kernels/variants", "kernels/tuning", "test_stub", "random_kernels"],
    "stub": ["unit/", "test_stub", "kernels/threads", "kernels/functions", "test_ufuncs"],
}

FAULTS = [
    Fault(
        "typing: C and Fortran arrays join as the first",
        "typeinfer/join.c",
        "a->layout == b->layout ? a->layout : LAYOUT_ANY",
        "a->layout",
    ),
    Fault(
        "typing: uint64 and any signed integer join as uint64",
        "typeinfer/join.c",
        "type = stays_unsigned ? type_uint64 : type_int64;",
        "type = type_uint64;",
    ),
    Fault(
        "typing: uint16 converts safely to float32",
        "typeinfer/convert.c",
        "from->size == 1 || from == type_int16",
        "from->size <= 2",
    ),
    Fault(
        "typing: a loop's types are not grown twice",
        "typeinfer/control.c",
        "types_equal(grown, types);",
        "types_equal(grown, types) || !types_equal(types, starting_types(t, node, initial));",
    ),
    Fault(
        "typing: a stepped slice stays contiguous",
        "typeinfer/builtins/indexing.c",
        "if (use == 's' || (inside && use != 'w'))",
        "if (inside && use != 'w')",
    ),
    Fault(
        "ranges: a remainder is never negative",
        "compiler/analysis/ranges.c",
        "Range result = {lesser(y.low + 1, 0), ",
        "Range result = {0, ",
    ),
    Fault(
        "ranges: a failed `<` is taken for `>`",
        "compiler/analysis/ranges.c",
        "(op == IR_LT) == holds);",
        "op == IR_LT);",
    ),
    Fault(
        "ranges: a falling counter stops one short",
        "compiler/analysis/ranges.c",
        "lesser(stop.low + 1, start.high)",
        "lesser(stop.low + 2, start.high)",
    ),
    Fault(
        "ranges: a test on a narrowed value bounds the wide one",
        "compiler/analysis/ranges.c",
        "range_within(range_now(a, source), range_of_type(value->type)))",
        "true)",
    ),
    Fault(
        "ranges: threadIdx.z stays below 32",
        "compiler/analysis/ranges.c",
        "{1024, 1024, 64}",
        "{1024, 1024, 32}",
    ),
    Fault(
        "ranges: a 33-bit mask drops the upper half",
        "compiler/passes/narrow.c",
        "as.integer >> 32) == 0",
        "as.integer >> 33) == 0",
    ),
    Fault(
        "variants: arrays that share one element count as apart",
        "runtime/stub/spans.h",
        "above * (uint64_t)unit + (uint64_t)item_size",
        "above * (uint64_t)unit",
    ),
    Fault(
        "variants: a negative stride reaches no lower",
        "runtime/stub/spans.h",
        "(uintptr_t)data + below * (uint64_t)unit",
        "(uintptr_t)data + below * 0",
    ),
    Fault(
        "variants: the guard lets one more through",
        "compiler/schedule/facts.c",
        "fact->range.high - fact->range.low)",
        "fact->range.high - fact->range.low + 1)",
    ),
    Fault(
        "variants: only the first of two arrays counts as written",
        "compiler/schedule/facts.c",
        "(region_uses(&regions, a) | region_uses(&regions, b))",
        "region_uses(&regions, a)",
    ),
    Fault(
        "variants: a coarse grid drops its last blocks",
        "compiler/schedule/variants.c",
        "ir_int64(b, blocks - 1)",
        "ir_int64(b, 0)",
    ),
    Fault(
        "stub: the multiplier for a division is rounded down",
        "runtime/stub/common.h",
        "(power - 1) / (uint32_t)divisor + 1",
        "power / (uint32_t)divisor",
    ),
    Fault(
        "stub: a block may be 65 deep",
        "runtime/stub/common.h",
        "block[2] > 64",
        "block[2] > 65",
    ),
    Fault(
        "stub: sync does not clear the fault",
        "runtime/stub/cpu.h",
        "    module->fault->count = 0;\n",
        "",
    ),
    Fault(
        "stub: a launch on the GPU exchanges the block's y and z",
        "runtime/stub/cuda.h",
        "cuLaunchKernel(handle, x, y, z, bx, by, bz,",
        "cuLaunchKernel(handle, x, y, z, bx, bz, by,",
    ),
    Fault(
        "stub: views that share only part of an element count as apart",
        "runtime/stub/ufunc/overlap.h",
        "m.slack = (uint64_t)(a->type->size + b->type->size - 2);",
        "m.slack = (uint64_t)(a->type->size - 1);",
    ),
]
