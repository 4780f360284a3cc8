"""What a set-up would still have lost, with examples."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from memdash.conversation.model import Query, Scenario
from memdash.decision.points import Point
from memdash.decision.rule import TIE, Decision
from memdash.english.counts import counted
from memdash.report.decision.words import name_of
from memdash.report.style import excerpt, shorten
from memdash.scoring.evidence import Evidence
from memdash.sweep.results import FAILED

_MOST_EXAMPLES = 3
_MOST_SOURCES = 2
_WIDTH = 200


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
    sweep = decision.sweep
    failed: dict[int, list[tuple[int, Query]]] = defaultdict(list)
    for place, query, mark in zip(sweep.conversation_of, sweep.queries, point.marks, strict=True):
        if mark == FAILED:
            failed[place].append((place, query))
    # One from each conversation first, starting with those that lost most.
    by_turns = zip_longest(*sorted(failed.values(), key=len, reverse=True))
    shown = islice(filter(None, chain.from_iterable(by_turns)), _MOST_EXAMPLES)
    return Losses(
        title,
        f"{name_of(point, decision)} fails {point.rate.total - point.rate.hits:,} of "
        f"{counted(point.rate.total, 'test')}, in {counted(len(failed), 'conversation')}.",
        tuple(_loss(point, place, query, decision, text) for place, query in shown),
    )


def _loss(point: Point, place: int, query: Query, decision: Decision, text: bool) -> Loss:
    scenario = decision.sweep.scenarios[place]
    missing = (
        decision.sweep.trials[point.set_up][place].outcomes[scenario.queries.index(query)].missing
    )
    sources = _sources(query, scenario, missing)
    if not text:
        what = f"{counted(len(missing), 'needed value')} did not arrive." if missing else ""
        return Loss(
            place=f"Conversation {place + 1}, turn {query.number:,}",
            what=what or "The question was missed.",
            sources=tuple((turn, "") for turn, _ in sources),
        )
    what = f'Asked "{shorten(query.text, _WIDTH)}"'
    if missing:
        values = shorten(", ".join(missing), _WIDTH // 2)
        what = f"{what}, with no {values} in the context."
        if query.hindsight:
            used = ", ".join(
                dict.fromkeys(c.name for c in scenario.turn_by_number[query.number].calls)
            )
            where = f"its call to {shorten(used)}" if used else "its reply"
            what = f"The agent needed {values} for {where}."
    return Loss(
        place=f"{shorten(scenario.name, 40)}, turn {query.number:,}", what=what, sources=sources
    )


def _sources(
    query: Query, scenario: Scenario, missing: tuple[str, ...]
) -> tuple[tuple[int, str], ...]:
    """Where the lost evidence stood."""
    found = {}
    for value, number in zip(query.needs, query.stood_in, strict=False):
        if value in missing:
            turn = scenario.turn_by_number[number]
            start = max(turn.body.rfind(value) - _WIDTH // 3, 0)
            body = ("… " if start else "") + turn.body[start:]
            found[number] = shorten(f"{shorten(turn.speaker, 40)}: {body}", _WIDTH)
    for each in Evidence(query, scenario).excerpts:
        found[each.turn.number] = excerpt(each.turn.line, (each.text, query.text), _WIDTH)
    return tuple(sorted(found.items()))[:_MOST_SOURCES]
