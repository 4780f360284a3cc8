"""What a graph memory made of one conversation, as plain records that can be cached and drawn."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import cast

from memdash.conversation.model import Query, Scenario
from memdash.core import Fact, ItemError, Progress, Turn, no_progress
from memdash.llm.meter import Meter
from memdash.memories.graph import Chain, Change, GraphMemory
from memdash.memories.graph.edge import MENTIONED_IN
from memdash.replay.parts import build_parts, memory_options
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay
from memdash.scoring.evidence import Evidence


@dataclass(frozen=True)
class GraphHistory:
    scenario: Scenario
    facts: tuple[Fact, ...]  # in turn order, superseded ones included
    changes: tuple[Change, ...]  # in turn order
    relations: tuple[tuple[str, bool], ...]  # (predicate, whether it may have several values)
    last_turn: int
    dropped: tuple[Turn, ...] = ()  # by the size cap
    labelled: bool = False  # built from the labelled triples, not from the text

    @cached_property
    def entities(self) -> dict[str, tuple[int, ...]]:
        """Each entity, in order of appearance, with the indexes of its facts.

        A record's field is part of the record, unless it leads to something else that is known.
        """
        found: dict[str, list[int]] = {}
        for index in range(len(self.facts)):
            for name in dict.fromkeys(self.ends(index)):
                found.setdefault(name, []).append(index)
        return {name: tuple(indexes) for name, indexes in found.items()}

    @cached_property
    def changes_of(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for change in self.changes:
            found.setdefault(change.subject, []).append(change)
        return found

    def ends(self, index: int) -> tuple[str, ...]:
        """The entities that a fact touches."""
        fact = self.facts[index]
        if fact.predicate == MENTIONED_IN and fact.subject not in self._read:
            return ()  # no rule read its sentence, so its subject is a guess
        is_field = fact.is_record and not (fact.is_link and fact.object in self._destinations)
        return (fact.subject,) if is_field else (fact.subject, fact.object)

    def mentions(self, name: str) -> bool:
        """Whether a name is an entity's, or anyone says it."""
        lines = (entry.line.casefold() for entry in self.scenario.entries)
        return name in self.entities or any(name.casefold() in line for line in lines)

    def index_of(self, fact: Fact) -> int | None:
        """The index of a fact that was read before the conversation ended, if it is here."""
        # An entity may have gained a fuller name since, so the closest fact of the turn will do.
        scored = [
            (_likeness(fact, self.facts[index]), -index)
            for index in self._by_turn.get(fact.turn, ())
        ]
        likeness, index = max(scored, default=(0, 0))
        return -index if likeness else None

    @cached_property
    def _read(self) -> set[str]:
        """The names in the facts that were read by rules."""
        facts = (fact for fact in self.facts if fact.predicate != MENTIONED_IN)
        return {end for fact in facts for end in (fact.subject, fact.object)}

    @cached_property
    def _destinations(self) -> set[str]:
        """What a record's link can lead to: whatever has facts, or is named by two subjects."""
        named_by: dict[str, set[str]] = {}
        for fact in self.facts:
            named_by.setdefault(fact.object, set()).add(fact.subject)
        shared = {name for name, subjects in named_by.items() if len(subjects) > 1}
        return shared | {fact.subject for fact in self.facts}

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
    parts = build_parts(spec, progress).with_roles(spec.model_roles, Meter(), Meter())
    memory = GraphMemory(memory_options(scenario, spec, parts, labelled))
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
        tuple(memory.changes()),
        tuple(memory.relations().items()),
        last_turn,
        dropped,
        labelled,
    )


@dataclass(frozen=True)
class Sent:
    """What the graph put in one question's context."""

    facts: tuple[Fact, ...]  # those that its lines state
    lines: dict[int, str]  # the text that was sent of each turn
    chain: Chain | None = None  # that the graph walked from the question
    evidence_found: bool | None = None


def sent_for(scenario: Scenario, query: Query, spec: Spec, *, labelled: bool = False) -> Sent:
    """Replays the conversation up to a question, and looks at the lines that the graph sent."""
    set_up = SetUp("graph-oracle" if labelled else "graph", spec.budget)
    tested = replace(scenario, hindsight=(query,) * query.hindsight)
    replay = Replay(tested, [set_up], spec, build_parts(spec))
    if query.hindsight:
        request = next(replay.steps(billed=False, asked=False)).requests[set_up]
    else:  # it may be a probe, which is no entry of the conversation
        for turn in takewhile(lambda turn: turn.number < query.number, scenario.turns):
            replay.session.observe(turn)
        request = replay.session.requests_for(query.number, query.speaker, query.text)[set_up]
    snippets = request.messages[: request.context_length]
    memory = cast(GraphMemory, replay.session.contestants[set_up].memory)
    lines: dict[int, str] = {}
    for snippet in snippets:
        for number in snippet.sources:
            lines[number] = f"{lines.get(number, '')}\n{snippet.text}"
    stated = (
        fact
        for fact in memory.facts()
        if (fact.sentence or fact.object) in lines.get(fact.turn, "")
    )
    facts = tuple(dict.fromkeys((*(fact for each in snippets for fact in each.facts), *stated)))
    if query.hindsight:  # it asks nothing, and is judged on more than its facts
        return Sent(facts, lines)
    found = Evidence(query, scenario).arrival(snippets).found
    return Sent(facts, lines, memory.chain(query.text), found)


def _likeness(one: Fact, other: Fact) -> int:
    return (
        (one.subject == other.subject)
        + (one.predicate == other.predicate)
        + (one.object == other.object)
    )
