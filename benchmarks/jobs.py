"""How much faster `memdash run FILE` is with two jobs than with one.

python -m benchmarks.jobs LOCOMO_FILE [further flags for memdash run]
"""

import json
import subprocess
import sys
from statistics import median
from time import perf_counter

ROUNDS = 3


def timed_run(arguments: list[str], jobs: int) -> tuple[float, list[dict[str, object]]]:
    """The whole command's seconds, start-up included, and its outcomes without their timings."""
    command = [sys.executable, "-m", "memdash", "run", *arguments, "--json", f"--jobs={jobs}"]
    started = perf_counter()
    done = subprocess.run(command, capture_output=True)
    seconds = perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr.decode())
    outcomes = json.loads(done.stdout)["outcomes"]
    return seconds, [outcome | {"latency_ms": None} for outcome in outcomes]


def main(arguments: list[str]) -> None:
    if not arguments:
        sys.exit(__doc__)
    _, expected = timed_run(arguments, 1)  # also warms the disk caches
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(ROUNDS):
        for jobs, times in seconds.items():
            taken, outcomes = timed_run(arguments, jobs)
            if outcomes != expected:
                sys.exit(f"--jobs {jobs} gave other outcomes than the first run.")
            times.append(taken)
    one, two = median(seconds[1]), median(seconds[2])
    print(f"{len(expected):,} outcomes, the same in every run; medians of {ROUNDS}")
    print(f"1 job: {one:.1f} s, 2 jobs: {two:.1f} s, {one / two:.2f} times as fast")


if __name__ == "__main__":
    main(sys.argv[1:])
