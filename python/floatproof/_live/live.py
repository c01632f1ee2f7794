"""A snapshot on disk, and the ways back from it to the live objects."""

from __future__ import annotations

import contextvars
import os
import re
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .._results import Report, printable
from . import fork
from .files import UNKNOWN, File, Files


class Live:
    def __init__(
        self, function: FunctionType, entry: File, files: Files, folder: str
    ) -> None:
        self.function, self.entry, self.files, self.folder = (
            function,
            entry,
            files,
            folder,
        )
        self.target = f"{self.path(entry)}::{entry.name}"
        # The engine forks from a thread of its own, which lacks the caller's `numpy.errstate`.
        self.context = contextvars.copy_context()

    def path(self, file: File) -> str:
        return os.path.join(self.folder, f"{file.token}.py")

    def fork(self, script: str, streams: list[int], unused: list[int]) -> int:
        return self.context.copy().run(
            fork.start, script, streams, unused, self._stand_in
        )

    def _stand_in(self) -> None:
        """In the fork: makes each file's module give the live object, and its code name the file."""
        sys.meta_path.insert(0, _StandIns(self))
        for file in self.files.files:
            if isinstance(file.value, FunctionType):
                code = file.value.__code__
                shift = file.first_line - code.co_firstlineno
                file.value.__code__ = _moved(code, self.path(file), shift)

    def restored(self, report: Report) -> Report:
        """The report with the user's names and files in place of the snapshot's."""
        # A line of source must keep its columns, for the marks under it.
        lines = [
            line if re.match(r" *[0-9]+ \|", line) else self._restored(line, printable)
            for line in report.text.split("\n")
        ]
        return Report._of(self._restored(report._data, str), "\n".join(lines))

    def _restored(self, value: Any, quote: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._restored(part, quote) for key, part in value.items()}
        if isinstance(value, list):
            return [self._restored(part, quote) for part in value]
        if not isinstance(value, str):
            return value
        origins = {file.token: file.origin for file in self.files.files}
        token, text = f"({self.files.pattern.pattern})", value
        for folder in (self.folder, os.path.relpath(self.folder)):
            text = text.replace(
                os.path.join(folder, self.files.prefix), self.files.prefix
            )
        text = re.sub(rf"{token}\.py\b", lambda it: quote(origins[it[1]]), text)
        # A class is written with its module, whose name is the same token.
        text = re.sub(rf"{token}[.:](?=\w)", self._qualifier, text)
        text = re.sub(token, lambda it: quote(self.files.labels.get(it[1], "…")), text)
        text = re.sub(rf"`{re.escape(UNKNOWN)}(\w+)`", _described, text)
        own_name = rf"(?<![\w/]){self.entry.name}\b(?![./])"
        return re.sub(own_name, lambda _: self.entry.shown, text)

    def _qualifier(self, match: re.Match[str]) -> str:
        module, name = self.files.homes.get(match[1], ("", ""))
        return "" if module == match[1] and name else match[0]


class _StandIns(MetaPathFinder, Loader):
    """Imports the files of a snapshot without running them."""

    def __init__(self, live: Live) -> None:
        self.live, self.files = live, {file.token: file for file in live.files.files}

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.files else None

    def exec_module(self, module: ModuleType) -> None:
        file = self.files[module.__name__]
        vars(module).update({file.name: file.value, "__file__": self.live.path(file)})


def _described(match: re.Match[str]) -> str:
    return f"a live {match[1].replace('_', ' ').strip()}"


def _moved(code: CodeType, file: str, shift: int) -> CodeType:
    constants = [
        _moved(it, file, shift) if isinstance(it, CodeType) else it
        for it in code.co_consts
    ]
    line = code.co_firstlineno + shift
    return code.replace(
        co_filename=file, co_firstlineno=line, co_consts=tuple(constants)
    )
