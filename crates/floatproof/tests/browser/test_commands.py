"""What the page shows for each command, and its plots."""

import re
import sys

from playwright.sync_api import expect

GROWTH = {"a.fpcore": "(FPCore growth (x) :pre (<= 0 x 1)\n  (log (+ 1 x)))\n"}

# The class of the cell that is drawn at the middle of the ring.
UNDER_RING = """(plot) => {
  const { cx, cy } = plot.querySelector(".ring");
  const point = new DOMPoint(cx.baseVal.value, cy.baseVal.value);
  const cells = [...plot.querySelectorAll("[class^=cell-]")];
  return cells.filter((it) => it.isPointInFill(point)).map((it) => it.classList[0]);
}"""


def box(plot, selector):
    return plot.locator(selector).evaluate(
        "it => { const { x, y, width } = it.getBBox(); return { x, y, width }; }"
    )


def test_prove_zooms_in_on_a_narrow_failure(floatproof, visit):
    text = """(FPCore prop_gap (x y) :pre (<= 0 y x 100)
      (not (and (< 41.0000001 x 41.0000002) (> y 10))))"""
    page = visit(floatproof("prove a.fpcore --smt off", {"a.fpcore": text}))
    whole = page.get_by_role("img", name="Across the domain: x from 0 to 100")
    close = page.get_by_role("img", name="Close to the counterexample: x from 41")
    for plot in whole, close:
        assert plot.evaluate(UNDER_RING) == ["cell-f"]
    expect(whole.locator(".cell-u")).to_be_visible()
    assert box(close, ".cell-f")["width"] > 10 * box(whole, ".cell-f")["width"]

    readout = page.locator(".readout").first
    expect(readout).to_have_text(re.compile(r"x = 41\.0000001.*: fails"))
    whole.press("ArrowRight")
    expect(readout).to_have_text(re.compile(r"x = 4[2-5].*: passes"))


def test_bounds_draws_the_errors_under_the_certified_bound(floatproof, visit):
    text = "(FPCore mix (a b) :pre (and (<= 1 a 2) (<= 1 b 1000)) (* (+ a 0.1) b))"
    page = visit(floatproof("bounds a.fpcore --effort 0.02", {"a.fpcore": text}))
    plot = page.get_by_role("img", name="Absolute error")
    expect(plot).to_have_accessible_name(re.compile("for b from 1 to 1000.*certified"))
    assert 0 <= box(plot, ".points")["y"] - box(plot, ".bound")["y"] < 30
    assert box(plot, ".points")["width"] > 300
    page.get_by_label("against").first.select_option("a")
    expect(plot).to_have_accessible_name(re.compile("for a from 1 to 2"))
    expect(page.get_by_role("region", name="Bounds")).to_contain_text("at most2100.0")


def test_scan_plots_the_loss_of_accuracy(floatproof, visit):
    page = visit(floatproof("scan a.fpcore --checks accuracy", GROWTH))
    expect(page.locator(".details")).to_contain_text("log1p")
    plot = page.get_by_role("img", name="Through the reported input")
    points = re.findall(r"M(\S+) (\S+?)h", plot.locator(".points").get_attribute("d"))
    heights = [y for _, y in sorted((float(x), float(y)) for x, y in points)]
    # The error falls as x grows, and heights count from the top.
    assert max(heights[:20]) + 100 < min(heights[-20:])


def test_eval_lists_each_step(floatproof, visit):
    page = visit(floatproof("eval a.fpcore 1e-10 --trace", GROWTH))
    trace = page.get_by_role("region", name="Trace")
    expect(trace.locator("td:nth-child(3)")).to_have_text(["(+ 1 x)", "(log (+ 1 x))"])
    trace.get_by_role("link").last.click()
    expect(page.locator(":focus")).to_have_id("line-2")


def test_check_marks_an_error_and_merge_notices_changed_source(floatproof, visit):
    files = {"a.fpcore": "(FPCore f (x)\n  (+ x TRUE))\n"}
    page = visit(floatproof("check a.fpcore", files))
    expect(page.locator("#line-2 + .annotation")).to_contain_text("expected a number")
    expect(page.locator("#stale")).to_be_hidden()

    floatproof("prove a.fpcore", {"a.fpcore": "(FPCore prop_f (x) (< x 5))"}, "json")
    page = visit(floatproof("merge report.json --source .", GROWTH))
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)


def test_fuzz_marks_the_line_that_raises(floatproof, visit):
    files = {"a.py": "def half(n: int):\n    return n // 2\n"}
    page = visit(floatproof(f"fuzz a.py --samples 5 --python {sys.executable}", files))
    expect(page.locator(".result .badge")).to_have_text("failed")
    note = page.locator("#line-2 + .annotation")
    expect(note).to_contain_text("half(n=None) raises TypeError")


def test_mutate_plots_the_scores_and_marks_the_survivors(floatproof, visit):
    text = """(FPCore tight (x) :pre (<= 1 x 2) (* x 2))
(FPCore loose (x) :pre (<= 1 x 2) (* x 3))
(FPCore prop_tight (x) :pre (<= 1 x 2) (== (tight x) (+ x x)))
(FPCore prop_loose (x) :pre (<= 1 x 2) (> (loose x) 0))"""
    command = "mutate a.fpcore --kinds larger,negated --band 1,0.01 --count 4"
    page = visit(floatproof(command, {"a.fpcore": text}))
    expect(page.get_by_role("heading", name="Mutation score: 75%")).to_be_visible()
    scores = {
        "By function": ["loose50%2/4", "tight100%4/4"],
        "By kind": ["larger50%2/4", "negated100%4/4"],
        "By width": ["1%75%3/4", "0.01%75%3/4"],
    }
    for title, rows in scores.items():
        expect(page.get_by_role("table", name=title).locator("tr")).to_have_text(rows)
    bar = page.get_by_role("img", name="3 caught, 1 survived").first
    assert round(box(bar, ".caught")["width"] / box(bar, ".survived")["width"]) == 3

    page.locator("#line-2 + .annotation", has_text="survived").get_by_role(
        "link"
    ).click()
    expect(page.locator(":focus")).to_have_text("loose")
    expect(page.locator(".details")).to_contain_text("Mutant gives")
    page.get_by_role("button", name="1 more on this line").last.press("Enter")
    expect(page.locator(":focus").locator("..")).to_contain_text("caught loose")


def test_suggest_gives_text_to_paste(floatproof, visit):
    wrong = (
        '(FPCore prop_wrong (x) :name "</script>"\n  :pre (<= 1 x 2) (< (twice x) 3))'
    )
    files = {
        "a.fpcore": "(FPCore twice (x) :pre (<= 1 x 2) (* x 2))",
        "more.txt": wrong,
    }
    page = visit(floatproof("suggest a.fpcore --candidates more.txt --top 1", files))
    expect(page.locator(".result .badge")).to_have_text(["proved", "dropped"])
    expect(page.locator(".details")).to_contain_text("planted bugs")
    page.get_by_role("button", name="prop_wrong").click()
    expect(page.locator(".details").last).to_contain_text("Counterexample")
    page.get_by_role("button", name="Copy").last.click()
    assert page.evaluate("getSelection().toString()") == wrong
