"""A fact as the graph holds it."""

from dataclasses import dataclass, field
from datetime import date, datetime

from memdash.core import Fact
from memdash.extract.relations import Relation
from memdash.retrieval.updates.claims import Claim

# The predicates of a sentence with no readable relation: with a name or a value, and with neither.
MENTIONED_WITH, MENTIONED_IN = "MENTIONED_WITH", "MENTIONED_IN"
_LONGEST_HISTORY = 64  # bounds the work; beyond it, search finds the newest value directly


@dataclass(slots=True, eq=False)
class Edge:
    subject: str
    predicate: str
    object: str
    negated: bool
    relation: Relation
    turn: int
    at: datetime | None  # when it was said, or else when it came to hold
    sentence: str
    span: tuple[int, int] | None = None  # of the sentence, in its turn's text
    tense: str = "present"
    holds_from: date | None = None
    is_record: bool = False
    is_link: bool = False
    is_added: bool = False  # a field that its record lacked when it was last seen
    claim: Claim | None = None  # its sentence, as the scorer of updates knows it
    is_listed: bool = True  # False for a rough reading, until it takes part in a change
    is_linked: bool = True  # its ends are entities, so that a walk may cross it
    role: str | None = None  # of whoever said it
    closed_by: "Edge | None" = None
    superseded_at: int | None = None  # the turn of `closed_by`, or that at which its day came
    closed: list["Edge"] = field(default_factory=list)  # those that this one superseded

    @property
    def is_read(self) -> bool:
        """Whether its predicate says how its ends are related."""
        return self.predicate not in (MENTIONED_WITH, MENTIONED_IN)

    @property
    def is_a_bare_verb(self) -> bool:
        """Whether its predicate is one such as USES, which does not say what its value is for."""
        return " " not in self.relation.key and self.predicate.endswith("S")

    @property
    def joins_entities(self) -> bool:
        """Whether its object is an entity. A record's plain field, such as "paid", is none."""
        return self.is_link or not self.is_record

    @property
    def holder(self) -> str:
        """The end that the fact is about."""
        return self.object if self.relation.held_by_object else self.subject

    @property
    def value(self) -> str:
        return self.subject if self.relation.held_by_object else self.object

    @property
    def successor(self) -> "Edge":
        """The fact that stands in this one's place now: itself, unless it was superseded."""
        edge = self
        for _ in range(_LONGEST_HISTORY):
            edge = edge.closed_by or edge
            if edge.closed_by is None:
                break
        return edge

    @property
    def fact(self) -> Fact:
        return Fact(self.subject, self.predicate, self.object, self.turn, self.negated,
                    self.superseded_at, self.sentence, self.span, self.tense, self.holds_from,
                    self.is_record, self.is_link)  # fmt: skip

    def other_end(self, entity: str) -> str:
        return self.object if entity == self.subject else self.subject

    def predates(self, other: "Edge") -> bool:
        """Whether it was said first: by date where both have one, and else by order of arrival."""
        if self.at and other.at and self.at != other.at:
            return self.at < other.at
        return self.turn < other.turn
