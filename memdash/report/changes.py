"""What changed from one run to another, question by question."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from memdash.core import MemdashError
from memdash.english.counts import counted
from memdash.report.cost.text import dollars
from memdash.report.findings import Finding, verdict
from memdash.report.style import label, shorten
from memdash.report.tables import Row, answer_text, result_text
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate, compare
from memdash.scoring.summary import MEASURES, by_memory, result
from memdash.store.runs import BILLS, PRICE_LIST

Terms = Mapping[str, str] | None  # as `SavedRun.terms`

BETTER, WORSE, DIFFERENT, SAME = "better", "worse", "different", "same"
_ORDER = (WORSE, BETTER, DIFFERENT, SAME)
_UNCHOSEN = {BILLS, "pricing"}  # the last repeated the others, in format 2


@dataclass(frozen=True)
class Pair:
    """One question put to one memory, in both runs."""

    before: Outcome
    after: Outcome

    @property
    def change(self) -> str:
        """The evidence decides, and then the answer. What only one run scored decides nothing."""
        before, after = self.before, self.after
        for old, new in (
            (before.evidence_found, after.evidence_found),
            (before.correct, after.correct),
        ):
            if old is not None and new is not None and old != new:
                return BETTER if new else WORSE
        alike = (result_text(before), before.answer) == (result_text(after), after.answer)
        return SAME if alike else DIFFERENT


@dataclass(frozen=True)
class Changes:
    before: Run
    after: Run
    by_memory: dict[str, list[Pair]]  # under the later run's name for the memory
    terms: tuple[Terms, Terms] = (None, None)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Those that got worse come first."""
        every = (pair for pairs in self.by_memory.values() for pair in pairs)
        return sorted(every, key=lambda pair: _ORDER.index(pair.change))


def changes_between(before: Run, after: Run, terms: tuple[Terms, Terms] = (None, None)) -> Changes:
    """Pairs two runs' outcomes by conversation and wording, whatever their turn numbers."""
    if before.spec.protocol != after.spec.protocol:
        raise MemdashError(
            "One run follows the fair protocol and the other the article's, and their scores "
            "cannot be compared. Choose two runs with the same protocol."
        )
    old, new = by_memory(before), by_memory(after)
    gone, come = old.keys() - new.keys(), new.keys() - old.keys()
    if len(gone) == len(come) == 1:  # one memory has taken another's place
        old[come.pop()] = old.pop(gone.pop())
    renamed = _renamed(before, after)
    matched = {
        memory: pairs
        for memory in new
        if (pairs := _match(old.get(memory, ()), new[memory], renamed))
    }
    if not matched:
        raise MemdashError(
            "These runs put no question to the same memory. Choose two that share a conversation "
            "(by its name or its text) and a memory."
        )
    return Changes(before, after, matched, terms)


def finding(changes: Changes) -> Finding:
    counts = Counter(pair.change for pair in changes.pairs)
    total = counted(len(changes.pairs), "result")
    headline = f"Of {total}, {counts[BETTER]:,} got better and {counts[WORSE]:,} got worse."
    if not counts[BETTER] and not counts[WORSE]:
        headline = f"Of {total}, none got better or worse."
    details = ["A result is one question put to one memory.", *_differences(changes)]
    return Finding(headline, " ".join(details))


def memory_rows(changes: Changes) -> list[Row]:
    rows = []
    for pairs in changes.by_memory.values():
        before, after = [pair.before for pair in pairs], [pair.after for pair in pairs]
        tokens = " → ".join(f"{fmean(o.tokens for o in each):,.0f}" for each in (before, after))
        name, cost = _name(pairs[0], changes), {"Tokens": tokens, **_bills(pairs[0], changes)}
        scores = [_scores(pairs, measure) for measure in MEASURES]
        scored = [each for each in scores if each["Before"] != "–"] or scores[:1]
        rows += [{"Memory": name, **each, **cost} for each in scored]
    return rows


def _scores(pairs: Iterable[Pair], measure: str) -> Row:
    """On the questions that both runs scored."""
    marks = ((p.after.scenario, result(p.after, measure), result(p.before, measure)) for p in pairs)
    both = [(name, new, old) for name, new, old in marks if new is not None and old is not None]
    test = compare(both)
    return {
        "On": MEASURES[measure],
        "Before": str(Rate.of(old for _, _, old in both)),
        "After": str(Rate.of(new for _, new, _ in both)),
        "Gained": f"{test.wins:,}",
        "Lost": f"{test.losses:,}",
        "Verdict": verdict(test) if test.wins or test.losses else "No change" if both else "–",
    }


