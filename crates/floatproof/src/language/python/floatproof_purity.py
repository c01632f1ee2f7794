"""Tells whether a function is plainly free of input and output. In doubt, it is not."""

from __future__ import annotations

import builtins
import dis
import inspect
import os
import re
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

PURE_MODULES = """abc array bisect cmath collections colorsys copy dataclasses decimal enum
    fractions functools heapq itertools json math mpmath numbers numpy operator random re scipy
    statistics string struct typing unicodedata warnings""".split()
IMPURE_NAME = re.compile(
    r"""open|print|input|exec|eval|breakpoint|exit|quit|help|globals|vars|getattr|
    __(import|builtins|globals|subclasses)__|io|os|sys|datasets|ctypeslib|f2py|test|memmap|
    (load|save|dump|read|write)\w*|genfromtxt|from(file|regex)|tofile|DataSource|system|
    to_(csv|excel|json|parquet|pickle|sql)""",
    re.VERBOSE,
)
MEMBER_READS = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
PLAIN = (type(None), bool, int, float, complex, str, bytes, range, object)
STANDARD = os.path.dirname(os.__file__) + os.sep


def impurity(function: object) -> str | None:
    """The first thing that it reaches which may read or write."""
    pending, seen = [function], {}
    names: set[str] = set()
    modules: list[ModuleType] = []
    while pending:
        value = pending.pop()
        if id(value) not in seen:
            seen[id(value)] = value
            if isinstance(value, ModuleType) and is_own(value):
                modules.append(value)
            else:
                try:
                    pending += reached(value, names)
                except Impure as what:
                    return f"`{what}`"
        if not pending:
            members = (
                vars(it)[name] for it in modules for name in names & set(vars(it))
            )
            pending = [it for it in members if id(it) not in seen]
    return None


class Impure(Exception):
    """Its text is a name."""


def reached(value: Any, names: set[str]) -> list[object]:
    if type(value) in PLAIN:
        return []
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, (list, tuple, set, frozenset)):
        return list(value)
    if isinstance(value, FunctionType) and is_own_file(value.__code__.co_filename):
        return list(used_by(value, names))
    if isinstance(value, type) and is_own(inspect.getmodule(value)):
        members = [it for name, it in vars(value).items() if is_member(name, it)]
        return [*value.__bases__, *members]
    ways = ("__wrapped__", "__func__", "func", "args", "fget", "fset")
    if not (isinstance(value, (ModuleType, type)) or inspect.isroutine(value)):
        held = [getattr(value, it, None) for it in ways]
        return [type(value), *held, *getattr(value, "__dict__", {}).values()]
    if isinstance(value, (staticmethod, classmethod)) or inspect.ismethod(value):
        return [value.__func__, getattr(value, "__self__", None)]
    check_library(value)
    return [] if isinstance(value, ModuleType) else [getattr(value, ways[0], None)]


def is_member(name: str, value: object) -> bool:
    """Dataclasses and the like add special members, whose code has no file."""
    code = getattr(value, "__code__", None)
    return is_own_file(code.co_filename) if code else not name.endswith("_")


def check_library(value: Any) -> None:
    own = getattr(value, "__name__", "?")
    holder = getattr(value, "__self__", None)
    home = own if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    home = home or type(holder).__module__
    top = home.partition(".")[0].lstrip("_")
    is_pure = top in PURE_MODULES or (top == "builtins" and value is not builtins)
    if not is_pure or any(map(IMPURE_NAME.fullmatch, [own, *home.split(".")])):
        raise Impure(own if home in (own, "builtins", "io", "_io") else f"{home}.{own}")


def used_by(function: FunctionType, names: set[str]) -> Iterator[object]:
    for code in codes(function.__code__):
        names.update(code.co_names)
        for step in dis.get_instructions(code):
            name = step.argval
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                yield function.__globals__.get(name, getattr(builtins, name, None))
            elif step.opname == "IMPORT_NAME":
                top, *rest = name.split(".")
                if top not in PURE_MODULES or any(map(IMPURE_NAME.fullmatch, rest)):
                    raise Impure(f"import {name}")
            elif step.opname in MEMBER_READS and IMPURE_NAME.fullmatch(name):
                raise Impure(name)
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield function.__defaults__
    yield function.__kwdefaults__


def codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in filter(inspect.iscode, code.co_consts):
        yield from codes(constant)


def is_own(module: object) -> bool:
    return is_own_file(getattr(module, "__file__", None) or "")


def is_own_file(file: str) -> bool:
    is_installed = file.startswith(STANDARD) or "-packages" + os.sep in file
    return file.endswith(".py") and not is_installed
