"""Ways of saying that need a reading of their own: a new job, an appointment, a swap."""

from memdash.extract.frame import Frame, Triple, predicate
from memdash.extract.phrases import Thing
from memdash.extract.relations import SUBSTITUTION

_APPOINTING = frozenset(
    """promote appoint name make elect replace succeed overtake take hire start step stand
    join""".split()
)
_TAKING_A_JOB = frozenset("start begin get land take accept have find".split())
# The verb, and the preposition that leads to the newcomer.
_SUBSTITUTING = {"replace": ("with", "by"), "swap": ("for", "with"), "drop": ("for",),
                 "ditch": ("for",), "trade": ("for",), "switch": ("for",)}  # fmt: skip


def idiom(frame: Frame, subject: Thing) -> Triple | None:
    """The triple of a clause with at least one argument, if it is one of these idioms."""
    for read in (_job, _charge, _takeover, _support, _appointment, _substitution, _departure):
        if triple := read(frame, subject):
            return triple
    return None


def _job(frame: Frame, subject: Thing) -> Triple | None:
    """ "I started a new job at X" is "I work at X"."""
    first, *others = frame.arguments
    if frame.verb == "hire" and frame.clause.passive and first.link == "by" and subject.is_speaker:
        return next((Triple(subject, "WORKS_AT", each) for each in first.specific), None)
    if frame.verb in _TAKING_A_JOB and first.phrase[-1].low in ("job", "position", "role", "post"):
        employers = (each for each in others if each.link in ("at", "with") and each.specific)
        if employer := next(employers, None):
            return Triple(subject, "WORKS_AT", employer.specific[0])
    return None


def _charge(frame: Frame, subject: Thing) -> Triple | None:
    """ "I've put Bo in charge of X"."""
    if frame.verb != "put" or [each.link for each in frame.arguments] != ["", "in", "of"]:
        return None
    person, charge, duty = frame.arguments
    if charge.nouns == "charge" and person.specific and duty.things:
        return Triple(person.specific[0], "IS_IN_CHARGE_OF", duty.things[0])
    return None


def _takeover(frame: Frame, subject: Thing) -> Triple | None:
    """ "Bo is taking over X from Al" is about X."""
    is_taken = frame.verb == "take" and frame.particle == "over"
    if is_taken and [each.link for each in frame.arguments[:2]] == ["", "from"]:
        return next((Triple(subject, "TAKES_OVER", t) for t in frame.arguments[0].things), None)
    return None


def _support(frame: Frame, subject: Thing) -> Triple | None:
    """ "X has IPv6 support" and "X has support for IPv6" are "X supports IPv6"."""
    first, *others = frame.arguments
    if frame.verb not in ("have", "lack", "drop", "lose") or first.phrase[-1].low != "support":
        return None
    named = others[0].things if others and others[0].link == "for" else ()
    thing = next(iter(named), None) or frame.referents.thing(first.phrase[:-1])
    return thing and Triple(subject, "SUPPORTS", thing, negated=frame.verb != "have")


def _appointment(frame: Frame, subject: Thing) -> Triple | None:
    """ "X was promoted to lead of Y" and "X replaces Z as lead"."""
    if frame.verb not in _APPOINTING or not subject.named:
        return None
    if subject.is_speaker and frame.verb in ("hire", "appoint", "name", "elect", "take"):
        subject = next(iter(frame.arguments[0].specific), subject)  # "I've hired Bo as chef"
    for position, argument in enumerate(frame.arguments):
        as_role = argument.link.endswith("as") or (
            argument.link == "to" and frame.verb == "promote"
        )
        if as_role and argument.things and (frame.verb == "step" or not argument.specific):
            has_left = frame.particle == "down"  # "has stepped down as treasurer"
            if role := frame.attribute(frame.arguments[position:]):
                return Triple(role[0], predicate(role[1]), subject, has_left)
            return Triple(argument.things[0]._replace(definite=True), "IS", subject, has_left)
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
    if last.phrase[0].tag == "m":
        return None  # "off your plate"
    if leaving and last.things and not any(each.link == "to" for each in frame.arguments):
        return Triple(leaving[0], "REMOVED_FROM", last.things[0])
    return None