def pair_rows(pairs: Iterable[Pair], changes: Changes) -> list[Row]:
    return [
        {
            "Change": pair.change.capitalize(),
            "Question": pair.after.question,
            "Memory": _name(pair, changes),
            "Before": _result(pair.before),
            "After": _result(pair.after),
            "Conversation": pair.after.scenario,
            "Turn": pair.after.turn,
        }
        for pair in pairs
    ]


def changes_document(changes: Changes) -> dict[str, Any]:
    """The changes as JSON. Its field names are public: add to them, and never change one."""
    figures = ("memory", "turn", "tokens", "evidence_found", "answer", "correct", "cause")
    return {
        "finding": " ".join(finding(changes)),
        "changes": [
            {
                "scenario": pair.after.scenario,
                "question": pair.after.question,
                "change": pair.change,
                "before": {name: getattr(pair.before, name) for name in figures},
                "after": {name: getattr(pair.after, name) for name in figures},
            }
            for pair in changes.pairs
        ],
    }


def _renamed(before: Run, after: Run) -> dict[str, str]:
    """Old name to new, for conversations with the same text, such as a file uploaded twice."""

    def by_text(run: Run, other: Run) -> dict[tuple[str, ...], str]:
        shared = {each.name for each in other.scenarios}
        alone = (each for each in run.scenarios if each.name not in shared)
        return {tuple(turn.line for turn in each.turns): each.name for each in alone}

    later = by_text(after, before)
    return {name: later[text] for text, name in by_text(before, after).items() if text in later}


def _match(
    before: Iterable[Outcome], after: Iterable[Outcome], renamed: dict[str, str]
) -> list[Pair]:
    old, new = _by_wording(before, renamed), _by_wording(after, {})
    return [Pair(old[key], outcome) for key, outcome in new.items() if key in old]


def _by_wording(
    outcomes: Iterable[Outcome], renamed: dict[str, str]
) -> dict[tuple[str, str, int], Outcome]:
    """A question may be asked again later in a conversation, so each asking is counted."""
    asked: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for outcome in outcomes:
        key = (renamed.get(outcome.scenario, outcome.scenario), outcome.question)
        asked[key] += 1
        keyed[*key, asked[key]] = outcome
    return keyed


def _bills(pair: Pair, changes: Changes) -> dict[str, str]:
    """A cell with the bill that each run was saved with, unless neither has any."""
    bills = [json.loads((terms or {}).get(BILLS, "{}")) for terms in changes.terms]
    sides = zip(bills, (pair.before.memory, pair.after.memory), strict=True)
    both = (dollars(usd[memory]) if memory in usd else "not billed" for usd, memory in sides)
    return {"Bill a month": " → ".join(both)} if any(bills) else {}


def _differences(changes: Changes) -> list[str]:
    before, after = changes.before, changes.after
    terms = changes.terms if None not in changes.terms else (None, None)
    old, new = map(_settings, (before, after), terms)
    changed = [
        f"{name.replace('_', ' ')} {old.get(name, 'default')} → {new.get(name, 'default')}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    notes = [f"Settings: {'; '.join(changed)}." if changed else "The settings are the same."]
    digests = {scenario.name: scenario.digest for scenario in before.scenarios}
    if edited := sum(
        digests.get(each.name, each.digest) != each.digest for each in after.scenarios
    ):
        notes.append(f"The text or labels differ in {counted(edited, 'conversation')}.")
    if alone := len(before.outcomes) + len(after.outcomes) - 2 * len(changes.pairs):
        notes.append(f"Left out, as only one run has them: {counted(alone, 'result')}.")
    return notes


def _settings(run: Run, terms: Terms) -> dict[str, str]:
    """A run's settings, prices and constraints, each in words."""
    chosen = {
        name: json.loads(text) for name, text in (terms or {}).items() if name not in _UNCHOSEN
    }
    if listed := chosen.pop(PRICE_LIST, None):
        chosen["list prices of"] = listed["day"]
    return {name: shorten(_in_words(value)) for name, value in (asdict(run.spec) | chosen).items()}


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    if isinstance(value, tuple | list):
        value = ",".join(map(_in_words, value))
    return str(value or "none")


def _name(pair: Pair, changes: Changes) -> str:
    names = (
        label(pair.before.memory, changes.before.spec),
        label(pair.after.memory, changes.after.spec),
    )
    return " → ".join(dict.fromkeys(names))


def _result(outcome: Outcome) -> str:
    answer = shorten(answer_text(outcome.answer))
    return f"{result_text(outcome)}: {answer}" if answer else result_text(outcome)
