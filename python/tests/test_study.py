"""The study in benches/study, on kernels of its own."""

import itertools
import json
import math
import os
import random
import struct
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from benches.study import properties
from benches.study.bug import Bug
from benches.study.fpcore import formats
from benches.study.fpcore.domain import box
from benches.study.fpcore.program import Program
from benches.study.fpcore.runtime import OutOfFuel
from benches.study.fpcore.text import read
from benches.study.peers import child, contest
from benches.study.records import Results
from benches.study.report import page
from benches.study.report.significance import shown, sign_flip

ROOT = Path(__file__).parents[2]
BINARY = ROOT / "target/debug/floatproof"

KERNELS = """
(FPCore (x) :name "a line" :pre (<= 1 x 2) (+ (* 3 x) 1))
(FPCore (x) :name "a pole" :pre (<= 0 x 1) (/ 1 x))
"""
PROPERTIES = """
;; The bugs that selected them: --seed=1 --count=8
(FPCore prop_line (x) :pre (<= 1 x 2) (<= (fabs (- (k_a_line x) (+ 1 (* x 3)))) 1e-9))
"""
# The square is right but for a band of width 1e-9.
BANDED = """
(FPCore f_original (x) (* x x))
(FPCore f (x) (if (<= 1.2345 x 1.234500001) (- (f_original x)) (f_original x)))
(FPCore prop_positive (x) :pre (<= 0.1 x 2) (> (f x) 0))
(FPCore prop_small (x) :pre (<= 0.1 x 2) (< 0 (f x) 1))
"""


def study(*arguments):
    command = [sys.executable, "-m", "benches.study", *map(str, arguments)]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, check=False
    )


def banded():
    return Bug("f-negated", "negated", None, "", "f", read(BANDED))


def value(text, *point):
    return Program(read(text)).body("f")(*point)


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "benchmarks").mkdir()
    (tmp_path / "benchmarks/own.fpcore").write_text(KERNELS)
    (tmp_path / "properties.fpcore").write_text(PROPERTIES)
    return tmp_path


def test_the_referee_builds_tensors():
    rows = "(tensor ([i (size m 0)] [j (size m 1)]) (+ x (ref m i j)))"
    text = f"(FPCore f (x) (let ([m (array (array 1 2 3) (array 4 5 6))]) {rows}))"
    assert value(text, 0.5) == [[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]]


def test_the_whole_study_runs_and_publishes(checkout):
    if not BINARY.exists() and "FLOATPROOF_TEST_PYTHON" not in os.environ:
        pytest.skip("it needs `cargo build`")
    output = checkout / "output"
    flags = [f"--binary={BINARY}", f"--properties={checkout}/properties.fpcore"]
    flags += [
        "--only=^k_",
        "--every=5",
        "--peer-items=1",
        "--peer-seconds=0.2",
        f"--output={output}",
    ]
    run = study("run", checkout, *flags)
    assert run.returncode == 0, run.stderr
    assert "not those of FPBench" in run.stderr

    results = Results.load(output)
    line, pole = results.kernels
    assert line["properties"] == {"prop_line": "proved"}
    assert line["suggested"]["proved"] > 0 and line["selecting_bugs"] > 0
    assert [(it["check"], it["confirmed"]) for it in pole["defects"]] == [
        ("finite", True)
    ]
    counted = [it for it in results.bugs if it["witness"]]
    assert {"negated", "oblique", "smooth"} <= {it["kind"] for it in counted}
    assert {it["runs"]["auto 100"]["result"] for it in counted} == {"caught"}
    narrow = [it["runs"] for it in counted if it["width"] == 0.001]
    assert {it["fuzz-only 100"]["result"] for it in narrow} == {"missed"}
    assert {it["constants 1000"]["result"] for it in narrow} == {"caught"}
    assert "error" not in {
        x["result"] for it in results.peers for x in it["tools"].values()
    }
    ours = [it["tools"]["floatproof"]["result"] for it in results.peers]
    assert ours == ["caught", "proved"]
    for peer, version in contest.installed().items():
        assert f"{peer} {version or 'was not run'}" in " ".join(run.stdout.split())

    manual = checkout / "manual.md"
    manual.write_text(f"before\n{page.START}\nstale\n{page.END}\nafter\n")
    page.publish(results, manual)
    assert (
        manual.read_text()
        == f"before\n{page.START}\n\n{run.stdout}\n{page.END}\nafter\n"
    )
    plots = [ElementTree.parse(it) for it in (checkout / "study").glob("*.svg")]
    assert len(plots) == 4


def test_the_seed_that_selected_the_properties_is_refused(checkout):
    run = study(
        "run", checkout, "--seed", properties.load(properties.COMMITTED)[1].seed
    )
    assert (run.returncode, "selected the properties" in run.stderr) == (2, True)


