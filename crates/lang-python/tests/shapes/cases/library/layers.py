# ruff: noqa
import numpy as np
from jaxtyping import Float32

Matrix = Float32[np.ndarray, "rows columns"]


def apply(
    w: Matrix, x: Float32[np.ndarray, "*b columns"]
) -> Float32[np.ndarray, "*b rows"]:
    return x @ w.T


def centre(x):
    return x - x.mean(axis=1)
