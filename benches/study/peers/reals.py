"""cvc5, over the reals. It is asked only about inputs on which every operation is defined."""

import importlib
from collections.abc import Callable
from fractions import Fraction
from itertools import islice, product
from typing import Any

from ..fpcore.formats import around
from ..fpcore.text import Unsupported
from ..fpcore.tree import CONSTANTS
from .child import Answer
from .smt import Query, Term, call, ratio

FORMULAS = {
    "fabs": "(ite (< {0} 0) (- {0}) {0})",
    "fmin": "(ite (< {0} {1}) {0} {1})",
    "fmax": "(ite (< {0} {1}) {1} {0})",
    "fma": "(+ (* {0} {1}) {2})",
    "copysign": "(ite (= (< {0} 0) (< {1} 0)) {0} (- {0}))",
}
TRANSCENDENTAL = {
    "exp": "(exp {0})",
    "expm1": "(- (exp {0}) 1)",
    "sin": "(sin {0})",
    "cos": "(cos {0})",
    "tan": "(tan {0})",
    "atan": "(arctan {0})",
    "asin": "(arcsin {0})",
    "acos": "(arccos {0})",
}
# Each is the one number `{r}` that meets a condition.
INVERSES = {
    "sqrt": "(and (>= {r} 0) (= (* {r} {r}) {0}))",
    "cbrt": "(= (* {r} {r} {r}) {0})",
    "hypot": "(and (>= {r} 0) (= (* {r} {r}) (+ (* {0} {0}) (* {1} {1}))))",
    "log": "(= (exp {r}) {0})",
    "log1p": "(= (exp {r}) (+ 1 {0}))",
}
TESTS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "distinct"}
CLASSES = {"isfinite": "true", "isnan": "false", "isinf": "false"}
ROUNDINGS = 243


class RealQuery(Query):
    is_algebraic = True

    def sort(self, precision: str) -> str:
        return "Real"

    def literal(self, value: Fraction | float, precision: str) -> Term:
        if isinstance(value, float) and value != 0:
            raise Unsupported("a literal that is no real number")
        if value == CONSTANTS["PI"]:
            self.is_algebraic = False
            return Term("real.pi", "real")
        exact = Fraction(value)
        return Term(f"(- {ratio(exact)})" if exact < 0 else ratio(exact), "real", exact)

    def cast(self, term: Term, precision: str) -> Term:
        return term

    def assume(self, condition: str) -> None:
        self.lines.append(f"(assert (=> {' '.join(['true', *self.path])} {condition}))")

    def operation(self, name: str, operands: list[Term], precision: str) -> Term:
        texts = [it.text for it in operands]
        if name in TESTS:
            return self.define(call(TESTS[name], *operands), "bool")
        if name in CLASSES:
            return Term(CLASSES[name], "bool")
        if name == "signbit":
            return self.define(f"(< {texts[0]} 0)", "bool")
        if name == "/":
            self.assume(f"(distinct {texts[1]} 0)")
        if name in ("+", "-", "*", "/"):
            return self.define(call(name, *operands), "real")
        if name == "pow":
            return self.power(*operands)
        self.is_algebraic &= name in (*FORMULAS, "sqrt", "cbrt", "hypot")
        if formula := (FORMULAS | TRANSCENDENTAL).get(name):
            return self.define(formula.format(*texts), "real")
        if name in INVERSES:
            return self.inverse(name, operands)
        return self.uninterpreted(name, operands, "real")

    def inverse(self, name: str, operands: list[Term]) -> Term:
        key = call(name, *operands)
        if key not in self.names:
            self.names[key] = self.input(f"t{len(self.names)}", "real").text
        root = self.names[key]
        self.assume(INVERSES[name].format(*(it.text for it in operands), r=root))
        return Term(root, "real")

    def power(self, base: Term, exponent: Term) -> Term:
        count, one = exponent.value, Term("1", "real")
        if count is None or count.denominator != 1 or abs(count) > 64:
            logarithm = self.operation("log", [base], "real")
            scaled = self.operation("*", [exponent, logarithm], "real")
            return self.operation("exp", [scaled], "real")
        power = self.operation("*", [one, one, *[base] * abs(int(count))], "real")
        return self.operation("/", [one, power], "real") if count < 0 else power


def value_of(term: Any) -> Fraction:
    if term.isRealAlgebraicNumber():
        low = term.getRealAlgebraicNumberLowerBound()
        return (value_of(low) + value_of(term.getRealAlgebraicNumberUpperBound())) / 2
    return Fraction(term.getRealValue() if term.isRealValue() else 0)


def job(query: RealQuery) -> Callable[[], Answer]:
    cvc5 = importlib.import_module("cvc5")

    def solve() -> Answer:
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("produce-models", "true")
        solver.setLogic("QF_NRA" if query.is_algebraic else "QF_UFNRAT")
        parser = cvc5.InputParser(solver)
        language = cvc5.InputLanguage.SMT_LIB_2_6
        parser.setStringInput(language, "\n".join(query.lines), "query")
        symbols = parser.getSymbolManager()
        while not (command := parser.nextCommand()).isNull():
            if complaint := command.invoke(solver, symbols):
                raise RuntimeError(complaint)
        if solver.checkSat().isUnsat():
            return Answer("proved")
        # Even `unknown` comes with a model. A model often lies on an edge, so all of the
        # floats around it are tried.
        pairs = zip(symbols.getDeclaredTerms(), query.parameters)
        axes = [around(value_of(solver.getValue(x)), it.precision) for x, it in pairs]
        return Answer(candidates=list(islice(product(*axes), ROUNDINGS)))

    return solve
