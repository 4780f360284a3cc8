"""Finds the standing facts that a new sentence outdates.

Two cases need no judgement: a denial ends the fact that it denies, and a relation that takes one
value loses it to the next. Every other case is put to the fitted scorer, which is also told how
the facts of the two sentences stand to each other.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from memdash.extract.relations import Arity, relation_of
from memdash.extract.values import kind_of, likeness
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.standing import Standing
from memdash.retrieval.passages import LONGEST_WHOLE
from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.retrieval.updates.claims import Claim
from memdash.retrieval.updates.features import Features, rival_values
from memdash.retrieval.updates.scorer import Updates, is_after

_NEAR = 2  # of the facts about the same entity, how many the scorer is always shown
_MOST_PAIRED = 4  # facts of one sentence
_LONGEST_JUDGED = 180  # characters; a longer sentence says several things, and most still hold


class Rivals:
    def __init__(
        self, standing: Standing, updates: Updates, many_valued: Iterable[tuple[str, bool]]
    ) -> None:
        self._standing, self._updates = standing, updates
        self._fixed = {
            relation_of(name).key: Arity.MANY if many else Arity.ONE for name, many in many_valued
        }
        self._seen_adding: set[tuple[str, str]] = set()
        self.edges: dict[Claim, list[Edge]] = {}

    def arity(self, edge: Edge) -> Arity:
        key = edge.relation.key
        if key in self._fixed:
            return self._fixed[key]
        return Arity.UNKNOWN if (edge.holder, key) in self._seen_adding else edge.relation.arity

    def contradicted(self, edge: Edge) -> list[Edge]:
        """The standing facts that cannot hold together with this one."""
        if not edge.is_listed:
            return []
        ends, key = {edge.subject, edge.object}, edge.relation.key
        between = [e for e in self._standing.said_of(edge.subject) if {e.subject, e.object} == ends]
        if edge.relation.is_withdrawal and not edge.negated:
            # "Ines has left Acme" denies whichever fact joins the two.
            denied = [old for old in between if not (old.negated or old.relation.is_withdrawal)]
            for old in denied[:1]:
                edge.subject, edge.object, edge.negated = old.subject, old.object, True
                edge.predicate, edge.relation, key = old.predicate, old.relation, old.relation.key
        found = [old for old in between if old.negated != edge.negated and old.relation.key == key]
        peers = [] if edge.negated else self.peers(edge)
        if peers and key not in self._fixed and edge.claim and edge.claim.only_adds:
            self._seen_adding.add((edge.holder, key))
        if self.arity(edge) is Arity.ONE:
            found += (old for old in peers if key in self._fixed or likeness(old.value, edge.value))
        return found

    def outdated(self, claim: Claim) -> Claim | None:
        """The sentence that the scorer takes this one to outdate, or to be outdated by."""
        near = (
            old.claim
            for edge in self.edges[claim][:_MOST_PAIRED]
            if edge.is_read
            for old in self.peers(edge)[:_NEAR] or self._standing.said_of(edge.holder)[:_NEAR]
        )
        also = [old for old in near if old and old is not claim and self._stands(old)]
        found = self._updates.outdated(claim, also, self._features, self._stands)
        return found if found and self._may_close(found, claim) else None

    def changed_facts(self, old: Claim, new: Claim) -> list[Edge]:
        """Those of an outdated sentence's facts that change. It may state others that do not."""
        standing = [edge for edge in self.edges[old] if not edge.closed_by]
        news = self.edges[new]
        gone = [before.text for before, _ in rival_values(old, new)[:1]]
        for changes in (
            lambda edge: any(each.negated and each.object == edge.object for each in news),
            lambda edge: any(_share_a_slot(edge, each) for each in news),
            lambda edge: any(text in edge.value for text in gone),
            lambda edge: True,
        ):
            if found := list(filter(changes, standing)):
                return [edge for edge in found if not self._is_kept(edge, news)]
        return []

    def _may_close(self, old: Claim, new: Claim) -> bool:
        """Whether the scorer is believed. It was fitted on short statements in sober talk."""
        old, new = (new, old) if is_after(old, new) else (old, new)
        pairs = list(product(self.edges[old], self.edges[new]))
        is_long = max(len(old.text), len(new.text)) > _LONGEST_JUDGED
        is_long |= len(old.turn.text) > LONGEST_WHOLE
        if is_long or ((old.is_loose or new.is_loose) and not _is_a_plain_change(old, new)):
            return any(_share_a_slot(*pair) for pair in pairs)
        if _are_of_two_things(old, new) or all(_only_changes_hands(*pair) for pair in pairs):
            return False
        if new.announces_change or new.cues & {"denies", "is_new"}:
            return True
        # Facts that only share a name make a chain, which a wrong closing would break.
        parsed = [(was, now) for was, now in pairs if was.is_listed and now.is_listed]
        is_related = any(
            a.relation.key == b.relation.key or b.relation.is_change for a, b in parsed
        )
        goes_on = any(was.value == now.subject for was, now in parsed)
        return not parsed or (not goes_on and (is_related or _has_a_new_figure(old, new)))

    def _stands(self, claim: Claim) -> bool:
        return any(not edge.closed_by for edge in self.edges.get(claim, ()))

    def _is_kept(self, old: Edge, news: Sequence[Edge]) -> bool:
        """Whether the user has let the relation take several values, or the fact is said again."""
        if self._fixed.get(old.relation.key) is Arity.MANY:
            return not any(new.negated for new in news)
        return any(
            _share_a_slot(old, new) and (old.value, old.negated) == (new.value, new.negated)
            for new in news
        )

    def peers(self, edge: Edge) -> list[Edge]:
        """The other values that its holder has in its relation, from other sentences."""
        slot = self._standing.slot(edge.holder, edge.relation.key)
        others = (slot[value] for value in islice(reversed(slot), 8) if value != edge.value)
        return [e for same in others for e in same if not e.negated and e.claim is not edge.claim]

    def _features(self, old: Claim, new: Claim) -> Features:
        olds, news = (
            [edge for edge in self.edges[claim][:_MOST_PAIRED] if edge.is_read]
            for claim in (old, new)
        )
        names = [name for pair in product(olds, news) for name in self._compared(*pair)]
        names += ["old has_fact"] * bool(olds) + ["new has_fact"] * bool(news)
        names += ("new fact_changes" for edge in news if edge.relation.is_change)
        names += ("new fact_of_the_past" for edge in news if edge.tense == "past")
        return dict.fromkeys(names, 1.0)

    def _compared(self, old: Edge, new: Edge) -> Iterator[str]:
        if {old.subject, old.object} == {new.subject, new.object}:
            yield "fact denied" if old.negated != new.negated else "fact repeated"
        elif _share_a_slot(old, new):
            yield f"fact same_slot {self.arity(old).name}" + " bare" * old.is_a_bare_verb
        elif old.holder == new.holder:
            how = "changed" if new.relation.is_change else "other_relation"
            yield f"fact {how} {likeness(old.value, new.value)}"
            if kind_of(new.value) == "name":
                # Only the verbs tell a new owner from a new place.
                yield f"fact {how} {old.relation.sort} to {new.relation.sort}"
        elif old.relation.key == new.relation.key:
            yield "fact other_holder" + " same_value" * (old.value == new.value)
        elif old.value == new.subject:
            yield "fact of_the_value"
        else:
            yield "fact unrelated"


