import abc
import dataclasses
import enum
from collections import namedtuple
from dataclasses import dataclass, field
from typing import NamedTuple, Optional


class Vector:
    __slots__ = ("x", "y")

    def __init__(self, x: float, y: float = 0.0):
        self.x, self.y = x, y

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, factor):
        return type(self)(factor * self.x, factor * self.y)

    def __neg__(self):
        return -1 * self

    def __eq__(self, other):
        return self.x == other.x

    def __lt__(self, other):
        return self.x < other.x

    def __bool__(self):
        return self.y != 0

    def __iter__(self):
        yield self.x
        yield self.y


def operators(a: Vector, b: Vector, k: int):
    if k == 0:
        return a + 1
    if k == 1:
        a.z = 1
    a += -b
    return tuple(a), a != b, a > b, not a


class Shape(abc.ABC):
    sides = 0

    def __init__(self, size):
        self.__size = size

    @property
    def size(self):
        return self.__size

    @size.setter
    def size(self, size):
        if size < 0:
            raise ValueError("negative")
        self.__size = size

    @abc.abstractmethod
    def area(self): ...

    def names(self):
        return [0]

    @classmethod
    def unit(cls):
        return cls(cls.half(2.0))

    @staticmethod
    def half(x):
        return x / 2


class Left(Shape):
    def names(self):
        return [1, *super().names()]


class Right(Shape):
    sides = 4

    def names(self):
        return [2, *super().names()]


class Square(Left, Right):
    def area(self):
        return self.size * self.size


def inheritance(x: float):
    square = Square.unit()
    square.size += x
    if x > 1:
        square.extra = x
    return square.area(), square.names(), square.sides, getattr(square, "extra", None)


@dataclass(frozen=True, order=True)
class Point:
    x: float
    k: int = 1

    def __post_init__(self):
        object.__setattr__(self, "x", self.x if self.x == self.x else 0.0)


@dataclass
class Route:
    start: Point
    end: Optional[Point] = None  # noqa: UP045
    stops: list = field(default_factory=list, compare=False)


def records(a: Point, b: Point):
    route, other = Route(a), Route(end=None, start=b)
    route.stops.append(a.k)
    if a.k == 3:
        a.x = 0.0
    return a < b, route == other, route != other, other, dataclasses.replace(a, k=2)


def nested_input(route: Route):
    return route.end.x - route.start.x


class Span(NamedTuple):
    low: float
    high: float = 1.0

    def width(self):
        return self.high - self.low


Pair = namedtuple("Pair", "a b")


def named_tuples(span: Span):
    low, _ = span
    return span.width(), span[-1], span._replace(low=2), Pair(low, b=1) + (2,)


class Mode(enum.Enum):
    UP = enum.auto()
    DOWN = enum.auto()
    ALSO_UP = 1

    def sign(self):
        return 1 if self is Mode.UP else -1


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 3


def enumerations(mode: Mode, level: Level, k: int):
    facts = mode.sign(), mode.name, mode == 1, {Mode.ALSO_UP: 5}.get(mode), list(Mode)
    return facts, level * 2, level == 3, bool(level), Mode(k)


class TooLow(Exception):
    def __init__(self, value):
        Exception.__init__(self, "too low")
        self.value = value


class Documented:
    def half(self, x: float):
        """Halves."""
        return x / 2


Documented.half.__doc__ = "Note: " + Documented.half.__doc__


def explicit_base_and_docstring(x: float):
    try:
        raise TooLow(Documented().half(x))
    except TooLow as error:
        return error.value
