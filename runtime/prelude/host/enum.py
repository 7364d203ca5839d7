"""`enum`, at compile time. A member of an IntEnum is a number that also has a class."""

from _pyk import host


class auto:
    pass


def unique(cls):
    return cls


def _new_member(cls, name, value, is_listed):
    mixes_in = any(base in (int, float, str) for base in host.ancestors(cls))
    member = host.new_instance(cls, value if mixes_in else None)
    member.name = member._name_ = name
    member.value = member._value_ = value
    if any("__init__" in vars(base) for base in host.ancestors(cls) if not host.library_name(base)):
        member.__init__(*(value if type(value) is tuple else (value,)))
    return host.declare_member(member, value, is_listed)


def _is_member(cls, name, value):
    if name[0] == "_" and name[-1] == "_" or name.startswith(("__", f"_{cls.__name__}__")):
        return False
    kinds = ("function", "Property", "cached_property", "Dispatcher")
    return not host.is_known(value) or type(value).__name__ not in kinds


def _member_for(cls, name, value):
    """An earlier one with that value, or a new one. It is unknown if the value may be either."""
    if not host.is_known(value):
        return value
    for member in cls.__members__.values():
        is_alias = host.is_known(member) and member.value == value
        if not host.is_known(is_alias):
            return is_alias
        if is_alias:
            return member
    return _new_member(cls, name, value, cls._is_listed_(value))


class Enum:
    __members__ = {}
    _is_flag_ = False

    def __new__(cls, value, names=None, *, start=1):
        if names is not None:
            if type(names) is str:
                names = names.replace(",", " ").split()
            if type(names) is not dict and type(names[0]) is str:
                names = {name: auto() for name in names} | {names[0]: start}
            return type(value, (cls,), dict(names))
        for member in cls.__members__.values():
            if member is value or member.value == value:
                return member
        return cls._missing_(value)

    def __init_subclass__(cls):
        own, values = host.attributes(host.declare_enum(cls, cls._is_flag_)), []
        if "__new__" in own:
            return host.unknown("an enum with its own `__new__` is not made at compile time")
        cls.__members__ = {}
        for name, value in own.items():
            if not _is_member(cls, name, value):
                continue
            if host.is_known(value) and type(value) is auto:
                value = cls._generate_next_value_(name, 1, len(values), values)
            member = _member_for(cls, name, value)
            cls.__members__[name] = host.check_member(cls, member)
            setattr(cls, name, member)
            values.append(value)
        return cls.__members__

    def __class_getitem__(cls, name):
        return cls.__members__[name]

    @staticmethod
    def _generate_next_value_(name, start, count, values):
        return max(values) + 1 if values else start

    @staticmethod
    def _is_listed_(value):
        return True

    @classmethod
    def _missing_(cls, value):
        return host.fail("ValueError", f"no member of `{cls.__name__}` has this value")

    def __str__(self):
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self):
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"

    def __format__(self, spec):
        return format(str(self), spec)


class _ShownAsValue:
    def __str__(self):
        return str(self.value)

    def __format__(self, spec):
        return format(self.value, spec)


class IntEnum(_ShownAsValue, int, Enum):
    pass


class StrEnum(_ShownAsValue, str, Enum):
    @staticmethod
    def _generate_next_value_(name, start, count, values):
        return name.lower()


def _bits(flag):
    return flag.value if isinstance(flag, Flag) else flag


class Flag(Enum):
    _is_flag_ = True

    @staticmethod
    def _generate_next_value_(name, start, count, values):
        return 1 << max(values).bit_length() if values else start

    @staticmethod
    def _is_listed_(value):
        return value > 0 and value & (value - 1) == 0

    @classmethod
    def _missing_(cls, value):
        if "_combined_" not in vars(cls):
            cls._combined_ = {}
        if value not in cls._combined_:
            name = "|".join(member.name for member in cls if member.value & value)
            cls._combined_[value] = _new_member(cls, name or None, value, False)
        return cls._combined_[value]

    def __or__(self, other):
        return type(self)(self.value | _bits(other))

    def __and__(self, other):
        return type(self)(self.value & _bits(other))

    def __xor__(self, other):
        return type(self)(self.value ^ _bits(other))

    def __invert__(self):
        return type(self)(sum(member.value for member in type(self)) & ~self.value)

    def __contains__(self, other):
        return other.value & self.value == other.value

    def __bool__(self):
        return self.value != 0

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__


class IntFlag(_ShownAsValue, int, Flag):
    pass
