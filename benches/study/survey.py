"""What floatproof says of a kernel that has no planted bug."""

import math
from pathlib import Path

from . import properties
from .corpus import Kernel
from .fpcore.program import Program
from .fpcore.runtime import OutOfFuel
from .fpcore.text import Unsupported, source
from .records import Defect, Suggested
from .scoring import TIMEOUT
from .tool import Floatproof


def verdicts(tool: Floatproof, path: Path) -> dict[str, str]:
    results = tool.run("prove", path, timeout=TIMEOUT).results
    return {it["function"]: it["verdict"] for it in results}


def is_not_finite(kernel: Kernel, inputs: dict[str, str]) -> bool | None:
    try:
        program = Program([kernel.core])
        point = program.point(kernel.name, inputs)
        value = program.body(kernel.name)(*point)
    except (Unsupported, OutOfFuel):
        return None
    values = value if isinstance(value, list) else [value]
    return program.covers(kernel.name, point) and not all(map(math.isfinite, values))


def defects(tool: Floatproof, kernel: Kernel, folder: Path) -> list[Defect]:
    path = folder / f"{kernel.name}-scanned.fpcore"
    path.write_text(source([kernel.core]), "utf-8")
    return [
        Defect(
            check=it["check"],
            inputs=it["counterexample"],
            message=it["message"],
            confirmed=(
                is_not_finite(kernel, it["counterexample"])
                if it["check"] == "finite"
                else None
            ),
        )
        for it in tool.run("scan", path).results
        if it["verdict"] == "refuted" and it["status"] == 1
    ]


def suggested(tool: Floatproof, kernel: Kernel, folder: Path) -> Suggested:
    """A property is not trivial if it catches a planted bug."""
    report = properties.suggest(tool, kernel, folder)
    kept = properties.kept(report)
    proved = sum(it["verdict"] == "proved" and it["catches"] > 0 for it in kept)
    return Suggested(proved=proved, seconds=round(report.seconds, 3))
