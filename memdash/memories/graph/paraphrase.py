"""Changes told in other words than the fact that they change.

People seldom repeat a sentence with one word changed. "The pooler allows 400 connections" is
followed by "I've dropped its ceiling to 150". Such a sentence must say that it is news, and fit
just one standing fact.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from memdash.core import Turn
from memdash.extract.relations import ADDITION, REPLACEMENT, Arity
from memdash.extract.values import MEASURES, kind_of, likeness, shape_of
from memdash.memories.graph.edge import Edge
from memdash.text import stem, terms, words

_NEWS = re.compile(
    r"\b(?:now|after all|from (?:here|today|now)|as of|going forward|these days|for good|final"
    r"|new(?= \w+\W*$)|new job|actually|back (?:up |down )?to|(?:up|down|forward|across|over) to"
    r"|(?:mov|chang|updat|revis|rais|lower|push|slipp|dropp|reduc|increas|bump|postpon|extend"
    r"|reschedul|tighten|shift|transferr|reassign)(?:ed|ing)|cut(?:ting)?|slips)\b",
    re.IGNORECASE,
)
_SUCCESSION = re.compile(
    r"\b(?:step(?:s|ped|ping) in|inherit\w+|succeed\w+|t(?:ake|akes|aking|aken|ook) over"
    r"|(?:hand|pass)(?:s|es|ed|ing)\b.{0,40}\b(?:over|to)|from here on)\b",
    re.IGNORECASE,
)
_NOW = re.compile(r"\b(?:now|these days|instead|new job)\b", re.IGNORECASE)
_PLACES = ("_IN", "_AT", "_ON", "_FROM")
_ENDING = re.compile(
    r"\b(?:no longer|any ?more|out of|won't be|(?:taken|is|are) off|dropp\w+|lapsed|withdr\w+)\b",
    re.IGNORECASE,
)
# Words for one attribute. Two facts with different attributes are about different things.
_ATTRIBUTES = {
    stem(word): family[0]
    for family in map(
        str.split,
        (
            "limit ceiling cap maximum max allow quota",
            "price cost rate fee charge",
            "budget spend",
            "start begin open first launch",
            "end finish close expire last deadline due",
            "minimum floor",
        ),
    )
    for word in family
}
_SAY_LITTLE = frozenset(terms("one use set day date time new status go come get put make"))


def announces_change(edge: Edge) -> bool:
    said = edge.sentence
    if REPLACEMENT.search(said):
        return True
    is_cued = edge.relation.is_change or _NEWS.search(said) or _SUCCESSION.search(said)
    return bool(is_cued) and not ADDITION.search(said.removeprefix("Also "))


def replaced(new: Edge, near: Sequence[Edge], turn: Turn) -> Edge | None:
    """The one standing fact that `new` gives another figure, day, place or person."""
    has_a_figure = kind_of(new.object) in MEASURES or shape_of(new.object).startswith("numbered")
    said = new.sentence
    takes_over = bool(_SUCCESSION.search(said))
    may_succeed = takes_over or REPLACEMENT.search(said) or _NOW.search(said)
    scored = []
    for old in near:
        score = _as_a_new_figure(new, old, turn) if has_a_figure else 0
        if may_succeed and not score and _could_share_a_post(new, old):
            score = _as_a_successor(new, old, turn, takes_over)
        scored.append((score, old))
    best = max((score for score, _ in scored), default=0)
    fitting = [old for score, old in scored if score == best]
    is_clear = best > 0 and len({frozenset((old.subject, old.object)) for old in fitting}) == 1
    return fitting[0] if is_clear else None


def ended(denial: Edge, near: Sequence[Edge], turn: Turn) -> list[Edge]:
    """ "We no longer include X as a baseline" ends "the paper compares against an X baseline"."""
    if not _ENDING.search(denial.sentence):
        return []
    if denial.predicate == "STATUS":  # "no longer affected" ends "down"
        return [old for old in near if (old.subject, old.predicate) == (denial.subject, "STATUS")]
    said = _topic(f"{denial.sentence} {denial.subject} {denial.object}")
    is_ours = denial.subject == turn.speaker and "we" in words(denial.sentence)
    fitting = [
        old
        for old in near
        if _topic(old.object) & _topic(denial.object)
        and _topic(old.object) <= said
        and (_topic(old.subject) <= said or (is_ours and old.subject.islower()))
    ]
    return fitting if len(fitting) == 1 else []


def _as_a_new_figure(new: Edge, old: Edge, turn: Turn) -> float:
    """The share of the old fact's topic that the sentence repeats, or 0 if it cannot be meant."""
    if old.subject != new.subject and _topic(old.subject).isdisjoint(_topic(new.sentence)):
        return 0
    fit = likeness(old.object, new.object) * (kind_of(old.object) == kind_of(new.object))
    is_measured = kind_of(new.object) in MEASURES
    takes_its_unit = fit and is_measured and old.subject == new.subject != turn.speaker
    if old.object == new.object or not (fit == 2 or takes_its_unit):
        return 0
    if old.relation.arity is Arity.MANY and not is_measured:
        return 0
    attributes = _attributes(old), _attributes(new)
    agree = bool(attributes[0] & attributes[1])
    if all(attributes) and not agree:
        return 0
    old_words, new_words = (_topic(f"{e.subject} {_nouns(e)}") for e in (old, new))
    unsaid = _topic(turn.speaker) | (_ATTRIBUTES.keys() if agree else set())
    old_words, new_words = old_words - unsaid, new_words - unsaid
    if old_words - new_words and new_words - old_words:
        return 0  # "Marlin's delay" is not "Marlin's timeout", nor "rack 5" "rack 4"
    shared = old_words & (new_words | _topic(new.sentence))
    if not shared:
        return 0.25 * (agree and old.subject == new.subject)
    share = len(shared) / len(old_words)
    return share + agree if share >= 0.5 else 0


