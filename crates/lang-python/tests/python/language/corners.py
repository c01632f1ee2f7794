import itertools
import logging
import warnings
from typing import NamedTuple


class _Sized:
    def __init__(self, k):
        self.k = k

    def __len__(self):
        return self.k


class _Pair(NamedTuple):
    x: float
    y: float

    def __iter__(self):
        return iter([self.x])


class _Doubt(UserWarning):
    pass


def truth_by_length(k: int):
    return 1 if _Sized(k) else 2


def length_ignores_iteration(x: float):
    return len(_Pair(x, x))


def exhausted_for_good(x: float):
    items = [x]
    iterator = iter(items)
    first = list(iterator)
    items.append(x)
    return first, list(iterator)


def slice_without_end(x: float):
    return list(itertools.islice([x, 1.0], None))


def message_that_raises(x: float):
    try:
        assert x > 0, 1 / x
    except AssertionError:
        return 1
    return 2


def cause_that_is_no_exception(x: float):
    try:
        raise ValueError from (x if x > 0 else None)
    except ValueError:
        return 1


def name_of_exception_is_deleted(x: float):
    for _ in range(1):
        try:
            error = 1 / x
        except ZeroDivisionError as error:  # noqa: F841
            break
    return error is None


def output_with_options(x: float):
    print(" ", " ", sep="\t", end="\t", flush=True)
    warnings.warn("doubt", _Doubt, stacklevel=2)
    logging.getLogger("a").log(logging.DEBUG, "%s", x, exc_info=False)
    return x
