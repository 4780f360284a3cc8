"""Whether a new statement repeats a stated lesson or overturns it."""

import re

from memdash.core import Turn
from memdash.memories.reflective.stated import lifts_a_rule
from memdash.memories.reflective.store import Belief
from memdash.memories.salience import CHANGE, cue, is_negative, names, plain
from memdash.text import terms

_FORBIDS = cue("avoid\\w*, stop, skip, hates?, dislikes?, steer clear, stay away, off[ -]limits")
_NUMBERED = re.compile(r"\b([a-z]+)[-_]?(\d+)")
_ADDS = cue("also, too, as well, either, another")
_FILLER = cue(
    """from now on, going forward, please, always, never, make sure, remember, must, avoid, stop,
    fine, ok(?:ay)?, said, mind, rule"""
)


def repeats(text: str, speaker: str, old: Belief) -> bool:
    same_words = set(terms(text)) == set(terms(old.text))
    return same_words and speaker == old.speaker and _forbids(text) == _forbids(old.text)


def revises(text: str, turn: Turn, old: Belief) -> bool:
    """Whether a statement has a lesson's subject, and the opposite sense or a word of change."""
    if old.origin != "stated" or (old.kind == "preference" and old.speaker != turn.speaker):
        return False
    new_subject, old_subject = _subject(text), _subject(old.text.replace(old.reason, ""))
    shared = len(new_subject & old_subject)
    if not shared or _ADDS.search(plain(text)) or _about_others(text, old.text):
        return False
    share = shared / min(len(new_subject), len(old_subject))
    if lifts_a_rule(text):
        return share >= (0.4 if shared > 1 else 0.5)
    # "From now on" starts as many new rules as it changes old ones.
    if CHANGE.search(_FILLER.sub("", plain(turn.body))):
        return share >= 0.5 and (shared > 1 or old.kind == "preference")
    if _forbids(text) != _forbids(old.text):
        return old.speaker == turn.speaker and shared >= 0.75 * max(
            len(new_subject), len(old_subject)
        )
    return "from now on" in plain(text) and shared > 1 and share >= 0.6


def restates(text: str, old: Belief) -> bool:
    """Whether a statement has most of a lesson's words, with a new figure or name in them."""
    subject = _subject(old.text.replace(old.reason, ""))
    new_value = any(name not in old.text for name in names(text))
    return new_value and len(_subject(text) & subject) >= 0.6 * len(subject)


def _subject(text: str) -> set[str]:
    return set(terms(CHANGE.sub("", _FILLER.sub("", plain(text)))))


def _forbids(text: str) -> bool:
    return is_negative(text) or bool(_FORBIDS.search(plain(text)))


def _about_others(text: str, old: str) -> bool:
    """Whether two texts name different things, by names that differ only in their digits."""
    new_names, old_names = (set(_NUMBERED.findall(plain(each))) for each in (text, old))
    kinds = {kind for kind, _ in old_names - new_names}
    return any(kind in kinds for kind, _ in new_names - old_names)
