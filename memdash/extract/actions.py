"""Triples from clauses with any verb but "be". The predicate is the clause's own words."""

import re
from collections.abc import Iterator, Sequence

from memdash.extract.frame import Argument, Frame, Triple, linked, predicate
from memdash.extract.phrases import Thing
from memdash.extract.relations import CHANGE, SUBSTITUTION
from memdash.extract.states import GRADES, STATES
from memdash.extract.verbs import FORMS, PAST, participle, present
from memdash.text import stem

_PLACING = frozenset(
    "put set place keep store assign send pin lock cap give book schedule load hide park".split()
)
_APPOINTING = frozenset("promote appoint name make elect replace succeed overtake take".split())
_CHOOSING = frozenset("use choose pick select adopt go opt settle stick".split())
# The verb, and the preposition that leads to the newcomer.
_SUBSTITUTING = {"replace": ("with", "by"), "swap": ("for", "with"), "drop": ("for",),
                 "ditch": ("for",), "trade": ("for",), "switch": ("for",)}  # fmt: skip
_NO_CONTENT = frozenset("sound seem look feel thank think see guess mean say tell ask let".split())


def action_triples(frame: Frame, subject: Thing) -> Iterator[Triple]:
    arguments, token = frame.arguments, frame.clause.verb
    if frame.verb in _NO_CONTENT and not (arguments and arguments[0].link == "after"):
        return
    is_bare = not arguments or (frame.clause.passive and not any(a.specific for a in arguments))
    if is_bare and token.low in STATES and not subject.is_speaker:
        yield Triple(subject, "STATUS", Thing(token.low))
        return
    if not arguments:
        return
    if appointment := _appointment(frame, subject):
        yield appointment
    elif substitution := _substitution(frame, subject):
        yield substitution
    elif departure := _departure(frame, subject):
        yield departure
    elif target := _target(frame):
        yield from _changes(frame, subject, target)
    elif choice := list(_choices(frame, subject)):
        yield from choice
    else:
        yield from _plain(frame, subject)


def _appointment(frame: Frame, subject: Thing) -> Triple | None:
    """ "X was promoted to lead of Y" and "X replaces Z as lead"."""
    if frame.verb not in _APPOINTING or not subject.named:
        return None
    for position, argument in enumerate(frame.arguments):
        as_role = argument.link == "as" or (argument.link == "to" and frame.verb == "promote")
        if as_role and argument.things and not argument.specific:
            if role := frame.attribute(frame.arguments[position:]):
                return Triple(role[0], predicate(role[1]), subject)
            return Triple(argument.things[0], "IS", subject)
    return None


def _substitution(frame: Frame, subject: Thing) -> Triple | None:
    """ "We replaced X with Y" and "X was swapped for Y"."""
    links = _SUBSTITUTING.get(frame.verb, ())
    old = (subject,) if frame.clause.passive else frame.arguments[0].things
    new = next((each.things for each in frame.arguments[:2] if each.link in links), ())
    if old and new and old[0].specific and new[0].specific and old[0].named == new[0].named:
        return Triple(old[0], SUBSTITUTION, new[0])
    return None


def _departure(frame: Frame, subject: Thing) -> Triple | None:
    """ "We moved X off Y" ends whatever joined them."""
    if frame.verb not in ("move", "migrate", "take"):
        return None
    first, last = frame.arguments[0], frame.arguments[:2][-1]
    if last is first and frame.particle == "off" and (frame.clause.passive or frame.verb != "take"):
        leaving: tuple[Thing, ...] = (subject,)
    elif last.link in ("off", "off of") and not first.link:
        leaving = first.things
    else:
        return None
    if leaving and last.things and not _target(frame):
        return Triple(leaving[0], "REMOVED_FROM", last.things[0])
    return None


def _target(frame: Frame) -> Argument | None:
    """The Y of "moved X to Y"."""
    if stem(frame.verb) not in CHANGE and frame.verb not in ("set", "put"):
        return None
    return next(
        (each for each in frame.arguments if each.link in ("to", "until") and each.things), None
    )


