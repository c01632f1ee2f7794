"""The hooks for pytest. Every run loads this file, so all else is imported on first use."""

from __future__ import annotations

import inspect
from collections.abc import Generator
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("floatproof")
    group.addoption(
        "--floatproof",
        action="store_true",
        help="prove or refute Hypothesis tests, where their strategies allow it",
    )
    group.addoption(
        "--floatproof-effort",
        type=float,
        metavar="X",
        help="the solver's budget for each test; 1 is about a second of one core",
    )
    parser.addini(
        "floatproof_failures",
        "the file that keeps failing inputs, from the root folder; empty for none",
        default=".floatproof/failures.json",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Controller(config))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> Any:
    is_candidate = name.startswith("prop_") and isinstance(collector, pytest.Module)
    if not is_candidate or not inspect.isfunction(obj):
        return None
    from ._plugin import properties

    return properties.collect(collector, name, obj)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """`None` leaves the call to pytest."""
    if "_floatproof_property" in getattr(pyfuncitem.obj, "__dict__", ()):
        from ._plugin import properties

        properties.run(pyfuncitem)
        return True
    if _is_to_prove(pyfuncitem):
        from ._plugin import given

        return given.run(pyfuncitem) or None
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Attributes of a report reach the controller of xdist."""
    report = yield
    outcome = vars(item).pop("_floatproof_outcome", None)
    if outcome is None and call.when == "call" and _is_to_prove(item):
        outcome = {"verdict": "left", "reason": "pytest does not call it directly"}
    if outcome is not None:
        vars(report)["floatproof"] = outcome
    return report


def _is_to_prove(item: pytest.Item) -> bool:
    test = getattr(item, "obj", None) if item.config.getoption("floatproof") else None
    return getattr(test, "is_hypothesis_test", None) is True


class _Controller:
    """Gathers the outcomes of all workers, and alone writes the file of failing inputs."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.outcomes: dict[str, Any] = {}
        self.fault: str | None = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if outcome := getattr(report, "floatproof", None):
            self.outcomes[report.nodeid] = outcome

    def pytest_sessionfinish(self) -> None:
        if self.outcomes:
            from ._plugin import saved

            self.fault = saved.update(self.config, self.outcomes)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.outcomes:
            from ._plugin import outcomes

            outcomes.summarise(terminalreporter, self.outcomes, self.fault)
