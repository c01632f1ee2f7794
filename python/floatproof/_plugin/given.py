"""Proves or refutes a test that `hypothesis.given` made."""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import warnings
from typing import Any

import hypothesis
import pytest

from .._functions import prove
from .._live.source import definition
from .._results import Result
from ..errors import SourceError
from . import model, outcomes, saved, settings, shadow
from .strategies import Reader, Unsupported, closure

#: How many draws a composite gets, in turn. Fewer make a smaller problem.
_DRAWS = (4, 16, 64)
_MOST_SLOTS = 512

# Hypothesis fails a test that returns anything.
_PROPERTY = """\
def prop_given({parameters}):
    values = arguments.draw([{slots}], 0)
    assert test(**fixed, {passed}) is None
"""


def run(item: pytest.Function) -> bool:
    """Returns whether the test has passed; if not, Hypothesis is to run it as usual."""
    __tracebackhide__ = True
    outcomes.record(item, "left", "the proof did not finish")
    try:
        _Test(item).decide()
    except Unsupported as reason:
        outcomes.record(item, "left", str(reason))
    return bool(vars(item)["_floatproof_outcome"]["verdict"] == "proved")


class _Test:
    def __init__(self, item: pytest.Function) -> None:
        self.item, self.function = item, getattr(item.obj, "__func__", item.obj)
        self.fixed = {it: item.funcargs[it] for it in item._fixtureinfo.argnames}
        try:
            handle = self.function.hypothesis
            self.inner, self.strategies = handle.inner_test, handle._given_kwargs
            self.settings = self.function._hypothesis_internal_use_settings
            made = closure(handle._get_fuzz_target)["wrapped_test"]
        except (AttributeError, KeyError, ValueError):
            raise Unsupported("this version of Hypothesis is not understood") from None
        self.examples = getattr(self.function, "hypothesis_explicit_examples", [])
        self._refuse_unusual(made)

    def _refuse_unusual(self, made: object) -> None:
        hooks = ("execute_example", "setup_example", "teardown_example")
        if made is not self.function:
            raise Unsupported("a decorator wraps what `given` made")
        if any(hasattr(self.item.instance, it) for it in hooks):
            raise Unsupported("its class runs the examples in its own way")
        if inspect.iscoroutinefunction(self.inner):
            raise Unsupported("it is a coroutine")
        if hypothesis.Phase.generate not in self.settings.phases:
            raise Unsupported("its settings generate no examples")
        if getattr(self.function, "_hypothesis_internal_use_reproduce_failure", None):
            raise Unsupported("it has `reproduce_failure`")

    def decide(self) -> None:
        __tracebackhide__ = True
        if numbers := saved.earlier(self.item):
            self._try_earlier(numbers)
        for draws in _DRAWS:
            arguments, gaps = self._arguments(draws)
            result = self._prove(arguments)
            if result.verdict != "refuted":
                return self._conclude(result, gaps)
            try:
                self._confirm(arguments, result.counterexample or {}, draws)
            except model.Exhausted:
                continue
            return self._tested("the input that the solver found does not fail")
        raise Unsupported(f"a composite draws more than {_DRAWS[-1]} times")

    def _conclude(self, result: Result, gaps: list[str]) -> None:
        __tracebackhide__ = True
        if result.verdict == "tested":
            return self._tested(result.message)
        if result.verdict != "proved":
            raise Unsupported(result.message)
        if gaps:
            return self._tested(f"proved but for {' and '.join(dict.fromkeys(gaps))}")
        # Its own examples need not come from its strategies.
        if self.examples and hypothesis.Phase.explicit in self.settings.phases:
            self._tested("proved for its strategies, but an `example` did not pass")
            self._call(self.examples, self.settings.deadline)
        outcomes.record(self.item, "proved")

    def _tested(self, reason: str) -> None:
        outcomes.record(self.item, "tested", reason)

    def _arguments(self, draws: int) -> tuple[model.Model, list[str]]:
        reader = Reader(draws)
        try:
            arguments = model.Tuples(
                [reader.read(it) for it in self.strategies.values()]
            )
        except Unsupported:
            raise
        except Exception as error:  # noqa: BLE001 - Hypothesis reports it in its own way.
            raise Unsupported(f"making its strategies raises {error!r}") from None
        if arguments.size > _MOST_SLOTS:
            raise Unsupported(f"its input has more than {_MOST_SLOTS} numbers")
        return arguments, reader.gaps

    def _prove(self, arguments: model.Model) -> Result:
        slots = range(arguments.size)
        text = _PROPERTY.format(
            parameters=", ".join(f"x{k}: float, n{k}: int" for k in slots),
            slots=", ".join(f"(x{k}, n{k})" for k in slots),
            passed=", ".join(
                f"{it}=values[{k}]" for k, it in enumerate(self.strategies)
            ),
        )
        test = self.inner
        if inspect.ismethod(self.item.obj):
            test = functools.partial(test, _instance(test, self.item.obj.__self__))
        names: dict[str, Any] = {
            "arguments": arguments,
            "test": test,
            "fixed": self.fixed,
        }
        file = f"<call of {self.item.name}>"
        exec(compile(text, file, "exec", dont_inherit=True), names)  # noqa: S102
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        try:
            budget = settings.of(self.item.config).budget
            return prove(names["prop_given"], replay=False, **budget)
        except Exception as error:  # noqa: BLE001 - No fault of ours may fail a test.
            raise Unsupported(str(error)) from None
        finally:
            linecache.cache.pop(file, None)

    def _try_earlier(self, numbers: saved.Numbers) -> None:
        """Whatever the numbers are, a model makes nothing of them but its strategy's values."""
        __tracebackhide__ = True
        draws = numbers.get("draws")
        if draws in _DRAWS:
            try:
                self._confirm(self._arguments(int(draws))[0], numbers, int(draws))
            except (Unsupported, model.Exhausted):
                return

    def _confirm(
        self, arguments: model.Model, numbers: saved.Numbers, draws: int
    ) -> None:
        """Raises what the real test raises on this input."""
        __tracebackhide__ = True
        values = _drawn(arguments, numbers)
        example = hypothesis.example(**dict(zip(self.strategies, values)))
        holder = vars(example(lambda: None))
        try:
            self._call(holder["hypothesis_explicit_examples"], deadline=None)
        except (Exception, pytest.fail.Exception):
            failing = saved.encoded({**numbers, "draws": draws})
            outcomes.record(self.item, "refuted", failing=failing)
            raise

    def _call(self, examples: list[Any], deadline: Any) -> None:
        """Has Hypothesis run the test on just these examples."""
        __tracebackhide__ = True
        phases = [hypothesis.Phase.explicit]
        chosen = hypothesis.settings(self.settings, phases=phases, deadline=deadline)
        with pytest.MonkeyPatch.context() as patch:
            own = vars(self.function)
            patch.setitem(own, "hypothesis_explicit_examples", examples)
            patch.setitem(own, "_hypothesis_internal_use_settings", chosen)
            self.item.obj(**self.fixed)


def _instance(method: Any, instance: object) -> object:
    """`None` if the method cannot reach it. A class with Hypothesis tests has no exact copy."""
    try:
        source = definition(method)
    except SourceError:
        return instance
    if not source.code.co_argcount:
        return instance
    ways = {source.code.co_varnames[0], "locals", "super", "vars"}
    names = {it.id for it in ast.walk(source.node) if isinstance(it, ast.Name)}
    return instance if ways & names else None


def _drawn(arguments: model.Model, numbers: saved.Numbers) -> Any:
    try:
        pool = [
            (float(numbers.get(f"x{k}", 0)), int(numbers.get(f"n{k}", 0)))
            for k in range(arguments.size)
        ]
        with warnings.catch_warnings():
            # Hypothesis warns of an `assume` outside a test.
            warnings.simplefilter("ignore")
            return arguments.draw(pool, 0)
    except shadow.Unmodelled as what:
        raise Unsupported(f"it may draw {what}") from None
    except Exception as error:  # noqa: BLE001 - It comes from the user's strategy.
        raise Unsupported(f"the model of its strategies raises {error!r}") from None