def _could_share_a_post(new: Edge, old: Edge) -> bool:
    ends = old.subject, old.object
    return new.subject in ends or new.object in ends or any(map(str.islower, ends))


def _as_a_successor(new: Edge, old: Edge, turn: Turn, takes_over: bool) -> float:
    """How surely the two facts give one post to two holders, such as a part to two actors."""
    said = new.sentence
    if (old.relation.arity is Arity.MANY and not takes_over) or old.predicate in ("IS_A", "STATUS"):
        return 0
    for post, holder in ((old.subject, old.object), (old.object, old.subject)):
        for new_post, newcomer in ((new.subject, new.object), (new.object, new.subject)):
            if holder == newcomer or not (_is_a_name(holder) and _is_a_name(newcomer)):
                continue
            if post != new_post and not _is_described(post, said):
                continue
            if (takes_over or REPLACEMENT.search(said)) and _names(holder, turn, said):
                return 2
            if takes_over and _is_a_charge(old, post):
                return 1
            same_verb = terms(old.predicate)[:1] == terms(new.predicate)[:1]
            is_their_own = post == old.subject == new.subject and same_verb
            is_a_duty = post == new_post and post.islower() and old.predicate == "IS_ON"
            if (is_their_own or (is_a_duty and same_verb)) and _NOW.search(said):
                return 1
    return 0


def _is_a_charge(old: Edge, post: str) -> bool:
    """Whether the other end has the post in its care, and is not its place or its database."""
    if post == old.object:
        return not old.predicate.endswith(_PLACES) and old.relation.key not in ("use", "depend on")
    return old.predicate == "IS" or old.predicate.endswith(("_BY", "_TO", "IS_WITH"))


def _is_described(post: str, sentence: str) -> bool:
    wanted = _topic(post)
    return post.islower() and bool(wanted) and 2 * len(wanted & _topic(sentence)) >= len(wanted)


def _names(holder: str, turn: Turn, sentence: str) -> bool:
    if holder == turn.speaker:
        return re.search(r"\b(?:from|of) me\b|^I\b", sentence) is not None
    return holder.split()[0] in turn.text


def _nouns(edge: Edge) -> str:
    """The words of a predicate that name an attribute, as against its verb."""
    first, *rest = edge.predicate.lower().split("_")
    is_a_verb = first.endswith(("s", "ed", "ing")) or edge.predicate.endswith((*_PLACES, "_TO"))
    return " ".join(rest if is_a_verb else (first, *rest))


def _attributes(edge: Edge) -> set[str]:
    return {_ATTRIBUTES[term] for term in _topic(edge.predicate) if term in _ATTRIBUTES}


@lru_cache(maxsize=1 << 12)
def _topic(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _SAY_LITTLE


@lru_cache(maxsize=1 << 12)
def _is_a_name(entity: str) -> bool:
    return kind_of(entity) == "name" and not any(map(str.isdigit, entity))
