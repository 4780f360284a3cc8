"""Whether a new statement overturns a stated lesson."""

import re

from memdash.core import Turn
from memdash.extract.mood import is_question
from memdash.memories.reflective.stated import is_preference
from memdash.memories.reflective.store import Belief
from memdash.memories.salience import CHANGE, cue, is_negative, is_unsure, names, plain
from memdash.text import terms

_FORBIDS = cue("avoid\\w*, stop, skip, hates?, dislikes?, steer clear, stay away, off[ -]limits")
_PERMITS = cue(
    """fine, ok(?:ay)?, allowed, welcome, go ahead, you can, we can, feel free, back on, lifted,
    no longer, any ?more, after all, changed my mind, scrap, scratch, forget, ignore"""
)
_NUMBERED = re.compile(r"\b([a-z]+)[-_]?(\d+)")
_ADDS = cue("also, too, as well, either, another")
# "From now on" starts as many new rules as it changes old ones.
_FILLER = cue(
    """from now on, going forward, please, always, never, make sure, remember, must, avoid, stop,
    fine, ok(?:ay)?, said, mind, rule"""
)


def is_news(sentence: str) -> bool:
    """Whether a sentence tells of a change, and so may overturn a lesson without being one."""
    words = plain(sentence)
    changes = CHANGE.search(words) or ("again" in words and _PERMITS.search(words))
    return bool(changes) and not (is_question(sentence) or is_unsure(sentence))


def revises(text: str, turn: Turn, old: Belief, is_lesson: bool) -> bool:
    """Whether a statement has a lesson's subject, and lifts it, changes it or says the opposite."""
    if old.origin != "stated" or (is_preference(old.text) and old.speaker != turn.speaker):
        return False
    subjects = _subject(text), _subject(old.text.replace(old.reason, ""))
    shared, (shorter, longer) = len(set.intersection(*subjects)), sorted(map(len, subjects))
    if not shared or _ADDS.search(plain(text)) or _about_others(text, old.text):
        return False
    if is_news(text) and _PERMITS.search(plain(text)):
        return shared >= 0.4 * shorter
    if not is_lesson:  # mere news must have most of the lesson's words, and a new figure or name
        new_value = any(name not in old.text for name in names(text))
        return new_value and not turn.action and shared >= 0.6 * len(subjects[1])
    if CHANGE.search(_FILLER.sub("", plain(turn.body))):
        return shared >= 0.5 * shorter and (shared > 1 or is_preference(old.text))
    if _forbids(text) != _forbids(old.text):
        return old.speaker == turn.speaker and shared >= 0.75 * longer
    return "from now on" in plain(text) and shared > 1 and shared >= 0.6 * shorter


def _subject(text: str) -> set[str]:
    return set(terms(CHANGE.sub("", _FILLER.sub("", plain(text)))))


def _forbids(text: str) -> bool:
    return is_negative(text) or bool(_FORBIDS.search(plain(text)))


def _about_others(text: str, old: str) -> bool:
    """Whether two texts name different things, by names that differ only in their digits."""
    new_names, old_names = (set(_NUMBERED.findall(plain(each))) for each in (text, old))
    kinds = {kind for kind, _ in old_names - new_names}
    return any(kind in kinds for kind, _ in new_names - old_names)
