"""Triples from clauses with any verb but "be". The predicate is the clause's own words."""

import re
from collections.abc import Iterator, Sequence

from memdash.extract.frame import Argument, Frame, Triple, linked, predicate
from memdash.extract.idioms import idiom
from memdash.extract.lexicon import IDLE, PLACING, SOURCING, WORKING
from memdash.extract.phrases import Thing
from memdash.extract.relations import CHANGE
from memdash.extract.states import GRADES, STATES
from memdash.extract.values import kind_of, shape_of
from memdash.extract.verbs import FORMS, PAST, participle, present
from memdash.text import stem

_CHOOSING = frozenset(
    "use choose pick select adopt go opt settle stick book hire get switch sign".split()
)
_LEADS_TO_A_CHOICE = {"go": ("with",), "sign": ("with",), "switch": ("to",)}
_GIVING = frozenset(
    "give offer award send pay grant promise lend tell show charge quote assign issue sell".split()
)
_WORTH_A_FIGURE = re.compile("[£$€¥%]|hours")


def action_triples(frame: Frame, subject: Thing) -> Iterator[Triple]:
    arguments, token = frame.arguments, frame.clause.verb
    is_bare = not arguments or (
        frame.clause.passive and not any(a.specific or a.link == "by" for a in arguments)
    )
    if is_bare and token.low in STATES and not (subject.is_speaker or frame.particle):
        yield Triple(subject, "STATUS", Thing(token.low))
        return
    if not arguments:
        return
    if special := idiom(frame, subject):
        yield special
    elif choice := list(_choices(frame, subject)):
        yield from choice
    elif target := _target(frame):
        yield from _changes(frame, subject, target)
    else:
        yield from _plain(frame, subject)


def _target(frame: Frame) -> Argument | None:
    """The Y of "moved X to Y"."""
    targets = (
        each for each in frame.arguments if each.link in ("to", "until", "across to", "on to")
    )
    target = next((each for each in targets if each.things), None)
    if stem(frame.verb) in CHANGE or frame.verb in ("set", "put"):
        return target
    is_a_step = frame.particle in ("up", "down", "back") and frame.verb not in ("add", "come")
    return target if target and is_a_step and target.things[0].is_measure else None


def _changes(frame: Frame, subject: Thing, target: Argument) -> Iterator[Triple]:
    """What changed matters, not who changed it."""
    objects = frame.arguments[: frame.arguments.index(target)]
    has_object = bool(objects and not objects[0].link) and not frame.clause.passive
    changed = objects if has_object else frame.about
    is_known = any(thing.text in frame.referents.topics for thing in changed[0].things)
    attribute = None if is_known and len(changed) == 1 else frame.attribute(changed)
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
        if attribute and frame.verb != "go" and (value.is_measure or not attribute[0].is_speaker):
            yield Triple(attribute[0], predicate(attribute[1]), value)
            continue
        verb = _verb_word(frame) if frame.verb == "go" else _done(frame)
        is_a_step = frame.particle in ("up", "down") and value.is_measure
        if is_a_step or not (stem(frame.verb) in CHANGE or stem(frame.verb) == "set"):
            verb = "changed"
        for thing in frame.whole(changed) if has_object else (subject,):
            yield Triple(thing, predicate(verb, "to"), value)


def _choices(frame: Frame, subject: Thing) -> Iterator[Triple]:
    """ "We chose X for the cache" is a fact about the cache."""
    is_own_habit = frame.verb in ("use", "adopt") and frame.clause.subject[0].low == "i"
    if frame.verb in _CHOOSING and subject.is_speaker and not is_own_habit:
        chosen, *others = frame.arguments
        purposes = [each for each in others[:1] if each.link in ("for", "as")]
        if frame.verb in ("book", "hire", "get") and not any(t.named for t in chosen.things):
            return
        if not purposes and not chosen.link and any(t.named for t in chosen.things):
            yield from (Triple(each, "USES", chosen.things[-1]) for each in frame.purposes)
        elif any(each.is_measure for each in chosen.specific):
            return
        elif purposes and chosen.link in _LEADS_TO_A_CHOICE.get(frame.verb, ("", "on", "with")):
            last = others[-1] if others[-1].link == "of" else purposes[0]
            for purpose in last.things:
                yield from (Triple(purpose, "USES", thing) for thing in chosen.things[-1:])


def _plain(frame: Frame, subject: Thing) -> Iterator[Triple]:
    verb, arguments = _verb_word(frame), frame.arguments
    if subject.is_speaker and (figure := _figure_for_a_purpose(frame)):
        yield figure
        return
    if subject.is_speaker and arguments[0].link:
        arguments = arguments[:1]  # "I went on a trip with X" is not "I went with X"
    if owned := frame.owner_of_subject():
        subject, verb = owned[0], f"{owned[1]} {verb}"
    if frame.clause.passive and not arguments[0].link and frame.verb in _GIVING:
        if owned:
            return
        verb = f"was {verb}"  # in "Bo was offered a part", Bo offers nothing
    if arguments[0].link or frame.clause.passive:
        yield from linked(subject, verb, arguments)
        return
    if len(arguments) > 1 and not arguments[1].link and arguments[0].tags == "r":
        if frame.verb not in _GIVING:
            return  # "is driving me mad"
        arguments = arguments[1:]  # "gives them 60 days"
    yield from _with_object(frame, subject, verb, arguments[0], arguments[1:])


