"""Fuzzes the functions of one file. fuzzer.rs is the other end."""

from __future__ import annotations

import ast
import dataclasses
import functools
import inspect
import json
import os
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

from floatproof_host import load
from floatproof_purity import impurity

if TYPE_CHECKING:
    from floatproof import _fuzzer as fuzzer
    from floatproof._fuzzer import child, findings
else:
    import floatproof_fuzzer as fuzzer
    from floatproof_fuzzer import child, findings

Json = dict[str, Any]


def main() -> None:
    channel = os.dup(0)
    child.silence()
    with open(channel, "rb", closefd=False) as requests, open(channel, "w") as out:
        for reply in replies(json.loads(requests.readline())):
            # A file's name may have bytes that are not text.
            text = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
            out.buffer.write(text + b"\n")
            out.flush()


def replies(request: Json) -> Iterator[object]:
    try:
        if TYPE_CHECKING:
            from floatproof._fuzzer import search
        else:
            from floatproof_fuzzer import search
    except ModuleNotFoundError:
        yield {"fatal": fuzzer.NO_HYPOTHESIS.format(python=sys.executable)}
        return
    path = os.fsdecode(bytes(request["plan"]["file"]))
    try:
        public = public_names(path) if request["whole"] else []
        names = list(dict.fromkeys(public + request["functions"]))
        module = load(**request["plan"]) if names else ModuleType("unused")
    except BaseException as error:  # noqa: BLE001 - A file may raise anything.
        yield {"error": f"importing the file raises {type(error).__name__}: {error}"}
        names = []
    yield "ready"
    is_allowed = functools.partial(is_among, set(request["allow"]))
    numbers = {it: request[it] for it in ("samples", "seed", "deadline")}
    settings = search.Settings(is_allowed, **numbers)
    for name in names:
        try:
            function = find(module, name)
            why = None if name in request["functions"] else impurity(function)
            if why:
                result = findings.FuzzResult(name, (), 0, f"it uses {why}")
            else:
                result = search.search(function, name, settings)
            yield {"result": described(result, path, request["shown"])}
        except Exception as error:  # noqa: BLE001 - The other functions still have their turn.
            yield {"error": f"`{name}` cannot be fuzzed: {error}"}
    yield "done"


def public_names(path: str) -> list[str]:
    """It reads the text, so that a file with nothing to call is not run."""
    with open(path, "rb") as file:
        body = ast.parse(file.read(), path).body
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
    names = [it.name for it in body if isinstance(it, kinds)]
    return [it for it in names if not it.startswith(("_", "prop_", "test_"))]


def find(module: ModuleType, name: str) -> Any:
    owner, function = None, module
    for part in name.split("."):
        owner, function = function, getattr(function, part, None)  # type: ignore[assignment]
    if not callable(function):
        raise LookupError("the file has no such function")  # noqa: TRY004
    if isinstance(owner, type) and inspect.isfunction(
        inspect.getattr_static(owner, part)
    ):
        raise LookupError("it needs an instance; name a function that makes one")
    return function


def is_among(names: set[str], error: BaseException) -> bool:
    """A name may start with its module, or with a package above that."""
    for kind in type(error).__mro__:
        for name in names:
            home, _, own = name.rpartition(".")
            if own == kind.__name__ and kind.__module__.startswith(home):
                return True
    return False


def described(result: findings.FuzzResult, path: str, shown: str) -> Json:
    def relative(finding: findings.FuzzFinding) -> findings.FuzzFinding:
        is_own = os.path.realpath(finding.file) == os.path.realpath(path)
        return dataclasses.replace(finding, file=shown) if is_own else finding

    result = dataclasses.replace(result, findings=tuple(map(relative, result.findings)))
    text = str(dataclasses.replace(result, function=f"{shown}::{result.function}"))
    data = dataclasses.asdict(result)
    return {**data, "file": shown, "verdict": result.verdict, "text": text}


if __name__ == "__main__":
    main()
