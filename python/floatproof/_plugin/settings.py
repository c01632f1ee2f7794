"""The project's settings file, as options of `prove`."""

from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

import pytest

from .. import _native

_BUDGET = ("effort", "libm-ulps", "samples", "seed", "smt", "timeout")


class Settings(NamedTuple):
    #: All that applies to a Hypothesis test, whose strategies alone give its domain.
    budget: dict[str, Any]
    #: What applies to a property.
    whole: dict[str, Any]
    #: The words in the names of `[ranges]`, among them each parameter that is narrowed.
    narrowed: frozenset[str]


_KEY = pytest.StashKey[Settings]()


def of(config: pytest.Config) -> Settings:
    """Raises `OptionError` if the file is broken."""
    if _KEY not in config.stash:
        config.stash[_KEY] = _read(config)
    return config.stash[_KEY]


def _read(config: pytest.Config) -> Settings:
    path, flags, ranges = _native.settings(os.fspath(config.rootpath))
    pairs = (flag.removeprefix("--").partition("=")[::2] for flag in flags)
    budget = {key.replace("-", "_"): value for key, value in pairs if key in _BUDGET}
    if (effort := config.getoption("floatproof_effort")) is not None:
        budget["effort"] = effort
    # The code runs in this interpreter, whichever one the file names.
    whole = {**budget, "config": path, "python": sys.executable or None}
    names = (it.rpartition("=")[0] for it in ranges)
    return Settings(budget, whole, frozenset(w for it in names for w in it.split(".")))
