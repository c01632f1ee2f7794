"""Bitwuzla, bit for bit. What FPCore reads over the reals is done in binary128."""

import importlib
import math
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

from ..fpcore.formats import FORMATS, from_bits
from .child import Answer
from .smt import Query, Term, call, ratio

SIZES = {name: "{} {}".format(*it) for name, it in FORMATS.items()} | {"real": "15 113"}
OPERATORS = {
    "+": "fp.add RNE",
    "-": "fp.sub RNE",
    "*": "fp.mul RNE",
    "/": "fp.div RNE",
    "sqrt": "fp.sqrt RNE",
    "fma": "fp.fma RNE",
    "fabs": "fp.abs",
    "fmin": "fp.min",
    "fmax": "fp.max",
    "floor": "fp.roundToIntegral RTN",
    "ceil": "fp.roundToIntegral RTP",
}
TESTS = {
    "<": "fp.lt",
    "<=": "fp.leq",
    ">": "fp.gt",
    ">=": "fp.geq",
    "==": "fp.eq",
    "isnan": "fp.isNaN",
    "isinf": "fp.isInfinite",
    "signbit": "fp.isNegative",
}


def is_finite(term: Term) -> str:
    return f"(not (or {call('fp.isNaN', term)} {call('fp.isInfinite', term)}))"


class FloatQuery(Query):
    def sort(self, precision: str) -> str:
        return f"(_ FloatingPoint {SIZES[precision]})"

    def input(self, name: str, precision: str) -> Term:
        term = super().input(name, precision)
        self.lines.append(f"(assert {is_finite(term)})")
        return term

    def literal(self, value: Fraction | float, precision: str) -> Term:
        size = SIZES[precision]
        if isinstance(value, float):
            name = "NaN" if math.isnan(value) else "+oo" if value else "-zero"
            return Term(f"(_ {name} {size})", precision)
        text = f"((_ to_fp {size}) RNE {ratio(value)})"
        return Term(f"(fp.neg {text})" if value < 0 else text, precision, value)

    def cast(self, term: Term, precision: str) -> Term:
        if term.precision == precision:
            return term
        return self.define(call(f"(_ to_fp {SIZES[precision]}) RNE", term), precision)

    def operation(self, name: str, operands: list[Term], precision: str) -> Term:
        if name in TESTS:
            return self.define(call(TESTS[name], *self.widened(operands)), "bool")
        if name == "isfinite":
            return self.define(is_finite(*operands), "bool")
        if name == "!=":
            ties = (
                call("fp.eq", *it) for it in combinations(self.widened(operands), 2)
            )
            return self.define(f"(not (or false {' '.join(ties)}))", "bool")
        operands = [self.cast(it, precision) for it in operands]
        if (name, len(operands)) == ("-", 1):
            return self.define(call("fp.neg", *operands), precision)
        if name in OPERATORS:
            return self.define(call(OPERATORS[name], *operands), precision)
        return self.uninterpreted(name, operands, precision)


def job(query: FloatQuery) -> Callable[[], Answer]:
    bitwuzla = importlib.import_module("bitwuzla")

    def solve() -> Answer:
        options = bitwuzla.Options()
        options.set(bitwuzla.Option.PRODUCE_MODELS, True)
        parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
        parser.parse("\n".join(["(set-logic QF_UFFP)", *query.lines]), False, False)
        solver = parser.bitwuzla()
        result = solver.check_sat()
        if result != bitwuzla.Result.SAT:
            return Answer("proved" if result == bitwuzla.Result.UNSAT else "missed")
        values = (
            solver.get_value(parser.parse_term(it.name)) for it in query.parameters
        )
        pairs = zip(values, query.parameters)
        point = [from_bits(int(x.value(2, False), 2), it.precision) for x, it in pairs]
        return Answer(candidates=[point])

    return solve