def test_results_of_another_version_are_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(ValueError, match="not of version 1"):
        Results.load(tmp_path)


def test_the_referee_accepts_only_what_the_bug_breaks():
    bug = banded()
    assert bug.judge("a", "prop_positive", [1.5]) == "wrong"
    assert bug.judge("a", "prop_positive", [0.0]) == "wrong"
    assert bug.judge("a", "prop_small", [1.2345]) == "unrelated"
    assert bug.witness is None
    assert bug.judge("b", "prop_positive", [1.2345]) == "caught"
    assert bug.witness["source"] == "b"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(let ([x 2] [y x]) y)", 1.0),
        ("(let* ([x 2] [y x]) y)", 2.0),
        ("(while (< i 3) ([i 0 (+ i 1)] [s 0 (+ s i)]) s)", 3.0),
        ("(while* (< i 3) ([i 0 (+ i 1)] [s 0 (+ s i)]) s)", 6.0),
        ("(! :precision binary32 (+ x 1e-8))", 1.0),
        ("(! :precision real (- (+ x 1e-30) x))", Fraction(1, 10**30)),
        ("(/ x -0.0)", -math.inf),
        ("(exp 0x1.8p10)", math.inf),
        ("(or (isnan (sqrt (- x))) (while TRUE () FALSE))", True),
        ("(!= x 2 1)", False),
    ],
)
def test_the_translation_follows_the_standard(body, expected):
    assert value(f"(FPCore f (x) {body})", 1.0) == expected


def test_an_endless_loop_runs_out_of_fuel():
    program = Program(read("(FPCore f () (while TRUE () 1))"))
    program.fuel.steps = 10
    with pytest.raises(OutOfFuel):
        program.body("f")()


def test_a_precondition_is_read_over_the_reals():
    program = Program(
        read("(FPCore f (x y) :pre (and (<= x y) (<= -1 x) (>= 0.1 y)) x)")
    )
    assert box(program.functions["f"]) == [(-1.0, 0.1), (-1.0, 0.1)]
    assert not program.covers("f", [0.0, 0.1])
    assert program.covers("f", [0.0, math.nextafter(0.1, 0)])


def test_literals_round_as_the_machine_does():
    draws = random.Random(0)
    for _ in range(300):
        x = math.ldexp(draws.uniform(-1, 1), draws.randint(-160, 127))
        assert (
            formats.nearest(x, "binary32") == struct.unpack("f", struct.pack("f", x))[0]
        )
        ratio = Fraction(draws.getrandbits(70), 3 ** draws.randint(0, 730))
        assert formats.nearest(ratio, "binary64") == float(ratio)
    assert formats.around(0.0, "binary64") == [0.0, -5e-324, 5e-324]


def test_the_paired_test_counts_every_choice_of_signs():
    differences = [3, -1, 0, 2, 2, 1, -2, 5]
    choices = list(itertools.product(*((it, -it) for it in differences)))
    extreme = sum(abs(sum(it)) >= sum(differences) for it in choices)
    assert sign_flip(differences) == Fraction(extreme, len(choices))
    assert sign_flip([1] * 9 + [-1]) == Fraction(22, 1024)
    assert sign_flip([]) == 1
    assert shown(sign_flip([1] * 1200)) == "1e-361"


def test_a_peer_is_held_to_its_budget(capsys):
    def spin():
        while True:
            time.process_time()

    budget = child.Budget(0.05, 50)
    assert child.run(lambda: spin, budget).result == "out of time"
    assert child.run(lambda: lambda: bytes(10**9), budget).result.startswith(
        "out of memory"
    )
    assert child.run(lambda: lambda: 1 / 0, budget).result == "error"
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize("peer", ["cvc5", "Bitwuzla"])
def test_a_solver_finds_a_narrow_band(peer):
    pytest.importorskip(contest.PACKAGES[peer])
    bug = banded()
    answer = contest.ask(peer, bug.program, "prop_positive", child.Budget(20, 500), 0)
    assert contest.outcome(answer, peer, bug, "prop_positive")["result"] == "caught"


@pytest.mark.parametrize(
    ("peer", "result"), [("cvc5", "proved"), ("Bitwuzla", "missed")]
)
def test_only_the_reals_prove_that_adding_one_increases(peer, result):
    pytest.importorskip(contest.PACKAGES[peer])
    program = Program(read("(FPCore prop_grows (x) (> (+ x 1) x))"))
    answer = contest.ask(peer, program, "prop_grows", child.Budget(20, 500), 0)
    assert answer.result == result
    assert not any(program.body("prop_grows")(*it) for it in answer.candidates)
