"""The ways to run one case of call_cases.py: through our stub, and under each peer.

Each takes a Job, does all its compiling and copying, and returns a Runner. Libraries are imported
only by the runner that needs them.
"""

import importlib
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from call_cases import Case, signature
from compiled import ON_CPU, compiled

HERE = Path(__file__).resolve().parent
CUPY_COMPILE_SECONDS = 20


class Job(NamedTuple):
    suite: str
    case: Case
    args: Sequence[Any]  # NumPy arrays and Python numbers
    compiler: Path
    folder: Path


class Runner(NamedTuple):
    call: Callable[[], Any]  # returns when the work is done
    fetch: Callable[[Any], list[Any]]  # the results in NumPy, from what `call` returned


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises TimeoutError in Python code that takes longer."""

    def stop(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def source_of(job: Job, library: Any = np) -> Any:
    """The function, with `library` as its `np`."""
    path = HERE / f"{job.suite}.py"
    scope: dict[str, Any] = {"__name__": job.suite}
    exec(compile(path.read_text(), path, "exec"), scope)
    scope["np"] = library
    return scope[job.case.function]


def moved(move: Callable[[Any], Any], args: Sequence[Any]) -> list[Any]:
    return [move(x) if isinstance(x, np.ndarray) else x for x in args]


def each(fetch: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    return lambda results: list(map(fetch, results if isinstance(results, tuple) else [results]))


def ours(job: Job) -> Runner:
    flags = ["-w", "--sig", signature(job.case, job.args)]
    module = compiled(job.compiler, HERE / f"{job.suite}.py", job.folder, flags)
    function = getattr(module, job.case.function)
    if ON_CPU:
        return Runner(lambda: function(*job.args), each(np.asarray))
    cp = importlib.import_module("cupy")
    return on_cupy(function, moved(cp.asarray, job.args))


def on_cupy(function: Any, args: Sequence[Any]) -> Runner:
    cp = importlib.import_module("cupy")

    def call() -> Any:
        try:
            return function(*args)
        finally:
            cp.cuda.runtime.deviceSynchronize()

    return Runner(call, each(cp.asnumpy))


def numpy(job: Job) -> Runner:
    function = source_of(job)
    return Runner(lambda: function(*job.args), each(np.asarray))


def numba(job: Job) -> Runner:
    library = importlib.import_module("numba")
    warnings.simplefilter("ignore", library.NumbaPerformanceWarning)
    function = library.njit(tuple(map(library.typeof, job.args)))(source_of(job))
    return Runner(lambda: function(*job.args), each(np.asarray))


def cupy(job: Job) -> Runner:
    cp = importlib.import_module("cupy")
    function, args = source_of(job, cp), moved(cp.asarray, job.args)
    with suppress(TimeoutError), time_limit(CUPY_COMPILE_SECONDS):
        function(*moved(cp.asarray, job.case.arguments(is_small=True)))
    return on_cupy(function, args)


def pytorch(job: Job) -> Runner:
    torch = importlib.import_module("torch")
    function: Any = {
        "product": torch.matmul,
        "softmax": lambda x: torch.softmax(x, -1),
        "running_total": lambda x: torch.cumsum(x, 0),
        "moments": lambda x: x.T @ x,
    }[job.case.function]
    args = moved(lambda x: torch.from_numpy(x).cuda(), job.args)

    def call() -> Any:
        result = function(*args)
        torch.cuda.synchronize()
        return result

    call()  # loads cuBLAS
    return Runner(call, each(lambda x: x.cpu().numpy()))


def jax(job: Job) -> Runner:
    library = importlib.import_module("jax")
    library.config.update("jax_platforms", "cpu" if ON_CPU else "cuda")
    library.config.update("jax_enable_x64", True)
    library.config.update("jax_default_matmul_precision", "highest")  # no TF32
    function = getattr(importlib.import_module(f"{job.suite}_jax"), job.case.function)
    args = moved(library.device_put, job.args)
    static = [at for at, x in enumerate(job.args) if not isinstance(x, np.ndarray)]
    lowered = library.jit(function, static_argnums=static).lower(*args).compile()
    arrays = [x for at, x in enumerate(args) if at not in static]
    return Runner(lambda: library.block_until_ready(lowered(*arrays)), each(np.asarray))


OURS = "pyk2cubin"
ON_ONE_CORE = {"NumPy": numpy, "Numba": numba}
RUNNERS = {OURS: ours, "CuPy": cupy, "PyTorch": pytorch, "JAX": jax, **ON_ONE_CORE}
