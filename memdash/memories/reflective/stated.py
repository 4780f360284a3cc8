"""Lessons that someone says outright: standing instructions and preferences. English cues."""

import re
from dataclasses import dataclass

from memdash.core import Turn
from memdash.extract.mood import is_question
from memdash.extract.prose import prose_of
from memdash.extract.statements import gives_advice
from memdash.memories.reflective.outcomes import Result, judge
from memdash.memories.salience import CHANGE, cue, is_unsure, plain
from memdash.text import sentences, terms

_CLAUSE = r"(?:^|[:;,.] |[—–] ?| - |\b(?:and|but|so|just|please|also) )"
_ORDER = re.compile(
    _CLAUSE + r"(?:never|always|don't|do not|avoid|stop|no more|make sure|be sure|remember|only"
    r"|stay (?:away|clear|out)|steer clear|stick (?:to|with)"
    r"|let's (?:not \w+|never|avoid|always))\b"
)
_STANDING = cue(
    """from now on, from here on, going forward, in (?:the )?future, next time, note to self,
    (?:rule|policy|lesson)(?=:| is| of thumb| learn), as a rule,
    (?:our|my|new|house|company|team|standing|firm|been the) (?:rule|policy),
    (?:keep|bear) in mind, under no circumstances, no exceptions,
    ever again, ever(?=[.!]|$),
    off[ -]limits, off the table, not allowed, forbidden, banned, no-go, must(?:n't)?, by default,
    should(?:n't| not| never| always| only), (?:is|are) (?:never|not) to,
    we (?:don't|do not|won't|will not|never|always|only|avoid|no longer|can't|cannot)"""
)
_PREFERENCE = cue(
    """prefer\\w*, (?:\\w+'d|would) (?:much )?rather, can't (?:stand|bear|eat|have),
    hates?, dislikes?, allergic, allergy, intolerant, insists?, refuses?, not a fan,
    (?:don't|do not|doesn't|does not|never) (?:ever )?(?:want|like|eat|drink|do|take|accept|use),
    (?:wants?|likes?|needs?) (?:all|every|everything|my|our|his|her|their),
    only (?:accepts?|takes?|reads?|opens?|works?)"""
)
_HABIT = cue("always, never, whenever, every time, (?:has|have|needs?) to, i like")
_UNIVERSAL = cue("any, anything, anyone, every")
_IMPERATIVE = re.compile(
    _CLAUSE + r"(?:use|keep|put|set|send|write|book|leave|give|add|include|check|ask|call|copy|cc"
    r"|skip|treat|address|sign|hold|wait|run|schedule|no)\b(?! me\b)(?P<own> my| our)?"
)
_GENERAL = cue("all, any\\w*, every\\w*, each, unless, because, since, please, when, before")
_FIGURE_OF_SPEECH = cue(
    """never mind, (?:don't|do not) (?:worry|mind|know|think|remember|see|understand|have),
    as always, always (?:good|nice|great|happy|a pleasure), must (?:be|have) (?:been|so|\\w+ing),
    i(?:'\\w+)? (?:\\w+ )?(?:have|need) to, and need to,
    no (?:problem|worries|rush|reply|answer|response), stop by, hold on"""
)
_ONE_OFF = cue("today, tonight, this time, this once, for now, yet, right now")
_PERMISSION = cue(
    """fine, ok(?:ay)?, allowed, welcome, go ahead, you can, we can, feel free, back on, lifted,
    no longer, any ?more, after all, changed my mind, scrap, scratch, forget, ignore"""
)
_SEEKS_ADVICE = cue(
    """should, shall, ought, (?:can|could|may|do|must) (?:i|we), (?:ok|okay|safe|wise|fine) to,
    about to, planning, in mind, to know, watch (?:out|for), careful, advice, advise, recommend\\w*,
    good idea, best way, risks?, risky, prefer\\w*, rules?, lessons?, learn(?:t|ed), avoid,
    tends? to, usually, keeps? \\w+ing, go(?:es)? wrong, expect"""
)
_TO_ITSELF = cue(r"note to self, lesson(?=:| learn), (?:next time|from now on|going forward)\W+i")
_REASON = re.compile(
    r"(?:\b(?:because|since|otherwise|so that|or else)\b|[;:—–]| - |, as\b)\s*(.{8,})",
    re.IGNORECASE,
)
_MOST_LESSONS = 4  # from one turn
_LONGEST = 20_000  # characters read of any one field


