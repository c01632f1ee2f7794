"""Runs the Rust test programs, pytest and the doctests side by side.

`cargo test` runs one program at a time, and a core is idle whenever a test waits or comes last.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CARGO_TEST = ["cargo", "test", "--workspace", "--locked"]


class Job(NamedTuple):
    name: str
    command: list[str]
    folder: Path = ROOT


def rust_programs() -> list[Job]:
    """The largest first, as it tends to run longest."""
    command = [*CARGO_TEST, "--no-run", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True)
    jobs = []
    for message in map(json.loads, built.stdout.splitlines()):
        if message.get("executable") and message["profile"]["test"]:
            name = os.path.relpath(message["target"]["src_path"], ROOT)
            folder = Path(message["manifest_path"]).parent
            jobs.append(Job(name, [message["executable"], "--quiet"], folder))
    if not jobs:
        sys.exit("cargo names no test program")
    return sorted(jobs, key=lambda job: -os.path.getsize(job.command[0]))


def run(job: Job) -> tuple[bool, str]:
    """Whether it passed, and what to print of it."""
    start = time.monotonic()
    ended = subprocess.run(
        job.command,
        cwd=job.folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    has_passed = ended.returncode == 0
    verdict = "ok" if has_passed else f"FAILED with status {ended.returncode}"
    heading = f"== {job.name}: {verdict}, {time.monotonic() - start:.1f} s"
    return has_passed, f"{heading}\n{ended.stdout.decode(errors='replace').strip()}\n"


def main() -> None:
    jobs = [
        Job("pytest", [sys.executable, "-m", "pytest", "--quiet"]),
        *rust_programs(),
        Job("doctests", [*CARGO_TEST, "--doc", "--quiet"]),
    ]
    failed = []
    # Each Rust program has a thread for every core, so a few of them are enough.
    pool = ThreadPoolExecutor(max(2, (os.cpu_count() or 1) // 4))
    try:
        names = {pool.submit(run, job): job.name for job in jobs}
        for future in as_completed(names):
            has_passed, text = future.result()
            print(text, flush=True)
            failed += [] if has_passed else [names[future]]
    finally:
        pool.shutdown(cancel_futures=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
    print(f"all {len(jobs)} groups of tests passed")


if __name__ == "__main__":
    main()
