"""The inputs that a precondition covers."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from random import Random

from .formats import largest, nearest
from .program import Point, Program
from .runtime import binary32
from .tree import Apply, Function, Let, Literal, Node, Variable

# A range that is wider is drawn from as if it had no ends.
VAST = 1e9


def orders(node: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs of which the first is at most the second wherever `node` holds.

    A comparison that is given a name is taken to hold: so `mutate` writes Python's `and`.
    """
    if isinstance(node, Let):
        for part in (*(value for _, value in node.bindings), node.body):
            yield from orders(part)
    elif isinstance(node, Apply):
        if node.operator == "and":
            for operand in node.operands:
                yield from orders(operand)
        if node.operator in ("<", "<=", "=="):
            yield from combinations(node.operands, 2)
        if node.operator in (">", ">=", "=="):
            yield from combinations(node.operands[::-1], 2)


def box(function: Function) -> list[tuple[float, float]]:
    """For each parameter, a range that holds all of its covered values."""
    formats = {it.name: it.precision for it in function.parameters}
    high = {name: largest(precision) for name, precision in formats.items()}
    low = {name: -it for name, it in high.items()}

    def end(node: Node, ends: dict[str, float], name: str) -> float:
        if isinstance(node, Literal) and isinstance(node.value, Fraction):
            return nearest(node.value, formats[name])
        if isinstance(node, Variable) and formats.get(node.name) == formats[name]:
            return ends[node.name]
        return ends[name]

    # The second pass carries the ends along `x <= y`.
    for lesser, greater in list(orders(function.precondition)) * 2:
        if isinstance(lesser, Variable) and (name := lesser.name) in formats:
            high[name] = min(high[name], end(greater, high, name))
        if isinstance(greater, Variable) and (name := greater.name) in formats:
            low[name] = max(low[name], end(lesser, low, name))
    return [(low[name], high[name]) for name in formats]


def draw(low: float, high: float, precision: str, random: Random) -> float:
    if high - low <= VAST:
        value = random.uniform(low, high)
    else:
        size = 10 ** random.uniform(-2, 2)
        inward = [low + size] * (low > -VAST) + [high - size] * (high < VAST)
        value = random.choice(inward or [size, -size])
    return binary32(value) if precision == "binary32" else value


def covered_points(program: Program, name: str, random: Random) -> list[Point]:
    """Up to 64 ordinary inputs that the precondition of `name` covers."""
    function = program.functions[name]
    axes = list(zip(box(function), function.parameters))
    points: list[Point] = []
    for _ in range(1000):
        point = [draw(*ends, it.precision, random) for ends, it in axes]
        if program.covers(name, point):
            points.append(point)
            if len(points) == 64:
                break
    return points
