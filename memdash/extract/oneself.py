"""Which facts about a speaker are worth keeping. Most of what follows "I" is of the moment."""

import re

from memdash.extract.clauses import Clause
from memdash.extract.frame import Triple
from memdash.extract.lexicon import OF_ONESELF, PERSONAL, PLACING, WORKING, is_abstract
from memdash.extract.values import kind_of
from memdash.extract.verbs import FORMS, PAST

_OF_A_PERSON = re.compile(
    r"IS_ALLERGIC_TO|IS_A_FAN_OF|WORKS_(?:AS|AT|FOR)|LIVES_IN|NAME|FAVOU?RITE_\w+"
)
_OCCUPATION = re.compile(r"\w{3}(?:er|or|ist|ian|ant|ent)$|\b(?:nurse|chef|vegan|coach|pilot)$")
_PROPER = re.compile(r"(?:[^\W\d_a-z]\S*|\S*\d\S*|of|the|and|with|&)(?: |$)")
_PREPOSITIONS = frozenset("in on at with about from to for of".split())
_PRICING = frozenset("charge earn pay budget".split())
_OWN_WORK = frozenset(
    """own maintain manage lead head chair handle oversee coordinate host run cover approve direct
    take take_over do prepare teach write design""".split()
)
_KNOWN_VERBS = FORMS.keys() | {"be", "have", "do"}
_TOLD_OF_THE_PAST = frozenset("adopt buy join sign_up_for take_up enrol_in graduate_from".split())


def tells_of_the_speaker(triple: Triple, clause: Clause) -> bool:
    """For a fact whose subject is the speaker."""
    value, verb, parts = triple.object, clause.verb.verb, triple.parts
    if clause.subject[0].low in ("you", "your") or value.is_speaker or value.is_doubtful:
        return False
    if (
        clause.subject[0].low == "we"
        and parts[-1] == "to"
        and "for" in (t.low for t in clause.rest)
    ):
        return False  # "we moved to X for fish" is about the fish
    if _OF_A_PERSON.fullmatch(triple.predicate):
        return not value.is_hollow()
    if triple.predicate == "IS_A":
        return bool(_OCCUPATION.search(value.text)) and not (value.is_hollow() or clause.past)
    if not triple.has_verb(clause) and verb in _KNOWN_VERBS:
        # "My budget is £40"
        return value.is_measure or (value.named and not is_abstract(parts[-1]))
    if verb in ("be", "have") and (clause.past or clause.ongoing):
        return False
    if verb == "have" and parts[1:]:
        is_a_noun = FORMS.get(parts[1], ("", ""))[1] != PAST
        return value.specific and is_a_noun and (value.is_measure or parts[-1] not in _PREPOSITIONS)
    doing = doing_of(triple, clause)
    if value.specific:
        return _is_a_lasting_tie(triple, clause, doing)
    if _is_own_work(triple, clause, doing):
        return True
    if clause.ongoing or clause.future or value.is_hollow(may_be_praised=True):
        return False
    if clause.past or clause.perfect:
        # "A pottery class" can be asked about; "a club" and "some things" cannot.
        return doing in _TOLD_OF_THE_PAST and (" " in value.text or verb == "adopt")
    return doing in PERSONAL and not value.text.split()[0].endswith("ing")


def doing_of(triple: Triple, clause: Clause) -> str:
    """The predicate with its verb in the base form, such as "live_in"."""
    return "_".join((clause.verb.verb, *triple.parts[1:]))


def _is_own_work(triple: Triple, clause: Clause, doing: str) -> bool:
    """ "I own the billing service" and "I'll take the release notes"."""
    value, verb = triple.object, clause.verb.verb
    if doing not in _OWN_WORK or clause.subject[0].low != "i" or clause.past or clause.perfect:
        return False
    if value.is_hollow() or (verb in ("run", "cover") and clause.future):
        return False
    is_a_duty = " " in value.text and verb in ("approve", "handle", "lead", "manage")
    return is_a_duty or (value.definite and not (clause.ongoing and verb in ("do", "write")))


def _is_a_lasting_tie(triple: Triple, clause: Clause, doing: str) -> bool:
    value, verb, parts = triple.object, clause.verb.verb, triple.parts
    is_a_habit = not (clause.past or clause.perfect or clause.ongoing or clause.future)
    if kind_of(value.text) == "amount":
        # "I have 4,500 words" and "I worked for a year" have lost what they were about.
        is_a_price = any(sign in value.text for sign in "£$€¥%")
        return is_a_price and doing in _PRICING
    if value.is_measure:
        # "We meet on Mondays" is a routine; "we open on 6 May" is not about the speaker.
        is_a_routine = is_a_habit and not clause.passive and verb != "be"
        is_a_routine &= value.text.isalpha()
        return is_a_routine and parts[-1] == "on" and clause.subject[0].low == "we"
    if not is_proper(value.text) and not (doing in _TOLD_OF_THE_PAST or value.text.islower()):
        return False
    is_explained = len(parts) > 2 or (len(parts) == 2 and clause.subject[0].low == "we")
    if is_a_habit and is_explained and verb != "be" and not clause.passive:
        return True  # "I send invoices through X"
    if doing in ("do", "take", "prepare", "write") and not (
        clause.future or (is_a_habit and doing != "do")
    ):
        return False  # "I'm doing OK"
    if doing == "meet" and not (clause.past or clause.perfect):
        return False  # an appointment
    is_known = doing in OF_ONESELF or doing in _OWN_WORK or doing in PERSONAL
    return is_known and (not clause.future or doing in _OWN_WORK or doing in ("move_to", "use"))


def is_proper(name: str) -> bool:
    """ "Flask 2.3" and "Lord of the Rings" are names; "POST request" only has a capital."""
    return not _PROPER.sub("", name)


def is_a_post(triple: Triple, clause: Clause) -> bool:
    """ "X is assigned to me" and "X is a client of mine", but not "art is important to me"."""
    subject, verb = triple.subject, clause.verb.verb
    if subject.is_hollow() or not (subject.specific or subject.definite):
        return False
    if verb == "be":
        is_mine = triple.predicate == "BELONGS_TO" and clause.rest[0].low != "yours"
        is_a_role = triple.predicate == "IS" and subject.definite and " " in subject.text
        return is_mine or is_a_role or triple.parts[:2] == ["is", "a"] or "is" not in triple.parts
    is_work = (verb in WORKING or verb in PLACING) and clause.passive
    return verb in ("hire", "employ") or (is_work and len(triple.parts) > 1)
