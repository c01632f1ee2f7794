# ruff: noqa
# fmt: off
from dataclasses import dataclass
from typing import Literal, Optional

import jaxtyping as jt
import numpy as np
import scipy.special
from jaxtyping import Bool, Float, Float32
from numpy import ndarray as Array

import library
from library import Matrix, apply

Vector = Float[Array, "n"]
Table = Float[Array, "n m"]
Commas = Float[Array, "n, m"]  # error: spaces, not commas


def operators(
    x: Table, u: Vector, v: "jt.Float[np.ndarray, 'm']", mask: Bool[Array, "m"]
):
    x + u  # error: shapes (n, m) and (n,) do not broadcast
    x @ u  # error: m is not n
    u[1:] - u  # error: (n-1,) and (n,)
    x[mask]  # error: a mask of shape (m,)
    u[0, 1]  # error: too few axes
    u[len(u)]  # error: index n is outside
    x.sum(axis=2)  # error: has no axis 2
    rows, columns = u.shape  # error: unpacked into 2
    u += x.T  # error: cannot replace (n,) in place
    x[0] = u  # error: cannot be stored into shape (m,)
    np.stack([u, v])  # error: cannot be stacked
    np.einsum("ij,i->j", x, v)  # error: `i` stands for both
    np.zeros(6).reshape(4, -1)  # error: cannot be reshaped
    x + u  # floatproof: ignore[precision, shape]
    x + u  # floatproof: ignore[precision]  # error: do not broadcast


def transposed(x: Table) -> Table:
    return x.T  # error: the result has shape (m, n), but is annotated (n, m)


def padded(x: Vector, k: int) -> tuple[Float[Array, "n+1"], Float[Array, "{k} n"]]:
    if k > 3:
        return np.concatenate([x, [0.0]]), np.ones((k, len(x)))
    return x[1:], np.ones((k, x.size))  # error: item 0 of the result has shape (n-1,)


def total(x: Table) -> float:
    return x.sum(axis=0)  # error: annotated as one number


def typed(
    p: np.ndarray[tuple[int, Literal[3]], np.dtype[np.float64]], w: Optional[Vector]
):
    p * np.ones(2)  # error: (?, 3) and (2,)
    if w is None:
        p[:, 3]  # error: index 3 is outside


def accidents(
    y: Float[Array, "n 1"], u: Vector, a: Float[Array, "n n"], b: Float[Array, "*b k"]
):
    y - u  # warning: shapes (n, 1) and (n,) broadcast to (n, n)
    column = u.reshape(-1, 1)
    u - column  # warning: broadcast to (n, n)
    a / np.sqrt(a.var(axis=1) + 1e-5)  # warning: along the wrong axis
    b - b.max(axis=-1)  # warning: along the wrong axis


def calls(
    w: Matrix, x: Float32[Array, "batch columns"]
) -> Float32[Array, "batch rows"]:
    apply(w, x.T)  # error: (columns, batch), but is annotated (*b, columns)
    apply(w.T, x=x)  # error: which here is (*b, rows)
    library.layers.centre(x)  # error: in `centre`, at line 15 of `library.layers`: shapes
    h: Float32[Array, "batch columns"] = library.apply(w, x)  # error: has shape (batch, rows)
    return apply(w, x)


def always_wrong(x):
    return x * (np.ones(2) + np.ones(3))  # error: (2,) and (3,)


def reported_once(x: Vector):
    return always_wrong(x)


def loops(x: Table, flag: bool):
    sums = np.zeros(len(x))
    for row in x:
        if flag:
            sums += row  # error: (n,) and (m,)
    h = x
    while flag:
        h = h @ x  # error: m is not n
    rows = [2 * row for row in x]
    np.stack(rows) + x.T  # error: (n, m) and (m, n)


@dataclass
class Cloud:
    points: Float[Array, "n 3"]
    masses: Vector

    def centre(self) -> Float[Array, "3"]:
        return (self.points * self.masses).sum(0)  # error: (n, 3) and (n,)

    def shifted(self, by: Float[Array, "n 3"]) -> "Cloud":
        return Cloud(self.points + by, self.masses[1:])  # error: `masses` of `Cloud`


def objects(cloud: Cloud):
    cloud.centre() @ cloud.points  # error: 3 is not n

    def nested(x: Table):
        return x + x.T  # error: do not broadcast


def softmax(x: Float32[Array, "n m"], y: Vector, temperature=1.0):
    assert len(x) == len(y) > 0
    z = scipy.special.expit(x / max(temperature, 0.1))
    return z - scipy.special.logsumexp(z, axis=1)  # error: (n, m) and (n,)
