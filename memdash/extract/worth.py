"""Whether a parsed triple is worth keeping. Small talk parses too, so in doubt it is not."""

import re

from memdash.english.numbers import NUMBER_WORD, NUMBER_WORDS
from memdash.extract import lexicon
from memdash.extract.clauses import Clause
from memdash.extract.frame import Frame, Triple
from memdash.extract.lexicon import PERSONAL, PLACING, WORKING, is_abstract, is_an_opinion
from memdash.extract.phrases import Thing
from memdash.extract.relations import CHANGE
from memdash.extract.verbs import FORMS, GERUND, PAST
from memdash.text import stem

_LONGEST_NAME = 6  # words
_NO_SUBJECT = re.compile(rf"(?i:{NUMBER_WORD})|[£$€]\d|\d+%?(?: [a-zA-Z]|$)|\w+day$|other ")
_PROPER = re.compile(r"(?:(?:[^\W\d_a-z]\S*|\S*\d\S*|of|the|and|with|&)(?: |$))+")
_SAY_NOTHING = frozenset("IS_TO IS_LIKE IS_ABOUT IS_ONE_OF GOES DONE_WITH THING ONE DID".split())
_OF_A_PERSON = re.compile(r"IS_ALLERGIC_TO|WORKS_(?:AS|AT|FOR)|LIVES_IN|NAME|FAVOU?RITE_\w+")
_OF_THINGS = WORKING | PLACING | set("be live base locate cost start end open close".split())
_LASTING = _OF_THINGS | set("do take join stay come leave make give".split())


def worth_keeping(triple: Triple, frame: Frame, is_loose: bool) -> bool:
    """Whether it names something or gives a figure, or else says who has which thing or work.

    In loose talk most of what parses is a figure of speech, so only the plainest shapes count.
    """
    clause, subject, value, verb = frame.clause, triple.subject, triple.object, frame.verb
    if not (_is_well_formed(triple, clause) and _is_whole(triple, frame)):
        return False
    if verb in lexicon.IDLE and "after" not in triple.parts:
        return False
    if subject.is_speaker:
        is_addressed = frame.referents.is_present(value)  # "I'm in Porto, Mel"
        return not is_addressed and _tells_of_the_speaker(triple, clause, is_loose)
    if clause.ongoing and not (verb in _LASTING or stem(verb) in CHANGE):
        return False  # "is moving to" lasts, and "is complaining about" does not
    if is_loose:
        return _is_plain(triple, clause)
    if value.is_speaker:
        return clause.passive and verb in WORKING | PLACING and len(triple.parts) > 1
    if value.specific and not value.is_doubtful:
        is_arranged = len(triple.parts) > 1 and verb != "be"
        return not subject.is_hollow(value.is_measure or is_arranged or " " in subject.text)
    return _holds_without_a_value(triple, clause)


def _is_well_formed(triple: Triple, clause: Clause) -> bool:
    subject, value, first, verb = triple.subject, triple.object, clause.subject[0], clause.verb
    for end in (subject, value):
        said = end.text.lower()
        is_vague = said in NUMBER_WORDS or (said in lexicon.OWNERLESS and not end.is_speaker)
        if is_vague or not 0 < len(said.split()) <= _LONGEST_NAME:
            return False
    is_unlisted = verb.tag == "w" and verb.low not in FORMS  # any plural noun looks like one
    return not (
        _NO_SUBJECT.match(subject.text)
        or subject.text == value.text
        or triple.predicate in _SAY_NOTHING
        or any(map(is_an_opinion, triple.parts))
        or (first.tag == "w" and first.text.islower() and first.form in (PAST, GERUND))
        or (is_unlisted and (subject.is_doubtful or not (clause.passive or subject.named)))
        or (first.low in ("a", "an", "these", "those", "every") and not clause.passive)
        or (first.tag == "m" and first.low not in ("my", "our") and not subject.named)
    )


