"""`auto` against the samplers, on the bugs that are known to break a property."""

from collections import Counter
from statistics import mean, median

from ..planting import SLIPS
from ..records import FINANCE, SAMPLES, WIDTHS, BugRecord, Outcome, Results, run_name
from ..unguarded import SHAPES
from .cells import Block, against_time, caught, duration, percent, table
from .plot import Plot
from .significance import shown, sign_flip

METHODS = ("auto", "fuzz-only", "constants")
FEWEST, MOST = SAMPLES[0], SAMPLES[-1]
COLUMNS = [
    ("auto", FEWEST),
    ("fuzz-only", FEWEST),
    ("fuzz-only", MOST),
    ("constants", FEWEST),
    ("constants", MOST),
]


def outcomes(bugs: list[BugRecord], method: str, samples: int) -> list[Outcome]:
    return [bug["runs"][run_name(method, samples)] for bug in bugs]


def share(bugs: list[BugRecord], method: str, samples: int) -> float:
    return caught(outcomes(bugs, method, samples)) / len(bugs)


def cell(bugs: list[BugRecord], method: str, samples: int) -> str:
    return percent(caught(outcomes(bugs, method, samples)), len(bugs))


def by_samples(bugs: list[BugRecord]) -> list[Block]:
    def times(method: str, samples: int) -> str:
        seconds = [it["seconds"] for it in outcomes(bugs, method, samples)]
        return f"{duration(median(seconds))}, {duration(mean(seconds))}"

    header = ["samples", *(f"`{it}`" for it in METHODS)]
    header += [f"`{it}`: median, mean time" for it in METHODS[:2]]
    rows = [
        [
            f"{n:,}",
            *(cell(bugs, it, n) for it in METHODS),
            *(times(it, n) for it in METHODS[:2]),
        ]
        for n in SAMPLES
    ]
    lines = {it: [(float(n), share(bugs, it, n)) for n in SAMPLES] for it in METHODS}
    ticks = {float(n): f"{n:,}" for n in SAMPLES}
    timed = {f"{it}, {n:,}": outcomes(bugs, it, n) for it, n in COLUMNS[:3]}
    return [
        table(header, rows),
        ("samples", Plot("Bugs caught, by samples", "samples", ticks, lines)),
        ("time", against_time("Bugs caught, by time", timed)),
    ]


def paired(bugs: list[BugRecord]) -> str:
    """`auto` with the fewest samples, against each of the other columns."""
    rows = []
    for method, samples in COLUMNS[1:]:
        pairs = zip(outcomes(bugs, *COLUMNS[0]), outcomes(bugs, method, samples))
        leads = [caught([ours]) - caught([theirs]) for ours, theirs in pairs]
        kernels = Counter[str]()
        for bug, lead in zip(bugs, leads):
            kernels[bug["kernel"]] += lead
        chances = (shown(sign_flip(it)) for it in (leads, kernels.values()))
        rows.append(
            [f"`{method}`, {samples:,}", leads.count(1), leads.count(-1), *chances]
        )
    header = [f"`auto`, {FEWEST}, against", "only `auto`", "only the other"]
    return table([*header, "p by bug", "p by kernel"], rows)


def groups(results: Results, bugs: list[BugRecord]) -> dict[str, list[BugRecord]]:
    proved = {
        it["kernel"]
        for it in results.kernels
        if set(it["properties"].values()) == {"proved"}
    }
    found = {
        f"In {width:g}% of an input's range": [
            it for it in bugs if it["width"] == width
        ]
        for width in WIDTHS
    }
    kinds = {"An input clamped": ["clamped"], "No guard: slips": list(SLIPS)}
    kinds |= {f"No guard: {shape}": [shape] for shape in SHAPES}
    found |= {name: [it for it in bugs if it["kind"] in k] for name, k in kinds.items()}
    return found | {
        "Kernels with every property proved": [
            it for it in bugs if it["kernel"] in proved
        ],
        "The other kernels": [it for it in bugs if it["kernel"] not in proved],
        "The finance set": [
            it for it in results.bugs if it["kernel"] == FINANCE and it["witness"]
        ],
    }


def by_group(results: Results, bugs: list[BugRecord]) -> str:
    header = ["bugs", "number", *(f"`{it}`, {samples:,}" for it, samples in COLUMNS)]
    rows = [
        [name, f"{len(group):,}", *(cell(group, *column) for column in COLUMNS)]
        for name, group in groups(results, bugs).items()
        if group
    ]
    return table(header, rows)


def by_width(bugs: list[BugRecord]) -> Plot:
    bands = {width: [it for it in bugs if it["width"] == width] for width in WIDTHS}
    lines = {
        f"{method}, {n:,}": [
            (width, share(it, method, n)) for width, it in bands.items() if it
        ]
        for method, n in COLUMNS[:4]
    }
    ticks = {width: f"{width:g}%" for width in WIDTHS}
    return Plot("Bugs caught, by the width of the band", "width", ticks, lines)


def counting(results: Results) -> str:
    bugs = [it for it in results.bugs if it["kernel"] != FINANCE]
    sources = Counter(it["witness"]["source"] for it in bugs if it["witness"])
    kernels = len({it["kernel"] for it in bugs if it["witness"]})
    left_out = sum(it["selecting_bugs"] for it in results.kernels)
    unrefereed = sum(not it["is_refereed"] for it in results.kernels)
    return (
        f"Of {len(bugs):,} bugs planted in FPBench, {sources.total():,} count, in {kernels} kernels. "
        f"Aimed sampling gave {sources['aimed']:,} of the witnesses, `fuzz-only` {sources['fuzz-only']:,} "
        f"and `auto` {sources['auto']:,}. Another {left_out:,} bugs were left out because they had selected the properties. "
        f"The referee cannot run {unrefereed} kernels, which got no bugs. "
        f"The referee contradicted floatproof in {len(results.wrong())} runs."
    )


def blocks(results: Results) -> list[Block]:
    bugs = [it for it in results.bugs if it["witness"] and it["kernel"] != FINANCE]
    if not bugs:
        return [counting(results), by_group(results, bugs)]
    return [
        counting(results),
        *by_samples(bugs),
        paired(bugs),
        by_group(results, bugs),
        ("width", by_width(bugs)),
    ]
