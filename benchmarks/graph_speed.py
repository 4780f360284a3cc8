"""The graph's recall and ingest speed, beside the article's refitted TF-IDF and bm25s."""

import argparse
import resource
import sys
from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

import bm25s
import Stemmer

from memdash.bench.article import RefittedRag
from memdash.bench.context import shortlist
from memdash.core import Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.options import DEFAULT_BUDGET, MemoryOptions
from memdash.scenario.generator import Settings, generate

Search = Callable[[str], object]

MOST_QUESTIONS = 200
ROUNDS = 3
BM25S_RESULTS = 20  # about as many lines as the default budget holds


def conversation(turns: int) -> tuple[Sequence[Turn], list[str]]:
    """Exactly that many turns, since the generator counts its questions among them."""
    scenario = generate(Settings(seed=1, turns=turns + MOST_QUESTIONS, noise=0.5))
    return scenario.turns[:turns], [query.text for query in scenario.queries[:MOST_QUESTIONS]]


def graph_search(turns: Sequence[Turn]) -> tuple[Search, float]:
    started = perf_counter()
    memory = GraphMemory(MemoryOptions())
    for turn in turns:
        memory.observe(turn)
    seconds = perf_counter() - started
    return lambda question: shortlist(memory.recall(question), DEFAULT_BUDGET), seconds


def fastest_of_rounds(turns: Sequence[Turn]) -> tuple[Search, float]:
    """So that neither length pays alone for filling the caches of words."""
    return min((graph_search(turns) for _ in range(ROUNDS)), key=lambda built: built[1])


def bm25s_search(turns: Sequence[Turn]) -> Search:
    stemmer, index = Stemmer.Stemmer("english"), bm25s.BM25()

    def tokenised(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    index.index(tokenised([turn.line for turn in turns]), show_progress=False)
    return lambda asked: index.retrieve(tokenised([asked]), k=BM25S_RESULTS, show_progress=False)


def refitted_search(turns: Sequence[Turn]) -> Search:
    rag = RefittedRag(MemoryOptions())
    for turn in turns:
        rag.observe(turn)
    return rag.reply


def median_ms(search: Search, questions: Sequence[str]) -> float:
    search(questions[0])
    times = []
    for question in questions:
        started = perf_counter()
        search(question)
        times.append((perf_counter() - started) * 1000)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=100_000, help="turns in the last test")
    largest = parser.parse_args().largest

    turns, questions = conversation(8_000)
    search, ingest = fastest_of_rounds(turns)
    graph = median_ms(search, questions)
    keywords = median_ms(bm25s_search(turns), questions)
    refitted = median_ms(refitted_search(turns), questions[:15])
    print(f"Median recall at 8,000 turns: graph {graph:.2f} ms")
    print(f"  refitted TF-IDF {refitted:.1f} ms: {refitted / graph:.0f} times slower (target 50)")
    print(f"  bm25s {keywords:.2f} ms: the graph takes {graph / keywords:.1f} times (target 3)")

    fewer, their_questions = conversation(800)
    small_search, small_ingest = fastest_of_rounds(fewer)
    small = median_ms(small_search, their_questions)
    print("From 800 to 8,000 turns (target at most 13 times):")
    print(f"  ingest {ingest / small_ingest:.1f} times, recall {graph / small:.1f} times")

    turns, questions = conversation(largest)
    search, seconds = graph_search(turns)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{largest:,} turns: ingest {seconds:.1f} s (target 60), ", end="")
    print(f"peak {megabytes:.0f} MB (target 1,024), recall {median_ms(search, questions):.1f} ms")


if __name__ == "__main__":
    main()
