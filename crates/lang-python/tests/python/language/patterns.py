from dataclasses import dataclass


@dataclass
class Circle:
    radius: float


def matching(k: int, x: float):
    match (None, x, "a", (x, 1), [1, x, 3], Circle(x), True)[k]:
        case None | True:
            return 0
        case 0 | "a" as value:
            return value
        case float(value) if value > 1:
            return -value
        case (1, value) | (value, 1):
            return value
        case [first, *rest]:
            return rest, first
        case Circle(0):
            return 1
        case Circle(radius=radius):
            return radius
        case _:
            return None
