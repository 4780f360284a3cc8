"""The triples that a sentence's clauses assert. A predicate is the clause's own words."""

import re
from collections.abc import Iterator, Sequence

from memdash.extract.clauses import clauses
from memdash.extract.frame import Argument, Frame, Triple, predicate
from memdash.extract.lexicon import STATES, WORKING
from memdash.extract.phrases import Referents, Thing
from memdash.extract.relations import CHANGE
from memdash.extract.tokens import Phrase
from memdash.extract.verbs import FORMS, PAST, participle, present
from memdash.extract.worth import worth_keeping
from memdash.text import stem

_CHOOSING = frozenset("use choose pick select adopt go opt settle stick book hire".split())
_LINKS = frozenset("in on at to by for from until with".split())
_ARRANGING = (WORKING | {"buy", "get", "rent", "register"}) - {"use"}


def triples_of(tokens: Phrase, referents: Referents, is_loose: bool) -> list[Triple]:
    """A sentence's triples. It also tells `referents` who took part, for the pronouns to come."""
    found = []
    for clause in clauses(tokens):
        frame = Frame(clause, referents)
        subjects = frame.whole(frame.about) if frame.about else ()
        kept = [
            said._replace(negated=clause.negated, aspect=clause.aspect)
            for subject in subjects
            for said in _said(frame, subject)
            if worth_keeping(said, frame, is_loose)
        ]
        things = [thing for each in (*frame.about, *frame.arguments[:1]) for thing in each.things]
        doer = things[0] if things and frame.verb != "be" else None
        if kept and kept[0].predicate != "STATUS":
            things = [kept[0].subject, kept[0].object]
            doer = things[1] if kept[0].parts[-1] in ("by", "is") else doer
        referents.remember(*things, doer=doer)
        found += kept
    return found


def _said(frame: Frame, subject: Thing) -> Iterator[Triple]:
    clause, arguments = frame.clause, frame.arguments
    said = (*clause.rest, clause.verb) if frame.verb == "be" else (clause.verb, *clause.rest)
    state, *after = [token for token in said if token.low != "back"] or said
    # "X is down", and neither "X is down to two" nor "X was approved by Y".
    if state.low in STATES and not (after and (after[0].tag in "wNndm" or after[0].low in _LINKS)):
        yield Triple(subject, "STATUS", Thing(state.low))
    elif not arguments:
        return
    elif frame.verb in ("be", "become"):
        yield from _states(frame, subject)
    elif target := _target(frame):
        yield from _changes(frame, subject, target)
    else:
        yield from _actions(frame, subject)


def _states(frame: Frame, subject: Thing) -> Iterator[Triple]:
    first, *others = frame.arguments
    if frame.particle or (subject.is_guessed and not (first.link or first.tags.endswith("n"))):
        return  # "prices are up 10%", and in "for Billing it's Ana" "it" stands for nothing
    if first.link:
        yield from _linked(subject, "is", frame.arguments)
    elif first.tags[-1] == "s" and (owner := frame.referents.thing(first.phrase[:-1])):
        yield Triple(subject, "BELONGS_TO", owner)
    elif first.phrase[0].low == "due" and (day := frame.referents.thing(first.phrase[1:])):
        yield Triple(subject, "IS_DUE", day)
    elif first.tags == "w" and others and others[0].link:  # "is responsible for"
        yield from _linked(subject, f"is {first.nouns}", others)
    elif not re.fullmatch(r"r|d?w*N+n?", frame.about[0].tags) or (
        first.specific and first.tags not in ("dN", "dwN")
    ):
        holder, relation = frame.attribute(frame.about) or (subject, "is")
        yield from (Triple(holder, predicate(relation), value) for value in first.things)
    elif first.phrase[0].low in ("a", "an"):
        return  # "is a member of X" names no sole holder, so the plain reading takes it
    elif role := frame.attribute(frame.arguments):
        # "Ana is the lead of X" is stored as X's lead, so that a new lead replaces her.
        yield Triple(role[0], predicate(role[1]), subject)
    else:
        yield from (Triple(thing, "IS", subject) for thing in first.things if _is_a_post(thing))


