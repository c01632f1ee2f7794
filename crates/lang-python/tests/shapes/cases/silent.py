# ruff: noqa
"""All of this runs, or is not known not to."""

import numpy as np
import pytest
import torch
from jaxtyping import Float

from missing import mystery

Vector = Float[np.ndarray, "n"]
Table = Float[np.ndarray, "n m"]
CACHE = np.zeros(2)


def deliberate(x: Vector, a: Float[np.ndarray, "n n"], c: Float[np.ndarray, "m 1"]):
    column = x[:, None]
    x[:, np.newaxis] - x[None, :] + (column - x) + (x.reshape(-1, 1) - x)
    a - a.mean(axis=0) - a.mean(axis=1, keepdims=True)
    degree = a.sum(axis=1)
    a / degree[:, None] / degree
    c * x


def outer(y: Float[np.ndarray, "n 1"], x: Vector) -> Float[np.ndarray, "n n"]:
    return y - x


def guarded(x: Table, y: Float[np.ndarray, "k"], z: Float[np.ndarray, "#n _"]):
    if x.ndim == 1:
        return x[0, 0, 0]
    if x.shape[0] == x.shape[1]:
        return x + x.T
    assert len(y) == 3
    return y + np.ones(3), x + z


def sizes_that_may_agree(x: Vector, n: int, m: int):
    np.zeros(n) + np.zeros(m) + x
    x[:3] + np.ones(3)
    x.reshape(n, m)
    x[x > 0] + np.ones(4)


def growing(x: Table):
    previous, rows, found = np.zeros(2), [], np.zeros((0, 3))
    for i, row in enumerate(x):
        if i > 0:
            row - previous
        previous = row
        rows.append(row)
        found = np.vstack([found, np.ones(3)])
    return np.array(rows) + x, found[5]


def general(x, how=None):
    if mystery(x):
        return x[0, 0]
    return x.sum(axis=1) if how is not None else x


def callers(x: Vector, t: Float[torch.Tensor, "n m"]):
    general(x)
    t.transpose(0, 0) + t.sum(5)
    (x * mystery()) + np.ones((2, 3))
    vectorised(np.ones((2, 3)))
    twice(x)[0]
    CACHE + np.ones(5)


@mystery
def vectorised(x: Vector): ...


def twice(x: float) -> float:
    return 2 * x


def refill():
    global CACHE
    CACHE = np.zeros(5)


def changed_in_place():
    a, b, cells = np.zeros(6), np.zeros(2), np.empty(2, dtype=object)
    a.shape = (2, 3)
    b.resize(3)
    cells[0] = a[1, 2] + b + np.ones(3)
    total = b.sum()
    total += b


def expected_to_fail():
    with pytest.raises(ValueError):
        np.ones(2) + np.ones(3)
    try:
        np.ones(2) + np.ones(3)
    except ValueError:
        pass


def shadowed(np, len):
    return np.ones(2) + np.ones(3)


def few(x: Vector) -> Vector:
    return np.ones(1) if len(x) < 2 else x


def none(x: Vector) -> Vector:
    if not x.size:
        return np.zeros(0)
    return x
