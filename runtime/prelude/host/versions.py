"""The versions whose behaviour we follow, and the usual ways of comparing versions."""

import collections

from _pyk import host

_NUMBA = collections.namedtuple("version_info", "major minor patch short full string")(
    0, 68, 0, (0, 68), (0, 68, 0), "0.68.0"
)
_NUMBA_TEXT, _NUMPY_TEXT = _NUMBA.string, "2.3.0"


def _order(version):
    release = (Version(version) if type(version) is str else version).release
    return release + (0,) * (8 - len(release))


class Version:
    """Only releases: a version such as "1.0rc1" is unknown."""

    def __init__(self, text):
        parts = text.split(".")
        if not all(part.isdigit() for part in parts):
            return host.unknown(f"the version {text} is not compared at compile time")
        self.release = tuple(int(part) for part in parts)
        self.major, self.minor, self.micro = _order(self)[:3]

    def __eq__(self, other):
        return _order(self) == _order(other)

    def __lt__(self, other):
        return _order(self) < _order(other)

    def __le__(self, other):
        return _order(self) <= _order(other)

    def __gt__(self, other):
        return _order(self) > _order(other)

    def __ge__(self, other):
        return _order(self) >= _order(other)


parse = LooseVersion = StrictVersion = Version
