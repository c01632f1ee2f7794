"""Replays run in a fork, which has the live function and cannot harm this process."""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
import warnings
from collections.abc import Callable


def start(
    script: str, streams: list[int], unused: list[int], prepare: Callable[[], None]
) -> int:
    """Returns the id of a child that calls `prepare`, and then runs a script on `streams`."""
    with warnings.catch_warnings():
        # Python warns of locks that other threads hold. A fork that waits for one meets its deadline.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child:
        return child
    try:
        os.setpgid(0, 0)
        # The finalisers of the parent's garbage are not for the child to run.
        gc.freeze()
        _connect(streams, unused)
        prepare()
        sys.path.insert(0, os.path.dirname(script))
        with open(script, "rb") as source:
            code = compile(source.read(), script, "exec")
        exec(code, {"__name__": "__main__", "__file__": script})  # noqa: S102
    finally:
        os._exit(1)


def _connect(streams: list[int], unused: list[int]) -> None:
    for descriptor in unused:
        os.close(descriptor)
    for standard, descriptor in enumerate(streams):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    # A notebook's or a test runner's own streams lead to the parent.
    faulthandler.disable()
    sys.stdin = sys.stdout = sys.stderr = open(os.devnull, "r+")  # noqa: SIM115
