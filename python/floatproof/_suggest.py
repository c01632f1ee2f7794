"""`suggest` for files and folders."""

from __future__ import annotations

import os
from typing import Any

from . import _engine
from ._engine import StrPath
from ._results import Report


def suggest(
    *paths: StrPath,
    candidates: StrPath | None = None,
    top: int | None = None,
    **options: Any,
) -> Report:
    """Proposes properties that hold. The report prints as source text to paste.

    The keywords are the flags of the command. It never runs the code.
    """
    words = [] if top is None else [f"--top={top}"]
    if candidates is not None:
        words.append(f"--candidates={os.fspath(candidates)}")
    targets = [os.fspath(path) for path in paths]
    return _engine.run("suggest", targets, options, words=words)._checked()
