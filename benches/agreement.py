"""Measures how many numeric functions in some folders lower, and whether they agree with real runs.

    python3 benches/agreement.py FOLDER... [--exclude GLOB]... [--cflag=FLAG]... [--list]

It imports and calls the code in those folders. It exits with 1 if any run differs or any file
meets an internal error, or if fewer functions lower than `--need` says.

A Python function is numeric if its body has at most 40 lines and does arithmetic, with a sign
that this is in floating point: a float literal or annotation, `/`, or a function of `math` or
NumPy. Tests and nested functions are left out.

Every C or Rust function counts but tests and `fmt`, so leave out with `--exclude` the files that
are about something else.
"""

from __future__ import annotations

import argparse
import ast
import fnmatch
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Tally = dict[str, Any]

MOST_LINES = 40
LIBRARIES = {"math", "numpy", "scipy"}
TESTS = ["*/test/*", "*/tests/*", "*/test_*", "*_test.py"]
NOT_NUMERIC = re.compile(r"(^|::)(prop_|tests?::|fmt$)")
# The share of plausible inputs that may meet something unknown in a function that "lowers".
FEW = 0.01
GRADES = [
    "no unknown path",
    "unknown paths, which no input reached",
    f"unknown paths, which up to {FEW:.0%} of inputs reached",
    "lowered for some inputs only",
    "not lowered",
]
LOWERED = GRADES[:3]


def library_names(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                module = getattr(node, "module", None) or alias.name
                if module.partition(".")[0] in LIBRARIES:
                    names.add(alias.asname or alias.name.partition(".")[0])
    return names


def is_numeric(function: ast.FunctionDef, libraries: set[str]) -> bool:
    body = function.body[ast.get_docstring(function) is not None :]
    if not body or (body[-1].end_lineno or 0) - body[0].lineno >= MOST_LINES:
        return False
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    signature = ast.unparse(function.args) + ast.unparse(function.returns or ast.Pass())
    computes = any(isinstance(node, (ast.BinOp, ast.AugAssign)) for node in nodes)
    has_floats = "float" in signature or any(
        isinstance(node, ast.Div) or isinstance(getattr(node, "value", None), float)
        for node in nodes
    )
    return bool(names & libraries) or (computes and has_floats)


def definitions(
    body: list[ast.stmt], prefix: str = ""
) -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith(
            ("test_", "prop_")
        ):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from definitions(node.body, f"{prefix}{node.name}.")


def is_excluded(path: Path, excluded: list[str]) -> bool:
    return any(fnmatch.fnmatch(f"/{path}", it) for it in excluded)


def numericompiled_functions(
    folder: Path, excluded: list[str]
) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for path in sorted(folder.rglob("*.py")):
        if is_excluded(path.relative_to(folder), excluded):
            continue
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError:
            print(
                f"{path} is left out, as this Python cannot parse it", file=sys.stderr
            )
            continue
        libraries, functions = library_names(tree), dict(definitions(tree.body))
        found += [
            (str(path), name)
            for name, it in functions.items()
            if is_numeric(it, libraries)
        ]
    return found


def compiled_functions(
    folder: Path, options: argparse.Namespace
) -> list[tuple[str, str]]:
    files = [
        str(path)
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".c", ".h", ".rs")
        and not is_excluded(path.relative_to(folder), options.exclude)
    ]
    if not files:
        return []
    command = [options.binary, "check", "--no-config", "--verbose", "--format=json"]
    command += [*c_flags(options), "--", *files]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    results = json.loads(run.stdout)["results"]
    names = [(it["file"], it["function"]) for it in results if it.get("signature")]
    return list(dict.fromkeys(it for it in names if not NOT_NUMERIC.search(it[1])))


def c_flags(options: argparse.Namespace) -> list[str]:
    return [f"--cflag={flag}" for flag in options.cflag]


