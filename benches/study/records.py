"""What a run saves: `run.json`, and a line of JSON for each kernel, bug and item of the peers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict

VERSION = 1
FINANCE = "finance"  # The `kernel` of that set's records.
SAMPLES = (100, 1_000, 10_000, 100_000)
WIDTHS = (1.0, 0.1, 0.01, 0.001)

Result = Literal[
    "caught",  # The referee confirmed the counterexample.
    "missed",
    "proved",
    "wrong",  # A counterexample that does not fail, or a proof against a witness.
    "unrelated",  # The counterexample fails without the bug too.
    "unsupported",
    "error",  # A peer raised an exception.
    "out of time",
    "out of memory or crashed",
]


class Outcome(TypedDict):
    result: Result
    seconds: float  # Of processor time.


class Witness(TypedDict):
    source: str
    property: str
    inputs: list[float]


class Defect(TypedDict):
    check: str
    inputs: dict[str, str]
    message: str
    confirmed: bool | None  # Only `finite` findings are refereed.


class Suggested(TypedDict):
    proved: int  # Properties that are proved and not trivial.
    seconds: float


class KernelRecord(TypedDict):
    kernel: str
    title: str
    has_loop: bool
    properties: dict[str, str]  # Their verdicts without any bug.
    defects: list[Defect]
    suggested: Suggested | None
    selecting_bugs: int  # Planted, and left out as they also ranked the properties.
    is_refereed: bool  # If the referee lacks some part of it, no bug is planted.
    problems: list[str]
    seconds: float  # The wall time of all of the above, and of scoring its bugs.


class BugRecord(TypedDict):
    kernel: str
    bug: str
    function: str
    kind: str
    width: float | None  # Of a band in one input, in percent of its range.
    description: str
    witness: Witness | None  # A bug counts only if it has one.
    runs: dict[str, Outcome]  # By `run_name`.


class PeerRecord(TypedDict):
    kernel: str
    bug: str | None  # Without one, the item is to prove the property.
    property: str
    tools: dict[str, Outcome]
    own_seconds: float  # floatproof's, by its own clock.


class RunRecord(TypedDict):
    fpbench_digest: str
    fpbench_commit: str | None
    versions: dict[str, str | None]  # Of each tool; a peer with none was not run.
    seed: int
    jobs: int
    peer_seconds: float
    peer_megabytes: int
    stage_seconds: dict[str, float]
    peak_megabytes: float


def run_name(method: str, samples: int) -> str:
    return f"{method} {samples}"


def read_lines(path: Path) -> list[Any]:
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    if any(record.pop("version", None) != VERSION for record in records):
        raise ValueError(f"{path} is not of version {VERSION}")
    return records


def write_lines(path: Path, *records: Mapping[str, object]) -> None:
    lines = (json.dumps({"version": VERSION, **record}) + "\n" for record in records)
    path.write_text("".join(lines), "utf-8")


@dataclass(frozen=True)
class Results:
    run: RunRecord
    kernels: list[KernelRecord]
    bugs: list[BugRecord]
    peers: list[PeerRecord]

    def wrong(self) -> list[str]:
        """The runs in which the referee contradicts floatproof."""
        runs = [(bug["bug"], *run) for bug in self.bugs for run in bug["runs"].items()]
        runs += [
            (str(it["bug"]), *run) for it in self.peers for run in it["tools"].items()
        ]
        return [
            f"{bug}: {name} is wrong"
            for bug, name, it in runs
            if it["result"] == "wrong"
        ]

    def problems(self) -> list[str]:
        lost = [
            f"{it['kernel']}: {text}" for it in self.kernels for text in it["problems"]
        ]
        return self.wrong() + lost

    def save(self, folder: Path) -> None:
        write_lines(folder / "run.json", self.run)
        write_lines(folder / "kernels.jsonl", *self.kernels)
        write_lines(folder / "bugs.jsonl", *self.bugs)
        write_lines(folder / "peers.jsonl", *self.peers)

    @staticmethod
    def load(folder: Path) -> "Results":
        [run] = read_lines(folder / "run.json")
        names = ("kernels", "bugs", "peers")
        return Results(run, *(read_lines(folder / f"{it}.jsonl") for it in names))
