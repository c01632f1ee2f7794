"""Gives one property to floatproof and to each peer: to catch a bug with, or to prove."""

import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from random import Random

from .. import scoring
from ..bug import Bug
from ..fpcore.program import Program
from ..fpcore.text import Unsupported, read
from ..records import FINANCE, SAMPLES, BugRecord, KernelRecord, Outcome, PeerRecord
from ..subject import Setting
from ..tool import Report
from . import bits, child, reals, testing
from .child import Answer, Budget

PACKAGES = {"Hypothesis": "hypothesis", "cvc5": "cvc5", "Bitwuzla": "bitwuzla"}


@dataclass(frozen=True)
class Item:
    kernel: str
    prop: str
    bug: BugRecord | None = None


def installed() -> dict[str, str | None]:
    def version(package: str) -> str | None:
        try:
            return metadata.version(package)
        except metadata.PackageNotFoundError:
            return None

    return {name: version(package) for name, package in PACKAGES.items()}


def items(
    kernels: list[KernelRecord], bugs: list[BugRecord], most: int | None, seed: int
) -> list[Item]:
    """At most so many of FPBench's bugs, and of its proofs. A bug comes with a property that it breaks."""
    catches = [
        Item(bug["kernel"], witness["property"], bug)
        for bug in bugs
        if (witness := bug["witness"]) and bug["kernel"] != FINANCE
    ]
    proofs = [
        Item(kernel["kernel"], prop)
        for kernel in kernels
        for prop, verdict in kernel["properties"].items()
        if kernel["kernel"] != FINANCE and verdict in ("proved", "tested")
    ]
    return [
        item
        for group in (catches, proofs)
        for item in Random(seed).sample(group, len(group))[:most]
    ]


def ask(peer: str, program: Program, prop: str, budget: Budget, seed: int) -> Answer:
    try:
        if peer == "cvc5":
            real = reals.RealQuery(program.functions, prop)
            return child.run(lambda: reals.job(real), budget)
        if peer == "Bitwuzla":
            exact = bits.FloatQuery(program.functions, prop)
            return child.run(lambda: bits.job(exact), budget)
    except Unsupported:
        return Answer("unsupported")
    with tempfile.TemporaryDirectory() as folder:
        return child.run(lambda: testing.job(program, prop, Path(folder), seed), budget)


def outcome(answer: Answer, peer: str, bug: Bug | None, prop: str) -> Outcome:
    """A model that does not fail is a miss: it may rest on the reals, or on a missing function."""
    is_caught = bug and any(
        bug.judge(peer, prop, point) == "caught" for point in answer.candidates
    )
    result = "caught" if is_caught else answer.result
    return Outcome(result=result, seconds=round(answer.seconds, 6))


def run_floatproof(
    setting: Setting, budget: Budget, item: Item, **flags: object
) -> Report:
    path = setting.path(item.kernel, item.bug["bug"] if item.bug else None)
    flags |= {"seed": setting.seed + 1, "timeout": budget.seconds}
    return setting.tool.run("prove", f"{path}::{item.prop}", **flags)


def load(setting: Setting, item: Item, record: BugRecord) -> Bug:
    """The bug, with the item's property alone."""
    name, kind, function = record["bug"], record["kind"], record["function"]
    cores = read(setting.path(item.kernel, name).read_text("utf-8"))
    cores = [it for it in cores if it.name == item.prop or not it.is_property]
    return Bug(name, kind, None, "", function, cores, witness=record["witness"])


def catch(
    setting: Setting, budget: Budget, peers: list[str], item: Item, bug: Bug
) -> dict[str, Outcome]:
    tools = {}
    for peer in peers:
        answer = ask(peer, bug.program, item.prop, budget, setting.seed)
        tools[peer] = solved = outcome(answer, peer, bug, item.prop)
        if peer != "cvc5":
            continue
        both = solved.copy()
        if solved["result"] != "caught":
            flags = {"mode": "fuzz-only", "samples": SAMPLES[-1]}
            report = run_floatproof(setting, budget, item, **flags)
            both = scoring.judged(bug, "fuzz-only", report)
            both["seconds"] += solved["seconds"]
        tools["cvc5, then sampling"] = both
    return tools


def prove(
    setting: Setting, budget: Budget, peers: list[str], item: Item
) -> dict[str, Outcome]:
    solvers = [it for it in peers if it != "Hypothesis"]
    try:
        program = Program(read(setting.path(item.kernel, None).read_text("utf-8")))
    except Unsupported:
        return {it: Outcome(result="unsupported", seconds=0) for it in solvers}
    answers = {it: ask(it, program, item.prop, budget, setting.seed) for it in solvers}
    return {name: outcome(it, name, None, item.prop) for name, it in answers.items()}


def contest(
    setting: Setting, budget: Budget, peers: list[str], item: Item
) -> PeerRecord:
    report = run_floatproof(setting, budget, item)
    if item.bug:
        bug = load(setting, item, item.bug)
        ours = scoring.judged(bug, "auto", report)
        theirs = catch(setting, budget, peers, item, bug)
    else:
        is_proved = [it["verdict"] for it in report.results] == ["proved"]
        ours = Outcome(
            result="proved" if is_proved else "missed", seconds=report.seconds
        )
        theirs = prove(setting, budget, peers, item)
    return PeerRecord(
        kernel=item.kernel,
        bug=item.bug["bug"] if item.bug else None,
        property=item.prop,
        tools={"floatproof": ours, **theirs},
        own_seconds=report.own_seconds,
    )
