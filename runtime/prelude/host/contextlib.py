"""`contextlib`, at compile time. The evaluator's `with` knows this class."""


class suppress:
    def __init__(self, *exceptions):
        self._exceptions = exceptions
