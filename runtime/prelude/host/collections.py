"""`collections`, at compile time."""

from _pyk import host


class _NamedTuple:
    @staticmethod
    def __new__(cls, /, *values, **named):
        rest = cls._fields[len(values) :]
        given = cls._field_defaults | named
        if len(values) > len(cls._fields) or any(name not in rest for name in named):
            host.fail("TypeError", f"these arguments do not fit the fields of `{cls.__name__}`")
        for name in rest:
            if name not in given:
                host.fail("TypeError", f"`{cls.__name__}` is given no value for `{name}`")
        return host.new_instance(cls, (*values, *(given[name] for name in rest)))

    @classmethod
    def _make(cls, values):
        return cls(*values)

    def _asdict(self):
        return dict(zip(self._fields, self))

    def _replace(self, /, **changes):
        return type(self)(**(self._asdict() | changes))

    def __repr__(self):
        fields = ", ".join(f"{name}={value!r}" for name, value in zip(self._fields, self))
        return f"{type(self).__name__}({fields})"


def _give_fields(cls, names, defaults):
    cls._fields = tuple(names)
    cls._field_defaults = dict(zip(names[len(names) - len(defaults) :], defaults))
    return host.declare_fields(cls, names, defaults)


def namedtuple(typename, field_names, *, defaults=None, module=None):
    if type(field_names) is str:
        field_names = field_names.replace(",", " ").split()
    return _give_fields(type(typename, (_NamedTuple,), {}), list(field_names), list(defaults or ()))


def OrderedDict(source=(), /, **more):
    return dict(source, **more)


def defaultdict(factory=None, source=(), /, **more):
    result = host.new_dict(factory)
    result.update(source, **more)
    return result
