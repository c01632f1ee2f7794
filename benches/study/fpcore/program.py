"""A file of FPCore, ready to run."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import python
from .runtime import Fuel
from .text import Core
from .tree import resolve

Point = Sequence[float]


class Program:
    """Its runs raise `OutOfFuel` once they have together taken `fuel.steps` loop steps."""

    def __init__(self, cores: list[Core]) -> None:
        self.functions = {core.name: resolve(core) for core in cores}
        self.properties = [core.name for core in cores if core.is_property]
        self.source = python.translate(self.functions)
        self.names: dict[str, Any] = {}
        exec(self.source, self.names)  # noqa: S102
        self.fuel: Fuel = self.names["fuel"]

    def body(self, function: str) -> Callable[..., Any]:
        body: Callable[..., Any] = self.names[python.body_name(function)]
        return body

    def covers(self, function: str, point: Point) -> bool:
        precondition = self.names[python.precondition_name(function)]
        return all(map(math.isfinite, point)) and bool(precondition(*point))

    def point(self, function: str, inputs: dict[str, str]) -> Point:
        """Reads a counterexample of floatproof's JSON."""
        return [float(inputs[it.label]) for it in self.functions[function].parameters]

    @contextmanager
    def replaced(self, function: str, body: Callable[..., Any]) -> Iterator[None]:
        """Sends the calls of `function` elsewhere."""
        name, before = python.body_name(function), self.body(function)
        self.names[name] = body
        try:
            yield
        finally:
            self.names[name] = before
