"""How long hindsight tests take to make and to score."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter, process_time

from memdash.conversation.edit import renumbered
from memdash.conversation.model import Scenario
from memdash.importers.load import load_path
from memdash.questions.hindsight import hindsight_tests
from memdash.replay.spec import Spec
from memdash.scoring.summary import summarise
from memdash.sweep.compare import run_benchmark

BUDGET = 1000


def time_a_run(path: Path) -> None:
    wall, cpu = perf_counter(), process_time()
    run = run_benchmark(load_path(path).scenarios, Spec(budget=BUDGET))
    print(
        f"{len(run.scenarios)} runs read and scored at a budget of {BUDGET}: "
        f"{perf_counter() - wall:.1f} s ({process_time() - cpu:.1f} s of CPU)"
    )
    for name, parity in (("Even tasks (tuned on)", 0), ("Odd tasks", 1)):
        part = run_benchmark(tau_tasks(run.scenarios, parity), run.spec)
        print(name, dict(Counter(t.query_type for s in part.scenarios for t in s.hindsight)))
        for memory, summary in summarise(part).items():
            print(f"  {memory:8} calls {summary.evidence}, replies {summary.reply_values}")


def time_growth(scenarios: Sequence[Scenario]) -> None:
    """The same runs end to end, as one ever longer log."""
    for laps in (1, 2, 4):
        turns = [turn for each in scenarios for turn in each.turns] * laps
        log = renumbered(scenarios[0], ((turn, None) for turn in turns))
        started = process_time()
        tests = len(hindsight_tests(log))
        made = process_time()
        run_benchmark([log], Spec(("history",)))
        print(
            f"{len(turns):,} turns: {tests:,} tests made in {made - started:.2f} s of CPU; "
            f"made and scored for full history in {process_time() - made:.2f} s"
        )


def tau_tasks(scenarios: Sequence[Scenario], parity: int) -> list[Scenario]:
    return [each for each in scenarios if int(each.name.split()[1]) % 2 == parity]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tau", type=Path, help="tau-bench's airline results, which are not bundled")
    arguments = parser.parse_args()
    time_a_run(arguments.tau)
    time_growth(load_path(arguments.tau).scenarios)


if __name__ == "__main__":
    main()
