from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

# A report as JSON, and as text.
Printed: TypeAlias = tuple[str, str]
Overlays: TypeAlias = Sequence[tuple[str, str]]
Fork: TypeAlias = Callable[[str, list[int], list[int]], int]

__version__: str

def command(arguments: Sequence[str], python: str | None) -> int: ...
def report(
    arguments: Sequence[str], python: str | None, overlays: Overlays, fork: Fork | None
) -> Printed: ...
def enclose(
    path: str, text: str, effort: float
) -> tuple[tuple[float, float] | None, list[str], list[str]] | None: ...
def merge(reports: Sequence[str]) -> Printed: ...
def settings(folder: str) -> tuple[str | None, list[str], list[str]]: ...
def annotation(
    is_error: bool,
    message: str,
    title: str,
    file: str | None,
    place: tuple[int | None, int | None],
) -> str: ...
def judge(
    target: str,
    python: str | None,
    overlays: Overlays,
    ranges: Sequence[str],
    suspect: str | float,
    samples: int,
) -> dict[str, Any]: ...
def acknowledges(remark: str) -> bool: ...
