"""What the front end knows by name, and so need not be copied."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType

# The packages of `NATIVE` in the front end's imports.rs. To lack one costs proofs, not soundness.
_PACKAGES = frozenset(
    """annotated_types attr attrs beartype floatproof hypothesis jax jaxtyping matplotlib
    mpmath numba numpy pandas pint pydantic pytest _pytest scipy sklearn sympy tensorflow
    torch typing_extensions""".split()
)
# Where to look for a ufunc, which may not say where it is from.
_UFUNC_HOMES = ("numpy", "scipy.special")
_STANDARD = os.path.dirname(os.__file__) + os.sep


def is_library_name(module: object) -> bool:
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
            if member is value and not name.startswith("_"):
                return home, name
    return None


def is_patched(value: object, names: set[str], depth: int = 0) -> bool:
    """Whether it is a library in which a mock or a user's function has one of these names."""
    if depth > 2 or not is_library(value):
        return False
    members = [vars(value)[name] for name in names & vars(value).keys()]
    return any(_is_foreign(it) or is_patched(it, names, depth + 1) for it in members)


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
