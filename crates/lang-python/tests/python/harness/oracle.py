"""Prints the outcome of each call in a file, in the words of notation.rs; or else its versions."""

import enum
import importlib
import importlib.util
import os
import sys


def words(value):
    kind = type(value)
    is_numpy = kind.__module__ == "numpy"
    name = ("numpy." if is_numpy else "") + kind.__name__
    if isinstance(value, enum.Enum):
        return [f"{kind.__module__}:{kind.__qualname__}.{value.name}"]
    if name in ("bool", "numpy.bool", "numpy.bool_"):
        return ["numpy.bool_" if is_numpy else name, str(bool(value))]
    if name == "numpy.ndarray":
        return [
            "[",
            *(
                word
                for item in (value if value.ndim else value.flat)
                for word in words(item)
            ),
            "]",
        ]
    if isinstance(value, complex):
        return ["{", "imag", *words(value.imag), "real", *words(value.real), "}"]
    if "float" in name:
        return [name, repr(float(value))]
    if isinstance(value, int) or is_numpy:
        return [name, str(int(value))]
    if kind in (tuple, list):
        start, end = "()" if kind is tuple else "[]"
        return [start, *(word for item in value for word in words(item)), end]
    if value is None or kind is str:
        return [repr(value)]
    if kind is dict:
        fields = {repr(key): item for key, item in value.items()}
    else:
        fields = value._asdict() if isinstance(value, tuple) else vars(value)
    return [
        "{",
        *(word for key in sorted(fields) for word in [key, *words(fields[key])]),
        "}",
    ]


def answer(source, calls):
    sys.path.insert(0, os.path.dirname(source))
    names = dict(vars(importlib.import_module("subject")))
    with open(calls, encoding="utf-8") as lines:
        for call in lines:
            if "numpy." in call:
                names["numpy"] = importlib.import_module("numpy")
            try:
                result = eval(call, names)
            except Exception as error:  # noqa: BLE001
                print("raises", type(error).__name__, sep="\t", file=sys.__stdout__)
            else:
                print(*words(result), sep="\t", file=sys.__stdout__)


if sys.argv[1:]:
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    sys.stdout = sys.stderr
    answer(*sys.argv[1:])
else:
    print(*sys.version_info[:2], sep=".")
    if importlib.util.find_spec("numpy"):
        print(importlib.import_module("numpy").__version__)
