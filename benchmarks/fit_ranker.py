"""Fits the ranker's weights on every kind of tuned data, and writes retrieval/ranker/weights.json.

"words" and "embeddings" rank passages, and are all of `ranked`.
The graph's models only add to their scores, so whatever the graph
gains over `ranked` is owed to its links and facts.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from benchmarks import datasets
from benchmarks.regression import Example, fit
from memdash.conversation.model import Query, Scenario
from memdash.conversation.needs import holds
from memdash.core import Embedder, Memory, Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.options import MemoryOptions
from memdash.memories.ranked import RankedMemory
from memdash.retrieval.embeddings import load_embedder
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.search import Search
from memdash.retrieval.ranker.signals import CROSSES, Signal
from memdash.retrieval.ranker.weights import WEIGHTS_FILE, load_weights
from memdash.scoring.evidence import Evidence

M = TypeVar("M", bound=Memory)

RIDGE = 0.7
# How many questions' worth each kind counts for, whatever number it has. Generated text and
# hindsight tests are plentiful, but say little of how people ask.
WEIGHT_OF_A_KIND = {"Article-style": 20, "Generated": 60, "BEAM": 150, "Replies in BEAM": 75}
WEIGHT_OF_A_KIND |= {"MQuAKE": 60, "Work chats": 200}
WEIGHT_OF_AGENT_LOGS = 30
USUAL_WEIGHT = 400


def asked(scenario: Scenario, memory: M) -> Iterator[tuple[M, Query]]:
    """Replays a conversation, and stops at each question that has evidence."""
    for entry in scenario.in_asking_order():
        if isinstance(entry, Turn):
            memory.observe(entry)
        elif (entry.required_fact_ids or entry.needs) and not entry.unanswerable:
            yield memory, entry


def evidence_rows(index: PassageIndex, query: Query, scenario: Scenario) -> dict[int, float]:
    """The rows that hold a question's evidence. Each piece of it has an equal share in all."""
    pieces = []
    for excerpt in Evidence(query, scenario).excerpts:
        start = excerpt.turn.body.find(excerpt.text)
        rows = (row for row, turn in enumerate(index.turns) if turn.number == excerpt.turn.number)
        spans = ((row, index.snippets[row].span or (start, start + 1)) for row in rows)
        pieces.append([row for row, (a, b) in spans if a < start + len(excerpt.text) and b > start])
    for value in query.needs:
        latest_first = range(len(index) - 1, -1, -1)
        holding = (row for row in latest_first if holds(index.snippets[row].text, value))
        pieces.append([row for row in [next(holding, None)] if row is not None])
    return {row: 1 / len(pieces) / len(rows) for rows in pieces for row in rows}


def passage_example(
    search: Search, signals: Iterable[Signal], offset: np.ndarray, right: dict[int, float]
) -> Example:
    columns: dict[str, np.ndarray] = {}
    for name, rows, values in signals:
        columns.setdefault(name, np.zeros(len(offset), np.float32))[rows] += values
    for name, values in list(columns.items()):
        for trait in CROSSES.get(name, ()):
            columns[f"{name}*{trait}"] = values * search.index.trait(trait)
    varying = {name: values for name, values in columns.items() if values.min() < values.max()}
    return Example(
        names=tuple(varying),
        features=np.array(list(varying.values()), np.float32).reshape(-1, len(offset)).T,
        offset=offset,
        right=np.array(list(right)),
        shares=np.array(list(right.values())),
    )


def passage_examples(scenario: Scenario, embedder: Embedder | None = None) -> Iterator[Example]:
    for memory, query in asked(scenario, RankedMemory(MemoryOptions(embedder=embedder))):
        search = memory.search(query.text)
        if search and (right := evidence_rows(search.index, query, scenario)):
            yield passage_example(search, search.signals, np.zeros_like(search.scores), right)


def graph_examples(scenario: Scenario, with_facts: bool) -> Iterator[Example]:
    weights = load_weights("facts" if with_facts else "links")
    for memory, query in asked(scenario, GraphMemory(MemoryOptions(), with_facts)):
        search = memory.search(query.text)
        if search and (right := evidence_rows(search.index, query, scenario)):
            own = search.signals[search.first_own_signal :]
            example = passage_example(search, own, np.zeros_like(search.scores), right)
            yield replace(example, offset=search.scores - example.scores(weights))


def gathered(
    kinds: Sequence[datasets.Kind], examples_of: Callable[[Scenario], Iterable[Example]]
) -> list[Example]:
    """The examples of each kind's tuned part, weighted by kind."""
    examples = []
    for kind in kinds:
        own = [example for scenario in kind.tuned for example in examples_of(scenario)]
        weight = WEIGHT_OF_A_KIND.get(kind.name, USUAL_WEIGHT)
        weight = WEIGHT_OF_AGENT_LOGS if kind.is_agent_log else weight
        examples += [replace(example, weight=weight / len(own)) for example in own]
    return examples


def refit(model: str, examples: Sequence[Example]) -> None:
    fitted = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    weights = fit(examples, RIDGE, start=fitted[model])
    fitted[model] = {name: weight for name, weight in weights.items() if weight}
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")
    load_weights.cache_clear()
    print(f"{model}: {len(fitted[model])} weights from {len(examples):,} questions", flush=True)


def main() -> None:
    models = ("words", "embeddings", "links", "facts")
    parser = datasets.outside_parser(__doc__)
    parser.add_argument("--models", nargs="+", choices=models, default=models)
    arguments = parser.parse_args()
    kinds = datasets.kinds(arguments)
    # Some signals follow the best rows, and so depend on the weights: run this twice from scratch.
    for model in arguments.models:
        if model == "words":
            refit(model, gathered(kinds, passage_examples))
        elif model == "embeddings":
            chats = [kind for kind in kinds if not kind.is_agent_log]  # logs are slow to embed
            refit(model, gathered(chats, partial(passage_examples, embedder=load_embedder())))
        else:
            refit(model, gathered(kinds, partial(graph_examples, with_facts=model == "facts")))


if __name__ == "__main__":
    main()
