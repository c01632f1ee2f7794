"""Writes a live annotation as source. Its own text may name what has since changed or gone."""

from __future__ import annotations

import dataclasses
import sys
import types
import typing
from typing import TYPE_CHECKING, Any

from . import libraries

if TYPE_CHECKING:
    from .values import Values

_LEAVES = {type(None): "None", ...: "..."}


def reference(values: Values, annotation: object) -> str:
    """A token."""
    label = getattr(annotation, "__name__", "…")
    return values.define(_Writer(values).write(annotation), str(label))


class _Writer:
    def __init__(self, values: Values) -> None:
        self.values = values

    def write(self, hint: Any) -> str:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if hint is type(None) or hint is ...:
            return _LEAVES[hint]
        if isinstance(hint, str):
            return self.values.unknown("annotation")
        if origin in (typing.Union, types.UnionType):
            return self._subscript("typing", "Union", map(self.write, arguments))
        if origin is typing.Literal:
            return self._subscript(
                "typing", "Literal", map(self.values.reference, arguments)
            )
        if origin is typing.Annotated:
            parts = [self.write(arguments[0]), *map(self._metadata, arguments[1:])]
            return self._subscript("typing", "Annotated", parts)
        if origin is not None and arguments:
            return self._generic(origin, arguments)
        return self._named(hint)

    def _generic(self, origin: Any, arguments: tuple[Any, ...]) -> str:
        numpy = sys.modules.get("numpy")
        if numpy and origin is numpy.ndarray and _is_any_shape(arguments[0]):
            scalar = typing.get_args(arguments[-1])
            if scalar:
                return self._subscript(
                    "numpy.typing", "NDArray", map(self.write, scalar)
                )
        return f"{self.write(origin)}[{', '.join(map(self.write, arguments))}]"

    def _named(self, hint: Any) -> str:
        if type(hint).__name__ == "TypeAliasType":
            return self.write(hint.__value__)
        if isinstance(hint, typing.NewType):
            return self.write(hint.__supertype__)
        if type(hint).__module__.startswith("jaxtyping") and hasattr(hint, "dim_str"):
            parts = [self.write(hint.array_type), ascii(hint.dim_str)]
            return self._subscript("jaxtyping", hint.dtype.__name__, parts)
        return self.values.reference(hint)

    def _metadata(self, note: Any) -> str:
        """The bounds of `annotated_types` are dataclasses."""
        kind = type(note)
        if dataclasses.is_dataclass(kind) and libraries.path(kind):
            fields = {
                it.name: getattr(note, it.name) for it in dataclasses.fields(kind)
            }
            given = {name: it for name, it in fields.items() if it is not None}
            if len(fields) == 1:
                return self.values.call(kind, *given.values())
            return self.values.call(kind, **given)
        return self.values.reference(note)

    def _subscript(self, module: str, name: str, parts: typing.Iterable[str]) -> str:
        return f"{self.values.library(module, name)}[{', '.join(parts)}]"


def _is_any_shape(shape: object) -> bool:
    return shape is Any or typing.get_args(shape)[1:] == (...,)
