"""Fits the reader's weights and writes memdash/bench/reader/weights.json.

python -m benchmarks.fit_reader

It learns from the bundled, tuning and some generated conversations. The contexts are made here,
from the labels, so no memory's habits are learned.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.reader import answerable, as_prose, as_triples, folder, required_turns
from memdash.bench import reader as reader_package
from memdash.bench.grading import answer_options, is_correct, normalise
from memdash.bench.reader import RuleReader
from memdash.bench.reader.conflicts import conflict_signals, may_replace
from memdash.bench.reader.lines import Mention
from memdash.bench.reader.model import Signals, Weights
from memdash.bench.reader.passage import Library, Passage
from memdash.bench.spelling import mentions
from memdash.core import Embedder
from memdash.retrieval.embeddings import load_embedder
from memdash.scenario.bundled import bundled_scenarios
from memdash.scenario.generator import Settings, generate
from memdash.scenario.model import FactLabel, Query, Scenario
from memdash.text import terms

GENERATED_WEIGHT = 0.3  # templates repeat, and must not outvote written prose
WITHHELD_WEIGHT = 0.15
SHRINKAGE = 0.7
SHORT_CONTEXT = 12

Labelled = list[tuple[Signals, bool, float]]  # with the weight of each example


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    query: Query
    context: str
    lines: list[str]
    weight: float

    @property
    def answerable(self) -> bool:
        return not (self.query.unanswerable or self.context == "withheld")


def training_data() -> list[Scenario]:
    # Seeds that the Stress page does not use by default.
    generated = [generate(Settings(seed, 240, noise=0.6)) for seed in range(901, 907)]
    return [*bundled_scenarios(), *folder("tuning"), *generated]


def cases(scenario: Scenario) -> Iterator[Case]:
    weight = GENERATED_WEIGHT if scenario.generated else 1.0
    for query in (*answerable(scenario), *(q for q in scenario.queries if q.unanswerable)):
        said = [turn for turn in scenario.turns if turn.number < query.number]
        asked = set(terms(query.text))
        closest = sorted(said, key=lambda turn: -len(asked.intersection(terms(turn.text))))
        short = {*required_turns(query, scenario), *(t.number for t in closest[:SHORT_CONTEXT])}
        contexts = {
            "history": [turn.line for turn in said],
            "short": [turn.line for turn in said if turn.number in short],
        }
        if not query.unanswerable:
            contexts |= {"prose": as_prose(query, scenario), "triples": as_triples(query, scenario)}
        for name, lines in contexts.items():
            yield Case(scenario, query, name, lines, weight)
        if isinstance(query.ground_truth, str) and not query.stale_fact_ids:
            spellings = (query.ground_truth, *query.also_accept)
            lines = [x for x in contexts["short"] if not any(mentions(x, s) for s in spellings)]
            yield Case(scenario, query, "withheld", lines, weight * WITHHELD_WEIGHT)


def conflict_examples(scenario: Scenario) -> Labelled:
    """Pairs of mentions in labelled turns; a conflict is a new object for a one-valued slot."""
    labels = [label for label in scenario.labels if label.triple]
    in_sets = {
        _slot(scenario.label_by_id[fact_id])
        for query in scenario.queries
        if isinstance(query.ground_truth, tuple)
        for fact_id in query.required_fact_ids
    }
    many_valued = {predicate for _, predicate in in_sets}
    library = Library(answer_options(scenario), {})
    prose = [scenario.turn_by_number[label.turn].line for label in labels]
    triples = [f"{label.subject} {label.predicate} {label.object}" for label in labels]
    examples = []
    for texts, weight in ((prose, 1.0), (triples, 0.3)):
        passage = Passage(texts, library)
        for first, second in combinations(range(len(labels)), 2):
            if second not in passage.neighbours(first):
                continue
            earlier, later = passage.lines[first], passage.lines[second]
            one, other = labels[first], labels[second]
            clash = _slot(one) == _slot(other) and one.predicate not in many_valued
            for old, new in product(earlier.mentions, later.mentions):
                if may_replace(earlier, old, later, new):
                    replaced = clash and _is_object(old, one) and _is_object(new, other)
                    share = weight * (GENERATED_WEIGHT if scenario.generated else 1.0)
                    examples.append((conflict_signals(earlier, old, later, new), replaced, share))
    return examples


def _slot(label: FactLabel) -> tuple[str | None, str | None]:
    return label.subject, label.predicate


def _is_object(mention: Mention, label: FactLabel) -> bool:
    return mentions(label.object or "", mention.option.text)


def _is_wanted(value: str, query: Query) -> bool:
    if isinstance(query.ground_truth, tuple):
        return normalise(value) in map(normalise, (*query.ground_truth, *query.also_accept))
    return is_correct(value, query)


def fit_yes_or_no(examples: Labelled, strength: float = 1.0) -> dict[str, float]:
    signals, truths, weights = zip(*examples, strict=True)
    vectoriser = DictVectorizer(sparse=False)
    model = LogisticRegression(C=strength, fit_intercept=False, max_iter=1_000)
    model.fit(vectoriser.fit_transform(signals), truths, sample_weight=weights)
    return _table(vectoriser.feature_names_, model.coef_[0])


def fit_support(reader: RuleReader, training: Sequence[Case]) -> dict[str, float]:
    """A softmax over each case's candidates and abstention, which always scores zero."""
    rows: list[Signals] = []
    right: list[bool] = []
    starts, weights = [], []
    for case in training:
        ranked = reader.consider(case.query.text, case.lines, answer_options(case.scenario)).ranked
        wanted = [
            case.answerable and _is_wanted(candidate.mention.option.text, case.query)
            for _, candidate in ranked
        ]
        if any(wanted) or not case.answerable:
            starts.append(len(rows))
            weights.append(case.weight)
            rows += [{}, *(candidate.signals for _, candidate in ranked)]
            right += [not case.answerable, *wanted]
    vectoriser = DictVectorizer()
    table = vectoriser.fit_transform(rows)
    table.eliminate_zeros()
    case_of = np.repeat(np.arange(len(starts)), np.diff([*starts, len(rows)]))
    is_right, case_weights = np.array(right), np.array(weights)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        # The reader takes the single best chain, so the fit is on a softened maximum too.
        odds = np.exp(np.clip(table @ coefficients, -60, 60))
        every, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        pull = case_weights[case_of] * odds * (1 / every[case_of] - is_right / good[case_of])
        penalty = SHRINKAGE / 2 * coefficients @ coefficients
        return case_weights @ np.log(
            every / good
        ) + penalty, table.T @ pull + SHRINKAGE * coefficients

    best = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B")
    return _table(vectoriser.feature_names_, best.x)


