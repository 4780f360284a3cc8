"""How long a decision takes, and whether a choice keeps its promise on tasks that it never saw.

Usage: python benchmarks/decide.py TAU_BENCH.json [--jobs N]
"""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from memdash.cost.pricing import Pricing
from memdash.decision.plan import plan_for
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.importers.load import load_path
from memdash.replay.spec import Spec
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.decision.words import verdict_of
from memdash.sweep.plan import with_tests
from memdash.sweep.results import Sweep
from memdash.sweep.running import try_all

MINIMUMS = (50, 60, 70, 80, 90)
SPLITS = 20
# With the cache, full history is so cheap on these runs that it is nearly always the choice, and
# it cannot break a promise. Without the cache the other memories have to keep one.
PRICINGS = {"cached": Pricing(), "no cache": Pricing(read_multiplier=1, write_multiplier=1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="tau-bench's results, in their own shape")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    started, arrivals = time.perf_counter(), []
    scenarios = load_path(arguments.runs).scenarios
    swept = try_all(
        with_tests(scenarios, Spec()),
        plan_for(scenarios, Spec(), Pricing()),
        jobs=arguments.jobs,
        arrived=lambda part: arrivals.append(time.perf_counter() - started),
    )
    decision = Decision(swept, points_of(swept, Pricing()), Constraints())
    print(verdict_of(decision).headline)
    print(
        f"{len(swept.trials)} set-ups on {len(scenarios)} runs, {arguments.jobs} jobs: "
        f"{time.perf_counter() - started:.1f} s ({time.process_time():.1f} s of CPU in this "
        f"process). Points arrived at {', '.join(f'{at:.0f}' for at in arrivals)} s."
    )
    time_redraws(decision)
    check_promises(swept)


def time_redraws(decision):
    def seconds(decide):
        started = time.process_time()
        changed = decide()
        verdict_of(changed), accuracy_against_cost(changed).to_json()
        return time.process_time() - started

    seconds(lambda: decision)  # Plotly loads on first use
    pricing = Pricing(model="gpt-5")
    price = seconds(lambda: replace(decision, points=points_of(decision.sweep, pricing)))
    constraint = seconds(lambda: decision.requiring(90))
    print(f"Verdict and chart after a new price: {price:.2f} s; a new minimum: {constraint:.2f} s.")


def check_promises(swept):
    """All the trials of a task go to the same half."""
    task_of = [int(scenario.name.split()[1]) for scenario in swept.scenarios]
    tasks = sorted(set(task_of))
    shuffler = random.Random(0)
    halves = [
        set(tasks[::2]),
        *(set(shuffler.sample(tasks, len(tasks) // 2)) for _ in range(SPLITS)),
    ]
    for name, pricing in PRICINGS.items():
        pairs = []
        for half in halves:
            one, other = (
                decided(
                    swept,
                    [at for at, task in enumerate(task_of) if (task in half) == side],
                    pricing,
                )
                for side in (True, False)
            )
            pairs += [(one, other), (other, one)]
        print(f"\n{name.capitalize()}: accuracy on the other half, less the minimum, in points")
        for minimum in MINIMUMS:
            margins = [margin(one.requiring(minimum), other) for one, other in pairs]
            made = [each for each in margins if each is not None]
            even, odd = ("no choice" if each is None else f"{each:+.1f}" for each in margins[:2])
            choices = [one.requiring(minimum).choice for one, _ in pairs]
            cut = sum(bool(each and each.set_up.budget) for each in choices)
            print(
                f"  {minimum}%: chosen on even tasks {even}, on odd tasks {odd}. Of {len(made)} "
                f"choices ({cut} not full history), {sum(each < -3 for each in made)} fell more "
                f"than 3 short; mean {fmean(made):+.1f}, worst {min(made):+.1f}."
            )


def decided(swept, places, pricing):
    trials = {each: [found[at] for at in places] for each, found in swept.trials.items()}
    half = Sweep(tuple(swept.scenarios[at] for at in places), swept.spec, trials)
    return Decision(half, points_of(half, pricing), Constraints())


def margin(decision, other):
    if not decision.choice:
        return None
    unseen = next(each for each in other.points if each.set_up == decision.choice.set_up)
    return 100 * unseen.share - decision.constraints.min_accuracy


if __name__ == "__main__":
    main()
