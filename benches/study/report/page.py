"""The whole report, on its own or inside the manual."""

import textwrap
from pathlib import Path

from ..records import Results, RunRecord
from . import detection, kernels, peers
from .cells import Block

START, END = (
    "<!-- The study writes from here. -->",
    "<!-- The study writes to here. -->",
)
PLOTS = "study"


def cost(run: RunRecord) -> str:
    commit, stages = run["fpbench_commit"], run["stage_seconds"]
    corpus = (
        f"FPBench {commit[:9]}"
        if commit
        else f"benchmarks of digest {run['fpbench_digest']}"
    )
    return (
        f"This run, on {corpus} with seed {run['seed']}, took {sum(stages.values()):.0f} s in "
        f"{run['jobs']} processes, of which {stages['peers']:.0f} s went to the peers. "
        f"All of its processes together peaked at {run['peak_megabytes']:.0f} MB."
    )


def markdown(results: Results, folder: Path) -> str:
    """For a page in `folder`, where it also writes the plots."""
    blocks: list[Block] = [
        "### Bugs caught",
        cost(results.run),
        *detection.blocks(results),
    ]
    blocks += ["### Peers", *peers.blocks(results)]
    blocks += ["### The kernels without planted bugs", *kernels.blocks(results)]
    (folder / PLOTS).mkdir(exist_ok=True)
    parts = []
    for block in blocks:
        if isinstance(block, tuple):
            name, plot = block
            (folder / PLOTS / f"{name}.svg").write_text(plot.svg(), "utf-8")
            parts.append(f"![{plot.title}]({PLOTS}/{name}.svg)")
        elif block.startswith("|"):
            parts.append(block)
        else:
            parts.append(textwrap.fill(block, 128, break_on_hyphens=False))
    return "\n\n".join(parts)


def write(results: Results, folder: Path) -> str:
    text = markdown(results, folder)
    (folder / "report.md").write_text(f"{text}\n", "utf-8")
    return text


def publish(results: Results, page: Path) -> None:
    before, _, rest = page.read_text("utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"{page} lacks `{START}` or `{END}`")
    text = markdown(results, page.parent)
    page.write_text(f"{before}{START}\n\n{text}\n\n{END}{after}", "utf-8")
