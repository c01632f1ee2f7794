"""Reads Hypothesis's strategy objects. One that is not exactly as expected is refused."""

from __future__ import annotations

import inspect
import itertools
import math
from collections.abc import Callable, Iterator
from types import CellType, FunctionType
from typing import Any

from hypothesis import strategies as st

from . import model, shadow
from .model import Model

_MOST_CHOICES = 256
_MOST_ELEMENTS = 64
_MOST_EXPANSIONS = 8
_HOMES = ("hypothesis.strategies._internal.", "hypothesis.extra.numpy")
_SHADOWED = (
    "booleans floats integers just lists none one_of sampled_from tuples".split()
)


class Unsupported(Exception):
    """Its text says why the test is left to Hypothesis."""


class Reader:
    def __init__(self, draws: int) -> None:
        #: How many times a composite may draw.
        self.draws = draws
        #: What the models so far leave out. With any, they can refute but not prove.
        self.gaps: list[str] = []

    def read(self, strategy: Any) -> Model:
        kind = type(strategy)
        read = (
            _READERS.get(kind.__name__) if kind.__module__.startswith(_HOMES) else None
        )
        try:
            if read:
                return read(self, strategy)
        except (AttributeError, KeyError):
            raise Unsupported("this version of Hypothesis is not understood") from None
        raise Unsupported(f"the strategy {strategy!r:.80} has no model")

    def _lazy(self, strategy: Any) -> Model:
        try:
            return self.read(strategy.wrapped_strategy)
        except Unsupported as error:
            if not str(error).startswith("the strategy"):
                raise
            # The outer one prints as the user wrote it.
            raise Unsupported(f"the strategy {strategy!r:.80} has no model") from None

    def _floats(self, it: Any) -> Model:
        least = it.smallest_nonzero_magnitude
        least = 0.0 if least == math.ulp(0.0) else least
        return model.Floats(it.min_value, it.max_value, it.allow_nan, least)

    def _sampled(self, strategy: Any) -> Model:
        if len(strategy.elements[: _MOST_CHOICES + 1]) > _MOST_CHOICES:
            raise Unsupported(f"it samples from more than {_MOST_CHOICES} values")
        made = _one_of([model.Just(it) for it in strategy.elements])
        for name, function, *_ in strategy._transformations:
            made = {"map": made.map, "filter": made.filter}[name](function)
        return made

    def _one_of(self, strategy: Any) -> Model:
        return _one_of([self.read(it) for it in strategy.element_strategies])

    def _tuples(self, strategy: Any) -> Model:
        return model.Tuples([self.read(it) for it in strategy.element_strategies])

    def _lists(self, strategy: Any) -> Model:
        shortest, longest = strategy.min_size, strategy.max_size
        if shortest > _MOST_ELEMENTS:
            raise Unsupported(f"a list has more than {_MOST_ELEMENTS} elements")
        if longest is None or longest > max(shortest, shadow.LONGEST_LIST):
            longest = max(shortest, 3)
            self.gaps.append(f"lists longer than {longest}")
        return model.lists(self.read(strategy.element_strategy), shortest, longest)

    def _mapped(self, strategy: Any) -> Model:
        base, pack = self.read(strategy.mapped_strategy), strategy.pack
        name = getattr(pack, "__module__", ""), getattr(pack, "__qualname__", "")
        if name != (f"{_HOMES[0]}numbers", "floats.<locals>.downcast"):
            return base.map(pack)
        if not isinstance(base, model.Floats):
            raise Unsupported("this version of Hypothesis is not understood")
        numpy = _numpy()
        base.narrow = getattr(numpy, f"float{closure(pack)['width']}")
        base.largest = float(numpy.finfo(base.narrow).max)
        return base

    def _filtered(self, strategy: Any) -> Model:
        made = self.read(strategy.filtered_strategy)
        for condition in strategy.flat_conditions:
            made = made.filter(condition)
        return made

    def _flat_mapped(self, strategy: Any) -> Model:
        values = _values(self.read(strategy.base))
        first = list(itertools.islice(values, _MOST_EXPANSIONS))
        if list(itertools.islice(values, 1)):
            self.gaps.append(f"shapes or `flatmap` values past the first {len(first)}")
        return _one_of([self.read(strategy.expand(it)) for it in first])

    def _builds(self, strategy: Any) -> Model:
        args = [self.read(it) for it in strategy.args]
        kwargs = {name: self.read(it) for name, it in strategy.kwargs.items()}
        return model.builds(strategy.target, args, kwargs)

    def _arrays(self, it: Any) -> Model:
        if it.unique or not (it.fill is it.element_strategy or it.fill.is_empty):
            raise Unsupported("an array has `unique` or a `fill` of its own")
        if it.array_size > _MOST_ELEMENTS:
            raise Unsupported(f"an array has more than {_MOST_ELEMENTS} elements")
        element = self.read(it.element_strategy)
        if not it.dtype.isnative or not _fits(element, it.dtype):
            raise Unsupported(f"an array's elements are not plainly of type {it.dtype}")
        return model.arrays(element, it.shape, _numpy().array, it.dtype.type)

    def _composite(self, strategy: Any) -> model.Composite:
        """Copies the definition, with models in place of the strategies that it names."""
        own, sizes = strategy.definition, [1]
        if not isinstance(own, FunctionType):
            raise Unsupported("a composite is no plain function")

        def swap(value: Any) -> Any:
            if inner := _made_by_composite(value):
                like = self._composite(inner)
                sizes.append(like.size)
                return model.maker(like)
            if not isinstance(value, st.SearchStrategy):
                return _shadowed(value)
            made = self.read(value)
            sizes.append(made.size)
            return made

        used = set(_names(own.__code__)) & own.__globals__.keys()
        names = own.__globals__ | {it: swap(own.__globals__[it]) for it in used}
        cells = tuple(CellType(swap(it)) for it in closure(own).values())
        defaults = tuple(map(swap, own.__defaults__ or ()))
        copy = FunctionType(own.__code__, names, None, defaults, cells)
        copy.__kwdefaults__ = {
            k: swap(v) for k, v in (own.__kwdefaults__ or {}).items()
        }
        args = [swap(it) for it in strategy.args]
        kwargs = {name: swap(it) for name, it in strategy.kwargs.items()}
        return model.Composite(self.draws * max(sizes), copy, args, kwargs)


