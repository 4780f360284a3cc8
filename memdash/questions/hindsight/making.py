"""From the values that an agent used to tests: those that it can only have had from memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain

from memdash.conversation.exchanges import Exchange, cast_of, exchanges
from memdash.conversation.model import Query, Scenario
from memdash.conversation.needs import holds, places
from memdash.conversation.trimmed import was_trimmed
from memdash.core import Turn
from memdash.dialogue import Dialogue
from memdash.questions.hindsight.guessable import has_conventional_name, sums_among
from memdash.questions.hindsight.quotes import candidate_quotes
from memdash.questions.hindsight.sightings import Sightings
from memdash.questions.hindsight.sources import needed_span
from memdash.questions.hindsight.values import (
    Kind,
    Value,
    argument_names,
    folders_of,
    forms_of,
    values_in_call,
    values_in_text,
)
from memdash.text import estimate_from

TOOL_ARGUMENT = "tool-argument"
REPLY_VALUE = "reply-value"
ENOUGH_TO_DECIDE = 20

_DEFINES = re.compile(
    r"(?:\b|\\n)(?:def|class|function|fn|func|interface|struct|enum|trait|type|macro|TABLE) $"
)
_ASSIGNED = re.compile(r"(?:: [\w\[\], |]{1,40})? ?= ?[^=]")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_MOST_EMBEDDED = 4
_MOST_SUMMED = 100
_LONG_SYMBOL_PARTS = 3
_QUOTING = 0.75  # of an argument's lines; new text repeats a few old ones by chance


def gets_hindsight(scenario: Scenario, setting: bool | None = None) -> bool:
    """Whether a run adds hindsight tests: as set, or else if it has calls or asks for them."""
    if setting is not None:
        return setting
    suits = scenario.wants_hindsight or any(turn.calls for turn in scenario.turns)
    return suits and not was_trimmed(scenario)


def with_hindsight(
    scenarios: Sequence[Scenario], setting: bool | None = None, *, enough: bool = False
) -> list[Scenario]:
    """The conversations with the tests that `setting` gives them, less those that were dropped.

    A value in a call is surer evidence of need than one in a reply, so where there are enough
    tests of the first kind, those of the second are set aside. Say `enough` if other
    conversations have already shown that there are.
    """
    made = [_kept_tests(each) if gets_hindsight(each, setting) else [] for each in scenarios]
    if enough or (
        sum(test.query_type == TOOL_ARGUMENT for tests in made for test in tests)
        >= ENOUGH_TO_DECIDE
    ):
        made = [[replace(t, aside=t.query_type == REPLY_VALUE) for t in tests] for tests in made]
    return [
        replace(scenario, hindsight=tuple(tests)) if tests or scenario.hindsight else scenario
        for scenario, tests in zip(scenarios, made, strict=True)
    ]


def hindsight_tests(scenario: Scenario) -> tuple[Query, ...]:
    """A test for each agent's turn that used a value from before the message it was answering.

    Dropped tests are included, so that they can be reviewed and restored.
    """
    uses = [
        (exchange, reply, _in_calls(reply), list(dict.fromkeys(values_in_text(reply.text))))
        for exchange in exchanges(scenario, cast_of(scenario))
        if (reply := exchange.reply)
    ]
    quotable = {
        reply.number: [lines for call in reply.calls for lines in candidate_quotes(call)]
        for _, reply, *_ in uses
    }
    values = {value for *_, called, said in uses for value in (*called, *said)}
    values |= {Value(each, Kind.LINE) for found in quotable.values() for each in chain(*found)}
    past = _Past(scenario, values)
    tests = (
        past.test(exchange, reply, called, TOOL_ARGUMENT, quotable[reply.number])
        or past.test(exchange, reply, said, REPLY_VALUE)
        for exchange, reply, called, said in uses
    )
    return tuple(filter(None, tests))


def _kept_tests(scenario: Scenario) -> list[Query]:
    dropped = set(scenario.dropped_tests)
    return [test for test in hindsight_tests(scenario) if test.number not in dropped]


def _in_calls(reply: Turn) -> list[Value]:
    return list(dict.fromkeys(value for call in reply.calls for value in values_in_call(call)))


class _Past:
    """What a conversation had shown by each of its turns."""

    def __init__(self, scenario: Scenario, values: set[Value]) -> None:
        turns = scenario.turns
        forms = (form for value in values for form in forms_of(value))
        self._seen = Sightings(turns, forms)
        dialogue = Dialogue(agents=cast_of(scenario).agents)
        self._call_of = dialogue.call_of
        self._turns = {turn.number: dialogue.add(turn).turn for turn in turns}
        # A log may lack its tool definitions, but its calls show their names.
        calls = (call for turn in turns for call in turn.calls)
        names = {name for call in calls for name in (call.name, *argument_names(call))}
        self._given = _Text("\n".join((scenario.system or "", *scenario.tools, *names)))
        self._folders = {_loose(folder) for value in values for folder in folders_of(value)}
        sizes = (len(turn.speaker) + len(self._seen.bodies[turn.number]) + 3 for turn in turns)
        self._starts = dict(zip(self._turns, accumulate(sizes, initial=0), strict=False))
        self._defined_at = cache(self._definition)

    def test(
        self,
        exchange: Exchange,
        reply: Turn,
        used: list[Value],
        kind: str,
        quotable: Sequence[list[str]] = (),
    ) -> Query | None:
        if not (used or quotable):
            return None
        asked_at, message = exchange.messages[0].number, _Text(exchange.question)
        values = _surest(list(self._remembered(used, asked_at, reply, message)))
        quoted = [found for lines in quotable if (found := self._quoted(lines, exchange))]
        quotes = {
            line: turn
            for line, turn in chain(*quoted)
            if turn < asked_at and line not in values and not self._given.shows(line)
        }
        if not (stood_in := values | quotes):
            return None
        characters = self._starts[asked_at] - self._starts[min(stood_in.values())]
        return Query(
            reply.number,
            exchange.messages[-1].speaker,
            exchange.question,
            kind,
            at=exchange.messages[-1].at,
            session=exchange.messages[-1].session,
            needs=tuple(stood_in),
            messages=tuple(each.number for each in exchange.messages),
            stood_in=tuple(stood_in.values()),
            quotes=tuple(quotes),
            # What an edit needs of its file is the lines that it quotes.
            sources=() if quoted else tuple(sorted(self._sources(values, asked_at))),
            distance=estimate_from(0, characters),
        )

    def _remembered(
        self, used: list[Value], asked_at: int, reply: Turn, message: "_Text"
    ) -> Iterator[tuple[Value, int]]:
        for value in used:
            forms = forms_of(value)
            for form in forms[:1] if value.embedded and value.kind is Kind.FILE else forms:
                if seen := self._seen.before(form, asked_at):
                    first, last = seen[0], seen[-1]
                    # With a file's name at hand, an agent can work out the rest of its path.
                    at_hand = message.shows(forms[-1]) or self._given.shows(forms[-1])
                    if not at_hand and self._is_learnt(value, self._turns[first], reply, asked_at):
                        yield value._replace(text=form), last
                    break

    def _quoted(self, lines: list[str], exchange: Exchange) -> list[tuple[str, int]]:
        """If most of an argument's lines stood before: each of those, with its last turn."""
        seen = {line: self._seen.before(line, exchange.messages[-1].number + 1) for line in lines}
        found = [(line, turns[-1]) for line, turns in seen.items() if turns]
        return found if len(found) >= _QUOTING * len(lines) else []

    def _sources(self, values: Iterable[str], asked_at: int) -> set[tuple[int, int, int]]:
        """The newest result that has each value, unless the agent thought of that value itself.

        That one may only mention an id, so the newest record that was asked for by it counts too.
        """
        sources = set()
        for value in values:
            turns = [self._turns[number] for number in self._seen.before(value, asked_at)]
            results = [turn for turn in turns if turn.role == "tool"]
            if results and turns[0].role != "assistant":
                own = [each for each in results if self._is_record_of(each, value)]
                for each in (results[-1], *own[-1:]):
                    sources.add((each.number, *needed_span(each.text, value)))
        return sources

    def _is_record_of(self, result: Turn, value: str) -> bool:
        _, call = self._call_of.get(result.number, (None, None))
        return bool(call and result.text.startswith("{") and holds(call.arguments, value))

    def _is_learnt(self, value: Value, source: Turn, reply: Turn, asked_at: int) -> bool:
        """What an agent once wrote unprompted it could write again, unless it made that thing."""
        own = source.speaker == reply.speaker and source.role != "tool"
        if value.kind is Kind.FILE:
            return not (own and (value.embedded or has_conventional_name(value.text)))
        if value.kind is not Kind.SYMBOL:
            return not own or (value.kind in (Kind.ID, Kind.NAME, Kind.DATE) and not value.embedded)
        if _loose(value.text) in self._folders:  # a package's name is in every path of its project
            return False
        # A library's names are known to any agent. Those of this project are defined in the log.
        if (defined := self._defined_at(value.text)) and defined < asked_at:
            return True
        parts = len(value.text.strip("_").split("_"))
        return not own and parts >= (2 if source.role == "user" else _LONG_SYMBOL_PARTS)

    def _definition(self, symbol: str) -> int | None:
        turns = self._seen.turns_with(symbol)
        return next((n for n in turns if _defines(self._seen.bodies[n], symbol)), None)


