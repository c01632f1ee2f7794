"""The committed properties: what `floatproof suggest` keeps for each kernel."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .corpus import Kernel, read_file
from .fpcore.text import Core, read, source
from .tool import Floatproof, Report

COMMITTED = Path(__file__).with_name("properties.fpcore")
SEED = 1
HEADER = """\
;; Written by `python3 -m benches.study suggest`, for the kernels of FPBench (MIT licence).
;; The bugs that selected them: --seed={seed} --count={count}

"""


@dataclass(frozen=True)
class Selection:
    """The flags with which `mutate` plants the bugs that selected the properties."""

    seed: int
    count: int


def load(path: Path) -> tuple[list[Core], Selection | None]:
    cores = read_file(path)
    found = re.search(r"--seed=(\d+) --count=(\d+)", path.read_text("utf-8-sig"))
    return cores, Selection(*map(int, found.groups())) if found else None


def suggest(tool: Floatproof, kernel: Kernel, folder: Path) -> Report:
    path = folder / f"{kernel.name}-alone.fpcore"
    path.write_text(source([kernel.core]), "utf-8")
    return tool.run("suggest", path, seed=SEED)


def kept(report: Report) -> list[dict[str, Any]]:
    return [result for result in report.results if result["kept"]]


def text(reports: list[Report]) -> str:
    results = [result for report in reports for result in kept(report)]
    count = max((result["planted"] for result in results), default=0)
    cores = [core.bare() for result in results for core in read(result["source"])]
    return HEADER.format(seed=SEED, count=count) + source(cores)
