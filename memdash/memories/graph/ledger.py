"""A conversation's entities and facts, with every value that a fact has had."""

from collections.abc import Iterable, Iterator, Sequence

from memdash.core import Fact, Turn
from memdash.extract.names import names_in
from memdash.extract.plain import read_plainly
from memdash.extract.prose import Span
from memdash.extract.relations import Arity, Relation, relation_of
from memdash.extract.retractions import FORGET, rejects, takes_back
from memdash.extract.statements import is_the_assistant, statements
from memdash.extract.values import likeness
from memdash.memories.graph.edge import MENTIONED_IN, MENTIONED_WITH, Edge
from memdash.memories.graph.fields import Fields
from memdash.memories.graph.linker import Linker
from memdash.memories.graph.precedence import Precedence
from memdash.memories.graph.rivals import Rivals
from memdash.memories.graph.standing import Standing
from memdash.memories.graph.views import strike_key
from memdash.memories.graph.withheld import Withheld
from memdash.memories.graph.wording import reworded, rough_triple, successor
from memdash.retrieval.updates.claims import Claim
from memdash.retrieval.updates.scorer import Updates, is_after

_BARE_REJECTION = 32  # characters; a longer one may say what is right
_MOST_NAMES = 4  # of a sentence with no readable relation
_UNREAD = relation_of(MENTIONED_IN)


