"""Common English verbs and their forms. Verbs missing here are still told by their endings."""

import re

from memdash.english.irregular import VERB_FORMS
from memdash.english.plurals import is_plural

BASE, PRESENT, PAST, GERUND = "base", "present", "past", "gerund"

_REGULAR = """accept access accompany achieve acquire act adapt add address adjust administer admire
adopt adore advise affect agree aim alert allocate allow amend analyse analyze annotate announce
answer appear apply appoint appreciate approve archive arrange arrive ask assemble assess assign
assist attach attend audit authenticate author authorise authorize avoid await back bake ban base
belong bill block book boost borrow bump bundle cache calculate call cancel cap capture care carry
cater cause celebrate chair change charge chase check claim clean clear climb close coach collect
command commission commit communicate compare compile complete compose compress compute conduct
configure confirm connect consist consume contact contain continue contribute control convert cook
coordinate copy correct count cover crash create curate dance decide declare decrease default defer
define delay delegate delete deliver demand depart depend deploy deprecate derive describe design
detect develop direct disable discover dislike dispatch display distribute document donate double
downgrade draft drop earn edit email embed emit employ enable encode encrypt end enforce enjoy
enrol enter equal escalate estimate evaluate exceed exclude execute expect expire explain explore
export expose extend extract face fail favour favor feature fetch file fill filter finish fire fit
fix flag flow focus follow forward fund gate generate govern graduate grant guard guide hand handle
happen hate haul head help hike hire host house identify impact implement import improve include
increase index ingest inherit inspect inspire install insure integrate intend interview introduce
investigate invite invoice involve issue join knock label lack land last launch lease license lift
like limit link list listen live load locate lock log look love lower mail maintain manage map mark
marry match measure mentor merge migrate mirror miss monitor mount move name need note notify offer
open operate opt order organise organize output owe own pack page paint park parse participate pass
patch pause peak perform permit persist pick pin place plan play point poll port post postpone
power practice practise prefer prepare prescribe present price print process produce promise
promote protect provide publish pull purchase push query queue quote raise rank rate reach reassign
receive recommend record recover redirect reduce refer refresh refund refuse register reject
release relocate rely remain remove rename render renew rent reopen repair replace replicate report
represent request require reschedule research reserve reside resign resolve respond restart restore
restrict resume retain retire retry return revert review revise revoke roll rotate route sample save
scale scan schedule score scrap seat secure seem select serve settle share shift ship sign slip
solve sort sound source specialise specialize sponsor stage start stay step stock stop store stream
struggle study submit subscribe succeed suffer supervise supply support swap switch sync tag talk
target test throttle tie time total tour trace track train transfer translate travel treat trigger
trim try tune turn update upgrade upload use validate verify visit volunteer vote wait walk want
watch weigh work wrap"""

_DOUBLES_ITS_END = re.compile(
    r"^(?:[^aeiou]*[aeiou][^aeiouwxy]|.*(?:mit|fer|bed|gin|set|get|trol|put)|quit|enrol)$"
)


def present(base: str) -> str:
    if re.search(r"(?:s|x|z|ch|sh|o)$", base):
        return base + "es"
    return base[:-1] + "ies" if re.search(r"[^aeiou]y$", base) else base + "s"


def participle(base: str) -> str:
    if base in VERB_FORMS:
        return VERB_FORMS[base][1]
    return base[:-1] + "ied" if re.search(r"[^aeiou]y$", base) else _root(base) + "ed"


def _root(base: str) -> str:
    if base.endswith("e"):
        return base[:-1]
    return base + base[-1] if _DOUBLES_ITS_END.match(base) else base


def _all_forms() -> dict[str, tuple[str, str]]:
    forms: dict[str, tuple[str, str]] = {}
    for base in (*_REGULAR.split(), *VERB_FORMS):
        gerund = base + "ing" if base.endswith("ee") else _root(base) + "ing"
        forms |= {present(base): (base, PRESENT), gerund: (base, GERUND), base: (base, BASE)}
        forms |= dict.fromkeys(VERB_FORMS.get(base, (participle(base),)), (base, PAST))
        if base.endswith("el"):  # British spelling
            forms |= {base + "led": (base, PAST), base + "ling": (base, GERUND)}
    return forms | {"run": ("run", BASE), "come": ("come", BASE)}


FORMS = _all_forms()


def guess_form(word: str) -> tuple[str, str] | None:
    """The base and form of a word that is not listed, were it a verb."""
    if len(word) < 5 or not word.replace("-", "").isalpha():
        return None
    if word.endswith("ed") and not word.endswith("eed"):
        return word[:-2], PAST
    if word.endswith("ing"):
        return word[:-3], GERUND
    if is_plural(word):  # the ending is the same
        return word[:-1], PRESENT
    return None
