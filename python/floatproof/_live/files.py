"""The files of a snapshot. They refer to each other's objects by tokens."""

from __future__ import annotations

import keyword
import re
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

# The front end knows no such function, so whatever needs its result is unknown.
UNKNOWN = "sys.live_"


def is_name(text: object) -> bool:
    return isinstance(text, str) and text.isidentifier() and not keyword.iskeyword(text)


@dataclass
class File:
    #: Also the name of its module.
    token: str
    #: The live object, and its name in this file.
    value: object
    name: str
    #: What reports call the file and the object.
    origin: str
    shown: str
    text: str = ""
    #: Where a function starts in the text.
    first_line: int = 0
    #: Tokens that the text needs as soon as it runs.
    needed_first: list[str] = field(default_factory=list)
    #: Names to set after the text, each to a token or a literal.
    bindings: list[tuple[str, str]] = field(default_factory=list)
    epilogue: list[str] = field(default_factory=list)


class Files:
    def __init__(self) -> None:
        self.prefix = f"_fp{secrets.token_hex(3)}_"
        self.pattern = re.compile(self.prefix + "[0-9]+")
        self.files: list[File] = []
        #: For each token, its module and its name there. That is empty for a module itself.
        self.homes: dict[str, tuple[str, str]] = {}
        #: What reports call each token.
        self.labels: dict[str, str] = {}
        # It holds each object too, so that no other can take its id.
        self.known: dict[int, tuple[object, str]] = {}
        self._work: deque[Callable[[], None]] = deque()
        self._unknowns: dict[str, str] = {}
        self._statements = ["import sys"]
        self._shared = self.add_file(self, "", "<live values>")

    def token(self, label: str, module: str | None, name: str | None) -> str:
        """A new token. `None` stands for the token itself."""
        token = f"{self.prefix}{len(self.homes)}"
        self.homes[token] = (module or token, token if name is None else name)
        self.labels[token] = label
        return token

    def add_file(self, value: object, name: str, origin: str) -> File:
        label = getattr(value, "__name__", "")
        file = File(self.token(label, None, name), value, name, origin, name)
        self.known[id(value)] = (value, file.token)
        self.files.append(file)
        return file

    def define(self, expression: str, label: str = "…") -> str:
        token = self.token(label, self._shared.token, None)
        self._statements.append(f"{token} = {expression}")
        return token

    def unknown(self, what: str) -> str:
        if what not in self._unknowns:
            name = re.sub(r"\W", "_", what, flags=re.ASCII)
            self._unknowns[what] = self.define(f"{UNKNOWN}{name}()")
        return self._unknowns[what]

    def later(self, work: Callable[[], None]) -> None:
        """Objects refer to each other in cycles, and in chains longer than the stack."""
        self._work.append(work)

    def run_pending(self) -> None:
        while self._work:
            self._work.popleft()()

    def texts(self) -> list[tuple[File, str]]:
        shared = self._shared
        shared.text = "\n".join(self._statements)
        shared.needed_first = self.pattern.findall(shared.text)
        return [(file, self._text(file)) for file in self.files]

    def _text(self, file: File) -> str:
        first = {it for it in file.needed_first if it in self.homes}
        rest = set(self.pattern.findall(file.text)) - first
        before, after = (self._imports(file, tokens) for tokens in (first, rest))
        bindings = [self._binding(file, name, value) for name, value in file.bindings]
        text = file.text
        if before:
            # A function on the first line has no room above it, and moves down by one.
            file.first_line += not text.startswith("\n")
            text = "; ".join(before) + "\n" + text.removeprefix("\n")
        return "\n".join([text, *after, *bindings, *file.epilogue, ""])

    def _imports(self, file: File, tokens: set[str]) -> list[str]:
        foreign = (it for it in sorted(tokens) if self.homes[it] != (file.token, it))
        return [self._binding(file, token, token) for token in foreign]

    def _binding(self, file: File, name: str, value: str) -> str:
        if value not in self.homes:
            return f"{name} = {value}"
        module, member = self.homes[value]
        if not member:
            return f"import {module} as {name}"
        if module == file.token:
            return f"{name} = {member}"
        return f"from {module} import {member} as {name}"
