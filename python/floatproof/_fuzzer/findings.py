"""What fuzzing found, in plain values."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class FuzzFinding:
    """One way to fail, with the simplest call that was found for it."""

    #: `exception`, `crash` or `hang`.
    kind: str
    #: The name of the exception's class.
    exception: str | None
    message: str
    #: Where the exception is raised, or else where the function starts.
    file: str
    line: int
    #: As source text, such as `lifespan(age=None)`.
    call: str

    def __str__(self) -> str:
        verb = {"crash": "crashes", "hang": "hangs"}.get(self.kind)
        what = ": ".join(
            filter(None, (verb or f"raises {self.exception}", self.message))
        )
        return _printable(f"{self.file}:{self.line}: {self.call} {what}")


@dataclass(frozen=True, repr=False)
class FuzzResult:
    """The findings for one function. True if there are none."""

    function: str
    findings: tuple[FuzzFinding, ...]
    calls: int
    #: Why it was not called, or why the search was cut short.
    note: str = ""

    @property
    def verdict(self) -> str:
        return "failed" if self.findings else "passed" if self.calls else "skipped"

    def __bool__(self) -> bool:
        return not self.findings

    def __repr__(self) -> str:
        calls = f"{self.calls} call{'s' * (self.calls > 1)}" if self.calls else ""
        details = "; ".join(filter(None, (calls, self.note)))
        head = _printable(f"{self.verdict}: {self.function} ({details})")
        return "\n  ".join([head, *map(str, self.findings)])


def _printable(text: str) -> str:
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)
