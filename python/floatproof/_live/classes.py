"""Writes a live class as a class statement, and an instance as its present state."""

from __future__ import annotations

import abc
import dataclasses
import enum
import inspect
import sys
import typing
from collections.abc import Iterator
from types import FunctionType, MemberDescriptorType
from typing import TYPE_CHECKING, Any

from . import libraries
from .files import File, is_name
from .function import evaluated

if TYPE_CHECKING:
    from .values import Values

# What a class statement or a base makes again, or no run depends on.
_BOOKKEEPING = frozenset(
    """__abstractmethods__ __annotate_func__ __annotations__ __annotations_cache__
    __dataclass_fields__ __dataclass_params__ __dict__ __doc__ __firstlineno__ __module__
    __orig_bases__ __parameters__ __slotnames__ __static_attributes__ __type_params__
    __weakref__ _abc_impl""".split()
)
_INERT_BASES = (object, abc.ABC, typing.Generic)

# It stands beside the class, as the front end distrusts a class that another file passes around.
_RESTORE = """
def {0}_restored(state):
    made = object.__new__({0})
    for name, value in state:
        object.__setattr__(made, name, value)
    return made
"""


def add(values: Values, kind: type) -> str | None:
    is_foreign = libraries.is_library_name(kind.__module__)
    if is_foreign or type(kind) not in (type, abc.ABCMeta, enum.EnumMeta):
        return None
    name = kind.__name__ if is_name(kind.__name__) else "Class"
    file = values.add_file(kind, name, f"<class {name}>")
    values.later(_Writer(values, file, kind).write)
    return file.token


def instance(values: Values, value: Any) -> str | None:
    kind = type(value)
    if isinstance(value, enum.Enum):
        is_member = kind.__members__.get(value._name_) is value and is_name(
            value._name_
        )
        return f"{values.reference(kind)}.{value._name_}" if is_member else None
    if _is_named_tuple(kind):
        return values.call(kind, *value)
    own = [base for base in kind.__mro__ if base not in _INERT_BASES]
    if not own or any(libraries.is_library_name(base.__module__) for base in own):
        return None
    state = _state(value, own)
    # A property would take a value that it hides.
    if state is None or any(
        isinstance(getattr(kind, it, None), property) for it in state
    ):
        return None
    module, name = values.homes[values.reference(kind)]
    restore = values.token("…", module, f"{name}_restored")
    return f"{restore}({values.reference(tuple(state.items()))})"


def _state(value: object, classes: list[type]) -> dict[str, object] | None:
    """`None` for an object that is not made of attributes alone."""
    # A class that is written in Python is on the heap, and may be changed.
    if any(base.__flags__ & 0x300 != 0x200 for base in classes):
        return None
    has_dict = any("__dict__" in vars(base) for base in classes)
    state = dict(object.__getattribute__(value, "__dict__")) if has_dict else {}
    for name, slot in (it for base in classes for it in vars(base).items()):
        if isinstance(slot, MemberDescriptorType):
            try:
                state[name] = slot.__get__(value)
            except AttributeError:
                continue
    return state


def _is_named_tuple(kind: type) -> bool:
    return kind.__bases__[:1] == (tuple,) and "_field_defaults" in vars(kind)


def _is_generated(member: Any) -> bool:
    """Whether it is a method that a library gave to a dataclass, a tuple or an enumeration."""
    function = getattr(member, "__func__", member)
    if not isinstance(function, FunctionType):
        return False
    is_from_text = function.__code__.co_filename == "<string>"
    return is_from_text or libraries.is_library_name(
        function.__globals__.get("__name__")
    )


