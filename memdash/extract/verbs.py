"""Common English verbs and their forms. Verbs missing here are still told by their endings."""

import re

from memdash.english.irregular import VERB_FORMS
from memdash.english.plurals import is_plural

BASE, PRESENT, PAST, GERUND = "base", "present", "past", "gerund"

_REGULAR = """abandon absorb accept access accommodate accompany achieve acquire act activate adapt
add address adjust administer admire adopt adore advertise advise affect agree aim alert align
allocate allow amend analyse analyze annotate announce answer appeal appear apply appoint
appreciate approve archive arrange arrive ask assemble assess assign assist attach attend audit
authenticate author authorise authorize avoid await back backfill bake ban base belong bill block
boil book boost boot borrow brew bump bundle cache calculate calibrate call cancel cap capture care
carry cater cause celebrate certify chair change charge chase check chill claim clean clear climb
clone close coach collect command commission commit communicate compare compete compile complete
compose compress compute conduct configure confirm connect consist construct consult consume
contact contain continue contribute control convert cook coordinate copy correct counsel count
cover crash create curate cure dance decide declare decrease dedicate default defer define delay
delegate delete deliver demand depart depend deploy deprecate derive describe design detect develop
diagnose dine direct disable disconnect discover dislike dispatch dispense display distribute
divert document donate double downgrade draft drain drop earn edit email embed emit employ enable
encode encrypt end endorse enforce engage enjoy enrol enter equal equip escalate establish estimate
evacuate evaluate examine exceed exclude execute expand expect expire explain explore export expose
extend extract face facilitate fail favor favour feature fetch file fill filter finalise finalize
finish fire fit fix flag flow focus follow forward fund furnish gate gather generate govern
graduate grant guard guide hand handle happen hate haul head help hike hire host house identify
illustrate impact implement import impose improve include increase incubate index ingest inherit
inject inspect inspire install instruct insure integrate intend interpret interview introduce
investigate invite invoice involve issue join knock label lack land last launch lease license lift
like limit link list listen live load locate lock log look love lower mail maintain manage
manufacture map mark marry match measure mentor merge migrate mirror miss moderate modify monitor
moor mount move name narrate need negotiate nominate note notify occupy offer open operate opt
order organise organize originate output outsource overflow overheat owe own pack page paint park
parse participate pass patch pause peak perform permit persist pick pin place plan play point poll
populate port post postpone pour power practice practise prefer prepare prescribe present preserve
preside price print process procure produce promise promote protect provide publish pull pump
purchase push qualify query queue quote raise rank rate reach reassign rebook receive recommend
reconcile record recover recruit redirect reduce refer refit refresh refund refuse register
regulate rehearse reimburse reject release relocate rely remain remove rename render renew renovate
rent reopen reorder repair replace replicate report represent reprint request require reschedule
research resell reserve reside resign resolve respond rest restart restore restrict resume retain
retire retry return revert review revise revoke roll rotate route sail sample save scale scan
schedule score scrap seat secure seem select serve settle share shelve shift ship sign slip solve
sort sound source specialise specialize sponsor stage start stay steer step stock stop store stream
struggle study submit subscribe succeed suffer supersede supervise supply support suspend sustain
swap switch sync tackle tag talk target tend terminate test throttle tie tighten time total tour
tow trace track train transfer translate travel treat trigger trim try tune turn unlock update
upgrade upload use utilise utilize validate verify vet visit volunteer vote wait waive walk want
wash watch weigh weld work wrap yield"""

_DOUBLES_ITS_END = re.compile(
    r"^(?:[^aeiou]*[aeiou][^aeiouwxy]|.*(?:(?<!li)mit|fer|bed|gin|set|get|trol|put)|quit|enrol)$"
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
