"""The part of an SMT-LIB query that is the same over the reals and over floats."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from ..fpcore.text import Unsupported
from ..fpcore.tree import Apply, Function, Let, Literal, Node, Variable


@dataclass(frozen=True)
class Term:
    """`precision` is `bool` for a truth value. A literal has its `value`."""

    text: str
    precision: str
    value: Fraction | None = None


def call(head: str, *operands: Term) -> str:
    return f"({head} {' '.join(it.text for it in operands)})"


def ratio(value: Fraction) -> str:
    return f"(/ {abs(value.numerator)} {value.denominator})"


class Query(ABC):
    """Asks for a covered input that fails a property. Calls are inlined."""

    def __init__(self, functions: dict[str, Function], prop: str) -> None:
        self.functions, self.parameters = functions, functions[prop].parameters
        self.lines: list[str] = []
        self.names: dict[str, str] = {}
        self.opaque: set[str] = set()
        self.path: list[str] = []  # The conditions that lead to the current node.
        scope = {it.name: self.input(it.name, it.precision) for it in self.parameters}
        covered = self.term(functions[prop].precondition, scope)
        holds = self.term(functions[prop].body, scope)
        self.lines += [call("assert", covered), f"(assert {call('not', holds)})"]

    @abstractmethod
    def sort(self, precision: str) -> str: ...

    @abstractmethod
    def literal(self, value: Fraction | float, precision: str) -> Term: ...

    @abstractmethod
    def cast(self, term: Term, precision: str) -> Term: ...

    @abstractmethod
    def operation(self, name: str, operands: list[Term], precision: str) -> Term: ...

    def input(self, name: str, precision: str) -> Term:
        self.lines.append(f"(declare-const {name} {self.sort(precision)})")
        return Term(name, precision)

    def define(self, text: str, precision: str) -> Term:
        if text not in self.names:
            self.names[text] = name = f"t{len(self.names)}"
            sort = "Bool" if precision == "bool" else self.sort(precision)
            self.lines.append(f"(define-fun {name} () {sort} {text})")
        return Term(self.names[text], precision)

    def uninterpreted(self, name: str, operands: list[Term], precision: str) -> Term:
        """For a function that the solver lacks. A proof holds whatever it computes."""
        name, sort = f"{name}.{precision}", self.sort(precision)
        if name not in self.opaque:
            self.opaque.add(name)
            sorts = " ".join([sort] * len(operands))
            self.lines.append(f"(declare-fun {name} ({sorts}) {sort})")
        return self.define(call(name, *operands), precision)

    def widened(self, terms: list[Term]) -> list[Term]:
        order = ["bool", "binary32", "binary64", "real"]
        widest = max((it.precision for it in terms), key=order.index)
        return terms if widest == "bool" else [self.cast(it, widest) for it in terms]

    def term(self, node: Node, scope: dict[str, Term]) -> Term:
        if isinstance(node, Literal):
            if isinstance(node.value, bool):
                return Term(str(node.value).lower(), "bool")
            return self.literal(node.value, node.precision)
        if isinstance(node, Variable):
            return scope[node.name]
        if isinstance(node, Let):
            for name, value in node.bindings:
                scope[name] = self.term(value, scope)
            return self.term(node.body, scope)
        if not isinstance(node, Apply) or node.operator in ("array", "ref"):
            raise Unsupported("a loop or a tensor")
        if node.operator in ("if", "and", "or"):
            return self.choice(node, scope)
        return self.applied(node, [self.term(it, scope) for it in node.operands])

    def choice(self, node: Apply, scope: dict[str, Term]) -> Term:
        outer, terms = self.path, list[Term]()
        for operand in node.operands:
            tests = terms[:1] if node.operator == "if" else terms
            is_denied = node.operator == "or" or (node.operator, len(terms)) == (
                "if",
                2,
            )
            self.path = outer + [
                call("not", it) if is_denied else it.text for it in tests
            ]
            terms.append(self.term(operand, scope))
        self.path = outer
        if node.operator == "if":
            then, otherwise = self.widened(terms[1:])
            return self.define(call("ite", terms[0], then, otherwise), then.precision)
        return self.define(call(node.operator, terms[0], *terms), "bool")

    def applied(self, node: Apply, operands: list[Term]) -> Term:
        if callee := self.functions.get(node.operator):
            pairs = zip(callee.parameters, operands)
            scope = {it.name: self.cast(term, it.precision) for it, term in pairs}
            return self.term(callee.body, scope)
        if node.operator == "not":
            return self.define(call("not", *operands), "bool")
        if node.operator == "cast":
            return self.cast(operands[0], node.precision)
        return self.operation(node.operator, operands, node.precision)
