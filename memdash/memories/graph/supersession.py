"""Which standing facts a new fact contradicts."""

import re
from collections.abc import Sequence

from memdash.extract.relations import ADDITION, NEWS, REPLACEMENT, Arity, may_restate
from memdash.extract.values import MEASURES, kind_of, likeness, shape_of
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.linker import name_parts
from memdash.text import terms, words

_ENDING = re.compile(
    r"\b(?:no longer|any ?more|instead of|rather than|after all|out of|cancel\w*|remov\w+"
    r"|dropp\w+|withdr\w+|left|stopp\w+)\b",
    re.IGNORECASE,
)
_FROM_TO = re.compile(r"\bfrom\b.*\bto\b")
_LEAVING = re.compile(r"\b(?:instead of|rather than|replac\w+|from) (?:the )?")


def contradicted(new: Edge, standing: Sequence[Edge], arity: Arity, fixed: bool) -> list[Edge]:
    """`standing` has the current facts that touch the new one's holder, newest first.

    `fixed` means that the user has set the arity, so no wording overrides it.
    """
    ends = {new.subject, new.object}
    opposed = [
        old for old in standing if old.negated != new.negated and {old.subject, old.object} == ends
    ]
    twins = [old for old in opposed if _is_same_relation(old, new)]
    if new.negated:
        if twins or not _ENDING.search(new.sentence):
            return twins
        # "X is no longer a client" ends "X is a client of Y".
        role = set(terms(new.object))
        return opposed or [
            old
            for old in standing
            if role and not old.negated and role <= set(terms(old.predicate))
        ]
    rivals = [
        old
        for old in standing
        if old.holder == new.holder
        and old.value != new.value
        and not old.negated
        # "X uses A and B" names both in one breath.
        and not (old.turn == new.turn and old.sentence == new.sentence)
    ]
    return twins + _replaced(new, rivals, arity, fixed)


def changed_by(change: Edge, standing: Sequence[Edge]) -> Edge | None:
    """The fact that "X was moved to Y" gives a new value: the one whose value is most like Y."""
    candidates = [old for old in standing if not old.negated and old.value != change.value]
    if named := _left_behind(candidates, change.sentence):
        return named[0]
    ranked = [(likeness(old.value, change.value), old) for old in candidates]
    alike = [old for score, old in ranked if score == 2 and old.relation.arity is not Arity.MANY]
    if alike:
        return alike[0]
    if change.predicate.startswith(("GOES", "WENT", "GONE")):
        return None  # "logs go to Y" is news only when Y is plainly another value of one sort
    loose = [
        old
        for score, old in ranked
        if score == 1
        and old.relation.arity is not Arity.MANY
        and kind_of(old.value) == kind_of(change.value)
        and (not old.relation.key.endswith(" by") and old.predicate not in ("IS_A", "STATUS"))
        and (kind_of(old.value) != "name" or may_restate(change.relation, old.relation))
        and not (_is_numbered(change.value) and _is_team(old.value))
    ]
    if change.predicate.startswith(("MOVED", "RELOCATED")):
        loose = [old for old in loose if old.relation.key in ("live in", "base in")] or loose
    return loose[0] if len({old.relation.key for old in loose}) == 1 else None


def _is_same_relation(old: Edge, new: Edge) -> bool:
    """Also said from the other end: "X supports Y" and "Y is supported in X"."""
    if old.subject == new.object and old.relation.key != new.relation.key:
        return new.relation.key.rpartition(" ")[0] == old.relation.key
    return old.relation.key == new.relation.key


def substituted(change: Edge, standing: Sequence[Edge]) -> Edge | None:
    """The fact in which "X was replaced with Y" puts Y, if the sentence leaves no doubt."""
    using = [old for old in standing if old.value == change.subject and not old.negated]
    said = set(words(change.sentence))
    using = [old for old in using if said.issuperset(words(old.holder))] or using
    return using[0] if len({(old.holder, old.relation.key) for old in using}) == 1 else None


def _replaced(new: Edge, rivals: list[Edge], arity: Arity, fixed: bool) -> list[Edge]:
    peers = [old for old in rivals if old.relation.key == new.relation.key]
    if fixed or not rivals:
        return peers if arity is Arity.ONE else []
    if named := _left_behind(rivals, new.sentence):
        return named
    if redone := [old for old in rivals if new.predicate == f"RE{old.predicate}"]:
        return redone[:1]  # "rewritten in", after "written in"
    replaces = bool(REPLACEMENT.search(new.sentence))
    if arity is Arity.MANY or (ADDITION.search(new.sentence) and not replaces):
        return []
    announces = replaces or bool(NEWS.search(new.sentence))
    alike = [old for old in peers if likeness(old.value, new.value)]
    if arity is Arity.ONE and alike:
        return alike
    one_shape = [old for old in peers if likeness(old.value, new.value) == 2]
    if one_shape and (announces or kind_of(new.value) in MEASURES):
        return one_shape
    if announces and len({old.value for old in alike}) == 1:
        return alike
    if announces and not peers:
        return [old for old in rivals if _is_same_sort_of_place(old, new)][:1]
    return []


def _is_same_sort_of_place(old: Edge, new: Edge) -> bool:
    """ "Deployed in us-east-1" and "lives in eu-west-2"; not "works in Leeds", "lives in York"."""
    return all(
        edge.relation.arity is Arity.ONE
        and edge.predicate.endswith("_IN")
        and _is_numbered(edge.value)
        for edge in (old, new)
    )


def _left_behind(rivals: Sequence[Edge], sentence: str) -> list[Edge]:
    """Those whose value the sentence names after "instead of", "replaces" or "moved from"."""
    if not (rivals and (REPLACEMENT.search(sentence) or _FROM_TO.search(sentence))):
        return []
    said = " ".join(part for word in words(sentence) for part in name_parts(word))
    tails = [f"{said[cue.end() :]} " for cue in _LEAVING.finditer(said)]
    names = ((old, f"{' '.join(name_parts(old.value))} ") for old in rivals)
    return [old for old, name in names if any(tail.startswith(name) for tail in tails)]


def _is_numbered(value: str) -> bool:
    return shape_of(value).startswith("numbered")


def _is_team(value: str) -> bool:
    return "team" in name_parts(value)
