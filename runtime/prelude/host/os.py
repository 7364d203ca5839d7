"""The parts of `os` that scripts use to find the files beside them."""

import _pyk

curdir, pardir, sep = ".", "..", "/"


def getcwd():
    """Scripts that depend on the working folder are run from their own."""
    return _pyk.main_folder()
