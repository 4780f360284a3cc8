"""Some of an export's conversations, or many as one long memory."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate

from memdash.conversation import limits
from memdash.conversation.edit import renumbered
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.conversation.receipt import NO_TEXT, quoted
from memdash.core import MemdashError, Turn

_RANGE = re.compile(r" *([0-9]{1,9})(?:-([0-9]{1,9}))? *")
_Timed = tuple[datetime, Turn | Query, FactLabel | None]


def started(scenario: Scenario) -> datetime | None:
    return next((turn.at for turn in scenario.turns if turn.at), None)


def picked(scenarios: Sequence[Scenario], choices: Sequence[str]) -> tuple[Scenario, ...]:
    """The conversations that `choices` name: each is a name, or positions such as `1,4-6`."""
    positions = {scenario.name: position for position, scenario in enumerate(scenarios, 1)}
    kept: set[int] = set()
    for choice in choices:
        if choice in positions:
            kept.add(positions[choice])
            continue
        for part in choice.split(","):
            match = _RANGE.fullmatch(part)
            first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
            if not 1 <= first <= last <= len(scenarios):
                raise MemdashError(
                    f"There is no conversation {quoted(choice)}. "
                    f"Give a whole name, or numbers from 1 to {len(scenarios):,}."
                )
            kept.update(range(first, last + 1))
    return tuple(scenarios[position - 1] for position in sorted(kept))


def joined(scenarios: Sequence[Scenario], name: str) -> Scenario:
    """Turns in the order that they were said, as one memory would have met them. Each
    conversation keeps its own order, and those without dates follow whole, in the order given."""
    limits.check_turns(sum(len(scenario.entries) for scenario in scenarios))
    offsets = list(accumulate((len(scenario.entries) for scenario in scenarios), initial=0))
    streams = (_timed(each, f"c{n + 1}:", offsets[n]) for n, each in enumerate(scenarios))
    merged = heapq.merge(*streams, key=lambda timed: timed[0])
    systems = {scenario.system for scenario in scenarios} - {None}
    writers = {scenario.written_by for scenario in scenarios} - {None}
    whole = Scenario(
        name=name,
        entries=(),
        description=f"{len(scenarios):,} conversations joined in time order.",
        system=systems.pop() if len(systems) == 1 else None,
        aliases=tuple({a: b for scenario in scenarios for a, b in scenario.aliases}.items()),
        # Results on generated text stay marked as such.
        collection="generated" if any(scenario.generated for scenario in scenarios) else "",
        tools=tuple(dict.fromkeys(tool for scenario in scenarios for tool in scenario.tools)),
        dropped_tests=tuple(
            offsets[n] + number for n, each in enumerate(scenarios) for number in each.dropped_tests
        ),
        many_valued=tuple({p: m for each in scenarios for p, m in each.many_valued}.items()),
        written_by=writers.pop() if len(writers) == 1 else None,
        trimmed=any(scenario.trimmed for scenario in scenarios),
        wants_hindsight=any(scenario.wants_hindsight for scenario in scenarios),
        struck=tuple(dict.fromkeys(fact for scenario in scenarios for fact in scenario.struck)),
    )
    return renumbered(whole, ((entry, label) for _, entry, label in merged))


def _timed(scenario: Scenario, prefix: str, offset: int) -> Iterator[_Timed]:
    """`prefix` keeps the conversations' fact ids apart, and `offset` their turn numbers."""
    labels = {
        label.turn: replace(label, fact_id=prefix + label.fact_id) for label in scenario.labels
    }
    at, after_result = started(scenario) or datetime.max, False
    for entry in scenario.entries:
        # Nothing from another conversation may come between an agent and what it answers.
        role = entry.role if isinstance(entry, Turn) else None
        if not (role in ("tool", "assistant") or after_result):
            at = max(at, entry.at or at)
        after_result = role == "tool"
        session = f"{scenario.name} / {entry.session}" if entry.session else scenario.name
        if isinstance(entry, Query):
            entry = replace(
                entry,
                required_fact_ids=tuple(prefix + each for each in entry.required_fact_ids),
                stale_fact_ids=tuple(prefix + each for each in entry.stale_fact_ids),
            )
        elif entry.usage:  # it was recorded for a prompt without the other conversations
            entry = replace(entry, usage=None, text=entry.text or ("" if entry.calls else NO_TEXT))
        yield (
            at,
            replace(entry, number=offset + entry.number, session=session),
            labels.get(entry.number),
        )
