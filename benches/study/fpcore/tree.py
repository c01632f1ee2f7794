"""FPCore as a tree in which each operation has its precision, and each variable a name of its own."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from .formats import FORMATS, literal
from .text import Core, Expression, Unsupported, as_list, keyed, write

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
APPEND = "(append)"  # No function can have this name.
CONSTANTS = {
    "PI": Fraction("3.14159265358979323846264338327950288419716939937511"),
    "E": Fraction("2.71828182845904523536028747135266249775724709369996"),
}
SPECIALS = {"INFINITY": math.inf, "NAN": math.nan, "TRUE": True, "FALSE": False}


@dataclass(frozen=True)
class Literal:
    """Its value is a `float` only where no fraction can be: an infinity, NaN or -0."""

    value: Fraction | float | bool
    precision: str


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Apply:
    """An operator, `if`, or a call."""

    operator: str
    operands: list[Node]
    precision: str


@dataclass(frozen=True)
class Let:
    bindings: list[tuple[str, Node]]
    body: Node


@dataclass(frozen=True)
class While:
    """Its variables are bound by a `Let` around it."""

    condition: Node
    updates: list[tuple[str, Node]]
    is_sequential: bool
    result: Node


Node: TypeAlias = Literal | Variable | Apply | Let | While


@dataclass(frozen=True)
class Parameter:
    label: str
    name: str
    precision: str


@dataclass(frozen=True)
class Function:
    parameters: list[Parameter]
    precondition: Node
    body: Node


def precision_in(notes: dict[str, Expression], outer: str) -> str:
    """An `integer` is exact, like a real."""
    precision = write(notes.get(":precision", outer)).replace("integer", "real")
    if precision not in (*FORMATS, "real"):
        raise Unsupported(f"the precision {precision}")
    if notes.get(":round", "nearestEven") != "nearestEven":
        raise Unsupported("directed rounding")
    return precision


class Resolver:
    def __init__(self) -> None:
        self.count = 0

    def fresh(self, label: str) -> str:
        self.count += 1
        return f"{re.sub('[^A-Za-z]', '', label)}_{self.count}"

    def parameter(self, written: Expression, outer: str) -> Parameter:
        if isinstance(written, str):
            return Parameter(written, self.fresh(written), outer)
        if written[0] != "!" or len(written) % 2:
            raise Unsupported("a tensor parameter")
        precision = precision_in(keyed(written[1:]), outer)
        return self.parameter(written[-1], precision)

    def node(self, written: Expression, scope: dict[str, str], precision: str) -> Node:
        if isinstance(written, str):
            if written in scope:
                return Variable(scope[written])
            return Literal(constant(written), precision)
        head, rest = write(written[0]), written[1:]
        if head in ("!", "#"):
            inner = precision_in(keyed(rest), precision if head == "!" else "real")
            return self.node(rest[-1], scope, inner)
        if head in ("let", "let*"):
            bindings, scope = self.bind(rest[0], head == "let*", scope, precision)
            return Let(bindings, self.node(rest[1], scope, precision))
        if head in ("while", "while*"):
            return self.loop(rest, head == "while*", scope, precision)
        if head == "tensor":
            return self.tensor(as_list(rest[0]), rest[1], scope, precision)
        if head in ("for", "for*", "tensor*", "digits"):
            raise Unsupported(f"`{head}`")
        return Apply(head, [self.node(it, scope, precision) for it in rest], precision)

    def tensor(
        self,
        indices: list[Expression],
        element: Expression,
        outer: dict[str, str],
        precision: str,
    ) -> Node:
        """A loop that appends each row."""
        if not indices:
            return self.node(element, outer, precision)
        label, count = as_list(indices[0])
        index, rows = (Variable(self.fresh(it)) for it in ("index", "rows"))
        scope = outer | {write(label): index.name}
        row = self.tensor(indices[1:], element, scope, precision)
        zero, one = (Literal(Fraction(it), "real") for it in (0, 1))
        updates: list[tuple[str, Node]] = [
            (rows.name, Apply(APPEND, [rows, row], precision)),
            (index.name, Apply("+", [index, one], "real")),
        ]
        goes_on = Apply("<", [index, self.node(count, outer, precision)], "real")
        return Let(
            [(index.name, zero), (rows.name, Apply("array", [], precision))],
            While(goes_on, updates, False, rows),
        )

    def bind(
        self, rows: Expression, in_turn: bool, outer: dict[str, str], precision: str
    ) -> tuple[list[tuple[str, Node]], dict[str, str]]:
        bindings, inner = [], dict(outer)
        for label, value, *_ in map(as_list, as_list(rows)):
            node = self.node(value, inner if in_turn else outer, precision)
            inner[write(label)] = name = self.fresh(write(label))
            bindings.append((name, node))
        return bindings, inner

    def loop(
        self,
        parts: list[Expression],
        in_turn: bool,
        outer: dict[str, str],
        precision: str,
    ) -> Node:
        bindings, scope = self.bind(parts[1], in_turn, outer, precision)
        updates = [
            (scope[write(label)], self.node(update, scope, precision))
            for label, _, update in map(as_list, as_list(parts[1]))
        ]
        condition, result = (self.node(it, scope, precision) for it in parts[::2])
        return Let(bindings, While(condition, updates, in_turn, result))


def constant(word: str) -> Fraction | float | bool:
    if word in SPECIALS:
        return SPECIALS[word]
    value = CONSTANTS.get(word) or literal(word)
    if value is None:
        raise Unsupported(f"the name `{word}`")
    return -0.0 if value == 0 and word.startswith("-") else value


def resolve(core: Core) -> Function:
    resolver, precision = Resolver(), precision_in(core.annotations, "binary64")
    parameters = [resolver.parameter(it, precision) for it in core.parameters]
    scope = {it.label: it.name for it in parameters}
    precondition = resolver.node(core.annotations.get(":pre", "TRUE"), scope, "real")
    return Function(
        parameters, precondition, resolver.node(core.body, scope, precision)
    )


def walk(node: Node) -> Iterator[Node]:
    yield node
    parts: list[Node] = []
    if isinstance(node, Apply):
        parts = node.operands
    elif isinstance(node, Let):
        parts = [*(value for _, value in node.bindings), node.body]
    elif isinstance(node, While):
        parts = [node.condition, *(value for _, value in node.updates), node.result]
    for part in parts:
        yield from walk(part)
