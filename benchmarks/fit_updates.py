"""Fits the scorer of "does this sentence outdate that one?", and writes its weights.

python -m benchmarks.fit_updates [--mquake FILE] [--locomo FILE] [--beam FILE] [--check]

It fits on the tuned part of each kind of conversation. `--check` also cross-validates over whole
chats, which is slow.
"""

import json
import random
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.neural_network import MLPClassifier

from benchmarks import datasets
from benchmarks.labelled_changes import LabelledChanges, labelled_changes
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn
from memdash.extract import RuleExtractor
from memdash.extract.prose import prose_spans
from memdash.memories.graph.ledger import Ledger
from memdash.retrieval.updates.claims import Claim, read_claim
from memdash.retrieval.updates.features import Features, rival_values
from memdash.retrieval.updates.model import WEIGHTS_FILE, Scorer
from memdash.retrieval.updates.scorer import Updates

THRESHOLD = 0.45  # by cross-validation, it retires under 3% of the work chats' true facts
FOLDS = 3
NETWORKS, UNITS, RIDGE, EPOCHS = 3, 24, 0.1, 40
EASY_SHARE = 0.1  # of the pairs that share no word and are no update, how many are fitted on
# Some kinds have a great many pairs that are no update, and would drown the rest.
SHARE_OF_A_KIND = {"Generated": 0.3, "LoCoMo": 0.15, "BEAM": 0.15, "MQuAKE": 0.5}
PAIR_ROUNDS, PAIRS_A_CHAT = 4, 4


@dataclass(frozen=True)
class Choice:
    """One new sentence, with a row of features for each earlier one that it may outdate."""

    rows: list[Features]
    old_turns: list[int]
    labels: list[bool | None]  # None where the conversation's labels do not say


@dataclass(frozen=True)
class Lesson:
    kind: str
    changes: LabelledChanges
    choices: list[Choice]


class Teacher(Updates):
    """Stands in for the scorer: it answers from the labels, and keeps what it was shown."""

    threshold = 0.5

    def __init__(self, scenario: Scenario, changes: LabelledChanges) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self._changes, turns = changes, scenario.turn_by_number
        self._updating = set(changes.successors.values())
        self._sentences = {
            old: _likeliest_sentences(turns[old], turns[new])
            for old, new in changes.successors.items()
        }

    def chances(self, pairs: Sequence[tuple[Claim, Claim]], rows: list[Features]) -> list[float]:
        labels = [self._label(*pair) for pair in pairs]
        self.choices.append(Choice(rows, [old.turn.number for old, _ in pairs], labels))
        return [float(bool(label)) for label in labels]

    def _label(self, old: Claim, new: Claim) -> bool | None:
        before, after, changes = old.turn.number, new.turn.number, self._changes
        if changes.successors.get(before) == after:
            was, now = self._sentences[before]
            return (was in old.text and now in new.text) or None
        if before in changes.outdated:
            return False if after < changes.successors.get(before, 0) else None
        if before in changes.true or after not in self._updating:
            return False
        return None if rival_values(old, new) and old.topic & new.topic else False  # an echo?


def _likeliest_sentences(old: Turn, new: Turn) -> tuple[str, ...]:
    """Labels name turns, and this guesses at the sentence of each that they mean."""

    def closeness(pair: tuple[Claim, ...]) -> float:
        was, now = pair
        figures = any(before.kind != "name" for before, _ in rival_values(was, now))
        shared = len(was.topic & now.topic) + bool(rival_values(was, now)) + figures
        return shared + now.announces_change / 2 - 9 * (was.asks or now.asks) + len(now.text) / 999

    claims = ([read_claim(turn, span) for span in prose_spans(turn.text)] for turn in (old, new))
    best = max(product(*claims), key=closeness, default=())
    return tuple(claim.text for claim in best) or (old.text, new.text)


def lesson(kind: str, scenario: Scenario, with_facts: bool) -> Lesson:
    changes = labelled_changes(scenario)
    teacher = Teacher(scenario, changes)
    ledger, rules = Ledger(updates=teacher), RuleExtractor()
    for turn in scenario.turns:
        if with_facts:
            ledger.observe(turn, rules.extract(turn))
        else:
            teacher.observe(turn)
    return Lesson(kind, changes, teacher.choices)


def asked_part(scenario: Scenario) -> Scenario:
    """Without the facts of other questions: MQuAKE's two parts share one conversation."""
    asked = {each for q in scenario.queries for each in (*q.required_fact_ids, *q.stale_fact_ids)}
    labels = tuple(label for label in scenario.labels if label.fact_id in asked)
    kept = {label.turn for label in labels}
    turns = (turn if turn.number in kept else replace(turn, text="") for turn in scenario.turns)
    return replace(scenario, entries=(*turns, *scenario.queries), labels=labels)


