"""Imports the user's file once, and answers each request in a fork of its own.

Requests and replies are lines of JSON. The first request says how to import the file.
"""

# Whatever the user's code raises is a result.
# ruff: noqa: BLE001

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import os
import resource
import signal
import sys
import time
from types import ModuleType
from typing import Any

from floatproof_call import Caller, Reply, summary

# What an interpreter has loaded before it runs a script, so that no file of the user's shadows it.
PRELOADED = {
    "abc",
    "codecs",
    "encodings",
    "genericpath",
    "io",
    "os",
    "posixpath",
    "site",
    "stat",
}
# The address space that the calls of one request may take, beyond what the import took.
MEMORY = 4 << 30


class UnsatisfiedAssumption(Exception):
    """The input is not covered."""


def assume(condition: object) -> bool:
    if not condition:
        raise UnsatisfiedAssumption
    return True


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.owner = os.getpid()

    def send(self, reply: Reply) -> None:
        # The user's code may fork, and both processes then come back here.
        if os.getpid() != self.owner:
            os._exit(0)
        # The first newline ends whatever a process that crashed left half written.
        data = f"\n{json.dumps(reply)}\n".encode()
        while data:
            data = data[os.write(self.descriptor, data) :]


def serve(descriptor: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    channel = Channel(descriptor)
    requests = map(json.loads, os.fdopen(descriptor, "rb"))
    plan = next(requests)
    try:
        module = load(**plan)
    except BaseException as error:
        channel.send({"is": "unloaded", "why": summary(error)})
        return
    channel.send({"is": "ready"})
    for request in requests:
        # The user's module may ignore this signal, and there would then be no child to wait for.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        child = os.fork()
        if child == 0:
            try:
                answer(Channel(descriptor), module, **request)
            finally:
                os._exit(0)
        channel.send({"is": "ended", "how": ending(os.waitpid(child, 0)[1])})


def load(
    file: list[int], folders: list[list[int]], name: str, by_path: bool
) -> ModuleType:
    """Paths come as their bytes, which need not be text."""
    path, *roots = [os.fsdecode(bytes(it)) for it in (file, *folders)]
    sys.argv[:] = [path]
    sys.path[:0] = roots
    forget_shadowed(roots)
    provide_assume()
    if not by_path:
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is no Python source")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def forget_shadowed(roots: list[str]) -> None:
    """Lets a file of the user's, such as `signal.py`, stand in for a module that this one uses."""
    for top in {name.partition(".")[0] for name in sys.modules} - PRELOADED:
        is_source = str(getattr(sys.modules.get(top), "__file__", "")).endswith(".py")
        own = [
            os.path.join(root, top + end)
            for root in roots
            for end in (".py", "/__init__.py")
        ]
        if is_source and top != "__main__" and any(map(os.path.isfile, own)):
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]


def provide_assume() -> None:
    """Lets `from floatproof import assume` work where the package is not installed."""
    spec = importlib.util.find_spec("floatproof")
    if spec is None or spec.origin is None:
        stand_in = sys.modules["floatproof"] = ModuleType("floatproof")
        vars(stand_in)["assume"] = assume


def answer(
    channel: Channel,
    module: ModuleType,
    calls: list[str],
    seconds: float,
    **callee: Any,
) -> None:
    deadline = time.monotonic() + seconds
    limit_memory()
    caller = Caller(module, **callee)
    for arguments in calls:
        channel.send(caller.call(arguments))
        if time.monotonic() > deadline:
            break
    channel.send({"is": "done"})


def limit_memory() -> None:
    """A sampled length may be vast. A lower limit that is in force refuses this one, and serves."""
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        most = int(sizes.read().split()[0]) * resource.getpagesize() + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def ending(status: int) -> str:
    if os.WIFSIGNALED(status):
        number = os.WTERMSIG(status)
        return (
            f"the interpreter is killed by signal {number} ({signal.strsignal(number)})"
        )
    return f"the interpreter exits with status {os.WEXITSTATUS(status)}"
