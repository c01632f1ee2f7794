"""`prove` over files, here or on the workers of an executor."""

from __future__ import annotations

import os
import uuid
import warnings
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

from . import _engine, _native
from ._engine import StrPath
from ._results import Report
from .errors import FloatproofError, OptionError


def prove_all(
    paths: StrPath | Iterable[StrPath],
    *,
    executor: Executor | None = None,
    shards: int | None = None,
    **options: Any,
) -> Report:
    """Proves or refutes every property in some files, folders or `FILE::FUNCTION`.

    With an `executor`, the work is split into `shards`, by default one for each core here.
    Its workers need floatproof, and the files under the same absolute paths. A shard that a
    worker loses is run here, with a warning.
    """
    named = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    targets = [os.path.join(os.getcwd(), path) for path in named]
    if not targets:
        raise OptionError("`paths` is empty; name at least one file or folder")
    if shards is not None and (not isinstance(shards, int) or shards < 1):
        raise OptionError(f"`shards` must be a whole number from 1, not {shards!r}")
    if options.get("config") is not None:
        options["config"] = os.path.abspath(options["config"])
    if executor is None:
        return _engine.run("prove", targets, options)
    count = shards or os.cpu_count() or 1
    # Dask takes equal calls to give equal results, but the files may have changed.
    run = uuid.uuid4().hex
    options = {"jobs": 1, **options}
    tasks = [(targets, options, f"{k + 1}/{count}", run) for k in range(count)]
    futures = [_submit(executor, task) for task in tasks]
    try:
        parts = list(map(_result, futures, tasks))
    finally:
        for future in futures:
            future.cancel()
    return Report._parse(*_native.merge(parts))


_Task = tuple[list[str], dict[str, Any], str, str]


def _prove_shard(task: _Task) -> str:
    targets, options, shard, _ = task
    return _engine.run("prove", targets, options, words=["--shard", shard]).to_json()


def _submit(executor: Executor, task: _Task) -> Future[str]:
    """A pool refuses new work once one of its workers has died."""
    try:
        return executor.submit(_prove_shard, task)
    except BrokenExecutor as error:
        refused: Future[str] = Future()
        refused.set_exception(error)
        return refused


def _result(future: Future[str], task: _Task) -> str:
    try:
        return future.result()
    except FloatproofError:
        raise
    except Exception as error:  # noqa: BLE001  Each executor has its own for a lost worker.
        warnings.warn(
            f"shard {task[2]} was lost to {error!r}, so it runs in this process",
            RuntimeWarning,
            stacklevel=3,
        )
    return _prove_shard(task)
