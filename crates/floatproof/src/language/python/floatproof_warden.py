"""Stays above the user's code, and ends every process that it starts.

Standard input is the channel for requests and replies. Standard output is a lifeline: when floatproof
closes it, or dies, the warden cleans up. It runs none of the user's code itself, so it always can.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import sys

import floatproof_host

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, makes this the parent of any descendant that loses its own, as a daemon does."""
    with contextlib.suppress(ImportError, AttributeError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children() -> list[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:
            return [int(word) for word in listing.read().split()]
    except OSError:
        return []


def end_descendants(host: int) -> None:
    """A child's id is not reused until it is reaped, so no other process can be hit."""
    living = [host]
    while living:
        for child in living:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        living = children()


def main() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    channel, lifeline = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    adopt_orphans()
    host = os.fork()
    if host == 0:
        try:
            os.close(lifeline)
            sys.path[:] = [entry for entry in sys.path if entry != folder]
            floatproof_host.serve(channel)
        finally:
            os._exit(0)
    try:
        os.close(channel)
        os.read(lifeline, 1)
    finally:
        end_descendants(host)
        shutil.rmtree(folder, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
