import pytest

import floatproof

CODE = """
def balance(deposit: float, rate: float) -> float:
    return deposit * (1.0 + rate)

def unused(x: float) -> float:
    return x

def prop_never_shrinks(deposit: float, rate: float):
    if 1.0 <= deposit <= 1e6 and 0.0 <= rate <= 0.2:
        assert balance(deposit, rate) >= deposit
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "interest.py").write_text(CODE)
    return tmp_path / "interest.py"


def test_a_survivor_makes_the_report_false(path):
    report = floatproof.mutate(path, kinds=["operator", "constant"])
    verdicts = [it.verdict for it in report]
    assert verdicts == ["unreached", "caught", "caught", "survived"]
    assert not report
    assert "`1.0` becomes `2.0`" in report.findings[0].message


def test_keywords_are_the_flags(path, tmp_path):
    out = tmp_path / "out"
    assert floatproof.mutate(path, kinds="negated", band=(1, 0.01), count=2, emit=out)
    names = sorted(it.name for it in out.glob("*/*.fpcore"))
    assert names == ["balance-negated-0.01-1.fpcore", "balance-negated-1-1.fpcore"]
    with pytest.raises(floatproof.OptionError, match=r"0\.001 to 1"):
        floatproof.mutate(path, band=5)
