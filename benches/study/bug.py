"""A planted bug, and the referee of every claim to have caught it."""

import runpy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from .fpcore.program import Point, Program
from .fpcore.runtime import OutOfFuel
from .fpcore.text import Core
from .records import Result, Witness

REFEREE_STEPS = 200_000


@cache
def module(path: Path) -> dict[str, Any]:
    return runpy.run_path(str(path))


@dataclass
class Bug:
    """Among `cores` are the mutant, under the name `function`, and its original.

    A mutant of Python is inlined into the properties instead, and its original is the file `python`.
    """

    name: str
    kind: str
    width: float | None
    description: str
    function: str
    cores: list[Core]
    python: Path | None = None
    witness: Witness | None = None

    @property
    def original(self) -> str:
        return f"{self.function}_original"

    @cached_property
    def program(self) -> Program:
        return Program(self.cores)

    def original_passes(self, prop: str, point: Point) -> bool:
        if self.python is None:
            with self.program.replaced(self.function, self.program.body(self.original)):
                return bool(self.program.body(prop)(*point))
        try:
            module(self.python)[prop](*point)
        except (AssertionError, ArithmeticError, ValueError):
            return False
        return True

    def judge(self, source: str, prop: str, point: Point) -> Result:
        """Runs a counterexample. The first that holds up becomes the witness."""
        program, check = self.program, self.program.body(prop)
        program.fuel.steps = REFEREE_STEPS
        try:
            if not program.covers(prop, point) or check(*point):
                return "wrong"
            if not self.original_passes(prop, point):
                return "unrelated"
        except OutOfFuel:
            return "unsupported"
        if self.witness is None:
            self.witness = Witness(source=source, property=prop, inputs=list(point))
        return "caught"
