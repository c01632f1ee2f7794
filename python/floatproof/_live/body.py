"""The text of a function's body, with what depends on its place made explicit."""

from __future__ import annotations

import ast
import importlib.util
import sys
from types import FunctionType
from typing import TYPE_CHECKING

from . import libraries
from .source import Definition, codes

if TYPE_CHECKING:
    from .values import Values

Position = tuple[int, int]


def is_misleading(source: Definition) -> bool:
    """Whether the text would mean something else at the top of a file, as when it assigns to a
    variable of its closure, or its class mangles a private name."""
    code, nodes = source.code, list(ast.walk(source.node))
    shared = {name for it in nodes if isinstance(it, ast.Nonlocal) for name in it.names}
    # Under `-O` the source says more than the code does.
    checks = (
        isinstance(it, ast.Assert) or getattr(it, "id", "") == "__debug__"
        for it in nodes
    )
    if not __debug__ and any(checks):
        return True
    written = {getattr(it, key, None) for it in nodes for key in ("id", "attr", "arg")}
    private = {it for it in written if it and it[:2] == "__" and it[-2:] != "__"}
    compiled = {n for it in codes(code) for n in (*it.co_names, *it.co_varnames)}
    return not shared.isdisjoint(code.co_freevars) or not private <= compiled


class Body:
    def __init__(
        self, values: Values, function: FunctionType, source: Definition
    ) -> None:
        self.values, self.function, self.source = values, function, source

    def of(self, node: ast.expr) -> str:
        return self._edited((node.lineno, node.col_offset), _end(node))

    def since(self, line: int, column: int) -> str:
        """Up to the end of the function's last line, which may have a comment."""
        lines, (last, _) = self.source.lines, _end(self.source.node)
        start = (line, len(lines[line - 1][:column].encode()))
        return self._edited(start, (last, len(lines[last - 1].rstrip("\r\n").encode())))

    def _edited(self, start: Position, end: Position) -> str:
        edits = []
        for node in ast.walk(self.source.node):
            if isinstance(node, (ast.Import, ast.ImportFrom, ast.Call)):
                place = (node.lineno, node.col_offset)
                if place >= start and (text := self._replacement(node)):
                    # Each replacement ends in a bracket, inside which lines may break.
                    gap = "\n" * (_end(node)[0] - node.lineno)
                    edits.append((place, _end(node), text[:-1] + gap + text[-1]))
        parts = []
        for place, after, text in sorted(edits):
            parts += [self._between(start, place), text]
            start = after
        return "".join([*parts, self._between(start, end)])

    def _between(self, start: Position, end: Position) -> str:
        """Columns count bytes."""
        lines = [line.encode() for line in self.source.lines[start[0] - 1 : end[0]]]
        lines[-1] = lines[-1][: end[1]]
        return b"".join(lines)[start[1] :].decode()

    def _replacement(self, node: ast.Import | ast.ImportFrom | ast.Call) -> str | None:
        if isinstance(node, ast.Call):
            return self._explicit_super(node)
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        else:
            modules = ["." * node.level + (node.module or "")]
        if all(map(self._is_intact_library, modules)):
            return None
        # The file that an import would read may not be what the loaded module came from.
        names = [it.asname or it.name.partition(".")[0] for it in node.names]
        imported = [self._imported(node, alias) for alias in node.names]
        return f"{', '.join(names)}, = ({', '.join(imported)},)"

    def _is_intact_library(self, name: str) -> bool:
        loaded = (sys.modules.get(it) for it in (name, name.partition(".")[0]))
        return libraries.is_library_name(name) and not any(
            libraries.is_patched(it, self.values.attributes) for it in loaded
        )

    def _explicit_super(self, call: ast.Call) -> str | None:
        code = self.source.code
        is_bare = (
            isinstance(call.func, ast.Name)
            and call.func.id == "super"
            and not call.args
        )
        if not is_bare or "__class__" not in code.co_freevars or not code.co_argcount:
            return None
        if any("super" in it.co_names for it in codes(code) if it is not code):
            return f"({self.values.unknown('scope')})"
        return f"super(__class__, {code.co_varnames[0]})"

    def _imported(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
        try:
            if isinstance(node, ast.Import):
                module = sys.modules[alias.name]
                value = (
                    module
                    if alias.asname
                    else sys.modules[alias.name.partition(".")[0]]
                )
            else:
                package = self.function.__globals__.get("__package__")
                name = "." * node.level + (node.module or "")
                value = vars(sys.modules[importlib.util.resolve_name(name, package)])[
                    alias.name
                ]
        except (KeyError, ImportError, TypeError):
            return self.values.unknown("import")
        return self.values.reference(value)


def _end(node: ast.expr | ast.stmt) -> Position:
    return node.end_lineno or node.lineno, node.end_col_offset or 0
