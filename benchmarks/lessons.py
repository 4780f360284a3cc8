"""How often each memory finds the lesson that a question needs.

python -m benchmarks.lessons [--budget 256] [--no-embeddings]

The check scenario was written after the reflective memory. Don't study its misses or tune on it.
"""

import argparse
from dataclasses import replace

from benchmarks import datasets
from memdash.memories.options import DEFAULT_BUDGET
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.scoring.statistics import Rate
from memdash.sweep.compare import run_benchmark

MEMORIES = ("reflective", "rag", "graph")


def print_row(title: str, run: Run, scenarios: set[str], word: str = "") -> None:
    rates = (
        Rate.of(
            outcome.evidence_found
            for outcome in run.outcomes
            if outcome.memory == memory
            and outcome.scenario in scenarios
            and outcome.query_type == "lesson"
            and word in outcome.question
        )
        for memory in MEMORIES
    )
    print(f"  {title:<32}" + "".join(f"{rate!s:>16}" for rate in rates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    parser.add_argument("--no-embeddings", action="store_true")
    arguments = parser.parse_args()
    bundled = datasets.bundled("episodes")
    studied, check = datasets.folder("lessons")
    spec = Spec(MEMORIES, arguments.budget)
    for embeddings in (False,) if arguments.no_embeddings else (False, True):
        run = run_benchmark([*bundled, studied, check], replace(spec, embeddings=embeddings))
        title = f"Evidence found, {'with' if embeddings else 'no'} embeddings"
        print(f"{title:<34}" + "".join(f"{memory:>16}" for memory in MEMORIES))
        names = {scenario.name for scenario in bundled}
        for name in sorted(names):
            print_row(name, run, {name})
        print_row("both bundled", run, names)
        print_row(f"{studied.name} (tuned on)", run, {studied.name})
        print_row(f"{check.name} (check)", run, {check.name})
        print_row('"finance" found for "fintech"', run, names, "fintech")


if __name__ == "__main__":
    main()
