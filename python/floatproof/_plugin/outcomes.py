"""What became of each test, in plain values that xdist can send."""

from __future__ import annotations

from collections import Counter
from typing import Any, TypedDict

import pytest

from .._results import printable

_LABELS = {
    "proved": "proved",
    "tested": "tested",
    "refuted": "refuted",
    "vacuous": "vacuous",
    "unchecked": "unchecked",
    "skipped": "skipped",
    "left": "left to Hypothesis",
}


class Outcome(TypedDict):
    verdict: str
    reason: str
    #: The failing input, as it is saved.
    input: dict[str, str] | None


def record(
    item: pytest.Item,
    verdict: str,
    reason: str = "",
    failing: dict[str, str] | None = None,
) -> None:
    outcome = Outcome(verdict=verdict, reason=reason, input=failing)
    vars(item)["_floatproof_outcome"] = outcome


def summarise(terminal: Any, outcomes: dict[str, Outcome], fault: str | None) -> None:
    terminal.section("floatproof")
    for name, outcome in sorted(outcomes.items()):
        verdict, reason = outcome["verdict"], outcome["reason"]
        if verdict in ("tested", "left") or terminal.verbosity > 0:
            parts = (f"{_LABELS[verdict]}: {name}", reason)
            terminal.line(printable(" - ".join(filter(None, parts))))
    if fault:
        terminal.line(printable(f"warning: {fault}"), yellow=True)
    counts = Counter(outcome["verdict"] for outcome in outcomes.values())
    shown = [it for it in _LABELS if counts[it] or it in ("proved", "tested")]
    terminal.line(", ".join(f"{counts[it]} {_LABELS[it]}" for it in shown))
