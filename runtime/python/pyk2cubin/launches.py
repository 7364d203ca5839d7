"""Watches what Numba launches: on the GPU if there is one, and otherwise in its simulator."""

import ctypes
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .spelling import UnspeakableError, type_of


@dataclass
class Kernel:
    """`modules` has each module's names as at the first launch, when Numba reads them."""

    function: Any
    dispatcher: Any
    modules: dict[str, dict[str, Any]]
    own_names: dict[str, Any]
    signatures: list[str] = field(default_factory=list)


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


class Watcher:
    def __init__(self, most_threads: int) -> None:
        self.most_threads = most_threads
        self.kernels: dict[int, Kernel] = {}
        self.notes: dict[str, None] = {}

    def kernel_for(self, function: Any, dispatcher: Any) -> Kernel:
        if id(dispatcher) not in self.kernels:
            modules = {
                name: dict(getattr(each, "__dict__", {}))
                for name, each in sys.modules.copy().items()
            }
            self.kernels[id(dispatcher)] = Kernel(
                function, dispatcher, modules, dict(function.__globals__)
            )
        return self.kernels[id(dispatcher)]

    def see(self, function: Any, dispatcher: Any, arguments: Any) -> None:
        try:
            signature = ", ".join(type_of(each) for each in arguments)
        except UnspeakableError as error:
            self.notes[f"a launch of {function.__name__} is left out: it has {error}"] = None
            return
        signatures = self.kernel_for(function, dispatcher).signatures
        if signature not in signatures:
            signatures.append(signature)

    def start(self) -> None:
        if not has_gpu():
            os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
        import numba
        from numba import cuda

        is_simulated = os.environ.get("NUMBA_ENABLE_CUDASIM", "0") != "0"
        (self.watch_simulator if is_simulated else self.watch_gpu)()
        cuda.reduce = cuda.Reduce = self.watched_reduction(cuda.reduce)
        for name in "vectorize", "guvectorize":
            setattr(numba, name, self.watched_ufunc(getattr(numba, name), is_simulated))

    def watch_gpu(self) -> None:
        from numba.cuda.dispatcher import CUDADispatcher

        launch = CUDADispatcher.call

        def call(dispatcher: Any, arguments: Any, *shape: Any) -> Any:
            if not dispatcher.py_func.__globals__.get("__name__", "").startswith("numba."):
                self.see(dispatcher.py_func, dispatcher, arguments)
            return launch(dispatcher, arguments, *shape)

        CUDADispatcher.call = call

    def watch_simulator(self) -> None:
        from numba.cuda.simulator.kernel import FakeCUDAKernel

        launch = FakeCUDAKernel.__call__

        def call(kernel: Any, *arguments: Any) -> Any:
            if kernel._device or kernel.grid_dim is None:
                return launch(kernel, *arguments)
            self.see(kernel.fn, kernel, arguments)
            if math.prod([*kernel.grid_dim, *kernel.block_dim]) <= self.most_threads:
                return launch(kernel, *arguments)
            name = kernel.fn.__name__
            self.notes[f"{name} was typed but not run: it has more than --most-threads"] = None
            return None

        FakeCUDAKernel.__call__ = call

    def watched_reduction(self, decorate: Any) -> Callable[[Any], Any]:
        def watched(function: Any) -> Any:
            reduction = decorate(function)

            def call(terms: Any, *rest: Any, **options: Any) -> Any:
                self.see(function, call, [terms.dtype.type(0)] * 2)
                return reduction(terms, *rest, **options)

            return call

        return watched

    def watched_ufunc(self, make_decorator: Any, is_simulated: bool) -> Callable[..., Any]:
        """A ufunc for CUDA has its types in its decorator. The simulator lacks them, so there the
        CPU stands in."""

        def watched(*given: Any, **options: Any) -> Any:
            if options.get("target") != "cuda":
                return make_decorator(*given, **options)
            decorate = make_decorator(
                *given, **{**options, "target": "cpu" if is_simulated else "cuda"}
            )

            def noted(function: Any) -> Any:
                ufunc = decorate(function)
                self.kernel_for(function, ufunc)
                return ufunc

            return noted

        return watched
