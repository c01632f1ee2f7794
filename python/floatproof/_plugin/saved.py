"""The file of failing inputs. Numbers are text in it, which no JSON tool rounds."""

from __future__ import annotations

import fcntl
import json
import math
import os
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

import pytest

from .outcomes import Outcome

VERSION = 1

Numbers: TypeAlias = dict[str, float]
Entries: TypeAlias = dict[str, dict[str, str]]

_READ = pytest.StashKey[Entries]()


def encoded(arguments: dict[str, Any] | None) -> dict[str, str]:
    """The arguments that are plain, finite numbers."""
    return {
        name: repr(value)
        for name, value in (arguments or {}).items()
        if type(value) is int or (type(value) is float and math.isfinite(value))
    }


def earlier(item: pytest.Item) -> Numbers | None:
    """The input on which a test last failed."""
    stash, path = item.config.stash, _path(item.config)
    if _READ not in stash:
        try:
            stash[_READ] = _read(path) if path else {}
        except (OSError, ValueError):
            # `update` meets the same fault, and reports it once for all workers.
            stash[_READ] = {}
    entry = stash[_READ].get(item.nodeid)
    return {name: _number(text) for name, text in entry.items()} if entry else None


def update(config: pytest.Config, outcomes: dict[str, Outcome]) -> str | None:
    """Adds the failing inputs, and drops those of proved tests. Returns any fault."""
    path = _path(config)
    failing = {name: it for name, end in outcomes.items() if (it := end.get("input"))}
    if path is None or not (failing or os.path.exists(path)):
        return None
    proved = {name for name, it in outcomes.items() if it["verdict"] == "proved"}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _merge(path, failing, proved)
    except (OSError, ValueError) as error:
        return f"{path} is not used, and is left as it is: {error}"
    return None


def _merge(path: Path, failing: Entries, proved: set[str]) -> None:
    # The lock is on the folder, since the file is replaced. Runs may end at the same time.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        old = _read(path)
        new = {name: it for name, it in old.items() if name not in proved} | failing
        if new != old:
            _write(path, {"version": VERSION, "failures": new})
    finally:
        os.close(folder)


def _write(path: Path, document: object) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8") as out:
            print(json.dumps(document, indent=2, sort_keys=True), file=out, flush=True)
            os.fsync(out.fileno())
        draft.replace(path)


def _path(config: pytest.Config) -> Path | None:
    name = config.getini("floatproof_failures")
    return Path(os.path.realpath(config.rootpath / name)) if name else None


def _read(path: Path) -> Entries:
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int:
        raise ValueError("it has no version number")
    if version != VERSION:
        raise ValueError(
            f"its version is {version}, and this floatproof reads {VERSION}"
        )
    try:
        entries: Entries = document["failures"]
        for entry in entries.values():
            for text in entry.values():
                _number(text)
    except (KeyError, AttributeError, ValueError):
        raise ValueError(
            "`failures` must give each test its numbers, as text"
        ) from None
    return entries


def _number(text: str) -> float:
    if text.removeprefix("-").isdecimal():
        return int(text)
    if not math.isfinite(float(text)):
        raise ValueError
    return float(text)
