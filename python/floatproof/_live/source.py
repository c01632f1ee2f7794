"""Finds the source of a live function: text that compiles to the very code that it runs."""

from __future__ import annotations
import __future__

import ast
import contextlib
import functools
import inspect
import linecache
import marshal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from ..errors import SourceError

Node = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

# Lambdas on one line differ in nothing but their code, so the one in question is moved here.
_MARKED_LINE = 1 << 28


@dataclass(frozen=True)
class Definition:
    node: Node
    #: The lines of its whole file or cell.
    lines: list[str]
    #: Compiled from the node, without what pytest adds to assertions.
    code: CodeType


def definition(function: FunctionType) -> Definition:
    has_text = False
    for lines in _texts(function):
        has_text = True
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            if found := _search(function, lines):
                return found
    name, file = function.__qualname__, function.__code__.co_filename
    if has_text:
        raise SourceError(
            f"`{name}` is not what {file} now defines; reload its module, or run its cell again"
        )
    raise SourceError(
        f"`{name}` has no source, as it was made from {file}; define it in a file or "
        "a notebook cell"
    )


def codes(code: CodeType) -> Iterator[CodeType]:
    """A code object and all that are nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def first_line(node: Node) -> int:
    """Where Python says that a function starts."""
    decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
    return min([node.lineno, *(it.lineno for it in decorators)])


def _texts(function: FunctionType) -> Iterator[list[str]]:
    """The text that was last seen, then the one on disk."""
    if lines := linecache.getlines(function.__code__.co_filename, function.__globals__):
        yield lines
    with contextlib.suppress(OSError, IndexError):
        yield inspect.findsource(function.__code__)[0]


def _search(function: FunctionType, lines: list[str]) -> Definition | None:
    live, text = function.__code__, "".join(lines)
    flags = live.co_flags & __future__.annotations.compiler_flag
    is_rewritten = any("@pytest_ar" in it.co_names for it in codes(live))
    loader = function.__globals__.get("__loader__") if is_rewritten else None
    found = [it for it in _nodes(text) if _may_be(it[1], live)]
    found.sort(key=lambda it: first_line(it[1]) != live.co_firstlineno)
    for statement, node in found:
        # A notebook compiles each statement of a cell alone, which changes some calls.
        for part in (None, statement):
            code = _code(text, part, node, flags, loader)
            if code and _essence(code) == _essence(live):
                plain = _code(text, part, node, flags, None)
                return Definition(node, lines, plain or code)
    return None


def _may_be(node: Node, live: CodeType) -> bool:
    if isinstance(node, ast.Lambda):
        return (live.co_name, live.co_firstlineno) == ("<lambda>", node.lineno)
    return node.name == live.co_name


@functools.lru_cache(maxsize=32)
def _nodes(text: str) -> list[tuple[int, Node]]:
    """Each function, with the position of the top-level statement that holds it."""
    statements = enumerate(_parse(text).body)
    return [
        (k, it) for k, top in statements for it in ast.walk(top) if isinstance(it, Node)
    ]


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def _code(
    text: str, part: int | None, node: Node, flags: int, loader: Any
) -> CodeType | None:
    if isinstance(node, ast.Lambda):
        mark, key = (node.lineno, node.col_offset), ("<lambda>", _MARKED_LINE)
    else:
        mark, key = None, (node.name, first_line(node))
    return _compiled(text, part, mark, flags, loader).get(key)


@functools.lru_cache(maxsize=32)
def _compiled(
    text: str, part: int | None, mark: tuple[int, int] | None, flags: int, loader: Any
) -> dict[tuple[str, int], CodeType]:
    """The code in a text or in one of its statements, as pytest's `loader` would have it."""
    tree = _parse(text)
    tree.body = tree.body if part is None else [tree.body[part]]
    for node in ast.walk(tree) if mark else ():
        if isinstance(node, ast.Lambda) and (node.lineno, node.col_offset) == mark:
            node.lineno, node.end_lineno = _MARKED_LINE, _MARKED_LINE + 1
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if loader is not None:
            from _pytest.assertion.rewrite import rewrite_asserts

            rewrite_asserts(tree, text.encode(), None, getattr(loader, "config", None))
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        module = compile(tree, "<source>", "exec", flags, dont_inherit=True)
    return {(it.co_name, it.co_firstlineno): it for it in codes(module)}


def _essence(value: object) -> object:
    """All of a code object or a constant but its place. It tells 0.0 from -0.0, and 1 from 1.0."""
    if isinstance(value, CodeType):
        parts = """code names varnames freevars cellvars argcount posonlyargcount
            kwonlyargcount exceptiontable"""
        stars = value.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
        fields = [getattr(value, f"co_{part}", None) for part in parts.split()]
        return (*fields, stars, *map(_essence, value.co_consts))
    if isinstance(value, frozenset):
        return frozenset(map(_essence, value))
    if isinstance(value, slice):
        return repr(value)
    return marshal.dumps(value, 2)  # type: ignore[arg-type]
