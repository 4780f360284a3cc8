"""The time that the cost replay takes as a conversation grows, and that a new price takes.

python -m benchmarks.cost_replay [--turns 1000,10000] [--memory history,rag,graph] [--jobs N]
"""

import argparse
import time
from dataclasses import replace
from itertools import cycle, islice

from benchmarks.datasets import bundled
from memdash.conversation.model import Scenario
from memdash.cost.bills import price_requests
from memdash.cost.pricing import Pricing
from memdash.memories.registry import DEFAULT_MEMORIES
from memdash.replay.spec import Spec
from memdash.sweep.compare import request_logs

CASTS = {
    "a user and an assistant": ("user", "assistant"),
    "three agents, who answer every turn": ("Planner", "Coder", "Reviewer"),
}


def long_conversation(turns: int, speakers: tuple[str, ...]) -> Scenario:
    """The bundled chats end to end, over and over."""
    said = islice(cycle(turn for chat in bundled("chat") for turn in chat.turns), turns)
    entries = (
        replace(turn, number=index + 1, speaker=speakers[index % len(speakers)])
        for index, turn in enumerate(said)
    )
    return Scenario("long", tuple(entries))


def measure(scenario: Scenario, spec: Spec, jobs: int | None) -> str:
    started, cpu = time.perf_counter(), time.process_time()
    logs = request_logs([scenario], spec, jobs=jobs or None)
    replayed, cpu = time.perf_counter(), time.process_time() - cpu
    bills = price_requests(logs, Pricing())
    priced = time.perf_counter()
    if failed := [bill.error for bill in bills if bill.error]:
        raise SystemExit("\n".join(failed))
    how = f"{cpu:.2f} s of CPU" if jobs == 1 else "on workers, with their start-up"
    return (
        f"{len(scenario.turns):>7,} turns, {bills[0].requests:>6,} requests a memory: "
        f"replay {replayed - started:.2f} s ({how}), a new price {priced - replayed:.3f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", default="1000,10000")
    parser.add_argument("--memory", default=",".join(DEFAULT_MEMORIES))
    parser.add_argument("--jobs", type=int, help="by default, as memdash cost chooses")
    arguments = parser.parse_args()
    spec = Spec(tuple(arguments.memory.split(",")))
    measure(long_conversation(20, ("user", "assistant")), spec, 1)  # pays for the imports
    for title, speakers in CASTS.items():
        print(f"{', '.join(spec.memories)}: {title}")
        for turns in arguments.turns.split(","):
            print(measure(long_conversation(int(turns), speakers), spec, arguments.jobs))


if __name__ == "__main__":
    main()
