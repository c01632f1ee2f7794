"""`mutate` of files and folders."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from . import _engine
from ._engine import StrPath
from ._results import Report


def mutate(
    *paths: StrPath,
    band: float | Iterable[float] = 1,
    kinds: Iterable[str] = (),
    count: int | None = None,
    emit: StrPath | None = None,
    **options: Any,
) -> Report:
    """Plants bugs in the functions that properties reach. It is true if none survives.

    The keywords are the flags of the command. It never runs the code.
    """
    widths = band if isinstance(band, Iterable) else [band]
    words = [f"--band={width}" for width in widths]
    words += [f"--kinds={it}" for it in ([kinds] if isinstance(kinds, str) else kinds)]
    if count is not None:
        words.append(f"--count={count}")
    if emit is not None:
        words.append(f"--emit={os.fspath(emit)}")
    targets = [os.fspath(path) for path in paths]
    return _engine.run("mutate", targets, options, words=words)._checked()
