"""Steps kept against the bill, on agents' logs: `python -m benchmarks.steps_kept LOGS...`.

Each of LOGS is a file or a folder. A bill is a share of that of full history, cached and never
compacted, and includes the requests that fetch a lost source again.
"""

import argparse
import re
from pathlib import Path

from memdash.core import Snippet, Turn
from memdash.cost.pricing import Pricing
from memdash.decision.plan import plan_for, suitable_budgets
from memdash.decision.points import Point, points_of
from memdash.importers.load import load_path
from memdash.library.choice import chosen_spec
from memdash.sweep.plan import with_tests
from memdash.sweep.running import try_all

ENOUGH = 0.95
_ID = re.compile(r"[\w./@-]*(?:\d|\w[_./]\w|[a-z][A-Z]|[A-Z]{5})[\w./@-]*")


class OnlyIds:
    """The stupidest thing that could pass: every id, path and figure, newest first."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def observe(self, turn: Turn) -> None:
        for word in filter(_ID.fullmatch, re.findall(r"[\w./@-]{3,200}", turn.body)):
            self._seen.pop(word, None)
            self._seen[word] = turn.number

    def recall(self, question: str) -> list[Snippet]:
        return [Snippet(" ".join(list(self._seen)[:-400:-1]), ())]

    def contents(self) -> list[Snippet]:
        return self.recall("")


def report(path: Path, memories: list[str], budgets: list[int], jobs: int) -> None:
    spec = chosen_spec([OnlyIds if name == "ids" else name for name in memories], {})
    scenarios = load_path(path).scenarios
    budgets = budgets or list(suitable_budgets(scenarios))
    plan = plan_for(scenarios, spec, Pricing(), memories=spec.memories, budgets=budgets)
    points = points_of(try_all(with_tests(scenarios, spec), plan, jobs=jobs), Pricing())
    whole = points[0].bill.cached_usd

    def figures(point: Point) -> str:
        return f"{point.share:.1%}, {point.bill.usd / whole:.3f}"

    print(
        f"\n{path}: {points[0].rate.total:,} tests in {len(points[0].tally.totals)} conversations"
    )
    print(f"| Memory | {' | '.join(f'{each:,}' for each in plan.budgets)} | Cheapest at 95% |")
    for name in dict.fromkeys(each.set_up.memory for each in points):
        own = [each for each in points if each.set_up.memory == name]
        enough = [each for each in own if each.share >= ENOUGH and not each.faults]
        best = min(enough, key=lambda each: each.bill.usd, default=None)
        cheapest = f"{figures(best)} at {best.set_up.budget}" if best else "none"
        print(f"| `{name}` | {' | '.join(map(figures, own))} | {cheapest} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--memories", nargs="+", default=["clearing", "working-set"], help="or ids")
    parser.add_argument("--budgets", nargs="+", type=int, default=[])
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for path in arguments.logs:
        report(path, arguments.memories, arguments.budgets, arguments.jobs)


if __name__ == "__main__":
    main()
