"""Writes live values as source. An object is written once, however often it is reached."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Iterable
from types import FunctionType, MethodType, ModuleType
from typing import Any

from ..errors import SourceError
from . import classes, function, hints, libraries
from .files import File, Files, is_name

# Past these limits, the rest is unknown.
_MOST_FILES = 2_000
_MOST_ITEMS = 200_000
_DEEPEST = 50

_CACHED: type = type(functools.cache(len))


class Values(Files):
    def __init__(self) -> None:
        super().__init__()
        #: The names that the code so far may look up in a module.
        self.attributes: set[str] = set()
        self._modules: list[tuple[File, dict[str, object]]] = []
        self._libraries: list[tuple[str, object]] = []
        self._arrays: list[Any] = []
        self._items = 0
        self._open: set[int] = set()

    def reference(self, value: object) -> str:
        """A literal or a token."""
        if literal := _literal(value):
            return literal
        if id(value) in self.known:
            return self.known[id(value)][1]
        if id(value) in self._open or len(self._open) > _DEEPEST:
            return self.unknown("cycle")
        self._open.add(id(value))
        token = self._token(value) or self.unknown(type(value).__name__)
        self._open.remove(id(value))
        self.known[id(value)] = (value, token)
        return token

    def annotation(self, value: object) -> str:
        return hints.reference(self, value)

    def library(self, module: str, name: str) -> str:
        return self.token(name or module, module, name)

    def call(self, callee: object, *row: object, **named: object) -> str:
        """The text of a call."""
        keywords = [f"{name}={self.reference(it)}" for name, it in named.items()]
        return f"{self.reference(callee)}({', '.join([*map(self.reference, row), *keywords])})"

    def finish(self) -> list[tuple[File, str]]:
        """Writes all that has been reached, and all that this reaches."""
        self.run_pending()
        while any([self._extend(*module) for module in list(self._modules)]):  # noqa: C419
            self.run_pending()
        for file, rest in self._modules:
            file.bindings += [(name, self.unknown("attribute")) for name in rest]
        # Any code may be handed a library, so all that the code names counts.
        for token, library in self._libraries:
            if libraries.is_patched(library, self.attributes):
                self.homes[token] = self.homes[self.unknown("patched module")]
        return self.texts()

    def _extend(self, file: File, rest: dict[str, object]) -> bool:
        """Writes those of a module's attributes that some code names."""
        names = sorted(self.attributes & rest.keys())
        file.bindings += [(name, self.reference(rest.pop(name))) for name in names]
        return bool(names)

    def _token(self, value: Any) -> str | None:
        if libraries.is_library(value):
            token = self.library(value.__name__, "")
            self._libraries.append((token, value))
            return token
        if expression := self._data(value):
            return self.define(expression)
        if path := libraries.path(value):
            return self.library(*path)
        if len(self.files) > _MOST_FILES:
            return None
        if type(value) is ModuleType:
            return self._module(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return classes.add(self, value)
        expression = self._wrapper(value) or classes.instance(self, value)
        return expression and self.define(expression)

    def _function(self, value: FunctionType) -> str | None:
        try:
            return function.add(self, value).token
        except SourceError:
            return self.unknown("function without source")

    def _module(self, module: ModuleType) -> str:
        file = self.add_file(module, "", module.__name__)
        members = {name: it for name, it in vars(module).items() if is_name(name)}
        self._modules.append((file, members))
        return file.token

    def _data(self, value: Any) -> str | None:
        kind = type(value)
        if kind is float:
            return 'float("nan")' if math.copysign(1, value) > 0 else '-float("nan")'
        if kind is range:
            return repr(value)
        if kind in (list, tuple, dict, set, frozenset) and self._has_room(len(value)):
            return self._container(value)
        numpy = sys.modules.get("numpy")
        is_numpy = numpy and (kind is numpy.ndarray or isinstance(value, numpy.generic))
        return self._numpy(numpy, value) if is_numpy else None

    def _container(self, value: Any) -> str:
        if isinstance(value, dict):
            pairs = [map(self.reference, pair) for pair in list(value.items())]
            return "{" + ", ".join(": ".join(pair) for pair in pairs) + "}"
        items = self._row(value)
        if isinstance(value, (set, frozenset)):
            return f"{type(value).__name__}([{items}])"
        return f"[{items}]" if isinstance(value, list) else f"({items})"

    def _row(self, items: Iterable[object]) -> str:
        return "".join(f"{self.reference(item)}, " for item in list(items))

    def _numpy(self, numpy: Any, value: Any) -> str | None:
        dtype = value.dtype
        is_plain = dtype.kind in "biuf" and dtype.itemsize <= 8 and dtype.isnative
        if not is_plain or not value.size or not self._has_room(value.size):
            return None
        if type(value) is dtype.type:
            return self.call(dtype.type, value.item())
        # Copies would not see each other's changes, and could be changed where this cannot.
        is_shared = any(numpy.may_share_memory(value, it) for it in self._arrays)
        if type(value) is not numpy.ndarray or is_shared or not value.flags.writeable:
            return None
        self._arrays.append(value)
        return self.call(numpy.array, value.tolist(), dtype=dtype.type)

    def _has_room(self, items: int) -> bool:
        fits = self._items + items <= _MOST_ITEMS
        self._items += items * fits
        return fits

    def _wrapper(self, value: Any) -> str | None:
        """What the standard library makes of a function."""
        kind, partial = type(value), functools.partial
        if kind is MethodType:
            return self.call(partial, value.__func__, value.__self__)
        if kind is partial and all(map(is_name, value.keywords)):
            return self.call(partial, value.func, *value.args, **value.keywords)
        if kind in (staticmethod, classmethod):
            return self.call(kind, value.__func__)
        if kind is property and not value.fdel:
            return self.call(kind, value.fget, value.fset)
        # What a cache holds may be from before its function's globals changed.
        if kind is _CACHED and not value.cache_info().currsize:
            return self.call(functools.cache, value.__wrapped__)
        if kind is functools.cached_property:
            return self.call(kind, value.func)
        return None


def _literal(value: Any) -> str | None:
    kind = type(value)
    if kind is float:
        return None if math.isnan(value) else repr(value).replace("inf", "1e999")
    if kind is int:
        return repr(value) if value.bit_length() < 1_000 else hex(value)
    if value is None or kind is bool or kind is str and len(value) < 10_000:
        return ascii(value)
    return None
