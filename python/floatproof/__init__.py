"""Proves properties of numerical code in floating point, or finds an input that fails.

>>> import floatproof
>>> x = floatproof.var("x")
>>> low, high = floatproof.find_bounds(x * x, {"x": (-1, 2)})
"""

# Code that only calls `assume` should not pay for the rest, so that loads on first use.
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._analysis import Analysis as Analysis
    from ._analysis import PotentialIssue as PotentialIssue
    from ._analysis import analyze_file as analyze_file
    from ._cluster import prove_all as prove_all
    from ._functions import bounds as bounds
    from ._functions import prove as prove
    from ._functions import scan as scan
    from ._fuzz import fuzz as fuzz
    from ._fuzzer.findings import FuzzFinding as FuzzFinding
    from ._fuzzer.findings import FuzzResult as FuzzResult
    from ._mutate import mutate as mutate
    from ._results import Bounds as Bounds
    from ._results import Problem as Problem
    from ._results import Report as Report
    from ._results import Result as Result
    from ._subject import find_bounds as find_bounds
    from ._suggest import suggest as suggest
    from .errors import *
    from .expressions import *

    __version__: str

_EXPORTS = {
    "_analysis": "Analysis PotentialIssue analyze_file",
    "_cluster": "prove_all",
    "_functions": "bounds prove scan",
    "_fuzz": "fuzz",
    "_fuzzer.findings": "FuzzFinding FuzzResult",
    "_mutate": "mutate",
    "_results": "Bounds Problem Report Result",
    "_subject": "find_bounds",
    "_suggest": "suggest",
    "errors": """AnalysisError ExpressionError FloatproofError InternalError IntervalError
        OptionError SourceError UnknownVariableError UnsatisfiedAssumption""",
    "expressions": """Expr acos acosh asin asinh atan atan2 atanh cbrt ceil const cos cosh
        erf erfc exp expm1 floor hypot log log1p log2 log10 maximum minimum sin sinh sqrt
        tan tanh var""",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
_SUBMODULES = ("errors", "expressions", "validation")


def assume(condition: object) -> bool:
    """States which inputs a property covers. A run on any other ends here.

    In a plain call it raises `UnsatisfiedAssumption`, and in a Hypothesis test it is
    Hypothesis's own.
    """
    if condition:
        return True
    hypothesis = sys.modules.get("hypothesis")
    if hypothesis and hypothesis.currently_in_test_context():
        hypothesis.reject()
    from .errors import UnsatisfiedAssumption

    raise UnsatisfiedAssumption("the property does not cover this input")


if not TYPE_CHECKING:
    __all__ = ["assume", *_HOMES]  # noqa: PLE0604

    def __getattr__(name):
        from importlib import import_module

        if name in _SUBMODULES:
            return import_module(f".{name}", __name__)
        home = "_native" if name == "__version__" else _HOMES.get(name)
        if home is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{home}", __name__), name)
        return value

    def __dir__():
        return [*__all__, *_SUBMODULES, "__version__"]
