"""The table and the source: by keyboard, in the dark, narrow, large and with hostile text."""

import json

import pytest
from playwright.sync_api import expect

PROVE = "prove . --effort 0.02 --samples 500 --smt off"
FILES = {
    "a.fpcore": """(FPCore prop_square (x) :pre (<= 0 x 1) (<= (* x x) 2))
(FPCore prop_grows (x)
  (< x
     (+ x 1)))
""",
    "b.fpcore": "(FPCore prop_below (x y) :pre (<= 0 x y 9) (< x 5))\n",
    "c.fpcore": "(FPCore broken (x)\n",
}
NAMES = ["c.fpcore", "prop_grows", "prop_below", "prop_square"]

# The least contrast between any text and what lies behind it, as WCAG 2 defines it.
LEAST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
      .map((it) => it / 255)
      .map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (it) => it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : [];
  const hasText = (it) => [...it.childNodes].some((node) => node.data?.trim());
  const ratio = (it) => {
    const style = getComputedStyle(it);
    const ink = it instanceof SVGElement ? style.fill : style.color;
    const [back, front] = [luminance(behind(it)), luminance([ink])];
    return Math.max(back / front, front / back);
  };
  const shown = [...document.body.querySelectorAll("*")].filter((it) => it.checkVisibility());
  return [Math.min(...shown.filter(hasText).map(ratio)), luminance(behind(document.body))];
}"""


def names(page):
    return page.locator(".opener")


def test_filters_and_order(floatproof, visit):
    page = visit(floatproof(PROVE, FILES))
    expect(names(page)).to_have_text(NAMES)
    expect(page.locator(".tally li")).to_have_text(["1 error", "2 refuted", "1 proved"])
    page.get_by_label("Verdict").select_option("refuted")
    expect(names(page)).to_have_text(["prop_grows", "prop_below"])
    page.get_by_role("button", name="Name").click()
    expect(names(page)).to_have_text(["prop_below", "prop_grows"])
    page.get_by_role("button", name="Name").click()
    expect(names(page)).to_have_text(["prop_grows", "prop_below"])
    page.locator("#file").select_option("./b.fpcore")
    expect(names(page)).to_have_text(["prop_below"])
    page.get_by_role("searchbox").fill("grows")
    expect(page.get_by_role("status")).to_have_text("0 rows, out of 4")


def test_keyboard_leads_to_the_source_and_back(floatproof, visit):
    page = visit(floatproof(PROVE, FILES))
    press, focused = page.keyboard.press, page.locator(":focus")
    press("/")
    page.keyboard.type("REFUTED rounding")
    expect(names(page)).to_have_text(["prop_grows"])
    press("ArrowDown")
    expect(focused).to_have_css("outline-style", "solid")
    press("Enter")
    expect(page.locator(".details")).to_have_count(0)
    press("Space")
    expect(page.locator(".details")).to_contain_text("floatproof eval")
    for _ in range(3):
        press("Tab")
    expect(focused).to_have_text("./a.fpcore:4")
    press("Enter")
    expect(focused).to_have_id("line-4")
    expect(focused.locator("mark")).to_have_text("(+ x 1)")
    expect(focused).to_be_in_viewport()

    press("/")
    page.keyboard.type("nothing matches this")
    page.locator("#line-4").focus()
    press("Tab")
    press("Enter")
    expect(focused).to_have_attribute("aria-expanded", "true")
    expect(focused).to_have_text("prop_grows")
    press("ArrowDown")
    expect(focused).to_have_text("prop_below")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_each_scheme(floatproof, visit, scheme):
    page = visit(floatproof(PROVE, FILES), scheme)
    contrast, background = page.evaluate(LEAST_CONTRAST)
    assert contrast >= 4.5
    assert (background < 0.1) == (scheme == "dark")


def test_a_narrow_screen_needs_no_sideways_scrolling(floatproof, visit):
    page = visit(floatproof(PROVE, FILES), width=320)
    expect(page.locator("figure").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_without_javascript_there_is_a_table(floatproof, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(floatproof(PROVE, FILES).as_uri())
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(NAMES)
    expect(page.get_by_text("floatproof eval").first).to_be_visible()
    expect(page.get_by_role("searchbox")).to_be_hidden()
    page.close()


def test_hostile_text_stays_text(floatproof, visit, browser):
    markup = "<!--<script></script><img src=x onerror=alert(1)>&amp;"
    line = f'    assert "{markup}\x1b\u202e😀" and x < 5'
    files = {
        "<b>'&.py": f"def prop_small(x: float):\n{line}\n",
        "a.fpcore": f'(FPCore (x) :name "{markup}\u202e" :pre (<= 0 x 1) (/ 1 x))',
    }
    page = visit(floatproof(f"{PROVE} --no-replay", files))
    shown = line.replace("\x1b", r"\u{1b}").replace("\u202e", r"\u{202e}")
    assert page.locator("#line-2 code").text_content() == shown
    expect(page.locator("#line-2 mark")).to_have_text(shown.strip())
    expect(page.locator(".result a")).to_have_text("./<b>'&.py:1")
    assert page.locator("img").count() == 0

    report = floatproof("scan a.fpcore --checks finite")
    expect(names(visit(report))).to_have_text([markup + r"\u{202e}"])
    assert not {"\x1b", "\u202e"} & set(report.read_text(encoding="utf-8"))
    plain = browser.new_page(java_script_enabled=False)
    plain.goto(report.as_uri())
    expect(plain.locator("tbody td:nth-child(2)")).to_have_text(markup + r"\u{202e}")
    plain.close()


def test_the_policy_stops_another_script(floatproof, visit):
    report = floatproof(PROVE, FILES)
    other = "<script>document.title = 'ran'</script></body>"
    report.write_bytes(report.read_bytes().replace(b"</body>", other.encode()))
    expect(visit(report)).to_have_title("floatproof prove: incomplete")
    assert "Content Security Policy" in visit.faults.pop()


def test_ten_thousand_results(floatproof, visit):
    saved = floatproof("prove b.fpcore --smt off", FILES, "json")
    report = json.loads(saved.read_text())
    [result] = report["results"]
    report["results"] = [
        {**result, "function": f"prop_{n}", "line": n, "failure": None}
        for n in range(1, 10_001)
    ]
    saved.write_text(json.dumps(report))
    source = {"b.fpcore": "".join(f"; number {n}\n" for n in range(1, 10_001))}
    page = visit(floatproof("merge report.json --source .", source))
    expect(page.get_by_role("status")).to_have_text("1–50 of 10,000 rows")
    # What makes it quick is that the page never holds more than a screenful.
    assert page.locator("*").count() < 5000
    page.get_by_role("button", name="Next").click()
    expect(names(page).first).to_have_text("prop_51")
    page.locator("#filter").fill("prop_9876")
    page.locator(".result a").click()
    expect(page.locator(":focus")).to_contain_text("; number 9876")
    page.locator("#line-9877 + .annotation a").click()
    expect(page.get_by_role("status")).to_have_text("9,851–9,900 of 10,000 rows")
    expect(page.locator(":focus")).to_have_text("prop_9877")
