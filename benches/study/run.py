"""The stages of the study, spread over worker processes."""

import multiprocessing
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import corpus, memory, properties, subject
from .peers import contest
from .peers.child import Budget
from .records import FINANCE, SAMPLES, BugRecord, Results, RunRecord, run_name
from .tool import Floatproof

Task = TypeVar("Task")
Done = TypeVar("Done")


@dataclass(frozen=True)
class Plan:
    checkout: Path
    tool: Floatproof
    properties: Path
    only: Callable[[str], object]
    every: int
    seed: int
    jobs: int
    budget: Budget
    peer_items: int | None
    output: Path


def spread(
    label: str, work: Callable[[Task], Done], tasks: Sequence[Task], jobs: int
) -> list[Done]:
    # Workers are spawned, since they fork, and that is safe only with no other thread.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        done = []
        for result in pool.map(work, tasks):
            done.append(result)
            if sys.stderr.isatty():
                end = "\n" if len(done) == len(tasks) else "\r"
                print(f"{label}: {len(done)} of {len(tasks)}", end=end, file=sys.stderr)
        return done


def commit(checkout: Path) -> str | None:
    if corpus.digest(checkout) == corpus.DIGEST:
        return corpus.COMMIT
    warning = f"warning: the benchmarks are not those of FPBench {corpus.COMMIT}"
    print(warning, file=sys.stderr)
    return None


def keep_misses(setting: subject.Setting, bugs: list[BugRecord], folder: Path) -> None:
    """Copies each bug that counts and that `auto` did not always catch."""
    folder.mkdir(exist_ok=True)
    for stale in folder.glob("*.fpcore"):
        stale.unlink()
    names = [run_name("auto", samples) for samples in SAMPLES]
    for bug in bugs:
        if bug["witness"] and any(
            bug["runs"][it]["result"] != "caught" for it in names
        ):
            shutil.copy(setting.path(bug["kernel"], bug["bug"]), folder)


def study(plan: Plan) -> Results:
    cores, selection = properties.load(plan.properties)
    if selection and selection.seed == plan.seed:
        raise ValueError(f"the bugs of seed {plan.seed} selected the properties")
    kernels = [it for it in corpus.kernels(plan.checkout, cores) if plan.only(it.name)]
    # The longest tasks go first.
    kernels.sort(key=lambda kernel: not kernel.has_loop)
    subjects = [*[None] * bool(plan.only(FINANCE)), *kernels]
    if not subjects:
        raise ValueError("--only matches no kernel")
    versions = contest.installed()
    peers = [name for name, version in versions.items() if version]
    versions["floatproof"], fpbench_commit = plan.tool.version(), commit(plan.checkout)
    plan.output.mkdir(parents=True, exist_ok=True)

    watch, start = memory.Watch(), time.monotonic()
    watch.start()
    with tempfile.TemporaryDirectory() as folder:
        setting = subject.Setting(
            plan.tool, Path(folder), plan.seed, selection, plan.every
        )
        done = spread("kernels", partial(subject.study, setting), subjects, plan.jobs)
        records, bugs = [it for it, _ in done], [bug for _, it in done for bug in it]
        keep_misses(setting, bugs, plan.output / "misses")
        middle = time.monotonic()
        items = contest.items(records, bugs, plan.peer_items, plan.seed)
        work = partial(contest.contest, setting, plan.budget, peers)
        contests = spread("peers", work, items, plan.jobs)
    run = RunRecord(
        fpbench_digest=corpus.digest(plan.checkout),
        fpbench_commit=fpbench_commit,
        versions=versions,
        seed=plan.seed,
        jobs=plan.jobs,
        peer_seconds=plan.budget.seconds,
        peer_megabytes=plan.budget.megabytes,
        stage_seconds={"kernels": middle - start, "peers": time.monotonic() - middle},
        peak_megabytes=watch.megabytes(),
    )
    return Results(run, records, bugs, contests)


def suggest(checkout: Path, tool: Floatproof, jobs: int) -> str:
    """The text of a file of properties."""
    commit(checkout)
    with tempfile.TemporaryDirectory() as folder:
        work = partial(properties.suggest, tool, folder=Path(folder))
        reports = spread("kernels", work, corpus.kernels(checkout, []), jobs)
    return properties.text(reports)