def membership_examples(reader: RuleReader, training: Sequence[Case]) -> Labelled:
    examples = []
    for case in training:
        reading = reader.consider(case.query.text, case.lines, answer_options(case.scenario))
        best = reading.ranked[0][1].mention.option if reading.ranked else None
        if case.answerable and best and _is_wanted(best.text, case.query):
            several = isinstance(case.query.ground_truth, tuple)
            examples += [
                (signals, several and _is_wanted(option.text, case.query), case.weight)
                for option, signals in reading.companions()
            ]
    return examples


def fit(scenarios: Sequence[Scenario], embedder: Embedder | None) -> Weights:
    conflict = fit_yes_or_no([one for each in scenarios for one in conflict_examples(each)])
    training = [case for scenario in scenarios for case in cases(scenario)]
    support = fit_support(RuleReader(embedder, Weights(conflict, {}, {})), training)
    examples = membership_examples(RuleReader(embedder, Weights(conflict, support, {})), training)
    return Weights(conflict, support, fit_yes_or_no(examples))


def _table(names: Sequence[str], values: np.ndarray) -> dict[str, float]:
    return {name: round(float(value), 2) for name, value in zip(names, values, strict=True)}


def main() -> None:
    scenarios = training_data()
    plain, embedded = fit(scenarios, None), fit(scenarios, load_embedder())
    tables: dict[str, Mapping[str, float]] = {
        "conflict": plain.conflict,
        "support": plain.support,
        "membership": plain.membership,
        "support_with_embeddings": embedded.support,
        "membership_with_embeddings": embedded.membership,
    }
    path = Path(reader_package.__file__).with_name("weights.json")
    path.write_text(json.dumps(tables, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
