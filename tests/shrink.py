"""Makes a Python program smaller for as long as it keeps failing."""

import ast
import time
import warnings

BLOCKS = ("body", "orelse", "finalbody")
DEFINITIONS = ast.FunctionDef | ast.ClassDef


def shrink(source, still_fails, seconds=300):
    """Returns the smallest program found, within `seconds`, of which `still_fails(text)` is true.

    Candidates are valid syntax and no more: `still_fails` must reject those that fail for another
    reason, or that never end. Comments are lost. Decorators and imports are not simplified.
    """
    tree, deadline = ast.parse(source), time.monotonic() + seconds
    best, tried = ast.unparse(tree), set()

    def accepts():
        nonlocal best
        text = ast.unparse(tree)
        if len(text) >= len(best) or text in tried or time.monotonic() > deadline:
            return False
        tried.add(text)
        if not (is_valid(text) and still_fails(text + "\n")):
            return False
        best = text
        return True

    before = None
    while best != before:
        before = best
        for reduce in (delete_statements, hoist_bodies, simplify_expressions):
            reduce(tree, accepts)
    return best + "\n"


def is_valid(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "candidate", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def attempt(node, field, value, accepts):
    """Sets a field, and puts the old value back unless the tree is accepted."""
    old = getattr(node, field)
    setattr(node, field, value)
    if accepts():
        return True
    setattr(node, field, old)
    return False


def blocks_under(node):
    """(owner, field) of each list of statements, outermost first. The caller may edit the list."""
    for field in BLOCKS:
        if isinstance(getattr(node, field, None), list):
            yield node, field
    for child in list(ast.iter_child_nodes(node)):
        if not isinstance(child, ast.expr):
            yield from blocks_under(child)


def delete_statements(tree, accepts):
    """Tries runs of halving length, last first, so that uses go before their definitions."""
    for owner, field in blocks_under(tree):
        length = len(getattr(owner, field))
        while length:
            for start in reversed(range(0, len(getattr(owner, field)), length)):
                block = getattr(owner, field)
                rest = block[:start] + block[start + length :]
                attempt(owner, field, rest or [ast.Pass()] * (field == "body"), accepts)
            length //= 2


def hoist_bodies(tree, accepts):
    for owner, field in blocks_under(tree):
        for at in reversed(range(len(getattr(owner, field)))):
            block = getattr(owner, field)
            for body in bodies_of(block[at]):
                if attempt(owner, field, block[:at] + body + block[at + 1 :], accepts):
                    break


def bodies_of(statement):
    if isinstance(statement, DEFINITIONS):
        return []
    clauses = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    return [getattr(c, field) for c in clauses for field in BLOCKS if getattr(c, field, None)]


def simplify_expressions(node, accepts):
    for field, value in ast.iter_fields(node):
        if field == "decorator_list" or isinstance(node, ast.JoinedStr | ast.pattern):
            continue
        if isinstance(value, list):
            simplify_list(node, field, accepts)
        elif isinstance(value, ast.AST):
            if field != "func":
                any(attempt(node, field, other, accepts) for other in simpler_than(value))
            simplify_expressions(getattr(node, field), accepts)


def simplify_list(node, field, accepts):
    is_optional = field in ("elts", "keywords", "ifs") or isinstance(node, ast.Call)
    for at in reversed(range(len(getattr(node, field)))):
        items = getattr(node, field)
        before, after = items[:at], items[at + 1 :]
        if not isinstance(items[at], ast.AST):
            continue
        if is_optional and attempt(node, field, before + after, accepts):
            continue
        any(attempt(node, field, [*before, x, *after], accepts) for x in simpler_than(items[at]))
        simplify_expressions(getattr(node, field)[at], accepts)


def simpler_than(node):
    """Constants, then the node's own operands and theirs."""
    if not isinstance(node, ast.expr) or isinstance(node, ast.Name):
        return []
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return []
    near = operands_of(node)
    return [ast.Constant(0), ast.Constant(1), *near, *(x for n in near for x in operands_of(n))]


def operands_of(node):
    children = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return [child for child in children if child is not getattr(node, "func", None)]
