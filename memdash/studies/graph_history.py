"""What a graph memory made of one conversation, as plain records that can be cached and drawn."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from memdash.conversation.model import Query, Scenario
from memdash.core import Fact, ItemError, Progress, Turn, no_progress
from memdash.llm.roles import Meter
from memdash.memories.graph import GraphMemory
from memdash.memories.options import MemoryOptions
from memdash.replay.context import fit
from memdash.replay.parts import build_parts, memory_options
from memdash.replay.spec import Spec
from memdash.scoring.evidence import Evidence


@dataclass(frozen=True)
class GraphHistory:
    scenario: Scenario
    facts: tuple[Fact, ...]  # in turn order, superseded ones included
    supersessions: tuple[tuple[Fact, Fact], ...]  # (old, new)
    relations: tuple[tuple[str, bool], ...]  # (predicate, whether it may have several values)
    last_turn: int
    dropped: tuple[Turn, ...] = ()  # by the size cap
    labelled: bool = False  # built from the labelled triples, not from the text

    @cached_property
    def entities(self) -> dict[str, tuple[int, ...]]:
        """Each entity, in order of appearance, with the indexes of its facts.

        A record's plain field, such as a price, is no entity unless it changed.
        """
        found: dict[str, list[int]] = {}
        for index in range(len(self.facts)):
            for name in dict.fromkeys(self.ends(index)):
                found.setdefault(name, []).append(index)
        return {name: tuple(indexes) for name, indexes in found.items()}

    def ends(self, index: int) -> tuple[str, ...]:
        """The entities that a fact touches."""
        fact = self.facts[index]
        is_field = fact.is_record and not fact.is_link and fact not in self._changes
        return (fact.subject,) if is_field else (fact.subject, fact.object)

    def index_of(self, fact: Fact) -> int | None:
        """Where a fact that was seen part of the way through stands in the whole history."""
        # An entity may have gained a fuller name since, so the closest fact of the turn will do.
        scored = [
            (_likeness(fact, self.facts[index]), -index)
            for index in self._by_turn.get(fact.turn, ())
        ]
        likeness, index = max(scored, default=(0, 0))
        return -index if likeness else None

    @cached_property
    def _changes(self) -> frozenset[Fact]:
        return frozenset(fact for pair in self.supersessions for fact in pair)

    @cached_property
    def _by_turn(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for index, fact in enumerate(self.facts):
            found.setdefault(fact.turn, []).append(index)
        return found


def graph_history(
    scenario: Scenario,
    spec: Spec,
    *,
    until: int | None = None,
    labelled: bool = False,
    progress: Progress = no_progress,
) -> GraphHistory:
    """The graph just after turn `until`, built from the text or else from the labelled triples."""
    memory = GraphMemory(_options(scenario, spec, labelled, progress))
    last_turn = len(scenario.entries[:until])
    turns = [turn for turn in scenario.turns if turn.number <= last_turn]
    for done, turn in enumerate(turns):
        progress(done / len(turns), "")
        with suppress(ItemError):  # the memory has kept the turn by its rules
            memory.observe(turn)
    kept = {source for snippet in memory.contents() for source in snippet.sources}
    dropped = tuple(turn for turn in turns if turn.number not in kept) if spec.graph_cap else ()
    return GraphHistory(
        scenario,
        tuple(sorted(memory.facts(), key=lambda fact: fact.turn)),
        tuple(memory.supersessions()),
        tuple(memory.relations().items()),
        last_turn,
        dropped,
        labelled,
    )


@dataclass(frozen=True)
class Sent:
    """What the graph put in one question's context."""

    facts: tuple[Fact, ...]  # those that its lines state
    lines: int
    lines_with_facts: int
    by_words_alone: bool  # the evidence arrived, and no fact had been read from it


def sent_for(scenario: Scenario, query: Query, spec: Spec, *, labelled: bool = False) -> Sent:
    """Asks the question where it stands, as a run does, and looks at the lines that fitted."""
    options = _options(scenario, spec, labelled, no_progress)
    memory = GraphMemory(options)
    for turn in scenario.turns:
        if turn.number < query.asked_at:
            with suppress(ItemError):
                memory.observe(turn)
    ranked = memory.recall(query.text)
    snippets = fit(ranked, scenario.turn_by_number, spec.budget, options.count_tokens).snippets
    by_turn: dict[int, list[Fact]] = {}
    for fact in memory.facts():
        by_turn.setdefault(fact.turn, []).append(fact)
    stated = [
        [
            fact
            for number in snippet.sources
            for fact in by_turn.get(number, ())
            if fact in snippet.facts or (fact.sentence or fact.object) in snippet.text
        ]
        for snippet in snippets
    ]
    arrival = Evidence(query, scenario).arrival(snippets)
    return Sent(
        tuple(dict.fromkeys(fact for facts in stated for fact in facts)),
        sum(bool(snippet.sources) for snippet in snippets),
        sum(map(bool, stated)),
        bool(arrival.found) and not any(stated[line] for line in arrival.lines),
    )


def without_cap(spec: Spec) -> Spec:
    return replace(spec, graph_cap=None)


def _options(scenario: Scenario, spec: Spec, labelled: bool, progress: Progress) -> MemoryOptions:
    parts = build_parts(spec, progress).with_roles(spec.model_roles, Meter(), Meter())
    return memory_options(scenario, spec, parts, labelled)


def _likeness(one: Fact, other: Fact) -> int:
    return (
        (one.subject == other.subject)
        + (one.predicate == other.predicate)
        + (one.object == other.object)
    )
