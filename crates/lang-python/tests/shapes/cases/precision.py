# ruff: noqa
import math

import numpy as np
from jaxtyping import Float, Float32, Float64, Int
from numpy.typing import NDArray

WEIGHTS = np.array([0.25, 0.5, 0.25])


def promoted(x: Float32[np.ndarray, "n 3"], y: NDArray[np.float64], d: int):
    x * WEIGHTS  # warning: float32 is promoted to float64 by a float64 array
    x / np.sqrt(d)  # warning: by a float64 scalar
    x * np.float64(2)  # warning: by a float64 scalar
    x + np.arange(3)  # warning: by an int64 array
    np.concatenate([x, np.zeros((1, 3))])  # warning: promoted to float64
    x @ y  # warning: promoted to float64
    x * y  # floatproof: ignore[precision]


def narrowed(
    x: NDArray[np.float32], y: NDArray[np.float64], i: Int[np.ndarray, "n"], t: float
):
    x[0] = y[0]  # warning: storing float64 into float32 rounds it
    x += y  # warning: rounds it
    x[0] += y[0]  # warning: rounds it
    np.exp(y, out=x)  # warning: rounds it
    i[0] = t  # warning: truncates it
    i[0] /= 2  # warning: truncates it
    np.full_like(i, 0.5)  # warning: truncates it
    i /= 2  # error: `/=` gives a float type


def single(x: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.zeros(x.shape)  # error: the result is float64, but is annotated float32


def counts(x: Float[np.ndarray, "n"]) -> Int[np.ndarray, "n"]:
    single(np.ones(3))  # error: `x` of `single` is float64
    return x * 2  # error: is a float type


def window(n):
    return np.linspace(0, 1, n)


def through_a_helper(x: NDArray[np.float32]):
    for _ in range(3):
        x = x * window(8)  # warning: promoted to float64


def deliberate(
    x: Float32[np.ndarray, "n"], y: Float64[np.ndarray, "n"], i: Int[np.ndarray, "n"]
):
    (
        x * 0.5 / math.sqrt(2)
        + np.pi * len(x)
        + np.zeros_like(x)
        + np.ones(1, dtype=x.dtype)
    )
    x.astype(np.float64) ** 2 * x + y * x[0]
    x[:] = y.astype("float32")
    x[0] = 0.1
    y += x
    x < y
    i[:] = np.floor(y) + 1
    i[0] = 2.0
