"""Fits the weights of the graph's recall signals and writes memories/graph/weights.json.

A softmax over each conversation's turns is fitted to put the evidence first, with a ridge
penalty. The second step's signals depend on the first step's weights, so the fit is repeated.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks import datasets
from memdash.core import Embedder, Turn
from memdash.memories.graph import GraphMemory, recall
from memdash.memories.graph.traits import TRAITS
from memdash.memories.options import MemoryOptions
from memdash.retrieval.embeddings import load_embedder
from memdash.scenario.model import Scenario

ROUNDS = 3
RIDGE = 0.0006


@dataclass
class Example:
    signals: dict[str, np.ndarray]
    evidence: list[int]


def examples(scenarios: Sequence[Scenario], embedder: Embedder | None) -> Iterator[Example]:
    for scenario in scenarios:
        memory = GraphMemory(MemoryOptions(embedder=embedder))
        for entry in scenario.entries:
            if isinstance(entry, Turn):
                memory.observe(entry)
            elif entry.required_fact_ids and (search := memory.search(entry.text)):
                index = search.match.index
                signals = {name: index.trait(name).copy() for name in TRAITS}
                for name, rows, values in search.signals:
                    signals.setdefault(name, np.zeros(len(index), np.float32))[rows] += values
                labels = (scenario.label_by_id[each] for each in entry.required_fact_ids)
                yield Example(signals, [index.row_of[label.turn] for label in labels])


def fit(groups: Sequence[Sequence[Example]]) -> dict[str, float]:
    """Each group counts the same, however many questions it has."""
    names = sorted({name for group in groups for example in group for name in example.signals})
    prepared = []
    for group in groups:
        for example in group:
            columns = [names.index(name) for name in example.signals]
            matrix = np.stack(list(example.signals.values()), axis=1)
            prepared.append((columns, matrix, example.evidence, 1 / len(group) / len(groups)))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = RIDGE * weights @ weights, 2 * RIDGE * weights
        for columns, matrix, evidence, share in prepared:
            scores = matrix @ weights[columns].astype(np.float32)
            wanted = scores[evidence].astype(float)
            scores[evidence] = -np.inf  # one piece of evidence is no rival to another
            others = logsumexp(scores)
            wrong = 1 / (1 + np.exp(wanted - others))
            total += share * np.logaddexp(0, others - wanted).mean()
            expected = np.exp(scores - others) @ matrix
            gradient[columns] += share * wrong @ (expected - matrix[evidence]) / len(evidence)
        return total, gradient

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-5)
    return {name: round(float(weight), 2) for name, weight in zip(names, found.x, strict=True)}


def main() -> None:
    tuned_on, _ = datasets.locomo(datasets.locomo_parser(__doc__).parse_args().locomo)
    chats = datasets.bundled("chat") + datasets.bundled("article") + datasets.folder("tuning")
    fitted = {}
    for name, embedder in (("words", None), ("embeddings", load_embedder())):
        weights = recall.load_weights(embedder is not None)  # shared with every GraphMemory
        for _ in range(ROUNDS):
            fitted[name] = fit([list(examples(group, embedder)) for group in (tuned_on, chats)])
            weights.update(fitted[name])
    path = Path(recall.__file__).with_name("weights.json")
    path.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
