"""The kernels of an FPBench checkout, each with the properties that are committed for it."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

from .fpcore.text import Core, Unsupported, read, words, write

COMMIT = "7e2b76b1c3b55f923753e23ddfc979f847c50dbb"
# What `digest` gives for that commit.
DIGEST = "3efc11fd944bb5f0"
LOOPS = {"while", "while*", "for", "for*", "tensor", "tensor*"}


@dataclass(frozen=True)
class Kernel:
    title: str
    core: Core
    properties: list[Core]

    @property
    def name(self) -> str:
        return self.core.name

    @property
    def has_loop(self) -> bool:
        return not LOOPS.isdisjoint(words(self.core.body))


def benchmark_files(checkout: Path) -> list[Path]:
    files = sorted(checkout.glob("benchmarks/*.fpcore"))
    if not files:
        raise ValueError(f"{checkout} has no benchmarks/*.fpcore")
    return files


def digest(checkout: Path) -> str:
    """It is the same whatever the line ends."""
    texts = (path.read_text("utf-8-sig") for path in benchmark_files(checkout))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def read_file(path: Path) -> list[Core]:
    try:
        return read(path.read_text("utf-8-sig"))
    except (Unsupported, UnicodeError) as error:
        raise ValueError(f"{path}: {error}") from error


def kernels(checkout: Path, properties: list[Core]) -> list[Kernel]:
    """A kernel is named after its `:name`, and gets the properties that call it."""
    found: dict[str, Kernel] = {}
    called = [set(words(it.body)) for it in properties]
    for path in benchmark_files(checkout):
        for core in read_file(path):
            title = write(core.annotations.get(":name", core.name)).strip('"')
            name = "_".join(["k", *re.findall("[A-Za-z0-9]+", title)])
            while name in found:
                name += "_again"
            own = [it for it, calls in zip(properties, called) if name in calls]
            found[name] = Kernel(title, replace(core, name=name), own)
    return list(found.values())
