"""`dataclasses`, at compile time."""

import typing

from _pyk import host


class _Marker:
    def __getitem__(self, kind):
        return self


MISSING, KW_ONLY, InitVar = _Marker(), _Marker(), _Marker()
_NUMBERS = {"bool": bool, "int": int, "float": float, "complex": complex}
_FIELD = "__dataclass_fields__['%s']"


class Field:
    def __init__(self, default, factory, init, compare, kw_only):
        self.default, self.default_factory = default, factory
        self.init, self.compare, self.kw_only = init, compare, kw_only


def field(*, default=MISSING, default_factory=MISSING, init=True, compare=True, kw_only=None, **_):
    return Field(default, default_factory, init, compare, kw_only)


def _is(value, marker):
    return host.is_known(value) and value is marker


def _own_fields(cls, kw_only):
    own = host.attributes(cls)
    for name, annotation in host.annotations(cls).items():
        kw_only = kw_only or _is(annotation, KW_ONLY)
        if _is(annotation, KW_ONLY) or _is(annotation, typing.ClassVar):
            continue
        made = own.get(name, MISSING)
        if not _is(type(made), Field):
            made = field(default=made)
        elif not _is(made.default, MISSING):
            setattr(cls, name, made.default)
        else:
            delattr(cls, name)
        made.name, made.type, made.is_stored = name, annotation, not _is(annotation, InitVar)
        made.kw_only = kw_only if made.kw_only is None else made.kw_only
        yield name, made


def _initialise(self, /, *values, **named):
    declared, extras = self.__dataclass_fields__, []
    positional = [name for name, f in declared.items() if f.init and not f.kw_only]
    if len(values) > len(positional) or any(name not in declared for name in named):
        host.fail("TypeError", f"these arguments do not fit `{type(self).__name__}`")
    given = dict(zip(positional, values)) | named
    for name, f in declared.items():
        value = given.get(name, f.default)
        if _is(value, MISSING) and f.default_factory is not MISSING:
            value = f.default_factory()
        if not f.is_stored:
            extras.append(value)
        elif not _is(value, MISSING):
            host.store(self, name, value)
        elif f.init:
            host.fail("TypeError", f"`{type(self).__name__}` is given no value for `{name}`")
    if self.__calls_post_init__:
        self.__post_init__(*extras)


def _parameter_text(f):
    plain = [name for name, kind in _NUMBERS.items() if _is(f.type, kind)]
    text = ": ".join([f.name, *plain])
    if not _is(f.default_factory, MISSING):
        return f"{text} = '<factory>'"
    return text if _is(f.default, MISSING) else f"{text} = {_FIELD % f.name}.default"


def _assignment_text(f):
    made, name = f"_make_{f.name}()", f.name
    if not _is(f.default_factory, MISSING):
        is_left_out = f"isinstance({name}, str) and {name} == '<factory>'"
        return f"self.{name} = " + (f"{made} if {is_left_out} else {name}" if f.init else made)
    return f"self.{name} = {name}" if f.init or not _is(f.default, MISSING) else "pass"


def _initialiser_text(cls):
    """The same as `_initialise`, for the compiler. Defaults are read in the class's scope."""
    declared = cls.__dataclass_fields__.values()
    named = [f for f in declared if (f.kw_only if f.init else not _is(f.default, MISSING))]
    factories = [f for f in declared if not _is(f.default_factory, MISSING)]
    hidden = [f"_make_{f.name} = {_FIELD % f.name}.default_factory" for f in factories]
    keywords = [_parameter_text(f) for f in named] + hidden
    positional = [_parameter_text(f) for f in declared if f.init and not f.kw_only]
    parameters = ", ".join(["self", *positional, *(["*", *keywords] if keywords else [])])
    extras = ", ".join(f.name for f in declared if not f.is_stored)
    last = f"self.__post_init__({extras})" if cls.__calls_post_init__ else "pass"
    body = [_assignment_text(f) for f in fields(cls)]
    return "\n    ".join([f"def __init__({parameters}):", *body, last]) + "\n"


def _key(instance):
    return [getattr(instance, f.name) for f in fields(instance) if f.compare]


def _equal(self, other):
    return _key(self) == _key(other) if type(self) is type(other) else NotImplemented


def _for_device(f):
    has_factory = not _is(f.default_factory, MISSING)
    given = f.default_factory if has_factory else f.default
    default = () if _is(given, MISSING) else (given,)
    return (f.name, f.type, f.init, f.kw_only, f.compare, has_factory, *default)


def dataclass(cls=None, /, *, init=True, eq=True, order=False, kw_only=False, **_):
    def complete(cls):
        declared, own = {}, host.attributes(cls)
        for base in host.ancestors(cls)[:0:-1]:
            if host.is_known(host.attributes(base)):
                declared |= host.attributes(base).get("__dataclass_fields__", {})
        cls.__dataclass_fields__ = declared | dict(_own_fields(cls, kw_only))
        cls.__device_fields__ = tuple(_for_device(f) for f in fields(cls))
        if init and "__init__" not in own:
            cls.__init__ = _initialise
            cls.__calls_post_init__ = any("__post_init__" in vars(c) for c in host.ancestors(cls))
        if eq and "__eq__" not in own:
            cls.__eq__ = _equal
        if order:
            cls.__lt__ = lambda self, other: _key(self) < _key(other)
            cls.__le__ = lambda self, other: _key(self) <= _key(other)
        return cls

    return complete if cls is None else complete(cls)


def fields(x):
    return tuple(f for f in x.__dataclass_fields__.values() if f.is_stored)


def is_dataclass(x):
    return host.is_known(x.__dataclass_fields__) if host.is_known(x) else x


def _plain(x, convert):
    if type(x) in (list, tuple):
        return type(x)(_plain(item, convert) for item in x)
    return convert(x) if host.is_known(x) and is_dataclass(x) else x


def asdict(x):
    return {f.name: _plain(getattr(x, f.name), asdict) for f in fields(x)}


def astuple(x):
    return tuple(_plain(getattr(x, f.name), astuple) for f in fields(x))


def replace(x, /, **changes):
    return type(x)(**({f.name: getattr(x, f.name) for f in fields(x) if f.init} | changes))
