"""FPCore as nested lists of words, which can be edited and written back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

Expression: TypeAlias = "str | list[Expression]"

TOKEN = re.compile(r';[^\n]*|"(?:[^"\\]|\\.)*"|[][()]|[^][()\s;"]+')


class Unsupported(Exception):
    """The text is not FPCore, or uses a part of it that the study lacks."""


def as_list(expression: Expression) -> list[Expression]:
    if isinstance(expression, str):
        raise Unsupported(f"`{expression}` in the place of a list")
    return expression


def write(expression: Expression) -> str:
    if isinstance(expression, str):
        return expression
    return f"({' '.join(map(write, expression))})"


def words(expression: Expression) -> Iterator[str]:
    if isinstance(expression, str):
        yield expression
    else:
        for part in expression:
            yield from words(part)


def keyed(parts: list[Expression]) -> dict[str, Expression]:
    """The pairs of `:key value ... last`."""
    return {write(key): value for key, value in zip(parts[:-1:2], parts[1::2])}


@dataclass(frozen=True)
class Core:
    """One FPCore. An anonymous one has an empty name."""

    name: str
    parameters: list[Expression]
    annotations: dict[str, Expression]
    body: Expression

    @staticmethod
    def of(expression: Expression) -> Core:
        parts = as_list(expression)
        if len(parts) < 3 or parts[0] != "FPCore":
            raise Unsupported(f"no FPCore: {write(expression)[:60]}")
        name, rest = (
            (parts[1], parts[2:]) if isinstance(parts[1], str) else ("", parts[1:])
        )
        return Core(name, as_list(rest[0]), keyed(rest[1:]), rest[-1])

    @property
    def is_property(self) -> bool:
        return self.name.startswith("prop_")

    @property
    def inputs(self) -> list[str]:
        return [it if isinstance(it, str) else write(it[-1]) for it in self.parameters]

    def bare(self) -> Core:
        """Only what gives it meaning. An `:example` would tell a tool where to look."""
        keys = (":precision", ":round", ":pre", ":spec")
        kept = {key: it for key, it in self.annotations.items() if key in keys}
        return replace(self, annotations=kept)

    def __str__(self) -> str:
        pairs = [part for pair in self.annotations.items() for part in pair]
        return write(["FPCore", self.name, self.parameters, *pairs, self.body])


def read(text: str) -> list[Core]:
    stack: list[list[Expression]] = [[]]
    for token in TOKEN.findall(text):
        if token in "([":
            stack.append([])
        elif token in ")]":
            if len(stack) == 1:
                raise Unsupported("a bracket closes nothing")
            closed = stack.pop()
            stack[-1].append(closed)
        elif not token.startswith(";"):
            stack[-1].append(token)
    if len(stack) > 1:
        raise Unsupported("a bracket is not closed")
    return [Core.of(expression) for expression in stack[0]]


def source(cores: list[Core]) -> str:
    return "".join(f"{core}\n" for core in cores)
