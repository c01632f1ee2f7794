"""Hypothesis, on the bug as a local Python module, from which it harvests the literals."""

import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

from ..fpcore import python
from ..fpcore.domain import box
from ..fpcore.formats import FORMATS
from ..fpcore.program import Point, Program
from ..fpcore.runtime import Fuel
from .child import Answer

MODULE = "subject"


class Found(BaseException):
    """Ends the run at the first failure, so that no time goes to shrinking."""


def search(
    check: Callable[[Point], None], axes: list[tuple[float, float, int]], seed: int
) -> Answer:
    """Runs until `check` raises `Found`, or the budget ends the process."""
    import hypothesis
    from hypothesis import strategies

    floats = [
        strategies.floats(low, high, width=32 if bits == 32 else 64)
        for low, high, bits in axes
    ]
    settings = hypothesis.settings(
        max_examples=10**9,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )

    def test(point: Point) -> None:
        check(point)

    try:
        given = hypothesis.given(strategies.tuples(*floats))
        hypothesis.seed(seed)(settings(given(test)))()
    except Found as found:
        return Answer(candidates=[found.args[0]])
    except hypothesis.errors.Unsatisfiable:
        pass
    return Answer()


def stop(point: Point) -> None:
    raise Found(point)


def job(program: Program, prop: str, folder: Path, seed: int) -> Callable[[], Answer]:
    """It changes the process that it runs in."""
    import hypothesis

    os.chdir(folder)
    sys.path.insert(0, str(folder))
    Path(f"{MODULE}.py").write_text(program.source, "utf-8")
    subject = importlib.import_module(MODULE)
    # The study's own literals would dilute those of the subject.
    package = __name__.removesuffix(".peers.testing")
    for name in list(sys.modules):
        if name.startswith((package, "__main__", "__mp_main__")):
            del sys.modules[name]
    # Hypothesis imports and harvests in its first run, which is not counted.
    search(stop, [(0.0, 1.0, 64)], seed)

    holds = getattr(subject, python.body_name(prop))
    covers = getattr(subject, python.precondition_name(prop))
    vars(subject)["fuel"] = Fuel(sys.maxsize)

    def check(point: Point) -> None:
        hypothesis.assume(covers(*point))
        if not holds(*point):
            stop(point)

    function = program.functions[prop]
    widths = (sum(FORMATS[it.precision]) for it in function.parameters)
    axes = [(low, high, bits) for (low, high), bits in zip(box(function), widths)]
    return lambda: search(check, axes, seed)
