"""Whether a parsed triple is worth keeping. Small talk parses too, so in doubt it is not."""

import re
from functools import lru_cache

from memdash.english.numbers import NUMBER_WORD, NUMBER_WORDS
from memdash.english.plurals import is_plural
from memdash.extract.clauses import Clause
from memdash.extract.frame import Triple
from memdash.extract.lexicon import (
    IDLE,
    OPINING,
    OWNERLESS,
    PLACING,
    SOURCING,
    WORKING,
    is_abstract,
    is_an_opinion,
)
from memdash.extract.oneself import is_a_post, tells_of_the_speaker
from memdash.extract.phrases import Thing
from memdash.extract.relations import CHANGE
from memdash.extract.tokens import tags_of
from memdash.extract.values import kind_of
from memdash.extract.verbs import FORMS, GERUND, PAST, PRESENT
from memdash.text import stem

_LONGEST_PREDICATE = 5  # words
_LONGEST_NAME = 6
_QUANTITY = re.compile(rf"(?i:{NUMBER_WORD})|[£$€]\d|\d+%?(?: [a-zA-Z]|$)")
_SUBJECT = re.compile(r"(?:[dm]p)?(?:(?:r|[dm]{0,2}[wNn]+(?:s[wNn]*)*|d)(?:[pc]|$)){1,3}|dw+[qr].+")
_SAY_NOTHING = frozenset(
    """IS_TO IS_LIKE IS_ABOUT IS_ONE_OF IS_DUE_IN GOES DONE_WITH THING FAVE PROBLEM ONE PERSON DID
    KEEPS""".split()
)
_VAGUE_MODIFIERS = frozenset("this new other whole same current initial".split())
_PASSING_STATES = frozenset("open done finished complete completed merged up".split())
_SAID_OF_PEOPLE = frozenset("IS_ON IS_IN_CHARGE_OF IS_RESPONSIBLE_FOR IS_ALLERGIC_TO".split())
_PICKING_OUT = frozenset("first last next remaining".split())
_DUTIES = frozenset("call duty leave standby probation".split())
_LASTING = (
    WORKING
    | PLACING
    | SOURCING
    | set("be do take join stay step stand come leave look make".split())
)
_GRADES = frozenset("PRIORITY SEVERITY TIER LEVEL IS_ON".split())
_COMPOSING = frozenset("include contain depend use need require cover block replace feed".split())
_OF_PLACE = frozenset("to in at on into from".split())
_NOUN_ENDINGS = ("ions", "ments", "ities", "ings", "ers", "ces")


def worth_keeping(triple: Triple, clause: Clause, uses_capitals: bool) -> bool:
    """A fact names something or gives a figure, or else says who has which thing or work."""
    subject, value = triple.subject, triple.object
    if not (_is_well_formed(triple) and _has_a_whole_subject(triple, clause)):
        return False
    if uses_capitals and _is_part_of_a_list(clause):
        return False
    if clause.verb.verb in IDLE and triple.has_verb(clause) and not _is_firm(triple, clause):
        return False
    if (subject.is_guessed or value.is_guessed) and not _bears_a_guess(triple, clause):
        return False
    if (
        triple.negated
        and clause.future
        and not (subject.named and (value.specific or value.definite))
    ):
        return False
    if _is_ownerless(subject) or (_is_ownerless(value) and triple.predicate != "IS_A"):
        return False
    if _is_a_passing_act(triple, clause):
        return False
    if subject.is_speaker:
        return tells_of_the_speaker(triple, clause)
    if value.is_speaker:
        return is_a_post(triple, clause)
    if _may_be_a_plural_noun(triple, clause):
        return False
    if value.specific and not value.is_doubtful:
        return _has_a_topic(triple, clause)
    is_routed = clause.verb.verb in ("go", "come") and triple.parts[-1] in ("through", "via")
    if is_routed and value.definite and not (value.is_hollow() or clause.past):
        return True
    if (
        clause.rest
        and clause.rest[0].low in ("its", "his", "her", "their")
        and " " not in value.text
        and len(triple.parts) == 1
    ):
        return False  # "lost her voice", "withdrew its offer"
    is_a_task = clause.verb.verb in WORKING and value.definite and " " in value.text
    if subject.is_hollow() or (value.is_hollow(is_a_task) and triple.predicate != "STATUS"):
        return False
    return _holds_without_a_value(triple, clause, uses_capitals)


def _is_a_passing_act(triple: Triple, clause: Clause) -> bool:
    """ "Is being built by" and "is moving to" last; "is complaining about" does not."""
    verb = clause.verb.verb
    is_in_progress = clause.ongoing and not (clause.passive or triple.subject.is_speaker)
    return is_in_progress and verb not in _LASTING and stem(verb) not in CHANGE


