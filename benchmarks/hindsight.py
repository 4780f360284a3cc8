"""How long hindsight tests take to make and to score, and a sample of them for a judge."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter, process_time

from memdash.conversation.edit import renumbered
from memdash.conversation.model import Query, Scenario
from memdash.conversation.needs import places
from memdash.importers.load import load_path
from memdash.questions.hindsight import hindsight_tests
from memdash.replay.spec import Spec
from memdash.scoring.summary import summarise
from memdash.sweep.compare import run_benchmark

BUDGET = 1000
SAMPLE_SIZE = 100
SEED = 12
AROUND = 200  # characters shown on each side of a value
LONGEST_SHOWN = 1200
UNTUNED_CODING_FOLDER = "*deep-manifest"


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


def write_sample(groups: Sequence[Sequence[Scenario]], path: Path) -> None:
    """An even share from each group of logs, as far as each has that many tests."""
    chooser, sample = random.Random(SEED), list[tuple[Scenario, Query]]()
    pools = [[(log, test) for log in logs for test in hindsight_tests(log)] for logs in groups]
    for left, pool in zip(range(len(pools), 0, -1), sorted(pools, key=len), strict=True):
        sample += chooser.sample(pool, min(len(pool), (SAMPLE_SIZE - len(sample)) // left))
    chooser.shuffle(sample)
    cases = (f"## Test {n}\n\n" + "\n\n".join(case(*each)) for n, each in enumerate(sample, 1))
    path.write_text("\n\n".join(cases) + "\n", encoding="utf-8")
    print(f"{len(sample)} of {' + '.join(str(len(pool)) for pool in pools)} tests are in {path}")


def case(log: Scenario, test: Query) -> Iterator[str]:
    reply = log.turn_by_number[test.number].line
    yield f"{log.name}, turn {test.number}, {test.query_type}. Values: {', '.join(test.needs)}"
    yield f"The message being answered:\n{quoted(test.text)}"
    yield f"The agent's turn:\n{quoted(reply)}"
    for value, number in zip(test.needs, test.stood_in, strict=True):
        if not any(end <= LONGEST_SHOWN for _, end in places(reply, value)):
            yield f"{value} further on in the agent's turn:\n{around(reply, value)}"
        earlier = log.turn_by_number[number]
        yield f"{value} in turn {number} ({earlier.speaker}):\n{around(earlier.body, value)}"


def around(text: str, value: str) -> str:
    start, end = next(places(text, value), (0, 0))
    return quoted(text[max(start - AROUND, 0) : end + AROUND])


def quoted(text: str) -> str:
    more = f" [{len(text) - LONGEST_SHOWN:,} more characters]" if len(text) > LONGEST_SHOWN else ""
    return f"> {' '.join(text[:LONGEST_SHOWN].split())}{more}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tau", type=Path, help="tau-bench's airline results, which are not bundled")
    parser.add_argument("--coding", type=Path, help="claude-code-log's real_projects folder")
    parser.add_argument("--sample", type=Path, help="write tests from the untuned logs here")
    arguments = parser.parse_args()
    if not arguments.sample:
        time_a_run(arguments.tau)
        time_growth(load_path(arguments.tau).scenarios)
        return
    groups = [tau_tasks(load_path(arguments.tau).scenarios, 1)]
    if arguments.coding:
        folders = sorted(arguments.coding.glob(UNTUNED_CODING_FOLDER))
        groups.append([log for folder in folders for log in load_path(folder).scenarios])
    write_sample(groups, arguments.sample)


if __name__ == "__main__":
    main()
