"""Cost replay: 10,000 turns within 10 s, in time that is linear in the turns.

python -m benchmarks.cost_replay [--turns 1000,10000] [--memory history,rag,graph]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from typing import TypeVar

from memdash.bench.bills import price_requests
from memdash.bench.parts import Parts
from memdash.bench.requests import replay_requests
from memdash.bench.run import Spec
from memdash.cost.pricing import Pricing
from memdash.memories.registry import DEFAULT_MEMORIES
from memdash.scenario.bundled import bundled_scenarios
from memdash.scenario.model import Scenario

Result = TypeVar("Result")


def long_conversation(turns: int) -> Scenario:
    """The bundled chats end to end, over and over. Every speaker is an agent: the worst case."""
    chats = [each for each in bundled_scenarios() if each.collection == "chat"]
    said = islice(cycle(turn for chat in chats for turn in chat.turns), turns)
    return Scenario("long", tuple(replace(turn, number=n) for n, turn in enumerate(said, 1)))


def timed(work: Callable[[], Result]) -> tuple[Result, str]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, f"{time.perf_counter() - wall:6.2f} s ({time.process_time() - cpu:.2f} s CPU)"


def measure(turns: int, memories: tuple[str, ...]) -> None:
    scenarios, pricing = [long_conversation(turns)], Pricing()
    logs, replaying = timed(lambda: replay_requests(scenarios, Spec(memories), Parts()))
    bills, repricing = timed(lambda: price_requests(logs, pricing))
    if failed := [bill.error for bill in bills if bill.error]:
        raise SystemExit("\n".join(failed))
    print(f"{turns:>7,} turns, {bills[0].requests:>7,} requests a memory: ", end="")
    print(f"replay {replaying}, a new price {repricing}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", default="1000,3000,10000")
    parser.add_argument("--memory", default=",".join(DEFAULT_MEMORIES))
    arguments = parser.parse_args()
    memories = tuple(arguments.memory.split(","))
    price_requests(replay_requests([long_conversation(20)], Spec(memories), Parts()), Pricing())
    print(f"{', '.join(memories)}, after imports")
    for turns in arguments.turns.split(","):
        measure(int(turns), memories)


if __name__ == "__main__":
    main()
