"""Does one job in a fork, in a folder of its own, and leaves nothing of either."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import json
import os
import resource
import selectors
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

_MEMORY = 1 << 30


class Late(Exception):
    """The job met its deadline."""


class Died(Exception):
    """The process ended without an answer. The text says how."""


def run(job: Callable[[], object], deadline: float | None) -> Any:
    """What a job returns, which must be JSON. With a deadline, its memory is limited too."""
    with tempfile.TemporaryDirectory(prefix="floatproof-") as folder:
        reader, writer = os.pipe()
        with open(reader, "rb", 0) as answers:
            try:
                child = _start(job, deadline, folder, writer)
            finally:
                os.close(writer)
            try:
                line = _line(answers, deadline)
            finally:
                status = _end(child)
    if line and line.endswith(b"\n"):
        return json.loads(line)
    # A process that the job started may have kept the pipe open after a crash.
    if line is None and -status in (signal.SIGKILL, signal.SIGALRM):
        raise Late
    raise Died(f"exit status {status}" if status >= 0 else signal.strsignal(-status))


def _start(
    job: Callable[[], object], deadline: float | None, folder: str, writer: int
) -> int:
    with warnings.catch_warnings():
        # Python warns of locks that other threads hold.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if not child:
        _serve(job, deadline, folder, writer)
    # Both sides do this, so that the group exists whichever runs first.
    with contextlib.suppress(OSError):
        os.setpgid(child, child)
    return child


def _serve(
    job: Callable[[], object], deadline: float | None, folder: str, writer: int
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        # The finalisers of the parent's garbage are not for the child to run.
        gc.freeze()
        silence()
        os.chdir(folder)
        tempfile.tempdir = os.environ["TMPDIR"] = folder
        sys.dont_write_bytecode = True
        if deadline is not None:
            _limit(deadline)
        answer = json.dumps(job()).encode() + b"\n"
        with open(writer, "wb") as out:
            out.write(answer)
    finally:
        os._exit(1)


def silence() -> None:
    faulthandler.disable()
    sys.stdin = sys.stdout = sys.stderr = open(os.devnull, "r+")  # noqa: SIM115
    for standard in range(3):
        os.dup2(sys.stdin.fileno(), standard)


def _limit(deadline: float) -> None:
    # The alarm ends a hang even if the parent is killed.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, deadline + 1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Only Linux has this file, and enforces the limit. One that is lower already stays.
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        most = int(sizes.read().split()[0]) * resource.getpagesize() + _MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _line(answers: Any, deadline: float | None) -> bytes | None:
    """What came before a line end or the end of the pipe, or `None` at the deadline."""
    line, start = b"", time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(answers, selectors.EVENT_READ)
        while not line.endswith(b"\n"):
            left = None if deadline is None else start + deadline - time.monotonic()
            if not selector.select(left):
                return None
            if not (part := answers.read(1 << 16)):
                break
            line += part
    return line


def _end(child: int) -> int:
    # It is not yet reaped, so the group is still its own.
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    with contextlib.suppress(OSError):
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
