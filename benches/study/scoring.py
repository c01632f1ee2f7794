"""Runs each of floatproof's methods on a bug, blind, and referees the answers."""

from pathlib import Path
from random import Random

from . import constants
from .bug import Bug
from .fpcore.program import Point
from .records import SAMPLES, BugRecord, Outcome, Result, run_name
from .tool import Floatproof, Report

# The wall-clock backstop for each property. It keeps long loops from taking over the run.
TIMEOUT = 1.0
# Most bugs without a witness break nothing, and a full budget would go to proving that.
SCREENING_EFFORT = 0.01


def judged(bug: Bug, source: str, report: Report) -> Outcome:
    result: Result = "missed"
    verdicts = {it["function"]: it["verdict"] for it in report.results}
    for it in report.results:
        if it["verdict"] == "refuted":
            point = bug.program.point(it["function"], it["counterexample"])
            result = bug.judge(source, it["function"], point)
            break
    if bug.witness and verdicts.get(bug.witness["property"]) in ("proved", "vacuous"):
        result = "wrong"
    return Outcome(result=result, seconds=round(report.seconds, 6))


def score(
    tool: Floatproof,
    kernel: str,
    bug: Bug,
    path: Path,
    points: dict[str, list[Point]],
    seed: int,
) -> BugRecord:
    """`path` holds the bug, and `points` are ordinary inputs of each property."""
    runs: dict[str, Outcome] = {}

    def attempt(mode: str, samples: int, **flags: object) -> Outcome:
        # With the seed that placed a band, the sampler might draw the same numbers again.
        flags |= {"mode": mode, "samples": samples, "seed": seed + 1, "first": True}
        return judged(bug, mode, tool.run("prove", path, timeout=TIMEOUT, **flags))

    most = SAMPLES[-1]
    runs[run_name("fuzz-only", most)] = attempt("fuzz-only", most)
    if not bug.witness:
        runs["screening"] = attempt("auto", SAMPLES[0], effort=SCREENING_EFFORT)
    if bug.witness:
        for samples in SAMPLES[:-1]:
            runs[run_name("fuzz-only", samples)] = attempt("fuzz-only", samples)
        for samples in SAMPLES:
            runs[run_name("auto", samples)] = attempt("auto", samples)
        runs |= with_constants(bug, runs, points, Random(f"{seed} {bug.name}"))
    return BugRecord(
        kernel=kernel,
        bug=bug.name,
        function=bug.function,
        kind=bug.kind,
        width=bug.width,
        description=bug.description,
        witness=bug.witness,
        runs=runs,
    )


def with_constants(
    bug: Bug, runs: dict[str, Outcome], points: dict[str, list[Point]], random: Random
) -> dict[str, Outcome]:
    """The samples of `fuzz-only`, and as many again with constants. Those are not timed."""
    plain = {samples: runs[run_name("fuzz-only", samples)] for samples in SAMPLES}
    is_needed = any(it["result"] != "caught" for it in plain.values())
    draws = constants.first_catch(bug, points, random) if is_needed else None
    return {
        run_name("constants", samples): (
            Outcome(result="caught", seconds=it["seconds"])
            if draws and draws <= samples
            else it
        )
        for samples, it in plain.items()
    }
