"""The sampler that tests how much of `auto`'s lead comes from the literals in a bug's guard."""

from fractions import Fraction
from functools import lru_cache
from random import Random

from .bug import Bug
from .fpcore.domain import box
from .fpcore.formats import around
from .fpcore.program import Point, Program
from .fpcore.runtime import OutOfFuel
from .fpcore.tree import Literal, walk

DRAWS = 1_000
LOOP_STEPS = 100_000


@lru_cache(maxsize=1024)
def near(literal: Fraction, precision: str) -> list[float]:
    return [sign * it for it in around(literal, precision) for sign in (1, -1)]


def literals(program: Program) -> list[Fraction]:
    nodes = (node for it in program.functions.values() for node in walk(it.body))
    values = (node.value for node in nodes if isinstance(node, Literal))
    return sorted({value for value in values if isinstance(value, Fraction)})


def choices(
    program: Program, prop: str, values: list[Fraction]
) -> list[tuple[int, list[float]]]:
    """Each input that can be a literal or its neighbour, with those values."""
    function, found = program.functions[prop], []
    for index, (low, high) in enumerate(box(function)):
        precision = function.parameters[index].precision
        inside = [x for it in values for x in near(it, precision) if low <= x <= high]
        found += [(index, inside)] if inside else []
    return found


def first_catch(bug: Bug, points: dict[str, list[Point]], random: Random) -> int | None:
    """After how many draws for each property the bug is caught, if it is within `DRAWS`.

    A draw takes an ordinary input. It gives one parameter a literal's value, and each other one
    with a chance of a quarter.
    """
    program, values = bug.program, literals(bug.program)
    plans = [
        (prop, program.body(prop), axes)
        for prop in program.properties
        if points[prop] and (axes := choices(program, prop, values))
    ]
    program.fuel.steps = LOOP_STEPS
    try:
        for draw in range(1, DRAWS + 1):
            for prop, check, axes in plans:
                point, chosen = list(random.choice(points[prop])), random.choice(axes)
                for axis in axes:
                    if axis is chosen or random.random() < 0.25:
                        point[axis[0]] = random.choice(axis[1])
                if check(*point) or not program.covers(prop, point):
                    continue
                if bug.judge("constants", prop, point) == "caught":
                    return draw
    except OutOfFuel:
        pass
    return None
