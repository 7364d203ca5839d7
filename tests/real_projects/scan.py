"""Counts a project's kernels from its syntax alone, without the compiler under test."""

import ast
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kernel:
    file: str  # below the project's root
    name: str  # dotted

    def __str__(self):
        return f"{self.file}:{self.name}"


def names_kernel_decorator(node, wrappers):
    """`cuda.jit` or one of the project's `wrappers`, with any options but a true `device`."""
    while isinstance(node, ast.Call):
        if any(k.arg == "device" and ast.unparse(k.value) != "False" for k in node.keywords):
            return False
        node = node.func
    name = ast.unparse(node)
    return name.endswith("cuda.jit") or name in wrappers


def own_nodes(scope):
    """The nodes of a module, class or function, less the insides of those defined in it."""
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield from own_nodes(node)


def returns_value(function):
    returned = (node.value for node in own_nodes(function) if isinstance(node, ast.Return))
    return any(value and ast.unparse(value) != "None" for value in returned)


def kernel_names(scope, wrappers, prefix=""):
    nodes = list(own_nodes(scope))
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    calls = [n for n in nodes if isinstance(n, ast.Call) and names_kernel_decorator(n, wrappers)]
    passed = {ast.unparse(call.args[0]) for call in calls if call.args}
    for name, function in functions.items():
        decorated = any(names_kernel_decorator(d, wrappers) for d in function.decorator_list)
        if (decorated or name in passed) and not returns_value(function):
            yield prefix + name
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield from kernel_names(node, wrappers, f"{prefix}{node.name}.")


def find_kernels(root: Path, wrappers=()):
    return [
        Kernel(str(path.relative_to(root)), name)
        for path in sorted(root.rglob("*.py"))
        for name in kernel_names(ast.parse(path.read_bytes()), wrappers)
    ]
