"""Fits the reader's weights and writes memdash/reader/weights.json.

python -m benchmarks.fit_reader LOCOMO.json

It learns from the bundled, tuning and some generated conversations, and three of LoCoMo's. The
contexts are made here, from the labels, so no memory's habits are learned.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from benchmarks.datasets import DATA, LOCOMO_TUNED_ON, folder, locomo, locomo_parser
from benchmarks.reader import answerable, as_prose, as_triples, required_turns
from memdash import reader as reader_package
from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Embedder
from memdash.questions.generator import Settings, generate
from memdash.reader import RuleReader
from memdash.reader.conflicts import conflict_signals, may_replace
from memdash.reader.lines import Mention
from memdash.reader.model import Signals, Weights
from memdash.reader.passage import Library
from memdash.reader.spelling import mentions
from memdash.retrieval.embeddings import load_embedder
from memdash.scoring.grading import answer_options, is_correct, normalise
from memdash.text import terms

GENERATED_WEIGHT = 0.3  # templates repeat, and must not outvote written prose
LOCOMO_WEIGHT = 0.3
WITHHELD_WEIGHT = 0.15
SHRINKAGE = 2.5
SHARPNESS = 4.0  # of the smooth stand-in for "the best chain"
SHORT_CONTEXT = 12
PRIORS = yaml.safe_load((DATA / "reader_priors.yaml").read_text(encoding="utf-8"))

Labelled = list[tuple[Signals, bool, float]]  # with the weight of each example


@dataclass(frozen=True)
class Case:
    options: tuple[str, ...]
    query: Query
    context: str
    lines: list[str]
    weight: float

    @property
    def answerable(self) -> bool:
        return not (self.query.unanswerable or self.context == "withheld")


def training_data(locomo_file: Path) -> list[Scenario]:
    # Seeds that the Stress page does not use by default.
    generated = [generate(Settings(seed, 240, noise=0.6)) for seed in range(901, 907)]
    return [*bundled_scenarios(), *folder("tuning"), *generated, *locomo(locomo_file)[0]]


def cases(scenario: Scenario) -> Iterator[Case]:
    weight = GENERATED_WEIGHT if scenario.generated else 1.0
    options = answer_options(scenario)
    unanswerable_weight = 2 * weight
    if scenario.name in LOCOMO_TUNED_ON:  # a quarter of its questions are traps
        weight, unanswerable_weight = LOCOMO_WEIGHT, LOCOMO_WEIGHT / 3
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
            yield Case(
                options, query, name, lines, unanswerable_weight if query.unanswerable else weight
            )
        if (
            query.required_fact_ids
            and isinstance(query.ground_truth, str)
            and not query.stale_fact_ids
        ):
            spellings = (query.ground_truth, *query.also_accept)
            lines = [x for x in contexts["short"] if not any(mentions(x, s) for s in spellings)]
            yield Case(options, query, "withheld", lines, weight * WITHHELD_WEIGHT)
            subject = scenario.label_by_id[query.required_fact_ids[0]].subject
            if subject and not subject.islower() and mentions(query.text, subject):
                lines = [line for line in lines if not mentions(line, subject)]
                yield Case(options, query, "withheld", lines, weight * WITHHELD_WEIGHT * 2)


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
        passage = library.passage(texts)
        for first, second in combinations(range(len(labels)), 2):
            if second not in passage.neighbours(first):
                continue
            earlier, later = passage.lines[first], passage.lines[second]
            one, other = labels[first], labels[second]
            clash = _slot(one) == _slot(other) and one.predicate not in many_valued
            for old, new in product(earlier.mentions, later.mentions):
                if may_replace(earlier, old, new):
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


def fit_yes_or_no(examples: Labelled, priors: Mapping[str, float]) -> dict[str, float]:
    """Logistic regression."""
    signals, truths, weights = zip(*examples, strict=True)
    table, truth, weight = _table(signals, priors), np.array(truths), np.array(weights)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ coefficients
        error = weight * (expit(scores) - truth)
        return weight @ (np.logaddexp(0, scores) - truth * scores), table.T @ error

    return _minimise(loss, priors)


def fit_support(reader: RuleReader, training: Sequence[Case]) -> dict[str, float]:
    """A softmax over each case's values, each at its best chain, and abstention at zero."""
    rows: list[Signals] = []
    right: list[bool] = []
    value_starts, case_starts, weights = [], [], []
    for case in training:
        reading = reader.consider(case.query.text, case.lines, case.options)
        values: dict[str | None, list[Signals]] = {None: [{}]}
        for _, one in reading.ranked:
            values.setdefault(one.mention.option.text, []).append(one.of_chain | one.of_value)
        wanted = [
            case.answerable and _is_wanted(text, case.query) if text else not case.answerable
            for text in values
        ]
        if any(wanted):
            case_starts.append(len(right))
            weights.append(case.weight)
            right += wanted
            for chains in values.values():
                value_starts.append(len(rows))
                rows += chains
    table, is_right, weight = _table(rows, PRIORS["support"]), np.array(right), np.array(weights)
    value_of, case_of = _owners(value_starts, len(rows)), _owners(case_starts, len(right))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ coefficients
        top = np.maximum.reduceat(scores, value_starts)
        shares = np.exp(SHARPNESS * (scores - top[value_of]))
        totals = np.add.reduceat(shares, value_starts)
        odds = np.exp(top + np.log(totals) / SHARPNESS)
        every = np.add.reduceat(odds, case_starts)
        good = np.add.reduceat(odds * is_right, case_starts)
        error = weight[case_of] * odds * (1 / every[case_of] - is_right / good[case_of])
        return weight @ np.log(every / good), table.T @ ((error / totals)[value_of] * shares)

    return _minimise(loss, PRIORS["support"])


