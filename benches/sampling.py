"""Times floatproof's sampler beside Hypothesis, on the same scalar property in one run.

    python3 benches/sampling.py

It needs Hypothesis and a release build. Each side has one thread, and counts the inputs that
reach the assertion. floatproof's time is that of its whole process; that of Hypothesis leaves out
starting Python and importing. Each figure is the median of three turns.
"""

from __future__ import annotations

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hypothesis
from hypothesis import strategies

SOURCE = """
import math

def distance(lat1, lat2, dlon):
    a, b = math.sin((lat2 - lat1) / 2), math.sin(dlon / 2)
    h = a * a + math.cos(lat1) * math.cos(lat2) * b * b
    return 2 * math.asin(math.sqrt(min(h, 1.0)))

def prop_distance_is_bounded(x: float, y: float, z: float):
    if -1.5 <= x <= 1.5 and -1.5 <= y <= 1.5 and -1.5 <= z <= 1.5:
        assert 0 <= distance(x, y, z) <= 3.2

def prop_clamped_blend_is_bounded(x: float, y: float, z: float):
    if -1.5 <= x <= 1.5 and -1.5 <= y <= 1.5 and -1.5 <= z <= 1.5:
        t = min(max(z, 0.0), 1.0)
        assert abs(x + t * t * (3 - 2 * t) * (y - x)) <= 1.51
"""
PROPERTIES = ["prop_distance_is_bounded", "prop_clamped_blend_is_bounded"]
COVERED = strategies.floats(-1.5, 1.5)
TURNS = 3


def floatproof_rate(binary: str, path: Path, name: str, samples: int) -> float:
    command = [binary, "prove", f"{path}::{name}", "--mode=fuzz-only", "--jobs=1"]
    command += [f"--samples={samples}", "--format=json", f"--python={sys.executable}"]
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    seconds = time.perf_counter() - start
    [result] = json.loads(output)["results"]
    return int(result["samples"]) / seconds


def hypothesis_rate(path: Path, name: str, samples: int) -> float:
    check, count = runpy.run_path(str(path))[name], 0

    @hypothesis.seed(0)
    @hypothesis.settings(max_examples=samples, database=None, deadline=None)
    @hypothesis.given(COVERED, COVERED, COVERED)
    def run(x: float, y: float, z: float) -> None:
        nonlocal count
        count += 1
        check(x, y, z)

    start = time.perf_counter()
    run()
    return count / (time.perf_counter() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binary", default=Path(__file__).parents[1] / "target/release/floatproof"
    )
    parser.add_argument(
        "--need", type=float, default=1000, help="the least ratio that passes"
    )
    options = parser.parse_args()
    binary, ratios = os.path.abspath(options.binary), []
    with tempfile.TemporaryDirectory() as folder:
        # Hypothesis keeps its caches in the working folder.
        os.chdir(folder)
        path = Path(folder, "subject.py")
        path.write_text(SOURCE)
        for name in PROPERTIES:
            turns = [
                (
                    floatproof_rate(binary, path, name, 10_000_000),
                    hypothesis_rate(path, name, 3000),
                )
                for _ in range(TURNS)
            ]
            ours, theirs = map(statistics.median, zip(*turns))
            ratios.append(ours / theirs)
            print(
                f"{name}: {ours:,.0f} samples a second against {theirs:,.0f}, {ratios[-1]:,.0f} times"
            )
    return int(min(ratios) < options.need)


if __name__ == "__main__":
    sys.exit(main())
