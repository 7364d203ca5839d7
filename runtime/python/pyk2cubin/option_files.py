"""Turns the kernels of one source into its @FILE. The compiler says which values it lacks."""

import ast
import contextlib
import functools
import inspect
import json
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

from .launches import Kernel
from .spelling import UnspeakableError, expression_for

MARK = "# Written by pyk2cubin.record.\n"


@functools.cache
def statements_of(source: str) -> list[ast.stmt]:
    return ast.parse(Path(source).read_bytes()).body


def is_in_main_block(kernel: Kernel) -> bool:
    code = kernel.function.__code__
    return any(
        isinstance(node, ast.If)
        and "__main__" in ast.dump(node.test)
        and node.lineno < code.co_firstlineno <= (node.body[-1].end_lineno or 0)
        for node in statements_of(code.co_filename)
    )


def global_name(kernel: Kernel) -> str | None:
    """Of a kernel that a factory made for its own module, at the top level."""
    if "<locals>" not in kernel.function.__qualname__:
        return None
    body = statements_of(kernel.function.__code__.co_filename)
    targets = [target for node in body if isinstance(node, ast.Assign) for target in node.targets]
    names = [
        each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)
    ]
    return next((name for name in names if kernel.own_names.get(name) is kernel.dispatcher), None)


def name_of(kernel: Kernel) -> str:
    name: str = kernel.function.__qualname__.replace(".<locals>", "")
    return global_name(kernel) or (f"__main__.{name}" if is_in_main_block(kernel) else name)


def selectors(kernels: list[Kernel]) -> list[str]:
    words = []
    for kernel in kernels:
        typed = [f"--sig={name_of(kernel)}({types})" for types in kernel.signatures]
        words += typed or [f"--kernel={name_of(kernel)}"]
    return list(dict.fromkeys(words))


def captured_values(kernels: list[Kernel]) -> dict[str, set[str]]:
    """What kernels took from their factories, for which the compiler might take the defaults."""
    seen: dict[str, set[str]] = {}
    for kernel in kernels:
        captured = {} if global_name(kernel) else inspect.getclosurevars(kernel.function).nonlocals
        for name, value in captured.items():
            with contextlib.suppress(UnspeakableError):
                text = expression_for(value, None)
                seen.setdefault(f"{name_of(kernel).rpartition('.')[0]}.{name}", set()).add(text)
    return seen


def value_of(name: str, kernels: list[Kernel]) -> Any:
    """`name` is as `-D` has it. Raises LookupError."""
    for kernel in kernels:
        owner = name_of(kernel).rpartition(".")[0]
        scopes = [("", kernel.own_names), ("__main__.", kernel.own_names)]
        scopes.append((f"{owner}.", dict(inspect.getclosurevars(kernel.function).nonlocals)))
        scopes += [(f"{module}.", names) for module, names in kernel.modules.items()]
        for start, names in scopes:
            first, *rest = name[len(start) :].split(".")
            if name.startswith(start) and first in names:
                with contextlib.suppress(AttributeError):
                    return functools.reduce(getattr, rest, names[first])
    raise LookupError(name)


def errors_of(compiler: str, words: list[str]) -> list[Any]:
    command = [compiler, "--check", "--target=cpu", "-O0", "--diagnostics-format=json", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    found = json.loads(done.stdout or done.stderr)["diagnostics"]
    return [each for each in found if each["severity"] == "error"]


def wanted_values(errors: list[Any], kernels: list[Kernel], path: Path) -> list[str]:
    words = []
    for name in re.findall(r"-D '?([\w.]+)=", json.dumps(errors, ensure_ascii=False)):
        with contextlib.suppress(LookupError, UnspeakableError):
            file = path.with_name(f"{path.stem}.{name}")
            words.append(f"-D{name}={expression_for(value_of(name, kernels), file)}")
    return words


def write_option_file(compiler: str, source: Path, kernels: list[Kernel], path: Path) -> list[Any]:
    """Gives the errors that remain."""
    captured = captured_values(kernels)
    words = [str(source), *selectors(kernels)]
    words += [f"-D{name}={min(texts)}" for name, texts in captured.items()]
    while True:
        errors = errors_of(compiler, words)
        more = [word for word in wanted_values(errors, kernels, path) if word not in words]
        if not more:
            break
        words += dict.fromkeys(more)
    path.write_text(MARK + "".join(f"{shlex.quote(word)}\n" for word in words), encoding="utf-8")
    advice = "so only one is there: bind each kernel to a name at the top level"
    varying = [name for name, texts in captured.items() if len(texts) > 1]
    return [{"message": f"{name} had several values, {advice}"} for name in varying] + errors


def is_replaceable(path: Path) -> bool:
    return not path.exists() or path.read_bytes().startswith(MARK.encode())
