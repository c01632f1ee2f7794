"""Formulas over binary64 variables, built with Python's operators."""

from __future__ import annotations

import numbers
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeAlias

from .errors import ExpressionError

MAX_DEPTH = 10_000

# With its shared parts written out, a formula may be exponentially long.
_MOST_SHOWN = 2_000
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "pow": 4}
_ATOM = 5
_PYTHON_NAMES = {"fabs": "abs", "fmin": "minimum", "fmax": "maximum"}

Operand: TypeAlias = "Expr | float"
_Step: TypeAlias = tuple[str, str, list[int]]


def _operator(
    op: str, *, is_reflected: bool = False
) -> Callable[[Expr, Operand], Expr]:
    def method(self: Expr, other: Operand) -> Any:
        if not isinstance(other, (Expr, numbers.Real)):
            return NotImplemented
        return _apply(op, other, self) if is_reflected else _apply(op, self, other)

    return method


class Expr:
    """A formula. Each operation rounds as in IEEE 754, so `1 / x` at zero is infinite.

    Start from `var`. Formulas are immutable, and equal only to themselves.
    """

    __slots__ = ("_depth", "_op", "_operands", "_size", "_text")
    _depth: int
    _size: int

    def __init__(
        self, op: str, operands: tuple[Expr, ...] = (), text: str = ""
    ) -> None:
        """`op` is FPCore's name for an operation, or `var` or `const` for a leaf with `text`."""
        self._op, self._operands, self._text = op, operands, text
        self._depth = 1 + max((it._depth for it in operands), default=0)
        self._size = min(1 + sum(it._size for it in operands), _MOST_SHOWN + 1)

    __add__, __radd__ = _operator("+"), _operator("+", is_reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", is_reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", is_reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", is_reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", is_reflected=True)

    def __neg__(self) -> Expr:
        return _apply("neg", self)

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        return _apply("fabs", self)

    def __float__(self) -> float:
        raise TypeError(
            "an expression is no number; use `floatproof.sqrt`, not `math.sqrt`"
        )

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value; to branch, write a function")

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of its variables, in the order in which they appear."""
        return tuple(
            dict.fromkeys(text for op, text, _ in self._steps() if op == "var")
        )

    def __repr__(self) -> str:
        if self._size > _MOST_SHOWN:
            return f"<expression too long to show, {self._depth:,} deep>"
        written: list[tuple[str, int]] = []
        for op, text, operands in self._steps():
            written.append(_infix(op, text, [written[k] for k in operands]))
        return written[-1][0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_steps, (self._steps(),)

    def _steps(self) -> list[_Step]:
        """Each distinct part after its operands, which it names by position."""
        if self._depth > MAX_DEPTH:
            raise ExpressionError(
                f"this expression is nested {self._depth:,} deep, and the limit is "
                f"{MAX_DEPTH:,}; split it, or add up its terms in pairs"
            )
        steps: list[_Step] = []
        positions: dict[int, int] = {}
        stack = [self]
        while stack:
            part = stack[-1]
            waiting = [it for it in part._operands if id(it) not in positions]
            if waiting:
                stack += reversed(waiting)
            elif id(stack.pop()) not in positions:
                positions[id(part)] = len(steps)
                steps.append(
                    (part._op, part._text, [positions[id(it)] for it in part._operands])
                )
        return steps

    def _fpcore(self, names: dict[str, str]) -> str:
        """Its body in FPCore, given the names that its variables have there."""
        steps = self._steps()
        uses = Counter(k for _, _, operands in steps for k in operands)
        texts: list[str] = []
        bindings = []
        for position, (op, text, operands) in enumerate(steps):
            if operands:
                text = f"({'-' if op == 'neg' else op} {' '.join(texts[k] for k in operands)})"
            else:
                text = names[text] if op == "var" else _SPECIAL.get(text, text)
            # A name keeps a shared part from being repeated, and a long one from nesting deeply.
            if operands and (uses[position] > 1 or len(text) > 1_000):
                bindings.append(f"[t.{position} {text}]")
                text = f"t.{position}"
            texts.append(text)
        return f"(let* ({' '.join(bindings)}) {texts[-1]})" if bindings else texts[-1]


_SPECIAL = {"inf": "INFINITY", "-inf": "(- INFINITY)", "nan": "NAN", "-0.0": "(- 0)"}


def _from_steps(steps: list[_Step]) -> Expr:
    parts: list[Expr] = []
    for op, text, operands in steps:
        parts.append(Expr(op, tuple(parts[k] for k in operands), text))
    return parts[-1]


def _infix(op: str, text: str, operands: list[tuple[str, int]]) -> tuple[str, int]:
    """Python's text for one operation, and how tightly it binds."""
    if not operands:
        return text, _PRECEDENCE["neg"] if text.startswith("-") else _ATOM
    if op not in _PRECEDENCE:
        return (
            f"{_PYTHON_NAMES.get(op, op)}({', '.join(it for it, _ in operands)})",
            _ATOM,
        )
    level = _PRECEDENCE[op]
    least = {"neg": [level], "pow": [_ATOM, _PRECEDENCE["neg"]]}.get(
        op, [level, level + 1]
    )
    texts = [
        it if own >= need else f"({it})" for (it, own), need in zip(operands, least)
    ]
    symbol = " ** " if op == "pow" else f" {op} "
    return f"-{texts[0]}" if op == "neg" else symbol.join(texts), level


