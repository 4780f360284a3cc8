"""Triples from clauses whose verb is "be"."""

import re
from collections.abc import Iterator

from memdash.extract.frame import Frame, Triple, linked, predicate
from memdash.extract.phrases import Thing
from memdash.extract.tokens import tags_of

STATES = frozenset(
    """down up offline online healthy unhealthy degraded broken failing open closed resolved fixed
    blocked unblocked done finished complete completed pending paid unpaid overdue cancelled
    canceled approved rejected deprecated active inactive paused stable live merged
    affected recovered restored expired lapsed""".split()
)

_TITLE = re.compile(r"(?:\w{4}(?:(?<!i)er|or|ary)|captain|chair|lead|head|chef|coach|host)$")
GRADES = frozenset("priority severity status state level tier stage".split())


def state_triples(frame: Frame, subject: Thing) -> Iterator[Triple]:
    rest = [token for token in frame.clause.rest if token.low != "back"]
    is_place = len(rest) > 1 and rest[0].tag == "p" and rest[1].low in ("in", "on", "at", "to")
    if (
        rest
        and rest[0].low in STATES
        and not is_place
        and tags_of(rest[1:2]) not in ("w", "N", "n")
    ):
        is_a_step = [token.low for token in rest[1:2]] == ["to"]  # "is down to two"
        if not (subject.is_speaker or is_a_step):
            yield Triple(subject, "STATUS", Thing(rest[0].low))
        return
    if not frame.arguments:
        return
    if (
        rest[0].low == "off"
        and frame.arguments[0].phrase[0].low == "the"
        and not subject.is_speaker
    ):
        yield from (Triple(subject, "REMOVED_FROM", each) for each in frame.arguments[0].things)
        return
    first, *others = frame.arguments
    if frame.clause.subject[0].low == "it" and first.tags[-1] in "Nn" and not first.link:
        # In "For Billing it's Ana", "it" stands for nothing.
        if first.things and others and others[0].link == "for" and not frame.clause.past:
            yield from (Triple(each, "USES", first.things[0]) for each in others[0].things)
        elif _is_measured(first.things):
            yield from _values(frame, subject)
    elif frame.particle and not first.link:
        return  # "prices are up 10%", "she is over the moon"
    elif first.phrase[-1].low == "fan" and others and others[0].link == "of":
        yield from (Triple(subject, "IS_A_FAN_OF", thing) for thing in others[0].specific)
    elif first.link:
        gone = frame.particle in ("out", "off")
        whole, part = frame.owner_of_subject() or (subject, "")
        found = linked(whole, f"{part} is", frame.arguments)
        yield from (triple._replace(negated=gone) for triple in found)
    elif first.tags[-1] == "s" or first.phrase[0].low in ("mine", "yours"):
        if owner := frame.referents.thing(first.phrase[:-1] or first.phrase):
            yield Triple(subject, "BELONGS_TO", owner)
    elif first.phrase[-1].low in ("job", "responsibility") and (owned := frame.possessed(first)):
        yield Triple(subject, "BELONGS_TO", owned[0])
    elif first.tags == "ww" and first.phrase[1].low in GRADES:  # "is high priority"
        yield Triple(subject, predicate(first.phrase[1].low), Thing(first.phrase[0].low))
    elif first.tags == "w" and others and others[0].link:  # "is responsible for"
        yield from linked(subject, f"is {first.nouns}", others)
    elif first.tags == "w" and first.nouns == "due" and others and others[0].things:
        yield from (Triple(subject, "IS_DUE", each) for each in others[0].things if each.is_measure)
    elif first.phrase[0].low == "due" and (day := frame.referents.thing(first.phrase[1:])):
        yield Triple(subject, "IS_DUE_ON", day)
    elif _is_a_name(frame, subject) and (post := _new_role(frame)):
        yield Triple(post, "IS", subject)
    elif _is_a_name(frame, subject) and not first.specific:
        yield from _roles(frame, subject)
    else:
        yield from _values(frame, subject)


def _is_a_name(frame: Frame, subject: Thing) -> bool:
    return subject.named and bool(re.fullmatch(r"r|[dm]?w*N+n?|wn", frame.about[0].tags))


def _new_role(frame: Frame) -> Thing | None:
    """ "The new CEO" is the same role as "the CEO"."""
    phrase = frame.arguments[0].phrase
    if [token.low for token in phrase[:2]] not in (["the", "new"], ["our", "new"]):
        return None
    return (
        None if frame.attribute(frame.arguments) else frame.referents.thing(phrase[:1] + phrase[2:])
    )


def _roles(frame: Frame, holder: Thing) -> Iterator[Triple]:
    """ "Ana is the lead" is stored as "the lead is Ana", so that a new lead replaces her."""
    first = frame.arguments[0]
    indefinite = first.phrase[0].low in ("a", "an", "another")
    role = frame.attribute(frame.arguments)
    if role and indefinite:
        yield Triple(holder, predicate("is a", role[1], "of"), role[0])
    elif role:
        yield Triple(role[0], predicate(role[1]), holder)
    else:
        for thing in first.things:
            is_a_title = first.tags == "ww" or (first.tags == "w" and _TITLE.search(thing.text))
            if thing.definite or (is_a_title and not holder.is_speaker):
                yield Triple(thing, "IS", holder)
            elif indefinite and frame.clause.subject[0].low != "it":
                yield Triple(holder, "IS_A", thing)


def _values(frame: Frame, subject: Thing) -> Iterator[Triple]:
    first = frame.arguments[0]
    attribute = frame.attribute(frame.about)
    if _is_a_name(frame, subject) and (role := frame.attribute(frame.arguments)):
        if first.phrase[0].low in ("a", "an"):
            return  # "U2 is an Acme part" names no post
        yield Triple(role[0], predicate(role[1]), subject)  # "Ana is the Billing lead"
        return
    for value in first.things:
        if not value.specific and first.tags[0] == "d":
            continue
        if attribute and not value.specific and frame.about[-1].link in ("in", "on", "at"):
            continue  # "the weather in Oslo is awful"
        if attribute:
            yield Triple(attribute[0], predicate(attribute[1]), value)
        elif _is_an_age(subject, value) and not frame.clause.past:
            yield Triple(subject, "AGE", value)
        elif not subject.is_speaker and (
            value.specific or subject.definite or not frame.referents.uses_capitals
        ):
            yield Triple(subject, "IS", value)


def _is_an_age(subject: Thing, value: Thing) -> bool:
    is_a_person = subject.text.istitle() and not (subject.opens or subject.definite)
    return is_a_person and subject.text.isalpha() and value.text.isdigit() and len(value.text) == 2


def _is_measured(things: tuple[Thing, ...]) -> bool:
    return any(thing.is_measure for thing in things)
