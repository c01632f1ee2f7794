"""Tables, and the figures in them."""

from collections.abc import Sequence

from ..records import Outcome
from .plot import Plot

TIMES = {0.001: "1 ms", 0.01: "10 ms", 0.1: "0.1 s", 1.0: "1 s", 10.0: "10 s"}

# A paragraph, or a plot with the name of its file.
Block = str | tuple[str, Plot]


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(str(it).replace('|', '&#124;') for it in cells)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def percent(part: int, whole: int) -> str:
    """It rounds down, so 100% means all."""
    return f"{1000 * part // whole / 10:g}%" if whole else "none"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def caught(outcomes: Sequence[Outcome]) -> int:
    return sum(it["result"] == "caught" for it in outcomes)


def against_time(title: str, lines: dict[str, list[Outcome]]) -> Plot:
    times = [10 ** (step / 12) for step in range(-36, 13)]
    shares = {
        name: [
            (t, caught([it for it in runs if it["seconds"] <= t]) / len(runs))
            for t in times
        ]
        for name, runs in lines.items()
    }
    return Plot(title, "processor time for each bug", TIMES, shares)
