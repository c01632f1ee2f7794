"""What the front end knows by name, and so need not be copied."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType

# The packages of `NATIVE` in the front end's imports.rs. To lack one costs proofs, not soundness.
_PACKAGES = frozenset(
    """annotated_types attr attrs beartype floatproof hypothesis jax jaxtyping matplotlib
    mpmath numba numpy pandas pint pydantic pytest _pytest scipy sklearn sympy tensorflow
    torch typing_extensions""".split()
)
# Where to look for a ufunc, which may not say where it is from.
_UFUNC_HOMES = ("numpy", "scipy.special")
# Modules whose numbers and functions are modelled by name. Some take them from a private module,
# which a patch leaves as it was.
_NUMERIC = ("math", "cmath", "numpy", "scipy")
_ORIGINS = {
    "numpy": ("numpy._core", "numpy.core"),
    "scipy.constants": ("scipy.constants._constants",),
}
_MATH = {"pi": 3.141592653589793, "e": 2.718281828459045, "tau": 6.283185307179586}
_MATH |= {"inf": float("inf"), "nan": float("nan")}
_CONSTANTS: dict[str, Mapping[str, object]] = {
    "math": _MATH,
    "cmath": _MATH,
    "sys": {"maxsize": 2**63 - 1},
}
# The models of Hypothesis's strategies are there to be read.
_MODELS = ("floatproof._plugin.model", "floatproof._plugin.shadow")
_STANDARD = os.path.dirname(os.__file__) + os.sep


def is_library_name(module: object) -> bool:
    if module in _MODELS:
        return False
    top = str(module).partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or _STANDARD
    if top in sys.stdlib_module_names:
        return file.startswith(_STANDARD) or not file.endswith(".py")
    is_installed = "site-packages" in file or "dist-packages" in file
    return (
        top == "floatproof" or top in _PACKAGES and (is_installed or file == _STANDARD)
    )


def is_library(module: object) -> bool:
    name = getattr(module, "__name__", "") if type(module) is ModuleType else ""
    return sys.modules.get(name) is module and is_library_name(name)


def path(value: object) -> tuple[str, str] | None:
    """The public module and name under which a library has this very object."""
    if isinstance(value, FunctionType) and not is_library_name(
        value.__globals__.get("__name__")
    ):
        return None
    own = _text(value, "__name__")
    for home in _homes(value):
        module = sys.modules.get(home)
        if module is None or not is_library_name(home):
            continue
        members = vars(module)
        if members.get(own) is value:
            return home, own
        for name, member in list(members.items()):
            is_alias = member is value and not name.startswith("_")
            if is_alias and not _is_replaced(home, name, member):
                return home, name
    return None


def is_patched(value: object, names: set[str], depth: int = 0) -> bool:
    """Whether it is a library in which one of these names stands for something new."""
    if depth > 2 or not is_library(value):
        return False
    own = vars(value)
    return any(
        _is_foreign(own[name])
        or _is_replaced(own["__name__"], name, own[name])
        or is_patched(own[name], names, depth + 1)
        for name in names & own.keys()
    )


def _is_replaced(module: str, name: str, member: object) -> bool:
    """Whether it is another number, or another of a library's functions."""
    if name in _CONSTANTS.get(module, ()):
        usual = _CONSTANTS[module][name]
        return type(member) is not type(usual) or repr(member) != repr(usual)
    if (module, name) == ("sys", "float_info"):
        return type(member).__name__ != name
    # `numpy.test` goes by the name of its module.
    if (
        name.startswith("_")
        or name == "test"
        or module.partition(".")[0] not in _NUMERIC
    ):
        return False
    for origin in _ORIGINS.get(module, ()):
        members = getattr(sys.modules.get(origin), "__dict__", {})
        if name in members and not isinstance(member, ModuleType):
            return members[name] is not member
    return callable(member) and _text(member, "__name__") not in ("", name)


def _is_foreign(member: object) -> bool:
    if isinstance(member, FunctionType):
        return not is_library_name(member.__globals__.get("__name__"))
    home = type(member).__module__
    return home in ("unittest.mock", "functools") or not is_library_name(home)


def _homes(value: object) -> Iterator[str]:
    """Shortest first, as `numpy` is the public name of `numpy._core.fromnumeric`."""
    if type(value).__name__ == "ufunc":
        yield from _UFUNC_HOMES
    for module in (_text(value, "__module__"), type(value).__module__):
        for name in (module.lstrip("_"), module):
            yield from itertools.accumulate(name.split("."), "{}.{}".format)


def _text(value: object, attribute: str) -> str:
    """It runs no `__getattr__` of a user's class."""
    is_known = isinstance(value, type) or is_library_name(type(value).__module__)
    text = getattr(value, attribute, "") if is_known else ""
    return text if isinstance(text, str) else ""
