import json
import os
import runpy
import signal
import tempfile
from pathlib import Path

import pytest

import floatproof
from floatproof import fuzz, prove

LIFESPAN = Path(__file__).parents[2] / "docs/examples/lifespan.py"


@pytest.mark.parametrize(
    ("version", "claim", "raised", "verdict"),
    [
        ("refusing_lifespan", "prop_refusing", [], "refuted"),
        ("hopeful_lifespan", "prop_hopeful", ["TypeError"], "proved"),
        ("lifespan", "prop_lifespan", [], "proved"),
        ("refusing_lifespan", "prop_forgiving", [], "vacuous"),
    ],
)
def test_fuzzing_and_properties_are_two_questions(version, claim, raised, verdict):
    example = runpy.run_path(str(LIFESPAN))
    result = fuzz(example[version], samples=10)
    assert [it.exception for it in result.findings] == raised
    assert bool(result) == (not raised)
    assert prove(example[claim]).verdict == verdict


def test_each_failure_is_reported_once_and_shrunk():
    def fragile(x, /):
        if isinstance(x, list) and len(x) > 1:
            raise KeyError("long")
        if x == b"\xff":
            os.kill(os.getpid(), signal.SIGSEGV)
        while x == 0.5:
            pass
        if x == "a":
            bytearray(4 << 30)
        if x is None:
            raise SystemExit(3)
        raise UnicodeError

    result = fuzz(fragile, samples=40, deadline=0.5)
    assert sorted((it.exception or it.kind, it.call) for it in result.findings) == [
        ("KeyError", "fragile([0, 0])"),
        ("MemoryError", "fragile('a')"),
        ("SystemExit", "fragile(None)"),
        ("crash", r"fragile(b'\xff')"),
        ("hang", "fragile(0.5)"),
    ]


def test_calls_leave_nothing_behind(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    calls = []

    def messy(x):
        calls.append(x)
        os.write(1, b"noise")
        with open("litter", "x"):
            tempfile.mkstemp()

    assert fuzz(messy, samples=5)
    assert (calls, os.listdir(tmp_path), capfd.readouterr().out) == ([], [], "")


def test_bad_options_are_refused():
    with pytest.raises(floatproof.OptionError, match="exception classes"):
        fuzz(abs, allow=["ValueError"])


MODULE = """
    import math
    import os

    class Refusal(Exception): ...

    def root(x):
        if not isinstance(x, float):
            raise Refusal
        return math.sqrt(x)

    def store(x):
        _helper(x)

    def _helper(x):
        os.getcwd() + x
"""


def test_the_command_skips_input_and_output_unless_named(write, start_python, tmp_path):
    write("module.py", MODULE)
    write("broken.py", "def f(:")

    def run(*words, **variables):
        process = start_python(
            "-m", "floatproof", "fuzz", "--samples=5", *words, **variables
        )
        return *process.communicate(), process.returncode

    out, _, status = run("module.py", "--allow", "Refusal,ValueError")
    assert "skipped: module.py::store (it uses `os`)" in out
    assert (out.splitlines()[-1], status) == ("1 passed, 0 failed, 1 skipped", 0)

    out, _, status = run("module.py::store")
    assert ("module.py:16: store(x=1) raises TypeError" in out, status) == (True, 1)

    out, _, status = run("broken.py", "module.py::root", "--format=json")
    report = json.loads(out)
    assert (report["errors"][0]["file"], status) == ("broken.py", 2)
    assert [it["exception"] for it in report["results"][0]["findings"]] == ["Refusal"]
    assert sorted(os.listdir(tmp_path)) == ["broken.py", "module.py"]


def test_a_missing_hypothesis_is_one_message(write, start_python):
    write("module.py", MODULE)
    write("other.py", MODULE)
    start_python("-m", "venv", "--without-pip", "bare").communicate()
    words = ["fuzz", "module.py", "other.py", "--python=bare"]
    process = start_python("-m", "floatproof", *words)
    _, errors = process.communicate()
    assert (errors.count("fuzzing needs Hypothesis"), process.returncode) == (1, 2)
