"""Runs floatproof."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class ToolError(Exception):
    """floatproof gave no report."""


@dataclass(frozen=True)
class Report:
    results: list[dict[str, Any]]
    errors: list[str]
    seconds: float  # The processor time of the whole process.

    @property
    def own_seconds(self) -> float:
        """The wall time of the results, which leaves out starting and reading."""
        return float(sum(result["seconds"] for result in self.results))


@dataclass(frozen=True)
class Floatproof:
    binary: Path

    def version(self) -> str:
        output = subprocess.check_output([self.binary, "--version"], text=True)
        return output.split()[-1]

    def run(self, command: str, path: Path | str, **flags: object) -> Report:
        """Runs on one thread, with no external solver. A flag that is `True` takes no value."""
        line = [str(self.binary), command, str(path), "--format=json", "--jobs=1"]
        line += ["--no-config", "--smt=off"] if command == "prove" else ["--no-config"]
        line += [f"--{k}" if v is True else f"--{k}={v}" for k, v in flags.items()]
        with (
            tempfile.TemporaryFile() as log,
            subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log) as process,
        ):
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if not output:
                log.seek(0)
                reason = log.read().decode(errors="replace").strip()
                raise ToolError(
                    f"`{command}` ended with {process.returncode}: {reason}"
                )
        report = json.loads(output)
        errors = [error["message"] for error in report["errors"]]
        return Report(report["results"], errors, usage.ru_utime + usage.ru_stime)