def chats_of_pairs() -> Iterator[Scenario]:
    """Each pair of data/update_pairs.txt by itself, and shuffled in among a few of the others."""
    lines = (datasets.DATA / "update_pairs.txt").read_text("utf-8").splitlines()
    pairs, chance = [line for line in lines if not line.startswith("#")], random.Random(1)
    for size in (1, *[PAIRS_A_CHAT] * (PAIR_ROUNDS - 1)):
        chance.shuffle(pairs)
        for start in range(0, len(pairs), size):
            chat = pairs[start : start + size]
            told = [line.replace(" => ", " + ").split(" + ") for line in chat]
            order = chance.sample([*range(len(chat))] * 2, 2 * len(chat))
            turns, labels = [], []
            for number, pair in enumerate(order, 1):
                step = order[: number - 1].count(pair)
                is_own = " I " in f" {chat[pair]}" or "My " in chat[pair]
                speaker = f"P{pair}" if is_own else chance.choice(("Ann", "Ben"))
                turns.append(Turn(number, speaker, told[pair][step]))
                labels.append(FactLabel(f"{pair}.{step}", number))
            queries = [
                Query(
                    len(turns) + 1, "Ann", "?", "update", (f"{at}.1",), stale_fact_ids=(f"{at}.0",)
                )
                for at, line in enumerate(chat)
                if " => " in line
            ]
            yield Scenario("pairs", (*turns, *queries), labels=tuple(labels))


def fitted(lessons: Sequence[Lesson]) -> dict[str, Any]:
    """A few small networks, joined into one whose log odds are the mean of theirs."""
    chance, rows, labels, weights = random.Random(1), [], [], []
    for kind, choice in ((each.kind, choice) for each in lessons for choice in each.choices):
        for row, label in zip(choice.rows, choice.labels, strict=True):
            is_easy = not (row.get("shared") or row.get("rival figure"))
            share = 1 if label else SHARE_OF_A_KIND.get(kind, 1) * (EASY_SHARE if is_easy else 1)
            if label is not None and chance.random() < share:
                rows.append(row)
                labels.append(label)
                weights.append(
                    (1 / EASY_SHARE if is_easy and not label else 1) * (1 + (kind == "Pairs"))
                )
    vectoriser = DictVectorizer(dtype=np.float32, sparse=False)
    matrix = vectoriser.fit_transform(rows)
    networks = [
        MLPClassifier((UNITS,), alpha=RIDGE, batch_size=512, learning_rate_init=0.005,
                      max_iter=EPOCHS, random_state=seed).fit(matrix, labels, sample_weight=weights)
        for seed in range(NETWORKS)
    ]  # fmt: skip
    hidden, biases, output = (
        np.concatenate(parts, axis=-1).astype(float).round(3)
        for parts in zip(
            *((n.coefs_[0], n.intercepts_[0], n.coefs_[1][:, 0] / NETWORKS) for n in networks),
            strict=True,
        )
    )
    used = np.abs(output) * np.abs(hidden).max(axis=0) > 0.002  # the ridge silences many units
    return {
        "threshold": THRESHOLD,
        "intercept": round(float(np.mean([each.intercepts_[1][0] for each in networks])), 3),
        "output": output[used].tolist(),
        "biases": biases[used].tolist(),
        "features": dict(zip(vectoriser.feature_names_, hidden[:, used].tolist(), strict=True)),
    }


def closings(scorer: Scorer, lesson: Lesson) -> tuple[list[float], list[float]]:
    """The highest threshold at which each outdated turn would be closed, and each true one."""
    highest: dict[int, float] = {}
    for choice in lesson.choices:
        chance, turn = max(zip(scorer.chances(choice.rows), choice.old_turns, strict=True))
        highest[turn] = max(highest.get(turn, 0), chance)
    outdated, true = lesson.changes.outdated, lesson.changes.true
    return [highest.get(turn, 0) for turn in outdated], [highest.get(turn, 0) for turn in true]


def cross_validate(lessons: Sequence[Lesson]) -> None:
    """Prints what the scorer alone closes in chats that it was not fitted on."""
    found: dict[str, tuple[list[float], list[float]]] = {}
    for fold in range(FOLDS):
        scorer = Scorer(fitted([each for at, each in enumerate(lessons) if at % FOLDS != fold]))
        for each in lessons[fold::FOLDS]:
            outdated, true = closings(scorer, each)
            found.setdefault(each.kind, ([], []))[0].extend(outdated)
            found[each.kind][1].extend(true)
    for kind, parts in found.items():
        closed, retired = (f"{sum(c >= THRESHOLD for c in part)} of {len(part)}" for part in parts)
        print(f"  {kind}: closes {closed} outdated facts, and retires {retired} true ones")


def tuned_chats(kinds: Sequence[datasets.Kind]) -> list[tuple[str, Scenario]]:
    return [
        (kind.name, asked_part(scenario) if kind.name == "MQuAKE" else scenario)
        for kind in kinds
        if not kind.is_agent_log and kind.name != "Replies in BEAM"
        for scenario in kind.tuned
    ] + [("Pairs", scenario) for scenario in chats_of_pairs()]


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
    parser = datasets.outside_parser(__doc__)
    parser.add_argument("--check", action="store_true", help="also cross-validate")
    arguments = parser.parse_args()
    chats = tuned_chats(datasets.kinds(arguments))
    models = {}
    for model in ("words", "facts"):
        print(model, flush=True)
        lessons = [lesson(*each, with_facts=model == "facts") for each in chats]
        models[model] = fitted(lessons)
        if arguments.check:
            cross_validate(lessons)
    text = json.dumps(models, separators=(",", ":")).replace('],"', '],\n"')
    WEIGHTS_FILE.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