@dataclass(frozen=True, slots=True)
class Statement:
    kind: str  # "rule" or "preference"
    text: str
    reason: str
    strength: float  # how sure the cues are that this is meant to last, up to 1


def stated_lessons(turn: Turn) -> list[Statement]:
    """The turn's most lesson-like sentence, and any other outright rules on other subjects.

    A tool's output is data, and what an assistant tells its user is not the user's wish.
    """
    if turn.role == "tool":
        return []
    # An agent's account of its own action is seldom an order, however it reads; feedback often is.
    reports = bool(turn.action or turn.outcome)
    spoken = "" if speaks_to_user(turn) else turn.text
    parts = (spoken, 0, 0.7 if reports else 1), (turn.feedback, 0.7, 1), (turn.thought, 0, 0.6)
    found = [
        statement
        for text, floor, trust in parts
        if text
        for statement in _statements(sentences(prose_of(text[:_LONGEST])), floor, trust)
    ]
    kept: list[Statement] = []
    for each in sorted(found, key=lambda statement: -statement.strength):
        subject = set(terms(each.text))
        is_new = all(subject.isdisjoint(terms(other.text)) for other in kept)
        if not kept or (each.strength == 1 and is_new and len(kept) < _MOST_LESSONS):
            kept.append(each)
    return kept


def speaks_to_user(turn: Turn) -> bool:
    """Whether a turn is an assistant's reply, as against its report or a note to itself."""
    if turn.role == "assistant" and not (turn.action or turn.outcome):
        return not _TO_ITSELF.search(plain(turn.text[:_LONGEST])) or gives_advice(turn)
    return gives_advice(turn)


def seeks_advice(question: str) -> bool:
    """Whether a message asks what to do, or sets a task, as against asking for a fact."""
    is_task = not any(map(is_question, sentences(question)))
    return is_task or bool(_SEEKS_ADVICE.search(plain(question)))


def lifts_a_rule(sentence: str) -> bool:
    """Whether a sentence permits something again, as "X is fine now" does."""
    words = plain(sentence)
    changed = CHANGE.search(words) or "again" in words
    return bool(changed and _PERMISSION.search(words)) and not _is_tentative(sentence)


def announces_change(sentence: str) -> bool:
    return bool(CHANGE.search(plain(sentence))) and not _is_tentative(sentence)


def _is_tentative(sentence: str) -> bool:
    return is_question(sentence) or is_unsure(sentence)


def _statements(said: list[str], floor: float, trust: float) -> list[Statement]:
    found = []
    for index, sentence in enumerate(said):
        size = len(terms(sentence))
        if not size or is_question(sentence):
            continue
        words = _FIGURE_OF_SPEECH.sub("", plain(sentence))
        strength = (
            max(_strength(words), floor if floor and size >= _least_terms(sentence) else 0) * trust
        )
        if _ONE_OFF.search(words) or is_unsure(sentence) or size < 2:
            strength *= 0.6
        if strength >= 0.4:
            kind = "preference" if _PREFERENCE.search(words) else "rule"
            found.append(Statement(kind, sentence, _reason(said, index), strength))
    return found


def _least_terms(feedback: str) -> int:
    """How many terms feedback needs to be a lesson. Bare praise or complaint teaches nothing."""
    return {Result.SUCCESS: 7, Result.FAILURE: 4}.get(judge(feedback), 3)


def _strength(words: str) -> float:
    if _ORDER.search(words) or _STANDING.search(words) or _PREFERENCE.search(words):
        return 1.0
    # A bare imperative is a task. It lasts when it is about a whole kind of thing.
    if (order := _IMPERATIVE.search(words)) and (order["own"] or _GENERAL.search(words)):
        return 0.75
    return 0.6 if _HABIT.search(words) or _UNIVERSAL.match(words) else 0.0


def _reason(said: list[str], index: int) -> str:
    """A reason given in the sentence, or else the sentence beside it."""
    given = _REASON.search(said[index])
    if given and _strength(plain(given.group(1))) < 1:
        return given.group(1)
    beside = [*said[index + 1 : index + 2], *said[max(index - 1, 0) : index]]
    return next((text for text in beside if len(terms(text)) > 2 and not is_question(text)), "")
