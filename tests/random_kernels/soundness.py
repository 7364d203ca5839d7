"""Tells whether a shrunk kernel still keeps each thread to its own part of each argument.

Races in shared memory are left to --sanitize. An aimed kernel's parts follow from its loops and
tables too, so it must also give the same result when its threads run in the opposite order.
"""

import ast
import re

# Statements that say which thread this is.
POSITIONS = re.compile(r"\(?([xyz]0?|t|lane|lanes|width|mask)\b.* = |for [xyz] in |\w+_point\(")


def keeps_to_its_own(source, original, interface):
    """Whether positions and subscripts by owner are as in the original, or gone."""
    tree = ast.parse(source)
    lines, before = (lines_of(each) for each in (tree, ast.parse(original)))
    if not {line for line in lines if POSITIONS.match(line.strip())} <= set(before):
        return False
    written = {p.name for p in interface.parameters if p.sizes and p.role != "input"}
    if not subscripts_of(tree, written) <= subscripts_of(ast.parse(original), written):
        return False
    owned = {p.name: p.axes for p in interface.parameters if p.is_owned}
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            is_owned = isinstance(node, ast.Name) and node.id in owned
            if is_owned and not is_own_part(parent, owned[node.id]):
                return False
    return True


def lines_of(tree):
    return ast.unparse(tree).splitlines()


def subscripts_of(tree, names):
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Subscript))
    return {ast.unparse(node) for node in nodes if getattr(node.value, "id", None) in names}


def with_threads_reversed(source):
    """On the CPU, where threads run in order, each then takes the place of its opposite."""

    def spell_out(match):
        index = "cuda.blockIdx.{0} * cuda.blockDim.{0} + cuda.threadIdx.{0}"
        return f"({', '.join(map(index.format, 'xyz'[: int(match[1])]))})"

    def reverse(match):
        size = "blockDim" if match[1] == "thread" else "gridDim"
        return f"int32(cuda.{size}.{match[2]} - 1 - {match[0]})"

    source = re.sub(r"cuda\.grid\((\d)\)", spell_out, source)
    return re.sub(r"cuda\.(thread|block)Idx\.(\w)", reverse, source)


def is_own_part(use, axes):
    if isinstance(use, ast.Attribute):
        return use.attr in ("shape", "size")
    index = None
    if isinstance(use, ast.Subscript):
        index = use.slice
    elif isinstance(use, ast.Call) and "atomic" in ast.unparse(use.func) and len(use.args) > 1:
        index = use.args[1]
    if index is None:
        return False
    parts = [ast.unparse(part) for part in getattr(index, "elts", [index])]
    return len(parts) == len(axes) and all(o in (None, p) for o, p in zip(axes, parts, strict=True))
