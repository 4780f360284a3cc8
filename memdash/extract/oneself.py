"""Which facts about a speaker are worth keeping. Most of what follows "I" is of the moment."""

import re

from memdash.extract.clauses import Clause
from memdash.extract.frame import Triple
from memdash.extract.lexicon import IDLE, OF_ONESELF, PERSONAL, PLACING, WORKING, is_abstract
from memdash.extract.values import kind_of
from memdash.extract.verbs import FORMS, GERUND, PAST

_OF_A_PERSON = re.compile(
    r"IS_ALLERGIC_TO|IS_A|WORKS_(?:AS|AT|FOR)|LIVES_IN|NAME|FAVOU?RITE_\w+|VOLUNTEERS_AT"
)
_PREPOSITIONS = frozenset("in on at with about from to for of".split())
_COUNTING = frozenset("have own charge earn pay spend budget weigh manage use seat".split())
_OWN_WORK = (WORKING | {"take_over", "take", "prepare", "do"}) - frozenset(
    "keep track use work support print".split()
)
_KNOWN_VERBS = FORMS.keys() | {"be", "have", "do"}
_PASTIMES = frozenset("play drive speak handle manage".split())  # "we played games" does not last


def tells_of_the_speaker(triple: Triple, clause: Clause) -> bool:
    """For a fact whose subject is the speaker."""
    value, verb, parts = triple.object, clause.verb.verb, triple.parts
    if clause.subject[0].low in ("you", "your") or value.is_speaker or value.is_doubtful:
        return False
    if _OF_A_PERSON.fullmatch(triple.predicate):
        return not value.is_hollow() and not (clause.past and parts[-1] == "a")
    if not triple.has_verb(clause) and verb in _KNOWN_VERBS:
        return value.is_measure or (
            value.named and not is_abstract(parts[-1])
        )  # "my budget is £40"
    if verb in ("be", "have") and clause.past:
        return False
    if verb == "have" and parts[1:]:
        is_a_noun = FORMS.get(parts[1], ("", ""))[1] != PAST
        return value.specific and is_a_noun and (value.is_measure or parts[-1] not in _PREPOSITIONS)
    doing = "_".join((verb, *parts[1:]))
    if value.specific:
        return _is_a_lasting_tie(triple, clause, doing)
    if doing in _OWN_WORK and clause.subject[0].low == "i" and not clause.past:
        is_a_chore = clause.ongoing and verb not in ("approve", "handle", "lead", "manage")
        if (clause.ongoing and clause.perfect) or (verb == "run" and clause.future):
            return False  # "I've been watching the logs", "I'll run the numbers"
        is_a_post = value.definite or (
            " " in value.text and not is_a_chore and verb not in ("take", "run")
        )
        if is_a_post and not value.is_hollow():
            return True
    if verb in ("love", "enjoy") and not (parts[1:] or clause.past):
        return _is_a_hobby(value.text) and not clause.rest[1:2]
    is_over = clause.past and verb in _PASTIMES
    is_settled = not (clause.ongoing or clause.future or is_over)
    return doing in PERSONAL and is_settled and not value.is_hollow(may_be_praised=True)


def _is_a_hobby(said: str) -> bool:
    """ "I love hiking", but not "I love seeing"."""
    verb, form = FORMS.get(said, ("", GERUND))
    return said.isalpha() and said.endswith("ing") and form == GERUND and verb not in IDLE


def _is_a_lasting_tie(triple: Triple, clause: Clause, doing: str) -> bool:
    value, verb, parts = triple.object, clause.verb.verb, triple.parts
    if clause.passive and verb in ("award", "accompany", "pay", "assign", "book", "insure"):
        return True
    is_a_habit = not (clause.past or clause.perfect or clause.ongoing or clause.future)
    is_a_plan = (
        clause.ongoing and not clause.perfect and clause.subject[0].low == "we" and value.named
    )
    if (is_a_habit or is_a_plan) and parts[1:] and verb != "be" and not clause.passive:
        return True  # "we train on Saturdays", "I send invoices through X"
    is_known = doing in OF_ONESELF or doing in WORKING or doing in PERSONAL
    if value.is_measure and not value.named:
        # "I went on Friday" and "I worked for a year" have lost what they were about.
        is_a_day = kind_of(value.text) != "amount" and parts[-1] in ("on", "at") and verb != "work"
        return (
            (is_known and is_a_day) or doing in _COUNTING or (doing == "take" and "%" in value.text)
        )
    return is_known and (not clause.future or verb in WORKING or doing in ("move_to", "take"))


def is_a_post(triple: Triple, clause: Clause) -> bool:
    """ "X is assigned to me" and "X is a client of mine", but not "art is important to me"."""
    subject, verb = triple.subject, clause.verb.verb
    if subject.is_hollow() or not (subject.specific or subject.definite):
        return False
    if verb == "be":
        is_mine = triple.predicate == "BELONGS_TO" and clause.rest[0].low != "yours"
        is_a_role = triple.predicate == "IS" and subject.definite
        return is_mine or is_a_role or triple.parts[:2] == ["is", "a"] or "is" not in triple.parts
    is_work = verb in WORKING or verb in PLACING
    return verb in ("hire", "employ") or (is_work and len(triple.parts) > 1)
