"""The reader's ceilings: how often it answers right from contexts that hold the evidence.

python -m benchmarks.reader [--embeddings] [--locomo FILE]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import process_time

from benchmarks.datasets import bundled, folder, locomo
from memdash.cli.output import print_table
from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Query, Scenario
from memdash.core import Embedder
from memdash.reader import RuleReader
from memdash.replay.spec import Spec
from memdash.retrieval.embeddings import load_embedder
from memdash.scoring.grading import answer_options, is_correct, is_spelled_out
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import summarise
from memdash.sweep.compare import run_benchmark

MEMORIES = ("history", "rag", "graph")


def answerable(scenario: Scenario) -> Iterator[Query]:
    return (q for q in scenario.queries if q.required_fact_ids and is_spelled_out(q, scenario))


def required_turns(query: Query, scenario: Scenario) -> list[int]:
    return sorted({scenario.label_by_id[fact_id].turn for fact_id in query.required_fact_ids})


def as_prose(query: Query, scenario: Scenario) -> list[str]:
    return [scenario.turn_by_number[turn].line for turn in required_turns(query, scenario)]


def as_triples(query: Query, scenario: Scenario) -> list[str]:
    """The required facts as `subject PREDICATE object`; one with no triple stays prose."""
    labels = [label for label in scenario.labels if label.fact_id in query.required_fact_ids]
    return [
        f"{label.subject} {label.predicate} {label.object}"
        if label.triple
        else scenario.turn_by_number[label.turn].line
        for label in labels
    ]


def ceiling(
    scenarios: Sequence[Scenario],
    context: Callable[[Query, Scenario], list[str]],
    embedder: Embedder | None,
) -> Rate:
    reader, results = RuleReader(embedder), []
    for scenario in scenarios:
        options = answer_options(scenario)
        for query in answerable(scenario):
            answer = reader.read(query.text, context(query, scenario), options)
            results.append(is_correct(answer, query))
    return Rate.of(results)


def reading_time(scenarios: Sequence[Scenario]) -> tuple[int, float]:
    """How many contexts the default memories send, and the CPU seconds to read them all."""
    run = run_benchmark(scenarios, Spec(MEMORIES))
    options = {scenario.name: answer_options(scenario) for scenario in scenarios}
    reader, started = RuleReader(), process_time()
    for outcome in run.outcomes:
        reader.read(outcome.question, outcome.context, options[outcome.scenario])
    return len(run.outcomes), process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, help="LoCoMo's JSON file, which is not bundled")
    parser.add_argument("--embeddings", action="store_true")
    arguments = parser.parse_args()
    embedder = load_embedder() if arguments.embeddings else None
    data = {"chat": bundled("chat"), "tuning": folder("tuning"), "held_out": folder("held_out")}
    if arguments.locomo:
        data["LoCoMo, tuning"], data["LoCoMo, held_out"] = locomo(arguments.locomo)
    rows = []
    for name, scenarios in data.items():
        if not scenarios:
            continue
        summaries = summarise(
            run_benchmark(scenarios, Spec(MEMORIES, embeddings=arguments.embeddings))
        )
        rows.append(
            (
                name,
                ceiling(scenarios, as_prose, embedder),
                ceiling(scenarios, as_triples, embedder),
                *(summaries[memory].answered for memory in MEMORIES),
                *(summaries[memory].abstained for memory in ("history", "graph")),
            )
        )
    columns = ("Data", "Required turns", "As triples", *MEMORIES, "Abstains: history", "graph")
    print_table(
        columns, rows, "Answered (the weights were fitted on chat and tuning, never on held_out)"
    )
    contexts, seconds = reading_time(bundled_scenarios())
    print(f"Bundled scenarios: {contexts} contexts read in {seconds:.2f} s of CPU time")


if __name__ == "__main__":
    main()