def _surest(remembered: list[tuple[Value, int]]) -> dict[str, int]:
    """The values that a test needs, each with the last turn that it stood in.

    One lucky match would spoil a test, so a long text gives only its few longest values.
    """
    values = [value for value, _ in remembered]
    embedded = sorted((v.text for v in values if v.embedded), key=len, reverse=True)
    kept = {value.text for value in values if not value.embedded}.union(embedded[:_MOST_EMBEDDED])
    kept -= sums_among([v.text for v in values if v.kind is Kind.AMOUNT][:_MOST_SUMMED])
    paths = [path for path in kept if "/" in path]
    return {
        value.text: turn
        for value, turn in remembered
        if value.text in kept and not any(p != value.text and holds(p, value.text) for p in paths)
    }


def _defines(text: str, symbol: str) -> bool:
    return any(
        _DEFINES.search(text, max(start - 12, 0), start)
        or (symbol.isupper() and _ASSIGNED.match(text, end))
        for start, end in places(text, symbol)
    )


class _Text:
    """Text that an agent has before it, from which it can take a value in another spelling."""

    def __init__(self, text: str) -> None:
        self._loose = _loose(text)

    def shows(self, value: str) -> bool:
        """Even as part of a longer word, unless it is a number, which that would change."""
        loose = _loose(value)
        is_part = loose in self._loose and not loose.replace(".", "").isdigit()
        return is_part or holds(self._loose, loose)


def _loose(text: str) -> str:
    """So that "Basic Economy" shows `basic_economy`, and "1,250" shows 1250."""
    return _THOUSANDS.sub("", text).casefold().replace("_", " ").replace("-", " ")
