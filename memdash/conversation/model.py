"""A conversation with its labels. Labels live here so that no memory can import them."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached

from memdash.core import EPISODE_FIELDS, Fact, Turn, Usage
from memdash.masking.detect import secrets_in

Answer = str | tuple[str, ...]  # a tuple is a set of values that are all needed

RETRACTION_PREFIX = "NO_LONGER_"
_RETRACTION = re.compile(f"^{RETRACTION_PREFIX}(?=.)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class FactLabel:
    fact_id: str
    turn: int
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    quote: str | None = None  # the part of its turn that is the evidence

    @property
    def triple(self) -> Fact | None:
        if not (self.subject and self.predicate and self.object):
            return None
        predicate = _RETRACTION.sub("", self.predicate)
        return Fact(self.subject, predicate, self.object, self.turn, predicate != self.predicate)


@dataclass(frozen=True, slots=True)
class Query:
    number: int
    speaker: str
    text: str
    query_type: str = "unlabelled"
    required_fact_ids: tuple[str, ...] = ()
    stale_fact_ids: tuple[str, ...] = ()
    ground_truth: Answer | None = None
    also_accept: tuple[str, ...] = ()
    unanswerable: bool = False  # a null ground truth, as opposed to none given
    suggested: bool = False
    at: datetime | None = None
    session: str | None = None
    # For each required fact, the quote that replaces the fact's own. None keeps that; "" has none.
    own_quotes: tuple[str | None, ...] = ()
    needs: tuple[str, ...] = ()  # values that must each be in the context, as whole words
    # A hindsight test is no entry. It borrows the number of the agent's turn that used `needs`.
    messages: tuple[int, ...] = ()  # the turns that the agent was answering
    stood_in: tuple[int, ...] = ()  # for each of `needs`, the last turn before them that has it
    quotes: tuple[str, ...] = ()  # those of `needs` that are lines which the call quotes
    # The results that its values came from: each a turn, and the start and end of what is needed.
    sources: tuple[tuple[int, int, int], ...] = ()
    distance: int | None = None  # estimated tokens from the oldest of those turns to the messages
    aside: bool = False  # reported apart, because there are enough tests of a stronger kind

    @property
    def hindsight(self) -> bool:
        return bool(self.messages)

    @property
    def asked_at(self) -> int:
        """A memory has seen every turn with a lower number than this."""
        return self.messages[0] if self.messages else self.number

    @property
    def line(self) -> str:
        return f"{self.speaker} (query): {self.text}"


@dataclass(frozen=True)
class Scenario:
    name: str
    entries: tuple[Turn | Query, ...]  # entries[n - 1].number == n
    labels: tuple[FactLabel, ...] = ()
    description: str = ""
    system: str | None = None
    aliases: tuple[tuple[str, str], ...] = ()
    collection: str = ""  # such as "article", "chat", "episodes" or "generated"
    tools: tuple[str, ...] = ()  # the JSON text of each tool's definition
    dropped_tests: tuple[int, ...] = ()  # agent turns whose hindsight tests a user has rejected
    hindsight: tuple[Query, ...] = ()  # filled in for a run, and never written to a scenario file
    # Requests that the log paid for but that left no turn, such as those before a rewind.
    side_requests: tuple[tuple[str | None, Usage], ...] = ()  # (model, usage)
    # A user's corrections to the graph, beside `aliases`.
    many_valued: tuple[tuple[str, bool], ...] = ()  # a predicate, and whether its values add up
    struck: tuple[tuple[str, str, str], ...] = ()  # false facts: subject, predicate and object
    # What an agent's log says of itself.
    written_by: str | None = None  # such as "claude-code" or "openai-chat": see docs/formats.md
    session_key: str | None = None  # shared by an agent and its sub-agents
    sub_agent: bool = False
    succeeded: bool | None = None  # None where the log records no outcome
    trimmed: bool = False  # its requests left out earlier turns that the log may not hold
    wants_hindsight: bool = False  # gets hindsight tests by default, though it has no tool calls

    def __getstate__(self) -> dict[str, object]:
        """Without the cached properties, which another thread may be filling in."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Turn))

    @cached_property
    def queries(self) -> tuple[Query, ...]:
        """The written questions and any hindsight tests, in the order that they are asked."""
        return tuple(entry for entry in self.in_asking_order() if isinstance(entry, Query))

    def in_asking_order(self) -> Iterator[Turn | Query]:
        """The entries, with each hindsight test just before the messages that it answers."""
        tests = {test.asked_at: test for test in self.hindsight}
        for entry in self.entries:
            if entry.number in tests:
                yield tests[entry.number]
            yield entry

    @cached_property
    def label_by_id(self) -> dict[str, FactLabel]:
        return {label.fact_id: label for label in self.labels}

    def evidence_of(self, query: Query) -> list[FactLabel]:
        """The labels of the facts that a question requires, with the question's own quotes."""
        labels = [self.label_by_id[fact_id] for fact_id in query.required_fact_ids]
        for at, quote in enumerate(query.own_quotes):
            if quote is not None:  # without the triple, which may be about another sentence
                labels[at] = FactLabel(labels[at].fact_id, labels[at].turn, quote=quote or None)
        return labels

    @cached_property
    def turn_by_number(self) -> dict[int, Turn]:
        return {turn.number: turn for turn in self.turns}

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the content: the key for caches and the hash in a memo."""
        return hashlib.sha256(repr(self).encode("utf-8", "surrogatepass")).hexdigest()

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """The keys, tokens and passwords in it, which are masked wherever it is shown."""
        texts = [self.name, self.description, self.system, *self.tools]
        for entry in self.entries:
            texts.append(entry.text)
            if isinstance(entry, Turn):
                texts += [call.arguments for call in entry.calls]
                texts += [getattr(entry, name) for name in EPISODE_FIELDS]
        return _secrets_in_all(tuple(filter(None, texts)))

    @property
    def generated(self) -> bool:
        return self.collection == "generated"


# The search is slow, and a workspace holds a copy of each conversation that was read.
@cached(LRUCache(10_000), key=hash, lock=Lock())
def _secrets_in_all(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(found for text in texts for found in secrets_in(text)))