def measure(
    functions: list[tuple[str, str]], options: argparse.Namespace
) -> list[Tally]:
    """A function that floatproof does not list counts as not lowered."""
    command = [options.binary, "agree", "--no-config", f"--inputs={options.inputs}"]
    command += [
        f"--python={options.python}",
        *c_flags(options),
        *(f"{file}::{name}" for file, name in functions),
    ]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stderr, end="", file=sys.stderr)
    options.has_crashed |= "internal error" in run.stderr or run.returncode not in (
        0,
        1,
        2,
    )
    tallies = {
        (it["file"], it["function"]): it
        for it in map(json.loads, run.stdout.splitlines())
    }
    blank = {"obstacle": "it is not listed", "unknown": {}, "uncompared": {}}
    blank_counts = dict.fromkeys(
        ["line", "identical", "close", "failed_alike", "different"], 0
    )
    return [
        tallies.get(
            (file, name), {"file": file, "function": name, **blank, **blank_counts}
        )
        for file, name in functions
    ]


def compared(tally: Tally) -> int:
    return sum(tally[it] for it in ("identical", "close", "failed_alike", "different"))


def grade(tally: Tally) -> str:
    """A function of which no run returns does not count, however well its guards agree."""
    unknown = sum(tally["unknown"].values())
    if tally["identical"] + tally["close"] + tally["different"] == 0:
        return GRADES[4]
    if unknown == 0:
        return GRADES[tally["obstacle"] is not None]
    return GRADES[2 if unknown <= FEW * (unknown + compared(tally)) else 3]


def reason(tally: Tally) -> str:
    commonest = Counter[str](tally["unknown"] or tally["uncompared"]).most_common(1)
    fallback = "every input raises" if tally["failed_alike"] else tally["obstacle"]
    return str(commonest[0][0] if commonest else fallback)


def place(tally: Tally) -> str:
    return f"{tally['file']}:{tally['line']} {tally['function']}"


def summarise(title: object, tallies: list[Tally]) -> float:
    """Returns the percentage that lower and agree."""
    grades = Counter(map(grade, tallies))
    lowered = [it for it in tallies if grade(it) in LOWERED]
    agreeing = [it for it in lowered if not it["different"]]
    share = 100 * len(agreeing) / max(len(tallies), 1)
    print(f"{title}: {len(agreeing)} of {len(tallies)} lower and agree ({share:.1f}%)")
    for name in GRADES:
        print(f"{grades[name]:7}  {name}")
    print(
        f"{sum(it['close'] > 0 for it in agreeing):7}  agree only within the tolerance"
    )
    print(
        f"{sum(bool(it['uncompared']) for it in agreeing):7}  agree, with some runs not compared"
    )
    print(f"{sum(it['different'] > 0 for it in tallies):7}  differ")
    return share


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--exclude", action="append", default=TESTS, metavar="GLOB")
    parser.add_argument("--cflag", action="append", default=[], metavar="FLAG")
    parser.add_argument("--inputs", type=int, default=1000)
    parser.add_argument("--need", type=float, default=0, metavar="PERCENT")
    parser.add_argument(
        "--list", action="store_true", help="name each that does not lower"
    )
    parser.add_argument("--python", default=sys.executable, help="what runs the code")
    parser.add_argument(
        "--binary", default=Path(__file__).parents[1] / "target/release/floatproof"
    )
    return parser.parse_args(namespace=argparse.Namespace(has_crashed=False))


def main() -> int:
    options, tallies = read_options(), []
    for folder in options.folders:
        functions = numericompiled_functions(folder, options.exclude)
        own = measure(functions + compiled_functions(folder, options), options)
        summarise(folder, own)
        tallies += own
    share = summarise("all", tallies)
    rest = [it for it in tallies if grade(it) not in LOWERED]
    print("commonest reasons:")
    reasons = Counter(re.sub(r" \(line .*\)$", "", reason(it)) for it in rest)
    for text, count in reasons.most_common(25):
        print(f"{count:7}  {text}")
    for tally in rest if options.list else []:
        print(f"{place(tally)}: {reason(tally)}")
    differing = [it for it in tallies if it["different"]]
    for tally in differing:
        print(
            f"{place(tally)} differs {tally['different']} times: {tally['first_difference']}"
        )
    return int(bool(differing) or options.has_crashed or share < options.need)


if __name__ == "__main__":
    sys.exit(main())
