"""All of the study that concerns one kernel, or the finance set."""

import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

from . import planting, scoring, survey, unguarded
from .bug import Bug
from .corpus import Kernel
from .fpcore.domain import covered_points
from .fpcore.program import Program
from .fpcore.text import Unsupported, source
from .properties import Selection
from .records import FINANCE, BugRecord, KernelRecord
from .tool import Floatproof

FINANCE_FILE = Path(__file__).parents[2] / "examples/finance.py"


@dataclass(frozen=True)
class Setting:
    """`folder` gets an FPCore file for each kernel and each bug."""

    tool: Floatproof
    folder: Path
    seed: int
    selection: Selection | None
    every: int

    def path(self, kernel: str, bug: str | None) -> Path:
        return self.folder / kernel / f"{bug or 'unchanged'}.fpcore"


def study(
    setting: Setting, kernel: Kernel | None
) -> tuple[KernelRecord, list[BugRecord]]:
    """Without a kernel, it is the finance set. What goes wrong is recorded, and spares the rest."""
    record = KernelRecord(
        kernel=kernel.name if kernel else FINANCE,
        title=kernel.title if kernel else FINANCE,
        has_loop=bool(kernel and kernel.has_loop),
        properties={},
        defects=[],
        suggested=None,
        selecting_bugs=0,
        is_refereed=not kernel or is_refereed(kernel),
        problems=[],
        seconds=0,
    )
    (setting.folder / record["kernel"]).mkdir()
    start, bugs = time.monotonic(), []
    try:
        path = prepare(setting, kernel, record) if kernel else FINANCE_FILE
        if not kernel or kernel.properties:
            record["properties"] = survey.verdicts(setting.tool, path)
        if record["properties"] and record["is_refereed"]:
            selection = setting.selection if kernel else None
            bugs = score(setting, record, plant(setting, path, selection, record))
    except Exception as error:  # noqa: BLE001
        record["problems"].append(repr(error))
    record["seconds"] = round(time.monotonic() - start, 3)
    return record, bugs


def is_refereed(kernel: Kernel) -> bool:
    try:
        Program([kernel.core, *kernel.properties])
    except Unsupported:
        return False
    return True


def prepare(setting: Setting, kernel: Kernel, record: KernelRecord) -> Path:
    path = setting.path(kernel.name, None)
    path.write_text(source([kernel.core.bare(), *kernel.properties]), "utf-8")
    record["defects"] = survey.defects(setting.tool, kernel, path.parent)
    if not kernel.has_loop:
        record["suggested"] = survey.suggested(setting.tool, kernel, path.parent)
    return path


def plant(
    setting: Setting, path: Path, selection: Selection | None, record: KernelRecord
) -> list[Bug]:
    tool, folder = setting.tool, setting.folder / record["kernel"] / "emitted"
    selecting = planting.selecting(tool, path, selection) if selection else set()
    planted = planting.emitted(tool, path, folder, setting.seed, record["has_loop"])
    fresh = [it for it in planted if planting.identity(it[0]) not in selecting]
    record["selecting_bugs"] = len(planted) - len(fresh)
    bugs = []
    for mutant, text in fresh[:: setting.every]:
        try:
            bug, is_wrong = planting.bug_of(path, mutant, text)
        except Unsupported as error:
            record["problems"].append(f"{mutant['id']}: the referee lacks {error}")
            continue
        if is_wrong:
            record["problems"].append(f"{bug.name}: the witness of `mutate` is wrong")
        bugs.append(bug)
    return bugs


def score(setting: Setting, record: KernelRecord, bugs: list[Bug]) -> list[BugRecord]:
    kernel = record["kernel"]
    random = Random(f"{setting.seed} {kernel}")
    programs = {prop: bug.program for bug in bugs for prop in bug.program.properties}
    points = {prop: covered_points(it, prop, random) for prop, it in programs.items()}
    can_wrap = bugs and not bugs[0].python
    added = unguarded.plant(bugs[0], points, random) if can_wrap else []
    records = []
    for bug in bugs + added:
        path = setting.path(kernel, bug.name)
        path.write_text(source(bug.cores), "utf-8")
        records.append(
            scoring.score(setting.tool, kernel, bug, path, points, setting.seed)
        )
    return records
