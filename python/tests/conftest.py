import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import floatproof


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's folder."""

    def write(name, text):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(write, monkeypatch):
    """Writes a module and imports it."""

    def load(name, text):
        spec = importlib.util.spec_from_file_location(name, write(f"{name}.py", text))
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, name, module)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture
def start_python(tmp_path):
    """Starts an interpreter that has this floatproof, in the test's folder."""
    started = []

    def start(*arguments, **variables):
        names = os.environ.keys() - {"VIRTUAL_ENV", "CONDA_PREFIX"}
        environment = {name: os.environ[name] for name in names} | variables
        environment["PYTHONPATH"] = str(Path(floatproof.__file__).parent.parent)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, *arguments]
        started.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
