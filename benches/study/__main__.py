"""python3 -m benches.study run FPBENCH, from the root of the repository."""

import argparse
import re
import sys
from pathlib import Path

from . import properties, run
from .peers.child import Budget
from .records import Results
from .report import page
from .tool import Floatproof, ToolError

ROOT = Path(__file__).parents[2]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def seconds(text: str) -> float:
    if not 0.01 <= float(text) <= 86400:
        raise ValueError(text)
    return float(text)


def parser() -> argparse.ArgumentParser:
    inputs = argparse.ArgumentParser(add_help=False)
    inputs.add_argument("fpbench", type=Path, help="a checkout of FPBench")
    inputs.add_argument(
        "--binary", type=Path, default=ROOT / "target/release/floatproof"
    )
    inputs.add_argument("--properties", type=Path, default=properties.COMMITTED)
    inputs.add_argument("--jobs", type=positive, default=2)
    output = argparse.ArgumentParser(add_help=False)
    output.add_argument("--output", type=Path, default=ROOT / "target/study")

    whole = argparse.ArgumentParser(prog="python3 -m benches.study")
    add = whole.add_subparsers(dest="command", required=True).add_parser
    flag = add("run", parents=[inputs, output], help="run the study").add_argument
    flag("--only", default="", help="a regular expression for kernels, or `finance`")
    flag("--every", type=positive, default=1, help="score only every Nth planted bug")
    flag("--seed", type=positive, default=2)
    flag("--peer-items", type=positive, default=70, help="bugs, and as many proofs")
    flag("--all", action="store_true", help="give the peers every item: it takes hours")
    flag("--peer-seconds", type=seconds, default=3.0, help="of processor time an item")
    flag("--peer-megabytes", type=positive, default=350)
    add("suggest", parents=[inputs], help="write the properties afresh")
    flag = add("publish", parents=[output], help="put a run in the manual").add_argument
    flag("--page", type=Path, default=ROOT / "docs/benchmarks.md")
    return whole


def run_study(options: argparse.Namespace) -> int:
    plan = run.Plan(
        checkout=options.fpbench,
        tool=Floatproof(options.binary.absolute()),
        properties=options.properties,
        only=re.compile(options.only).search,
        every=options.every,
        seed=options.seed,
        jobs=options.jobs,
        budget=Budget(options.peer_seconds, options.peer_megabytes),
        peer_items=None if options.all else options.peer_items,
        output=options.output,
    )
    results = run.study(plan)
    results.save(plan.output)
    print(page.write(results, plan.output))
    problems = results.problems()
    for problem in problems:
        print(f"problem: {problem}", file=sys.stderr)
    return int(bool(problems))


def main() -> int:
    """Exits with 1 if floatproof was wrong or a kernel was lost, and 2 if nothing could be done."""
    options = parser().parse_args()
    try:
        if options.command == "run":
            return run_study(options)
        if options.command == "suggest":
            tool = Floatproof(options.binary.absolute())
            text = run.suggest(options.fpbench, tool, options.jobs)
            options.properties.write_text(text, "utf-8")
        else:
            page.publish(Results.load(options.output), options.page)
    except (OSError, ValueError, re.error, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
