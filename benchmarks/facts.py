"""The graph's facts: recall against labels, outdated values, speed, and a sample to judge.

python -m benchmarks.facts [--locomo FILE] [--beam FILE] [--tau FILE] [--coding FOLDER]
python -m benchmarks.facts --locomo FILE --beam FILE --sample facts.md [--seed N]
"""

import random
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import zip_longest
from pathlib import Path
from time import process_time

from benchmarks import datasets
from benchmarks.extraction import score_extraction
from memdash.cli.output import print_table
from memdash.conversation.model import Scenario
from memdash.core import Fact, Memory, Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import bm25_memory
from memdash.replay.spec import Spec
from memdash.scoring.statistics import Rate
from memdash.sweep.compare import run_benchmark

SAMPLE_SIZE = 100
SAMPLED_KINDS = ("LoCoMo", "BEAM", "Team chats")
ROUNDS = 3
# Not the extractor's own test of mood, which would make this check unable to fail.
PROPOSAL_WORDS = {"maybe", "perhaps", "could", "should", "might", "suppose", "if", "let's", "shall"}


def facts_of(scenario: Scenario) -> list[Fact]:
    graph = GraphMemory(MemoryOptions(aliases=tuple(dict(scenario.aliases).items())))
    for turn in scenario.turns:
        graph.observe(turn)
    return graph.facts()


def extraction_row(title: str, scenarios: Sequence[Scenario]) -> tuple[object, ...]:
    scores, from_unsettled = [], []
    for scenario in scenarios:
        facts = facts_of(scenario)
        scores.append(score_extraction(scenario, facts))
        with_facts = {fact.turn for fact in facts}
        labelled = {label.turn for label in scenario.labels}
        from_unsettled += [
            turn.number in with_facts
            for turn in scenario.turns
            if turn.number not in labelled
            and ("?" in turn.text or not PROPOSAL_WORDS.isdisjoint(turn.text.lower().split()))
        ]
    run = run_benchmark(scenarios, Spec(("graph",)))
    return (
        title,
        Rate(sum(each.found for each in scores), sum(each.labelled for each in scores)),
        Rate(sum(each.right for each in scores), sum(each.extracted for each in scores)),
        Rate.of(from_unsettled),
        Rate.of(bool(each.stale_lines) for each in run.outcomes if each.has_stale),
        Rate(
            sum(each.wrongly_retired for each in run.ingests),
            sum(each.current_facts for each in run.ingests),
        ),
    )


def ingest_seconds(
    memory: Callable[[MemoryOptions], Memory], conversations: Sequence[Sequence[Turn]]
) -> float:
    """CPU time, the best of a few rounds, so that no memory pays for filling the word caches."""
    times = []
    for _ in range(ROUNDS):
        started = process_time()
        for turns in conversations:
            observer = memory(MemoryOptions())
            for turn in turns:
                observer.observe(turn)
        times.append(process_time() - started)
    return min(times)


def speed_row(kind: datasets.Kind) -> tuple[object, ...]:
    conversations = [scenario.turns for scenario in kind.tuned]
    turns = sum(map(len, conversations))
    graph, bm25 = (ingest_seconds(each, conversations) for each in (GraphMemory, bm25_memory))
    facts = sum(len(facts_of(scenario)) for scenario in kind.tuned)
    micros = (f"{seconds / turns * 1e6:,.0f}" for seconds in (graph, bm25))
    return kind.name, f"{turns:,}", f"{facts:,}", *micros, f"{graph / bm25:.1f}"


def newest_first(count: int) -> list[Turn]:
    """One value with a new setting each day, told from the latest day back."""
    today = datetime(2026, 1, 1)
    return [
        Turn(back + 1, "Ana", f"Marlin runs in zone-{back}.", today - timedelta(back))
        for back in range(count)
    ]


def sample(kinds: Sequence[datasets.Kind], seed: int) -> Iterator[str]:
    """Facts from the untuned part of each kind in turn, until the sample is full."""
    shuffled = []
    for kind in kinds:
        found = [(kind.name, each, fact) for each in kind.untuned for fact in facts_of(each)]
        shuffled.append(random.Random(seed).sample(found, len(found)))
    drawn = [each for row in zip_longest(*shuffled) for each in row if each][:SAMPLE_SIZE]
    for number, (kind_name, scenario, fact) in enumerate(drawn, 1):
        before = [turn for turn in scenario.turns if turn.number < fact.turn][-1:]
        marks = ["denied"] * fact.negated + [fact.tense] * (fact.tense != "present")
        yield f"## {number}. {kind_name}\n"
        yield f"- Fact: {fact.subject} | {fact.predicate} | {fact.object}" + "".join(
            f" ({mark})" for mark in marks
        )
        yield f"- Speaker: {scenario.turn_by_number[fact.turn].speaker}"
        yield f"- Sentence: {fact.sentence}"
        yield f"- Its turn: {shortened(scenario.turn_by_number[fact.turn].text)}"
        yield f"- The turn before: {shortened(before[0].line) if before else 'none'}\n"


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 400 else f"{line[:200]} … {line[-200:]}"


def main() -> None:
    parser = datasets.outside_parser(__doc__)
    parser.add_argument("--sample", type=Path, help="only write a sample of facts to this file")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    kinds = datasets.kinds(arguments)
    if arguments.sample:
        lines = sample([kind for kind in kinds if kind.name in SAMPLED_KINDS], arguments.seed)
        arguments.sample.write_text("\n".join(lines), encoding="utf-8")
        return
    labelled = {
        "Bundled (tuned on)": datasets.bundled("chat") + datasets.bundled("article"),
        "Tuning chats (tuned on)": datasets.folder("tuning"),
        "Held-out chats": datasets.folder("held_out"),
    }
    columns = (
        "Data", "Labels found", "Facts that match a label", "Questions and proposals with a fact",
        "Outdated value sent", "Wrongly retired",
    )  # fmt: skip
    print_table(columns, [extraction_row(*each) for each in labelled.items()], "Facts")
    columns = ("Data", "Turns", "Facts", "graph, µs a turn", "bm25", "Ratio")
    print_table(columns, [speed_row(kind) for kind in kinds], "Ingest, in CPU time")
    few, many = (ingest_seconds(GraphMemory, [newest_first(count)]) for count in (300, 3_000))
    print(
        f"One value updated newest first: ten times the turns take {many / few:.1f} times as long"
    )


if __name__ == "__main__":
    main()