def _figure_for_a_purpose(frame: Frame) -> Triple | None:
    """ "We budgeted £40 for lunch" is a fact about lunch, and "9 May for the audit" the audit."""
    if len(frame.arguments) < 2 or not all(each.things for each in frame.arguments[:2]):
        return None
    figure, purpose = frame.arguments[0].things[0], frame.arguments[1].things[0]
    if frame.arguments[1].link not in ("for", "on") or purpose.specific:
        return None
    if _WORTH_A_FIGURE.search(figure.text) and shape_of(figure.text).startswith("amount"):
        verb = "budget" if frame.verb in ("set", "allow") else _done(frame)
        return Triple(purpose, predicate(verb), figure)
    if frame.verb == "need" and kind_of(figure.text) == "amount" and purpose.definite:
        return Triple(purpose, "NEEDS", figure)
    is_a_day = kind_of(figure.text) == "date" and frame.arguments[1].link == "for"
    return Triple(purpose, "IS_ON", figure) if is_a_day and purpose.definite else None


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
    further = [
        each for each in others if each.link and any(not t.is_speaker for t in each.specific)
    ]
    is_placed = (
        frame.verb in PLACING or frame.verb == "add"
        if subject.is_speaker
        else subject.named and not direct.specific
    )
    if is_placed and not further:
        further = [
            each for each in others[:1] if each.link and any(t.definite for t in each.things)
        ]
    if frame.topic:
        further.append(Argument("at", (), (frame.topic,)))
    is_definite = direct.specific or direct.phrase[0].low in ("the", "that", "our")
    is_a_habit = not (frame.clause.past or frame.clause.perfect or frame.clause.ongoing)
    is_dated = any(thing.is_measure for each in further[:1] for thing in each.things)
    if (
        further
        and is_definite
        and _tells_of_its_object(frame, further)
        and (subject.is_speaker or (is_dated and not direct.specific and not frame.clause.past))
    ):
        for thing in direct.things:  # "we put the pans in aisle 6"
            yield from linked(
                thing, _done(frame), [each for each in further[:1] if each.link != "by"]
            )
        if frame.verb in PLACING or not direct.specific:
            return
    elif subject.is_speaker and frame.verb != "have" and not is_a_habit:
        pass
    elif not direct.specific and direct.things and (further or (others and direct.tags == "w")):
        # "stores its sessions in X", "has command of X": the noun is part of the relation.
        rest = (further or others)[: 1 if subject.is_speaker else None]
        yield from linked(subject, f"{verb} {direct.nouns}", rest)
        if direct.tags[0] != "d" or subject.is_speaker or (others[0:1] and others[0].link == "of"):
            return
    yield from (Triple(subject, predicate(verb), thing) for thing in direct.things)
    if direct.specific and not subject.is_speaker:
        yield from linked(subject, verb, [each for each in further if each.link in ("to", "by")])


def _tells_of_its_object(frame: Frame, further: Sequence[Argument]) -> bool:
    """Plans and arrangements do. Most stories of the past tell of whoever acted."""
    if frame.verb == "add" and further[0].link == "to":
        return bool(frame.arguments[0].specific)
    if frame.verb in ("get", "add"):
        return further[0].link == "from"
    if frame.verb == "set" and frame.particle:
        return False
    is_a_plan = frame.clause.subject[0].low == "we" and not frame.clause.past
    is_work = (
        frame.verb in WORKING
        and not (frame.clause.past or frame.clause.perfect)
        and further[0].specific
    )
    is_a_report = (
        frame.clause.perfect
        and frame.clause.subject[0].low in ("i", "we")
        and frame.verb not in IDLE
        and further[0] in frame.arguments[1:2]
        and further[0].link in ("with", "to", "for", "as")
        and further[0].specific
    )  # "I've registered the domain with X"
    is_arranged = (
        frame.verb in PLACING or frame.verb in SOURCING or is_a_plan or is_work or is_a_report
    )
    return bool(is_arranged) and frame.verb not in ("use", "have")


def _verb_word(frame: Frame) -> str:
    token = frame.clause.verb
    if frame.verb in ("have", "do") and not frame.clause.passive:
        word = {"have": "has", "do": "did" if frame.clause.past else "does"}[frame.verb]
    elif frame.clause.passive or token.form == PAST or frame.verb not in FORMS:
        word = token.low
    else:
        word = present(frame.verb)
    is_a_change = stem(frame.verb) in CHANGE and frame.particle != "out"
    return word if is_a_change else f"{word} {frame.particle}"


def _done(frame: Frame) -> str:
    return participle(frame.verb) if frame.verb in FORMS else frame.clause.verb.low
