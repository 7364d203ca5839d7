"""`abc`, at compile time."""


class ABC:
    pass


def abstractmethod(function):
    return function
