import sys
from math import *

try:
    from math import no_such_function
except ImportError:

    def no_such_function(x):
        return x + 1


SCALE = 2.0
EARLY = SCALE * 2
SCALE = 3.0

TABLE = [1.0]
SIZE = len(TABLE)
ALIAS = {"rows": TABLE}
for _step in range(3):
    ALIAS["rows"].append(_step * SCALE)


def _fill(rows):
    rows.append(-1.0)


def _set_up():
    _fill(TABLE)


_set_up()
NEW = 1 if sys.version_info >= (3, 0) else 2
if __name__ == "__main__":
    NEW = 3
elif SIZE == 1:
    NEW += 10


class Unit:
    factor = 1.0


Unit.factor = 4.0
half = lambda x: x / 2


def last_binding(x: float):
    return x * SCALE + EARLY, NEW, no_such_function(floor(tau)), half(Unit.factor)


def table_first():
    return TABLE, SIZE


def size_first():
    return SIZE, ALIAS