@lru_cache(maxsize=1 << 12)
def _is_ownerless(thing: Thing) -> bool:
    *before, head = thing.text.lower().split()
    is_vague = all(word in _VAGUE_MODIFIERS for word in before)
    is_jargon = len(before) == 1 and thing.text.split()[0].isupper() and before[0].isalpha()
    return head in OWNERLESS and (is_jargon or (is_vague and (not thing.named or thing.opens)))


def _is_well_formed(triple: Triple) -> bool:
    subject, value, parts = triple.subject, triple.object, triple.parts
    if subject.text.lower() == value.text.lower() or len(parts) > _LONGEST_PREDICATE:
        return False
    for end in (subject, value):
        if not end.text.strip():
            return False  # "I", from a speaker with no name
        if end.text.count(" ") >= _LONGEST_NAME or end.text.lower() in NUMBER_WORDS:
            return False
    if _QUANTITY.match(subject.text) or triple.predicate in _SAY_NOTHING:
        return False
    is_a_day = kind_of(subject.text) == "date" and " " not in subject.text
    if is_a_day or (parts[0] == "does" and value.is_measure):
        return False  # "Monday works for Bo", "Bo can't do Monday"
    said = subject.text.lower().split()
    if said[0] == "other" or (said[0] in _PICKING_OUT and said[-1] in NUMBER_WORDS):
        return False  # "the last two"
    if parts[1:] == ["of"] and parts[0] not in ("made", "consists"):
        return False  # the noun before "of" was lost
    nouns = parts[1:] if parts[0] in FORMS or parts[0] in ("is", "has") else parts
    is_standing = subject.named and not (subject.is_speaker or subject.opens or triple.aspect)
    is_standing |= triple.predicate in ("IS_A_FAN_OF", "IS_PART_OF")
    is_anchored = value.is_measure or (value.named and (nouns is parts or is_standing))
    if len(parts) > 1 and not is_anchored and any(map(is_abstract, nouns)):
        return False
    return not any(map(is_an_opinion, parts))


def _has_a_whole_subject(triple: Triple, clause: Clause) -> bool:
    """Anything but plain noun phrases before the verb means that the verb was mistaken."""
    said = clause.subject
    if not _SUBJECT.fullmatch(tags := tags_of(said)):
        return False
    first = said[0]
    if first.tag == "w" and first.form == PAST and (len(said) == 1 or first.text.islower()):
        return False
    if first.tag == "w" and first.form == GERUND and first.text.islower() and said[-1].tag == "N":
        return False
    if tags == "dwcww":
        return False  # "the train and validation split" is one thing, or two
    if said[1:] and not triple.subject.is_speaker and any(token.low == "i" for token in said):
        return False  # "my family and I"
    if first.low in ("his", "her", "its", "their") and triple.subject.text == said[-1].text:
        return False  # whose?
    return (
        first.low not in ("a", "an", "these", "those", "every")
        or clause.passive
        or (triple.object.is_measure and clause.future)
    )


def _is_part_of_a_list(clause: Clause) -> bool:
    """In mid-sentence, "and similarity problems with X" only looks like a clause."""
    first = clause.subject[0]
    has_an_auxiliary = clause.passive or clause.perfect or clause.future or clause.ongoing
    is_bare = first.tag == "w" and first.text.islower() and first.text.isalpha()
    is_sure = clause.verb.tag != "w" or (clause.verb.low in FORMS and first.form != GERUND)
    return is_bare and not has_an_auxiliary and not (is_sure and first.low not in ("get", "make"))


def _is_firm(triple: Triple, clause: Clause) -> bool:
    """ "Hosting is provided by X" is a fact, though "nature provides peace" is not."""
    verb, value = clause.verb.verb, triple.object
    if verb == "look":
        return "after" in triple.parts
    if verb == "provide" and triple.subject.named and not triple.subject.is_speaker:
        return value.specific or value.definite
    if verb in OPINING:
        return False
    if triple.subject.is_speaker or clause.past:
        return triple.parts[-1] == "by" and value.named
    return value.specific and not (value.is_speaker or value.opens)


def _bears_a_guess(triple: Triple, clause: Clause) -> bool:
    """ "It" may have been misread, so the rest must be plainly a fact about a thing."""
    subject, value, verb = triple.subject, triple.object, clause.verb.verb
    if subject.is_speaker or value.is_speaker or (subject.is_guessed and value.is_guessed):
        is_work = verb in WORKING and verb not in ("use", "play", "keep", "support", "print")
        return is_work and not clause.past
    if subject.is_guessed and not (value.specific or " " in value.text):
        return triple.predicate == "STATUS"  # a guess at one end and a bare noun at the other
    if verb == "be" and value.is_guessed:
        return False  # "It's the cold cache" explains, and names nothing
    if verb in ("be", "have") and "_" not in triple.predicate.removeprefix("IS_"):
        return not clause.past and (value.specific or triple.predicate == "STATUS")
    if clause.subject[0].low in ("i", "we") and not value.specific:
        return False  # "I'll set them up in the address book"
    return value.specific or verb in WORKING or verb in PLACING or value.definite


