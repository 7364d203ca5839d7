"""Tells whether a shrunk kernel still keeps each thread to its own part of each argument.

Races in shared memory are left to --sanitize.
"""

import ast
import re

# Statements that say which thread this is.
POSITIONS = re.compile(r"\(?(x|y|z|t|lane|lanes|width|mask)\b.* = ")


def keeps_to_its_own(source, original, interface):
    """Whether positions and subscripts by owner are as in the original, or gone."""
    tree = ast.parse(source)
    lines, before = (lines_of(each) for each in (tree, ast.parse(original)))
    if not {line for line in lines if POSITIONS.match(line.strip())} <= set(before):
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
