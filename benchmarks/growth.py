"""How much longer ten times the work takes, on inputs that invite quadratic time.

python -m benchmarks.growth
"""

import gc
import gzip
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from time import process_time

from memdash.core import MemdashError, Turn
from memdash.importers.load import load_bytes
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind

ROUNDS = 3


def ingest(name: str, turns: Iterable[Turn], budget: int = 256) -> None:
    memory = memory_kind(name).factory(MemoryOptions(budget=budget))
    for turn in turns:
        memory.observe(turn)
    next(iter(memory.recall("Which limit does Gateway have?")), None)


def newest_first(count: int) -> None:
    start = datetime(2026, 1, 1)
    said = (f"The Gateway limit is now {n} requests." for n in range(count))
    ingest("graph", (Turn(n, "Ann", s, start - timedelta(hours=n)) for n, s in enumerate(said, 1)))


def wide_budget(name: str, count: int, budget: int = 100_000) -> None:
    said = (f"Ticket T-{n} is assigned to Team {n % 37} until Friday." for n in range(count))
    ingest(name, (Turn(n, "Ann", text) for n, text in enumerate(said, 1)), budget)


def one_long_turn(name: str, characters: int) -> None:
    text = " ".join(f"Service{n} uses Store{n % 91}." for n in range(characters // 26))
    ingest(name, [Turn(1, "Ann", text)])


def blank_lines(count: int) -> None:
    with suppress(MemdashError):
        load_bytes(gzip.compress(b"Ann: Hello.\nBo: Hello.\n" + b"\n" * count, 1), "chat.txt.gz")


CASES: dict[str, tuple[Callable[[int], None], int]] = {
    "graph: one dated value, updated newest first (turns)": (newest_first, 500),
    **{
        f"{name} at a budget of 100,000 (turns)": (partial(wide_budget, name), 700)
        for name in ("window", "clearing", "compaction")
    },
    "compaction at a budget of 2,000 (turns)": (
        partial(wide_budget, "compaction", budget=2_000),
        2_000,
    ),
    "notes: one long turn (characters)": (partial(one_long_turn, "notes"), 100_000),
    "graph: one long turn (characters)": (partial(one_long_turn, "graph"), 100_000),
    "a gzip of blank lines (lines)": (blank_lines, 2_100_000),
}


def seconds(work: Callable[[int], None], size: int) -> float:
    gc.collect()
    started = process_time()
    work(size)
    return process_time() - started


def main() -> None:
    print(f"Processor time, the best of {ROUNDS} rounds")
    for title, (work, size) in CASES.items():
        # The sizes take turns, so that noise falls on both and the small one is not left in caches.
        rounds = [(seconds(work, size), seconds(work, 10 * size)) for _ in range(ROUNDS)]
        small, large = map(min, zip(*rounds, strict=True))
        print(
            f"{title}: {size:,} in {small:.3f} s, ten times in {large:.3f} s, ×{large / small:.1f}"
        )


if __name__ == "__main__":
    main()
