"""Bugs that no comparison of an input with a literal gives away.

Both lie along a hyperplane that is oblique to every input, and are 0.1% as wide as the inputs'
spread across it. An oblique bug negates the result there. A smooth one does so by a bell curve,
with no branch at all. Each is put where it breaks a property, so it has a witness from the start.
"""

from dataclasses import replace
from random import Random
from statistics import pstdev
from typing import Any

from .bug import Bug
from .fpcore.program import Point
from .fpcore.runtime import OutOfFuel
from .fpcore.text import Expression, read

# In terms of the result `y` and the distance `u` from the hyperplane, in half widths.
SHAPES = {
    "oblique": "(if (< (fabs u) 1) (- y) y)",
    "smooth": "(* y (- 1 (* 2 (exp (- (* u u))))))",
}
WIDTH = 1e-3
TRIES = 24
LOOP_STEPS = 100_000

# A property, its input, and the arguments of a call that it then makes.
Call = tuple[str, Point, Point]


def calls(model: Bug, points: dict[str, list[Point]]) -> list[Call]:
    """How the properties call the function on ordinary inputs, where it returns a number."""
    program, made = model.program, list[Point]()
    original = program.body(model.original)

    def record(*arguments: float) -> Any:
        result = original(*arguments)
        if isinstance(result, float):
            made.append([float(it) for it in arguments])
        return result

    found: list[Call] = []
    for prop in program.properties:
        program.fuel.steps = LOOP_STEPS
        try:
            with program.replaced(model.function, record):
                for point in filter(None, points[prop]):
                    made.clear()
                    program.body(prop)(*point)
                    found += [(prop, point, arguments) for arguments in made]
        except OutOfFuel:
            continue
    return found


def shaped(model: Bug, kind: str, weights: list[float], centre: float) -> Bug:
    [original] = [it for it in model.cores if it.name == model.original]
    distance: Expression = repr(-centre)
    for weight, name in zip(weights, original.inputs):
        if weight:
            distance = ["+", distance, ["*", repr(weight), name]]
    result: Expression = [original.name, *original.inputs]
    [shape] = read(f"(FPCore () {SHAPES[kind]})")
    body: Expression = ["let", [["y", result], ["u", distance]], shape.body]
    mutant = replace(original, name=model.function, body=body)
    cores = [mutant if it.name == model.function else it for it in model.cores]
    name, description = f"{model.function}-{kind}", f"the result is negated ({kind})"
    return Bug(name, kind, None, description, model.function, cores)


def dot(weights: list[float], point: Point) -> float:
    return sum(weight * value for weight, value in zip(weights, point))


def plant(model: Bug, points: dict[str, list[Point]], random: Random) -> list[Bug]:
    """Up to one bug of each shape, in the function that `model` mutates."""
    seen = [it for it in calls(model, points) if all(abs(x) < 1e100 for x in it[2])]
    spreads = [pstdev(axis) for axis in zip(*(it[2] for it in seen))]
    if not any(spreads):
        return []
    bugs = []
    for kind in SHAPES:
        slants = [random.choice((-1, 1)) * random.uniform(0.5, 1) for _ in spreads]
        weights = [
            it / spread if spread else 0.0 for it, spread in zip(slants, spreads)
        ]
        across = [dot(weights, it[2]) for it in seen]
        weights = [it * 2 / (WIDTH * (max(across) - min(across))) for it in weights]
        for prop, point, arguments in random.sample(seen, min(TRIES, len(seen))):
            bug = shaped(model, kind, weights, dot(weights, arguments))
            if bug.judge("aimed", prop, point) == "caught":
                bugs.append(bug)
                break
    return bugs
