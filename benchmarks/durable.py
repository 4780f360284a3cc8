"""How long a durable graph takes from reopening to its first recall, beside an older memdash.

    python -m benchmarks.durable [--beside CHECKOUT] [--turns 20000]

Each figure is the processor time of a new process, with its imports done beforehand.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from memdash.questions.generator import Settings, generate

ROUNDS = 3
HERE = Path(__file__).parents[1]
WRITE = """
import json, sys, time, memdash
turns = json.load(open("turns.json"))
with memdash.AgentMemory("graph", path=sys.argv[1]) as memory:
    # Waiting for the disk after each turn would take most of the benchmark's time.
    memory._file._database._connection.execute("PRAGMA synchronous = OFF")
    started = time.process_time()
    for speaker, text in turns:
        memory.observe(speaker, text)
    print(time.process_time() - started)
"""
REOPEN = """
import sys, time, memdash
with memdash.AgentMemory("graph", path="warm-up.sqlite") as memory:
    memory.recall(sys.argv[2])
started = time.process_time()
with memdash.AgentMemory("graph", path=sys.argv[1]) as memory:
    assert memory.recall(sys.argv[2])
    print(time.process_time() - started)
"""


def seconds(checkout: Path, folder: str, script: str, *arguments: str) -> float:
    Path(folder, "warm-up.sqlite").unlink(missing_ok=True)
    environment = {**os.environ, "PYTHONPATH": str(checkout.resolve())}
    command = [sys.executable, "-c", script, *arguments]
    return float(subprocess.check_output(command, cwd=folder, env=environment))


def reopening(files: dict[Path, str], folder: str, question: str) -> list[float]:
    """The median for each checkout's own file. They take turns, so noise falls on them all."""
    rounds = [
        [seconds(checkout, folder, REOPEN, file, question) for checkout, file in files.items()]
        for _ in range(ROUNDS)
    ]
    return list(map(median, zip(*rounds, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="A checkout of an older memdash.")
    parser.add_argument("--turns", type=int, default=20_000)
    given = parser.parse_args()
    scenario = generate(Settings(seed=1, turns=given.turns + 200, noise=0.5))
    turns = [(turn.speaker, turn.text) for turn in scenario.turns[: given.turns]]
    question = scenario.queries[0].text
    print(f"{len(turns):,} turns")
    with TemporaryDirectory() as folder:
        Path(folder, "turns.json").write_text(json.dumps(turns))
        print(f"Writing: {seconds(HERE, folder, WRITE, 'new'):.1f} s")
        files = {HERE: "new"}
        if given.beside:
            print(f"Older memdash, writing: {seconds(given.beside, folder, WRITE, 'old'):.1f} s")
            files[given.beside] = "old"
        now, *older = reopening(files, folder, question)
        print(f"Reopening: {now:.1f} s")
        for before in older:
            print(f"Older memdash, reopening: {before:.1f} s ({now / before:.2f} of that now)")
            first = seconds(HERE, folder, REOPEN, "old", question)
            print(f"Reopening the older one's file for the first time: {first:.1f} s")


if __name__ == "__main__":
    main()
