"""Translates FPCore to plain Python, with its literals in view."""

import math
from fractions import Fraction

from . import runtime
from .formats import nearest
from .text import Unsupported
from .tree import (
    APPEND,
    COMPARISONS,
    Apply,
    Function,
    Let,
    Literal,
    Node,
    Variable,
    While,
)

PREDICATES = {
    "isnan": "isnan({})",
    "isinf": "isinf({})",
    "isfinite": "isfinite({})",
    "signbit": "(copysign(1, {}) < 0)",
    "not": "(not {})",
}
HEADER = f"""\
from fractions import Fraction
from math import copysign, inf, isfinite, isinf, isnan, nan

from {runtime.__name__} import (
    Fuel, binary32, binary64, distinct, divide, exactly, length, library, real
)

fuel = Fuel(10**6)
"""


def body_name(function: str) -> str:
    return "f_" + "".join(it if it.isalnum() else f"_{ord(it):x}" for it in function)


def precondition_name(function: str) -> str:
    return f"covers_{body_name(function)}"


def number(literal: Literal) -> str:
    value = literal.value
    if not isinstance(value, Fraction):
        return repr(value)
    if literal.precision != "real":
        return repr(nearest(value, literal.precision))
    rounded = nearest(value, "binary64")
    return repr(rounded if math.isfinite(rounded) and rounded == value else value)


class Writer:
    """Each method returns an expression, after adding the statements that it needs."""

    def __init__(self, functions: dict[str, Function]) -> None:
        self.functions = functions
        self.lines: list[str] = []
        self.library: dict[str, str] = {}
        self.depth = self.count = 0

    def add(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    def temporary(self, value: str) -> str:
        self.count += 1
        self.add(f"t{self.count} = {value}")
        return f"t{self.count}"

    def block(self, header: str, target: str, node: Node) -> None:
        self.add(header)
        self.depth += 1
        self.add(f"{target} {self.expression(node)}")
        self.depth -= 1

    def expression(self, node: Node) -> str:
        if isinstance(node, Literal):
            return number(node)
        if isinstance(node, Variable):
            return node.name
        if isinstance(node, Let):
            for name, value in node.bindings:
                self.add(f"{name} = {self.expression(value)}")
            return self.expression(node.body)
        if isinstance(node, While):
            return self.loop(node)
        if node.operator in ("if", "and", "or"):
            return self.choice(node)
        return self.operation(node, [self.expression(it) for it in node.operands])

    def choice(self, node: Apply) -> str:
        first, *rest = node.operands
        result = self.temporary(self.expression(first))
        headers = {
            "if": [f"if {result}:", "else:"],
            "and": [f"if {result}:"] * len(rest),
        }
        otherwise = [f"if not {result}:"] * len(rest)
        for header, operand in zip(headers.get(node.operator, otherwise), rest):
            self.block(header, f"{result} =", operand)
        return result

    def loop(self, node: While) -> str:
        self.add("while True:")
        self.depth += 1
        self.add(f"if not {self.expression(node.condition)}: break")
        self.add("fuel.spend()")
        if node.is_sequential:
            for name, update in node.updates:
                self.add(f"{name} = {self.expression(update)}")
        else:
            values = [self.temporary(self.expression(it)) for _, it in node.updates]
            for (name, _), value in zip(node.updates, values):
                self.add(f"{name} = {value}")
        self.depth -= 1
        return self.expression(node.result)

    def operation(self, node: Apply, operands: list[str]) -> str:
        name, listed = node.operator, ", ".join(operands)
        if name in self.functions:
            pairs = zip(self.functions[name].parameters, operands, strict=True)
            rounded = ", ".join(f"{it.precision}({value})" for it, value in pairs)
            return f"{body_name(name)}({rounded})"
        if name == "!=":
            return f"distinct({listed})"
        if name in COMPARISONS:
            return f"({f' {name} '.join(operands)})"
        if name in PREDICATES:
            return PREDICATES[name].format(listed)
        if name == "array":
            return f"[{listed}]"
        if name == APPEND:
            return f"[*{listed}]"
        if name == "size":
            return f"real(length({listed}))"
        if name == "ref":
            return operands[0] + "".join(f"[int({it})]" for it in operands[1:])
        if name == "cast":
            return f"{node.precision}({listed})"
        return self.arithmetic(name, operands, node.precision)

    def arithmetic(self, name: str, operands: list[str], precision: str) -> str:
        listed = ", ".join(operands)
        if name not in runtime.ARITY and name not in runtime.EXACT:
            raise Unsupported(f"the operator `{name}`")
        if precision == "real":
            listed = f"0, {listed}" if (name, len(operands)) == ("-", 1) else listed
            return f"exactly({name!r}, {listed})"
        if name in runtime.ARITY:
            self.library[f"{name}_{precision}"] = f"library({name!r}, {precision!r})"
            return f"{name}_{precision}({listed})"
        if name == "/":
            value = f"divide({listed})"
        elif len(operands) == 1:
            value = f"({name}{listed})"
        else:
            value = f"({f' {name} '.join(operands)})"
        return value if precision == "binary64" else f"{precision}({value})"


def translate(functions: dict[str, Function]) -> str:
    writer = Writer(functions)
    for name, function in functions.items():
        inputs = ", ".join(it.name for it in function.parameters)
        writer.block(f"def {body_name(name)}({inputs}):", "return", function.body)
        header = f"def {precondition_name(name)}({inputs}):"
        writer.block(header, "return", function.precondition)
    library = [f"{name} = {value}" for name, value in writer.library.items()]
    return "\n".join([HEADER, *library, *writer.lines, ""])
