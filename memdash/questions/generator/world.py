"""The facts of a conversation as they are stated, changed and withdrawn."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from random import Random

from memdash.conversation.model import RETRACTION_PREFIX, FactLabel
from memdash.questions.generator.theme import Kind, Relation, Theme, common_phrases

_OPEN_THREADS = 4  # topics under way at once, which keeps a join's facts apart
_REUSE = 0.25  # how often a new fact points to something that is already known
_GROUP_SIZE = 3
_TRIES = 20


@dataclass(frozen=True)
class Value:
    text: str
    turn: int

    @property
    def fact_id(self) -> str:
        return f"f{self.turn}"


@dataclass(eq=False)
class Slot:
    """All that has been said of one subject under one relation."""

    relation: Relation
    subject: str
    current: list[Value] = field(default_factory=list)
    stale: list[Value] = field(default_factory=list)


_Planned = tuple[Relation, str, str]


class World:
    def __init__(self, theme: Theme, update_rate: float, random: Random) -> None:
        self.theme = theme
        self.slots: list[Slot] = []  # in the order of their first statement
        self.by_relation: dict[Relation, list[Slot]] = defaultdict(list)
        self.changed: list[Slot] = []
        self.named: dict[Kind, list[str]] = defaultdict(list)  # only what has been said aloud
        self._random = random
        self._update_rate = update_rate
        self._updates_due = 0.0
        self._by_key: dict[tuple[Relation, str], Slot] = {}
        self._changeable: list[Slot] = []
        self._spoken: set[str] = set()
        self._words: set[str] = set()
        self._numbers: set[int] = set()
        lesson, reason = partial(self._remark, theme.lesson), partial(self._remark, theme.reason)
        topics = (self._chain, self._group, lesson, self._chain, reason, self._chain)
        self._topics: Iterator[Callable[[], Iterator[_Planned]]] = cycle(topics)
        self._threads: list[Iterator[_Planned]] = []

    def slot(self, relation: Relation, subject: str) -> Slot | None:
        return self._by_key.get((relation, subject))

    def next_fact(self, turn: int) -> tuple[str, FactLabel]:
        self._updates_due += self._update_rate
        for _ in range(_TRIES if self._updates_due >= 1 and self._changeable else 0):
            if update := self._update(self._random.choice(self._changeable), turn):
                self._updates_due -= 1
                return update
        relation, subject, text = self._next_planned()
        slot = self.slot(relation, subject) or self._open(relation, subject)
        return self._state(slot, Value(text, turn), relation.says)

    def _next_planned(self) -> _Planned:
        while True:
            while len(self._threads) < _OPEN_THREADS:
                self._threads.append(next(self._topics)())
            thread = self._random.choice(self._threads)
            if planned := next(thread, None):
                return planned
            self._threads.remove(thread)

    def _chain(self) -> Iterator[_Planned]:
        subject = self._invent(self.theme.chain[0].subject)
        details = [(self._random.choice(self.theme.details), subject)]
        for relation in self.theme.chain:
            known = self.named[relation.object]
            if known and self._random.random() < _REUSE:
                yield relation, subject, self._random.choice(known)
                break
            value = self._invent(relation.object)
            yield relation, subject, value
            subject = value
        for relation, subject in details:
            yield relation, subject, self._invent(relation.object)

    def _group(self) -> Iterator[_Planned]:
        relation = self.theme.group
        subject = self._invent(relation.subject)
        for _ in range(_GROUP_SIZE):
            yield relation, subject, self._invent(relation.object)

    def _remark(self, relation: Relation) -> Iterator[_Planned]:
        recent = self.named[relation.subject][-_TRIES:]
        free = [subject for subject in recent if not self.slot(relation, subject)]
        subject = self._random.choice(free) if free else self._invent(relation.subject)
        yield relation, subject, self._invent(relation.object)

    def _open(self, relation: Relation, subject: str) -> Slot:
        slot = self._by_key[relation, subject] = Slot(relation, subject)
        self.slots.append(slot)
        self.by_relation[relation].append(slot)
        if relation.changes or relation.removes:
            self._changeable.append(slot)
        self._name_aloud(relation.subject, subject)
        return slot

    def _state(self, slot: Slot, value: Value, phrases: tuple[str, ...]) -> tuple[str, FactLabel]:
        slot.current.append(value)
        self._name_aloud(slot.relation.object, value.text)
        old = slot.stale[-1].text if slot.stale else ""
        text = self._random.choice(phrases).format(s=slot.subject, o=value.text, old=old)
        if not (predicate := slot.relation.predicate):
            return text, FactLabel(value.fact_id, value.turn)
        return text, FactLabel(value.fact_id, value.turn, slot.subject, predicate, value.text)

    def _update(self, slot: Slot, turn: int) -> tuple[str, FactLabel] | None:
        relation = slot.relation
        if relation.removes:
            return self._remove(slot, turn) if len(slot.current) == _GROUP_SIZE else None
        # A link in the chain moves to something known, so that joins can go on through it.
        known = self.named[relation.object] if relation.describes else []
        text = self._random.choice(known) if len(known) > 1 else self._invent(relation.object)
        if any(value.text == text for value in slot.current + slot.stale):
            return None
        if not slot.stale:
            self.changed.append(slot)
        slot.stale.append(slot.current.pop())
        return self._state(slot, Value(text, turn), relation.changes)

    def _remove(self, slot: Slot, turn: int) -> tuple[str, FactLabel]:
        gone = slot.current.pop(self._random.randrange(len(slot.current)))
        slot.stale.append(gone)
        text = self._random.choice(slot.relation.removes).format(s=slot.subject, o=gone.text)
        predicate = f"{RETRACTION_PREFIX}{slot.relation.predicate}"
        return text, FactLabel(Value(text, turn).fact_id, turn, slot.subject, predicate, gone.text)

    def _name_aloud(self, kind: Kind, name: str) -> None:
        if name not in self._spoken:
            self._spoken.add(name)
            self.named[kind].append(name)

    def _invent(self, kind: Kind) -> str:
        if kind.values:
            return self._random.choice(kind.values)
        word = self._new_word() if "ord}" in kind.form else ""
        return kind.form.format(
            word=word,
            Word=word.title(),
            First=self._random.choice(common_phrases()["first_names"]),
            number=self._new_number() if "{number}" in kind.form else 0,
        )

    def _new_word(self) -> str:
        parts = common_phrases()
        word = self._random.choice(parts["word_starts"])
        while (whole := word + self._random.choice(parts["word_ends"])) in self._words:
            word += self._random.choice(parts["word_middles"])
        self._words.add(whole)
        return whole

    def _new_number(self) -> int:
        most = 1_000 + 10 * len(self._numbers)
        while (number := self._random.randrange(100, most)) in self._numbers:
            continue
        self._numbers.add(number)
        return number
