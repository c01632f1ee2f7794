"""The file for a live function: its body as written, under the signature that it has now."""

from __future__ import annotations

import ast
import builtins
import contextlib
import dis
import inspect
import tokenize
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import TYPE_CHECKING, Any

from . import body, libraries
from .files import File
from .source import Definition, codes, definition, first_line

if TYPE_CHECKING:
    from .values import Values

Parameter = inspect.Parameter
_READS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_UNSET = object()


def add(values: Values, function: FunctionType, *, is_property: bool = False) -> File:
    """Raises `SourceError` if it has no source."""
    source = definition(function)
    scope, is_exact = _scope(function, source)
    shown = source.code.co_name
    name = shown if shown.isidentifier() else "lambda_"
    if is_property and not name.startswith("prop_"):
        name = f"prop_{name}"
    while scope.get(name, function) is not function:
        name += "_"
    file = values.add_file(function, name, function.__code__.co_filename)
    file.shown, file.first_line = shown, first_line(source.node)
    writer = _Writer(values, file, function, source, scope, is_exact)
    values.later(writer.write)
    return file


def parameter_list(
    parameters: Iterable[Parameter], write: Callable[[Parameter], str]
) -> str:
    parts, last = [], None
    for parameter in parameters:
        kind = parameter.kind
        if last is Parameter.POSITIONAL_ONLY and kind is not last:
            parts.append("/")
        if kind is Parameter.KEYWORD_ONLY and last not in (
            kind,
            Parameter.VAR_POSITIONAL,
        ):
            parts.append("*")
        stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}.get(kind.name, "")
        parts.append(stars + write(parameter))
        last = kind
    return ", ".join(parts + ["/"] * (last is Parameter.POSITIONAL_ONLY))


def evaluated(annotation: object, names: dict[str, Any]) -> object:
    """An annotation that is text, read as `typing.get_type_hints` does. It may stay text."""
    with contextlib.suppress(Exception):
        # Under `from __future__ import annotations`, a quoted one is quoted twice.
        for _ in range(2):
            if isinstance(annotation, str):
                annotation = eval(annotation, names)
    return annotation


def _scope(
    function: FunctionType, source: Definition
) -> tuple[dict[str, object], bool]:
    """The values of the names that a function reads from outside, and whether one table can
    hold them, which it cannot if a name is both a global and a variable of a closure."""
    steps = (it for code in codes(source.code) for it in dis.get_instructions(code))
    names = {step.argval for step in steps if step.opname in _READS}
    outer = {**getattr(function, "__builtins__", {}), **function.__globals__}
    scope = {name: outer.get(name, _UNSET) for name in sorted(names)}
    for name, cell in zip(source.code.co_freevars, function.__closure__ or ()):
        scope[name] = _UNSET
        with contextlib.suppress(ValueError):
            scope[name] = cell.cell_contents
    return scope, names.isdisjoint(source.code.co_freevars)


class _Writer:
    def __init__(
        self,
        values: Values,
        file: File,
        function: FunctionType,
        source: Definition,
        scope: dict[str, object],
        is_exact: bool,
    ) -> None:
        self.values, self.file, self.function = values, file, function
        self.source, self.scope, self.is_exact = source, scope, is_exact

    def write(self) -> None:
        node, all_code = self.source.node, list(codes(self.source.code))
        attributes = {name for code in all_code for name in code.co_names}
        attributes |= {c for it in all_code for c in it.co_consts if isinstance(c, str)}
        self.values.attributes |= attributes
        is_async = isinstance(node, ast.AsyncFunctionDef)
        head = f"{'async ' * is_async}def {self.file.name}({self._parameters()}"
        self.file.text = "\n" * (node.lineno - 1) + head + self._rest()
        self.file.bindings = [
            self._binding(name, value)
            for name, value in self.scope.items()
            if name != self.file.name and not _is_builtin(name, value)
        ]

    def _rest(self) -> str:
        """From the bracket that closes the parameters."""
        node = self.source.node
        if not self.is_exact or body.is_misleading(self.source):
            return f"): return {self.values.unknown('scope')}"
        text = body.Body(self.values, self.function, self.source)
        if isinstance(node, ast.Lambda):
            gap = "\n" * (node.body.lineno - node.lineno)
            return f"): return ({gap}{text.of(node.body)})"
        line, column = _colon(self.source.lines, node.lineno)
        return "\n" * (line - node.lineno) + ")" + text.since(line, column)

    def _parameters(self) -> str:
        # A bare copy has no `__signature__` or `__wrapped__` to speak for it.
        live = self.function
        bare = FunctionType(
            live.__code__, {}, None, live.__defaults__, live.__closure__
        )
        bare.__kwdefaults__ = live.__kwdefaults__
        return parameter_list(
            inspect.signature(bare).parameters.values(), self._parameter
        )

    def _parameter(self, parameter: Parameter) -> str:
        text, equals = parameter.name, "="
        if annotation := self._annotation(parameter.name):
            text, equals = f"{text}: {annotation}", " = "
        if parameter.default is parameter.empty:
            return text
        default = self.values.reference(parameter.default)
        self.file.needed_first.append(default)
        return text + equals + default

    def _annotation(self, name: str) -> str | None:
        try:
            annotation = self.function.__annotations__[name]
        except KeyError:
            return None
        except NameError:
            return repr(self.values.unknown("annotation"))
        annotation = evaluated(annotation, self.function.__globals__)
        plain = getattr(annotation, "__name__", "")
        if (
            _is_builtin(plain, annotation)
            and self.scope.get(plain, annotation) is annotation
        ):
            return plain
        # In quotes, it may be defined below the function.
        return repr(self.values.annotation(annotation))

    def _binding(self, name: str, value: object) -> tuple[str, str]:
        if value is _UNSET:
            return name, self.values.unknown("unset name")
        return name, self.values.reference(value)


def _is_builtin(name: str, value: object) -> bool:
    is_own = getattr(builtins, name, _UNSET) is value and value is not _UNSET
    return is_own and libraries.path(value) == ("builtins", name)


def _colon(lines: list[str], start: int) -> tuple[int, int]:
    """The line and the column, in characters, of the colon of the `def` on a line."""
    depth = 0
    for token in tokenize.generate_tokens(iter(lines[start - 1 :]).__next__):
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
            if token.string == ":" and depth == 0:
                break
    return start + token.start[0] - 1, token.start[1]
