"""Compiles a kernel with numba-cuda, and runs the result on the GPU or on the CPU.

Both start from the LLVM IR that numba-cuda gives to NVVM, less its `nsw` marks: with those, signed
overflow is undefined there, and without them it wraps, as Numba's does in practice.
"""

import ctypes
import re
import types
import warnings
from ctypes import byref, c_int32, c_int64, c_void_p
from itertools import product

import numpy as np
from random_kernels.builds import Outcome
from random_kernels.launches import View
from random_kernels.machines import c_parts

np.row_stack = np.vstack  # numba-cuda 0.30 needs a name that NumPy 2.5 dropped

from llvmlite import binding as llvm  # noqa: E402
from numba.cuda import compiler, dispatcher  # noqa: E402
from numba.cuda.cudadrv import nvvm  # noqa: E402

REGISTERS = [f"{name}.{axis}" for name in ("ctaid", "tid", "nctaid", "ntid") for axis in "xyz"]
HOST_NAMES = {  # of libdevice's functions, where the C library has no namesake
    "brev": "llvm.bitreverse.i32",
    "brevll": "llvm.bitreverse.i64",
    "isnand": "isnan",
    "isinfd": "isinf",
    "isfinited": "finite",
}


class RefusedError(Exception):
    """Numba does not compile this kernel."""


def translate(source, interface, capability):
    """Returns the kernel's symbol, and its modules of LLVM IR."""
    warnings.simplefilter("ignore")
    dispatcher.get_current_device = lambda: types.SimpleNamespace(compute_capability=capability)
    scope, signature = {"__name__": __name__}, interface.signature()
    try:
        exec(re.sub(r"""@cuda.jit\(["'].*""", "", source), scope)  # a signature would need a GPU
        library, _ = compiler._compile_pyfunc_with_fixup(
            scope[interface.name], signature, device=False, cc=capability, abi="numba"
        )
    except Exception as error:  # Numba refuses with many kinds of exception
        raise RefusedError(f"{error!r:.2000}") from error
    return library._entry_name, [text.replace(" nsw ", " ") for text in library.llvm_strs]


def flattened(interface, launch, base):
    words = []
    for parameter in interface.parameters:
        value = launch.arguments[parameter]
        if not isinstance(value, View):
            words += c_parts(value)
            continue
        size = value.buffer.values.itemsize
        head = 0, 0, int(np.prod(value.shape)), size, value.address(base)
        words += map(c_int64, (*head, *value.shape, *(size * step for step in value.strides)))
    return words


class NumbaOnGpu:
    def __init__(self, source, interface, gpu):
        self.name, self.machine = "numba-cuda", gpu
        symbol, modules = translate(source, interface, gpu.capability())
        arch = "compute_{}{}".format(*gpu.capability())
        ptx = nvvm.compile_ir(modules, arch=arch, opt=3, fma=interface.may_fuse)
        module, self.function = c_void_p(), c_void_p()
        gpu.call("cuModuleLoadData", byref(module), bytes(ptx))
        gpu.call("cuModuleGetFunction", byref(self.function), module, symbol.encode())

    def run(self, interface, launch):
        words = flattened(interface, launch, self.machine.load(launch.memory))
        pointers = (c_void_p * len(words))(*map(ctypes.addressof, words))
        shape = *launch.grid, *launch.block, launch.shared_bytes
        self.machine.call("cuLaunchKernel", self.function, *shape, None, pointers, None)
        return Outcome(self.machine.fetch(), None)


class NumbaOnCpu:
    """Runs the threads one after another, so it is for kernels that do not cooperate."""

    def __init__(self, source, interface, cpu):
        self.name, self.machine = "numba-cuda's IR on the CPU", cpu
        symbol, modules = translate(source, interface, (9, 0))
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        module, *others = (llvm.parse_assembly(for_cpu(text)) for text in modules)
        for other in others:
            module.link_in(other)
        target = llvm.Target.from_default_triple().create_target_machine(opt=0)
        self.engine = llvm.create_mcjit_compiler(module, target)
        self.function = ctypes.CFUNCTYPE(None)(self.engine.get_function_address(symbol))
        address = self.engine.get_global_value_address("registers")
        self.registers = (c_int32 * len(REGISTERS)).from_address(address)

    def run(self, interface, launch):
        words = flattened(interface, launch, self.machine.load(launch.memory))
        for position in product(*map(range, (*launch.grid, *launch.block))):
            self.registers[:] = *position, *launch.grid, *launch.block
            self.function(*words)
        return Outcome(self.machine.fetch(), None)


def for_cpu(text):
    """Positions come from a global array, and libdevice's functions from the C library."""

    def read_register(match):
        offset = 4 * REGISTERS.index(match[1])
        return f"load i32, ptr getelementptr (i8, ptr @registers, i64 {offset})"

    text = re.sub(
        r'(?m)^(target |declare .*sreg|!nvvm|@"?llvm.used).*', "", nvvm.llvm_replace(text)
    )
    text = re.sub(r'call i32 @"?llvm.nvvm.read.ptx.sreg.([\w.]+)"?\(\)', read_register, text)
    text = re.sub(r"__nv_(\w+)", lambda match: HOST_NAMES.get(match[1], match[1]), text)
    return f"{text}\n@registers = weak global [{len(REGISTERS)} x i32] zeroinitializer\n"