def membership_examples(reader: RuleReader, training: Sequence[Case]) -> Labelled:
    examples = []
    for case in training:
        reading = reader.consider(case.query.text, case.lines, case.options)
        best = reading.ranked[0][1].mention.option if reading.ranked else None
        if case.answerable and best and _is_wanted(best.text, case.query):
            several = isinstance(case.query.ground_truth, tuple)
            weight = case.weight * (2 if several else 1)  # there are few sets to learn from
            examples += [
                (signals, several and _is_wanted(option.text, case.query), weight)
                for option, signals in reading.companions()
            ]
    return examples


def fit(scenarios: Sequence[Scenario], embedder: Embedder | None) -> Weights:
    pairs = [pair for scenario in scenarios for pair in conflict_examples(scenario)]
    conflict = fit_yes_or_no(pairs, PRIORS["conflict"])
    training = [case for scenario in scenarios for case in cases(scenario)]
    support = fit_support(RuleReader(embedder, Weights(conflict, {}, {})), training)
    examples = membership_examples(RuleReader(embedder, Weights(conflict, support, {})), training)
    return Weights(conflict, support, fit_yes_or_no(examples, PRIORS["membership"]))


def _table(rows: Sequence[Signals], priors: Mapping[str, float]) -> csr_array:
    if unknown := set().union(*rows) - priors.keys():
        raise SystemExit(f"Give these signals a prior: {', '.join(sorted(unknown))}")
    return csr_array(np.array([[row.get(name, 0) for name in priors] for row in rows], float))


def _owners(starts: Sequence[int], size: int) -> np.ndarray:
    return np.repeat(np.arange(len(starts)), np.diff([*starts, size]))


def _minimise(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], priors: Mapping[str, float]
) -> dict[str, float]:
    centre = np.array(list(priors.values()), float)

    def penalised(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(coefficients)
        offset = coefficients - centre
        return value + SHRINKAGE / 2 * offset @ offset, gradient + SHRINKAGE * offset

    signs = [(0 if prior > 0 else -12, 0 if prior < 0 else 12) for prior in centre]
    best = minimize(penalised, centre, jac=True, method="L-BFGS-B", bounds=signs).x
    return {name: round(float(value), 2) for name, value in zip(priors, best, strict=True)}


def main() -> None:
    scenarios = training_data(locomo_parser(__doc__).parse_args().locomo)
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
