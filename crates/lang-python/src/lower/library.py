"""Builtins and standard functions, as the front end lowers them. Nothing ever runs this file.

The function `itertools_chain` stands for `itertools.chain`, and `list_count` for a method of lists.
Its operations stand where it was called. A call that fits no signature here is unknown. A generator
expression with one clause can be resumed, as an iterator must; a generator cannot, so what would
resume one is unknown too.
"""

# mypy: ignore-errors
import itertools
import operator

import numpy

import floatproof


def builtins_all(iterable, /):
    for item in iterable:
        if not item:
            return False
    return True


def builtins_any(iterable, /):
    for item in iterable:
        if item:
            return True
    return False


def builtins_enumerate(iterable, start=0):
    counts = itertools.count(operator.index(start))
    return ((count, item) for item, count in zip(iterable, counts))


def builtins_map(function, iterable, /, *others):
    return (function(*items) for items in zip(iterable, *others))


def builtins_filter(function, iterable, /):
    return (item for item in iterable if (item if function is None else function(item)))


def builtins_reversed(sequence, /):
    if isinstance(sequence, range):
        start, step = sequence.start, sequence.step
        count = max(-((start - sequence.stop) // step), 0)
        return iter(range(start + (count - 1) * step, start - step, -step))
    if not isinstance(sequence, (list, tuple, str, float, numpy.ndarray)):
        floatproof._unmodelled("this use of `reversed`")
    return (sequence[at] for at in range(len(sequence) - 1, -1, -1))


def builtins_getattr(value, name, default, /):
    try:
        return getattr(value, name)
    except AttributeError:
        return default


def builtins_hasattr(value, name, /):
    try:
        getattr(value, name)
    except AttributeError:
        return False
    return True


def builtins_dict(source=(), /, **others):
    result = {}
    dict_update(result, source, **others)
    return result


def dict_update(self, source=(), /, **others):
    for key, value in source.items() if type(source) is dict else source:
        self[key] = value
    for key, value in others.items():
        self[key] = value


def dict_setdefault(self, key, default=None, /):
    if key not in self:
        self[key] = default
    return self[key]


def tuple_count(self, wanted, /):
    count = 0
    for item in self:
        if wanted in (item,):
            count += 1
    return count


def tuple_index(self, wanted, /):
    for position, item in enumerate(self):
        if wanted in (item,):
            return position
    raise ValueError


def tuple__asdict(self, /):
    return dict(zip(self._fields, self))


def list_remove(self, wanted, /):
    del self[tuple_index(self, wanted)]


list_count = tuple_count
list_index = tuple_index


def object_init(self, /):
    pass


def exception_init(self, /, *arguments):
    pass


def object_ne(self, other, /):
    equal = self.__eq__(other)
    return equal if equal is NotImplemented else not equal


def dataclasses__comparison(relation, names, /):
    def compare(self, other):
        if type(other) is not type(self):
            return NotImplemented
        ours = tuple(getattr(self, name) for name in names)
        return relation(ours, tuple(getattr(other, name) for name in names))

    return compare


def functools_reduce(function, iterable, /, *initial):
    items = iter(iterable)
    if len(initial) > 1:
        raise TypeError
    started = len(initial) == 1
    total = initial[0] if started else None
    for item in items:
        total = function(total, item) if started else item
        started = True
    if not started:
        raise TypeError
    return total


def operator_itemgetter(key, /):
    return lambda value: value[key]


def operator_attrgetter(name, /):
    if "." in name:
        floatproof._unmodelled("`attrgetter` with a dot")
    return lambda value: getattr(value, name)


def itertools_chain(*iterables):
    return itertools_chain_from_iterable(iterables)


def itertools_chain_from_iterable(iterables, /):
    return (item for iterable in iterables for item in iterable)


def itertools_repeat(item, times=None):
    return (item for _ in (itertools.count() if times is None else range(times)))


def itertools_starmap(function, iterable, /):
    return (function(*items) for items in iterable)


def itertools_islice(iterable, stop, /):
    if stop is None:
        return (item for item in iterable)
    if not isinstance(stop, int) or not 0 <= stop < 2**63:
        raise ValueError
    return (item for _, item in zip(range(stop), iterable))


def itertools_takewhile(predicate, iterable, /):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def itertools_accumulate(iterable, func=None, *, initial=None):
    total, started = initial, initial is not None
    if started:
        yield total
    for item in iterable:
        if not started:
            total = item
        else:
            total = total + item if func is None else func(total, item)
        started = True
        yield total


def itertools_pairwise(iterable, /):
    last, started = None, False
    for item in iterable:
        if started:
            yield last, item
        last, started = item, True


def itertools_product(*iterables, repeat=1):
    if repeat < 0:
        raise ValueError
    rows = [()]
    for pool in [tuple(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in pool]
    return iter(rows)


def _arrangements(pool, size, others):
    if size < 0:
        raise ValueError
    if size == 0:
        return [()]
    return [
        (item, *rest)
        for at, item in enumerate(pool)
        for rest in _arrangements(others(pool, at), size - 1, others)
    ]


def itertools_combinations(iterable, r):
    return iter(_arrangements(tuple(iterable), r, lambda pool, at: pool[at + 1 :]))


def itertools_permutations(iterable, r=None):
    pool = tuple(iterable)
    size = len(pool) if r is None else r
    return iter(_arrangements(pool, size, lambda pool, at: pool[:at] + pool[at + 1 :]))


def _bisect(items, is_before):
    def search(low, high):
        if low == high:
            return low
        middle = (low + high) // 2
        if is_before(items[middle]):
            return search(middle + 1, high)
        return search(low, middle)

    return search(0, len(items))


def bisect_bisect_left(a, x):
    return _bisect(a, lambda item: item < x)


def bisect_bisect_right(a, x):
    return _bisect(a, lambda item: not x < item)


bisect_bisect = bisect_bisect_right


def annotated_types__divides(factor, /):
    return lambda value: value % factor == 0


def annotated_types__has_length(least, most, /):
    return lambda value: least <= len(value) <= most


def floatproof__never(value, /):
    return False
