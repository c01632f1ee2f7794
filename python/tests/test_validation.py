import json
import math
import pickle

import pytest

import floatproof
from floatproof import analyze_file, find_bounds, var
from floatproof.validation import (
    BugReport,
    BugValidator,
    CommentAnalyzer,
    CounterexampleVerifier,
    IntervalExplosionDetector,
)

x = var("x")


def test_a_pole_is_real():
    validator = BugValidator(
        concrete_samples=100, explosion_threshold=1e10, confidence_threshold=0.8
    )
    verdict = validator.validate(1 / (x - 1), {"x": (0.5, 1.5)}, "unbounded output")
    assert verdict.is_real_bug
    assert verdict.confidence >= 0.8
    assert verdict.counterexample == {"x": 1.0}
    assert verdict.suggested_fix
    assert verdict.reason in str(verdict)


def test_an_identity_is_not():
    expr = (x + 1) * (x - 1) - (x * x - 1)
    verdict = BugValidator().validate(expr, {"x": (-10, 10)}, "large bounds")
    assert not verdict.is_real_bug
    assert "Interval explosion" in verdict.reason


def test_the_thresholds_count():
    asked = (floatproof.exp(x), {"x": (0, 30)}, "large output")
    assert BugValidator().validate(*asked).is_real_bug
    assert not BugValidator(explosion_threshold=1e14).validate(*asked).is_real_bug
    assert "threshold" in BugValidator(confidence_threshold=1).validate(*asked).reason
    with pytest.raises(floatproof.OptionError, match="from 0 to 1"):
        BugValidator(confidence_threshold=80)


def test_the_report_chooses_the_check():
    asked = (floatproof.exp(x) - 1, {"x": (-1, 1)})
    assert (
        "expm1"
        in BugValidator().validate(*asked, "catastrophic cancellation").suggested_fix
    )
    assert not BugValidator().validate(*asked, "returns NaN").is_real_bug
    assert BugValidator().validate(*asked, "looks odd").is_real_bug


def test_explosion_is_detected():
    detect = IntervalExplosionDetector().detect
    assert detect(x * x - x * x, {"x": (-1, 1)})
    assert not detect(2 * x + 1, {"x": (-1, 1)})
    assert not detect(1 / x, {"x": (-1, 1)})


def test_a_counterexample_must_break_the_bound():
    verify = CounterexampleVerifier().verify
    assert verify(x**2, {"x": 2.0}, 3.0, "upper")
    assert not verify(x**2, {"x": 2.0}, 4.0, "upper")
    assert not verify(x**2, {"x": -2.0}, 3.0, "lower")
    assert verify(x**3, {"x": -2.0}, 0, "lower")
    assert verify(floatproof.sqrt(x), {"x": -1}, 5, "upper")
    with pytest.raises(floatproof.UnknownVariableError):
        verify(x, {"y": 1.0}, 0, "upper")
    with pytest.raises(floatproof.OptionError, match="upper"):
        verify(x, {"x": 1.0}, 0, "above")


@pytest.mark.parametrize(
    ("code", "is_intentional"),
    [
        ("# NaN is expected here\ny = sqrt(x)", True),
        ("    y = 1 / x  # TODO: handle zero\n  return (y", True),
        ('def f(x):\n    """Overflows by design."""\n    return exp(x)', True),
        ("# overflow here is\n# intentional", True),
        ("y = 1 / x", False),
        ("# expected shortfall\ny = 1 / x", False),
        ("# TODO: rename this module\ny = 1 / x", False),
        ("# NaN is not expected here", False),
        ('print("# NaN is expected here")', False),
    ],
)
def test_only_a_remark_about_a_failure_is_intent(code, is_intentional):
    assert CommentAnalyzer().is_intentional(code) is is_intentional


def test_a_bug_report_is_json_and_one_annotation():
    report = BugReport(
        "a,b.py:12", 1 / x, {"x": (0, math.inf)}, "pole\n::x 5%", {"x": 0.0}, 0.9
    )
    assert json.loads(report.to_json()) == {
        "schema": 1,
        "location": "a,b.py:12",
        "expr": "1 / x",
        "domain": {"x": [0, "inf"]},
        "issue_type": "pole\n::x 5%",
        "counterexample": {"x": 0.0},
        "confidence": 0.9,
    }
    assert report.to_github_annotation() == (
        "::error file=a%2Cb.py,line=12,title=floatproof%3A pole%0A%3A%3Ax 5%25"
        "::pole%0A::x 5%25 in 1 / x at x = 0.0 (confidence 0.90)"
    )


def test_the_issues_of_a_file_can_be_validated(write):
    path = write(
        "model.py",
        """
        def rate(x: float) -> float:
            if not 0.5 <= x <= 1.5:
                raise ValueError
            return 1 / (x - 1)

        def half(x: float) -> float:
            return x / 2
        """,
    )
    analysis = pickle.loads(pickle.dumps(analyze_file(path)))
    (issue,) = analysis.potential_issues
    assert not analysis
    assert (str(issue.expr), issue.location) == ("rate(x)", f"{path}:5")
    assert "ZeroDivisionError" in issue.description
    assert (
        BugValidator().validate(issue.expr, issue.domain, issue.description).is_real_bug
    )
    assert not BugValidator().validate(issue.expr, {"x": (1.25, 2)}, issue.description)
    assert tuple(find_bounds(issue.expr, {"x": (1.25, 2)})) == (2, 4)
    assert CounterexampleVerifier().verify(issue.expr, {"x": 1.25}, 3, "upper")
    with pytest.raises(floatproof.ExpressionError):
        issue.expr + 1


def test_a_broken_file_names_its_line(write):
    with pytest.raises(floatproof.AnalysisError, match="broken.py:2"):
        analyze_file(write("broken.py", "x = 1\ndef f(:\n"))
