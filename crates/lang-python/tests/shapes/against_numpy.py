"""Holds the shape check to NumPy itself, on seeded random expressions.

`write COUNT` prints a module whose functions are all annotated with an impossible result, so that
the check reports what it inferred. `judge COUNT` reads those reports and compares them with NumPy.
"""

import json
import random
import re
import sys
import warnings
from typing import Any

import numpy as np

# No two of these are equal, or equal after a few are added or taken away.
SIZES = {"n": 11, "m": 17, "k": 29}
SHAPES = [
    "",
    "n",
    "m",
    "3",
    "1",
    "n m",
    "m n",
    "n n",
    "n 1",
    "1 m",
    "n 3",
    "m k",
    "2 n m",
    "*b m",
]
BATCH = (2, 5)
DTYPES = ["Bool", "UInt8", "UInt64", "Int16", "Int32", "Int64", "Float16", "Complex64"]
DTYPES += ["Float32", "Float64"] * 4
HEADER = "import numpy as np\nfrom jaxtyping import *\n"
LINES = 4

WORDS = {
    "op": "+ - * / // % ** @ < ==",
    "update": "+= *= /= //= **=",
    "weak": "2 0.5 True 1j np.float32(2) np.float64(2) np.int64(2) np.sqrt(2.0) [1,2,3]",
    "axis": "0 1 -1 -2 2",
    "axes": "0 1 -1 None (0,1) (0,-1)",
    "flag": "True False False",
    "unary": "sqrt exp abs square floor sign isnan real negative round ravel squeeze transpose "
    "zeros_like asarray cumsum sort diff diag trace linalg.norm linalg.inv linalg.det float32",
    "binary": "maximum hypot power divide dot inner outer matmul cross append isclose linalg.solve",
    "reduce": "sum prod mean std var max argmin any median nansum linalg.norm",
    "along": "cumsum sort argsort diff expand_dims squeeze",
    "join": "vstack hstack column_stack array",
    "index": "0 -1 2 : : 1: :-1 1:-1 ::-1 ::2 :2 None ... [0,0] np.arange(1) np.zeros((2,1),int)",
    "dtype": "float int np.float32 'f2' bool",
    "einsum": "'ij,jk->ik' 'ij,j' 'i,j->ji' '...j,j->...' 'ij,ij->i' 'bij,kj->bki' 'ii,i'",
    "shape": "-1 (-1,1) (1,-1) (len(a),-1) a.shape b.shape[::-1] (3,) a.shape[:-1]+(2,)",
}
FORMS = """(E <op> E) | (E <op> E) | (E <op> <weak>) | (<weak> <op> E) | np.<unary>(E) | E.T
| np.<binary>(E, E) | np.<reduce>(E, axis=<axes>, keepdims=<flag>) | E.sum(<axis>) | E.flatten()
| np.<along>(E, axis=<axis>) | E[<index>] | E[<index>, <index>] | E[<index>, <index>, <index>]
| E[E > 0] | np.stack([E, E], <axis>) | np.concatenate([E, E], axis=<axis>) | np.<join>([E, E])
| E.astype(<dtype>) | np.einsum(<einsum>, E, E) | E.reshape(<shape>) | np.where(E > 0, E, <weak>)
| np.clip(E, 0, <weak>) | np.swapaxes(E, <axis>, <axis>) | np.moveaxis(E, <axis>, <axis>)
| np.repeat(E, 2, <axis>) | np.full(a.shape, <weak>) | np.ones(E.shape[<axis>], <dtype>)
| np.linspace(0, <weak>, len(E)) | np.arange(len(E)) | np.broadcast_to(E, b.shape)
| np.array([r * 2 for r in E]) | E.transpose(1, 0) | np.eye(len(E))"""
STATEMENTS = ["r = E"] * 8 + [
    "r = a.copy(); r <update> E",
    "r = a.copy(); r[<index>] = E",
]

Case = tuple[list[tuple[str, str]], str]


def expand(rng: random.Random, form: str, depth: int) -> str:
    def part(match: re.Match[str]) -> str:
        if match[1]:
            return rng.choice(WORDS[match[1]].split())
        if depth == 0 or rng.random() < 0.2:
            return rng.choice("ab")
        return expand(rng, rng.choice(FORMS.split("|")).strip(), depth - 1)

    return re.sub(r"<(\w+)>|\bE\b", part, form)


def cases(count: int) -> list[Case]:
    rng = random.Random(1)

    def case() -> Case:
        arrays = [(rng.choice(DTYPES), rng.choice(SHAPES)) for _ in "ab"]
        statement = expand(rng, rng.choice(STATEMENTS), rng.choice([1, 1, 2]))
        return arrays, statement

    return [case() for _ in range(count)]


def source(case: Case) -> str:
    a, b = (f'{dtype}[np.ndarray, "{shape}"]' for dtype, shape in case[0])
    impossible = f'UInt32[np.ndarray, "{"97 " * 12}"]'
    return f"def f(a: {a}, b: {b}) -> {impossible}:\n    {case[1]}\n    return r\n\n"


def sizes(words: list[str]) -> list[int | None]:
    result: list[int | None] = []
    for word in filter(None, words):
        if word == "*b":
            result += BATCH
        else:
            result.append(None if word == "?" else eval(word, dict(SIZES)))
    return result


def run(case: Case) -> Any:
    """The result, or the exception."""
    scope: dict[str, Any] = {"np": np}
    for name, (dtype, shape) in zip("ab", case[0], strict=True):
        values = np.random.default_rng(0).uniform(
            1, 9, [size or 0 for size in sizes(shape.split())]
        )
        scope[name] = np.array(values).astype(dtype.lower())
    try:
        exec(case[1], scope)  # noqa: S102
    except (
        ArithmeticError,
        IndexError,
        TypeError,
        ValueError,
        AttributeError,
    ) as error:
        return error
    return scope["r"]


def agrees(message: str, result: Any) -> bool | None:
    """Whether an inferred shape or type is NumPy's, or `None` if it is not definite."""
    if found := re.match(r"the result has shape \((.*?),?\), but", message):
        if "..." in found[1]:
            return None
        inferred = sizes(found[1].split(", "))
        pairs = zip(inferred, np.shape(result), strict=False)
        return len(inferred) == np.ndim(result) and all(
            a in (None, b) for a, b in pairs
        )
    found = re.match(r"the result is (\w+), but", message)
    return found and found[1] == np.asarray(result).dtype.name


def judge(count: int, errors: list[tuple[int, str]]) -> None:
    reports: dict[int, list[str]] = {}
    for line, message in errors:
        reports.setdefault(line - HEADER.count("\n") - 1, []).append(message)
    wrong, inferred, foreseen, raised = [], 0, 0, 0
    for number, case in enumerate(cases(count)):
        result = run(case)
        alarms = reports.get(LINES * number + 1, [])
        if isinstance(result, Exception):
            raised += 1
            foreseen += bool(alarms)
            continue
        for message in reports.get(LINES * number + 2, []):
            verdict = agrees(message, result)
            inferred += verdict is True
            alarms += [message] * (verdict is False)
        actual = f"{np.shape(result)} {np.asarray(result).dtype}"
        wrong += [f"{case}: {alarm}; NumPy gives {actual}" for alarm in alarms]
    json.dump(
        {"wrong": wrong, "inferred": inferred, "foreseen": foreseen, "raised": raised},
        sys.stdout,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1] == "write":
        print(HEADER + "".join(map(source, cases(int(sys.argv[2])))))
    else:
        judge(int(sys.argv[2]), json.load(sys.stdin))