def _changes(frame: Frame, subject: Thing, target: Argument) -> Iterator[Triple]:
    """What changed matters, not who changed it."""
    objects = frame.arguments[: frame.arguments.index(target)]
    has_object = bool(objects and not objects[0].link and any(each.things for each in objects))
    changed = objects if has_object else frame.about
    attribute = frame.attribute(changed)
    for value in target.things:
        if (
            target.tags == "wN"
            and target.nouns in GRADES
            and not has_object
            and not attribute
            and subject.named
        ):
            # "raised to priority P1"
            yield Triple(subject, predicate(target.nouns), Thing(target.phrase[1].text, True))
            continue
        if attribute and frame.verb != "go":
            yield Triple(attribute[0], predicate(attribute[1]), value)
            continue
        verb = _verb_word(frame) if frame.verb == "go" else _done(frame)
        for thing in changed[0].things if has_object else (subject,):
            yield Triple(thing, predicate("raised" if verb == "put" else verb, "to"), value)


def _choices(frame: Frame, subject: Thing) -> Iterator[Triple]:
    """ "We chose X for the cache" is a fact about the cache."""
    if frame.verb in _CHOOSING and subject.is_speaker:
        chosen, *others = frame.arguments
        purposes = [each for each in others if each.link in ("for", "as")]
        if purposes and chosen.link in (("with",) if frame.verb == "go" else ("", "on", "with")):
            last = others[-1] if others[-1].link == "of" else purposes[0]
            for purpose in last.things:
                yield from (Triple(purpose, "USES", thing) for thing in chosen.things)


def _plain(frame: Frame, subject: Thing) -> Iterator[Triple]:
    verb, arguments = _verb_word(frame), frame.arguments
    if owned := frame.owner_of_subject():
        subject, verb = owned[0], f"{owned[1]} {verb}"
    if arguments[0].link or frame.clause.passive:
        yield from linked(subject, verb, arguments)
        return
    if len(arguments) > 1 and not arguments[1].link and arguments[0].tags == "r":
        arguments = arguments[1:]  # "gives them 60 days"
    yield from _with_object(frame, subject, verb, arguments[0], arguments[1:])


def _with_object(
    frame: Frame, subject: Thing, verb: str, direct: Argument, others: Sequence[Argument]
) -> Iterator[Triple]:
    if frame.verb == "have" and re.fullmatch(r"d?w+N", direct.tags):  # "has priority P3"
        yield Triple(subject, predicate(verb, direct.nouns), Thing(direct.phrase[-1].text, True))
        return
    if frame.verb == "have" and direct.tags == "ww" and direct.phrase[0].low in GRADES:
        yield Triple(subject, predicate(direct.phrase[0].low), Thing(direct.phrase[1].low))
        return
    if frame.verb == "make" and (split := re.fullmatch(r"([dm]w+)n[wN]?", direct.tags)):
        changed, value = direct.phrase[: split.end(1)], direct.phrase[split.end(1) :]
        if (old := frame.referents.thing(changed)) and (new := frame.referents.thing(value)):
            yield Triple(old, "CHANGED_TO", new)  # "make the budget £40"
            return
    further = [each for each in others if any(not t.is_speaker for t in each.specific)]
    if subject.is_speaker and not further and others and others[0].things:
        purpose = others[0].things[0]
        if others[0].link == "for" and any(thing.is_measure for thing in direct.things):
            # "we budgeted £40 for lunch" is a fact about lunch.
            yield Triple(purpose, predicate(_done(frame)), direct.things[0])
            return
        if frame.verb in _PLACING and others[0].link and purpose.definite:
            further.append(others[0])
    if frame.topic:
        further.append(Argument("at", (), (frame.topic,)))
    if further and subject.is_speaker and (direct.specific or direct.phrase[0].low == "the"):
        for thing in direct.things:  # "we put the pans in aisle 6"
            yield from linked(thing, _done(frame), further)
        if frame.verb in _PLACING:
            return
    elif not direct.specific and (further or (others and direct.tags == "w")):
        # "stores its sessions in X", "has command of X": the noun is part of the relation.
        yield from linked(subject, f"{verb} {direct.nouns}", further or others)
        if direct.tags[0] != "d" or (others[:1] and others[0].link == "of"):
            return
    yield from (Triple(subject, predicate(verb), thing) for thing in direct.things)
    if direct.specific and not subject.is_speaker:
        yield from linked(subject, verb, [each for each in further if each.link in ("to", "by")])


def _verb_word(frame: Frame) -> str:
    token = frame.clause.verb
    if frame.verb == "have":
        word = "has"
    elif frame.clause.passive or token.form == PAST or frame.verb not in FORMS:
        word = token.low
    else:
        word = present(frame.verb)
    return word if stem(frame.verb) in CHANGE else f"{word} {frame.particle}"


def _done(frame: Frame) -> str:
    return participle(frame.verb) if frame.verb in FORMS else frame.clause.verb.low