class Ledger:
    """Takes each turn with its facts, in order, and works out which of them hold now.

    The arguments are a user's corrections: names to merge, whether a predicate takes several
    values, and the (subject, predicate, object) of facts that are false.
    """

    def __init__(
        self,
        aliases: Iterable[tuple[str, str]] = (),
        many_valued: Iterable[tuple[str, bool]] = (),
        struck: Iterable[tuple[str, str, str]] = (),
        updates: Updates | None = None,
    ) -> None:
        self.updates = updates or Updates("facts")
        self.latest: tuple[Edge, ...] = ()  # the last turn's edges, the unlisted ones too
        self.linker = Linker(aliases)
        self._struck = {self._identity(*triple) for triple in struck}
        self._has_calls = False  # in an agent's log, a sentence that gave no fact is no statement
        self._edges: dict[Edge, None] = {}
        # Any turn that is not among these has no superseded fact and nothing withheld.
        self.disturbed: set[int] = set()
        self._standing = Standing(self.disturbed)
        self._rivals = Rivals(self._standing, self.updates, many_valued)
        self._precedence = Precedence(self._standing, self._rivals)
        self._fields = Fields(self._standing)
        self._withheld = Withheld(self.disturbed)

    def observe(self, turn: Turn, facts: Sequence[Fact]) -> tuple[Edge, ...]:
        """Adds a turn's facts, closes what they contradict, and gives the new edges.

        Every turn should come, with or without facts. A struck fact gives no edge, and nor does
        a field that an earlier result already had.
        """
        self._withheld.add_turn(turn)
        self._precedence.advance(turn)
        self._has_calls |= bool(turn.calls)
        stated = [fact for fact in facts if not fact.is_record]
        edges = [edge for each in self._sentences(turn, stated) for edge in self._take(*each)]
        edges.sort(key=lambda edge: edge.span or (0, 0))
        result = (self._edge(fact, turn) for fact in facts if fact.is_record)
        edges += self._fields.update([edge for edge in result if not self._is_struck(edge)])
        self._edges.update(dict.fromkeys(edges))
        self.latest = tuple(edges)
        return tuple(edge for edge in edges if edge.is_listed)

    def edges(self) -> Iterator[Edge]:
        return (edge for edge in self._edges if edge.is_listed)

    def around(self, entity: str, most: int) -> list[Edge]:
        """The hops that a walk may take from an entity, newest first."""
        return self._standing.around(entity, most)

    def outdated_spans(self, turn: int) -> list[Span]:
        """The sentences of a turn's text whose facts are all superseded."""
        return self._withheld.outdated(turn)

    def forgotten_spans(self, turn: int) -> list[Span]:
        """The parts of a turn's body that someone has since asked to have forgotten."""
        return self._withheld.forgotten(turn)

    def is_many_valued(self, edge: Edge) -> bool:
        """Whether a plain new value would stand beside this one."""
        return self._rivals.arity(edge) is not Arity.ONE

    def older_values(self, edge: Edge) -> list[Edge]:
        """The standing facts that give way to this one when a question asks for one value."""
        if edge.is_record or not edge.is_read or self._rivals.arity(edge) is Arity.MANY:
            return []
        is_open = (
            edge.tense == "future" or edge.is_a_bare_verb or (edge.claim and edge.claim.only_adds)
        )
        peers = () if is_open else self._rivals.peers(edge)
        return [old for old in peers if old.predates(edge) and likeness(old.value, edge.value)]

    def has_one_value(self, edge: Edge) -> bool:
        """Whether the fact stands alone, in a relation that is not known to take several."""
        values = self._standing.slot(edge.holder, edge.relation.key)
        is_alone = len(values) == 1 and edge in self._standing
        return is_alone and self._rivals.arity(edge) is not Arity.MANY

    def remove_turn(self, turn: int, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.closed_by:
                edge.closed_by.closed.remove(edge)
            self._standing.discard(edge)
            self._precedence.remove(edge)
            if edge.claim:
                self._rivals.edges.pop(edge.claim, None)
                self.updates.close(edge.claim)
            del self._edges[edge]
        self._withheld.remove_turn(turn)
        self.updates.suspected.pop(turn, None)
        self.disturbed.discard(turn)

    def _sentences(self, turn: Turn, facts: list[Fact]) -> list[tuple[Claim, list[Fact]]]:
        """A turn's sentences that may state something, each with the facts that were read in it."""
        spans = [] if turn.role == "tool" else list(statements(turn))
        by_span: dict[Span, list[Fact]] = {span: [] for span in spans}
        for fact in facts:
            by_span.setdefault(_span_of(fact, turn.text, spans), []).append(fact)
        claims = self.updates.read(turn, sorted(by_span))
        # Those with facts come first: of "Al has left. Bo runs it now", the second says more.
        claims.sort(key=lambda each: not by_span[each.span])
        return [(c, by_span[c.span]) for c in claims if by_span[c.span] or self._may_state(c)]

    def _may_state(self, claim: Claim) -> bool:
        return claim.may_state and not self._has_calls

    def _take(self, claim: Claim, facts: list[Fact]) -> list[Edge]:
        """Adds one sentence's facts, and closes those that it outdates."""
        own = [edge for fact in facts if (edge := self._stated(fact, claim))]
        if not facts:
            own = self._rough_edges(claim)
        if not own or own[0].predicate == FORGET:
            return own
        self._rivals.edges[claim] = own
        rivals = {edge: self._rivals.contradicted(edge) for edge in own}
        is_a_rejection = own[0].negated and (rejects(claim.text) or takes_back(claim.text))
        is_judged = (facts or claim.may_be_an_update) and not is_a_rejection
        if is_judged and (other := self._rivals.outdated(claim)):
            self._pair_up(other, claim, rivals)
        if any(edge.is_listed for edge in rivals):
            rivals = {e: r for e, r in rivals.items() if e.is_listed and not self._is_struck(e)}
        own = self._rivals.edges[claim] = list(rivals)
        for edge, olds in rivals.items():
            if edge.is_listed or edge.is_linked:
                is_change = edge.relation.is_change or claim.announces_change
                self._precedence.settle(edge, list(dict.fromkeys(olds)), is_change)
            if is_a_rejection and len(claim.text) <= _BARE_REJECTION:
                self._withheld.note_rejection(edge.turn, edge.span)
            else:
                self._withheld.note(edge.turn, edge.span, edge)
        if own:
            self.updates.add(claim)
        return own

    def _stated(self, fact: Fact, claim: Claim) -> Edge | None:
        edge = self._edge(fact, claim.turn, claim)
        if self._is_struck(fact) or self._is_struck(edge):
            return None
        if fact.predicate == FORGET:
            edge.object = fact.object
            for old in self._withheld.forget(edge):
                if old.is_listed and not old.closed_by and old.predicate != FORGET:
                    self._standing.close(old, edge)
                elif old.claim:  # its words must not come back in a change
                    self._standing.discard(old)
                    self._rivals.edges.pop(old.claim, None)
        elif self._may_be_a_namesake(fact, edge) and self._rivals.contradicted(edge):
            self.linker.link(fact.subject, exact=True)  # Redis is not Redis Sentinel after all
            return self._edge(fact, claim.turn, claim)
        return edge

    def _may_be_a_namesake(self, fact: Fact, edge: Edge) -> bool:
        """Whether a short name was taken for a longer one, with no word of a change."""
        is_change = edge.negated or (edge.claim and edge.claim.announces_change)
        return edge.holder.startswith(f"{fact.subject} ") and not is_change

    def _rough_edges(self, claim: Claim) -> list[Edge]:
        """Unlisted edges for a sentence that gave no fact, so that it can be walked and closed."""
        turn, triples = claim.turn, list[tuple[str, str, str]]()
        if "supposes" not in claim.cues and turn.role != "assistant":
            names = [name for name in names_in(claim.text) if name != turn.speaker][:_MOST_NAMES]
            triples = [(names[0], MENTIONED_WITH, name) for name in names[1:]]
            if plain := read_plainly(claim.text):
                triples = [(plain.subject, plain.predicate, plain.object)]
        edges = [self._edge(Fact(*each, turn.number), turn, claim) for each in triples] or [
            Edge("", MENTIONED_IN, "", False, _UNREAD, turn.number, turn.at, claim.text, claim.span)
        ]
        for edge in edges:
            edge.claim, edge.is_listed, edge.is_linked = claim, False, bool(triples)
        return edges

    def _pair_up(self, other: Claim, claim: Claim, rivals: dict[Edge, list[Edge]]) -> None:
        """Adds to `rivals` the facts of `other` that the new sentence changes."""
        if is_after(other, claim):  # backfilled, so it is the new sentence that is outdated
            later = [edge for edge in self._rivals.edges[other] if edge.is_listed]
            for edge in self._rivals.changed_facts(claim, other) if later else ():
                rivals[edge] += later[:1] * edge.is_listed
            return
        if other.turn is claim.turn and other.span > claim.span:
            return
        changed = self._rivals.changed_facts(other, claim)
        if any(old in olds for old in changed for e, olds in rivals.items() if not e.negated):
            return
        for old in changed if changed and changed[0].is_read else changed[:1]:
            shown = old
            if not (old.is_listed or old.is_read):
                shown = reworded(old, *rough_triple(other, claim))
            new = successor(shown, list(rivals), other, claim)
            if new.is_linked and new not in rivals:
                new.subject, new.object = map(self.linker.link, (new.subject, new.object))
            if self._is_struck(shown) or self._is_struck(new):
                new.is_listed = new in rivals  # so that `_take` drops it
                continue
            if shown is not old:
                for each in changed:
                    self._standing.discard(each)
                old.subject, old.object = shown.subject, shown.object
                old.predicate = shown.predicate
            old.is_listed = new.is_listed = True
            rivals.setdefault(new, []).extend((old, *self._standing.twins(old)))

    def _edge(self, fact: Fact, turn: Turn, claim: Claim | None = None) -> Edge:
        link, value = self.linker.link, fact.object
        subject = link(fact.subject, exact=fact.is_record or fact.subject == turn.speaker)
        if fact.is_link or not fact.is_record:
            value = link(value, apart_from=subject, exact=fact.is_record or value == turn.speaker)
        return Edge(
            subject,
            fact.predicate,
            value,
            fact.negated,
            Relation(fact.predicate, Arity.ONE) if fact.is_record else relation_of(fact.predicate),
            turn.number,
            turn.at,
            claim.text if claim else fact.sentence,
            span=claim.span if claim else fact.span,
            claim=claim,
            tense=fact.tense,
            holds_from=fact.holds_from,
            is_record=fact.is_record,
            is_link=fact.is_link,
            role=turn.role or ("assistant" if is_the_assistant(turn) else "user"),
        )

    def _is_struck(self, fact: Fact | Edge) -> bool:
        if not self._struck:
            return False
        subject, predicate, value = self._identity(*strike_key(fact))
        if relation_of(fact.predicate).is_change and not fact.negated:
            # It is shown in the words of the fact that it changes, which may be struck too.
            return any((subject, value) == (each[0], each[2]) for each in self._struck)
        return (subject, predicate, value) in self._struck

    def _identity(self, subject: str, predicate: str, value: str) -> tuple[str, str, str]:
        """A fact by its entities' keys, so that it stays struck when one is merged into another."""
        return self.linker.key(subject), predicate, self.linker.key(value)


def _span_of(fact: Fact, text: str, sentences: list[Span]) -> Span:
    """Where a fact is stated, also if its extractor did not say."""
    if fact.span:
        return fact.span
    having = (span for span in sentences if fact.object.lower() in text[slice(*span)].lower())
    return next(having, sentences[0] if len(sentences) == 1 else (0, len(text)))
