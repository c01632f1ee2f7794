"""Functions named `prop_*`, as tests."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import TYPE_CHECKING, Any

import pytest

from ..errors import FloatproofError
from . import outcomes, saved, settings

if TYPE_CHECKING:
    from .._results import Result

_MARK = "_floatproof_property"


def collect(collector: Any, name: str, function: FunctionType) -> Any:
    """Has pytest collect a stand-in, whose only parameters are the parametrized ones."""
    # pytest before 8.4 makes a function of a fixture.
    if {_MARK, "is_hypothesis_test", "_pytestfixturefunction"} & vars(function).keys():
        return None

    def stand_in() -> None:
        """`run` is called in its place."""

    functools.update_wrapper(stand_in, function)
    kind = inspect.Parameter.KEYWORD_ONLY
    names = _parametrized(collector, function)
    signature = inspect.Signature([inspect.Parameter(it, kind) for it in names])
    vars(stand_in).update(
        {_MARK: function, "__test__": True, "__signature__": signature}
    )
    # An item looks its function up by name as it is made.
    setattr(collector.obj, name, stand_in)
    try:
        hook = collector.ihook.pytest_pycollect_makeitem
        return hook(collector=collector, name=name, obj=stand_in)
    finally:
        setattr(collector.obj, name, function)


def _parametrized(collector: pytest.Collector, function: FunctionType) -> list[str]:
    names: set[str] = set()
    for mark in [*getattr(function, "pytestmark", ()), *collector.iter_markers()]:
        if mark.name == "parametrize":
            given = mark.args[0] if mark.args else mark.kwargs.get("argnames", ())
            names.update(
                given.replace(",", " ").split() if type(given) is str else given
            )
    return [it for it in inspect.signature(function).parameters if it in names]


def run(item: pytest.Function) -> None:
    function = getattr(item.obj, _MARK)
    fixed = {it: item.funcargs[it] for it in inspect.signature(item.obj).parameters}
    target = functools.partial(function, **fixed) if fixed else function
    try:
        result = _decide(item, target)
    except FloatproofError as error:
        outcomes.record(item, "unchecked")
        raise pytest.fail.Exception(f"unchecked: {error}", pytrace=False) from None
    failing = saved.encoded(result.counterexample)
    outcomes.record(item, result.verdict, result.message, failing)
    if not result:
        pytest.fail(result.text, pytrace=False)
    if result.verdict == "skipped":
        pytest.skip(result.message)


def _decide(item: pytest.Item, target: Callable[..., object]) -> Result:
    from .._functions import prove

    own = settings.of(item.config)
    if numbers := saved.earlier(item):
        # As ranges, they meet the property's domain, which may have changed since.
        # They would take the place of the settings' own.
        ranges = {k: (it, it) for k, it in numbers.items() if k not in own.narrowed}
        with contextlib.suppress(FloatproofError):
            result = prove(target, ranges=ranges, **own.whole)
            if result.verdict == "refuted":
                return result
    return prove(target, **own.whole)
