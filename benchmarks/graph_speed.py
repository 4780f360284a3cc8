"""Recall and ingest speed of ranked and the graph, beside refitted TF-IDF, bm25s and bm25."""

import argparse
import gc
import random
import resource
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import process_time

import bm25s
import Stemmer

from memdash.conversation.model import Query, Scenario
from memdash.core import Memory, Turn
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.memories.options import DEFAULT_BUDGET, MemoryOptions
from memdash.memories.registry import memory_kind
from memdash.questions.generator import Settings, generate
from memdash.replay.context import shortlist
from memdash.replay.spec import Spec
from memdash.sweep.compare import run_benchmark

Search = Callable[[str], object]

MOST_QUESTIONS = 200
RUN_QUESTIONS = 40  # the refitted TF-IDF takes a tenth of a second for each
RUNS = 3
ROUNDS = 5
BM25S_RESULTS = 20  # about as many lines as the default budget holds


def conversation(turns: int) -> tuple[Sequence[Turn], list[str]]:
    """Exactly that many turns, since the generator counts its questions among them."""
    scenario = generate(Settings(seed=1, turns=turns + MOST_QUESTIONS, noise=0.5))
    return scenario.turns[:turns], [query.text for query in scenario.queries[:MOST_QUESTIONS]]


def with_status_lines(turns: Sequence[Turn]) -> list[Turn]:
    """Every other turn becomes a status line, and the questions will share words with it."""
    chance = random.Random(1)
    status = "Status check {}: the service is healthy, queue depth {}, no change."
    return [
        replace(turn, speaker="Monitor", text=status.format(at, chance.randrange(9)))
        if at % 2
        else turn
        for at, turn in enumerate(turns)
    ]


def as_run_reports_it(turns: Sequence[Turn], questions: Sequence[str]) -> str:
    """The questions come at the end, each after a new turn, so that none finds a warm cache."""
    entries: list[Turn | Query] = list(turns[: -len(questions)])
    for turn, question in zip(turns[-len(questions) :], questions, strict=True):
        entries += (turn, Query(0, turn.speaker, question))
    numbered = tuple(replace(entry, number=at) for at, entry in enumerate(entries, 1))

    def latency(name: str, protocol: str) -> float:
        run = run_benchmark([Scenario("speed", numbered)], Spec((name,), protocol=protocol))
        return median(outcome.latency_ms for outcome in run.outcomes)

    # A memory's questions all pass in a twentieth of a second, so one stall can spoil a run.
    protocols = {"rag": "article", "ranked": "fair", "graph": "fair"}
    runs = [{name: latency(name, each) for name, each in protocols.items()} for _ in range(RUNS)]
    times = {name: median(run[name] for run in runs) for name in protocols}
    refitted = times.pop("rag")
    return f"refitted TF-IDF {refitted:.1f} ms; " + "; ".join(
        f"{name} {ms:.2f} ms, {refitted / ms:.0f} times as fast" for name, ms in times.items()
    )


def ingested(name: str, turns: Sequence[Turn]) -> tuple[Memory, float]:
    gc.collect()
    started = process_time()
    memory = memory_kind(name).factory(MemoryOptions())
    for turn in turns:
        memory.observe(turn)
    return memory, process_time() - started


def fastest_ingest(names: Sequence[str], turns: Sequence[Turn]) -> dict[str, float]:
    """Of several rounds, so that no memory pays alone for filling the caches of words."""
    rounds = [[ingested(name, turns)[1] for name in names] for _ in range(ROUNDS)]
    return dict(zip(names, map(min, zip(*rounds, strict=True)), strict=True))


def recaller(memory: Memory) -> Search:
    return lambda question: shortlist(memory.recall(question), DEFAULT_BUDGET)


def bm25s_search(turns: Sequence[Turn]) -> Search:
    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()

    def tokenised(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    index.index(tokenised([turn.line for turn in turns]), show_progress=False)
    return lambda asked: index.retrieve(tokenised([asked]), k=BM25S_RESULTS, show_progress=False)


def median_ms(searches: Mapping[str, Search], questions: Sequence[str]) -> dict[str, float]:
    """Of each question's fastest round. The searches take turns, so noise falls on them all."""
    fastest = {name: dict.fromkeys(questions, float("inf")) for name in searches}
    for _ in range(ROUNDS):
        for name, search in searches.items():
            for question, seconds in fastest[name].items():
                started = process_time()
                search(question)
                fastest[name][question] = min(seconds, process_time() - started)
    return {name: 1000 * median(times.values()) for name, times in fastest.items()}


def reopening_seconds(turns: Sequence[Turn], question: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        with DurableGraphMemory(Path(folder, "graph.sqlite")) as memory:
            for turn in turns:
                memory.observe(turn)
            recaller(memory)(question)
        started = process_time()
        with DurableGraphMemory(Path(folder, "graph.sqlite")) as memory:
            recaller(memory)(question)
            return process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=100_000, help="turns; 0 leaves it out")
    parser.add_argument("--durable", type=int, default=20_000, help="turns; 0 leaves it out")
    arguments = parser.parse_args()

    turns, questions = conversation(8_000)
    print("Recall at 8,000 turns, as `memdash run` reports it")
    print(f"  {as_run_reports_it(turns, questions[:RUN_QUESTIONS])}")
    about_status = [f"{question} Is the service healthy?" for question in questions[:RUN_QUESTIONS]]
    print(f"  half status lines: {as_run_reports_it(with_status_lines(turns), about_status)}")

    searches = {name: recaller(ingested(name, turns)[0]) for name in ("ranked", "graph")}
    recall = median_ms(searches | {"bm25s": bm25s_search(turns)}, questions)
    print(f"Recall against a bm25s query of {recall['bm25s']:.2f} ms")
    for name in searches:
        print(f"  {name} {recall[name]:.2f} ms: {recall[name] / recall['bm25s']:.2f} times as long")

    ingest = fastest_ingest(("bm25", "ranked", "graph"), turns)
    print(f"Ingest of 8,000 turns against bm25's {ingest['bm25']:.2f} s")
    for name in searches:
        print(f"  {name} {ingest[name]:.2f} s: {ingest[name] / ingest['bm25']:.1f} times as long")

    fewer, their_questions = conversation(800)
    small = median_ms({"graph": recaller(ingested("graph", fewer)[0])}, their_questions)["graph"]
    growth = ingest["graph"] / fastest_ingest(["graph"], fewer)["graph"]
    print(f"The graph, 800 to 8,000 turns: ingest {growth:.1f} times, ", end="")
    print(f"recall {recall['graph'] / small:.1f} times")

    if arguments.durable:
        seconds = reopening_seconds(conversation(arguments.durable)[0], questions[0])
        print(f"Reopening a durable graph of {arguments.durable:,} turns: {seconds:.1f} s")
    if arguments.largest:
        turns, questions = conversation(arguments.largest)
        memory, seconds = ingested("graph", turns)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        ms = median_ms({"graph": recaller(memory)}, questions)["graph"]
        print(f"The graph at {len(turns):,} turns: ingest {seconds:.1f} s, ", end="")
        print(f"peak {megabytes:.0f} MB, recall {ms:.1f} ms")


if __name__ == "__main__":
    main()
