"""Compiles a file of kernels, and calls them through the stub as a C program would."""

import ctypes
import functools
from ctypes import c_int32, c_int64
from typing import NamedTuple

import numpy as np
from random_kernels.launches import View
from random_kernels.machines import Cpu, c_parts

RAISED = -5  # PYK_E_RAISED


class CompilerCrashError(Exception):
    """Kept apart from a refusal, into which shrinking could otherwise turn it."""


class Outcome(NamedTuple):
    memory: np.ndarray
    error: str | None  # the type of the exception, "" for none, or None if it cannot be known
    variant: str = "general"


@functools.cache
def struct_type(*kinds):
    fields = [(f"field{i}", kind) for i, kind in enumerate(kinds)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


def struct_of(values):
    return struct_type(*map(type, values))(*values)


def c_argument(parameter, value, base):
    if isinstance(value, View):
        strides = value.strides if parameter.layout == "A" else ()
        shape = value.shape[:-1] if parameter.is_record else value.shape
        return struct_of([c_int64(x) for x in (value.address(base), *shape, *strides)])
    parts = c_parts(value)
    return struct_of(parts) if len(parts) > 1 else parts[0]


def compile_file(tool, *words):
    """Returns the compiler's messages."""
    done = tool(*words, "--prefix=k", "--explain", status=None)
    if done.returncode not in (0, 1):
        raise CompilerCrashError(f"status {done.returncode}\n{done.stderr[-2000:]}")
    assert done.returncode == 0, done.stderr
    return done.stderr


class Build:
    def __init__(self, tool, path, machine, flags):
        is_cpu = isinstance(machine, Cpu)
        self.machine, self.name = machine, " ".join(["cpu" if is_cpu else "cuda", *flags])
        self.flags = flags
        stem = f"build{len(list(tool.scratch.glob('*.so')))}"
        binary = f"{stem}.o" if is_cpu else f"{stem}.cubin"
        where = "--target=cpu" if is_cpu else "-arch=sm_{}{}".format(*machine.capability())
        self.messages = compile_file(tool, path, "-o", binary, where, *flags)
        linked = [binary, "-lm"] if is_cpu else []
        tool.execute("cc", "-shared", "-fPIC", "-pipe", f"{stem}.c", *linked, "-o", f"{stem}.so")
        self.stub = ctypes.CDLL(str(tool.scratch / f"{stem}.so"))
        self.stub.k_last_error.restype = self.stub.k_last_variant.restype = ctypes.c_char_p

    def run(self, interface, launch, variant="general"):
        stub, base = self.stub, self.machine.load(launch.memory)
        shape = [*map(c_int64, launch.grid), *map(c_int32, (*launch.block, launch.shared_bytes))]
        arguments = [c_argument(p, launch.arguments[p], base) for p in interface.parameters]
        stub.k_force_variant(variant.encode())
        status = getattr(stub, f"k_{interface.name}")(struct_of([*shape, c_int64(0)]), *arguments)
        assert status == 0, stub.k_last_error()
        ran = stub.k_last_variant().decode()
        fault = (ctypes.c_char_p * 16)()  # room for a pyk_fault, whose second field is the type
        status = stub.k_sync(None, fault)
        assert status in (0, RAISED), stub.k_last_error()
        return Outcome(self.machine.fetch(), fault[1].decode() if status else "", ran)
