"""Bugs from `floatproof mutate --emit`."""

import json
import shutil
from pathlib import Path
from typing import Any

from .bug import Bug
from .fpcore.text import read
from .properties import Selection
from .records import WIDTHS
from .tool import Floatproof

BANDED = ("larger", "smaller", "negated", "offset")
SLIPS = ("operator", "comparison", "constant")
AIMED_SAMPLES = 2_000

Mutant = dict[str, Any]


def identity(mutant: Mutant) -> str:
    """Two seeds may plant one slip under different ids."""
    return json.dumps([mutant[key] for key in ("function", "place", "band")])


def selecting(tool: Floatproof, path: Path, selection: Selection) -> set[str]:
    flags = {"seed": selection.seed, "count": selection.count, "mode": "fuzz-only"}
    results = tool.run("mutate", path, samples=1, effort=0, **flags).results
    return {identity(result) for result in results if "id" in result}


def batches(is_slow: bool) -> list[dict[str, object]]:
    """For each function: a bug of each banded kind at each width, and some of the other kinds."""
    banded, widths = ["negated"] if is_slow else BANDED, ",".join(map(str, WIDTHS))
    return [
        {"kinds": ",".join(banded), "band": widths, "count": len(banded) * len(WIDTHS)},
        {"kinds": ",".join(("clamped", *SLIPS)), "count": 4 if is_slow else 8},
    ]


def emitted(
    tool: Floatproof, path: Path, folder: Path, seed: int, is_slow: bool
) -> list[tuple[Mutant, str]]:
    """With no effort, `mutate` runs no solver: it only samples, inside the band if there is one."""
    found = []
    for batch in batches(is_slow):
        flags = {"seed": seed, "effort": 0, "samples": AIMED_SAMPLES, **batch}
        tool.run("mutate", path, emit=folder, **flags)
        manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
        found += [
            (mutant, (folder / mutant["emitted"]).read_text("utf-8"))
            for mutant in manifest["mutants"]
            if mutant.get("emitted")
        ]
        shutil.rmtree(folder)
    return found


def bug_of(path: Path, mutant: Mutant, text: str) -> tuple[Bug, bool]:
    """The bug, and whether the referee rejects the witness that came with it."""
    python = path if path.suffix == ".py" else None
    cores = [core.bare() for core in read(text) if core.is_property or not python]
    width = mutant["band"]["width"] if mutant["kind"] in BANDED else None
    name, kind, function = mutant["id"], mutant["kind"], mutant["function"]
    bug = Bug(name, kind, width, mutant["description"], function, cores, python)
    program, prop = bug.program, mutant["property"]
    if mutant["verdict"] != "caught":
        return bug, False
    point = program.point(prop, mutant["counterexample"])
    return bug, bug.judge("aimed", prop, point) == "wrong"
