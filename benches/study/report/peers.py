"""floatproof beside its peers, on the same items."""

from collections import Counter
from statistics import mean, median

from ..records import Outcome, PeerRecord, Result, Results
from .cells import Block, against_time, duration, table

OURS = "floatproof"
LISTED = 5


def column(items: list[PeerRecord], tool: str) -> list[Outcome]:
    return [item["tools"][tool] for item in items]


def slower(theirs: float, process: float, clock: float) -> str:
    return f"{theirs / process:,.1f} ({theirs / max(clock, 1e-6):,.0f})"


def ratios(items: list[PeerRecord], tool: str, goal: Result) -> list[str]:
    if tool == OURS:
        return ["", ""]
    times = [
        (it["tools"][tool]["seconds"], it["tools"][OURS]["seconds"], it["own_seconds"])
        for it in items
    ]
    results = ({it["tools"][name]["result"] for name in (tool, OURS)} for it in items)
    both = [it for it, result in zip(times, results) if result == {goal}]
    overall = slower(*map(mean, zip(*times)))
    return [overall, slower(*map(median, zip(*both))) if both else ""]


def row(items: list[PeerRecord], tool: str, goal: Result) -> list[object]:
    results = Counter(it["result"] for it in column(items, tool))
    won = results.pop(goal, 0)
    rest = ", ".join(
        f"{count} {'proved though false' if result == 'proved' else result}"
        for result, count in results.most_common()
    )
    time = duration(mean(it["seconds"] for it in column(items, tool)))
    if tool == OURS:
        time += f" ({duration(mean(it['own_seconds'] for it in items))})"
    name = "cvc5, over the reals" if tool == "cvc5" else tool
    return [name, f"{won} of {len(items)}", rest, time, *ratios(items, tool, goal)]


def comparison(items: list[PeerRecord], goal: Result) -> str:
    header = ["tool", goal, "the rest", "mean time", "times floatproof's"]
    header.append("the same for medians, where both succeed")
    return table(header, [row(items, tool, goal) for tool in items[0]["tools"]])


def wins(items: list[PeerRecord], goal: Result) -> list[list[object]]:
    """For each peer, the items that only it settles, and those that it settles sooner."""
    rows: list[list[object]] = []
    for tool in [it for it in items[0]["tools"] if it != OURS]:
        only, sooner = [], []
        for item, ours, theirs in zip(items, column(items, OURS), column(items, tool)):
            name = f"`{item['bug'] or item['property']}`"
            if theirs["result"] == goal and ours["result"] != goal:
                only.append(name)
            elif theirs["result"] == goal and theirs["seconds"] < ours["seconds"]:
                sooner.append(name)
        if only or sooner:
            rows.append([f"{tool}: {goal}", listed(only), listed(sooner)])
    return rows


def listed(names: list[str]) -> str:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(names[:LISTED]) + more or "none"


def blocks(results: Results) -> list[Block]:
    run = results.run
    versions = ", ".join(
        f"{name} {it or 'was not run'}" for name, it in run["versions"].items()
    )
    budget = (
        f"Each tool has {run['peer_seconds']:g} s for an item, and each peer "
        f"{run['peer_megabytes']} MB. Versions: {versions}. "
        "Figures in brackets use floatproof's own clock, which leaves out starting and reading."
    )
    found: list[Block] = [budget]
    bugs = [it for it in results.peers if it["bug"]]
    proofs = [it for it in results.peers if not it["bug"]]
    rows = []
    if bugs:
        lines = {it: column(bugs, it) for it in bugs[0]["tools"] if it != "cvc5"}
        plot = against_time("Bugs caught by each tool, by time", lines)
        found += [comparison(bugs, "caught"), ("peers", plot)]
        rows += wins(bugs, "caught")
    if proofs:
        found.append(comparison(proofs, "proved"))
        rows += wins(proofs, "proved")
    header = ["where a peer wins", "floatproof does not", "floatproof is slower"]
    return [*found, table(header, rows) if rows else "No peer wins on any item."]