class _Writer:
    def __init__(self, values: Values, file: File, kind: Any) -> None:
        self.values, self.file, self.kind = values, file, kind
        self.members = {
            name: member
            for name, member in vars(kind).items()
            if name not in _BOOKKEEPING and not isinstance(member, MemberDescriptorType)
        }

    def write(self) -> None:
        kind, values, decorator = self.kind, self.values, ""
        bases = [values.reference(base) for base in kind.__bases__]
        if issubclass(kind, enum.Enum):
            lines = self._enumeration()
        elif _is_named_tuple(kind):
            bases, lines = [values.library("typing", "NamedTuple")], self._tuple()
        elif "__dataclass_params__" in vars(kind):
            names = ("init", "eq", "order", "frozen")
            options = {it: getattr(kind.__dataclass_params__, it) for it in names}
            decorator = f"@{values.call(dataclasses.dataclass, **options)}"
            lines = self._dataclass()
        else:
            lines = []
        if type(kind) is abc.ABCMeta:
            bases.append(f"metaclass={values.reference(abc.ABCMeta)}")
        lines += (
            line for member in self.members.items() for line in self._member(*member)
        )
        head = f"{decorator}\nclass {self.file.name}({', '.join(bases)}):"
        self.file.text = "\n    ".join([head, "pass", *lines])
        self.file.epilogue = [_RESTORE.format(self.file.name)]
        self.file.needed_first = values.pattern.findall(self.file.text)

    def _member(self, name: str, member: object) -> Iterator[str]:
        if not is_name(name):
            yield self.values.unknown("attribute")
        elif name in getattr(self.kind, "__abstractmethods__", ()):
            yield f"@{self.values.reference(abc.abstractmethod)}"
            yield f"def {name}(self): pass"
        elif isinstance(member, FunctionType) and "hypothesis" in vars(member):
            # It has no source, and an unknown value here would make the whole class unknown.
            yield f"def {name}(*args, **kwargs): return {self.values.unknown('test')}"
        else:
            yield f"{name} = {self.values.reference(member)}"

    def _keep_written(self, *left_out: str) -> None:
        kept = (it for it in self.members.items() if it[0] not in left_out)
        self.members = {name: it for name, it in kept if not _is_generated(it)}

    def _enumeration(self) -> list[str]:
        named = self.kind.__members__
        self._keep_written(*named)
        self.members = {
            name: member
            for name, member in self.members.items()
            if name[0] != "_"
            or isinstance(getattr(member, "__func__", member), FunctionType)
        }
        # In a class statement, any other attribute would become a member.
        if not all(hasattr(it, "__get__") for it in self.members.values()):
            return [self.values.unknown("enumeration")]
        return [
            line
            for name, it in named.items()
            for line in self._member(name, it._value_)
        ]

    def _tuple(self) -> list[str]:
        fields, defaults = self.kind._fields, self.kind._field_defaults
        self._keep_written(
            *fields, "_fields", "_field_defaults", "__match_args__", "__slots__"
        )
        hints = inspect.get_annotations(self.kind)
        return [
            self._field(name, hints.get(name, Any))
            + (
                f" = {self.values.reference(defaults[name])}"
                if name in defaults
                else ""
            )
            for name in fields
        ]

    def _dataclass(self) -> list[str]:
        own = inspect.get_annotations(self.kind)
        fields = [it for it in dataclasses.fields(self.kind) if it.name in own]
        # One statement sets both a default and the class's attribute, which may since differ.
        is_changed = any(
            self.members.get(it.name, it.default) is not it.default for it in fields
        )
        self._keep_written(*(it.name for it in fields))
        lines = [
            f"{self._field(it.name, it.type)} = {self._options(it)}" for it in fields
        ]
        if is_changed or any("InitVar" in str(hint) for hint in own.values()):
            lines.append(self.values.unknown("dataclass"))
        return lines

    def _options(self, field: dataclasses.Field[Any]) -> str:
        names = ("default", "default_factory", "init", "compare", "kw_only")
        options = {name: getattr(field, name) for name in names}
        given = {
            name: it for name, it in options.items() if it is not dataclasses.MISSING
        }
        return self.values.call(dataclasses.field, **given)

    def _field(self, name: str, hint: object) -> str:
        module = sys.modules.get(self.kind.__module__)
        hint = evaluated(
            getattr(hint, "__forward_arg__", hint), getattr(module, "__dict__", {})
        )
        return f"{name}: {self.values.annotation(hint)}"
