# ruff: noqa: F821
import numpy as np
from jaxtyping import Float32


def centre(x: Float32[np.ndarray, "rows columns"]):
    return x - x.mean(axis=1)


def scale(x: Float32[np.ndarray, "n"]):
    return x / np.sqrt(len(x))
