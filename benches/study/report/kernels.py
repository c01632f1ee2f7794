"""The kernels as they are: their properties, their own defects, and what `suggest` gives."""

from collections import Counter

from ..records import FINANCE, KernelRecord, Results
from .cells import Block, duration, percent, table

CHECKS = {
    "finite": "NaN or infinity",
    "accuracy": "Half of the digits lost",
    "termination": "An endless loop",
    "exception": "A failure",
}


def properties(name: str, kernels: list[KernelRecord]) -> str:
    verdicts = Counter(it for kernel in kernels for it in kernel["properties"].values())
    counts = ", ".join(
        f"{count} {verdict}" for verdict, count in verdicts.most_common()
    )
    return f"{name} has {verdicts.total()} properties: {counts or 'none'}."


def suggestions(kernels: list[KernelRecord]) -> str:
    runs = [(it, kernel["title"]) for kernel in kernels if (it := kernel["suggested"])]
    if not runs:
        return ""
    served = sum(it["proved"] > 0 for it, _ in runs)
    seconds, slowest = max((it["seconds"], title) for it, title in runs)
    return (
        f"`suggest` gives a proved property that catches a planted bug for {served} of the "
        f"{len(runs)} loop-free kernels ({percent(served, len(runs))}). "
        f"The slowest, {slowest}, takes {duration(seconds)} on one thread."
    )


def defects(kernels: list[KernelRecord]) -> list[Block]:
    found = [(it, kernel["title"]) for kernel in kernels for it in kernel["defects"]]
    rows = []
    for check, name in CHECKS.items():
        if titles := sorted({title for it, title in found if it["check"] == check}):
            rows.append([name, len(titles), "; ".join(titles)])
    refereed = [it["confirmed"] for it, _ in found if it["confirmed"] is not None]
    summary = (
        f"`scan` finds a defect in {sum(bool(it['defects']) for it in kernels)} of the "
        f"{len(kernels)} kernels, inside their own preconditions. The referee ran "
        f"{len(refereed)} of the NaNs and infinities, and confirmed {sum(refereed)}."
    )
    return [summary, table(["defect", "kernels", "which"], rows)]


def blocks(results: Results) -> list[Block]:
    fpbench = [it for it in results.kernels if it["kernel"] != FINANCE]
    finance = [it for it in results.kernels if it["kernel"] == FINANCE]
    sets = [properties("FPBench", fpbench), properties("The finance set", finance)]
    return [" ".join([*sets, suggestions(fpbench)]), *defects(fpbench)]
