"""The parts of `pathlib` that need no file system."""

import os


class Path:
    def __init__(self, *parts):
        self._text = os.path.join(*parts) if parts else "."

    def __str__(self):
        return self._text

    def as_posix(self):
        return self._text

    def __truediv__(self, other):
        return Path(self, other)

    def joinpath(self, *parts):
        return Path(self, *parts)

    def with_name(self, name):
        return self.parent / name

    def resolve(self, strict=False):
        return Path(os.path.abspath(self))

    absolute = resolve

    @staticmethod
    def cwd():
        return Path(os.getcwd())

    @property
    def name(self):
        return os.path.basename(self)

    @property
    def parent(self):
        return Path(os.path.dirname(self) or ".")

    @property
    def parents(self):
        parent = self.parent
        return () if str(parent) == self._text else (parent, *parent.parents)


PurePath = PosixPath = Path
