"""Whether a parsed triple is worth keeping. Small talk parses too, so in doubt it is not."""

import re

from memdash.english.numbers import NUMBER_WORD, NUMBER_WORDS
from memdash.extract.clauses import Clause
from memdash.extract.frame import Frame, Triple
from memdash.extract.lexicon import IDLE, OF_ONESELF, OWN_WORK, PERSONAL, WORKING
from memdash.extract.relations import CHANGE
from memdash.extract.verbs import FORMS, GERUND, PAST
from memdash.text import stem

_LONGEST_NAME = 6  # words
_NO_SUBJECT = re.compile(rf"(?i:{NUMBER_WORD})|[£$€]\d|\d+%?(?: [a-zA-Z]|$)|\w+day$|other ")
_SAY_NOTHING = frozenset("IS_TO IS_LIKE IS_ABOUT GOES DONE_WITH DID".split())
_LASTING = WORKING | set("be live start do take join stay come leave make".split())


def worth_keeping(triple: Triple, frame: Frame, is_loose: bool) -> bool:
    """Whether it names something or gives a figure, or else says who has which thing or work.

    In loose talk most of what parses is a figure of speech, so only the plainest shapes count.
    """
    clause, subject, value, verb = frame.clause, triple.subject, triple.object, frame.verb
    is_a_change = stem(verb) in CHANGE and triple.parts[-1] == "to"
    if not _is_well_formed(triple, frame) or (verb in IDLE and "after" not in triple.parts):
        return False
    if subject.is_speaker:
        return _tells_of_the_speaker(triple, clause, is_loose)
    if clause.ongoing and not (verb in _LASTING or is_a_change):
        return False  # "is moving to" lasts, and "is complaining about" does not
    if is_loose:
        is_plain = is_a_change or (verb in WORKING and clause.passive)
        return is_plain and value.specific and clause.subject[0].tag != "r"
    if value.is_speaker:
        return clause.passive and verb in WORKING
    if value.specific:
        return True
    if triple.predicate == "STATUS":
        return subject.specific or (subject.definite and value.text not in ("open", "done", "up"))
    is_a_story = clause.past and not clause.passive and verb not in WORKING
    if is_a_story or clause.rest[0].tag == "m":  # "has lost her voice"
        return False
    is_placed = verb == "be" and triple.parts[-1] in ("in", "on", "at", "with")
    if subject.specific:
        return verb in WORKING or is_placed or (value.definite and verb != "be")
    return (value.definite and is_placed) or (verb in WORKING and value.definite | subject.definite)


def _is_well_formed(triple: Triple, frame: Frame) -> bool:
    subject, value, clause = triple.subject, triple.object, frame.clause
    first, verb = clause.subject[0], clause.verb
    is_unlisted = verb.tag == "w" and verb.low not in FORMS  # any plural noun looks like one
    # A common noun may go on ("a sense of purpose"), and a denial be limited ("not in winter").
    last = " ".join(thing.text for each in frame.arguments[-1:] for thing in each.things)
    is_whole = (value.specific and not clause.negated) or (value.text in last and not frame.unread)
    return (is_whole or triple.predicate == "STATUS") and not (
        any(len(end.text.split()) > _LONGEST_NAME for end in (subject, value))
        or _NO_SUBJECT.match(subject.text)
        or value.text in (subject.text, *NUMBER_WORDS)
        or triple.predicate in _SAY_NOTHING
        or (first.tag == "w" and first.form in (PAST, GERUND))
        or (is_unlisted and not (clause.passive or subject.named))
        or (first.low in ("a", "an", "these", "those", "every") and not clause.passive)
        or (first.tag == "m" and first.low not in ("my", "our") and not subject.named)
    )


def _tells_of_the_speaker(triple: Triple, clause: Clause, is_loose: bool) -> bool:
    """Whether it is a lasting tie of the speaker's. Most of what follows "I" is of the moment."""
    value, doing = triple.object, "_".join((clause.verb.verb, *triple.parts[1:]))
    if clause.subject[0].low == "my":  # "My budget is £40"
        return value.specific and not clause.past
    is_a_name = value.named and not (value.is_measure or value.is_guessed)
    if doing in OWN_WORK and clause.subject[0].low == "i" and not (clause.past or is_loose):
        return value.definite or (is_a_name and not clause.ongoing)
    if is_a_name:
        return doing in OF_ONESELF and not clause.future
    return doing in PERSONAL and not (clause.aspect or value.definite)
