"""The main jobs of an installed wheel. scripts/test-wheel runs this outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import floatproof

PROPERTIES = """\
from floatproof import assume

def prop_holds(x: float):
    assume(0 <= x <= 1)
    assert x * x <= x

def prop_fails(x: float):
    assert x + 1 > x
"""


def test_the_package_is_installed_with_its_types():
    folder = Path(floatproof.__file__).parent
    assert folder.is_relative_to(sys.prefix)
    assert (folder / "py.typed").exists()
    assert (folder / "_native.pyi").exists()


def test_the_command_replays_in_its_own_environment(tmp_path):
    (tmp_path / "sums.py").write_text(PROPERTIES)
    command = [Path(sys.prefix, "bin/floatproof"), "prove", "sums.py", "--format=json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    holds, fails = json.loads(run.stdout)["results"]
    assert (run.returncode, holds["verdict"], fails["verdict"]) == (
        1,
        "proved",
        "refuted",
    )
    assert fails["replayed"] == "cpython"
    assert sys.prefix in fails["reproduce"]


def test_the_library_proves_and_refutes():
    assert floatproof.prove(lambda x: x * x >= 0).verdict == "proved"
    assert floatproof.prove(lambda x: x + 1 > x).verdict == "refuted"
    x = floatproof.var("x")
    assert tuple(floatproof.find_bounds(x + 1, {"x": (0, 1)})) == (1, 2)


def test_the_plugin_proves_and_refutes(tmp_path):
    given = "@given(st.floats(0, 1))\ndef test_square(x):\n    assert x * x <= x\n"
    head = "from hypothesis import given, strategies as st\n"
    (tmp_path / "test_sums.py").write_text(head + PROPERTIES + given)
    command = [sys.executable, "-m", "pytest", "--floatproof"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 1
    assert b"2 proved, 0 tested, 1 refuted" in run.stdout


def test_the_fuzzer_finds_an_exception():
    (finding,) = floatproof.fuzz(lambda x: x + 1, samples=10).findings
    assert finding.exception == "TypeError"
