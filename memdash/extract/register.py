"""Whether a sentence is loose talk, in which only the plainest wording is believed.

Notes between colleagues mostly mean what they say. In excited or rambling talk the same
constructions are mostly figures of speech, generalities and pronouns that point at nothing.
"""

import re
from collections import deque

from memdash.extract.clauses import Clause
from memdash.extract.frame import Triple
from memdash.extract.lexicon import PERSONAL, PLACING, WORKING
from memdash.extract.oneself import doing_of, is_proper
from memdash.extract.phrases import Referents, Thing
from memdash.extract.relations import CHANGE
from memdash.extract.tokens import tags_of
from memdash.extract.values import kind_of
from memdash.text import stem

_RECENT_TURNS, _LOOSE_TURNS = 10, 4
_LONG_TURN = 400  # characters
_LONG_SENTENCE = 30  # words
_THIRD_PERSON = frozenset("he she it they this that his her its their you your".split())
_LOCATING = frozenset("live base locate cost start begin end open close expire".split())
_OF_THINGS = WORKING | PLACING | _LOCATING
_PASTIMES = PERSONAL | {"adopt", "join", "sign_up_for", "take_up", "work_as", "be_allergic_to"}
# "I finished X" and "I'm on X" leave open what X is, and what became of it.
_UNCLEAR = frozenset(
    """take do cover run lead head handle host prepare be_on go_with pick select order
    declare file cancel leave work_on change_to depend_on rely_on start_at grow_in""".split()
)
_PLACEHOLDER = re.compile(r"\w+ (?:\d|[A-Z]{1,3})")  # "Case 1", "Triangle ABC"
_RELATIVE = re.compile(r"\b(?:my|our|your|this|that|nearby|local|new|other)\b")
_PLAIN_SUBJECT = re.compile(r"r|[dm]?[wNn]{1,4}(?:s[wN]{1,3})?(?:p[dm]?w?N+n?)?")


class Register:
    """Follows a conversation's manner, turn by turn."""

    def __init__(self) -> None:
        self._recent: deque[bool] = deque(maxlen=_RECENT_TURNS)
        self._is_loose = False

    def begin_turn(self, text: str) -> None:
        is_long = len(text) > _LONG_TURN
        self._recent.append(is_long or "!" in text)
        self._is_loose = is_long or sum(self._recent) >= _LOOSE_TURNS

    def is_loose(self, sentence: str) -> bool:
        return self._is_loose or sentence.endswith("!") or sentence.count(" ") >= _LONG_SENTENCE


def is_plain(triple: Triple, clause: Clause, referents: Referents) -> bool:
    """Whether a triple has one of the few shapes that are safe in loose talk."""
    subject, value, said = triple.subject, triple.object, clause.subject
    if said[0].low in _THIRD_PERSON - {"your"} or not _PLAIN_SUBJECT.fullmatch(tags_of(said)):
        return False
    if subject.is_guessed or value.is_guessed or value.is_speaker or referents.is_present(value):
        return False
    if subject.is_speaker:
        return _is_plain_of_oneself(triple, clause)
    if triple.predicate == "STATUS":
        return _is_a_name(subject) and not subject.opens
    is_a_value = _is_a_name(value) or (value.is_measure and triple.parts[-1] != "with")
    return is_a_value and not value.opens and _is_plain_of_a_thing(triple, clause)


def _is_plain_of_oneself(triple: Triple, clause: Clause) -> bool:
    value, doing = triple.object, doing_of(triple, clause)
    if not triple.has_verb(clause):  # "My budget is £40"
        is_whole = _is_a_name(value) or value.is_measure or triple.parts[0].startswith("favo")
        return is_whole and not clause.past
    if value.specific:
        return doing not in _UNCLEAR and (_is_a_name(value) or value.is_measure)
    is_own = clause.subject[0].low == "i" and not value.definite
    is_short = value.text.count(" ") < 5 and not (triple.negated or _RELATIVE.search(value.text))
    return is_own and is_short and (doing in _PASTIMES or triple.predicate == "IS_A")


def _is_plain_of_a_thing(triple: Triple, clause: Clause) -> bool:
    subject, value, verb = triple.subject, triple.object, clause.verb.verb
    is_a_change = stem(verb) in CHANGE - {"go", "bring"} and triple.parts[-1] == "to"
    if not (verb in _OF_THINGS or verb == "be" or is_a_change):
        return False
    if clause.past and not (clause.passive or is_a_change or _is_a_name(subject)):
        return False
    if subject.is_doubtful or triple.predicate in ("IS_FOR", "IS_WITH", "IS_FROM", "IS_OF"):
        return False
    if verb == "be" and _PLACEHOLDER.fullmatch(subject.text):
        return False
    if _is_a_name(subject):
        return not (triple.predicate == "IS" and subject.opens)
    is_owned = clause.subject[0].tag == "m" or "'s " in subject.text or subject.named
    if not (subject.definite or is_owned):
        return False
    is_a_sum = kind_of(value.text) == "amount" and value.text[0] not in "£$€¥"
    if is_a_sum and verb == "be" and not is_owned:
        return False  # "the third side is 7" is a step in some working
    has_a_figure = any(map(str.isdigit, value.text)) and not is_a_sum
    return is_owned or is_a_change or has_a_figure or (" " in subject.text and verb != "be")


def _is_a_name(thing: Thing) -> bool:
    return thing.named and not thing.is_measure and is_proper(thing.text)