def _is_whole(triple: Triple, frame: Frame) -> bool:
    """Whether the clause says no more that would change the meaning.

    A name or a figure is whole. A common noun may go on ("a sense of purpose"), and a denial may
    be limited ("doesn't run on Sundays in winter").
    """
    if triple.object.specific and not frame.clause.negated:
        return True
    last = " ".join(thing.text for each in frame.arguments[-1:] for thing in each.things)
    is_last = triple.object.text in last or triple.subject.text in last
    return triple.predicate == "STATUS" or (is_last and not frame.unread)


def _tells_of_the_speaker(triple: Triple, clause: Clause, is_loose: bool) -> bool:
    """Whether it is a lasting tie of the speaker's. Most of what follows "I" is of the moment."""
    value, verb, parts = triple.object, clause.verb.verb, triple.parts
    if value.is_doubtful or value.is_guessed or value.is_hollow():
        return False
    if _OF_A_PERSON.fullmatch(triple.predicate):
        return True
    if clause.subject[0].low == "my":  # "My budget is £40"
        return not clause.past and (value.is_measure or _is_a_name(value))
    doing = "_".join((verb, *parts[1:]))
    is_over = clause.past or clause.perfect
    is_a_habit = not (is_over or clause.ongoing or clause.future or verb in ("be", "have"))
    if value.is_measure:  # "we meet on Mondays" is a routine; "we open on 6 May" is not about us
        return is_a_habit and parts[-1] == "on" and value.text.isalpha() and not is_loose
    if doing in lexicon.OWN_WORK and clause.subject[0].low == "i" and not (is_over or is_loose):
        return value.definite or (_is_a_name(value) and not clause.ongoing)
    if _is_a_name(value):
        is_known = (doing in lexicon.OF_ONESELF or doing in PERSONAL) and not clause.future
        return is_known or (is_a_habit and len(parts) > 1 and not is_loose)
    return doing in PERSONAL and is_a_habit and not (is_loose and value.definite)


def _is_plain(triple: Triple, clause: Clause) -> bool:
    """Whether it gives a named or a definite thing a name, a day or a price, by a common verb."""
    subject, value, verb = triple.subject, triple.object, clause.verb.verb
    is_a_change = stem(verb) in CHANGE - {"go", "bring"} and triple.parts[-1] == "to"
    if clause.subject[0].tag == "r" or value.is_speaker or value.is_guessed or value.opens:
        return False
    if not (is_a_change or (verb in _OF_THINGS and (clause.passive or not clause.past))):
        return False
    if _is_a_name(subject) and not subject.is_doubtful:
        return (_is_a_name(value) or value.is_measure) and triple.predicate != "IS"
    is_a_figure = value.is_measure and not value.text.replace(".", "").isdigit()
    return subject.definite and (is_a_figure or (is_a_change and _is_a_name(value)))


def _holds_without_a_value(triple: Triple, clause: Clause) -> bool:
    """For an object that is a common noun: whether the subject is a name, or the verb is work."""
    subject, value, verb = triple.subject, triple.object, clause.verb.verb
    if triple.predicate == "STATUS":
        return subject.specific or (subject.definite and value.text not in ("open", "done", "up"))
    is_own = clause.rest and clause.rest[0].tag == "m"  # "lost her voice"
    is_a_story = clause.past and not clause.passive and verb not in WORKING
    if is_own or is_a_story or subject.is_hollow() or value.is_hollow(verb in WORKING):
        return False
    is_work = verb in WORKING or verb in PLACING or triple.parts[-1] in lexicon.GRADES
    if subject.specific and not subject.is_doubtful:
        is_a_state = verb == "be" and (len(triple.parts) > 1 or not subject.opens)
        return is_work or is_a_state or (value.definite and not subject.is_guessed)
    if verb == "be":
        is_a_term = subject.definite and triple.predicate == "IS" and " " in value.text
        return is_a_term or (triple.parts[-1] in ("in", "on", "at", "with") and value.definite)
    return is_work and (value.definite or subject.definite) and not is_abstract(subject.text)


def _is_a_name(thing: Thing) -> bool:
    """Whether it is a name such as "Flask 2.3". "POST request" only has a capital."""
    return thing.named and not thing.is_measure and _PROPER.fullmatch(thing.text) is not None
