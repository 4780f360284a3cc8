"""What a set-up would still have lost, with examples."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from memdash.conversation.model import Query, Scenario
from memdash.decision.rule import TIE, Decision
from memdash.english.counts import counted
from memdash.masking import masked
from memdash.report.decision.words import name_of
from memdash.report.style import excerpt, shorten
from memdash.scoring.evidence import Evidence
from memdash.scoring.run import Outcome
from memdash.scoring.step import IRREPLACEABLE
from memdash.scoring.summary import result
from memdash.text import words

_MOST_EXAMPLES = 3
_MOST_SOURCES = 2
_WIDTH = 200
_PARTS = {
    "task": "what the user had said",
    "thread": "its own last steps",
    "source": "the result that its values came from",
}
# A tool with one of these words in its name is taken to change nothing.
_ONLY_LOOKING = frozenset(
    """get read search list find look lookup fetch view show query check calculate think grep
    glob""".split()
)


@dataclass(frozen=True, kw_only=True)
class Loss:
    """One failed test. Only `text=True` fills in more than numbers."""

    place: str
    what: str  # what was wanted and did not arrive
    sources: tuple[tuple[int, str], ...]  # the turns that had it, each with an excerpt


@dataclass(frozen=True)
class Losses:
    title: str
    finding: str
    examples: tuple[Loss, ...]


def losses_of(decision: Decision, *, text: bool = True) -> Losses | None:
    """The misses of the leading point. If it has none, those of the best cheaper point."""
    point, title = decision.leader, "What it would still have lost"
    if point and point.share == 1:
        cheaper = [each for each in decision.frontier if each.usd * (1 + TIE) < point.usd]
        cheaper = [each for each in cheaper if each.share < 1]
        point, title = cheaper[-1] if cheaper else None, "What a cheaper set-up would have lost"
    if not point or point.rate.hits == point.rate.total:
        return None
    failures = [
        _Failure(place, scenario, query, outcome)
        for place, (scenario, trial) in enumerate(
            zip(decision.sweep.scenarios, decision.sweep.trials_of(point.set_up), strict=True)
        )
        for query, outcome in zip(scenario.queries, trial.outcomes, strict=True)
        if result(outcome, decision.constraints.measure) is False
    ]
    alike: dict[object, list[_Failure]] = defaultdict(list)
    for failure in sorted(failures, key=_gravity, reverse=True):
        alike[failure.tools or failure.place].append(failure)
    shown = islice(filter(None, chain.from_iterable(zip_longest(*alike.values()))), _MOST_EXAMPLES)
    harmed = point.unharmed.total - point.unharmed.hits
    finding = (
        f"{name_of(point, decision)} fails {len(failures):,} of "
        f"{counted(point.rate.total, 'test')}, in {counted(harmed, 'conversation')}."
    )
    if all(each.outcome.lost and not _gravity(each)[0] for each in failures):
        finding += " The agent would have to look each of these up again."
    return Losses(title, finding, tuple(_loss(each, text) for each in shown))


class _Failure(NamedTuple):
    place: int  # of its conversation
    scenario: Scenario
    query: Query
    outcome: Outcome

    @property
    def tools(self) -> tuple[str, ...]:
        calls = (
            self.scenario.turn_by_number[self.query.number].calls if self.query.hindsight else ()
        )
        return tuple(dict.fromkeys(call.name for call in calls))


def _gravity(failure: _Failure) -> tuple[bool, bool, int]:
    """Worst is what cannot be got back, then a call that may change something, then most lost."""
    outcome = failure.outcome
    may_change = any(_ONLY_LOOKING.isdisjoint(words(tool)) for tool in failure.tools)
    is_for_good = bool(outcome.error) or any(part in IRREPLACEABLE for part in outcome.lost)
    return is_for_good, may_change, len(outcome.missing)


def _loss(failure: _Failure, text: bool) -> Loss:
    place, scenario, query, outcome = failure
    sources = _sources(query, scenario, outcome)
    lost = " and ".join(_PARTS[part] for part in outcome.lost if part != "values")
    if not text:
        values = counted(len(outcome.missing), "needed value") if outcome.missing else ""
        what = " and ".join(filter(None, (values, lost)))
        return Loss(
            place=f"Conversation {place + 1}, turn {query.number:,}",
            what=f"The request lacked {what}." if what else "The question was missed.",
            sources=tuple((turn, "") for turn, _ in sources),
        )
    what = f'Asked "{shorten(query.text, _WIDTH)}"'
    values = shorten(", ".join(outcome.missing), _WIDTH // 2)
    if query.hindsight:
        where = f"its call to {shorten(', '.join(failure.tools))}" if failure.tools else "its reply"
        what = f"The agent needed {values or lost or 'a valid request'} for {where}."
    elif values:
        what = f"{what}, with no {values} in the context."
    return Loss(
        place=f"{shorten(scenario.name, 40)}, turn {query.number:,}", what=what, sources=sources
    )


def _sources(query: Query, scenario: Scenario, outcome: Outcome) -> tuple[tuple[int, str], ...]:
    """Where the lost evidence stood."""
    found = {}
    wanted = [
        each
        for each in zip(query.needs, query.stood_in, strict=False)
        if each[0] in outcome.missing
    ]
    if not wanted and "source" in outcome.lost:
        wanted = [(value, number) for number, *_ in query.sources for value in query.needs]
    for value, number in wanted:
        turn = scenario.turn_by_number[number]
        body = masked(turn.body)  # while its secrets are whole
        if (at := body.rfind(masked(value))) >= 0 or number not in found:
            start = max(at - _WIDTH // 3, 0)
            shown = ("… " if start else "") + body[start : start + 2 * _WIDTH]
            found[number] = shorten(f"{shorten(turn.speaker, 40)}: {shown}", _WIDTH)
    for each in Evidence(query, scenario).excerpts:
        found[each.turn.number] = excerpt(each.turn.line, (each.text, query.text), _WIDTH)
    return tuple(sorted(found.items()))[:_MOST_SOURCES]