def _apply(op: str, *operands: Operand) -> Expr:
    parts = tuple(it if isinstance(it, Expr) else const(it) for it in operands)
    if any(type(part) is not Expr for part in parts):
        raise ExpressionError(
            "this stands for a whole function, and is no part of a formula"
        )
    return Expr(op, parts)


def var(name: str) -> Expr:
    """A variable. Those of one name are the same."""
    if not isinstance(name, str) or not name.isidentifier():
        raise ExpressionError(f'a variable needs a name such as "x", not {name!r}')
    return Expr("var", text=name)


def const(number: float) -> Expr:
    """A number, rounded to binary64. Operators and functions take plain numbers too."""
    if not isinstance(number, numbers.Real):
        raise TypeError(
            f"expected an expression or a number, not {type(number).__name__}"
        )
    try:
        text = repr(float(number))
    except OverflowError:
        raise ExpressionError("this number is too large for binary64") from None
    is_whole = isinstance(number, int) and text.endswith(".0")
    return Expr("const", text=text.removesuffix(".0") if is_whole else text)


def _named(function: Any, name: str) -> None:
    function.__name__ = function.__qualname__ = _PYTHON_NAMES.get(name, name)
    function.__doc__ = f"C's `{name}`, as a part of a formula."


def _unary(name: str) -> Callable[[Operand], Expr]:
    def function(x: Operand, /) -> Expr:
        return _apply(name, x)

    _named(function, name)
    return function


def _binary(name: str) -> Callable[[Operand, Operand], Expr]:
    def function(x: Operand, y: Operand, /) -> Expr:
        return _apply(name, x, y)

    _named(function, name)
    return function


sqrt, cbrt, floor, ceil = map(_unary, ("sqrt", "cbrt", "floor", "ceil"))
exp, expm1, erf, erfc = map(_unary, ("exp", "expm1", "erf", "erfc"))
log, log1p, log2, log10 = map(_unary, ("log", "log1p", "log2", "log10"))
sin, cos, tan = map(_unary, ("sin", "cos", "tan"))
asin, acos, atan = map(_unary, ("asin", "acos", "atan"))
sinh, cosh, tanh = map(_unary, ("sinh", "cosh", "tanh"))
asinh, acosh, atanh = map(_unary, ("asinh", "acosh", "atanh"))
atan2, hypot, minimum, maximum = map(_binary, ("atan2", "hypot", "fmin", "fmax"))