def _may_be_a_plural_noun(triple: Triple, clause: Clause) -> bool:
    """Any of them looks like a verb that is not listed."""
    verb, value = clause.verb, triple.object
    if verb.form != PRESENT or verb.tag != "w" or verb.low in FORMS:
        return False
    if triple.subject.named and tags_of(clause.rest[:1]) in ("d", "m") and value.definite:
        return False  # "Acme services the kiln"
    is_doubtful = triple.subject.is_doubtful and len(triple.parts) > 1
    return verb.low.endswith(_NOUN_ENDINGS) or is_doubtful or not (value.specific or value.definite)


def _has_a_topic(triple: Triple, clause: Clause) -> bool:
    """With a name or a figure for its value, nearly any subject will do."""
    subject, value = triple.subject, triple.object
    if subject.definite and value.is_measure:
        return not (triple.predicate == "IS" and is_abstract(subject.text))
    is_a_story = clause.past and not clause.passive and subject.text.istitle()
    if is_a_story and value.text.split()[-1].islower() and not value.is_measure:
        return (
            clause.verb.verb in WORKING or clause.verb.verb in PLACING or triple.parts[-1] == "to"
        )
    is_one_word = " " not in subject.text
    if is_one_word and triple.predicate == "IS" and not (subject.specific or subject.definite):
        return not subject.is_hollow() and (value.is_measure or clause.verb.verb == "be")
    is_arranged = len(triple.parts) > 1 and clause.verb.verb != "be"
    return not subject.is_hollow(is_qualified=is_arranged or not is_one_word)


def _holds_without_a_value(triple: Triple, clause: Clause, uses_capitals: bool) -> bool:
    """The object is a common noun, so the subject must be a name, or the verb one of work."""
    subject, value, verb = triple.subject, triple.object, clause.verb.verb
    if triple.predicate == "IS_ON" and not value.definite and " " not in value.text:
        return subject.specific and (value.text in _DUTIES or is_plural(value.text))
    if triple.predicate == "STATUS":
        is_named = subject.specific and not subject.text.lower().endswith("ing")
        is_news = subject.definite and " " in subject.text and value.text not in _PASSING_STATES
        return is_named or is_news or not uses_capitals
    is_work = verb in WORKING or verb in PLACING or triple.predicate in _GRADES
    is_work &= not (clause.past and verb in PLACING and not clause.passive and not subject.definite)
    is_current = not (clause.past or clause.ongoing)
    if subject.specific and not subject.opens:
        return _tells_of_a_name(triple, clause, is_work)
    if not uses_capitals:
        is_whole = len(triple.parts) > 1 or value.definite or " " in subject.text
        return is_work or (is_current and is_whole) or triple.parts[-1] == "by"
    if subject.opens:
        if verb == "be":
            return (
                triple.predicate in _SAID_OF_PEOPLE and not subject.is_doubtful
            ) or triple.parts[0] != "is"
        return is_work or (
            value.definite and not (clause.past or clause.passive or subject.is_doubtful)
        )
    if triple.predicate == "IS":
        # "The metric is balanced accuracy" has a noun for its value; "the seats are hard" has not.
        is_a_noun = clause.future or " " in value.text
        return subject.definite and (value.opens or (verb == "be" and is_a_noun))
    if clause.subject[0].low == "i" and clause.future:
        return False  # "I'll put the figure in the spreadsheet" is a chore
    is_a_part = verb in _COMPOSING or triple.predicate in ("IS_OUT_OF", "IS_WITH", "REMOVED_FROM")
    if is_a_part and subject.definite and not clause.past and (value.definite or " " in value.text):
        return True
    is_placed = (verb in PLACING or verb == "go") and len(triple.parts) > 1 and value.definite
    is_by = triple.parts[-1] == "by" and verb in WORKING
    is_stored = subject.definite and triple.parts[-1] == "into" and not clause.future
    return is_placed or is_stored or (subject.definite and (is_by or triple.predicate == "USES"))


def _tells_of_a_name(triple: Triple, clause: Clause, is_work: bool) -> bool:
    """What a named thing is, has or does, as against a story or a figure of speech about it."""
    subject, value, parts = triple.subject, triple.object, triple.parts
    is_a_code = any(map(str.isdigit, subject.text))  # a machine's past is its log
    if clause.verb.verb in ("be", "have") and clause.past and parts[0] in ("is", "has"):
        return False
    if clause.verb.verb == "have" and len(parts) == 1 and not is_a_code:
        is_a_full_name = " " in subject.text and not subject.is_guessed
        return " " in value.text if value.definite else is_a_full_name
    if clause.verb.verb in ("be", "have") or is_work or is_a_code or parts[0] in ("takes", "steps"):
        return True
    has_two_objects = len(parts) > 2 and parts[1] not in ("up", "out")
    is_told_apart = value.definite and (" " in value.text or parts[-1] not in _OF_PLACE)
    return not (clause.past or clause.ongoing) and (is_told_apart or has_two_objects)
