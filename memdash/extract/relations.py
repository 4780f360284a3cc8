"""What a predicate means for supersession, judged by its words. Any predicate is allowed."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from memdash.english.plurals import is_plural
from memdash.extract.verbs import BASE, FORMS
from memdash.text import stem, words


class Arity(Enum):
    ONE = "a new value replaces the old"
    UNKNOWN = "a new value replaces the old when the sentence or the value's shape says so"
    MANY = "values add up, unless the sentence names the one that goes"


def _stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))


# A thing has one of these people at a time; a person may have many such things.
STEWARDSHIP = _stems("own maintain manage lead head chair command handle oversee coordinate host")
CHANGE = _stems(
    """move switch change migrate shift transfer reassign relocate reschedule postpone push slip
    extend raise lower bump cut drop reduce increase decrease upgrade downgrade update revise
    promote escalate hand pass swap revert roll rename tighten delay pull bring rise fall grow go
    adjust"""
)
_WITHDRAWAL = _stems("remove drop cancel leave quit revoke scrap withdraw retire sell swap replace")
_ONE = _stems(
    """assign belong locate base live reside sit schedule due set pin cap limit cost price weigh
    last start begin end expire close open launch retain rate rank total marry name default"""
)
_PLACING = _stems("be run store keep host deploy put park mount house hold stay work load")
_LOCATING = (_PLACING | _stems("live reside base locate sit meet")) - {"work"}
_HANDING = _stems("assign hand pass transfer reassign escalate take")
_MOVING = _stems("move relocate")
_USING = _stems("use switch migrate swap replace")
_MANY = _stems(
    """depend rely support include contain like love enjoy hate dislike know need require affect
    impact call import integrate offer provide add join visit attend speak play cover feature have
    accept allow compare connect consume describe block break buy meet read make paint share"""
)
_MANY_OF = _stems("allergic member friend client customer child pet dependency skill hobby tag")
_PREPOSITIONS = frozenset(
    "about after against as at behind by for from in into of on onto over to under via with".split()
)
_SAME_AS = {"belong to": "own", "be with": "own", "be respons for": "own", "look after": "own",
            "be in charg of": "own", "take over": "own", "reli on": "depend on"}  # fmt: skip
_HELD_BY_SUBJECT = ("belong to", "be with")


@dataclass(frozen=True, slots=True)
class Relation:
    key: str  # the same for OWNS and OWNED_BY
    arity: Arity
    held_by_object: bool = False  # "A owns X" is a statement about X
    is_change: bool = False  # "moved to": a new value for whichever relation fits it
    is_withdrawal: bool = False  # "left": the end of whichever relation joins the two

    @property
    def sort(self) -> str:
        """Roughly what its value is: a "keeper", a "place", a "tool" or some "other" thing."""
        verb, *rest = self.key.split() or [""]
        if verb in STEWARDSHIP or verb in _HANDING:
            return "keeper"
        is_placed = verb in _LOCATING and rest[-1:] in (["in"], ["at"], ["on"])
        return "place" if is_placed or verb in _MOVING else "tool" if verb in _USING else "other"


@lru_cache(maxsize=1 << 14)
def relation_of(predicate: str) -> Relation:
    parts = words(predicate)
    stems = ["be" if part in ("is", "are") else "have" if part == "has" else stem(part)
             for part in parts]  # fmt: skip
    if len(stems) > 1 and stems[0] == "be" and parts[1] in FORMS:
        parts, stems = parts[1:], stems[1:]
    if not stems:
        return Relation(predicate, Arity.UNKNOWN)
    key = " ".join(stems)
    if key in _SAME_AS:
        owned = _SAME_AS[key] == "own"
        arity = Arity.ONE if owned else Arity.MANY
        return Relation(_SAME_AS[key], arity, owned and key not in _HELD_BY_SUBJECT)
    verb, passive = stems[0], len(stems) == 2 and stems[1] == "by"
    if verb in STEWARDSHIP and (passive or (len(stems) == 1 and parts[0].endswith(("s", "ed")))):
        return Relation(verb, Arity.ONE, held_by_object=not passive)
    if len(stems) == 1 and parts[0].endswith("ed") and verb not in _MANY | _WITHDRAWAL | {"use"}:
        return Relation(verb, Arity.UNKNOWN, held_by_object=True)  # "Bo designed X" is about X
    if passive:
        by_agent = verb in _MANY or verb == "use"
        return Relation(verb, Arity.MANY if verb in _MANY else Arity.UNKNOWN, by_agent)
    if len(stems) == 2 and verb in CHANGE and stems[1] in ("to", "into"):
        return Relation(key, Arity.UNKNOWN, is_change=True)
    ends_it = stems[1:] in ([], ["from"]) or (stems[2:] in (["for"], ["of"]) and parts[1] in FORMS)
    if (verb in _WITHDRAWAL and ends_it) or key == "move off":  # "dropped support for", too
        return Relation(key, Arity.MANY, is_withdrawal=True)
    if verb == "have" and len(stems) > 1:
        parts, stems = parts[1:], stems[1:]  # HAS_PRIORITY is PRIORITY
        return Relation(" ".join(stems), _attribute_arity(parts, stems))
    return Relation(key, _arity(parts, stems))


def _arity(parts: list[str], stems: list[str]) -> Arity:
    verb, last = stems[0], stems[-1]
    if (
        verb not in ("be", "have")
        and FORMS.get(parts[0], ("", BASE))[1] == BASE
        and last not in _PREPOSITIONS
    ):
        is_verb = len(parts) == 1 and parts[0].endswith(("s", "ed")) and parts[0] != "status"
        return Arity.UNKNOWN if is_verb else _attribute_arity(parts, stems)
    if stems == ["be"] or verb in _ONE or stems[:2] in (["be", "due"], ["report", "to"]):
        return Arity.ONE
    names_a_role = last == "as" or (last == "of" and len(stems) > 2)
    if verb != "be" and names_a_role and _MANY_OF.isdisjoint(stems):
        return Arity.UNKNOWN  # "plays the part of" names one thing, which "plays" does not
    if verb in _MANY or last == "a" or not _MANY_OF.isdisjoint(stems[1:]):
        return Arity.MANY
    return Arity.ONE if verb in _PLACING and last in ("in", "at") else Arity.UNKNOWN


def _attribute_arity(parts: list[str], stems: list[str]) -> Arity:
    if stems[-1] in _MANY_OF:
        return Arity.MANY
    return Arity.UNKNOWN if is_plural(parts[-1]) else Arity.ONE
