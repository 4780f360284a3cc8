"""Fits the weights of the graph's recall signals and writes memories/graph/weights.json.

A softmax over each conversation's turns is fitted to put the evidence first, with a ridge
penalty. The second step's signals depend on the first step's weights, so the fit is repeated.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from benchmarks import datasets
from memdash.core import Embedder, Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.graph.traits import TRAITS
from memdash.memories.graph.weights import STYLES, WEIGHTS_FILE, load_weights
from memdash.memories.options import MemoryOptions
from memdash.retrieval.embeddings import load_embedder
from memdash.scenario.model import Scenario

ROUNDS = 2
RIDGE = 0.3
STYLE_RIDGE = 3.0


@dataclass
class Example:
    style: str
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
                yield Example(search.style, signals, [index.row_of[label.turn] for label in labels])


def fit(examples: Sequence[Example]) -> dict[str, list[float]]:
    """Each signal's weight for each style. The styles are drawn towards their mean."""
    names = sorted({name for example in examples for name in example.signals})
    prepared = []
    for example in examples:
        offset = STYLES.index(example.style) * len(names)
        columns = [offset + names.index(name) for name in example.signals]
        matrix = np.stack(list(example.signals.values()), axis=1)
        prepared.append((columns, matrix, example.evidence))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        by_style = weights.reshape(len(STYLES), -1)
        apart = (by_style - by_style.mean(axis=0)).ravel()
        total = RIDGE * weights @ weights + STYLE_RIDGE * apart @ apart
        gradient = 2 * (RIDGE * weights + STYLE_RIDGE * apart)
        for columns, matrix, evidence in prepared:
            scores = matrix @ weights[columns].astype(np.float32)
            wanted = scores[evidence].astype(float)
            scores[evidence] = -np.inf  # one piece of evidence is no rival to another
            odds = np.exp(scores - scores.max())
            others = scores.max() + np.log(odds.sum())
            wrong = 1 / (1 + np.exp(wanted - others))
            total += np.logaddexp(0, others - wanted).mean()
            expected = odds @ matrix / odds.sum()
            gradient[columns] += wrong @ (expected - matrix[evidence]) / len(evidence)
        return total, gradient

    start = np.zeros(len(STYLES) * len(names))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-5)
    return dict(zip(names, found.x.reshape(len(STYLES), -1).T.round(2).tolist(), strict=True))


def main() -> None:
    tuned_on, _ = datasets.locomo(datasets.locomo_parser(__doc__).parse_args().locomo)
    chats = datasets.bundled("chat") + datasets.bundled("article") + datasets.folder("tuning")
    fitted = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    for name, embedder in (("words", None), ("embeddings", load_embedder())):
        for _ in range(ROUNDS):
            fitted[name] = fit(list(examples(tuned_on + chats, embedder)))
            one_signal_a_line = re.sub(r"\n {3}|\n {2}(?=\])", "", json.dumps(fitted, indent=1))
            WEIGHTS_FILE.write_text(one_signal_a_line + "\n", "utf-8")
            load_weights.cache_clear()
    print(f"Wrote {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