def _is_a_post(thing: Thing) -> bool:
    return thing.definite or bool(re.search(r"\w{3}(?:[^i]er|or|ary)$|chair|lead$", thing.text))


def _target(frame: Frame) -> Argument | None:
    """The Y of "moved X to Y"."""
    is_a_step = frame.particle in ("up", "down") and bool(frame.arguments[0].specific)
    if stem(frame.verb) in CHANGE or frame.verb in ("set", "put") or is_a_step:
        targets = (each for each in frame.arguments if re.search(r"\b(?:to|until)$", each.link))
        return next((each for each in targets if each.things), None)
    return None


def _changes(frame: Frame, subject: Thing, target: Argument) -> Iterator[Triple]:
    """Triples about the thing that changed. Who changed it does not matter."""
    objects = [
        each for each in frame.arguments[: frame.arguments.index(target)] if each.link != "from"
    ]
    has_object = bool(objects and not objects[0].link) and not frame.clause.passive
    changed = objects if has_object else frame.about
    is_known = any(thing.text in frame.referents.topics for thing in changed[0].things)
    attribute = None if is_known and len(changed) == 1 else frame.attribute(changed)
    if has_object and changed[0].phrase[0].low in ("his", "her", "its", "their") and subject.named:
        attribute = subject, changed[0].nouns  # in "Lucy dropped her price", it is Lucy's
    verb = _verb_word(frame) if frame.verb == "go" else _done(frame)
    if frame.particle in ("up", "down") or not (stem(frame.verb) in CHANGE or verb == "set"):
        verb = "changed"
    for value in target.things:
        if attribute and frame.verb != "go" and (value.is_measure or not attribute[0].is_speaker):
            yield Triple(attribute[0], predicate(attribute[1]), value)
        else:
            things = frame.whole(changed) if has_object else (subject,)
            yield from (Triple(thing, predicate(verb, "to"), value) for thing in things)


def _actions(frame: Frame, subject: Thing) -> Iterator[Triple]:
    verb, (direct, *others) = _verb_word(frame), frame.arguments
    further = [each for each in others[:1] if each.link and each.specific]
    is_a_choice = subject.is_speaker and frame.verb in _CHOOSING
    if is_a_choice and others and others[0].link in ("for", "as"):
        # "We chose X for the cache" is a fact about the cache.
        for thing in (each for each in direct.things if each.named and not each.is_measure):
            yield from (Triple(purpose, "USES", thing) for purpose in others[0].things)
    elif direct.link or frame.clause.passive:
        is_given = not direct.link and frame.verb in ("give", "offer", "send", "pay", "award")
        yield from _linked(subject, "was " * is_given + verb, frame.arguments)
    elif further and subject.is_speaker and frame.verb in _ARRANGING and direct.tags[0] != "w":
        for thing in direct.things:  # "we put the pans in aisle 6" is about the pans
            yield from _linked(thing, _done(frame), further)
    elif direct.things and not direct.specific and (further or (others and direct.tags == "w")):
        # "stores its sessions in X", "has command of X": the noun is part of the relation.
        yield from _linked(subject, f"{verb} {direct.nouns}", others)
    else:
        yield from (Triple(subject, predicate(verb), thing) for thing in direct.things)


def _linked(subject: Thing, verb: str, arguments: Sequence[Argument]) -> Iterator[Triple]:
    first = arguments[0]
    return (Triple(subject, predicate(verb, first.link), thing) for thing in first.things)


def _verb_word(frame: Frame) -> str:
    token = frame.clause.verb
    if frame.verb in ("have", "do") and not frame.clause.passive:
        word = {"have": "has", "do": "did" if frame.clause.past else "does"}[frame.verb]
    elif frame.clause.passive or token.form == PAST or frame.verb not in FORMS:
        word = token.low
    else:
        word = present(frame.verb)
    return f"{word} {frame.particle}"


def _done(frame: Frame) -> str:
    return participle(frame.verb) if frame.verb in FORMS else frame.clause.verb.low