def _share_a_slot(old: Edge, new: Edge) -> bool:
    return old.is_read and (old.holder, old.relation.key) == (new.holder, new.relation.key)


def _only_changes_hands(old: Edge, new: Edge) -> bool:
    """Whether a thing gets a new keeper, which leaves what it is in, at or on as it was."""
    is_in_something = old.is_read and old.relation.key.endswith((" in", " at", " on"))
    is_handed_over = new.relation.sort == "keeper" and new.relation.held_by_object
    return is_in_something and is_handed_over and old.holder == new.holder


def _is_a_plain_change(old: Claim, new: Claim) -> bool:
    """Whether it repeats half of the old topic, and announces another figure."""
    shared = (old.topic & new.topic) - EVERYDAY_TERMS
    is_the_same_matter = 2 * len(shared) >= len(old.topic) > 0
    return new.announces_change and is_the_same_matter and _has_a_new_figure(old, new)


def _has_a_new_figure(old: Claim, new: Claim) -> bool:
    return any(was.kind != "name" for was, _ in rival_values(old, new))


def _are_of_two_things(old: Claim, new: Claim) -> bool:
    """Whether each gives its figure to a name that the other lacks: Oslo £40, and Bergen £55."""
    olds, news = ({v.key for v in each.values if not v.is_a_figure} for each in (old, new))
    kinds = {was.is_a_figure for was, _ in rival_values(old, new)}
    return kinds == {True, False} and olds.isdisjoint(news)
