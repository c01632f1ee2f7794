"""Runs a peer in a child process, within a budget of processor time and memory."""

import json
import os
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ..fpcore.program import Point
from ..records import Result


@dataclass(frozen=True)
class Budget:
    seconds: float
    megabytes: int


@dataclass(frozen=True)
class Answer:
    """`candidates` are inputs for the referee to try."""

    result: Result = "missed"
    candidates: list[Point] = field(default_factory=list)
    seconds: float = 0.0


# It does the work that is not counted, such as importing, and returns the rest.
Job = Callable[[], Callable[[], Answer]]


def mapped_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def work(job: Job, budget: Budget) -> Answer:
    counted = job()
    limit = mapped_bytes() + budget.megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    start = time.process_time()
    # Neither signal has a handler, so each ends the process, even inside a solver.
    signal.setitimer(signal.ITIMER_PROF, budget.seconds)
    signal.alarm(int(10 * budget.seconds) + 10)
    try:
        answer = counted()
    except MemoryError:
        answer = Answer("out of memory or crashed")
    signal.setitimer(signal.ITIMER_PROF, 0)
    return replace(answer, seconds=time.process_time() - start)


def reply(job: Job, budget: Budget) -> bytes:
    try:
        return json.dumps(asdict(work(job, budget))).encode()
    except BaseException:  # noqa: BLE001
        return json.dumps({"error": traceback.format_exc()}).encode()


def run(job: Job, budget: Budget) -> Answer:
    """An exception in the child is shown, since it may be a fault of the study."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            with open(writing, "wb") as pipe:
                pipe.write(reply(job, budget))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as stream:
        data = stream.read()
    _, status, usage = os.wait4(child, 0)
    ending = -os.waitstatus_to_exitcode(status)
    if ending in (signal.SIGPROF, signal.SIGALRM):
        return Answer("out of time", seconds=budget.seconds)
    if ending:
        # Native code aborts or crashes when an allocation fails.
        spent = min(usage.ru_utime + usage.ru_stime, budget.seconds)
        return Answer("out of memory or crashed", seconds=spent)
    fields = json.loads(data)
    if "error" in fields:
        print(f"warning: a peer failed: {fields['error']}", file=sys.stderr)
        return Answer("error")
    return Answer(**fields)
