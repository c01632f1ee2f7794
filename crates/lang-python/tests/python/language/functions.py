import bisect
import functools
import itertools
import operator


def _blend(a, b=2.0, /, c=3.0, *rest, scale=1.0, **more):
    return (a + b * c + sum(rest)) * scale, more


def arguments(x: float, k: int):
    if k == 0:
        return _blend(x, scale=x, a=1)
    if k == 1:
        return _blend(*[x, x], *(x, 1.0), **{"scale": 2, "z": x})  # noqa: PIE804
    if k == 2:
        return _blend(x, 1, 2, c=3)
    if k == 3:
        return _blend()
    return _blend(x, c=x)


def closures(x: float):
    total = 0.0

    def add(amount=x):
        nonlocal total
        total += amount
        return total

    late = [lambda: i for i in range(3)]  # noqa: B023
    x = 5.0
    if add() > 0:
        add(x)
    return total, [f() for f in late]


def _scaled(factor):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return factor * function(*args, **kwargs)

        return wrapper

    return decorate


@_scaled(3)
@functools.lru_cache(maxsize=8)
def decorated(x: float):
    return abs(x) + 1


def stops_early(x: float, y: float):
    return all(1 / v > 0 for v in (x, y)), any(1 / v > 0 for v in (y, x))


def comprehensions(x: float, y: float):
    kept = [v * 2 for v in (x, y, 1.0) if v > 0]
    grid = [(i, v) for i in range(2) for v in kept]
    return kept, grid, {name: v for name, v in zip("ab", kept)}, len(kept)


def _powers(x, count):
    term = 1.0
    for _ in range(count):
        yield term
        term *= x
        if term > 100:
            return
    yield from (0.5, 0.25)


def generators(x: float, k: int):
    powers = _powers(x, k)
    return sum(powers), list(powers), next((v for v in _powers(x, 3) if v < 0), None)


def iterators(x: float, y: float):
    items = iter([x, y, 3.0, 4.0, 5.0])
    first = next(items)
    pairs = list(zip(items, items))
    return first, pairs, next(items, None), list(enumerate(reversed([x, y]), 1))


def adaptors(x: float, y: float):
    values = [x, y, -1.0]
    return (
        list(map(operator.mul, values, (2, 3))),
        list(filter(None, values)),
        functools.reduce(operator.sub, values),
        functools.partial(_blend, x, scale=2)(y)[0],
        list(itertools.accumulate(values)),
        list(itertools.chain(values, [1])),
        list(itertools.islice(itertools.count(x), 2)),
        list(itertools.takewhile(lambda v: v > 0, values)),
        list(itertools.product(values, repeat=2)),
        list(itertools.combinations(values, 2)),
        list(itertools.permutations(values)),
        bisect.bisect_left([-1.0, 0.0, 0.0, 1.0], x),
        bisect.bisect([-1.0, 0.0, 0.0, 1.0], x),
    )


def ranges(k: int, k2: int):
    total = 0
    for i in reversed(range(-3, k, k2)):
        total = total * 2 + i
    return total, len(range(k, 5, k2)), 2 in range(k)
