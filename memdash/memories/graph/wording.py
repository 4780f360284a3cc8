"""Puts a change into facts, where the parser read none from the old sentence or from the new."""

from dataclasses import replace
from itertools import groupby

from memdash.extract.relations import relation_of
from memdash.extract.values import likeness
from memdash.memories.graph.edge import MENTIONED_IN, MENTIONED_WITH, Edge
from memdash.retrieval.updates.claims import Claim
from memdash.retrieval.updates.features import rival_values
from memdash.text import WORD, word_terms

_LONGEST_QUOTE = 80  # characters
_LONGEST_TOPIC = 3  # words


def rough_triple(old: Claim, new: Claim) -> tuple[str, str, str]:
    """An outdated sentence as its topic and the value that goes, or else as a quotation."""
    gone = next((was.text for was, _ in rival_values(old, new) if was.kind != "name"), "")
    return _topic(old, new, gone), MENTIONED_WITH if gone else MENTIONED_IN, gone or _quote(old)


def successor(old: Edge, own: list[Edge], was: Claim, new: Claim) -> Edge:
    """The fact that takes an outdated one's place: one of the new sentence's `own`, or a new one.

    A change such as "X moved to Y" is put in the old fact's words, so that both share a relation.
    """
    read = [edge for edge in own if edge.is_read]
    for edge in read:
        if (edge.holder, edge.relation.key) == (old.holder, old.relation.key) and not edge.negated:
            return edge
    for edge in read:
        is_a_change = edge.relation.is_change and not edge.negated
        if is_a_change and old.is_read and likeness(old.value, edge.object):
            edge.subject, edge.object = _ends(old, edge.object)
            edge.predicate, edge.relation = old.predicate, old.relation
            return edge
    come = next((b.text for a, b in rival_values(was, new) if a.text in old.value), "")
    for edge in sorted(read, key=lambda edge: edge.negated):
        if (not come or come in edge.subject or come in edge.object) and not (
            come and edge.negated
        ):
            return edge
    if come:
        subject, value = _ends(old, come)
        return reworded(own[0], subject, old.predicate, value)
    return reworded(own[0], old.holder, MENTIONED_IN, _quote(new))


def reworded(edge: Edge, subject: str, predicate: str, value: str) -> Edge:
    """Another fact from the same sentence."""
    other = replace(edge, subject=subject, predicate=predicate, object=value, negated=False)
    other.relation, other.closed, other.is_linked = relation_of(predicate), [], other.is_read
    return other


def _ends(old: Edge, value: str) -> tuple[str, str]:
    return (value, old.holder) if old.relation.held_by_object else (old.holder, value)


def _topic(old: Claim, new: Claim, value: str) -> str:
    """The run of the old sentence's words that the new one repeats most, or else the first."""

    def is_topical(word: str) -> bool:
        return not old.topic.isdisjoint(word_terms(word)) and word not in value.split()

    runs = [list(run) for kept, run in groupby(WORD.findall(old.text), is_topical) if kept]
    said = new.turn_topic
    best = max(runs, key=lambda run: any(said & {*word_terms(w)} for w in run), default=None)
    return " ".join(best[:_LONGEST_TOPIC]) if best else old.turn.speaker


def _quote(claim: Claim) -> str:
    text = claim.text.rstrip(".")
    return f"“{text}”" if len(text) <= _LONGEST_QUOTE else f"“{text[:_LONGEST_QUOTE].rstrip()}…”"
