import floatproof

CODE = "def area(w: float, h: float) -> float:\n    return w * h\n"


def test_the_report_prints_as_properties_that_hold(tmp_path):
    path = tmp_path / "shapes.py"
    path.write_text(CODE)
    report = floatproof.suggest(path, top=2, ranges={"w": (0, 3), "h": (0, 3)})
    path.write_text(CODE + str(report))
    assert "0.0 <= w" in str(report)
    assert [it.verdict for it in floatproof.prove_all(path)] == ["proved", "proved"]


def test_a_false_candidate_has_its_counterexample(tmp_path):
    (tmp_path / "shapes.py").write_text(CODE)
    ideas = tmp_path / "ideas.txt"
    ideas.write_text("def prop_positive(w: float):\n    assert area(w, 2.0) >= 0\n")
    [result] = floatproof.suggest(tmp_path / "shapes.py", candidates=ideas, top=0)
    assert result.verdict == "refuted"
    assert result.counterexample["w"] < 0
