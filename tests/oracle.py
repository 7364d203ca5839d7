"""Python itself as the reference for a kernel that uses nothing of `cuda`."""

import numpy as np


def same_as_python(launch, kernel, *args, **options):
    """Runs one thread of `kernel`, and the same function on copies; all arrays must then agree."""
    copies = [arg.copy(order="K") if isinstance(arg, np.ndarray) else arg for arg in args]
    with np.errstate(all="ignore"):
        kernel(*copies)
    launch(kernel.__name__, 1, 1, *args, **options)
    for position, (found, wanted) in enumerate(zip(args, copies, strict=True)):
        if isinstance(found, np.ndarray):
            message = f"argument {position} of {kernel.__name__}"
            np.testing.assert_array_equal(found, wanted, message)
