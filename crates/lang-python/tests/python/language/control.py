import contextlib
import math


def chains(x: float, y: float):
    return 0 <= x <= y < 1, x < 1 / y < 2, x and y, x or None, not x


def ladder(x: float):
    if x < -1:
        kind = "low"
    elif x < 1:
        kind = None
    else:
        kind = 3
    return kind, kind is None, kind == "low"


def unbound(x: float):
    if x > 0:
        y = x
    if x > -1:
        return y
    del x
    return x  # noqa: F821


def loop_else(k: int, x: float):
    for i in range(k, -3, -2):
        if i == 4:
            continue
        if i > x:
            break
    else:
        return None
    return i


def halving(x: float):
    steps = 0
    while (half := x / 2) > 1:
        x, steps = half, steps + 1
        if steps == 30:
            break
    else:
        steps = -steps
    return x, steps


def newton(x: float):
    root, count = 1.0, 0
    while True:
        count += 1
        better = (root + x / root) / 2
        if abs(better - root) < 1e-9 or count > 40:
            return better
        root = better


def order_of_clauses(x: float, y: float):
    log = []
    try:
        try:
            value = math.sqrt(x) / y
        except ValueError:
            log.append(1)
            value = 1 / y
        else:
            log.append(2)
        finally:
            log.append(3)
    except (KeyError, ArithmeticError):
        return log
    return log, value


def finally_overrides(x: float):
    total = 0
    for i in range(3):
        try:
            if x > i:
                continue
            return 1 / x
        finally:
            total += 1
            if x == 0:
                break  # noqa: B012
    return total


class _Refusal(ValueError):
    def __init__(self, amount):
        super().__init__(f"{amount:.2f} is too much")
        self.amount = amount


def raised_again(x: float):
    try:
        try:
            if x > 1:
                raise _Refusal(x)
            assert x > -1, "too low"
            return 1 / x
        except ZeroDivisionError:
            raise
        except AssertionError as error:
            raise KeyError(x) from error
    except ValueError as error:
        return error.amount


class _Counter:
    def __init__(self, swallows):
        self.swallows, self.exits = swallows, 0

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        self.exits += 1 if kind is None else 10
        return self.swallows


def managers(x: float, swallows: bool):
    y = None
    with contextlib.suppress(ValueError), _Counter(swallows) as counter:
        y = 1 / math.sqrt(x)
    return y, counter.exits


def messages(x: float, k: int):
    print(f"{x!r} {x:8.3e} {k:3d}", "{} {y:.1f}".format(k, y=x))  # noqa: UP032
    text = "%s is %d" % (k, x)  # noqa: UP031
    return text is None


def recursion(k: int):
    return 1 if k <= 1 or k > 20 else k * recursion(k - 1)