_READERS: dict[str, Callable[[Reader, Any], Model]] = {
    "ArrayStrategy": Reader._arrays,
    "BooleansStrategy": lambda _, it: model.Booleans(),
    "BuildsStrategy": Reader._builds,
    "CompositeStrategy": Reader._composite,
    "FilteredStrategy": Reader._filtered,
    "FlatMapStrategy": Reader._flat_mapped,
    "FloatStrategy": Reader._floats,
    "IntegersStrategy": lambda _, it: model.Integers(it.start, it.end),
    "JustStrategy": Reader._sampled,
    "LazyStrategy": Reader._lazy,
    "ListStrategy": Reader._lists,
    "MappedStrategy": Reader._mapped,
    "OneOfStrategy": Reader._one_of,
    "SampledFromStrategy": Reader._sampled,
    "TupleStrategy": Reader._tuples,
}


def closure(function: Any) -> dict[str, Any]:
    cells = (it.cell_contents for it in function.__closure__ or ())
    return dict(zip(function.__code__.co_freevars, cells))


def _names(code: Any) -> Iterator[str]:
    yield from code.co_names
    for constant in filter(inspect.iscode, code.co_consts):
        yield from _names(constant)


def _made_by_composite(value: Any) -> Any:
    """One of its strategies, if it is what `composite` made of a user's function."""
    mark = "is_hypothesis_strategy_function"
    if not isinstance(value, FunctionType) or not hasattr(value, mark):
        return None
    # A decorator copies the mark of what it wraps.
    if hasattr(vars(value).get("__wrapped__"), mark):
        return None
    if value.__module__.partition(".")[0] == "hypothesis":
        return None
    parameters = inspect.signature(value).parameters.values()
    needed = (it for it in parameters if it.default is it.empty)
    made = value(**{it.name: None for it in needed}).wrapped_strategy
    return made if type(made).__name__ == "CompositeStrategy" else None


def _shadowed(value: object) -> object:
    own = (getattr(shadow, name) for name in _SHADOWED if value is getattr(st, name))
    return shadow if value is st else next(own, value)


def _one_of(branches: list[Model]) -> Model:
    if not branches:
        raise Unsupported("a strategy is empty")
    return branches[0] if len(branches) == 1 else model.OneOf(branches)


def _values(made: Model) -> Iterator[Any]:
    """All values of a discrete model."""
    match made:
        case model.Just():
            yield made.value
        case model.Booleans():
            yield from (False, True)
        case model.Integers(low=int(low), high=int(high)):
            yield from range(low, high + 1)
        case model.OneOf():
            for branch in made.branches:
                yield from _values(branch)
        case model.Mapped():
            yield from map(made.pack, _values(made.base))
        case model.Tuples():
            # One more than is used, so that the caller sees that there are more.
            cut = (
                itertools.islice(_values(it), _MOST_EXPANSIONS + 1) for it in made.parts
            )
            yield from itertools.product(*cut)
        case _:
            raise Unsupported("`flatmap` is over values that cannot be listed")


def _fits(element: Model, dtype: Any) -> bool:
    """Whether an array holds every value unchanged. Hypothesis fails the test if not."""
    numpy = _numpy()
    match element:
        case model.Floats() if dtype.kind == "f" and dtype.itemsize <= 8:
            return bool(numpy.can_cast(element.narrow or numpy.float64, dtype))
        case model.Integers(low=int(low), high=int(high)) if dtype.kind in "iu":
            return bool(
                numpy.iinfo(dtype).min <= low and high <= numpy.iinfo(dtype).max
            )
        case model.Integers(low=int(low), high=int(high)) if dtype.kind == "f":
            return bool(max(-low, high) <= 2 ** numpy.finfo(dtype).nmant)
        case model.Filtered():
            return _fits(element.base, dtype)
    return isinstance(element, model.Booleans) and dtype.kind == "b"


def _numpy() -> Any:
    try:
        import numpy
    except ImportError:
        raise Unsupported("floats narrower than 64 bits need NumPy") from None
    return numpy
