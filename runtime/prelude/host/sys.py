"""The parts of `sys` that are the same wherever the kernels can run."""

from collections import namedtuple as _namedtuple

import _pyk

maxsize = 2**63 - 1
byteorder = "little"

float_info = _namedtuple(
    "float_info",
    ("max", "max_exp", "max_10_exp", "min", "min_exp", "min_10_exp", "dig", "mant_dig", "epsilon"),
)(1.7976931348623157e308, 1024, 308, 2.2250738585072014e-308, -1021, -307, 15, 53, 2.0**-52)

# The version whose grammar we read.
version_info = _namedtuple("version_info", ("major", "minor", "micro"))(3, 13, 0)


class _Modules:
    def __getitem__(self, name):
        return _pyk.loaded_module(name)

    def __setitem__(self, name, module):
        pass

    def __getattr__(self, name):
        return _pyk.host.unknown("which modules are loaded is not known at compile time")

    __contains__ = __getattr__


modules = _Modules()
