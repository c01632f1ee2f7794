import copy

_SIGNS = {"c": 1, "p": -1}
_BY_NUMBER = {1: "one", 2.5: "more", (1, 2): "pair"}


def indexing(k: int, x: float):
    values = [1.0, 2.0, 3.0]
    alias = values
    alias[k] += x
    return values, (4, None, "a")[k]


def slicing(k: int, k2: int):
    values = [0, 1, 2, 3]
    return values[k:k2], tuple(values)[k:k2:-1], values[::2], "abc"[k:]


def editing(k: int, x: float):
    values = [1.0, 2.0]
    values += (x,)
    values.insert(k, 7)
    last = values.pop()
    values[:1] = [8, 9]
    del values[k]
    values.reverse()
    return values * 2 + [last]


def shared_rows(x: float):
    rows = [[0.0] * 2] * 2
    own = copy.deepcopy([[1.0], [2.0]])
    shallow = copy.copy(own)
    rows[0][1] = shallow[0][0] = x
    return rows, own, rows[0] is rows[1], own is shallow


def growing(x: float):
    values = [x]
    for value in values:
        if len(values) < 4 and value > 1:
            values.append(value / 2)
    return values


def unpacking(x: float):
    values = [v for v in (x, -x, 1.0, 2.0) if v >= 1]
    first, *middle, last = values
    a, b, c = values
    return first, middle, last, a, b, c


def ordering(x: float, y: float):
    return (
        (x, 1) < (0.0, 2),
        [1.0, y] == [1, 2],
        (x,) >= (1.0, y),
        x in (0, 1.0),
        y not in {2, 0},
    )


def sorting(x: float, y: float, z: float):
    values = [v if v == v else 0.0 for v in (x, y, z)]  # noqa: PLR0124
    pairs = sorted(enumerate(values), key=lambda pair: abs(pair[1]), reverse=True)
    values.sort()
    return values, pairs, sorted({3, 1, 2})


def searching(x: float):
    values = [0.0, 1.0, 0]
    count, position = values.count(x), values.index(x)
    values.remove(x)
    return count, position, values


def options(flag: str, x: float):
    return _SIGNS[flag.lower()] * x


def numeric_keys(x: float, k: int):
    return _BY_NUMBER.get(x), (1, k) in _BY_NUMBER, _BY_NUMBER[k]


def dicts(x: float):
    table = dict(a=1.0, **{"b": x})  # noqa: PIE804
    if x > 0:
        table["c"] = 2
    table.setdefault("c", 3)
    table.update({"a": -x})
    for key, value in table.items():
        table[key] = value * 2
    return table, table.pop("b"), list(table), table == {"c": 4, "a": -2}


def resized(x: float):
    table = {"a": 1, "b": 2}
    for key in table:
        if x > 0:
            table[key + key] = 0
    return table


def mixed_types(k: int, x: float):
    value = (None, "a", [x], x)[k]
    return (
        isinstance(value, (str, list)),
        hasattr(value, "real") if k > 1 else 0,
        value + value,
    )
